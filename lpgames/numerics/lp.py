"""A linear program, and its solution in floats through cvxpy.

What comes back is a candidate, whatever the solver's status says.
"""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from lpgames.core.arrays import Array, Bools, Floats
from lpgames.core.exact import Rational
from lpgames.core.stopwatch import importing
from lpgames.errors import unknown_name
from lpgames.numerics.elimination import Vector

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Program:
    """Maximise ``objective . x`` with ``matrix x <= limits``, and ``x >= 0`` but for the `free`.

    The rows in `equations` hold with equality. The matrix is a dense array, a list of columns of
    ``mpq`` without their zeros, or a scipy array. The last can be solved only in floats.
    """

    matrix: "Array | list[Vector] | csr_array"
    limits: Sequence[Rational] | Array
    objective: Sequence[Rational] | Array
    equations: Collection[int] = ()
    free: Collection[int] = ()

    @cached_property
    def columns(self) -> list[Vector]:
        """The matrix's columns, exactly."""
        if isinstance(self.matrix, list):
            return self.matrix
        return [nonzeros(column) for column in np.asarray(self.matrix).T.tolist()]

    def float_matrix(self) -> "Floats | csr_array":
        """Give the matrix in floats. A sparse one stays sparse."""
        from scipy.sparse import csc_array

        if not isinstance(self.matrix, list):
            return self.matrix.astype(float, copy=False)
        entries = [float(entry) for column in self.matrix for entry in column.values()]
        rows = np.array([row for column in self.matrix for row in column], dtype=np.int64)
        starts = np.cumsum([0, *map(len, self.matrix)])
        shape = len(self.limits), len(self.objective)
        return csc_array((np.array(entries), rows, starts), shape=shape).tocsr()

    @property
    def is_equation(self) -> Bools:
        """Mark the rows that hold with equality."""
        return np.isin(np.arange(len(self.limits)), list(self.equations))

    @property
    def floors(self) -> Floats:
        """Each variable's lower bound."""
        floors = np.zeros(len(self.objective))
        floors[list(self.free)] = -np.inf
        return floors

    def restricted(self, rows: Bools, columns: Bools) -> "Program":
        """Keep only the marked rows and columns, in floats."""
        return Program(
            self.float_matrix()[rows][:, columns],
            np.asarray(self.limits)[rows],
            np.asarray(self.objective)[columns],
            np.flatnonzero(self.is_equation[rows]),
            np.flatnonzero(self.floors[columns]),
        )


def nonzeros(entries: Sequence[Rational] | Array) -> Vector:
    """Give the entries that are not 0, exactly, by their places."""
    return {place: mpq(entry) for place, entry in enumerate(entries) if entry}


def clipped_floats(numbers: Sequence[Rational] | Array, largest: float) -> Floats:
    """Round numbers to floats, and cut them down to `largest` in size."""
    try:
        return np.array(list(map(float, numbers))).clip(-largest, largest)
    except OverflowError:
        return np.array([float(max(-largest, min(number, largest))) for number in numbers])


class Point(NamedTuple):
    """The level of each variable, and the price of each row."""

    primal: Floats
    dual: Floats


@dataclass(frozen=True)
class Backend:
    """One of cvxpy's solvers, with its settings."""

    solver: str
    settings: Mapping[str, Any] = field(default_factory=dict)


_TIGHT = {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}

SIMPLEX = Backend("HIGHS", {"highs_options": {"solver": "simplex", **_TIGHT}})
INTERIOR_POINT = Backend("HIGHS", {"highs_options": {"solver": "ipm", **_TIGHT}})
# Presolve finds nothing to remove in a dense matrix, and takes a third of the time looking.
DENSE_INTERIOR_POINT = Backend(
    "HIGHS", {"highs_options": {"solver": "ipm", "presolve": "off", **_TIGHT}}
)
CLARABEL = Backend("CLARABEL", {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10, "tol_feas": 1e-10})


def named_backend(name: str) -> Backend:
    """Look up any installed solver, in any letter case."""
    with importing():
        import cvxpy

    installed = cvxpy.installed_solvers()
    if name.upper() not in installed:
        raise unknown_name("cvxpy solver", name, [solver.lower() for solver in installed])
    tuned = {"HIGHS": SIMPLEX, "CLARABEL": CLARABEL, "SCS": Backend("SCS", {"eps": 1e-9})}
    return tuned.get(name.upper(), Backend(name.upper()))


def solve(program: Program, backend: Backend, *, ceilings: Floats | None = None) -> Point | None:
    """Solve in floats, with `ceilings` as upper bounds. Give None if the solver fails.

    >>> solve(Program(np.array([[4]]), limits=[1], objective=[2]), SIMPLEX)
    Point(primal=array([0.25]), dual=array([0.5]))
    """
    posed = pose(program, ceilings=ceilings)
    if not run(posed.problem, backend) or posed.levels.value is None:
        return None
    point = Point(posed.levels.value, posed.prices())
    return point if np.isfinite(np.append(*point)).all() else None


class Posed(NamedTuple):
    """A program in cvxpy: its problem, its one variable, and its constraints with their rows."""

    problem: Any
    levels: Any
    constraints: list[tuple[Bools, Any]]

    def prices(self) -> Floats:
        """Give each row's price in the last solution, or NaN."""
        prices = np.zeros(len(self.constraints[0][0]) if self.constraints else 0)
        for rows, rule in self.constraints:
            prices[rows] = np.nan if rule.dual_value is None else rule.dual_value
        return prices


def pose(program: Program, *, ceilings: Floats | None = None, sign: int = 1) -> Posed:
    """State a program in cvxpy. With a `sign` of -1 it minimises the negated objective."""
    with importing():
        import cvxpy

    matrix, limits = program.float_matrix(), np.asarray(program.limits, dtype=float)
    levels = cvxpy.Variable(len(program.objective), bounds=[program.floors, ceilings])
    equal, constraints = program.is_equation, []
    if equal.any():
        constraints.append((equal, matrix[equal] @ levels == limits[equal]))
    if not equal.all():
        constraints.append((~equal, matrix[~equal] @ levels <= limits[~equal]))
    aim = cvxpy.Maximize if sign > 0 else cvxpy.Minimize
    objective = aim(sign * np.asarray(program.objective, dtype=float) @ levels)
    return Posed(cvxpy.Problem(objective, [rule for _, rule in constraints]), levels, constraints)


def run_constrained(
    problem: Any, constraints: Sequence[Any], backend: Backend, unit: float
) -> tuple[str | None, float]:
    """Solve with further constraints, each alone or in a list. Give the status and the optimum.

    The solver sees the objective in multiples of `unit`, as its tolerances are absolute.
    """
    import cvxpy

    further = (rule for one in constraints for rule in (one if isinstance(one, list) else [one]))
    scaled = cvxpy.Problem(problem.objective / unit, [*problem.constraints, *further])
    if not run(scaled, backend) or scaled.status != "optimal":
        return scaled.status, np.nan
    for price in (price for rule in scaled.constraints for price in rule.dual_variables):
        if price.value is not None:
            price.save_value(price.value * unit)
    return scaled.status, float(problem.objective.value)


def run(problem: Any, backend: Backend) -> bool:
    """Hand a cvxpy problem to a solver. Tell whether that came back without an error."""
    import cvxpy

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            problem.solve(solver=backend.solver, warm_start=False, **backend.settings)
    except (cvxpy.SolverError, ValueError):  # cvxpy raises ValueError for an unknown status.
        return False
    return True


def is_well_scaled(numbers: Any) -> bool:
    """Tell whether a dense or sparse array keeps well clear of what solvers drop or refuse."""
    sizes = abs(numbers if isinstance(numbers, np.ndarray) else numbers.data)
    return bool(((sizes == 0) | ((sizes >= 1e-6) & (sizes <= 1e6))).all())


def minimise(costs: Floats, matrix: "csr_array", least: Floats, backend: Backend) -> Point | None:
    """Minimise ``costs . x`` with ``matrix x >= least``, for ``x`` of either sign."""
    return solve(Program(-matrix, -least, -costs, free=range(len(costs))), backend)
