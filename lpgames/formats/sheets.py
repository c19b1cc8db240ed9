"""CSV files as spreadsheets save them: any usual delimiter, titles, empty rows and stray spaces."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from lpgames.core.output import csv_text
from lpgames.errors import InputError
from lpgames.formats.sheet_numbers import NumberReader
from lpgames.formats.text import located, read_text

if TYPE_CHECKING:
    import pandas as pd

DELIMITERS = "\t;,|"
TOP_ROWS = 50
"""The header must lie among this many rows."""

_LONGEST_HEADING = 200
_MOST_COLUMNS = 500  # Naming the cells of a wide payoff table would take longer than reading it.

# Pasted Markdown keeps its fence and rule, and files joined end to end their byte-order marks.
_DEBRIS = re.compile(r"^(?:```[a-z]*$|\|(?: ?:?-{2,}:? ?\|)+$|\ufeff)", re.MULTILINE)

Row: TypeAlias = tuple[int, list[str]]
"""A line number and the cells that begin there."""


@dataclass(frozen=True)
class Sheet:
    """A file's text, before anything is known of its layout.

    Text that was made from a workbook or a DataFrame knows its `delimiter`. A workbook's sheet
    has a `title`.
    """

    path: str | Path
    text: str
    delimiter: str = ""
    is_file: bool = True
    title: str = ""

    @classmethod
    def open(cls, path: str | Path) -> "Sheet":
        """Read a file."""
        text = read_text(path)
        littered = any(mark in text for mark in "`|\ufeff")  # Far quicker than the search.
        return cls(path, _DEBRIS.sub("", text) if littered else text)

    @classmethod
    def of_frame(cls, frame: "pd.DataFrame") -> "Sheet":
        """Lay out a DataFrame as its file would be."""
        return cls("The DataFrame", csv_text(frame), ",", is_file=False)

    def error(self, line: int, fault: object) -> InputError:
        """Build the error for a fault on a line."""
        return InputError(located(self.path, line, fault))

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def rows(self, delimiter: str) -> Iterator[Row]:
        """Give the rows that are not empty, with their cells stripped."""
        line = 1
        try:
            for last, cells in self._split(delimiter):
                if any(stripped := list(map(str.strip, cells))):
                    yield line, stripped
                line = last + 1
        except csv.Error:
            raise self.error(
                line,
                f"expected a cell of at most {csv.field_size_limit():,} characters. "
                "Is a quote left open?",
            ) from None

    def _split(self, delimiter: str) -> Iterator[tuple[int, Iterable[str]]]:
        """Give each row's last line and its cells. Without quotes, `str.split` is far faster."""
        if '"' in self.text or max(map(len, self._lines)) > csv.field_size_limit():
            lines = (f"{line}\n" for line in self._lines)
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            return ((reader.line_num, cells) for cells in reader)
        rows = (line.split(delimiter) for line in self._lines)
        return enumerate((filter(None, cells) for cells in rows) if delimiter == " " else rows, 1)

    def top(self, delimiter: str) -> Iterator[Row]:
        """Give the first rows, as far as this delimiter can split them."""
        try:
            yield from islice(self.rows(delimiter), TOP_ROWS)
        except InputError:
            return

    def records(self, is_header: Callable[[list[str]], bool]) -> "Records | None":
        """Find the first row whose column names satisfy `is_header`, and the delimiter with it."""
        found = [
            Records(self, delimiter, line, names, cells)
            for delimiter in self.delimiter or DELIMITERS
            for line, cells in self.top(delimiter)
            if len(cells) <= _MOST_COLUMNS
            if is_header(names := list(map(column_name, cells)))
        ]
        return min(found, key=lambda records: (records.line, -len(records.columns)), default=None)


def column_name(cell: str) -> str:
    """Put a heading in lower case, with underscores between its words.

    >>> column_name("NextState"), column_name("Player 1"), column_name("s'")
    ('next_state', 'player_1', 's_prime')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell[:_LONGEST_HEADING]).lower()
    return "_".join(re.findall(r"[^\W\d_]+|\d+", re.sub(r"^(s|state)'$", r"\1 prime", spaced)))


@dataclass(frozen=True)
class Records:
    """The rows under a header. `columns` has the `column_name` of each heading in `header`."""

    sheet: Sheet
    delimiter: str
    line: int
    columns: list[str]
    header: list[str]

    def select(self, *names: str) -> Iterator[Row]:
        """Give each row's cells under `names`. An absent column gives empty cells."""
        for name in names:
            if self.columns.count(name) > 1:
                raise self.sheet.error(
                    self.line, f"expected one column named {name!r}, not several"
                )
        width = len(self.columns)
        return self.at(*(self.columns.index(n) if n in self.columns else width for n in names))

    def at(self, *places: int) -> Iterator[Row]:
        """Give each row's cells at these places."""
        named = max(place for place, name in enumerate(self.header, 1) if name)
        for line, cells in self.sheet.rows(self.delimiter):
            if line <= self.line or cells == self.header:  # Joined files repeat the header.
                continue
            if len(cells) > named and any(cells[named:]):
                raise self.sheet.error(
                    line,
                    f"expected {named} cells, as in the header, found {len(cells)}. "
                    f"Put a cell that holds {self.delimiter!r} in quotes",
                )
            yield line, [cells[place] if place < len(cells) else "" for place in places]

    def numbers(self, *names: str) -> NumberReader:
        """Give the reader for the numbers in these columns."""
        return NumberReader(
            lambda: (cell for _, row in self.select(*names) for cell in row), self.delimiter
        )

    def require(self, names: Sequence[str]) -> None:
        """Refuse a header that lacks one of `names`."""
        if missing := [name for name in names if name not in self.columns]:
            raise self.sheet.error(self.line, f"expected a column named {missing[0]!r}")
