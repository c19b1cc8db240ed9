"""Run a cvxpy problem. What comes back is a candidate, whatever the solver's status says."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lpgames.core.stopwatch import importing
from lpgames.errors import unknown_name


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


def run(problem: Any, backend: Backend) -> bool:
    """Solve `problem` in place, and tell whether its variables now hold a point."""
    import cvxpy

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            problem.solve(solver=backend.solver, warm_start=False, **backend.settings)
    except (cvxpy.SolverError, ValueError):  # cvxpy raises ValueError for an unknown status.
        return False
    return all(variable.value is not None for variable in problem.variables())
