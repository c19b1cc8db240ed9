"""Solve Yahtzee by backward induction over its cards, from the full card to the empty one.

Within a turn, the 462 multisets of up to five dice form a lattice. Keeping some dice is worth the
mean over one more die, and a roll is worth the best of what it contains, which is the best of its
subsets that are one die smaller. So each multiset takes at most six steps, where summing over
whole rolls takes up to 252.

Each step serves a card's upper totals at once, as vector arithmetic. The mean square of the points
to come is carried beside their mean, and follows the same choices.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations_with_replacement as multisets
from typing import NamedTuple

import numpy as np

from lpgames.catalog.yahtzee import Yahtzee
from lpgames.core.alignment import aligned_zeros
from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.compiled import kernel_with
from lpgames.core.progress import task
from lpgames.families.yahtzee.solve.play import TIE

_DICE, _BOXES, _UPPER_BOXES, _YAHTZEE_BOX = 5, 13, 6, 11
_TOTALS = 64
_LANES = 48
"""A row holds the means for this many upper totals, and then as many mean squares.

At most 44 totals differ: the others cannot be reached, or are all too low for the bonus.
"""

_step = kernel_with(inline="always")


class _Rules(NamedTuple):
    """The lattice by size, multiset and face, and the scores by roll. What is missing is -1."""

    larger: tuple[Ints, ...]
    smaller: tuple[Ints, ...]
    counts: Ints
    points: Ints
    joker_points: Ints
    yahtzee_face: Ints
    forced: bool
    bonus: float


def _rules(game: Yahtzee) -> _Rules:
    layers = [
        np.array([[dice.count(face) for face in range(6)] for dice in multisets(range(6), size)])
        for size in range(_DICE + 1)
    ]
    places = {tuple(row): place for layer in layers for place, row in enumerate(layer.tolist())}

    def links(change: int) -> tuple[Ints, ...]:
        neighbours = ((layer[:, None] + change * np.eye(6, dtype=int)).tolist() for layer in layers)
        return tuple(
            np.array([[places.get(tuple(n), -1) for n in row] for row in rows])
            for rows in neighbours
        )

    counts = layers[_DICE]
    points = _points(counts)
    joker_points = points.copy()
    if game.joker != "none":
        joker_points[:, 8:11] = 25, 30, 40
    faces = np.where(counts.max(axis=1) == 5, counts.argmax(axis=1), -1)
    forced, bonus = game.joker == "forced", float(game.yahtzee_bonus)
    return _Rules(links(1), links(-1), counts, points, joker_points, faces, forced, bonus)


def _points(counts: Ints) -> Ints:
    upper = counts * np.arange(1, 7)
    total, alike = upper.sum(axis=1), counts.max(axis=1)

    def has_run(length: int) -> Array:
        windows = np.lib.stride_tricks.sliding_window_view(counts > 0, length, axis=1)
        return np.asarray(np.any(windows.all(axis=2), axis=1))

    full_house = (alike == 3) & (counts == 2).any(axis=1)
    kinds = [total * (alike >= 3), total * (alike >= 4), 25 * full_house]
    return np.column_stack(
        [upper, *kinds, 30 * has_run(4), 40 * has_run(5), 50 * (alike == 5), total]
    )


@_step
def _first_total(filled: int) -> int:
    """Give the upper total in lane 0. All below it are as far out of the bonus's reach."""
    hopeless = _TOTALS - 2
    for box in range(_UPPER_BOXES):
        hopeless -= 0 if filled >> box & 1 else 5 * (box + 1)
    return min(max(hopeless, 0), _TOTALS - _LANES)


@_step
def _look_ahead(table: Floats, filled: int, fifty: int, ahead: Floats) -> None:
    """Set ``ahead[box, n]`` to what follows scoring ``n`` matching dice, or ``n`` Yahtzees."""
    first = _first_total(filled)
    for box in range(_BOXES):
        if filled >> box & 1:
            continue
        for count in range(6 if box < _UPPER_BOXES else 2 if box == _YAHTZEE_BOX else 1):
            after = table[filled | 1 << box, count if box == _YAHTZEE_BOX else fifty]
            gain = count * (box + 1) if box < _UPPER_BOXES else 0
            for lane in range(_LANES):
                reached = min(first + lane + gain, _TOTALS - 1)
                bonus = 35.0 if first + lane < reached == _TOTALS - 1 else 0.0
                mean, square = after[reached], after[_TOTALS + reached]
                ahead[box, count, lane] = bonus + mean
                ahead[box, count, _LANES + lane] = square + bonus * (bonus + 2 * mean)


@_step
def _forced_boxes(free: int, face: int) -> int:
    if free >> face & 1:
        return 1 << face
    lower = free >> _UPPER_BOXES << _UPPER_BOXES
    return lower if lower else free


@_step
def _score_rolls(
    rules: _Rules, filled: int, fifty: int, ahead: Floats, rolls: Floats, zero: Floats
) -> None:
    """Value each roll in its best box. Points never hurt, so the best `zero` stands for all."""
    free = ~filled & ((1 << _BOXES) - 1)
    zero[:] = -1.0
    for box in range(_BOXES):
        if free >> box & 1:
            _offer(zero, ahead[box, 0], 0.0)
    for roll in range(len(rolls)):
        face = rules.yahtzee_face[roll]
        further = face >= 0 and filled >> _YAHTZEE_BOX & 1 == 1
        joker = further and filled >> face & 1 == 1
        allowed = _forced_boxes(free, face) if further and rules.forced else free
        for lane in range(2 * _LANES):
            rolls[roll, lane] = -1.0 if further else zero[lane]
        for box in range(_BOXES):
            points = rules.joker_points[roll, box] if joker else rules.points[roll, box]
            if allowed >> box & 1 and (points or further):
                count = rules.counts[roll, box] if box < _UPPER_BOXES else 0
                count += box == _YAHTZEE_BOX and face >= 0
                _offer(rolls[roll], ahead[box, count], points + further * fifty * rules.bonus)


@_step
def _better(mean: float, square: float, rival: float, rival_square: float) -> tuple[float, float]:
    return max(rival, mean), rival_square if rival > mean + TIE else square


@_step
def _offer(best: Floats, after: Floats, points: float) -> None:
    """Take `points` and then `after`, at the totals where that beats `best`."""
    for lane in range(_LANES):
        mean = points + after[lane]
        square = after[_LANES + lane] + points * (mean + after[lane])
        best[lane], best[_LANES + lane] = _better(best[lane], best[_LANES + lane], mean, square)


@_step
def _average_over_a_die(links: Ints, larger: Floats, keeps: Floats) -> None:
    for keep in range(len(keeps)):
        one, two, three = larger[links[keep, 0]], larger[links[keep, 1]], larger[links[keep, 2]]
        four, five, six = larger[links[keep, 3]], larger[links[keep, 4]], larger[links[keep, 5]]
        for lane in range(2 * _LANES):
            low, high = one[lane] + two[lane] + three[lane], four[lane] + five[lane] + six[lane]
            keeps[keep, lane] = (low + high) * (1 / 6)


@_step
def _give_up_a_die(links: Ints, smaller: Floats, dice: Floats) -> None:
    """Let each multiset take the best of those that are one die smaller, if that beats it."""
    for place in range(len(dice)):
        best = dice[place]
        for face in range(6):
            if links[place, face] >= 0:
                rival = smaller[links[place, face]]
                for lane in range(_LANES):
                    best[lane], best[_LANES + lane] = _better(
                        best[lane], best[_LANES + lane], rival[lane], rival[_LANES + lane]
                    )


@kernel_with(_nrt=False)  # Rows are borrowed, so their references need no counting.
def _solve_cards(
    rules: _Rules, masks: Ints, table: Floats, ahead: Floats, layers: tuple[Floats, ...]
) -> None:
    """Fill `table` at `masks`. `layers` have a row for each multiset, by its number of dice."""
    start = layers[0][0]
    for filled in masks:
        for fifty in range(1 + (filled >> _YAHTZEE_BOX & 1)):
            _look_ahead(table, filled, fifty, ahead)
            _score_rolls(rules, filled, fifty, ahead, layers[_DICE], start)
            for rolls_after in range(3):
                for size in range(_DICE if rolls_after else 0):
                    _give_up_a_die(rules.smaller[size + 1], layers[size], layers[size + 1])
                for size in range(_DICE - 1, -1, -1):
                    _average_over_a_die(rules.larger[size], layers[size + 1], layers[size])
            first = _first_total(filled)
            for total in range(_TOTALS):
                lane = min(max(total - first, 0), _LANES - 1)
                table[filled, fifty, total] = start[lane]
                table[filled, fifty, _TOTALS + total] = start[_LANES + lane]


def _solve_share(rules: _Rules, table: Floats, masks: Ints) -> None:
    layers = tuple(aligned_zeros(len(links), 2 * _LANES) for links in rules.larger)
    _solve_cards(rules, masks, table, aligned_zeros(_BOXES, 6, 2 * _LANES), layers)


def solve_cards(game: Yahtzee, *, filled: int = 0) -> tuple[Floats, Floats]:
    """Give the mean and the mean square of the points to come, under optimal play.

    Index them by a `Card`. Only the cards with at least the `filled` boxes are solved.

    >>> from lpgames.catalog.yahtzee_card import read_card
    >>> card = read_card("open chance upper=0 yahtzee=0")
    >>> means, _ = solve_cards(Yahtzee(), filled=card.filled)
    >>> print(f"{means[card]:.4f}")
    23.3333
    """
    rules, table = _rules(game), np.zeros((1 << _BOXES, 2, 2 * _TOTALS))
    masks = np.arange(len(table) - 1)
    masks = masks[masks & filled == filled]
    workers = os.cpu_count() or 1
    with task("Solving Yahtzee", total=len(masks)) as advance, ThreadPoolExecutor(workers) as pool:
        for used in reversed(range(_BOXES)):
            level = masks[np.bitwise_count(masks) == used]
            shares = (level[worker::workers].copy() for worker in range(workers))
            list(pool.map(partial(_solve_share, rules, table), shares))
            advance(len(level))
    return table[..., :_TOTALS], table[..., _TOTALS:]
