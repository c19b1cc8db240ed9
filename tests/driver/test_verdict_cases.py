"""Small claims at the edges of `verify`."""

import csv
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent.parent / "data" / "cases" / "verdicts"
STATUS = {"passes": 0, "fails": 1, "refused": 2}
# Where the table allows a refusal too, this is the one outcome that we give.
REFUSED = ("share-column.csv", "--method best-response")


@pytest.fixture(autouse=True)
def _among_the_cases(monkeypatch):
    monkeypatch.chdir(FOLDER)


@pytest.mark.parametrize(
    "row",
    list(csv.DictReader((FOLDER / "expected.csv").read_text().splitlines())),
    ids=lambda row: row["command"],
)
def test_a_case_has_its_outcome(row, cli):
    outcome = cli(*row["command"].split(), "--json")
    kind, *figures = ("refused",) if row["command"].endswith(REFUSED) else row["outcome"].split()
    if kind in STATUS:
        assert outcome.status == STATUS[kind]
    elif kind == "best":
        assert outcome.json["actions"][0] == {"action": figures[0], "value": float(figures[1])}
    elif kind == "bounds":
        lower, upper = outcome.json["bounds"]
        assert lower <= float(figures[0]) <= upper
    else:
        value = outcome.json.get("value") or outcome.json["values"][0]
        assert value == pytest.approx(float(figures[0]))


def test_the_start_alone_is_judged_on_request(cli):
    command = ("verify", "off-path.csv", "off-path-claim.csv", "-p", "discount=0.9", "--json")
    everywhere, from_the_start = cli(*command).json, cli(*command, "--concept", "nash").json
    assert "at 'b' by playing 'y' in place of 'x'" in everywhere["problems"][0]
    assert (everywhere["concept"], from_the_start["concept"]) == ("subgame-perfect", "nash")
    assert from_the_start["ok"]


def test_a_guarantee_with_no_value_to_hold_it_to_is_partial(cli, tmp_path):
    (claim := tmp_path / "claim.csv").write_text("action,probability\nswerve,1\n")
    outcome = cli("verify", "chicken.csv", claim, "--player", 1, "--json")
    assert (outcome.status, outcome.json["guarantee"]) == (3, 2)
    assert (outcome.json["ok"], outcome.json["complete"]) == (False, False)
    assert cli("verify", "chicken.csv", claim, "--player", 1, "--partial").status == 0
