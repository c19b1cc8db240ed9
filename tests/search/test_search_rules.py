"""What a search promises: how outcomes rank, when it stops, what it estimates and refuses."""

import itertools
import time
import tracemalloc
from dataclasses import dataclass
from fractions import Fraction
from types import SimpleNamespace

import pytest

from lpgames import Chance, Decision, InputError, Terminal, UnsupportedError, best_move
from lpgames.catalog import Goofspiel, Kalah, OneCardPoker, TicTacToe
from lpgames.errors import HiddenInformationError, RulesError
from lpgames.search.result import Tally
from lpgames.search.table import Table

HALF = Fraction(1, 2)
DEEPENING = ["alpha-beta", "minimax", "expectiminimax", "maxn"]


class Sketch:
    """A tree written out: a leaf's payoffs, ``[player, *subtrees]`` or ``["coin", one, other]``."""

    def __init__(self, tree, **attributes):
        self.tree = tree
        self.__dict__.update(attributes)

    def start(self):
        return ()

    def play(self, path, move):
        return *path, move

    def turn(self, path):
        node = self.tree
        for move in path:
            node = node[move]
        if not isinstance(node, list):
            return Terminal(node if isinstance(node, tuple) else (node, -node))
        moves = range(1, len(node))
        return Chance([(1, HALF), (2, HALF)]) if node[0] == "coin" else Decision(node[0], moves)


def later(ending, plies):
    return [1, later(ending, plies - 1)] if plies else ending


@pytest.mark.parametrize("method", DEEPENING)
class TestRanking:
    def test_a_real_win_outranks_any_guess(self, method):
        game = Sketch([0, later(-1, 3), 1])
        result = best_move(game, depth=2, heuristic=lambda state: 1e200, method=method)
        assert (result.action, result.value) == (2, 1)

    def test_any_guess_outranks_a_real_loss(self, method):
        game = Sketch([0, -1, later(1, 3)])
        assert best_move(game, depth=2, heuristic=lambda state: -50, method=method).action == 2

    def test_a_guess_in_the_payoffs_unit_compares_directly(self, method):
        game, options = Sketch([0, later(9, 3), 1]), {"in_payoff_units": True, "method": method}
        result = best_move(game, depth=2, heuristic=lambda state: 5, **options)
        assert (result.action, result.value, result.proven) == (1, 5, False)

    def test_a_larger_payoff_beats_a_faster_one(self, method):
        result = best_move(Sketch([0, 1, later(1 + 1e-15, 30)]), method=method)
        assert (result.action, result.value, result.proven) == (2, 1 + 1e-15, True)

    def test_speed_breaks_ties(self, method):
        assert best_move(Sketch([0, later(1, 3), later(1, 1)]), depth=6, method=method).action == 2

    def test_the_sign_changes_only_with_the_mover(self, method):
        result = best_move(Sketch([0, [0, -3, 4], [1, 2, 9]]), method=method)
        assert (result.line, result.value) == ((1, 2), 4)

    def test_tic_tac_toe_at_depth_two(self, method):
        assert best_move(TicTacToe(), depth=2, method=method).value == 1

    def test_costs_and_rewards(self, method):
        game = Sketch([0, [0, (1,)], (5,)], minimizes=True, reward=lambda state, move: (3,))
        result = best_move(game, method=method)
        assert (result.action, result.value, result.proven) == (1, 7, True)


def test_a_lost_game_is_drawn_out():
    assert best_move(Sketch([0, later(-1, 1), later(-1, 4)])).action == 2


def test_a_small_win_is_no_proof_while_a_larger_one_may_exist():
    result = best_move(Sketch([0, 1, later(7, 5)]), depth=2)
    assert (result.value, result.proven, result.bounds) == (1, False, (1, None))
    assert "proven to be at least" in str(result)


def test_a_real_win_outranks_a_guess_with_chance_or_three_players():
    lucky = Sketch([0, ["coin", later(-1, 2), later(1, 2)], 1])
    assert best_move(lucky, depth=2, heuristic=lambda state: 40).action == 2
    three = Sketch([0, later((0, 1, 0), 3), (1, 0, 0)])
    assert best_move(three, depth=2, heuristic=lambda state: (40, 0, 0)).action == 2


def test_the_best_possible_payoff_ends_a_search_with_chance():
    game = Sketch([0, ["coin", later(1, 50), 0], ["coin", 1, 1]], payoff_range=(-1, 1))
    result = best_move(game)
    assert (result.action, result.value, result.proven, result.depth) == (2, 1, True, 2)


def test_star2_pays_where_the_first_reply_refutes_a_move():
    def throw(ending, coins):
        return ["coin", *[throw(ending, coins - 1)] * 2] if coins else ending

    refuted = ["coin", *[[1, -1, *[throw(5, 3)] * 5]] * 2]
    game = Sketch([0, 0, refuted, refuted], payoff_range=(-9, 9))
    results = [best_move(game, depth=4, pruning=p, ordering=False) for p in ("star1", "star2")]
    assert [result.value for result in results] == [0, 0]
    assert results[1].nodes < results[0].nodes / 2


def test_the_first_look_at_a_game_does_not_follow_a_cycle_for_its_rewards():
    turns = {"ring": Decision(0, ["ring", "end"]), "end": Terminal((0,))}
    asked = []
    game = SimpleNamespace(
        start=lambda: "ring",
        turn=lambda state: asked.append(state) or turns[state],
        play=lambda state, move: move,
        reward=lambda state, move: (1,),
    )
    assert best_move(game, depth=3).value == 3
    assert len(asked) < 200


def test_a_trap_that_catches_random_play_does_not_hide_the_sum_of_the_payoffs():
    turns = {"start": Decision(1, ["end", *["trap"] * 50]), "end": Terminal((1, 0))}
    game = SimpleNamespace(
        players=2,
        start=lambda: "start",
        turn=lambda state: turns.get(state, Decision(1, ["trap"])),
        play=lambda state, move: move,
    )
    options = {"depth": 2, "heuristic": lambda state: 0.25, "in_payoff_units": True}
    assert best_move(game, method="maxn", **options).values == (0.25, 0.75)


class PlainKalah(Kalah):
    pass


@pytest.mark.parametrize("method", DEEPENING)
def test_the_deadline_gives_the_last_finished_depth(method, monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(time, "perf_counter", lambda: next(ticks) / 500)
    game = PlainKalah()
    result = best_move(game, seconds=1, method=method)
    assert 1 <= result.seconds < 1.02
    assert result.depth > 1
    assert not result.proven
    assert result.value == best_move(game, depth=result.depth, method="minimax").value


@pytest.mark.parametrize("method", [*DEEPENING, "mcts", "monte-carlo"])
def test_ctrl_c_gives_what_was_finished(method):
    calls = itertools.count()

    def heuristic(state):
        if next(calls) == 300:
            raise KeyboardInterrupt
        return Kalah().heuristic(state)

    options = {"method": method, "in_payoff_units": True}
    result = best_move(Kalah(), seconds=1000, depth=6, heuristic=heuristic, **options)
    assert result.interrupted
    assert result.action in range(1, 7)
    if method in DEEPENING:
        assert result.value == best_move(Kalah(), depth=result.depth, method="minimax").value


@pytest.mark.parametrize(
    ("policy", "kept"), [("stop", "abc"), ("always", "bcd"), ("lru", "acd"), ("deepest", "abd")]
)
def test_what_each_policy_drops(policy, kept):
    def node(name, depth=0):
        return SimpleNamespace(state=name, ply=1, depth=depth, score=0, flags=0, choice=None)

    table, tally = Table(2000, policy), Tally()
    for name, depth in zip("abc", (5, 4, 1), strict=True):
        table.remember(tally, node(name, depth))
    table.recall(tally, node("a"))
    table.remember(tally, node("d", 3))
    assert "".join(name for name in "abcd" if table.recall(tally, node(name))) == kept
    assert tally.evictions == (policy != "stop")


def test_the_memory_limit_holds():
    def peak(memory):
        tracemalloc.start()
        try:
            best_move(PlainKalah(seeds=4), depth=8, memory=memory)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(100_000) < peak(0) + 100_000 < peak(None) / 2


@dataclass(frozen=True)
class EqualHashes:
    """The states -1 and -2 have one hash, and opposite values."""

    def start(self):
        return 0

    def turn(self, state):
        endings = {-11: Terminal((-1, 1)), -12: Terminal((1, -1))}
        return endings.get(state) or Decision(int(state < 0), [-10] if state else [-1, -2])

    def play(self, state, move):
        return state + move


def test_the_table_does_not_confuse_states_with_one_hash():
    assert best_move(EqualHashes()).line == (-2, -10)


def test_monte_carlo_is_seeded_and_its_error_is_honest():
    def estimate(seed):
        return best_move(TicTacToe(), method="monte-carlo", playouts=300, seed=seed)

    result = estimate(1)
    assert (result.action, result.proven) == ("b2", False)
    assert abs(result.value - 0.5) < 3 * result.standard_error  # Exact, for random play after b2.
    assert result.standard_error == pytest.approx(0.8 / 300**0.5, rel=0.15)
    assert estimate(1).value == result.value != estimate(2).value


def test_monte_carlo_is_not_biased_by_taking_the_best_of_equal_moves():
    game = Sketch([0, *[["coin", 1, -1]] * 10])
    values = [best_move(game, method="monte-carlo", playouts=16, seed=n).value for n in range(40)]
    assert abs(sum(values) / 40) < 0.13  # The best of ten such means is near 0.38.


def test_mcts_sees_through_what_random_play_favours():
    game = Sketch([0, [1, 1, 1, 1, 1, -1], ["coin", 1, 0]])
    assert best_move(game, method="monte-carlo").action == 1
    result = best_move(game, method="mcts")
    assert (result.action, result.proven) == (2, False)
    assert result.value == pytest.approx(0.5, abs=0.06)
    assert best_move(TicTacToe(), "a1 b2 a2", method="mcts", memory=50_000).action == "a3"


def test_playouts_serve_as_a_heuristic():
    assert best_move(TicTacToe(), depth=1, heuristic="monte-carlo", playouts=200).action == "b2"


@pytest.mark.parametrize("method", [None, *DEEPENING, "monte-carlo", "mcts"])
@pytest.mark.parametrize("game", [OneCardPoker(), Goofspiel()], ids=["cards", "at once"])
def test_hidden_information_is_refused(game, method):
    with pytest.raises(HiddenInformationError, match="lpgames solve"):
        best_move(game, depth=1, method=method)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"play": lambda path, move: [*path, move]}, "hashable"),
        ({"turn": lambda path: Decision(0, iter([1]))}, "list of actions"),
    ],
)
def test_rules_that_break_the_protocol(rule, words):
    with pytest.raises(RulesError, match=words):
        best_move(Sketch(later(1, 3), players=2, **rule))


@pytest.mark.parametrize(
    ("tree", "options", "error", "words"),
    [
        ([0, ["coin", 1, 0], 0], {"method": "alpha-beta"}, UnsupportedError, "expectiminimax"),
        ([0, (1, 1), (0, 3)], {"method": "minimax"}, UnsupportedError, "maxn"),
        ([0, ["coin", 1, 0], 0], {"pruning": "star1"}, UnsupportedError, "payoff-range"),
        ([0, 1, 0], {"method": "minimax", "memory": 5}, UnsupportedError, "applies to"),
        ([0, 5, 0], {"payoff_range": (-1, 1)}, RulesError, "outside"),
        ([0, float("nan"), 0], {}, RulesError, "finite"),
        ([0, [1], 0], {"depth": 2}, RulesError, "action|move"),
        (later(1, 3), {"heuristic": lambda state: None}, InputError, "finite"),
        (later(1, 3), {"heuristic": lambda state: {0: 5, 1: -5}}, InputError, "finite"),
        (later(1, 3), {"heuristic": lambda state: (1, 2, 3)}, InputError, "one a player"),
        ([0, 1], {"heuristic": lambda game, state: 0}, InputError, "just a state"),
        ([0, 1], {"cutoff": lambda state: True}, InputError, "its ply"),
        ([0, 1], {"heuristic": "nope"}, InputError, "Unknown heuristic"),
        ([0, 1], {"method": "alphabeta"}, InputError, "Did you mean"),
        ([0, 1], {"depth": 0}, InputError, "depth"),
        ([0, 1], {"seconds": float("nan")}, InputError, "seconds"),
    ],
)
def test_refusals(tree, options, error, words):
    with pytest.raises(error, match=words):
        best_move(Sketch(tree, players=2), **options)


@pytest.mark.parametrize(
    "settings", [{"method": "monte-carlo"}, {"heuristic": "monte-carlo", "depth": 1}]
)
def test_a_few_lucky_games_make_no_move_best(settings):
    toss = [1, ["coin", 1, -1]]
    game = Sketch([0, toss, toss])
    assert not any(best_move(game, playouts=2, seed=seed, **settings).clear for seed in range(30))


def test_a_blind_search_that_bounds_only_the_opponent_has_no_best_move():
    game = Sketch([0, [1, 0, later(-1, 3)], [1, 0, later(1, 3)]])
    result = best_move(game, depth=2)
    assert (result.bounds, result.clear) == ((None, 0), False)


def test_a_cap_on_memory_does_not_keep_a_blind_search_from_sampling():
    vast = SimpleNamespace(
        start=lambda: (),
        play=lambda path, move: (*path, move),
        turn=lambda path: Terminal((1, -1)) if len(path) == 60 else Decision(len(path) % 2, "abc"),
    )
    assert best_move(vast, seconds=0.2, memory=10**7).method == "mcts"
