"""``lpgames verify``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import print_frame, print_json, say
from lpgames.core.results import Verdict


def command(
    game: shared.GameName,
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE", help="Strategies or values: one file, or one a player."),
    ],
    parameters: shared.Parameters = None,
    tolerance: Annotated[
        float | None,
        typer.Option(help="The largest nash_conv or error in a value, in the game's unit."),
    ] = None,
    player: Annotated[
        int | None, typer.Option(min=1, help="Report what this player's strategy guarantees.")
    ] = None,
    concept: shared.Concept = None,
    position: shared.Position = None,
    lock: shared.Lock = None,
    preferences: shared.Preferences = None,
    labels: shared.Labels = None,
    as_json: shared.Json = False,
) -> None:
    """Judge strategies or values, ours or another solver's. Exit 1 if they fail."""
    from lpgames.api.check import check, claimed_concept
    from lpgames.formats.claims import read_claims

    rules = shared.open_game(game, parameters, labels)
    index = None if player is None else player - 1
    concept = concept or claimed_concept(rules, files, index)
    verdicts = [
        check(
            rules,
            claim,
            tolerance=tolerance,
            player=index,
            position=position,
            concept=concept,
            lock=lock,
            preferences=shared.read_matrix(preferences),
        )
        for claim in read_claims(rules, files, player=index)
    ]
    if as_json:
        print_json(_summary(verdicts))
    else:
        for number, verdict in enumerate(verdicts, 1):
            say(f"Profile {number}: {verdict}" if len(verdicts) > 1 else verdict)
            if verdict.values:
                print_frame(verdict.to_frame(), "By player")
    if not all(verdicts):
        raise typer.Exit(1)


def _summary(verdicts: list[Verdict]) -> dict[str, Any]:
    """Several profiles are summed up by the worst of them, and listed under ``profiles``."""
    if len(verdicts) == 1:
        return verdicts[0].summary()
    worst = max(verdicts, key=lambda verdict: (not verdict.ok, verdict.nash_conv or 0))
    problems = [
        f"Profile {number}: {problem}"
        for number, verdict in enumerate(verdicts, 1)
        for problem in verdict.problems
    ]
    return {**worst.summary(), "problems": problems, "profiles": [v.summary() for v in verdicts]}
