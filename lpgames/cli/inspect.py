"""``lpgames inspect``."""

from pathlib import Path
from typing import Annotated

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import print_data, print_json, warn


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `solve --out` wrote.")],
    position: Annotated[
        str | None,
        typer.Option("--from", metavar="LINE", help="Actions and cards: check/bet94/call/7d."),
    ] = None,
    hand: Annotated[
        str | None, typer.Option("--hand", metavar="HAND", help="Only this hand: AsKs, AKs or QQ+.")
    ] = None,
    action: Annotated[
        str | None,
        typer.Option(
            "--range", metavar="ACTION", help="Print the range that takes this action, or `all`."
        ),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an .html page from this line on.")
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """Look into a saved poker solution without solving again."""
    from lpgames.api.inspect import inspect

    found = inspect(folder, position=position, hand=hand, action=action)
    if report is not None:
        found.report(report)
        warn(f"Wrote {report}.")
    if found.facts.get("range") == "":
        warn("That range is empty.")
    if as_json:
        print_json(found.summary())
    else:
        print_data(f"{found}\n")
