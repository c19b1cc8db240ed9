import pytest

import lpgames
from lpgames.catalog import Checkers, Kalah, Othello
from lpgames.families.graphs.family import Graphs


@pytest.mark.parametrize("game", [Kalah(), Othello(), Checkers()])
def test_a_full_board_is_simulated_without_being_listed(game, monkeypatch):
    monkeypatch.setattr(Graphs, "evaluate", lambda *_, **__: pytest.fail("listed"))
    monkeypatch.setattr("lpgames.simulation.estimates.DEFAULT_GAMES", 4)
    assert lpgames.evaluate(game, "uniform").games == 4


def test_a_small_board_is_still_evaluated_exactly():
    assert lpgames.evaluate(Kalah(pits=2, seeds=2), "uniform").method == "linear"


def test_best_play_is_valued_by_its_proof():
    evaluation = lpgames.evaluate(Kalah(seeds=2), "optimal")
    assert (evaluation.values, evaluation.estimate) == ((10, -10), False)
