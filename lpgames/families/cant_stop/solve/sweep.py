"""The kernel: Newton's method on a batch of anchors at once.

Let x be an anchor's value, and count each state of its turn by its *gain*: the turns that it saves
over a bust. Stopping at the anchor p gains x - V(p), a bust gains 0, and a roll gains the mean of
its best options. The gain G(x) of the turn's first roll is convex and piecewise linear, its slope
is the chance of not busting, and x = 1 + x - G(x) says that G(x) = 1.

One sweep in single precision gives G and its slope at a guess. After Newton's step, one in double
precision measures the residual |G(x) - 1| of the number that is really stored. Steps repeat until
every residual is small enough, which the first step nearly always achieves.

The states with the same marked columns form a *box*, indexed by each marker's steps less one. The
box fits the batch's largest anchor. In a lane with less room, a state past the top of a column
is a copy of the state at the top, and a bit mask switches off the moves that would go nowhere.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lpgames.core.compiled import kernel_with
from lpgames.families.cant_stop.solve.batches import Batches
from lpgames.families.cant_stop.solve.lanes import (
    LANES,
    add,
    add_weighted,
    better,
    gain_by_stopping,
    load,
    read_value,
    store,
)
from lpgames.families.cant_stop.solve.recipes import Recipes

Integers: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

ALL = (1 << LANES) - 1
MOST_STEPS = 60

# Nothing here allocates, and without reference counts a call between steps costs nothing.
kernel = kernel_with(_nrt=False, error_model="numpy")
step = kernel_with(
    _nrt=False, error_model="numpy", forceinline=True, no_cpython_wrapper=True, cache=False
)


class Block(NamedTuple):
    """A block and those below it. Arrays by column have one more column, which is closed."""

    values: NDArray[Any]
    outer: Integers  # By column: the remaining steps, where the whole block shares them.
    inner_strides: Integers  # By column: the stride within a block, or 0.
    outer_strides: Integers  # By column: the stride among the blocks, or 0.
    inner_sizes: Integers  # By column: the block's extent, or 1.
    addresses: Integers  # By block, counting down from this one: where its values are.
    mirrored: NDArray[np.uint8]  # By block: whether its mirror image stands in for it.
    columns_to_win: int


class Turn(NamedTuple):
    """What a batch's turn looks like. Marker sets are bit masks of columns."""

    anchors: Integers  # By lane: the index in the block.
    remaining: Integers  # By column and lane.
    extents: Integers  # By column: the most steps that any lane has left, but at least 1.
    room: Integers  # By column and steps taken: the lanes that can take another.
    offsets: NDArray[np.uint32]  # By column, steps taken and lane: how far back in the block.
    bits: Integers  # By column: its bit, or 0 if it is closed.
    boxes: Integers  # By marker set: its first state.
    stops: Floats  # By state and lane: the value of the anchor that stopping leads to.
    bust: Floats  # By lane: the anchor's own value.
    gain: Floats  # By lane: G at that value.
    slope: Floats  # By lane: the slope of G, when it was last found.


class Sweep(NamedTuple):
    """The gains by state and lane, in one of the two precisions. State 0 starts the turn."""

    gains: NDArray[Any]
    slots: NDArray[Any]
    recipes: Recipes


@step
def _stride(turn: Turn, column: int, second: int, third: int) -> Any:
    """Give a column's stride in the box that it shares with two others."""
    extents = turn.extents
    return (extents[second] if second > column else 1) * (extents[third] if third > column else 1)


@step
def _room(turn: Turn, column: int, index: int) -> Any:
    return turn.room[column, np.uint64(index + 1)]


@step
def _ahead(turn: Turn, column: int, index: int, steps: int) -> Any:
    """Count how many of so many further steps stay within the box."""
    return min(steps, turn.extents[column] - 1 - index)


@kernel
def _measure_turn(block: Block, turn: Turn) -> int:
    """Fit the turn to `turn.anchors`. Give the number of columns that they still need."""
    needed = block.columns_to_win + 1
    for column in range(len(turn.bits)):
        stride, most = block.inner_strides[column], 0
        for lane in range(LANES):
            inner = turn.anchors[lane] // stride % block.inner_sizes[column] if stride else 0
            turn.remaining[column, lane] = block.outer[column] + inner
            most = max(most, turn.remaining[column, lane])
        turn.extents[column] = max(most, 1)
        turn.bits[column] = 1 << column if most else 0
        needed -= most == 0
        for steps in range(turn.extents[column] + 1):
            room = 0
            for lane in range(LANES):
                room |= (steps < turn.remaining[column, lane]) << lane
                turn.offsets[column, steps, lane] = stride * min(
                    steps, turn.remaining[column, lane]
                )
            turn.room[column, steps] = room
    return needed


@step
def _gather_box(block: Block, places: Any, turn: Turn, a: int, b: int, c: int, needed: int) -> None:
    """Look up what stopping leads to in each state of a box."""
    state = turn.boxes[turn.bits[a] | turn.bits[b] | turn.bits[c]]
    strides, offsets = block.outer_strides, turn.offsets
    for i in range(1, turn.extents[a] + 1):
        for j in range(1, turn.extents[b] + 1):
            tops = _is_top(turn, a, i - 1) + _is_top(turn, b, j - 1)
            for k in range(1, turn.extents[c] + 1):
                stops = turn.stops[state]
                state += 1
                if tops + _is_top(turn, c, k - 1) >= needed:
                    for lane in range(LANES):
                        stops[lane] = 0.0
                    continue
                below = i * strides[a] + j * strides[b] + k * strides[c]
                address, place = block.addresses[below], places[block.mirrored[below]]
                back_a, back_b, back_c = offsets[a, i], offsets[b, j], offsets[c, k]
                for lane in range(LANES):
                    index = np.uint32(
                        turn.anchors[lane] - back_a[lane] - back_b[lane] - back_c[lane]
                    )
                    stops[lane] = read_value(address, place[index], block.values)


@step
def _is_top(turn: Turn, column: int, index: int) -> int:
    """Tell whether a marker has finished an open column in every lane."""
    return int((index + 1 == turn.extents[column]) & (turn.bits[column] != 0))


@kernel
def _gather_stops(block: Block, places: Any, turn: Turn, needed: int) -> None:
    """Lay out the boxes and fill `turn.stops`. The extra column stands for no marker."""
    none, bits, extents = len(turn.bits) - 1, turn.bits, turn.extents
    states = 1
    for a in range(none):
        for b in range(a + 1, none + 1):
            for c in range(min(b + 1, none), none + 1):
                if bits[a] and (bits[b] or b == none) and (bits[c] or c == none):
                    turn.boxes[bits[a] | bits[b] | bits[c]] = states
                    states += extents[a] * extents[b] * extents[c]
                    _gather_box(block, places, turn, a, b, c, needed)


@step
def _roll_with_three(weights: Any, zero: Any, options: Any) -> Any:
    """Weigh the choices that `recipes` lists. Those with c, only just found, come last."""
    a, b, c, aa, bb, cc, ab, ac, bc = options
    a_b, aa_b, a_bb = better(a, b), better(aa, b), better(a, bb)
    first = _weigh(zero, weights, 0, a, b, aa)
    second = _weigh(zero, weights, 3, bb, ab, a_b)
    third = _weigh(zero, weights, 6, aa_b, a_bb, cc)
    first = _weigh(first, weights, 9, better(a, cc), better(b, cc), better(a_b, cc))
    second = _weigh(second, weights, 12, ac, bc, better(ac, b))
    third = _weigh(third, weights, 15, better(a, bc), better(ac, bb), c)
    first = _weigh(first, weights, 18, better(a, c), better(b, c), better(a_b, c))
    second = _weigh(second, weights, 21, better(ab, c), better(aa, c), better(bb, c))
    third = add_weighted(third, better(aa_b, c), weights, 24)
    third = add_weighted(third, better(a_bb, c), weights, 25)
    return add(add(first, second), third)


@step
def _weigh(total: Any, weights: Any, index: int, first: Any, second: Any, third: Any) -> Any:
    total = add_weighted(total, first, weights, index)
    total = add_weighted(total, second, weights, index + 1)
    return add_weighted(total, third, weights, index + 2)


@step
def _sweep_three_markers(turn: Turn, sweep: Sweep, a: int, b: int, c: int, needed: int) -> None:
    gains, weights = sweep.gains, sweep.recipes.last_weights[a, b, c]
    box = turn.boxes[turn.bits[a] | turn.bits[b] | turn.bits[c]]
    size_a, size_b, size_c = turn.extents[a], turn.extents[b], turn.extents[c]
    zero = load(gains, 0, 0)
    state = box + size_a * size_b * size_c
    for i in range(size_a):  # These count down from the top.
        up_a, far_a = min(i, 1) * size_b * size_c, min(i, 2) * size_b * size_c
        room_a = _room(turn, a, size_a - 1 - i)
        for j in range(size_b):
            up_b, far_b = min(j, 1) * size_c, min(j, 2) * size_c
            room_b = _room(turn, b, size_b - 1 - j)
            for k in range(size_c):
                state -= 1
                gain = gain_by_stopping(gains, turn.bust, turn.stops, state)
                if (i == 0) + (j == 0) + (k == 0) < needed:
                    up_c, room_c = min(k, 1), _room(turn, c, size_c - 1 - k)
                    options = (
                        load(gains, state + up_a, room_a),
                        load(gains, state + up_b, room_b),
                        load(gains, state + up_c, room_c),
                        load(gains, state + far_a, room_a),
                        load(gains, state + far_b, room_b),
                        load(gains, state + min(k, 2), room_c),
                        load(gains, state + up_a + up_b, room_a | room_b),
                        load(gains, state + up_a + up_c, room_a | room_c),
                        load(gains, state + up_b + up_c, room_b | room_c),
                    )
                    gain = better(gain, _roll_with_three(weights, zero, options))
                store(gains, state, gain)


@step
def _follow_recipe(sweep: Sweep, number: int) -> Any:
    slots, operands = sweep.slots, sweep.recipes.operands[number]
    weights = sweep.recipes.weights[number]
    even = odd = load(slots, 0, 0)
    for half in range(sweep.recipes.lengths[number] >> 1):
        even = add_weighted(even, _take_better(slots, operands, 2 * half), weights, 2 * half)
        odd = add_weighted(odd, _take_better(slots, operands, 2 * half + 1), weights, 2 * half + 1)
    return add(even, odd)


@step
def _take_better(slots: Any, operands: Any, index: int) -> Any:
    row = operands[np.uint64(index)]
    best = better(load(slots, row[0], ALL), load(slots, row[1], ALL))
    store(slots, row[2], best)
    return best


@step
def _offer(sweep: Sweep, columns: int, first: int, second: int, state: int, usable: int) -> None:
    """Put the gain of playing two columns into its slot."""
    slot = min(first, second) * columns + max(first, second)
    store(sweep.slots, slot, load(sweep.gains, state, usable))


@step
def _roll_with_two(turn: Turn, sweep: Sweep, a: int, b: int, i: int, j: int) -> Any:
    columns, marked = len(turn.bits) - 1, turn.bits[a] | turn.bits[b]
    room_a, room_b = _room(turn, a, i), _room(turn, b, j)
    up_a, up_b, size_b = _ahead(turn, a, i, 1), _ahead(turn, b, j, 1), turn.extents[b]
    for c in range(columns):
        if c != a and c != b:
            stride_a, stride_b = _stride(turn, a, b, c), _stride(turn, b, a, c)
            entry = turn.boxes[np.uint64(marked | turn.bits[c])] + i * stride_a + j * stride_b
            room, twice = turn.room[c, 0], _ahead(turn, c, 0, 1) * _stride(turn, c, a, b)
            store(sweep.slots, columns * columns + c, load(sweep.gains, entry, room))
            _offer(sweep, columns, c, c, entry + twice, room)
            _offer(sweep, columns, a, c, entry + up_a * stride_a, room | room_a)
            _offer(sweep, columns, b, c, entry + up_b * stride_b, room | room_b)
    state = turn.boxes[marked] + i * size_b + j
    _offer(sweep, columns, a, a, state + _ahead(turn, a, i, 2) * size_b, room_a)
    _offer(sweep, columns, b, b, state + _ahead(turn, b, j, 2), room_b)
    _offer(sweep, columns, a, b, state + up_a * size_b + up_b, room_a | room_b)
    return _follow_recipe(sweep, a * columns + b)


@step
def _roll_with_one(turn: Turn, sweep: Sweep, a: int, i: int) -> Any:
    """With the extra column as `a`, this is the turn's first roll."""
    columns, room_a = len(turn.bits) - 1, _room(turn, a, i)
    for b in range(columns):
        marked, room = turn.bits[a] | turn.bits[b], turn.room[b, 0]
        if b == a:
            _offer(sweep, columns, a, a, turn.boxes[marked] + i + _ahead(turn, a, i, 2), room_a)
            continue
        stride = _stride(turn, a, b, columns)
        entry = turn.boxes[marked] + i * stride
        _offer(
            sweep, columns, b, b, entry + _ahead(turn, b, 0, 1) * _stride(turn, b, a, columns), room
        )
        if a < columns:
            _offer(sweep, columns, a, b, entry + _ahead(turn, a, i, 1) * stride, room | room_a)
        for c in range(b):
            if c != a:
                entry = turn.boxes[np.uint64(marked | turn.bits[c])] + i * _stride(turn, a, b, c)
                _offer(sweep, columns, c, b, entry, room | turn.room[c, 0])
    return _follow_recipe(sweep, 0)


@step
def _sweep_two_markers(turn: Turn, sweep: Sweep, a: int, b: int, needed: int) -> None:
    for i in range(turn.extents[a] - 1, -1, -1):
        for j in range(turn.extents[b] - 1, -1, -1):
            state = turn.boxes[turn.bits[a] | turn.bits[b]] + i * turn.extents[b] + j
            gain = gain_by_stopping(sweep.gains, turn.bust, turn.stops, state)
            if _is_top(turn, a, i) + _is_top(turn, b, j) < needed:
                gain = better(gain, _roll_with_two(turn, sweep, a, b, i, j))
            store(sweep.gains, state, gain)


@kernel
def _sweep_turn(turn: Turn, sweep: Sweep, needed: int) -> None:
    """Find every state's gain, given `turn.bust`. Boxes with more markers come first."""
    columns, bits = len(turn.bits) - 1, turn.bits
    for a in range(columns):
        for b in range(a + 1, columns):
            if bits[a] and bits[b]:
                for c in range(b + 1, columns):
                    if bits[c]:
                        _sweep_three_markers(turn, sweep, a, b, c, needed)
                _sweep_two_markers(turn, sweep, a, b, needed)
    for a in range(columns + 1):
        for i in range(turn.extents[a] - 1, -1, -1):
            if bits[a] or a == columns:
                state = turn.boxes[bits[a]] + i
                gain = _roll_with_one(turn, sweep, a, i)
                if a < columns:
                    gain = better(gain, gain_by_stopping(sweep.gains, turn.bust, turn.stops, state))
                store(sweep.gains, state, gain)


@kernel
def _guess(turn: Turn, lane: int) -> float:
    """Extrapolate from the anchors a step up the three columns with the most steps left."""
    none = len(turn.bits) - 1
    a = b = c = none
    left = turn.remaining[:, lane]
    for column in range(none):
        if left[column] > left[a]:
            a, b, c = column, a, b
        elif left[column] > left[b]:
            b, c = column, b
        elif left[column] > left[c]:
            c = column
    guess = 0.0
    for subset in range(1, 8):
        in_a, in_b, in_c = subset & 1, subset >> 1 & 1, subset >> 2
        marked = in_a * turn.bits[a] | in_b * turn.bits[b] | in_c * turn.bits[c]
        if marked:
            guess += (1 if (in_a + in_b + in_c) & 1 else -1) * turn.stops[turn.boxes[marked], lane]
    return max(guess, 1.0)


@kernel
def _solve_batch(
    values: NDArray[Any], turn: Turn, rough: Sweep, fine: Sweep, needed: int, residual: float
) -> float:
    """Fill `values`, one a lane in use. Give the largest residual."""
    for lane in range(LANES):
        turn.bust[lane] = _guess(turn, lane)
    worst = np.inf
    for steps in range(MOST_STEPS):
        # Close to the root the slope hardly changes, so the last one serves.
        if worst > 1e-3 or steps % 3 == 0:
            _sweep_turn(turn, rough, needed)
            for lane in range(LANES):
                turn.slope[lane] = max(rough.gains[0, lane].real, 1e-9)
        for lane in range(len(values)):
            gain = turn.gain[lane] if steps else rough.gains[0, lane].imag
            change = (1 - gain) / turn.slope[lane]
            values[lane] = turn.bust[lane] + min(change, turn.bust[lane])
            turn.bust[lane] = values[lane]
        worst = _largest_residual(turn, fine, needed, len(values))
        if worst <= residual:
            break
    return worst


@kernel
def _largest_residual(turn: Turn, fine: Sweep, needed: int, lanes: int) -> float:
    _sweep_turn(turn, fine, needed)
    worst = 0.0
    for lane in range(lanes):
        turn.gain[lane] = fine.gains[0, lane]
        residual = abs(turn.gain[lane] - 1)
        worst = max(worst, residual) if residual == residual else np.inf
    return worst


@kernel
def sweep_block(
    block: Block, batches: Batches, turn: Turn, rough: Sweep, fine: Sweep, residual: float
) -> float:
    """Solve the batches to within `residual`, or if that is negative only measure them.

    Give the largest residual. The last batch's gains stay in `fine`.
    """
    worst = 0.0
    for batch in range(len(batches.starts) - 1):
        start, end = batches.starts[batch], batches.starts[batch + 1]
        for lane in range(LANES):
            place = min(start + lane, end - 1)
            turn.anchors[lane], turn.bust[lane] = batches.order[place], block.values[place]
        needed = _measure_turn(block, turn)
        if needed <= 0:
            continue
        _gather_stops(block, batches.places, turn, needed)
        if residual < 0:
            found = _largest_residual(turn, fine, needed, end - start)
        else:
            found = _solve_batch(block.values[start:end], turn, rough, fine, needed, residual)
        worst = max(worst, found)
    return worst
