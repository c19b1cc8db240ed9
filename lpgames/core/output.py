"""Write files whole or not at all, and CSV in which labels stay text."""

import hashlib
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lpgames.core.numbers import fraction_text

if TYPE_CHECKING:
    import pandas as pd

# A leading apostrophe is escaped too, so that reading can always drop exactly one.
_FORMULA = re.compile(r"'*[=+\-@]")
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][+-]?\d+)?(/\d+)?")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Give a scratch path that takes the place of `path` once the block has succeeded."""
    target = Path(path)
    if target.exists() and not target.is_file():
        yield target  # A pipe or a device cannot be swapped for a file.
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        yield scratch
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        os.replace(scratch, target)
    finally:
        scratch.unlink(missing_ok=True)


def write_lines(lines: Iterable[str], path: str | Path) -> None:
    """Write a text file, as its lines come."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"{line}\n" for line in lines)


def escape_label(label: str) -> str:
    """Keep a spreadsheet from running a label as a formula, and a reader from trimming it.

    >>> escape_label("=A1"), escape_label("-3"), escape_label("up ")
    ("'=A1", '-3', "'up '")
    """
    if (inner := label.strip("'")) != inner.strip():
        return f"'{label}'"
    return f"'{label}" if _FORMULA.match(label) and not _NUMBER.fullmatch(label) else label


def unescape_label(cell: str) -> str:
    """Undo `escape_label`."""
    if not cell.startswith("'"):
        return cell
    return next((label for label in (cell[1:-1], cell[1:]) if escape_label(label) == cell), cell)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return escape_label(value)
    return fraction_text(value) if isinstance(value, Fraction) else value


def csv_text(frame: "pd.DataFrame") -> str:
    """Render a table as CSV. An index that is not a plain count becomes the label column."""
    import pandas as pd

    labelled = not isinstance(frame.index, pd.RangeIndex)

    def escaped(column: "pd.Series[Any]") -> "pd.Series[Any]":
        if column.dtype.kind in "biuf":
            return column
        # `map` would turn the integers of a mixed column into floats.
        return pd.Series(list(map(_cell, column.tolist())), column.index, dtype=object)

    safe = frame.apply(escaped)
    safe = safe.rename(columns=_cell)
    if labelled:
        safe = safe.rename(index=_cell)
    return str(safe.to_csv(index=labelled, lineterminator="\n"))


def write_csv(frame: "pd.DataFrame", path: str | Path) -> None:
    """Write a table as CSV."""
    with replacing(path) as scratch:
        scratch.write_text(csv_text(frame), encoding="utf-8", newline="")


def digest(path: Path) -> str:
    """Give a file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
