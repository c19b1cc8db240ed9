"""``lpgames export``."""

from pathlib import Path
from typing import Annotated

import typer

from lpgames.cli.arguments import GameName, Json, Labels, Parameters, open_game, require_not_input
from lpgames.cli.terminal import print_json, warn


def command(
    game: GameName,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Ends in .efg, .nfg or .mps.")],
    parameters: Parameters = None,
    labels: Labels = None,
    full: Annotated[
        bool, typer.Option("--full/--reduced", help="For .nfg: which normal form.")
    ] = False,
    outcomes: Annotated[
        bool | None,
        typer.Option("--outcomes/--payoffs", help="For .nfg: the variant with names, or without."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write the game as .efg or .nfg, or its LP as .mps."""
    from lpgames.api.export import export

    require_not_input(file, game)
    export(open_game(game, parameters, labels), file, full=full, outcomes=outcomes)
    if as_json:
        print_json({"file": str(file)})
    else:
        warn(f"Wrote {file}.")
