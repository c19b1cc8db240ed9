"""Hold'em ranges, as players type them or paste them from a solver.

A range is a list of entries, set apart by commas, spaces or line ends, in any case. An entry is
``random``, a class (``QQ``, ``AKs``, ``AKo``, or ``AK`` for both), a combination (``AsKs``), a
high card (``Ax``, ``Kxs``), or a run (``QQ+``, ``KJo+``, ``76s+``, ``Kx+``, ``A5s-A2s``,
``AsKs-AsTs``). ``:0.5`` or ``@50`` after it, or ``[50]`` and ``[/50]`` around it, weigh each of its
combinations, exactly. An entry that lies within another is an exception to it, and other overlaps
must agree. A range may also be 1,326 weights, in PioSOLVER's order: 2d2c, 2h2c, 2h2d, ..., AsAh.

eval7's reader takes no weights such as ``87s:0.5``, and to it ``76s+`` is ``76s`` alone.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from lpgames.catalog.cards import (
    CLASS_COMBINATIONS,
    COMBINATIONS,
    RANKS,
    SUITS,
    Combination,
    cards_name,
    class_name,
    parse_cards,
    plain_text,
)
from lpgames.core.numbers import parse_number
from lpgames.errors import InputError

MOST_CHARACTERS = 200_000
MOST_ENTRIES = 5_000

_RANK = "(?:10|[2-9TJQKA])"
_CLASS = re.compile(f"({_RANK})({_RANK})([SO]?)")
_HIGH_CARD = re.compile(rf"({_RANK})X([SO]?)(\+?)")
_COMBINATION = re.compile(f"(?:{_RANK}[CDHS]){{2}}")
# Spaces part entries, except beside a sign or between the two cards of a combination.
_ENTRY = re.compile(
    rf"(?:{_RANK}[CDHS]\s+(?={_RANK}[CDHS]))?[^\s,;](?:[^\s,;]|(?<=[-:@])\s+|\s+(?=[-+:@%]))*+",
    re.IGNORECASE,
)
_BRACKET = re.compile(r"\[ ?(/?) ?(\d++(?:[.,]\d++)?) ?%? ?\]")
_BARE_WEIGHT = re.compile(r"[01]|\d*+\.\d++(e-?\d++)?|\de-\d++", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r":\s*0,(\d++)(?=\s*(?:[^:+\-\w\s]|$)|\s+\w)")
_EXAMPLES = "expected a hand such as QQ+, AKs, A5s-A2s, Ax, AsKs, 87s:0.5 or random"
_ACE = len(RANKS) - 1


@dataclass(frozen=True)
class _Shape:
    """Two ranks, and "S" for suited, "O" for offsuit, "" for both, or each card's suit."""

    high: int
    low: int
    suits: str

    @property
    def gap(self) -> int:
        return self.high - self.low


@dataclass(frozen=True, eq=False)
class _Entry:
    """The `implied` combinations are the higher connectors of an entry such as ``76s+``.

    Some programs write that for 76s alone, so any entry that names one of them sets its weight.
    """

    label: str
    weight: Fraction
    named: frozenset[Combination]
    implied: tuple[Combination, ...]


def parse_range(text: str, *, name: str = "range") -> dict[Combination, Fraction]:
    """Read a range.

    Parameters
    ----------
    name
        What messages call the range.

    Returns
    -------
    dict
        The positive weight of each combination in it, in the order of `COMBINATIONS`.

    Examples
    --------
    >>> weights = parse_range("QQ+, a5s-a2s 87s:0.5")
    >>> len(weights), sum(weights.values())
    (38, Fraction(36, 1))
    >>> parse_range("AA,AKx", name="oop")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    lpgames.errors.InputError: Cannot read oop: entry 2, 'AKx': expected a hand such as ...
    """
    try:
        weights = _weights(_entries(text))
    except InputError as error:
        raise InputError(f"Cannot read {name}: {error}.") from None
    return {hand: weights[hand] for hand in COMBINATIONS if weights.get(hand)}


def _entries(text: str) -> list[_Entry]:
    if not isinstance(text, str):
        raise InputError(f"expected text such as 'QQ+,AKs', found {text!r:.60}")
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"it has over {MOST_CHARACTERS:,} characters, which is the limit")
    plain = plain_text(text)
    _refuse_decimal_commas(plain)
    tokens = list(_tokens(plain))
    if len(tokens) > MOST_ENTRIES:
        raise InputError(f"it has over {MOST_ENTRIES:,} entries, which is the limit")
    if len(tokens) > 1 and all(_BARE_WEIGHT.fullmatch(token) for token, _ in tokens):
        if len(tokens) != len(COMBINATIONS):
            raise InputError(f"it lists {len(tokens):,} weights, and a whole range has 1,326")
        hands = map(cards_name, sorted(COMBINATIONS))
        tokens = [(f"{next(hands)}:{token}", percent) for token, percent in tokens]
    return [
        _entry(token, percent, f"entry {number}, {token[:40]!r}")
        for number, (token, percent) in enumerate(tokens, 1)
    ]


def _tokens(text: str) -> Iterator[tuple[str, str | None]]:
    """Give each entry, with the percentage in the brackets around it, if any."""
    opened, start = None, 0
    for bracket in _BRACKET.finditer(text):
        yield from ((token, opened) for token in _ENTRY.findall(text[start : bracket.start()]))
        closes, percent, start = bracket[1], bracket[2].replace(",", "."), bracket.end()
        if opened and not (closes and parse_number(percent) == parse_number(opened)):
            raise InputError(f"expected [/{opened:.20}], found {bracket[0]:.20}")
        if closes and not opened:
            raise InputError(f"{bracket[0]:.20} closes no [{percent:.20}]")
        opened = None if closes else percent
    if opened:
        raise InputError(f"[{opened:.20}] is never closed by [/{opened:.20}]")
    yield from ((token, None) for token in _ENTRY.findall(text[start:]))


def _refuse_decimal_commas(text: str) -> None:
    """AA:0,55 is a weight, or else a pair that follows a weight of 0. Points elsewhere decide."""
    has_points = "." in text
    for comma in _DECIMAL_COMMA.finditer(text):
        if not (has_points and comma[1] in CLASS_COMBINATIONS):
            raise InputError(
                f"{comma[0]!r:.40} looks like a decimal comma. Write a weight with a point, as in "
                "0.5, or put a space after the comma if a new hand follows"
            )


def _entry(token: str, percent: str | None, label: str) -> _Entry:
    hands, *marked = re.split("([:@])", token.replace(" ", ""), maxsplit=1)
    try:
        named, implied = _expand(hands.upper())
        if marked and percent:
            raise InputError(f"it has a weight of its own, and another in [{percent:.20}]")
        return _Entry(label, _weight(*marked or ("@", percent or "100")), frozenset(named), implied)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None


def _weight(mark: str, text: str) -> Fraction:
    weight = parse_number(text) if mark == ":" else parse_number(text.removesuffix("%")) / 100
    if not 0 <= weight <= 1:
        span = "0 and 1, as in 0.5 or 50%" if mark == ":" else "0 and 100 in this notation"
        raise InputError(f"a weight lies between {span}")
    return weight


def _expand(hands: str) -> tuple[tuple[Combination, ...], tuple[Combination, ...]]:
    """Give the combinations that `hands` names, and those that it implies."""
    if hands == "RANDOM":
        return COMBINATIONS, ()
    if found := _HIGH_CARD.fullmatch(hands):
        highs = range(_rank(found[1]), 1 + (_ACE if found[3] else _rank(found[1])))
        shapes = [_Shape(high, low, found[2]) for high in highs for low in range(high)]
        if not shapes:
            raise InputError("x stands for a lower card, and none is lower than a deuce")
        return tuple(hand for shape in shapes for hand in _members(shape)), ()
    if hands.endswith("+"):
        first = _shape(hands[:-1])
        highest_run = _run(first, _Shape(_ACE, _ACE - first.gap, first.suits))
        if first.gap == 0:
            return highest_run, ()
        kickers = _run(first, _Shape(first.high, first.high - 1, first.suits))
        return kickers, highest_run if first.gap == 1 else ()
    start, dash, end = hands.partition("-")
    return _run(_shape(start), _shape(end if dash else start)), ()


def _rank(text: str) -> int:
    return RANKS.index(text.replace("10", "T"))


def _shape(text: str) -> _Shape:
    if _COMBINATION.fullmatch(text):
        if text[: len(text) // 2] * 2 == text:
            raise InputError("a hand cannot hold the same card twice")
        low, high = sorted(parse_cards(text))
        return _Shape(high // 4, low // 4, SUITS[high % 4] + SUITS[low % 4])
    if not (found := _CLASS.fullmatch(text)):
        raise InputError(_EXAMPLES)
    low, high = sorted(map(_rank, found.group(1, 2)))
    if high == low and found[3]:
        raise InputError("a pair is neither suited nor offsuit")
    return _Shape(high, low, found[3])


def _run(start: _Shape, end: _Shape) -> tuple[Combination, ...]:
    """List the combinations from one class to another, in either direction."""
    lows = range(min(start.low, end.low), max(start.low, end.low) + 1)
    if start.suits != end.suits:
        raise InputError("both ends must have the same suits, as in A5s-A2s or AsKs-AsTs")
    if start.gap == end.gap:
        ranks = [(low + start.gap, low) for low in lows]
    elif start.high == end.high and start.gap and end.gap:
        ranks = [(start.high, low) for low in lows]
    else:
        raise InputError("the ends must share their high card or their gap, as in A5s-A2s or 99-66")
    return tuple(hand for high, low in ranks for hand in _members(_Shape(high, low, start.suits)))


def _members(shape: _Shape) -> Iterator[Combination]:
    if len(shape.suits) == 2:
        first, second = map(SUITS.index, shape.suits)
        yield 4 * shape.high + first, 4 * shape.low + second
        return
    for suits in shape.suits or ("SO" if shape.gap else "O"):
        yield from CLASS_COMBINATIONS[class_name(shape.high, shape.low, suited=suits == "S")]


def _weights(entries: list[_Entry]) -> dict[Combination, Fraction]:
    distinct: dict[frozenset[Combination], _Entry] = {}
    for entry in entries:
        if (other := distinct.setdefault(entry.named, entry)).weight != entry.weight:
            raise InputError(f"{other.label} and {entry.label} give the same hands two weights")
    narrowest: dict[Combination, list[_Entry]] = {}
    for entry in sorted(distinct.values(), key=lambda entry: len(entry.named)):
        for hand in sorted(entry.named, reverse=True):
            rivals = narrowest.setdefault(hand, [])
            if any(rival.named < entry.named for rival in rivals):
                continue
            if rivals and rivals[0].weight != entry.weight:
                first, second = sorted((rivals[0], entry), key=entries.index)
                raise InputError(
                    f"{first.label} and {second.label} give {cards_name(hand)} two weights, and "
                    "tools differ on which wins. Take the hands that they share out of one of them"
                )
            rivals.append(entry)
    owners = {hand: rivals[0] for hand, rivals in narrowest.items()}
    # The highest connector goes last, so that in 54s+:0.5,T9s+ the shorter run is the exception.
    runs = sorted(entries, key=lambda entry: -len(entry.implied))
    owners = {hand: entry for entry in runs for hand in entry.implied} | owners
    if not any(entry.weight for entry in owners.values()):
        raise InputError("it holds no hand")
    return {hand: entry.weight for hand, entry in owners.items()}
