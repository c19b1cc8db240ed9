"""Discounted counterfactual regret minimisation (Brown and Sandholm, 2019) on the sequence form.

The players update in turn. After round ``t``, positive regrets shrink by ``t^1.5 / (t^1.5 + 1)``
and negative ones by half, and round ``t`` has weight ``t^2`` in the average plan. The average
plans approach an equilibrium; how closely is for the verifier to say.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lpgames.core.arrays import Floats, Ints
from lpgames.core.compiled import kernel
from lpgames.numerics.saddle.bilinear import Bilinear
from lpgames.numerics.saddle.programs import Plans
from lpgames.numerics.saddle.sequences import Sequences

# Entries visited between two returns to Python, which keeps Ctrl-C prompt.
_LONGEST_BATCH = 200_000_000
# What a round costs in even the smallest game, counted in entries.
_WORK_OF_CALLS = 3000


class Progress(NamedTuple):
    """The average plans after some rounds, and the gap between their best responses."""

    rounds: int
    gap: float
    plans: Plans


class _Side(NamedTuple):
    row_starts: Ints
    columns: Ints
    entries: Floats
    parent: Ints
    first: Ints
    regret: Floats
    behaviour: Floats
    plan: Floats
    plan_total: Floats


def discounted_cfr(game: Bilinear, *, most_work: float) -> Iterator[Progress]:
    """Yield ever better plans, until about `most_work` matrix entries and moves were visited."""
    matrix = csr_array(game.matrix)
    sides = _side(game.players[0], matrix), _side(game.players[1], csr_array(-matrix.T))
    for side in sides:
        _match_regrets(side)
    work_per_round = 2 * matrix.nnz + 8 * sum(matrix.shape) + _WORK_OF_CALLS
    rounds = 0
    while rounds * work_per_round < most_work:
        batch = max(1, min(10 + rounds // 8, _LONGEST_BATCH // work_per_round))
        _play_rounds(*sides, rounds, rounds + batch)
        rounds += batch
        first, second = (side.plan_total / side.plan_total[0] for side in sides)
        gap = _best_response(sides[0], second) + _best_response(sides[1], first)
        yield Progress(rounds, gap * game.scale, (first.tolist(), second.tolist()))


def _side(own: Sequences, payoffs: csr_array) -> _Side:
    row_starts, columns, parent, first = (
        np.asarray(numbers, dtype=np.int64)
        for numbers in (payoffs.indptr, payoffs.indices, own.parent, own.first)
    )
    return _Side(row_starts, columns, payoffs.data, parent, first, *np.zeros((4, len(own))))


@kernel
def _play_rounds(first: _Side, second: _Side, done: int, last: int) -> None:
    for number in range(done + 1, last + 1):
        _update(first, second.plan, number)
        _update(second, first.plan, number)


@kernel
def _update(side: _Side, other_plan: Floats, number: int) -> None:
    worth = _immediate_worth(side, other_plan)
    keep = number**1.5 / (number**1.5 + 1)
    for infoset in range(len(side.parent) - 1, -1, -1):
        expected = 0.0
        for move in range(side.first[infoset], side.first[infoset + 1]):
            expected += side.behaviour[move] * worth[move]
        for move in range(side.first[infoset], side.first[infoset + 1]):
            regret = side.regret[move] + worth[move] - expected
            side.regret[move] = regret * (keep if regret > 0 else 0.5)
        worth[side.parent[infoset]] += expected
    _match_regrets(side)
    for move in range(len(side.plan)):
        side.plan_total[move] += float(number) ** 2 * side.plan[move]


@kernel
def _match_regrets(side: _Side) -> None:
    side.plan[0] = 1.0
    for infoset in range(len(side.parent)):
        start, stop = side.first[infoset], side.first[infoset + 1]
        total = 0.0
        for move in range(start, stop):
            total += max(side.regret[move], 0.0)
        for move in range(start, stop):
            share = max(side.regret[move], 0.0) / total if total > 0 else 1 / (stop - start)
            side.behaviour[move] = share
            side.plan[move] = share * side.plan[side.parent[infoset]]


@kernel
def _immediate_worth(side: _Side, other_plan: Floats) -> Floats:
    worth = np.zeros(len(side.plan))
    for move in range(len(worth)):
        for entry in range(side.row_starts[move], side.row_starts[move + 1]):
            worth[move] += side.entries[entry] * other_plan[side.columns[entry]]
    return worth


@kernel
def _best_response(side: _Side, other_plan: Floats) -> float:
    worth = _immediate_worth(side, other_plan)
    for infoset in range(len(side.parent) - 1, -1, -1):
        best = -np.inf
        for move in range(side.first[infoset], side.first[infoset + 1]):
            best = max(best, worth[move])
        worth[side.parent[infoset]] += best
    return float(worth[0])
