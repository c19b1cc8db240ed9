"""Results as words, and as HTML for notebooks. Labels stay text in both."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from html import escape
from typing import TYPE_CHECKING

from lpgames.core.numbers import Number, fraction_text

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 30
"""Longer tables are cut short in the middle."""

_LONGEST_FRACTION = 160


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


def cell_text(value: object) -> str:
    """Write a table's cell briefly."""
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) < 10_000:
        return str(value)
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
