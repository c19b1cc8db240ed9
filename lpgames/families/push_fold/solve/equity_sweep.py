"""Count who wins every heads-up all-in, for the table in `lpgames.catalog.equities`.

Renaming the suits changes no class and no winner, so each of the 134,459 boards that differ up
to suit is weighed by the number of boards that it stands for. On one board, the hands are swept
from weak to strong with running counts by class of the hands passed so far. A hand beats all of
those but the ones that share a card with it, which further counts by card take out.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain, combinations, combinations_with_replacement

import numpy as np

from lpgames.catalog.cards import (
    BOARD_CARDS,
    CLASSES,
    COMBINATIONS,
    DECK,
    RANKS,
    SUITS,
    Card,
    class_of,
    strength,
    strength_by_rank,
)
from lpgames.core.arrays import Ints
from lpgames.core.compiled import kernel
from lpgames.core.progress import task
from lpgames.families.push_fold.model.showdowns import RANK_KEYS, Strengths

_HANDS = np.array(COMBINATIONS)
_CLASSES = np.array([CLASSES.index(class_of(hand)) for hand in COMBINATIONS])
_CARD_RANKS, _CARD_SUITS = np.divmod(DECK, len(SUITS))
_CLASS_RANKS = [(RANKS.index(name[0]), RANKS.index(name[1])) for name in CLASSES]
_RANKS_BY_SUIT = np.equal.outer(range(len(SUITS)), _CARD_SUITS) << _CARD_RANKS
_HAND_RANKS_BY_SUIT = _RANKS_BY_SUIT[:, _HANDS].sum(axis=2)
_HAND_BITS = (1 << _HANDS).sum(axis=1)
_PLACE_BITS = len(_HANDS).bit_length()


def distinct_boards(deck: Sequence[Card] = DECK) -> tuple[Ints, Ints]:
    """List the boards that differ up to suit, and how many boards each stands for."""
    cards = chain.from_iterable(combinations(deck, BOARD_CARDS))
    boards = np.fromiter(cards, dtype=np.int64).reshape(-1, BOARD_CARDS)
    ranks_by_suit = [bits[boards].sum(axis=1) for bits in _RANKS_BY_SUIT]
    keys = np.sort(ranks_by_suit, axis=0).T @ (1 << len(RANKS) * np.arange(len(SUITS)))
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    return boards[firsts], counts


def count_wins(boards: Ints, weights: Ints) -> Ints:
    """Count, over `boards`, the deals in which the row's class beats the column's."""
    wins = np.zeros((len(CLASSES), len(CLASSES)), dtype=np.int64)
    with task("Dealing the boards", total=len(boards)) as advance:
        for board, weight in zip(boards.tolist(), weights.tolist(), strict=True):
            live = np.flatnonzero(_HAND_BITS & sum(1 << card for card in board) == 0)
            # One sort of whole numbers orders the hands and carries their places along.
            ranked = np.sort(_strengths(board)[live] << _PLACE_BITS | live)
            places = ranked & (1 << _PLACE_BITS) - 1
            _sweep(_HANDS.take(places, 0), _CLASSES[places], ranked >> _PLACE_BITS, weight, wins)
            advance(1)
    return wins


def _strengths(board: list[Card]) -> Ints:
    """Rank every hand by its ranks alone, and then by the one suit that can make a flush."""
    plain = _strengths_by_rank(tuple(sorted(_CARD_RANKS[board].tolist())))[_CLASSES]
    suit = np.bincount(_CARD_SUITS[board]).argmax()
    suited = _HAND_RANKS_BY_SUIT[suit] | _RANKS_BY_SUIT[suit, board].sum()
    return np.asarray(np.maximum(plain, _flush_strengths()[suited]))


def strength_tables() -> Strengths:
    """Rank every class on every board's ranks, and every flush, by the catalog's rules."""
    boards = combinations_with_replacement(range(len(RANKS)), BOARD_CARDS)
    by_key = {sum(RANK_KEYS[list(board)]): board for board in boards if board[0] < board[-1]}
    keys = sorted(by_key)
    plain = np.array([_strengths_by_rank(by_key[key]) for key in keys], dtype=np.int32)
    return Strengths(np.array(keys), plain, _flush_strengths().astype(np.int32))


@cache
def _strengths_by_rank(board: tuple[int, ...]) -> Ints:
    return np.array([strength_by_rank(tuple(sorted(board + ranks))) for ranks in _CLASS_RANKS])


@cache
def _flush_strengths() -> Ints:
    """Rank each set of ranks of one suit, as bits. A set too short for a flush gets 0."""
    table = np.zeros(1 << len(RANKS), dtype=np.int64)
    for size in 5, 6, 7:
        for cards in combinations(DECK[:: len(SUITS)], size):
            table[_RANKS_BY_SUIT[0, cards].sum()] = strength(cards)
    return table


@kernel
def _sweep(hands: Ints, classes: Ints, strengths: Ints, weight: int, wins: Ints) -> None:
    weaker = np.zeros(len(wins), dtype=np.int64)
    holding = np.zeros((52, len(wins)), dtype=np.int64)
    passed = 0
    for hand in range(len(hands)):
        while strengths[passed] < strengths[hand]:
            weaker[classes[passed]] += weight
            holding[hands[passed, 0], classes[passed]] += weight
            holding[hands[passed, 1], classes[passed]] += weight
            passed += 1
        row, high, low = wins[classes[hand]], holding[hands[hand, 0]], holding[hands[hand, 1]]
        for other in range(len(row)):
            row[other] += weaker[other] - high[other] - low[other]
