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
) -> None:
    """Rebuild the table of hold'em all-in equities."""
    from lpgames.catalog.equities import TABLE_FILE, write_wins
    from lpgames.core.output import replacing
    from lpgames.families.push_fold.solve.equity_sweep import count_wins, distinct_boards

    out = out or TABLE_FILE
    shared.require_folder(out.parent)
    with replacing(out) as scratch:
        write_wins(count_wins(*distinct_boards()), scratch)
    say(f"Wrote {out}")
