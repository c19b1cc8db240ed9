"""Tables and a figure for solved Yahtzee."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lpgames.catalog.yahtzee import YahtzeeState, dice_name
from lpgames.catalog.yahtzee_card import BOXES, FULL_CARD, card_name
from lpgames.core.proofs import Views
from lpgames.families.yahtzee.solve.play import (
    MOST_LISTED_CARDS,
    OptimalPlay,
    cards_in,
    decisions_at,
)
from lpgames.game import Chance

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def views_of(play: OptimalPlay, start: YahtzeeState, mean: float, deviation: float) -> Views:
    """Name a solution's tables and its figure."""
    spread = partial(pd.DataFrame, {"mean": [mean], "standard deviation": [deviation]})
    return Views(
        {"strategy": partial(strategy_table, play), "values": partial(values_table, play)},
        {"Points to come": spread, "Best action by roll": partial(roll_table, play, start)},
        {"boxes": partial(box_figure, play)},
    )


def _best_actions(play: OptimalPlay, states: Iterable[YahtzeeState]) -> pd.DataFrame:
    rows = []
    for state in states:
        action = play.best(state)
        rows.append((1, play.game.state_name(state), action, 1, play.action_values(state)[action]))
    return pd.DataFrame(rows, columns=["player", "state", "action", "probability", "value"])


def strategy_table(play: OptimalPlay) -> pd.DataFrame:
    """List every decision of as many whole turns as a file can reasonably hold."""
    used = np.bitwise_count(np.arange(FULL_CARD + 1))
    cards_so_far = np.bincount(used, play.cards.sum(axis=(1, 2))).cumsum()
    listed = play.cards & (cards_so_far[used] <= MOST_LISTED_CARDS)[:, None, None]
    return _best_actions(play, (s for card in cards_in(listed) for s in decisions_at(card)))


def values_table(play: OptimalPlay) -> pd.DataFrame:
    """List the mean points to come at the start of every turn."""
    names = list(map(card_name, cards_in(play.cards)))
    return pd.DataFrame({"state": names, "value": play.means[play.cards]})


def roll_table(play: OptimalPlay, start: YahtzeeState) -> pd.DataFrame:
    """Give the best action for each way that the coming roll can fall, the luckiest first."""
    turn = play.game.turn(start)
    outcomes = turn.outcomes if isinstance(turn, Chance) else ()
    states = [play.game.play(start, roll) for roll, _ in outcomes] or [start]
    table = _best_actions(play, states)[["action", "value"]]
    table.insert(0, "dice", [dice_name(state.dice) for state in states])
    return table.sort_values("value", ascending=False, kind="stable", ignore_index=True)


def box_figure(play: OptimalPlay) -> "Figure":
    """Draw what each open box adds to the mean score."""
    from lpgames.reporting.figures import new_figure

    card = play.card
    costs = {
        BOXES[box]: play.means[card] - play.means[card._replace(filled=card.filled | 1 << box)]
        for box in card.open_boxes
    }
    figure, (panel,) = new_figure()
    panel.bar_label(panel.barh(list(costs), list(costs.values())), fmt="%.1f", padding=3)
    panel.invert_yaxis()
    panel.set(title="The cost of a zero in each box", xlabel="Mean points lost", ylabel="Open box")
    return figure
