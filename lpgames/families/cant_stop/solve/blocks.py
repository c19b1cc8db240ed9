"""Hand one block, and those that it depends on, to the kernel."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lpgames.catalog.cant_stop_moves import Markers
from lpgames.core.alignment import aligned_zeros
from lpgames.core.arrays import Ints
from lpgames.families.cant_stop.solve.batches import Batches, batches
from lpgames.families.cant_stop.solve.boxes import Block, Turn
from lpgames.families.cant_stop.solve.lanes import LANES, ROW_BYTES, Words
from lpgames.families.cant_stop.solve.layout import Key, Layout, marker_placements
from lpgames.families.cant_stop.solve.newton import Search, sweep_block
from lpgames.families.cant_stop.solve.recipes import MENUS, last_marker_odds
from lpgames.families.cant_stop.solve.roll_code import find_line_code, find_roll_code
from lpgames.families.cant_stop.solve.sweep import Sweep
from lpgames.families.cant_stop.solve.tiles import place_shares

Values: TypeAlias = NDArray[np.floating[Any]]
"""A block's values, in the order of its tiles."""


@dataclass(frozen=True)
class TurnGains:
    """The turns saved over a bust in each state of one anchor's turn, under the best play."""

    gains: NDArray[np.float64]
    boxes: NDArray[np.int64]
    remaining: list[int]
    mirrored: bool

    def gain(self, markers: Markers) -> float:
        """Give the gain where the player may stop or roll. As in the rules, columns start at 2."""
        last = len(self.remaining) - 1
        placed = [(last - (c - 2) if self.mirrored else c - 2, steps) for c, steps in markers]
        index = marked = 0
        for column, steps in sorted(placed):
            index = index * self.remaining[column] + steps - 1
            marked |= 1 << column
        return float(self.gains[self.boxes[marked] + index])


class Sweeper:
    """The kernel's arguments for one block. It keeps the blocks that they point to alive."""

    def __init__(self, layout: Layout, key: Key, values: Values, fetch: Callable[[Key], Values]):
        self.batches = batches(layout.block_shape)
        self._held = [np.zeros_like(values)]
        self.block = self._describe(layout, key, values, fetch)
        most_steps = self.block.outer + self.block.inner_sizes - 1
        self.turn, states = _empty_turn(most_steps), marker_placements(most_steps.tolist()) + 1
        stops = aligned_zeros(states, LANES * values.itemsize // 8).view(values.dtype)
        stops[0] = np.inf  # The first roll is forced.
        # The sweeps take turns in one buffer, which spares the cache.
        self._gains = aligned_zeros(states + len(most_steps) ** 2, ROW_BYTES // 8)
        rough = _empty_sweep(self.turn, self._gains.view(np.float32), stops)
        fine = _empty_sweep(self.turn, self._gains, stops)
        other_half = fine._replace(first_lane=fine.lanes, stops=fine.stops + fine.stop_bytes // 2)
        self.search = Search(
            values=values,
            stops=stops,
            sweeps=(rough, fine, other_half),
            guesses=np.zeros((2, LANES), values.dtype),
            errors=np.zeros((2, LANES)),
            slopes=np.zeros(len(values)),
            counts=np.zeros(2, np.int64),
        )

    def _describe(
        self, layout: Layout, key: Key, values: Values, fetch: Callable[[Key], Values]
    ) -> Block:
        def by_column(columns: Sequence[int], numbers: Sequence[int], other: int = 0) -> Any:
            spread = np.full(len(layout.top) + 1, other)
            spread[list(columns)] = numbers
            return spread

        addresses = np.full([steps + 1 for steps in key], self._held[0].ctypes.data)
        mirrored = np.zeros(addresses.shape, np.uint8)
        addresses[key] = values.ctypes.data
        for lower in layout.within_a_turn(key):
            if not layout.is_won(lower):
                kept = layout.kept(lower)
                self._held.append(fetch(kept))
                addresses[lower], mirrored[lower] = self._held[-1].ctypes.data, kept != lower
        shares = np.zeros((len(layout.top) + 1, 2, max(layout.block_shape)), np.int64)
        for column, share in zip(layout.inner, place_shares(layout.block_shape), strict=True):
            shares[column, 0, : len(share)] = shares[-2 - column, 1, : len(share)] = share
        return Block(
            by_column(layout.outer, key),
            by_column(layout.inner, _strides(layout.block_shape)),
            by_column(layout.outer, _strides(addresses.shape)),
            by_column(layout.inner, layout.block_shape, 1),
            addresses.ravel()[::-1].copy(),
            mirrored.ravel()[::-1].copy(),
            shares,
            layout.columns_to_win,
        )

    def solve(self, residual: float) -> float:
        """Fill in the values, aiming for `residual`. Give the largest residual left."""
        return sweep_block(self.block, self.batches, self.turn, self.search, residual)

    def measure(self) -> float:
        """Give the largest residual of the values as they are."""
        return sweep_block(self.block, self.batches, self.turn, self.search, math.inf)

    def gains(self, index: int, mirrored: bool) -> TurnGains:
        """Sweep the one anchor at `index`, or stand in for its mirror image."""
        alone = Batches(np.array([index], np.uint32), np.arange(2))
        sweep_block(self.block, alone, self.turn, self.search, math.inf)
        remaining = self.turn.remaining[:-1, 0].tolist()
        gains = self._gains[: marker_placements(remaining) + 1, 0].copy()
        return TurnGains(gains, self.turn.boxes.copy(), remaining, mirrored)


def _strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def _rows(*shape: int) -> Words:
    return aligned_zeros(*shape, ROW_BYTES // 8).view(np.uint32)


def _empty_turn(most_steps: Ints) -> Turn:
    columns = len(most_steps)
    return Turn(
        anchors=np.zeros(LANES, np.uint32),
        remaining=np.zeros((columns, LANES), np.uint32),
        extents=np.zeros(columns, np.int64),
        bits=np.zeros(columns, np.int64),
        boxes=np.zeros(1 << columns - 1, np.int64),
        places=_rows(columns, most_steps.max() + 2, 2),
    )


def _empty_sweep(turn: Turn, gains: NDArray[Any], stops: NDArray[Any]) -> Sweep:
    columns, sides = len(turn.bits) - 1, len(turn.bits) // 2
    chances, menus = _odds(sides, gains.dtype)
    line_code = np.zeros(len(MENUS), np.int64)
    find_line_code(gains, stops, line_code)
    return Sweep(
        lanes=gains.shape[1],
        first_lane=0,
        gains=gains.view(np.uint32),
        spare=len(stops),
        stops=stops.ctypes.data,
        stop_bytes=stops.strides[0],
        bust=_rows(),
        room=_rows(*turn.places.shape[:2]),
        doubles=np.zeros(columns, np.int64),
        beside=np.zeros((columns + 1, columns), np.int64),
        lists=np.zeros(columns, np.int64),
        entries=np.zeros((columns, 5), np.int64),
        chances=chances,
        line_code=line_code[menus],
        roll_code=find_roll_code(gains, stops, (0,) * sides),
    )


@lru_cache(maxsize=4)
def _odds(sides: int, dtype: np.dtype[Any]) -> tuple[Words, Ints]:
    chances, menus = last_marker_odds(sides)
    return chances.astype(dtype).view(np.uint32), menus
