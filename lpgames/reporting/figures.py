"""The look that all figures share."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from lpgames.core.output import replacing
from lpgames.errors import unknown_name

COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#000000")
"""Okabe and Ito's palette, which stays distinct under colour blindness."""


def new_figure(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (7, 4.2), **shared: Any
) -> tuple[Figure, list[Any]]:
    """Make a figure that needs no screen, and give its axes as a flat list."""
    figure = Figure(figsize=size, dpi=110, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for panel in axes:
        panel.set_prop_cycle(color=COLOURS)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def literal(label: object) -> str:
    """Keep matplotlib from reading a user's label as mathematics."""
    return str(label).replace("$", r"\$")


def require_figure_format(path: str | Path) -> None:
    """Refuse a file whose ending names no figure format."""
    ending = Path(path).suffix.lower()
    if ending not in (endings := (".png", ".svg", ".pdf", ".jpg")):
        raise unknown_name("figure format", ending, endings)


def save_figure(figure: Figure, path: str | Path) -> None:
    """Write a figure in the format that the file's ending names."""
    require_figure_format(path)
    with replacing(path) as scratch:
        figure.savefig(scratch)
