"""Take out of a profile each action that is worse than another at every node of its set.

An equilibrium can play such actions only off its path. The tree is swept from its leaves, and each
one's probability goes to the best action that beats it. The result may be no equilibrium, if it
rested on that threat; the verifier will say.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from lpgames.core.arrays import Floats, Ints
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
        self._parent, self._move = np.array(histories.parent), np.array(histories.move)
        self._chosen = np.array(histories.infoset_of) != CHANCE
        self._chances = np.array(
            [chance and float(chance) for chance in histories.chance_of], float
        )
        depth = [0]
        for parent in histories.parent[1:]:
            depth.append(depth[parent] + 1)
        self._depth = np.array(depth)
        self._levels = np.split(np.argsort(depth, kind="stable"), np.bincount(depth).cumsum()[:-1])
        leaves, payoffs = zip(*histories.leaves, strict=True)
        distinct = {id(one): one for one in payoffs}
        row_of = {key: row for row, key in enumerate(distinct)}
        exact = np.array(list(distinct.values()), dtype=object)
        moved = (exact - np.sort(exact, axis=0)[len(exact) // 2]).astype(float)
        self._ends = list(leaves), moved[[row_of[id(one)] for one in payoffs]]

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

    def unsettled(self, policy: Policy, mended: Policy) -> Policy:
        """Reply evenly to the actions that mending changed, at sets that the replier avoids.

        That changes nobody's best payoff, and a worse action may then be the better at some node.
        """
        histories, shares = self._histories, self._shares(policy)
        movers = np.array([*(at.player for at in histories.infosets), CHANCE])[histories.infoset_of]
        by_player = movers[:, None] == np.arange(histories.players)
        # By move and player, and then by node: whether they avoid it, and whether they must reply.
        avoided = by_player & (shares == 0)[:, None]
        provoked = ~by_player & (self._shares(mended) != shares)[:, None]
        below = np.stack([avoided, provoked], axis=1)[self._move]
        below[0] = False
        for level in self._levels[1:]:
            below[level] |= below[self._parent[level]]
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

    def _off_path(self, shares: Floats) -> dict[int, list[_Block]]:
        """Group the sets that play avoids by their width, under the depth of their highest node."""
        histories, reach = self._histories, np.ones(len(self._parent))
        for level in self._levels[1:]:
            reach[level] = reach[self._parent[level]] * shares[self._move[level]]
        arrivals = np.bincount(self._move[1:], reach[self._parent[1:]], len(shares))
        by_move = 1 + np.argsort(self._move[1:], kind="stable")
        bounds = np.searchsorted(self._move[by_move], np.arange(len(shares) + 1))
        highest = np.minimum.reduceat(self._depth[by_move], bounds[:-1]).tolist()
        groups = defaultdict(list)
        for index, (player, _, _, _, moves) in enumerate(histories.infosets):
            if len(moves) > 1 and arrivals[moves.start] < _OFF_PATH and index not in self._locked:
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
        if len(self._parent) == 1 or not (blocks := self._off_path(shares)):
            return []
        leaves, payoffs = self._ends
        # Each node's value to each player, and the size of the payoffs behind it.
        values = np.zeros((2, len(self._parent), payoffs.shape[1]))
        values[:, leaves] = payoffs, abs(payoffs)
        swaps = []
        for depth in range(len(self._levels) - 1, 0, -1):
            for block in blocks.get(depth, ()):
                worth, size = values[:, block.children, block.players[:, None]]
                swaps += _swaps(block, worth - noise * size, worth + noise * size, shares)
            level = self._levels[depth]
            parents, firsts = np.unique(self._parent[level], return_index=True)
            weighted = values[:, level] * shares[self._move[level], None]
            values[:, parents] = np.add.reduceat(weighted, firsts, axis=1)
        return swaps


def _swaps(block: _Block, low: Floats, high: Floats, shares: Floats) -> list[tuple[int, int, int]]:
    swaps: list[tuple[int, int, int]] = []
    totals = np.add.reduceat(low, block.starts)
    for worse in np.flatnonzero(shares[block.moves].any(axis=0)).tolist():
        beats = np.logical_and.reduceat(low > high[:, [worse]], block.starts)
        rows = np.flatnonzero(beats.any(axis=1) & (shares[block.moves[:, worse]] > 0))
        better = np.where(beats[rows], totals[rows], -np.inf).argmax(axis=1)
        shares[block.moves[rows, better]] += shares[block.moves[rows, worse]]
        shares[block.moves[rows, worse]] = 0
        swaps += [(i, worse, b) for i, b in zip(block.infosets[rows], better, strict=True)]
    return swaps
