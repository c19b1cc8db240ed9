"""Read and check the stacks, blinds and prizes of a push/fold game."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import pairwise

from lpgames.catalog.betting import amount_text
from lpgames.core.parameters import exact_amount, require_whole
from lpgames.errors import InputError

MOST_SEATS = 9
LARGEST_AMOUNT = 10**6
"""In big blinds."""
LARGEST_FIGURE = 10**15
FINEST_AMOUNT = 10**30
_SLIGHT_ANTE = Fraction(1, 100)  # Of the big blind. Real antes are several times that.

Amounts = tuple[Fraction, ...]

_EXAMPLES = {"stacks": "17,25,6,14", "blinds": "500,1000", "prizes": "50,30,20"}
# A leading zero, or a comma within a number while spaces part the numbers.
_THOUSANDS = re.compile(r",0\d\d(?!\d)|\s.*\d,\d{3}(?!\d)|\d,\d{3}(?!\d).*\s")
_GROUPED = re.compile(r"(?<![\d.])([1-9]\d{0,2}),\d{3}(?!\d)")


def amount(name: str, value: object, big_blind: Fraction, *, may_be_zero: bool = False) -> Fraction:
    """Read an amount of chips."""
    chips = exact_amount(name, value, may_be_zero=may_be_zero)
    if chips > LARGEST_AMOUNT * big_blind or chips.denominator > FINEST_AMOUNT:
        raise InputError(
            f"{name} must be at most {LARGEST_AMOUNT:,} big blinds, to at most 30 decimals."
        )
    return chips


def _thousands(name: str) -> InputError:
    return InputError(f"Write {name} without commas for thousands, as in {name}={_EXAMPLES[name]}.")


def _listed(name: str, given: object, least: int, most: int) -> Amounts:
    example = f"{name}={_EXAMPLES[name]}"
    if isinstance(given, str):
        text = " ".join(given[:1000].strip("[]() \t\n").split())
        if _THOUSANDS.search(text):
            raise _thousands(name)
        given = re.split(r" ?[,;] ?| ", text.rstrip(",;")) if text else []
    entries = list(given) if isinstance(given, Iterable) else [given]
    if not least <= len(entries) <= most:
        count = f"from {least} to {most}" if least < most else most
        raise InputError(f"{name} must list {count} amounts, not {len(entries)}, as in {example}.")
    amounts = tuple(exact_amount(name, entry, may_be_zero=True) for entry in entries)
    if any(each > LARGEST_FIGURE or each.denominator > FINEST_AMOUNT for each in amounts):
        raise InputError(f"{name} must be at most {LARGEST_FIGURE:.0e}, to at most 30 decimals.")
    return amounts


def read_blinds(given: object) -> Amounts:
    """Read the small and the big blind. Players write them as ``500/1000`` too."""
    if isinstance(given, str) and "/" in given and _GROUPED.search(given):
        raise _thousands("blinds")
    if isinstance(given, str) and not re.search("[,;]", given):
        given = given.replace("/", ",")
    small, big = blinds = _listed("blinds", given, 2, 2)
    if small > big or not big:
        raise InputError(
            "blinds must give the small blind and then a positive big blind that is no smaller, "
            f"not {amount_text(small)} and {amount_text(big)}."
        )
    return blinds


def read_stacks(given: object, seats: int | None, big_blind: Fraction) -> Amounts:
    """Read one stack a seat."""
    stacks = _listed("stacks", given, 2, MOST_SEATS)
    # 12,500 may be two stacks, but hardly if the first is under a tenth of a big blind.
    for found in _GROUPED.finditer(given if isinstance(given, str) else ""):
        if 10 * int(found[1]) < big_blind:
            raise InputError(
                f"{_thousands('stacks')} If {found[0]} is two stacks, part the stacks by spaces."
            )
    if seats not in (None, len(stacks)):
        raise InputError(f"seats is {seats}, but stacks lists {len(stacks)}. Leave seats out.")
    return tuple(amount("stacks", stack, big_blind) for stack in stacks)


def require_one_unit(
    largest_stack: Fraction, big_blind: Fraction, antes: Mapping[str, Fraction]
) -> None:
    """Refuse amounts that make sense only if some are in chips and others in big blinds."""
    advice = "Give stacks, antes and blinds in one unit: all in chips, or all in big blinds."
    for name, owed in {"the big blind": big_blind, **antes}.items():
        if owed > largest_stack:
            raise InputError(f"No stack covers {name} of {amount_text(owed)}. {advice}")
        if big_blind > 1 and 0 < owed <= _SLIGHT_ANTE * big_blind:
            raise InputError(
                f"{name} is {amount_text(owed)}, beside a big blind of {amount_text(big_blind)}. "
                f"{advice}"
            )


def read_seats(given: int | None) -> int | None:
    """Check a count of seats."""
    if given is not None:
        require_whole("seats", given, 2, MOST_SEATS)
    return given


def read_prizes(given: object, seats: int) -> Amounts:
    """Read the prizes, from first place down."""
    prizes = _listed("prizes", given, 1, 1000)
    if any(prizes[seats:]):
        raise InputError(
            f"prizes lists {len(prizes)} places, but there are {seats} seats. "
            "List only the prizes that are still to be won."
        )
    if any(lower > higher for higher, lower in pairwise(prizes)):
        raise InputError("prizes must run from first place down, and none may top the one before.")
    if prizes[0] == (*prizes, *[0] * seats)[seats - 1]:
        raise InputError("prizes pays every place the same, so nothing is at stake.")
    return prizes[:seats]
