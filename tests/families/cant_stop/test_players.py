"""Advice, evaluation and the judging of claims."""

from dataclasses import astuple

import pandas as pd
import pytest

import lpgames
from lpgames.catalog import CantStop
from lpgames.catalog.rule_of_28 import RuleOf28
from lpgames.errors import InputError, UnsupportedError
from lpgames.families.cant_stop.tasks import advice as cant_stop_advice
from lpgames.families.cant_stop.verify.policies import policy_values

DUEL = CantStop(sides=2, length=1, columns_to_win=2, players=2)
ENDGAME = "2:2,3:3,4:5,5:9,6:9,7:10,8:11,9:7,10:5,11:3,12:2"


class WithoutFastPath(CantStop):
    """A subclass goes to the general solver."""


@pytest.fixture
def nothing_is_listed(monkeypatch):
    """Have small games take the paths of larger ones."""
    monkeypatch.setattr("lpgames.families.cant_stop.solve.play.MOST_LISTED_STATES", 0)


@pytest.mark.parametrize(
    ("game", "position", "roll"),
    [
        (CantStop(2, 2), "3:1", "1,1,2,2"),
        (CantStop(2, 2), "2:0+2,3:1+1", None),
        (CantStop(2, 2), "3:1+1 roll", "2211"),
        (DUEL, "3:1/*2:0+1", None),
    ],
)
def test_advice_matches_the_general_solver(game, position, roll):
    ours = lpgames.advise(game, position=position, roll=roll)
    general = lpgames.advise(WithoutFastPath(*astuple(game)), position=position, roll=roll)
    assert ours.estimate is None
    assert ours.best == general.best
    assert {a.action: a.value for a in ours.actions} == pytest.approx(
        {a.action: a.value for a in general.actions}
    )


def test_advice_in_an_official_endgame(cli):
    advice = cli("advise", "cant-stop", "--from", ENDGAME, "--roll", "1,1,3,4", "--json").json
    assert advice["actions"][0] == {"action": "2+7", "value": pytest.approx(1)}
    assert (advice["then"]["2+7"], advice["estimate"]) == ("stop", None)


@pytest.mark.parametrize(("length", "policy"), [(3, "fitted"), (4, "rule-of-28")])
def test_advice_past_the_limit_is_a_labelled_estimate(monkeypatch, length, policy):
    monkeypatch.setattr(cant_stop_advice, "GAMES_ALONE", 2000)
    monkeypatch.setattr(cant_stop_advice, "GAMES_WITH_RIVALS", 20)
    advice = lpgames.advise(CantStop(length=length), position="2:0+3,3:0+5,11:0+4")
    assert advice.details["policy"] == policy
    assert ("rule of 28" in str(advice)) == (policy == "rule-of-28")
    assert advice.best == "stop"
    assert "past the limit" in advice.estimate
    assert lpgames.advise(CantStop(length=length), position="2:2", roll="1166").best == "2+12"
    won = f"2:{length},3:{length + 2},12:{length - 1}+1/7:5"
    duel = lpgames.advise(CantStop(length=length, players=2), position=won)
    assert duel.actions[0][:2] == ("stop", 1)
    assert duel.estimate


@pytest.mark.parametrize(
    ("position", "roll", "cause"),
    [("2:3", "1111", "bust"), ("start", None, "--roll"), ("start", "1237", "not possible")],
)
def test_advice_needs_a_choice(position, roll, cause):
    with pytest.raises(InputError, match=cause):
        lpgames.advise(CantStop(), position=position, roll=roll)


def test_the_rule_of_28_on_the_official_board():
    played = lpgames.evaluate(CantStop(), "rule-of-28", games=40_000, seed=1)
    assert played.estimate
    assert played.values[0] == pytest.approx(10.83, abs=0.08)
    assert played.standard_error == pytest.approx(0.017, abs=0.002)


@pytest.mark.parametrize("ties", ["random", "lowest"])
@pytest.mark.parametrize("position", [None, "4:1+1,5:0+1"])
def test_the_compiled_rule_plays_as_the_readable_one(ties, position, nothing_is_listed):
    game, tuned = CantStop(3, 1, step=1), {"threshold": 12, "marker": 1, "ties": ties}
    exact, played = (
        lpgames.evaluate(game, "rule-of-28", parameters=tuned, position=position, games=games)
        for games in (None, 60_000)
    )
    assert not exact.estimate
    assert played.values[0] == pytest.approx(exact.values[0], abs=4 * played.standard_error)


@pytest.mark.parametrize("game", [CantStop(2, 2), DUEL])
def test_following_a_policy_matches_a_linear_solve(game):
    def evenly(state):
        count = len(state.moves) or 2
        return [1 / count] * count

    expected = lpgames.evaluate(game, "uniform").values
    assert policy_values(game, game.start(), evenly) == pytest.approx(expected)


def test_a_policy_on_a_middling_board_is_valued_exactly(nothing_is_listed):
    game = CantStop(3, 1, step=1)
    solution, rule = lpgames.solve(game), RuleOf28(game, threshold=15, ties="lowest")
    best = lpgames.evaluate(game, solution.policy)
    assert best.values == pytest.approx(solution.values, abs=1e-9)
    found, played = lpgames.evaluate(game, rule), lpgames.evaluate(game, rule, games=100_000)
    assert found.values[0] == pytest.approx(played.values[0], abs=4 * played.standard_error)
    assert found.losses[0] == pytest.approx(found.values[0] - solution.values[0])


def test_a_policy_that_never_banks_is_reported(nothing_is_listed, monkeypatch):
    with pytest.raises(UnsupportedError, match="never ends"):
        lpgames.evaluate(CantStop(2, 2), lambda state: state.moves[0] if state.moves else "roll")
    monkeypatch.setattr("lpgames.families.cant_stop.tasks.evaluation._SPARE_ROLLS", 0)
    stubborn = RuleOf28(CantStop(columns_to_win=4), threshold=10_000)
    with pytest.raises(UnsupportedError, match="never to end"):
        lpgames.evaluate(stubborn.game, stubborn, games=10)


@pytest.mark.parametrize("listed", [True, False], ids=["every decision", "first turn"])
@pytest.mark.parametrize(
    "game",
    [
        ["-p", "sides=2", "-p", "length=1"],
        ["-p", "sides=2", "-p", "length=2", "--from", "3:1+1,4:1"],
        ["-p", "sides=2", "-p", "length=1", "-p", "players=2", "-p", "columns_to_win=2"],
    ],
)
def test_verify_accepts_what_solve_writes_and_no_less(cli, tmp_path, game, listed, request):
    if not listed:
        request.getfixturevalue("nothing_is_listed")
    assert cli("solve", "cant-stop", *game, "--out", tmp_path).status == 0
    strategy, values, changed = (tmp_path / f"{n}.csv" for n in ("strategy", "values", "changed"))
    assert cli("verify", "cant-stop", *game, strategy, values, "--json").json["problems"] == []

    def problems(table):
        table.to_csv(changed, index=False)
        outcome = cli("verify", "cant-stop", *game, changed, "--json")
        assert outcome.status == 1
        return " ".join(outcome.json["problems"])

    rows = pd.read_csv(strategy)
    assert "playing 'roll'" in problems(rows.replace({"action": {"roll": "stop"}}))
    assert "missing" in problems(rows[rows["action"] != "stop"])
    assert "unknown action" in problems(rows.replace({"action": {"stop": "hold"}}))
    rows = pd.read_csv(values)
    rows.loc[1, "value"] += 1e-3
    assert "error of 0.001" in problems(rows)
    rows.loc[1, "state"] = "99:1"
    assert "no state" in problems(rows)


def test_only_a_whole_strategy_or_a_first_turn_passes(nothing_is_listed):
    game = CantStop(3, 1, 0, 4)
    play = lpgames.solve(game).policy[0].play
    whole = {state: {play.best(state): 1} for state in play._every_decision()}
    first = {state: row for state, row in whole.items() if game.anchor(state) == game.start()}
    last_turn = next(
        game.bank(state)
        for state in play.decisions
        if play.best(state) == "stop" and game.winner(game.bank(state)) is None
    )
    cut = {state: row for state, row in whole.items() if game.anchor(state) != last_turn}
    whole, first, cut = (lpgames.check(game, [strategy]) for strategy in (whole, first, cut))
    assert (whole.ok, whole.summary()["complete"]) == (True, True)
    assert (first.ok, first.problems, first.summary()["complete"]) == (False, (), False)
    assert "INCOMPLETE" in str(first).splitlines()[1]
    assert cut.problems == (
        f"Player 1's whole turn from {game.state_name(last_turn)!r} is missing.",
    )


def test_a_value_must_be_within_a_very_fine_tolerance(cli, tmp_path):
    board = ("-p", "sides=2", "-p", "length=1", "--tolerance", "1e-11")
    for error, status in ((0, 0), (5e-11, 1)):
        (path := tmp_path / "values.csv").write_text(f'state,value\n"3:3,4:1",{16 / 11 + error}\n')
        assert cli("verify", "cant-stop", *board, path).status == status


def test_a_solved_policy_passes_check_on_a_large_board():
    game = CantStop(3, 3)
    solution = lpgames.solve(game)
    verdict = lpgames.check(game, solution.policy)
    assert verdict.ok
    assert verdict.values == solution.values
    assert not lpgames.check(game, solution.policy, tolerance=1e-9)


def test_a_function_that_is_named_optimal_is_valued_as_it_plays():
    def optimal(state):
        return game.turn(state).actions[0]

    game = CantStop(2, 2)
    named = lpgames.evaluate(game, optimal)
    assert named.values == lpgames.evaluate(game, lambda state: optimal(state)).values
    assert named.losses[0] > 0
