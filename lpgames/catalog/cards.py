"""Hold'em cards: their names, the two-card combinations, the 169 classes and hand strength.

A card is the number ``4 * rank + suit``, from 0 for the deuce of clubs to 51 for the ace of
spades. A combination is a pair of cards, the higher first. A class, such as ``AKs``, holds the
combinations that differ only by a renaming of the suits.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import combinations
from typing import TypeAlias

from lpgames.errors import InputError

Card: TypeAlias = int
Combination: TypeAlias = tuple[Card, Card]

RANKS = "23456789TJQKA"
SUITS = "cdhs"
DECK = range(52)
BOARD_CARDS = 5

COMBINATIONS: tuple[Combination, ...] = tuple(
    (high, low) for high, low in combinations(reversed(DECK), 2)
)

_HIGH_CARD, _PAIR, _TWO_PAIR, _TRIPS, _STRAIGHT = range(5)
_FLUSH, _FULL_HOUSE, _QUADS, _STRAIGHT_FLUSH = range(5, 9)
# By the sizes of its groups of equal rank: a hand's category, best first.
_SHAPES = {
    (4, 1): _QUADS,
    (3, 2): _FULL_HOUSE,
    (3, 1, 1): _TRIPS,
    (2, 2, 1): _TWO_PAIR,
    (2, 1, 1, 1): _PAIR,
    (1, 1, 1, 1, 1): _HIGH_CARD,
}

_INVISIBLE = "\N{VARIATION SELECTOR-16}\N{ZERO WIDTH SPACE}\N{WORD JOINER}\N{BYTE ORDER MARK}"
_QUOTES = "\"'\u2018\u2019\u201c\u201d"
_DASHES = "\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}\N{HYPHEN}"
_PLAIN = str.maketrans(
    "♣♦♥♠♧♢♡♤" + _QUOTES + _DASHES, SUITS * 2 + " " * len(_QUOTES) + "-" * len(_DASHES), _INVISIBLE
)
_CARD_OR_FAULT = re.compile(
    r"(?P<card>(?a:(?:10|[2-9TJQKA])[CDHS]))|[^\s,\[\]]{1,2}", re.IGNORECASE
)


def card_name(card: Card) -> str:
    """Name a card.

    >>> card_name(0), card_name(51)
    ('2c', 'As')
    """
    return RANKS[card // 4] + SUITS[card % 4]


def cards_name(cards: Iterable[Card]) -> str:
    """Name a combination or a board.

    >>> cards_name(COMBINATIONS[0])
    'AsAh'
    """
    return "".join(map(card_name, cards))


def plain_text(text: str) -> str:
    """Spell suits as letters, and undo what pasting adds: quotes, long dashes, odd spaces.

    >>> plain_text('"A♠K♥"\\n')
    'AsKh'
    """
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).split())


def parse_cards(text: str) -> tuple[Card, ...]:
    """Read different cards, in any case, with or without spaces or commas.

    >>> cards_name(parse_cards("kh, 10D 2♠"))
    'KhTd2s'
    """
    cards: list[Card] = []
    for found in _CARD_OR_FAULT.finditer(plain_text(text)):
        if not found["card"]:
            raise InputError(
                f"{found[0]!r} is not a card. Write a rank ({RANKS}), then a suit ({SUITS})."
            )
        name = found[0].replace("10", "T")
        card = 4 * RANKS.index(name[0].upper()) + SUITS.index(name[1].lower())
        if card in cards:
            raise InputError(f"The card {card_name(card)} is repeated.")
        cards.append(card)
    return tuple(cards)


def parse_board(text: str, *, fewest: int = BOARD_CARDS) -> tuple[Card, ...]:
    """Read the five cards of a river board, or as few as `fewest`.

    >>> cards_name(parse_board("Kh 9d 6c 3s 2h"))
    'Kh9d6c3s2h'
    """
    if not isinstance(text, str):
        raise InputError(f"The board must be text such as Kh9d6c3s2h, not {text!r:.60}.")
    try:
        board = parse_cards(text)
    except InputError as error:
        raise InputError(f"Board {text!r:.60}: {error}") from None
    if not fewest <= len(board) <= BOARD_CARDS:
        count = "five" if fewest == BOARD_CARDS else "three, four or five"
        raise InputError(f"A board has {count} cards, but {text!r:.60} has {len(board)}.")
    return board


def class_name(first_rank: int, second_rank: int, *, suited: bool) -> str:
    """Name a class by its ranks, which count from 0 for the deuce.

    >>> class_name(11, 12, suited=True), class_name(0, 0, suited=False)
    ('AKs', '22')
    """
    low, high = sorted((first_rank, second_rank))
    return RANKS[high] + RANKS[low] + ("" if high == low else "s" if suited else "o")


def class_of(combination: Sequence[Card]) -> str:
    """Name a combination's class.

    >>> class_of(parse_cards("7d8d"))
    '87s'
    """
    first, second = combination
    return class_name(first // 4, second // 4, suited=first % 4 == second % 4)


CLASSES: tuple[str, ...] = tuple(
    class_name(row, column, suited=row > column)
    for row in reversed(range(len(RANKS)))
    for column in reversed(range(len(RANKS)))
)
"""The usual 13 x 13 grid, row by row: pairs on the diagonal, and suited hands above it."""


def _combinations_by_class() -> dict[str, tuple[Combination, ...]]:
    members = dict.fromkeys(CLASSES, tuple[Combination, ...]())
    for combination in COMBINATIONS:
        members[class_of(combination)] += (combination,)
    return members


CLASS_COMBINATIONS = _combinations_by_class()


def strength(cards: Collection[Card]) -> int:
    """Rank the best five of five to seven cards. The higher number wins, and equal ones split.

    >>> strength(parse_cards("As2d3c4c5hKdKs")) > strength(parse_cards("AsAdAcKcQh2d3d"))
    True
    """
    suits = [card % 4 for card in cards]
    for suit in set(suits):
        if suits.count(suit) >= 5:
            # Seven cards that hold a flush can hold neither a full house nor quads.
            ranks = sorted((card // 4 for card in cards if card % 4 == suit), reverse=True)
            top = _straight_top(ranks)
            return _score(_STRAIGHT_FLUSH, [top]) if top else _score(_FLUSH, ranks[:5])
    return strength_by_rank(tuple(sorted(card // 4 for card in cards)))


@cache
def strength_by_rank(ranks: tuple[int, ...]) -> int:
    """Rank cards that hold no flush, from their ranks in rising order.

    >>> strength_by_rank((0, 0, 1, 2, 12)) == strength(parse_cards("2c2d3h4sAs"))
    True
    """
    counts = Counter(reversed(ranks))
    top = _straight_top(counts)
    straight = _score(_STRAIGHT, [top]) if top else 0
    for sizes, category in _SHAPES.items():
        chosen: list[int] = []
        for size in sizes:
            chosen += [rank for rank in counts if counts[rank] >= size and rank not in chosen][:1]
        if len(chosen) == len(sizes):
            return max(straight, _score(category, chosen))
    raise InputError(f"A hand needs five cards, not {len(ranks)}.")


def _straight_top(ranks: Iterable[int]) -> int | None:
    """Give the top rank of the best straight. The ace also stands below the deuce."""
    held = sum(2 << rank for rank in ranks)
    held |= held >> len(RANKS)
    runs = held & held >> 1 & held >> 2 & held >> 3 & held >> 4
    return runs.bit_length() + 2 if runs else None


def _score(category: int, ranks: Sequence[int]) -> int:
    """Pack a category and the ranks that break its ties, four bits each."""
    return category << 20 | sum(rank << 16 - 4 * place for place, rank in enumerate(ranks))
