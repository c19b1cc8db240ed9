import random
from collections import Counter

import numpy as np
import pytest

import lpgames
from lpgames.catalog import BearOff, Hypergammon, Pig, ShutTheBox
from lpgames.core.family import Problem
from lpgames.core.rules import starting_state
from lpgames.errors import TooLargeError
from lpgames.families.dice.family import Dice
from lpgames.families.dice.verify.lookahead import lookahead
from lpgames.families.graphs.model.state_graph import CHANCE
from lpgames.game import Chance, Terminal

CASES = [
    (Pig(goal=9), None),
    (Pig(goal=1), None),
    (Pig(goal=12, players=1), None),
    (Pig(goal=5, players=3, sides=3), None),
    (Pig(sides=8), "88,93+3"),
    (Pig(players=3), "96,93+2,95"),
    (ShutTheBox(), None),
    (ShutTheBox(tiles=1), None),
    (ShutTheBox(tiles=5), "134:4"),
    (ShutTheBox(), "13456789/17"),
    (ShutTheBox(players=1, tiles=12), "1,2,5,7,10,11,12"),
    (ShutTheBox(players=1, objective="score"), "146789"),
    (BearOff(), "1,0,0,0,0,0"),
    (BearOff(), "1,1,1,1,1,2:6-1"),
    (BearOff(), "12,2,1,0,0,0"),
    (Hypergammon(), None),
    (Hypergammon(checkers=2), "9,4/7,7/2"),
]


def graph_of(game, position=None):
    return Dice(Problem(game, position)).forms.graph


def row_by_the_rules(game, graph, state, moves):
    """Follow `moves` until each reaches a state of the graph or ends the game."""
    rewards, successors = np.zeros(game.players), Counter()
    pending = [(state, move, float(chance)) for move, chance in moves]
    for before, move, chance in pending:
        if hasattr(game, "reward"):
            rewards += chance * np.array(game.reward(before, move))
        after = game.play(before, move)
        if after in graph.states:
            successors[graph.states.index(after)] += chance
        elif isinstance(turn := game.turn(after), Terminal):
            rewards += chance * np.array(turn.payoffs, dtype=float)
        else:
            pending += [(after, outcome, chance * share) for outcome, share in turn.outcomes]
    return rewards, successors


def assert_follows_the_rules(game, graph, samples):
    matrix = graph.transitions
    for place in random.Random(0).sample(range(graph.size), min(samples, graph.size)):
        state = graph.states[place]
        turn = game.turn(state)
        by_chance = isinstance(turn, Chance)
        assert graph.states.index(state) == place
        assert graph.owners[place] == (CHANCE if by_chance else turn.player)
        choices = [turn.outcomes] if by_chance else [[(action, 1)] for action in turn.actions]
        for row, moves in zip(range(*graph.offsets[place : place + 2]), choices, strict=True):
            rewards, successors = row_by_the_rules(game, graph, state, moves)
            entries = slice(*matrix.indptr[row : row + 2])
            assert abs(graph.rewards[row] - rewards).max() < 1e-15
            assert sorted(matrix.indices[entries]) == sorted(successors)
            for successor, weight in zip(
                matrix.indices[entries], matrix.data[entries], strict=True
            ):
                assert abs(weight - successors[successor]) < 1e-15


@pytest.mark.parametrize(("game", "position"), CASES, ids=str)
def test_the_graph_follows_the_rules_and_the_lookahead(game, position):
    start, graph = starting_state(game, position), graph_of(game, position)
    assert graph.states[graph.start] == start
    assert_follows_the_rules(game, graph, samples=400)
    values = np.random.default_rng(0).random(graph.size)
    expected = graph.rewards[:, 0] + graph.transitions @ values
    np.testing.assert_allclose(lookahead(game, graph.states, values), expected, atol=1e-14)


def test_two_checker_hypergammon_follows_the_rules_through_hits_and_blocks():
    game = Hypergammon(checkers=2)
    assert_follows_the_rules(game, graph_of(game), samples=1000)


def test_states_outside_the_graph_are_not_found():
    game = Pig()
    states = graph_of(game, "90,95").states
    for absent in (game.start(), game.parse_position("99,99:roll"), "90,95"):
        assert absent not in states
        with pytest.raises(ValueError, match="not among"):
            states.index(absent)


def test_a_house_rule_gets_no_engine():
    class LoserWins(Pig):
        def turn(self, state):
            turn = super().turn(state)
            return Terminal(turn.payoffs[::-1]) if isinstance(turn, Terminal) else turn

    assert lpgames.solve(LoserWins(goal=1)).values[0] == pytest.approx(1 / 7)


def test_the_audit_catches_a_faulty_engine(monkeypatch):
    monkeypatch.setattr(
        "lpgames.families.dice.solve.shut_the_box._ONE_DIE", np.r_[2:8, [0] * 6] / 27
    )
    with pytest.raises(lpgames.CertificationError, match="departs from the rules"):
        lpgames.solve(ShutTheBox(tiles=5))


def test_the_engine_catches_a_faulty_audit(monkeypatch):
    def skewed(game, states, values):
        return lookahead(game, states, values * 1.001)

    monkeypatch.setattr("lpgames.families.dice.verify.audit.lookahead", skewed)
    with pytest.raises(lpgames.CertificationError, match="departs from the rules"):
        lpgames.solve(Pig(goal=8))


def test_a_race_has_left_the_cycles_behind():
    game = Hypergammon()
    assert lpgames.solve(game, position="9/7/1").method == "backward-induction"
    with pytest.raises(lpgames.UnsupportedError, match="without cycles"):
        lpgames.solve(game, method="backward-induction")


@pytest.mark.parametrize(
    ("quick", "slow"),
    [
        (Pig(), Pig(goal=200)),
        (Hypergammon(), Hypergammon(checkers=2)),
        (ShutTheBox(), ShutTheBox(tiles=12)),
    ],
)
def test_which_sizes_are_quick(quick, slow):
    assert Dice(Problem(quick)).is_quick()
    assert not Dice(Problem(slow)).is_quick()


def test_a_huge_game_of_pig_is_refused_with_its_size():
    game = Pig(goal=1000)
    with pytest.raises(TooLargeError, match="1,001,000,000 states"):
        graph_of(game)
