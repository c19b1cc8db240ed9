"""Measure how far a table of Can't Stop anchors is from Bellman's equation over one turn.

This shares only the dice with the solvers. It plays out every state of a turn, with each roll and
each pairing, and uses no symmetry. Anchors come as arrays of the steps climbed, by anchor, player
and column.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple, TypeAlias

import numpy as np

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import MARKERS, Position, pairings, rolls
from lpgames.core.arrays import Bools, Floats, Ints
from lpgames.core.compiled import kernel
from lpgames.families.cant_stop.model import TIE

Lookup: TypeAlias = Callable[[Ints, int], Floats]
"""From unfinished anchors, and who is to move, to a row of values for each."""

_STATES_AT_ONCE = 1 << 18


class Residuals(NamedTuple):
    """By anchor: the largest error in one turn, and the chance that the best play busts."""

    errors: Floats
    busts: Floats


def turn_size(game: CantStop, start: Position) -> int:
    """Count the placements of markers that are tried at each anchor from `start`."""
    triples = combinations((*_most_room(game, start), 1), MARKERS)
    return 1 + sum(_most_room(game, start)) + sum(map(math.prod, triples))


def every_anchor(game: CantStop, start: Position) -> Iterator[Ints]:
    """List, in batches, the unfinished boards on which nobody has lost ground since `start`."""
    tracks = []
    for height, *climbed in zip(game.heights, *start.banked, strict=True):
        closed = [climbed] if height in climbed else height * np.eye(game.players, dtype=int)
        racing = product(*(range(steps, height) for steps in climbed))
        tracks.append(np.array([*racing, *closed]))
    shape = [len(track) for track in tracks]
    batch = _STATES_AT_ONCE // turn_size(game, start) + 1
    for first in range(0, math.prod(shape), batch):
        picks = np.unravel_index(np.arange(first, min(first + batch, math.prod(shape))), shape)
        boards = np.stack([track[pick] for track, pick in zip(tracks, picks, strict=True)], axis=2)
        if len(unfinished := boards[~_winners(game, boards).any(axis=1)]):
            yield unfinished


def some_anchors(game: CantStop, start: Position, count: int, seed: int) -> Iterator[Ints]:
    """List, in batches, the anchor of `start` and others drawn below it. For one player."""
    generator = np.random.default_rng(abs(seed))
    heights, climbed = np.array(game.heights), np.array(start.banked[0])
    boards = generator.integers(climbed, np.maximum(heights, climbed + 1), (count, len(heights)))
    unfinished, needed = climbed < heights, game.columns_to_win - game.finished(start.banked[0])
    for board in boards:
        closing = generator.permutation(np.flatnonzero(unfinished))[: generator.integers(needed)]
        board[closing] = heights[closing]
    boards[0] = climbed
    batches = min(count, count * turn_size(game, start) // _STATES_AT_ONCE + 1)
    return iter(np.array_split(boards[:, None, :], batches))


def residuals(
    game: CantStop, start: Position, lookup: Lookup, boards: Ints, mover: int
) -> Residuals:
    """Compare the values of some anchors with the best play of a turn from each.

    >>> game = CantStop(sides=2, length=1, columns_to_win=1)
    >>> last = game.parse_position("3:2")
    >>> boards, ones = np.array([last.banked]), lambda boards, mover: np.ones((len(boards), 1))
    >>> residuals(game, last, ones, boards, 0).errors.tolist()
    [0.0]
    """
    heights, following = np.array(game.heights), (mover + 1) % game.players
    steps, onward = _placements(_most_room(game, start))
    room = np.where((boards == heights).any(axis=1), 0, heights - boards[:, mover])
    fits = np.ones((len(boards), len(steps)), bool)
    for column in range(len(heights)):
        fits &= steps[:, column] <= room[:, column, None]
    which, placement = np.nonzero(fits)
    banked = boards[which]
    banked[:, mover] += steps[placement]
    if game.players > 1:
        others = (np.arange(game.players) != mover)[:, None]
        banked[others & (banked[:, mover, None] == heights)] = 0
    winners = _winners(game, banked)
    playing = ~winners.any(axis=1)
    after = winners * float(game.players > 1)
    after[playing] = lookup(banked[playing], following)
    # With no marker placed, the turn ends in a bust. Alone, either ending costs a turn.
    stops = np.zeros((*fits.shape, game.players))
    stops[which, placement] = after if game.players > 1 else -1 - after
    found = np.zeros((len(boards), game.players + 1))
    forgone = _play_turns(*_dice(game.sides), onward, fits, stops, mover, found)
    errors = abs(found[:, :-1] * (-1 if game.minimizes else 1) - lookup(boards, mover)).max(axis=1)
    errors += 2 * forgone * steps[-1].sum()
    return Residuals(np.where(np.isnan(errors), np.inf, errors), found[:, -1])


def rounding(game: CantStop, start: Position, largest_value: float) -> float:
    """Bound what rounding can hide from `residuals`."""
    longest_turn = sum(sorted(_most_room(game, start))[-MARKERS:]) + 1
    return longest_turn * (len(rolls(game.sides)) + 3) * 2.0**-53 * largest_value


def _winners(game: CantStop, boards: Ints) -> Bools:
    return np.asarray((boards == np.array(game.heights)).sum(axis=2) >= game.columns_to_win)


def _most_room(game: CantStop, start: Position) -> tuple[int, ...]:
    return tuple(max(column) for column in zip(*game.rooms(start), strict=True))


@lru_cache(maxsize=4)
def _dice(sides: int) -> tuple[Ints, Floats]:
    """Give each roll's three pairings, as column indices, and its chance."""
    splits = [(sorted(pairings(dice)) * 3)[:3] for dice, _ in rolls(sides)]
    return np.array(splits) - 2, np.array([float(chance) for _, chance in rolls(sides)])


@lru_cache(maxsize=2)
def _placements(room: tuple[int, ...]) -> tuple[Ints, Ints]:
    """List the markers' steps, fewest first, and where one more leads in each column, or 0."""
    boxes = [np.zeros((1, len(room)), np.int64)]
    for count in range(1, MARKERS + 1):
        for marked in combinations(np.flatnonzero(room).tolist(), count):
            shape = [steps if column in marked else 1 for column, steps in enumerate(room)]
            boxes.append(np.argwhere(np.ones(shape)) + np.isin(range(len(room)), marked))
    steps = np.concatenate(boxes)
    steps = steps[np.argsort(steps.sum(axis=1), kind="stable")]
    strides = [math.prod(left + 2 for left in room[:column]) for column in range(len(room))]
    codes = (steps.astype(object) @ np.array(strides, object)).tolist()
    places = {code: place for place, code in enumerate(codes)}
    return steps, np.array([[places.get(code + one, 0) for one in strides] for code in codes])


@kernel
def _play_turns(
    splits: Ints,
    chances: Floats,
    onward: Ints,
    fits: Bools,
    stops: Floats,
    mover: int,
    found: Floats,
) -> float:
    """Work back through each turn. A last payoff counts the busts. Give the most lost in a tie."""
    players, forgone = stops.shape[2], 0.0
    worth = np.zeros((len(onward), players + 1))
    for anchor in range(len(fits)):
        for player in range(players):
            worth[0, player] = stops[anchor, 0, player]
        worth[0, players] = 1
        for state in range(len(onward) - 1, -1, -1):
            if not fits[anchor, state]:
                continue
            found[anchor] = 0
            for roll in range(len(splits)):
                best, best_rank, top = 0, 0, -np.inf
                for split in range(3):
                    low, high = splits[roll, split, 0], splits[roll, split, 1]
                    first, second = onward[state, low], onward[state, high]
                    both = onward[first, high] if first else 0
                    if both and fits[anchor, both]:
                        options = (both, 32 * low + high + 1), (0, 0)
                    else:
                        options = (first, 32 * low), (second, 32 * high)
                    for option, rank in options:
                        if option and fits[anchor, option]:
                            top = max(top, worth[option, mover])
                            lead = worth[option, mover] - worth[best, mover]
                            if not best or lead > TIE or (lead >= -TIE and rank < best_rank):
                                best, best_rank = option, rank
                forgone = max(forgone, top - worth[best, mover])
                for payoff in range(players + 1):
                    found[anchor, payoff] += chances[roll] * worth[best, payoff]
            if state:
                rolls_on = found[anchor, mover] > stops[anchor, state, mover] + TIE
                for player in range(players):
                    stop = stops[anchor, state, player]
                    worth[state, player] = found[anchor, player] if rolls_on else stop
                worth[state, players] = found[anchor, players] if rolls_on else 0
                forgone = max(forgone, found[anchor, mover] - worth[state, mover])
    return forgone
