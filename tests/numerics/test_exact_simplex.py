import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from lpgames.errors import CertificationError
from lpgames.numerics import simplex
from lpgames.numerics.lp import Program
from lpgames.numerics.simplex import solve_exactly


def program_of(matrix, limits, objective, **kinds):
    return Program(matrix, np.array(limits).tolist(), np.array(objective).tolist(), **kinds)


@given(st.integers(0, 10**6))
def test_any_starting_basis_reaches_the_optimum(seed):
    generator = np.random.default_rng(seed)
    matrix = np.vstack([generator.integers(-2, 3, (6, 5)), np.eye(5), -np.eye(5)[:1]]).astype(int)
    limits = matrix @ generator.integers(0, 3, 5) + [0, 0, *generator.integers(0, 2, 10)]
    objective = generator.integers(-3, 4, 5)
    bounds = [(None, None)] + [(0, None)] * 4
    expected = -linprog(-objective, matrix[2:], limits[2:], matrix[:2], limits[:2], bounds).fun

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simplex, "_PIVOTS_BETWEEN_FACTORINGS", 4)
        program = program_of(matrix, limits, objective, equations=[0, 1], free=[0])
        optimum = solve_exactly(program, basis=random.Random(seed).sample(range(17), 12))

    assert float(optimum.value) == pytest.approx(expected)
    assert (
        sum(price * int(limit) for price, limit in zip(optimum.dual, limits, strict=True))
        == optimum.value
    )
    slack = limits.astype(object) - matrix.astype(object) @ np.array(optimum.primal)
    assert list(slack[:2]) == [0, 0]
    assert min(*slack, *optimum.primal[1:], *optimum.dual[2:]) >= 0


@pytest.mark.parametrize(("entry", "limit", "message"), [(1, -1, "feasible"), (-1, 1, "unbounded")])
def test_programs_without_an_optimum(entry, limit, message):
    with pytest.raises(CertificationError, match=message):
        solve_exactly(program_of(np.array([[entry]]), [limit], [1]))
