"""A payoff table as a heat map."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array, Bools, Floats
from lpgames.core.numbers import Number
from lpgames.errors import UnsupportedError
from lpgames.reporting.figures import COLOURS, literal, new_figure

_MOST_WRITTEN = 12
_MOST_TICKS = 30


def payoff_heat_map(
    game: TableGame,
    mixes: Sequence[Sequence[Number]] | None = None,
    *,
    lottery: Array | None = None,
    sign: int = 1,
) -> Figure:
    """Draw a two-player table: one panel if it is constant-sum, or else one for each player.

    Parameters
    ----------
    game
        The table.
    mixes
        Each player's probabilities, in the order of their strategies. They are written beside the
        strategies in use, and the cells that can occur are outlined.
    lottery
        A probability for each cell, where the players' choices are correlated.
    sign
        -1 shows the payoffs as costs.

    Examples
    --------
    >>> from lpgames.catalog.table import as_table
    >>> figure = payoff_heat_map(as_table([[3, -1], [-2, 1]]), [[3 / 7, 4 / 7], [2 / 7, 5 / 7]])
    >>> figure.axes[0].get_yticklabels()[0].get_text()
    '1 (43%)'
    """
    if game.players != 2:
        raise UnsupportedError(f"A heat map shows two players, and this game has {game.players}.")
    shown = 1 if game.constant_sum is not None else 2
    rows, columns = game.floats.shape[1:]
    width, height = min(3.4 + 0.55 * columns, 8.5), min(2.6 + 0.4 * rows, 8)
    figure, panels = new_figure(1, shown, size=(width * shown, height), sharey=True)
    names = [shortened(name) for name in game.player_names if name]
    names = names if len(names) == 2 else ["Player 1", "Player 2"]
    shares = [
        np.array(mixes[player], dtype=float) if mixes is not None else np.zeros(count)
        for player, count in enumerate((rows, columns))
    ]
    possible = np.outer(*shares) > 0 if lottery is None else lottery > 0
    for payoffs, name, panel in zip(game.floats, names, panels, strict=False):
        image = _draw_cells(panel, sign * payoffs)
        figure.colorbar(
            image, ax=panel, label=f"{'Cost' if sign < 0 else 'Payoff'} to {literal(name)}"
        )
        _outline(panel, possible)
        panel.set_yticks(*_ticks(game.labels[0], shares[0]))
        panel.set_xticks(
            *_ticks(game.labels[1], shares[1]), rotation=40, ha="right", rotation_mode="anchor"
        )
        panel.set_xlabel(literal(names[1]))
    panels[0].set_ylabel(literal(names[0]))
    if game.title:
        figure.suptitle(literal(shortened(game.title, 60)))
    return figure


def shortened(label: str, length: int = 24) -> str:
    """Fit a user's label on one short line.

    Control characters go, since matplotlib would repeat them to the terminal in a warning.
    """
    line = "".join(filter(str.isprintable, " ".join(label.split())))
    return line if len(line) <= length else line[: length - 1] + "\N{HORIZONTAL ELLIPSIS}"


def _draw_cells(panel: Any, payoffs: Floats) -> Any:
    image = panel.imshow(payoffs, cmap="viridis", aspect="auto", interpolation="nearest")
    if max(payoffs.shape) <= _MOST_WRITTEN:
        digits = _digits_to_tell_apart(payoffs)
        for (row, column), payoff in np.ndenumerate(payoffs):
            ink = "black" if image.norm(payoff) > 0.55 else "white"
            text = f"{payoff + 0.0:.{digits}g}"
            panel.text(column, row, text, ha="center", va="center", color=ink, fontsize=9)
    return image


def _digits_to_tell_apart(payoffs: Floats) -> int:
    distinct = np.unique(payoffs)
    enough = (n for n in range(3, 9) if len({f"{x:.{n}g}" for x in distinct}) == len(distinct))
    return next(enough, 3)


def _outline(panel: Any, possible: Bools) -> None:
    if possible.sum() <= _MOST_TICKS**2:
        for row, column in np.argwhere(possible):
            corner = (column - 0.5, row - 0.5)
            panel.add_patch(
                Rectangle(corner, 1, 1, fill=False, color=COLOURS[3], lw=2, clip_on=False)
            )


def _ticks(labels: Sequence[str], shares: Floats) -> tuple[list[int], list[str]]:
    """Label every strategy if there is room, or else the likeliest ones that do not collide."""
    spacing = len(labels) / _MOST_TICKS
    places: list[int] = []
    for place in np.argsort(-shares, kind="stable").tolist():
        if all(abs(place - taken) >= spacing for taken in places):
            places.append(place)
    places.sort()
    return places, [
        literal(shortened(labels[place]))
        + (f" ({_percent(shares[place])})" if shares[place] else "")
        for place in places
    ]


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "<1%"
