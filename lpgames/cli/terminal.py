"""Print results on standard output, and messages on standard error. Text stays text."""

import json
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.text import Text

from lpgames.core.display import MOST_ROWS, cell_text, left_out, visible

if TYPE_CHECKING:
    import pandas as pd

_GAP = 2
_CLOSED_PIPE = 141  # What a shell reports for SIGPIPE.


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # Python flushes once more as it exits, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_CLOSED_PIPE)


def console(*, errors: bool = False) -> _Console:
    """Open a console that reads no markup. A pipe gets lines of any length."""
    screen = _Console(stderr=errors, markup=False, highlight=False, emoji=False)
    if not screen.is_terminal:
        screen.width = 10_000
    return screen


def say(text: object = "", *, style: str | None = None) -> None:
    """Print a line of the result."""
    screen = console()
    screen.print(visible(text), style=style, soft_wrap=not screen.is_terminal)


def warn(text: object) -> None:
    """Print a message that is no part of the result."""
    console(errors=True).print(visible(text), soft_wrap=True)


def print_json(data: dict[str, Any]) -> None:
    """Print the one object that ``--json`` promises."""
    print_data(json.dumps(data, allow_nan=False) + "\n")


def print_data(text: str) -> None:
    """Print text for another program to read, unchanged unless it goes to a terminal."""
    try:
        print(visible(text) if sys.stdout.isatty() else text, end="", flush=True)
    except BrokenPipeError:
        console().on_broken_pipe()


def print_frame(frame: "pd.DataFrame", title: str = "", *, most_rows: int = MOST_ROWS) -> None:
    """Print a table, cut short in the middle. An index that is not a plain count is shown."""
    import pandas as pd

    labelled = not isinstance(frame.index, pd.RangeIndex)
    headers = [*([frame.index.name or ""] if labelled else []), *frame.columns]
    half, cut = most_rows // 2, len(frame) > most_rows
    shown = pd.concat([frame.head(half), frame.tail(half)]) if cut else frame
    rows = list(shown.itertuples(index=labelled, name=None))
    if cut:
        rows.insert(half, ("...", *[""] * (len(headers) - 1)))
    if title:
        say(f"\n{title}", style="bold")
    print_rows(headers, rows)
    if cut:
        say(f"({len(frame) - 2 * half:,} of {len(frame):,} rows left out)", style="dim")
    for note in left_out(frame):
        say(note, style="dim")


def print_rows(headers: Sequence[object], rows: Sequence[Sequence[object]]) -> None:
    """Print a whole table, without the time that pandas takes to load."""
    columns = [
        [visible(cell_text(cell)) for cell in own] for own in zip(headers, *rows, strict=True)
    ]
    for number, page in enumerate(_pages(columns, console().width)):
        if number:
            say()
        _print_columns(page)


def _pages(columns: list[list[str]], width: int) -> list[list[list[str]]]:
    """Split columns so that no word has to break. Each page repeats the first column."""
    pages = [columns[:1]]
    for column in columns[1:]:
        if len(pages[-1]) > 1 and sum(map(_least_width, [*pages[-1], column])) > width:
            pages.append(columns[:1])
        pages[-1].append(column)
    return pages


def _least_width(column: list[str]) -> int:
    return _GAP + max(map(len, " ".join(column).split()), default=0)


def _print_columns(columns: list[list[str]]) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header, *_ in columns:
        table.add_column(Text(header), overflow="fold")
    for row in list(zip(*columns, strict=True))[1:]:
        table.add_row(*map(Text, row))
    screen = console()
    with screen.capture() as captured:
        screen.print(table)
    trimmed = "\n".join(line.rstrip() for line in captured.get().splitlines())
    screen.print(Text.from_ansi(trimmed), soft_wrap=True)
