"""Exact all-in equities between the 169 hand classes, with card removal.

The package ships one table of whole numbers: for each pair of classes, how many of the deals of
two hands and five board cards the first class wins. Ties and equities follow from it exactly.
``lpgames equities`` rebuilds it.
"""

from fractions import Fraction
from functools import cache
from math import comb
from pathlib import Path

import numpy as np

from lpgames.catalog.cards import (
    BOARD_CARDS,
    CLASS_COMBINATIONS,
    CLASSES,
    COMBINATIONS,
    DECK,
    class_of,
)
from lpgames.core.arrays import Array, Ints
from lpgames.errors import InputError, unknown_name

FORMAT = 1
TABLE_FILE = Path(__file__).with_suffix(".npz")
BOARDS = comb(len(DECK) - 4, BOARD_CARDS)
"""How many boards can follow two hands."""

PLACES = {hand: place for place, hand in enumerate(CLASSES)}


def write_wins(wins: Ints, path: Path) -> None:
    """Store a table of wins."""
    with path.open("wb") as file:
        np.savez_compressed(file, format=FORMAT, wins=wins)


@cache
def win_counts() -> Ints:
    """Count the deals, boards included, in which the row's class beats the column's."""
    with np.load(TABLE_FILE) as stored:
        if stored["format"] != FORMAT:
            raise InputError(
                f"{TABLE_FILE} has format {stored['format']}, not {FORMAT}. "
                "Rebuild it with: lpgames equities"
            )
        return _frozen(stored["wins"])


@cache
def deal_counts() -> Ints:
    """Count the ways to deal the row's class to one player and the column's to the other.

    >>> deal_counts()[0, :2].tolist()  # AA against AA and against AKs
    [6, 12]
    """
    masks = np.array([1 << high | 1 << low for high, low in COMBINATIONS], dtype=np.int64)
    places = [PLACES[class_of(hand)] for hand in COMBINATIONS]
    order = np.argsort(places)
    starts = np.searchsorted(np.sort(places), range(len(CLASSES)))
    disjoint = masks[order, None] & masks[order] == 0
    by_row = np.add.reduceat(disjoint, starts, axis=1, dtype=np.int64)
    return _frozen(np.add.reduceat(by_row, starts, axis=0))


@cache
def triple_counts(first: str) -> Array:
    """Count the ways to deal `first`, the row's class and the column's to three players.

    >>> triple_counts("AA")[0, :2].tolist(), int(triple_counts("AA")[14, 28])  # The last: KK, QQ
    ([0, 0], 216)
    """
    # Every combination of a class blocks alike, up to the names of the suits.
    held = CLASS_COMBINATIONS[first]
    cards, classes, by_card = _cards_and_classes()
    blocked = cards[:, held[0]].any(axis=1)
    holding = by_card - cards[blocked].T @ classes[blocked]
    left = holding.sum(axis=0) / 2
    # Take out the pairs that share a card. A combination shares two with itself.
    pairs = np.outer(left, left) - holding.T @ holding + np.diag(left)
    return _frozen((len(held) * pairs).astype(np.int16))


@cache
def _cards_and_classes() -> tuple[Array, Array, Array]:
    """Mark each combination's two cards and its class, and count the classes by card."""
    cards = np.eye(len(DECK), dtype=np.float32)[np.array(COMBINATIONS)].sum(axis=1)
    classes = np.eye(len(CLASSES), dtype=np.float32)[[PLACES[class_of(h)] for h in COMBINATIONS]]
    return cards, classes, cards.T @ classes


def _frozen(table: Array) -> Array:
    table.flags.writeable = False
    return table


def equity(hand: str, against: str) -> Fraction:
    """Give one class's share of the pot when it is all in against another. A tie counts half.

    >>> round(float(equity("AA", "KK")), 6), equity("72o", "72o")
    (0.819461, Fraction(1, 2))
    """
    for name in (hand, against):
        if name not in PLACES:
            raise unknown_name("hand class", name, CLASSES)
    row, column = PLACES[hand], PLACES[against]
    deals = BOARDS * int(deal_counts()[row, column])
    margin = int(win_counts()[row, column] - win_counts()[column, row])
    return Fraction(deals + margin, 2 * deals)
