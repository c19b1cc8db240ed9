"""Write sections as an Excel workbook. Numbers stay numbers, and no label becomes a formula."""

import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from lpgames.core.display import cell_text, visible
from lpgames.core.output import escape_label, replacing, unescape_label
from lpgames.errors import TooLargeError
from lpgames.formats.sections import Outcome, Section

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767
"""Excel's own limits."""

_LONGEST_NUMBER = 10**15
_WIDEST_COLUMN = 60
_SUMMARY_WIDTH = 85
_ROWS_MEASURED = 200


def write_workbook(title: str, sections: Sequence[Section], path: str | Path) -> None:
    """Give each table a sheet. With a `title`, a first sheet has all the sentences."""
    tables = [section for section in sections if section.frame is not None]
    for section in tables:
        _require_fit(section)
    names = ["Summary"] * bool(title)
    with (
        replacing(path) as scratch,
        scratch.open("wb") as file,
        pd.ExcelWriter(file, engine="openpyxl") as writer,
    ):
        for section in tables:
            name = re.sub(r"[\\/*?:\[\]']", " ", visible(section.title))[:27].strip() or "Table"
            names.append(f"{name} {len(names)}" if name.lower() in map(str.lower, names) else name)
            _write_table(writer, names[-1], section)
        if title:
            sheets = dict(zip(map(id, tables), names[1:], strict=True))
            _write_summary(writer.book, title, sections, sheets)


def _require_fit(section: Section) -> None:
    assert section.frame is not None
    rows, columns = section.frame.shape
    longest = max(len(str(label)) for axis in section.frame.axes for label in ("", *axis))
    if rows >= MOST_ROWS or columns >= MOST_COLUMNS or longest > LONGEST_CELL:
        raise TooLargeError(
            f"A sheet holds {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {LONGEST_CELL:,} "
            "characters in a cell, and this table needs more. Write it as .csv."
        )


def _write_summary(
    book: Any, title: str, sections: Sequence[Section], sheets: dict[int, str]
) -> None:
    lines = [(title, Font(bold=True, size=15))]
    for section in sections:
        pointer = [f'See the sheet "{sheets[id(section)]}".'] if id(section) in sheets else []
        if notes := [*section.notes, *pointer]:
            lines += [("", Font()), (section.title, Font(bold=True, size=12))]
            lines += [(note, Font(size=11)) for note in notes]
    sheet = book.create_sheet("Summary", 0)
    sheet.column_dimensions["A"].width, sheet.sheet_view.showGridLines = _SUMMARY_WIDTH, False
    for row, (text, font) in enumerate(lines, 1):
        cell = sheet.cell(row, 1, visible(text))
        cell.data_type, cell.font, cell.alignment = "s", font, Alignment(wrap_text=True)
    book.active = 0


def _write_table(writer: Any, name: str, section: Section) -> None:
    rows = section.rows()
    stored = [list(map(_stored, row)) for row in rows]
    margin = int(bool(section.players))  # The players' names stand around the labels.
    if margin:
        stored[0][0] = None
    pd.DataFrame(stored, dtype=object).to_excel(
        writer, sheet_name=name, header=False, index=False, startrow=margin, startcol=margin
    )
    sheet = writer.sheets[name]
    for place, player in zip(("A3", "C1"), section.players, strict=False):
        sheet[place] = visible(player)
        sheet[place].data_type, sheet[place].font = "s", Font(bold=True, size=11, color="005A8D")
        sheet.column_dimensions["A"].width = min(len(section.players[0]) + 3, _WIDEST_COLUMN)
    placed = sheet.iter_rows(min_row=1 + margin, min_col=1 + margin)
    for row, (given, cells) in enumerate(zip(rows, placed, strict=False)):
        for column, (value, cell) in enumerate(zip(given, cells, strict=False)):
            if cell.data_type in "fe":  # openpyxl takes =A1 for a formula, and #N/A for an error.
                cell.data_type = "s"
            if not row or (section.labelled and not column):
                struck = section.is_struck(row, column, value)
                cell.font = Font(name="Calibri", size=11, bold=True, strike=struck)
            if isinstance(value, Outcome) and value.stable:
                cell.fill = PatternFill("solid", fgColor="FFF3C4")
    for column, cells in enumerate(zip(*stored[:_ROWS_MEASURED], strict=True), 1 + margin):
        width = min(1.2 * max(len(cell_text(cell)) for cell in cells) + 3, _WIDEST_COLUMN)
        sheet.column_dimensions[get_column_letter(column)].width = max(width, 9)
    sheet.freeze_panes = f"{get_column_letter(1 + section.labelled + margin)}{2 + margin}"


def _stored(value: object) -> object:
    if isinstance(value, int) and abs(value) >= _LONGEST_NUMBER:
        return str(value)
    if isinstance(value, Fraction):
        return float(value)
    if value is None or isinstance(value, int | float):
        return value
    text = visible(value)
    # The readers trim a cell and drop the quotes that CSV needs, so such labels get quotes here.
    return escape_label(text) if unescape_label(text).strip() != text else text or None
