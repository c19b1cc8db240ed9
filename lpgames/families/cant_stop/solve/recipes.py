"""What a roll is worth, as recipes that the kernels follow.

A roll is worth the best of its options. No recipe depends on which columns are closed: an option
that cannot be played counts as a bust, which gains nothing, and no option is worse than that.
"""

from collections import Counter
from functools import cache
from itertools import combinations
from typing import TypeAlias

import numpy as np

from lpgames.catalog.cant_stop_moves import MARKERS, pairings, rolls
from lpgames.core.arrays import Floats

Pair: TypeAlias = tuple[int, int]
Roll: TypeAlias = tuple[list[Pair], int]
"""A roll's pairings, as column indices, and the ways to roll it."""

# The choices that a roll can offer once the markers a < b < c are out, in the kernel's order.
# All the pairings of a roll have one total, which rules out every other set.
_LAST_MARKER_CHOICES = (
    *("a", "b", "c", "a b", "a c", "b c", "a b c"),
    *("aa", "aa b", "aa c", "aa b c", "cc", "b cc", "a cc", "a b cc"),
    *("ac", "ac b", "bb", "a bb", "bb c", "ac bb", "a bb c", "ab", "ab c", "bc", "a bc"),
)


@cache
def last_marker_weights(sides: int) -> Floats:
    """Give, by three marked columns, the probability of each of `_LAST_MARKER_CHOICES`."""
    columns = 2 * sides - 1
    last_ways = np.zeros((columns, columns, columns, len(_LAST_MARKER_CHOICES)))
    for marked in combinations(range(columns), MARKERS):
        for choice, ways in last_marker_choices(sides, marked).items():
            last_ways[marked][_LAST_MARKER_CHOICES.index(choice)] = ways
    return last_ways / sides**4


@cache
def rolls_by_total(sides: int) -> list[tuple[list[Pair], list[Roll]]]:
    """Group the rolls by the sum of their dice. Each group has pairs of its own."""
    groups: dict[int, list[Roll]] = {}
    for dice, chance in rolls(sides):
        pairs = sorted((low - 2, high - 2) for low, high in pairings(dice))
        groups.setdefault(sum(dice), []).append((pairs, int(chance * sides**4)))
    return [
        (sorted({pair for pairs, _ in group for pair in pairs}), group) for group in groups.values()
    ]


def last_marker_choices(sides: int, marked: tuple[int, ...]) -> Counter[str]:
    """Count the ways to roll each choice of moves, with markers out in three columns.

    >>> last_marker_choices(2, (0, 1, 2))["ac bb"]
    6
    """
    letters, choices = dict(zip(marked, "abc", strict=True)), Counter[str]()
    for _, group in rolls_by_total(sides):
        for pairs, ways in group:
            options = {letters.get(low, "") + letters.get(high, "") for low, high in pairs} - {""}
            if options:
                choices[" ".join(sorted(options))] += ways
    return choices
