"""The simplex method on a payoff table's dense tableau, in numbers of any precision.

General solvers have absolute tolerances, which no rescaling suits when entries differ by many
orders of magnitude. This one has none, and where floats lack the digits it takes wider ones.
"""

import math
import random

import gmpy2
import numpy as np

from lpgames.core import progress
from lpgames.core.arrays import Array
from lpgames.core.stopwatch import importing

_PIVOTS_PER_STRATEGY = 5
_SPARE_BITS = 64


@np.errstate(all="ignore")
def optimal_mixes(payoffs: Array) -> tuple[Array, Array]:
    """Give a candidate for each player's optimal mix, in the arithmetic of `payoffs`.

    >>> optimal_mixes(np.array([[3.0, 0.0], [0.0, 1.0]]))
    (array([0.25, 0.75]), array([0.25, 0.75]))
    """
    height, width = payoffs.shape
    column = int(payoffs.max(axis=0).argmin())
    row = int(payoffs[:, column].argmax())
    tableau = _first_tableau(payoffs, row, column)
    # The variables are each row's slack below the value, then each column's probability.
    basic, resting = np.arange(height), height + np.arange(width)
    basic[row], resting[column] = resting[column], basic[row]
    with progress.task("Pivots") as advance:
        for _ in range(_PIVOTS_PER_STRATEGY * (height + width)):
            if (place := _steepest_edge(tableau)) is None:
                break
            row, column = place
            _pivot(tableau, row, column)
            basic[row], resting[column] = resting[column], basic[row]
            advance(1)
    weights = np.zeros(height + width, dtype=payoffs.dtype)
    weights[resting[resting < height]] = tableau[-1, :-1][resting < height]
    weights[basic[basic >= height]] = tableau[:-1, -1][basic >= height]
    return weights[:height], weights[height:]


def precise_mixes(payoffs: Array) -> tuple[Array, Array]:
    """Do the same for rational payoffs, in as many digits as their range of sizes calls for."""
    sizes = [abs(payoff) for payoff in payoffs.flat if payoff] or [gmpy2.mpq(1)]
    span = math.ceil(gmpy2.log2(max(sizes) / min(sizes)))
    # Noise far below every payoff, and far above the rounding, breaks the ties that could cycle.
    noise, generator = min(sizes) / 2 ** (span + _SPARE_BITS), random.Random(0)
    with gmpy2.context(precision=3 * (span + _SPARE_BITS)):
        shake = np.frompyfunc(lambda cell: cell + noise * gmpy2.mpfr(generator.random()), 1, 1)
        first, second = map(np.frompyfunc(gmpy2.mpq, 1, 1), optimal_mixes(shake(payoffs)))
    return first, second


def _first_tableau(payoffs: Array, row: int, column: int) -> Array:
    """State the basic variables, then the value, where `column` is played and `row` is best.

    The last column holds their levels, and the others their rates in each resting variable.
    """
    lines = np.vstack([payoffs[row] - payoffs, payoffs[row]])
    tableau = np.ascontiguousarray(np.hstack([lines - lines[:, [column]], lines[:, [column]]]))
    tableau[:, column] += 1
    tableau[row] -= 1
    tableau[row, column] *= 0
    tableau[row, -1] *= -1
    return tableau


def _steepest_edge(tableau: Array) -> tuple[int, int] | None:
    """Choose the pivot that lowers the value fastest, or None if there is none."""
    columns = np.flatnonzero(tableau[-1, :-1] < 0)
    if not len(columns):
        return None
    # Floats are quicker to read whole than to pick from, and wider numbers are slow to round.
    before, after = (columns, slice(None)) if tableau.dtype != float else (slice(None), columns)
    rates = tableau[:, before].astype(float, copy=False)
    slopes = rates[-1] / np.sqrt(1 + np.einsum("ij,ij->j", rates[:-1], rates[:-1]))
    column = int(columns[slopes[after].argmin()])
    rows = np.flatnonzero(tableau[:-1, column] < 0)
    if not len(rows):
        return None
    return int(rows[(tableau[rows, -1] / tableau[rows, column]).argmax()]), column


def _pivot(tableau: Array, row: int, column: int) -> None:
    pivot = tableau[row, column]
    factors, line = tableau[:, column] / pivot, tableau[row].copy()
    if tableau.dtype == float:
        with importing():
            from scipy.linalg.blas import dger

        dger(-1.0, line, factors, a=tableau.T, overwrite_a=True)
    else:
        tableau -= np.multiply.outer(factors, line)
    tableau[:, column], tableau[row] = factors, -line / pivot
    tableau[row, column] = 1 / pivot
