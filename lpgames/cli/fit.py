"""``lpgames fit``."""

from pathlib import Path
from typing import Annotated

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import say


def command(
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Write here, not into the package."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Seeds the play and the fit.")] = 0,
) -> None:
    """Rebuild the weights of Can't Stop's fitted policy."""
    from lpgames.families.cant_stop.solve.fitted.network import FOLDER
    from lpgames.families.cant_stop.solve.fitted.training import fit

    shared.require_folder(out)
    for path in fit(out or FOLDER, seed):
        say(f"Wrote {path}")
