"""Excel workbooks, as the sheets that their CSV files would be."""

import csv
import datetime
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lpgames.errors import InputError, LpgamesError, TooLargeError
from lpgames.formats.sheets import Sheet
from lpgames.formats.table_layout import MAX_CELLS

MAX_UNPACKED = 2**28

_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")


def read_workbook(path: Path) -> dict[str, Sheet]:
    """Give the sheets that hold anything, by name. A formula counts as its saved value."""
    try:
        with ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
                raise TooLargeError(
                    f"{path} unpacks to more than the limit of {MAX_UNPACKED / 2**20:,.0f} MiB."
                )
        with warnings.catch_warnings(action="ignore"):  # They concern styles, never values.
            return {sheet.title: sheet for sheet in _sheets(path)}
    except LpgamesError:
        raise
    except Exception as error:  # A damaged part can fail anywhere in the zip or XML readers.
        raise InputError(
            f"Cannot read {path} as a workbook ({error!s:.80}). Save it as .xlsx, with no password."
        ) from None


def _sheets(path: Path) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    with (
        closing(load_workbook(path, read_only=True, data_only=True)) as saved,
        closing(load_workbook(path, read_only=True)) as typed,
    ):
        size = 0
        for values, formulas in zip(saved.worksheets, typed.worksheets, strict=True):
            where = f"{path}, sheet {values.title!r}"
            values.reset_dimensions()  # Some writers state them wrongly.
            formulas.reset_dimensions()
            writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
            for row, cells in zip(values.values, formulas.rows, strict=True):
                if (size := size + len(row) + 1) > MAX_CELLS:
                    raise TooLargeError(f"{path} has over {MAX_CELLS:,} cells, which is the limit.")
                for value, cell in zip(row, cells, strict=True):
                    if value is None and cell.data_type == "f":
                        raise InputError(
                            f"{where}: the formula in {cell.coordinate} has no saved value. "
                            "Open the workbook in a spreadsheet and save it again."
                        )
                writer.writerow(map(_text, row))
            if text.getvalue().strip('\t\n"'):
                yield Sheet(where, text.getvalue(), "\t", title=values.title)


def _text(value: Any) -> str:
    if isinstance(value, datetime.date):
        return f"{value:%d-%b}"  # It was typed as 1/2, and the readers know this form of that.
    text = "" if value is None else str(value)
    return text + "0" if isinstance(value, float) and _LIKE_THOUSANDS.fullmatch(text) else text
