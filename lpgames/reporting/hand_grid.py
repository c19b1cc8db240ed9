"""The 13 x 13 grid of hold'em hand classes: pairs on the diagonal, suited hands above it."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from lpgames.catalog.cards import CLASSES, RANKS
from lpgames.core.numbers import Number
from lpgames.core.strategies import FLOAT_NOISE

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Mixes = Mapping[str, Mapping[str, Number]]
"""Each action's probability, by class. A class that is left out is not in the range."""

FOLD_COLOUR = "#E4E4E4"

_SIDE = len(RANKS)
_PANEL_INCHES = 6.0
_TINT = 0.65


class Band(NamedTuple):
    """A coloured part of a class's cell, between two shares of its width."""

    hand: str
    start: float
    end: float
    colour: Any


def grid_frame(cells: Mapping[str, object]) -> "pd.DataFrame":
    """Lay out one value a class. A class that is left out gets an empty cell.

    >>> grid = grid_frame({"AKs": 1.0, "AKo": 0.25})
    >>> float(grid.loc["A", "K"]), float(grid.loc["K", "A"])
    (1.0, 0.25)
    """
    import pandas as pd

    ranks = list(reversed(RANKS))
    rows = [
        [cells.get(hand) for hand in CLASSES[first : first + _SIDE]]
        for first in range(0, len(CLASSES), _SIDE)
    ]
    return pd.DataFrame(rows, index=ranks, columns=ranks)


def percent_grid(shares: Mapping[str, Number]) -> "pd.DataFrame":
    """Lay out shares as whole percentages, which fit a terminal of 80 columns.

    Only 0 shows as a dot, and only 1 as 100, so rounding hides no mixed hand.

    >>> shares = {"AA": 1, "AKs": 0.999, "AQs": 0.4, "AJs": 0.001, "ATs": 0}
    >>> percent_grid(shares).iloc[0, :6].tolist()
    ['100', '>99', '40', '<1', '.', '']
    """
    return grid_frame({hand: _percent(shares[hand]) if hand in shares else "" for hand in CLASSES})


def _percent(share: Number) -> str:
    if share <= FLOAT_NOISE:
        return "."
    if share >= 1 - FLOAT_NOISE:
        return "100"
    whole = round(100 * share)
    return {0: "<1", 100: ">99"}.get(whole, str(whole))


def grid_figure(panels: Mapping[str, Mixes]) -> "Figure":
    """Draw a grid for each title. Each cell is split among the actions by their probabilities.

    >>> figure = grid_figure({"Small blind": {"43s": {"push": 0.7, "fold": 0.3}}})
    >>> figure.axes[0].get_title()
    'Small blind'
    """
    from matplotlib.patches import Patch

    from lpgames.reporting.figures import literal, new_figure

    columns = min(len(panels), 2)
    rows = -(-len(panels) // columns)
    figure, axes = new_figure(
        rows, columns, size=(_PANEL_INCHES * columns, _PANEL_INCHES * rows + 1)
    )
    colours = action_colours(a for grid in panels.values() for mix in grid.values() for a in mix)
    for panel, (title, mixes) in zip(axes, panels.items(), strict=False):
        _draw_grid(panel, mixes, colours)
        panel.set_title(literal(title))
    for unused in axes[len(panels) :]:
        unused.set_visible(False)
    keys = [Patch(color=colour, label=literal(action)) for action, colour in colours.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=3 * columns, frameon=False)
    return figure


def action_colours(names: Iterable[str]) -> dict[str, Any]:
    """Give each action a colour of its own. Folding is grey, and comes last."""
    from matplotlib import colormaps

    from lpgames.reporting.figures import COLOURS

    actions = dict.fromkeys(names)
    active = [action for action in actions if action != "fold"]
    palette: list[Any] = list(COLOURS)
    if len(active) > len(palette):
        palette = [colormaps["turbo"](place / len(active)) for place in range(len(active))]
    colours: dict[str, Any] = dict(zip(active, map(pale, palette), strict=False))
    return colours | ({"fold": FOLD_COLOUR} if "fold" in actions else {})


def pale(colour: Any) -> tuple[float, ...]:
    """Lighten a colour enough to carry black text."""
    from matplotlib.colors import to_rgb

    return tuple(1 - _TINT * (1 - part) for part in to_rgb(colour))


def _draw_grid(panel: Any, mixes: Mixes, colours: Mapping[str, Any]) -> None:
    bands = []
    for hand, mix in mixes.items():
        left = 0.0
        for action, colour in colours.items():
            if width := float(mix.get(action, 0)):
                bands.append(Band(hand, left, left + width, colour))
                left += width
    draw_bands(panel, bands, {hand: hand for hand in mixes})


def draw_bands(panel: Any, bands: Iterable[Band], labels: Mapping[str, str]) -> None:
    """Draw a grid of coloured cells. A class without a label gets its name in grey."""
    from matplotlib.collections import PolyCollection

    centres = {hand: divmod(place, _SIDE)[::-1] for place, hand in enumerate(CLASSES)}
    corners, fills = [], []
    for hand, start, end, colour in bands:
        x, y = centres[hand]
        left, right, top, bottom = x - 0.5 + start, x - 0.5 + end, y - 0.5, y + 0.5
        corners.append([(left, top), (right, top), (right, bottom), (left, bottom)])
        fills.append(colour)
    panel.add_collection(PolyCollection(corners, facecolors=fills, linewidths=0))
    for hand, centre in centres.items():
        ink = "black" if hand in labels else "#B0B0B0"
        panel.text(*centre, labels.get(hand, hand), ha="center", va="center", fontsize=8, color=ink)
    _frame_grid(panel)


def _frame_grid(panel: Any) -> None:
    edges = [line - 0.5 for line in range(_SIDE + 1)]
    panel.hlines(edges, edges[0], edges[-1], color="white", linewidth=1.5)
    panel.vlines(edges, edges[0], edges[-1], color="white", linewidth=1.5)
    panel.set(xlim=(edges[0], edges[-1]), ylim=(edges[-1], edges[0]), aspect="equal")
    panel.set_xticks(range(_SIDE), RANKS[::-1])
    panel.set_yticks(range(_SIDE), RANKS[::-1])
    panel.set_xlabel("Second card if suited, first if offsuit")
    panel.set_ylabel("First card if suited, second if offsuit")
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
