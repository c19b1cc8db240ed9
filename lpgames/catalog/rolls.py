"""Dice: their distributions, and rolls and positions as people type them."""

import re
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

from lpgames.errors import InputError

Dice = tuple[int, ...]

_SEPARATORS = re.compile(r"[\s,;+/&x\-\N{EN DASH}()\[\]]+")


@cache
def sorted_rolls(count: int, sides: int = 6) -> tuple[tuple[Dice, Fraction], ...]:
    """List the rolls of `count` dice, order aside, with their probabilities.

    >>> sorted_rolls(2)[:2]
    (((1, 1), Fraction(1, 36)), ((1, 2), Fraction(1, 18)))
    """
    ways = Counter(tuple(sorted(roll)) for roll in product(range(1, sides + 1), repeat=count))
    return tuple((dice, Fraction(ways[dice], sides**count)) for dice in sorted(ways))


def read_numbers(text: str, what: str, *, digits: bool = False) -> tuple[int, ...]:
    """Read whole numbers with any usual separator. With `digits`, each digit is one number.

    >>> read_numbers("10, 4", "tiles"), read_numbers("146", "tiles", digits=True)
    ((10, 4), (1, 4, 6))
    """
    words = [word for word in _SEPARATORS.split(text) if word]
    negative = re.search(r"(?<![\d\s])\s*-\d|^\s*-\d", text)
    if negative or not all(re.fullmatch("[0-9]{1,20}", word) for word in words):
        raise InputError(f"Expected {what}, found {text!r}.")
    return tuple(map(int, "".join(words) if digits else words))


def read_dice(text: str, *counts: int) -> Dice:
    """Read a roll of six-sided dice in any order. It must have one of `counts` dice.

    >>> read_dice("6-5", 2), read_dice("3 1 1 2 5", 5)
    ((5, 6), (1, 1, 2, 3, 5))
    """
    amount = str(counts[0]) if len(counts) == 1 else f"{min(counts)} to {max(counts)}"
    what = f"{amount} dice, each from 1 to 6"
    dice = read_numbers(text, what, digits=True)
    if len(dice) not in counts or not all(1 <= die <= 6 for die in dice):
        raise InputError(f"Expected {what}, found {text!r}.")
    return tuple(sorted(dice))


def read_one(text: str, what: str, least: int, most: int) -> int:
    """Read one whole number from `least` to `most`."""
    what = f"{what} from {least} to {most}"
    numbers = read_numbers(text, what)
    if len(numbers) != 1 or not least <= numbers[0] <= most:
        raise InputError(f"Expected {what}, found {text!r}.")
    return numbers[0]


def read_set(text: str, what: str, most: int) -> tuple[int, ...]:
    """Read different numbers from 1 to `most`. Up to 9 they need no separator.

    >>> read_set("641", "tiles", 9), read_set("12, 1", "tiles", 12)
    ((1, 4, 6), (1, 12))
    """
    what = f"different {what} from 1 to {most}" + (", with commas between" if most > 9 else "")
    numbers = () if text.strip() == "none" else read_numbers(text, what, digits=most <= 9)
    in_range = all(1 <= number <= most for number in numbers)
    if not text.strip() or not in_range or len(set(numbers)) < len(numbers):
        raise InputError(f"Expected {what}, found {text!r}.")
    return tuple(sorted(numbers))


def set_name(numbers: tuple[int, ...], most: int) -> str:
    """Write numbers so that `read_set` reads them back."""
    return ("," if most > 9 else "").join(map(str, numbers)) or "none"
