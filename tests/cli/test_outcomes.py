"""Game by command by method: the value, or the refusal with its reason."""

import csv
import io
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest

from lpgames.catalog import GAMES
from lpgames.cli.app import COMMANDS
from lpgames.driver import solving
from lpgames.formats.loading import source_of

FOLDER = Path(__file__).parent.parent / "data" / "outcomes"
ROWS = list(csv.DictReader((FOLDER / "expected.csv").read_text().splitlines()))
SHOWN = [row["command"].removeprefix("show ") for row in ROWS if row["command"].startswith("show")]
SOLVED = [
    row["command"].removeprefix("solve ")
    for row in ROWS
    if row["command"].startswith("solve")
    and "--" not in row["command"]
    and row["outcome"] != "refused"
]
# Some of their methods take seconds. Their own tests run those.
SLOW = ("yahtzee", "bear-off", "tic-tac-toe", "liars-dice", "leduc", "shut-the-box")


@pytest.fixture(scope="module")
def solve_once():
    """Three tests ask for the same solutions: as JSON, as text and as files."""
    known = {}

    def solve(game, options):
        if (key := repr((source_of(game), game, options))) not in known:
            known[key] = solving.solve(game, options)
        return known[key]

    return solve


@pytest.fixture(autouse=True)
def _among_the_games(monkeypatch, solve_once):
    monkeypatch.setattr("lpgames.api.solve.solving", SimpleNamespace(solve=solve_once))
    monkeypatch.chdir(FOLDER)
    monkeypatch.setattr("sys.stdin", io.StringIO())


def test_the_table_has_every_catalog_game():
    assert GAMES.keys() <= {row["command"].split()[1] for row in ROWS}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["command"])
def test_a_command_has_its_known_outcome(row, cli, tmp_path):
    arguments = [word.format(out=tmp_path) for word in shlex.split(row["command"])]
    if row["outcome"] == "refused":
        outcome = cli(*arguments)
        assert outcome.status == 2
        assert row["detail"]
        assert row["detail"] in outcome.err
    elif row["outcome"] == "done":
        assert cli(*arguments).status == 0
    else:
        found = cli(*arguments, "--json").json
        value = found["value"] if arguments[0] == "search" else found["values"][0]
        error = 5e-3 if found["method"] == "cfr" else 1e-7
        assert value == pytest.approx(float(row["outcome"]), rel=error, abs=error)
        assert found["method"] == row["detail"]


@pytest.mark.parametrize("game", [game for game in SHOWN if not game.startswith(SLOW)])
def test_show_lists_just_what_runs(game, cli):
    game = game.split()
    listed = cli("show", *game, "--json").json["methods"]
    for method in listed:
        outcome = cli("solve", *game, "--method", method)
        names_a_limit = outcome.status == 2 and ("limit" in outcome.err or "large" in outcome.err)
        assert outcome.status == 0 or names_a_limit, (method, outcome.err)
    if " ".join(game) in SOLVED:
        assert cli("solve", *game, "--json").json["method"] in listed


@pytest.mark.parametrize("game", SOLVED)
def test_verify_accepts_what_solve_writes(game, cli, tmp_path):
    assert cli("solve", *game.split(), "--out", tmp_path).status == 0
    verdict = cli("verify", *game.split(), tmp_path, "--json").json
    saves_one_line = game.startswith(("kalah", "othello"))
    assert (verdict["problems"], verdict["complete"]) == ([], not saves_one_line)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_explains_itself(command, cli):
    assert cli(command, "--help").out.startswith(f"Usage: lpgames {command}")
