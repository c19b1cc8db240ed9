"""A table on disk: one Zarr array, with a chunk for each block.

A chunk is written whole or not at all, and carries a checksum. One that is missing or damaged
reads as unsolved. Another processor or release may solve a block to other last digits, and
the residuals above a block hold only for the digits that they were measured with. So a block that
is written out of turn gets a marker file, which stays until those have been measured again.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from filelock import FileLock, Timeout
from numpy.typing import NDArray
from zarr.codecs import Crc32cCodec

from lpgames.errors import InputError, flag
from lpgames.families.cant_stop.solve.layout import Key, Layout
from lpgames.families.cant_stop.solve.plan import LARGEST_RESIDUAL, Plan

FORMAT = "lpgames/cant-stop"
VERSION = 1

_LOCK = "lock"
# Where the file system has no locks, filelock writes the holder's process and host into the file.
_LOCK_TEXT = re.compile(rb"(\d+\n.+\n(.*\n)?)?")
_REDONE = ".redone"
# Zarr writes to such a name, and then renames.
_UNFINISHED = re.compile(r"(zarr|c[.\d]*)\.[0-9a-f]{32}\.partial")


class Store:
    """The blocks in a folder, each in row-major order."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.redone: set[Key] = set()  # The marked blocks that this process knows of.
        try:
            self._array = zarr.open_array(folder, mode="r+")
            facts: dict[str, Any] = dict(self._array.attrs)
            if (facts["format"], facts["version"]) != (FORMAT, VERSION):
                raise InputError(f"it is {facts['format']!r}, version {facts['version']!r}")
            top = tuple(size - 1 for size in self._array.shape)
            layout = Layout(top, int(facts["columns_to_win"]), int(facts["block_entries"]))
            self.plan = Plan(layout, float(facts["residual"]), self._array.dtype.name)
            self.tolerance = float(facts["tolerance"])
            # The bounds rest on these figures, and no checksum covers them.
            if not 0 < self.plan.residual <= min(self.tolerance / 2, LARGEST_RESIDUAL):
                raise InputError("its residual does not fit its tolerance")
            if self._array.chunks != _chunk_shape(layout) or not np.isnan(self._array.fill_value):
                raise InputError("its chunks are not laid out as blocks")
        except (ValueError, KeyError, TypeError, AttributeError, FileNotFoundError) as error:
            raise InputError(
                f"{folder} is not a Can't Stop store of version {VERSION} ({error}). "
                "Name such a store, or an empty folder."
            ) from None

    def read(self, key: Key) -> NDArray[Any] | None:
        """Give a block, unless it is missing or damaged."""
        try:
            values = np.ravel(self._array[self.plan.layout.slices(key)])
        except ValueError:
            return None
        return None if np.isnan(values).any() else values

    def write(self, key: Key, values: NDArray[Any]) -> None:
        try:
            if any(self._file(k).exists() for k in (key, *self.plan.layout.just_above(key))):
                self._file(key, _REDONE).touch()
                self.redone.add(key)
            self._array[self.plan.layout.slices(key)] = values.reshape(self.plan.layout.block_shape)
        except OSError as error:
            raise OSError(
                f"Could not write to {self.folder}: {error}. The finished blocks are safe; "
                "the same command will go on from them."
            ) from error

    def written(self, ending: str = "") -> list[Key]:
        """List the blocks that have a file, intact or not."""
        return [key for key in self.plan.layout.kept_keys() if self._file(key, ending).exists()]

    @contextmanager
    def settling(self) -> Iterator[bool]:
        """Tell whether any block is marked. The markers go if the ``with`` block ends well."""
        self.redone = set(self.written(_REDONE))
        yield bool(self.redone)
        while self.redone:
            self._file(self.redone.pop(), _REDONE).unlink(missing_ok=True)

    def _file(self, key: Key, ending: str = "") -> Path:
        place = (0 if isinstance(index, slice) else index for index in self.plan.layout.slices(key))
        return self.folder / (self._array.metadata.encode_chunk_key(tuple(place)) + ending)


def store_in(folder: Path) -> Store | None:
    """Open the store in `folder`, unless that is absent or empty."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. A store needs a folder.")
    used = folder.exists() and not all(map(_is_left_over, folder.iterdir()))
    return Store(folder) if used else None


def _is_left_over(path: Path) -> bool:
    """Tell whether a run that was killed before its first write could have left this file."""
    if path.name == _LOCK and path.is_file():
        with path.open("rb") as file:
            return bool(_LOCK_TEXT.fullmatch(file.read(1000)))
    return bool(_UNFINISHED.fullmatch(path.name))


def existing_store(folder: Path, layout: Layout, tolerance: float) -> Store | None:
    """Open the store in `folder`, if there is one. Refuse one that does not hold `layout`."""
    if (store := store_in(folder)) is None:
        return None
    held = store.plan.layout
    if (held.top, held.columns_to_win) != (layout.top, layout.columns_to_win):
        raise InputError(
            f"{folder} is the store for other rules: columns of {_listed(held.top)} steps, "
            f"{held.columns_to_win} to win. This needs {_listed(layout.top)}, "
            f"{layout.columns_to_win} to win. Name another folder."
        )
    if tolerance < store.tolerance:
        raise InputError(
            f"{folder} was started with a tolerance of {store.tolerance:g}, too coarse for "
            f"{tolerance:g}. Name another folder, or pass {flag('tolerance')} {store.tolerance:g}."
        )
    return store


@contextmanager
def writing(folder: Path, plan: Plan, tolerance: float) -> Iterator[Store]:
    """Open or create a store, and keep other runs out of it within the block."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is using {folder}. Let it finish, or stop it.") from None
    try:
        store = existing_store(folder, plan.layout, tolerance) or _create(folder, plan, tolerance)
        for path in folder.iterdir():
            if _UNFINISHED.fullmatch(path.name):
                path.unlink(missing_ok=True)
        yield store
    finally:
        lock.release()


def _create(folder: Path, plan: Plan, tolerance: float) -> Store:
    layout = plan.layout
    zarr.create_array(
        folder,
        shape=tuple(steps + 1 for steps in layout.top),
        chunks=_chunk_shape(layout),
        dtype=plan.dtype,
        fill_value=np.nan,
        compressors=[Crc32cCodec()],
        chunk_key_encoding={"name": "default", "separator": "."},
        dimension_names=[f"steps left in {column + 2}" for column in range(len(layout.top))],
        attributes={
            "format": FORMAT,
            "version": VERSION,
            "columns_to_win": int(layout.columns_to_win),
            "block_entries": layout.block_entries,
            "tolerance": tolerance,
            "residual": plan.residual,
        },
    )
    return Store(folder)


def _chunk_shape(layout: Layout) -> tuple[int, ...]:
    return tuple(s + 1 if c in layout.inner else 1 for c, s in enumerate(layout.top))


def _listed(top: tuple[int, ...]) -> str:
    return ",".join(map(str, top))
