"""Logit equilibria, their fit to counts, and their verifier."""

import math

import numpy as np
import pandas as pd
import pytest

import lpgames
from lpgames.catalog import OneCardPoker
from lpgames.catalog.table import as_table
from lpgames.catalog.tree import TreeGame
from lpgames.errors import CertificationError, InputError, TooLargeError, UnsupportedError
from lpgames.game import Decision, Terminal

PENNIES = [[(4, 0), (0, 1)], [(0, 1), (1, 0)]]


def qre(game, **request):
    return lpgames.solve(game, concept="qre", **request)


def first_shares(solution):
    return [next(iter(own[()].values())) for own in solution.policy]


@pytest.mark.parametrize(
    ("file", "rationality"),
    [("gambit/tests/test_games/const_sum_game.nfg", 2), ("gambit/contrib/games/5x4x3.nfg", 1)],
)
def test_gambits_figures(file, rationality, corpus, reference):
    known = reference(file, f"concept=qre rationality={rationality}", "", "first strategies")
    solution = qre(lpgames.load(corpus / file), rationality=rationality)
    assert first_shares(solution) == pytest.approx(list(map(float, known.split())), abs=1e-6)


def test_the_agent_form_replies_to_noisy_later_play(cases):
    policy = qre(lpgames.load(cases / "equilibria" / "threat.efg"), rationality=1.5).policy
    fight = 1 / (1 + math.exp(1.5 * 2))
    assert policy[1][1]["fight"] == pytest.approx(fight, abs=1e-13)
    assert policy[0][1]["out"] == pytest.approx(
        1 / (1 + math.exp(1.5 * (1 - 2 * fight))), abs=1e-13
    )


def test_the_branch_runs_from_even_play_to_nash():
    assert first_shares(qre(PENNIES, rationality=0)) == [0.5, 0.5]
    assert first_shares(qre(PENNIES, rationality=1e6)) == pytest.approx([0.5, 0.2], abs=1e-5)
    with pytest.raises(CertificationError, match="lack the digits"):
        qre(PENNIES, rationality=1e20)


@pytest.mark.parametrize("rationality", [2, 5])
def test_the_branch_goes_straight_through_a_fork(rationality):
    coordination = [[(1, 1), (0, 0)], [(0, 0), (1, 1)]]
    assert first_shares(qre(coordination, rationality=rationality)) == pytest.approx([0.5, 0.5])


def test_the_fit_to_ochs_data_is_saved_drawn_and_verified(cases, cli, reference, tmp_path):
    game, counts = (cases / "equilibria" / name for name in ("ochs.csv", "ochs-counts.csv"))
    files = "--out", tmp_path / "run", "--plot", tmp_path / "branch.svg"
    found = cli("solve", game, "--concept", "qre", "--fit", counts, "--json", *files).json
    known = reference("ochs.csv", "concept=qre fit=ochs-counts.csv", "", "rationality")
    assert found["rationality"] == pytest.approx(float(known), abs=1e-5)
    assert found["log_likelihood"] == pytest.approx(-174.764532, abs=1e-6)
    assert cli("verify", tmp_path / "run", "--json").json["rationality"] == found["rationality"]
    assert cli("verify", tmp_path / "run").status == 0
    assert cli("verify", tmp_path / "run", "--rationality", 2).status == 1


def test_a_fit_recovers_the_rationality_behind_the_counts():
    policy = qre(game := OneCardPoker(), rationality=3).policy
    counts = [
        {at: {a: 500 * p for a, p in mix.items()} for at, mix in own.items()} for own in policy
    ]
    assert qre(game, fit=counts).details["rationality"] == pytest.approx(3, rel=1e-5)
    frame = pd.DataFrame({"player": [1, 1], "action": [1, 2], "count": [3, 9]})
    assert qre(PENNIES, fit=frame).details["rationality"] == 0


@pytest.mark.parametrize("rationality", [0.5, 40, 3000])
@pytest.mark.parametrize("game", [PENNIES, OneCardPoker()], ids=["table", "tree"])
def test_rounding_passes_and_a_planted_error_fails(game, rationality):
    frame = qre(game, rationality=rationality).to_frame()[
        ["player", "infoset", "action", "probability"]
    ]
    frame = frame.round(6)
    assert lpgames.check(game, frame, concept="qre", rationality=rationality).ok
    frame.loc[[0, 1], "probability"] = 0.99 * frame.loc[[0, 1], "probability"] + [0, 0.01]
    verdict = lpgames.check(game, frame, concept="qre", rationality=rationality)
    assert "but the logit response is" in verdict.problems[0]


def test_the_figure_has_a_line_an_action_and_passes_the_answer():
    solution = qre(PENNIES, rationality=2)
    line = solution.plot().axes[0].lines[0]
    assert np.interp(2, *line.get_data()) == pytest.approx(first_shares(solution)[0], abs=1e-3)
    assert solution.to_frame("branch")["rationality"].max() == pytest.approx(2)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({}, "needs one of --rationality and --fit"),
        ({"rationality": 1, "fit": ([1, 2], [3, 4])}, "needs one of"),
        ({"rationality": -1}, "from 0 to"),
        ({"rationality": math.nan}, "from 0 to"),
        ({"fit": ([0, 0], [0, 0])}, "nothing to fit"),
        ({"fit": ([1, -2], [3, 4])}, "count of '2' must be a number"),
        ({"fit": ({"up": 3}, {"1": 4})}, "unknown action 'up'"),
        ({"fit": pd.DataFrame({"player": [1], "action": [1], "n": [3]})}, "player,action,count"),
    ],
)
def test_bad_requests(request_, message):
    with pytest.raises(InputError, match=message):
        qre(PENNIES, **request_)


def test_counts_with_no_noise_have_no_finite_fit():
    with pytest.raises(UnsupportedError, match="No finite rationality"):
        qre([[(3, 3), (0, 5)], [(5, 0), (1, 1)]], fit=([0, 9], [0, 9]))


@pytest.mark.parametrize("as_tree", [False, True])
def test_what_a_player_gets_whatever_they_do_excuses_no_misfit(as_tree):
    def pennies(bonus):
        cells = [(bonus + 4, 0), (0, 1), (bonus, 1), (1, 0)]
        if not as_tree:
            return [cells[:2], cells[2:]]
        first, second = (Decision(player, ("1", "2"), 1) for player in (0, 1))
        ends = list(map(Terminal, cells))
        return TreeGame([first, second, *ends[:2], second, *ends[2:]], ("", ""))

    def claim(up):
        left = 1 / (1 + np.exp(2 * (2 * up - 1)))
        return [{1 if as_tree else (): {"1": p, "2": 1 - p}} for p in (up, left)]

    request = {"concept": "qre", "rationality": 2}
    (mix,) = lpgames.solve(pennies(10**8), **request).policy[0].values()
    assert mix["1"] == pytest.approx(0.7190427806, abs=1e-7)
    assert lpgames.check(pennies(10**8), claim(0.719043), **request).ok
    assert "logit response" in lpgames.check(pennies(10**8), claim(0.72), **request).problems[0]


def test_a_large_general_sum_table_is_refused_without_fractions():
    table = as_table(tuple(np.random.default_rng(0).random((2, 1300, 1300))))
    with pytest.raises(TooLargeError, match="2,500 strategies"):
        lpgames.solve(table, concept="qre", rationality=1)
    assert "fractions" not in vars(table)
