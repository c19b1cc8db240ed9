"""Figures for a game of rules that a tree does not suit: a one-shot game, or a large one."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from lpgames.core.claims import Policy
from lpgames.core.rules import Rules
from lpgames.families.trees.model.names import player_title
from lpgames.families.trees.solve.normal_form import named_table
from lpgames.families.trees.views.heat_map import payoff_heat_map, shortened
from lpgames.game import Game
from lpgames.reporting.figures import COLOURS, literal, new_figure
from lpgames.reporting.hand_grid import action_colours

MOST_LINES = 48
MOST_HOLDINGS = 8

_OTHER = "#999999"


def table_figure(game: Game, policy: Policy) -> Figure:
    """Draw a game in which two players move once, at the same time."""
    turn: Any = game.turn(start := game.start())
    mixes = [
        [strategy[start].get(action, 0) for action in actions]
        for strategy, actions in zip(policy, turn.actions, strict=True)
    ]
    return payoff_heat_map(named_table(game), mixes, sign=Rules(game).sign)


def strategy_figure(game: Game, strategies: pd.DataFrame) -> Figure:
    """Draw a bar for each information set that play reaches, divided among its actions.

    Sets that are named ``holding:history`` get a column for each holding. Past `MOST_LINES` lines
    a player, the likeliest are drawn.
    """
    reached = strategies[strategies["reach"] > 0].astype({"probability": float})
    played = reached[reached["probability"] > 0]
    usage = (played["reach"] * played["probability"]).groupby(played["action"], sort=False).sum()
    named = [action for action in usage.index if action in usage.nlargest(len(COLOURS) - 1).index]
    is_betting = {"fold", "call"} <= set(strategies["action"])
    colours = action_colours(named) if is_betting else dict(zip(named, COLOURS, strict=False))
    players = [rows for _, rows in played.groupby("player")] or [played]
    lines = min(max(len(_placed(rows)[1]) for rows in players), MOST_LINES)
    figure, panels = new_figure(1, len(players), size=(5.5 * len(players), 1.8 + 0.22 * lines))
    for panel, rows in zip(panels, players, strict=True):
        _draw_player(game, panel, rows, colours, lines)
    keys = [Patch(color=colour, label=literal(shortened(a, 16))) for a, colour in colours.items()]
    keys += [Patch(color=_OTHER, label="other")] * (len(usage) > len(colours))
    figure.legend(handles=keys, loc="outside lower center", ncols=8, frameon=False)
    figure.suptitle("How often each action is taken. A gap is never reached.", fontsize=11)
    return figure


def _placed(rows: pd.DataFrame) -> tuple[dict[str, tuple[str, str]], Counter[str]]:
    """Give each information set its holding and its line, and each line its reach."""
    reaches = dict(zip(rows["infoset"], rows["reach"], strict=True))
    places = {name: name.partition(":")[::2] for name in reaches}
    holdings = {holding for holding, _ in places.values()}
    if len(holdings) > MOST_HOLDINGS or len(holdings) == len(places):
        places = {name: ("", name) for name in reaches}
    lines: Counter[str] = Counter()
    for name, (_, line) in places.items():
        lines[line] += reaches[name]
    return places, lines


def _draw_player(
    game: Game, panel: Any, rows: pd.DataFrame, colours: dict[str, str], room: int
) -> None:
    places, reaches = _placed(rows)
    likeliest = dict(reaches.most_common(MOST_LINES))
    lines = sorted(likeliest, key=lambda line: (line.count(":"), line.rpartition(":")[0], line))
    holdings = list(dict.fromkeys(holding for holding, _ in places.values()))
    filled: dict[str, float] = defaultdict(float)
    bars = []
    for name, action, share in rows[["infoset", "action", "probability"]].itertuples(index=False):
        if (line := places[name][1]) in likeliest:
            left = holdings.index(places[name][0]) + 0.94 * filled[name]
            bars.append((lines.index(line), 0.94 * share, left, colours.get(action, _OTHER)))
            filled[name] += share
    if bars:
        heights, widths, lefts, inks = zip(*bars, strict=True)
        panel.barh(heights, widths, left=lefts, color=inks)
        cut = f" (the likeliest {len(lines)} of {len(reaches):,})" * (len(lines) < len(reaches))
        panel.set_title(
            literal(shortened(player_title(game, rows["player"].iloc[0] - 1), 30)) + cut
        )
    panel.set_yticks(
        range(len(lines)), [literal(shortened(n or "start", 40)) for n in lines], size=8
    )
    panel.set_xticks(np.arange(len(holdings)) + 0.47, [literal(shortened(h, 10)) for h in holdings])
    panel.set(xlim=(0, max(len(holdings), 1)), ylim=(room - 0.4, -0.6))
    panel.tick_params(length=0, labeltop=True)
    panel.spines[:].set_visible(False)
