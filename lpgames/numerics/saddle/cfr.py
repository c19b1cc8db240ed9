"""Discounted counterfactual regret minimisation (Brown and Sandholm, 2019) on the sequence form.

The players update in turn. After round ``t``, positive regrets shrink by ``t^1.5 / (t^1.5 + 1)``
and negative ones by half, and round ``t`` has weight ``t^2`` in the average plan. The average
plans approach an equilibrium; how closely is for the verifier to say.
"""

from collections.abc import Iterator, Sequence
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


def many_player_cfr(
    players: Sequence[Sequences], cells: Ints, payoffs: Floats, *, most_work: float
) -> Iterator[tuple[float, list[Floats]]]:
    """Yield the average plans and their gap. With three or more players it need not shrink.

    `cells` and `payoffs` give each player's sequence and payoff, times chance, in each ending.
    """
    count, endings = cells.shape[1], np.arange(cells.shape[1])
    sides = [
        _side(own, csr_array((earned, (sequences, endings)), shape=(len(own), count)))
        for own, sequences, earned in zip(players, cells, payoffs, strict=True)
    ]

    def others(player: int, plans: list[Floats]) -> Floats:
        reach = np.ones(count)
        for other, plan in enumerate(plans):
            if other != player:
                reach *= plan[cells[other]]
        return reach

    for side in sides:
        _match_regrets(side)
    current, report = [side.plan for side in sides], 10
    last = max(report, int(most_work / (len(sides) ** 2 * (count + _WORK_OF_CALLS))))
    for number in range(1, last + 1):
        for player, side in enumerate(sides):
            _update(side, others(player, current), number)
        if number in (report, last):
            plans, gap = [side.plan_total / side.plan_total[0] for side in sides], 0.0
            for player, side in enumerate(sides):
                reach = others(player, plans)
                gap += _best_response(side, reach) - plans[player] @ _immediate_worth(side, reach)
            report += 10 + number // 8
            yield float(gap), plans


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
