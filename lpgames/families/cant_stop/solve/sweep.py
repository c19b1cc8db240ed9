"""Work back through the turns of a batch: each state's gain, given the anchors' own values.

`newton` defines gains, and `boxes` the order of the states.
"""

from typing import Any, NamedTuple

import numpy as np

from lpgames.core.arrays import Ints
from lpgames.families.cant_stop.solve.boxes import Turn, is_top, kernel, step
from lpgames.families.cant_stop.solve.lanes import LANES, ROW_BYTES, Words, copy_masked, copy_row
from lpgames.families.cant_stop.solve.roll_code import address_of, call


class Sweep(NamedTuple):
    """The numbers of a sweep over the lanes that one row holds.

    Only the code from `roll_code` does arithmetic on them. Here a row is just sixteen words, so
    that the sweep is compiled once for all precisions.
    """

    lanes: int
    first_lane: int
    gains: Words  # By state. After the states come spare rows.
    spare: int  # The first spare row.
    stops: int  # The address of the first lane's stop in state 0.
    stop_bytes: int  # From there to the next state's.
    bust: Words  # The anchors' own values.
    room: Words  # By column and steps taken: all ones in the lanes that can take another, or 0.
    # The moves on offer, each as the distance in bytes from `gains` to the row that it leads to.
    # The columns s and t together are worth the better of t beside s, and s beside t.
    doubles: Ints  # By column: two steps there.
    beside: Ints  # By column s, and column t. The last list is for all unmarked s to share.
    lists: Ints  # By column: the address of the list in `beside` that it uses.
    entries: Ints  # By open column: how a third marker there enters its box.
    chances: Words  # From `last_marker_odds`.
    line_code: Ints  # For each of its menus, the function from `find_line_code`.
    roll_code: int  # From `find_roll_code`.


@step
def _stride(turn: Turn, column: int, second: int, third: int) -> Any:
    """Give a column's stride in the box that it shares with two others."""
    extents = turn.extents
    return (extents[second] if second > column else 1) * (extents[third] if third > column else 1)


@step
def _room(sweep: Sweep, column: int, index: int) -> Any:
    """Find the row of `sweep.room` for a marker."""
    return column * sweep.room.shape[1] + index + 1


@step
def _ahead(turn: Turn, column: int, index: int, steps: int) -> Any:
    """Count how many of so many further steps stay within the box."""
    return min(steps, turn.extents[column] - 1 - index)


@step
def _addresses(sweep: Sweep, state: int) -> tuple[int, int]:
    """Find a state's gains and its stops."""
    return address_of(sweep.gains) + state * ROW_BYTES, sweep.stops + state * sweep.stop_bytes


@step
def _sweep_three_markers(turn: Turn, sweep: Sweep, a: int, b: int, c: int, needed: int) -> None:
    codes, chances, bust = sweep.line_code[a, b, c], sweep.chances[a, b, c], address_of(sweep.bust)
    size_a, size_b, size_c = turn.extents[a], turn.extents[b], turn.extents[c]
    top_a, top_b = address_of(sweep.room[a, size_a]), address_of(sweep.room[b, size_b])
    top_c = address_of(sweep.room[c, size_c])
    up_a, up_b = size_b * size_c * ROW_BYTES, size_c * ROW_BYTES
    state = turn.boxes[turn.bits[a] | turn.bits[b] | turn.bits[c]] + size_a * size_b * size_c - 1
    for i in range(size_a):  # These count down from the top.
        for j in range(size_b):
            short = needed - (i == 0) - (j == 0)
            won = size_c if short <= 0 else int(short == 1)
            for k in range(won):
                copy_row(sweep.gains, state - k, sweep.bust, 0)
            if won < size_c:
                tops = np.uint64(i == 0), np.uint64(j == 0)
                line = (*_addresses(sweep, state), won, size_c)
                masks = top_a - i * ROW_BYTES, top_b - j * ROW_BYTES, top_c
                ahead = min(i, 1) * up_a, min(i, 2) * up_a, min(j, 1) * up_b, min(j, 2) * up_b
                call(codes[tops], (*line, bust, address_of(chances[tops]), *masks, *ahead))
            state -= size_c


@step
def _keep(sweep: Sweep, slot: int, state: int, room: int, other_room: int) -> Any:
    """Copy a state's gain to a spare row, for the lanes with room. Give that row.

    The spare row with a column's number is for playing that column alone.
    """
    row = sweep.spare + slot
    copy_masked(sweep.gains, row, state, sweep.room, room, other_room)
    return row


@step
def _move(sweep: Sweep, s: int, t: int, state: int, rooms: Any, fresh: Any) -> None:
    """Offer the move to `state`. Every lane can make one that is `fresh`: in a new, open column."""
    if not fresh:
        state = _keep(sweep, (s + 1) * len(sweep.room) + t, state, rooms[0], rooms[1])
    if s == t:
        sweep.doubles[np.uint64(s)] = state * ROW_BYTES
    else:
        sweep.beside[np.uint64(s), np.uint64(t)] = state * ROW_BYTES
        sweep.beside[np.uint64(t), np.uint64(s)] = state * ROW_BYTES


@step
def _prepare_two_markers(turn: Turn, sweep: Sweep, a: int, b: int) -> Any:
    """Fill `sweep.entries`, and count them. Offer what is the same all over the box."""
    columns, count = len(turn.bits) - 1, 0
    bust = (sweep.spare + columns) * ROW_BYTES  # The extra column's spare row stays 0.
    for c in range(columns):
        sweep.lists[c] = address_of(sweep.beside[c if c in (a, b) else columns])
        sweep.doubles[c] = sweep.beside[columns, c] = bust
        if not turn.bits[c]:
            sweep.beside[a, c] = (sweep.spare + a) * ROW_BYTES
            sweep.beside[b, c] = (sweep.spare + b) * ROW_BYTES
        elif c != a and c != b:
            entry = sweep.entries[count]
            entry[0], entry[1] = c, turn.boxes[turn.bits[a] | turn.bits[b] | turn.bits[c]]
            entry[2], entry[3] = _stride(turn, a, b, c), _stride(turn, b, a, c)
            entry[4] = _ahead(turn, c, 0, 1) * _stride(turn, c, a, b)
            count += 1
    return count


@step
def _offer_with_two(turn: Turn, sweep: Sweep, a: int, b: int, i: int, j: int, count: int) -> None:
    room_a, room_b = _room(sweep, a, i), _room(sweep, b, j)
    up_a, up_b, size_b = _ahead(turn, a, i, 1), _ahead(turn, b, j, 1), turn.extents[b]
    beside_a, beside_b, alone = sweep.beside[a], sweep.beside[b], sweep.beside[-1]
    for number in range(count):
        entry = sweep.entries[number]
        c, stride_a, stride_b = np.uint64(entry[0]), entry[2], entry[3]
        state = entry[1] + i * stride_a + j * stride_b
        twice = state + entry[4]
        alone[c], sweep.doubles[c] = state * ROW_BYTES, twice * ROW_BYTES
        beside_a[c] = (state + up_a * stride_a) * ROW_BYTES
        beside_b[c] = (state + up_b * stride_b) * ROW_BYTES
    state = turn.boxes[turn.bits[a] | turn.bits[b]] + i * size_b + j
    if count < len(turn.bits) - 3:  # Beside a closed column, a marked one is played alone.
        _keep(sweep, a, state + up_a * size_b, room_a, room_a)
        _keep(sweep, b, state + up_b, room_b, room_b)
    _move(sweep, a, a, state + _ahead(turn, a, i, 2) * size_b, (room_a, room_a), 0)
    _move(sweep, b, b, state + _ahead(turn, b, j, 2), (room_b, room_b), 0)
    _move(sweep, a, b, state + up_a * size_b + up_b, (room_a, room_b), 0)


@step
def _offer_with_one(turn: Turn, sweep: Sweep, a: int, i: int) -> None:
    """With the extra column as `a`, this is the turn's first roll."""
    bits, none, room_a = turn.bits, len(turn.bits) - 1, _room(sweep, a, i)
    for b in range(none):
        marked, room = bits[a] | bits[b], _room(sweep, b, -1)
        if b == a:
            state = turn.boxes[marked] + i + _ahead(turn, a, i, 2)
            _move(sweep, a, a, state, (room_a, room_a), 0)
            continue
        stride, twice = _stride(turn, a, b, none), _ahead(turn, b, 0, 1) * _stride(turn, b, a, none)
        entry = turn.boxes[marked] + i * stride
        _move(sweep, b, b, entry + twice, (room, room), bits[b])
        if a < none:
            state = entry + _ahead(turn, a, i, 1) * stride
            _move(sweep, a, b, state, (room_a, room_a), bits[b])
        for c in range(b):
            if c != a:
                entry = turn.boxes[np.uint64(marked | bits[c])] + i * _stride(turn, a, b, c)
                _move(sweep, c, b, entry, (room, room), bits[b] | bits[c])


@step
def _roll(sweep: Sweep, state: int) -> None:
    """Find a state's gain from the moves on offer."""
    offers = address_of(sweep.gains), address_of(sweep.doubles), address_of(sweep.lists)
    call(sweep.roll_code, (*_addresses(sweep, state), address_of(sweep.bust), *offers))


@step
def _sweep_two_markers(turn: Turn, sweep: Sweep, a: int, b: int, needed: int) -> None:
    count = _prepare_two_markers(turn, sweep, a, b)
    for i in range(turn.extents[a] - 1, -1, -1):
        for j in range(turn.extents[b] - 1, -1, -1):
            state = turn.boxes[turn.bits[a] | turn.bits[b]] + i * turn.extents[b] + j
            if is_top(turn, a, i) + is_top(turn, b, j) < needed:
                _offer_with_two(turn, sweep, a, b, i, j, count)
                _roll(sweep, state)
            else:
                copy_row(sweep.gains, state, sweep.bust, 0)


@kernel
def sweep_batch(turn: Turn, sweep: Sweep, needed: int) -> None:
    """Find every state's gain, given `sweep.bust`. Boxes with more markers come first."""
    columns, bits = len(turn.bits) - 1, turn.bits
    for column in range(columns + 1):
        for word in range(LANES):
            left = turn.remaining[column, sweep.first_lane + word * sweep.lanes // LANES]
            for steps in range(turn.extents[column] + 1):
                sweep.room[column, steps, word] = -(steps < left)
    for a in range(columns):
        for b in range(a + 1, columns):
            if bits[a] and bits[b]:
                for c in range(columns - 1, b, -1):
                    if bits[c]:
                        _sweep_three_markers(turn, sweep, a, b, c, needed)
                _sweep_two_markers(turn, sweep, a, b, needed)
    for a in range(columns):
        sweep.lists[a] = address_of(sweep.beside[a])
    for a in range(columns + 1):
        for i in range(turn.extents[a] - 1, -1, -1):
            if is_top(turn, a, i) >= needed:
                copy_row(sweep.gains, turn.boxes[bits[a]] + i, sweep.bust, 0)
            elif bits[a] or a == columns:
                _offer_with_one(turn, sweep, a, i)
                _roll(sweep, turn.boxes[bits[a]] + i)
