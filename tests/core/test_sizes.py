import math
from dataclasses import dataclass

import pandas as pd
import pytest

from lpgames.catalog import (
    Checkers,
    Goofspiel,
    Hypergammon,
    Kalah,
    Leduc,
    OneCardPoker,
    Othello,
    Pig,
)
from lpgames.core import census
from lpgames.core.census import take_census, take_sample
from lpgames.driver import size
from lpgames.errors import RulesError
from lpgames.game import Decision, Terminal
from lpgames.studies.sizes import size_row


@dataclass(frozen=True)
class Staircase:
    """Climb one step or two. The ways to the top are a Fibonacci number."""

    height: int
    players = 1

    def start(self):
        return 0

    def turn(self, state):
        return Terminal((0,)) if state == self.height else Decision(0, self.strides(state))

    def strides(self, state):
        return (1, 2)[: self.height - state]

    def play(self, state, action):
        return state + action


def fibonacci(place):
    return sum(math.comb(place - k, k) for k in range(place // 2 + 1))


def test_show_counts_tic_tac_toe(cli, reference):
    known = reference("tic-tac-toe", quantity="positions, games")
    shown = cli("show", "tic-tac-toe", "--json").json["size"]
    assert f"{shown['positions']} {shown['games']}" == known
    assert not [label for label in shown if "estimate" in label]


def test_show_labels_every_estimate(cli):
    shown = cli("show", "othello", "--json").json["size"]
    assert set(shown) == {
        "players",
        "branching factor (estimate)",
        "depth (estimate)",
        "games (estimate)",
        "estimated from",
    }


def test_an_estimate_that_rests_on_a_few_paths_says_so():
    assert size.games_text(take_sample(Checkers(), most_moves=1000)).endswith("or far more")
    assert size.games_text(take_sample(Staircase(15), most_moves=5000)) == "about 1e3"


def test_games_are_counted_without_being_played_or_recursion():
    census = take_census(Staircase(3000), most_moves=10_000)
    assert (census.positions, census.games, census.longest) == (3001, fibonacci(3000), 3000)
    assert size.game_size(Staircase(3000))["games"] == "6.64e626"


def test_counts_by_formula():
    assert take_census(OneCardPoker(cards=5), most_moves=1000).games == 5 * 4 * 5
    assert len(take_census(Leduc(), most_moves=10_000).information_sets) == 288
    assert take_census(Goofspiel(cards=3), most_moves=10_000).games == math.factorial(3) ** 3


def test_a_cycle_leaves_no_count_of_games():
    assert size.game_size(Pig(goal=4))["games"] == size.ENDLESS
    assert take_sample(Pig(goal=4), most_moves=3000).repeats
    assert not take_sample(Kalah(), most_moves=3000).repeats


def test_the_estimate_approaches_the_count():
    for game in (Staircase(12), Leduc()):
        estimate = 10 ** take_sample(game, most_moves=20_000).games_exponent
        assert estimate == pytest.approx(take_census(game, most_moves=10_000).games, rel=0.1)


def test_a_second_walk_is_made_only_for_a_small_tree(monkeypatch):
    monkeypatch.setattr(census, "_CENSUS_MOVES", 10)
    assert size.game_size(Staircase(12))["games"] == fibonacci(12)
    assert "games" not in size.game_size(Staircase(60))


def test_budgets_end_the_work():
    assert not take_census(Othello(), most_moves=100).finished
    assert not take_census(Checkers(), most_moves=10**9, seconds=0).finished


def test_no_count_of_games_is_estimated_where_positions_are_known_to_repeat():
    found = size.game_size(Hypergammon())
    assert (found["games"], "games (estimate)" in found) == (size.ENDLESS, False)
    endless = take_sample(Staircase(10**9), most_moves=1)
    assert not endless.all_ended


@pytest.mark.parametrize(
    ("change", "message"),
    [({"strides": lambda *_: ()}, "neither the end"), ({"start": lambda _: [0]}, "hashable")],
)
def test_broken_rules_are_named(change, message):
    with pytest.raises(RulesError, match=message):
        census.survey(type("Broken", (Staircase,), change)(3))


@pytest.mark.parametrize("game", ["one-card-poker", "leduc", "tic-tac-toe"])
def test_the_report_is_current(root, game):
    report = pd.read_csv(root / "reports" / "game-sizes.csv", dtype=str, keep_default_na=False)
    assert list(map(str, size_row(game, {}))) in report.to_numpy().tolist()
