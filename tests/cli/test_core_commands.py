import io
import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import lpgames

PROGRAM = [sys.executable, "-c", "from lpgames.cli.app import main; main()"]


def test_verify_accepts_what_solve_writes_until_it_is_changed(cli, tmp_path):
    solved = cli("solve", "leduc", "--out", tmp_path, "--json")
    assert json.loads((tmp_path / "summary.json").read_text())["exact"] == solved.json["exact"]
    verdict = cli("verify", "leduc", tmp_path / "strategy.csv", "--json")
    assert (verdict.status, verdict.json["ok"]) == (0, True)
    assert verdict.json["values"] == pytest.approx(solved.json["values"])
    alone = cli("verify", "leduc", tmp_path / "strategy.csv", "--player", 2, "--json")
    assert alone.json["guarantee"] == pytest.approx(solved.json["values"][1])
    frame = pd.read_csv(tmp_path / "strategy.csv")
    frame.loc[frame["infoset"] == "K:bet", "probability"] = [1, 0, 0]
    frame.to_csv(tmp_path / "strategy.csv", index=False)
    verdict = cli("verify", "leduc", tmp_path / "strategy.csv")
    assert verdict.status == 1
    assert "at 'K:bet'" in verdict.out


@pytest.mark.parametrize("flags", [[], ["--exact"]])
def test_a_written_table_reads_back(cli, tmp_path, flags):
    arguments = ["table", "one-card-poker", "-p", "cards=3", "--reduced", *flags]
    printed = cli(*arguments).out
    assert pd.read_csv(io.StringIO(printed), index_col=0).shape == (27, 64)
    cli(*arguments, "--out", tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == printed
    assert cli("solve", tmp_path / "table.csv", "--json").json["values"][0] == pytest.approx(
        -1 / 18
    )


def test_a_general_sum_table_has_pairs(cli, cases):
    assert '"(-1, 2)"' in cli("table", cases / "trust.efg", "--exact").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve ledux", "Did you mean 'leduc'"),
        ("solve one-card-poker -p cards=1", "cards must be a whole number from 2"),
        ("solve one-card-poker -p card=3", "Did you mean 'cards'"),
        ("solve one-card-poker -p cards=x", "Parameter cards"),
        ("solve one-card-poker -p cards", "NAME=VALUE"),
        ("solve leduc --method simplex", "Choose from: sequence, normal, cfr"),
        ("solve leduc --method normal", "too large to build"),
        ("solve leduc --method cfr --exact", "does not apply to the method 'cfr'"),
        ("solve leduc --solver gurobbi", "Unknown cvxpy solver"),
        ("solve leduc --tolerance nan", "finite"),
        ("solve leduc --store table", "does not apply"),
        ("solve leduc --plot figure.txt", "figure format"),
        ("table one-card-poker -p cards=13", "too large to build"),
    ],
)
def test_bad_input_leaves_files_alone(cli, tmp_path, arguments, message):
    kept, _ = lpgames.solve([[1]]).save(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    outcome = cli(*arguments.split(), "--out", kept if arguments.startswith("table") else tmp_path)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_labels_cannot_steer_the_terminal(cli, tmp_path):
    (tmp_path / "t.csv").write_text(",a,b\n\x1b[2J[bold],1,2\n")
    assert r"\x1b[2J[bold]" in cli("solve", tmp_path / "t.csv").out


def test_an_error_in_a_users_rules_has_no_traceback(cli, root, tmp_path):
    source = (root / "games/inspection.py").read_text().replace("(*state, action)", "state[9]")
    (tmp_path / "my.py").write_text(source)
    game = f"{tmp_path}/my.py:Inspection"
    assert cli("check-rules", game).status == 1
    outcome = cli("solve", game)
    assert outcome.status == 2
    assert "IndexError" in outcome.err


def test_help_imports_no_heavy_library():
    probe = "import sys, lpgames.cli.app as cli; cli.build_app(); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "False\n"


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_is_quiet(flags):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        finished = subprocess.run([*PROGRAM, "list", *flags], stdout=pipe, stderr=subprocess.PIPE)
    assert (finished.returncode, finished.stderr) == (141, b"")
