"""``lpgames match``."""

from typing import Annotated

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import print_json, say


def command(
    game: shared.GameName,
    first: Annotated[
        str,
        typer.Argument(
            metavar="FIRST",
            help="A heuristic, a search method or `search`, with @DEPTH if you like; "
            "search:my.py:heuristic; or a policy: a name, a file or my.py:function.",
        ),
    ],
    second: Annotated[str, typer.Argument(metavar="SECOND", help="The same, for the other side.")],
    parameters: shared.Parameters = None,
    games: Annotated[int, typer.Option(help="How many games, over all seats.")] = 100,
    depth: shared.Depth = None,
    seconds: shared.Seconds = None,
    opening: Annotated[
        int | None, typer.Option(metavar="PLIES", help="Start each round with random moves.")
    ] = None,
    position: shared.Position = None,
    seed: shared.Seed = None,
    labels: shared.Labels = None,
    as_json: shared.Json = False,
) -> None:
    """Play a seeded match between two heuristics or policies."""
    from lpgames.api.match import match

    result = match(
        shared.open_game(game, parameters, labels),
        first,
        second,
        games=games,
        seed=seed or 0,
        depth=depth,
        seconds=seconds,
        opening=opening,
        position=position,
    )
    if as_json:
        print_json(result.summary())
    else:
        say(result)
