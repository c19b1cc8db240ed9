"""The first street of a hold'em solution, as tables."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lpgames.catalog.betting import infoset_name
from lpgames.catalog.range_game import SEATS, RangeGame
from lpgames.core.claims import Policy
from lpgames.core.proofs import Views
from lpgames.families.poker.verify.explorer import LineView
from lpgames.families.poker.views.lines import Lines

if TYPE_CHECKING:
    import pandas as pd


def views(game: RangeGame, policy: Policy) -> Views:
    """Lay the first street out by hand and by node."""
    lines = Lines(game, policy)
    street = _FirstStreet(lines)
    return Views(
        {"strategy": street.strategy, "frequencies": street.frequencies},
        {"How often each action is taken on the first street, in %": street.overview},
        lines.figures(),
        page=lines.page,
    )


class _FirstStreet:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    @cached_property
    def _nodes(self) -> list[tuple[int, LineView]]:
        return [(view.player or 0, view) for view in self._lines.street()]

    def strategy(self) -> "pd.DataFrame":
        import pandas as pd

        frames = []
        for player, view in self._nodes:
            count = len(view.actions)
            columns = {
                "player": player + 1,
                "infoset": np.repeat(
                    [infoset_name(hand, view.node) for hand in view.hands[player]], count
                ),
                "action": np.tile(view.actions, len(view.hands[player])),
                "probability": view.probabilities.T.ravel(),
                "reach": view.reach[player].repeat(count),
                "expected_value": view.action_values.T.ravel(),
                "equity": view.equity[player].repeat(count),
            }
            frames.append(pd.DataFrame(columns))
        return pd.concat(frames, ignore_index=True)

    def frequencies(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [
            (view.line or "start", player + 1, view.reach[player].sum(), action, share)
            for player, view in self._nodes
            for action, share in zip(view.actions, view.frequencies, strict=True)
        ]
        return pd.DataFrame(rows, columns=["node", "player", "reach", "action", "frequency"])

    def overview(self) -> "pd.DataFrame":
        import pandas as pd

        rows = []
        for player, view in self._nodes:
            shares = zip(view.actions, 100 * view.frequencies, strict=True)
            actions = ", ".join(
                f"{action} {share:.1f}" for action, share in shares if share >= 0.05
            )
            if (reach := 100 * view.reach[player].sum()) >= 0.05:
                rows.append((view.line or "start", SEATS[player], f"{reach:.1f}", actions))
        return pd.DataFrame(rows, columns=["node", "player", "reach", "actions"])
