"""Iterated dominance and maximum entropy."""

import csv
import math
from fractions import Fraction

import cvxpy
import numpy as np
import pytest
from gmpy2 import mpq
from scipy.optimize import linprog

import lpgames
from lpgames.catalog.table import TableGame, as_table, numbered
from lpgames.errors import CertificationError, UnsupportedError
from lpgames.families.trees.model.reduction import Reduction, Removal
from lpgames.families.trees.solve.max_entropy import EntropyMaximum
from lpgames.families.trees.tasks import selection
from lpgames.families.trees.verify.dominance import confirm_reduction

DILEMMA = as_table([[(3, 3), (0, 4)], [(4, 0), (1, 1)]])
TWINS = as_table([[1, -1], [1, -1], [-1, 1]])


def survivors_one_at_a_time(payoffs):
    alive = [list(range(size)) for size in payoffs.shape[1:]]

    def is_dominated(player, place):
        own = np.moveaxis(payoffs[player][np.ix_(*alive)], player, 0)
        edges = (own - own[place]).reshape(len(own), -1)
        walls = np.column_stack([-edges.T, np.ones(edges.shape[1])])
        margin = np.eye(len(own) + 1)[-1]
        return -linprog(-margin, walls, np.zeros(len(walls)), [1 - margin], 1).fun > 1e-9

    while True:
        places = ((p, place) for p, own in enumerate(alive) for place in range(len(own)))
        if (found := next((pair for pair in places if is_dominated(*pair)), None)) is None:
            return [[str(place + 1) for place in own] for own in alive]
        del alive[found[0]][found[1]]


def test_a_row_that_only_a_mix_beats(cli, cases, tmp_path):
    game = cases / "dominated-by-a-mix.csv"
    (removal,) = cli("solve", game, "--method", "dominance", "--out", tmp_path, "--json").json[
        "removed"
    ]
    assert (removal["strategy"], removal["margin"]) == ("1", "1/41")
    assert removal["dominated_by"] == {"2": "20/41", "3": "21/41"}
    assert cli("verify", game, tmp_path / "strategy.csv", "--concept", "dominance").status == 0


@pytest.mark.parametrize("shape", [(9, 2), (3, 8), (6, 2, 1), (8, 2, 2)])
@pytest.mark.parametrize("highest", [3, 10**6])
def test_the_survivors_are_those_of_another_order(shape, highest):
    payoffs = np.random.default_rng(highest).integers(0, highest, (len(shape), *shape))
    table = TableGame(payoffs.astype(float), tuple(map(numbered, shape)))
    solution = lpgames.solve(table, method="dominance")
    assert solution.details["survivors"] == survivors_one_at_a_time(table.floats)
    assert lpgames.check(table, solution.policy, concept="dominance").ok


def test_the_travellers_dilemma_unravels_to_the_lowest_claim():
    claims = range(2, 21)
    own = np.array([[min(a, b) + 2 * np.sign(b - a) for b in claims] for a in claims])
    solution = lpgames.solve(np.stack([own, own.T], axis=2), method="dominance")
    assert (solution.details["survivors"], solution.exact) == ([["1"], ["1"]], (2, 2))


@pytest.mark.parametrize(("nudge", "rows"), [(-1, 2), (0, 3), (1, 3)])
def test_a_margin_that_floats_lose_decides(nudge, rows):
    middle = 1 + nudge * Fraction(1, 10**40)
    solution = lpgames.solve([[middle, middle], [2, 0], [0, 2]], method="dominance")
    assert len(solution.details["survivors"][0]) == rows


def test_wrong_survivors_fail():
    verdict = lpgames.check(DILEMMA, ([1, 0], [0, 1]), concept="dominance")
    assert "Player 1 plays '1', which is removed in round 1" in verdict.problems[0]
    verdict = lpgames.check(TWINS, [{"start": {"1": 1}}] * 2, concept="dominance")
    assert "Player 1 leaves out '2'" in verdict.problems[0]


SOUND = [Removal(1, 0, 0, {1: 1}), Removal(1, 1, 0, {1: 1})]


@pytest.mark.parametrize(
    ("removals", "beliefs"),
    [
        ([Removal(1, 0, 1, {0: 1}), SOUND[1]], [{0: {(1,): 1}}, {1: {(0,): 1}}]),
        ([Removal(1, 0, 0, {1: 2}), SOUND[1]], [{1: {(1,): 1}}] * 2),
        ([Removal(1, 0, 0, {0: -1, 1: 2}), SOUND[1]], [{1: {(1,): 1}}] * 2),
        (SOUND[:1], [{1: {(1,): 1}}, {0: {(1,): 1}, 1: {(1,): 1}}]),
        (SOUND, [{1: {(0,): 1}}] * 2),
    ],
    ids=["not beaten", "no mix", "negative", "stops early", "belief in the removed"],
)
def test_a_false_proof_of_dominance_is_caught(removals, beliefs):
    assert confirm_reduction(DILEMMA, Reduction(SOUND, [{1: {(1,): 1}}] * 2))[0] == [[1], [1]]
    with pytest.raises(CertificationError):
        confirm_reduction(DILEMMA, Reduction(removals, beliefs))


def test_twin_rows_share_their_weight(cli, tmp_path):
    (game := tmp_path / "twins.csv").write_text("1,-1\n1,-1\n-1,1\n")
    answer = cli("solve", game, "--method", "max-entropy", "--out", tmp_path, "--json").json
    assert answer["entropy"] == pytest.approx([1.5 * math.log(2), math.log(2)])
    assert cli("verify", game, tmp_path / "strategy.csv", "--concept", "max-entropy").status == 0


@pytest.mark.parametrize("seed", range(16))
def test_the_entropy_is_that_of_a_conic_solver(seed):
    payoffs = np.random.default_rng(seed).integers(0, 2 + seed % 2, (3 + seed % 6, 2 + seed % 4))
    solution = lpgames.solve(payoffs, method="max-entropy")
    assert solution.certificate.nash_conv == 0
    edges = payoffs - solution.values[0]
    for own, strategy in zip((edges, -edges.T), solution.policy, strict=True):
        mix = cvxpy.Variable(len(own))
        rules = [own.T @ mix >= -1e-7, cvxpy.sum(mix) == 1]
        cvxpy.Problem(cvxpy.Maximize(cvxpy.sum(cvxpy.entr(mix))), rules).solve("CLARABEL")
        assert list(map(float, strategy[()].values())) == pytest.approx(mix.value, abs=1e-3)


def test_badly_scaled_tables_keep_their_values(cases):
    with (cases / "expected.csv").open() as file:
        known = [row for row in csv.DictReader(file) if row["file"].startswith("scaling")]
    assert known
    for row in known:
        solution = lpgames.solve(lpgames.load(cases / row["file"]), method="max-entropy")
        assert solution.values[0] == pytest.approx(float(row["value_p1"]), rel=1e-12, abs=0)


def test_an_equilibrium_of_less_entropy_fails():
    profile = ([0.5, 0, 0.5], [0.5, 0.5])
    assert lpgames.check(TWINS, profile).ok
    assert "entropy of 0.693" in lpgames.check(TWINS, profile, concept="max-entropy").problems[0]


def test_a_mix_of_less_entropy_never_leaves(monkeypatch):
    half, prices = mpq(1, 2), np.array([mpq(0)] * 3)
    maxima = [
        EntropyMaximum(np.array([half, 0, half]), prices[:2]),
        EntropyMaximum(np.array([half] * 2), prices),
    ]
    monkeypatch.setattr(selection, "max_entropy_mixes", lambda *_: maxima)
    with pytest.raises(CertificationError, match="Player 1's entropy"):
        lpgames.solve(TWINS, method="max-entropy")


def test_maximum_entropy_needs_a_constant_sum():
    with pytest.raises(UnsupportedError, match="constant-sum payoff table"):
        lpgames.solve(DILEMMA, method="max-entropy")
