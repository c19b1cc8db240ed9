"""Turn anyone's strategies for hold'em or the river into arrays over the runouts."""

from collections.abc import Mapping

from lpgames.catalog import cards
from lpgames.catalog.betting import infoset_name
from lpgames.catalog.range_game import RangeGame
from lpgames.core.claims import Strategy
from lpgames.core.strategies import StrategyReader
from lpgames.families.poker.model.hand_strategies import HandStrategy, own_nodes
from lpgames.families.poker.model.locks import respelled
from lpgames.families.poker.model.runout_strategy import Layout, RunoutStrategy

_MANY = 100_000
_SEE_STORE = "A saved strategy.csv has only the first street; its folder has them all."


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
    for player in set(players) - set(read):
        own = unread.get(player, {})
        # Looking up millions of names that cannot be there would take minutes.
        needed = Layout(game).information_sets[player]
        if needed > _MANY and len(own) * len(game.hand_lists[player].names) < needed:
            fault = f"Player {player + 1} has {needed:,} information sets"
            return {}, (f"{fault}, and the claim lists {len(own):,}. {_SEE_STORE}",), ()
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
    possible = [layout.possible(player, street) for street in range(game.streets)]
    for position, node in own_nodes(game, player):
        for dealt, board in layout.boards[node.street].items():
            names = list(map(cards.card_name, dealt))
            weights = strategy.weights[node.street][board, layout.rows[position]]
            for column, needed in enumerate(possible[node.street][board]):
                name = infoset_name(hands[column], node, names)
                # A class in a file stands for its blocked hands too.
                listed = needed or reader.lists(player, name, name)
                mix = reader.probabilities(player, name, name, node.actions) if listed else None
                weights[:, column] = mix or 1
    return strategy
