"""The 13 x 13 grid of hold'em hand classes: pairs on the diagonal, suited hands above it."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lpgames.catalog.cards import CLASSES, RANKS
from lpgames.core.numbers import Number
from lpgames.core.strategies import FLOAT_NOISE
from lpgames.reporting.hand_nodes import HandNode

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Mixes = Mapping[str, Mapping[str, Number]]
"""Each action's probability, by class. Their sum is how much of the class arrives."""

FOLD_COLOUR = "#CFCFCF"

_ALL_IN_COLOUR = "#D9606E"
_COLOURS = {
    "check": "#6CC7A9",
    "call": "#7DBDEB",
    "allin": _ALL_IN_COLOUR,
    "push": _ALL_IN_COLOUR,
    "fold": FOLD_COLOUR,
}
# From the smallest size to the largest. Raises are purple, and other actions yellow to orange.
_RAISE_SHADES = ((238, 200, 232), (176, 130, 205))
_BET_SHADES = ((252, 222, 130), (240, 135, 70))

_SIDE = len(RANKS)
_PANEL_INCHES = 6.0


class Band(NamedTuple):
    """A coloured part of a class's cell, between two shares of its width."""

    hand: str
    start: float
    end: float
    colour: Any
    height: float = 1.0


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


def node_figure(panels: Mapping[str, HandNode]) -> "Figure":
    """Draw a node for each title. A cell's height shows how much of the class arrives."""

    def mixes(node: HandNode) -> Mixes:
        rows = zip(node.hands, (node.probabilities * node.arriving).T.tolist(), strict=True)
        return {hand: dict(zip(node.actions, row, strict=True)) for hand, row in rows}

    return grid_figure({title: mixes(node.by_class()) for title, node in panels.items()})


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


def action_colours(names: Iterable[str]) -> dict[str, str]:
    """Colour actions alike in every tree. Bets, and raises, darken with size. Folding comes last.

    >>> list(action_colours(["fold", "bet100", "allin", "bet50", "check"]))
    ['check', 'bet50', 'bet100', 'allin', 'fold']
    """
    actions = list(dict.fromkeys(names))
    sized = sorted((action for action in actions if action not in _COLOURS), key=_size)
    raises = [action for action in sized if action.startswith("raise")]
    bets = [action for action in sized if action not in raises]
    colours = {name: _COLOURS[name] for name in ("check", "call")}
    for group, (light, dark) in ((bets, _BET_SHADES), (raises, _RAISE_SHADES)):
        shades = np.linspace(light, dark, len(group) if len(group) > 1 else 3).astype(int).tolist()
        shades = shades if len(group) > 1 else shades[1:]
        colours |= {name: f"#{bytes(rgb).hex()}" for name, rgb in zip(group, shades, strict=False)}
    return {name: colour for name, colour in (colours | _COLOURS).items() if name in actions}


def _size(action: str) -> float:
    found = re.search(r"\d+(\.\d+)?", action)
    return float(found[0]) if found else 0.0


def _draw_grid(panel: Any, mixes: Mixes, colours: Mapping[str, Any]) -> None:
    bands = []
    for hand, mix in mixes.items():
        left, height = 0.0, float(sum(mix.values()))
        for action, colour in colours.items():
            if width := float(mix.get(action, 0)):
                bands.append(Band(hand, left, left + width / height, colour, height))
                left += width / height
    draw_bands(panel, bands, {hand: hand for hand in mixes})


def draw_bands(panel: Any, bands: Iterable[Band], labels: Mapping[str, str]) -> None:
    """Draw a grid of coloured cells. A class without a label gets its name in grey."""
    from matplotlib.collections import PolyCollection

    centres = {hand: divmod(place, _SIDE)[::-1] for place, hand in enumerate(CLASSES)}
    corners, fills = [], []
    for hand, start, end, colour, height in bands:
        x, y = centres[hand]
        left, right, top, bottom = x - 0.5 + start, x - 0.5 + end, y + 0.5 - height, y + 0.5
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
    panel.set_facecolor("#F7F7F7")
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
