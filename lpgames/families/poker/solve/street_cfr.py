"""Discounted CFR (Brown and Sandholm, 2019) over all the streets of a game, on every core."""

import math
import os
import threading
from concurrent.futures import Executor
from functools import partial

import numpy as np

from lpgames.core.arrays import Array
from lpgames.families.poker.model.locks import LockTable
from lpgames.families.poker.model.runout_strategy import Dealt, Layout, RunoutStrategy
from lpgames.families.poker.solve import street_kernels as kernels
from lpgames.families.poker.solve.street_arrays import (
    FOLLOW,
    LEARN,
    RESPOND,
    Pace,
    Precision,
    Scratch,
)
from lpgames.families.poker.solve.street_seats import new_room, street_seats
from lpgames.families.poker.solve.streets import (
    alike_hands,
    board_chances,
    entry_total,
    street_plans,
)

WORKERS = os.cpu_count() or 1

_ENTRIES_WORTH_THREADS = 200_000
_GOLDEN = (math.sqrt(5) - 1) / 2


def pace_of(number: int, precision: Precision) -> Pace:
    """Give the discounts of an iteration, which count from 1.

    Early losses are soon forgotten and later ones slowly, and the average is weighted by about the
    fourth power of the number. On the spots tried that left a gap a quarter smaller than Brown and
    Sandholm's discounts did. Predicted regrets were no better.
    """
    gains, losses = number**1.3 / (number**1.3 + 1), number / (number + 25)
    dither = 0.99 * (number * _GOLDEN % 1) if precision.average is np.uint16 else 0.0
    return Pace(LEARN, precision.tremble, gains, losses, 1 - (1 - 1 / number) ** 5, dither)


class StreetCfr:
    """The regrets and the average strategies."""

    def __init__(
        self, layout: Layout, locks: LockTable, pool: Executor, precision: Precision
    ) -> None:
        self._layout, self._pool, self._precision = layout, pool, precision
        self._plans = street_plans(layout)
        self._seats = [street_seats(layout, locks, plan, precision) for plan in self._plans]
        self._chances = [board_chances(layout, street) for street in range(layout.streets)]
        self._next: dict[Dealt, list[Dealt]] = {}
        for street in layout.boards[1:]:
            for dealt in street:
                self._next.setdefault(dealt[:-1], []).append(dealt)
        self._alike = {
            (p, dealt): alike_hands(layout, p, dealt) for p in (0, 1) for dealt in self._next
        }
        self._is_small = entry_total(layout) < _ENTRIES_WORTH_THREADS
        self._local = threading.local()
        self._weights = first, second = layout.weights
        self._openings = [new_room(layout, 1, precision.numbers) for _ in (0, 1)]
        for opening, weights in zip(self._openings, self._weights, strict=True):
            opening.reach[0, : len(weights)] = opening.mean_reach[0, : len(weights)] = weights
        met = second.sum() - second if layout.one_deck else layout.apart @ second
        self._deal_weight = max(float(first @ met), 1e-30)
        self.iterations = 0

    def _room(self, street: int) -> Scratch:
        """Give this thread's room for a street."""
        rooms: dict[int, Scratch] = vars(self._local).setdefault("rooms", {})
        if street not in rooms:
            rows = self._plans[street].spare_row
            rooms[street] = new_room(self._layout, rows, self._precision.numbers)
        return rooms[street]

    def _visit(self, player: int, pace: Pace, before: Scratch, boards: list[Dealt]) -> Array:
        """Give what the lines into these boards earn from them, weighted by their chances."""
        street = len(boards[0])
        seat, other = self._seats[street][player], self._seats[street][1 - player]
        room, chances = self._room(street), self._chances[street]
        places = self._layout.boards[street]
        totals = np.zeros_like(room.worth[: len(seat.entries)])
        if street == len(self._plans) - 1:
            stored = np.arange(places[boards[0]], places[boards[-1]] + 1)
            kernels.pass_rivers(seat, other, stored, chances, before, room, pace, totals)
            return totals
        for dealt in boards:
            kernels.go_down(seat, other, places[dealt], before, room, pace)
            room.worth[seat.exits] += self._after_card(player, pace, room, dealt)
            if alike := self._alike[player, dealt]:
                kernels.level_alike_hands(room.worth[: len(seat.mean_rows)], *alike)
            kernels.go_up(seat, places[dealt], room.worth, pace, chances[places[dealt]], totals)
        return totals

    def _after_card(self, player: int, pace: Pace, room: Scratch, dealt: Dealt) -> Array:
        """Add up over the next card. The first card is shared out among the threads."""
        boards, visit = self._next[dealt], partial(self._visit, player, pace, room)
        if dealt or self._is_small:
            return visit(boards)
        size = 1 if len(self._plans) > 2 else math.ceil(len(boards) / WORKERS)
        shares = [boards[at : at + size] for at in range(0, len(boards), size)]
        parts = self._pool.map(visit, shares)
        return sum(parts, start=next(parts))

    def _pass(self, player: int, pace: Pace) -> Array:
        return self._visit(player, pace, self._openings[1 - player], [()])

    def _total_value(self, task: int) -> float:
        """Add up both players' values, in pots from an even split."""
        pace = Pace(task, self._precision.tremble)
        values = (self._pass(p, pace)[0, : len(own)] @ own for p, own in enumerate(self._weights))
        return float(sum(values)) / self._deal_weight

    def iterate(self) -> None:
        """Let each player learn in turn."""
        pace = pace_of(self.iterations + 1, self._precision)
        for player in (0, 1):
            self._pass(player, pace)
        self.iterations += 1

    def gap(self) -> float:
        """Add up what best replies to the averages gain, in chips. It is no certificate."""
        game = self._layout.game
        played = self._total_value(FOLLOW) if game.constant_sum is None else 0
        return (self._total_value(RESPOND) - played) * float(game.stakes)

    def policy(self) -> tuple[RunoutStrategy, ...]:
        """Give the averages, which go on changing if there are more iterations."""
        return tuple(
            RunoutStrategy(self._layout, p, [both[p].average[:, :, :count] for both in self._seats])
            for p, count in enumerate(self._layout.hand_counts)
        )
