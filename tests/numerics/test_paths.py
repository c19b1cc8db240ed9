"""The path follower, and the interior point for dense tables."""

from itertools import takewhile

import numpy as np
import pytest

import lpgames
from lpgames.numerics.paths import by_differences, follow
from lpgames.numerics.saddle.interior_point import interior_mixes


def test_a_path_turns_back_twice():
    curve = by_differences(lambda point: point[:1] ** 3 - 3 * point[:1] - point[1:])
    points = np.array(list(takewhile(lambda p: p[0] < 2, follow(curve, np.array([-2.0, -2]), 500))))
    assert (np.diff(points[:, 0]) > 0).all()
    assert np.count_nonzero(np.diff(np.sign(np.diff(points[:, 1])))) == 2


@pytest.mark.parametrize(("gap", "turns"), [(1e-4, True), (0, False)])
def test_a_path_keeps_to_its_curve_and_crosses_only_a_true_fork(gap, turns):
    hyperbola = by_differences(lambda point: point[:1] * point[1:] + gap)
    points = follow(hyperbola, np.array([gap, -1.0]), 500)
    x, y = next(point for point in points if point.max() > 0.5)
    assert (x > 0.5, y > 0.5) == (turns, not turns)


@pytest.mark.parametrize("shape", [(150, 150), (20, 900), (900, 20)])
@pytest.mark.parametrize("ties", [False, True])
def test_the_interior_point_closes_the_gap(shape, ties):
    payoffs = np.random.default_rng(0).normal(size=shape).round(0 if ties else 15)
    first, second = next(interior_mixes(payoffs))
    assert (first.sum(), second.sum()) == pytest.approx((1, 1))
    assert min(first.min(), second.min()) >= 0
    assert (payoffs @ second).max() - (first @ payoffs).min() < 1e-9


def test_a_large_table_is_cross_checked_by_cvxpy_and_falls_back_on_it(monkeypatch):
    payoffs = np.random.default_rng(1).random((160, 160))
    solution = lpgames.solve(payoffs, exact=False, cross_check=True)
    assert solution.details["solver"] == "dense interior point"
    assert solution.cross_check["highs"] == pytest.approx(solution.values[0], abs=1e-10)
    even = [(np.full(160, 1 / 160),) * 2]
    monkeypatch.setattr("lpgames.numerics.saddle.interior_point.interior_mixes", lambda _: even)
    assert lpgames.solve(payoffs, exact=False).details["solver"] == "highs"
