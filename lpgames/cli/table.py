"""``lpgames table``."""

from pathlib import Path
from typing import Annotated

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import print_data, warn


def command(
    game: shared.GameName,
    parameters: shared.Parameters = None,
    reduced: Annotated[
        bool, typer.Option("--reduced", help="Merge strategies that always play the same.")
    ] = False,
    exact: Annotated[bool, typer.Option("--exact", help="Write fractions.")] = False,
    deals: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="ROW COLUMN",
            help="List one cell deal by deal. Give each strategy's label or position.",
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write to a file.")] = None,
    labels: shared.Labels = None,
) -> None:
    """Write the payoff table as CSV."""
    from lpgames.api.tables import deal_table, payoff_table
    from lpgames.core.output import csv_text, write_csv
    from lpgames.formats.tabulating import pair_text

    rules = shared.open_game(game, parameters, labels)
    if deals:
        frame = deal_table(rules, *deals, reduced=reduced, exact=exact)
    else:
        frame = payoff_table(rules, reduced=reduced, exact=exact)
        if isinstance(frame.iloc[0, 0], tuple):
            frame = frame.map(pair_text)
    if out:
        write_csv(frame, out)
        warn(f"Wrote {out}: {len(frame):,} rows and {len(frame.columns):,} columns")
    else:
        print_data(csv_text(frame))
