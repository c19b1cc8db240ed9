"""Solitaire Can't Stop: the published table beside ours, and two boards past it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from lpgames.api.solve import solve
from lpgames.catalog.cant_stop import CantStop
from lpgames.core.family import Problem
from lpgames.families.cant_stop.family import CantStopFamily
from lpgames.solution import Solution
from lpgames.studies.report import Report

if TYPE_CHECKING:
    import pandas as pd

PUBLISHED = {
    (2, 1): (225, 1.298),
    (2, 2): (1_936, 1.347),
    (2, 3): (9_025, 1.400),
    (3, 1): (64_372, 1.480),
    (3, 2): (787_600, 1.722),
    (3, 3): (4_934_006, 1.890),
    (4, 1): (20_802_843, 2.187),
    (4, 2): (289_091_584, 2.454),
    (4, 3): (2_104_663_011, 2.700),
    (5, 1): (7_105_015_062, 2.791),
}
"""Glenn, Fang and Kruskal's graph size and expected turns, by sides and length."""

LARGER = ((5, 2), (6, 1))


def published_table(boards: Iterable[tuple[int, int]] = tuple(PUBLISHED)) -> "pd.DataFrame":
    """Solve the boards of the paper.

    >>> published_table([(2, 3)])[["turns", "published turns"]].values.tolist()
    [[1.40018, 1.4]]
    """
    import pandas as pd

    headings = ("published graph size", "published turns")
    return pd.DataFrame(
        _row(solve(CantStop(*board))) | dict(zip(headings, PUBLISHED[board], strict=True))
        for board in boards
    )


def larger_table(boards: Iterable[tuple[int, int]] = LARGER) -> "pd.DataFrame":
    """Solve boards past the paper's. Their stores are kept in the cache folder."""
    import pandas as pd

    cache = os.environ.get("LPGAMES_CACHE") or platformdirs.user_cache_dir("lpgames")
    rows = []
    for sides, length in boards:
        store = Path(cache, f"cant-stop-{sides}-{length}")
        solution = solve(CantStop(sides, length), store=store, confirmed=True)
        rows.append(_row(solution) | {"evidence": solution.certificate.evidence})
    return pd.DataFrame(rows)


def _row(solution: Solution) -> dict[str, Any]:
    game: Any = solution.game
    lower, upper = solution.summary()["bounds"]
    return {
        "sides": game.sides,
        "length": game.length,
        **CantStopFamily(Problem(game)).size(),
        "turns": round(solution.values[0], 6),
        "lower bound": lower * 1e7 // 1 / 1e7,
        "upper bound": -(-upper * 1e7 // 1) / 1e7,
    }


REPORTS = [
    Report(
        "cant-stop-published.csv",
        "The ten solitaire boards of Glenn, Fang and Kruskal: our proven values beside theirs.",
        published_table,
    ),
    Report(
        "cant-stop-larger.csv",
        "Two boards past that table: sides 5, length 2 and sides 6, length 1.",
        larger_table,
        long_run="under an hour on two cores, and it resumes",
    ),
]
