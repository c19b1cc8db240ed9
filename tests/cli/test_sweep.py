"""A sweep gives each point its row, whoever solves it and whether or not it fails."""

import io
import os
import time
from fractions import Fraction

import pandas as pd
import pytest

import lpgames
from lpgames.catalog import OneCardPoker
from lpgames.core import sharing

KUHN, FOUR = Fraction(-1, 18), Fraction(-1, 24)


def rows(outcome):
    return pd.read_csv(io.StringIO(outcome.out), dtype=str, keep_default_na=False)


@pytest.mark.parametrize("game", [OneCardPoker, "one-card-poker", OneCardPoker(cards=9)], ids=str)
def test_a_class_a_name_or_a_game_is_swept(game):
    frame = lpgames.sweep(game, cards=range(3, 5), ante=1)
    assert list(frame) == [
        "cards",
        "value_1",
        "value_2",
        "exact_1",
        "exact_2",
        "lower",
        "upper",
        "error",
    ]
    assert frame["exact_1"].tolist() == [KUHN, FOUR]
    assert all(low <= v <= high for v, low, high in frame[["exact_1", "lower", "upper"]].values)


def test_a_function_may_make_tables_and_fail():
    frame = lpgames.sweep(lambda a: [[Fraction(6, a), 0], [0, 3]], a=[2, 0, 1])
    assert frame["exact_1"].tolist() == [Fraction(3, 2), None, 2]
    assert frame["error"][1].startswith("ZeroDivisionError")


def test_solves_options_reach_every_point():
    lock = {0: {"K": {"bet": 1}}}
    frame = lpgames.sweep(OneCardPoker, cards=[3, 4], lock=lock)
    alone = [lpgames.solve(OneCardPoker(cards=n), lock=lock).exact[0] for n in (3, 4)]
    assert frame["exact_1"].tolist() == alone != [KUHN, FOUR]


def test_a_failed_point_has_its_row_and_sets_the_status(cli, tmp_path):
    outcome = cli("sweep", "one-card-poker", "--over", "cards=1,3:4", "--plot", tmp_path / "a.png")
    assert outcome.status == 1
    assert rows(outcome)["exact_1"].tolist() == ["", "-1/18", "-1/24"]
    assert "from 2 to" in rows(outcome)["error"][0]
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "swept"),
    [("--over bets=1,2;1,3", ["1,2", "1,3"]), ("-p bets=1,{b} --over b=2:3", ["2", "3"])],
)
def test_a_list_is_swept_whole_or_by_one_item(cli, arguments, swept):
    frame = rows(cli("sweep", "one-card-poker", *arguments.split()))
    alone = [lpgames.solve(OneCardPoker(bets=(1, size))).exact[0] for size in (2, 3)]
    assert (frame.iloc[:, 0].tolist(), frame["exact_1"].tolist()) == (swept, list(map(str, alone)))


def test_a_file_and_a_users_class_are_swept(cli, root, tmp_path):
    (game := tmp_path / "g.csv").write_text("state,action,next_state,probability,reward\ns,a,s,1,1")
    outcome = cli("sweep", game, "--over", "discount=0.5:0.75:0.25", "--exact")
    assert rows(outcome)["exact_1"].tolist() == ["2", "4"]
    assert outcome.err.count("Read ") == 1
    own = cli("sweep", root / "games/inspection.py:Inspection", "--over", "nights=2:3")
    assert rows(own)["exact_1"].tolist() == ["1/3", "1/2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--over card=3:4", "Did you mean 'cards'"),
        ("--over cards=5:3", "FIRST:LAST"),
        ("--over cards=3:5:0", "FIRST:LAST"),
        ("--over bets=0.1:0.9", "The step 1 is longer"),
        ("--over cards=2:1e9", "the limit is 100,000"),
        ("--over cards=", "some values"),
        ("--over cards", "--over NAME=VALUE"),
        ("--over cards=3:4 -p cards=5", "set twice"),
    ],
)
def test_a_bad_sweep_is_refused(cli, arguments, message):
    outcome = cli("sweep", "one-card-poker", *arguments.split())
    assert (outcome.status, outcome.out, message in outcome.err) == (2, "", True)


def test_a_helper_takes_jobs_and_hands_back_what_it_cannot_do(monkeypatch):
    monkeypatch.setattr(sharing, "_ALONE_SECONDS", 0)
    main, results = os.getpid(), {}

    def work(job):
        if os.getpid() != main and job == "only here":
            raise RuntimeError
        return os.getpid()

    def finished(place, process):
        results[place] = process
        deadline = time.monotonic() + 60
        while process == main and 1 not in results and time.monotonic() < deadline:
            time.sleep(0.01)

    sharing.share(work, ["first", "second", "only here"], finished, workers=2)
    assert (results[0], results[1] != main, results[2]) == (main, True, main)
