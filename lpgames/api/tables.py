"""A game's payoff table, and the deals behind one of its cells."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lpgames.api.inputs import as_game
from lpgames.formats.tabulating import (
    deal_frame,
    payoff_frame,
    require_table_file,
    table_of,
    write_frame,
    written_frame,
)
from lpgames.game import Game

if TYPE_CHECKING:
    import pandas as pd


def payoff_table(game: Any, *, reduced: bool = False, exact: bool = False) -> "pd.DataFrame":
    """Build a game's payoff table, with a label for each pure strategy.

    A cell is the row player's payoff if the game is zero-sum, and otherwise the pair of payoffs.
    More than two players get the long form: a row for each cell, with the columns ``player_1``,
    ``player_2``, ... and ``payoff_1``, ``payoff_2``, ... Costs are given as negative payoffs.

    Parameters
    ----------
    reduced
        Merge the strategies that differ only where their own earlier actions never lead.
    exact
        Give fractions in place of floats.

    Examples
    --------
    >>> from lpgames.catalog import OneCardPoker
    >>> payoff_table(OneCardPoker(cards=4), reduced=True).shape
    (81, 256)
    """
    return payoff_frame(table_of(as_game(game), reduced=reduced), exact=exact)


def write_table(
    game: Any, path: str | Path, *, reduced: bool = False, exact: bool = False
) -> "pd.DataFrame":
    """Write `payoff_table` as ``.csv``, ``.xlsx``, ``.html``, ``.md`` or ``.tex``. Give its cells.

    `lpgames.load` reads the first two back.
    """
    require_table_file(path)
    table = table_of(as_game(game), reduced=reduced)
    frame = written_frame(table, exact=exact)
    named = table.players == 2 and len(table.player_names) == 2 and all(table.player_names)
    write_frame(frame, path, table.title or "Payoffs", table.player_names * named)
    return frame


def deal_table(
    game: Game, *strategies: str | int, reduced: bool = False, exact: bool = False
) -> "pd.DataFrame":
    """List what happens after each deal when the players use the given pure strategies.

    The column ``contribution`` adds up to their cell in the payoff table.

    Parameters
    ----------
    strategies
        One a player: its label in `payoff_table`, or its position there, counted from 1.
    reduced, exact
        As for `payoff_table`.

    Examples
    --------
    >>> from lpgames.catalog import OneCardPoker
    >>> deal_table(OneCardPoker(cards=2), 1, 1, exact=True)
      probability cards      actions payoff contribution
    0         1/2   K A  check/check     -1         -1/2
    1         1/2   A K  check/check      1          1/2
    """
    return deal_frame(as_game(game), strategies, reduced=reduced, exact=exact)
