"""What ``solve --out`` wrote: which of its files hold the answer, and which method found it."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from lpgames.core.progress import log
from lpgames.errors import InputError
from lpgames.formats.text import read_text

EQUILIBRIA = "equilibria.csv"

_SUMMARY = "summary.json"
_ANSWERS = ("strategy.csv", "values.csv")
_VIEWS = (
    _SUMMARY,
    "frequencies.csv",
    "classes.csv",
    "push-grid.csv",
    "call-grid.csv",
    "removed.csv",
)


def answer_files(paths: Sequence[str | Path]) -> Iterator[Path]:
    """Open up folders, and leave out the files of a saved solution that are only for reading."""
    for path in map(Path, paths):
        if path.is_dir():
            yield from (path / name for name in _ANSWERS if (path / name).exists())
        elif path.name in _VIEWS and _summary(path.parent):
            log.info("Skipped %s, which holds nothing to judge.", path)
        else:
            yield path


def saved_method(paths: Sequence[str | Path]) -> str | None:
    """Give the method that the summary beside a saved ``strategy.csv`` names."""
    places = (path / _ANSWERS[0] if path.is_dir() else path for path in map(Path, paths))
    strategy = next((path for path in places if path.name == _ANSWERS[0]), None)
    return _summary(strategy.parent).get("method") if strategy else None


def _summary(folder: Path) -> dict[str, str]:
    """Read a folder's summary. Another program's file of that name counts as none."""
    try:
        summary = json.loads(read_text(folder / _SUMMARY))
    except (InputError, ValueError, RecursionError):
        return {}
    return summary if isinstance(summary, dict) and {"format", "method"} <= summary.keys() else {}
