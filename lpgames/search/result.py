"""What a search counts while it runs, and what it gives back."""

from dataclasses import dataclass
from typing import Any

from lpgames.core.display import as_html, cell_text
from lpgames.core.numbers import Number
from lpgames.game import Action


@dataclass(slots=True)
class Tally:
    """The running counts of one search. A compiled search keeps a record of the same fields."""

    nodes: int = 0
    leaves: int = 0
    deepest: int = 0
    hits: int = 0
    evictions: int = 0


@dataclass(frozen=True)
class Finding:
    """What one pass of a method found.

    Attributes
    ----------
    value, line, depth, values, standard_error, clear, note
        As in `SearchResult`.
    at_least, at_most
        Whether the game's true value is proven to be at least `value`, and at most.
    """

    value: Number
    line: tuple[Action, ...]
    depth: int
    at_least: bool = False
    at_most: bool = False
    values: tuple[Number, ...] | None = None
    standard_error: float | None = None
    clear: bool = True
    note: str = ""

    @property
    def proven(self) -> bool:
        return self.at_least and self.at_most


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    """The best move that a search found.

    Attributes
    ----------
    value
        For player 1. It is the game's own payoff if `proven`, and otherwise an estimate.
    line
        The play that the search expects, up to its horizon or the first turn of chance.
    depth
        The plies of the last finished pass. Turns of chance do not count.
    nodes, leaves
        The positions visited, and those among them that were scored, over all passes.
    proven
        Whether `value` rests on no guess.
    bounds
        What is proven about the value, from below and above. None stands for nothing.
    seconds
        The search alone, without imports or compiling.
    values
        One a player, where the method gives them.
    standard_error
        Of `value`, where it is a mean of independent playouts.
    hits, evictions
        Look-ups that found their position in the transposition table, and entries pushed out.
    interrupted
        Whether Ctrl-C ended the search.
    unit
        What the game's payoffs are counted in.
    clear
        False if the move's lead over the next is within the noise, or rests on no evidence.
    note
        A remark, such as why a finished search is no proof.

    Examples
    --------
    >>> from lpgames.api.search import best_move
    >>> from lpgames.catalog import TicTacToe
    >>> result = best_move(TicTacToe(), "b2 a1")
    >>> result.value, result.proven, result.bounds
    (0, True, (0, 0))
    """

    value: Number
    line: tuple[Action, ...]
    depth: int
    nodes: int
    leaves: int
    proven: bool
    bounds: tuple[Number | None, Number | None]
    seconds: float
    method: str
    values: tuple[Number, ...] | None = None
    standard_error: float | None = None
    hits: int = 0
    evictions: int = 0
    interrupted: bool = False
    unit: str = ""
    clear: bool = True
    note: str = ""

    @property
    def action(self) -> Action | None:
        """The best move. None where the game is over, or where chance moves next."""
        return self.line[0] if self.line else None

    def summary(self) -> dict[str, Any]:
        """Give the result as data for JSON."""
        counts = ("depth", "nodes", "proven", "seconds", "method", "leaves", "hits", "evictions")
        return {
            "action": str(self.action) if self.line else None,
            "value": float(self.value) + 0.0,
            "line": list(map(str, self.line)),
            **{name: getattr(self, name) for name in counts},
            "bounds": [None if bound is None else float(bound) + 0.0 for bound in self.bounds],
            "values": self.values and [float(value) + 0.0 for value in self.values],
            "standard_error": self.standard_error,
            "interrupted": self.interrupted,
            "clear": self.clear,
            "note": self.note,
        }

    def __str__(self) -> str:
        reason = "chance comes next, so give the roll" if self.nodes else "the game is over"
        move = "Best move" if self.clear else "Suggested move, with no clear lead"
        lines = [
            f"{move}: {self.action}" if self.line else f"No move: {reason}.",
            f"Value for player 1: {self._value_text()}",
        ]
        if self.values and (len(self.values) > 2 or self.method == "maxn"):
            lines.append(f"Values: {', '.join(cell_text(float(each)) for each in self.values)}")
        if len(self.line) > 1:
            lines.append(f"Line: {', '.join(map(str, self.line))}")
        lines.append(
            f"Method: {self.method}, depth {self.depth}, {self.nodes:,} nodes, {self.seconds:.3f} s"
        )
        if self.hits or self.evictions:
            lines.append(f"Table: {self.hits:,} hits, {self.evictions:,} evictions")
        return "\n".join(filter(None, [*lines, self.note]))

    def _repr_html_(self) -> str:
        return as_html(str(self).splitlines())

    def _value_text(self) -> str:
        value = cell_text(float(self.value))
        if self.proven:
            return f"{value} {self.unit}".rstrip() + " (proven)"
        if (error := self.standard_error) is not None:
            return f"{value} (an estimate under random play; standard error {error:.2g})"
        if self.bounds == (None, None):
            return f"{value} (an estimate)"
        side = "at most" if self.bounds[0] is None else "at least"
        return f"{value} (an estimate; the value is proven to be {side} this)"
