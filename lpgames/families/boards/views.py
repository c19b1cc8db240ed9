"""One line of play, as a strategy table."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from lpgames.core.rules import state_name
from lpgames.game import Action, Game, State

if TYPE_CHECKING:
    import pandas as pd


def line_table(game: Game, line: Mapping[State, Action]) -> "pd.DataFrame":
    """List each state of the line with the move that is made there."""
    import pandas as pd

    rows = [
        (state.player + 1, state_name(game, state), str(move), 1) for state, move in line.items()
    ]
    return pd.DataFrame(rows, columns=["player", "state", "action", "probability"])
