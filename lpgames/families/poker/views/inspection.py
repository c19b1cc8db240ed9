"""Open a saved poker solution for `inspect`."""

from functools import partial

from lpgames.catalog.betting import BettingGame
from lpgames.catalog.holdem import Holdem
from lpgames.catalog.range_game import RangeGame
from lpgames.core.claims import Policy
from lpgames.core.inspections import Inspection, Query
from lpgames.errors import InputError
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
        return Lines(game, _listed(query)).inspect(query)
    node = game.tree[game.follow(query.line)[0]]
    if node.player is None:
        raise InputError(f"The hand is over after {node.line}. Choose a line where a player acts.")
    profile = ProfileTables(game, _listed(query))
    page = partial(card_page, profile, node.line)
    return inspect_node(profile.hand_nodes(node.line)[0], query, page)


def _listed(query: Query) -> Policy:
    strategies = query.claim().strategies
    return [strategies.get(player, {}) for player in (0, 1)]
