"""The revised simplex method over the rationals, started from the basis that HiGHS finds.

That basis is usually optimal, so one exact elimination finishes the job. Where rounding has
misled HiGHS, exact pivots go on from there; Bland's rule on stalls makes them end.
"""

from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Literal

import numpy as np
from gmpy2 import mpq

from lpgames.core import progress
from lpgames.core.exact import Rational
from lpgames.core.stopwatch import importing
from lpgames.errors import CertificationError
from lpgames.numerics.elimination import Factors, Vector, dot, subtract
from lpgames.numerics.lp import Program, clipped_floats, nonzeros

_PIVOTS_BETWEEN_FACTORINGS = 40
_STALLS_BEFORE_BLAND = 30
# HiGHS rejects larger entries, and its basis is only a guess.
_LARGEST_FOR_HIGHS = 10**9


@dataclass(frozen=True)
class Optimum:
    """An optimal vertex, the price of each row, and the basic variables with their columns."""

    value: Rational
    primal: list[Rational]
    dual: list[Rational]
    basis: dict[int, Vector] = field(default_factory=dict, repr=False, compare=False)


def solve_exactly(
    program: Program,
    *,
    most_pivots: int | None = None,
    guess: Literal["simplex", "ipm"] = "simplex",
    basis: list[int] | None = None,
) -> Optimum:
    """Solve a linear program with no rounding. One with no optimum raises `CertificationError`.

    `guess` is the method by which HiGHS finds the first basis, unless `basis` gives one.

    >>> program = Program([{0: mpq(3)}], limits=[mpq(1)], objective=[mpq(2)])
    >>> solve_exactly(program)
    Optimum(value=mpq(2,3), primal=[mpq(1,3)], dual=[mpq(2,3)])
    """
    basis = float_basis(program, guess) if basis is None else basis
    simplex = _Simplex(program, basis, most_pivots)
    simplex.become_feasible()
    objective = nonzeros(program.objective)
    prices = simplex.maximise(objective)
    levels = dict(zip(simplex.basis, simplex.levels, strict=True))
    return Optimum(
        mpq(dot(objective, levels)),
        [mpq(levels.get(column, 0)) for column in range(len(program.columns))],
        [mpq(prices.get(row, 0)) for row in range(len(program.limits))],
        {variable: simplex.columns[variable] for variable in simplex.basis},
    )


def float_basis(program: Program, method: str = "simplex") -> list[int]:
    """Ask HiGHS for a basis. The slack of row ``r`` is variable ``len(columns) + r``."""
    with importing():
        import highspy

    floats = partial(clipped_floats, largest=_LARGEST_FOR_HIGHS)
    width, height = len(program.columns), len(program.limits)
    model = highspy.HighsLp()
    model.num_col_, model.num_row_ = width, height
    model.col_cost_ = -floats(program.objective)
    limits = floats(program.limits)
    model.col_lower_, model.col_upper_ = program.floors, np.full(width, np.inf)
    model.row_lower_, model.row_upper_ = np.where(program.is_equation, limits, -np.inf), limits
    model.a_matrix_.start_ = np.cumsum([0, *map(len, program.columns)])
    model.a_matrix_.index_ = [row for column in program.columns for row in column]
    model.a_matrix_.value_ = floats([v for column in program.columns for v in column.values()])

    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("solver", method)
    highs.setOptionValue("simplex_iteration_limit", 100 * (width + height))
    highs.passModel(model)
    highs.run()
    basis = highs.getBasis()
    statuses = [*basis.col_status, *basis.row_status] if basis.valid else []
    return [i for i, status in enumerate(statuses) if status == highspy.HighsBasisStatus.kBasic]


class _Simplex:
    """A basis and its levels. Every variable outside the basis is 0."""

    def __init__(self, program: Program, basis: list[int], most_pivots: int | None) -> None:
        width, height = len(program.columns), len(program.limits)
        self.columns = [*program.columns, *({row: mpq(1)} for row in range(height))]
        self.free = set(program.free)
        self.pinned = {width + row for row in program.equations}
        self.basis = list(basis if len(basis) == height else range(width, width + height))
        self.most_pivots = most_pivots
        self._factor()
        if self.factors.spare_rows:
            for place, row in zip(self.factors.spare_columns, self.factors.spare_rows, strict=True):
                self.basis[place] = width + row
            self._factor()
        solved = self.factors.solve(nonzeros(program.limits))
        self.levels = [solved.get(place, 0) for place in range(height)]

    def _factor(self) -> None:
        self.factors = Factors([self.columns[variable] for variable in self.basis])
        self.updates: list[tuple[int, Vector]] = []

    def become_feasible(self) -> None:
        """Put all infeasibility into one artificial variable, and drive that to 0."""
        faults = {
            place: level
            for place, (variable, level) in enumerate(zip(self.basis, self.levels, strict=True))
            if variable not in self.free and (level < 0 or (level and variable in self.pinned))
        }
        if not faults:
            return
        column: Vector = {}
        for place, level in faults.items():
            subtract(column, -level, self.columns[self.basis[place]])
        artificial = len(self.columns)
        self.columns.append(column)
        self._pivot(artificial, min(faults), faults)
        self.maximise({artificial: mpq(-1)})
        if artificial in self.basis and self.levels[self.basis.index(artificial)]:
            raise CertificationError("The linear program has no feasible point.")
        self.pinned.add(artificial)

    def maximise(self, objective: Vector) -> Vector:
        """Pivot to an optimum, and give the rows' prices there."""
        stalls = 0
        with progress.task("Exact pivots") as advance:
            for pivots in count():
                prices = self._prices(objective)
                gains = self._gains(objective, prices)
                if not gains:
                    break
                if pivots == self.most_pivots:
                    raise CertificationError(f"{pivots:,} exact pivots did not reach an optimum.")
                blands = stalls > _STALLS_BEFORE_BLAND
                entering = min(gains) if blands else max(gains, key=lambda v: abs(gains[v]))
                direction = self._direction(entering)
                leaving = self._leaving(direction, 1 if gains[entering] > 0 else -1)
                stalls = 0 if self.levels[leaving] else stalls + 1
                self._pivot(entering, leaving, direction)
                advance(1)
        return prices

    def _prices(self, objective: Vector) -> Vector:
        costs = {place: objective[v] for place, v in enumerate(self.basis) if v in objective}
        for place, direction in reversed(self.updates):
            cost = costs.pop(place, 0)
            costs[place] = (cost - dot(costs, direction)) / direction[place]
        return self.factors.solve_transposed(costs)

    def _gains(self, objective: Vector, prices: Vector) -> Vector:
        """Give the reduced cost of each variable whose entry would improve the objective."""
        barred = self.pinned.union(self.basis)
        gains = {
            variable: objective.get(variable, 0) - dot(column, prices)
            for variable, column in enumerate(self.columns)
            if variable not in barred
        }
        return {v: gain for v, gain in gains.items() if gain > 0 or (gain and v in self.free)}

    def _direction(self, entering: int) -> Vector:
        direction = self.factors.solve(self.columns[entering])
        for place, earlier in self.updates:
            if place in direction:
                amount = direction[place] / earlier[place]
                subtract(direction, amount, earlier)
                direction[place] = amount
        return direction

    def _leaving(self, direction: Vector, sign: int) -> int:
        blocking = [
            (self.levels[place] / abs(rate), self.basis[place], place)
            for place, rate in direction.items()
            if self.basis[place] not in self.free
            and (sign * rate > 0 or self.basis[place] in self.pinned)
        ]
        if not blocking:
            raise CertificationError("The linear program is unbounded.")
        return min(blocking)[2]

    def _pivot(self, entering: int, leaving: int, direction: Vector) -> None:
        step = self.levels[leaving] / direction[leaving]
        for place, rate in direction.items():
            self.levels[place] -= step * rate
        self.basis[leaving], self.levels[leaving] = entering, step
        self.updates.append((leaving, direction))
        if len(self.updates) >= _PIVOTS_BETWEEN_FACTORINGS:
            self._factor()
