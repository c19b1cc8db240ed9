"""Payoff tables in sheets: the row player's payoffs, a pair in each cell, or a matrix a player."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from lpgames.catalog import doubts
from lpgames.catalog.doubts import DoubtError, TableSettings, as_option
from lpgames.catalog.table import TableGame, aligned, numbered
from lpgames.core.arrays import Array
from lpgames.core.display import cell_text
from lpgames.core.output import unescape_label
from lpgames.core.progress import log
from lpgames.core.walking import without_garbage_collection
from lpgames.errors import InputError
from lpgames.formats import table_blocks
from lpgames.formats.sheets import Row, Sheet
from lpgames.formats.table_cells import read_payoffs
from lpgames.formats.table_layout import Layout, find_layout, split_rows
from lpgames.formats.text import counted, excerpt, shape_text

_MOST_SHOWN = 8


@dataclass(frozen=True)
class _Block:
    """One rectangle of a sheet. `payoffs` has one player's, unless its cells are pairs."""

    layout: Layout
    payoffs: Array
    labels: tuple[tuple[str, ...], ...]

    @property
    def title(self) -> str:
        above = [cell for _, cells in self.layout.titles[-1:] for cell in cells if cell]
        return " ".join(above) or self.layout.corner


@without_garbage_collection()
def read_table(sheet: Sheet, settings: TableSettings) -> TableGame:
    """Read a two-player table exactly.

    >>> read_table(Sheet("bids.csv", ";1;2\\n1;0,5;-1\\n2;1;0\\n"), TableSettings()).floats[0]
    array([[ 0.5, -1. ],
           [ 1. ,  0. ]])
    """
    with _placing_doubts(sheet):
        delimiter, rows = split_rows(sheet, settings.layout)
        if sized := table_blocks.sized_blocks(rows, settings.layout):
            settings = replace(settings, labels=False, layout="matrices")
        if blocks := _blocks(sheet, delimiter, rows, sized, settings):
            return _of_players(sheet.path, blocks, [b.title for b in blocks], "blocks", settings)
        block = _block(sheet, delimiter, rows, settings)
    payoffs = block.payoffs
    cells = "" if len(payoffs) == 1 else " of pairs"
    log.info("Read %s: a %s table%s%s.", sheet.path, _size(block), cells, _parts(block.layout))
    both = payoffs if len(payoffs) == 2 else np.concatenate([payoffs, -payoffs])
    return TableGame(both, block.labels, player_names=block.layout.players)


def read_sheets(path: str, sheets: dict[str, Sheet], settings: TableSettings) -> TableGame:
    """Read a workbook with a sheet for each player."""
    blocks = []
    for sheet in sheets.values():
        try:
            with _placing_doubts(sheet):
                blocks.append(_block(sheet, *split_rows(sheet, None), settings))
        except InputError as error:
            raise InputError(
                f"{error} To read one sheet alone, use {as_option('sheet=NAME')}."
            ) from None
    return _of_players(path, blocks, list(sheets), "sheets", settings)


def as_read(table: TableGame) -> list[str]:
    """Lay out a small two-player table, so that its owner can see that it was understood.

    >>> from lpgames.catalog.table import as_table
    >>> as_read(as_table([[(3, 3), (0, 5)]]))
    ['The table as read (row player, column player):', '         1     2', '  1   3, 3  0, 5']
    """
    if table.players != 2 or max(table.payoffs.shape[1:]) > _MOST_SHOWN:
        return []
    names = table.player_names or ("row player", "column player")
    single = table.constant_sum == 0
    shown = np.moveaxis(table.payoffs[: 2 - single], 0, 2).tolist()
    rows = [["", *table.labels[1]]] + [
        [f"{label} ", *(", ".join(map(_payoff_text, cell)) for cell in row)]
        for label, row in zip(table.labels[0], shown, strict=True)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    whose = f"{names[0]}'s payoffs, zero-sum" if single else ", ".join(names)
    return [f"The table as read ({whose}):"] + [
        "  ".join(["", row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
        for row in rows
    ]


def _payoff_text(payoff: object) -> str:
    return f"{payoff + 0.0:.12g}" if isinstance(payoff, float) else cell_text(payoff)


@contextmanager
def _placing_doubts(sheet: Sheet, layout: Layout | None = None) -> Iterator[None]:
    try:
        yield
    except DoubtError as doubt:
        if not sheet.is_file:
            raise doubt.in_python() from None
        if layout is None:
            raise InputError(f"{sheet.path}: {doubt}") from None
        row = layout.rows[doubt.row] if doubt.row is not None else layout.header or layout.rows[0]
        raise sheet.error(row[0], doubt) from None


def _blocks(
    sheet: Sheet, delimiter: str, rows: list[Row], sized: list[list[Row]], settings: TableSettings
) -> list[_Block]:
    """Give the sheet's matrices if it holds several, and nothing if it holds one table."""
    if settings.layout not in (None, "matrices"):
        return []
    titled = table_blocks.titled_blocks(rows)
    parts = sized or titled or table_blocks.spaced_blocks(rows)
    if settings.layout == "matrices":
        if not (parts := parts or table_blocks.halves(rows)):
            raise sheet.error(rows[0][0], "expected one matrix a player, found a single row")
        return [_block(sheet, delimiter, part, settings) for part in parts]
    if not parts or min(map(len, parts)) < 2:
        return []
    if titled and len(parts[0]) > 2:
        return [_block(sheet, delimiter, part, settings) for part in parts]
    try:
        trial = [_block(sheet, delimiter, part, settings, doubting=False) for part in parts]
    except InputError:
        return []  # Read as one table, the fault is named in its place.
    shapes = {(block.payoffs.shape, *map(frozenset, block.labels)) for block in trial}
    if len(shapes) > 1 or min(trial[0].payoffs.shape[1:]) < 2:
        return []
    return [_block(sheet, delimiter, part, settings) for part in parts]


def _block(
    sheet: Sheet, delimiter: str, rows: list[Row], settings: TableSettings, *, doubting: bool = True
) -> _Block:
    layout = find_layout(sheet, rows, settings)
    with _placing_doubts(sheet, layout):
        payoffs = read_payoffs(sheet, layout.rows, delimiter, settings.layout)
        height, width = payoffs.shape[1:]
        row_names, column_names = numbered(height), numbered(width)
        if layout.row_labels:
            row_names = _names(sheet, layout.row_labels, [line for line, _ in layout.rows])
        if layout.header:
            column_names = _names(sheet, layout.header[1], [layout.header[0]] * width)
        if doubting:
            corner = [layout.corner] if layout.header and layout.row_labels else []
            titles = [" ".join(filter(None, cells)) for _, cells in layout.titles]
            doubts.refuse_costs([sheet.title, *titles, *corner], settings)
        if doubting and not settings.labels:
            _raise_doubts(layout, payoffs, settings)
    return _Block(layout, payoffs, (row_names, column_names))


def _raise_doubts(layout: Layout, payoffs: Array, settings: TableSettings) -> None:
    floats = np.asarray(payoffs[0], float)
    rows, columns = layout.row_labels or [], layout.header[1] if layout.header else []
    doubts.refuse_margins(floats, rows, columns)
    if len(payoffs) > 1 or settings.labels is not None:
        return
    # pandas counts the rows from 0 and R from 1, whatever they hold.
    counts = ([str(first + place) for place in range(len(rows))] for first in (0, 1))
    if settings.layout is None and rows in counts:
        doubts.refuse_lists(floats)
        if rows and columns and not layout.corner:
            doubts.refuse_column_of_labels(floats, columns[0])
    if settings.header is None and settings.index is None:
        text = [cells for _, cells in layout.rows]
        if not columns:
            whole = _written_apart(text[0], (cell for row in text[1:] for cell in row))
            setting = "labels=True" if rows else "header=true"
            doubts.refuse_numbered_edge(floats, "row", layout.corner, setting, whole=whole)
        if not rows:
            whole = _written_apart([r[0] for r in text], (cell for r in text for cell in r[1:]))
            setting = "labels=True" if columns else "index=true"
            doubts.refuse_numbered_edge(floats, "column", layout.corner, setting, whole=whole)


def _written_apart(edge: list[str], rest: Iterator[str]) -> bool:
    return all(map(str.isdecimal, edge)) and all("." in cell or "," in cell for cell in rest)


def _of_players(
    path: object, blocks: list[_Block], titles: list[str], what: str, settings: TableSettings
) -> TableGame:
    """Join the row player's matrix and the column player's."""
    try:
        if len(blocks) != 2 or any(len(block.payoffs) > 1 for block in blocks):
            way = ("sheet=NAME", "for one sheet") if what == "sheets" else doubts.ZERO_SUM
            if what == "blocks" and len(blocks[0].payoffs) > 1:
                way = doubts.PAIRS
            raise DoubtError(f"there are {len(blocks)} {what}, which may be separate games", way)
        first, second = blocks
        own = [first.payoffs[0], aligned(second.payoffs[0], second.labels, first.labels)]
        if settings.layout is None:
            order = doubts.order_of_players(titles, own[0], own[1], what)
            own, titles = own[::order], titles[::order]
    except InputError as error:
        named = f" They are {', '.join(map(excerpt, titles))}." if what == "sheets" else ""
        raise InputError(f"{path}: {error}{named}") from None
    whose = f": {excerpt(titles[0])} picks the row" if all(titles) else ""
    log.info("Read %s: two %s %s, one a player%s.", path, _size(first), what, whose)
    names = tuple(titles) if all(titles) and len(set(titles)) == 2 else ()
    return TableGame(np.stack(own), first.labels, player_names=first.layout.players or names)


def _size(block: _Block) -> str:
    return shape_text(block.payoffs.shape[1:])


def _parts(layout: Layout) -> str:
    found = {"a header row": layout.header, "a label column": layout.row_labels}
    labels = " and ".join(part for part, present in found.items() if present) or "no labels"
    titles = f", below {counted(len(layout.titles), 'title line')}" if layout.titles else ""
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
