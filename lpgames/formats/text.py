"""Open a text file, and say where in it a fault lies."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

from lpgames.core.numbers import parse_number
from lpgames.errors import InputError, TooLargeError

MAX_BYTES = 2**30
LARGEST_NUMBER = 10**300

_ENCODINGS = ["utf-8", "windows-1252"]


def read_text(path: str | Path, *, limit: int = MAX_BYTES) -> str:
    """Read UTF-8, UTF-16 with its byte-order mark, or Windows-1252. Lines end in a line feed."""
    from bs4.dammit import UnicodeDammit

    too_large = TooLargeError(f"{path} is larger than the limit of {limit / 2**20:,.0f} MiB.")
    try:
        if (size := Path(path).stat().st_size) > limit:
            raise too_large
        with open(path, "rb") as file:
            data = file.read(size or limit + 1)  # A pipe has no size.
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise too_large
    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup if data else ""
    if not text or text.isspace():
        raise InputError(f"{path} is empty.")
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as UTF-8 text, or as CSV.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def located(path: str | Path, line: int, fault: object) -> str:
    """Word a fault with its place.

    >>> located("game.efg", 3, "expected a number")
    'game.efg, line 3: expected a number.'
    """
    return f"{path}, line {line}: {str(fault).removesuffix('.')}."


def excerpt(text: str) -> str:
    """Quote a piece of a file briefly."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def counted(count: int, noun: str) -> str:
    """Put a count before its noun.

    >>> counted(1, "node"), counted(2041, "node")
    ('1 node', '2,041 nodes')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shape_text(shape: Iterable[int]) -> str:
    """Write a table's size, as in 3 x 1,000."""
    return " x ".join(f"{length:,}" for length in shape)


def bounded_number(text: str) -> Fraction:
    """Read a number exactly, refusing one that floating point could not hold."""
    number = parse_number(text)
    if abs(number.numerator) > LARGEST_NUMBER and abs(number) > LARGEST_NUMBER:
        raise InputError(f"{excerpt(text)} is past the limit of 1e300")
    return number
