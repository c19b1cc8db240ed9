"""Payoff tables as CSV: the row player's payoffs, or a pair of payoffs in each cell."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from lpgames.catalog.table import TableGame, numbered
from lpgames.core.arrays import Array
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.output import unescape_label
from lpgames.core.progress import log
from lpgames.errors import InputError
from lpgames.formats.sheet_numbers import NumberReader
from lpgames.formats.sheets import Sheet
from lpgames.formats.table_layout import BARE_PAIR, Layout, find_layout, pair_in
from lpgames.formats.text import counted, excerpt

_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:e-[0-9]{2})?")
_DIGITS_IN_A_FLOAT = 15


def read_table(sheet: Sheet, *, labels: bool | None = None) -> TableGame:
    """Read a two-player table exactly.

    >>> read_table(Sheet("bids.csv", ";1;2\\n1;0,5;-1\\n2;1;0\\n")).floats[0].tolist()
    [[0.5, -1.0], [1.0, 0.0]]
    """
    layout = find_layout(sheet, labels)
    payoffs = _payoffs(sheet, layout)
    rows, columns = payoffs.shape[1:]
    row_names, column_names = numbered(rows), numbered(columns)
    if layout.row_labels:
        row_names = _names(sheet, layout.row_labels, [line for line, _ in layout.rows])
    if layout.header:
        column_names = _names(sheet, layout.header[1], [layout.header[0]] * columns)
    log.info("Read %s: a %s x %s table%s.", sheet.path, f"{rows:,}", f"{columns:,}", _parts(layout))
    return TableGame(payoffs, (row_names, column_names))


def _parts(layout: Layout) -> str:
    found = {"a header row": layout.header, "a label column": layout.row_labels}
    labels = " and ".join(part for part, present in found.items() if present) or "no labels"
    titles = f", below {counted(layout.titles, 'title line')}" if layout.titles else ""
    return f" with {labels}{titles}"


def _names(sheet: Sheet, cells: Sequence[str], lines: Sequence[int]) -> tuple[str, ...]:
    names = tuple(map(unescape_label, cells))
    seen: Counter[str] = Counter()
    for name, line in zip(names, lines, strict=True):
        seen[name] += 1
        if not name:
            raise sheet.error(line, "expected a strategy's name, found an empty cell")
        if seen[name] > 1:
            raise sheet.error(line, f"expected different names, found {excerpt(name)} twice")
    return names


def _cells(layout: Layout) -> Iterator[str]:
    return (cell for _, cells in layout.rows for cell in cells)


def _halves(layout: Layout) -> Iterator[str]:
    return (half for cell in _cells(layout) for half in pair_in(cell) or [])


def _payoffs(sheet: Sheet, layout: Layout) -> Array:
    if all(map(BARE_PAIR.fullmatch, _cells(layout))):
        first = excerpt(next(_cells(layout)))
        if layout.delimiter != ";":
            raise sheet.error(
                layout.rows[0][0],
                f"{first} may be two payoffs or one number. "
                "Put a pair in parentheses, or write numbers with a decimal point",
            )
        log.info("Taking %s as one number. A pair of payoffs goes in parentheses.", first)
    paired = pair_in(next(_cells(layout))) is not None
    numbers = NumberReader(partial(_halves if paired else _cells, layout), layout.delimiter)
    payoffs: list[Number] = []
    for line, cells in layout.rows:
        for column, cell in enumerate(cells, 1):
            try:
                if paired:
                    payoffs += [_number(part, numbers) for part in _pair(cell)]
                else:
                    payoffs.append(_number(cell, numbers))
            except InputError as error:
                raise sheet.error(line, f"payoff {column}: {error}") from None
    flat = _array(payoffs)
    if paired:
        return np.moveaxis(flat.reshape(len(layout.rows), -1, 2), 2, 0)
    return np.stack([flat, -flat]).reshape(2, len(layout.rows), -1)


def _pair(cell: str) -> list[str]:
    parts = pair_in(cell)
    if parts is None or len(parts) != 2:
        raise InputError(f"expected a pair of payoffs such as (3, 2), found {excerpt(cell)}")
    return parts


def _number(cell: str, numbers: NumberReader) -> Number:
    """Read a payoff. A float is far faster, and serves where it prints as the same number."""
    if _PLAIN.fullmatch(cell) and (cell[-4:-3] != "." or numbers.point_is_decimal):
        number = float(cell)
        if len(cell) <= _DIGITS_IN_A_FLOAT or repr(number) == cell:
            return number
    return numbers.read(cell)


def _array(payoffs: list[Number]) -> Array:
    if all(type(payoff) is float for payoff in payoffs):
        return np.array(payoffs)
    return np.fromiter(map(as_fraction, payoffs), dtype=object)
