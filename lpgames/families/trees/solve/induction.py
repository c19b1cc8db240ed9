"""Backward induction on a tree in which every player sees every move."""

from collections.abc import Hashable
from fractions import Fraction
from typing import Any

from lpgames.core.claims import Policy
from lpgames.core.exact import Rational
from lpgames.core.rules import situation
from lpgames.families.trees.verify.game_tree import GameTree
from lpgames.game import Action, Chance, Decision, Game, Terminal


def subgame_perfect_policy(game: Game) -> Policy:
    """Give each mover the first of their best actions, at every node, for any number of players.

    >>> from lpgames.catalog.table import as_table
    >>> subgame_perfect_policy(as_table([[1], [2]]))[0]
    {(): {'1': Fraction(0, 1), '2': Fraction(1, 1)}}
    """
    tree = GameTree(game)
    policy: list[dict[Hashable, dict[Action, Fraction]]] = [{} for _ in range(tree.players)]
    values: list[tuple[Rational, ...]] = []
    # A node comes up twice: first to push its children, then, with its moves, to take their values.
    pending: list[tuple[Any, Any]] = [(tree.root(), None)]
    while pending:
        node, moves = pending.pop()
        turn = node.turn
        if isinstance(turn, Terminal):
            values.append(tree.payoffs(node, turn))
        elif moves is None:
            chance = isinstance(turn, Chance)
            moves = tree.outcomes(node, turn) if chance else [(a, None) for a in turn.actions]
            pending += [(node, moves), *((tree.child(node, move), None) for move, _ in moves)]
        else:
            below = [values.pop() for _ in moves]
            if isinstance(turn, Decision):
                best = max(range(len(moves)), key=[own[turn.player] for own in below].__getitem__)
                shares = {move: Fraction(place == best) for place, (move, _) in enumerate(moves)}
                policy[turn.player][situation(node.state, turn)] = shares
                values.append(below[best])
            else:
                values.append(_mean([share for _, share in moves], below))
    return policy


def _mean(shares: list[Rational], values: list[tuple[Rational, ...]]) -> tuple[Rational, ...]:
    return tuple(
        sum(share * value for share, value in zip(shares, own, strict=True))
        for own in zip(*values, strict=True)
    )
