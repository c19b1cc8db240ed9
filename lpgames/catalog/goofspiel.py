"""Goofspiel, the game of pure strategy."""

from dataclasses import dataclass
from fractions import Fraction
from math import comb
from typing import ClassVar, NamedTuple

from lpgames.catalog.rolls import read_one, read_set, set_name
from lpgames.core.parameters import require_whole
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Chance, Simultaneous, Terminal

Cards = tuple[int, ...]


class Auction(NamedTuple):
    """The prizes not yet won, each player's cards, and the prize on offer if one is face up."""

    prizes: Cards
    hands: tuple[Cards, ...]
    prize: int = 0


def _without(cards: Cards, spent: int) -> Cards:
    return tuple(card for card in cards if card != spent)


@dataclass(frozen=True)
class Goofspiel:
    """Bid cards at the same time for prizes that come in random order.

    The prizes and each player's cards are numbered from 1. A prize is turned up at random, and
    both players bid a card, which is then spent. The higher bid scores the prize's number, and a
    tie scores nothing. The payoff is the difference in points.

    A position lists the prizes left and the two hands, ``135/245/123``, and may add the prize on
    offer, ``135/245/123:5``. Its value counts only the points still to come.

    Parameters
    ----------
    cards
        How many prizes there are, and cards in each hand. At most 13.

    Examples
    --------
    >>> game = Goofspiel()
    >>> game.reward(game.play(game.start(), 5), (2, 4))
    (-5, 5)
    """

    cards: int = 5

    players: ClassVar[int] = 2
    unit: ClassVar[str] = "points"

    def __post_init__(self) -> None:
        require_whole("cards", self.cards, 1, 13)

    @property
    def traits(self) -> Traits:
        nodes = 1
        for left in range(1, self.cards + 1):  # A prize, then one bid, then the other.
            nodes = 1 + left * (1 + left * (1 + left * nodes))
        return Traits(
            hidden=False,
            simultaneous=True,
            cyclic=False,
            constant_sum=True,
            perfect_recall=self.cards < 3,  # A state does not keep the order of the bids.
            states=self.graph_size(self.start())[0],
            nodes=nodes,
        )

    def start(self) -> Auction:
        suit = tuple(range(1, self.cards + 1))
        return Auction(suit, (suit, suit))

    def turn(self, state: Auction) -> Simultaneous | Chance | Terminal:
        if state.prize:
            return Simultaneous(state.hands)
        if not state.prizes:
            return Terminal((0, 0))
        return Chance([(prize, Fraction(1, len(state.prizes))) for prize in state.prizes])

    def play(self, state: Auction, action: int | tuple[int, ...]) -> Auction:
        if isinstance(action, int):
            return Auction(state.prizes, state.hands, action)
        hands = tuple(map(_without, state.hands, action))
        return Auction(_without(state.prizes, state.prize), hands)

    def reward(self, state: Auction, action: int | tuple[int, ...]) -> tuple[int, int]:
        if isinstance(action, int) or action[0] == action[1]:
            return (0, 0)
        won = state.prize if action[0] > action[1] else -state.prize
        return (won, -won)

    def graph_size(self, state: Auction) -> tuple[int, int]:
        """Count the states and moves that can follow, so that too many are refused at once.

        >>> Goofspiel().graph_size(Goofspiel().start())
        (7881, 48880)
        """
        left, states, moves = len(state.prizes), 0, 0
        for count in range(1, left + 1):
            deals = comb(left, count) ** 3
            if state.prize:
                # The prize on offer goes first, so it is in no later deal.
                deals = comb(left - 1, count) * comb(left, count) ** 2
            states, moves = states + deals * (1 + count), moves + deals * (count + count**3)
        return (states + 1, moves + left**2) if state.prize else (states, moves)

    def state_name(self, state: Auction) -> str:
        suits = "/".join(set_name(cards, self.cards) for cards in (state.prizes, *state.hands))
        return f"{suits}:{state.prize}" if state.prize else suits

    def parse_position(self, text: str) -> Auction:
        position, colon, offer = text.partition(":")
        suits = [read_set(part, "cards", self.cards) for part in position.split("/")]
        if len(suits) != 3 or len(set(map(len, suits))) != 1:
            raise InputError(
                "Expected the prizes left and the two hands, all of one size, as in "
                f"{self.state_name(self.start())}; found {text!r}."
            )
        prize = self.parse_roll(offer) if colon else 0
        if colon and prize not in suits[0]:
            raise InputError(f"The prize on offer, {prize}, is not among those left in {text!r}.")
        return Auction(suits[0], tuple(suits[1:]), prize)

    def parse_roll(self, text: str) -> int:
        return read_one(text, "a prize", 1, self.cards)

    def render(self, state: Auction) -> str:
        rows = {"Prizes": state.prizes, "Player 1": state.hands[0], "Player 2": state.hands[1]}
        lines = [f"{label + ':':<10}{' '.join(map(str, cards))}" for label, cards in rows.items()]
        return "\n".join([*lines, f"On offer: {state.prize}"] if state.prize else lines)
