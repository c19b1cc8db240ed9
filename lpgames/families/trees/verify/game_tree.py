"""Read any game's rules as a tree: one mover at a node, and all payoffs at the leaves.

Simultaneous moves become decisions in a row that share one information set, and step rewards
and discounts are folded into the leaves. Every turn is checked against the protocol on the way.
"""

import random
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from gmpy2 import mpq

from lpgames.catalog.table import LARGEST_PAYOFF
from lpgames.core.exact import Rational, rational
from lpgames.core.numbers import Number
from lpgames.core.rules import player_count, state_name
from lpgames.errors import InputError, RulesError, TooLargeError, UnsupportedError
from lpgames.game import Action, Chance, Decision, Game, Simultaneous, State, Terminal

MOST_NODES = 5_000_000

_PROBES = 20
# An unbiased estimate passes k times the truth with a chance of at most 1/k.
_HOPELESS = 1000
_FLOAT_NOISE = mpq(1, 10**12)
_LARGEST_PAYOFF = mpq(LARGEST_PAYOFF)


def _payoff(number: object) -> Rational:
    if abs(payoff := rational(number)) > _LARGEST_PAYOFF:
        raise InputError("the payoff is too large")
    return payoff


class Node(NamedTuple):
    """A history.

    Attributes
    ----------
    earned, weight
        The rewards so far and the discount on the next, or None where the game has none.
    chosen
        The moves made so far in a simultaneous turn.
    landmark
        The state at the last depth that was a power of two. A path that loops meets it again.
    """

    state: State
    turn: Decision | Chance | Terminal
    earned: tuple[Rational, ...] | None
    weight: Rational
    chosen: tuple[Action, ...] | None
    depth: int
    landmark: State


# Skips the Python-level constructor of a named tuple, which took a tenth of a walk's time.
_new = tuple.__new__


class GameTree:
    """Steps through a game's histories, and refuses to make more than `most_nodes` of them."""

    def __init__(self, game: Game, *, most_nodes: int = MOST_NODES) -> None:
        self.game = game
        self.players = player_count(game)
        self._most_nodes = most_nodes
        self._nodes = 0
        self._reward = getattr(game, "reward", None)
        discount = rational(getattr(game, "discount", 1))
        self._discount = None if discount == 1 else discount
        self._payoffs: dict[tuple[Number, ...], tuple[Rational, ...]] = {}

    def root(self) -> Node:
        """Give the empty history."""
        return self._arrive(self.game.start(), None, None, 0, None)

    def child(self, node: Node, action: Action) -> Node:
        """Give the history that `action` leads to."""
        self._nodes += 1
        if self._nodes > self._most_nodes:
            raise self._too_large("more than")
        state, _, earned, weight, chosen, depth, landmark = node
        if chosen is not None:
            action = (*chosen, action)
            if len(action) < self.players:
                choices: Any = self.game.turn(state)
                turn = Decision(len(action), choices.actions[len(action)])
                return node._replace(turn=turn, chosen=action)
        if self._reward is not None:
            earned = self._add(earned, self._reward(state, action), weight, state)
        if not depth & (depth - 1):
            landmark = state
        state = self.game.play(state, action)
        if state == landmark:
            raise UnsupportedError(
                f"Play can return to the state {state_name(self.game, state)!r}, so this game has "
                "no finite tree and no payoff table. If nothing is hidden, `lpgames solve` takes "
                "it with the default method; otherwise count the turns in the state, and end it."
            )
        return self._arrive(state, earned, weight, depth + 1, landmark)

    def _arrive(
        self,
        state: State,
        earned: tuple[Rational, ...] | None,
        weight: Rational,
        depth: int,
        landmark: State,
    ) -> Node:
        turn, chosen = self.game.turn(state), None
        if isinstance(turn, Terminal):
            return _new(Node, (state, turn, earned, weight, None, depth, landmark))
        if isinstance(turn, Simultaneous):
            if len(turn.actions) != self.players:
                raise self._broken(state, f"there must be {self.players} lists of actions")
            turn, chosen = Decision(0, turn.actions[0]), ()
        if isinstance(turn, Decision):
            if self._discount is not None:
                weight = 1 if weight is None else weight * self._discount
        elif not isinstance(turn, Chance):
            raise self._broken(state, f"`turn` gave {turn!r}, which is no kind of turn")
        return _new(Node, (state, turn, earned, weight, chosen, depth, landmark))

    def payoffs(self, leaf: Node, turn: Terminal) -> tuple[Rational, ...]:
        """Give each player's total at a leaf."""
        return self._add(leaf.earned, turn.payoffs, leaf.weight, leaf.state)

    def _add(
        self,
        earned: tuple[Rational, ...] | None,
        payoffs: Sequence[Number],
        weight: Rational,
        state: State,
    ) -> tuple[Rational, ...]:
        try:
            exact = self._payoffs.get(key := tuple(payoffs))
            if exact is None:
                exact = self._payoffs[key] = tuple(map(_payoff, key))
        except (InputError, TypeError):
            fault = f"the payoffs {payoffs!r:.80} are not finite numbers within {LARGEST_PAYOFF:g}"
            raise self._broken(state, fault) from None
        if len(exact) != self.players:
            raise self._broken(state, f"there are {len(exact)} payoffs for {self.players} players")
        if weight is not None:
            exact = tuple(weight * payoff for payoff in exact)
        if earned is None:
            return exact
        return tuple(before + now for before, now in zip(earned, exact, strict=True))

    def outcomes(self, node: Node, turn: Chance) -> list[tuple[Action, Rational]]:
        """Give chance's outcomes, with probabilities that sum to exactly 1."""
        outcomes = [(outcome, rational(chance)) for outcome, chance in turn.outcomes]
        total = sum(chance for _, chance in outcomes)
        if abs(total - 1) > _FLOAT_NOISE or any(chance < 0 for _, chance in outcomes):
            fault = f"the probabilities must be 0 or more and sum to 1; they sum to {total}"
            raise self._broken(node.state, fault)
        return outcomes if total == 1 else [(outcome, p / total) for outcome, p in outcomes]

    def name(self, node: Node, turn: Decision) -> str:
        """Name the information set of a decision, and check what holds for all its nodes."""
        if not 0 <= turn.player < self.players:
            raise self._broken(node.state, f"`player` must be from 0 to {self.players - 1}")
        if not turn.actions or len(set(map(str, turn.actions))) < len(turn.actions):
            raise self._broken(node.state, "a decision needs actions, all with different names")
        key: Hashable = turn.infoset
        return state_name(self.game, node.state) if key is None else str(key)

    def require_actions(self, node: Node, turn: Decision, known: tuple[Action, ...]) -> None:
        """Refuse a node whose actions differ from those of its information set."""
        if turn.actions is not known and set(turn.actions) != set(known):
            fault = (
                f"the actions are {list(turn.actions)}, but elsewhere in the information set "
                f"{turn.infoset!r} they are {list(known)}"
            )
            raise self._broken(node.state, fault)

    def refuse_if_hopeless(self) -> None:
        """Refuse at once a tree that a few random probes show to be far past the limit."""
        generator, estimate = random.Random(0), 0
        for _ in range(_PROBES):
            node, width = self.root(), 1
            # Many deep trees are narrow, so the probes need not go far.
            for _ in range(200):
                if isinstance(turn := node.turn, Terminal):
                    break
                if isinstance(turn, Decision) and not isinstance(turn.infoset, Hashable):
                    raise self._broken(node.state, "`infoset` is not hashable; use a tuple or text")
                moves = turn.outcomes if isinstance(turn, Chance) else turn.actions
                if not moves:
                    raise self._broken(node.state, "there is no move, yet the game is not over")
                width *= len(moves)
                estimate += width
                move = generator.choice(moves)
                node = self.child(node, move[0] if isinstance(turn, Chance) else move)
            if estimate > _PROBES * _HOPELESS * self._most_nodes:
                raise self._too_large("far more than")
        self._nodes = 0

    def _too_large(self, comparison: str) -> TooLargeError:
        return TooLargeError(
            f"This game's tree has {comparison} {self._most_nodes:,} nodes, which is the limit "
            "for this task. Choose smaller parameters, if it has any."
        )

    def _broken(self, state: State, fault: str) -> RulesError:
        return RulesError(f"At the state {state_name(self.game, state)!r}, {fault}.")
