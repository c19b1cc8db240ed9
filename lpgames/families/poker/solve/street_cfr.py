"""Discounted CFR over all the streets of a hold'em spot, on every core."""

import math
import os
import threading
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np

from lpgames.catalog import cards
from lpgames.catalog.showdowns import BLOCKED, strength_table
from lpgames.core.arrays import Array
from lpgames.families.poker.model.locks import LockTable
from lpgames.families.poker.model.runout_strategy import Dealt, Layout, RunoutStrategy
from lpgames.families.poker.solve import street_kernels as kernels
from lpgames.families.poker.solve.lanes import LANES
from lpgames.families.poker.solve.street_arrays import (
    FOLLOW,
    LAST_RANK,
    LEARN,
    RANKED_HAND,
    RESPOND,
    Pace,
    Scratch,
    Seat,
)
from lpgames.families.poker.solve.streets import (
    Street,
    alike_hands,
    board_chances,
    entry_total,
    street_plans,
)

WORKERS = os.cpu_count() or 1

_ENTRIES_WORTH_THREADS = 200_000
_CACHE_LINE = 64
_NO_CARD = len(cards.DECK)
_GOLDEN = (math.sqrt(5) - 1) / 2


def pace_of(number: int) -> Pace:
    """Give the discounts of an iteration, which count from 1.

    Early losses are soon forgotten and later ones slowly, and the average is weighted by about the
    fourth power of the number. On the spots tried that left a gap a quarter smaller than Brown and
    Sandholm's discounts did. Predicted regrets were no better.
    """
    gains, losses = number**1.3 / (number**1.3 + 1), number / (number + 25)
    newest, dither = 1 - (1 - 1 / number) ** 5, 0.99 * (number * _GOLDEN % 1)
    return Pace(LEARN, gains, losses, newest, dither)


def _zeros(*shape: int, kind: Any = np.float32) -> Array:
    """Make an array that starts on a cache line."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    raw = np.zeros(size + _CACHE_LINE, dtype=np.uint8)
    return np.asarray(raw[-raw.ctypes.data % _CACHE_LINE :][:size].view(kind).reshape(shape))


class StreetCfr:
    """The regrets and the average strategies. Payoffs are in starting pots, from an even split."""

    def __init__(
        self, layout: Layout, locks: LockTable, pool: Executor, *, precise: bool = False
    ) -> None:
        self._precise = precise
        self._layout, self._game, self._locks, self._pool = layout, layout.game, locks, pool
        self._counts = [len(listed.names) for listed in self._game.hand_lists]
        self._widths = [count + -count % LANES for count in self._counts]
        self._width = max(self._widths)
        self._plans = street_plans(layout)
        self._seats = [self._seats_on(street, plan) for street, plan in enumerate(self._plans)]
        self._chances = [board_chances(layout, street) for street in range(len(self._plans))]
        self._next: dict[Dealt, list[Dealt]] = {}
        for street in layout.boards[1:]:
            for dealt in street:
                self._next.setdefault(dealt[:-1], []).append(dealt)
        self._alike = {
            (p, dealt): alike_hands(layout, p, dealt) for p in (0, 1) for dealt in self._next
        }
        self._is_small = entry_total(layout) < _ENTRIES_WORTH_THREADS
        self._local = threading.local()
        self._openings = [self._new_room(1), self._new_room(1)]
        for opening, listed in zip(self._openings, self._game.hand_lists, strict=True):
            weights = np.array(listed.weights, dtype=float) / float(max(listed.weights))
            opening.reach[0, : len(weights)] = opening.mean_reach[0, : len(weights)] = weights
        counted = zip(self._openings, layout.apart.shape, strict=True)
        first, second = (room.reach[0, :hands] for room, hands in counted)
        self._deal_weight = max(float(first @ layout.apart @ second), 1e-30)
        self.iterations = 0

    def _seats_on(self, street: int, plan: Street) -> tuple[Seat, Seat]:
        boards, ranked = list(self._layout.boards[street]), self._ranked(street)
        seats = []
        for player, listed in enumerate(self._game.hand_lists):
            shape = len(boards), self._layout.heights[player][street], self._widths[player]
            present = _zeros(len(boards), shape[2])
            present[:, : len(listed.cards)] = [self._layout.unblocked(player, b) for b in boards]
            seat = Seat(
                np.array([entry.rows[player] for entry in plan.entries], dtype=np.int64),
                np.array([exit.rows[player] for exit in plan.exits], dtype=np.int64),
                np.array([row[1:] for row in plan.decisions[player]], dtype=np.int64).reshape(
                    -1, 3
                ),
                _zeros(*shape),
                _zeros(*shape, kind=np.float32 if self._precise else np.uint16),
                present,
                ranked[player],
                *self._leaves(plan, player),
                *self._lock_rows(plan, player, boards),
            )
            seats.append(seat)
        return seats[0], seats[1]

    def _ranked(self, street: int) -> list[Array]:
        game, boards = self._game, self._layout.boards[street]
        strengths = np.zeros((len(boards), sum(self._counts)), dtype=int)
        if street == game.streets - 1:
            both = [hand for listed in game.hand_lists for hand in listed.cards]
            strengths = strength_table([game.board_cards + dealt for dealt in boards], both)
        ranks = np.searchsorted(np.unique(np.append(strengths, BLOCKED)), strengths).astype(
            np.uint16
        )
        found = []
        for player, own in enumerate(np.hsplit(ranks, self._counts[:1])):
            hands, width = game.hand_lists[player].cards, self._widths[player]
            others = {hand: at for at, hand in enumerate(game.hand_lists[1 - player].cards)}
            rows = [(at, *hand, others.get(hand, self._width), 0) for at, hand in enumerate(hands)]
            rows += [
                (at, _NO_CARD, _NO_CARD, self._width, 0) for at in range(len(hands), width + 1)
            ]
            padded = np.pad(own, ((0, 0), (0, len(rows) - len(hands))))
            padded[:, -1] = LAST_RANK
            order = padded.argsort(axis=1, kind="stable")
            table = (LANES * np.array(rows, dtype=np.uint16)).view(RANKED_HAND)[:, 0][order]
            table["rank"] = np.take_along_axis(padded, order, axis=1)
            found.append(table)
        return found

    def _leaves(self, plan: Street, player: int) -> tuple[Array, Array, int, int]:
        game, rows_at = self._game, dict(plan.leaves)

        def payoff(position: int, winner: int | None) -> float:
            return float(game.payoffs(game.tree[position], winner)[player] / game.stakes) - 0.5

        bets, singles, calls = (list[tuple[float, ...]]() for _ in range(3))
        for position, rows in plan.leaves:
            own, other, folder = rows[player], rows[1 - player], game.tree[position].folder
            if folder is not None:
                if position + 1 not in rows_at:  # The call leads to a card.
                    singles.append((own, other, 0, 0, payoff(position, 1 - folder), 0, 0, 0))
                continue
            tie = payoff(position, None)
            swing, fold = payoff(position, player) - tie, position - 1
            if not game.tree[position].line.endswith("call"):
                singles.append((own, other, 0, 0, tie, swing, 0, 0))
            elif game.tree[fold].folder == player:
                calls.append(
                    (own, other, 0, rows_at[fold][player], tie, swing, 0, payoff(fold, 1 - player))
                )
            else:
                bets.append(
                    (own, other, rows_at[fold][1 - player], 0, tie, swing, payoff(fold, player), 0)
                )
        singles += [(0,) * 8] * (-len(bets + singles + calls) % LANES)
        table = np.array(bets + singles + calls).reshape(-1, 8).T
        return (
            table[:4].astype(np.int64, "C"),
            table[4:].astype(np.float32, "C"),
            len(bets),
            len(calls),
        )

    def _lock_rows(self, plan: Street, player: int, boards: list[Dealt]) -> tuple[Array, Array]:
        locked = np.full((len(boards), len(plan.decisions[player])), -1, dtype=np.int32)
        rows: list[Array] = []
        known: dict[bytes, int] = {}
        for decision, (position, *_) in enumerate(plan.decisions[player]):
            for board, dealt in enumerate(boards if position in self._locks.positions else ()):
                if (held := self._locks.at(position, dealt)) is None:
                    continue
                locked[board, decision] = known.setdefault(held.tobytes(), len(rows))
                if locked[board, decision] == len(rows):
                    padding = (0, 0), (0, self._widths[player] - held.shape[1])
                    held = np.pad(held, padding, constant_values=np.nan)
                    free, shares = np.isnan(held), np.nan_to_num(held)
                    rows.append(free.any(axis=0) * np.maximum(1 - shares.sum(axis=0), 0))
                    for share, is_open in zip(shares, free | ~free.any(axis=0), strict=True):
                        rows += share, is_open
        return locked, np.array(rows, dtype=np.float32).reshape(-1, self._widths[player])

    def _new_room(self, rows: int) -> Scratch:
        by_row = (_zeros(rows, self._width) for _ in range(3))
        by_hand = (_zeros(height + 1, LANES) for height in [self._width] * 4 + [_NO_CARD] * 2)
        return Scratch(*by_row, *by_hand)

    def _room(self, street: int) -> Scratch:
        """Give this thread's room for a street."""
        rooms: dict[int, Scratch] = vars(self._local).setdefault("rooms", {})
        if street not in rooms:
            rows = max(heights[street] for heights in self._layout.heights)
            rooms[street] = self._new_room(len(self._plans[street].entries) + rows)
        return rooms[street]

    def _visit(self, player: int, pace: Pace, before: Scratch, boards: list[Dealt]) -> Array:
        """Give what the lines into these boards earn from them, weighted by their chances."""
        street = len(boards[0])
        seat, other = self._seats[street][player], self._seats[street][1 - player]
        room, chances, places = (
            self._room(street),
            self._chances[street],
            self._layout.boards[street],
        )
        totals = np.zeros((len(seat.entries), self._width), dtype=np.float32)
        if street == len(self._plans) - 1:
            stored = np.arange(places[boards[0]], places[boards[-1]] + 1)
            kernels.pass_rivers(seat, other, stored, chances, before, room, pace, totals)
            return totals
        for dealt in boards:
            kernels.go_down(seat, other, places[dealt], before, room, pace)
            room.worth[seat.exits] += self._after_card(player, pace, room, dealt)
            if alike := self._alike[player, dealt]:
                kernels.level_alike_hands(
                    room.worth[: len(seat.entries) + seat.regrets.shape[1]], *alike
                )
            kernels.go_up(seat, places[dealt], room.worth, pace, chances[places[dealt]], totals)
        return totals

    def _after_card(self, player: int, pace: Pace, room: Scratch, dealt: Dealt) -> Array:
        """Add up over the next card. The first card is shared out among the threads."""
        boards, visit = self._next[dealt], partial(self._visit, player, pace, room)
        if dealt or self._is_small:
            return visit(boards)
        size = 1 if len(self._plans) > 2 else math.ceil(len(boards) / WORKERS)
        parts = self._pool.map(
            visit, [boards[at : at + size] for at in range(0, len(boards), size)]
        )
        return sum(parts, start=next(parts))

    def _value(self, player: int, pace: Pace) -> float:
        worth = self._visit(player, pace, self._openings[1 - player], [()])[0]
        return float(worth.astype(float) @ self._openings[player].reach[0]) / self._deal_weight

    def iterate(self) -> None:
        """Let each player learn in turn."""
        pace = pace_of(self.iterations + 1)
        if self._precise:
            pace = pace._replace(dither=0.0)
        for player in (0, 1):
            self._value(player, pace)
        self.iterations += 1

    def gap(self) -> float:
        """Add up what best replies to the averages gain, in chips. It is no certificate."""
        gap = sum(self._value(player, Pace(RESPOND)) for player in (0, 1))
        if self._game.constant_sum is None:
            gap -= sum(self._value(player, Pace(FOLLOW)) for player in (0, 1))
        return gap * float(self._game.stakes)

    def policy(self) -> tuple[RunoutStrategy, ...]:
        """Give the averages, which go on changing if there are more iterations."""
        return tuple(
            RunoutStrategy(
                self._layout, p, [seats[p].average[:, :, :count] for seats in self._seats]
            )
            for p, count in enumerate(self._counts)
        )
