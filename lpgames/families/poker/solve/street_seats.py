"""Build the tables and the storage that the CFR kernels work on."""

import math
from typing import Any

import numpy as np

from lpgames.catalog import cards
from lpgames.catalog.betting import BettingGame
from lpgames.core.arrays import Array, Ints
from lpgames.families.poker.model.locks import LockTable
from lpgames.families.poker.model.runout_strategy import Layout
from lpgames.families.poker.solve.street_arrays import (
    LANES,
    LAST_RANK,
    RANKED_HAND,
    Precision,
    Scratch,
    Seat,
    padded,
)
from lpgames.families.poker.solve.streets import Street

_CACHE_LINE = 64
_NO_CARD = len(cards.DECK)


def _zeros(kind: Any, *shape: int) -> Array:
    """Make an array that starts on a cache line."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    raw = np.zeros(size + _CACHE_LINE, dtype=np.uint8)
    return np.asarray(raw[-raw.ctypes.data % _CACHE_LINE :][:size].view(kind).reshape(shape))


def new_room(layout: Layout, rows: int, kind: Any) -> Scratch:
    """Make room for so many rows, and for the spare one."""
    width = padded(max(layout.hand_counts))
    heights = [0] * 6 if layout.one_deck else [width] * 4 + [_NO_CARD] * 2
    by_row = (_zeros(kind, rows + 1, width) for _ in range(3))
    return Scratch(*by_row, *(_zeros(kind, height + 1, LANES) for height in heights))


def street_seats(
    layout: Layout, locks: LockTable, plan: Street, precision: Precision
) -> tuple[Seat, ...]:
    """Give both players' parts of a street, before any iteration."""
    boards, kind = layout.boards[plan.street], precision.numbers
    seats = []
    for player, ranked in enumerate(_ranked(layout, plan.street)):
        count = layout.hand_counts[player]
        shape = len(boards), layout.heights[player][plan.street], padded(count)
        present = _zeros(kind, len(boards), shape[2])
        present[:, :count] = [layout.unblocked(player, dealt) for dealt in boards]
        exits = np.array([exit.rows[player] for exit in plan.exits], dtype=np.int64)
        decisions = np.array([row[1:] for row in plan.decisions[player]], np.int64).reshape(-1, 3)
        leaves, stakes, bets, calls = _leaves(layout.game, plan, player)
        locked, lock_rows = _lock_rows(layout, locks, plan, player)
        rows = np.arange(len(plan.entries) + shape[1])
        seat = Seat(
            entries=np.array([entry.rows[player] for entry in plan.entries], dtype=np.int64),
            exits=exits,
            decisions=decisions,
            mean_rows=np.where(np.isin(rows, [*exits, *decisions[:, 0]]), rows, plan.spare_row),
            leafless=np.setdiff1d(rows, leaves[[0, 3]]),
            regrets=_zeros(kind, *shape),
            average=_zeros(precision.average, *shape),
            present=present,
            ranked=ranked,
            leaves=leaves,
            stakes=stakes.astype(kind, "C"),
            bets=bets,
            calls=calls,
            locked=locked,
            locks=lock_rows.astype(kind),
        )
        seats.append(seat)
    return tuple(seats)


def _ranked(layout: Layout, street: int) -> list[Array]:
    """Give each player's `Seat.ranked`."""
    if layout.one_deck:
        return [np.zeros((0, 0), RANKED_HAND)] * 2
    hands = [listed.cards for listed in layout.game.hand_lists]
    boards = list(layout.boards[street])
    ranks = [np.ones((len(boards), count), np.uint16) for count in layout.hand_counts]
    if street == layout.streets - 1:
        ranks = layout.showdown_ranks(boards)
    no_twin, found = padded(max(layout.hand_counts)), []
    for player, own in enumerate(ranks):
        twins = {hand: at for at, hand in enumerate(hands[1 - player])}
        rows = [(at, *hand, twins.get(hand, no_twin), 0) for at, hand in enumerate(hands[player])]
        rows.append((no_twin, _NO_CARD, _NO_CARD, no_twin, 0))
        ended = np.pad(own, ((0, 0), (0, 1)), constant_values=LAST_RANK)
        order = ended.argsort(axis=1, kind="stable")
        table = (LANES * np.array(rows, dtype=np.uint16)).view(RANKED_HAND)[:, 0][order]
        table["rank"] = np.take_along_axis(ended, order, axis=1)
        found.append(table)
    return found


def _leaves(game: BettingGame, plan: Street, player: int) -> tuple[Ints, Array, int, int]:
    """Give `Seat.leaves`, `stakes`, `bets` and `calls`. Payoffs are in pots, from an even split."""
    rows_at, spare, even = dict(plan.leaves), plan.spare_row, game.total_payoff / 2

    def payoff(position: int, winner: int | None) -> float:
        return float((game.payoffs(game.tree[position], winner)[player] - even) / game.stakes)

    bets, singles, calls = (list[tuple[float, ...]]() for _ in range(3))
    for position, rows in plan.leaves:
        own, other, folder = rows[player], rows[1 - player], game.tree[position].folder
        if folder is not None:
            if position + 1 not in rows_at:  # The call leads to a card.
                singles.append((own, other, 0, spare, payoff(position, 1 - folder), 0, 0, 0))
            continue
        tie = payoff(position, None)
        swing, fold = payoff(position, player) - tie, position - 1
        if not game.tree[position].line.endswith("call"):
            singles.append((own, other, 0, spare, tie, swing, 0, 0))
        elif game.tree[fold].folder == player:
            lost = payoff(fold, 1 - player)
            calls.append((own, other, 0, rows_at[fold][player], tie, swing, 0, lost))
        else:
            won = payoff(fold, player)
            bets.append((own, other, rows_at[fold][1 - player], spare, tie, swing, won, 0))
    singles += [(spare, 0, 0, spare, 0, 0, 0, 0)] * (-len(bets + singles + calls) % LANES)
    table = np.array(bets + singles + calls).reshape(-1, 8).T
    return table[:4].astype(np.int64, "C"), table[4:], len(bets), len(calls)


def _lock_rows(layout: Layout, locks: LockTable, plan: Street, player: int) -> tuple[Array, Array]:
    """Give `Seat.locked` and `locks`."""
    boards, width = layout.boards[plan.street], padded(layout.hand_counts[player])
    locked = np.full((len(boards), len(plan.decisions[player])), -1, dtype=np.int64)
    rows: list[Array] = []
    known: dict[bytes, int] = {}
    for decision, (position, *_) in enumerate(plan.decisions[player]):
        for board, dealt in enumerate(boards if position in locks.positions else ()):
            if (held := locks.at(position, dealt)) is None:
                continue
            locked[board, decision] = known.setdefault(held.tobytes(), len(rows))
            if locked[board, decision] == len(rows):
                held = np.pad(held, ((0, 0), (0, width - held.shape[1])), constant_values=np.nan)
                free, shares = np.isnan(held), np.nan_to_num(held)
                rows.append(free.any(axis=0) * np.maximum(1 - shares.sum(axis=0), 0))
                for share, is_open in zip(shares, free | ~free.any(axis=0), strict=True):
                    rows += share, is_open
    return locked, np.array(rows, dtype=float).reshape(-1, width)
