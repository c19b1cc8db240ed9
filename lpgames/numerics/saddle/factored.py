"""A sequence-form program whose payoff matrix is spelled out through further variables."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lpgames.core.arrays import Bools, Floats
from lpgames.core.stopwatch import importing
from lpgames.numerics import lp


class FloatProgram(NamedTuple):
    """Maximise ``objective . z`` with ``matrix z = limits``, or ``<=`` in `replies` first rows.

    The first `plan_size` variables are a plan, and so not negative. The others are free.
    """

    matrix: csr_array
    limits: Floats
    objective: Floats
    replies: int
    plan_size: int

    def restricted(self, plan: Bools, replies: Bools) -> "FloatProgram":
        """Keep only the marked variables of the plan, and the marked replies."""
        rows = np.append(replies, np.ones(len(self.limits) - self.replies, dtype=bool))
        columns = np.append(plan, np.ones(len(self.objective) - self.plan_size, dtype=bool))
        matrix, counts = self.matrix[rows][:, columns], (int(replies.sum()), int(plan.sum()))
        return FloatProgram(matrix, self.limits[rows], self.objective[columns], *counts)


def solve_floats(program: FloatProgram, backend: lp.Backend) -> tuple[Floats, Floats] | None:
    """Give the plan and the prices of the replies, or None if the solver fails.

    >>> program = FloatProgram(csr_array([[-2.0, 1], [1, 0]]), np.eye(2)[1], np.eye(2)[1], 1, 1)
    >>> solve_floats(program, lp.SIMPLEX)
    (array([1.]), array([1.]))
    """
    with importing():
        import cvxpy

    matrix, limits, objective, rows, columns = program
    plan = cvxpy.Variable(columns, nonneg=True)
    others = cvxpy.Variable(len(objective) - columns)
    replies = matrix[:rows, :columns] @ plan + matrix[:rows, columns:] @ others <= limits[:rows]
    equations = matrix[rows:, :columns] @ plan + matrix[rows:, columns:] @ others == limits[rows:]
    worth = objective[:columns] @ plan + objective[columns:] @ others
    problem = cvxpy.Problem(cvxpy.Maximize(worth), [replies, equations])
    if not lp.run(problem, backend) or replies.dual_value is None:
        return None
    found = np.ravel(plan.value), np.ravel(replies.dual_value)
    return found if np.isfinite(np.hstack(found)).all() else None
