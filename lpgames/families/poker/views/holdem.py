"""The first street of a hold'em solution, as tables."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lpgames.catalog.betting import infoset_name
from lpgames.catalog.range_game import SEATS, RangeGame
from lpgames.core.claims import Policy
from lpgames.core.proofs import Views
from lpgames.families.poker.verify.explorer import Explorer, LineView

if TYPE_CHECKING:
    import pandas as pd


def views(game: RangeGame, policy: Policy) -> Views:
    """Lay the first street out by hand and by node."""
    street = _FirstStreet(game, policy)
    return Views(
        {"strategy": street.strategy, "frequencies": street.frequencies},
        {"How often each action is taken on the first street, in %": street.overview},
    )


class _FirstStreet:
    def __init__(self, game: RangeGame, policy: Policy) -> None:
        self._game, self._policy = game, policy

    @cached_property
    def _nodes(self) -> list[tuple[int, LineView]]:
        explorer = Explorer(self._game, self._policy)
        opening = (node for node in self._game.tree if not node.street)
        return [
            (node.player, explorer.at(node.line)) for node in opening if node.player is not None
        ]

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
