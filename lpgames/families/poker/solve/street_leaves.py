"""Settle all the folds and showdowns of one street of one board.

On one board every leaf shares the order of the hands. So the leaves go in the vector lanes, and one
sweep settles `LANES` showdowns whatever the shapes of their trees. The sweeps work in the cache, so
meanwhile they fetch the regrets that the way up and the next board will need.
"""

from typing import Any

import numpy as np

from lpgames.core.arrays import Array
from lpgames.families.poker.solve.lanes import (
    inner_step,
    lanes_to_rows,
    load,
    prefetch,
    rows_to_lanes,
    store,
    zeros,
)
from lpgames.families.poker.solve.street_arrays import LANES, LAST_RANK, Scratch, Seat

# Unsigned indices spare numba its test for negative ones.
_FIRST, _NEXT = np.uint64(0), np.uint64(1)


@inner_step
def _unblocked(total: Any, by_card: Array, hand: Any) -> Any:
    return total - load(by_card, 0, hand.high) - load(by_card, 0, hand.low)


@inner_step
def _count_in(weights: Array, by_card: Array, hand: Any) -> Any:
    weight, high, low = load(weights, 0, hand.place), hand.high, hand.low
    store(by_card, 0, high, load(by_card, 0, high) + weight)
    store(by_card, 0, low, load(by_card, 0, low) + weight)
    return weight


@inner_step
def _fetch_ahead(other: Seat, place: np.int64) -> None:
    prefetch(other.regrets, place)
    prefetch(other.average, place)


@inner_step
def _sweep_ranks(own: Array, other: Array, room: Scratch, seat: Seat, ahead: int) -> Any:
    """Give each hand twice the weight that it beats, plus that which it ties. Return the total."""
    total, mine, theirs = zeros(room.reach), _FIRST, _FIRST
    while True:
        rank, first = own[mine].rank, mine
        while other[theirs].rank < rank:
            total += _count_in(room.arriving, room.by_card, other[theirs])
            _fetch_ahead(seat, ahead + LANES * np.int64(theirs))
            theirs += _NEXT
        if rank == LAST_RANK:
            return total
        while own[mine].rank == rank:
            store(room.earned, 0, own[mine].place, _unblocked(total, room.by_card, own[mine]))
            mine += _NEXT
        while other[theirs].rank == rank:
            total += _count_in(room.arriving, room.by_card, other[theirs])
            _fetch_ahead(seat, ahead + LANES * np.int64(theirs))
            theirs += _NEXT
        while first < mine:
            hand = own[first]
            beaten = load(room.earned, 0, hand.place)
            store(room.earned, 0, hand.place, beaten + _unblocked(total, room.by_card, hand))
            first += _NEXT


@inner_step
def _take_lanes(
    other: Seat, rows: Array, first: int, room: Scratch, lanes: Array, by_card: Array
) -> None:
    for column in range(0, other.present.shape[1], LANES):
        rows_to_lanes(room.reach, rows, first, column, lanes)
    for card in range(len(by_card)):
        store(by_card, 0, card * LANES, zeros(by_card))


@inner_step
def _first_present(ranked: Array) -> int:
    first = 0
    while ranked[first].rank == 0:
        first += 1
    return first


@inner_step
def _settle_pairs(seat: Seat, other: Seat, board: int, room: Scratch) -> None:
    """Hands are two cards, and block those that share one."""
    own, opposing = seat.ranked[board], other.ranked[board]
    own, opposing = own[_first_present(own) :], opposing[_first_present(opposing) :]
    width, lanes = seat.present.shape[1], seat.leaves.shape[1]
    for first in range(0, lanes, LANES):
        betting, calling = first < seat.bets, first + LANES > lanes - seat.calls
        _take_lanes(other, seat.leaves[1], first, room, room.arriving, room.by_card)
        next_board = (board + 1) * other.regrets[board].size + first * len(opposing)
        total, folded = _sweep_ranks(own, opposing, room, other, next_board), zeros(room.reach)
        if betting:
            _take_lanes(other, seat.leaves[2], first, room, room.folding, room.folding_by_card)
            for place in range(len(opposing) - 1):
                folded += _count_in(room.folding, room.folding_by_card, opposing[place])
        level, swing = load(seat.stakes, 0, first), load(seat.stakes, 1, first)
        taken, given_up = load(seat.stakes, 2, first), load(seat.stakes, 3, first)
        for place in range(len(own) - 1):
            prefetch(seat.regrets[board], first * len(own) + LANES * place)
            hand = own[place]
            apart = _unblocked(total, room.by_card, hand)
            # The very same hand was taken out once for each of its cards.
            met = apart + load(room.arriving, 0, hand.twin)
            earned = level * met + swing * (load(room.earned, 0, hand.place) - apart)
            if betting:
                folds = _unblocked(folded, room.folding_by_card, hand)
                earned += taken * (folds + load(room.folding, 0, hand.twin))
            if calling:
                store(room.conceded, 0, hand.place, given_up * met)
            store(room.earned, 0, hand.place, earned)
        for column in range(0, width, LANES):
            lanes_to_rows(room.worth, seat.leaves[0], first, column, room.earned)
        for column in range(0, width if calling else 0, LANES):
            lanes_to_rows(room.worth, seat.leaves[3], first, column, room.conceded)


@inner_step
def _settle_one_deck(seat: Seat, room: Scratch) -> None:
    """Both players' cards are in order of strength, and a card blocks only itself."""
    reach, worth = room.reach, room.worth
    for lane in range(seat.leaves.shape[1]):
        own, shown, folds, concedes = seat.leaves[:, lane]
        if own == len(worth) - 1:  # The lane is padding.
            continue
        level, swing, taken, given_up = seat.stakes[:, lane]
        total = folded = below = 0.0
        for card in range(reach.shape[1]):
            total += reach[shown, card]
            folded += reach[folds, card]
        for card in range(reach.shape[1]):
            met, leaving = total - reach[shown, card], folded - reach[folds, card]
            worth[own, card] = level * met + swing * (2 * below - met) + taken * leaving
            worth[concedes, card] = given_up * met
            below += reach[shown, card]


@inner_step
def settle_leaves(seat: Seat, other: Seat, board: int, room: Scratch) -> None:
    """Set each row's worth to what it earns at the leaves where it is the player's last."""
    for row in seat.leafless:
        for column in range(0, seat.present.shape[1], LANES):
            store(room.worth, row, column, zeros(room.worth))
    if seat.ranked.size:
        _settle_pairs(seat, other, board, room)
    else:
        _settle_one_deck(seat, room)
