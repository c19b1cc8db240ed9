"""Write a game for other programs."""

from pathlib import Path
from typing import Any

from lpgames.api.inputs import as_game
from lpgames.core.options import Options
from lpgames.driver.solving import solve
from lpgames.formats.exporting import write_game
from lpgames.game import Game


def export(
    game: Game | Any, path: str | Path, *, full: bool = False, outcomes: bool | None = None
) -> None:
    """Write a finite game, in the format that the file's ending names.

    Costs are written as negative payoffs.

    Parameters
    ----------
    game
        A game, or a payoff table as nested lists, an array or a DataFrame.
    path
        ``.efg`` for the tree and ``.nfg`` for the reduced normal form, both exact. ``.mps`` for
        the linear program, whose optimum is the first player's value.
    full
        For ``.nfg``: the full normal form.
    outcomes
        For ``.nfg``: true for the outcome variant, which names the strategies, and false for the
        payoff variant, which OpenSpiel reads. By default only a labelled table gets the first.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     export([[3, -1], [-2, 1]], file := Path(folder, "game.nfg"))
    ...     print(file.read_text().splitlines()[-4:])
    ['3 -3', '-2 2', '-1 1', '1 -1']
    """
    write_game(as_game(game), path, full=full, outcomes=outcomes, value=_value)


def _value(game: Game) -> float:
    return solve(game, Options()).values[0]
