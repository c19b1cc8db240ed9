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
from lpgames.families.cant_stop.solve.batches import Batches, batches
from lpgames.families.cant_stop.solve.boxes import Block, Turn
from lpgames.families.cant_stop.solve.lanes import LANES, PARTS
from lpgames.families.cant_stop.solve.layout import Key, Layout, marker_placements
from lpgames.families.cant_stop.solve.newton import sweep_block
from lpgames.families.cant_stop.solve.recipes import last_marker_weights
from lpgames.families.cant_stop.solve.sweep import Sweep, roll_address

Values: TypeAlias = NDArray[np.floating[Any]]
"""A block's values, in the order of its batches."""

_MEASURE_ONLY = -1.0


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
        self._batches = batches(layout.block_shape)
        self._held = [np.zeros_like(values)]
        self._block = self._describe(layout, key, values, fetch)
        corner = self._block.outer + self._block.inner_sizes - 1
        self._turn = _empty_turn(corner)
        states, columns = marker_placements(corner.tolist()) + 1, len(layout.top)
        # The two precisions take turns in one buffer, which halves the load on the cache.
        gains = aligned_zeros(states + len(corner) ** 2, LANES)
        stops = aligned_zeros(states, LANES * values.itemsize // 8).view(values.dtype)
        operands = np.zeros((columns, columns, 2), np.int64)

        def sweep(bust: NDArray[Any]) -> Sweep:
            weights = _spread_weights(layout.sides, bust.dtype)
            roll = roll_address((0,) * layout.sides, bust)
            return Sweep(gains.view(bust.dtype), stops, bust, operands, *weights, roll)

        self._fine = sweep(self._turn.bust)
        self._rough = sweep(aligned_zeros(LANES).view(np.complex64))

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
        return Block(
            values,
            by_column(layout.outer, key),
            by_column(layout.inner, _strides(layout.block_shape)),
            by_column(layout.outer, _strides(addresses.shape)),
            by_column(layout.inner, layout.block_shape, 1),
            addresses.ravel()[::-1].copy(),
            mirrored.ravel()[::-1].copy(),
            layout.columns_to_win,
        )

    def _run(self, which: Batches, residual: float) -> float:
        return sweep_block(self._block, which, self._turn, self._rough, self._fine, residual)

    def solve(self, residual: float) -> float:
        """Fill in the values, aiming for `residual`. Give the largest residual left."""
        return self._run(self._batches, residual)

    def measure(self) -> float:
        """Give the largest residual of the values as they are."""
        return self._run(self._batches, _MEASURE_ONLY)

    def turn(self, index: int, mirrored: bool) -> TurnGains:
        """Sweep the one anchor at `index`, or stand in for its mirror image."""
        place = int(self._batches.places[0, index])
        self._run(self._batches._replace(starts=np.array([place, place + 1])), _MEASURE_ONLY)
        remaining = self._turn.remaining[:-1, 0].tolist()
        gains = self._fine.gains[: marker_placements(remaining) + 1, 0].copy()
        return TurnGains(gains, self._turn.boxes.copy(), remaining, mirrored)


@lru_cache(maxsize=4)
def _spread_weights(sides: int, dtype: np.dtype[Any]) -> tuple[NDArray[Any], NDArray[np.int64]]:
    weights = last_marker_weights(sides)
    spread = aligned_zeros(*weights.shape, LANES // PARTS).view(np.finfo(dtype).dtype)
    spread[:] = weights[..., None]
    return spread, (weights > 0) @ (1 << np.arange(weights.shape[-1]))


def _strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def _empty_turn(corner: NDArray[np.int64]) -> Turn:
    columns, steps = len(corner), int(corner.max()) + 2
    return Turn(
        anchors=np.zeros(LANES, np.uint32),
        remaining=np.zeros((columns, LANES), np.uint32),
        extents=np.zeros(columns, np.int64),
        room=aligned_zeros(steps, columns, LANES).view(np.int64),
        offsets=np.zeros((columns, steps, LANES), np.uint32),
        indices=aligned_zeros(3, LANES // 2).view(np.uint32),
        entries=np.zeros((columns, 5), np.int64),
        bits=np.zeros(columns, np.int64),
        boxes=np.zeros(1 << columns - 1, np.int64),
        bust=aligned_zeros(LANES),
        gain=np.zeros(LANES),
        slope=np.zeros(LANES),
    )
