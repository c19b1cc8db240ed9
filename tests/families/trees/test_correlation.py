"""Correlated equilibria and commitment, against published values and scipy's programs."""

from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq
from scipy.optimize import linprog

import lpgames
from lpgames.catalog.table import TableGame, as_table, numbered
from lpgames.errors import CertificationError, InputError, TooLargeError, UnsupportedError
from lpgames.families.trees.solve.commitment import Commitment
from lpgames.families.trees.solve.correlated import Mediation
from lpgames.families.trees.tasks import commitment, correlation

LOTTERIES = ["correlated", "coarse-correlated"]
CHICKEN = as_table([[(6, 6), (2, 7)], [(7, 2), (0, 0)]])
LEADER = as_table([[(2, 1), (4, 0)], [(1, 0), (3, 1)]])
ROCK_PAPER_SCISSORS = as_table([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])


def random_table(seed, shape, highest):
    payoffs = np.random.default_rng(seed).integers(0, highest, (len(shape), *shape))
    return TableGame(payoffs.astype(float), tuple(map(numbered, shape)))


def greatest_total(payoffs, coarse):
    rows, places = [], np.indices(payoffs.shape[1:])
    for player, own in enumerate(payoffs):
        for other in range(own.shape[player]):
            gain = own.take([other], axis=player) - own
            told = [True] if coarse else [places[player] == a for a in range(own.shape[player])]
            rows += [(gain * mask).ravel() for mask in told]
    ones = np.ones((1, payoffs[0].size))
    return -linprog(-payoffs.sum(axis=0).ravel(), rows, np.zeros(len(rows)), ones, 1).fun


def best_commitment_value(leader, follower):
    ones, zeros = np.ones((1, len(leader))), np.zeros(leader.shape[1])
    results = (
        linprog(-leader[:, reply], (follower - follower[:, [reply]]).T, zeros, ones, 1)
        for reply in range(leader.shape[1])
    )
    return max(-result.fun for result in results if result.success)


def test_aumanns_mediator_beats_every_nash_equilibrium_of_chicken():
    solution = lpgames.solve(CHICKEN, method="correlated")
    assert solution.exact == (Fraction(21, 4),) * 2
    assert solution.policy.joint == {("1", "1"): 0.5, ("1", "2"): 0.25, ("2", "1"): 0.25}


@pytest.mark.parametrize("method", LOTTERIES)
@pytest.mark.parametrize("shape", [(4,), (1, 3), (4, 5), (3, 2, 3), (2, 2, 2, 2), (21, 20)])
def test_the_total_payoff_is_the_greatest(method, shape):
    for seed, highest in enumerate((2, 1000)):
        table = random_table(seed, shape, highest)
        solution = lpgames.solve(table, method=method)
        expected = greatest_total(table.floats, method != "correlated")
        assert sum(solution.values) == pytest.approx(expected)
        assert solution.exact or shape == (21, 20)
        assert lpgames.check(table, solution.policy, concept=method).ok


@pytest.mark.parametrize("method", ["correlated", "coarse-correlated", "commitment"])
@pytest.mark.parametrize(("scale", "offset"), [(Fraction(1, 10**30), 1), (10**30, 0)])
def test_the_scale_does_not_matter(method, scale, offset):
    scaled = TableGame(CHICKEN.fractions * scale + offset, CHICKEN.labels)
    plain = lpgames.solve(CHICKEN, method=method).exact
    assert lpgames.solve(scaled, method=method).exact == tuple(v * scale + offset for v in plain)


@pytest.mark.parametrize("method", [*LOTTERIES, "commitment", "commitment-by-2"])
@pytest.mark.parametrize("name", ["eight-equilibria.csv", "trust.efg"])
def test_verify_accepts_what_solve_writes(cli, cases, tmp_path, name, method):
    solved = cli("solve", cases / name, "--method", method, "--out", tmp_path, "--json")
    judged = cli("verify", cases / name, tmp_path / "strategy.csv", "--concept", method, "--json")
    assert (solved.status, judged.status) == (0, 0)
    assert judged.json["values"] == pytest.approx(solved.json["values"])


@pytest.mark.parametrize(
    ("joint", "fault"),
    [
        ({("1", "1"): 0.6, ("1", "2"): 0.2, ("2", "1"): 0.2}, "playing '2' when told to play '1'"),
        ({("1", "2"): 0.5, ("2", "1"): 0.25}, "sum to 0.75"),
        ({("1", "2"): 1, ("2", "1"): 0.5, ("2", "2"): -0.5}, "negative"),
        ({("1", "3"): 1}, "player 2 has no strategy '3'"),
        ({("1", "2", "1"): 1}, "each of 2 players"),
        ({("1", "2"): float("nan")}, "finite"),
    ],
)
def test_a_wrong_lottery_fails_for_its_reason(joint, fault):
    assert fault in lpgames.check(CHICKEN, joint, concept="correlated").problems[0]


def test_a_coarse_equilibrium_need_not_be_correlated():
    ties = {(name, name): Fraction(1, 3) for name in "123"}
    verdict = lpgames.check(ROCK_PAPER_SCISSORS, ties)
    assert (verdict.ok, verdict.nash_conv) == (False, 2)
    assert "--concept coarse-correlated" in verdict.notes[0]
    assert lpgames.check(ROCK_PAPER_SCISSORS, ties, concept="coarse-correlated").ok
    rocks = lpgames.check(ROCK_PAPER_SCISSORS, {("1", "1"): 1}, concept="coarse-correlated")
    assert "always playing '2'" in rocks.problems[0]


def test_separate_mixes_stand_for_their_product():
    assert lpgames.check(CHICKEN, ([2 / 3, 1 / 3],) * 2, concept="correlated").ok
    assert not lpgames.check(CHICKEN, ([0.5, 0.5],) * 2, concept="correlated").ok


@pytest.mark.parametrize("cells", [[[1, 0], [0, 0]], [[0, 1], [0, 0]]], ids=["unstable", "poor"])
def test_a_wrong_mediation_never_leaves(monkeypatch, cells):
    wrong = Mediation(mpq(1) * np.array(cells, dtype=object), [np.zeros((2, 2))] * 2)
    monkeypatch.setattr(correlation, "mediations", lambda *_, **__: [wrong])
    with pytest.raises(CertificationError):
        lpgames.solve(CHICKEN, method="correlated")


def test_a_mixed_commitment_beats_both_nash_and_a_pure_one():
    assert lpgames.solve(LEADER).exact[0] == 2
    solution = lpgames.solve(LEADER, method="commitment")
    assert solution.exact[0] == Fraction(7, 2)
    assert solution.policy[0][()] == {"1": 0.5, "2": 0.5}


@pytest.mark.parametrize("seed", range(12))
def test_the_commitment_is_the_best(seed):
    table = random_table(seed, (1 + seed % 5, 2 + seed % 6), (3, 1000)[seed % 2])
    first, second = table.floats
    values = [lpgames.solve(table, method=m).values for m in ("commitment", "commitment-by-2")]
    assert values[0][0] == pytest.approx(best_commitment_value(first, second))
    assert values[1][1] == pytest.approx(best_commitment_value(second.T, first.T))


@pytest.mark.parametrize(
    ("profile", "fault"),
    [
        (([0, 1], [0, 1]), "Player 1 gains 0.5 by a better commitment"),
        (([1, 0], [0, 1]), "Player 2 gains 1 by a better reply"),
        (([0.5, 0.5], [1, 0]), "Player 1 gains 2 by a better commitment"),
    ],
)
def test_a_wrong_commitment_fails_for_its_reason(profile, fault):
    assert fault in lpgames.check(LEADER, profile, concept="commitment").problems[0]


def test_a_poor_commitment_never_leaves(monkeypatch):
    poor = Commitment(np.array([mpq(0), mpq(1)]), 1, np.array([[0, 0], [mpq(1, 2), 0]]))
    monkeypatch.setattr(commitment, "best_commitment", lambda *_: poor)
    with pytest.raises(CertificationError, match="better commitment"):
        lpgames.solve(LEADER, method="commitment")


@pytest.mark.parametrize("method", ["correlated", "commitment", "dominance"])
def test_a_long_thin_table_is_refused(method):
    with pytest.raises(TooLargeError, match="2 x 5,000"):
        lpgames.solve((np.zeros((2, 5000)),) * 2, method=method)


def test_requests_that_do_not_apply():
    with pytest.raises(UnsupportedError, match="two players"):
        lpgames.solve(random_table(0, (2, 2, 2), 9), method="commitment")
    with pytest.raises(UnsupportedError, match="--cross-check"):
        lpgames.solve(CHICKEN, method="correlated", cross_check=True)
    with pytest.raises(InputError, match="Did you mean 'correlated'"):
        lpgames.check(CHICKEN, ([1, 0], [0, 1]), concept="corelated")
    with pytest.raises(InputError, match="one strategy a player"):
        lpgames.check(CHICKEN, {("1", "2"): 1}, concept="commitment")
