"""``lpgames verify``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import print_frame, print_json, say
from lpgames.core.results import Verdict
from lpgames.errors import InputError


def command(
    game: shared.GameName,
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="Strategies or values: one file, or one a player. With none, GAME is a folder "
            "that `solve --out` wrote.",
        ),
    ] = None,
    parameters: shared.Parameters = None,
    tolerance: Annotated[
        float | None,
        typer.Option(help="The largest nash_conv or error in a value, in the game's unit."),
    ] = None,
    player: Annotated[
        int | None, typer.Option(min=1, help="Judge only what this player's strategy guarantees.")
    ] = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="Accept a claim that covers only part of the game.")
    ] = False,
    concept: shared.Concept = None,
    rationality: shared.Rationality = None,
    position: shared.Position = None,
    lock: shared.Lock = None,
    preferences: shared.Preferences = None,
    labels: shared.Labels = None,
    as_json: shared.Json = False,
) -> None:
    """Judge an answer. Exit 1 if it fails, and 3 if only a part could be judged."""
    from lpgames.api.check import check_each
    from lpgames.core.options import Standard

    if not files and (parameters or not Path(game).is_dir()):
        raise InputError("Expected GAME and a file to judge, or a saved folder with no parameters.")
    standard = Standard(
        tolerance=tolerance,
        player=None if player is None else player - 1,
        partial=partial,
        position=position,
        concept=concept,
        rationality=rationality,
        preferences=shared.read_matrix(preferences),
    )
    subject = shared.open_game(game, parameters, labels) if files else game
    verdicts = check_each(subject, files or None, standard, lock)
    if as_json:
        print_json(_summary(verdicts))
    else:
        for number, verdict in enumerate(verdicts, 1):
            say(f"Profile {number}: {verdict}" if len(verdicts) > 1 else verdict)
            if verdict.values:
                print_frame(verdict.to_frame(), "By player")
    if not all(verdicts):
        raise typer.Exit(1 if any(verdict.problems for verdict in verdicts) else 3)


def _summary(verdicts: list[Verdict]) -> dict[str, Any]:
    """Several profiles are summed up by the worst of them, and listed under ``profiles``."""
    if len(verdicts) == 1:
        return verdicts[0].summary()
    worst = max(
        verdicts,
        key=lambda verdict: (bool(verdict.problems), not verdict.complete, verdict.nash_conv or 0),
    )
    problems = [
        f"Profile {number}: {problem}"
        for number, verdict in enumerate(verdicts, 1)
        for problem in verdict.problems
    ]
    return {**worst.summary(), "problems": problems, "profiles": [v.summary() for v in verdicts]}
