"""Every extreme Nash equilibrium of a two-player table.

An equilibrium is extreme when both mixes are vertices of their best-response polytopes. We list
the vertices for the player with fewer strategies. Each fixes a face of the other polytope: play
only best replies, and make every strategy in use a best reply. That face's vertices complete the
equilibria. In a constant-sum game any optimal mixes go together, so one equilibrium and the two
faces that it fixes are enough.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import TypeAlias

import numpy as np
from gmpy2 import mpq

from lpgames.core.arrays import Array
from lpgames.core.progress import task
from lpgames.numerics.rational_lp import matrix_game, unit_range
from lpgames.numerics.simplex import solve_exactly
from lpgames.numerics.vertices import Matrix, VertexSearch, too_large

MOST_STRATEGIES = 256
"""For either player."""

MOST_EQUILIBRIA = 20_000

Mix: TypeAlias = tuple[Fraction, ...]


def extreme_equilibria(payoffs: Array) -> list[tuple[Mix, Mix]]:
    """List each extreme equilibrium once, given ``payoffs[player, row, column]`` as fractions.

    >>> from lpgames.catalog.table import as_table
    >>> sexes = as_table([[(3, 2), (0, 0)], [(0, 0), (2, 3)]])
    >>> [str(rows[0]) for rows, _ in extreme_equilibria(sexes.fractions)]
    ['1', '3/5', '0']
    """
    height, width = payoffs.shape[1:]
    if max(height, width) > MOST_STRATEGIES:
        raise too_large(f"{MOST_STRATEGIES} strategies a player")
    rows, columns = _undominated(payoffs)
    left = payoffs[:, rows][:, :, columns]
    first, second = _positive_integers(left[0]), _positive_integers(left[1].T)
    if len(set(left.sum(axis=0).flat)) == 1:
        pairs = _optimal_pairs(first, second)
    elif len(rows) <= len(columns):
        pairs = _pairs(first, second)
    else:
        pairs = (pair[::-1] for pair in _pairs(second, first))
    found = []
    for one, other in pairs:
        found.append((_mix(one, rows, height), _mix(other, columns, width)))
        if len(found) > MOST_EQUILIBRIA:
            raise too_large(f"{MOST_EQUILIBRIA:,} equilibria")
    return sorted(found, reverse=True)


def _undominated(payoffs: Array) -> list[list[int]]:
    """Drop, again and again, what another pure strategy strictly beats: no equilibrium plays it."""
    # Rounding keeps the order, so a strategy that always loses in floats always loses.
    matrices = payoffs[0].astype(float), payoffs[1].T.astype(float)
    alive, before = [list(range(len(matrix))) for matrix in matrices], None
    while alive != before:
        before = alive.copy()
        for player, matrix in enumerate(matrices):
            left = matrix[np.ix_(alive[player], alive[1 - player])]
            beaten = (left[:, None] > left).all(axis=2).any(axis=0)
            alive[player] = np.array(alive[player])[~beaten].tolist()
    return alive


def _positive_integers(matrix: Array) -> Matrix:
    """Shift and scale one player's payoffs, which changes no equilibrium."""
    scale = math.lcm(*(cell.denominator for cell in matrix.flat))
    least = matrix.min()
    return [[int((cell - least) * scale) + 1 for cell in row] for row in matrix]


def _pairs(own: Matrix, other: Matrix) -> Iterator[tuple[Sequence[int], ...]]:
    search = VertexSearch()
    with task("Listing vertices"):
        vertices = search.vertices(other, [])
    with task("Pairing vertices", len(vertices)) as advance:
        for vertex in vertices:
            weights, replies = vertex.weights[:-1], vertex.best_replies
            for partner in search.partners(own, weights, replies):
                yield weights, partner
            advance(1)


def _optimal_pairs(first: Matrix, second: Matrix) -> Iterator[tuple[Sequence[int], ...]]:
    scaled, _ = unit_range(mpq(1) * np.array(first, dtype=object))
    optimum = solve_exactly(matrix_game(scaled))
    rows, columns = optimum.primal[:-1], optimum.dual[:-1]
    best_rows = np.flatnonzero(scaled.dot(columns) == optimum.value).tolist()
    best_columns = np.flatnonzero(scaled.T.dot(rows) == optimum.value).tolist()
    search = VertexSearch()
    with task("Listing vertices"):
        return product(
            search.partners(second, columns, best_rows), search.partners(first, rows, best_columns)
        )


def _mix(weights: Sequence[int], places: list[int], size: int) -> Mix:
    total, by_place = sum(weights), dict(zip(places, weights, strict=True))
    return tuple(Fraction(by_place.get(place, 0), total) for place in range(size))
