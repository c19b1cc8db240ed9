"""The baseline for solitaire Can't Stop: Newton's method, one anchor and one state at a time.

It is compiled, skips mirror images, merges rolls with the same options and extrapolates its first
guess. It uses no vectors and no threads.
"""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import MARKERS, advance, pairings, rolls
from lpgames.families.cant_stop.solve.turn_graph import placements

RESIDUAL = 1e-6


class Turn(NamedTuple):
    """The turn of the opening anchor. State 0 also stands for a bust, and for no move."""

    steps: np.ndarray  # By state and column.
    first_roll: np.ndarray  # By state.
    chances: np.ndarray  # By roll.
    first_split: np.ndarray  # By roll.
    splits: np.ndarray  # By split: the states after both sums, the lower alone, the higher alone.


@cache
def _merged_rolls(sides, marked):
    def usable(split):
        return tuple(c for c in split if c in marked or len(marked) < MARKERS)

    merged = Counter()
    for dice, chance in rolls(sides):
        merged[frozenset(filter(None, map(usable, pairings(dice))))] += float(chance)
    return merged


def plain_value(game: CantStop) -> float:
    """Give the expected number of turns from the opening."""
    states = placements(game.heights)
    places = {markers: place for place, markers in enumerate(states)}
    first_roll, chances, first_split, splits = [0], [], [0], []
    for markers in states:
        after = cache(lambda *move, markers=markers: places.get(advance(markers, move), 0))
        for offered, chance in _merged_rolls(game.sides, frozenset(dict(markers))).items():
            splits += [(after(*split), after(split[0]), after(split[-1])) for split in offered]
            first_split.append(len(splits))
            chances.append(chance)
        first_roll.append(len(chances))
    steps = [[dict(markers).get(column, 0) for column in game.columns] for markers in states]
    indices = (np.array(part, np.uint32) for part in (first_roll, first_split, splits))
    first_roll, first_split, splits = indices
    turn = Turn(np.array(steps), first_roll, np.array(chances), first_split, splits)
    return _solve(np.array(game.heights), game.columns_to_win, turn)


@njit(cache=True)
def _solve(heights, columns_to_win, turn):
    strides = np.cumprod(heights + 1) // (heights + 1)
    values = np.zeros(np.prod(heights + 1))
    drops = (turn.steps * strides).sum(axis=1)
    cost, slope = np.zeros(len(drops)), np.ones(len(drops))
    fits = np.zeros(len(drops), np.bool_)
    for anchor in range(len(values)):
        left = anchor // strides % (heights + 1)
        mirror = (left[::-1] * strides).sum()
        if (left == 0).sum() >= columns_to_win or mirror < anchor:
            values[anchor] = values[mirror]
            continue
        _mark_fitting(turn.steps, left, fits, cost)
        cost[0] = _guess(values, anchor, left, strides)
        while True:
            rolled, bust = _sweep(turn, values[: anchor + 1], drops, fits, cost, slope)
            if abs(1 + rolled - cost[0]) <= RESIDUAL:
                break
            cost[0] += (1 + rolled - cost[0]) / max(1 - bust, 0.01)
        values[anchor] = cost[0]
    return values[-1]


@njit(cache=True)
def _guess(values, anchor, left, strides):
    second, first = np.argsort(left)[-2:]
    if not left[second]:
        return 2.0
    near = values[anchor - strides[first]] + values[anchor - strides[second]]
    return max(near - values[anchor - strides[first] - strides[second]], 1.0)


@njit(cache=True)
def _mark_fitting(steps, left, fits, cost):
    for state in range(1, len(steps)):
        fit = True
        for column in range(len(left)):
            fit &= steps[state, column] <= left[column]
        fits[state], cost[state] = fit, np.inf


@njit(cache=True)
def _sweep(turn, values, drops, fits, cost, slope):
    first_roll, first_split, splits = turn.first_roll, turn.first_split, turn.splits
    for state in range(len(fits) - 1, -1, -1):
        if state and not fits[state]:
            continue
        rolled = bust = 0.0
        for roll in range(first_roll[state], first_roll[state + 1]):
            least, its_slope = cost[0], 1.0
            for split in range(first_split[roll], first_split[roll + 1]):
                option = splits[split, 0]
                if not fits[option]:
                    low, high = splits[split, 1], splits[split, 2]
                    option = low if cost[low] < cost[high] else high
                if cost[option] < least:
                    least, its_slope = cost[option], slope[option]
            rolled += turn.chances[roll] * least
            bust += turn.chances[roll] * its_slope
        if state:
            stop = values[-1 - drops[state]]
            cost[state], slope[state] = (stop, 0.0) if stop <= rolled else (rolled, bust)
    return rolled, bust
