"""Write a run's folder. It holds one run, whole, and nothing of the user's is replaced."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from lpgames.core.output import digest
from lpgames.errors import InputError
from lpgames.formats.saved import SUMMARY, SUMMARY_FORMAT, find_run

_INCOMING = ".lpgames-incoming"


def replaced_files(folder: Path, names: Iterable[str] = ("strategy.csv",)) -> list[Path]:
    """List what a run that writes `names` would replace or remove. Refuse if any is the user's."""
    with _lock(folder):
        return _replaced(folder, names)


def _lock(folder: Path) -> BaseFileLock:
    """The lock's file lies elsewhere, so that it leaves nothing in the folder."""
    key = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    return FileLock(Path(tempfile.gettempdir(), f"lpgames-{key}.lock"), mode=0o666)


def _replaced(folder: Path, names: Iterable[str]) -> list[Path]:
    run = find_run(folder)
    paths = (folder / name for name in {SUMMARY, *names, *(run.files if run else ())})
    present = sorted(filter(os.path.lexists, paths))
    for path in present:
        if not (run and run.wrote(path.name)):
            edited = run and path.name in run.files
            fault = "has changed since lpgames wrote it" if edited else "was not written by lpgames"
            raise InputError(
                f"{path} {fault}, so it will not be replaced. Move it, or write to another folder."
            )
    return present


def save_run(
    folder: Path, summary: Mapping[str, Any], writers: Mapping[str, Callable[[Path], None]]
) -> list[Path]:
    """Put a run in place of the folder's earlier one, and give the paths.

    The slow writing is done elsewhere, so that a run which is killed meanwhile leaves no trace.
    """
    replaced_files(folder, writers)
    with tempfile.TemporaryDirectory(prefix="lpgames-") as scratch:
        staged = Path(scratch, "run")
        staged.mkdir()
        files = {}
        for name, write in writers.items():
            write(path := staged / name)
            files[name] = digest(path) if path.is_file() else None
        text = json.dumps({"format": SUMMARY_FORMAT, **summary, "files": files}, indent=2)
        (staged / SUMMARY).write_text(text + "\n", encoding="utf-8")
        folder.mkdir(parents=True, exist_ok=True)
        with _lock(folder):
            _swap_in(staged, folder, [*writers, SUMMARY])
    return [folder / name for name in (*writers, SUMMARY)]


def _swap_in(staged: Path, folder: Path, names: list[str]) -> None:
    incoming = folder / _INCOMING
    shutil.rmtree(incoming, ignore_errors=True)
    try:
        shutil.move(staged, incoming)  # From here on, every step is a rename.
        for old in _replaced(folder, names):
            if old.is_dir() or old.name not in names:
                old.rename(incoming / f"old-{old.name}")
        for name in names:
            os.replace(incoming / name, folder / name)
    finally:
        shutil.rmtree(incoming, ignore_errors=True)
