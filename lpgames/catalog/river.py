"""The last betting round of heads-up hold'em."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from lpgames.catalog import cards
from lpgames.catalog.betting import (
    MOST_RAISES,
    BettingGame,
    HandList,
    Tree,
    betting_traits,
    betting_tree,
    listed_sizes,
)
from lpgames.catalog.ranges import parse_range
from lpgames.core.numbers import Number
from lpgames.core.parameters import exact_amount, require_whole
from lpgames.core.traits import Traits
from lpgames.errors import InputError

Range = Mapping[tuple[cards.Card, ...], Fraction]

# A bare 50 is likelier a percentage or an amount of chips than fifty pots.
_LARGEST_BARE_SHARE = 5
_ALL_IN = re.compile(r"all[-_ ]?in", re.IGNORECASE)
_CLASS_NAMES = {name.lower(): name for name in cards.CLASSES}


@dataclass(frozen=True)
class River(BettingGame):
    """The river of heads-up no-limit hold'em, between two weighted ranges.

    Each pair of combinations that share no card with each other or with the board is dealt in
    proportion to the product of their weights. Player 1 is out of position and checks or bets.
    After a check, player 2 checks or bets. A player who faces a bet folds, calls, or raises
    while `raises` allows. A raise calls and then adds a share of the pot, but no less than the
    bet or raise that it answers. Wagers are capped at the stack. Equal hands split the pot.
    Values are each player's share of the pot, net of river bets, so they add up to the pot.

    An information set is a combination and the actions so far: AsKs, AsKs:check/bet. With
    several sizes, an action names the player's whole wager in chips: bet50, raise150, allin.

    Parameters
    ----------
    board
        Five cards, such as Kh9d6c3s2h.
    oop
        The range of player 1, such as QQ+,AKs,A5s-A2s,87s:0.5 or random.
    ip
        The range of player 2.
    pot
        The chips in the middle.
    stack
        The most that a player can still bet.
    bets
        The sizes of bets and raises: shares of the pot, or allin.
    raises
        How many raises may follow a bet.

    Examples
    --------
    >>> game = River("Ts3h2h5c9s", "AA,QQ", "KK", pot=100, stack=150)
    >>> game.tree[0].actions
    ('check', 'bet50', 'bet100', 'allin')
    >>> [len(hands.names) for hands in game.hand_lists]
    [12, 6]
    """

    board: str
    oop: str
    ip: str
    pot: Number
    stack: Number
    bets: str | Number | Sequence[str | Number] = "50%,100%,allin"
    raises: int = 0

    def __post_init__(self) -> None:
        require_whole("raises", self.raises, 0, MOST_RAISES)
        if isinstance(self.bets, list):
            object.__setattr__(self, "bets", tuple(self.bets))
        if not self.hand_lists[0].names:
            raise InputError(
                "The ranges block each other entirely: every oop hand shares a card with "
                "every ip hand."
            )
        self.check_amounts()

    @cached_property
    def stakes(self) -> Fraction:
        return exact_amount("pot", self.pot)

    @cached_property
    def tree(self) -> Tree:
        stack = exact_amount("stack", self.stack, may_be_zero=True)
        bets = _ALL_IN.sub("allin", self.bets) if isinstance(self.bets, str) else self.bets
        shares = set(map(_pot_share, listed_sizes(bets)))

        def sizing(called: Fraction) -> list[Fraction]:
            pot = self.stakes + 2 * called
            return [stack if share is None else share * pot for share in shares]

        return betting_tree(sizing, raises=self.raises, stack=stack, show_amounts=len(shares) > 1)

    @cached_property
    def _board(self) -> tuple[cards.Card, ...]:
        return cards.parse_board(self.board)

    @property
    def board_name(self) -> str:
        return cards.cards_name(self._board)

    @cached_property
    def _ranges(self) -> tuple[Range, Range]:
        return self._beside_board("oop", self.oop), self._beside_board("ip", self.ip)

    def _beside_board(self, name: str, text: str) -> Range:
        board = set(self._board)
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
        return {cards.cards_name(hand): cards.strength((*self._board, *hand)) for hand in hands}

    @cached_property
    def hand_lists(self) -> tuple[HandList, HandList]:
        first, second = self._ranges
        return self._hand_list(first, second), self._hand_list(second, first)

    @cached_property
    def traits(self) -> Traits:
        first, second = (set(hands.cards) for hands in self.hand_lists)
        holding = Counter(card for hand in second for card in hand)
        blocked = sum(holding[card] for hand in first for card in hand) - len(first & second)
        deals = len(first) * len(second) - blocked
        return betting_traits([len(first), len(second)], deals, len(self.tree))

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
                return [text]
        if not any(hand in self._ranges[player] for hand in hands):
            return [text]
        return [name for name in map(cards.cards_name, hands) if name in self._dealt[player]]

    @cached_property
    def _dealt(self) -> list[set[str]]:
        return [set(hands.names) for hands in self.hand_lists]


def _pot_share(size: object) -> Fraction | None:
    """Read a bet size. None stands for all-in."""
    if isinstance(size, str) and _ALL_IN.fullmatch(size.strip()):
        return None
    try:
        share = exact_amount("bets", size)
    except InputError:
        raise InputError(
            f"A bet size is a positive share of the pot, such as 50%, or allin, not {size!r:.40}."
        ) from None
    if share >= _LARGEST_BARE_SHARE and "%" not in str(size):
        raise InputError(f"Bet sizes are shares of the pot. For {size} percent, write {size}%.")
    return share


def _unblocked_weights(own: Range, other: Range) -> dict[tuple[int, ...], Fraction]:
    """Give, for each of one's own hands, the weight of the other's hands that can be dealt too."""
    holding: defaultdict[int, Fraction] = defaultdict(Fraction)
    for hand, weight in other.items():
        for card in hand:
            holding[card] += weight
    total = sum(other.values())
    return {hand: total - holding[hand[0]] - holding[hand[1]] + other.get(hand, 0) for hand in own}
