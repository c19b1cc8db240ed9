"""One line of play, as a strategy table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lpgames.core.rules import state_name
from lpgames.game import Action, State

if TYPE_CHECKING:
    import pandas as pd


def line_table(game: Any, steps: Sequence[tuple[State, Action]]) -> "pd.DataFrame":
    """List each state of the line with the move that is made there."""
    import pandas as pd

    rows = [
        (game.turn(state).player + 1, state_name(game, state), str(action), 1)
        for state, action in steps
    ]
    return pd.DataFrame(rows, columns=["player", "state", "action", "probability"])
