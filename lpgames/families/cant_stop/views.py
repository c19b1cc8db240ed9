"""Tables and figures for solved Can't Stop."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from lpgames.catalog.cant_stop_moves import Position, rolls
from lpgames.core.proofs import Views
from lpgames.families.cant_stop.solve.one_by_one import one_turn
from lpgames.families.cant_stop.solve.play import BestPlay
from lpgames.families.cant_stop.solve.turn_graph import placements, turn_graph
from lpgames.families.cant_stop.solve.turns import sweep_turn

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_LISTED_ANCHORS = 100_000

_MOST_NEWTON_STEPS = 30
_MOST_SWEEPS = 1000
_SETTLED = 1e-12


def views_of(play: BestPlay, anchors: int) -> Views:
    """Name the tables and figures of a solution with so many unfinished anchors."""
    alone = {"newton": partial(newton_steps_figure, play)} if play.game.players == 1 else {}
    return Views(
        {"strategy": partial(strategy_table, play), "values": partial(values_table, play, anchors)},
        {"Best play from here": partial(opening_table, play)},
        {
            "columns": partial(column_figure, play),
            **alone,
            "convergence": partial(residuals_figure, play),
        },
    )


def strategy_table(play: BestPlay) -> "pd.DataFrame":
    """List every decision of a small game, and those of the first turn in a large one."""
    import pandas as pd

    name = play.game.state_name
    rows = [(s.player + 1, name(s), str(play.best(s)), 1) for s in play.decisions]
    return pd.DataFrame(rows, columns=["player", "state", "action", "probability"])


def values_table(play: BestPlay, count: int) -> "pd.DataFrame":
    """List the first player's value at every anchor, or if many at those one turn can reach."""
    import pandas as pd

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


def opening_table(play: BestPlay) -> "pd.DataFrame":
    """Give the best move for each roll, or the value of each action if the player is to choose."""
    import pandas as pd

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
    turn = turn_graph(game.remaining(first))
    stops = play.anchors.stops(first, turn)[:, 0]
    iterates = [2 * float(play.value(first)[0])]
    for _ in range(_MOST_NEWTON_STEPS):
        image, slope = one_turn(turn, stops, iterates[-1])
        if abs(image - iterates[-1]) < _SETTLED:
            break
        iterates.append(iterates[-1] + (image - iterates[-1]) / (1 - slope))
    points = np.union1d(np.linspace(0.8 * iterates[-1], 1.05 * iterates[0], 200), iterates)
    curve = np.array([one_turn(turn, stops, point)[0] for point in points])
    return newton_figure(game.state_name(first), points, curve, np.array(iterates))


def residuals_figure(play: BestPlay) -> "Figure":
    """Draw how fast each method settles the first board, given the values of all later ones."""
    from lpgames.reporting.convergence import convergence_figure

    methods = {name: _residuals(play, name) for name in ("newton", "value-iteration")}
    return convergence_figure({"Convergence on the first board": methods})


def _residuals(play: BestPlay, method: str) -> list[float]:
    players, cost = play.game.players, int(play.game.minimizes)
    anchors = [Position(play.start.banked, mover) for mover in range(players)]
    turns = [turn_graph(play.game.remaining(anchor)) for anchor in anchors]
    stops = [(1 - 2 * cost) * play.anchors.stops(a, turns[a.player]) for a in anchors]
    # Payoffs by mover and player, from a guess so poor that every player banks.
    values = np.full((players, players), -2.0 * cost * play.value(anchors[0])[0])
    residuals: list[float] = []
    while len(residuals) < _MOST_SWEEPS and min(residuals, default=1) > _SETTLED:
        swept = [np.zeros((len(payoffs), players + 1)) for payoffs in stops]
        for mover, worth in enumerate(swept):
            stops[mover][0] = values[(mover + 1) % players] - cost
            sweep_turn(turns[mover], 0, stops[mover], mover, worth, np.zeros(players + 1))
        images = np.array([worth[0] for worth in swept])
        step, slope = images[:, :-1] - values, np.roll(np.diag(images[:, -1]), 1, axis=1)
        residuals.append(float(abs(step).max()))
        values += np.linalg.lstsq(np.eye(players) - slope, step)[0] if method == "newton" else step
    return residuals
