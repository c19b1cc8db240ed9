"""One round of heads-up betting, which one-card poker and the river share.

Both games are a betting tree over two weighted lists of ranked hands. The tree is public, so it
is built once, whatever the cards. An information set is a hand and a node of the tree.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias

from lpgames.core.numbers import Number
from lpgames.core.traits import Traits
from lpgames.errors import InputError, TooLargeError
from lpgames.game import Chance, Decision, Terminal

MOST_NODES = 20_000
MOST_SIZES = 100
MOST_RAISES = 100
MOST_CHIPS = 10**100

_SIZE = re.compile(r"[^\s,;]+(?: %)?")

Sizing: TypeAlias = Callable[[Fraction], Iterable[Fraction]]
"""The chips that a bet or raise may add, given what each player has wagered after a call."""


@dataclass(frozen=True, slots=True)
class Node:
    """A point in the betting.

    Attributes
    ----------
    line
        The actions so far, such as ``check/bet``.
    wagers
        The chips that each player has bet in this round.
    player
        Who acts. None once the betting is over.
    children
        Where each of `actions` leads, as positions in the tree.
    folder
        Who folded, if anyone did.
    """

    line: str
    wagers: tuple[Fraction, Fraction]
    player: int | None
    actions: tuple[str, ...] = ()
    children: tuple[int, ...] = ()
    folder: int | None = None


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
    """The names of the hands dealt so far, and the position in the tree."""

    hands: tuple[str, ...] = ()
    node: int = 0


def betting_tree(
    sizing: Sizing, *, raises: int, stack: Fraction | None = None, show_amounts: bool = False
) -> Tree:
    """List every way that the round can go.

    A raise below the bet or raise that it answers is lifted to that minimum. Wagers are capped at
    `stack`, and sizes that come out equal are merged. With `show_amounts`, an action's name gives
    the player's whole wager: ``raise3`` is a raise to 3.

    >>> tree = betting_tree(lambda called: [Fraction(1)], raises=0)
    >>> [node.line for node in tree if node.player is not None]
    ['', 'check', 'bet', 'check/bet']
    """
    nodes = [Node("", (Fraction(0), Fraction(0)), 0)]
    bets_made = [0]
    for position, node in enumerate(nodes):
        if node.player is None:
            continue
        moves = _passive_moves(node, node.player)
        passive = len(moves)
        if bets_made[position] <= raises:
            totals = _wager_totals(node, sizing, stack)
            verb = "raise" if bets_made[position] else "bet"
            names = _wager_names(verb, totals, stack) if show_amounts else [verb] * len(totals)
            for name, total in zip(names, totals, strict=True):
                wagers = (node.wagers[0], total) if node.player else (total, node.wagers[1])
                moves[name] = Node(_after(node, name), wagers, 1 - node.player)
        children = tuple(range(len(nodes), len(nodes) + len(moves)))
        nodes[position] = replace(node, actions=tuple(moves), children=children)
        nodes.extend(moves.values())
        bets_made.extend(bets_made[position] + (move >= passive) for move in range(len(moves)))
        if len(nodes) > MOST_NODES:
            raise TooLargeError(
                f"The betting tree has over {MOST_NODES:,} nodes, which is the limit. "
                "Use fewer bet sizes or fewer raises."
            )
    return tuple(nodes)


def _after(node: Node, action: str) -> str:
    return f"{node.line}/{action}" if node.line else action


def _passive_moves(node: Node, player: int) -> dict[str, Node]:
    highest = max(node.wagers)
    if not highest:
        return {"check": Node(_after(node, "check"), node.wagers, None if player else 1)}
    return {
        "fold": Node(_after(node, "fold"), node.wagers, None, folder=player),
        "call": Node(_after(node, "call"), (highest, highest), None),
    }


def _wager_totals(node: Node, sizing: Sizing, stack: Fraction | None) -> list[Fraction]:
    called = max(node.wagers)
    minimum = called - min(node.wagers)
    totals = {called + max(size, minimum) for size in sizing(called)}
    if stack is not None:
        totals = {min(total, stack) for total in totals}
    return sorted(totals - {called})


def _wager_names(verb: str, totals: list[Fraction], stack: Fraction | None) -> list[str]:
    digits = 6
    while len({amount_text(total, digits) for total in totals}) < len(totals):
        digits *= 2
    return ["allin" if total == stack else verb + amount_text(total, digits) for total in totals]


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


def listed_sizes(bets: object) -> list[object]:
    """Split the `bets` parameter, which is one size, a list of them or a text with commas."""
    if isinstance(bets, str):
        sizes: list[object] = _SIZE.findall(bets)
    else:
        sizes = list(bets) if isinstance(bets, Iterable) else [bets]
    if not 1 <= len(sizes) <= MOST_SIZES:
        raise InputError(f"bets must list from 1 to {MOST_SIZES} sizes, not {len(sizes)}.")
    return sizes


def infoset_name(hand: str, node: Node) -> str:
    """Name an information set: the hand, then a colon and the actions so far."""
    return f"{hand}:{node.line}" if node.line else hand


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
    def constant_sum(self) -> Fraction:
        """What the two payoffs add up to."""
        return self.stakes - 2 * self.entry_cost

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
            return Decision(node.player, node.actions, infoset_name(state.hands[node.player], node))
        if node.folder is not None:
            return Terminal(self.payoffs(node, winner=1 - node.folder))
        first, second = map(self.strength, state.hands)
        return Terminal(self.payoffs(node, None if first == second else int(second > first)))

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
        return Deal(state.hands, node.children[node.actions.index(action)])

    def infoset_order(self, infoset: str) -> tuple[int, str, int]:
        """Sort information sets by hand, weakest first, and then by the actions so far."""
        hand, _, line = infoset.partition(":")
        return self.strength(hand), hand, self._positions[line]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {node.line: position for position, node in enumerate(self.tree)}

    def state_name(self, state: Deal) -> str:
        return infoset_name(" ".join(state.hands), self.tree[state.node]) or "start"

    @property
    def board_name(self) -> str:
        """The cards that both players see."""
        return ""

    def render_for(self, state: Deal, player: int) -> str:
        node = self.tree[state.node]
        if node.player is None:
            return showdown_text(state.hands, player) if node.folder is None else ""
        return hand_text(state.hands[player], self.board_name, self.stakes, node.wagers, player)

    def render(self, state: Deal) -> str:
        node = self.tree[state.node]
        hands = (f"Player {number} holds {hand}. " for number, hand in enumerate(state.hands, 1))
        pot = amount_text(self.stakes + sum(node.wagers))
        return f"{''.join(hands)}Pot: {pot}. Betting: {node.line or 'none yet'}."
