"""How each method converges on Pig and on hypergammon."""

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.api.solve import solve
from lpgames.catalog.hypergammon import Hypergammon
from lpgames.catalog.pig import Pig
from lpgames.core.family import Problem
from lpgames.families.dice.family import Dice
from lpgames.families.graphs.tasks.candidates import residuals_by_method
from lpgames.reporting.convergence import convergence_figure
from lpgames.studies.report import Report

if TYPE_CHECKING:
    import pandas as pd

GAMES: dict[str, Any] = {"Pig to 100": Pig(), "Hypergammon, one checker": Hypergammon(checkers=1)}


@cache
def _runs(game: Any) -> tuple[dict[str, int], dict[str, list[float]]]:
    forms = Dice(Problem(game)).forms
    _, bounds, anchors = forms.stochastic_game.components
    sizes = np.diff(bounds)
    shape = {
        "states": forms.graph.size,
        "components_with_cycles": int((sizes > 1).sum()),
        "largest_component": int(sizes.max()),
        "anchors": int(anchors.sum()),
    }
    return shape, residuals_by_method(forms)


def iterations(games: dict[str, Any]) -> "pd.DataFrame":
    """Count each method's iterations. Newton's are those of its slowest component.

    >>> table = iterations({"Pig to 10": Pig(goal=10)}).set_index("method")
    >>> bool(table.iterations["newton"] < table.iterations["value-iteration"])
    True
    """
    import pandas as pd

    rows = [
        {"game": title, **_runs(game)[0], "method": method, "iterations": len(residuals)}
        | {"last_residual": float(f"{residuals[-1]:.2g}")}
        for title, game in games.items()
        for method, residuals in _runs(game)[1].items()
    ]
    return pd.DataFrame(rows)


REPORTS = [
    Report(
        "convergence.csv",
        "The iterations that each method takes on Pig and on hypergammon with one checker.",
        lambda: iterations(GAMES),
    ),
    Report(
        "convergence.png",
        "The Bellman residual at each of those iterations.",
        lambda: convergence_figure({title: _runs(game)[1] for title, game in GAMES.items()}),
    ),
    Report(
        "newton-steps.png",
        "Newton's steps on the piecewise-linear function of the first turn of solitaire Pig.",
        lambda: solve(Pig(players=1)).plot("newton"),
    ),
]
