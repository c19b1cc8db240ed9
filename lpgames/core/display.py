"""Results as words, and as HTML for notebooks. Labels stay text in both."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from html import escape
from typing import TYPE_CHECKING

from lpgames.core.numbers import Number, fraction_text

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 30
"""Longer tables are cut short in the middle."""

_LONGEST_FRACTION = 160
_LONGEST_INTEGER = 10**15
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def visible(text: object) -> str:
    """Spell out control characters, so that a label cannot steer a terminal or spoil a file."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def excerpt_of(frame: "pd.DataFrame", shown: int, total: int, things: str) -> "pd.DataFrame":
    """Mark a table that shows only some of the `things`, so that whatever prints it says so."""
    if shown < total:
        frame.attrs["left_out"] = f"({total - shown:,} of {total:,} {things} left out)"
    return frame


def left_out(frame: "pd.DataFrame") -> list[str]:
    """Give the remark that `excerpt_of` put on a table, if any."""
    return [frame.attrs["left_out"]] if "left_out" in frame.attrs else []


def value_text(value: Number) -> str:
    """Write a value as a decimal, after its fraction if it has one of readable length.

    >>> value_text(Fraction(1, 8)), value_text(0.125)
    ('1/8 = 0.125', '0.125')
    """
    decimal = f"{float(value) + 0.0:.12g}"
    if not isinstance(value, Fraction):
        return decimal
    fraction = fraction_text(value)
    if len(fraction) > _LONGEST_FRACTION:
        return f"{decimal} (a fraction too long to show)"
    return fraction if value.denominator == 1 else f"{fraction} = {decimal}"


def player_text(names: Sequence[str], player: int) -> str:
    """Write a player's number, and their name if it says more.

    >>> player_text(["Player 1", "Incumbent"], 0), player_text(["Player 1", "Incumbent"], 1)
    ('1', '2 (Incumbent)')
    """
    number, name = str(player + 1), names[player] if player < len(names) else ""
    name = "".join(filter(str.isprintable, " ".join(name.split())))
    plain = name.lower().replace(" ", "") in ("", number, f"player{number}")
    return number if plain else f"{number} ({name})"


def cell_text(value: object) -> str:
    """Write a table's cell briefly."""
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) < 10_000:
        return str(value)
    if (
        isinstance(value, float | Fraction)
        and -_LONGEST_INTEGER < value < _LONGEST_INTEGER
        and not value % 1
    ):
        return str(int(value))
    if isinstance(value, float | Fraction):
        return "" if value != value else f"{float(value) + 0.0:.6g}"
    return "" if value is None else str(value)


def as_html(lines: Iterable[str], tables: Mapping[str, "pd.DataFrame"] | None = None) -> str:
    """Lay out sentences, and then tables under their titles.

    >>> as_html(["<b>"])
    '<div class="tex2jax_ignore mathjax_ignore"><p>&lt;b&gt;</p></div>'
    """
    parts = [f"<p>{'<br>'.join(escape(line.strip()) for line in lines)}</p>"]
    for title, frame in (tables or {}).items():
        parts += [f"<p><b>{escape(title)}</b></p>" if title else "", _table_html(frame)]
        parts += [f"<p>{escape(note)}</p>" for note in left_out(frame)]
    # These classes keep Jupyter from reading dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _table_html(frame: "pd.DataFrame") -> str:
    import pandas as pd

    return frame.to_html(
        index=not isinstance(frame.index, pd.RangeIndex),
        formatters=[cell_text] * len(frame.columns),
        na_rep="",
        max_rows=MOST_ROWS,
        escape=True,
        border=0,
    )
