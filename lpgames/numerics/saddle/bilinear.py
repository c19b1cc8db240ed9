"""A two-player constant-sum game as a bilinear form over the players' plans."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lpgames.core.arrays import Array, Floats
from lpgames.core.exact import Rational, rational
from lpgames.numerics.saddle.sequences import Sequences, sparse_matrix

Entries = dict[tuple[int, int], Rational]

_CAPS = (1e6, 1e3)


@dataclass(frozen=True)
class Bilinear:
    """The first player's payoff ``x' A y``. A table's row and column 0 are the empty sequences.

    Attributes
    ----------
    matrix
        ``A`` in floats: dense for a table, and sparse for a tree.
    exact_entries
        Gives the nonzero entries of ``A`` exactly, by row and column.
    scale, offset
        What 1 in ``A`` is worth in the game's unit, and what was taken off every payoff first.
    """

    players: tuple[Sequences, Sequences]
    matrix: Any
    exact_entries: Callable[[], Entries]
    scale: float
    offset: float = 0.0

    @property
    def is_table(self) -> bool:
        return isinstance(self.matrix, np.ndarray)


def without_huge_entries(game: Bilinear) -> Iterator[Bilinear]:
    """List games without huge entries that may share an equilibrium with this one."""
    from scipy.sparse import coo_array

    sparse = coo_array(game.matrix)
    entries, (rows, columns) = sparse.data, sparse.coords
    largest = abs(entries).max(initial=0)
    caps = [cap for cap in _CAPS if largest > cap]

    def variant(entries: Floats, rows: Array = rows, columns: Array = columns) -> Bilinear:
        matrix = sparse_matrix(entries, (rows, columns), game.matrix.shape)
        shown = matrix.toarray() if game.is_table else matrix
        return Bilinear(game.players, shown, partial(_entries, matrix), game.scale)

    # A huge entry that good play avoids still deters when it is cut down to size.
    yield from (variant(entries.clip(-cap, cap)) for cap in caps)
    if caps:
        # A blunder then looks affordable where the opponent never leads, unless it bears a fine.
        fined = np.unique(rows[entries < -caps[-1]]), np.unique(columns[entries > caps[-1]])
        fines = np.repeat([-1.0, 1.0], list(map(len, fined)))
        yield variant(
            np.r_[entries.clip(-caps[-1], caps[-1]), fines],
            np.r_[rows, fined[0], 0 * fined[1]],
            np.r_[columns, 0 * fined[0], fined[1]],
        )
    # Where good play cannot avoid such entries, they set the scale.
    yield from (variant(entries * (cap / largest)) for cap in caps)


def _entries(matrix: Any) -> Entries:
    cells = matrix.todok().items()
    return {(int(row), int(column)): rational(entry) for (row, column), entry in cells if entry}
