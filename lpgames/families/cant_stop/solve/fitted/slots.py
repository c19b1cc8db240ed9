"""The states of a turn and the rolls that join them, as arrays.

A *slot* is a column with a number of steps taken in it. Slots count from 1, by column and then by
steps, and 0 is a marker in hand. A state is three slots in ascending order. No move lowers any of
them, so one pass down through `place` meets each state after all that can follow it.
"""

from collections import Counter
from functools import cache
from itertools import combinations
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from lpgames.catalog.cant_stop_moves import MARKERS, Markers, pairings, rolls
from lpgames.core.arrays import Array, Ints

Singles: TypeAlias = NDArray[np.float32]
Whole = TypeVar("Whole", int, Array)

SIDES, COLUMNS = 6, 11
WAYS = SIDES**4
# One integer holds a gain over a bust and, below it, the chance of banking. So one maximum picks
# an option with its slope, and one product weighs both. Each field has room for a factor `WAYS`.
GAIN_UNIT, CERTAIN, CHANCE_BITS = 2.0**26, 1 << 10, 21


class Slots(NamedTuple):
    """The slots of a turn."""

    column: Ints  # By slot; -1 for slot 0.
    steps: Ints  # By slot.
    ahead: Ints  # By slot: the next one up its column, or itself at the top.
    before: Ints  # By slot: how many come before its column, slot 0 included.
    entry: Ints  # By column: its first slot, or 0 if it is closed.


class Rolls(NamedTuple):
    """The rolls, as rows of three options and the ways to roll them.

    With a marker in hand, an option is two columns, ``low * COLUMNS + high``. With none, it is two
    markers, ``first * 4 + second``, where 3 stands for an unmarked column.
    """

    spare: NDArray[np.uint16]
    last: NDArray[np.uint16]  # By the three marked columns.
    last_counts: NDArray[np.uint16]


@cache
def roll_tables() -> Rolls:
    """Merge the rolls that offer the same options."""

    def rows(ways: Counter[frozenset[int]]) -> list[list[int]]:
        return [[*(sorted(options) * 3)[:3], count] for options, count in ways.items() if options]

    spare: Counter[frozenset[int]] = Counter()
    for dice, chance in rolls(SIDES):
        options = frozenset((low - 2) * COLUMNS + high - 2 for low, high in pairings(dice))
        spare[options] += int(chance * WAYS)
    last = np.zeros((COLUMNS, COLUMNS, COLUMNS, 32, 4), np.uint16)
    for marked in combinations(range(COLUMNS), MARKERS):
        markers = [marked.index(column) if column in marked else 3 for column in range(COLUMNS)]
        codes = [min(a, b) * 4 + max(a, b) for a in markers for b in markers]
        ways: Counter[frozenset[int]] = Counter()
        for options, count in spare.items():
            ways[frozenset(map(codes.__getitem__, options)) - {15}] += count
        found = rows(ways)
        last[marked][: len(found)] = found
    counts = np.count_nonzero(last[..., 3], axis=-1).astype(np.uint16)
    return Rolls(np.array(rows(spare), np.uint16), last, counts)


def lay_out(remaining: Ints) -> Slots:
    """Number the slots, given the steps that remain."""
    counts = np.append(1, remaining)
    ends = counts.cumsum()
    column, firsts = np.arange(-1, COLUMNS).repeat(counts), ends - counts
    numbers, before = np.arange(len(column)), np.maximum(firsts[column + 1], 1)
    ahead = np.minimum(numbers + 1, ends[column + 1] - 1)
    return Slots(column, numbers + 1 - before, ahead, before, firsts[1:] * (remaining > 0))


def place(x: Whole, y: Whole, z: Whole) -> Whole:
    """Give a state's index. Indices with two slots in one column go unused."""
    index: Whole = z * (z + 1) * (z + 2) // 6 + y * (y + 1) // 2 + x
    return index


def place_of(slots: Slots, markers: Markers) -> int:
    """Give the index of the state with these markers."""
    out = [int(slots.entry[column - 2]) + steps - 1 for column, steps in markers]
    return place(*[0] * (MARKERS - len(out)), *out)


def mean_over_rolls(total: Whole) -> tuple[Whole, Whole]:
    """Give the mean gain and the mean chance of banking, from their packed sum over all rolls."""
    gain, chance = total >> CHANCE_BITS, total & (1 << CHANCE_BITS) - 1
    return (gain + WAYS // 2) // WAYS, (chance + WAYS // 2) // WAYS


def list_states(slots: Slots) -> tuple[Ints, Ints, Ints, Ints]:
    """Give the slots x and y of each pair, and then each state as a pair's number and a slot z."""
    x, y = _count_up_to(slots.before)
    return x, y, *_count_up_to(np.searchsorted(y, slots.before))


def _count_up_to(ends: Ints) -> tuple[Ints, Ints]:
    """Join the ranges up to each end. Give each number, and the index of its end."""
    index = np.arange(len(ends)).repeat(ends)
    return np.arange(len(index)) - (ends.cumsum() - ends).repeat(ends), index
