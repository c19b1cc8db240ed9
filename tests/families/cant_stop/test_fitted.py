"""The fitted policy: its exact turn, its advice, its evaluation and its weights."""

import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lpgames
from lpgames.catalog import CantStop
from lpgames.catalog.cant_stop_moves import Position, advance, offers
from lpgames.errors import InputError, UnsupportedError
from lpgames.families.cant_stop.solve.fitted import network, samples, training
from lpgames.families.cant_stop.solve.fitted.policy import FittedPolicy
from lpgames.families.cant_stop.solve.turn_graph import placements
from lpgames.families.cant_stop.tasks import advice as advising
from lpgames.studies import cant_stop_play

ALONE, DUEL = CantStop(), CantStop(players=2)
HEIGHTS = np.array(ALONE.heights)
REPORTS = Path(__file__).parents[3] / "reports"


def position(*rooms):
    return Position(tuple(tuple((HEIGHTS - steps).tolist()) for steps in rooms))


def fitted_cost(game, after, player):
    """Run the network in plain numpy, on a board that the readable rules made."""
    if game.winner(after) is not None:
        return 0.0
    rows = [HEIGHTS - after.banked[player], (HEIGHTS - after.banked[player - 1]) * (game == DUEL)]
    ways = network.shipped(game.players)(np.array([rows, np.flip(rows, axis=1)])).astype(float)
    odds = np.sqrt((ways if game == ALONE else ways / (1 - ways)).prod())
    return odds if game == ALONE else odds / (1 + odds)


@pytest.mark.parametrize(
    ("game", "start"),
    [
        (ALONE, position([1, 0, 2, 1, 3, 4, 1, 2, 1, 1, 2])),
        (ALONE, position([3, 2, 1, 1, 0, 0, 2, 1, 1, 3, 1])),
        (DUEL, position([1, 0, 2, 9, 1, 3, 11, 1, 2, 1, 1], [2, 5, 1, 0, 2, 1, 0, 3, 1, 1, 1])),
    ],
)
def test_a_turn_is_solved_as_the_readable_rules_have_it(game, start):
    anchors = [start._replace(player=player) for player in range(game.players)]
    turns = [FittedPolicy(game).turn(anchor) for anchor in anchors]
    for anchor, turn, following in zip(anchors, turns, turns[::-1], strict=True):
        bust = 1 + turn.roll(()) if game == ALONE else 1 - following.roll(())

        @cache
        def rolling(markers, anchor=anchor, bust=bust):
            return sum(
                chance * min((best(advance(markers, move)) for move in moves), default=bust)
                for moves, chance in offers(game.remaining(anchor), markers)
            )

        @cache
        def best(markers, anchor=anchor, turn=turn):
            stop = fitted_cost(game, game.bank(anchor._replace(markers=markers)), anchor.player)
            assert turn.stop(markers) == pytest.approx(stop, abs=1e-5)
            assert turn.roll(markers) == pytest.approx(rolling(markers), abs=1e-5)
            return min(stop, rolling(markers))

        assert turn.roll(()) == pytest.approx(rolling(()), abs=1e-5)


@pytest.mark.parametrize("game", [ALONE, DUEL])
def test_a_turn_has_the_same_values_without_numba(game):
    random = np.random.default_rng(0)
    for _ in range(4):
        start = position(*samples.random_board(game.players, random)[: game.players])
        compiled, plain = (FittedPolicy(game, compiled=way).turn(start) for way in (True, False))
        for markers in placements(game.remaining(start))[::37]:
            assert plain.roll(markers) == compiled.roll(markers)


def test_the_opening_is_advised_by_the_fit(cli):
    advice = cli("advise", "cant-stop", "--roll", "3,4,5,6", "--json").json
    values = {row["action"]: row["value"] for row in advice["actions"]}
    assert list(values) == ["8+10", "9+9", "7+11"]
    assert values["9+9"] - values["8+10"] == pytest.approx(0.08, abs=0.01)
    assert f"{advice['standard_error']} turns" in advice["estimate"]
    mirrored = lpgames.advise(ALONE, roll="1234").actions
    assert [a.action for a in mirrored] == ["4+6", "5+5", "3+7"]
    assert [a.value for a in mirrored] == pytest.approx(list(values.values()), abs=1e-5)


@pytest.mark.parametrize("game", [ALONE, DUEL])
def test_the_opening_has_a_clear_best_move(game):
    assert lpgames.advise(game, roll="3456").contenders == ["8+10"]


@pytest.mark.parametrize("game", [ALONE, DUEL, CantStop(length=4), CantStop(length=4, players=2)])
def test_moves_that_mirror_each_other_are_too_close_to_call(game, monkeypatch):
    monkeypatch.setattr(advising, "GAMES_ALONE", 2000)
    monkeypatch.setattr(advising, "GAMES_WITH_RIVALS", 20)
    text = f"6:0+1,7:{game.heights[5]},8:0+1" + "/start" * (game.players - 1)
    advice = lpgames.advise(game, position=text, roll="1166")
    assert sorted(advice.contenders) == ["12", "2"]
    assert str(advice).startswith("Too close to call")


def test_a_certain_win_is_never_too_close_to_call():
    advice = lpgames.advise(DUEL, position="2:3,3:5,7:12+1/6:3")
    assert advice.actions[1].value > 0.999
    assert advice.contenders == ["stop"]


def test_the_step_after_a_move_may_be_too_close_to_call(monkeypatch):
    assert lpgames.advise(ALONE, roll="3456").notes[-1] == "After 8+10, roll."
    monkeypatch.setattr(advising, "FITTED_NOISE_ALONE", 1)
    notes = lpgames.advise(ALONE, roll="3456").notes
    assert notes[-1] == "After 8+10, roll or stop: too close to call."


@pytest.mark.parametrize("players", [1, 2])
def test_advice_loads_no_slow_library_that_it_does_not_need(players):
    script = (
        "import atexit, sys; from lpgames.cli.app import main;"
        "atexit.register(lambda: print({'pandas', 'zarr', 'scipy', 'numba'} & set(sys.modules)));"
        f"main(['advise', 'cant-stop', '--roll', '3456', '-p', 'players={players}'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8")
    assert "8+10" in printed
    assert printed.endswith("set()\n")


def test_a_duel_is_played_against_the_rival():
    """Markers that are banked against a slow rival are risked against one near a win."""
    mine = "2:0+2,5:2+2,9:1+3"
    assert lpgames.advise(DUEL, position=f"{mine}/start").best == "stop"
    assert lpgames.advise(DUEL, position=f"{mine}/3:5,11:5,5:8,6:10,7:12,8:10,9:8").best == "roll"


def test_more_players_get_a_duel_with_the_leader_and_are_told():
    leader, mine = "6:9,7:10,8:8", "7:4+2,5:0+1,9:0+1"
    duel = lpgames.advise(DUEL, position=f"{mine}/{leader}")
    for text in (f"{mine}/4:1/{leader}", f"{leader}/4:1/*{mine}"):
        advice = lpgames.advise(CantStop(players=3), position=text)
        assert dict(a[:2] for a in advice.actions) == pytest.approx(
            dict(a[:2] for a in duel.actions), abs=1e-5
        )
        assert "leading rival" in advice.estimate


@pytest.mark.parametrize(
    "game", [CantStop(length=4), CantStop(sides=7), CantStop(columns_to_win=2)]
)
def test_another_board_is_refused(game):
    with pytest.raises(UnsupportedError, match="Use optimal or rule-of-28"):
        lpgames.evaluate(game, "fitted")


def test_a_shorter_board_is_played_nearly_as_well_as_by_the_exact_solver():
    played = lpgames.evaluate(CantStop(length=1), "fitted", games=40)
    assert played.values[0] == pytest.approx(3.94971, abs=0.01)
    assert 30 * played.standard_error < played.details["counted_standard_error"]


@pytest.mark.parametrize(
    ("game", "policies", "start"),
    [
        (ALONE, ["fitted"], position([1, 2, 1, 1, 0, 0, 1, 1, 1, 2, 1])),
        (
            DUEL,
            ["solitaire", "uniform"],
            position([1, 1, 1, 0, 0, 13, 11, 1, 1, 2, 1], [1, 1, 1, 9, 11, 0, 0, 1, 1, 1, 1]),
        ),
    ],
)
def test_taking_out_the_luck_leaves_the_mean(game, policies, start):
    exact = lpgames.evaluate(game, policies, position=start)
    played = lpgames.evaluate(game, policies, position=start, games=300)
    assert not exact.estimate
    assert played.values == pytest.approx(exact.values, abs=4 * played.standard_error + 1e-5)
    assert played.standard_error < played.details["counted_standard_error"]


def test_a_held_out_endgame_is_as_reported():
    [found] = cant_stop_play.endgame_table(["two columns closed"], 1, 200).to_dict("records")
    listed = pd.read_csv(REPORTS / "cant-stop-endgames.csv").set_index("position")
    assert found["error of the estimate"] == pytest.approx(
        listed.loc[found["position"], "error of the estimate"], abs=2e-4
    )
    assert abs(found["loss"]) < 0.005


def test_the_reports_bear_out_what_advice_quotes():
    policies = pd.read_csv(REPORTS / "cant-stop-policies.csv").query("policy == 'fitted'")
    alone, mirror = policies.iloc[0], policies.iloc[-1]
    assert alone["95% to"] <= 6.725
    for players, row in ((1, alone), (2, mirror)):
        spread = row["standard error"] * row["games"] ** 0.5
        assert advising.FITTED_ERRORS[players][0] == pytest.approx(spread, rel=0.15)
    for name in ("endgames", "duels"):
        assert pd.read_csv(REPORTS / f"cant-stop-{name}.csv")["loss"].abs().max() <= 0.005


def test_a_duel_is_reported_with_the_loss_of_the_policy_in_its_seat(monkeypatch):
    start = position([1, 1, 1, 0, 0, 13, 11, 1, 1, 2, 1], [1, 1, 1, 9, 11, 0, 0, 1, 1, 1, 1])
    solution = lpgames.solve(DUEL, position=start)
    monkeypatch.setattr(cant_stop_play, "solve", lambda game, position: solution)

    def timid(state):
        return state.moves[-1] if state.moves else "stop"

    monkeypatch.setattr(FittedPolicy, "__call__", lambda self, state: timid(state))
    first, second = cant_stop_play.duel_table({"": (DUEL, DUEL.state_name(start))}).itertuples()
    played = lpgames.evaluate(DUEL, [timid, solution.policy[1]], position=start)
    assert first.loss == pytest.approx(first.exact - played.values[0], abs=2e-6)
    assert first.loss > 1e-3
    assert first.exact + second.exact == pytest.approx(1, abs=2e-6)


def test_the_policies_meet_in_a_match(cli):
    board = ("-p", "players=2", "-p", "length=1", "-p", "step=1", "--json")
    assert cli("match", "cant-stop", "fitted", "uniform", "--games", "20", *board).json["wins"] > 14
    assert cli("show", "cant-stop", *board).json["policies"] == [
        "fitted",
        "solitaire",
        "rule-of-28",
    ]


def test_the_weights_are_small_and_versioned(tmp_path, monkeypatch):
    assert sum((network.FOLDER / name).stat().st_size for name in network.FILES.values()) < 1e6
    shipped = network.shipped(1)
    monkeypatch.setattr(network, "FORMAT_VERSION", 2)
    shipped.save(tmp_path, seed=0)
    monkeypatch.undo()
    with pytest.raises(InputError, match="format version 2"):
        network.load(1, tmp_path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not an archive",
        lambda data: data[: len(data) // 2],
        lambda data: data[:5000] + bytes(100) + data[5100:],
        lambda data: data.replace(b"first.npy", b"other.npy"),
    ],
)
def test_damaged_weights_are_named(tmp_path, damage):
    name = network.FILES[1]
    (tmp_path / name).write_bytes(damage((network.FOLDER / name).read_bytes()))
    with pytest.raises(InputError, match=r"solitaire\.npz are missing or damaged"):
        network.load(1, tmp_path)


@pytest.mark.filterwarnings("ignore:Got `batch_size`")
def test_the_command_refits_from_its_seed_and_never_to_a_held_out_board(cli, tmp_path, monkeypatch):
    pytest.importorskip("sklearn")
    small = {"ROUNDS": {1: (8, 8), 2: (6, 6)}, "_PRIOR_BOARDS": 100, "_EXACT_TABLES": 1}
    for name, value in (small | {"_TYPICAL_BOARDS": 50, "_EPOCHS": 1, "_LAST_EPOCHS": 1}).items():
        monkeypatch.setattr(training, name, value)
    monkeypatch.setattr(samples, "_TABLE_BOARDS", 4)

    def refit(seed):
        assert cli("fit", "--seed", seed, "--out", tmp_path).status == 0
        return [network.load(players, tmp_path).first for players in (1, 2)]

    def spoilt(boards, costs):
        return samples.Samples(boards, np.where(samples.is_held_out(boards), 9, costs))

    first, other = refit(1), refit(2)
    monkeypatch.setattr(training, "Samples", spoilt)
    monkeypatch.setattr(training, "self_play", lambda *given: spoilt(*samples.self_play(*given)))
    assert all(map(np.array_equal, first, refit(1)))
    assert not any(map(np.array_equal, first, other))
