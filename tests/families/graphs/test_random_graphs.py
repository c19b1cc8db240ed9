"""Seeded random graphs: every method must agree with a search through all pure policies."""

import random
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import lpgames
from lpgames import Chance, Decision, Simultaneous, Terminal
from lpgames.catalog.transitions import Transition, TransitionGame
from lpgames.families.graphs.tasks.candidates import METHODS

END = "end"


@dataclass(frozen=True, eq=False)
class Graph:
    """``moves[state][action]`` is a reward for each player, and a list of equally likely states."""

    owners: list
    moves: list
    players: int
    discount: Fraction = Fraction(1)
    criterion: str = "total"
    minimizes: bool = False

    def start(self):
        return 0

    def turn(self, state):
        if state == END:
            return Terminal([0] * self.players)
        if isinstance(state, tuple):
            targets = self.moves[state[0]][state[1]][1]
            return Chance([(place, Fraction(1, len(targets))) for place in range(len(targets))])
        return Decision(self.owners[state], range(len(self.moves[state])))

    def play(self, state, action):
        if isinstance(state, tuple):
            return self.moves[state[0]][state[1]][1][action]
        return state, action

    def reward(self, state, action):
        return [0] * self.players if isinstance(state, tuple) else self.moves[state][action][0]


def random_graph(seed, players, *, loops="any", size=4, **settings):
    """`loops` is "leaky" if every move may end play, and "free" if only those that may are paid."""
    draw = random.Random(seed)

    def move():
        targets = draw.choices([*range(size), END], k=draw.randint(1, 3))
        targets += [END] * (loops == "leaky")
        paid = END in targets if loops == "free" else draw.random() < 0.7
        amounts = [draw.randint(-9, 9) * paid for _ in range(players)]
        return [amounts[0], -amounts[0]] if players == 2 else amounts, targets

    moves = [[move() for _ in range(draw.randint(1, 3))] for _ in range(size)]
    return Graph([draw.randrange(players) for _ in moves], moves, players, **settings)


def worth(game, policy):
    """Add up 2**26 steps by repeated squaring. A total that diverges comes out huge."""
    size = len(policy)
    step, total = np.zeros((size, size)), np.zeros((size, game.players))
    for state, action in enumerate(policy):
        total[state], targets = game.moves[state][action]
        for target in targets:
            if target != END:
                step[state, target] += float(game.discount) / len(targets)
    for _ in range(26):
        total, step = total + step @ total, step @ step
    return total[0] / (2**26 if game.criterion == "average" else 1)


def brute_force(game):
    """Give the max-min over pure policies."""
    sign = -1 if game.minimizes else 1
    secured = {}
    for policy in product(*(range(len(moves)) for moves in game.moves)):
        own = tuple(a for a, owner in zip(policy, game.owners, strict=True) if owner == 0)
        secured[own] = min(secured.get(own, np.inf), sign * worth(game, policy)[0])
    return sign * max(secured.values())


def assert_solved(game, expected, methods, slack=1e-6):
    for method in methods:
        solution = lpgames.solve(game, method=method, exact=False)
        lower, upper = solution.certificate.bounds
        assert lower - slack <= expected <= upper + slack, method
        assert upper - lower <= 1e-9 * max(1, abs(expected)) * 1.01, method
        assert lpgames.check(game, [dict(own) for own in solution.policy]).ok, method
    exact = lpgames.solve(game, exact=True).exact[0]
    assert lower <= exact <= upper


ALONE = [method for method in METHODS if method not in ("backward-induction", "shapley")]
IN_TURN = ["newton", "policy-iteration", "value-iteration"]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "kind", [{"loops": "leaky"}, {"loops": "free"}, {"discount": Fraction(9, 10)}], ids=str
)
def test_one_player(seed, kind):
    game = random_graph(seed, 1, minimizes=seed % 2 == 1, **kind)
    assert_solved(game, brute_force(game), ALONE)


@pytest.mark.parametrize("seed", range(30))
def test_paid_loops_are_solved_or_named(seed):
    game = random_graph(seed, 1)
    if abs(expected := brute_force(game)) < 1e4:
        assert lpgames.solve(game).values[0] == pytest.approx(expected, abs=1e-6)
    else:
        with pytest.raises(lpgames.UnsupportedError, match="diverges: play never ends at"):
            lpgames.solve(game)


@pytest.mark.parametrize("seed", range(10))
def test_average_reward(seed):
    game = random_graph(seed, 1, criterion="average", minimizes=seed % 2 == 1)
    assert_solved(game, brute_force(game), ["policy-iteration", "value-iteration", "lp"], 1e-5)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "kind", [{"loops": "leaky"}, {"loops": "free"}, {"discount": Fraction(9, 10)}], ids=str
)
def test_two_players_in_turn(seed, kind):
    game = random_graph(seed, 2, size=5, **kind)
    assert_solved(game, brute_force(game), IN_TURN)


@pytest.mark.parametrize(("seed", "loops"), [(10, "any"), (151, "any"), (244, "any"), (11, "free")])
def test_value_iteration_gets_past_false_fixed_points_and_swings(seed, loops, monkeypatch):
    monkeypatch.setattr("lpgames.families.graphs.solve.value_iteration.MOST_SWEEPS", 2000)
    game = random_graph(seed, 2, size=5, loops=loops)
    found = lpgames.solve(game, method="value-iteration").values[0]
    assert found == pytest.approx(brute_force(game), abs=1e-6)


@pytest.mark.parametrize("seed", [25, 42])
def test_three_players_mix_where_pure_replies_cycle(seed):
    game = random_graph(seed, 3, size=6, discount=Fraction(9, 10))
    solution = lpgames.solve(game)
    assert solution.to_frame()["probability"].min() < 1
    assert lpgames.check(game, [dict(own) for own in solution.policy], tolerance=1e-9).ok


@pytest.mark.parametrize("seed", range(5))
def test_three_players_cannot_gain_by_any_pure_deviation(seed):
    game = random_graph(seed, 3, loops="leaky", size=5)
    solution = lpgames.solve(game)
    assert solution.certificate.bounds is None
    for player in range(3):
        own = [state for state, owner in enumerate(game.owners) if owner == player]
        for actions in product(*(range(len(game.moves[state])) for state in own)):
            policy = list(solution.policy)
            policy[player] = dict(zip(own, actions, strict=True))
            values = lpgames.evaluate(game, policy).values
            assert values[player] <= solution.values[player] + 1e-8


def random_matrices(seed, size=4):
    draw = random.Random(seed)
    return TransitionGame(
        [
            Transition(str(state), (row, column), target, Fraction(1, 2), draw.randint(-5, 5))
            for state in range(size)
            for row, column in product("abc"[: draw.randint(1, 3)], "xyz"[: draw.randint(2, 3)])
            for target in map(str, draw.choices(range(size + 1), k=2))
        ],
        discount=Fraction(4, 5),
    )


@pytest.mark.parametrize("seed", range(6))
def test_simultaneous_values_are_those_of_their_own_matrix_games(seed):
    game = random_matrices(seed)
    values = lpgames.solve(game, cross_check=True).state_values
    for state in game.states:
        turn = game.turn(state)
        assert isinstance(turn, Simultaneous)
        table = np.zeros([len(actions) for actions in turn.actions])
        for row in (row for row in game.rows if row.state == state):
            cell = tuple(own.index(a) for own, a in zip(turn.actions, row.action, strict=True))
            table[cell] += (row.reward + 0.8 * values.get(row.next_state, 0)) / 2
        assert lpgames.solve(table).values[0] == pytest.approx(values[state], abs=1e-8)
