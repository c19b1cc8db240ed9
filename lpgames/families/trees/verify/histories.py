"""Every history of a game, listed straight from its rules for the verifier's passes."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.exact import Rational
from lpgames.core.rules import situation
from lpgames.core.walking import popping, without_garbage_collection
from lpgames.errors import RulesError
from lpgames.families.trees.model.protocol import MOST_NODES
from lpgames.families.trees.verify.game_tree import GameTree
from lpgames.game import Action, Chance, Decision, Game, State

CHANCE = -1


class Infoset(NamedTuple):
    """An information set. Its actions are the moves numbered `moves`."""

    player: int
    key: Hashable
    name: str
    actions: tuple[Action, ...]
    moves: range


@dataclass
class Histories:
    """A game's nodes. Node 0 is the root, and each node's subtrees follow it in order.

    A *move* is an action of an information set, or an outcome of one chance node.

    Attributes
    ----------
    parent, move
        For each node, where it comes from and by which move.
    infoset_of, chance_of
        For each move, the index of its information set or `CHANCE`, and its probability if so.
    outcomes
        For each move of chance, what happens.
    leaves
        Each leaf's node and payoffs. Costs are negated, so that every player maximises.
    hidden, simultaneous
        Whether any information set holds two different states, and whether players move at once.
    """

    game: Game
    players: int
    parent: list[int] = field(default_factory=list)
    move: list[int] = field(default_factory=list)
    infosets: list[Infoset] = field(default_factory=list)
    infoset_of: list[int] = field(default_factory=list)
    chance_of: list[Rational] = field(default_factory=list)
    outcomes: dict[int, Action] = field(default_factory=dict)
    leaves: list[tuple[int, tuple[Rational, ...]]] = field(default_factory=list)
    hidden: bool = False
    simultaneous: bool = False

    @property
    def all_seen(self) -> bool:
        """Whether every player sees every earlier move."""
        return not (self.hidden or self.simultaneous)

    def edges(self) -> Iterator[tuple[int, int]]:
        """Give the parent and the move of each node but the root."""
        return islice(zip(self.parent, self.move, strict=True), 1, None)

    @cached_property
    def endings(self) -> list[tuple[tuple[Rational, ...], list[int]]]:
        """Each tuple of payoffs, with the leaves that share it. Equal tuples may stand apart."""
        groups: dict[int, tuple[tuple[Rational, ...], list[int]]] = {}
        for leaf, payoffs in self.leaves:
            groups.setdefault(id(payoffs), (payoffs, []))[1].append(leaf)
        return list(groups.values())

    @cached_property
    def arrays(self) -> tuple[Ints, Ints]:
        """`parent` and `move`, as arrays."""
        return np.array(self.parent), np.array(self.move)

    def float_payoffs(self, offsets: Array) -> Floats:
        """Give the payoffs by node and player, less offsets that would cost floats their digits."""
        payoffs, groups = zip(*self.endings, strict=True)
        moved = (np.array(payoffs, dtype=object) - offsets).astype(float)
        table = np.zeros((len(self.parent), self.players))
        table[[leaf for group in groups for leaf in group]] = moved.repeat([*map(len, groups)], 0)
        return table

    def along_paths(self, combine: np.ufunc, by_move: Array) -> Array:
        """Combine, for each node, the entries of the moves to it. Each step doubles the span."""
        parent, move = self.arrays
        total, above = np.insert(by_move[move[1:]], 0, combine.identity, axis=0), parent.clip(0)
        while above.any():
            total, above = combine(total, total[above]), above[above]
        return total


@without_garbage_collection()
def list_histories(game: Game, *, most_nodes: int = MOST_NODES) -> Histories:
    """Walk the whole tree."""
    tree = GameTree(game, most_nodes=most_nodes)
    tree.refuse_if_hopeless()
    listed = Histories(game, tree.players)
    known: dict[tuple[int, Hashable], tuple[Infoset, State]] = {}
    pending = [(tree.root(), -1, -1)]
    for node, parent, move in popping(pending):
        here, turn = len(listed.parent), node.turn
        listed.parent.append(parent)
        listed.move.append(move)
        if isinstance(turn, Decision):
            key = (turn.player, situation(node.state, turn))
            if key not in known:
                listed.simultaneous |= node.chosen is not None
                name = tree.infoset_name(node.state, turn)
                known[key] = _add_infoset(listed, *key, name, turn), node.state
            (_, _, _, actions, moves), first_state = known[key]
            tree.require_same_actions(node.state, turn, actions)
            listed.hidden = listed.hidden or node.state != first_state
            for action, move in zip(reversed(actions), reversed(moves), strict=True):
                pending.append((tree.child(node, action), here, move))
        elif isinstance(turn, Chance):
            for outcome, chance in reversed(tree.outcomes(node, turn)):
                pending.append((tree.child(node, outcome), here, len(listed.infoset_of)))
                listed.outcomes[len(listed.infoset_of)] = outcome
                listed.infoset_of.append(CHANCE)
                listed.chance_of.append(chance)
        else:
            listed.leaves.append((here, tree.payoffs(node, turn)))
    if len({(infoset.player, infoset.name) for infoset in listed.infosets}) < len(known):
        raise RulesError("Two of a player's information sets have the same name.")
    if tree.rules.minimizes:
        listed.leaves = [(leaf, tuple(-cost for cost in costs)) for leaf, costs in listed.leaves]
    return listed


def _add_infoset(
    listed: Histories, player: int, key: Hashable, name: str, turn: Decision
) -> Infoset:
    first, count = len(listed.infoset_of), len(turn.actions)
    listed.infoset_of += [len(listed.infosets)] * count
    listed.chance_of += [0] * count
    listed.infosets.append(
        Infoset(player, key, name, tuple(turn.actions), range(first, first + count))
    )
    return listed.infosets[-1]
