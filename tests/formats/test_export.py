"""Exported games keep their value, here and in HiGHS."""

import itertools
import re
from fractions import Fraction

import highspy
import numpy as np
import pytest

import lpgames
from lpgames.catalog import BearOff, Goofspiel, OneCardPoker, ShutTheBox
from lpgames.catalog.table import TableGame
from lpgames.catalog.transitions import Transition, TransitionGame

# Two steps of costs, the second at half price: 4 + 2/2 beats 6.
ERRANDS = TransitionGame(
    [
        Transition("home", "walk", "shop", 1, 4),
        Transition("home", "ride", "end", 1, 6),
        Transition("shop", "pay", "end", 1, 2),
    ],
    discount=Fraction(1, 2),
    objective="min",
)


@pytest.mark.parametrize(
    ("game", "value"),
    [
        (OneCardPoker(cards=4), -1 / 24),
        ([[3, -1], [-2, 1]], 1 / 7),
        ([[(3, 7), (-1, 11)], [(-2, 12), (1, 9)]], 1 / 7),
        (ERRANDS, -5),
    ],
    ids=["poker", "table", "constant sum", "one player"],
)
def test_highs_solves_our_program_to_the_games_value(tmp_path, game, value):
    lpgames.export(game, path := tmp_path / "game.mps")
    highs = highspy.Highs()
    highs.silent()
    assert highs.readModel(str(path)) == highspy.HighsStatus.kOk
    highs.run()
    assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    assert highs.getObjectiveValue() == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "flags", "size"),
    [
        ("a.efg", [], "58 nodes, 12 information sets"),
        ("a.nfg", [], "27 x 64"),
        ("a.NFG", ["--full", "--outcomes"], "64 x 64"),
    ],
)
def test_kuhn_poker_keeps_its_value(cli, tmp_path, name, flags, size):
    assert cli("export", "one-card-poker", tmp_path / name, "-p", "cards=3", *flags).status == 0
    outcome = cli("solve", tmp_path / name, "--exact", "--json")
    assert outcome.json["exact"] == ["-1/18", "1/18"]
    assert size in outcome.err


def test_simultaneous_moves_stay_hidden_in_a_tree(tmp_path):
    lpgames.export([[3, -1], [-2, 1]], tmp_path / "a.efg")
    assert lpgames.solve(lpgames.load(tmp_path / "a.efg")).exact[0] == Fraction(1, 7)


@pytest.mark.parametrize(
    ("game", "arguments", "message"),
    [
        ("one-card-poker", ["a.csv"], ".efg, .nfg or .mps"),
        ("one-card-poker", ["a.efg", "--full"], "only to an .nfg"),
        ("one-card-poker", ["a.nfg", "-p", "cards=13"], "limit"),
        ("one-card-poker", ["a.efg", "-p", "cards=100000"], "limit"),
        ("checkers", ["a.efg"], "limit"),
        ("trust.efg", ["a.mps"], "constant sum"),
        ("idle-loop.csv", ["a.efg"], "no finite tree"),
    ],
)
def test_refusals_leave_the_old_file(cli, cases, tmp_path, game, arguments, message):
    (old := tmp_path / arguments[0]).write_text("old")
    outcome = cli("export", cases / game if "." in game else game, old, *arguments[1:])
    assert (outcome.status, message in outcome.err) == (2, True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("command", ["table", "table --deals 1 1", "export"])
@pytest.mark.parametrize("objective", ["min", "max"])
def test_the_commands_say_when_they_negate_costs(cli, tmp_path, command, objective):
    (game := tmp_path / "duel.csv").write_text(
        "state,row_action,column_action,next_state,probability,reward\nstart,a,b,end,1,7\n"
    )
    name, *rest = command.split()
    written = tmp_path / ("a.nfg" if name == "export" else "a.csv")
    rest += [written] if name == "export" else ["--out", written]
    outcome = cli(name, game, *rest, "-p", f"objective={objective}")
    assert outcome.err.count("negative payoffs") == (objective == "min")
    last = written.read_text().split("\n")[-2]
    first_payoff = last.split()[0] if name == "export" else last.split(",")[-1]
    assert float(first_payoff) == (-7 if objective == "min" else 7)


@pytest.mark.parametrize("name", ["a.efg", "a.nfg"])
def test_labels_are_plain_enough_for_gambit_and_come_back(tmp_path, name):
    labels = (("café", "ends\\", " two  spaces "), ("tab\t", '<U+00E9> "🎲"'))
    lpgames.export(TableGame(np.zeros((2, 3, 2)), labels, "Née", ("Zoë", "B")), tmp_path / name)
    text = (tmp_path / name).read_text()
    assert re.fullmatch(r"[ -~\n]*", text)
    assert "\\" not in text.replace('\\"', "")
    assert "  " not in text
    again = lpgames.load(tmp_path / name)
    assert (again.title, again.player_names) == ("Née", ("Zoë", "B"))
    assert lpgames.normal_form(again).table.labels == labels


def test_a_players_information_sets_have_different_labels(tmp_path):
    lpgames.export(Goofspiel(cards=3), tmp_path / "a.efg")
    tree = lpgames.load(tmp_path / "a.efg")
    labels = [(player, label) for (player, _), label in tree.infoset_labels.items()]
    assert len(set(labels)) == len(labels) > 100
    assert len(tree.nodes) == Goofspiel(cards=3).traits.nodes


@pytest.mark.parametrize(
    ("game", "name"),
    [
        (OneCardPoker(cards=1000), "a.efg"),
        (OneCardPoker(cards=1000), "a.mps"),
        (OneCardPoker(cards=300), "a.nfg"),
        (Goofspiel(), "a.efg"),
        (ShutTheBox(players=1), "a.efg"),
        (BearOff(), "a.mps"),
    ],
    ids=str,
)
def test_too_large_a_game_is_refused_without_a_walk(tmp_path, monkeypatch, game, name):
    play, moves = type(game).play, itertools.count()

    def counted(*arguments):
        assert next(moves) < 100_000
        return play(*arguments)

    monkeypatch.setattr(type(game), "play", counted)
    with pytest.raises(lpgames.UnsupportedError, match="limit"):
        lpgames.export(game, tmp_path / name)
