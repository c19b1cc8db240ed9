"""Open a saved poker solution for `inspect`."""

import csv
from functools import partial

import numpy as np

from lpgames.catalog.betting import BettingGame
from lpgames.catalog.holdem import Holdem
from lpgames.catalog.range_game import RangeGame
from lpgames.core.claims import Policy
from lpgames.core.inspections import Inspection, Query
from lpgames.errors import InputError
from lpgames.families.poker.model.runout_strategy import Layout, RunoutStrategy
from lpgames.families.poker.model.strategy_store import STORE_NAME, read_store
from lpgames.families.poker.views.lines import Lines
from lpgames.families.poker.views.overview import card_page
from lpgames.families.poker.views.tables import ProfileTables
from lpgames.reporting.hand_nodes import inspect_node


def inspect(game: BettingGame, query: Query) -> Inspection:
    """Answer from hold'em's store, or from the other games' CSV file."""
    if isinstance(game, Holdem):
        return Lines(game, read_store(game, query.folder / STORE_NAME)).inspect(query)
    if isinstance(game, RangeGame):
        return Lines(game, _as_saved(game, query) or _listed(query)).inspect(query)
    node = game.tree[game.follow(query.line)[0]]
    if node.player is None:
        raise InputError(f"The hand is over after {node.line}. Choose a line where a player acts.")
    profile = ProfileTables(game, _listed(query))
    page = partial(card_page, profile, node.line)
    return inspect_node(profile.hand_nodes(node.line)[0], query, page)


def _as_saved(game: RangeGame, query: Query) -> Policy | None:
    """Read a river's CSV file straight into arrays, unless it is no longer laid out as saved.

    That is ten times as fast as the reader that takes a file in any form.
    """
    layout = Layout(game)
    weights = [np.full(layout.shapes(player)[0], np.nan) for player in (0, 1)]
    columns = [{name: at for at, name in enumerate(own.names)} for own in game.hand_lists]
    places = {
        (node.line, action): (weights[node.player][0, rows.start + at], columns[node.player])
        for position, rows in layout.rows.items()
        if (node := game.tree[position]).player is not None
        for at, action in enumerate(node.actions)
    }
    try:
        with open(query.folder / "strategy.csv", encoding="utf-8", newline="") as file:
            if next(records := csv.reader(file), [])[1:4] != ["infoset", "action", "probability"]:
                return None
            for record in records:
                hand, _, line = record[1].partition(":")
                row, column_of = places[line, record[2]]
                row[column_of[hand]] = float(record[3])
    except (OSError, LookupError, ValueError, csv.Error):
        return None
    if not all((own >= 0).all() for own in weights):
        return None
    return [RunoutStrategy(layout, player, [own]) for player, own in enumerate(weights)]


def _listed(query: Query) -> Policy:
    strategies = query.claim().strategies
    return [strategies.get(player, {}) for player in (0, 1)]
