"""The exact scores that minimax and alpha-beta compare, for plain Python rules.

A score is a whole number in three parts. From the top: who has really won, the value in steps of
the smallest float, and how soon the game ends. So no win is mistaken for a large guess, and no
bonus for speed makes up for any difference in the payoff.
"""

from fractions import Fraction

from lpgames.core.numbers import Number, as_fraction

MOST_PLIES = 1000
BEYOND_ALL_SCORES = 1 << 2300

_SPEED_BITS = 12
_UNIT_BITS = 1074 + _SPEED_BITS
_REAL_WIN = 1 << 2200


def rank(value: Number) -> int:
    """Score a payoff or a guess.

    >>> rank(0.1) < rank(1) == rank(1.0) < rank(1) + win_bonus(3, above_guesses=False) < rank(1.001)
    True
    """
    if type(value) is int:
        return value << _UNIT_BITS
    if type(value) is float:
        numerator, power_of_two = value.as_integer_ratio()
        return numerator << _UNIT_BITS + 1 - power_of_two.bit_length()
    exact = value if type(value) is Fraction else as_fraction(value)
    return (exact.numerator << _UNIT_BITS) // exact.denominator >> _SPEED_BITS << _SPEED_BITS


def win_bonus(ply: int, *, above_guesses: bool) -> int:
    """Give what a win at `ply` adds to the score of its payoff."""
    return above_guesses * _REAL_WIN + MOST_PLIES + 1 - ply
