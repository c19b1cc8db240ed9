"""Take out of a profile each action that is worse than another at every node of its set.

An equilibrium can play such actions only off its path. The tree is swept from its leaves, and each
one's probability goes to the best action that beats it. The result may be no equilibrium, if it
rested on that threat; the verifier will say.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lpgames.core.arrays import Bools, Floats, Ints
from lpgames.core.claims import Policy
from lpgames.families.trees.verify.histories import CHANCE, Histories

_MOST_SWEEPS = 50
_OFF_PATH = 1e-6


class _Block(NamedTuple):
    """Information sets of one width. `children` has a row a node, and `starts` divides those."""

    infosets: Ints
    players: Ints
    moves: Ints
    children: Ints
    starts: Ints


class Mender:
    """A tree with perfect recall, as arrays of floats."""

    def __init__(self, histories: Histories, locked: Collection[int] = ()) -> None:
        self._histories, self._locked = histories, locked
        self._parent, self._move = histories.arrays
        self._chosen = np.array(histories.infoset_of) != CHANCE
        self._chances = np.array([p and float(p) for p in histories.chance_of], float)
        self._depth = histories.along_paths(np.add, np.ones(len(self._chosen), int))
        exact = np.array([payoffs for payoffs, _ in histories.endings], dtype=object)
        self._payoffs = histories.float_payoffs(np.sort(exact, axis=0)[len(exact) // 2])

    def mended(self, policy: Policy, noise: float) -> Policy | None:
        """Give `policy` itself if it has no such action, and None if the sweeps do not settle.

        A margin below `noise`, beside the payoffs compared, does not count.
        """
        histories, shares = self._histories, self._shares(policy)
        changed = [dict(strategy) for strategy in policy]
        for sweep in range(_MOST_SWEEPS):
            if not (swaps := self._sweep(shares, noise)):
                return changed if sweep else policy
            for index, worse, better in swaps:
                player, key, _, actions, _ = histories.infosets[index]
                mix = changed[player][key] = dict(changed[player][key])
                mix[actions[better]] += mix[actions[worse]]
                mix[actions[worse]] *= 0
        return None

    def with_even_replies(self, policy: Policy, mended: Policy) -> Policy:
        """Reply evenly to the actions that mending changed, at sets that the replier avoids.

        That changes nobody's best payoff, and a worse action may then be the better at some node.
        """
        histories, shares = self._histories, self._shares(policy)
        movers = np.array([*(at.player for at in histories.infosets), CHANCE])[histories.infoset_of]
        by_player = movers[:, None] == np.arange(histories.players)
        # By move and player, and then by node: whether they avoid it, and whether they must reply.
        avoided = by_player & (shares == 0)[:, None]
        provoked = ~by_player & (self._shares(mended) != shares)[:, None]
        below = histories.along_paths(np.logical_or, np.stack([avoided, provoked], axis=1))
        moves = self._move[1:]
        replies = moves[below[self._parent[1:], :, movers[moves]].all(axis=1)]
        changed = [dict(strategy) for strategy in policy]
        for index in {histories.infoset_of[move] for move in replies} - {CHANCE, *self._locked}:
            player, key, _, actions, _ = histories.infosets[index]
            even = sum(policy[player][key].values()) / len(actions)
            changed[player][key] = dict.fromkeys(actions, even)
        return changed

    def _shares(self, policy: Policy) -> Floats:
        shares = self._chances.copy()
        shares[self._chosen] = [
            float(mix[action]) if mix[action] else 0.0
            for player, key, _, actions, _ in self._histories.infosets
            for mix in [policy[player][key]]
            for action in actions
        ]
        return shares

    @cached_property
    def _levels(self) -> list[tuple[Ints, Ints, Ints]]:
        """By depth: the nodes, their distinct parents, and where each one's children start."""
        by_depth = np.argsort(self._depth, kind="stable")
        levels = np.split(by_depth, np.bincount(self._depth).cumsum()[:-1])
        return [(level, *np.unique(self._parent[level], return_index=True)) for level in levels]

    @cached_property
    def _blocks(self) -> dict[int, list[_Block]]:
        """Group the free sets by their width, under the depth of their highest children."""
        by_move = 1 + np.argsort(self._move[1:], kind="stable")
        bounds = np.searchsorted(self._move[by_move], np.arange(len(self._chosen) + 1))
        highest = np.minimum.reduceat(self._depth[by_move], bounds[:-1]).tolist()
        groups = defaultdict(list)
        for index, (player, _, _, _, moves) in enumerate(self._histories.infosets):
            if len(moves) > 1 and index not in self._locked:
                groups[highest[moves.start], len(moves)].append((index, player, moves.start))
        blocks = defaultdict(list)
        for (depth, width), members in groups.items():
            indices, players, firsts = np.array(members).T
            moves, counts = firsts[:, None] + np.arange(width), np.diff(bounds)[firsts]
            starts = counts.cumsum() - counts
            within = np.arange(counts.sum()) - starts.repeat(counts)
            children = by_move[bounds[moves].repeat(counts, axis=0) + within[:, None]]
            blocks[depth].append(_Block(indices, players.repeat(counts), moves, children, starts))
        return blocks

    def _sweep(self, shares: Floats, noise: float) -> list[tuple[int, int, int]]:
        """Mend `shares` in place. List each set's index, its worse action and the better one."""
        reach = self._histories.along_paths(np.multiply, shares)
        off_path = np.bincount(self._move[1:], reach[self._parent[1:]], len(shares)) < _OFF_PATH
        if not (off_path & self._chosen).any():
            return []
        # Each node's value to each player, and the size of the payoffs behind it.
        values = np.array([self._payoffs, abs(self._payoffs)])
        swaps = []
        for depth in range(len(self._levels) - 1, 0, -1):
            for block in self._blocks.get(depth, ()):
                worth, size = values[:, block.children, block.players[:, None]]
                swaps += _swaps(block, worth - noise * size, worth + noise * size, shares, off_path)
            level, parents, firsts = self._levels[depth]
            weighted = values[:, level] * shares[self._move[level], None]
            values[:, parents] = np.add.reduceat(weighted, firsts, axis=1)
        return swaps


def _swaps(
    block: _Block, low: Floats, high: Floats, shares: Floats, off_path: Bools
) -> list[tuple[int, int, int]]:
    swaps: list[tuple[int, int, int]] = []
    totals, avoided = np.add.reduceat(low, block.starts), off_path[block.moves[:, 0]]
    for worse in np.flatnonzero(shares[block.moves[avoided]].any(axis=0)).tolist():
        beats = np.logical_and.reduceat(low > high[:, [worse]], block.starts)
        rows = np.flatnonzero(avoided & beats.any(axis=1) & (shares[block.moves[:, worse]] > 0))
        better = np.where(beats[rows], totals[rows], -np.inf).argmax(axis=1)
        shares[block.moves[rows, better]] += shares[block.moves[rows, worse]]
        shares[block.moves[rows, worse]] = 0
        swaps += [(i, worse, b) for i, b in zip(block.infosets[rows], better, strict=True)]
    return swaps
