"""Yahtzee's optimal values once more, by the definition and with no code from its engine.

Every keep is summed over the catalog's own rolls and probabilities, and every roll is compared
across all of its keeps. The 64 upper totals of a card are handled together.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from lpgames.catalog.rolls import sorted_rolls
from lpgames.catalog.yahtzee import DICE, ROLLS_A_TURN, Yahtzee, keepings
from lpgames.catalog.yahtzee_card import (
    BOXES,
    FULL_CARD,
    UPPER_BONUS,
    UPPER_BOXES,
    UPPER_GOAL,
    YAHTZEE,
    Card,
    box_points,
)
from lpgames.core.alignment import aligned_zeros
from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.compiled import kernel_with
from lpgames.core.progress import task

_TOTALS = UPPER_GOAL + 1
_BOX_COUNT = len(BOXES)
_CARDS_A_TASK = 32

_inlined = kernel_with(inline="always")


class _Links(NamedTuple):
    """Row ``n`` has the `targets` from ``starts[n]`` up to ``starts[n + 1]``.

    They come in threes, so that one pass over the totals takes in three of them.
    """

    starts: Ints
    targets: Ints


class _Turn(NamedTuple):
    """`rolls_of` each keep have `chances`. The empty keep is the first."""

    rolls_of: _Links
    chances: Floats
    keeps_of: _Links
    points: Ints
    repeated_face: Ints
    forced: bool
    bonus: float


def _threes(row: Sequence[float], filler: float) -> Array:
    return np.reshape([*row, *[filler] * (-len(row) % 3)], (-1, 3))


def _links(rows: list[list[int]]) -> _Links:
    groups = [_threes(row, filler=row[0]) for row in rows]
    return _Links(np.cumsum([0, *map(len, groups)]), np.concatenate(groups))


def _turn(game: Yahtzee) -> _Turn:
    rolls = {dice: place for place, (dice, _) in enumerate(sorted_rolls(DICE))}
    smaller = (dice for count in range(DICE) for dice, _ in sorted_rolls(count))
    keeps = {dice: place for place, dice in enumerate(smaller)}
    throws = {kept: sorted_rolls(DICE - len(kept)) for kept in keeps}
    points = [
        [[box_points(box, dice, joker=joker) for box in range(_BOX_COUNT)] for dice in rolls]
        for joker in (False, game.joker != "none")
    ]
    return _Turn(
        _links([[rolls[tuple(sorted(kept + new))] for new, _ in throws[kept]] for kept in keeps]),
        np.concatenate([_threes([float(p) for _, p in throws[kept]], filler=0) for kept in keeps]),
        _links([[keeps[kept] for kept in keepings(dice).values()] for dice in rolls]),
        np.array(points),
        np.array([dice[0] if dice[0] == dice[-1] else 0 for dice in rolls]),
        game.joker == "forced",
        float(game.yahtzee_bonus),
    )


@_inlined
def _list_futures(values: Floats, filled: int, fifty: int, futures: Floats) -> None:
    """List what follows each box by the uncapped upper total, with the upper bonus if it is due.

    The last row is for 50 in the Yahtzee box.
    """
    for row in range(_BOX_COUNT + 1):
        box, holds_fifty = (YAHTZEE, 1) if row == _BOX_COUNT else (row, fifty)
        for total in range(futures.shape[1]):
            future = values[filled | 1 << box, holds_fifty, min(total, UPPER_GOAL)]
            futures[row, total] = future + (UPPER_BONUS if total >= UPPER_GOAL else 0)


@_inlined
def _barred_by_force(filled: int, face: int, box: int) -> bool:
    if not filled & 1 << face - 1:
        return box != face - 1
    return box < UPPER_BOXES and (filled | (1 << UPPER_BOXES) - 1) != FULL_CARD


@_inlined
def _best_boxes(turn: _Turn, filled: int, fifty: int, futures: Floats, scored: Floats) -> None:
    for roll in range(len(scored)):
        face = turn.repeated_face[roll] if filled & 1 << YAHTZEE else 0
        joker = 1 if face and filled & 1 << face - 1 else 0
        best = scored[roll]
        best[:] = 0.0
        for box in range(_BOX_COUNT):
            if filled & 1 << box or (face and turn.forced and _barred_by_force(filled, face, box)):
                continue
            points = turn.points[joker, roll, box]
            row = _BOX_COUNT if box == YAHTZEE and points else box
            future = futures[row, points if box < UPPER_BOXES else 0 :]
            gain = points + (turn.bonus if face and fifty else 0.0)
            for total in range(_TOTALS):
                best[total] = max(best[total], gain + future[total])


@_inlined
def _three_rows(table: Floats, targets: Ints, link: int) -> tuple[Floats, Floats, Floats]:
    return table[targets[link, 0]], table[targets[link, 1]], table[targets[link, 2]]


@_inlined
def _mean_roll(turn: _Turn, keep: int, rolled: Floats, mean: Floats) -> None:
    mean[:] = 0.0
    for link in range(turn.rolls_of.starts[keep], turn.rolls_of.starts[keep + 1]):
        first, second, third = _three_rows(rolled, turn.rolls_of.targets, link)
        p, q, r = turn.chances[link, 0], turn.chances[link, 1], turn.chances[link, 2]
        for total in range(_TOTALS):
            mean[total] += p * first[total] + q * second[total] + r * third[total]


@_inlined
def _best_action(turn: _Turn, roll: int, scored: Floats, kept: Floats, best: Floats) -> None:
    for total in range(_TOTALS):
        best[total] = scored[roll, total]
    for link in range(turn.keeps_of.starts[roll], turn.keeps_of.starts[roll + 1]):
        first, second, third = _three_rows(kept, turn.keeps_of.targets, link)
        for total in range(_TOTALS):
            best[total] = max(best[total], first[total], second[total], third[total])


@kernel_with(_nrt=False)  # Rows are borrowed, so their references need no counting.
def _value_cards(
    turn: _Turn, masks: Ints, values: Floats, futures: Floats, scratch: Floats
) -> None:
    scored, rolled, kept = scratch[0], scratch[1], scratch[2, : len(turn.rolls_of.starts) - 1]
    for filled in masks:
        for fifty in range(2 if filled & 1 << YAHTZEE else 1):
            _list_futures(values, filled, fifty, futures)
            _best_boxes(turn, filled, fifty, futures, scored)
            for reroll in range(ROLLS_A_TURN - 1):
                for keep in range(len(kept)):
                    _mean_roll(turn, keep, rolled if reroll else scored, kept[keep])
                for roll in range(len(rolled)):
                    _best_action(turn, roll, scored, kept, rolled[roll])
            _mean_roll(turn, 0, rolled, values[filled, fifty])
            # A card at the goal has had its bonus already.
            values[filled, fifty, UPPER_GOAL] -= UPPER_BONUS


def _value_batch(turn: _Turn, masks: Ints, values: Floats) -> None:
    futures = np.empty((_BOX_COUNT + 1, _TOTALS + 6 * DICE))
    _value_cards(turn, masks, values, futures, aligned_zeros(3, len(turn.repeated_face), _TOTALS))


def optimal_values(game: Yahtzee, card: Card) -> Floats:
    """Give the points to come at each card that has the boxes of `card` filled, and 0 elsewhere."""
    turn, values = _turn(game), np.zeros((FULL_CARD + 1, 2, _TOTALS))
    levels: list[list[int]] = [[] for _ in BOXES]
    for mask in range(FULL_CARD):
        if mask | card.filled == mask:
            levels[mask.bit_count()].append(mask)
    with (
        task("Checking", total=sum(map(len, levels))) as advance,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        for level in filter(None, reversed(levels)):
            batches = np.array_split(level, 1 + len(level) // _CARDS_A_TASK)
            for job in [pool.submit(_value_batch, turn, batch, values) for batch in batches]:
                job.result()
            advance(len(level))
    return values
