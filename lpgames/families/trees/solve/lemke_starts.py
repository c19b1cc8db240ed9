"""Start Lemke's algorithm on a two-player game, as often as it takes.

Each information set gets a *default* move, whose weight is what the other moves leave. That
removes the sequence form's equations. One player's defaults are random, and the cover is a
penalty on leaving them; the other's are a best response. In a table this is the start of Lemke
and Howson. Plans stay feasible, and so bounded, along the path, which therefore has no second ray
and must end at an equilibrium.

Path lengths vary widely, so a large game gets many short tries in floats and fewer long ones.
A small game, or one that defeats floats, gets one path in rationals.
"""

import random
from collections.abc import Generator, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from gmpy2 import mpq

from lpgames.core.arrays import Array
from lpgames.core.progress import task
from lpgames.numerics.elimination import Vector
from lpgames.numerics.lemke import Path
from lpgames.numerics.saddle.sequences import Sequences

MOST_FLOAT_WORK = 300_000_000_000
"""Tableau entries updated, over all starts."""

MOST_EXACT_WORK = 100_000_000

_ALWAYS_EXACT = 30
_MOST_FOR_EXACT = 2_000
_MOST_STARTS = 512
_MOST_FALSE_ENDS = 10

Payoffs: TypeAlias = list[Vector]
"""One player's payoffs, by their own sequence and then by the other's."""


def best_sequences(
    players: tuple[Sequences, ...],
    payoffs: list[Payoffs],
    seed: int,
    floors: Sequence[Vector] = ({}, {}),
) -> Iterator[list[list[int]]]:
    """Give, for each path that ends, each player's sequences that are as good as any.

    A path in floats may end at a wrong answer. The last path is exact, size permitting. `floors`
    are the least weights of each player's sequences.
    """
    size, generator = sum(len(own) - 1 for own in players), random.Random(seed)
    work = 0
    if size > _ALWAYS_EXACT:
        work = yield from _ComplementarityProblem(
            players, payoffs, floors, float, generator
        ).repeat()
    # Rationals mend rounding. They are no help with paths that were too long even for floats.
    if size <= _MOST_FOR_EXACT and work < MOST_FLOAT_WORK:
        with task("Exact pivots"):
            _, best = _ComplementarityProblem(players, payoffs, floors, mpq, generator).follow(
                0, MOST_EXACT_WORK
            )
        if best:
            yield best


class _ComplementarityProblem:
    """States the problem with a pair of variables for each sequence but the empty ones.

    For a default, `w` is its weight above its floor, and `z` how far it falls short of the best.
    For any other sequence it is the other way round.
    """

    def __init__(
        self,
        players: tuple[Sequences, ...],
        payoffs: list[Payoffs],
        floors: Sequence[Vector],
        number: Any,
        generator: random.Random,
    ) -> None:
        self._players, self._number, self._generator = players, number, generator
        self._size = sum(len(own) - 1 for own in players)
        self._offsets = (-1, len(players[0]) - 2)
        self._matrices = [self._zeros(len(players[own]), len(players[1 - own])) for own in (0, 1)]
        for matrix, rows in zip(self._matrices, payoffs, strict=True):
            for sequence, row in enumerate(rows):
                matrix[sequence, list(row)] = list(row.values())
        self._floors = [
            np.array([number(least.get(sequence, 0)) for sequence in range(len(own))])
            for own, least in zip(players, floors, strict=True)
        ]

    def repeat(self) -> Generator[list[list[int]], None, int]:
        """Try budgets of 1, 2, 1, 4, 1, 2, 1, 8, ... units, which gives each length equal time.

        Return the work done.
        """
        unit = self._size * (self._size**2 + 200_000)
        work = ends = 0
        with task("Following Lemke's paths", MOST_FLOAT_WORK) as advance:
            for start in range(1, _MOST_STARTS + 1):
                budget = min(unit * (start & -start), MOST_FLOAT_WORK - work)
                spent, best = self.follow(self._generator.randrange(2), budget)
                work += spent + 50 * self._size**2
                advance(spent)
                if best:
                    yield best
                    ends += 1
                if work >= MOST_FLOAT_WORK or ends == _MOST_FALSE_ENDS:
                    break
        return work

    def follow(self, penalised: int, budget: int) -> tuple[int, list[list[int]] | None]:
        """Follow one path. Give the work done, and the best sequences if it ended."""
        defaults = self._defaults(penalised)
        path = Path(self._tableau(defaults, penalised))
        if not path.follow(budget):
            return path.work, None
        active = set(path.active().tolist())
        return path.work, [
            [0, *sorted({s for s in range(1, len(own)) if s + offset in active} ^ set(chosen))]
            for own, chosen, offset in zip(self._players, defaults, self._offsets, strict=True)
        ]

    def _defaults(self, penalised: int) -> list[list[int]]:
        own, other = self._players[penalised], self._players[1 - penalised]
        drawn = [self._generator.randrange(*own.first[i : i + 2]) for i in range(len(own.parent))]
        plan = self._floors[penalised].copy()
        plan[0] = self._number(1)
        for index, move in enumerate(drawn):
            plan[move] += (
                plan[own.parent[index]] - plan[own.first[index] : own.first[index + 1]].sum()
            )
        played = np.flatnonzero(plan)
        worth = self._matrices[1 - penalised][:, played].dot(plan[played])
        reply = other.best_moves(worth.tolist())
        return [reply, drawn] if penalised else [drawn, reply]

    def _tableau(self, defaults: list[list[int]], penalised: int) -> Array:
        tableau = self._zeros(self._size, self._size + 3)
        free = [
            np.setdiff1d(np.arange(1, len(own)), chosen).astype(int)
            for own, chosen in zip(self._players, defaults, strict=True)
        ]
        for player, rival in ((0, 1), (1, 0)):
            own, chosen = self._players[player], np.array(defaults[player], dtype=int)
            gains = _substituted(self._matrices[player], own, defaults[player])
            gains = _substituted(gains.T, self._players[rival], defaults[rival]).T[free[player]]
            weights = self._zeros(len(own), len(chosen))
            weights[chosen, np.arange(len(chosen))] = self._number(1)
            weights = _substituted(weights, own, defaults[player])
            moves, rests = free[player] + self._offsets[player], chosen + self._offsets[player]
            tableau[np.ix_(moves, free[rival] + self._offsets[rival])] = -gains[:, free[rival]]
            tableau[np.ix_(moves, rests)] = -weights[free[player]]
            tableau[np.ix_(rests, moves)] = weights[free[player]].T
            tableau[moves, -3] = self._number(int(player == penalised))
            tableau[moves, -2], tableau[rests, -2] = -gains[:, 0], weights[0]
            if (mine := self._floors[player]).any() | (theirs := self._floors[rival]).any():
                tableau[moves, -2] -= gains[:, free[rival]].dot(theirs[free[rival]])
                tableau[rests, -2] += mine[free[player]].dot(weights[free[player]]) - mine[chosen]
        noise = [self._generator.randint(10**6, 2 * 10**6) for _ in tableau]
        tableau[:, -1] = [self._number(amount) / 10**6 for amount in noise]
        return tableau

    def _zeros(self, rows: int, columns: int) -> Array:
        return np.full((rows, columns), self._number(0))


def _substituted(matrix: Array, own: Sequences, defaults: list[int]) -> Array:
    """Rewrite the rows for "a default's weight is its parent's, less its siblings'"."""
    matrix = matrix.copy()
    for index in reversed(range(len(defaults))):
        row = matrix[defaults[index]].copy()
        matrix[own.parent[index]] += row
        matrix[own.first[index] : own.first[index + 1]] -= row
    return matrix
