"""One player's pass of CFR over one street of one board, for all its betting lines and hands.

The vector lanes hold neighbouring hands.
"""

from typing import Any

import numpy as np

from lpgames.core.arrays import Array
from lpgames.core.compiled import kernel_with
from lpgames.families.poker.solve.lanes import inner_step, larger, load, store, zero_below, zeros
from lpgames.families.poker.solve.street_arrays import (
    LANES,
    LEARN,
    RESPOND,
    WHOLE,
    Pace,
    Scratch,
    Seat,
)
from lpgames.families.poker.solve.street_leaves import settle_leaves

# These keep the arithmetic clear of denormal numbers, which some processors are slow at.
_LEAST_REGRET, _DRIFT = 1e-20, -1e-30
# Nearly every decision has two or three actions and no lock. Passing those as constants lets the
# compiler unroll the loops over the actions.
_TWO, _THREE, _FREE = np.int64(2), np.int64(3), np.int64(-1)

_compiled = kernel_with(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)


@inner_step
def _appeal(regrets: Array, row: int, hand: int, locks: Array, lock: Any, action: int) -> Any:
    appeal = larger(load(regrets, row + action, hand), _LEAST_REGRET)
    return appeal if lock < 0 else appeal * load(locks, lock + 2 * action + 2, hand)


@inner_step
def _match_regrets(
    seat: Seat, board: int, decision: int, room: Scratch, pace: Pace, count: Any, lock: Any
) -> None:
    """Play in proportion to the regrets, and fold that into the average by each hand's reach."""
    regrets, average, locks = seat.regrets[board], seat.average[board], seat.locks
    parent, first, _ = seat.decisions[decision]
    row, least = first - len(seat.entries), pace.tremble * pace.tremble
    for hand in range(0, regrets.shape[1], LANES):
        total = zeros(regrets)
        for action in range(count):
            total += _appeal(regrets, row, hand, locks, lock, action)
        scale = 1.0 / total if lock < 0 else load(locks, lock, hand) / total
        reach, mean = load(room.reach, parent, hand), load(room.mean_reach, parent, hand)
        arrivals = (1 - pace.newest) * mean + pace.newest * reach + pace.tremble
        pull = pace.newest * (reach + pace.tremble) / arrivals
        mean = zero_below(mean * (1 / WHOLE), least)
        for action in range(count):
            share = scale * _appeal(regrets, row, hand, locks, lock, action)
            if lock >= 0:
                share += load(locks, lock + 2 * action + 1, hand)
            store(room.reach, first + action, hand, zero_below(reach * share, least))
            old = load(average, row + action, hand)
            store(room.mean_reach, seat.mean_rows[np.uint64(first + action)], hand, mean * old)
            store(average, row + action, hand, old + pull * (share * WHOLE - old) + pace.dither)


@inner_step
def _play_average(seat: Seat, board: int, decision: int, room: Scratch, pace: Pace) -> None:
    average, (parent, first, count) = seat.average[board], seat.decisions[decision]
    row = first - len(seat.entries)
    for hand in range(0, average.shape[1], LANES):
        total = zeros(average) + _LEAST_REGRET
        for action in range(count):
            total += load(average, row + action, hand)
        scale = zero_below(load(room.reach, parent, hand), pace.tremble * pace.tremble) / total
        for action in range(count):
            store(room.reach, first + action, hand, scale * load(average, row + action, hand))


@_compiled
def go_down(
    seat: Seat, other: Seat, board: int, before: Scratch, room: Scratch, pace: Pace
) -> None:
    """Carry the other player's reach through the street, and settle the street's leaves."""
    for line, row in enumerate(other.entries):
        mean_row = other.mean_rows[line]
        for hand in range(0, other.present.shape[1], LANES):
            present = load(other.present, board, hand)
            store(room.reach, line, hand, present * load(before.reach, row, hand))
            store(room.mean_reach, mean_row, hand, present * load(before.mean_reach, row, hand))
    for decision in range(len(other.decisions)):
        count, lock = other.decisions[decision, 2], other.locked[board, decision]
        if pace.task != LEARN:
            _play_average(other, board, decision, room, pace)
        elif lock < 0 and count == _TWO:
            _match_regrets(other, board, decision, room, pace, _TWO, _FREE)
        elif lock < 0 and count == _THREE:
            _match_regrets(other, board, decision, room, pace, _THREE, _FREE)
        else:
            _match_regrets(other, board, decision, room, pace, count, lock)
    settle_leaves(seat, other, board, room)


@inner_step
def _learn(
    seat: Seat, board: int, decision: int, worth: Array, pace: Pace, count: Any, lock: Any
) -> None:
    parent, first, _ = seat.decisions[decision]
    regrets, locks, row = seat.regrets[board], seat.locks, first - len(seat.entries)
    for hand in range(0, regrets.shape[1], LANES):
        total = mean = zeros(regrets)
        for action in range(count):
            appeal = _appeal(regrets, row, hand, locks, lock, action)
            total += appeal
            mean += appeal * load(worth, first + action, hand)
        mean = mean / total
        for action in range(count):
            regret = load(regrets, row + action, hand) + (load(worth, first + action, hand) - mean)
            kept = larger(pace.keep_gains * regret + _DRIFT, pace.keep_losses * regret + _DRIFT)
            store(regrets, row + action, hand, kept)
        if lock >= 0:
            mean = _with_locked_shares(mean, locks, lock, worth, first, count, hand)
        store(worth, parent, hand, load(worth, parent, hand) + mean)


@inner_step
def _with_locked_shares(
    free: Any, locks: Array, lock: Any, worth: Array, first: int, count: Any, hand: int
) -> Any:
    mean = free * load(locks, lock, hand)
    for action in range(count):
        mean += load(locks, lock + 2 * action + 1, hand) * load(worth, first + action, hand)
    return mean


@inner_step
def _respond(seat: Seat, decision: int, worth: Array, lock: Any) -> None:
    parent, first, count = seat.decisions[decision]
    never = zeros(worth) - 1e30
    for hand in range(0, seat.regrets.shape[2], LANES):
        best = never
        for action in range(count):
            option = load(worth, first + action, hand)
            if lock >= 0:
                option += never * (1.0 - load(seat.locks, lock + 2 * action + 2, hand))
            best = larger(best, option)
        if lock >= 0:
            best = _with_locked_shares(best, seat.locks, lock, worth, first, count, hand)
        store(worth, parent, hand, load(worth, parent, hand) + best)


@inner_step
def _follow(seat: Seat, board: int, decision: int, worth: Array) -> None:
    parent, first, count = seat.decisions[decision]
    average = seat.average[board]
    for hand in range(0, average.shape[1], LANES):
        total, mean = zeros(worth) + _LEAST_REGRET, zeros(worth)
        for action in range(count):
            weight = load(average, first - len(seat.entries) + action, hand)
            total += weight
            mean += weight * load(worth, first + action, hand)
        store(worth, parent, hand, load(worth, parent, hand) + mean / total)


@_compiled
def go_up(seat: Seat, board: int, worth: Array, pace: Pace, chance: float, totals: Array) -> None:
    """Carry the worth back to the lines that enter, and add `chance` times that to `totals`."""
    for decision in range(len(seat.decisions) - 1, -1, -1):
        count, lock = seat.decisions[decision, 2], seat.locked[board, decision]
        if pace.task == RESPOND:
            _respond(seat, decision, worth, lock)
        elif pace.task != LEARN:
            _follow(seat, board, decision, worth)
        elif lock < 0 and count == _TWO:
            _learn(seat, board, decision, worth, pace, _TWO, _FREE)
        elif lock < 0 and count == _THREE:
            _learn(seat, board, decision, worth, pace, _THREE, _FREE)
        else:
            _learn(seat, board, decision, worth, pace, count, lock)
    for line in range(len(seat.entries)):
        for hand in range(0, seat.present.shape[1], LANES):
            share = chance * load(seat.present, board, hand)
            store(totals, line, hand, load(totals, line, hand) + share * load(worth, line, hand))


@_compiled
def pass_rivers(
    seat: Seat,
    other: Seat,
    boards: Array,
    chances: Array,
    before: Scratch,
    room: Scratch,
    pace: Pace,
    totals: Array,
) -> None:
    """Go down and up the last street of several boards."""
    for board in boards:
        go_down(seat, other, board, before, room, pace)
        go_up(seat, board, room.worth, pace, chances[board], totals)


@_compiled
def level_alike_hands(worth: Array, leaders: Array, sizes: Array) -> None:
    """Give hands that differ only by suit their mean worth, which stands in for unvisited cards."""
    for row in worth:
        for hand, leader in enumerate(leaders):
            if leader != hand:
                row[leader] += row[hand]
        for hand in range(len(leaders) - 1, -1, -1):
            row[hand] = row[leaders[hand]] / sizes[hand]
