"""An offline HTML page on which to click through decisions, on the grid of hands."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Any

import numpy as np

from lpgames.catalog.cards import CLASSES
from lpgames.core.arrays import Floats
from lpgames.reporting.hand_grid import action_colours
from lpgames.reporting.hand_nodes import CLASS_OF, HandNode

MOST_PROBABILITIES = 1_000_000
"""A page stops at so many, which come to about 25 MB."""

_DIGITS = 4


def hand_page(title: str, nodes: Iterable[HandNode], notes: Sequence[str] = ()) -> str:
    """Build the page. It opens at the first node, and `notes` stand under the title.

    An action can be clicked if the line after it is among the `nodes`.
    """
    import jinja2

    text = files("lpgames.reporting").joinpath("hand_page.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True).from_string(text)
    template.environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    shown, size = [], 0
    for node in nodes:
        if size > MOST_PROBABILITIES:
            notes = [*notes, "The deepest lines did not fit. `lpgames inspect` shows any of them."]
            break
        shown.append(node)
        size += node.probabilities.size
    grid = CLASSES if shown[0].on_grid else list(shown[0].hands)
    return template.render(title=title, notes=notes, grid=grid, nodes=list(map(_node_data, shown)))


def _node_data(node: HandNode) -> dict[str, Any]:
    colours, cells = action_colours(node.actions), node.by_class()
    data = {
        "line": node.line,
        "player": node.player,
        "board": node.board,
        "note": node.note,
        "actions": list(node.actions),
        "colours": [colours[action] for action in node.actions],
        "frequencies": _short(node.frequencies),
        "reach": float(node.reach.sum()),
        "cells": _rows(cells),
    }
    if node.on_grid and node.hands[0] not in CLASSES:
        members: dict[str, list[Any]] = {}
        for row in _rows(node):
            members.setdefault(CLASS_OF[row[0]], []).append(row)
        data["members"] = members
    return data


def _rows(node: HandNode) -> list[list[Any]]:
    """List the hands that arrive: name, weight, equity, probabilities and values."""
    unknown = np.full(node.probabilities.shape, np.nan)
    columns = (
        node.arriving,
        unknown[0] if node.equity is None else node.equity,
        node.probabilities.T.round(_DIGITS),
        (unknown if node.values is None else node.values).T,
    )
    return [list(row) for row in zip(node.hands, *map(_short, columns), strict=True) if row[1]]


def _short(figures: Floats) -> list[Any]:
    """Keep a few significant digits, and write NaN as None."""
    if figures.ndim > 1:
        return list(map(_short, figures))
    return [None if x != x else float(f"{x:.{_DIGITS + 1}g}") for x in figures.tolist()]
