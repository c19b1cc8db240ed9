"""What `solve` gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lpgames.core.claims import Policy
from lpgames.core.display import as_html, player_text, value_text
from lpgames.core.numbers import Number, fraction_text, round_outward
from lpgames.core.options import NASH, Options
from lpgames.core.output import write_csv
from lpgames.core.results import Certificate
from lpgames.core.rules import Rules
from lpgames.errors import unknown_name
from lpgames.game import Game

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Solution:
    """Optimal play, its value and the proof.

    Attributes
    ----------
    values
        One a player, in the game's own unit.
    policy
        One strategy a player: ``policy[player][situation][action]`` is a probability.
    method, concept
        The algorithm that ran, and what it sought.
    exact
        The values as fractions, where they are known exactly.
    state_values
        The first player's value by state, for a game with nothing hidden.
    cross_check
        The first player's value by each method, when that was asked for.
    details
        Further facts by name, as data for JSON.
    tables
        Builders for `to_frame` and `save`, by name.
    overview
        Builders of the short tables that a terminal or a notebook shows, by title.
    figures
        Builders for `plot`, by name. The first is the default.
    stores
        Writers of what `save` keeps beside the tables, by the name of the file or folder.
    page
        Builds the family's own HTML report, where it has one.
    tolerance
        The gap that the answer was held to, in the game's unit.
    interrupted
        Whether Ctrl-C ended the run early. The certificate then has the gap that was reached.
    options
        What was asked for.
    """

    game: Game = field(repr=False)
    values: tuple[float, ...]
    policy: Policy = field(repr=False)
    certificate: Certificate
    method: str
    concept: str = NASH
    exact: tuple[Fraction, ...] | None = None
    seconds: float = 0.0
    state_values: Mapping[Any, Any] | None = field(default=None, repr=False)
    cross_check: Mapping[str, float] | None = None
    details: Mapping[str, Any] = field(default_factory=dict, repr=False)
    tables: Mapping[str, Callable[[], "pd.DataFrame"]] = field(default_factory=dict, repr=False)
    overview: Mapping[str, Callable[[], "pd.DataFrame"]] = field(default_factory=dict, repr=False)
    figures: Mapping[str, Callable[[], "Figure"]] = field(default_factory=dict, repr=False)
    stores: Mapping[str, Callable[[Path], None]] = field(default_factory=dict, repr=False)
    page: Callable[[], str] | None = field(default=None, repr=False)
    tolerance: float | None = None
    interrupted: bool = False
    options: Options = field(default_factory=Options, repr=False)

    def __str__(self) -> str:
        unit, names = Rules(self.game).unit, Rules(self.game).player_names
        lines = []
        known: Sequence[Number] = self.exact or self.values
        for player, value in enumerate(known, 1):
            whose = f" for player {player_text(names, player - 1)}" if len(self.values) > 1 else ""
            lines.append(f"Value{whose}: {value_text(value)} {unit}".rstrip())
        lines += [f"Method: {self.method}, {self.seconds:.3f} s", str(self.certificate)]
        if self.cross_check and len(self.cross_check) == 1:
            lines.append("No other method could take part in the cross-check.")
        elif self.cross_check:
            found = (f"{method} {value:.12g}" for method, value in self.cross_check.items())
            lines.append(f"Cross-check passed: {', '.join(found)}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        tables = {title: build() for title, build in self.overview.items()}
        return as_html(str(self).splitlines(), tables)

    def to_frame(self, table: str = "strategy") -> "pd.DataFrame":
        """Build one of the `tables`."""
        if table not in self.tables:
            raise unknown_name("table", table, self.tables)
        return self.tables[table]()

    def plot(self, figure: str | None = None) -> "Figure":
        """Draw one of the `figures`."""
        name = figure or next(iter(self.figures), "default")
        if name not in self.figures:
            raise unknown_name("figure", name, self.figures)
        return self.figures[name]()

    def summary(self) -> dict[str, Any]:
        """Give the figures and the certificate as data for JSON."""
        proof = self.certificate
        return {
            "values": [value + 0.0 for value in self.values],
            "exact": self.exact and [fraction_text(value) for value in self.exact],
            "bounds": proof.bounds and list(round_outward(*proof.bounds)),
            "scope": proof.scope,
            "evidence": proof.evidence,
            "nash_conv": None if proof.nash_conv is None else float(proof.nash_conv),
            "method": self.method,
            "concept": self.concept,
            "tolerance": self.tolerance,
            **({"interrupted": True} if self.interrupted else {}),
            "seconds": self.seconds,
            **({"cross_check": dict(self.cross_check)} if self.cross_check else {}),
            **self.details,
        }

    def save(self, folder: str | Path) -> list[Path]:
        """Write each table as CSV, any stores, and ``summary.json``. Give the paths.

        They take the place of an earlier run in the folder, once all are complete. A file that
        lpgames did not write is never replaced.
        """
        from importlib.metadata import version

        from lpgames.formats.provenance import describe_game, describe_settings
        from lpgames.formats.saving import save_run

        def write_table(name: str, path: Path) -> None:
            write_csv(self.to_frame(name), path)

        summary = {
            "version": version("lpgames"),
            "game": describe_game(self.game, Path(folder)),
            "settings": describe_settings(self.game, self.options),
            **self.summary(),
        }
        tables = {f"{name}.csv": partial(write_table, name) for name in self.tables}
        return save_run(Path(folder), summary, {**tables, **self.stores})
