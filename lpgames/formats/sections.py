"""The parts of a report, whatever format it is written in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from lpgames.core.numbers import fraction_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Outcome(NamedTuple):
    """A cell of a payoff table: each player's payoff, and whether it is a best reply's."""

    payoffs: Sequence[str]
    best: Sequence[bool]
    stable: bool

    def __str__(self) -> str:
        return ", ".join(text + "*" * best for text, best in zip(*self[:2], strict=True))


@dataclass(frozen=True)
class Section:
    """A heading with its sentences, and then a table or a figure.

    Attributes
    ----------
    players
        For a payoff table: who picks the row, and who the column.
    struck
        The rows and the columns whose labels are struck out.
    """

    title: str
    notes: Sequence[str] = ()
    frame: "pd.DataFrame | None" = None
    figure: "Figure | None" = None
    players: Sequence[str] = ()
    struck: tuple[Collection[str], Collection[str]] = ((), ())

    @property
    def labelled(self) -> bool:
        """Whether the table has an index that is more than a count."""
        import pandas as pd

        return self.frame is not None and not isinstance(self.frame.index, pd.RangeIndex)

    @property
    def corner(self) -> str:
        """What stands above the labels of the rows."""
        name = self.frame is not None and self.frame.index.name
        return " \\ ".join(self.players) or str(name or "")

    def rows(self) -> list[list[Any]]:
        """List the table's cells, the header first."""
        assert self.frame is not None
        header = [*[self.corner] * self.labelled, *map(str, self.frame.columns)]
        rows = list(map(list, self.frame.itertuples(index=self.labelled, name=None)))
        for place in (place for place, name in enumerate(header) if name.startswith("exact")):
            for row in (row for row in rows if isinstance(row[place], Fraction)):
                row[place] = fraction_text(row[place])
        return [header, *rows]

    def is_struck(self, row: int, column: int, cell: object) -> bool:
        """Tell whether a cell of `rows` is a label that is struck out."""
        return (row == 0) != (column == 0) and cell in self.struck[row == 0]
