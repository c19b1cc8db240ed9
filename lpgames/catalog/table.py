"""A game given by its payoff table."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from lpgames.core.arrays import Array, Floats
from lpgames.core.numbers import as_fraction
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Simultaneous, Terminal

LARGEST_PAYOFF = 1e300
MOST_TABLE_PLAYERS = 30
"""A player is an axis, and NumPy multiplies arrays of at most 32."""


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


def as_table(table: Any) -> TableGame:
    """Make a two-player game from nested lists, an array or a DataFrame.

    A cell is the row player's payoff in a zero-sum game, or else a pair of payoffs.
    """
    # Nobody holds a DataFrame before pandas is imported, and importing it is slow.
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(table, pandas.DataFrame):
        labels = tuple(
            numbered(len(axis))
            if axis.equals(pandas.RangeIndex(len(axis)))
            else tuple(map(str, axis))
            for axis in table.axes
        )
        return TableGame(_payoff_array(table.to_numpy()), labels)
    payoffs = _payoff_array(table)
    return TableGame(payoffs, tuple(map(numbered, payoffs.shape[1:])))


def _payoff_array(table: Any) -> Array:
    if isinstance(table, np.ndarray) and table.dtype.kind in "biuf" and not np.ma.is_masked(table):
        cells = np.asarray(table)
        if cells.dtype in (np.float16, np.float32):
            cells = cells.astype(str).astype(float)  # The decimals that they print as.
    else:
        cells = _object_cells(table)
    if cells.ndim != 2 and cells.shape[2:] != (2,):
        raise InputError(
            f"Expected rows of payoffs, or of payoff pairs, but the table has shape {cells.shape}."
        )
    kinds = set(map(type, cells.flat)) if cells.dtype == object else {cells.dtype.type}
    floating = all(issubclass(kind, float | np.floating) for kind in kinds)
    whole_or_float = all(
        issubclass(kind, int | float | np.integer | np.floating | np.bool_) for kind in kinds
    )
    with np.errstate(invalid="ignore"):
        lossless = floating or (
            whole_or_float and not ((cells >= 2**53) | (cells <= -(2**53))).any()
        )
    cells = cells.astype(np.float64) if lossless else _checked_fractions(cells)
    return np.stack([cells, -cells]) if cells.ndim == 2 else np.moveaxis(cells, 2, 0)


def _object_cells(table: Any) -> Array:
    try:
        rows = [_cells_of(row) for row in table]
    except TypeError:
        raise InputError(f"Expected a game or rows of payoffs, found {table!r:.60}.") from None
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(f"Row {number} has {len(row)} cells, but row 1 has {len(rows[0])}.")
    return np.array(rows, dtype=object)


def _cells_of(row: Any) -> list[Any]:
    if isinstance(row, str | bytes | Mapping | Set):
        raise TypeError("These iterate, but not over payoffs in order.")
    return list(row)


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
