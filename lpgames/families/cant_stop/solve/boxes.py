"""Lay out the turns of a batch of anchors, and look up what stopping leads to.

A state's *stop* is the value of the anchor that stopping there leads to. The states with the same
marked columns form a *box*, indexed by each marker's steps less one. The box fits the batch's
largest anchor. In a lane with less room, a state past the top of a column is a copy of the state
at the top, and a mask switches off the moves that would go nowhere.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lpgames.core.arrays import Ints
from lpgames.core.compiled import kernel_with
from lpgames.families.cant_stop.solve.lanes import LANES, gather, prefetch

# Nothing here allocates, and without reference counts a call between steps costs nothing.
kernel = kernel_with(_nrt=False, error_model="numpy")
step = kernel_with(
    _nrt=False, error_model="numpy", forceinline=True, no_cpython_wrapper=True, cache=False
)


class Block(NamedTuple):
    """A block and those below it. Arrays by column have one more column, which is closed."""

    outer: Ints  # By column: the remaining steps, where the whole block shares them.
    inner_strides: Ints  # By column: the stride among a block's anchors, or 0.
    outer_strides: Ints  # By column: the stride among the blocks, or 0.
    inner_sizes: Ints  # By column: the block's extent, or 1.
    addresses: Ints  # By block, counting down from this one: where its values are.
    mirrored: NDArray[np.uint8]  # By block: whether its mirror image stands in for it.
    place_shares: Ints  # By column, mirror image and steps left, as `tiles` gives them.
    columns_to_win: int


class Turn(NamedTuple):
    """What a batch's turn looks like. Marker sets are bit masks of columns. State 0 starts it."""

    anchors: NDArray[np.uint32]  # By lane: the index in the block.
    remaining: NDArray[np.uint32]  # By column and lane.
    extents: Ints  # By column: the most steps that any lane has left, but at least 1.
    bits: Ints  # By column: its bit, or 0 if it is closed.
    boxes: Ints  # By marker set: its first state.
    # By column, steps taken, mirror image and lane: what those steps add to a value's place.
    # No steps add nothing, so ``places[0, 0]`` has the anchors' own.
    places: NDArray[np.uint32]


@kernel
def lay_out_turn(block: Block, turn: Turn) -> int:
    """Fit the turn to `turn.anchors`. Give the number of columns that they still need."""
    needed = block.columns_to_win + 1
    for lane in range(LANES):
        turn.places[0, 0, 0, lane] = turn.places[0, 0, 1, lane] = 0
    for column in range(len(turn.bits)):
        stride, size, most = block.inner_strides[column], block.inner_sizes[column], 0
        for lane in range(LANES):
            inner = turn.anchors[lane] // stride % size if stride else 0
            turn.remaining[column, lane] = block.outer[column] + inner
            most = max(most, block.outer[column] + inner)
        turn.extents[column] = max(most, 1)
        turn.bits[column] = 1 << column if most else 0
        needed -= most == 0
        for lane in range(LANES if stride else 0):
            left = np.int64(turn.remaining[column, lane])
            for image in range(2):
                shares = block.place_shares[column, image]
                turn.places[0, 0, image, lane] += shares[left]
                for steps in range(1, most + 1):
                    change = shares[max(left - steps, 0)] - shares[left]
                    turn.places[column, steps, image, lane] = change
    return needed


@step
def is_top(turn: Turn, column: int, index: int) -> int:
    """Tell whether a marker has finished an open column in every lane."""
    return int((index + 1 == turn.extents[column]) & (turn.bits[column] != 0))


@step
def _gather_box(
    block: Block, turn: Turn, stops: NDArray[Any], marked: Any, needed: int, early: int
) -> None:
    """Fill a box's stops, but for those that win in every lane. If `early`, only prefetch them."""
    a, b, c = marked
    state = turn.boxes[turn.bits[a] | turn.bits[b] | turn.bits[c]]
    for lane in range(LANES):  # The first guess reads this state, even if it wins.
        stops[state, lane] = 0
    out_a, out_b, out_c = block.outer_strides[a], block.outer_strides[b], block.outer_strides[c]
    size_c, rows = turn.extents[c], turn.places.shape[1]
    for i in range(1, turn.extents[a] + 1):
        for j in range(1, turn.extents[b] + 1):
            short = needed - is_top(turn, a, i - 1) - is_top(turn, b, j - 1)
            playing = 0 if short <= 0 else size_c - (short == is_top(turn, c, size_c - 1))
            in_a, in_b = 2 * (a * rows + i), 2 * (b * rows + j)
            for k in range(1, playing + 1):
                below = np.uint64(i * out_a + j * out_b + k * out_c)
                image, address = np.int64(block.mirrored[below]), block.addresses[below]
                terms = image, in_a + image, in_b + image, 2 * (c * rows + k) + image
                row = stops[np.uint64(state + k - 1)]
                if early:
                    prefetch(row, address, turn.places, terms)
                else:
                    gather(row, address, turn.places, terms)
            state += size_c


@kernel
def gather_stops(block: Block, turn: Turn, stops: NDArray[Any], needed: int) -> None:
    """Lay out the boxes, and fill `stops` by state and lane. The extra column is no marker."""
    none, bits, extents = len(turn.bits) - 1, turn.bits, turn.extents
    states = 1
    for a in range(none):
        for b in range(a + 1, none + 1):
            for c in range(min(b + 1, none), none + 1):
                if bits[a] and (bits[b] or b == none) and (bits[c] or c == none):
                    turn.boxes[bits[a] | bits[b] | bits[c]] = states
                    states += extents[a] * extents[b] * extents[c]
                    for early in (1, 0):
                        _gather_box(block, turn, stops, (a, b, c), needed, early)
