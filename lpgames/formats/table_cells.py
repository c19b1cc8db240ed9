"""The cells of a payoff table: one number, or a pair of payoffs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from lpgames.catalog.doubts import PAIRS, ZERO_SUM, DoubtError, refuse_slashed_pairs
from lpgames.core.arrays import Array, Floats
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.progress import log
from lpgames.errors import InputError
from lpgames.formats.sheet_numbers import NumberReader, is_numeral
from lpgames.formats.sheets import Row, Sheet
from lpgames.formats.text import excerpt

BARE_PAIR = re.compile(r"-?\d+,-?(?:0|[1-9]\d*)")
"""Two payoffs without their parentheses, or one number with a decimal comma."""

LARGE_TABLE = 100_000
"""Above this many cells, a decimal with more digits than a float holds is read as that float."""

_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:e-[0-9]{2})?")
_PLAIN_PAIRS = re.compile(r"(?:\([^(),|]++,[^(),|]++\)\|?)++")
_NUMPY_SCALAR = re.compile(r"np\.(?:int|float)\d\d?\(([^()]*+)\)")  # As a tuple prints them.
_DIGITS_IN_A_FLOAT = 15
_LONGEST_PRINTED_FLOAT = 26  # As numpy.savetxt writes it.


def pair_in(cell: str) -> list[str] | None:
    """Split a cell that can only be a pair of payoffs.

    >>> pair_in("(3,2)"), pair_in("(0,5; 2)"), pair_in("3, 2"), pair_in("3,2")
    (['3', '2'], ['0,5', '2'], ['3', '2'], None)
    """
    bracketed = cell.startswith("(") and cell.endswith(")") and not is_numeral(cell)
    separator = next((mark for mark in (";", ", ") if mark in cell), "," * bracketed)
    if not separator:
        return None
    inside = _NUMPY_SCALAR.sub(r"\1", cell[1:-1]) if bracketed else cell
    parts = [part.strip() for part in inside.split(separator)]
    return parts if bracketed or (len(parts) == 2 and all(map(is_numeral, parts))) else None


def is_payoff(cell: str) -> bool:
    """Tell whether a cell is meant as a number or a pair, even a bad one."""
    return any(map(is_numeral, pair_in(cell) or [cell])) or bool(BARE_PAIR.fullmatch(cell))


def is_label(cell: str) -> bool:
    """Tell whether a cell can only be a name."""
    return bool(cell) and not is_payoff(cell)


def read_payoffs(sheet: Sheet, rows: Sequence[Row], delimiter: str, layout: str | None) -> Array:
    """Give ``payoffs[player, row, column]``, with one player where each cell is one number."""
    paired = layout == "pairs" or any(map(pair_in, rows[0][1][:1]))
    if not paired and layout is None:
        paired = _settle_bare_cells(rows, delimiter)
    flat = _in_bulk(rows, delimiter, paired)
    if flat is None:
        flat = _one_by_one(sheet, rows, delimiter, paired)
    return np.moveaxis(flat.reshape(len(rows), -1, 1 + paired), 2, 0)


def exact_array(numbers: list[Number]) -> Array:
    """Hold numbers as floats if they all are floats, and otherwise as fractions."""
    if all(type(number) is float for number in numbers):
        return np.array(numbers)
    return np.fromiter(map(as_fraction, numbers), dtype=object)


def read_number(cell: str, numbers: NumberReader) -> Number:
    """Read a payoff. A float is far faster, and serves where it prints as the same number."""
    if _PLAIN.fullmatch(cell) and (cell[-4:-3] != "." or numbers.point_is_decimal):
        number = float(cell)
        if len(cell) <= _DIGITS_IN_A_FLOAT or repr(number) == cell:
            return number
    return numbers.read(cell)


def _cells(rows: Sequence[Row]) -> Iterator[str]:
    return (cell for _, cells in rows for cell in cells)


def _halves(rows: Sequence[Row]) -> Iterator[str]:
    return (half for cell in _cells(rows) for half in _split(cell))


def _split(cell: str) -> list[str]:
    return pair_in(cell) or cell.split("," if "," in cell else "/")


def _settle_bare_cells(rows: Sequence[Row], delimiter: str) -> bool:
    """Tell whether cells like 3,2 are pairs, as they are beside cells like 3, 2."""
    refuse_slashed_pairs(_cells(rows))
    if not all(BARE_PAIR.fullmatch(cell) or pair_in(cell) for cell in _cells(rows)):
        return False
    if any(map(pair_in, _cells(rows))):
        return True
    first = excerpt(rows[0][1][0])
    if delimiter != ";":
        raise DoubtError(f"{first} may be two payoffs or one number", PAIRS, ZERO_SUM, row=0)
    log.info("Taking %s as one number. A pair of payoffs goes in parentheses.", first)
    return False


def _in_bulk(rows: Sequence[Row], delimiter: str, paired: bool) -> Floats | None:
    """Read a large table of plain decimals with NumPy. Give None for any other."""
    size = len(rows) * len(rows[0][1])
    longest = (_LONGEST_PRINTED_FLOAT + 2 * paired) * (1 + paired)
    if size <= LARGE_TABLE or any(max(map(len, cells)) > longest for _, cells in rows):
        return None
    lines = ["|".join(cells) for _, cells in rows]
    if delimiter == ";":
        if paired or any("." in line for line in lines):
            return None
        lines = [line.replace(",", ".") for line in lines]
    elif paired:
        if not all(map(_PLAIN_PAIRS.fullmatch, lines)):
            return None
        lines = [line.replace("(", "").replace(")", "").replace(",", "|") for line in lines]
    with suppress(ValueError):
        numbers = np.loadtxt(lines, delimiter="|", comments=None)
        if numbers.size == size * (1 + paired) and abs(numbers).max() < 10**_DIGITS_IN_A_FLOAT:
            return numbers
    return None


def _one_by_one(sheet: Sheet, rows: Sequence[Row], delimiter: str, paired: bool) -> Array:
    numbers = NumberReader(partial(_halves if paired else _cells, rows), delimiter)
    payoffs: list[Number] = []
    for line, cells in rows:
        for column, cell in enumerate(cells, 1):
            try:
                if not paired:
                    payoffs.append(read_number(cell, numbers))
                elif len(parts := _split(cell)) == 2 and (pair_in(cell) or _is_bare(cell, rows)):
                    payoffs += [read_number(part, numbers) for part in parts]
                else:
                    found = excerpt(cell) if cell else "an empty cell"
                    raise InputError(f"expected a pair of payoffs such as (3, 2), found {found}")
            except InputError as error:
                raise sheet.error(line, f"payoff {column}: {error}") from None
    return exact_array(payoffs)


def _is_bare(cell: str, rows: Sequence[Row]) -> bool:
    """Keep a lone 1/2 or 0,5 among pairs in parentheses from passing for a pair."""
    first = rows[0][1][0]
    return not first.startswith("(") and ("," in cell or not pair_in(first))
