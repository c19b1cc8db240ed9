"""Three-player Pig by Newton's method, a turn at a time, with no state graph.

A turn is known by what the mover, the next player and the last still need, less 1, and its values
are listed in that order of seats. A 1 passes the die with the scores unchanged, so the three
rotations of a turn form a component. Within a turn each value is ``base + bust * x``, where ``x``
is the next turn's value. A component whose best responses cycle goes to the general solver.
"""

import numpy as np
from scipy.sparse import csr_array

from lpgames.core.arrays import Array, Floats
from lpgames.core.compiled import kernel
from lpgames.core.progress import task
from lpgames.families.pig_trio.model.trio_table import TrioTable
from lpgames.numerics.markov.policy_iteration import policy_iteration
from lpgames.numerics.markov.process import Process
from lpgames.numerics.markov.stochastic_game import StochasticGame

_MOST_STEPS = 20
_TIE = 2e-15


def solve_trio(need: int, sides: int) -> TrioTable:
    """Solve every turn in which nobody needs more than `need` points."""
    values = np.zeros((need, need, need, 3))
    holds = np.zeros((need, need, need * (need + 1) // 2), np.uint16)
    shares = [0.0, 1.0]
    with task("Solving components", total=3 * need - 2) as advance:
        for level in range(3 * need - 2):
            for turn in _solve_level(level, sides, values, holds):
                _solve_contested(turn, sides, TrioTable(sides, values, holds, np.zeros(0)), shares)
            advance(1)
    return TrioTable(sides, values, holds, np.array(shares))


@kernel
def _solve_level(
    level: int, sides: int, values: Floats, holds: Array
) -> list[tuple[int, int, int]]:
    """Solve the components whose needs add up to `level`, and list those that cycle."""
    size, cycling = len(values), []
    work, lines = np.zeros((size + sides, 4)), np.zeros((3, 4))
    for first in range(size):
        for second in range(first + 1):
            third = level - first - second
            if 0 <= third < first or third == first == second:
                turn = (first, second, third)
                if not _newton(turn, sides, values, holds, work, lines):
                    cycling.append(turn)
    return cycling


@kernel
def _newton(
    turn: tuple[int, int, int],
    sides: int,
    values: Floats,
    holds: Array,
    work: Floats,
    lines: Floats,
) -> bool:
    for seat in range(3):
        own, second, third = turn[seat], turn[(seat + 1) % 3], turn[(seat + 2) % 3]
        values[own, second, third, 2] = values[max(own - 1, 0), second, third, 2]
    for step in range(_MOST_STEPS):
        switched = False
        for seat in range(3):
            own, second, third = turn[seat], turn[(seat + 1) % 3], turn[(seat + 2) % 3]
            switched |= _linearise(own, sides, values[second, third], holds[second, third], work)
            for lane in range(4):
                lines[seat, lane] = work[0, lane]
        if step and not switched:
            return True
        for seat in range(3):
            after, last = (seat + 1) % 3, (seat + 2) % 3
            one, two = lines[seat, 3], lines[seat, 3] * lines[after, 3]
            for lane in range(3):
                total = lines[seat, lane] + one * lines[after, (lane + 2) % 3]
                total += two * lines[last, (lane + 1) % 3]
                values[turn[seat], turn[after], turn[last], lane] = total / (
                    1 - two * lines[last, 3]
                )
    return False


@kernel
def _linearise(own: int, sides: int, passed: Floats, holds: Array, work: Floats) -> bool:
    """Choose at each total, and leave in `work` its base for each seat and its chance of a bust."""
    switched, share, first = False, 1 / sides, own * (own + 1) // 2
    for total in range(own, -1, -1):
        safe = min(sides, own - total)
        mover, second, third, bust = float(sides - max(safe, 1)), 0.0, 0.0, 1.0
        for face in range(safe, 1, -1):
            mover, second = mover + work[total + face, 0], second + work[total + face, 1]
            third, bust = third + work[total + face, 2], bust + work[total + face, 3]
        banked, held = passed[own - total], holds[first + total] == 1
        edge = banked[2] - (mover + bust * passed[own, 2]) * share
        hold = total > 0 and edge > (-_TIE if held else _TIE) * banked[2]
        switched, holds[first + total] = switched or hold != held, hold
        if hold:
            work[total, 0], work[total, 1] = banked[2], banked[0]
            work[total, 2], work[total, 3] = banked[1], 0.0
        else:
            work[total, 0], work[total, 1] = mover * share, second * share
            work[total, 2], work[total, 3] = third * share, bust * share
    return switched


def _solve_contested(
    turn: tuple[int, int, int], sides: int, table: TrioTable, shares: list[float]
) -> None:
    rotations = [(*turn[seat:], *turn[:seat]) for seat in range(3)]
    firsts = np.cumsum([0, *(own + 1 for own in turn)])
    moves, rewards = np.zeros((firsts[-1], 2, firsts[-1])), np.zeros((firsts[-1], 2, 3))
    for seat, (own, second, third) in enumerate(rotations):
        for total, state in enumerate(range(firsts[seat], firsts[seat + 1])):
            safe = max(min(sides, own - total), 1)
            moves[state, 0, [firsts[(seat + 1) % 3], *range(state + 2, state + safe + 1)]] = (
                1 / sides
            )
            rewards[state, 0, seat] = (sides - safe) / sides
            rewards[state, 1] = np.roll(table.values[second, third, own - total], seat + 1)
    legal = np.ones((firsts[-1], 2), bool)
    legal[firsts[:-1], 1] = False
    offsets = np.append(0, legal.sum(axis=1).cumsum())
    process = Process(offsets, csr_array(moves[legal]), rewards[legal])
    answer = policy_iteration(StochasticGame(process, np.arange(3).repeat(np.diff(firsts))))
    for seat, (own, second, third) in enumerate(rotations):
        table.values[own, second, third] = np.roll(answer.values[firsts[seat]], -seat)
        codes = table.codes(own, second, third)
        for total in range(1, own + 1):
            share = float(answer.profile[offsets[firsts[seat] + total] + 1])
            if share not in shares:
                shares.append(share)
            codes[total] = shares.index(share)
