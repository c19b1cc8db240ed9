"""``lpgames check-rules``."""

from typing import Annotated

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import print_json, say


def command(
    game: shared.GameName,
    parameters: shared.Parameters = None,
    playouts: Annotated[int, typer.Option(min=1, help="How many random games to play.")] = 200,
    seed: shared.Seed = None,
    as_json: shared.Json = False,
) -> None:
    """Test your own game's rules against the protocol. Exit 1 if they fail."""
    from lpgames.core.conformance import check_rules

    verdict = check_rules(shared.open_game(game, parameters), playouts=playouts, seed=seed or 0)
    if as_json:
        print_json(verdict.summary())
    else:
        say(" ".join(["Passed." if verdict else "Failed.", *verdict.problems, *verdict.notes]))
    if not verdict:
        raise typer.Exit(1)
