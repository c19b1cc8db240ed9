"""The optimal mixes of greatest entropy in a zero-sum table.

A player's optimal mixes form a polytope, on which entropy has just one maximum. Linear programs
give an exact point inside it: one that uses every strategy that any optimal mix uses, and holds
the opponent strictly below the value with all the rest (Goldman and Tucker, 1956). From there an
interior-point method climbs within the polytope's own affine hull. It runs in floats as wide as
the payoffs' range needs, since a conic solver's tolerance would swallow small probabilities.
The result is rounded to fractions inside the polytope, so it is an exact equilibrium.
"""

from typing import NamedTuple

import gmpy2
import numpy as np
from gmpy2 import mpfr, mpq

from lpgames.core.arrays import Array
from lpgames.core.numbers import as_fraction
from lpgames.core.progress import task
from lpgames.errors import TooLargeError
from lpgames.numerics import lp
from lpgames.numerics.rational_lp import exact_optimum, matrix_game, unit_range

MOST_DIMENSIONS = 100
"""Of a player's optimal mixes, unless the even mix is among them."""

_MOST_STEPS = 400
_FINAL_BARRIER = 1e-32
_CLOSE = 1e-14
_LOG_OF_ZERO = -60

_floats = np.frompyfunc(mpfr, 1, 1)
_logarithms = np.frompyfunc(gmpy2.log, 1, 1)


class EntropyMaximum(NamedTuple):
    """A player's mix, and the prices of the opponent's strategies that bound its entropy."""

    mix: Array
    prices: Array


def max_entropy_mixes(payoffs: Array, backend: lp.Backend) -> list[EntropyMaximum]:
    """Give both players' mixes, for the row player's `payoffs`.

    >>> twins = mpq(1) * np.array([[1, -1], [1, -1], [-1, 1]], dtype=object)
    >>> max_entropy_mixes(twins, lp.SIMPLEX)[0].mix.tolist()
    [mpq(1,4), mpq(1,4), mpq(1,2)]
    """
    scaled, unit = unit_range(payoffs)
    rows, columns, value = _inner_equilibrium(scaled, backend)
    maxima = []
    for edges, own, other in ((scaled - value, rows, columns), (value - scaled.T, columns, rows)):
        mix, logarithms = _max_entropy(edges, own, other)
        maxima.append(EntropyMaximum(mix, _prices(edges, logarithms, backend) / unit))
    return maxima


def _inner_equilibrium(payoffs: Array, backend: lp.Backend) -> tuple[Array, Array, mpq]:
    """Find an equilibrium in which each strategy is either played or strictly worse."""
    optimum = exact_optimum(matrix_game(payoffs), backend)
    rows, columns = np.array(optimum.primal[:-1]), np.array(optimum.dual[:-1])
    edges = payoffs - optimum.value
    if all(rows - edges.dot(columns)) and all(columns + rows.dot(edges)):
        return rows, columns, optimum.value
    height, size = len(rows), len(rows) + len(columns)
    # The variables are both mixes, and the least sum of a probability and its own shortfall.
    excess = np.zeros((size, size + 1), dtype=object)
    excess[:height, height:-1], excess[height:, :height] = edges, -edges.T
    room = excess - np.eye(size, size + 1, dtype=object)
    room[:, -1] = 1
    sums = np.zeros((2, size + 1), dtype=object)
    sums[0, :height] = sums[1, height:-1] = 1
    program = lp.Program(
        np.vstack([sums, excess, room]), [1, 1, *[0] * 2 * size], [*[0] * size, 1], equations=[0, 1]
    )
    inner = np.array(exact_optimum(program, backend).primal)
    return inner[:height], inner[height:-1], optimum.value


def _max_entropy(edges: Array, inner: Array, other: Array) -> tuple[Array, Array]:
    """Give the best mix with ``mix . edges >= 0``, and its logarithms before rounding."""
    used = np.flatnonzero(inner)
    tight, loose = edges[used][:, other != 0].T, edges[used][:, other == 0].T
    shares = peak = np.full(len(used), mpq(1, len(used)))
    if shares.dot(edges[used]).min() < 0:
        shares = peak = inner[used]
        directions = _null_space(np.vstack([np.full(len(used), mpq(1)), tight]))
        if directions.shape[1] > MOST_DIMENSIONS:
            raise TooLargeError(
                f"A player's optimal mixes fill {directions.shape[1]:,} dimensions. "
                f"The limit for the one of greatest entropy is {MOST_DIMENSIONS}."
            )
        if directions.size:
            walls = np.vstack([np.eye(len(used), dtype=object), loose])
            shares, peak = _maximise_entropy(inner[used], directions, walls)
    mix, logarithms = np.full(len(inner), mpq(0)), np.full(len(inner), mpq(_LOG_OF_ZERO))
    mix[used], logarithms[used] = shares, [mpq(gmpy2.log(share)) for share in peak]
    return mix, logarithms


def _row_reduce(matrix: Array) -> list[int]:
    """Bring a matrix to reduced echelon form in place, and give the pivots' columns."""
    pivots: list[int] = []
    for column in range(matrix.shape[1]):
        row = len(pivots)
        if row < len(matrix) and any(matrix[row:, column]):
            largest = row + int(abs(matrix[row:, column]).argmax())
            matrix[[row, largest]] = matrix[[largest, row]]
            line = matrix[row, column:] / matrix[row, column]
            matrix[:, column:] -= np.outer(matrix[:, column], line)
            matrix[row, column:] = line
            pivots.append(column)
    return pivots


def _null_space(matrix: Array) -> Array:
    """Give a basis as columns. Its coordinates are the entries that got no pivot."""
    pivots = _row_reduce(matrix)
    free = [column for column in range(matrix.shape[1]) if column not in pivots]
    basis = np.full((matrix.shape[1], len(free)), mpq(0))
    basis[free, range(len(free))] = mpq(1)
    basis[pivots] = -matrix[: len(pivots), free]
    return basis


def _maximise_entropy(start: Array, directions: Array, walls: Array) -> tuple[Array, Array]:
    """Maximise entropy where ``walls . mix >= 0``. Give simple fractions, and the point itself."""
    # Measuring from here makes the coordinates probabilities, which round to simple fractions.
    own = [np.flatnonzero(column)[-1] for column in directions.T]
    origin = start - directions.dot(start[own])
    slopes, room = walls.dot(directions), walls.dot(start)
    sizes = [abs(float(gmpy2.log2(abs(entry)))) for entry in [*slopes.flat, *room] if entry]
    with gmpy2.context(precision=320 + 6 * int(max(sizes))):
        steps = _central_path(_floats(slopes), _floats(room), len(start))
    place = start[own] + np.array([mpq(step) for step in steps])
    peak = origin + directions.dot(place)
    for digits in (2, 4, 8, 16, 32, 64, 128):
        near = [mpq(as_fraction(share).limit_denominator(10**digits)) for share in place]
        mix = origin + directions.dot(near)
        if abs(mix - peak).max() <= _CLOSE and walls.dot(mix).min() >= 0:
            return mix, peak
    return peak, peak


def _central_path(slopes: Array, room: Array, played: int) -> Array:
    """Follow the central path by primal-dual Newton steps. The first walls are probabilities."""
    place, prices = np.full(slopes.shape[1], mpfr(0)), 1 / room
    with task("Raising the entropy") as advance:
        for _ in range(_MOST_STEPS):
            barrier = max(room.dot(prices) / (20 * len(room)), mpfr(_FINAL_BARRIER))
            pull, stiffness = barrier / room, prices / room
            pull[:played] -= _logarithms(room[:played])
            stiffness[:played] += 1 / room[:played]
            system = np.column_stack([(slopes.T * stiffness).dot(slopes), pull.dot(slopes)])
            _row_reduce(system)
            change = slopes.dot(system[:, -1])
            repricing = (barrier - prices * change) / room - prices
            fastest = max((-change / room).max(), (-repricing / prices).max())
            length = 1 / max(fastest / 0.99, mpfr(1))
            place, room = place + length * system[:, -1], room + length * change
            prices = prices + length * repricing
            advance(1)
            if barrier == _FINAL_BARRIER and abs(change / room).max() < _CLOSE:
                break
    return place


def _prices(edges: Array, logarithms: Array, backend: lp.Backend) -> Array:
    """Find prices of 0 or more with ``edges . prices <= logarithms + t``, for the least `t`."""
    rows, columns = edges.shape
    matrix = np.column_stack([edges, np.full(rows, mpq(-1))])
    program = lp.Program(matrix, logarithms.tolist(), [*[0] * columns, -1], free=[columns])
    return np.array(exact_optimum(program, backend).primal[:-1])
