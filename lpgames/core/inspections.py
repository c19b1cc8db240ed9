"""A question about a saved solution, and its answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from lpgames.core.claims import Claim
from lpgames.core.output import write_lines
from lpgames.errors import UnsupportedError, unknown_name

if TYPE_CHECKING:
    import pandas as pd

Row: TypeAlias = Mapping[str, str | float | None]


@dataclass(frozen=True)
class Query:
    """What was asked of `inspect`. `claim` reads the strategies in the folder's CSV files."""

    folder: Path
    claim: Callable[[], Claim]
    line: str = ""
    hand: str | None = None
    action: str | None = None


@dataclass(frozen=True)
class Inspection:
    """What a saved solution holds at one line.

    Attributes
    ----------
    heading
        A sentence that says where this is.
    facts
        Figures by name, such as ``line``, ``player``, ``frequencies`` and ``range``.
    tables
        Rows by the table's name. A figure that does not exist is None.
    page
        Builds an offline HTML page that starts at this line.
    """

    heading: str
    facts: Mapping[str, Any]
    tables: Mapping[str, Sequence[Row]] = field(default_factory=dict)
    page: Callable[[], str] | None = field(default=None, repr=False)

    def summary(self) -> dict[str, Any]:
        """Give the facts and the tables as data for JSON."""
        return {**self.facts, **{name: list(map(dict, rows)) for name, rows in self.tables.items()}}

    def to_frame(self, name: str | None = None) -> "pd.DataFrame":
        """Give a table by its name, or else the first."""
        import pandas as pd

        if (name := name or next(iter(self.tables), "")) not in self.tables:
            raise unknown_name("table", name, self.tables)
        return pd.DataFrame(self.tables[name])

    def report(self, path: str | Path) -> None:
        """Write the page, to a file that ends in ``.html``."""
        if (ending := Path(path).suffix.lower()) not in (".html", ".htm"):
            raise unknown_name("report format", ending, [".html"])
        if self.page is None:
            raise UnsupportedError(
                "There is no page for this line. Choose one at which a player acts."
            )
        write_lines([self.page()], path)

    def __str__(self) -> str:
        if "range" in self.facts:  # Alone, so that it can be piped or pasted.
            return str(self.facts["range"])
        return "\n\n".join(
            [self.heading, *(_aligned(rows) for rows in self.tables.values() if rows)]
        )

    def _repr_html_(self) -> str:
        return f'<pre class="tex2jax_ignore mathjax_ignore">{escape(str(self))}</pre>'


def _aligned(rows: Sequence[Row]) -> str:
    """Lay out a table without pandas, which takes longer to import than the answer to find."""
    columns = []
    for name in dict.fromkeys(name for row in rows for name in row):
        cells = [row.get(name) for row in rows]
        texts = [name, *(_cell_text(cell) for cell in cells)]
        justify = str.ljust if isinstance(cells[0], str) else str.rjust
        columns.append([justify(text, max(map(len, texts))) for text in texts])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _cell_text(cell: str | float | None) -> str:
    return f"{round(cell, 3) + 0.0:.3f}" if isinstance(cell, float) else str(cell or "")
