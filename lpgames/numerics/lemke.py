"""Lemke's algorithm for a linear complementarity problem.

It looks for ``z >= 0`` with ``w = q + M z >= 0`` and ``z[i] * w[i] == 0`` for every `i`. It adds
``cover * z0`` to the right side, starts where `z0` is so large that ``z = 0`` will do, and pivots
along the one path of solutions until `z0` is gone. The lexicographic rule breaks ties, so that
the path cannot cycle however degenerate the problem is.

The same code runs on floats, where its answer is a guess, and on rationals, where it is a proof.
"""

from collections.abc import Iterator

import numpy as np

from lpgames.core.arrays import Array, Ints

_SMALLEST_PIVOT = 1e-9
_TIE = 1e-10
_NOISE = 1e-13
# Work is counted in entries updated. These put other costs in that unit.
_COST_OF_INDEXING = 30
_FLOAT_OVERHEAD = 200_000


class Path:
    """A tableau that gives each basic variable in terms of the others.

    Variables ``0..n-1`` are `w`, ``n..2n-1`` are `z`, and ``2n`` is `z0`.

    Parameters
    ----------
    tableau
        The columns of `M`, then the cover, `q`, and a positive perturbation of `q` that settles
        most ties at once. It is overwritten, and must be in C order. `q` may be negative only
        where the cover is positive.

    Examples
    --------
    >>> path = Path(np.array([[2.0, 1, 1, -5, 1], [1, 2, 1, -6, 2]]))
    >>> path.follow(10**6), path.active().tolist()
    (True, [0, 1])
    """

    def __init__(self, tableau: Array) -> None:
        self.work = 0
        self._tableau = tableau
        self._size = size = len(tableau)
        self._exact = tableau.dtype == object
        self._basic = np.arange(size)
        self._column = {size + place: place for place in range(size + 1)}

    def follow(self, budget: int) -> bool:
        """Pivot to the path's end. Give False if `budget` runs out or rounding loses the way."""
        size, tableau = self._size, self._tableau
        if (tableau[:, -2] >= (0 if self._exact else -_NOISE)).all():
            return True
        entering = artificial = 2 * size
        row = self._first_to_block(tableau[:, size])
        while row is not None and self.work < budget:
            leaving = int(self._basic[row])
            self._pivot(row, entering)
            if leaving == artificial:
                return True
            entering = (leaving + size) % artificial
            row = self._first_to_block(-tableau[:, self._column[entering]])
        return False

    def active(self) -> Ints:
        """List the places where `z` is basic, and so `w` is zero."""
        return np.sort(self._basic[self._basic >= self._size]) - self._size

    def _first_to_block(self, rates: Array) -> int | None:
        rows = np.flatnonzero(rates > (0 if self._exact else _SMALLEST_PIVOT))
        if not len(rows):
            return None
        for level, column in enumerate(self._lexicographic_columns()):
            ratios = column[rows] / rates[rows]
            least = ratios.min()
            rows = rows[ratios <= (least if self._exact else least + _TIE * (1 + abs(least)))]
            finishing = rows[self._basic[rows] == 2 * self._size]
            if level == 0 and len(finishing):
                return int(finishing[0])
            if len(rows) <= 1:
                break
        return int(rows[0]) if len(rows) else None

    def _lexicographic_columns(self) -> Iterator[Array]:
        yield self._tableau[:, -2]
        yield self._tableau[:, -1]
        for slack in range(self._size):
            if slack in self._column:
                yield -self._tableau[:, self._column[slack]]
            else:
                yield (self._basic == slack).astype(int).astype(self._tableau.dtype)

    def _pivot(self, row: int, entering: int) -> None:
        tableau = self._tableau
        place = self._column.pop(entering)
        self._column[int(self._basic[row])] = place
        self._basic[row] = entering
        column, pivot = tableau[:, place].copy(), tableau[row, place]
        solved = -tableau[row] / pivot
        solved[place] = 1 / pivot
        tableau[:, place] = 0
        self._add_outer_product(column, solved)
        tableau[row] = solved

    def _add_outer_product(self, column: Array, row: Array) -> None:
        rows, places = self._nonzero(column), self._nonzero(row)
        work = len(rows) * len(places)
        if self._exact:
            work *= 1 + row[places[0]].denominator.bit_length() // 64
        elif (work := work * _COST_OF_INDEXING) > self._tableau.size:
            from scipy.linalg.blas import dger

            dger(1.0, row, column, a=self._tableau.T, overwrite_a=True)
            self.work += self._tableau.size + _FLOAT_OVERHEAD
            return
        self._tableau[np.ix_(rows, places)] += np.outer(column[rows], row[places])
        self.work += work + (self._size if self._exact else _FLOAT_OVERHEAD)

    def _nonzero(self, line: Array) -> Ints:
        return np.flatnonzero(line if self._exact else abs(line) > _NOISE)
