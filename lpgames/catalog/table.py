"""A game given by its payoff table."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np

from lpgames.catalog.doubts import players_come_first, refuse_slashed_pairs
from lpgames.core.arrays import Array, Floats
from lpgames.core.numbers import as_fraction
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Simultaneous, Terminal

LARGEST_PAYOFF = 1e300
MOST_TABLE_PLAYERS = 30
"""A player is an axis, and NumPy multiplies arrays of at most 32."""

Labels: TypeAlias = tuple[tuple[str, ...], ...]

_ARRAYS = (np.ndarray, np.matrix)


@dataclass(frozen=True, eq=False)
class TableGame:
    """Every player picks one strategy, all at once.

    Parameters
    ----------
    payoffs
        ``payoffs[player, choice_1, choice_2, ...]``, as floats or as `Fraction` objects. A float
        stands for the decimal that it prints as.
    labels
        Each player's strategy names, all different.

    Examples
    --------
    >>> game = as_table([[3, -1], [-2, 1]])
    >>> game.turn(game.play(game.start(), ("1", "2")))
    Terminal(payoffs=(Fraction(-1, 1), Fraction(1, 1)))
    """

    payoffs: Array = field(repr=False)
    labels: tuple[tuple[str, ...], ...] = field(repr=False)
    title: str = ""
    player_names: tuple[str, ...] = field(default=(), repr=False)

    traits: ClassVar[Traits] = Traits(
        hidden=False,
        simultaneous=True,
        cyclic=False,
        perfect_recall=True,
        table=True,
        explicit=True,
    )

    def __post_init__(self) -> None:
        if self.payoffs.shape != (self.players, *map(len, self.labels)):
            raise InputError(f"Payoffs of shape {self.payoffs.shape} do not fit the labels.")
        if not self.payoffs.size:
            raise InputError("The table is empty. Each player needs at least one strategy.")
        for player, names in enumerate(self.labels, 1):
            name, count = Counter(names).most_common(1)[0]
            if count > 1:
                raise InputError(f"Player {player} has {count} strategies named {name!r}.")
        try:
            sizes = abs(self.floats)
        except OverflowError:
            sizes = abs(self.payoffs)
        bad = np.argwhere(~(sizes <= LARGEST_PAYOFF))
        if len(bad):
            cell = ", ".join(names[i] for names, i in zip(self.labels, bad[0][1:], strict=True))
            raise InputError(
                f"The payoff at ({cell}) is missing, not a number or beyond {LARGEST_PAYOFF:g}."
            )

    @property
    def players(self) -> int:
        return len(self.labels)

    @cached_property
    def floats(self) -> Floats:
        """The payoffs, rounded to floats."""
        return np.asarray(self.payoffs, dtype=np.float64)

    @cached_property
    def fractions(self) -> Array:
        """The payoffs, as `Fraction` objects."""
        return _to_fractions(self.payoffs)

    @cached_property
    def constant_sum(self) -> Fraction | None:
        """What the payoffs add up to in every cell, or None if that varies."""
        if self.players == 2 and np.array_equal(self.payoffs[0], -self.payoffs[1]):
            return Fraction(0)
        # Floats rule most tables out, and fractions take seconds on a large one.
        if np.ptp(self.floats.sum(axis=0)) > 1e-12 * abs(self.floats).max() + 1e-300:
            return None
        totals = self.fractions.sum(axis=0).ravel()
        return Fraction(totals[0]) if (totals == totals[0]).all() else None

    @cached_property
    def _positions(self) -> list[dict[str, int]]:
        return [{name: index for index, name in enumerate(names)} for names in self.labels]

    def start(self) -> tuple[int, ...]:
        return ()

    def turn(self, state: tuple[int, ...]) -> Simultaneous | Terminal:
        if not state:
            return Simultaneous(self.labels)
        return Terminal(tuple(as_fraction(own[state]) for own in self.payoffs))

    def play(self, state: tuple[int, ...], action: Sequence[str]) -> tuple[int, ...]:
        return tuple(own[name] for own, name in zip(self._positions, action, strict=True))

    def state_name(self, state: tuple[int, ...]) -> str:
        names = (own[index] for own, index in zip(self.labels, state, strict=False))
        return "/".join(names) or "start"


def numbered(count: int) -> tuple[str, ...]:
    """Name unlabelled strategies 1, 2, ..."""
    return tuple(str(number) for number in range(1, count + 1))


def as_table(table: Any, layout: str | None = None) -> TableGame:
    """Make a game from nested lists, arrays, DataFrames, or a game of Nashpy's or QuantEcon's.

    A cell is the row player's payoff in a zero-sum game, or a tuple with a payoff for each player.
    A tuple of matrices, or a list of arrays, is one array a player. `layout` is ``pairs`` or
    ``matrices``, where that is in doubt.

    >>> as_table(([[3, 0], [5, 1]], [[3, 5], [0, 1]])).floats[:, 0, 1]
    array([0., 5.])
    """
    if hasattr(table, "payoff_matrices"):
        table, layout = table.payoff_matrices, "matrices"
    elif hasattr(table, "payoff_profile_array"):
        table, layout = table.payoff_profile_array, "pairs"
    labels = None
    if is_frame(table):
        table, labels, layout = table.to_numpy(), frame_labels(table), "pairs"
    elif isinstance(table, list | tuple) and any(map(is_frame, table)):
        labels = frame_labels(next(filter(is_frame, table)))
        table = [
            aligned(own.to_numpy(), frame_labels(own), labels) if is_frame(own) else own
            for own in table
        ]
        layout = "matrices"
    plain = isinstance(table, np.ndarray) and table.dtype.kind in "biuf"
    cells = np.asarray(table) if plain and not np.ma.is_masked(table) else _object_cells(table)
    if cells.ndim == 2:
        if cells.dtype == object and layout is None:
            refuse_slashed_pairs(cell if isinstance(cell, str) else "" for cell in cells.flat)
        payoffs = np.stack([own := _numbers(cells), -own])
    elif players_come_first(cells.shape, **_hints(table, cells.ndim, layout)):
        payoffs = _numbers(cells)
    else:
        payoffs = np.moveaxis(_numbers(cells), -1, 0)
    return TableGame(payoffs, labels or tuple(map(numbered, payoffs.shape[1:])))


def is_plain_count(axis: Any) -> bool:
    """Tell whether a DataFrame's axis is pandas' default, 0, 1, 2, ..."""
    return bool(axis.dtype.kind in "iu" and np.array_equal(axis, np.arange(len(axis))))


def frame_labels(frame: Any) -> Labels:
    """Give a DataFrame's row and column labels."""
    return tuple(
        numbered(len(axis)) if is_plain_count(axis) else tuple(map(str, axis))
        for axis in frame.axes
    )


def aligned(matrix: Array, labels: Labels, wanted: Labels) -> Array:
    """Put the second player's matrix in the first one's order, turning it if its labels are."""
    if list(map(sorted, labels)) != list(map(sorted, wanted)):
        matrix, labels = matrix.T, labels[::-1]
    if list(map(sorted, labels)) != list(map(sorted, wanted)):
        raise InputError("The players' matrices must have the same size and the same labels.")
    places = [{name: place for place, name in enumerate(own)} for own in labels]
    return matrix[
        np.ix_(*([own[n] for n in names] for own, names in zip(places, wanted, strict=True)))
    ]


def is_frame(table: object) -> bool:
    """Tell whether this is a DataFrame, without importing pandas."""
    pandas = sys.modules.get("pandas")  # Nobody holds a DataFrame before pandas is imported.
    return pandas is not None and isinstance(table, pandas.DataFrame)


def _hints(table: Any, depth: int, layout: str | None) -> dict[str, bool]:
    """Say what speaks for one array a player, and what for a tuple in each cell."""
    if layout in ("matrices", "pairs") or depth < 3:
        return {"matrices": layout == "matrices", "pairs": layout == "pairs"}
    listed = isinstance(table, list | tuple)
    arrays = listed and all(isinstance(own, np.ndarray) and own.ndim > 1 for own in table)
    cell = table
    for _ in range(depth - 1):
        cell = next(iter(cell))
    return {"matrices": isinstance(table, tuple) or arrays, "pairs": isinstance(cell, tuple)}


def _numbers(cells: Array) -> Array:
    """Give floats where they lose nothing, and otherwise fractions."""
    if cells.dtype in (np.float16, np.float32):
        cells = cells.astype(str).astype(float)  # The decimals that they print as.
    kinds = set(map(type, cells.flat)) if cells.dtype == object else {cells.dtype.type}
    floating = all(issubclass(kind, float | np.floating) for kind in kinds)
    whole_or_float = all(
        issubclass(kind, int | float | np.integer | np.floating | np.bool_) for kind in kinds
    )
    with np.errstate(invalid="ignore"):
        lossless = floating or (
            whole_or_float and not ((cells >= 2**53) | (cells <= -(2**53))).any()
        )
    return cells.astype(np.float64) if lossless else _checked_fractions(cells)


def _object_cells(table: Any) -> Array:
    arrays = isinstance(table, list | tuple) and all(type(own) in _ARRAYS for own in table)
    if arrays and table:
        if len(shapes := dict.fromkeys(own.shape for own in table)) > 1 and table[0].ndim > 1:
            raise InputError(
                "The players' arrays must all have one shape, with player 1's strategies as the "
                f"rows, but they have {' and '.join(map(str, shapes))}."
            )
        if len({(own.shape, own.dtype) for own in table}) == 1 and table[0].dtype.kind in "biuf":
            return np.array(table)
    try:
        rows = [_cells_of(row) for row in table]
    except TypeError:
        raise InputError(f"Expected a game or rows of payoffs, found {table!r:.60}.") from None
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(f"Row {number} has {len(row)} cells, but row 1 has {len(rows[0])}.")
    try:
        return np.array(rows, dtype=object)
    except ValueError:
        raise InputError("The players' arrays must all have one shape.") from None


def _cells_of(row: Any) -> list[Any]:
    if isinstance(row, str | bytes | Mapping | Set):
        raise TypeError("These iterate, but not over payoffs in order.")
    return list(np.asarray(row) if isinstance(row, np.matrix) else row)


def _checked_fractions(cells: Array) -> Array:
    exact = np.empty(cells.shape, dtype=object)
    for place, cell in np.ndenumerate(cells):
        try:
            exact[place] = as_fraction(cell)
        except InputError as error:
            raise InputError(f"Row {place[0] + 1}, column {place[1] + 1}: {error}.") from None
    return exact


def _to_fractions(cells: Array) -> Array:
    if cells.dtype == object:
        return np.asarray(np.frompyfunc(as_fraction, 1, 1)(cells))
    distinct, places = np.unique(cells, return_inverse=True)
    exact = np.array([as_fraction(cell) for cell in distinct.tolist()], dtype=object)
    return exact[places].reshape(cells.shape)
