"""A saved folder holds one whole run, names its game, and never costs the user a file."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from fractions import Fraction
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import lpgames
from lpgames import InputError
from lpgames.catalog import OneCardPoker, Pig
from lpgames.formats.provenance import describe_game, reopen_game


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch, root):
    shutil.copytree(root / "tests" / "data" / "outcomes", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def edit_summary(folder, **changes):
    path = folder / "summary.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    "command",
    [
        "one-card-poker -p cards=5 -p bets=1/2,2 --method cfr",
        "leduc --method cfr --tolerance 0.05",
        "machine.csv -p discount=0.9",
        "chicken.csv --concept correlated",
        "chicken.csv --method commitment",
        "chicken.csv --preferences 1,1;0,1",
        "pig -p goal=10 --from 4,6",
        "one-card-poker --lock lock.csv",
        "cant-stop -p sides=3 -p length=2",
        "openspiel:kuhn_poker",
    ],
)
def test_a_folder_verifies_by_itself(command, cli, tmp_path):
    (tmp_path / "lock.csv").write_text("player,infoset,action\n1,J,bet\n")
    solved = cli("solve", *command.split(), "--out", "run", "--json").json
    (tmp_path / "lock.csv").unlink()
    verdict = cli("verify", "run", "--json").json
    assert (verdict["problems"], verdict["complete"]) == ([], True)
    assert verdict["values"] == pytest.approx(solved.get("utilities", solved["values"]), abs=1e-5)


def test_a_line_of_play_settles_only_a_part(cli):
    cli("solve", "kalah", "-p", "pits=2", "-p", "seeds=2", "--out", "run")
    assert (cli("verify", "run").status, cli("verify", "run", "--partial").status) == (3, 0)


def test_the_summary_is_checked_too(cli, tmp_path):
    cli("solve", "table.csv", "--out", "run")
    edit_summary(tmp_path / "run", values=[0.2, -0.2])
    assert "summary.json gives the values" in lpgames.check("run").problems[0]


def test_an_edited_strategy_loses_the_tolerance_of_its_run(cli, tmp_path):
    cli("solve", "one-card-poker", "--method", "cfr", "--out", "run")
    assert "tolerance that it was solved to" in cli("verify", "run").out
    with open("run/strategy.csv", "a") as file:
        file.write("\n")
    assert cli("verify", "run").status == 1


def test_a_changed_game_is_not_taken_for_the_saved_one(cli, tmp_path):
    cli("solve", "table.csv", "--out", "run")
    (tmp_path / "table.csv").write_text("1,2\n3,4\n")
    with pytest.raises(InputError, match="has changed since"):
        lpgames.check("run")


@pytest.mark.parametrize("game", [{"class": "Nim"}, {"file": "../trap.py:Nim", "sha256": ""}])
def test_a_summary_cannot_run_code(game, cli, tmp_path):
    (tmp_path / "trap.py").write_text("open('sprung', 'w')")
    cli("solve", "games.py:Nim", "--out", "run")
    edit_summary(tmp_path / "run", game=game)
    assert "Name the game" in cli("verify", "run").err
    assert not (tmp_path / "sprung").exists()
    assert cli("verify", "games.py:Nim", "run").status == 0


def test_a_later_format_asks_for_an_upgrade(cli, tmp_path):
    cli("solve", "table.csv", "--out", "run")
    edit_summary(tmp_path / "run", format=99)
    assert "Upgrade" in cli("verify", "run").err


@pytest.mark.parametrize("name", ["values.csv", "strategy.csv", "summary.json"])
def test_a_file_of_the_users_is_not_replaced(name, cli, tmp_path):
    (folder := tmp_path / "run").mkdir()
    shutil.copy("machine.csv", folder / name)
    before = contents(folder)
    outcome = cli("solve", "machine.csv", "-p", "discount=0.9", "--out", folder)
    assert "was not written by lpgames" in outcome.err
    assert contents(folder) == before


def test_a_run_does_not_replace_its_own_lock(cli):
    cli("solve", "one-card-poker", "--out", "run")
    assert (
        "is an input"
        in cli("solve", "one-card-poker", "--lock", "run/strategy.csv", "--out", "run").err
    )


@pytest.mark.parametrize("earlier", ["format 1", "format 2"])
def test_stale_tables_go_and_other_files_stay(earlier, root, tmp_path):
    folder = tmp_path / "run"
    if earlier == "format 1":
        shutil.copytree(root / "tests/data/released/0.1.0/pig", folder)
    else:
        lpgames.solve(Pig(goal=5)).save(folder)
    (folder / "notes.txt").write_text("mine")
    lpgames.solve([[1]]).save(folder)
    assert contents(folder).keys() == {"notes.txt", "strategy.csv", "summary.json"}


def test_the_folder_is_untouched_until_all_is_written(tmp_path):
    lpgames.solve(Pig(goal=5)).save(folder := tmp_path / "run")
    before = contents(folder)

    def look_and_fail(path):
        assert contents(folder) == before
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        replace(lpgames.solve([[1]]), stores={"last": look_and_fail}).save(folder)
    assert contents(folder) == before


def test_runs_at_once_do_not_mix(tmp_path):
    solutions = [lpgames.solve(Pig(goal=5)), lpgames.solve(OneCardPoker())] * 10
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda solution: solution.save("run"), solutions))
    files = json.loads((tmp_path / "run" / "summary.json").read_text())["files"]
    assert contents(tmp_path / "run").keys() == {"summary.json", *files}
    assert lpgames.check("run")


@pytest.mark.parametrize("name", ["values.csv", "classes.csv"])
def test_a_file_of_the_users_stays_in_a_folder_of_format_1(name, root, tmp_path):
    shutil.copytree(root / "tests/data/released/0.1.0/poker", folder := tmp_path / "run")
    (folder / name).write_text("mine,too\n")
    lpgames.solve([[1]]).save(folder)
    assert contents(folder).keys() == {name, "strategy.csv", "summary.json"}


def test_the_tolerance_of_a_run_counts_for_no_other_game(cli, tmp_path):
    (tmp_path / "large.csv").write_text("30000,-10000\n-20000,10000\n")
    (tmp_path / "same.csv").write_text("3e4,-1e4\n-2e4,1e4\n")
    (tmp_path / "small.csv").write_text("1,2\n5,0\n")
    cli("solve", "large.csv", "--method", "cfr", "--out", "run")
    games = ("large.csv", "same.csv", "small.csv")
    assert [cli("verify", game, "run/strategy.csv").status for game in games] == [0, 0, 1]
    lpgames.solve([[30000, -10000], [-20000, 10000]], method="cfr").save("run")
    assert lpgames.check([[1, 2], [5, 0]], "run/strategy.csv").problems


@pytest.mark.parametrize("bets", [range(1, 3), np.array([0.5, 2]), [Fraction(1, 3), 2]])
def test_a_folder_reopens_any_sequence_of_parameters(bets):
    lpgames.solve(OneCardPoker(bets=bets)).save("run")
    assert lpgames.check("run")


@pytest.mark.parametrize("renames", range(2, 7))
def test_the_next_run_mends_a_folder_whose_writer_was_killed(renames, tmp_path, monkeypatch):
    lpgames.solve(Pig(goal=5)).save(folder := tmp_path / "run")
    steps = count(1)

    def watched(rename):
        def run(source, target):
            rename(source, target)
            if folder in Path(target).parents and next(steps) == renames:
                shutil.copytree(folder, "killed")

        return run

    with monkeypatch.context() as patch:
        patch.setattr(os, "rename", watched(os.rename))
        patch.setattr(os, "replace", watched(os.replace))
        lpgames.solve([[1]]).save(folder)
    with pytest.raises(InputError, match="being saved") if renames < 6 else nullcontext():
        assert lpgames.check([[1]], "killed")
    lpgames.solve([[2]]).save("killed")
    assert contents(tmp_path / "killed").keys() == {"strategy.csv", "summary.json"}


def test_a_folder_verifies_where_the_first_method_gives_up(cli, cases, tmp_path):
    shutil.copy(cases / "verdicts" / "walk.csv", tmp_path)
    cli("solve", "walk.csv", "--out", "run")
    assert cli("verify", "run").status == 0


@pytest.mark.parametrize(("stacks", "blinds"), [("50 500", "100,1000"), ("900 2000", "0.5,100")])
def test_a_saved_list_is_not_taken_for_thousands(tmp_path, stacks, blinds):
    game = lpgames.load("push-fold", stacks=f"{stacks} 9000", blinds=blinds)
    assert reopen_game(describe_game(game, tmp_path), tmp_path) == game
