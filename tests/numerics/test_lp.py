"""Each way to state a program gives scipy's optimum, with prices that prove it."""

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import csr_array

from lpgames.numerics import lp
from lpgames.numerics.rational_lp import exact_optimum


@pytest.mark.parametrize("seed", range(4))
def test_dense_sparse_and_listed_matrices_agree(seed):
    generator = np.random.default_rng(seed)
    matrix = np.vstack([generator.integers(-2, 3, (4, 5)), np.eye(5, dtype=int), [-1, 0, 0, 0, 0]])
    limits = (matrix @ generator.integers(0, 3, 5) + [0, *generator.integers(0, 3, 9)]).tolist()
    gains = generator.integers(-3, 4, 5)
    bounds = [(None, None)] + [(0, None)] * 4
    best = -linprog(-gains, matrix[1:], limits[1:], matrix[:1], limits[:1], bounds).fun

    rest = limits, gains.tolist(), [0], [0]
    dense = lp.Program(matrix, *rest)
    listed = lp.Program(dense.columns, *rest)
    for program in (dense, listed, lp.Program(csr_array(matrix), *rest)):
        for backend in (lp.SIMPLEX, lp.CLARABEL):
            point = lp.solve(program, backend)
            values = [gains @ point.primal, point.dual @ limits]
            assert values == pytest.approx([best, best], abs=1e-7)
    for program in (dense, listed):
        assert float(exact_optimum(program, lp.SIMPLEX).value) == pytest.approx(best)


def test_a_restriction_keeps_the_kinds_of_its_rows_and_columns():
    program = lp.Program(np.eye(3), [1, 2, -3], [1, -1, 1], equations=[1], free=[2])
    kept = np.array([False, True, True])
    assert lp.solve(program.restricted(kept, kept), lp.SIMPLEX).primal.tolist() == [2, -3]


def test_ceilings_bound_a_program_that_has_no_optimum_without_them():
    program = lp.Program(np.array([[1, -1]]), [0], [1, 0])
    assert lp.solve(program, lp.SIMPLEX) is None
    assert lp.solve(program, lp.SIMPLEX, ceilings=np.array([np.inf, 2])).primal.tolist() == [2, 2]
