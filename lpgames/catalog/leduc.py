"""Leduc hold'em (Southey and others, 2005)."""

from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar, NamedTuple

from lpgames.catalog.betting import hand_text, showdown_text
from lpgames.core.traits import Traits
from lpgames.game import Chance, Decision, Terminal

RANKS = "JQK"
SUITS = 2
BET_BY_ROUND = (2, 4)


class Hand(NamedTuple):
    """The cards dealt (the first player's, the second's, the board) and the betting."""

    cards: str = ""
    first_round: tuple[str, ...] = ()
    this_round: tuple[str, ...] = ()
    paid: tuple[int, int] = (1, 1)


@dataclass(frozen=True)
class Leduc:
    """Leduc hold'em: six cards and two rounds of betting.

    The deck has two jacks, two queens and two kings. Each player antes 1 and gets a card.
    After a round of betting, one card is turned up and a second round follows. Player 1 opens
    both. A bet or raise is 2 in the first round and 4 in the second, and a round has at most a
    bet and one raise. A pair with the board wins, then the higher card; equal cards split.

    An information set is the player's card, the first round's actions, then the board and the
    second round's: K, K:check/bet, K:bet/call:Q:check. Suits play no part and are not shown.

    Examples
    --------
    >>> game = Leduc()
    >>> game.turn(game.play(game.play(game.start(), "K"), "J"))
    Decision(player=0, actions=('check', 'bet'), infoset='K')
    """

    players: ClassVar[int] = 2
    stakes: ClassVar[int] = 2
    unit: ClassVar[str] = "chips"
    traits: ClassVar[Traits] = Traits(
        hidden=True, simultaneous=False, cyclic=False, constant_sum=True, perfect_recall=True
    )

    def start(self) -> Hand:
        return Hand()

    def turn(self, hand: Hand) -> Decision | Chance | Terminal:
        actions = hand.this_round
        if actions[-1:] == ("fold",):
            return _payoffs(hand, winner=len(actions) % 2)
        if _deals_next(hand):
            left = {rank: SUITS - hand.cards.count(rank) for rank in RANKS}
            deck = sum(left.values())
            return Chance([(rank, Fraction(count, deck)) for rank, count in left.items() if count])
        if _round_is_over(actions):
            return _showdown(hand)
        player = len(actions) % 2
        return Decision(player, _legal(actions), _view(hand, hand.cards[player]))

    def play(self, hand: Hand, action: str) -> Hand:
        if action in RANKS:
            return Hand(hand.cards + action, hand.this_round, (), hand.paid)
        paid = list(hand.paid)
        if action != "fold":
            extra = BET_BY_ROUND[len(hand.cards) - 2] if action in ("bet", "raise") else 0
            paid[len(hand.this_round) % 2] = max(paid) + extra
        return Hand(hand.cards, hand.first_round, (*hand.this_round, action), (paid[0], paid[1]))

    def render_for(self, hand: Hand, player: int) -> str:
        if isinstance(self.turn(hand), Terminal):
            return "" if "fold" in hand.this_round else showdown_text(hand.cards, player)
        return hand_text(hand.cards[player], hand.cards[2:], 0, hand.paid, player)

    def state_name(self, hand: Hand) -> str:
        return _view(hand, hand.cards[:2]) or "start"


def _round_is_over(actions: tuple[str, ...]) -> bool:
    return len(actions) > 1 and actions[-1] in ("check", "call")


def _deals_next(hand: Hand) -> bool:
    return len(hand.cards) < 2 or (len(hand.cards) == 2 and _round_is_over(hand.this_round))


def _legal(actions: tuple[str, ...]) -> tuple[str, ...]:
    if "raise" in actions:
        return ("fold", "call")
    return ("fold", "call", "raise") if "bet" in actions else ("check", "bet")


def _view(hand: Hand, private: str) -> str:
    parts = (private, "/".join(hand.first_round), hand.cards[2:], "/".join(hand.this_round))
    return ":".join(part for part in parts if part)


def _showdown(hand: Hand) -> Terminal:
    first, second = ((card == hand.cards[2], RANKS.index(card)) for card in hand.cards[:2])
    return Terminal((0, 0)) if first == second else _payoffs(hand, winner=int(second > first))


def _payoffs(hand: Hand, *, winner: int) -> Terminal:
    won = hand.paid[1] if winner == 0 else -hand.paid[0]
    return Terminal((won, -won))
