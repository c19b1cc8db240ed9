"""`kernels.sweep` in NumPy, to the same bits. It is slower, but done before numba has loaded.

Every move takes a step. So the states with the same number of steps, a *level*, are swept at once.
"""

from functools import cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from lpgames.catalog.cant_stop_moves import MARKERS
from lpgames.core.arrays import Array, Floats
from lpgames.families.cant_stop.solve.fitted.slots import (
    CERTAIN,
    CHANCE_BITS,
    COLUMNS,
    GAIN_UNIT,
    Singles,
    Slots,
    list_states,
    mean_over_rolls,
    place,
    roll_tables,
)

States: TypeAlias = tuple[Array, Array, Array]

_MOST_STATES = 500  # More at once would outgrow the cache.


class Level(NamedTuple):
    """States that have taken as many steps, and that all have a marker in hand or all have none."""

    steps: int
    places: Array
    options: Array  # By the order of its two steps, option and state: the place that it leads to.
    offers: Array  # Rows of three options, among which a roll lets the player choose.
    ways: Array  # By offer and state.


def list_levels(slots: Slots) -> list[Level]:
    """List the levels of a turn, last first."""
    x, y, pair, z = list_states(slots)
    x, y = x[pair], y[pair]
    steps = (slots.steps[x] + slots.steps[y] + slots.steps[z]).astype(np.uint8)
    order, levels = steps.argsort(kind="stable"), []
    for spare, describe in ((True, _with_a_marker), (False, _with_none)):
        some = order[(x[order] == 0) == spare]
        states = x[some].astype(np.int32), y[some].astype(np.int32), z[some].astype(np.int32)
        places, (options, offers, ways) = place(*states), describe(slots, states)
        ends = {*np.bincount(steps[some]).cumsum().tolist(), *range(0, len(some), _MOST_STATES)}
        for a, b in pairwise(sorted(ends)):
            count = int(steps[some[a]])
            levels.append(Level(count, places[a:b], options[..., a:b], offers, ways[:, a:b]))
    return sorted(levels, key=lambda level: -level.steps)


def sweep(levels: list[Level], stops: Singles, bust: float) -> tuple[Floats, float]:
    """Give the cost of rolling on in each state, and roughly the chance that the turn busts."""
    best, rolling = np.zeros(len(stops), np.int64), np.empty(len(stops))
    for _, places, options, offers, ways in levels:
        worth = best.take(options).max(axis=0)
        chosen = worth.take(offers[:, 0], axis=0)
        for other in offers.T[1:]:
            np.maximum(chosen, worth.take(other, axis=0), out=chosen)
        gain, chance = mean_over_rolls(np.einsum("os,os->s", chosen, ways))
        banked = ((bust - stops.take(places).astype(float)) * GAIN_UNIT).astype(np.int64)
        best[places] = np.maximum(gain << CHANCE_BITS | chance, banked << CHANCE_BITS | CERTAIN)
        rolling[places] = bust - gain / GAIN_UNIT
    return rolling, 1 - int(chance[0]) / CERTAIN


def _with_a_marker(slots: Slots, states: States) -> tuple[Array, Array, Array]:
    """Take two columns in either order, since the first may use up the marker."""
    rows = roll_tables().spare.astype(np.int64)
    pairs = _distinct(rows[:, :3])
    low, high = np.divmod(pairs, COLUMNS)
    narrow = Slots._make(array.astype(np.int32) for array in slots)
    once = _advance(narrow, states, np.arange(COLUMNS))
    after = np.array([place(*_advance(narrow, once, column)) for column in range(COLUMNS)])
    ways = np.broadcast_to(rows[:, 3:], (len(rows), len(states[0])))
    return after[[low, high], [high, low]], pairs.searchsorted(rows[:, :3]), ways


def _distinct(numbers: Array) -> Array:
    return np.flatnonzero(np.bincount(numbers.ravel()))  # `np.unique` would import `numpy.ma`.


def _advance(slots: Slots, states: States, columns: Array | int) -> States:
    """Take a step in each of some columns, where it has room and a marker."""
    column = np.reshape(columns, (-1, 1))
    marked = [slots.column.take(slot) == column for slot in states]
    x, y, z = (np.where(on, slots.ahead.take(s), s) for on, s in zip(marked, states, strict=True))
    x = np.where(marked[1] | marked[2] | (x > 0), x, slots.entry[column])
    return np.minimum(x, y), x.clip(y, z), np.maximum(x, z)


def _with_none(slots: Slots, states: States) -> tuple[Array, Array, Array]:
    """Advance the markers. A state's place is a sum of one term for each."""
    moves, offers, ways = _offers_with_none()
    later: Array = np.array(
        [np.arange(len(slots.ahead)), slots.ahead, slots.ahead[slots.ahead]], np.int32
    )
    options = np.zeros((1, len(moves), len(states[0])), np.int32)
    for marker, slot in enumerate(states):
        terms = place(*(later * (other == marker) for other in range(MARKERS)))
        options += terms[(moves == marker).sum(axis=1)].take(slot, axis=1)
    columns = np.ravel_multi_index([slots.column.take(slot) for slot in states], (COLUMNS,) * 3)
    return options, offers, ways.take(columns, axis=1)


@cache
def _offers_with_none() -> tuple[Array, Array, Array]:
    """Give each option's two markers, all offers, and their ways by the three marked columns."""
    rows = roll_tables().last.reshape(COLUMNS**3, -1, 4)
    triple, row = rows[..., 3].nonzero()
    offers, offer = np.unique(rows[triple, row, :3].astype(np.int64), axis=0, return_inverse=True)
    ways = np.zeros((len(offers), COLUMNS**3), np.uint16)
    ways[offer, triple] = rows[triple, row, 3]
    options = _distinct(offers)
    return np.stack(np.divmod(options, MARKERS + 1), axis=1), options.searchsorted(offers), ways
