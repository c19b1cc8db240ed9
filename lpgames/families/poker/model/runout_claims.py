"""Turn anyone's strategies for hold'em or the river into arrays over the runouts."""

from collections.abc import Mapping

import numpy as np

from lpgames.catalog import cards
from lpgames.catalog.betting import infoset_name
from lpgames.catalog.range_game import RangeGame
from lpgames.core.claims import Strategy
from lpgames.core.strategies import StrategyReader
from lpgames.families.poker.model.hand_strategies import HandStrategy, own_nodes
from lpgames.families.poker.model.locks import respelled
from lpgames.families.poker.model.runout_strategy import RunoutStrategy


def read_runout_strategies(
    game: RangeGame, strategies: Mapping[int, Strategy], players: tuple[int, ...]
) -> tuple[dict[int, RunoutStrategy], tuple[str, ...], tuple[str, ...]]:
    """Give the strategies of `players`, the problems that would void them, and the notes."""
    read = {}
    for player, own in strategies.items():
        if isinstance(own, RunoutStrategy | HandStrategy) and (own.game, own.player) == (
            game,
            player,
        ):
            read[player] = own if isinstance(own, RunoutStrategy) else _from_moves(game, own)
    unread = {player: own for player, own in strategies.items() if player not in read}
    for player, own in unread.items():
        if player in (0, 1) and 10 * len(own) * 1326 < game.information_sets(player):
            fault = f"Player {player + 1} has {game.information_sets(player):,} information sets"
            return {}, (f"{fault}, and the claim lists {len(own):,}.",), ()
    spelled, doubles = respelled(game, unread)
    reader = StrategyReader(spelled, exact=False)
    for player in players:
        if player not in read:
            read[player] = _from_names(game, reader, player)
    reader.report_unused(2)
    return {p: read[p] for p in players}, (*doubles, *reader.problems()), reader.notes()


def _from_moves(game: RangeGame, listed: HandStrategy) -> RunoutStrategy:
    strategy = RunoutStrategy.blank(game, listed.player)
    rows = [child for _, node in own_nodes(game, listed.player) for child in node.children]
    strategy.weights[0][0] = listed.moves[rows]
    return strategy


def _from_names(game: RangeGame, reader: StrategyReader, player: int) -> RunoutStrategy:
    strategy, hands = RunoutStrategy.blank(game, player), game.hand_lists[player].names
    layout = strategy.layout
    for position, node in own_nodes(game, player):
        for dealt, board in layout.boards[node.street].items():
            names = list(map(cards.card_name, dealt))
            weights = strategy.weights[node.street][board, layout.rows[position]]
            for column, present in enumerate(layout.unblocked(player, dealt)):
                name = infoset_name(hands[column], node, names)
                # A class in a file stands for its blocked hands too.
                if present or reader.lists(player, name, name):
                    weights[:, column] = (
                        reader.probabilities(player, name, name, node.actions) or np.nan
                    )
    return strategy
