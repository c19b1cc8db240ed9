"""``lpgames table``."""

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
    out: shared.TableFile = None,
    labels: shared.Labels = None,
) -> None:
    """Write the payoff table: as CSV, or to a file in the format that its ending names."""
    from lpgames.api.tables import deal_table, write_table
    from lpgames.core.output import csv_text
    from lpgames.formats.tabulating import (
        require_table_file,
        table_of,
        with_integers,
        write_frame,
        written_frame,
    )

    shared.require_file(out, require_table_file, game)
    opened = shared.open_game(game, parameters, labels)
    if deals:
        frame = with_integers(deal_table(opened, *deals, reduced=reduced, exact=exact))
        if out:
            write_frame(frame, out, "Deals")
    elif out:
        frame = write_table(opened, out, reduced=reduced, exact=exact)
    else:
        frame = written_frame(table_of(opened, reduced=reduced), exact=exact)
    if out:
        warn(f"Wrote {out}: {len(frame):,} rows and {len(frame.columns):,} columns")
    else:
        print_data(csv_text(frame))
