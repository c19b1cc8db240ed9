"""One-card poker."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from lpgames.catalog.betting import (
    MOST_RAISES,
    BettingGame,
    HandList,
    Tree,
    betting_traits,
    listed_sizes,
)
from lpgames.catalog.betting_rounds import betting_tree
from lpgames.core.numbers import Number
from lpgames.core.parameters import exact_amount, require_whole
from lpgames.core.traits import Traits

MOST_CARDS = 1_000_000

_RANKS = "23456789TJQKA"


@dataclass(frozen=True)
class OneCardPoker(BettingGame):
    """Poker with one card each and one round of betting. Three cards is Kuhn poker.

    Each player antes and gets one of `cards` distinct cards. Player 1 checks or bets. After a
    check, player 2 checks or bets. A player who faces a bet folds, calls, or raises while
    `raises` allows. A raise calls and adds one of the bet sizes, no smaller than the bet or
    raise that it answers. The higher card wins a showdown. Values are net winnings.

    Up to 13 cards are named by the top ranks (J, Q, K, A for four), and more by 1 to n. With
    several sizes, an action names the player's whole wager: bet2, raise3.

    Parameters
    ----------
    cards
        The size of the deck.
    ante
        The chips that each player puts in before the deal.
    bets
        The size of a bet in chips, or several sizes: 1,2.
    raises
        How many raises may follow a bet.

    Examples
    --------
    >>> game = OneCardPoker(cards=3)
    >>> state = game.start()
    >>> for move in ("K", "Q", "check", "bet"):
    ...     state = game.play(state, move)
    >>> game.turn(state)
    Decision(player=0, actions=('fold', 'call'), infoset='K:check/bet')
    """

    cards: int = 4
    ante: Number = 1
    bets: str | Number | Sequence[Number] = 1
    raises: int = 0

    def __post_init__(self) -> None:
        require_whole("cards", self.cards, 2, MOST_CARDS)
        require_whole("raises", self.raises, 0, MOST_RAISES)
        if isinstance(self.bets, list):
            object.__setattr__(self, "bets", tuple(self.bets))
        self.check_amounts()

    @cached_property
    def entry_cost(self) -> Fraction:
        return exact_amount("ante", self.ante)

    @cached_property
    def stakes(self) -> Fraction:
        return 2 * self.entry_cost

    @cached_property
    def tree(self) -> Tree:
        sizes = {exact_amount("bets", size) for size in listed_sizes(self.bets)}
        return betting_tree(
            lambda turn: [turn.faced + size for size in sizes],
            raises=self.raises,
            show_amounts=len(sizes) > 1,
        )

    @cached_property
    def hand_lists(self) -> tuple[HandList, HandList]:
        deck = range(self.cards)
        hands = HandList(list(map(self.card_name, deck)), [1] * len(deck), deck, list(zip(deck)))
        return hands, hands

    @property
    def traits(self) -> Traits:
        return betting_traits([self.cards] * 2, self.cards * (self.cards - 1), len(self.tree))

    def card_name(self, strength: int) -> str:
        """Name the card that beats `strength` others."""
        return _RANKS[strength - self.cards] if self.cards <= len(_RANKS) else str(strength + 1)

    def strength(self, hand: str) -> int:
        if self.cards <= len(_RANKS):
            return _RANKS.index(hand) + self.cards - len(_RANKS)
        return int(hand) - 1

    def deals(self, dealt: tuple[str, ...]) -> Sequence[tuple[str, Number]]:
        return _Deck(self, self.strength(dealt[0]) if dealt else self.cards)

    def hands_meant(self, player: int, text: str) -> Sequence[str]:
        return [text.upper().replace("10", "T") if self.cards <= len(_RANKS) else text]


class _Deck(Sequence[tuple[str, Fraction]]):
    """The cards other than `missing`, each as likely, without a list of them all."""

    def __init__(self, game: OneCardPoker, missing: int) -> None:
        self._name = game.card_name
        self._missing = missing
        self._places = range(game.cards - (missing < game.cards))
        self._chance = Fraction(1, len(self._places))

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[place] for place in self._places[index]]
        place = self._places[index]
        return self._name(place + (place >= self._missing)), self._chance
