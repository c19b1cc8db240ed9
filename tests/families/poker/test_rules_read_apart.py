"""The solver, the verifier and the declared traits each read the rules for themselves."""

from collections import defaultdict

import pytest

import lpgames
from lpgames.catalog import OneCardPoker, PushFold, River
from lpgames.errors import CertificationError
from lpgames.families.poker.solve import form
from lpgames.families.poker.verify import best_responses
from lpgames.game import Chance, Decision

BLOCKERS = River("Kh9d6c3s2h", "AhAd,AcKc,QsJs", "AhKd,AcQd,QsQh", pot=10, stack=20, bets="100%")
GAMES = [OneCardPoker(cards=4), BLOCKERS]


@pytest.mark.parametrize("game", GAMES)
def test_a_solver_that_misreads_the_stakes_is_caught(game, monkeypatch):
    right = form._leaves

    def doubled_showdowns(*arguments, folded):
        leaves = right(*arguments, folded=folded)
        return leaves if folded else leaves._replace(stakes=2 * leaves.stakes)

    monkeypatch.setattr(form, "_leaves", doubled_showdowns)
    with pytest.raises(CertificationError):
        lpgames.solve(game)


@pytest.mark.parametrize("game", GAMES)
def test_a_verifier_that_misreads_the_deal_is_caught(game, monkeypatch):
    right = best_responses.reach_weights

    def skewed(*arguments):
        reach = right(*arguments)
        reach[:, 0] *= 3
        return reach

    monkeypatch.setattr(best_responses, "reach_weights", skewed)
    with pytest.raises(CertificationError):
        lpgames.solve(game)


@pytest.mark.parametrize(
    "game",
    [
        *GAMES,
        OneCardPoker(cards=2),
        OneCardPoker(cards=3, bets="1,2", raises=1),
        River("Kh9d6c3s2h", "AhAd", "QsQh", pot=10, stack=0),
        River("Kh9d6c3s2h", "AhAd", "AKs,66", pot=10, stack=5),
        River("Kh9d6c3s2h", "AA,AKs", "AA,KK", pot=10, stack=5),
        PushFold(stack=1),
    ],
)
def test_the_declared_traits_are_those_of_a_full_walk(game):
    states, infosets = [game.start()], defaultdict(set)
    totals = set()
    for state in states:
        match game.turn(state):
            case Chance(outcomes):
                states += [game.play(state, outcome) for outcome, _ in outcomes]
            case Decision(player, actions, infoset):
                states += [game.play(state, action) for action in actions]
                infosets[player, infoset].add(state)
            case end:
                totals.add(sum(end.payoffs))
    traits = game.traits
    assert (traits.nodes, traits.states) == (len(states), len(set(states)))
    assert traits.hidden == any(len(held) > 1 for held in infosets.values())
    assert traits.constant_sum == (len(totals) == 1)
