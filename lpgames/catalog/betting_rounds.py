"""Build the public tree of heads-up betting, over one street or several."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeAlias

from lpgames.catalog.betting import ANY_CARD, Node, Tree, amount_text
from lpgames.errors import TooLargeError

MOST_NODES = 20_000
MOST_NODES_OVER_STREETS = 100_000


class BettingTurn(NamedTuple):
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


Sizing: TypeAlias = Callable[[BettingTurn], Iterable[Fraction]]
"""What a player may bet or raise to, as a whole wager on the street."""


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
    def wagers_by_name(turn: BettingTurn) -> dict[str, Fraction]:
        most = None if stack is None else stack - turn.settled
        if turn.faced == most or (raises is not None and turn.bets > raises):
            return {}
        sizes = sorted({turn.legal(size, most) for size in sizing(turn)})
        verb = "raise" if turn.bets else "bet"
        names = _wager_names(verb, sizes, most) if show_amounts else [verb] * len(sizes)
        return {name: turn.settled + size for name, size in zip(names, sizes, strict=True)}

    nodes, turns = [Node("", (zero, zero), 0)], [BettingTurn(0, 0, zero, zero, zero)]
    for position, (node, turn) in enumerate(zip(nodes, turns, strict=True)):
        if node.player is not None:
            moves = dict(_moves(node, turn, wagers_by_name(turn)))
        elif node.folder is None and node.street + 1 < streets:
            player = None if node.wagers[0] == stack else 0
            dealt = Node(_after(node, ANY_CARD), node.wagers, player, street=node.street + 1)
            opening = BettingTurn(0, dealt.street, node.wagers[0], zero, zero, 0, turn.donk)
            moves = {ANY_CARD: (dealt, opening)}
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
    node: Node, turn: BettingTurn, totals: dict[str, Fraction]
) -> Iterator[tuple[str, tuple[Node, BettingTurn]]]:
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
        answer = BettingTurn(
            other, street, turn.settled, total - turn.settled, total - highest, turn.bets + 1
        )
        yield name, (Node(_after(node, name), wagers, other, street=street), answer)


def _wager_names(verb: str, totals: list[Fraction], stack: Fraction | None) -> list[str]:
    digits = 6
    while len({amount_text(total, digits) for total in totals}) < len(totals):
        digits *= 2
    return ["allin" if total == stack else verb + amount_text(total, digits) for total in totals]
