"""Linear programs that are stated in rationals, solved through cvxpy and then made exact.

cvxpy's answer is rounded to simple fractions, which often makes it an exact optimum. Where it
does not, the exact simplex method takes over.
"""

from fractions import Fraction

import numpy as np
from gmpy2 import mpq

from lpgames.core.arrays import Array
from lpgames.core.exact import Rational
from lpgames.numerics import lp
from lpgames.numerics.elimination import dot, subtract
from lpgames.numerics.lp import Program, nonzeros
from lpgames.numerics.simplex import Optimum, solve_exactly

SIMPLE_DENOMINATOR = 10_000
_ROUNDING = 1e-12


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
    return made_exact(program, float_optimum(program, backend))


def made_exact(program: Program, candidate: Optimum | None) -> Optimum:
    """Keep a candidate that is exactly optimal, or else solve the program over the rationals."""
    return candidate if candidate and _is_optimal(program, candidate) else solve_exactly(program)


def float_optimum(program: Program, backend: lp.Backend) -> Optimum | None:
    """Give cvxpy's candidate, with the right signs. Give None if the solver fails."""
    if (point := lp.solve(program, backend)) is None:
        return None
    primal = list(map(_simplest, np.maximum(point.primal, program.floors).tolist()))
    prices = np.where(program.is_equation, point.dual, point.dual.clip(0))
    value = mpq(dot(nonzeros(program.objective), nonzeros(primal)))
    return Optimum(value, primal, list(map(_simplest, prices.tolist())))


def _simplest(number: float) -> Rational:
    if not number:
        return mpq(0)
    near = Fraction(number).limit_denominator(SIMPLE_DENOMINATOR)
    return mpq(near if abs(near - number) <= _ROUNDING else number)


def _is_optimal(program: Program, candidate: Optimum) -> bool:
    slack, prices = nonzeros(program.limits), nonzeros(candidate.dual)
    if dot(slack, prices) != candidate.value:
        return False
    for place, (column, level) in enumerate(zip(program.columns, candidate.primal, strict=True)):
        gain = mpq(program.objective[place]) - dot(column, prices)
        if gain > 0 or (gain and place in program.free):
            return False
        if level:
            subtract(slack, level, column)
    return all(room > 0 and row not in program.equations for row, room in slack.items())
