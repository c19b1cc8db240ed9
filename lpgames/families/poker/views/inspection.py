"""Open a saved poker solution for `inspect`."""

from functools import partial

import numpy as np

from lpgames.catalog.betting import BettingGame, infoset_name
from lpgames.catalog.holdem import Holdem
from lpgames.catalog.range_game import RangeGame
from lpgames.core.claims import Policy
from lpgames.core.inspections import Inspection, Query
from lpgames.errors import InputError
from lpgames.families.poker.model.hand_strategies import own_nodes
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
    profile = ProfileTables.of(game, _listed(query))
    page = partial(card_page, profile, node.line)
    return inspect_node(profile.hand_nodes(node.line)[0], query, page)


def _as_saved(game: RangeGame, query: Query) -> Policy | None:
    """Read a river's CSV file straight into arrays, unless it is no longer laid out as saved.

    That is ten times as fast as the reader that takes a file in any form.
    """
    layout, policy = Layout(game), []
    try:
        with open(query.folder / "strategy.csv", encoding="utf-8") as file:
            if not file.readline().startswith("player,infoset,action,probability,"):
                return None
            for player, listed in enumerate(game.hand_lists):
                nodes = [node for _, node in own_nodes(game, player)]
                ends = [f"{infoset_name('', n)},{action}," for n in nodes for action in n.actions]
                starts = [f"{player + 1},{hand}{end}" for hand in listed.names for end in ends]
                shares = [
                    float(row[len(start) : row.index(",", len(start))])
                    for start, row in zip(starts, file, strict=False)
                    if row.startswith(start)
                ]
                weights = np.reshape(shares, (1, len(listed.names), len(ends))).swapaxes(1, 2)
                policy.append(RunoutStrategy(layout, player, [weights]))
            is_whole = not file.readline() and all((own.weights[0] >= 0).all() for own in policy)
    except (OSError, ValueError):
        return None
    return policy if is_whole else None


def _listed(query: Query) -> Policy:
    strategies = query.claim().strategies
    return [strategies.get(player, {}) for player in (0, 1)]
