"""The solvers and the verifier each read the rules, and the game's declarations are true."""

import numpy as np
import pytest

import lpgames
from lpgames.catalog import CantStop
from lpgames.core.family import Problem
from lpgames.driver.families import Families
from lpgames.driver.methods import valid_methods
from lpgames.errors import CertificationError
from lpgames.families.cant_stop.solve import blocks, turn_graph
from lpgames.families.cant_stop.verify import residuals
from lpgames.game import Chance, Terminal

DUEL = CantStop(sides=2, length=1, columns_to_win=2, players=2)


@pytest.mark.parametrize(
    ("game", "method"), [(CantStop(2, 2), "value-iteration"), (CantStop(2, 2), "lp"), (DUEL, None)]
)
def test_a_solver_that_overlooks_moves_is_caught(game, method, monkeypatch):
    sound = turn_graph.offers
    monkeypatch.setattr(
        turn_graph, "offers", lambda *at: [(moves[:1], chance) for moves, chance in sound(*at)]
    )
    with pytest.raises(CertificationError, match="failed its check"):
        lpgames.solve(game, method=method)


def test_a_fast_kernel_with_wrong_odds_is_caught(monkeypatch):
    chances, menus = blocks.last_marker_odds(2)
    monkeypatch.setattr(blocks, "last_marker_odds", lambda sides: (0.99 * chances, menus))
    monkeypatch.setattr(blocks, "_odds", blocks._odds.__wrapped__)
    with pytest.raises(CertificationError, match="failed its check"):
        lpgames.solve(CantStop(2, 2))


@pytest.mark.parametrize("game", [CantStop(2, 2), DUEL])
def test_a_verifier_with_loaded_dice_rejects_the_solver(game, monkeypatch):
    splits, chances = residuals._dice(game.sides)
    monkeypatch.setattr(residuals, "_dice", lambda sides: (splits, np.roll(chances, 1)))
    with pytest.raises(CertificationError, match="failed its check"):
        lpgames.solve(game)


@pytest.mark.parametrize(
    "game",
    [
        CantStop(2, 1),
        CantStop(2, 1, 0, 1),
        CantStop(2, 4, 0, 1),
        CantStop(3, 1, 0, 5),
        CantStop(3, 2, 0, 1),
        CantStop(3, 1, 0, 2, 2),
        CantStop(4, 1, 0, 1),
        CantStop(2, 2, 0, 1, 2),
        CantStop(2, 2, 0, 1, 3),
        DUEL,
    ],
)
def test_the_declared_traits_hold_on_a_full_walk(game):
    states, seen, moves, totals, returns = [game.start()], {game.start()}, 0, set(), False
    for state in states:
        if isinstance(turn := game.turn(state), Terminal):
            totals.add(sum(turn.payoffs))
            continue
        actions = [roll for roll, _ in turn.outcomes] if isinstance(turn, Chance) else turn.actions
        following = {game.play(state, action) for action in actions}
        returns |= game.start() in following
        states += following - seen
        seen |= following
        moves += len(actions)
    least_states, least_moves = game.graph_size(game.start())
    assert 0 < game.traits.states == least_states <= len(states)
    assert least_moves <= moves
    assert game.traits.cyclic == returns
    assert game.traits.constant_sum == (totals == {1})


def test_the_official_board_lists_only_what_can_run():
    assert valid_methods(Families(Problem(CantStop()))).names == ["newton"]


@pytest.mark.parametrize(
    ("game", "position"), [(CantStop(3, 1, 1, 2), "2:1,4:1"), (DUEL, "3:1/2:1")]
)
def test_both_sides_list_the_same_anchors(game, position):
    start = game.parse_position(position)
    listed = [a.banked for a in lpgames.solve(game, position=start).state_values if not a.player]
    assert np.array_equal(listed, np.concatenate(list(residuals.every_anchor(game, start))))
