"""One step of lookahead for backgammon games that are too large to walk move by move.

The catalog's rules give what a single die can do. Whole rolls are put together here by plain
search, with no code from the engines.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lpgames.catalog.backgammon import ROLLS, Sides, single_steps
from lpgames.core.arrays import Array, Floats
from lpgames.core.compiled import kernel

_MOST_RESULTS = 6**4
"""A die is played from one of at most six points, and a roll has at most four dice."""


def choice_values(
    boards: Sequence[Sides], worth: Callable[[Sides], Sequence[float]], values: Floats
) -> Floats:
    """Value every roll, and then every move, of each mover on each of `boards`.

    `worth` gives the value, to follow each mover's move, of the board that it leaves. `values`
    lists the states before a roll, and then those after each roll, by mover and board.
    """
    known = sorted({*boards, *(Sides((), board.other) for board in boards)})
    places = {board: place for place, board in enumerate(known)}
    firsts, steps = [0], []
    for board in known:
        for die in range(1, 7):
            steps += [places[after] for _, after in single_steps(board, die)]
            firsts.append(len(steps))
    dice = np.array([(int(roll[0]), int(roll[2])) for roll, _ in ROLLS.outcomes])
    starts = np.array([places[board] for board in boards])
    results = _all_results(starts, dice, np.array(firsts), np.array(steps))
    by_mover = np.array([worth(board) for board in known], dtype=float).T
    chances = np.array([float(chance) for _, chance in ROLLS.outcomes])
    rolled = values[len(by_mover) * len(boards) :].reshape(-1, len(chances))
    return np.concatenate([rolled @ chances, *(row[results] for row in by_mover)])


@kernel
def _insert(found: Array, count: int, board: int) -> int:
    """Add `board` to the sorted start of `found`, unless it is there. Give the new length."""
    place = count
    while place and found[place - 1] > board:
        place -= 1
    if place and found[place - 1] == board:
        return count
    for later in range(count, place, -1):
        found[later] = found[later - 1]
    found[place] = board
    return count + 1


@kernel
def _play(boards: Array, die: int, firsts: Array, steps: Array, found: Array, count: int) -> int:
    """Add all that `die` makes of `boards` to the `count` results in `found`."""
    for board in boards:
        row = 6 * board + die - 1
        for step in range(firsts[row], firsts[row + 1]):
            count = _insert(found, count, steps[step])
    return count


@kernel
def _results(start: Array, high: int, low: int, firsts: Array, steps: Array, work: Array) -> Array:
    """Play as many dice as possible, and the higher where only one can be played."""
    none: Any = np.int64(0)  # A literal 0 would compile `_play` a second time.
    if high == low:
        for played in range(4):
            count = _play(start, high, firsts, steps, work[played], none)
            if count:
                start = work[played, :count]
        return start
    after_high = work[0, : _play(start, high, firsts, steps, work[0], none)]
    after_low = work[1, : _play(start, low, firsts, steps, work[1], none)]
    count = _play(after_high, low, firsts, steps, work[2], none)
    count = _play(after_low, high, firsts, steps, work[2], count)
    if count:
        return work[2, :count]
    return after_high if len(after_high) else after_low if len(after_low) else start


@kernel
def _all_results(starts: Array, dice: Array, firsts: Array, steps: Array) -> Array:
    work = np.empty((4, _MOST_RESULTS), dtype=np.int64)
    results = []
    for place in range(len(starts)):
        for high, low in dice:
            for board in _results(starts[place : place + 1], high, low, firsts, steps, work):
                results.append(np.int32(board))
    return np.array(results)
