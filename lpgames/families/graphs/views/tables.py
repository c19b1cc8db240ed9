"""Tables for the solution of a state graph."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from lpgames.core.arrays import Array
from lpgames.core.display import cell_text, excerpt_of
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.progress import task
from lpgames.core.rules import state_name
from lpgames.families.graphs.model.graph_policy import GraphStrategy
from lpgames.families.graphs.model.state_graph import SIMULTANEOUS
from lpgames.game import Game, State

if TYPE_CHECKING:
    import pandas as pd

_OPENING_STATES = 10


def strategy_frame(policy: Sequence[GraphStrategy], occupancies: Array | None) -> "pd.DataFrame":
    """List each action that is played, with its occupancy if a linear program gave one."""
    import pandas as pd

    rows = []
    with task("Listing the strategy", total=sum(map(len, policy))) as advance:
        for strategy in policy:
            for number, place in enumerate(strategy.places.tolist(), 1):
                name, pairs = strategy.name(place), zip(*strategy.at(place), strict=True)
                rows += [(strategy.player + 1, name, str(action), p) for action, p in pairs if p]
                if not number % 4096:
                    advance(4096)
    frame = pd.DataFrame(rows, columns=["player", "state", "action", "probability"])
    graph, profile = policy[0].graph, policy[0].profile
    if occupancies is not None:
        frame["occupancy"] = occupancies[(profile > 0) & (graph.owners == 0)[graph.process.sources]]
    if profile.dtype == object:
        frame["exact"] = frame["probability"].map(as_fraction)
    return frame.astype({"probability": float})


def values_frame(game: Game, values: Mapping[State, Number]) -> "pd.DataFrame":
    """List the first player's value at each state where it is certified."""
    import pandas as pd

    names = [state_name(game, state) for state in values]
    frame = pd.DataFrame({"state": names, "value": np.asarray(values) + 0.0})
    if isinstance(next(iter(values.values())), Fraction):
        frame["exact"] = pd.Series(list(values.values()), dtype=object)
    return frame.dropna().reset_index(drop=True)


def opening_frame(policy: Sequence[GraphStrategy], values: Array) -> "pd.DataFrame":
    """Show the first states of optimal play at which there is a choice."""
    import pandas as pd

    graph, profile = policy[0].graph, policy[0].profile
    chain = graph.process.mixing(profile.astype(np.float64))
    order = breadth_first_order(chain.transitions, graph.start, return_predecessors=False)
    number: Any = as_fraction if profile.dtype == object else float
    has_choice = np.diff(graph.offsets) > 1
    shown = order[has_choice[order]][:_OPENING_STATES].tolist()
    rows = [
        (
            strategy.name(place),
            strategy.player + 1,
            _play(*strategy.at(place), number),
            number(values[place]),
        )
        for place in shown
        for strategy in policy
        if graph.owners[place] in (strategy.player, SIMULTANEOUS)
    ]
    value = "value" if len(policy) == 1 else "value for player 1"
    frame = pd.DataFrame(rows, columns=["state", "player", "play", value])
    frame = frame.drop(columns="player") if len(policy) == 1 else frame
    return excerpt_of(frame, len(shown), int(has_choice.sum()), "states with a choice")


def _play(actions: Sequence[Any], shares: list[Any], number: Any) -> str:
    played = {str(a): number(p) for a, p in zip(actions, shares, strict=True) if p > 1e-12}
    if len(played) == 1:
        return next(iter(played))
    return ", ".join(f"{action} {cell_text(share)}" for action, share in played.items())
