"""``lpgames evaluate``."""

from typing import Annotated

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import print_frame, print_json, say


def command(
    game: shared.GameName,
    policy: Annotated[
        str,
        typer.Argument(
            metavar="POLICY",
            help="A strategy file, my.py:name, uniform, optimal or one of the game's own.",
        ),
    ],
    parameters: shared.Parameters = None,
    method: Annotated[str | None, typer.Option(help="linear, iterative or simulate.")] = None,
    games: Annotated[int | None, typer.Option(metavar="N", help="Simulate this many.")] = None,
    seed: shared.Seed = None,
    position: shared.Position = None,
    against: Annotated[
        str | None, typer.Option(metavar="POLICY", help="The policy of all but player 1.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Tune a built-in policy. Repeatable."),
    ] = None,
    tolerance: shared.Tolerance = None,
    labels: shared.Labels = None,
    as_json: shared.Json = False,
) -> None:
    """Find what a policy is worth, and where it loses."""
    from lpgames.api.evaluate import evaluate

    evaluation = evaluate(
        shared.open_game(game, parameters, labels),
        policy,
        method=method,
        games=games,
        seed=seed,
        position=position,
        against=against,
        parameters=shared.read_settings(settings, "--set"),
        tolerance=tolerance,
    )
    if as_json:
        print_json(evaluation.summary())
        return
    say(evaluation)
    if evaluation.mistakes:
        print_frame(evaluation.to_frame(), "Where most is lost")
