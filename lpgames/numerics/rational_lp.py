"""Linear programs that are stated in rationals, solved through cvxpy and then made exact.

cvxpy's answer is rounded to simple fractions, which often makes it an exact optimum. Where it
does not, the exact simplex method takes over.
"""

from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from lpgames.core.arrays import Array
from lpgames.core.exact import Rational
from lpgames.numerics import lp
from lpgames.numerics.elimination import Vector, dot, subtract
from lpgames.numerics.simplex import ExactProgram, Optimum, solve_exactly

SIMPLE_DENOMINATOR = 10_000
_ROUNDING = 1e-12


class Program(NamedTuple):
    """An `ExactProgram` stated by its whole matrix. One in floats is good only for a candidate."""

    matrix: Any
    limits: Sequence[Rational]
    objective: Sequence[Rational]
    equations: Collection[int] = ()
    free: Collection[int] = ()

    def by_columns(self) -> ExactProgram:
        columns = [_sparse(column) for column in self.matrix.T.tolist()]
        limits, objective = list(map(mpq, self.limits)), _sparse(self.objective)
        return ExactProgram(columns, limits, objective, self.equations, self.free)


def in_floats(program: ExactProgram) -> Program:
    """Round a sparse program's matrix."""
    from scipy.sparse import csc_array

    width, height = len(program.columns), len(program.limits)
    entries = [float(entry) for column in program.columns for entry in column.values()]
    rows = np.array([row for column in program.columns for row in column], dtype=np.int64)
    starts = np.cumsum([0, *map(len, program.columns)])
    matrix = csc_array((np.array(entries), rows, starts), shape=(height, width)).tocsr()
    objective = [program.objective.get(column, 0) for column in range(width)]
    return Program(matrix, program.limits, objective, program.equations, program.free)


def matrix_game(payoffs: Array) -> Program:
    """State a zero-sum game. The variables are the row mix and the value; the prices, the columns'.

    >>> exact_optimum(matrix_game(np.array([[3, -1], [-2, 1]], dtype=object)), lp.SIMPLEX).primal
    [mpq(3,7), mpq(4,7), mpq(1,7)]
    """
    rows, columns = payoffs.shape
    matrix = np.ones((columns + 1, rows + 1), dtype=payoffs.dtype)
    matrix[:-1, :-1], matrix[-1, -1] = -payoffs.T, 0
    return Program(matrix, [*[0] * columns, 1], [*[0] * rows, 1], equations=[columns], free=[rows])


def unit_range(payoffs: Array) -> tuple[Array, Rational]:
    """Move and stretch payoffs to fill [0, 1]. Give them, and what 1 is then worth."""
    least = payoffs.min()
    spread = payoffs.max() - least or mpq(1)
    return (payoffs - least) / spread, spread


def exact_optimum(program: Program, backend: lp.Backend) -> Optimum:
    """Solve a program that has an optimum, with no rounding."""
    return made_exact(program.by_columns(), float_optimum(program, backend))


def made_exact(program: ExactProgram, candidate: Optimum | None) -> Optimum:
    """Keep a candidate that is exactly optimal, or else solve the program over the rationals."""
    return candidate if candidate and _is_optimal(program, candidate) else solve_exactly(program)


def float_optimum(program: Program, backend: lp.Backend) -> Optimum | None:
    """Give cvxpy's candidate, with the right signs. Give None if the solver fails."""
    import cvxpy

    matrix = program.matrix.astype(float)
    height, width = matrix.shape
    limits = np.array(program.limits, dtype=float)
    equal = np.isin(np.arange(height), list(program.equations))
    lowest = np.where(np.isin(np.arange(width), list(program.free)), -np.inf, 0)
    levels = cvxpy.Variable(width, bounds=[lowest, None])
    constraints = []
    if equal.any():
        constraints.append((equal, matrix[equal] @ levels == limits[equal]))
    if not equal.all():
        constraints.append((~equal, matrix[~equal] @ levels <= limits[~equal]))
    gains = np.array(program.objective, dtype=float)
    problem = cvxpy.Problem(cvxpy.Maximize(gains @ levels), [rule for _, rule in constraints])
    if not lp.run(problem, backend):
        return None
    prices = np.zeros(height)
    for chosen, rule in constraints:
        prices[chosen] = np.nan if rule.dual_value is None else rule.dual_value
    if not np.isfinite([*prices, *levels.value]).all():
        return None
    primal = list(map(_simplest, np.maximum(levels.value, lowest).tolist()))
    dual = list(map(_simplest, np.where(equal, prices, prices.clip(0)).tolist()))
    return Optimum(mpq(dot(_sparse(program.objective), _sparse(primal))), primal, dual)


def _sparse(entries: Sequence[Rational]) -> Vector:
    return {place: mpq(entry) for place, entry in enumerate(entries) if entry}


def _simplest(number: float) -> Rational:
    if not number:
        return mpq(0)
    near = Fraction(number).limit_denominator(SIMPLE_DENOMINATOR)
    return mpq(near if abs(near - number) <= _ROUNDING else number)


def _is_optimal(program: ExactProgram, candidate: Optimum) -> bool:
    slack, prices = _sparse(program.limits), _sparse(candidate.dual)
    if dot(slack, prices) != candidate.value:
        return False
    for place, (column, level) in enumerate(zip(program.columns, candidate.primal, strict=True)):
        gain = program.objective.get(place, 0) - dot(column, prices)
        if gain > 0 or (gain and place in program.free):
            return False
        if level:
            subtract(slack, level, column)
    return all(room > 0 and row not in program.equations for row, room in slack.items())
