"""Nash equilibria for three or more players."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import lpgames
from lpgames.catalog.table import TableGame, numbered
from lpgames.catalog.tree import TreeGame
from lpgames.errors import CertificationError, TooLargeError, UnsupportedError
from lpgames.families.trees.solve import logit
from lpgames.game import Decision, Terminal


def table(payoffs):
    return TableGame(np.asarray(payoffs, dtype=float), tuple(map(numbered, np.shape(payoffs)[1:])))


def random_table(seed, *shape):
    return table(np.random.default_rng(seed).random((len(shape), *shape)))


def largest_gain(game, policy):
    mixes = [np.array(list(own[()].values()), dtype=float) for own in policy]
    gains = []
    for player, payoffs in enumerate(game.floats):
        others = [part for p, mix in enumerate(mixes) if p != player for part in (mix, [p])]
        worths = np.einsum(payoffs, range(game.players), *others, [player])
        gains.append(worths.max() - worths @ mixes[player])
    return max(gains)


def irrational_game():
    """Each earns, by its second strategy, 1/2 less the chance that both others play theirs."""
    x, y, z = np.indices((2, 2, 2))
    return table([x * (0.5 - y * z), y * (0.5 - x * z), z * (0.5 - x * y)])


@pytest.mark.parametrize("shape", [(2, 2, 2), (6, 6, 6), (3, 4, 2, 3), (2,) * 6, (4, 1, 3)])
def test_the_logit_path_ends_at_an_equilibrium(shape):
    for seed in range(4):
        ties = table(np.random.default_rng(seed).integers(0, 3, (len(shape), *shape)))
        for game in random_table(seed, *shape), ties:
            assert largest_gain(game, lpgames.solve(game, method="logit").policy) < 1e-10


def test_huge_payoffs_and_unlike_scales_do_not_lose_the_path():
    for seed in 0, 3, 16:
        payoffs = random_table(seed, 3, 3, 3).payoffs
        fined = np.where(
            np.random.default_rng(seed + 99).random(payoffs.shape) < 0.1, -1e9, payoffs
        )
        assert lpgames.solve(table(fined), method="logit").certificate.nash_conv < 1e-6
        scaled = table(payoffs * np.reshape([1e-6, 1, 1e6], (3, 1, 1, 1)))
        assert largest_gain(table(payoffs), lpgames.solve(scaled, method="logit").policy) < 1e-9


def test_an_irrational_equilibrium_comes_in_floats():
    solution = lpgames.solve(irrational_game(), method="logit")
    assert solution.certificate.scope == "float"
    assert solution.policy[0][()]["2"] == pytest.approx(math.sqrt(0.5), abs=1e-12)
    with pytest.raises(CertificationError, match="may be irrational"):
        lpgames.solve(irrational_game(), method="logit", exact=True)


def test_two_mixing_players_get_fractions_however_long():
    payoffs = np.zeros((3, 2, 2, 2))
    payoffs[0, :, :, 0] = [[0.123456789, 0], [0, 0.987654323]]
    payoffs[1], payoffs[2, :, :, 0] = -payoffs[0], 1
    share = lpgames.solve(table(payoffs)).policy[0][()]["1"]
    assert share == Fraction(987654323, 987654323 + 123456789)


def test_a_lost_path_restarts_from_another_prior(monkeypatch):
    real, calls = logit.follow, itertools.count()
    monkeypatch.setattr(logit, "follow", lambda *path: real(*path) if next(calls) else iter(()))
    game = random_table(1, 4, 4, 4)
    assert largest_gain(game, lpgames.solve(game, method="logit").policy) < 1e-10


def test_three_player_kuhn_poker():
    pytest.importorskip("pyspiel")
    solution = lpgames.solve(game := lpgames.load("openspiel:kuhn_poker(players=3)"))
    assert (solution.exact[1], solution.certificate.nash_conv) == (Fraction(-1, 48), 0)
    rough = lpgames.solve(game, method="cfr", tolerance=0.01)
    assert 0 < rough.certificate.nash_conv <= 0.01


def test_cfr_that_does_not_converge_says_what_it_reached(monkeypatch):
    monkeypatch.setattr("lpgames.families.trees.tasks.many_players._CFR_WORK", 1e6)
    solution = lpgames.solve(game := random_table(0, 5, 5, 5), method="cfr")
    assert "need not converge" in solution.certificate.evidence
    assert 1e-3 < largest_gain(game, solution.policy) <= solution.certificate.nash_conv
    with pytest.raises(CertificationError, match="reached its limit with a gap"):
        lpgames.solve(game, method="cfr", tolerance=1e-9)


def test_pure_equilibria_are_those_of_a_plain_search():
    outcomes = set()
    for seed in range(12):
        game = random_table(seed, 2, 3, 2)
        cells = itertools.product(*game.labels)
        stable = {c for c in cells if lpgames.check(game, [{name: 1} for name in c], tolerance=0)}
        outcomes.add(bool(stable))
        if not stable:
            with pytest.raises(UnsupportedError, match="no pure equilibrium: in each of its 12"):
                lpgames.solve(game, concept="pure")
            assert (
                "mixes at" in lpgames.check(game, lpgames.solve(game), concept="pure").problems[0]
            )
            continue
        listed = lpgames.solve(game, concept="pure", all_equilibria=True).details["equilibria"]
        assert {tuple(min(mix) for mix in one["strategies"]) for one in listed} == stable
        assert list(lpgames.solve(game).values) == max((one["values"] for one in listed), key=sum)
    assert outcomes == {True, False}


@pytest.mark.parametrize("file", ["gambit/doc/2x2x2.nfg", "gambit/contrib/games/2x2x2.efg"])
def test_all_nine_equilibria_are_found_exactly(file, corpus, reference, cli, tmp_path):
    found = cli("solve", corpus / file, "--all", "--json", "--out", tmp_path).json
    assert len(found["equilibria"]) == int(reference("gambit/doc/2x2x2.nfg", "", "", "equilibria"))
    assert (found["scope"], "not proven" in found["evidence"]) == ("exact", True)
    assert cli("verify", corpus / file, tmp_path / "equilibria.csv").status == 0


def test_a_generic_game_has_an_odd_number_of_equilibria():
    for seed, shape in enumerate([(2, 2, 2)] * 8 + [(3, 2, 3), (2, 2, 2, 2)]):
        listed = lpgames.solve(random_table(seed, *shape), all_equilibria=True).details[
            "equilibria"
        ]
        assert len(listed) % 2
        assert not any("continuum" in one for one in listed)


def test_a_continuum_and_an_irrational_entry_are_marked():
    solution = lpgames.solve(irrational_game(), all_equilibria=True)
    assert "There is a continuum" not in solution.certificate.evidence
    assert sum(one["exact"] is None for one in solution.details["equilibria"]) == 1
    flat = lpgames.solve(table(np.zeros((3, 2, 2, 2))), all_equilibria=True)
    assert "There is a continuum" in flat.certificate.evidence
    assert sum("continuum" in one for one in flat.details["equilibria"]) == 3**3 - 2**3


@pytest.mark.parametrize(
    ("shape", "request_", "limit"),
    [
        ((4, 3, 3), {"all_equilibria": True}, "400 supports"),
        ((2,) * 6, {"all_equilibria": True}, "400 supports"),
        ((2500, 2, 2), {"method": "logit"}, "2,500 strategies"),
        ((30, 30, 30), {"concept": "pure", "all_equilibria": True}, "limit is 20,000"),
    ],
)
def test_a_limit_is_met_by_counting(shape, request_, limit):
    with pytest.raises(TooLargeError, match=limit):
        lpgames.solve(table(np.zeros((len(shape), *shape))), **request_)


@pytest.mark.parametrize("request_", [{}, {"all_equilibria": True}, {"concept": "sequential"}])
def test_one_players_huge_stakes_leave_an_irrational_equilibrium_as_it_is(request_):
    """The game of Nau, Canovas and Hansen (2004), whose only equilibrium is irrational."""
    ends = [(3, 0, 2), (1, 0, 0), (0, 2, 0), (0, 1, 0), (0, 1, 0), (0, 3, 0), (1, 0, 0), (2, 0, 3)]
    leaves = (Terminal((first * 10**12, *others)) for first, *others in ends)

    def grown(player):
        if player == 3:
            return [next(leaves)]
        return [Decision(player, ("1", "2"), 1), *grown(player + 1), *grown(player + 1)]

    policy = lpgames.solve(TreeGame(grown(0), ("",) * 3), **request_).policy
    root = 601**0.5
    expected = [(53 - root) / 46, (root - 13) / 24, (root - 23) / 4]
    assert [own[1]["1"] for own in policy] == pytest.approx(expected, abs=1e-9)
