"""Play the rule of 28 alone, many times over."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import MARKERS, Markers
from lpgames.catalog.rule_of_28 import RuleOf28
from lpgames.core.arrays import Ints
from lpgames.core.compiled import kernel_with

_CEILING_GAMES = 2000
_CEILING_ROLLS = 10_000_000

kernel = kernel_with(_nrt=False)


class _Rule(NamedTuple):
    progress: Ints
    move: Ints
    marker: int
    odds: int
    evens: int
    highs: int
    lows: int
    threshold: int
    markers_out: int
    random_ties: bool


def play_rule(
    rule: RuleOf28,
    top: tuple[int, ...],
    markers: Markers = (),
    *,
    games: int,
    seed: int | None,
    most_rolls: int,
) -> Ints:
    """Count the turns of each game from the anchor `top`, where `markers` are out to roll again.

    Stop short after `most_rolls` in all.

    >>> len(play_rule(RuleOf28(CantStop()), CantStop().heights, games=9, seed=0, most_rolls=9999))
    9
    """
    dice = np.array(list(product(range(rule.game.sides), repeat=4)))
    sums = dice[:, :1] + dice[:, 1:]
    splits = np.sort(np.stack([sums, dice.sum(axis=1, keepdims=True) - sums], axis=-1))
    numbers = (int(getattr(rule, name)) for name in _Rule._fields[2:-1])
    by_column = np.array(rule.progress_by_column), np.array(rule.move_by_column)
    weights = _Rule._make([*by_column, *numbers, rule.ties == "random"])
    turns = np.zeros(games, np.int64)
    board = np.array([top] * 4)
    for column, steps in markers:
        board[1, column - 2] -= steps
    stream = int(np.random.SeedSequence(seed and abs(seed)).generate_state(1)[0])
    played = _play(weights, splits, board, rule.game.columns_to_win, turns, stream, most_rolls)
    return turns[:played]


def value_ceiling(game: CantStop, top: tuple[int, ...]) -> float:
    """Estimate from above the value at `top`: no rule of thumb beats the best play."""
    ceiling = math.inf
    # Stopping after every move is poor play, but it ends soon on any board.
    for threshold in (0, 28):
        rule = RuleOf28(game, threshold=threshold, markers_out=1)
        turns = play_rule(rule, top, games=_CEILING_GAMES, seed=0, most_rolls=_CEILING_ROLLS)
        if len(turns) > 30:
            ceiling = min(ceiling, turns.mean() + 5 * turns.std() / math.sqrt(len(turns)))
    return 1.01 * float(ceiling)


@kernel
def _play(
    rule: _Rule,
    splits: Ints,
    board: Ints,
    columns_to_win: int,
    turns: Ints,
    seed: int,
    most_rolls: int,
) -> int:
    np.random.seed(seed)
    top, opening, banked, left = board[0], board[1], board[2], board[3]
    for game in range(len(turns)):
        _copy(top, banked)
        while _closed(banked) < columns_to_win:
            _copy(banked if turns[game] else opening, left)
            turns[game] += 1
            most_rolls -= _play_turn(rule, splits, banked, left, columns_to_win)
            if most_rolls < 0:
                return game
    return len(turns)


@kernel
def _play_turn(rule: _Rule, splits: Ints, banked: Ints, left: Ints, columns_to_win: int) -> int:
    """Play a turn, and bank it unless it busts. Give the number of rolls."""
    markers, rolls, closed = 0, 0, _closed(left)
    for column in range(len(left)):
        markers += left[column] < banked[column]
    while True:
        rolls += 1
        luck, roll = divmod(int(np.random.random() * 2**53), len(splits))
        first, second = _best_move(rule, splits[roll], banked, left, markers, luck)
        if first < 0:
            return rolls
        for column in (first, second):
            if column >= 0:
                markers += left[column] == banked[column]
                left[column] -= 1
                closed += left[column] == 0
        if closed >= columns_to_win or (
            markers >= rule.markers_out and _turn_score(rule, banked, left) >= rule.threshold
        ):
            _copy(left, banked)
            return rolls


@kernel
def _best_move(
    rule: _Rule, roll: Ints, banked: Ints, left: Ints, markers: int, luck: int
) -> tuple[int, int]:
    """Give the move's two columns, with -1 for none."""
    best = (-(1 << 62), -1, -1)
    for split in range(len(roll)):
        low, high = roll[split, 0], roll[split, 1]
        new = int(left[low] == banked[low]) + int(low != high and left[high] == banked[high])
        if left[low] > (low == high) and left[high] > 0 and markers + new <= MARKERS:
            score = rule.move[low] + rule.move[high] - rule.marker * new
            rank = _with_tie_break(rule, score, low, high, luck)
            if rank > best[0]:
                best = rank, low, high
            continue
        for column in (low, high):
            new = int(left[column] == banked[column])
            if left[column] > 0 and markers + new <= MARKERS:
                score = rule.move[column] - rule.marker * new
                rank = _with_tie_break(rule, score, column, -1, luck)
                if rank > best[0]:
                    best = rank, column, -1
    return best[1], best[2]


@kernel
def _with_tie_break(rule: _Rule, score: int, first: int, second: int, luck: int) -> int:
    """Append 32 bits to a score. They depend on the move alone, however many pairings offer it."""
    order = 32 * first + second + 1
    if not rule.random_ties:
        return (score << 32) - order
    bits = (luck + order) * 0x2545F4914F6CDD1D
    bits = (bits ^ bits >> 29) * 0x5851F42D4C957F2D
    return (score << 32) + (bits >> 32 & 0xFFFFFFFF)


@kernel
def _turn_score(rule: _Rule, banked: Ints, left: Ints) -> int:
    score, middle = 0, len(left) // 2
    odds = evens = highs = lows = True
    for column in range(len(left)):
        if left[column] < banked[column]:
            score += (banked[column] - left[column] + 1) * rule.progress[column]
            odds &= column % 2 == 1
            evens &= column % 2 == 0
            highs &= column >= middle
            lows &= column <= middle
    return score + odds * rule.odds + evens * rule.evens + highs * rule.highs + lows * rule.lows


@kernel
def _closed(left: Ints) -> int:
    count = 0
    for steps in left:
        count += steps == 0
    return count


@kernel
def _copy(source: Ints, target: Ints) -> None:
    for column in range(len(source)):
        target[column] = source[column]
