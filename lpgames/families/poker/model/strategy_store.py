"""Keep a whole profile of hold'em or the river in a Zarr group, and read it back.

Version 1 has, for each seat and street from 0, the array ``oop/weights0`` of a `RunoutStrategy`,
and for all but the last street ``oop/worth0`` of its `Outlook`. Before the river, ``leads`` has
`Layout.turn_leads`, which are counted afresh if it is absent. The attributes list the renamings of
suits, and the hands and nodes in the order of the arrays.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from lpgames.catalog.betting import BettingGame
from lpgames.catalog.range_game import SEATS
from lpgames.core.arrays import Array
from lpgames.errors import InputError
from lpgames.families.poker.model.runout_strategy import (
    SAME_SUITS,
    Layout,
    Outlook,
    RunoutStrategy,
    renamed,
)

STORE_NAME = "strategy.zarr"
FORMAT, VERSION = "lpgames poker strategy", 1

_CHUNK_BYTES = 2_000_000


def _contents(game: BettingGame) -> dict[str, Any]:
    """Name what the arrays are for."""
    return {
        "board": game.board_name,
        "hands": [list(listed.names) for listed in game.hand_lists],
        "nodes": {node.line: list(node.actions) for node in game.tree if node.player is not None},
    }


def write_store(policy: Sequence[RunoutStrategy], path: Path) -> None:
    """Write a profile. An earlier store stays until the new one is whole."""
    import zarr
    from zarr.codecs import BloscCodec, Crc32cCodec

    layout, outlook = policy[0].layout, policy[0].outlook
    attributes = {"format": FORMAT, "version": VERSION, "renamings": layout.renamings}
    unfinished = path.with_name(f"{path.name}.partial")
    group = zarr.create_group(
        unfinished, overwrite=True, attributes=attributes | _contents(layout.game)
    )
    arrays = {"leads": layout.turn_leads} if layout.streets > 1 else {}
    for seat, strategy in zip(SEATS, policy, strict=True):
        worth = outlook.worth[strategy.player] if outlook else ()
        arrays |= {f"{seat}/weights{street}": own for street, own in enumerate(strategy.weights)}
        arrays |= {f"{seat}/worth{street}": own for street, own in enumerate(worth)}
    for name, array in arrays.items():
        boards = min(max(_CHUNK_BYTES // max(array[0].nbytes, 1), 1), len(array))
        stored = group.create_array(
            name,
            shape=array.shape,
            dtype=array.dtype,
            chunks=(boards, max(array.shape[1], 1), array.shape[2]),
            compressors=[BloscCodec(cname="lz4", shuffle="shuffle"), Crc32cCodec()],
            config={"write_empty_chunks": True},
        )
        for first in range(0, len(array), 8 * boards):
            stored[first : first + 8 * boards] = array[first : first + 8 * boards]
    if path.exists():
        shutil.rmtree(path)
    unfinished.rename(path)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path} is missing or damaged: {error}") from None


class _StoredArray:
    """Reads as much of an array as is asked for."""

    def __init__(self, array: Any, path: Path) -> None:
        if array.nchunks_initialized < array.nchunks:  # Zarr would read a lost chunk as zeros.
            raise ValueError(f"files of {array.path} are lost")
        self._array, self._path, self.shape = array, path, array.shape
        self._chunk = lru_cache(maxsize=8)(self._read_chunk)

    def _read_chunk(self, number: int) -> Array:
        boards = self._array.chunks[0]
        return self[number * boards : (number + 1) * boards]

    def __getitem__(self, index: Any) -> Array:
        if isinstance(index, int):  # Neighbouring boards are often read next.
            number, place = divmod(index, self._array.chunks[0])
            return np.asarray(self._chunk(number)[place])
        with _reading(self._path):
            return np.asarray(self._array[index])


def read_store(game: BettingGame, path: Path, *, whole: bool = False) -> tuple[RunoutStrategy, ...]:
    """Open a profile of this game. Boards are read when asked for, or at once if `whole`."""
    import zarr

    with _reading(path):
        group = zarr.open_group(path, mode="r")
        attributes: dict[str, Any] = dict(group.attrs)
        if (attributes.get("format"), attributes.get("version")) != (FORMAT, VERSION):
            raise InputError(
                f"{path} is no poker strategy of version {VERSION}. A later release may read it."
            )
        for name, wanted in _contents(game).items():
            if attributes[name] != wanted:
                raise InputError(f"{path} is for another spot, which differs in its {name}.")
        layout = Layout(game, [tuple(suits) for suits in attributes["renamings"]])
        if not _is_sound(layout):
            raise ValueError("its renamings of the suits do not fit the spot")

        def arrays(player: int, kind: str, streets: int) -> list[Any]:
            found = [
                _StoredArray(group[f"{SEATS[player]}/{kind}{street}"], path)
                for street in range(streets)
            ]
            return [array[...] for array in found] if whole else found

        weights = [arrays(player, "weights", layout.streets) for player in (0, 1)]
        if any([array.shape for array in weights[p]] != layout.shapes(p) for p in (0, 1)):
            raise ValueError("its arrays have the wrong shapes")
        outlook = Outlook([arrays(player, "worth", layout.streets - 1) for player in (0, 1)])
        if layout.streets > 1 and "leads" in group:
            leads = _StoredArray(group["leads"], path)
            fits = leads.shape == (len(layout.runouts(layout.streets - 2)), *layout.hand_counts)
            if not fits or (whole and not np.array_equal(leads[...], layout.turn_leads)):
                raise ValueError("its equities are not those of the spot")
            layout.turn_leads = leads
    return tuple(RunoutStrategy(layout, player, weights[player], outlook) for player in (0, 1))


def _is_sound(layout: Layout) -> bool:
    """Tell whether each renaming takes the board to itself, and each range into itself."""
    board = layout.board
    return all(
        tuple(sorted(suits)) == SAME_SUITS and set(renamed(board, suits)) == set(board)
        for suits in layout.renamings
    ) and all((columns >= 0).all() for columns in layout.hand_maps)
