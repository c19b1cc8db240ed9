"""A large dense payoff table, by Mehrotra's predictor-corrector interior point.

With mixes ``x`` and ``y``, the conditions are ``A' x = v + s`` and ``A y = w - t``, where the
slacks are 0 or more and ``x t = y s = 0``. Each step factors ``T / X + A (Y / S) A'`` once. Near
the end the strategies in play show, and one linear system on them gives the vertex.

All products go through scipy's BLAS: numpy's has its own threads, which would compete with them.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.linalg import blas, lapack

from lpgames.core import progress
from lpgames.core.arrays import Array, Bools, Floats

_MOST_STEPS = 60
_SINGLE_PRECISION_GAP = 1e-5
"""Above this gap, factors in single precision steer well enough, in half the time."""
_VERTEX_GAP = 1e-6
_FINAL_GAP = 1e-12
_ROUTINES: dict[str, tuple[Callable[..., Any], ...]] = {
    "float32": (blas.ssyrk, lapack.spotrf, lapack.spotrs),
    "float64": (blas.dsyrk, lapack.dpotrf, lapack.dpotrs),
}


def interior_mixes(payoffs: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Give candidates for the optimal mixes of a table whose usual entry is near 1.

    >>> [mix.round(9).tolist() for mix in next(interior_mixes(np.array([[3.0, 0], [0, 1]])))]
    [[0.25, 0.75], [0.25, 0.75]]
    """
    if len(payoffs) > payoffs.shape[1]:
        yield from ((x, y) for y, x in interior_mixes(-payoffs.T))
        return
    table = np.asfortranarray(payoffs)
    (rows, columns), single = table.shape, np.clip(table, -1e15, 1e15).astype(np.float32)
    mixes = np.repeat([1 / rows, 1 / columns], [rows, columns])
    earned = _earnings(table, mixes)
    margin = np.ptp(earned[:rows]) + np.ptp(earned[rows:]) or 1.0
    levels = np.array([earned[:rows].max(), earned[rows:].max()]) + margin / 2
    slacks = np.repeat(levels, [rows, columns]) - earned
    with progress.task("Interior-point steps") as advance:
        for _ in range(_MOST_STEPS):
            if (gap := blas.ddot(mixes, slacks)) < _FINAL_GAP:
                break
            if gap < _VERTEX_GAP and (vertex := _vertex(table, mixes > slacks)):
                yield vertex
            with np.errstate(all="ignore"):
                rough = gap > _SINGLE_PRECISION_GAP and _solver(single, mixes / slacks)
                if not (solve := rough or _solver(table, mixes / slacks)):
                    break
                mixes, slacks, levels = _step(table, solve, mixes, slacks, levels)
            advance(1)
    for kept in (np.where(mixes > slacks, mixes, 0), mixes):
        if kept[:rows].sum() > 0 and kept[rows:].sum() > 0:
            yield kept[:rows] / kept[:rows].sum(), kept[rows:] / kept[rows:].sum()


def _earnings(table: Floats, mixes: Floats) -> Floats:
    """Give what each row, and then each column, earns for its own player."""
    x, y = np.split(mixes, [len(table)])
    return np.concatenate([blas.dgemv(1, table, y), blas.dgemv(-1, table, x, trans=1)])


def _solver(table: Array, ratios: Floats) -> Callable[[Floats], Floats] | None:
    """Factor the normal equations in the precision of `table`. Give None if rounding forbids."""
    syrk, potrf, potrs = _ROUTINES[table.dtype.name]
    rows = len(table)
    normal = syrk(1, table * np.sqrt(ratios[rows:]).astype(table.dtype), lower=1)
    normal[np.diag_indices(rows)] += 1 / ratios[:rows]
    factor, failed = potrf(normal, lower=1, overwrite_a=1, clean=0)
    return None if failed else lambda side: potrs(factor, side, lower=1)[0].astype(float)


def _step(
    table: Floats, solve: Callable[[Floats], Floats], mixes: Floats, slacks: Floats, levels: Floats
) -> tuple[Floats, Floats, Floats]:
    """Take one step. `levels` are what each player's best strategy earns."""
    rows, sizes = len(table), table.shape
    ratios = mixes[rows:] / slacks[rows:]

    def moved(pull: Floats) -> Floats:
        """Solve ``(slacks / mixes) d - earnings(d) = pull``."""
        x = solve(pull[:rows] + blas.dgemv(1, table, ratios * pull[rows:]))
        return np.concatenate([x, ratios * (pull[rows:] - blas.dgemv(1, table, x, trans=1))])

    def sums(vector: Floats) -> Floats:
        return np.add.reduceat(vector, [0, rows])

    by_level = [moved(np.repeat(unit, sizes)) for unit in np.eye(2)]
    (a, c), (b, d) = map(sums, by_level)
    unmet = _earnings(table, mixes) + slacks - np.repeat(levels, sizes)

    def direction(products: Floats) -> tuple[Floats, Floats, Floats, float]:
        change = moved(products / mixes - slacks + unmet)
        first, second = sums(mixes + change) - 1
        rises = np.array([d * first - b * second, a * second - c * first]) / (a * d - b * c)
        change -= rises[0] * by_level[0] + rises[1] * by_level[1]
        loosening = (products - slacks * change) / mixes - slacks
        steepest = max(1, (-change / mixes).max(), (-loosening / slacks).max())
        return change, loosening, rises, 1 / steepest

    change, loosening, _, length = direction(np.zeros(len(mixes)))
    mean = (mixes * slacks).mean()
    reached = ((mixes + length * change) * (slacks + length * loosening)).mean()
    change, loosening, rises, length = direction(reached**3 / mean**2 - change * loosening)
    length *= 0.995
    return mixes + length * change, slacks + length * loosening, levels + length * rises


def _vertex(table: Floats, played: Bools) -> tuple[Floats, Floats] | None:
    """Give the mixes that equalise the strategies in play, if they are an equilibrium."""
    rows, columns = np.split(played, [len(table)])
    if not 0 < (size := int(rows.sum())) == columns.sum():
        return None
    system = np.ones((size + 1, size + 1))
    system[:-1, :-1], system[-1, -1] = table[np.ix_(rows, columns)], 0
    factors, swaps, singular = lapack.dgetrf(system)
    side, mixes = np.eye(1, size + 1, size)[0], np.zeros(len(played))
    mixes[played] = np.concatenate(
        [lapack.dgetrs(factors, swaps, side, trans=t)[0][:-1] for t in (1, 0)]
    )
    if singular or not mixes.min() >= 0:
        return None
    gap = np.maximum.reduceat(_earnings(table, mixes), [0, len(table)]).sum()
    return (mixes[: len(table)], mixes[len(table) :]) if gap < 100 * _FINAL_GAP else None
