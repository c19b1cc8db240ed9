"""The solvers and the verifier each read the rules, optional members included."""

import random
from dataclasses import dataclass, replace
from fractions import Fraction

import pytest

import lpgames
from lpgames import Chance, Decision, Simultaneous, Terminal
from lpgames.catalog import Leduc, LiarsDice
from lpgames.catalog.table import TableGame, as_table
from lpgames.catalog.tree import TreeGame
from lpgames.core.family import Problem
from lpgames.errors import CertificationError, UnsupportedError
from lpgames.families.trees.family import Trees
from lpgames.families.trees.solve import reading
from lpgames.families.trees.solve.normal_form import normal_form
from lpgames.families.trees.verify.game_tree import GameTree

CONCEPTS = ["correlated", "coarse-correlated", "commitment", "commitment-by-2", "dominance"]


@dataclass(frozen=True)
class Rounds:
    """A coin, a simultaneous move and a hidden reply, with random rewards and a discount."""

    seed: int = 0
    minimizes: bool = False
    zero_sum: bool = False
    criterion: str = "total"
    discount = Fraction(9, 10)
    players = 2

    def start(self):
        return ()

    def turn(self, state):
        if not state:
            return Chance([("heads", Fraction(1, 3)), ("tails", Fraction(2, 3))])
        if len(state) == 1:
            return Simultaneous(["ab", "cd"]) if state == ("heads",) else Decision(0, "ef", "coin")
        if len(state) == 2 and state[0] == "tails":
            return Decision(1, "gh" if state[1] == "e" else "hg", "reply")
        return Terminal(self.reward(state, None))

    def play(self, state, action):
        return (*state, action)

    def reward(self, state, action):
        draw = random.Random(f"{self.seed}{state}{action}")
        first, second = draw.randint(-9, 9), draw.randint(-9, 9)
        sign = -1 if self.minimizes else 1
        return sign * first, sign * (-first if self.zero_sum else second)


def skewed(weights):
    total = sum(weights) + 1
    return [(weight + (place == 0)) / total for place, weight in enumerate(weights)]


def test_the_verifier_catches_the_solvers_misread_chances(monkeypatch):
    honest = reading._probabilities
    monkeypatch.setattr(reading, "_probabilities", lambda *turn: skewed(honest(*turn)))
    with pytest.raises(CertificationError, match="gains"):
        lpgames.solve(Leduc(), exact=True)
    with pytest.raises(CertificationError, match="differs from the game's rules"):
        lpgames.solve(Rounds(), method="correlated")


def test_the_solvers_answer_exposes_the_verifiers_misread_chances(monkeypatch):
    honest = GameTree.outcomes

    def misread(*turn):
        outcomes, weights = zip(*honest(*turn), strict=True)
        return list(zip(outcomes, skewed(weights), strict=True))

    monkeypatch.setattr(GameTree, "outcomes", misread)
    with pytest.raises(CertificationError, match="gains"):
        lpgames.solve(Leduc(), exact=True)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("method", ["sequence", "normal", "lemke", "enumeration", *CONCEPTS])
def test_costs_mirror_payoffs(method, seed):
    gains = Rounds(seed, zero_sum=method in ("sequence", "normal"))
    costs = replace(gains, minimizes=True)
    earned, paid = (lpgames.solve(game, method=method) for game in (gains, costs))
    assert paid.policy == earned.policy
    assert paid.exact == tuple(-value for value in earned.exact)
    verdict = lpgames.check(costs, paid, concept=paid.concept)
    assert verdict.ok
    assert method == "dominance" or verdict.values == paid.exact


def test_bounds_guarantees_and_tables_are_in_costs():
    gains = Rounds(zero_sum=True)
    costs = replace(gains, minimizes=True)
    earned, paid = (lpgames.solve(game, method="cfr") for game in (gains, costs))
    lower, upper = earned.certificate.bounds
    assert paid.certificate.bounds == (-upper, -lower)
    secured = lpgames.check(gains, earned, player=0).guarantee
    assert lpgames.check(costs, paid, player=0).guarantee == -secured != 0
    worth = earned.to_frame()["expected_value"]
    assert paid.to_frame()["expected_value"].equals(-worth)
    assert (normal_form(costs).table.payoffs == normal_form(gains).table.payoffs).all()


@pytest.mark.parametrize("method", ["sequence", "lemke", *CONCEPTS])
def test_an_average_reward_is_refused(method):
    with pytest.raises(UnsupportedError, match="average"):
        lpgames.solve(Rounds(criterion="average"), method=method)


@pytest.mark.parametrize("method", ["lemke", "enumeration", *CONCEPTS])
def test_preferences_leave_the_values_in_the_games_unit(method):
    dilemma = [[(3, 2), (0, 4)], [(4, 0), (1, 1)]]
    solution = lpgames.solve(dilemma, method=method, preferences=[[1, 1], [1, 1]])
    assert (solution.exact, solution.details["utilities"]) == ((3, 2), [5, 5])
    assert "are in utilities" in solution.certificate.evidence


@pytest.mark.parametrize("concept", [None, "pure"])
def test_preferences_leave_a_lists_values_in_the_games_unit(concept, tmp_path):
    sexes, team = [[(3, 2), (0, 0)], [(0, 0), (1, 3)]], [[1, 1], [1, 1]]
    solution = lpgames.solve(sexes, concept=concept, all_equilibria=True, preferences=team)
    # Both then play their first strategy with probability 4/9.
    expected = [["3", "2"], ["1", "3"], ["73/81", "107/81"]][: 2 if concept else 3]
    assert [one["exact"] for one in solution.details["equilibria"]] == expected
    solution.save(tmp_path)
    assert lpgames.check(sexes, tmp_path, preferences=team).ok


def test_a_subclass_is_read_through_its_rules():
    class Doubled:
        def turn(self, state):
            turn = super().turn(state)
            return Terminal([2 * p for p in turn.payoffs]) if isinstance(turn, Terminal) else turn

    plain = as_table([[3, -1], [-2, 1]])
    table = type("Table", (Doubled, TableGame), {})(plain.payoffs, plain.labels)
    for method in None, "normal", "lemke", "correlated":
        assert lpgames.solve(table, method=method).values[0] == pytest.approx(2 / 7)
    nodes = [Decision(0, ("stay", "go"), 1), Terminal((0,)), Terminal((5,))]
    assert lpgames.solve(type("Tree", (Doubled, TreeGame), {})(nodes, ("Ann",))).exact == (10,)


@pytest.mark.parametrize("game", [Leduc(), LiarsDice(sides=3), as_table([[3, -1], [-2, 1]])])
def test_declared_traits_are_those_of_a_full_walk(game):
    class Undeclared:
        start, turn, play = game.start, game.turn, game.play

    declared, walked = (Trees(Problem(one)).traits() for one in (game, Undeclared()))
    for trait in "hidden", "simultaneous", "constant_sum", "perfect_recall":
        assert getattr(declared, trait) == getattr(walked, trait)
