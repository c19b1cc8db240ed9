"""How all-ins end: exactly for two players, and by dealing cards for three.

A showdown's outcome is an order of the hands, with ties. ``three_way.npz`` holds the strengths of
the hands, which follow from the catalog's rules, and the solver's sample of three-way showdowns.
The verifier never reads that sample: it deals its own.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lpgames.catalog.cards import CLASS_COMBINATIONS, CLASSES, RANKS
from lpgames.catalog.equities import BOARDS, deal_counts, triple_counts, win_counts
from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.compiled import kernel, step
from lpgames.errors import InputError, flag

FORMAT = 1
THREE_WAY_FILE = Path(__file__).with_name("three_way.npz")
RANK_KEYS = 6 ** np.arange(len(RANKS))
"""The sum of these over a board names its ranks."""


def order_of(strengths: Sequence[int]) -> tuple[int, ...]:
    """Count the hands that each hand beats.

    >>> order_of((70, 20, 70))
    (1, 0, 1)
    """
    return tuple(sum(own > other for other in strengths) for own in strengths)


ORDERS = {n: sorted(set(map(order_of, product(range(n), repeat=n)))) for n in (0, 1, 2, 3)}
"""The outcomes by the number of players all in: 3 for two players, and 13 for three."""

_SUITINGS = 12  # A class has 4, 6 or 12 combinations.
_CARD_BITS = np.array([1 << 13 * (card % 4) + card // 4 for card in range(52)])
_HAND_BITS = np.array(
    [np.resize(_CARD_BITS[np.array(CLASS_COMBINATIONS[h])].sum(axis=1), _SUITINGS) for h in CLASSES]
).T.copy()
# By how two hands compare, and then by where a third falls: below both, level with the lower, ...
_OUTCOMES = np.array(
    [
        [ORDERS[3].index(order_of((*pair, third))) for third in range(5)]
        for pair in ((1, 3), (1, 1), (3, 1))
    ]
)


class Strengths(NamedTuple):
    """Hand strengths. A hand has the greater of its `plain` and its `flush` strength.

    Attributes
    ----------
    boards
        The sorted sums of `RANK_KEYS`.
    plain
        By board and class, without regard to suits.
    flush
        By the ranks that hand and board hold in one suit, as bits.
    """

    boards: Ints
    plain: Array
    flush: Array


def stored(name: str) -> Array:
    """Read one array of the three-way file."""
    with np.load(THREE_WAY_FILE) as file:
        if file["format"] != FORMAT:
            raise InputError(
                f"{THREE_WAY_FILE} has format {file['format']}, not {FORMAT}. "
                f"Rebuild it with: lpgames equities {flag('three_way')}"
            )
        return np.asarray(file[name])


@cache
def strengths() -> Strengths:
    """Read the strengths that the package ships."""
    return Strengths(*map(stored, Strengths._fields))


@cache
def reordered(seats: tuple[int, ...]) -> list[int]:
    """Give each three-way outcome's place among the outcomes of the hands in the order `seats`."""
    return [ORDERS[3].index(tuple(order[seat] for seat in seats)) for order in ORDERS[3]]


@cache
def two_way() -> Floats:
    """Give the probability of each outcome, by the two classes."""
    wins = win_counts() / (BOARDS * deal_counts())
    by_order = {(1, 0): wins, (0, 1): wins.T, (0, 0): 1 - wins - wins.T}
    return np.stack([by_order[first, second] for first, second in ORDERS[2]], axis=-1)


@cache
def triples() -> Array:
    """Count the ways to deal any three classes."""
    return np.array([triple_counts(hand) for hand in CLASSES], dtype=np.float32)


def sample_three_way(
    pairs: Ints, deals: Ints, generator: np.random.Generator, table: Strengths
) -> Array:
    """Estimate the probabilities of the outcomes, by pair of classes, outcome and third class.

    A pair gets so many `deals` of its suits and a board. Each serves all the third classes whose
    cards, in random suits, are still in the deck. A class that none of them served is dealt
    again, so every estimate is a mean of fair deals, and has no bias.
    """
    shares = np.zeros((len(pairs), len(ORDERS[3]), len(CLASSES)), dtype=np.float32)
    possible = triples()[pairs[:, 0], pairs[:, 1]] > 0
    _sample(pairs, deals, possible, generator, table.boards, table.plain, table.flush, shares)
    return shares


@kernel
def _sample(
    pairs: Ints,
    deals: Ints,
    possible: Array,
    generator: np.random.Generator,
    boards: Ints,
    plain: Array,
    flush: Array,
    shares: Array,
) -> None:
    classes = plain.shape[1]
    thirds = np.empty(classes, dtype=np.int32)
    for row in range(len(pairs)):
        first, second = pairs[row, 0], pairs[row, 1]
        at_least = np.zeros((3, 6, classes), dtype=np.int32)
        wanted, dealt, missing = possible[row].copy(), 0, True
        while missing:
            one = _HAND_BITS[int(generator.random() * _SUITINGS), first]
            two = _HAND_BITS[int(generator.random() * _SUITINGS), second]
            if one & two:
                continue
            gone, key, suits, cards = one | two, 0, 0, 0
            while cards < 5:
                card = int(generator.random() * 52)
                if not gone >> card & 1:
                    gone |= 1 << card
                    key += RANK_KEYS[card % 13]
                    suits += 1 << 4 * (card // 13)
                    cards += 1
            by_rank, hands = plain[_find(boards, key)], _HAND_BITS[int(generator.random() * 12)]
            for third in range(classes):
                free = wanted[third] & (hands[third] & gone == 0)
                thirds[third] = by_rank[third] if free else -1
            left, right = by_rank[first], by_rank[second]
            for suit in range(4):
                if suits >> 4 * suit & 15 >= 3:
                    board, shift = gone ^ one ^ two, 13 * suit
                    left = max(left, flush[(board | one) >> shift & 8191])
                    right = max(right, flush[(board | two) >> shift & 8191])
                    for third in range(classes):
                        suited = flush[np.uint64((board | hands[third]) >> shift & 8191)]
                        thirds[third] = max(thirds[third], suited) if thirds[third] >= 0 else -1
            low, high = min(left, right), max(left, right) if left != right else 1 << 30
            counts = at_least[1 + (left > right) - (left < right)]
            for place, bar in enumerate((0, low + 0, low + 1, high + 0, high + 1)):
                _count(thirds, np.int32(bar), counts[place])
            dealt += 1
            if dealt >= deals[row]:
                missing = False
                for third in range(classes):
                    served = at_least[0, 0, third] + at_least[1, 0, third] + at_least[2, 0, third]
                    wanted[third] &= served == 0
                    missing |= wanted[third]
        for third in range(classes):
            served = at_least[0, 0, third] + at_least[1, 0, third] + at_least[2, 0, third]
            each = 1 / max(served, 1)
            for relation in range(3):
                for place in range(5):
                    count = at_least[relation, place, third] - at_least[relation, place + 1, third]
                    shares[row, _OUTCOMES[relation, place], third] += count * each


@step
def _count(strengths: Array, bar: np.int32, counts: Array) -> None:
    for hand in range(len(strengths)):
        counts[hand] += strengths[hand] >= bar


@step
def _find(keys: Ints, key: int) -> int:
    """Search without a branch that depends on the key."""
    place, span = 0, len(keys)
    while span > 1:
        half = span // 2
        place += half * (keys[place + half] <= key)
        span -= half
    return place
