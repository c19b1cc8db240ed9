"""``lpgames advise``."""

import atexit
import gc
from typing import Annotated

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import print_json, print_rows, say


def command(
    game: shared.GameName,
    parameters: shared.Parameters = None,
    position: shared.Position = None,
    roll: shared.Roll = None,
    player: Annotated[
        int | None, typer.Option(min=1, help="Whom to advise, where moves are simultaneous.")
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """Give the value of each legal action, best first."""
    from lpgames.api.advise import advise
    from lpgames.catalog import catalog_name

    index = None if player is None else player - 1
    opened = shared.open_game(game, parameters)
    if catalog_name(opened):  # A user's own game may leave files for the collector to close.
        atexit.register(gc.freeze)  # Collecting numba's objects at exit takes a fifth of the time.
    advice = advise(opened, position=position, roll=roll, player=index)
    if as_json:
        print_json(advice.summary())
        return
    say(advice)
    mixed = any(action.probability is not None for action in advice.actions)
    headers = ["action", "value", "probability"][: 2 + mixed]
    print_rows(headers, [action[: len(headers)] for action in advice.actions])
