"""Heads-up hold'em in which the only bet is all in."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

from lpgames.catalog.betting import (
    Deal,
    Node,
    Tree,
    amount_text,
    betting_traits,
    hand_text,
    infoset_name,
    showdown_text,
)
from lpgames.catalog.cards import CLASSES
from lpgames.catalog.equities import PLACES, deal_counts, equity
from lpgames.core.numbers import Number
from lpgames.core.parameters import exact_amount
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Chance, Decision, Terminal

SEATS = ("Small blind", "Big blind")
BLINDS = (Fraction(1, 2), Fraction(1))
FINEST_AMOUNT = 10**30
LARGEST_AMOUNT = 10**6


@dataclass(frozen=True)
class PushFold:
    """Heads-up hold'em for short stacks: move all in or fold.

    Player 1 posts the small blind of 0.5 and player 2 the big blind of 1, each after the ante.
    Each is dealt one of the 169 hand classes from the same deck. Player 1 may `fold` or `push`
    all in, and player 2 may then `fold` or `call`. A called pot is shared by the two classes'
    exact equities. A player whose whole stack went into the ante and the blind cannot fold.
    Payoffs are the change of the stack, in big blinds. The information sets are the class for
    player 1, such as `AKs`, and `AKs:push` for player 2.

    Parameters
    ----------
    stack
        What each player has before posting, in big blinds.
    ante
        What each player posts besides the blind.

    Examples
    --------
    >>> game = PushFold(stack=10)
    >>> state = game.start()
    >>> for move in ("AA", "72o", "push"):
    ...     state = game.play(state, move)
    >>> game.turn(state)
    Decision(player=1, actions=('fold', 'call'), infoset='72o:push')
    """

    stack: Number = 10
    ante: Number = 0

    players = 2
    unit = "big blinds"

    def __post_init__(self) -> None:
        for name in ("stack", "ante"):
            amount = exact_amount(name, getattr(self, name), may_be_zero=name == "ante")
            if amount > LARGEST_AMOUNT or amount.denominator > FINEST_AMOUNT:
                raise InputError(
                    f"{name} must be at most {LARGEST_AMOUNT:,} big blinds, to at most 30 decimals."
                )
            object.__setattr__(self, name, amount)

    @cached_property
    def tree(self) -> Tree:
        """The betting. The wagers include the antes and the blinds."""
        stack = Fraction(self.stack)
        small, big = (min(Fraction(self.ante) + blind, stack) for blind in BLINDS)
        # Whoever is all in by posting has only the last action, which leads to the last child.
        first, second = (int(posted == stack) for posted in (small, big))
        return (
            Node("", (small, big), 0, ("fold", "push")[first:], (1, 2)[first:]),
            Node("fold", (small, big), None, folder=0),
            Node("push", (stack, big), 1, ("fold", "call")[second:], (3, 4)[second:]),
            Node("push/fold", (stack, big), None, folder=1),
            Node("push/call", (stack, stack), None),
        )

    @property
    def decisions(self) -> tuple[Node, Node]:
        """Where each player acts. The last action there goes all in."""
        return self.tree[0], self.tree[2]

    @property
    def stakes(self) -> Fraction:
        """The pot after posting."""
        return sum(self.tree[0].wagers, Fraction(0))

    @property
    def traits(self) -> Traits:
        nodes = 1 + sum(len(node.actions) for node in self.decisions)
        return betting_traits([len(CLASSES)] * 2, len(CLASSES) ** 2, nodes)

    def start(self) -> Deal:
        return Deal()

    def turn(self, state: Deal) -> Chance | Decision | Terminal:
        if len(state.hands) < 2:
            return Chance(_deals(*state.hands))
        node = self.tree[state.node]
        if node.player is not None:
            return Decision(node.player, node.actions, infoset_name(state.hands[node.player], node))
        if node.folder is None:
            won = self.stack * (2 * equity(*state.hands) - 1)
        else:
            won = node.wagers[1] if node.folder else -node.wagers[0]
        return Terminal((won, -won))

    def play(self, state: Deal, action: str) -> Deal:
        hands, place = state
        if len(hands) < 2:
            return Deal((*hands, action))
        return Deal(hands, self.tree[place].children[self.tree[place].actions.index(action)])

    def state_name(self, state: Deal) -> str:
        return infoset_name(" ".join(state.hands), self.tree[state.node]) or "start"

    def render_for(self, state: Deal, player: int) -> str:
        node = self.tree[state.node]
        if node.player is not None:
            return hand_text(state.hands[player], "", 0, node.wagers, player)
        showdown = f"{showdown_text(state.hands, player)} The pot is shared by equity."
        return showdown if node.folder is None else ""

    def render(self, state: Deal) -> str:
        node = self.tree[state.node]
        lines = [
            f"{seat} holds {hand}, with {amount_text(wager)} in the pot."
            for seat, hand, wager in zip(SEATS, state.hands, node.wagers, strict=False)
        ]
        if node.player is None and node.folder is None:
            lines.append(f"All in. The small blind's equity is {float(equity(*state.hands)):.1%}.")
        return "\n".join(lines) or "No cards are dealt yet."


@cache
def _deals(other_hand: str | None = None) -> tuple[tuple[str, Fraction], ...]:
    counts = deal_counts().sum(axis=1) if other_hand is None else deal_counts()[PLACES[other_hand]]
    total = int(counts.sum())
    return tuple(zip(CLASSES, (Fraction(n, total) for n in counts.tolist()), strict=True))
