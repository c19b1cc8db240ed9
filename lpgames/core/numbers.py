"""Numbers as users write them, read exactly."""

import math
import re
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from numbers import Rational, Real

from lpgames.errors import InputError
from lpgames.game import Number as Number

MAX_DIGITS = 4000
MAX_EXPONENT = 400

_DECIMAL = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE]([+-]?\d+))?", re.ASCII)
_RATIO = re.compile(r"([+-]?\d+)\s*/\s*(\d+)", re.ASCII)


def parse_number(text: str) -> Fraction:
    """Read a decimal, a fraction or a percentage exactly.

    >>> parse_number(".80"), parse_number("-1/4"), parse_number("12.5%")
    (Fraction(4, 5), Fraction(-1, 4), Fraction(1, 8))
    """
    if len(text) > MAX_DIGITS:
        raise InputError(f"a number has over {MAX_DIGITS:,} characters, which is the limit")
    plain = text.strip().replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    if plain.endswith("%"):
        return _parse_plain(plain[:-1].rstrip(), text) / 100
    return _parse_plain(plain, text)


def _parse_plain(plain: str, original: str) -> Fraction:
    if decimal := _DECIMAL.fullmatch(plain):
        if decimal[1] and abs(int(decimal[1])) > MAX_EXPONENT:
            raise InputError(f"the exponent of {original!r} is past the limit of {MAX_EXPONENT}")
        return Fraction(Decimal(plain))
    if (ratio := _RATIO.fullmatch(plain)) and int(ratio[2]):
        return Fraction(int(ratio[1]), int(ratio[2]))
    raise InputError(f"expected a number such as 0.25 or 1/4, found {original!r}")


def as_fraction(value: object) -> Fraction:
    """Convert any finite number. A float means the decimal that it prints as.

    >>> as_fraction(0.1)
    Fraction(1, 10)
    """
    if type(value) is Fraction:
        return value
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, str | Decimal):
        return parse_number(str(value))
    if isinstance(value, Real) and math.isfinite(value):
        return Fraction(Decimal(repr(float(value))))
    raise InputError(f"expected a finite number, found {value!r}")


def fraction_text(value: Number) -> str:
    """Write a number exactly, however many digits it has.

    >>> fraction_text(Fraction(-1, 24)), fraction_text(3)
    ('-1/24', '3')
    """
    exact = as_fraction(value)
    # Decimal has no cap on digits, where str(int) stops at 4,300.
    numerator, denominator = Decimal(exact.numerator), Decimal(exact.denominator)
    return f"{numerator}" if denominator == 1 else f"{numerator}/{denominator}"


def round_outward(lower: Number, upper: Number) -> tuple[float, float]:
    """Give the nearest floats that still enclose `lower` and `upper`."""
    low, high = float(lower), float(upper)
    return (
        math.nextafter(low, -math.inf) if low > lower else low,
        math.nextafter(high, math.inf) if high < upper else high,
    )


def interval_text(lower: Number, upper: Number) -> str:
    """Write bounds with ten digits, rounded outwards.

    >>> interval_text(Fraction(2, 3), Fraction(4, 3))
    '[0.6666666666, 1.333333334]'
    """
    ends = []
    for end, rounding in ((lower, ROUND_FLOOR), (upper, ROUND_CEILING)):
        if math.isfinite(end):
            numerator, denominator = end.as_integer_ratio()
            end = float(Context(10, rounding).divide(numerator, denominator))
        ends.append(f"{end:.10g}")
    return f"[{ends[0]}, {ends[1]}]"
