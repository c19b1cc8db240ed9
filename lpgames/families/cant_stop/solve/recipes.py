"""What a roll is worth, as recipes that the kernel follows.

A roll is worth the best of its options. Rolls with the same options are merged, and maxima that
several rolls share are taken once. No recipe depends on which columns are closed: an option that
cannot be played counts as a bust, which gains nothing, and no option is worse than that.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache, reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lpgames.catalog.cant_stop_moves import MARKERS, pairings, rolls

# The choices that a roll can offer once the markers a < b < c are out, in the kernel's order.
# All the pairings of a roll have one total, which rules out every other set.
_LAST_MARKER_CHOICES = (
    *("a", "b", "aa", "bb", "ab", "a b", "aa b", "a bb", "cc", "a cc", "b cc", "a b cc"),
    *("ac", "bc", "ac b", "a bc", "ac bb"),
    *("c", "a c", "b c", "a b c", "ab c", "aa c", "bb c", "aa b c", "a bb c"),
)


class Recipes(NamedTuple):
    """The recipes for one kind of dice.

    With a marker to spare, the options lie in numbered slots: playing the columns ``s <= t``
    in slot ``s * columns + t``, and ``s`` alone in slot ``columns**2 + s``. A recipe is a list of
    steps. Each puts the better of two slots into a third, and adds it to the total with a weight.

    Attributes
    ----------
    operands
        By recipe and step, the three slots. Recipe ``a * columns + b`` is for two markers
        ``a < b``, and recipe 0 is for fewer.
    lengths, weights
        Each recipe's number of steps, which is even, and their probabilities.
    last_weights
        By three marked columns, the probability of each of `_LAST_MARKER_CHOICES`.
    """

    operands: NDArray[np.uint16]
    lengths: NDArray[np.int64]
    weights: NDArray[Any]
    last_weights: NDArray[Any]

    def with_slopes(self) -> "Recipes":
        """Give the recipes for lanes that hold a gain and its slope."""
        return self._replace(
            weights=(self.weights * (1 + 1j)).astype(np.complex64),
            last_weights=(self.last_weights * (1 + 1j)).astype(np.complex64),
        )


@cache
def recipes(sides: int) -> Recipes:
    """Write the recipes for dice with so many sides."""
    columns = 2 * sides - 1
    written = {a * columns + b: _recipe(sides, {a, b}) for a, b in combinations(range(columns), 2)}
    written[0] = _recipe(sides, set())
    lengths = np.zeros(columns**2, np.int64)
    steps = np.zeros((columns**2, max(map(len, written.values())), 4), np.uint16)
    for number, recipe in written.items():
        lengths[number] = len(recipe)
        steps[number, : len(recipe)] = recipe
    last_ways = np.zeros((columns, columns, columns, len(_LAST_MARKER_CHOICES)))
    for marked in combinations(range(columns), MARKERS):
        for choice, ways in _last_marker_choices(sides, marked):
            last_ways[marked][_LAST_MARKER_CHOICES.index(choice)] += ways
    return Recipes(steps[..., :3].copy(), lengths, steps[..., 3] / sides**4, last_ways / sides**4)


@cache
def _splits(sides: int) -> list[tuple[list[tuple[int, int]], int]]:
    """List each roll's pairings, as column indices, with the ways to roll it."""
    return [
        (sorted((low - 2, high - 2) for low, high in pairings(dice)), int(chance * sides**4))
        for dice, chance in rolls(sides)
    ]


def _last_marker_choices(sides: int, marked: tuple[int, ...]) -> Iterator[tuple[str, int]]:
    letters = dict(zip(marked, "abc", strict=True))
    for splits, ways in _splits(sides):
        options = {letters.get(low, "") + letters.get(high, "") for low, high in splits} - {""}
        if options:
            yield " ".join(sorted(options)), ways


def _recipe(sides: int, marked: set[int]) -> list[tuple[int, int, int, int]]:
    """List the steps for a set of markers: two slots to read, one to write, and the ways."""
    columns = 2 * sides - 1
    alone = columns**2
    discard = alone + columns
    maxima: dict[tuple[int, int], int] = {}

    def best(first: int, second: int) -> int:
        return maxima.setdefault((first, second), discard + 1 + len(maxima))

    def slot(low: int, high: int) -> int:
        both_fit = len(marked | {low, high}) <= MARKERS
        return low * columns + high if both_fit else best(alone + low, alone + high)

    ways: Counter[int] = Counter()
    for splits, count in _splits(sides):
        ways[reduce(best, [slot(*split) for split in splits])] += count
    read = {operand for pair in maxima for operand in pair}
    kept = {result: discard + 1 + n for n, result in enumerate(sorted(read & {*maxima.values()}))}
    steps = [(option, option, discard, count) for option, count in ways.items() if option < discard]
    steps += [
        (kept.get(first, first), kept.get(second, second), kept.get(result, discard), ways[result])
        for (first, second), result in maxima.items()
    ]
    # What is read again comes first, so that no step waits for the one just before it.
    steps.sort(key=lambda step: (step[2] == discard, max(step[:2]) > discard))
    return steps + [(*steps[0][:2], discard, 0)] * (len(steps) % 2)
