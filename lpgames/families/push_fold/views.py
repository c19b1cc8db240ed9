"""Tables, figures and the page for push/fold strategies, and `inspect` on a saved one."""

import csv
import textwrap
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.catalog.betting import amount_text
from lpgames.catalog.cards import CLASS_COMBINATIONS, CLASSES, COMBINATIONS, RANKS
from lpgames.catalog.equities import PLACES
from lpgames.catalog.push_fold import PushFold
from lpgames.catalog.push_fold_betting import Spot
from lpgames.core.arrays import Floats
from lpgames.core.claims import Policy
from lpgames.core.display import MOST_ROWS
from lpgames.core.inspections import Inspection, Query
from lpgames.core.numbers import as_fraction
from lpgames.core.proofs import Views
from lpgames.core.results import Verdict
from lpgames.errors import InputError
from lpgames.families.push_fold.model.chart import Chart
from lpgames.reporting.hand_grid import grid_frame, node_figure, percent_grid
from lpgames.reporting.hand_nodes import HandNode, inspect_node, unknown_step
from lpgames.reporting.hand_page import hand_page

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_COLUMNS = ["player", "infoset", "action", "probability", "reach", "expected_value", "reached"]
_WEIGHTS = np.array([len(CLASS_COMBINATIONS[hand]) for hand in CLASSES])
_DOWN = RANKS[::-1]
_RUNS = [
    [rank * 2 for rank in _DOWN],
    *(
        [high + low + kind for low in _DOWN[at + 1 :]]
        for kind in "so"
        for at, high in enumerate(_DOWN)
    ),
]
_TITLE_LETTERS = 55  # Over one grid.
_HEADINGS = ("First to enter", "Calling one all-in", "Calling two")


def all_in_shares(game: PushFold, policy: Policy, decision: int) -> dict[str, float]:
    """Give the probability that each class pushes, or calls, at one of `game.decisions`."""
    spot = game.decisions[decision]
    return {h: float(policy[spot.seat][spot.infoset(h)].get(spot.entry, 0)) for h in CLASSES}


def _width(shares: Floats) -> float:
    return sum((_WEIGHTS * shares).tolist(), 0.0) / len(COMBINATIONS)


def short_range(shares: Floats) -> str:
    """Write shares by class as players do. A run keeps its high card, which all tools read alike.

    >>> held = {"AA": 1, "KK": 1, "99": 1, "88": 1, "AKs": 1, "A5s": 1, "A4s": 1, "KQo": 0.25}
    >>> short_range(np.array([held.get(hand, 0) for hand in CLASSES]))
    'KK+,99-88,AKs,A5s-A4s,KQo:0.25'
    """
    weights = dict(zip(CLASSES, shares.round(4).tolist(), strict=True))
    entries = []
    for run in _RUNS:
        for weight, group in groupby(run, weights.get):
            top, *rest = group
            text = top if not rest else f"{rest[-1]}+" if top == run[0] else f"{top}-{rest[-1]}"
            entries += [text if weight == 1 else f"{text}:{weight:g}"] * bool(weight)
    return ",".join(entries)


def _open(game: PushFold) -> list[tuple[int, Spot]]:
    """List the decisions at which a seat may go all in, with their rows."""
    return [(row, spot) for row, spot in enumerate(game.decisions) if spot.entry in spot.actions]


def range_details(game: PushFold, shares: Floats) -> dict[str, Any]:
    """Give each decision's range, and its share of the 1,326 combinations, as data for JSON."""
    return {
        "shares": {spot.name: _width(shares[row]) for row, spot in _open(game)},
        "ranges": {spot.name: short_range(shares[row]) for row, spot in _open(game)},
    }


def views(game: PushFold, policy: Policy, build: Callable[[], Chart], verdict: Verdict) -> Views:
    """Lay a profile out. Its chart is built when it is first needed."""
    chart = cache(build)
    tables: dict[str, Callable[[], pd.DataFrame]] = {
        "strategy": lambda: _strategy_frame(game, policy, chart()),
        "ranges": lambda: _ranges_frame(game, chart()),
        "gains": lambda: _gains_frame(game, chart()),
    }
    overview: dict[str, Callable[[], pd.DataFrame]] = {}
    if game.players == 2:
        for row, spot in _open(game):
            shares = all_in_shares(game, policy, row)
            tables[f"{spot.entry}-grid"] = partial(grid_frame, shares)
            title = _headline(game, spot, np.array(list(shares.values())))
            legend = "(% of the time; suited hands above the diagonal)"
            overview[f"{title}\n{legend}"] = partial(percent_grid, shares)
    else:
        tables["seats"] = overview["Seats"] = partial(_seats_frame, game, verdict)
    for heading, rows in _sections(game).items():
        overview[heading] = partial(_section_frame, game, chart, rows)
    figures = {name: partial(_figure, game, chart, rows) for name, rows in _panels(game).items()}
    return Views(tables, overview, figures, page=lambda: _page(game, chart()))


def _sections(game: PushFold) -> dict[str, list[int]]:
    """Split the ranges into tables that a terminal shows whole. Many overcalls stay in the file."""
    sections: dict[str, list[int]] = {}
    for level, heading in enumerate(_HEADINGS):
        spots = {row: spot for row, spot in _open(game) if len(spot.all_in) == level}
        for row, spot in sorted(spots.items(), key=lambda item: item[1].all_in):
            if len(spots) <= MOST_ROWS:
                sections.setdefault("Ranges" if game.players == 2 else heading, []).append(row)
            elif level == 1:
                sections.setdefault(f"Calling a push by {_rivals(game, spot)}", []).append(row)
    return sections


def _panels(game: PushFold) -> dict[str, list[int]]:
    """Draw the pushes, or all of a small game. A push's line names the figure of its callers."""
    spots = dict(_open(game))
    panels = {"grid": [row for row, spot in spots.items() if game.players <= 3 or not spot.all_in]}
    for row, spot in spots.items():
        if len(spot.all_in) == 1 and game.players > 2:
            panels.setdefault("fold/" * spot.all_in[0] + "push", []).append(row)
    return panels


def _rivals(game: PushFold, spot: Spot) -> str:
    return " and ".join(game.positions[seat] for seat in spot.all_in)


def _headline(game: PushFold, spot: Spot, shares: Floats) -> str:
    whom = f" {_rivals(game, spot)}" * (game.players > 2)
    verb = f"calls{whom} with" if spot.all_in else "pushes"
    return f"{game.positions[spot.seat]} {verb} {_width(shares):.1%} of hands"


def _title(game: PushFold) -> str:
    def listed(amounts: Sequence[Any]) -> str:
        return ", ".join(amount_text(as_fraction(amount)) for amount in amounts)

    stacks = [stack / game.big_blind for stack in game.chips]
    parts = [f"Push or fold with {listed(stacks if game.stacks else stacks[:1])} big blinds"]
    parts += [f"{game.players} seats"] * (game.players > 2 and not game.stacks)
    for name, ante in {"ante": game.ante, "big-blind ante": game.big_blind_ante}.items():
        parts += [f"{name} {listed([as_fraction(ante) / game.big_blind])}"] * bool(ante)
    return ", ".join(parts) + f"\nPrizes {listed(game.payouts)}" * bool(game.prizes)


def _frame(rows: Sequence[Sequence[object]], columns: list[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)


def _strategy_frame(game: PushFold, policy: Policy, chart: Chart) -> "pd.DataFrame":
    rows = []
    for spot, *figures in zip(game.decisions, *chart[1:], strict=True):
        for hand, folding, all_in, reach in zip(CLASSES, *figures, strict=True):
            name = spot.infoset(hand)
            for action, share in policy[spot.seat][name].items():
                value = folding if action == "fold" else all_in
                rows.append((spot.seat + 1, name, action, share, reach, value, reach > 0))
    frame = _frame(rows, _COLUMNS)
    if all(isinstance(share, Fraction) for share in frame["probability"]):
        frame["exact"] = frame["probability"]
    return frame.astype({"probability": float})


def _ranges_frame(game: PushFold, chart: Chart) -> "pd.DataFrame":
    rows = [
        (
            spot.name,
            spot.seat + 1,
            game.positions[spot.seat],
            spot.entry,
            chart.reach[row].sum(),
            _width(chart.shares[row]),
            short_range(chart.shares[row]),
        )
        for row, spot in _open(game)
    ]
    return _frame(rows, ["line", "player", "seat", "action", "reach", "share", "range"])


def _gains_frame(game: PushFold, chart: Chart) -> "pd.DataFrame":
    gains = chart.all_in - chart.folding
    rows = [
        (spot.name, spot.seat + 1, hand, spot.entry, share, gain)
        for row, spot in _open(game)
        if "fold" in spot.actions
        for hand, share, gain in zip(CLASSES, chart.shares[row], gains[row], strict=True)
    ]
    return _frame(rows, ["line", "player", "hand", "action", "probability", "gain"])


def _seats_frame(game: PushFold, verdict: Verdict) -> "pd.DataFrame":
    frame = verdict.to_frame().drop(columns="best response")
    frame.insert(1, "seat", game.positions)
    frame.insert(2, "stack", list(map(float, game.chips)))
    return frame


def _section_frame(game: PushFold, chart: Callable[[], Chart], rows: list[int]) -> "pd.DataFrame":
    cells = []
    for row in rows:
        spot, own = game.decisions[row], chart().shares[row]
        spaced = short_range(own).replace(",", ", ")  # So that a terminal can break it.
        cells.append((game.positions[spot.seat], spot.name, f"{_width(own):.1%}", spaced))
    return _frame(cells, ["seat", "line", "share", "range"])


def _nodes(game: PushFold, chart: Chart) -> list[HandNode]:
    nodes = []
    for spot, shares, folding, all_in, reach in zip(game.decisions, *chart, strict=True):
        by_action = {"fold": (1 - shares, folding), spot.entry: (shares, all_in)}
        probabilities, values = np.stack([by_action[action] for action in spot.actions], axis=1)
        nodes.append(
            HandNode(
                line=spot.line,
                player=game.positions[spot.seat],
                hands=CLASSES,
                actions=spot.actions,
                probabilities=probabilities,
                arriving=np.ones(len(CLASSES)),
                reach=reach,
                values=values,
                note=f"stack {amount_text(game.chips[spot.seat])}",
            )
        )
    return nodes


def _figure(game: PushFold, chart: Callable[[], Chart], rows: list[int]) -> "Figure":
    nodes, shares = _nodes(game, chart()), chart().shares
    figure = node_figure({_headline(game, game.decisions[r], shares[r]): nodes[r] for r in rows})
    width = _TITLE_LETTERS * min(len(rows), 2)
    lines = [part for line in _title(game).splitlines() for part in textwrap.wrap(line, width)]
    figure.suptitle("\n".join(lines))
    # Square grids without room to spare run into each other's labels.
    figure.set_figheight(figure.get_figheight() + 0.3 * (len(lines) - 1 + (len(rows) - 1) // 2))
    return figure


def _page(game: PushFold, chart: Chart, line: str = "") -> str:
    title, *notes = _title(game).splitlines()
    onward = (node for node in _nodes(game, chart) if node.line.startswith(line))
    notes += [
        f"Values are in {game.unit.removeprefix('in ')}. An action's frequency allows for the "
        "cards of those who are all in, so it can differ from the range's share of all hands."
    ]
    return hand_page(title, onward, notes)


def inspect_saved(game: PushFold, query: Query) -> Inspection:
    """Look at one decision in a saved ``strategy.csv``."""
    spot = game.tree[0]
    for step in filter(None, query.line.lower().replace(" ", "").removeprefix("start").split("/")):
        if step not in spot.actions:
            raise unknown_step(spot.line, step, spot.actions)
        spot = game.tree[spot.children[spot.actions.index(step)]]
    if spot.player is None:
        raise InputError(f"The betting is over after {spot.line}. Leave out the last action.")
    chart = _saved_chart(game, query.folder / "strategy.csv")
    node = _nodes(game, chart)[game.decisions.index(spot)]
    return inspect_node(node, query, page=partial(_page, game, chart, spot.line))


def _saved_chart(game: PushFold, path: Path) -> Chart:
    rows = {spot.line: row for row, spot in enumerate(game.decisions)}
    chart = Chart(*np.full((4, len(rows), len(CLASSES)), np.nan))
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            for entry in csv.DictReader(file, restval=""):
                hand, _, line = entry["infoset"].partition(":")
                at, folds = (rows[line], PLACES[hand]), entry["action"] == "fold"
                share = float(entry["probability"])
                chart.shares[at] = 1 - share if folds else share
                chart.reach[at] = float(entry["reach"])
                values = chart.folding if folds else chart.all_in
                values[at] = float(entry["expected_value"] or "nan")
        if not np.isnan(chart.shares).any():
            return chart
    except (OSError, KeyError, ValueError, csv.Error):
        pass
    raise InputError(f"{path} is missing, or is no longer as it was saved. Solve the game again.")
