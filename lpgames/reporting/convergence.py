"""Figures of how the methods for state graphs converge."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lpgames.core.arrays import Floats
from lpgames.reporting.figures import COLOURS, literal, new_figure

_FLOOR = 1e-16
_MARKERS = "os^D"
_MOST_MARKERS = 30
_STAIRS = 40


def convergence_figure(games: Mapping[str, Mapping[str, Sequence[float]]]) -> Figure:
    """Draw each method's residuals, in a panel for each game's title."""
    figure, panels = new_figure(1, len(games), size=(3 + 4 * len(games), 4.2), sharey=True)
    for panel, (title, methods) in zip(panels, games.items(), strict=True):
        for (method, residuals), marker in zip(methods.items(), cycle(_MARKERS)):
            panel.loglog(
                np.arange(1, len(residuals) + 1),
                np.maximum(residuals, _FLOOR),
                marker=marker,
                markersize=4,
                markevery=1 if len(residuals) <= _MOST_MARKERS else 0.05,
                label=f"{method} ({len(residuals):,})",
            )
        panel.set(xlabel="Iteration", title=literal(title) or "Convergence by method")
        panel.xaxis.set_major_formatter("{x:,.0f}")
        panel.tick_params(axis="x", which="minor", labelbottom=False)
        panel.legend(title="Method (iterations)", frameon=False, loc="best")
    panels[0].set_ylabel("Largest Bellman residual")
    return figure


def newton_figure(anchor: str, points: Floats, curve: Floats, iterates: Floats) -> Figure:
    """Draw an anchor's function, given at sorted `points`, with Newton's steps and plain ones.

    The right panel shows ``f(x) - x`` near its root, so that the last pieces stand out.
    """
    figure, (whole, near) = new_figure(1, 2, size=(11, 4.4))
    whole.plot(points, curve, label="f(x)")
    whole.plot(points, points, color="0.5", linewidth=1, label="x")
    stairs = [iterates[0]]
    for _ in range(_STAIRS):
        stairs.append(np.interp(stairs[-1], points, curve))
    whole.step(stairs[:-1], stairs[1:], where="post", color=COLOURS[2], label="Value iteration")
    heights = np.interp(iterates, points, curve)
    _draw_steps(whole, iterates, heights, iterates, np.ptp(points))
    whole.set(ylabel="f(x), its value after one sweep", title="Each step solves one linear piece")
    distances = abs(iterates - iterates[-1])
    reach = 1.5 * (distances[distances < distances.max() / 20].max() or distances.max() / 4) or 1.0
    reach = max(reach, np.ptp(points) / 200)
    window = abs(points - iterates[-1]) <= reach
    near.plot(points[window], (curve - points)[window], label="f(x) - x")
    near.axhline(0, color="0.5", linewidth=1)
    near.set(xlim=near.get_xlim(), ylim=near.get_ylim(), ylabel="f(x) - x", title="Near the value")
    _draw_steps(near, iterates, heights - iterates, 0 * iterates, 2 * reach)
    for panel in (whole, near):
        panel.set_xlabel(f"x, the value assumed at {literal(anchor)}")
        panel.legend(frameon=False)
    return figure


def _draw_steps(panel: Axes, iterates: Floats, heights: Floats, feet: Floats, span: float) -> None:
    """Go from each iterate's foot up to the curve, and along its tangent to the next foot."""
    corners = np.column_stack([feet, heights]).ravel()
    panel.plot(iterates.repeat(2), corners, "--", color=COLOURS[3], label="Newton's steps")
    panel.plot(iterates, heights, "o", color=COLOURS[3], markersize=5)
    offset = (3, -14) if feet.any() else (-15, -12)
    for number, where in enumerate(zip(iterates, heights, strict=True)):
        if (abs(iterates[:number] - where[0]) > span / 40).all():
            panel.annotate(f"$x_{{{number}}}$", where, xytext=offset, textcoords="offset points")
