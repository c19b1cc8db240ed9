"""What the CFR kernels work on.

A *row* is a sequence of one player's own actions on a street: first one for each line that enters
the street, and then one for each action. A last, *spare* row takes what nothing will read.
"""

from typing import NamedTuple

import numpy as np

from lpgames.core.arrays import Array

LANES = 16
"""How many neighbours in a row the kernels take at once."""
LEARN, RESPOND, FOLLOW = range(3)
"""What a pass does: update the regrets, best respond to the average, or play the average."""
WHOLE = 60_000.0
"""Probability 1 in the average, which may be kept in sixteen bits."""
RANKED_HAND = np.dtype([(name, np.uint16) for name in ("place", "high", "low", "twin", "rank")])
"""Where the lanes of a hand, of its two cards and of the same opposing hand begin; and its rank."""
LAST_RANK = 2**16 - 1


def padded(hands: int) -> int:
    """Round up to whole lanes."""
    return hands + -hands % LANES


class Precision(NamedTuple):
    """The types of the arithmetic and of the average, for gaps down to `finest` of the pot.

    A hand counts as arriving with the chance `tremble` at least, so that the lines that it never
    takes get an average too. A reach below the square of that counts as none.
    """

    numbers: type[np.generic]
    average: type[np.generic]
    tremble: float
    finest: float


PRECISIONS = (
    Precision(np.float32, np.uint16, 1e-6, finest=5e-4),
    Precision(np.float32, np.float32, 1e-6, finest=1e-5),
    Precision(np.float64, np.float64, 1e-12, finest=0),
)


class Seat(NamedTuple):
    """One player's part of one street. Hands are padded to a multiple of `LANES`.

    Attributes
    ----------
    entries, exits
        The row of the street before from which each line enters, and the rows that go on.
    decisions
        For each node where the player acts: the row before it, its first row, and their count.
    mean_rows
        By row: where its `mean_reach` goes, which is the spare row unless the player acts again.
    leafless
        The rows that are the player's last at no leaf. Each of the others has one lane.
    regrets, average
        By board, action and hand.
    present
        By board and hand: 1, or 0 where the hand holds a card of the board.
    ranked
        By board: each `RANKED_HAND`, weakest first, and then one of `LAST_RANK`. Those of rank 0
        are not present. It is empty where a hand is one card.
    leaves, stakes
        By lane: the two players' rows at a leaf, with the payoff of a tie and what a win adds. A
        call shares its lane with the fold beside it, so there follow the other player's row and
        the payoff if they fold, and the player's own row and the payoff if they do.
    bets, calls
        In how many lanes, at the front, the other player may fold; and at the back, this one.
    locked, locks
        By board and decision: -1, or the first of its rows in `locks`. Those are the share that
        is free, and then for each action its locked share and whether it is open.
    """

    entries: Array
    exits: Array
    decisions: Array
    mean_rows: Array
    leafless: Array
    regrets: Array
    average: Array
    present: Array
    ranked: Array
    leaves: Array
    stakes: Array
    bets: int
    calls: int
    locked: Array
    locks: Array


class Scratch(NamedTuple):
    """One thread's room for one street.

    By row and hand: the other player's `reach`, their `mean_reach` under the average, and the
    player's own `worth`. The rest hold leaves in their lanes: by opposing hand, own hand and card.
    """

    reach: Array
    mean_reach: Array
    worth: Array
    arriving: Array
    folding: Array
    earned: Array
    conceded: Array
    by_card: Array
    folding_by_card: Array


class Pace(NamedTuple):
    """What a pass does, and when learning: what regrets keep, and what the average takes in.

    The `dither`, from 0 to 1, is added before the average is rounded down, so that small changes
    are not lost.
    """

    task: int
    tremble: float
    keep_gains: float = 0.0
    keep_losses: float = 0.0
    newest: float = 0.0
    dither: float = 0.0
