"""Open what ``solve --out`` wrote: the summary, the game, and the files that hold the answer."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lpgames.core.output import digest
from lpgames.core.progress import log
from lpgames.errors import InputError, flag
from lpgames.formats.provenance import reopen_game
from lpgames.game import Game

SUMMARY = "summary.json"
SUMMARY_FORMAT = 2
EQUILIBRIA = "equilibria.csv"
READY = ".lpgames-ready"
"""Holds a whole run while its files are renamed into place. The summary leaves it last."""

_ANSWERS = ("strategy.csv", "values.csv")
_HEADERS_OF_FORMAT_1 = {
    "strategy.csv": rb".*",
    "values.csv": rb"state,value",
    EQUILIBRIA: rb"equilibrium,player,strategy,.*",
    "frequencies.csv": rb"player,node,action,.*",
    "classes.csv": rb"player,node,class,.*",
    "push-grid.csv": rb",A,K,Q,.*",
    "call-grid.csv": rb",A,K,Q,.*",
    "removed.csv": rb"round,player,strategy,.*",
}
"""Format 1 does not list its files, so their headers tell them from a user's of the same name."""


@dataclass(frozen=True)
class Run:
    """A saved solution."""

    folder: Path
    summary: dict[str, Any]

    @cached_property
    def game(self) -> Game:
        """The game that the summary names."""
        if "game" not in self.summary:
            raise InputError(
                f"{self.folder} is in format 1, which does not name its game. "
                f"Name it: lpgames verify GAME {self.folder}"
            )
        try:
            return reopen_game(self.summary["game"], self.folder)
        except (KeyError, TypeError, AttributeError):
            raise InputError(f"{self.folder / SUMMARY} is damaged: its game is unclear.") from None

    @cached_property
    def files(self) -> dict[str, str | None]:
        """The run's files by name, each with its digest if it has one."""
        listed = self.summary.get("files")
        if not isinstance(listed, dict):
            paths = (self.folder / name for name in _HEADERS_OF_FORMAT_1)
            return {path.name: None for path in paths if _is_of_format_1(path)}
        return {name: sha256 for name, sha256 in listed.items() if _is_plain(name)}

    def wrote(self, name: str) -> bool:
        """Tell whether a file is the run's, and is as the run left it."""
        if name not in self.files:
            return name == SUMMARY
        path, sha256 = self.folder / name, self.files[name]
        return sha256 is None or (path.is_file() and digest(path) == sha256)

    def answer_files(self) -> list[Path]:
        """List what holds the answer. A store holds all of it, where the tables may not."""
        if (self.folder / READY / SUMMARY).exists():
            raise InputError(
                f"A run is being saved to {self.folder}, or was killed at that. Try again, or "
                "solve again."
            )
        stores = [name for name in self.files if not name.endswith(".csv")]
        listed = "files" in self.summary
        paths = (self.folder / name for name in stores or _ANSWERS)
        return [path for path in paths if (path.name in self.files if listed else path.exists())]


def _is_of_format_1(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.fullmatch(_HEADERS_OF_FORMAT_1[path.name], file.readline().rstrip()))


def _is_plain(name: str) -> bool:
    return Path(name).name == name and not name.startswith(".") and name != ""


def find_run(folder: Path) -> Run | None:
    """Read a folder's summary. Another program's file of that name counts as none."""
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    if not isinstance(summary, dict) or "method" not in summary:
        return None
    if not isinstance(summary.get("format"), int):
        return None
    if summary["format"] > SUMMARY_FORMAT:
        raise InputError(
            f"{folder / SUMMARY} is in format {summary['format']}, and this release reads up "
            f"to {SUMMARY_FORMAT}. Upgrade lpgames."
        )
    return Run(folder, summary)


def open_run(folder: str | Path) -> Run:
    """Open a folder that ``solve --out`` wrote."""
    if run := find_run(Path(folder)):
        return run
    raise InputError(
        f"{folder} is no folder that `lpgames solve {flag('out')}` wrote: it needs its {SUMMARY}."
    )


def run_behind(paths: Sequence[str | Path]) -> Run | None:
    """Find the run whose folder or strategy is among `paths`."""
    for path in map(Path, paths):
        if run := find_run(path) if path.is_dir() else None:
            return run
        if (run := find_run(path.parent)) and path in run.answer_files()[:1]:
            return run
    return None


def answer_files(paths: Sequence[str | Path]) -> Iterator[Path]:
    """Open up folders, and leave out the files of a saved solution that are only for reading."""
    for path in map(Path, paths):
        run = find_run(path.parent)
        if run and path.name in (SUMMARY, *run.files):
            if path in run.answer_files() or path.name in (*_ANSWERS, EQUILIBRIA):
                yield path
            else:
                log.info("Skipped %s, which holds nothing to judge.", path)
        elif not path.is_dir():
            yield path
        elif run := find_run(path):
            yield from run.answer_files()
        else:
            yield from (path / name for name in _ANSWERS if (path / name).exists())
