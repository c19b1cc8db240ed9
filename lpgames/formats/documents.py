"""Write sections of sentences, tables and figures as HTML, Markdown, LaTeX or a workbook.

Every label passes through its format's escape, so that it stays text.
"""

import base64
import io
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from lpgames.core.display import cell_text, visible
from lpgames.core.output import replacing
from lpgames.errors import InputError
from lpgames.formats.sections import Outcome, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ENDINGS = (".html", ".xlsx", ".md", ".tex")

_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # After a row's end, LaTeX would read these.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_MARKDOWN = {
    **{mark: f"\\{mark}" for mark in "\\`*_[]|~$#"},
    "<": "&lt;",
    ">": "&gt;",
    "&": "&amp;",
}
_NUMERIC = re.compile(r"[-+\d.,/e() ]*")
_LONG_TEXT = 24


def require_ending(path: str | Path, endings: Sequence[str] = ENDINGS) -> str:
    """Give the ending of a file that is to be written, or refuse it."""
    if (ending := Path(path).suffix.lower()) not in endings:
        raise InputError(f"Cannot write {path}: expected a name that ends in {', '.join(endings)}.")
    if Path(path).is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    return ending


def write_document(title: str, sections: Sequence[Section], path: str | Path) -> None:
    """Write the format that the ending names. With no `title`, LaTeX gets the bare table."""
    if (ending := require_ending(path)) == ".xlsx":
        from lpgames.formats.workbook_writer import write_workbook

        return write_workbook(title, sections, path)
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lpgames.formats"),
        autoescape=ending == ".html",
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "text": _text,
        "latex": _escaper(_LATEX),
        "markdown": _escaper(_MARKDOWN),
        "png": _png,
        "kinds": _column_kinds,
    }
    environment.tests["outcome"] = lambda cell: isinstance(cell, Outcome)
    template = environment.get_template(f"document{ending}.jinja")
    return write_text(template.render(title=title, sections=sections), path)


def write_text(text: str, path: str | Path) -> None:
    """Write a whole text file."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def as_typed(payoff: Fraction) -> Fraction | float:
    """Give a payoff in the form that it was most likely typed in."""
    decimal = payoff.denominator > 1 and 10**6 % payoff.denominator == 0
    return float(payoff) if decimal else payoff


def payoff_text(payoff: Fraction) -> str:
    """Write a payoff briefly, but with all of up to six decimals.

    >>> payoff_text(Fraction(3)), payoff_text(Fraction("123456.99")), payoff_text(Fraction(1, 3))
    ('3', '123456.99', '1/3')
    """
    return _text(as_typed(payoff))


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell % 1 and round(cell, 6) == cell:
        return repr(float(cell))
    return visible(cell_text(cell).replace("\n", " "))


def _escaper(escapes: dict[str, str]) -> Callable[[object], str]:
    table = str.maketrans(escapes)
    return lambda cell: _text(cell).translate(table)


def _column_kinds(rows: Sequence[Sequence[object]]) -> list[str]:
    """Say of each column whether it holds numbers, words or long text."""
    kinds = []
    for header, *cells in zip(*rows, strict=True):
        numbers = all(isinstance(c, Outcome) or _NUMERIC.fullmatch(_text(c)) for c in cells)
        long = any(len(_text(cell)) > _LONG_TEXT for cell in (header, *cells))
        kinds.append("number" if numbers else "long" if long else "word")
    return kinds


def _png(figure: "Figure") -> str:
    figure.savefig(image := io.BytesIO(), format="png", dpi=160)
    return base64.b64encode(image.getvalue()).decode()
