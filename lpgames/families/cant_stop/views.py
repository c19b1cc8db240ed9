"""Tables and a figure for solved Can't Stop."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lpgames.catalog.cant_stop import Position, rolls
from lpgames.families.cant_stop.solve.one_by_one import after_stopping, one_turn
from lpgames.families.cant_stop.solve.play import BestPlay
from lpgames.families.cant_stop.solve.turn_graph import placements, turn_graph

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_LISTED_ANCHORS = 100_000

_MOST_NEWTON_STEPS = 30


def strategy_table(play: BestPlay) -> pd.DataFrame:
    """List every decision of a small game, and those of the first turn in a large one."""
    name = play.game.state_name
    rows = [(s.player + 1, name(s), str(play.best(s)), 1) for s in play.decisions]
    return pd.DataFrame(rows, columns=["player", "state", "action", "probability"])


def values_table(play: BestPlay, count: int) -> pd.DataFrame:
    """List the first player's value at every anchor, or if many at those one turn can reach."""
    game, first = play.game, play.game.anchor(play.start)
    if count <= MOST_LISTED_ANCHORS:
        anchors = list(play.listed_anchors())
    else:
        ends = (game.bank(first._replace(markers=m)) for m in placements(game.remaining(first)))
        anchors = [a for a in dict.fromkeys([first, *ends]) if game.winner(a) is None]
    boards, values = np.array([anchor.banked for anchor in anchors]), np.zeros(len(anchors))
    for mover in range(game.players):
        moving = np.array([anchor.player == mover for anchor in anchors])
        values[moving] = play.anchors.lookup(boards[moving], mover)[:, 0]
    return pd.DataFrame({"state": list(map(game.state_name, anchors)), "value": values})


def opening_table(play: BestPlay) -> pd.DataFrame:
    """Give the best move for each roll, or the value of each action if the player is to choose."""
    game, start = play.game, play.start
    if start.phase != "roll":
        values = play.action_values(start)
        return pd.DataFrame({"action": list(map(str, values)), "value": list(values.values())})
    rows = []
    for dice, _ in rolls(game.sides):
        if (rolled := game.play(start, dice)).moves:
            moved = game.play(rolled, best := play.best(rolled))
            rows.append((str(dice), str(best), play.best(moved), play.value(moved)[start.player]))
    return pd.DataFrame(rows, columns=["roll", "move", "then", "value"])


def column_figure(play: BestPlay) -> "Figure":
    """Draw what a head start in each single column is worth to the player who moves."""
    from matplotlib.ticker import MaxNLocator

    from lpgames.reporting.figures import COLOURS, new_figure

    game, first = play.game, play.game.anchor(play.start)
    figure, (panel,) = new_figure()
    for column, left in zip(game.columns, game.remaining(first), strict=True):
        ahead = (first._replace(markers=((column, steps + 1),)) for steps in range(left))
        anchors = [first, *(Position(game.bank(state).banked, first.player) for state in ahead)]
        if left:
            panel.plot(
                [play.value(anchor)[first.player] for anchor in anchors],
                "o-" if column <= game.sides + 1 else "x--",
                color=COLOURS[min(column - 2, 2 * game.sides - column) % len(COLOURS)],
                markersize=5 if column <= game.sides + 1 else 10,
                label=str(column),
            )
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.set(
        title="What a head start in one column is worth",
        xlabel="Further steps banked",
        ylabel="Turns to finish" if game.minimizes else "Chance of winning",
    )
    figure.legend(title="Column", loc="outside right upper")
    return figure


def newton_steps_figure(play: BestPlay) -> "Figure":
    """Draw Newton's steps at the first anchor of a one-player game, from a guess far too high."""
    from lpgames.reporting.convergence import newton_figure

    game, first = play.game, play.game.anchor(play.start)
    turn = turn_graph(remaining := game.remaining(first))
    boards = np.array(game.heights) - after_stopping(remaining, turn)
    stops = 1 + play.anchors.lookup(boards[:, None, :], 0)[:, 0]
    iterates = [2 * float(play.value(first)[0])]
    for _ in range(_MOST_NEWTON_STEPS):
        image, slope = one_turn(turn, stops, iterates[-1])
        if abs(image - iterates[-1]) < 1e-12:
            break
        iterates.append(iterates[-1] + (image - iterates[-1]) / (1 - slope))
    points = np.union1d(np.linspace(0.8 * iterates[-1], 1.05 * iterates[0], 200), iterates)
    curve = np.array([one_turn(turn, stops, point)[0] for point in points])
    return newton_figure(game.state_name(first), points, curve, np.array(iterates))
