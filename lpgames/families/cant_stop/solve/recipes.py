"""What a roll is worth, as recipes that the kernels follow.

A roll is worth the best of its options. No recipe depends on which columns are closed: an option
that cannot be played counts as a bust, which gains nothing, and no option is worse than that.
"""

from collections import Counter
from functools import cache
from itertools import combinations, product
from typing import TypeAlias

import numpy as np

from lpgames.catalog.cant_stop_moves import MARKERS, pairings, rolls
from lpgames.core.arrays import Floats, Ints

Pair: TypeAlias = tuple[int, int]
Roll: TypeAlias = tuple[list[Pair], int]
"""A roll's pairings, as column indices, and the ways to roll it."""

# The choices that a roll can offer once the markers a < b < c are out. All the pairings of a roll
# have one total, which rules out every other set. The kernel weighs them in this order, because
# the gain after a step in c is the last to be known.
CHOICES = (
    *("a", "b", "a b", "aa", "aa b", "ab", "bb", "a bb", "ac", "ac b", "ac bb", "bc", "a bc"),
    *("cc", "b cc", "a cc", "a b cc"),
    *("c", "aa c", "aa b c", "ab c", "bb c", "a bb c", "a c", "b c", "a b c"),
)
_RARE = (
    {"ac b", "a bb", "bb c"},
    {"ab c", "aa c", "a bc", "a c", "a b c"},
    {"ac bb", "a cc", "aa b c", "a bb c", "a b cc"},
)
# The kernel has code for each of these lists of choices, and uses the shortest that will do.
MENUS = (
    ("cc", "c"),
    ("b", "bb", "bc", "cc", "b cc", "c", "bb c", "b c"),
    ("a", "aa", "ac", "cc", "a cc", "c", "aa c", "a c"),
    *(
        tuple(choice for choice in CHOICES if not any(choice in group for group in absent))
        for count in range(len(_RARE), -1, -1)
        for absent in combinations(_RARE, count)
    ),
)


@cache
def last_marker_odds(sides: int) -> tuple[Floats, Ints]:
    """Give the chance of each of `CHOICES`, and the first of `MENUS` that has all that can come up.

    Both are by the three marked columns, and then by whether a, and whether b, is at its top.
    """
    shape = (2 * sides - 1,) * MARKERS + (2, 2)
    chances, menus = np.zeros((*shape, len(CHOICES))), np.zeros(shape, np.int64)
    for a, b, c in combinations(range(shape[0]), MARKERS):
        for top_a, top_b in product((0, 1), repeat=2):
            offered = _choices(sides, {a: "" if top_a else "a", b: "" if top_b else "b", c: "c"})
            case = a, b, c, top_a, top_b
            menus[case] = next(n for n, menu in enumerate(MENUS) if offered.keys() <= set(menu))
            for choice, ways in offered.items():
                chances[case][CHOICES.index(choice)] = ways / sides**4
    return chances, menus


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


def _choices(sides: int, letters: dict[int, str]) -> Counter[str]:
    """Count the ways to roll each choice of moves, when only the lettered columns can be played.

    >>> _choices(2, {0: "a", 1: "b", 2: "c"})["ac bb"]
    6
    """
    choices = Counter[str]()
    for _, group in rolls_by_total(sides):
        for pairs, ways in group:
            options = {letters.get(low, "") + letters.get(high, "") for low, high in pairs} - {""}
            if options:
                choices[" ".join(sorted(options))] += ways
    return choices
