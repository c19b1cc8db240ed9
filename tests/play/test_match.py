import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import lpgames
from lpgames.catalog import CantStop, OneCardPoker, Pig, TicTacToe
from lpgames.core.rules import Rules
from lpgames.errors import InputError, UnsupportedError
from lpgames.game import Chance, Decision, Terminal
from lpgames.play.match import _tally
from lpgames.simulation import referee


@dataclass(frozen=True)
class Wager:
    """Take 2 for sure, or the roll of a die, which is worth 3.5."""

    players = 1

    def start(self):
        return "choose"

    def turn(self, state):
        if state == "choose":
            return Decision(0, ("sure", "die"))
        if state == "die":
            return Chance([(face, Fraction(1, 6)) for face in range(1, 7)])
        return Terminal((2 if state == "sure" else state,))

    def play(self, state, action):
        return action


@dataclass(frozen=True)
class Treadmill:
    """Each move pays 1, for ever."""

    discount: float = 1
    players = 1

    def start(self):
        return 0

    def turn(self, state):
        return Decision(0, ("walk",))

    def play(self, state, action):
        return 0

    def reward(self, state, action):
        return (1,)


def gamble(state):
    return "die"


def settle(state):
    return "sure"


def test_the_intervals_cover_the_truth_as_often_as_they_claim():
    results = [lpgames.match(Wager(), gamble, settle, games=40, seed=seed) for seed in range(200)]
    margins = [low <= 1.5 <= high for low, high in (r.difference.interval for r in results)]
    scores = [low <= 0.75 <= high for low, high in (r.score.interval for r in results)]
    assert 0.91 <= sum(margins) / 200 <= 0.99
    assert sum(scores) / 200 >= 0.93


def test_the_intervals_are_scipys():
    result = lpgames.match(Wager(), gamble, settle, games=60)
    mean, error, interval, _ = vars(result.values[0]).values()
    assert interval == pytest.approx(stats.t.interval(0.95, 29, mean, error))
    sweep = lpgames.match(Wager(), settle, settle, games=60)
    wilson = stats.binomtest(15, 30).proportion_ci(method="wilson")
    assert sweep.score.interval == pytest.approx(tuple(wilson))
    assert (sweep.draws, sweep.stronger) == (30, None)


def test_no_printed_interval_passes_what_the_game_can_pay():
    results = [lpgames.match(Wager(), gamble, settle, games=n, seed=n) for n in range(4, 40, 2)]
    assert any(result.values[0].interval[1] > 6 for result in results)
    text = "\n".join(map(str, results))
    ends = re.findall(r"gamble .* interval (\S+) to (\S+)\)", text)
    assert 1 <= min(float(low) for low, _ in ends) < max(float(high) for _, high in ends) <= 6
    assert "too few games for an interval" in text


def test_a_seed_fixes_the_match():
    first, again, other = (
        lpgames.match(Pig(goal=30), "hold-at-20", "uniform", seed=seed) for seed in (1, 1, 2)
    )
    assert first == again
    assert first.values != other.values


@pytest.mark.parametrize("game", [Pig(goal=30), OneCardPoker(), Pig(goal=10, players=3)])
def test_shared_luck_and_swapped_seats_cancel_between_equals(game):
    result = lpgames.match(game, "uniform", "uniform", games=30)
    assert result.difference.mean == pytest.approx(0)
    assert result.stronger is None


def test_the_mean_is_the_exact_value_of_the_pairing():
    game = OneCardPoker()
    best = lpgames.solve(game).policy
    even = [
        {key: dict.fromkeys(mix, Fraction(1, len(mix))) for key, mix in own.items()} for own in best
    ]
    first = lpgames.check(game, [best[0], even[1]]).values[0]
    second = lpgames.check(game, [even[0], best[1]]).values[1]
    value = lpgames.match(game, "optimal", "uniform", games=4000).values[0]
    assert abs(value.mean - (first + second) / 2) < 3 * value.standard_error < 0.1


def test_fewer_turns_are_stronger():
    result = lpgames.match(CantStop(), "uniform", "rule-of-28", games=20)
    assert result.values[0].mean > result.values[1].mean
    assert result.stronger == 1


def test_two_searches_get_random_openings():
    result = lpgames.match(TicTacToe(), "open-lines@1", lpgames.Searcher(depth=5), games=40)
    assert result.opening > 0
    assert result.losses > result.wins
    fixed = lpgames.match(TicTacToe(), "open-lines@1", "search@5", games=4, opening=0)
    assert "same margin" in str(fixed)
    assert fixed.stronger is None


def test_a_discount_ends_an_endless_game_and_its_absence_is_refused(monkeypatch):
    result = lpgames.match(Treadmill(discount=0.5), "uniform", "uniform", games=4)
    assert result.values[0].mean == pytest.approx(2)
    monkeypatch.setattr(referee, "LONGEST_GAME", 100)
    with pytest.raises(UnsupportedError, match="did not end"):
        lpgames.match(Treadmill(), "uniform", "uniform")


def test_an_illegal_policy_is_named():
    with pytest.raises(InputError, match="'gamble' is illegal"):
        lpgames.match(Pig(), gamble, "uniform")


def test_the_command_takes_a_users_heuristic_and_policy(cli, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(
        "def centre(board):\n    return (board[4] == 'X') - (board[4] == 'O')\n"
        "def timid(state):\n    return 'hold'\n"
    )
    result = cli("match", "tic-tac-toe", f"search:{file}:centre@2", "uniform", "--json").json
    assert (result["names"], result["stronger"]) == (["centre@2", "uniform"], 1)
    assert result["wins"] + result["draws"] + result["losses"] == result["games"] == 100
    assert "hold-at-20 is stronger" in cli("match", "pig", f"{file}:timid", "hold-at-20").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tic-tac-toe open-line uniform", "Did you mean 'open-lines'"),
        ("tic-tac-toe open-lines@x uniform", "Expected a depth"),
        ("tic-tac-toe open-lines@0 uniform", "depth"),
        ("tic-tac-toe uniform uniform --depth 3", "only to a search"),
        ("tic-tac-toe uniform uniform --games 1", "games"),
        ("tic-tac-toe uniform uniform --opening -1", "opening"),
        ("tic-tac-toe uniform uniform --from a1,b1,a2,b2,a3", "already over"),
        ("one-card-poker search uniform", "hid"),
        ("pig uniform missing.csv", "missing.csv"),
    ],
)
def test_bad_input(cli, arguments, message):
    refused = cli("match", *arguments.split())
    assert refused.status == 2
    assert message in refused.err


@pytest.mark.parametrize(("won", "stronger"), [(5, None), (6, 0)])
def test_it_takes_six_decided_rounds_to_show_who_is_stronger(won, stronger):
    win, loss = (1, 0, 1), (0, 1, -1)
    rounds = np.array([[win, win]] * won + [[win, loss]] * 5, dtype=float)
    result = _tally(Rules(lpgames.load("pig")), ("a", "b"), rounds, 0, 0)
    assert result.difference.interval[0] > 0
    assert result.stronger == stronger
