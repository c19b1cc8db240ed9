"""Lay out the turns of a batch of anchors, and look up what stopping leads to.

The states with the same marked columns form a *box*, indexed by each marker's steps less one. The
box fits the batch's largest anchor. In a lane with less room, a state past the top of a column
is a copy of the state at the top, and a mask switches off the moves that would go nowhere.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lpgames.core.arrays import Floats, Ints
from lpgames.core.compiled import kernel_with
from lpgames.families.cant_stop.solve.lanes import LANES, gather, prefetch, subtract

_CACHED_STATES = 10_000  # A larger turn's stops are so scattered that prefetching pays.

# Nothing here allocates, and without reference counts a call between steps costs nothing.
kernel = kernel_with(_nrt=False, error_model="numpy")
step = kernel_with(
    _nrt=False, error_model="numpy", forceinline=True, no_cpython_wrapper=True, cache=False
)


class Block(NamedTuple):
    """A block and those below it. Arrays by column have one more column, which is closed."""

    values: NDArray[Any]
    outer: Ints  # By column: the remaining steps, where the whole block shares them.
    inner_strides: Ints  # By column: the stride within a block, or 0.
    outer_strides: Ints  # By column: the stride among the blocks, or 0.
    inner_sizes: Ints  # By column: the block's extent, or 1.
    addresses: Ints  # By block, counting down from this one: where its values are.
    mirrored: NDArray[np.uint8]  # By block: whether its mirror image stands in for it.
    columns_to_win: int


class Turn(NamedTuple):
    """What a batch's turn looks like. Marker sets are bit masks of columns."""

    anchors: NDArray[np.uint32]  # By lane: the index in the block.
    remaining: NDArray[np.uint32]  # By column and lane.
    extents: Ints  # By column: the most steps that any lane has left, but at least 1.
    room: Ints  # By steps taken, column and lane: all ones if it can take another, or 0.
    offsets: NDArray[np.uint32]  # By column, steps taken and lane: how far back in the block.
    indices: NDArray[np.uint32]  # By marker and lane: scratch space.
    entries: Ints  # Scratch space: by open column, how a third marker there enters its box.
    bits: Ints  # By column: its bit, or 0 if it is closed.
    boxes: Ints  # By marker set: its first state.
    bust: Floats  # By lane: the anchor's own value.
    gain: Floats  # By lane: the gain of the first roll, at that value.
    slope: Floats  # By lane: the slope of that gain, when it was last found.


@kernel
def measure_turn(block: Block, turn: Turn) -> int:
    """Fit the turn to `turn.anchors`. Give the number of columns that they still need."""
    needed = block.columns_to_win + 1
    for column in range(len(turn.bits)):
        stride, size, most = block.inner_strides[column], block.inner_sizes[column], 0
        for lane in range(LANES):
            inner = turn.anchors[lane] // stride % size if stride else 0
            turn.remaining[column, lane] = block.outer[column] + inner
            most = max(most, block.outer[column] + inner)
        turn.extents[column] = max(most, 1)
        turn.bits[column] = 1 << column if most else 0
        needed -= most == 0
        for steps in range(turn.extents[column] + 1):
            for lane in range(LANES):
                left = turn.remaining[column, lane]
                turn.room[steps, column, lane] = -(steps < left)
                turn.offsets[column, steps, lane] = stride * min(steps, left)
    return needed


@step
def is_top(turn: Turn, column: int, index: int) -> int:
    """Tell whether a marker has finished an open column in every lane."""
    return int((index + 1 == turn.extents[column]) & (turn.bits[column] != 0))


@step
def _gather_box(
    block: Block,
    places: Any,
    turn: Turn,
    stops: Any,
    a: int,
    b: int,
    c: int,
    needed: int,
    early: int,
) -> None:
    """Fill a box's stops, or if `early` only prefetch them."""
    state = turn.boxes[turn.bits[a] | turn.bits[b] | turn.bits[c]]
    stride_a, stride_b, stride_c = (
        block.outer_strides[a],
        block.outer_strides[b],
        block.outer_strides[c],
    )
    backs_a, backs_b, backs_c = turn.offsets[a], turn.offsets[b], turn.offsets[c]
    after_a, after_b, after_c = turn.indices[0], turn.indices[1], turn.indices[2]
    size_c = turn.extents[c]
    for i in range(1, turn.extents[a] + 1):
        subtract(after_a, turn.anchors, backs_a[i])
        for j in range(1, turn.extents[b] + 1):
            subtract(after_b, after_a, backs_b[j])
            short = needed - is_top(turn, a, i - 1) - is_top(turn, b, j - 1)
            playing = 0 if short <= 0 else size_c - (short == is_top(turn, c, size_c - 1))
            for k in range(1, playing + 1):
                below = np.uint64(i * stride_a + j * stride_b + k * stride_c)
                subtract(after_c, after_b, backs_c[k])
                place = places[block.mirrored[below]]
                row, address = stops[np.uint64(state + k - 1)], block.addresses[below]
                if early:
                    prefetch(row, address, place, after_c)
                else:
                    gather(row, address, place, after_c)
            for won in range(state + playing, state + size_c):
                for lane in range(LANES):
                    stops[np.uint64(won), lane] = 0.0
            state += size_c


@kernel
def gather_stops(block: Block, places: Any, turn: Turn, stops: Any, needed: int) -> None:
    """Lay out the boxes, and fill `stops` by state and lane. The extra column is no marker."""
    none, bits, extents = len(turn.bits) - 1, turn.bits, turn.extents
    states = 1
    for a in range(none):
        for b in range(a + 1, none + 1):
            for c in range(min(b + 1, none), none + 1):
                if bits[a] and (bits[b] or b == none) and (bits[c] or c == none):
                    turn.boxes[bits[a] | bits[b] | bits[c]] = states
                    states += extents[a] * extents[b] * extents[c]
                    for early in range(len(stops) > _CACHED_STATES, -1, -1):
                        _gather_box(block, places, turn, stops, a, b, c, needed, early)
