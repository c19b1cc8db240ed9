"""`solve` and `check` on the games that are proven by search."""

from dataclasses import replace

import pytest

from lpgames import CertificationError, Terminal, check, solve
from lpgames.catalog import Checkers, Kalah, Othello, TicTacToe
from lpgames.core.census import take_census
from lpgames.core.claims import Claim
from lpgames.errors import TooLargeError
from lpgames.families.boards.solve import kalah, prover
from lpgames.families.boards.verify import moves


@pytest.mark.parametrize(
    ("game", "key"),
    [
        *((Kalah(seeds=seeds), ("kalah", f"seeds={seeds}")) for seeds in (1, 2, 3)),
        (Kalah(seeds=2, empty_capture=False), ("kalah", "seeds=2 empty_capture=false")),
        (Othello(size=4), ("othello", "size=4", "", "value (empty squares count for nobody)")),
    ],
    ids=str,
)
def test_known_values(game, key, reference):
    solution, value = solve(game), int(reference(*key))
    assert solution.exact == (value, -value)
    assert solution.certificate.bounds == (value, value)


@pytest.mark.parametrize("game", [Kalah(seeds=1), Kalah(seeds=2), Othello(size=4)], ids=str)
def test_cross_check(game):
    solution = solve(game, cross_check=True)
    assert list(solution.cross_check.values()) == [solution.values[0]] * 2


def test_the_policy_gets_the_value_off_its_line_too():
    game = Kalah(pits=4, seeds=3)
    solution, state = solve(game), game.start()
    while not isinstance(turn := game.turn(state), Terminal):
        (action,) = turn.actions[:1] if turn.player else solution.policy[0][state]
        state = game.play(state, action)
    assert turn.payoffs[0] >= solution.values[0]
    verdict = check(game, solution.policy, partial=True)
    assert (verdict.ok, verdict.complete) == (True, False)


def test_a_losing_move_and_a_wrong_value_fail():
    game = Kalah(seeds=1)
    policy, state = [{}, {}], game.start()
    while not isinstance(turn := game.turn(state), Terminal):
        policy[turn.player][state] = {turn.actions[0]: 1}
        state = game.play(state, turn.actions[0])
    assert "against best play" in check(game, policy).problems[0]
    name = game.state_name(game.start())
    assert check(game, Claim(values={name: 2})).ok
    assert "is 2, not 3" in check(game, Claim(values={name: 3})).problems[0]
    assert not check(game, Claim(values={"nowhere": 2})).ok


def test_a_lone_strategy_must_answer_every_reply():
    game = Kalah(seeds=1)
    line = dict(solve(game).policy[0])
    assert not check(game, Claim({0: line})).ok


def test_verify_accepts_what_solve_writes(cli, tmp_path):
    game = ("othello", "-p", "size=4", "--from", "b1")
    assert cli("solve", *game, "--out", tmp_path).status == 0
    verdict = cli("verify", *game, tmp_path / "strategy.csv", "--partial", "--json").json
    assert (verdict["ok"], verdict["values"]) == (True, [-8, 8])
    outcome = cli("verify", *game, tmp_path / "strategy.csv")
    assert (outcome.status, outcome.out.partition("\n")[0]) == (3, "Passed in part")


@pytest.mark.parametrize("game", [Checkers(), Othello(), Othello(size=6), Kalah(seeds=5)], ids=str)
def test_a_game_out_of_reach_is_refused(game):
    with pytest.raises(TooLargeError, match="lpgames search"):
        solve(game)


def test_running_out_of_time_is_no_answer(monkeypatch):
    monkeypatch.setattr(prover, "LONGEST_PROOF", 1e-6)
    with pytest.raises(CertificationError, match="No proof"):
        solve(Kalah())


def test_an_engine_that_misreads_a_capture_is_caught(monkeypatch):
    honest = kalah.engine
    monkeypatch.setattr(
        kalah, "engine", lambda game, *given: honest(replace(game, empty_capture=False), *given)
    )
    with pytest.raises(CertificationError, match=r"its line leads to|failed its check"):
        solve(Kalah(seeds=2))


def test_a_replay_that_misreads_a_capture_is_at_odds_with_the_search(monkeypatch):
    monkeypatch.setattr(
        "lpgames.families.boards.family.replay_line",
        lambda game, *given: moves.replay_line(replace(game, empty_capture=False), *given),
    )
    with pytest.raises(CertificationError, match="failed its check"):
        solve(Kalah(seeds=2))


def test_a_second_search_that_disagrees_fails_the_cross_check(monkeypatch):
    honest = prover.run_search

    def off_by_two(game, state, settings, compiled):
        found = honest(game, state, settings, compiled)
        return replace(found, value=found.value + 2) if settings.heuristic else found

    monkeypatch.setattr(prover, "run_search", off_by_two)
    with pytest.raises(CertificationError, match="alpha-beta 2; plain-rules 4"):
        solve(Kalah(seeds=1), cross_check=True)


@pytest.mark.parametrize("game", [TicTacToe(), Kalah(pits=2, seeds=3), Othello(size=4)], ids=str)
def test_the_declared_traits_are_true(game):
    census, traits = take_census(game, most_moves=200_000), game.traits
    assert census.finished
    found = (bool(census.information_sets), census.simultaneous, census.repeats)
    assert (traits.hidden, traits.simultaneous, traits.cyclic) == found
    assert traits.states in (0, census.positions)
