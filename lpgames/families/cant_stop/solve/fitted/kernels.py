"""Compiled play within one turn, whose states are laid out as in `slots`."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lpgames.core.arrays import Floats, Ints
from lpgames.core.compiled import kernel, step
from lpgames.families.cant_stop.solve.fitted.slots import (
    CERTAIN,
    CHANCE_BITS,
    COLUMNS,
    GAIN_UNIT,
    WAYS,
    Rolls,
    Singles,
    Slots,
    mean_over_rolls,
    place,
)

State: TypeAlias = tuple[int, int, int]

_MOST_ROLLS = 200

_place, _mean_over_rolls = step(place), step(mean_over_rolls)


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
                gain, chance = _mean_over_rolls(total)
                banked = int((bust - stops[row + x]) * GAIN_UNIT)
                best[row + x] = max(gain << CHANCE_BITS | chance, banked << CHANCE_BITS | CERTAIN)
                rolling[row + x] = bust - gain / GAIN_UNIT
    return rolling, 1 - chance / CERTAIN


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
        roll = np.searchsorted(ways, np.random.randint(WAYS), side="right")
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
