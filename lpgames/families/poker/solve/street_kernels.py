"""One player's pass of CFR over one street of one board, for all its betting lines and hands.

The vector lanes hold neighbouring hands.
"""

from typing import Any

from lpgames.core.arrays import Array
from lpgames.core.compiled import kernel_with, step
from lpgames.families.poker.solve.lanes import (
    LANES,
    larger,
    load,
    spread,
    store,
    zero_below,
)
from lpgames.families.poker.solve.street_arrays import LEARN, RESPOND, WHOLE, Pace, Scratch, Seat
from lpgames.families.poker.solve.street_leaves import settle_leaves

# These keep the arithmetic clear of denormal numbers, which some processors are slow at.
_LEAST_REGRET, _LEAST_REACH, _DRIFT = 1e-20, 1e-12, -1e-30
# A hand counts as arriving this often at least, so that lines it never takes get an average too.
_TREMBLE = 1e-6

_compiled = kernel_with(_nrt=False, error_model="numpy")


@step
def _appeal(regrets: Array, row: int, hand: int, locks: Array, lock: int, action: int) -> Any:
    appeal = larger(load(regrets, row + action, hand), spread(_LEAST_REGRET))
    return appeal if lock < 0 else appeal * load(locks, lock + 2 * action + 2, hand)


@step
def _play_regrets(seat: Seat, board: int, room: Scratch, pace: Pace) -> None:
    """Match the regrets, and fold that into the average in proportion to each hand's reach."""
    regrets, average, locks = seat.regrets[board], seat.average[board], seat.locks
    newest, older, tremble = spread(pace.newest), spread(1 - pace.newest), spread(_TREMBLE)
    for decision in range(len(seat.decisions)):
        parent, first, count = seat.decisions[decision]
        row, lock = first - len(seat.entries), seat.locked[board, decision]
        for hand in range(0, regrets.shape[1], LANES):
            total = spread(0.0)
            for action in range(count):
                total += _appeal(regrets, row, hand, locks, lock, action)
            scale = (spread(1.0) if lock < 0 else load(locks, lock, hand)) / total
            reach, mean = load(room.reach, parent, hand), load(room.mean_reach, parent, hand)
            pull = newest * (reach + tremble) / (older * mean + newest * reach + tremble)
            mean = zero_below(mean * spread(1 / WHOLE), spread(_LEAST_REACH))
            for action in range(count):
                share = scale * _appeal(regrets, row, hand, locks, lock, action)
                if lock >= 0:
                    share += load(locks, lock + 2 * action + 1, hand)
                store(
                    room.reach,
                    first + action,
                    hand,
                    zero_below(reach * share, spread(_LEAST_REACH)),
                )
                if pace.newest:
                    old = load(average, row + action, hand)
                    store(room.mean_reach, first + action, hand, mean * old)
                    new = old + pull * (share * spread(float(WHOLE)) - old)
                    store(average, row + action, hand, new + spread(pace.dither))


@step
def _play_average(seat: Seat, board: int, room: Scratch) -> None:
    average = seat.average[board]
    for parent, first, count in seat.decisions:
        row = first - len(seat.entries)
        for hand in range(0, average.shape[1], LANES):
            total = spread(_LEAST_REGRET)
            for action in range(count):
                total += load(average, row + action, hand)
            scale = zero_below(load(room.reach, parent, hand), spread(_LEAST_REACH)) / total
            for action in range(count):
                store(room.reach, first + action, hand, scale * load(average, row + action, hand))


@_compiled
def go_down(
    seat: Seat, other: Seat, board: int, before: Scratch, room: Scratch, pace: Pace
) -> None:
    """Carry the other player's reach through the street, and settle the street's leaves."""
    for line, row in enumerate(other.entries):
        for hand in range(0, other.present.shape[1], LANES):
            present = load(other.present, board, hand)
            store(room.reach, line, hand, present * load(before.reach, row, hand))
            store(room.mean_reach, line, hand, present * load(before.mean_reach, row, hand))
    if pace.task == LEARN:
        _play_regrets(other, board, room, pace)
    else:
        _play_average(other, board, room)
    settle_leaves(seat, other, board, room)


@step
def _learn(seat: Seat, board: int, decision: int, worth: Array, pace: Pace) -> None:
    parent, first, count = seat.decisions[decision]
    regrets, locks, lock = seat.regrets[board], seat.locks, seat.locked[board, decision]
    row, gains, losses = (
        first - len(seat.entries),
        spread(pace.keep_gains),
        spread(pace.keep_losses),
    )
    for hand in range(0, regrets.shape[1], LANES):
        total, mean = spread(0.0), spread(0.0)
        for action in range(count):
            appeal = _appeal(regrets, row, hand, locks, lock, action)
            total += appeal
            mean += appeal * load(worth, first + action, hand)
        mean = mean / total
        for action in range(count):
            regret = load(regrets, row + action, hand) + (load(worth, first + action, hand) - mean)
            store(
                regrets,
                row + action,
                hand,
                larger(gains * regret, losses * regret) + spread(_DRIFT),
            )
        if lock >= 0:
            mean = _with_locked_shares(mean, locks, lock, worth, first, count, hand)
        store(worth, parent, hand, load(worth, parent, hand) + mean)


@step
def _with_locked_shares(
    free: Any, locks: Array, lock: int, worth: Array, first: int, count: int, hand: int
) -> Any:
    mean = free * load(locks, lock, hand)
    for action in range(count):
        mean += load(locks, lock + 2 * action + 1, hand) * load(worth, first + action, hand)
    return mean


@step
def _respond(seat: Seat, board: int, decision: int, worth: Array) -> None:
    parent, first, count = seat.decisions[decision]
    lock, never = seat.locked[board, decision], spread(-1e30)
    for hand in range(0, seat.regrets.shape[2], LANES):
        best = never
        for action in range(count):
            option = load(worth, first + action, hand)
            if lock >= 0:
                option += never * (spread(1.0) - load(seat.locks, lock + 2 * action + 2, hand))
            best = larger(best, option)
        if lock >= 0:
            best = _with_locked_shares(best, seat.locks, lock, worth, first, count, hand)
        store(worth, parent, hand, load(worth, parent, hand) + best)


@step
def _follow(seat: Seat, board: int, decision: int, worth: Array) -> None:
    parent, first, count = seat.decisions[decision]
    average = seat.average[board]
    for hand in range(0, average.shape[1], LANES):
        total, mean = spread(_LEAST_REGRET), spread(0.0)
        for action in range(count):
            weight = load(average, first - len(seat.entries) + action, hand)
            total += weight
            mean += weight * load(worth, first + action, hand)
        store(worth, parent, hand, load(worth, parent, hand) + mean / total)


@_compiled
def go_up(seat: Seat, board: int, worth: Array, pace: Pace, chance: float, totals: Array) -> None:
    """Carry the worth back to the lines that enter, and add `chance` times that to `totals`."""
    for decision in range(len(seat.decisions) - 1, -1, -1):
        if pace.task == LEARN:
            _learn(seat, board, decision, worth, pace)
        elif pace.task == RESPOND:
            _respond(seat, board, decision, worth)
        else:
            _follow(seat, board, decision, worth)
    for line in range(len(seat.entries)):
        for hand in range(0, seat.present.shape[1], LANES):
            share = spread(chance) * load(seat.present, board, hand)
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
