"""Kernels for one turn: the network at every place to stop, and the best play between them.

A *slot* is a column with a number of steps taken in it. Slots count from 1, by column and then by
steps, and 0 is a marker in hand. A state is three slots in ascending order. No move lowers any of
them, so one pass down through `place` meets each state after all that can follow it.
"""

from collections import Counter
from functools import cache
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lpgames.catalog.cant_stop_moves import MARKERS, pairings, rolls
from lpgames.core.arrays import Floats, Ints
from lpgames.core.compiled import kernel, step

Singles: TypeAlias = NDArray[np.float32]
State: TypeAlias = tuple[int, int, int]

SIDES, COLUMNS = 6, 11
MOST_COST = 31.0

_WAYS = SIDES**4
_MOST_ROLLS = 200
_BATCH = 128  # Small enough for BLAS to start no threads.
# One integer holds a gain over a bust and, below it, the chance of banking. So one maximum picks
# an option with its slope, and one product weighs both. Each field has room for a factor `_WAYS`.
_GAIN_UNIT, _CERTAIN, _CHANCE_BITS = 2.0**26, 1 << 10, 21
_CHANCE_MASK = (1 << _CHANCE_BITS) - 1


class Slots(NamedTuple):
    """The slots of a turn."""

    column: Ints  # By slot; -1 for slot 0.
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
        spare[options] += int(chance * _WAYS)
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


@kernel
def lay_out(remaining: Ints) -> Slots:
    """Number the slots, given the steps that remain."""
    count = remaining.sum() + 1
    column, ahead, before = np.full(count, -1), np.zeros(count, np.int64), np.ones(count, np.int64)
    entry, first = np.zeros(COLUMNS, np.int64), 1
    for index, steps in enumerate(remaining):
        for slot in range(first, first + steps):
            column[slot], ahead[slot], before[slot] = index, min(slot + 1, first + steps - 1), first
            entry[index] = first
        first += steps
    return Slots(column, ahead, before, entry)


def place(x: int, y: int, z: int) -> int:
    """Give a state's index. Indices with two slots in one column go unused."""
    return z * (z + 1) * (z + 2) // 6 + y * (y + 1) // 2 + x


_place = step(place)


@kernel
def outputs(
    slots: Slots,
    closings: int,
    start: Singles,
    shifts: Singles,
    weights: tuple[Singles, ...],
    biases: tuple[Singles, ...],
) -> Singles:
    """Run the network at every state. Where `closings` columns are at their tops, give -inf.

    The first layer is a sum over the columns: `start` at the anchor, plus a row of `shifts` for
    each marker's slot.
    """
    count, width = shifts.shape
    found = np.full(_place(0, 0, count), -np.inf, np.float32)
    batch, places = np.zeros((_BATCH, width), np.float32), np.zeros(_BATCH, np.int64)
    shared, filled = np.zeros(width, np.float32), 0
    for z in range(count):
        for y in range(slots.before[z]):
            for unit in range(width):
                shared[unit] = start[unit] + shifts[z, unit] + shifts[y, unit]
            tops = int(0 < z == slots.ahead[z]) + int(0 < y == slots.ahead[y])
            for x in range(slots.before[y]):
                if tops + int(0 < x == slots.ahead[x]) >= closings:
                    continue
                for unit in range(width):
                    batch[filled, unit] = max(shared[unit] + shifts[x, unit], np.float32(0))
                places[filled] = _place(x, y, z)
                filled += 1
                if filled == _BATCH:
                    _finish(batch, weights, biases, places, found)
                    filled = 0
    _finish(batch, weights, biases, places[:filled], found)
    return found


@kernel
def _finish(
    batch: Singles,
    weights: tuple[Singles, ...],
    biases: tuple[Singles, ...],
    places: Ints,
    found: Singles,
) -> None:
    """Run the later layers, and put the outputs in their places."""
    layer = np.dot(batch, weights[0])
    for depth in range(1, len(weights)):
        bias = biases[depth - 1]
        for row in range(len(places)):
            for unit in range(len(bias)):
                layer[row, unit] = max(layer[row, unit] + bias[unit], np.float32(0))
        layer = np.dot(layer, weights[depth])
    last = biases[-1][0]
    for row in range(len(places)):
        found[places[row]] = layer[row, 0] + last


@kernel
def sweep(slots: Slots, tables: Rolls, stops: Singles, bust: float) -> tuple[Floats, float]:
    """Give the cost of rolling on in each state, and roughly the chance that the turn busts.

    A state gains nothing until it is done. So an option that cannot be played, which leads back to
    its own state, counts as a bust; no other option is worse.
    """
    column, ahead = slots.column, slots.ahead
    best, rolling = np.zeros(len(stops), np.int64), np.empty(len(stops))
    options, alone = np.zeros(COLUMNS**2, np.int64), np.zeros(COLUMNS, np.int64)
    chance = 0
    for z in range(len(column) - 1, -1, -1):
        z1, z2 = ahead[z], ahead[ahead[z]]
        for y in range(slots.before[z] - 1, -1, -1):
            y1, y2 = ahead[y], ahead[ahead[y]]
            row, row_y, row_z = _place(0, y, z), _place(0, y1, z), _place(0, y, z1)
            row_yy, row_zz, row_yz = _place(0, y2, z), _place(0, y, z2), _place(0, y1, z1)
            for x in range(slots.before[y] - 1, -1, -1):
                if x:
                    x1, marked = ahead[x], (column[x], column[y], column[z])
                    options[0], options[1] = best[row + ahead[x1]], best[row_y + x1]
                    options[2], options[3] = best[row_z + x1], best[row + x1]
                    options[5], options[6] = best[row_yy + x], best[row_yz + x]
                    options[7], options[10] = best[row_y + x], best[row_zz + x]
                    options[11] = best[row_z + x]
                    total = _weigh(options, tables.last[marked], tables.last_counts[marked])
                else:
                    _spare_options(slots, y, z, best, options, alone)
                    total = _weigh(options, tables.spare, len(tables.spare))
                gain = ((total >> _CHANCE_BITS) + _WAYS // 2) // _WAYS
                chance = ((total & _CHANCE_MASK) + _WAYS // 2) // _WAYS
                banked = int((bust - stops[row + x]) * _GAIN_UNIT)
                best[row + x] = max(
                    gain << _CHANCE_BITS | chance, banked << _CHANCE_BITS | _CERTAIN
                )
                rolling[row + x] = bust - gain / _GAIN_UNIT
    return rolling, 1 - chance / _CERTAIN


@kernel
def walk(
    slots: Slots, tables: Rolls, stops: Singles, rolling: Floats, whim: float, seed: int
) -> State:
    """Play a turn to where it stops, at random in a share `whim` of its choices.

    A bust would lead nowhere new, so such a roll is thrown again.
    """
    np.random.seed(seed)
    state, ways = (0, 0, 0), np.cumsum(tables.spare[:, 3])
    for _ in range(_MOST_ROLLS):
        roll = np.searchsorted(ways, np.random.randint(_WAYS), side="right")
        least, chosen, odd = np.inf, state, np.random.random() < whim
        for pair in tables.spare[roll, :3]:
            low, high = divmod(np.int64(pair), COLUMNS)
            for one, other in ((low, high), (high, low)):
                x, y, z = after = _advance(slots, _advance(slots, state, int(one)), int(other))
                if after != state:
                    at = _place(x, y, z)
                    cost = np.random.random() if odd else min(stops[at], rolling[at])
                    if cost < least:
                        least, chosen = cost, after
        if chosen != state:
            x, y, z = state = chosen
            if np.random.random() < whim or stops[_place(x, y, z)] <= rolling[_place(x, y, z)]:
                break
    return state


@step
def _weigh(options: Ints, rows: NDArray[np.uint16], count: int) -> int:
    total = 0
    for row in range(count):
        chosen = max(options[rows[row, 0]], options[rows[row, 1]], options[rows[row, 2]])
        total += chosen * int(rows[row, 3])
    return total


@step
def _spare_options(slots: Slots, y: int, z: int, best: Ints, options: Ints, alone: Ints) -> None:
    """Look up each pair of columns while a marker is in hand."""
    marked = slots.column[y], slots.column[z]
    for low in range(COLUMNS - 1, -1, -1):
        a, b, c = _advance(slots, (0, y, z), low)
        alone[low] = best[_place(a, b, c)]
        takes_the_last = y > 0 and low != marked[0] and low != marked[1]
        for high in range(low, COLUMNS):
            if takes_the_last and high != low and high != marked[0] and high != marked[1]:
                options[low * COLUMNS + high] = max(alone[low], alone[high])
            else:
                d, e, f = _advance(slots, (a, b, c), high)
                options[low * COLUMNS + high] = best[_place(d, e, f)]


@step
def _advance(slots: Slots, state: State, column: int) -> State:
    """Take a step in a column, if it has room and a marker."""
    x, y, z = state
    if column == slots.column[z]:
        return x, y, slots.ahead[z]
    if column == slots.column[y]:
        return x, slots.ahead[y], z
    if column == slots.column[x]:
        return slots.ahead[x], y, z
    if x:
        return state
    new = slots.entry[column]
    return min(new, y), min(max(new, y), z), max(new, z)
