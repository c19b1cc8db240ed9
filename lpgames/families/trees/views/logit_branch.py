"""The principal branch of logit equilibria, as a table and as a figure."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.families.trees.model.names import infoset_title, player_title
from lpgames.families.trees.solve.agent_form import Agent
from lpgames.game import Game

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_MOST_PANELS = 12
_MOST_LINES = 8


def branch_frame(agents: Sequence[Agent], points: Floats) -> "pd.DataFrame":
    """List each action's probability at each point. A point ends with its rationality."""
    import pandas as pd

    moves = [(at.player + 1, at.name, str(action)) for at in agents for action in at.actions]
    rows = [
        (point[-1], *move, share)
        for point in points.tolist()
        for move, share in zip(moves, point, strict=False)
    ]
    return pd.DataFrame(rows, columns=["rationality", "player", "infoset", "action", "probability"])


def branch_figure(
    game: Game, agents: Sequence[Agent], points: Floats, marked: Floats, counts: Floats | None
) -> "Figure":
    """Draw the first information sets, each in a panel. Dots show the observed frequencies."""
    from lpgames.families.trees.views.heat_map import shortened
    from lpgames.reporting.figures import literal, new_figure

    firsts = np.cumsum([0, *(len(agent.actions) for agent in agents)])
    shown = [(first, at) for first, at in zip(firsts, agents, strict=False) if len(at.actions) > 1]
    count = max(1, min(len(shown), _MOST_PANELS))
    columns = min(count, 3)
    rows = -(-count // columns)
    figure, panels = new_figure(rows, columns, size=(4.2 * columns, 3.2 * rows), sharey=True)
    for panel, (first, agent) in zip(
        panels, sorted(shown[:count], key=lambda one: one[1].player), strict=False
    ):
        span = slice(first, first + len(agent.actions))
        named = np.argsort(-points[:, span].max(axis=0), kind="stable")[:_MOST_LINES]
        for place, action in enumerate(agent.actions):
            style = (
                {"label": literal(shortened(f" {action}"))}
                if place in named
                else {"color": "#BBBBBB"}
            )
            (line,) = panel.plot(points[:, -1], points[:, first + place], **style)
            if counts is not None and (total := counts[span].sum()):
                panel.plot(marked[-1], counts[first + place] / total, "o", color=line.get_color())
        panel.axvline(marked[-1], color="#777777", ls="--", lw=1)
        where = f" at {infoset_title(game, *agent[:3])}" * (
            len(agents) > len({at.player for at in agents})
        )
        title = literal(shortened(player_title(game, agent.player) + where, 40))
        panel.set(title=title, xlabel="Rationality", ylim=(-0.02, 1.02))
        panel.legend(frameon=False, fontsize=8)
    for panel in panels[count:]:
        panel.set_axis_off()
    panels[0].set_ylabel("Probability")
    cut = f" (the first {count} of {len(shown)} information sets)" * (len(shown) > count)
    dots = "; dots are the observed frequencies" * (counts is not None)
    figure.suptitle(f"Logit equilibria{cut}, dashed at {marked[-1]:.4g}{dots}", fontsize=10)
    return figure
