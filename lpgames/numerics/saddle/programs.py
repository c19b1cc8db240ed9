"""The one linear program that solves a two-player constant-sum game.

With plans ``x`` and ``y``, constraints ``E`` and ``F`` and payoffs ``A``::

    maximise q[0]   subject to   F' q <= A' x,   E x = (1, 0, ..., 0),   x >= 0

``q[0]`` is the value, and the prices of the first constraints are the second player's plan. A
payoff table is the case where each player has one information set.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from lpgames.core.arrays import Array
from lpgames.core.exact import rational
from lpgames.core.stopwatch import importing
from lpgames.errors import CertificationError
from lpgames.numerics import lp
from lpgames.numerics.elimination import Vector
from lpgames.numerics.saddle.bilinear import Bilinear, Entries, without_huge_entries
from lpgames.numerics.saddle.sequences import Sequences
from lpgames.numerics.saddle.tableau import optimal_mixes, precise_mixes
from lpgames.numerics.simplex import float_basis, solve_exactly

Plans = tuple[list[Any], list[Any]]

# A basis that is further than this from the optimum was a bad guess.
_FEW_PIVOTS = 20


def float_program(
    first: Sequences, second: Sequences, payoffs: Any, *, scale: float = 1, offset: float = 0
) -> lp.Program:
    """State the program in floats: the variables ``q`` then ``x``, the replies first.

    Its optimum is the value of the game that pays `scale` times `payoffs`, plus `offset`.
    """
    with importing():
        from scipy.sparse import block_array, csr_array

    blocks: Any = [[second.constraints().T, csr_array(-payoffs.T)], [None, first.constraints()]]
    matrix = block_array(blocks, format="csr")
    (height, width), replies, worths = matrix.shape, len(second), len(second.first)
    objective = np.zeros(width)
    objective[[0, worths]] = scale, offset  # The empty sequence always has the weight 1.
    limits = np.eye(1, height, replies)[0]
    return lp.Program(matrix, limits, objective, range(replies, height), free=range(worths))


def float_plans(game: Bilinear, backend: lp.Backend) -> Plans | None:
    """Solve the program in floats. Give None if the solver fails."""
    first, second = game.players
    if (point := lp.solve(float_program(first, second, game.matrix), backend)) is None:
        return None
    return point.primal[-len(first) :].tolist(), point.dual[: len(second)].tolist()


def interior_plans(game: Bilinear) -> Iterator[Plans]:
    """Solve a large table by an interior point on dense factors."""
    with importing():
        from lpgames.numerics.saddle.interior_point import interior_mixes

    return (_as_plans(*mixes) for mixes in interior_mixes(game.matrix[1:, 1:]))


def tableau_plans(game: Bilinear, number: type[np.floating[Any]]) -> Plans | None:
    """Solve a table on its tableau, in the floating-point type `number`."""
    first, second = (mix.astype(float) for mix in optimal_mixes(game.matrix[1:, 1:].astype(number)))
    return _as_plans(first, second) if np.isfinite([*first, *second]).all() else None


def precise_plans(game: Bilinear) -> Plans:
    """Solve a table on its tableau, in very wide floats. The plans hold those as fractions."""
    payoffs = np.full(game.matrix.shape, rational(0))
    for place, entry in game.exact_entries().items():
        payoffs[place] = entry
    return _as_plans(*precise_mixes(payoffs[1:, 1:]))


def _as_plans(first: Array, second: Array) -> Plans:
    return [sum(first.tolist()), *first.tolist()], [sum(second.tolist()), *second.tolist()]


def exact_program(first: Sequences, second: Sequences, entries: Entries) -> lp.Program:
    """State the program over the rationals: the variables ``x`` then ``q``, the replies first."""
    one, replies = rational(1), len(second)
    plan: list[Vector] = [{} for _ in range(len(first))]
    for (row, column), entry in entries.items():
        plan[row][column] = -entry
    for index, constraint in enumerate(constraint_rows(first)):
        for sequence, entry in constraint.items():
            plan[sequence][replies + index] = entry
    worth = constraint_rows(second)
    limits = [one * (row == replies) for row in range(replies + len(first.first))]
    return lp.Program(
        [*plan, *worth],
        limits,
        objective=[int(column == len(plan)) for column in range(len(plan) + len(worth))],
        equations=range(replies, len(limits)),
        free=range(len(plan), len(plan) + len(worth)),
    )


def constraint_rows(player: Sequences) -> list[Vector]:
    """Give the rows of a player's ``E`` exactly."""
    one = rational(1)
    spans = zip(player.parent, player.first, player.first[1:], strict=False)
    return [{0: one}, *({up: -one, **dict.fromkeys(range(a, b), one)} for up, a, b in spans)]


def exact_plans(game: Bilinear, *, most_pivots: int | None = None) -> Plans:
    """Solve the program over the rationals, from the first basis that proves a good guess."""
    first, second = game.players
    program = exact_program(first, second, game.exact_entries())

    def pivot_from(basis: list[int], limit: int | None) -> Plans:
        optimum = solve_exactly(program, basis=basis, most_pivots=limit)
        return optimum.primal[: len(first)], optimum.dual[: len(second)]

    basis = float_basis(program)
    with suppress(CertificationError):
        return pivot_from(basis, _FEW_PIVOTS)
    if game.is_table:
        return pivot_from(_basis_of(precise_plans(game), program), most_pivots)
    for other in without_huge_entries(game):
        guess = float_basis(exact_program(first, second, other.exact_entries()))
        with suppress(CertificationError):
            return pivot_from(guess, _FEW_PIVOTS)
    return pivot_from(basis, most_pivots)


def _basis_of(plans: Plans, program: lp.Program) -> list[int]:
    """List a table's rows in play, the variables ``q``, and the slacks of the other columns."""
    played = [row for row, weight in enumerate(plans[0]) if weight]
    slacks = [len(program.columns) + at for at, weight in enumerate(plans[1]) if not weight]
    return [*played, *program.free, *slacks]
