"""Hold'em ranges, as players type them or paste them from a solver.

A range is a list of entries, set apart by commas, spaces or line ends, in any case. An entry is
``random``, a class (``QQ``, ``AKs``, ``AKo``, or ``AK`` for both), a combination (``AsKs``), or
a run of classes (``QQ+``, ``KJo+``, ``76s+``, ``A5s-A2s``, ``T9s-65s``). ``:0.5`` after it weighs
each of its combinations, exactly. An entry that lies within another is an exception to it. Where
entries overlap otherwise, the later one sets the weight.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from lpgames.catalog.cards import (
    CLASS_COMBINATIONS,
    COMBINATIONS,
    RANKS,
    Combination,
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
_COMBINATION = re.compile(f"(?:{_RANK}[CDHS]){{2}}")
# Spaces part entries, except beside a sign or between the two cards of a combination.
_ENTRY = re.compile(
    rf"(?:{_RANK}[CDHS]\s+(?={_RANK}[CDHS]))?[^\s,;](?:[^\s,;]|(?<=[-:])\s+|\s+(?=[-+:%]))*+",
    re.IGNORECASE,
)
_DECIMAL_COMMA = re.compile(r":\s*0,(\d++)(?=\s*(?:[^:+\-\w\s]|$)|\s+\w)")
_EXAMPLES = "expected a hand such as QQ+, AKs, A5s-A2s, AsKs, 87s:0.5 or random"
_ACE = len(RANKS) - 1


@dataclass(frozen=True)
class _Shape:
    """Two ranks, and "S" for suited, "O" for offsuit or "" for both."""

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
    tokens = _ENTRY.findall(plain)
    if len(tokens) > MOST_ENTRIES:
        raise InputError(f"it has over {MOST_ENTRIES:,} entries, which is the limit")
    return [
        _entry(token, f"entry {number}, {token[:40]!r}") for number, token in enumerate(tokens, 1)
    ]


def _refuse_decimal_commas(text: str) -> None:
    """AA:0,55 is a weight, or else a pair that follows a weight of 0. Points elsewhere decide."""
    has_points = "." in text
    for comma in _DECIMAL_COMMA.finditer(text):
        if not (has_points and comma[1] in CLASS_COMBINATIONS):
            raise InputError(
                f"{comma[0]!r:.40} looks like a decimal comma. Write a weight with a point, as in "
                "0.5, or put a space after the comma if a new hand follows"
            )


def _entry(token: str, label: str) -> _Entry:
    hands, colon, weight = token.replace(" ", "").partition(":")
    try:
        named, implied = _expand(hands.upper())
        return _Entry(label, _weight(weight) if colon else Fraction(1), frozenset(named), implied)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None


def _weight(text: str) -> Fraction:
    weight = parse_number(text)
    if not 0 <= weight <= 1:
        raise InputError("a weight lies between 0 and 1, as in 0.5 or 50%")
    return weight


def _expand(hands: str) -> tuple[tuple[Combination, ...], tuple[Combination, ...]]:
    """Give the combinations that `hands` names, and those that it implies."""
    if hands == "RANDOM":
        return COMBINATIONS, ()
    if _COMBINATION.fullmatch(hands):
        if hands[: len(hands) // 2] * 2 == hands:
            raise InputError("a hand cannot hold the same card twice")
        low, high = sorted(parse_cards(hands))
        return ((high, low),), ()
    if hands.endswith("+"):
        first = _shape(hands[:-1])
        highest_run = _run(first, _Shape(_ACE, _ACE - first.gap, first.suits))
        if first.gap == 0:
            return highest_run, ()
        kickers = _run(first, _Shape(first.high, first.high - 1, first.suits))
        return kickers, highest_run if first.gap == 1 else ()
    start, dash, end = hands.partition("-")
    return _run(_shape(start), _shape(end if dash else start)), ()


def _shape(text: str) -> _Shape:
    if not (found := _CLASS.fullmatch(text)):
        raise InputError(_EXAMPLES)
    low, high = sorted(RANKS.index(rank.replace("10", "T")) for rank in found.group(1, 2))
    if high == low and found[3]:
        raise InputError("a pair is neither suited nor offsuit")
    return _Shape(high, low, found[3])


def _run(start: _Shape, end: _Shape) -> tuple[Combination, ...]:
    """List the combinations from one class to another, in either direction."""
    lows = range(min(start.low, end.low), max(start.low, end.low) + 1)
    if start.suits != end.suits:
        raise InputError("both ends must be suited, both offsuit, or both unmarked")
    if start.gap == end.gap:
        ranks = [(low + start.gap, low) for low in lows]
    elif start.high == end.high and start.gap and end.gap:
        ranks = [(start.high, low) for low in lows]
    else:
        raise InputError("the ends must share their high card or their gap, as in A5s-A2s or 99-66")
    return tuple(hand for high, low in ranks for hand in _members(_Shape(high, low, start.suits)))


def _members(shape: _Shape) -> Iterator[Combination]:
    for suits in shape.suits or ("SO" if shape.gap else "O"):
        yield from CLASS_COMBINATIONS[class_name(shape.high, shape.low, suited=suits == "S")]


def _weights(entries: list[_Entry]) -> dict[Combination, Fraction]:
    owners: dict[Combination, _Entry] = {}
    for entry in entries:
        earlier = {owners[hand] for hand in entry.named if hand in owners}
        for other in earlier:
            if other.named == entry.named and other.weight != entry.weight:
                raise InputError(f"{other.label} and {entry.label} give the same hands two weights")
        exceptions = {other for other in earlier if other.named < entry.named}
        owners |= {hand: entry for hand in entry.named if owners.get(hand) not in exceptions}
    # The highest connector goes last, so that in 54s+:0.5,T9s+ the shorter run is the exception.
    runs = sorted(entries, key=lambda entry: -len(entry.implied))
    owners = {hand: entry for entry in runs for hand in entry.implied} | owners
    if not any(entry.weight for entry in owners.values()):
        raise InputError("it holds no hand")
    return {hand: entry.weight for hand, entry in owners.items()}
