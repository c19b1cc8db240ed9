"""Backward induction on a tree in which every player sees every move."""

from collections.abc import Hashable
from fractions import Fraction
from operator import itemgetter, mul

from lpgames.core.claims import Policy
from lpgames.core.rules import situation
from lpgames.families.trees.model.protocol import TreeChecks
from lpgames.families.trees.solve.reading import Exact, read_tree
from lpgames.game import Action, Chance, Decision, Game, State, Terminal


def subgame_perfect_policy(game: Game) -> Policy:
    """Give each mover the first of their best actions, at every node, for any number of players.

    >>> from lpgames.catalog.table import as_table
    >>> subgame_perfect_policy(as_table([[1], [2]]))[0]
    {(): {'1': Fraction(0, 1), '2': Fraction(1, 1)}}
    """
    checks = TreeChecks(game)
    policy: list[dict[Hashable, dict[Action, Fraction]]] = [{} for _ in range(checks.players)]
    # The nodes on the way to this one, each with the values of its finished subtrees.
    path: list[tuple[State, Decision | Chance, Exact, list[Exact]]] = []
    for state, turn, numbers in read_tree(checks):
        if not isinstance(turn, Terminal):
            path.append((state, turn, numbers, []))
            continue
        value = numbers
        while path:
            state, turn, chances, below = path[-1]
            below.append(value)
            if len(below) < len(turn.actions if isinstance(turn, Decision) else chances):
                break
            path.pop()
            if isinstance(turn, Decision):
                value = max(below, key=itemgetter(turn.player))
                best = turn.actions[below.index(value)]
                shares = {action: Fraction(action == best) for action in turn.actions}
                policy[turn.player][situation(state, turn)] = shares
            else:
                value = tuple(sum(map(mul, chances, row)) for row in zip(*below, strict=True))
    return policy
