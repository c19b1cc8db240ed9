"""The default tolerance: rounding always passes, and a planted gain never does, in any unit."""

import random
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import lpgames
from lpgames import Chance, Decision, Simultaneous, Terminal
from lpgames.catalog import Leduc, OneCardPoker, River

SEEDS = range(12)
UNITS = [(1, 0), (Fraction(1, 10**6), 0), (10**6, 0), (1, 10**9), (1000, -(10**7))]


@dataclass(frozen=True)
class InTurn:
    """A table whose second player moves unseeing, after a side bet that no move affects."""

    cells: tuple
    side_bet: int = 0

    def start(self):
        return ()

    def turn(self, state):
        if not state:
            return Chance([(1, Fraction(1, 2)), (-1, Fraction(1, 2))])
        if len(state) < 3:
            count = len(self.cells) if len(state) == 1 else len(self.cells[0])
            return Decision(len(state) - 1, [str(n + 1) for n in range(count)], "start")
        first, second = self.cells[int(state[1]) - 1][int(state[2]) - 1]
        return Terminal((first + state[0] * self.side_bet, second - state[0] * self.side_bet))

    def play(self, state, action):
        return (*state, action)


@dataclass(frozen=True)
class Repeated:
    """A table that is played again and again."""

    cells: tuple
    discount: Fraction = Fraction(999, 1000)
    players = 2

    def start(self):
        return "start"

    def turn(self, state):
        sizes = len(self.cells), len(self.cells[0])
        return Simultaneous([[str(n + 1) for n in range(size)] for size in sizes])

    def reward(self, state, action):
        return self.cells[int(action[0]) - 1][int(action[1]) - 1]

    def play(self, state, action):
        return state


FORMS = {
    "table": lambda cells: [list(row) for row in cells],
    "tree": lambda cells: InTurn(cells, side_bet=10**9),
    "graph": Repeated,
}


def skewed_cells(seed):
    """Payoffs of very different sizes, zero sum for even seeds."""
    draw = random.Random(seed)

    def payoff():
        return draw.randint(-9, 9) * draw.choice([1, 1, 1, 30, 3000]) + Fraction(draw.random())

    def cell():
        return (first := payoff(), payoff() if seed % 2 else -first)

    return tuple(tuple(cell() for _ in range(3)) for _ in range(4))


def in_units(cells, scale, offset):
    return tuple(tuple(tuple(scale * p + offset for p in cell) for cell in row) for row in cells)


def rounded(policy):
    return [
        {key: {action: round(float(p), 6) for action, p in mix.items()} for key, mix in own.items()}
        for own in policy
    ]


def equilibrium_of(cells):
    policy = lpgames.solve(FORMS["table"](cells)).policy
    return [{"start": dict(next(iter(own.values())))} for own in policy]


@pytest.mark.parametrize(("form", "seed"), list(product(FORMS, SEEDS)))
def test_an_equilibrium_to_six_decimals_passes_in_any_unit(form, seed):
    cells = skewed_cells(seed)
    claim = rounded(equilibrium_of(cells))
    for unit in UNITS:
        assert lpgames.check(FORMS[form](in_units(cells, *unit)), claim).problems == (), unit


@pytest.mark.parametrize(("form", "seed"), list(product(FORMS, SEEDS)))
def test_a_planted_gain_fails_in_any_unit_beside_any_blunder(form, seed):
    cells = skewed_cells(seed)
    claim = rounded(equilibrium_of(cells))
    # A copy of a played row that pays 1 less takes its place, and each player gets a blunder.
    mix = claim[0]["start"]
    played = max(mix, key=mix.get)
    worse = tuple((first - 1, second) for first, second in cells[int(played) - 1])
    mix["5"], mix[played] = mix[played], 0
    rows = [*cells, worse, ((-(10**12), 10**12),) * 3]
    cells = tuple((*row, (10**12 * (n % 3), -(10**13))) for n, row in enumerate(rows))
    for unit in UNITS[:3] if form == "graph" else UNITS:
        assert not lpgames.check(FORMS[form](in_units(cells, *unit)), claim), unit


@pytest.mark.parametrize("form", ["table", "tree"])
def test_a_probability_that_rounds_to_0_is_excused(form):
    cells = (((10**7, -(10**7)), (0, 0)), ((0, 0), (1, -1)))
    assert lpgames.check(FORMS[form](cells), rounded(equilibrium_of(cells)))
    nearer = (((1000, -1000), (0, 0)), ((0, 0), (1, -1)))
    assert not lpgames.check(FORMS[form](nearer), rounded(equilibrium_of(cells)))


@pytest.mark.parametrize("concept", ["correlated", "coarse-correlated", "commitment"])
@pytest.mark.parametrize("seed", SEEDS)
def test_other_concepts_pass_to_six_decimals(concept, seed):
    table = FORMS["table"](skewed_cells(seed))
    policy = lpgames.solve(table, concept=concept).policy
    if concept == "commitment":
        claim = rounded(policy)
    else:
        claim = {cell: round(float(chance), 6) for cell, chance in policy.joint.items()}
    assert lpgames.check(table, claim, concept=concept).problems == ()


@pytest.mark.parametrize(
    "game",
    [
        Leduc(),
        OneCardPoker(cards=13),
        River(board="9h7d4c3s2h", oop="AA,QQ,JTs", ip="KK,88", pot=1, stack=300, bets="allin"),
    ],
    ids=["leduc", "one-card", "deep-river"],
)
def test_poker_passes_to_six_decimals(game):
    assert lpgames.check(game, rounded(lpgames.solve(game).policy)).problems == ()


@pytest.mark.parametrize("discount", [0.5, 0.999999])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_a_long_horizon_and_an_offset_hide_no_mistake(discount, offset):
    """The one choice comes first. After it, the same reward comes for ever."""
    rewards = np.array([[1.0, 0.0], [5.0, 5.0]]) + offset
    moves = np.array([[[0, 1.0]] * 2] * 2)
    game = lpgames.MDP.from_quantecon(rewards, moves, discount)
    assert lpgames.check(game, [{0: {0: 1}, 1: {0: 1}}])
    assert not lpgames.check(game, [{0: {1: 1}, 1: {0: 1}}])


HALVES = {"a": 0.5, "b": 0.5}


@dataclass(frozen=True)
class Toll:
    """Two roads lead to the same endless game of pennies, and road b costs 1."""

    discount: Fraction
    stake: int
    players = 2

    def start(self):
        return "gate"

    def turn(self, state):
        if state == "pennies":
            return Simultaneous([["a", "b"]] * 2)
        return Decision(0, ["a", "b"] if state == "gate" else ["on"])

    def reward(self, state, action):
        won = self.stake * (-1) ** (action[0] != action[1]) if state == "pennies" else 0
        return won - (action == "b"), (action == "b") - won

    def play(self, state, action):
        return action if state == "gate" else "pennies"


@pytest.mark.parametrize("player", [None, 0])
@pytest.mark.parametrize("game", [Toll(Fraction("0.999999"), 1), Toll(Fraction("0.999"), 1000)])
def test_mixes_in_a_shared_future_hide_no_mistake(game, player):
    def claim(road):
        return [{"gate": {road: 1}, "pennies": HALVES}, {"pennies": HALVES}]

    assert lpgames.check(game, claim("a"), player=player)
    assert lpgames.check(game, claim("b"), player=player).problems


@dataclass(frozen=True)
class Gift:
    """Player 2 may give a fortune, unseen. Player 1 moves twice, and a second b costs 1."""

    order: tuple
    forgets: bool

    def start(self):
        return ()

    def turn(self, state):
        moves = dict(zip(self.order, state, strict=False))
        if len(state) == 3:
            return Terminal((10**7 * (moves["gift"] == "a") - (moves["second"] == "b"), 0))
        name = self.order[len(state)]
        known = moves["first"] if name == "second" and not self.forgets else ""
        return Decision(int(name == "gift"), ["a", "b"], name + known)

    def play(self, state, action):
        return (*state, action)


@pytest.mark.parametrize("forgets", [False, True])
@pytest.mark.parametrize("order", [("gift", "first", "second"), ("first", "second", "gift")])
def test_a_mix_that_no_move_affects_hides_no_mistake(order, forgets):
    def claim(action):
        seconds = ["second"] if forgets else ["seconda", "secondb"]
        return [{"first": HALVES} | {name: {action: 1} for name in seconds}, {"gift": HALVES}]

    assert lpgames.check(Gift(order, forgets), claim("a"))
    assert lpgames.check(Gift(order, forgets), claim("b")).problems


def steady(reward, discount):
    return lpgames.MDP.from_quantecon([[reward, reward - min(reward, 1)]], [[[1], [1]]], discount)


def test_small_values_pass_to_six_decimals():
    game = steady(0.001, 0.7)
    assert lpgames.check(game, np.array([0.003333]))
    assert lpgames.check(game, np.array([0.003336])).problems


def test_a_value_within_wide_bounds_is_not_called_wrong():
    verdict = lpgames.check(steady(10**6, Fraction("0.9999")), np.array([1e10]), tolerance=1e-9)
    assert (verdict.problems, verdict.complete) == ((), False)
