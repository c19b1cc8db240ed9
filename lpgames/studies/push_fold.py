"""The push/fold chart."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, TypeAlias

from lpgames.api.solve import solve
from lpgames.catalog.betting import amount_text
from lpgames.catalog.cards import CLASSES
from lpgames.catalog.push_fold import PushFold
from lpgames.core import progress
from lpgames.families.push_fold.views import all_in_shares
from lpgames.reporting.hand_grid import FOLD_COLOUR, Band, action_colours, draw_bands
from lpgames.studies.report import Report

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

STACKS = tuple(Fraction(tenths, 10) for tenths in range(10, 201))

_VERBS = ("pushes", "calls")

_Run: TypeAlias = tuple[Fraction, Fraction]


def chart(stacks: tuple[Fraction, ...] = STACKS) -> "pd.DataFrame":
    """For each hand, list the stacks at which it pushes, and calls, at least half the time.

    >>> table = chart(tuple(map(Fraction, (2, 4, 6.5, 7))))
    >>> table.set_index("hand").loc["63s"].tolist()
    ['2; 6.5 to 7', '2']
    """
    import pandas as pd

    columns = {
        verb: ["; ".join(map(_run_text, runs[hand])) for hand in CLASSES]
        for verb, runs in zip(_VERBS, _runs_by_player(stacks), strict=True)
    }
    return pd.DataFrame({"hand": CLASSES, **columns})


def chart_figure(stacks: tuple[Fraction, ...] = STACKS) -> "Figure":
    """Draw the chart. Each cell is an axis of stacks, so a gap shows as a gap."""
    from lpgames.reporting.figures import new_figure

    least, most = stacks[0], stacks[-1]
    figure, panels = new_figure(1, 2, size=(15, 8.3))
    for player, by_hand in enumerate(_runs_by_player(stacks)):
        (colour,) = action_colours(["call" if player else "push"]).values()
        bands = [Band(hand, 0, 1, FOLD_COLOUR) for hand in CLASSES]
        labels = {}
        for hand, runs in by_hand.items():
            for run in runs:
                start, end = (float((stack - least) / (most - least)) for stack in run)
                bands.append(Band(hand, start, end, colour))
            top = amount_text(runs[-1][1]) + "+" * (runs[-1][1] == most) if runs else "never"
            labels[hand] = f"{hand}\n{top}{'*' * (len(runs) > 1)}"
        draw_bands(panels[player], bands, labels)
        panels[player].set_title(f"{PushFold().positions[player]} {_VERBS[player]}")
    figure.suptitle(
        "The largest stack, in big blinds, at which a hand goes all in at least half the time\n"
        f"Each cell runs from {amount_text(least)} on its left to {amount_text(most)} on its "
        "right, and is grey where the hand folds. A star marks a gap."
    )
    return figure


@cache
def _runs_by_player(stacks: tuple[Fraction, ...]) -> list[dict[str, list[_Run]]]:
    shares = []
    with progress.task("Solving push/fold", total=len(stacks)) as advance:
        for game in map(PushFold, stacks):
            policy = solve(game).policy
            shares.append([all_in_shares(game, policy, player) for player in (0, 1)])
            advance(1)
    return [
        {hand: _runs(stacks, [at[player][hand] >= 0.5 for at in shares]) for hand in CLASSES}
        for player in (0, 1)
    ]


def _runs(stacks: Sequence[Fraction], played: Sequence[bool]) -> list[_Run]:
    groups = groupby(zip(stacks, played, strict=True), key=lambda pair: pair[1])
    runs = ([stack for stack, _ in group] for plays, group in groups if plays)
    return [(run[0], run[-1]) for run in runs]


def _run_text(run: _Run) -> str:
    """Write a run with "to": a spreadsheet would take 1-20 for a date."""
    return " to ".join(map(amount_text, dict.fromkeys(run)))


REPORTS = [
    Report(
        "push-fold-chart.csv",
        "The stacks, from 1 to 20 big blinds in steps of 0.1, at which each hand pushes and calls "
        "at least half the time.",
        chart,
    ),
    Report("push-fold-chart.png", "The same chart, on the 13 x 13 grids.", chart_figure),
    Report(
        "push-fold-grid.png",
        "The hands that push and call with 10 big blinds.",
        lambda: solve(PushFold(stack=10)).plot(),
    ),
]
