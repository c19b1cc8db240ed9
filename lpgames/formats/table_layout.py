"""Find the payoffs in a sheet: its delimiter, and any title, header row and label column."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from lpgames.catalog.doubts import (
    PAIRS,
    ZERO_SUM,
    DoubtError,
    TableSettings,
    counts_up,
    edge_doubt,
    refuse_named_margin,
    refuse_transition_header,
)
from lpgames.errors import flag
from lpgames.formats.sheets import DELIMITERS, TOP_ROWS, Row, Sheet
from lpgames.formats.table_cells import BARE_PAIR, is_label, is_payoff, pair_in
from lpgames.formats.text import counted, excerpt

MAX_CELLS = 25_000_000

_LEFT_OPEN = re.compile(r"\([^()\0]*+\0")
_OPENS_PAIR = re.compile(r"\([^A-Za-z()\d]*+\d[^()]*+")
_SEMICOLON_PAIR = re.compile(r"-?[\d.]+ ?; ?-?[\d.]+")
_QUARTERS = re.compile(r"(?:5|25|75) ?;.*")
_BLANK = re.compile(r"|[-\N{EN DASH}\N{EM DASH}x]+|nan?|#?n/a", re.IGNORECASE)
_SETTLE = f"Use {flag('labels')} if the first row and column are labels"


@dataclass(frozen=True)
class Layout:
    """A table's parts. `rows` holds the payoffs alone, and `titles` the rows above the table."""

    rows: list[Row]
    header: Row | None
    row_labels: list[str] | None
    corner: str
    titles: list[Row]
    players: tuple[str, ...]


def split_rows(sheet: Sheet, layout: str | None) -> tuple[str, list[Row]]:
    """Give the delimiter and the rows, without the empty cells at their ends."""
    delimiter = sheet.delimiter or _delimiter(sheet, layout)
    rows, size = [], 0
    for line, cells in sheet.rows(delimiter):
        rows.append((line, _tidy(cells, delimiter)))
        size += len(cells)
        if size > MAX_CELLS:
            raise sheet.error(line, f"the table has over {MAX_CELLS:,} cells, which is the limit")
    if delimiter == " " and rows:
        rows = _without_comments(rows)
    if not rows:
        raise sheet.error(1, "expected payoffs, found only empty cells")
    return delimiter, rows


def find_layout(sheet: Sheet, rows: list[Row], settings: TableSettings) -> Layout:
    """Split the rows of one table."""
    rows, players = _without_player_names(rows)
    titles = _count_titles(rows)
    table = _with_diagonal(_joined_halves(rows[titles:]), settings)
    if not settings.labels:
        refuse_transition_header([cell for cell in table[0][1] if cell])
    table = _rectangle(sheet, table, settings)
    has_header, has_column = _find_labels(sheet, table, settings)
    only_labels = len(table) == 1 and not any(map(is_payoff, table[0][1]))
    if only_labels or len(table) <= has_header or len(table[0][1]) <= has_column:
        raise sheet.error(table[0][0], "expected payoffs, found only labels")
    corner = table[0][1][0] * (has_header or has_column)
    if has_header and has_column and len(names := corner.split("\\")) == 2 and all(names):
        players = players or (names[0].strip(), names[1].strip())
    body = [(line, cells[1:]) for line, cells in table] if has_column else table
    return Layout(
        body[has_header:],
        body[0] if has_header else None,
        [cells[0] for _, cells in table[has_header:]] if has_column else None,
        corner,
        rows[:titles],
        players,
    )


def used_columns(rows: list[Row]) -> list[int]:
    """List the places at which some row has a cell."""
    width = max(len(cells) for _, cells in rows)
    if any(len(cells) == width and all(cells) for _, cells in rows):
        return list(range(width))
    return sorted({place for _, cells in rows for place, cell in enumerate(cells) if cell})


def _delimiter(sheet: Sheet, layout: str | None) -> str:
    """Choose what splits the most rows. Labels often hold spaces, so a space comes last."""
    fits = {candidate: _fit(sheet, candidate) for candidate in DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    if best == ";" and _has_semicolon_pairs(sheet, layout):
        return ","
    if best == "," and len(cells := _lowest(sheet, " ")) > 1 + is_label(cells[0]):
        return " " if all(map(BARE_PAIR.fullmatch, cells[is_label(cells[0]) :])) else ","
    return best if any(fits[best]) else " " if any(_fit(sheet, " ")) else ","


def _lowest(sheet: Sheet, delimiter: str) -> list[str]:
    return _tidy([[""], *(cells for _, cells in sheet.top(delimiter))][-1], delimiter)


def _has_semicolon_pairs(sheet: Sheet, layout: str | None) -> bool:
    """Tell the pairs 3;3,0;5 from the three numbers 3, 3.0 and 5."""
    rows = [_tidy(cells, ",") for _, cells in sheet.top(",") if ";" in "".join(cells)]
    if not rows or not all(
        len(row) > 1 and all(map(_SEMICOLON_PAIR.fullmatch, row[1:])) for row in rows
    ):
        return False
    if not any(";" in row[0] for row in rows):
        return True
    if layout or not all(_SEMICOLON_PAIR.fullmatch(row[0]) for row in rows):
        return layout == "pairs"
    if all(_QUARTERS.fullmatch(cell) for row in rows for cell in row[1:]):
        return False
    raise DoubtError(
        f"{excerpt(','.join(rows[0]))} may be pairs between commas, or decimals between semicolons",
        PAIRS,
        ZERO_SUM,
    )


def _fit(sheet: Sheet, delimiter: str) -> tuple[bool, int]:
    """Find the top rows that split into several cells, the last a payoff.

    Give whether the lowest one does, which no title or header can sway, and how many do.
    """
    rows = (_tidy(cells, delimiter) for _, cells in sheet.top(delimiter))
    split = [len(cells) > 1 and is_payoff(cells[-1]) for cells in rows]
    return any(split[-1:]), sum(split)


def _tidy(cells: list[str], delimiter: str) -> list[str]:
    """Drop the empty cells at a row's end, and rejoin pairs that were typed without quotes."""
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    if not _LEFT_OPEN.search("\0".join(cells)):
        return cells
    joined = cells[:1]
    for cell in cells[1:]:
        if cell.endswith(")") and _OPENS_PAIR.fullmatch(joined[-1]):
            joined[-1] += f"{delimiter.strip()} {cell}"
        else:
            joined.append(cell)
    return joined


def _without_comments(rows: list[Row]) -> list[Row]:
    """Drop the lines that ``numpy.savetxt`` marks with #, but for a header that fits the table."""
    table = [row for row in rows if row[1][0] != "#"]
    above = [(line, cells[1:]) for line, cells in rows if table and line < table[0][0]]
    if above and len(names := above[-1][1]) == len(table[0][1]) and all(map(is_label, names)):
        return [above[-1], *table]
    return table


def _indent(cells: list[str]) -> int:
    return next(place for place, cell in enumerate(cells) if cell)


def _without_player_names(rows: list[Row]) -> tuple[list[Row], tuple[str, ...]]:
    """Take away a name that stands left of the row labels, and one above the column labels."""
    indents = [_indent(cells) for _, cells in rows]
    for top in reversed(range(min(len(rows) - 1, TOP_ROWS))):
        margin, below = min(indents[top + 1 :]), rows[top + 1 :]
        if indents[top] != margin + 2 or not all(
            len(c) > margin + 2 and c[margin + 1] for _, c in below
        ):
            continue
        names = {cells[margin] for _, cells in below} - {""}
        labels = {cells[margin + 1] for _, cells in below}
        if len(names) > 1 or len(labels) < len(below):
            break
        above = set(rows[top - 1][1]) - {""} if top and indents[top - 1] > margin else set()
        named = len(above) == 1
        table = [(line, [""] * (margin + 1) + cells[margin + 1 :]) for line, cells in rows[top:]]
        return rows[: top - named] + table, (names.pop(), above.pop() if named else "Player 2")
    return rows, ()


def _count_titles(rows: list[Row]) -> int:
    """Count the rows above the table."""
    for count, (row, below) in enumerate(pairwise(rows[:TOP_ROWS])):
        if _spans_halves(row[1], below[1]) or not _is_title(row, below, rows[-1][1]):
            return count
    return min(len(rows), TOP_ROWS) - 1


def _is_title(row: Row, below: Row, last: list[str]) -> bool:
    """Tell a title from a header, and from a damaged row of payoffs, which must not be skipped."""
    filled = [cell for cell in row[1] if cell]
    margin = _indent(last)
    width = len(last) - margin
    corner_may_be_empty = is_label(last[margin]) or not any(row[1][: margin + 1])
    fits = width - corner_may_be_empty <= len(filled) <= width
    text_below, corner_below = not any(map(is_payoff, below[1])), not any(below[1][: margin + 1])
    set_apart = below[0] > row[0] + 1
    if any(map(is_payoff, filled)):
        return is_label(filled[0]) and not fits and (text_below or corner_below)
    if fits:
        return text_below + corner_below + set_apart >= 2 or (len(filled) == 1 and text_below)
    return len(filled) == 1 or text_below or corner_below or set_apart


def _spans_halves(header: list[str], below: list[str]) -> bool:
    """Tell whether each of several column labels stands over two numbers, as a merged cell does."""
    first = _indent(below) + 1
    names, gaps, numbers = header[first::2], header[first + 1 :: 2], below[first:]
    spans = len(names) > 1 and all(names) and not any(gaps) and len(numbers) == 2 * len(names)
    return spans and all(map(is_payoff, numbers))


def _joined_halves(rows: list[Row]) -> list[Row]:
    if len(rows) < 2 or not _spans_halves(header := rows[0][1], rows[1][1]):
        return rows
    first = _indent(rows[1][1]) + 1
    return [(rows[0][0], header[:first] + header[first::2])] + [
        (
            line,
            cells[:first]
            + [f"({'; '.join(cells[at : at + 2])})" for at in range(first, len(cells), 2)],
        )
        for line, cells in rows[1:]
    ]


def _with_diagonal(rows: list[Row], settings: TableSettings) -> list[Row]:
    """Fill the blank diagonal of a table of match-ups, or ask what belongs there."""
    margin, size = min(_indent(cells) for _, cells in rows), len(rows)
    blank = size > 2 and all(
        size - (at == size - 1) <= len(cells) - margin <= size
        and (not at or _BLANK.fullmatch("".join(cells[margin + at : margin + at + 1])))
        for at, (_, cells) in enumerate(rows)
    )
    if not blank:
        return rows
    if settings.diagonal is None:
        raise DoubtError(
            "the diagonal is blank, and a strategy needs a payoff against itself too",
            ("diagonal=0.5", "for win rates"),
            ("diagonal=0", "for gains"),
        )
    across, down = rows[0][1][margin + 1 :], [cells[margin] for _, cells in rows[1:]]
    labelled = settings.labels or across == down or not all(map(is_payoff, across))
    return rows[:labelled] + [
        (line, [*cells[: margin + at], str(settings.diagonal), *cells[margin + at + 1 :]])
        for at, (line, cells) in enumerate(rows[labelled:], labelled)
    ]


def _rectangle(sheet: Sheet, rows: list[Row], settings: TableSettings) -> list[Row]:
    """Drop empty columns, supply a corner cell that was left out, and refuse ragged rows."""
    used = used_columns(rows)
    if len(used) <= used[-1]:
        rows = [
            (line, [cells[p] for p in used[: bisect_left(used, len(cells))]])
            for line, cells in rows
        ]
    (first_line, first), below = rows[0], rows[1:]
    one_short = below and len(first) == len(below[0][1]) - 1
    if one_short and (
        settings.labels
        or settings.index
        or (is_label(below[0][1][0]) and len(set(map(is_label, first))) == 1 and all(first))
    ):
        rows[0] = (first_line, ["", *first])
    width = len(rows[0][1])
    for line, cells in below:
        if len(cells) == width:
            continue
        if len(cells) < width and line == rows[-1][0] and not settings.labels:
            for name in (first[-1], cells[0]):  # Margins leave the corner between them blank.
                refuse_named_margin(name, suspect=True)
        fault = f"expected {counted(width, 'cell')}, as on line {first_line}, found {len(cells)}"
        if len(cells) < width:
            fault += f": cell {len(cells) + 1} is empty or missing"
        lacks_corner = one_short and width == len(first)
        raise sheet.error(line, f"{fault}. {_SETTLE}" if lacks_corner else fault)
    return rows


def _find_labels(sheet: Sheet, rows: list[Row], settings: TableSettings) -> tuple[bool, bool]:
    """Tell whether there is a header row, and whether there is a label column."""
    line, (corner, *across) = rows[0]
    down = [cells[0] for _, cells in rows[1:]]
    if settings.labels:
        return settings.header is not False, settings.index is not False
    if settings.header is not None or settings.index is not None:
        is_text = bool(across and down) and not is_payoff(corner)
        return (
            is_text and all(map(is_label, across)) if settings.header is None else settings.header,
            is_text and all(map(is_label, down)) if settings.index is None else settings.index,
        )
    numbers_may_be = settings.labels is None
    if numbers_may_be and (not corner or _only_in_corner("\\", corner, across + down)):
        return True, True  # As in Row\Column.
    if is_payoff(corner):
        count = [str(number) for number in range(len(rows) + len(across))]
        over_pairs = numbers_may_be and bool(pair_in(rows[-1][1][-1])) and not pair_in(corner)
        return (
            over_pairs and [corner, *across] == count[: len(across) + 1],
            over_pairs and [corner, *down] == count[: len(rows)],
        )
    has_header, has_column = all(map(is_label, across)), all(map(is_label, down))
    if not across or not down:
        return not across, not down
    if not has_header and not has_column:
        found = excerpt(corner) if corner else "an empty cell"
        raise sheet.error(line, f"expected a payoff, found {found}. {_SETTLE}")
    edge, name = (down, "column") if has_header else (across, "row")
    if not (has_header and has_column):
        if stray := next(filter(is_label, edge), None):
            raise sheet.error(
                line if has_column else rows[1 + down.index(stray)][0],
                f"the first {name} mixes numbers with text such as {excerpt(stray)}. {_SETTLE}",
            )
        if numbers_may_be and (counts_up(edge) or _only_in_corner("/", corner, across + down)):
            raise sheet.error(line, edge_doubt(name, edge))
    return has_header, has_column


def _only_in_corner(mark: str, corner: str, edges: list[str]) -> bool:
    return mark in corner and not any(mark in cell for cell in filter(is_label, edges))
