"""Every method against a textbook recursion, on seeded random games with many transpositions."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import pytest

from lpgames import Chance, Decision, Terminal, best_move
from lpgames.search.expectiminimax import PRUNINGS
from lpgames.search.table import REPLACEMENTS

LEVELS = 8
TINY = 6000  # Bytes for about seven entries.


@dataclass(frozen=True)
class RandomGame:
    """A state is a level and a place in it. Moves may skip a level, and anyone may move next."""

    seed: int
    players: int = 2
    luck: float = 0
    payoff_range = (-9, 9)

    def start(self):
        return 0, 0

    @cache  # noqa: B019
    def _drawn(self, state):
        draw, level = random.Random(f"{self.seed} {state}"), state[0]
        first, guess = draw.randint(-9, 9), draw.randint(-8, 8)
        others = [draw.random() for _ in range(2 * self.players)]
        payoffs, guesses = (first, -first), (guess, -guess)
        if self.players != 2:
            payoffs, guesses = others[::2], others[1::2]
        following = [(level + draw.choice((1, 1, 2)), draw.randrange(6)) for _ in range(4)]
        moves = range(draw.randint(1 if level else 2, 4))
        if level >= LEVELS or (level > 1 and draw.random() < 0.15):
            turn = Terminal(payoffs)
        elif level and draw.random() < self.luck:
            weights = [draw.randint(1, 5) for _ in moves]
            turn = Chance([(move, Fraction(weights[move], sum(weights))) for move in moves])
        else:
            turn = Decision(draw.randrange(self.players), moves)
        return turn, following, guesses

    def turn(self, state):
        return self._drawn(state)[0]

    def play(self, state, move):
        return self._drawn(state)[1][move]

    def heuristic(self, state):
        return self._drawn(state)[2]


@cache
def textbook(game, state, depth):
    """Give each player's value."""
    turn = game.turn(state)
    if isinstance(turn, Terminal):
        return tuple(turn.payoffs)
    if depth == 0:
        return tuple(game.heuristic(state))
    if isinstance(turn, Chance):
        seen = [(p, textbook(game, game.play(state, move), depth)) for move, p in turn.outcomes]
        return tuple(sum(p * values[who] for p, values in seen) for who in range(game.players))
    options = (textbook(game, game.play(state, move), depth - 1) for move in turn.actions)
    return max(options, key=lambda values: values[turn.player])


def assert_right(game, depth, result):
    expected = pytest.approx(float(textbook(game, game.start(), depth)[0]), abs=1e-12)
    assert float(result.value) == expected
    if not result.proven:
        assert textbook(game, game.play(game.start(), result.action), depth - 1)[0] == expected
    assert_bounds_hold(game, result)


def assert_bounds_hold(game, result):
    truth, (lower, upper) = textbook(game, game.start(), LEVELS)[0], result.bounds
    assert lower is None or lower <= truth + 1e-12
    assert upper is None or upper >= truth - 1e-12
    if result.proven:
        after = textbook(game, game.play(game.start(), result.action), LEVELS)
        assert float(after[0]) == pytest.approx(float(truth), abs=1e-12)


SEARCHES = [
    {"method": "minimax"},
    {"method": "maxn"},
    {"method": "expectiminimax"},
    {"memory": 0},
    {"memory": 0, "ordering": False},
    {"ordering": False},
    {"seconds": 1000},
    {},
    *({"replacement": policy, "memory": TINY, "seconds": 1000} for policy in REPLACEMENTS),
]


@pytest.mark.parametrize("options", SEARCHES, ids=str)
def test_every_search_gives_the_textbook_value(options):
    for seed in range(60):
        game, depth = RandomGame(seed), 1 + seed % LEVELS
        result = best_move(game, depth=depth, in_payoff_units=True, **options)
        assert_right(game, depth, result)
        assert result.proven or depth < LEVELS


@cache
def minimax_value(game, depth):
    return best_move(game, depth=depth, method="minimax").value


@pytest.mark.parametrize("options", SEARCHES[2:], ids=str)
def test_with_real_wins_first_every_search_agrees_with_minimax(options):
    for seed in range(100, 140):
        game, depth = RandomGame(seed), 2 + seed % 5
        result = best_move(game, depth=depth, **options)
        assert result.value == minimax_value(game, depth)
        assert_bounds_hold(game, result)


def test_a_tiny_table_evicts_unless_it_stops_storing():
    for policy in REPLACEMENTS:
        results = [best_move(RandomGame(n), replacement=policy, memory=TINY) for n in range(5)]
        assert sum(result.hits for result in results) > 0
        assert (sum(result.evictions for result in results) > 0) == (policy != "stop")


def test_chance_pruning_keeps_the_value_and_saves_nodes():
    nodes = dict.fromkeys(PRUNINGS, 0)
    for seed in range(120):
        game, depth = RandomGame(seed, luck=0.4), 1 + seed % LEVELS
        for pruning in PRUNINGS:
            options = {"method": "expectiminimax", "pruning": pruning, "in_payoff_units": True}
            result = best_move(game, depth=depth, **options)
            assert_right(game, depth, result)
            nodes[pruning] += result.nodes
    assert nodes["star1"] < nodes["none"]


@pytest.mark.parametrize(("players", "luck"), [(1, 0.3), (3, 0), (4, 0.3)])
def test_other_numbers_of_players(players, luck):
    for seed in range(25):
        game, depth = RandomGame(seed, players, luck), 1 + seed % 5
        result = best_move(game, depth=depth)
        assert (result.method == "maxn") == (players > 2)
        assert_right(game, depth, result)
        if players > 2:
            assert result.values == pytest.approx(textbook(game, game.start(), depth))


def test_a_cutoff_test_is_a_depth_limit_of_the_users_own():
    for seed in range(20):
        game = RandomGame(seed)
        result = best_move(game, cutoff=lambda state, ply: ply >= 3, in_payoff_units=True)
        assert_right(game, 3, result)


@dataclass(frozen=True)
class BestFirst:
    """A uniform tree in which each later move is worse for its mover than the one before."""

    branching: int
    plies: int

    def start(self):
        return ()

    def turn(self, moves):
        if len(moves) < self.plies:
            return Decision(len(moves) % 2, range(self.branching))
        value = sum(-move * (-10) ** -ply for ply, move in enumerate(moves))
        return Terminal((value, -value))

    def play(self, moves, move):
        return *moves, move


@pytest.mark.parametrize("b", [2, 3, 5])
@pytest.mark.parametrize("d", [1, 2, 3, 4, 5])
def test_perfect_ordering_visits_the_minimal_tree(b, d):
    result = best_move(BestFirst(b, d), depth=d, ordering=False, in_payoff_units=True)
    assert result.leaves == b ** math.ceil(d / 2) + b ** (d // 2) - 1
    assert best_move(BestFirst(b, d), depth=d, method="minimax").leaves == b**d
