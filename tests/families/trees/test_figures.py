"""The payoff heat map and the game tree."""

from io import BytesIO

import numpy as np
import pytest

import lpgames
from lpgames.catalog import Leduc, OneCardPoker
from lpgames.catalog.table import TableGame, as_table
from lpgames.errors import InputError, TooLargeError, UnsupportedError
from lpgames.families.trees.views.heat_map import payoff_heat_map
from lpgames.families.trees.views.tree_figure import tree_figure


def texts(items):
    return [item.get_text() for item in items]


def test_each_player_of_a_general_sum_table_gets_a_panel():
    figure = lpgames.solve([[(0, 1), (2, 0)], [(1, 0), (0, 3)]]).plot()
    first, second = figure.axes[:2]
    assert (texts(first.texts), texts(second.texts)) == (list("0210"), list("1003"))
    assert texts(first.get_yticklabels()) == ["1 (75%)", "2 (25%)"]
    assert (first.get_ylabel(), first.get_xlabel()) == ("Player 1", "Player 2")


def test_cells_that_differ_are_written_differently():
    panel = payoff_heat_map(as_table(np.array([[3, -1], [-2, 1]]) + 10**6)).axes[0]
    assert texts(panel.texts) == ["1000003", "999999", "999998", "1000001"]


def test_a_large_table_labels_its_likeliest_strategies():
    mix = np.eye(200)[137]
    panel = payoff_heat_map(as_table(np.eye(200)), [mix, mix]).axes[0]
    assert "138 (100%)" in texts(panel.get_yticklabels())
    assert len(panel.get_yticklabels()) <= 31


@pytest.mark.parametrize("draw", [payoff_heat_map, tree_figure])
def test_labels_are_not_read_as_mathematics(draw):
    table = TableGame(np.zeros((2, 1, 1)), ((r"$\no$",), ("$_$",)), "$^$", ("$^$", "$_$"))
    draw(table).savefig(picture := BytesIO(), format="png")
    assert picture.getvalue().startswith(b"\x89PNG")


def test_control_characters_are_not_drawn():
    table = TableGame(np.zeros((2, 1, 1)), (("\x1b[2J",), ("b",)))
    assert payoff_heat_map(table).axes[0].get_yticklabels()[0].get_text() == "[2J"


def test_a_tree_joins_the_nodes_of_each_information_set():
    panel = tree_figure(OneCardPoker(cards=3)).axes[0]
    # Twelve information sets of two nodes each.
    assert sum(getattr(text, "arrow_patch", None) is not None for text in panel.texts) == 12
    assert sum(text in ("1, -1", "-1, 1", "2, -2", "-2, 2") for text in texts(panel.texts)) == 30


def test_a_tree_shows_the_policy():
    table = as_table([[3, -1], [-2, 1]])
    written = texts(tree_figure(table, lpgames.solve(table).policy).axes[0].texts)
    assert (written.count("1 (3/7)"), written.count("2 (5/7)")) == (1, 2)


def test_a_lottery_is_drawn_on_the_cells_that_it_uses():
    chicken = [[(6, 6), (2, 7)], [(7, 2), (0, 0)]]
    panel = lpgames.solve(chicken, method="correlated").plot().axes[0]
    assert {patch.get_xy() for patch in panel.patches} == {(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5)}


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(TooLargeError, match="too large to draw"):
        tree_figure(Leduc())
    with pytest.raises(InputError, match="Player 2 has no strategy"):
        tree_figure(as_table([[3, -1], [-2, 1]]), [{"start": {"1": 1}}])
    with pytest.raises(UnsupportedError, match="two players"):
        payoff_heat_map(TableGame(np.zeros((3, 1, 1, 1)), (("a",),) * 3))


def test_a_betting_tree_keeps_the_colours_of_the_poker_figures():
    def legend(game):
        (keys,) = lpgames.solve(lpgames.load(game)).plot().legends
        pairs = zip(keys.texts, keys.legend_handles, strict=True)
        return {text.get_text(): key.get_facecolor() for text, key in pairs}

    tree, cards = legend("leduc"), legend("one-card-poker")
    assert all(tree[action] == cards[action] for action in ("check", "call", "bet", "fold"))
