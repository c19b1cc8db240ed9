"""Strategies as arrays: one for each street, by board, action and hand.

The entries of a node's actions are *weights*: divided by their sum they are probabilities. Boards
that a renaming of the suits turns into each other may share one stored board. That only says what
the strategy is, and claims nothing about the game.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, permutations
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lpgames.catalog import cards
from lpgames.catalog.betting import BettingGame, infoset_name
from lpgames.catalog.showdowns import BLOCKED, strength_table
from lpgames.core.arrays import Array, Bools, Floats, Ints
from lpgames.errors import InputError, TooLargeError

Dealt: TypeAlias = tuple[cards.Card, ...]
"""The cards that have come since the start, in order."""
Renaming: TypeAlias = tuple[int, ...]
"""The suit that each suit becomes."""

SAME_SUITS: Renaming = (0, 1, 2, 3)
MOST_LISTED_ENTRIES = 300_000_000


def renamed(held: Sequence[cards.Card], suits: Renaming) -> Dealt:
    """Rename the suits of some cards."""
    return tuple(card - card % 4 + suits[card % 4] for card in held)


def card_numbers(names: Sequence[str]) -> Dealt:
    """Turn the cards of a line into numbers."""
    return cards.parse_cards("".join(names))


class Layout:
    """Where each board and node of a game lies in the arrays.

    Attributes
    ----------
    one_deck
        Whether a hand is one card, of a deck that both players share.
    rows
        By a node's position in the tree: the rows of its actions, in its player's street.
    heights
        The number of rows, by player and street.
    """

    def __init__(self, game: BettingGame, renamings: Sequence[Renaming] = (SAME_SUITS,)) -> None:
        self.game, self.renamings = game, tuple(renamings)
        self.board, self.streets = cards.parse_cards(game.board_name), game.tree[-1].street + 1
        self.deck = [card for card in cards.DECK if card not in self.board]
        self.hand_counts = [len(listed.names) for listed in game.hand_lists]
        self.one_deck = len(game.hand_lists[0].cards[0]) == 1
        self.rows: dict[int, slice] = {}
        self.heights = [[0] * self.streets for _ in (0, 1)]
        for position, node in enumerate(game.tree):
            if node.player is not None:
                first = self.heights[node.player][node.street]
                self.heights[node.player][node.street] += len(node.actions)
                self.rows[position] = slice(first, first + len(node.actions))

    def runouts(self, street: int) -> list[Dealt]:
        """List every way to deal the cards up to a street."""
        return list(permutations(self.deck, street))

    def _least(self, dealt: Dealt) -> tuple[Dealt, int]:
        return min((renamed(dealt, suits), way) for way, suits in enumerate(self.renamings))

    @cached_property
    def boards(self) -> list[dict[Dealt, int]]:
        """By street: the place of each stored board."""
        kept = (
            sorted({self._least(dealt)[0] for dealt in self.runouts(street)})
            for street in range(self.streets)
        )
        return [{dealt: place for place, dealt in enumerate(street)} for street in kept]

    def locate(self, dealt: Dealt) -> tuple[int, int]:
        """Give the stored board that stands for this one, and the renaming that leads to it."""
        stored, way = self._least(dealt)
        return self.boards[len(dealt)][stored], way

    @cached_property
    def hand_maps(self) -> list[Ints]:
        """By player, renaming and hand: the hand that it becomes, or -1 if that is not held."""
        maps = []
        for listed in self.game.hand_lists:
            columns = {frozenset(hand): column for column, hand in enumerate(listed.cards)}
            images = ([renamed(hand, suits) for hand in listed.cards] for suits in self.renamings)
            maps.append(np.array([[columns.get(frozenset(h), -1) for h in row] for row in images]))
        return maps

    @cached_property
    def weights(self) -> list[Floats]:
        """By player and hand: its weight in the range, where the largest is 1."""
        found = []
        for listed in self.game.hand_lists:
            largest = max(distinct := set(listed.weights))
            scaled = {weight: float(weight / largest) for weight in distinct}
            found.append(np.array([scaled[weight] for weight in listed.weights]))
        return found

    @cached_property
    def _card_masks(self) -> list[Ints]:
        return [(1 << np.array(listed.cards)).sum(axis=1) for listed in self.game.hand_lists]

    @cached_property
    def apart(self) -> Bools:
        """Mark, by each player's hand, the pairs that share no card."""
        return np.asarray(self._card_masks[0][:, None] & self._card_masks[1] == 0)

    def unblocked(self, player: int, dealt: Dealt) -> Bools:
        """Mark the player's hands that hold none of these cards."""
        if not dealt:
            return np.ones(self.hand_counts[player], dtype=bool)
        return np.asarray(self._card_masks[player] & sum(1 << card for card in dealt) == 0)

    def showdown_ranks(self, runouts: Sequence[Dealt]) -> list[Array]:
        """Rank the hands by player, runout to the river, and hand. A blocked hand has rank 0."""
        hands = [hand for listed in self.game.hand_lists for hand in listed.cards]
        strengths = strength_table([self.board + dealt for dealt in runouts], hands)
        ranks = np.searchsorted(np.unique(np.append(strengths, BLOCKED)), strengths)
        return np.hsplit(ranks.astype(np.uint16), self.hand_counts[:1])

    @cached_property
    def turn_leads(self) -> Any:
        """By runout to the turn and each player's hand: the rivers that player 1 wins, less losses.

        Both hands are blocked by as many rivers, so those cancel. A store has this ready.
        """
        places = {turn: place for place, turn in enumerate(self.runouts(self.streets - 2))}
        leads = np.zeros((len(places), *self.hand_counts), dtype=np.int8)
        runouts = list(combinations(self.deck, self.streets - 1))
        for dealt, first, second in zip(runouts, *self.showdown_ranks(runouts), strict=True):
            won = (first[:, None] > second).view(np.int8) - (first[:, None] < second).view(np.int8)
            for turn in combinations(dealt, len(dealt) - 1):
                leads[places[turn]] += won
        return leads

    def possible(self, player: int, street: int) -> Bools:
        """Mark, by runout, the hands that can be dealt with it and with some opposing hand."""
        own, other = self._card_masks[player], self._card_masks[1 - player]
        dealt = np.array([sum(1 << card for card in runout) for runout in self.runouts(street)])
        left, apart = dealt[:, None] & other == 0, self.apart if player else self.apart.T
        met = left.astype(np.float32) @ apart.astype(np.float32)
        return np.asarray((dealt[:, None] & own == 0) & (met > 0))

    @cached_property
    def information_sets(self) -> list[int]:
        """Count each player's information sets, over every runout."""
        acting = Counter((node.player, node.street) for node in self.game.tree)
        streets = range(self.streets)
        return [sum(acting[p, s] * int(self.possible(p, s).sum()) for s in streets) for p in (0, 1)]

    def shapes(self, player: int) -> list[tuple[int, int, int]]:
        """Give the shape of each street's array."""
        hands = self.hand_counts[player]
        return [(len(b), h, hands) for b, h in zip(self.boards, self.heights[player], strict=True)]


class Outlook(NamedTuple):
    """What a profile earns from each card that is still to come, as its check found.

    `worth` is by player and street, for all but the last: an array by runout, node that deals a
    card, and hand. It is weighted by the opposing hands that arrive, whose largest weight is 1.
    """

    worth: Sequence[Sequence[Any]]


class RunoutStrategy(Mapping[str, dict[str, float]]):
    """One player's strategy on every runout, seen as probabilities by information set and action.

    `weights` has an array for each street, in memory or in a store. The two strategies of a
    checked profile share an `outlook`.

    >>> from lpgames.catalog import Holdem
    >>> strategy = RunoutStrategy.blank(Holdem("Td9d6hQc", "AsAh", "KsKh", 100, 75), 0)
    >>> strategy.put("check/check/2c", [[1], [3]])
    >>> strategy["AsAh:check/check/2c"]
    {'check': 0.25, 'allin': 0.75}
    """

    def __init__(
        self, layout: Layout, player: int, weights: Sequence[Any], outlook: Outlook | None = None
    ) -> None:
        self.layout, self.game, self.player = layout, layout.game, player
        self.weights, self.outlook = weights, outlook

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.game.hand_lists[self.player].names)}

    @classmethod
    def blank(cls, game: BettingGame, player: int) -> "RunoutStrategy":
        """Make a strategy in which every node is still missing."""
        layout = Layout(game)
        shapes = layout.shapes(player)
        if (entries := sum(int(np.prod(shape)) for shape in shapes)) > MOST_LISTED_ENTRIES:
            raise TooLargeError(
                f"A strategy for this spot has {entries:,} probabilities. One that is listed node "
                f"by node may have {MOST_LISTED_ENTRIES:,}."
            )
        return cls(layout, player, [np.zeros(shape) for shape in shapes])

    def put(self, line: str, probabilities: Array | Sequence[Sequence[float]]) -> None:
        """Set a node's probabilities, by action and hand, in a strategy that began blank."""
        position, names = self.game.follow(line)
        if self.game.tree[position].player != self.player:
            raise InputError(f"Player {self.player + 1} does not act at {line or 'start'!r}.")
        board, _ = self.layout.locate(card_numbers(names))
        self.weights[len(names)][board, self.layout.rows[position]] = probabilities

    def on_board(self, dealt: Dealt) -> Array:
        """Give the weights of a whole street, by row and hand."""
        board, way = self.layout.locate(dealt)
        stored = np.asarray(self.weights[len(dealt)][board])
        return np.asarray(stored.take(self.layout.hand_maps[self.player][way], axis=1))

    def __getitem__(self, infoset: str) -> dict[str, float]:
        hand, _, line = str(infoset).partition(":")
        try:
            position, names = self.game.follow(line)
        except InputError:
            raise KeyError(infoset) from None
        node, column, dealt = self.game.tree[position], self._columns.get(hand), card_numbers(names)
        if node.player != self.player or column is None or any(name in hand for name in names):
            raise KeyError(infoset)
        board, way = self.layout.locate(dealt)
        column = self.layout.hand_maps[self.player][way, column]
        weights = self.weights[node.street][board, self.layout.rows[position], int(column)]
        return dict(zip(node.actions, as_shares(weights).tolist(), strict=True))

    def __iter__(self) -> Iterator[str]:
        hands = np.array(list(self._columns))
        for street in range(self.layout.streets):
            nodes = [n for n in self.game.tree if (n.player, n.street) == (self.player, street)]
            possible = self.layout.possible(self.player, street)
            for dealt, held in zip(self.layout.runouts(street), possible, strict=True):
                names = list(map(cards.card_name, dealt))
                for hand in hands[held].tolist():
                    yield from (infoset_name(hand, node, names) for node in nodes)

    def __len__(self) -> int:
        return self.layout.information_sets[self.player]

    def __repr__(self) -> str:
        return f"<strategy of player {self.player + 1} at {len(self):,} information sets>"


def as_shares(weights: Array) -> Floats:
    """Turn a node's weights, by action first, into probabilities. Where all are 0, so are these."""
    totals = weights.sum(axis=0, dtype=float)
    return np.asarray(weights / np.where(totals > 0, totals, 1))
