"""What the family declares, its stand-in methods, and the two readings of the rules."""

import pytest

import lpgames
from lpgames import MDP, CertificationError
from lpgames.catalog import BearOff, Goofspiel, Hypergammon, Pig, ShutTheBox, Soccer, TicTacToe
from lpgames.catalog.transitions import Transition, TransitionGame
from lpgames.core.claims import Claim
from lpgames.core.family import Problem
from lpgames.families.graphs.family import Graphs
from lpgames.families.graphs.solve.walk import _Builder, state_graph
from lpgames.families.graphs.verify.enumeration import _Walk
from lpgames.numerics.markov.connectivity import components

GAMBLE = [
    Transition("s", "safe", "end", 1, 2),
    Transition("s", "risky", "end", 0.5, 6),
    Transition("s", "risky", "s", 0.5, -1),
]


@pytest.mark.parametrize(
    ("game", "position"),
    [
        *((Pig(goal=6, players=players, sides=2), None) for players in (1, 2, 3)),
        *((ShutTheBox(tiles=4, players=players), None) for players in (1, 2)),
        (BearOff(), "1,1,0,0,1,0"),
        (Hypergammon(), None),
        (Soccer(), None),
        (Goofspiel(cards=3), None),
        (TransitionGame(GAMBLE), None),
        (TransitionGame([Transition("s", ("a", "x"), "end", 1, 1)]), None),
        (MDP.from_quantecon([[1]], [[[1]]], 0.5), None),
    ],
    ids=str,
)
def test_declared_traits_are_those_of_a_walk(game, position):
    problem = Problem(game, position)
    graph = state_graph(game, [problem.start])  # It refuses a game that hides anything.
    assert not game.traits.hidden
    assert game.traits.simultaneous in (None, bool(graph.shapes))
    assert game.traits.cyclic in (None, components(graph.process).anchors.any())
    if game.traits.constant_sum:
        # Each choice pays out the same total, times the chance that it ends play.
        paid, ending = graph.rewards.sum(axis=1), 1 - graph.process.kept
        assert paid == pytest.approx(ending if paid.any() else 0)
    assert problem.rules.traits.states <= graph.size


def test_a_subclass_is_read_through_its_rules():
    class Doubled:
        def reward(self, state, action):
            return tuple(2 * amount for amount in super().reward(state, action))

    class DoubledArrays(Doubled, MDP):
        pass

    class DoubledRows(Doubled, TransitionGame):
        pass

    arrays = DoubledArrays.from_quantecon([[1, 0], [3, 3]], [[[1, 0], [0, 1]], [[0, 1]] * 2], 0.5)
    assert dict(lpgames.solve(arrays).state_values) == pytest.approx({0: 6, 1: 12})
    assert not lpgames.check(arrays, Claim(values={0: 3})).ok
    assert lpgames.solve(DoubledRows(GAMBLE)).values == pytest.approx((10,))


@pytest.mark.parametrize("exact", [False, True])
def test_the_verifier_catches_a_fault_in_the_solvers_walk(exact, monkeypatch):
    pay = _Builder._pay

    def losses_hurt_more(self, choice, probability, amounts):
        pay(self, choice, probability, [amount * (9 if amount < 0 else 1) for amount in amounts])

    monkeypatch.setattr(_Builder, "_pay", losses_hurt_more)
    with pytest.raises(CertificationError):
        lpgames.solve(TransitionGame(GAMBLE), exact=exact)


@pytest.mark.parametrize("exact", [False, True])
def test_the_solvers_catch_a_fault_in_the_verifiers_walk(exact, monkeypatch):
    """The best policy stays the same, so bounds alone would pass a wrong value."""
    plus = _Walk._plus

    def losses_hurt_more(self, totals, chance, amounts):
        return plus(self, totals, chance, [a * (2 if a < 0 else 1) for a in amounts])

    monkeypatch.setattr(_Walk, "_plus", losses_hurt_more)
    with pytest.raises(CertificationError):
        lpgames.solve(TransitionGame(GAMBLE), exact=exact)


def test_other_methods_stand_in_for_every_command(monkeypatch):
    def gives_up(game):
        raise CertificationError("Newton's method gave up.")

    monkeypatch.setattr("lpgames.families.graphs.tasks.candidates.newton", gives_up)
    game = Pig(goal=10)
    solution = lpgames.solve(game, exact=False)
    assert solution.method == "policy-iteration"
    assert lpgames.check(game, Claim(values={"0+0,0": solution.values[0]})).ok
    assert lpgames.advise(game).actions[0].value == pytest.approx(solution.values[0])
    assert lpgames.evaluate(game, "uniform").losses[0] > 0
    with pytest.raises(CertificationError, match="gave up"):
        lpgames.solve(game, method="newton")


def test_an_answer_may_be_certified_at_the_start_alone(cases):
    creeping = lpgames.load(cases / "creeping-value.csv")
    solution = lpgames.solve(
        TransitionGame([Transition("near", ("a", "x"), "out", 1, 5), *creeping.rows])
    )
    assert (solution.method, solution.values[0]) == ("shapley", pytest.approx(5))
    assert "other states could not be certified" in solution.certificate.evidence


def test_quickness_goes_by_the_size_of_the_graph():
    quick = [Graphs(Problem(game)).is_quick() for game in (TicTacToe(), *map(Goofspiel, (6, 7)))]
    assert quick == [True, True, False]
