"""How many nodes each search method and each replacement policy visits."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from lpgames.api.search import best_move
from lpgames.catalog import game_class
from lpgames.errors import CertificationError
from lpgames.search.expectiminimax import PRUNINGS
from lpgames.search.settings import SAMPLING
from lpgames.search.table import REPLACEMENTS
from lpgames.studies.report import Report

if TYPE_CHECKING:
    import pandas as pd

_SMALL_TABLE = 2**16

_UNPRUNED = [{"method": "minimax"}, {"method": "maxn"}]
_ALPHA_BETA = [{"ordering": False, "memory": 0}, {"memory": 0}, {}]
_POLICIES = [{"memory": _SMALL_TABLE, "replacement": policy} for policy in REPLACEMENTS]
_SAMPLED = [{"method": method, "playouts": 1000} for method in SAMPLING]
_STARS = [
    {"pruning": pruning, "ordering": False, "payoff_range": (0, 1)}
    for pruning in reversed(PRUNINGS)
]

_COMPARISONS: tuple[tuple[str, dict[str, int], int | None, list[Any]], ...] = (
    ("tic-tac-toe", {}, 9, _UNPRUNED + _ALPHA_BETA + _POLICIES),
    ("tic-tac-toe", {}, None, _SAMPLED),
    ("kalah", {"seeds": 4}, 7, _UNPRUNED + _ALPHA_BETA),
    ("kalah", {"seeds": 4}, 18, _ALPHA_BETA + _POLICIES),
    ("othello", {}, 6, _UNPRUNED + _ALPHA_BETA),
    ("othello", {}, 12, _ALPHA_BETA + _POLICIES),
    ("checkers", {}, 6, _UNPRUNED + _ALPHA_BETA),
    ("checkers", {}, 14, _ALPHA_BETA + _POLICIES),
    ("pig", {"goal": 10}, 5, _STARS),
)


def compare(
    name: str, parameters: dict[str, int], depth: int | None, searches: list[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Give a row for each search of the opening. At a stated depth, all must find one value."""
    game = game_class(name)(**parameters)
    results = [best_move(game, depth=depth, **options) for options in searches]
    for options, result in zip(searches, results, strict=True):
        if depth and not math.isclose(result.value, results[0].value, abs_tol=1e-12):
            raise CertificationError(f"In {name}, {options} changes the value at depth {depth}.")
        yield {
            "game": name,
            "parameters": _spelled(parameters),
            "depth": depth or "",
            "method": result.method,
            "options": _spelled({key: options[key] for key in options if key != "method"}),
            "value": round(float(result.value), 6) + 0.0,
            **{count: getattr(result, count) for count in ("nodes", "leaves", "hits", "evictions")},
        }


def _spelled(settings: dict[str, Any]) -> str:
    return " ".join(f"{name}={value}".lower().replace(" ", "") for name, value in settings.items())


def nodes_visited() -> "pd.DataFrame":
    """Run every comparison."""
    import pandas as pd

    return pd.DataFrame([row for comparison in _COMPARISONS for row in compare(*comparison)])


REPORTS = (
    Report(
        "search-nodes.csv",
        "The nodes that each search method and replacement policy visits from the opening. "
        "`memory` is in bytes.",
        nodes_visited,
    ),
)
