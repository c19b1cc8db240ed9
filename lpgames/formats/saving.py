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
from lpgames.formats.saved import READY, SUMMARY, SUMMARY_FORMAT, Run, find_run

_INCOMING = ".lpgames-incoming"


def replaced_files(folder: Path, names: Iterable[str] = ("strategy.csv",)) -> list[Path]:
    """List what a run that writes `names` would replace or remove. Refuse if any is the user's."""
    with _lock(folder):
        _finish_swap(folder)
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
        _require_ours(path, run)
    return present


def _require_ours(path: Path, run: Run | None) -> None:
    if not (run and run.wrote(path.name)):
        edited = run and path.name in run.files
        fault = "has changed since lpgames wrote it" if edited else "was not written by lpgames"
        raise InputError(
            f"{path} {fault}, so it will not be replaced. Move it, or write to another folder."
        )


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
    _finish_swap(folder)
    try:
        shutil.move(staged, folder / _INCOMING)  # From here on, every step is a rename.
        _replaced(folder, names)
        (folder / _INCOMING).rename(folder / READY)
        _finish_swap(folder)
    finally:
        _finish_swap(folder)  # Ctrl-C must not leave half of each run.


def _finish_swap(folder: Path) -> None:
    """Put a ready run in place, even one whose writer was killed, and drop one that is not."""
    ready = folder / READY
    if new := find_run(ready):
        old = find_run(folder)
        for name in {*new.files, *(old.files if old else ())}:
            moved = name in new.files and not (ready / name).exists()
            if not moved and os.path.lexists(path := folder / name):
                _require_ours(path, old)
                path.rename(ready / f"old-{name}")
        for name in (*new.files, SUMMARY):
            if (ready / name).exists():
                os.replace(ready / name, folder / name)
    for scratch in (ready, folder / _INCOMING):
        shutil.rmtree(scratch, ignore_errors=True)
