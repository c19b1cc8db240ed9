"""Heads-up betting, which one-card poker, the river and hold'em share.

Each game is a betting tree over two weighted lists of ranked hands. The tree is public, so it
is built once, whatever the cards. An information set is a hand and a node of the tree.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeAlias

from lpgames.core.numbers import Number
from lpgames.core.traits import Traits
from lpgames.errors import InputError, TooLargeError
from lpgames.game import Chance, Decision, Terminal

MOST_NODES = 20_000
MOST_NODES_OVER_STREETS = 100_000
MOST_SIZES = 100
MOST_RAISES = 100
MOST_CHIPS = 10**100

_SIZE = re.compile(r"[^\s,;]+(?: %)?")

ANY_CARD = "?"
"""Stands for a board card in the lines of the tree, which is the same whatever card comes."""


class Turn(NamedTuple):
    """What a player's sizes depend on.

    Attributes
    ----------
    street
        How many cards have been dealt since the start.
    settled
        What each player wagered on earlier streets.
    faced, owed
        The other player's wager on this street, and the part of it that is still to call.
    bets
        The bets and raises so far on this street.
    donk
        Whether player 1 opens this street after calling last on the one before.
    """

    player: int
    street: int
    settled: Fraction
    faced: Fraction
    owed: Fraction
    bets: int = 0
    donk: bool = False

    def legal(self, wager: Fraction, most: Fraction | None) -> Fraction:
        """Clamp a wager between the least raise and all-in."""
        wager = max(wager, self.faced + self.owed)
        return wager if most is None else min(wager, most)


Sizing: TypeAlias = Callable[[Turn], Iterable[Fraction]]
"""What a player may bet or raise to, as a whole wager on the street."""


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


def betting_tree(
    sizing: Sizing,
    *,
    raises: int | None,
    stack: Fraction | None = None,
    show_amounts: bool = False,
    streets: int = 1,
) -> Tree:
    """List every way that the betting can go.

    A raise below the bet or raise that it answers is lifted to that minimum. Wagers are capped at
    `stack`, and sizes that come out equal are merged. With `show_amounts`, an action's name gives
    the player's whole wager on the street: ``raise3`` is a raise to 3.

    >>> tree = betting_tree(lambda turn: [turn.faced + 1], raises=0)
    >>> [node.line for node in tree if node.player is not None]
    ['', 'check', 'bet', 'check/bet']
    """
    zero, most_nodes = Fraction(0), MOST_NODES if streets == 1 else MOST_NODES_OVER_STREETS

    @cache
    def wagers_by_name(turn: Turn) -> dict[str, Fraction]:
        most = None if stack is None else stack - turn.settled
        if turn.faced == most or (raises is not None and turn.bets > raises):
            return {}
        sizes = sorted({turn.legal(size, most) for size in sizing(turn)})
        verb = "raise" if turn.bets else "bet"
        names = _wager_names(verb, sizes, most) if show_amounts else [verb] * len(sizes)
        return {name: turn.settled + size for name, size in zip(names, sizes, strict=True)}

    nodes, turns = [Node("", (zero, zero), 0)], [Turn(0, 0, zero, zero, zero)]
    for position, (node, turn) in enumerate(zip(nodes, turns, strict=True)):
        if node.player is not None:
            moves = dict(_moves(node, turn, wagers_by_name(turn)))
        elif node.folder is None and node.street + 1 < streets:
            player = None if node.wagers[0] == stack else 0
            dealt = Node(_after(node, ANY_CARD), node.wagers, player, street=node.street + 1)
            moves = {
                ANY_CARD: (dealt, Turn(0, dealt.street, node.wagers[0], zero, zero, 0, turn.donk))
            }
        else:
            continue
        children = tuple(range(len(nodes), len(nodes) + len(moves)))
        nodes[position] = Node(
            node.line, node.wagers, node.player, tuple(moves), children, None, node.street
        )
        nodes.extend(child for child, _ in moves.values())
        turns.extend(following for _, following in moves.values())
        if len(nodes) > most_nodes:
            raise TooLargeError(
                f"The betting tree has over {most_nodes:,} nodes, which is the limit. "
                "Use fewer bet sizes or fewer raises."
            )
    return tuple(nodes)


def _after(node: Node, action: str) -> str:
    return f"{node.line}/{action}" if node.line else action


def _moves(
    node: Node, turn: Turn, totals: dict[str, Fraction]
) -> Iterator[tuple[str, tuple[Node, Turn]]]:
    """Give each action, with the node and the state of the street that it leads to."""
    player, other, street = turn.player, 1 - turn.player, node.street
    highest = node.wagers[other]
    if turn.bets:
        yield "fold", (Node(_after(node, "fold"), node.wagers, None, (), (), player, street), turn)
        called = Node(_after(node, "call"), (highest, highest), None, street=street)
        yield "call", (called, turn._replace(donk=player == 0))
    else:
        checked = Node(_after(node, "check"), node.wagers, None if player else 1, street=street)
        yield "check", (checked, turn._replace(player=other, donk=False))
    for name, total in totals.items():
        wagers = (highest, total) if player else (total, highest)
        answer = Turn(
            other, street, turn.settled, total - turn.settled, total - highest, turn.bets + 1
        )
        yield name, (Node(_after(node, name), wagers, other, street=street), answer)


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
