"""Short tables and figures for the first street of a solution."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from lpgames.catalog.betting import BettingGame
from lpgames.catalog.range_game import SEATS, RangeGame
from lpgames.core.claims import Policy
from lpgames.core.display import MOST_ROWS, cell_text
from lpgames.core.numbers import as_fraction
from lpgames.core.proofs import Views
from lpgames.families.poker.views.lines import Lines
from lpgames.families.poker.views.tables import ActingNode, ProfileTables
from lpgames.reporting.hand_grid import action_colours
from lpgames.reporting.hand_page import hand_page

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_SITUATIONS_SHOWN = 4
_VALUE_DIGITS = 6
_MOST_PANELS = 8
_MOST_LABELLED_CARDS = 20
_HATCH = "#555555"


def one_street_views(game: BettingGame, policy: Policy) -> Views:
    """Lay a profile out by card, or for the river by node and class."""
    profile = ProfileTables.of(game, policy)
    if not isinstance(game, RangeGame):
        return Views(
            {"strategy": profile.strategy_frame, "frequencies": profile.frequency_frame},
            {_card_title(game, player): partial(_by_card, profile, player) for player in (0, 1)},
            {"cards": partial(_card_figure, profile)},
            page=partial(card_page, profile),
        )
    overview = {
        "How often each action is taken, in %": partial(_by_node, profile),
        "First action of oop, by class, in %": partial(_by_class, profile),
    }
    return _range_views(profile, Lines(game, policy), overview)


def first_street_views(game: RangeGame, policy: Policy) -> Views:
    """Lay out hold'em as the river is. The overview needs no values, which take a while."""
    lines = Lines(game, policy)
    valued, plain = (
        ProfileTables(game, partial(lines.acting_nodes, valued=valued)) for valued in (True, False)
    )
    title = "How often each action is taken on the first street, in %"
    return _range_views(valued, lines, {title: partial(_by_node, plain)})


def _range_views(
    profile: ProfileTables, lines: Lines, overview: Mapping[str, Callable[[], "pd.DataFrame"]]
) -> Views:
    tables: dict[str, Callable[[], pd.DataFrame]] = {
        "strategy": partial(profile.strategy_frame, by_hand=True),
        "classes": profile.class_frame,
        "frequencies": profile.frequency_frame,
    }
    return Views(tables, overview, lines.figures(), page=lines.page)


def card_page(profile: ProfileTables, line: str = "") -> str:
    """Build the page of one-card poker, from a line on."""
    title = f"One-card poker with {len(profile.game.hand_lists[0].names):,} cards"
    return hand_page(title, profile.hand_nodes(line), ["Values are in chips, net of the ante."])


def _card_title(game: BettingGame, player: int) -> str:
    count = sum(node.player == player for node in game.tree)
    cut = f"; the first {_SITUATIONS_SHOWN} of {count:,}" if count > _SITUATIONS_SHOWN else ""
    return f"Player {player + 1}, by card and situation (in brackets: never reached{cut})"


def _by_card(profile: ProfileTables, player: int) -> "pd.DataFrame":
    """Lay out cards against situations. In a long deck, neighbours that play alike share a row."""
    import pandas as pd

    nodes = [at for at in profile.nodes if at.player == player][:_SITUATIONS_SHOWN]
    names = profile.game.hand_lists[player].names
    edges = _run_edges(nodes) if len(names) > MOST_ROWS else range(len(names) + 1)
    labels = [
        names[a] if b - a == 1 else f"{names[a]} to {names[b - 1]}" for a, b in pairwise(edges)
    ]
    columns = {at.name: [_mix_text(profile, at, card) for card in edges[:-1]] for at in nodes}
    return pd.DataFrame(columns, index=pd.Index(labels, name="card"))


def _run_edges(nodes: list[ActingNode]) -> list[int]:
    looks = np.vstack([[*at.shares.astype(float).round(4), at.reach > 0] for at in nodes])
    return [0, *(np.flatnonzero(np.diff(looks).any(axis=0)) + 1).tolist(), looks.shape[1]]


def _mix_text(profile: ProfileTables, at: ActingNode, hand: int) -> str:
    column = at.shares[:, hand]
    shares = map(as_fraction, column) if profile.exact else column.round(4).tolist()
    text = ", ".join(
        action if share == 1 else f"{action} {cell_text(share)}"
        for action, share in zip(at.node.actions, shares, strict=True)
        if share
    )
    return text if at.reach[hand] else f"({text})"


def _by_node(profile: ProfileTables) -> "pd.DataFrame":
    import pandas as pd

    def taken(at: ActingNode) -> str:
        mix = zip(at.node.actions, 100 * at.frequencies, strict=True)
        return ", ".join(f"{action} {share:.1f}" for action, share in mix if share >= 0.05)

    nodes = profile.in_play_order
    rows = [
        (at.name, SEATS[at.player], f"{100 * at.reach.sum():.1f}", taken(at))
        for at in nodes
        if at.reach.sum() >= 0.0005
    ]
    return pd.DataFrame(rows, columns=["node", "player", "reach", "actions"])


def _by_class(profile: ProfileTables) -> "pd.DataFrame":
    opening = profile.nodes[0]
    totals = profile.class_totals(opening).sort_values("equity", ascending=False, kind="stable")
    percentages = (100 * totals[["equity", *opening.node.actions]]).round(1)
    # Rounding at the scale of the pot turns a solver's 1e-14 into 0.
    decimals = _VALUE_DIGITS - math.floor(math.log10(profile.game.stakes))
    return percentages.assign(**{"value in chips": totals["expected_value"].round(decimals) + 0})


def _card_figure(profile: ProfileTables) -> "Figure":
    from matplotlib.patches import Patch

    from lpgames.reporting.figures import new_figure

    nodes = profile.in_play_order[:_MOST_PANELS]
    rows = -(-len(nodes) // 2)
    figure, axes = new_figure(rows, 2, size=(9, 1 + 2.2 * rows), sharey=True)
    colours = action_colours(action for at in nodes for action in at.node.actions)
    names = profile.game.hand_lists[0].names
    for panel, at in zip(axes, nodes, strict=True):
        edges = np.array(_run_edges([at]))
        bottom = np.zeros(len(edges) - 1)
        for action, shares in zip(at.node.actions, at.shares, strict=True):
            top = bottom + shares[edges[:-1]].astype(float)
            panel.stairs(top, edges + 0.5, baseline=bottom, fill=True, color=colours[action])
            bottom = top
        unreached = at.reach[edges[:-1]] == 0
        panel.stairs(unreached, edges + 0.5, hatch="//", color=_HATCH, linewidth=0)
        where = f"after {at.node.line}" if at.node.line else "opens"
        panel.set(title=f"Player {at.player + 1} {where}", xlim=edges[[0, -1]] + 0.5, ylim=(0, 1))
        if len(names) <= _MOST_LABELLED_CARDS:
            panel.set_xticks(range(1, len(names) + 1), names)
        panel.set_xlabel("Card")
    for panel in axes[::2]:
        panel.set_ylabel("Probability")
    keys = [Patch(color=colour, label=action) for action, colour in colours.items()]
    keys.append(Patch(facecolor="white", edgecolor=_HATCH, hatch="//", label="never reached"))
    figure.legend(handles=keys, loc="outside lower center", ncols=6, frameon=False)
    figure.suptitle(f"One-card poker with {len(names):,} cards")
    return figure
