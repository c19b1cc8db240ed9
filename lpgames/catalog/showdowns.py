"""Rank many hands on many boards at once, as `lpgames.catalog.cards.strength` ranks one."""

from collections.abc import Sequence

import numpy as np

from lpgames.catalog.cards import RANKS, SUITS, Card, strength, strength_by_rank
from lpgames.core.arrays import Ints

BLOCKED = -1
"""The strength of a hand that holds a card of the board."""


def strength_table(boards: Sequence[Sequence[Card]], hands: Sequence[Sequence[Card]]) -> Ints:
    """Give the strengths by five-card board and hand.

    >>> strength_table([(0, 4, 8, 12, 51)], [(17, 1), (4, 1)]).tolist()[0][1]
    -1
    """
    shared, held = np.array(boards), np.array(hands)
    # Without a flush only the ranks count, and few sets of ranks occur.
    board_ranks, board_kinds = np.unique(np.sort(shared // 4), axis=0, return_inverse=True)
    hand_ranks, hand_kinds = np.unique(held // 4, axis=0, return_inverse=True)
    pairs = hand_ranks.tolist()
    plain = [[strength_by_rank(tuple(sorted(b + h))) for h in pairs] for b in board_ranks.tolist()]
    table = np.array(plain)[np.ix_(board_kinds.ravel(), hand_kinds.ravel())]
    blocked = (1 << shared).sum(axis=1)[:, None] & (1 << held).sum(axis=1) != 0
    for suit in range(len(SUITS)):
        on_board, in_hand = ((part % 4 == suit) * (1 << part // 4) for part in (shared, held))
        flush = np.add.outer((on_board > 0).sum(axis=1), (in_hand > 0).sum(axis=1)) >= 5
        rows, columns = np.nonzero(flush & ~blocked)
        suited = on_board.sum(axis=1)[rows] + in_hand.sum(axis=1)[columns]
        masks, kinds = np.unique(suited, return_inverse=True)
        table[rows, columns] = np.array([_flush(mask) for mask in masks.tolist()], dtype=int)[kinds]
    return np.where(blocked, BLOCKED, table)


def _flush(ranks: int) -> int:
    return strength([4 * rank for rank in range(len(RANKS)) if ranks >> rank & 1])
