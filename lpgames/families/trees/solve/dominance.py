"""Iterated removal of the strategies that some mix beats whatever the others do.

Whether a strategy goes is a zero-sum game: we pick a mix of its rivals, an adversary picks the
others' strategies, and we win the difference in payoff. A positive value comes with the mix that
dominates. Otherwise the adversary's mix is a belief to which the strategy is a best reply
(Pearce, 1984), and that proof stands until one of the belief's cells is removed.
"""

from itertools import count, product

import numpy as np
from gmpy2 import mpq

from lpgames.core.arrays import Array, Floats
from lpgames.core.progress import task
from lpgames.families.trees.model.reduction import Belief, Reduction, Removal
from lpgames.numerics import lp
from lpgames.numerics.rational_lp import (
    SIMPLE_DENOMINATOR,
    float_optimum,
    made_exact,
    matrix_game,
    unit_range,
)

_LONGEST_EXACT_MIX = 10


def iterated_dominance(payoffs: Array, backend: lp.Backend) -> Reduction:
    """Reduce ``payoffs[player, choice_1, ...]``. Each round removes all that it can.

    >>> rows = mpq(1) * np.array([[1, 1], [3, 0], [0, 3]], dtype=object)
    >>> iterated_dominance(np.stack([rows, -rows]), lp.SIMPLEX).removals
    [Removal(round=1, player=0, strategy=0, mix={1: mpq(1,2), 2: mpq(1,2)})]
    """
    alive = [list(range(size)) for size in payoffs.shape[1:]]
    scaled = [unit_range(own)[0] for own in payoffs]
    beliefs: list[dict[int, Belief]] = [{} for _ in alive]
    removals: list[Removal] = []
    with task("Removing dominated strategies") as advance:
        for number in count(1):
            found = [
                Removal(number, player, strategy, mix)
                for player, own in enumerate(scaled)
                for strategy, mix in _dominated(
                    own, player, alive, beliefs[player], backend
                ).items()
            ]
            if not found:
                break
            for removal in found:
                alive[removal.player].remove(removal.strategy)
            removals += found
            advance(len(found))
    return Reduction(removals, beliefs)


def _dominated(
    payoffs: Array,
    player: int,
    alive: list[list[int]],
    beliefs: dict[int, Belief],
    backend: lp.Backend,
) -> dict[int, dict[int, mpq]]:
    """Find a mix for each dominated strategy, and bring the others' `beliefs` up to date."""
    own, others = alive[player], alive[:player] + alive[player + 1 :]
    matrix = np.moveaxis(payoffs[np.ix_(*alive)], player, 0).reshape(len(own), -1)
    cells = list(product(*others))
    remaining = set(cells)
    for strategy in [s for s, belief in beliefs.items() if not remaining.issuperset(belief)]:
        del beliefs[strategy]
    for row, column in np.argwhere(matrix == matrix.max(axis=0)).tolist():
        beliefs.setdefault(own[row], {cells[column]: mpq(1)})
    rounded = matrix.astype(float)
    mixes = {}
    for row in (row for row in range(len(own)) if own[row] not in beliefs):
        # Rounding keeps the order, so a row that always loses in floats always loses.
        margins = (rounded - rounded[row]).min(axis=1)
        if margins.max() > 0:
            mixes[own[row]] = {own[margins.argmax()]: mpq(1)}
    for row, strategy in enumerate(own):
        if strategy in beliefs or strategy in mixes:
            continue
        rivals = [place for place, name in enumerate(own) if name not in mixes and place != row]
        beaten, weights = _mix_or_belief(
            matrix[[row, *rivals]], rounded[rivals] - rounded[row], backend
        )
        if beaten:
            mixes[strategy] = {own[rivals[place]]: weights[place] for place in weights}
        else:
            belief = {cells[place]: weights[place] for place in weights}
            for reply in _best_replies(matrix, weights):
                beliefs.setdefault(own[reply], belief)
    return dict(sorted(mixes.items()))


def _mix_or_belief(
    matrix: Array, edges: Floats, backend: lp.Backend
) -> tuple[bool, dict[int, mpq]]:
    """Give True and a mix of the later rows that beats the first, or False and a mix of columns.

    `edges` holds the later rows less the first, rounded.
    """
    # Most answers have room to spare, so that rounded weights still prove them.
    if candidate := float_optimum(matrix_game(edges), backend):
        mix, belief = _shares(candidate.primal), _shares(candidate.dual)
        if belief and 0 in _best_replies(matrix, belief):
            return False, belief
        simple = all(share.denominator <= SIMPLE_DENOMINATOR for share in mix.values())
        presentable = bool(mix) and (simple or len(mix) > _LONGEST_EXACT_MIX)
        if presentable and all(matrix[1:][list(mix)].T.dot(list(mix.values())) > matrix[0]):
            return True, mix
    optimum = made_exact(matrix_game(matrix[1:] - matrix[0]), candidate)
    return optimum.value > 0, _shares(optimum.primal if optimum.value > 0 else optimum.dual)


def _best_replies(matrix: Array, belief: dict[int, mpq]) -> list[int]:
    worth = matrix[:, list(belief)].dot(list(belief.values()))
    return [int(row) for row in np.flatnonzero(worth == worth.max())]


def _shares(weights: list[mpq]) -> dict[int, mpq]:
    """Normalise a mix, less the value at its end."""
    total = sum(weights[:-1])
    return {place: weight / total for place, weight in enumerate(weights[:-1]) if weight}
