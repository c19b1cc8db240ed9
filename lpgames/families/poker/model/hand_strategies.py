"""Strategies for a betting game as arrays, and how claims and locks become such arrays.

One player's *moves* are an array by node and hand. An entry is the probability of the action that
leads into the node, or 1 where that action is the other player's. Exact moves hold ``mpq``.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lpgames.catalog.betting import BettingGame, Node, infoset_name
from lpgames.core.arrays import Array, Bools
from lpgames.core.claims import Strategy
from lpgames.core.exact import rational
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.strategies import FLOAT_NOISE, StrategyReader
from lpgames.errors import TooLargeError
from lpgames.families.poker.model.locks import locked_rows, respelled

MOST_CELLS = 20_000_000
"""The limit on nodes of the betting tree times hands."""


class Lock(NamedTuple):
    """The nodes and hands at which one player is `fixed`, and their exact `moves` there.

    A move that is `open` is listed as 0. The player shares what is left among the open ones.
    """

    fixed: Bools
    moves: Array
    open: Bools


def cell_count(game: BettingGame) -> int:
    """Give the size of the larger player's moves, or refuse a game that is past the limit."""
    hands = max(len(listed.names) for listed in game.hand_lists)
    if hands * len(game.tree) > MOST_CELLS:
        raise TooLargeError(
            f"{hands:,} hands at {len(game.tree):,} betting nodes pass the limit of "
            f"{MOST_CELLS:,} in all. Use fewer hands, bet sizes or raises."
        )
    return hands * len(game.tree)


def own_nodes(game: BettingGame, player: int) -> list[tuple[int, Node]]:
    """List the nodes where `player` acts, each after those that lead to it, with its position."""
    return [(position, node) for position, node in enumerate(game.tree) if node.player == player]


def below(node: Node) -> slice:
    """Select the rows of a node's children."""
    return slice(node.children[0], node.children[-1] + 1)


def blank_moves(game: BettingGame, player: int, *, exact: bool) -> Array:
    """Make an array of moves that holds only ones."""
    shape = len(game.tree), len(game.hand_lists[player].names)
    return np.full(shape, rational(1), dtype=object) if exact else np.ones(shape)


class HandStrategy(Mapping[str, dict[str, Number]]):
    """One player's moves, seen as probabilities by information set and action.

    >>> from lpgames.catalog import OneCardPoker
    >>> game = OneCardPoker(cards=2)
    >>> moves = blank_moves(game, 1, exact=False) / 2
    >>> HandStrategy(game, 1, moves)["K:bet"]
    {'fold': 0.5, 'call': 0.5}
    """

    def __init__(self, game: BettingGame, player: int, moves: Array) -> None:
        self.game, self.player, self.moves = game, player, moves
        self._names = game.hand_lists[player].names
        self._nodes = {node.line: node for _, node in own_nodes(game, player)}

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self._names)}

    def __getitem__(self, infoset: str) -> dict[str, Number]:
        hand, _, line = str(infoset).partition(":")
        if hand not in self._columns or line not in self._nodes:
            raise KeyError(infoset)
        node = self._nodes[line]
        shares = self.moves[below(node), self._columns[hand]].tolist()
        if self.moves.dtype == object:
            shares = map(as_fraction, shares)
        return dict(zip(node.actions, shares, strict=True))

    def __iter__(self) -> Iterator[str]:
        return (infoset_name(hand, node) for hand in self._names for node in self._nodes.values())

    def __len__(self) -> int:
        return len(self._names) * len(self._nodes)

    def __repr__(self) -> str:
        return f"<strategy of player {self.player + 1} at {len(self):,} information sets>"


def uniform_strategy(game: BettingGame, player: int) -> HandStrategy:
    """Make the strategy in which every action is as likely."""
    cell_count(game)
    moves = blank_moves(game, player, exact=False)
    for _, node in own_nodes(game, player):
        moves[below(node)] /= len(node.actions)
    return HandStrategy(game, player, moves)


def read_moves(
    game: BettingGame, strategies: Mapping[int, Strategy], players: tuple[int, ...], *, exact: bool
) -> tuple[dict[int, Array], tuple[str, ...], tuple[str, ...]]:
    """Give the moves of `players`, the problems that would void them, and the notes."""
    moves = {
        player: strategy.moves if exact else strategy.moves.astype(float, copy=False)
        for player, strategy in strategies.items()
        if isinstance(strategy, HandStrategy) and _is_valid(strategy, game, player, exact)
    }
    unread = {
        player: strategy
        for player, strategy in strategies.items()
        if player not in moves and (player in players or player not in (0, 1))
    }
    spelled, doubles = respelled(game, unread)
    reader = StrategyReader(spelled, exact=exact)
    for player in players:
        if player not in moves:
            moves[player] = _read(game, reader, player, exact=exact)
    reader.report_unused(2)
    return {p: moves[p] for p in players}, (*doubles, *reader.problems()), reader.notes()


def _is_valid(strategy: HandStrategy, game: BettingGame, player: int, exact: bool) -> bool:
    """Tell whether the array holds this player's distributions, and so needs no reading by name."""
    moves = strategy.moves
    if (strategy.game, strategy.player) != (game, player) or (exact and moves.dtype != object):
        return False
    slack = 0 if exact else FLOAT_NOISE / 100
    return bool((moves >= 0).all()) and all(
        (abs(moves[below(node)].sum(axis=0) - 1) <= slack).all()
        for _, node in own_nodes(game, player)
    )


def _read(game: BettingGame, reader: StrategyReader, player: int, *, exact: bool) -> Array:
    moves = blank_moves(game, player, exact=exact)
    for _, node in own_nodes(game, player):
        for column, hand in enumerate(game.hand_lists[player].names):
            name = infoset_name(hand, node)
            if mix := reader.probabilities(player, name, name, node.actions):
                moves[below(node), column] = list(map(rational, mix)) if exact else mix
    return moves


def read_locks(game: BettingGame, lock: Mapping[int, Strategy] | None) -> dict[int, Lock]:
    """Read the lock of a game with one street. A player who has none is left out."""
    cell_count(game)
    locks: dict[int, Lock] = {}
    for (position, _), rows in locked_rows(game, lock).items():
        node = game.tree[position]
        if (player := node.player or 0) not in locks:
            moves = blank_moves(game, player, exact=True)
            locks[player] = Lock(np.zeros(moves.shape, bool), moves, np.zeros(moves.shape, bool))
        for column, row in rows.items():
            locks[player].fixed[position, column] = True
            locks[player].moves[below(node), column] = [rational(share or 0) for share in row]
            locks[player].open[below(node), column] = [share is None for share in row]
    return locks
