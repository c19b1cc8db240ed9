"""``lpgames equities``."""

from pathlib import Path
from typing import Annotated

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import say


def command(
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write here, not into the package."),
    ] = None,
    three_way: Annotated[
        bool, typer.Option("--three-way", help="Rebuild the sample of three-way showdowns instead.")
    ] = False,
) -> None:
    """Rebuild the table of hold'em all-in equities."""
    from lpgames.catalog.equities import TABLE_FILE, write_wins
    from lpgames.core.output import replacing
    from lpgames.families.push_fold.model.showdowns import THREE_WAY_FILE
    from lpgames.families.push_fold.solve.equity_sweep import count_wins, distinct_boards
    from lpgames.families.push_fold.solve.three_way import write_three_way

    out = out or (THREE_WAY_FILE if three_way else TABLE_FILE)
    shared.require_folder(out.parent)
    with replacing(out) as scratch:
        if three_way:
            write_three_way(scratch)
        else:
            write_wins(count_wins(*distinct_boards()), scratch)
    say(f"Wrote {out}")
