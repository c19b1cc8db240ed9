"""What the river and hold'em share: a board and two weighted ranges."""

import math
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from lpgames.catalog import cards
from lpgames.catalog.betting import BettingGame, HandList, betting_traits
from lpgames.catalog.ranges import parse_range
from lpgames.core.numbers import Number
from lpgames.core.parameters import exact_amount
from lpgames.core.traits import Traits
from lpgames.errors import InputError

Range = Mapping[tuple[cards.Card, ...], Fraction]
SEATS = ("oop", "ip")

_CLASS_NAMES = {name.lower(): name for name in cards.CLASSES}


@dataclass(frozen=True)
class RangeGame(BettingGame):
    """Heads-up hold'em from a given board. A hand's `strength` is that on this board."""

    board: str
    oop: str
    ip: str
    pot: Number
    stack: Number

    player_names = SEATS

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            if isinstance(value, list):
                object.__setattr__(self, name, tuple(value))
        if not self.hand_lists[0].names:
            raise InputError(
                "The ranges block each other entirely: every oop hand shares a card with "
                "every ip hand."
            )
        self.check_amounts()

    @cached_property
    def stakes(self) -> Fraction:
        return exact_amount("pot", self.pot)

    @property
    @abstractmethod
    def board_cards(self) -> tuple[cards.Card, ...]:
        """The board at the start."""

    @property
    def streets(self) -> int:
        """How many rounds of betting are left."""
        return 1 + cards.BOARD_CARDS - len(self.board_cards)

    @property
    def unseen_cards(self) -> int:
        """How many cards are in neither hand nor on the opening board."""
        return len(cards.DECK) - len(self.board_cards) - 4

    def _next_card(self, step: str, dealt: Sequence[str], where: str) -> str:
        try:
            (card,) = cards.parse_cards(step)
        except (InputError, ValueError):
            raise InputError(f"{where} a card such as 7d comes next, not {step!r:.40}.") from None
        if card in self.board_cards or cards.card_name(card) in dealt:
            raise InputError(f"{where} {cards.card_name(card)} is on the board already.")
        return cards.card_name(card)

    @property
    def board_name(self) -> str:
        return cards.cards_name(self.board_cards)

    @cached_property
    def _ranges(self) -> tuple[Range, Range]:
        return self._beside_board("oop", self.oop), self._beside_board("ip", self.ip)

    def _beside_board(self, name: str, text: str) -> Range:
        board = set(self.board_cards)
        left: Range = {
            hand: weight
            for hand, weight in parse_range(text, name=name).items()
            if board.isdisjoint(hand)
        }
        if not left:
            raise InputError(f"The board leaves {name} empty: each of its hands uses a board card.")
        return left

    @cached_property
    def _strengths(self) -> dict[str, int]:
        hands = {*self._ranges[0], *self._ranges[1]}
        return {
            cards.cards_name(hand): cards.strength((*self.board_cards, *hand)) for hand in hands
        }

    @cached_property
    def hand_lists(self) -> tuple[HandList, HandList]:
        first, second = self._ranges
        return self._hand_list(first, second), self._hand_list(second, first)

    @cached_property
    def deal_count(self) -> int:
        """How many pairs of hands can be dealt."""
        first, second = (set(hands.cards) for hands in self.hand_lists)
        holding = Counter(card for hand in second for card in hand)
        blocked = sum(holding[card] for hand in first for card in hand) - len(first & second)
        return len(first) * len(second) - blocked

    def _traits(self) -> Traits:
        """Give what a game declares. Each class does that itself, as a subclass's may differ."""
        hands = [len(listed.names) for listed in self.hand_lists]
        nodes = sum(math.perm(self.unseen_cards, node.street) for node in self.tree)
        traits = betting_traits(hands, self.deal_count, nodes)
        return replace(traits, constant_sum=self.constant_sum is not None)

    def _hand_list(self, own: Range, other: Range) -> HandList:
        """List the hands that can be dealt, which leaves out those that block all of `other`."""
        hands = sorted(
            (hand for hand, weight in _unblocked_weights(own, other).items() if weight),
            key=lambda hand: (self.strength(cards.cards_name(hand)), hand),
        )
        names = list(map(cards.cards_name, hands))
        weights = [own[hand] for hand in hands]
        return HandList(names, weights, list(map(self.strength, names)), hands)

    def strength(self, hand: str) -> int:
        return self._strengths[hand]

    def deals(self, dealt: tuple[str, ...]) -> Sequence[tuple[str, Number]]:
        if dealt not in self._known_deals:
            self._known_deals[dealt] = self._list_deals(dealt)
        return self._known_deals[dealt]

    @cached_property
    def _known_deals(self) -> dict[tuple[str, ...], list[tuple[str, Fraction]]]:
        return {}

    def _list_deals(self, dealt: tuple[str, ...]) -> list[tuple[str, Fraction]]:
        hands = self.hand_lists[len(dealt)]
        listed = zip(hands.names, hands.cards, hands.weights, strict=True)
        if dealt:
            held = set(cards.parse_cards(dealt[0]))
            weights = {name: weight for name, hand, weight in listed if held.isdisjoint(hand)}
        else:
            facing = _unblocked_weights(*self._ranges)
            weights = {name: weight * facing[hand] for name, hand, weight in listed}
        total = Fraction(sum(weights.values()))
        return [(name, weight / total) for name, weight in weights.items()]

    def hands_meant(self, player: int, text: str) -> Sequence[str]:
        if (name := _CLASS_NAMES.get(text.lower())) is not None:
            hands: Sequence[tuple[int, ...]] = cards.CLASS_COMBINATIONS[name]
        else:
            try:
                hands = [tuple(sorted(cards.parse_cards(text), reverse=True))]
            except InputError:
                try:
                    hands = [hand for hand, weight in parse_range(text).items() if weight]
                except InputError:
                    return [text]
        if not any(hand in self._ranges[player] for hand in hands):
            return [text]
        return [name for name in map(cards.cards_name, hands) if name in self._dealt[player]]

    @cached_property
    def _dealt(self) -> list[set[str]]:
        return [set(hands.names) for hands in self.hand_lists]


def _unblocked_weights(own: Range, other: Range) -> dict[tuple[int, ...], Fraction]:
    """Give, for each of one's own hands, the weight of the other's hands that can be dealt too."""
    holding: defaultdict[int, Fraction] = defaultdict(Fraction)
    for hand, weight in other.items():
        for card in hand:
            holding[card] += weight
    total = sum(other.values())
    return {hand: total - holding[hand[0]] - holding[hand[1]] + other.get(hand, 0) for hand in own}
