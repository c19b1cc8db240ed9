"""Solve an interior point's Newton equations by eliminating along the betting tree.

With ``A`` for player 1's payoffs and ``D`` for the barrier's diagonal, a step ``(x, y)`` of the two
plans solves ``D x - A y = g`` and ``D y + A' x = h`` among the steps that keep each plan whole.

A subtree meets the rest of the game only through how much of each hand reaches it. So once its
choices are eliminated, all that is left of it is three dense matrices over the hands. The actions
of a node are merged two at a time, which costs one Cholesky factor of the hands' size. Weight moves
against the action that the hand plays more, or the barrier's huge entries would cancel.
"""

from concurrent.futures import Executor, Future
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, cholesky, lapack

from lpgames.core.arrays import Array, Bools, Floats
from lpgames.families.poker.solve.form import BettingForm, stake_at

_BLOCK = 96


class _Subtree(NamedTuple):
    """The curvature in one player's reach, and that player's payoffs by both players' reach.

    A diagonal curvature is held as a vector.
    """

    curvature: Array
    payoffs: Array


class _Merge(NamedTuple):
    """How one more action shares each hand with the actions before it.

    `factor` is the Cholesky factor of their summed curvature. Divided by it, `by_own` and
    `by_other` are the pull on the shared weight of each player's reach.
    """

    preferred: Bools
    factor: Array
    by_own: Array
    by_other: Array


class _Eliminated(NamedTuple):
    """A node: who acts, each player's sequence there, and the sequences of its actions.

    A reach that no action has changed yet is fixed, and takes no columns in any matrix.
    """

    player: int
    own: int
    other: int
    actions: list[int]
    merges: list[_Merge]


class TreeElimination:
    """The factored equations. `payoffs` are each player's matrices for a fold and a showdown.

    Raises
    ------
    LinAlgError
        If the precision of `payoffs` is too low for the smallest entries of this barrier.
    """

    def __init__(
        self, form: BettingForm, payoffs: list[list[Array]], barrier: list[Floats], pool: Executor
    ) -> None:
        self._form, self._payoffs, self._type = form, payoffs, payoffs[0][0].dtype
        self._barrier = [diagonal.astype(self._type) for diagonal in barrier]
        self._nodes: dict[int, _Eliminated] = {}
        self._subtrees: dict[int, Future[tuple[_Subtree, Array]]] = {}
        # The pool starts its tasks in order, so each waits only for some that have begun.
        heights: dict[int, int] = {}
        for position, node in reversed(list(enumerate(form.game.tree))):
            heights[position] = 1 + max((heights[child] for child in node.children), default=-1)
        self._order = sorted((at for at in heights if heights[at]), key=heights.__getitem__)
        for position in self._order:
            self._subtrees[position] = pool.submit(self._eliminate, position)
        self._subtrees.pop(0).result()

    def _eliminate(self, position: int) -> tuple[_Subtree, Array]:
        """Give the acting player's subtree, and the curvature in the other's reach."""
        node, last = self._form.game.tree[position], self._form.last_sequences
        player = node.player or 0
        own, other = int(last[player][position]), int(last[1 - player][position])
        width = self._barrier[1 - player].shape[1] if other else 0
        curvature, merges = np.zeros((width, width), self._type, order="F"), []
        merged = self._action(player, node.children[0], curvature)
        for child in node.children[1:]:
            action = self._action(player, child, curvature)
            if merged.curvature.ndim == action.curvature.ndim == 1:
                merged, merge = _merge_leaves(merged, action)
            else:
                merged, merge = _merge(merged, action, fixed=not own and child == node.children[-1])
            curvature += (merge.by_other.T @ merge.by_other).T
            merges.append(merge)
        actions = [int(last[player][child]) for child in node.children]
        self._nodes[position] = _Eliminated(player, own, other, actions, merges)
        return merged, curvature

    def _action(self, player: int, position: int, others: Array) -> _Subtree:
        """Give what follows an action, and add its curvature for the other player to `others`."""
        node, width = self._form.game.tree[position], len(others)
        barrier = self._barrier[player][self._form.last_sequences[player][position]]
        if node.player is None:
            stake = float(stake_at(self._form.game, node, player))
            return _Subtree(barrier, stake * self._payoffs[player][node.folder is None][:, :width])
        reply, curvature = self._subtrees.pop(position).result()
        if width:
            (_diagonal(others) if reply.curvature.ndim == 1 else others)[:] += reply.curvature
        _diagonal(curvature)[:] += barrier
        return _Subtree(curvature, np.negative(reply.payoffs[:width].T, order="F"))

    def solve(self, pulls: list[Floats]) -> list[Floats]:
        """Give each player's step for the right-hand sides, by sequence and group of hands."""
        pulls, reduced = [pull.copy() for pull in pulls], []
        nodes = [self._nodes[position] for position in self._order]
        for player, own, other, actions, merges in nodes:
            pull = pulls[player][actions[0]]
            for action, merge in zip(actions[1:], merges, strict=True):
                preferred, factor, by_own, by_other = merge
                reduced.append(_divided(factor, (pulls[player][action] - pull).astype(self._type)))
                pull = np.where(preferred, pulls[player][action], pull)
                if by_own.size:
                    pull -= reduced[-1] * by_own if by_own.ndim == 1 else reduced[-1] @ by_own
                if other:
                    pulls[1 - player][other] -= reduced[-1] @ by_other
            pulls[player][own] += pull
        steps = [np.zeros_like(pull) for pull in pulls]
        for player, own, other, actions, merges in reversed(nodes):
            left = steps[player][own]
            for action, merge in zip(actions[:0:-1], reversed(merges), strict=True):
                (preferred, factor, by_own, by_other), pull = merge, reduced.pop()
                if by_own.size:
                    pull -= by_own * left if by_own.ndim == 1 else by_own @ left.astype(self._type)
                if other:
                    pull += by_other @ steps[1 - player][other].astype(self._type)
                moved = _divided(factor, pull, transposed=True)
                steps[player][action] = preferred * left + moved
                left = ~preferred * left - moved
            steps[player][actions[0]] = left
        return steps


def _merge_leaves(merged: _Subtree, action: _Subtree) -> tuple[_Subtree, _Merge]:
    """Merge actions that end the game, where each hand chooses on its own."""
    old, new = merged.curvature, action.curvature
    preferred, total = new < old, old + new
    factor = np.sqrt(total)
    difference = action.payoffs - merged.payoffs
    payoffs = merged.payoffs + difference * (old / total)[:, None]
    difference /= factor[:, None]
    merge = _Merge(preferred, factor, np.where(preferred, new, -old) / factor, difference)
    return _Subtree(old * (new / total), payoffs), merge


def _merge(merged: _Subtree, action: _Subtree, *, fixed: bool) -> tuple[_Subtree, _Merge]:
    """Merge one more action. If the reach of both together is `fixed`, only factor."""
    old, new = _dense(merged.curvature), _dense(action.curvature)
    preferred = _diagonal(new) < _diagonal(old)
    factor = cholesky(old + new, lower=True, overwrite_a=True, check_finite=False)
    by_other = _substituted(factor, action.payoffs - merged.payoffs)
    if fixed:
        return merged, _Merge(preferred, factor, factor[:, :0], by_other)
    # Each hand's reach goes to the action that it prefers.
    to_new, to_old = preferred.astype(old.dtype), (~preferred).astype(old.dtype)
    pull = new * to_new - old * to_old
    curvature = pull * np.subtract.outer(to_new, to_old).T
    by_own = _substituted(factor, pull)
    curvature -= (by_own.T @ by_own).T
    payoffs = merged.payoffs * to_old[:, None] + action.payoffs * to_new[:, None]
    payoffs -= (by_other.T @ by_own).T
    return _Subtree(curvature, payoffs), _Merge(preferred, factor, by_own, by_other)


def _divided(factor: Array, vector: Array, *, transposed: bool = False) -> Array:
    """Solve with a diagonal or lower triangular factor."""
    if factor.ndim == 1:
        return np.asarray(vector / factor)
    solve = blas.strsv if factor.dtype == np.float32 else blas.dtrsv
    return np.asarray(solve(factor, vector, lower=1, trans=transposed))


def _substituted(factor: Array, matrix: Array) -> Array:
    """Solve with a lower triangular factor in place, by blocks: scipy's way would hold the GIL."""
    invert = lapack.strtri if factor.dtype == np.float32 else lapack.dtrtri
    for first in range(0, len(factor), _BLOCK):
        rows = slice(first, first + _BLOCK)
        left = matrix[rows].T - matrix[:first].T @ factor[rows, :first].T
        np.matmul(left, invert(factor[rows, rows], lower=1)[0].T, out=matrix[rows].T)
    return matrix


def _dense(curvature: Array) -> Array:
    return np.diag(curvature).T if curvature.ndim == 1 else curvature


def _diagonal(matrix: Array) -> Array:
    """Give a view of the diagonal that can be written to."""
    return np.asarray(np.einsum("ii->i", matrix))
