"""Work back through the turns of a batch: each state's gain, given the anchors' own values.

`newton` defines gains, and `boxes` the order of the states.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lpgames.families.cant_stop.solve.boxes import (
    Turn,
    is_top,
    kernel,
    step,
)
from lpgames.families.cant_stop.solve.lanes import (
    LANES,
    PARTS,
    add,
    add_weighted,
    better,
    call_roll,
    gain_by_stopping,
    load,
    store,
    usable,
    write_roll,
)


class Sweep(NamedTuple):
    """The numbers of a sweep, in one of the two precisions. State 0 starts the turn."""

    gains: NDArray[Any]  # By state and lane. After the states come spare rows.
    stops: NDArray[Any]  # By state and lane: the value of the anchor that stopping leads to.
    bust: NDArray[Any]  # By lane.
    operands: NDArray[np.int64]  # By two columns: where the two rows that they choose from start.
    last_weights: NDArray[Any]  # As `last_marker_weights` gives them, each filling a part.
    choices: NDArray[np.int64]  # By three columns: a bit for each weight that is not 0.
    roll: int  # From `roll_address`.


@kernel
def roll_address(faces: tuple[int, ...], gains: NDArray[Any]) -> Any:
    """Compile the one part of the kernel that depends on the dice."""
    return write_roll(faces, gains)


@step
def _stride(turn: Turn, column: int, second: int, third: int) -> Any:
    """Give a column's stride in the box that it shares with two others."""
    extents = turn.extents
    return (extents[second] if second > column else 1) * (extents[third] if third > column else 1)


@step
def _room(turn: Turn, column: int, index: int) -> Any:
    """Find the row of `turn.room` for a marker."""
    return (index + 1) * len(turn.bits) + column


@step
def _ahead(turn: Turn, column: int, index: int, steps: int) -> Any:
    """Count how many of so many further steps stay within the box."""
    return min(steps, turn.extents[column] - 1 - index)


@step
def _option(at: Any, ahead: int, room: int, other_room: int) -> Any:
    """Read the gain after a move, in the lanes that have room in either of its columns."""
    gains, masks, state, part = at
    return usable(load(gains, state + ahead, part), masks, room, other_room, part)


@step
def _weigh(totals: Any, weights: Any, index: int, first: Any, second: Any) -> Any:
    even, odd = totals
    return add_weighted(even, first, weights, index), add_weighted(odd, second, weights, index + 1)


@step
def _roll_with_three(at: Any, weights: Any, present: Any, rooms: Any, ups: Any, fars: Any) -> Any:
    """Weigh the choices that `recipes` lists. Their order keeps few options in hand at once.

    Most triples of columns never offer the choices that wait on a test of `present`.
    """
    (in_a, in_b, in_c), (up_a, up_b, up_c) = rooms, ups
    a, b = _option(at, up_a, in_a, in_a), _option(at, up_b, in_b, in_b)
    c, a_b = _option(at, up_c, in_c, in_c), better(a, b)
    totals = add_weighted(None, a, weights, 0), add_weighted(None, b, weights, 1)
    totals = _weigh(totals, weights, 2, c, a_b)
    totals = _weigh(totals, weights, 4, better(a, c), better(b, c))
    aa = _option(at, fars[0], in_a, in_a)
    even, odd = _weigh(totals, weights, 6, better(a_b, c), aa)
    totals = odd, add_weighted(even, better(aa, b), weights, 8)
    if present >> 9 & 3:
        totals = _weigh(totals, weights, 9, better(aa, c), better(better(aa, b), c))
    cc = _option(at, fars[2], in_c, in_c)
    totals = _weigh(totals, weights, 11, cc, better(b, cc))
    if present >> 13 & 3:
        totals = _weigh(totals, weights, 13, better(a, cc), better(a, better(b, cc)))
    ac = _option(at, up_a + up_c, in_a, in_c)
    totals = _weigh(totals, weights, 15, ac, better(ac, b))
    bb = _option(at, fars[1], in_b, in_b)
    even, odd = _weigh(totals, weights, 17, bb, better(a, bb))
    totals = odd, add_weighted(even, better(bb, c), weights, 19)
    if present >> 20 & 3:
        totals = _weigh(totals, weights, 20, better(ac, bb), better(better(a, bb), c))
    ab = _option(at, up_a + up_b, in_a, in_b)
    totals = _weigh(totals, weights, 22, ab, better(ab, c))
    bc = _option(at, up_b + up_c, in_b, in_c)
    even, odd = _weigh(totals, weights, 24, bc, better(a, bc))
    return add(even, odd)


@step
def _sweep_three_markers(turn: Turn, sweep: Sweep, a: int, b: int, c: int, needed: int) -> None:
    gains, weights = sweep.gains, sweep.last_weights[a, b, c]
    present = sweep.choices[a, b, c]
    box = turn.boxes[turn.bits[a] | turn.bits[b] | turn.bits[c]]
    size_a, size_b, size_c = turn.extents[a], turn.extents[b], turn.extents[c]
    state = box + size_a * size_b * size_c
    for i in range(size_a):  # These count down from the top.
        up_a, far_a = min(i, 1) * size_b * size_c, min(i, 2) * size_b * size_c
        room_a = _room(turn, a, size_a - 1 - i)
        for j in range(size_b):
            up_b, far_b = min(j, 1) * size_c, min(j, 2) * size_c
            room_b = _room(turn, b, size_b - 1 - j)
            for k in range(size_c):
                state -= 1
                rooms = room_a, room_b, _room(turn, c, size_c - 1 - k)
                ups, fars = (up_a, up_b, min(k, 1)), (far_a, far_b, min(k, 2))
                for part in range(PARTS):
                    if (i == 0) + (j == 0) + (k == 0) < needed:
                        at = gains, turn.room, state, part
                        gain = _roll_with_three(at, weights, present, rooms, ups, fars)
                        gain = better(gain, gain_by_stopping(sweep.bust, sweep.stops, state, part))
                    else:
                        gain = load(sweep.bust, 0, part)
                    store(gains, state, part, gain)


@step
def _keep(turn: Turn, sweep: Sweep, slot: int, state: int, room: int, other_room: int) -> Any:
    """Copy a state's gain to a spare row, for the lanes with room. Give that row.

    The spare row with a column's number is for playing that column alone.
    """
    row = len(sweep.stops) + slot
    for part in range(PARTS):
        gain = _option((sweep.gains, turn.room, state, part), 0, room, other_room)
        store(sweep.gains, row, part, gain)
    return row


@step
def _offer(sweep: Sweep, s: int, t: int, first: int, second: int) -> None:
    """Say that a pair of columns is worth the better of two rows."""
    operands = sweep.operands[np.uint64(min(s, t)), np.uint64(max(s, t))]
    operands[0], operands[1] = first * LANES, second * LANES


@step
def _move(turn: Turn, sweep: Sweep, s: int, t: int, state: int, rooms: Any, fresh: Any) -> None:
    """Offer the move to `state`. Every lane can make one that is `fresh`: in a new, open column."""
    if not fresh:
        state = _keep(turn, sweep, (s + 1) * len(turn.bits) + t, state, rooms[0], rooms[1])
    _offer(sweep, s, t, state, state)


@step
def _prepare_two_markers(turn: Turn, sweep: Sweep, a: int, b: int) -> Any:
    """Fill `turn.entries`, and count them. At first, every pair offers one of its columns alone."""
    columns, alone, count = len(turn.bits) - 1, len(sweep.stops), 0
    for c in range(columns):
        for s in range(c + 1):
            _offer(sweep, s, c, alone + s, alone + c)
        if not turn.bits[c]:
            _keep(turn, sweep, c, 0, _room(turn, c, -1), _room(turn, c, -1))
        elif c != a and c != b:
            entry = turn.entries[count]
            entry[0], entry[1] = c, turn.boxes[turn.bits[a] | turn.bits[b] | turn.bits[c]]
            entry[2], entry[3] = _stride(turn, a, b, c), _stride(turn, b, a, c)
            entry[4] = _ahead(turn, c, 0, 1) * _stride(turn, c, a, b)
            count += 1
    return count


@step
def _offer_with_two(turn: Turn, sweep: Sweep, a: int, b: int, i: int, j: int, count: int) -> None:
    room_a, room_b = _room(turn, a, i), _room(turn, b, j)
    up_a, up_b, size_b = _ahead(turn, a, i, 1), _ahead(turn, b, j, 1), turn.extents[b]
    for number in range(count):
        entry = turn.entries[number]
        c, stride_a, stride_b = entry[0], entry[2], entry[3]
        state = entry[1] + i * stride_a + j * stride_b
        twice, with_a, with_b = state + entry[4], state + up_a * stride_a, state + up_b * stride_b
        for part in range(PARTS):
            store(sweep.gains, len(sweep.stops) + c, part, load(sweep.gains, state, part))
        _offer(sweep, c, c, twice, twice)
        _offer(sweep, a, c, with_a, with_a)
        _offer(sweep, b, c, with_b, with_b)
    state = turn.boxes[turn.bits[a] | turn.bits[b]] + i * size_b + j
    if count < len(turn.bits) - 3:  # Beside a closed column, a marked one is played alone.
        _keep(turn, sweep, a, state + up_a * size_b, room_a, room_a)
        _keep(turn, sweep, b, state + up_b, room_b, room_b)
    _move(turn, sweep, a, a, state + _ahead(turn, a, i, 2) * size_b, (room_a, room_a), 0)
    _move(turn, sweep, b, b, state + _ahead(turn, b, j, 2), (room_b, room_b), 0)
    _move(turn, sweep, a, b, state + up_a * size_b + up_b, (room_a, room_b), 0)


@step
def _offer_with_one(turn: Turn, sweep: Sweep, a: int, i: int) -> None:
    """With the extra column as `a`, this is the turn's first roll."""
    bits, none, room_a = turn.bits, len(turn.bits) - 1, _room(turn, a, i)
    for b in range(none):
        marked, room = bits[a] | bits[b], _room(turn, b, -1)
        if b == a:
            _move(
                turn,
                sweep,
                a,
                a,
                turn.boxes[marked] + i + _ahead(turn, a, i, 2),
                (room_a, room_a),
                0,
            )
            continue
        stride, twice = _stride(turn, a, b, none), _ahead(turn, b, 0, 1) * _stride(turn, b, a, none)
        entry = turn.boxes[marked] + i * stride
        _move(turn, sweep, b, b, entry + twice, (room, room), bits[b])
        if a < none:
            _move(
                turn, sweep, a, b, entry + _ahead(turn, a, i, 1) * stride, (room_a, room_a), bits[b]
            )
        for c in range(b):
            if c != a:
                entry = turn.boxes[np.uint64(marked | bits[c])] + i * _stride(turn, a, b, c)
                _move(turn, sweep, c, b, entry, (room, room), bits[b] | bits[c])


@step
def _roll_or_stop(sweep: Sweep, state: int) -> None:
    """Find a state's gain from the moves on offer. The first roll is forced."""
    call_roll(sweep.roll, sweep.gains, sweep.operands, sweep.gains[state])
    for part in range(PARTS if state else 0):
        stop = gain_by_stopping(sweep.bust, sweep.stops, state, part)
        store(sweep.gains, state, part, better(load(sweep.gains, state, part), stop))


@step
def _sweep_two_markers(turn: Turn, sweep: Sweep, a: int, b: int, needed: int) -> None:
    count = _prepare_two_markers(turn, sweep, a, b)
    for i in range(turn.extents[a] - 1, -1, -1):
        for j in range(turn.extents[b] - 1, -1, -1):
            state = turn.boxes[turn.bits[a] | turn.bits[b]] + i * turn.extents[b] + j
            if is_top(turn, a, i) + is_top(turn, b, j) < needed:
                _offer_with_two(turn, sweep, a, b, i, j, count)
                _roll_or_stop(sweep, state)
            else:
                for part in range(PARTS):
                    store(sweep.gains, state, part, load(sweep.bust, 0, part))


@kernel
def sweep_turn(turn: Turn, sweep: Sweep, needed: int) -> None:
    """Find every state's gain, given `sweep.bust`. Boxes with more markers come first."""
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
                _offer_with_one(turn, sweep, a, i)
                _roll_or_stop(sweep, turn.boxes[bits[a]] + i)
