"""The verifier's reading of the rules: one mover at a node, and all payoffs at the leaves.

Simultaneous moves become decisions in a row that share one information set, and step rewards
and discounts are folded into the leaves. The solvers have a reading of their own.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lpgames.core.exact import Rational, rational
from lpgames.core.numbers import Number
from lpgames.families.trees.model.protocol import MOST_NODES, TreeChecks
from lpgames.game import Action, Chance, Decision, Game, State, Terminal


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


class GameTree(TreeChecks):
    """Steps through a game's histories, and refuses to make more than `most_nodes` of them."""

    def __init__(self, game: Game, *, most_nodes: int = MOST_NODES) -> None:
        super().__init__(game, most_nodes=most_nodes)
        self._nodes = 0
        self._reward = self.rules.reward
        discount = rational(self.rules.discount)
        self._discount = None if discount == 1 else discount
        self._payoffs: dict[tuple[Number, ...], tuple[Rational, ...]] = {}

    def root(self) -> Node:
        """Give the empty history."""
        return self._arrive(self.game.start(), None, None, 0, None)

    def child(self, node: Node, action: Action) -> Node:
        """Give the history that `action` leads to."""
        self._nodes += 1
        if self._nodes > self.most_nodes:
            raise self.too_large()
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
            raise self.cyclic(state)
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
        if not isinstance(turn, Decision) and not isinstance(turn, Chance):
            self.require_simultaneous(state, turn)
            turn, chosen = Decision(0, turn.actions[0]), ()
        if self._discount is not None and isinstance(turn, Decision):
            weight = 1 if weight is None else weight * self._discount
        return _new(Node, (state, turn, earned, weight, chosen, depth, landmark))

    def payoffs(self, leaf: Node, turn: Terminal) -> tuple[Rational, ...]:
        """Give each player's total at a leaf, in the game's own unit: a cost stays a cost."""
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
        except TypeError:
            raise self.bad_payoffs(state, payoffs) from None
        if exact is None:
            self.require_payoffs(state, key)
            exact = self._payoffs[key] = tuple(map(rational, key))
        if weight is not None:
            exact = tuple(weight * payoff for payoff in exact)
        if earned is None:
            return exact
        return tuple(before + now for before, now in zip(earned, exact, strict=True))

    def outcomes(self, node: Node, turn: Chance) -> list[tuple[Action, Rational]]:
        """Give chance's outcomes, with probabilities that sum to exactly 1."""
        outcomes = [(outcome, rational(chance)) for outcome, chance in turn.outcomes]
        self.require_lottery(node.state, chances := [chance for _, chance in outcomes])
        total = sum(chances)
        return outcomes if total == 1 else [(outcome, p / total) for outcome, p in outcomes]
