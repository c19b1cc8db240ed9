"""Fast exact arithmetic."""

import math
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from gmpy2 import mpq

from lpgames.core.numbers import as_fraction

Rational: TypeAlias = Any
"""A gmpy2 number, which is many times faster than a `Fraction`."""


def rational(number: object) -> Rational:
    """Convert a number for fast exact arithmetic."""
    if type(number) is float and math.isfinite(number):
        return mpq(repr(number))
    return mpq(number if type(number) in (int, Fraction) else as_fraction(number))


rationals = np.frompyfunc(rational, 1, 1)
"""The same, for each number in an array."""
