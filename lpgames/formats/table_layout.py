"""Find the payoffs in a sheet: its delimiter, and any title, header row and label column."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from lpgames.errors import flag
from lpgames.formats.sheet_numbers import is_numeral
from lpgames.formats.sheets import DELIMITERS, TOP_ROWS, Row, Sheet
from lpgames.formats.text import counted, excerpt

MAX_CELLS = 25_000_000

BARE_PAIR = re.compile(r"-?\d+, ?-?(?:0|[1-9]\d*)")
"""Two payoffs without their parentheses, or one number with a decimal comma."""

_OPENS_PAIR = re.compile(r"\([^A-Za-z()\d]*+\d[^()]*+")
_SUMMARY = re.compile(
    r"(?:grand )?totals?|sum|min(?:imum|ima|imax)?|maximin|worst case"
    r"|(?:row|col|column) (?:total|sum|mean|average|min|max)\w*",
    re.IGNORECASE,
)
_SETTLE = f"Use {flag('labels')} if the first row and column are labels"


@dataclass(frozen=True)
class Layout:
    """A table's parts. `rows` holds the payoffs alone, and `titles` counts the rows above."""

    delimiter: str
    rows: list[Row]
    header: Row | None
    row_labels: list[str] | None
    titles: int


def find_layout(sheet: Sheet, labels: bool | None) -> Layout:
    """Split a sheet. With `labels` true it has both kinds of label; with false no number is one."""
    delimiter = _delimiter(sheet)
    rows = _all_rows(sheet, delimiter)
    titles = _count_titles(rows)
    rows = _rectangle(sheet, rows[titles:], labels)
    has_header, has_column = (True, True) if labels else _find_labels(sheet, rows, labels is None)
    only_labels = len(rows) == 1 and not any(map(_is_payoff, rows[0][1]))
    if only_labels or len(rows) <= has_header or len(rows[0][1]) <= has_column:
        raise sheet.error(rows[0][0], "expected payoffs, found only labels")
    if not labels:
        _refuse_summaries(sheet, rows, has_header, has_column)
    body = [(line, cells[has_column:]) for line, cells in rows]
    return Layout(
        delimiter,
        body[has_header:],
        body[0] if has_header else None,
        [cells[0] for _, cells in rows[has_header:]] if has_column else None,
        titles,
    )


def pair_in(cell: str) -> list[str] | None:
    """Split a general-sum cell.

    >>> pair_in("(3,2)"), pair_in("(0,5; 2)"), pair_in("3")
    (['3', '2'], ['0,5', '2'], None)
    """
    if not (cell.startswith("(") and cell.endswith(")")) or is_numeral(cell):
        return None
    separator = next((mark for mark in (";", ", ") if mark in cell), ",")
    return [part.strip() for part in cell[1:-1].split(separator)]


def _is_payoff(cell: str) -> bool:
    return any(map(is_numeral, pair_in(cell) or [cell])) or bool(BARE_PAIR.fullmatch(cell))


def _is_label(cell: str) -> bool:
    return bool(cell) and not _is_payoff(cell)


def _delimiter(sheet: Sheet) -> str:
    """Choose what splits the most rows. Labels often hold spaces, so a space comes last."""
    fits = {candidate: _fit(sheet, candidate) for candidate in DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    return best if any(fits[best]) else " " if any(_fit(sheet, " ")) else ","


def _fit(sheet: Sheet, delimiter: str) -> tuple[bool, int]:
    """Find the top rows that split into several cells, the last a payoff.

    Give whether the lowest one does, which no title or header can sway, and how many do.
    """
    rows = (_tidy(cells, delimiter) for _, cells in sheet.top(delimiter))
    split = [len(cells) > 1 and _is_payoff(cells[-1]) for cells in rows]
    return any(split[-1:]), sum(split)


def _tidy(cells: list[str], delimiter: str) -> list[str]:
    """Drop the empty cells at a row's end, and rejoin pairs that were typed without quotes."""
    while not cells[-1]:
        cells.pop()
    if "(" not in "".join(cells):
        return cells
    joined = cells[:1]
    for cell in cells[1:]:
        if cell.endswith(")") and _OPENS_PAIR.fullmatch(joined[-1]):
            joined[-1] += f"{delimiter.strip()} {cell}"
        else:
            joined.append(cell)
    return joined


def _all_rows(sheet: Sheet, delimiter: str) -> list[Row]:
    rows, size = [], 0
    for line, cells in sheet.rows(delimiter):
        rows.append((line, _tidy(cells, delimiter)))
        size += len(cells)
        if size > MAX_CELLS:
            raise sheet.error(line, f"the table has over {MAX_CELLS:,} cells, which is the limit")
    if not rows:
        raise sheet.error(1, "expected payoffs, found only empty cells")
    return rows


def _count_titles(rows: list[Row]) -> int:
    """Count the rows above the table."""
    for count, (row, below) in enumerate(pairwise(rows[:TOP_ROWS])):
        if not _is_title(row, below, rows[-1][1]):
            return count
    return min(len(rows), TOP_ROWS) - 1


def _is_title(row: Row, below: Row, last: list[str]) -> bool:
    """Tell a title from a header, and from a damaged row of payoffs, which must not be skipped."""
    filled = [cell for cell in row[1] if cell]
    margin = next(place for place, cell in enumerate(last) if cell)
    width = len(last) - margin
    corner_may_be_empty = _is_label(last[margin]) or not any(row[1][: margin + 1])
    fits = width - corner_may_be_empty <= len(filled) <= width
    text_below, corner_below = not any(map(_is_payoff, below[1])), not any(below[1][: margin + 1])
    set_apart = below[0] > row[0] + 1
    if any(map(_is_payoff, filled)):
        return _is_label(filled[0]) and not fits and (text_below or corner_below)
    if fits:
        return text_below + corner_below + set_apart >= 2 or (len(filled) == 1 and text_below)
    return len(filled) == 1 or text_below or corner_below or set_apart


def _rectangle(sheet: Sheet, rows: list[Row], labels: bool | None) -> list[Row]:
    """Drop empty columns, supply a corner cell that was left out, and refuse ragged rows."""
    used = sorted({place for _, cells in rows for place, cell in enumerate(cells) if cell})
    if len(used) <= used[-1]:
        rows = [
            (line, [cells[p] for p in used[: bisect_left(used, len(cells))]])
            for line, cells in rows
        ]
    (first_line, first), below = rows[0], rows[1:]
    one_short = below and len(first) == len(below[0][1]) - 1
    alike = all(map(_is_label, first)) or all(map(_is_payoff, first))
    if one_short and (labels or (alike and _is_label(below[0][1][0]))):
        rows[0] = (first_line, ["", *first])
    width = len(rows[0][1])
    for line, cells in below:
        if len(cells) != width:
            fault = (
                f"expected {counted(width, 'cell')}, as on line {first_line}, found {len(cells)}"
            )
            lacks_corner = one_short and width == len(first)
            raise sheet.error(line, f"{fault}. {_SETTLE}" if lacks_corner else fault)
    return rows


def _find_labels(sheet: Sheet, rows: list[Row], numbers_may_be: bool) -> tuple[bool, bool]:
    """Tell whether there is a header row, and whether there is a label column."""
    line, (corner, *across) = rows[0]
    down = [cells[0] for _, cells in rows[1:]]
    names_both_edges = _only_in_corner("\\", corner, across + down)  # As in Row\Column.
    if numbers_may_be and (not corner or names_both_edges):
        return True, True
    if _is_payoff(corner):
        return False, False
    has_header, has_column = all(map(_is_label, across)), all(map(_is_label, down))
    if not across or not down:
        return not across, not down
    if not has_header and not has_column:
        found = excerpt(corner) if corner else "an empty cell"
        raise sheet.error(line, f"expected a payoff, found {found}. {_SETTLE}")
    edge, name = (down, "column") if has_header else (across, "row")
    if not (has_header and has_column):
        if stray := next(filter(_is_label, edge), None):
            raise sheet.error(
                line if has_column else rows[1 + down.index(stray)][0],
                f"the first {name} mixes numbers with text such as {excerpt(stray)}. {_SETTLE}",
            )
        if numbers_may_be and (_counts_up(edge) or _only_in_corner("/", corner, across + down)):
            raise sheet.error(
                line,
                f"the first {name}, {', '.join(edge[:3])}, may hold labels or payoffs. "
                f"Use {flag('labels')} for labels, or {flag('no_labels')} for payoffs",
            )
    return has_header, has_column


def _only_in_corner(mark: str, corner: str, edges: list[str]) -> bool:
    return mark in corner and not any(mark in cell for cell in filter(_is_label, edges))


def _refuse_summaries(sheet: Sheet, rows: list[Row], has_header: bool, has_column: bool) -> None:
    """Keep a margin of totals or worst cases from being played as a strategy."""
    for (line, cells), place, labelled in ((rows[0], -1, has_header), (rows[-1], 0, has_column)):
        if labelled and _SUMMARY.fullmatch(cells[place]):
            raise sheet.error(
                line,
                f"{excerpt(cells[place])} looks like a summary of the payoffs. "
                f"Remove it, or use {flag('labels')} if it is a strategy",
            )


def _counts_up(cells: list[str]) -> bool:
    """Tell whether cells look like a numbering: 1, 2, or three or more in equal steps."""
    if len(cells) < 3 or not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return cells == ["1", "2"]
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    return len(steps) == 1 and steps.pop() > 0
