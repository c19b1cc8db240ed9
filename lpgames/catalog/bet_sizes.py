"""Bet sizes as hold'em solvers write them, and the wagers that they come to."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from lpgames.catalog.betting import listed_sizes
from lpgames.catalog.betting_rounds import BettingTurn
from lpgames.core.numbers import Number
from lpgames.core.parameters import exact_amount
from lpgames.errors import InputError

Sizes: TypeAlias = str | Number | Sequence[str | Number]

# A bare 50 is likelier a percentage or an amount of chips than fifty pots.
LARGEST_BARE_SHARE = 5
_ALL_IN = re.compile(r"all[-_ ]?in", re.IGNORECASE)
_DETACHED_UNIT = re.compile(r"(?<=\d) (?=[xc]\b)", re.IGNORECASE)


class Size(NamedTuple):
    """A number of pots (``%``), wagers (``x``), calls (``r``), chips (``c``) or streets (``e``).

    All-in is ``a``, or ``<`` if it is offered only with less than so many pots behind.
    """

    unit: str
    number: Fraction = Fraction(0)


def read_sizes(name: str, sizes: object, *, for_raises: bool) -> frozenset[Size]:
    """Read a parameter that lists sizes.

    >>> sorted(size.unit for size in read_sizes("bets", "75%, 50c, 2e, all in", for_raises=False))
    ['%', 'a', 'c', 'e']
    """
    if isinstance(sizes, str):
        if sizes.strip().lower() == "none":
            return frozenset()
        sizes = _DETACHED_UNIT.sub("", _ALL_IN.sub("allin", sizes))
    return frozenset(_size(name, size, for_raises) for size in listed_sizes(sizes, name))


def _size(name: str, size: object, for_raises: bool) -> Size:
    text = size.strip().lower() if isinstance(size, str) else ""
    if text == "a" or _ALL_IN.fullmatch(text):
        return Size("a")
    if text.startswith(("a<", "allin<")):
        return Size("<", exact_amount(name, text.partition("<")[2]))
    if re.fullmatch(r"[1-9]?e", text):
        return Size("e", Fraction(text[:-1] or 0))
    unit = text[-1] if text.endswith(("x", "r", "c")) and "%" not in text else "%"
    try:
        number = exact_amount(name, size if unit == "%" else text[:-1])
    except InputError:
        raise InputError(
            f"A bet size is a positive share of the pot, such as 50%, or allin, not {size!r:.40}. "
            f"{name} also takes chips (50c), a geometric size (e, 2e) and, for a raise, 2.5x."
        ) from None
    if unit in "xr" and not (for_raises and number > 1):
        raise InputError(
            f"{name} has {size!r:.40}. Such a size is for raises only, and must be above 1x."
        )
    if unit == "%" and number >= LARGEST_BARE_SHARE and "%" not in str(size):
        raise InputError(
            f"Bet sizes are shares of the pot. For {size} percent, write {size}%. "
            f"For {size} chips, write {size}c."
        )
    return Size(unit, number)


@dataclass(frozen=True)
class Stakes:
    """The opening pot and stack, and the settings that `lpgames.catalog.Holdem` describes."""

    pot: Fraction
    stack: Fraction
    streets: int = 1
    chip: Fraction = Fraction(0)
    add_allin: Fraction = Fraction(0)
    force_allin: Fraction = Fraction(0)
    merge: Fraction = Fraction(0)
    allin_threshold: Fraction = Fraction(1)

    def wagers(self, sizes: Collection[Size], turn: BettingTurn) -> Iterable[Fraction]:
        """List what the player may bet or raise to on this street.

        >>> opening = BettingTurn(0, 0, Fraction(0), Fraction(0), Fraction(0))
        >>> sizes = read_sizes("bets", "50%,e", for_raises=False)
        >>> list(map(int, Stakes(Fraction(100), Fraction(400), streets=2).wagers(sizes, opening)))
        [100, 50]
        """
        pot, all_in = self.pot + 2 * (turn.settled + turn.faced), self.stack - turn.settled
        behind = all_in - turn.faced
        usable = (size for size in sizes if turn.bets or size.unit not in "xr")
        usable = (size for size in usable if size.unit != "<" or behind < size.number * pot)
        wagers = {self._wager(size, turn, pot, behind) for size in usable}
        if behind <= self.add_allin * pot:
            wagers.add(all_in)
        kept: list[Fraction] = []
        for wager in sorted((turn.legal(wager, all_in) for wager in wagers), reverse=True):
            added = wager - turn.faced
            committed = turn.settled + wager > self.allin_threshold * self.stack
            if committed or all_in - wager <= self.force_allin * (pot + 2 * added):
                added = behind
            if not kept or pot + kept[-1] > (1 + self.merge) * (pot + added):
                kept.append(added)
        return [turn.faced + added for added in kept]

    def _wager(self, size: Size, turn: BettingTurn, pot: Fraction, behind: Fraction) -> Fraction:
        match size.unit:
            case "%":
                added = size.number * pot
            case "x":
                added = (size.number - 1) * turn.faced
            case "r":
                added = (size.number - 1) * turn.owed
            case "c":
                added = size.number
            case "e" if (bets := self._bets_to_all_in(size, turn)) > 1:
                growth = float(2 * behind / pot + 1) ** (1 / bets)
                added = Fraction(f"{float(pot) * (growth - 1) / 2:.12g}") or behind
            case _:
                return turn.faced + behind
        if not self.chip:
            return turn.faced + added
        return self.chip * max(math.floor((turn.faced + added) / self.chip + Fraction(1, 2)), 1)

    def _bets_to_all_in(self, size: Size, turn: BettingTurn) -> int:
        return int(size.number or self.streets - turn.street) - max(turn.bets - 1, 0)
