"""Whole backgammon rolls from single dice, by products of Boolean matrices.

A die is a matrix that links each position to those that it can reach. Two dice are the product
of theirs, in either order. Where a row of the product is empty, fewer dice must do.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from lpgames.catalog.backgammon import ROLLS
from lpgames.core.arrays import Array, Floats, Ints
from lpgames.families.dice.model.lazy_states import CodedStates, RolledStates


def with_rolls(positions: CodedStates) -> tuple[RolledStates, Floats]:
    """Give the states before and after each roll, and the rolls' chances at each position."""
    chances = np.tile([float(chance) for _, chance in ROLLS.outcomes], (len(positions), 1))
    return RolledStates(positions, [roll for roll, _ in ROLLS.outcomes], chances > 0), chances


def die_matrix(codes: Ints, steps: Sequence[tuple[Array, Ints]]) -> csr_array:
    """Link positions by `steps`: each says where it is legal, and the code that it leads to."""
    sources = np.concatenate([np.flatnonzero(legal) for legal, _ in steps])
    targets = codes.searchsorted(np.concatenate([after[legal] for legal, after in steps]))
    links = (sources.astype(np.int32), targets.astype(np.int32))
    return csr_array((np.ones(len(sources), dtype=bool), links), shape=(len(codes),) * 2)


def _or_else(preferred: csr_array, fallback: csr_array) -> csr_array:
    stuck = np.diff(preferred.indptr) == 0
    return csr_array(preferred + csr_array(fallback.multiply(stuck[:, None])))


def _roll_matrix(high: csr_array, low: csr_array, stay: csr_array) -> csr_array:
    if high is low:
        plays = stay
        for _ in range(4):
            plays = _or_else(plays @ high, plays)
        return plays
    return _or_else(high @ low + low @ high, _or_else(high, _or_else(low, stay)))


def roll_results(dice: Sequence[csr_array], starts: Array) -> tuple[Array, Array]:
    """Play every roll from the positions that `starts` marks. `dice` has a matrix for each face.

    Give the number of results for each position and roll, and the results, sorted within each.
    """
    size = len(starts)
    stay = die_matrix(np.arange(size), [(starts, np.arange(size))])
    plays = [
        _roll_matrix(dice[int(roll[0]) - 1], dice[int(roll[2]) - 1], stay)[starts]
        for roll, _ in ROLLS.outcomes
    ]
    counts = np.column_stack([np.diff(matrix.indptr) for matrix in plays]).ravel()
    for matrix in plays:
        matrix.sort_indices()
    return counts, csr_array(hstack(plays, format="csr")).indices % size
