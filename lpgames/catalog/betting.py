"""Heads-up betting, which one-card poker, the river and hold'em share.

Each game is a betting tree over two weighted lists of ranked hands. The tree is public, so it
is built once, whatever the cards. An information set is a hand and a node of the tree.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from lpgames.core.numbers import Number
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Chance, Decision, Terminal

MOST_SIZES = 100
MOST_RAISES = 100
MOST_CHIPS = 10**100

_SIZE = re.compile(r"[^\s,;]+(?: %)?")

ANY_CARD = "?"
"""Stands for a board card in the lines of the tree, which is the same whatever card comes."""


@dataclass(frozen=True, slots=True)
class Node:
    """A point in the betting.

    Attributes
    ----------
    line
        The actions so far, such as ``check/bet``.
    wagers
        The chips that each player has bet since the start.
    player
        Who acts. None once a street's betting is over; a card is then the only action, if any.
    children
        Where each of `actions` leads, as positions in the tree.
    folder
        Who folded, if anyone did.
    street
        How many cards have been dealt since the start.
    """

    line: str
    wagers: tuple[Fraction, Fraction]
    player: int | None
    actions: tuple[str, ...] = ()
    children: tuple[int, ...] = ()
    folder: int | None = None
    street: int = 0


Tree: TypeAlias = tuple[Node, ...]
"""Every node, level by level from the root."""


@dataclass(frozen=True)
class HandList:
    """The hands that one player may hold.

    A deal's probability is proportional to the product of the two `weights`, unless the hands
    share one of their `cards`. The greater of the `strengths` wins, and equal ones split the pot.
    """

    names: Sequence[str]
    weights: Sequence[int | Fraction]
    strengths: Sequence[int]
    cards: Sequence[tuple[int, ...]]


class Deal(NamedTuple):
    """The names of the hands dealt so far, the position in the tree, and the new board cards."""

    hands: tuple[str, ...] = ()
    node: int = 0
    cards: tuple[str, ...] = ()


def amount_text(amount: Fraction, digits: int = 6) -> str:
    """Write chips as a short decimal, since a slash would read as the next action.

    >>> amount_text(Fraction(100, 3)), amount_text(Fraction(1_234_567))
    ('33.3333', '1234567')
    """
    with localcontext(prec=max(digits, len(str(int(amount))))):
        return f"{(Decimal(amount.numerator) / amount.denominator).normalize():f}"


def hand_text(
    held: str, board: str, dead: Fraction | int, wagers: Sequence[Fraction | int], player: int
) -> str:
    """Tell a player their hand, the board, the pot with its `dead` chips, and what they owe."""
    pot, owed = Fraction(dead + sum(wagers)), Fraction(max(wagers) - wagers[player])
    facts = (
        f"You hold {held}.",
        board and f"Board: {board}.",
        f"Pot: {amount_text(pot)}.",
        f"You are {amount_text(owed)} behind." if owed else "",
    )
    return " ".join(filter(None, facts))


def showdown_text(hands: Sequence[object], player: int) -> str:
    """Turn up both hands for one of two players."""
    return f"Showdown: you have {hands[player]}, player {2 - player} has {hands[1 - player]}."


def listed_sizes(bets: object, name: str = "bets") -> list[object]:
    """Split a parameter such as `bets`, which is one size, a list of them or a text with commas."""
    if isinstance(bets, str):
        sizes: list[object] = _SIZE.findall(bets)
    else:
        sizes = list(bets) if isinstance(bets, Iterable) else [bets]
    if not 1 <= len(sizes) <= MOST_SIZES:
        raise InputError(f"{name} must list from 1 to {MOST_SIZES} sizes, not {len(sizes)}.")
    return sizes


def line_name(node: Node, cards: Sequence[str] = ()) -> str:
    """Write a node's line with the cards that were dealt on the way."""
    line = node.line
    for card in cards:
        line = line.replace(ANY_CARD, card, 1)
    return line


def infoset_name(hand: str, node: Node, cards: Sequence[str] = ()) -> str:
    """Name an information set: the hand, then a colon and the line so far."""
    return f"{hand}:{line_name(node, cards)}" if node.line else hand


def betting_traits(hands: Sequence[int], deals: int, nodes: int) -> Traits:
    """Give the traits of a game with so many hands for each player, deals, and nodes a deal."""
    size = 1 + hands[0] + deals * nodes
    return Traits(
        hidden=deals > min(hands),
        simultaneous=False,
        cyclic=False,
        constant_sum=True,
        perfect_recall=True,
        states=size,
        nodes=size,
    )


class BettingGame(ABC):
    """The rules that do not depend on what a hand is."""

    players = 2
    unit = "chips"

    @property
    @abstractmethod
    def stakes(self) -> Fraction:
        """The pot before the betting."""

    @property
    def entry_cost(self) -> Fraction:
        """What each player is charged for their part of that pot."""
        return Fraction(0)

    @property
    @abstractmethod
    def tree(self) -> Tree:
        """The betting."""

    @property
    @abstractmethod
    def hand_lists(self) -> tuple[HandList, HandList]:
        """Each player's hands, weakest first."""

    @abstractmethod
    def deals(self, dealt: tuple[str, ...]) -> Sequence[tuple[str, Number]]:
        """List the hands that the next player may get, with their probabilities."""

    @abstractmethod
    def strength(self, hand: str) -> int:
        """Rank a hand for the showdown."""

    @abstractmethod
    def hands_meant(self, player: int, text: str) -> Sequence[str]:
        """List the player's hands that a name in a file stands for, however it is spelled."""

    @property
    def total_payoff(self) -> Fraction:
        """What the two payoffs add up to, before any rake."""
        return self.stakes - 2 * self.entry_cost

    @property
    def constant_sum(self) -> Fraction | None:
        """What the two payoffs always add up to."""
        return self.total_payoff

    @property
    def largest_pot(self) -> Fraction:
        """The most chips that can end up in the middle."""
        return self.stakes + max(sum(node.wagers) for node in self.tree)

    def check_amounts(self) -> None:
        """Build the tree, and refuse amounts that floating point could not report."""
        if self.stakes * MOST_CHIPS < 1 or self.largest_pot > MOST_CHIPS:
            raise InputError("The pot must stay between 1e-100 and 1e100 chips.")

    def start(self) -> Deal:
        return Deal()

    def turn(self, state: Deal) -> Chance | Decision | Terminal:
        if len(state.hands) < 2:
            return Chance(self.deals(state.hands))
        node = self.tree[state.node]
        if node.player is not None:
            infoset = infoset_name(state.hands[node.player], node, state.cards)
            return Decision(node.player, node.actions, infoset)
        if node.folder is not None:
            return Terminal(self.payoffs(node, winner=1 - node.folder))
        first, second = self.shown_strengths(state)
        return Terminal(self.payoffs(node, None if first == second else int(second > first)))

    def shown_strengths(self, state: Deal) -> Iterable[int]:
        """Rank both hands at a showdown."""
        return map(self.strength, state.hands)

    def payoffs(self, node: Node, winner: int | None) -> tuple[Fraction, Fraction]:
        """Settle the pot at a leaf. With no `winner` it is split."""
        if winner is None:
            half = self.stakes / 2 - self.entry_cost
            return half, half
        lost = node.wagers[1 - winner]
        gain, loss = self.stakes + lost - self.entry_cost, -lost - self.entry_cost
        return (loss, gain) if winner else (gain, loss)

    def play(self, state: Deal, action: str) -> Deal:
        if len(state.hands) < 2:
            return Deal((*state.hands, action))
        node = self.tree[state.node]
        return Deal(state.hands, node.children[node.actions.index(action)], state.cards)

    def follow(self, line: str, *, any_card: bool = False) -> tuple[int, tuple[str, ...]]:
        """Give the position in the tree that a line leads to, and the cards dealt on the way.

        With `any_card`, a ``?`` may stand for a card.
        """
        position, dealt = 0, list[str]()
        steps = [step.strip() for step in line.split("/") if step.strip()]
        for step in [] if [step.lower() for step in steps] == ["start"] else steps:
            node = self.tree[position]
            where = (
                f"The line {line!r:.200} does not exist: at {line_name(node, dealt) or 'start'},"
            )
            if node.actions == (ANY_CARD,):
                wild = any_card and step == ANY_CARD
                dealt.append(step if wild else self._next_card(step, dealt, where))
                position = node.children[0]
            elif step.lower() in node.actions:
                position = node.children[node.actions.index(step.lower())]
            elif node.actions:
                raise InputError(f"{where} {step!r:.40} is not one of {', '.join(node.actions)}.")
            else:
                raise InputError(f"{where} the hand is over.")
        return position, tuple(dealt)

    def _next_card(self, step: str, dealt: Sequence[str], where: str) -> str:
        """Spell the card that a step of a line names. Only a game of several streets has one."""
        return step

    def infoset_order(self, infoset: str) -> tuple[int, str, int]:
        """Sort information sets by hand, weakest first, and then by the actions so far."""
        hand, _, line = infoset.partition(":")
        return self.strength(hand), hand, self.follow(line)[0]

    def state_name(self, state: Deal) -> str:
        return infoset_name(" ".join(state.hands), self.tree[state.node], state.cards) or "start"

    @property
    def board_name(self) -> str:
        """The cards that both players see."""
        return ""

    def render_for(self, state: Deal, player: int) -> str:
        node = self.tree[state.node]
        if node.player is None:
            return showdown_text(state.hands, player) if node.folder is None else ""
        board = self.board_name + "".join(state.cards)
        return hand_text(state.hands[player], board, self.stakes, node.wagers, player)

    def render(self, state: Deal) -> str:
        node = self.tree[state.node]
        hands = (f"Player {number} holds {hand}. " for number, hand in enumerate(state.hands, 1))
        pot = amount_text(self.stakes + sum(node.wagers))
        return f"{''.join(hands)}Pot: {pot}. Betting: {line_name(node, state.cards) or 'none yet'}."
