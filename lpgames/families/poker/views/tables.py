"""What each hand does and earns at each node of a betting game, as tables."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lpgames.catalog.betting import BettingGame, Node, amount_text, infoset_name
from lpgames.catalog.cards import CLASSES, class_of
from lpgames.core.arrays import Array, Floats
from lpgames.core.claims import Policy
from lpgames.core.numbers import as_fraction
from lpgames.families.poker.model.hand_strategies import below, own_nodes, read_moves
from lpgames.families.poker.verify.best_responses import (
    Matchups,
    counterfactual_values,
    reach_weights,
)
from lpgames.reporting.hand_nodes import HandNode, ratio

if TYPE_CHECKING:
    import pandas as pd


class Spot(NamedTuple):
    """One node, for the hands of the player who acts there. Arrays of two axes go by action.

    The figures are those of `HandNode`, where `worth` is called `values`.
    """

    player: int
    node: Node
    shares: Array
    arriving: Floats
    reach: Floats
    equity: Floats
    worth: Floats

    @property
    def name(self) -> str:
        return self.node.line or "start"

    @property
    def frequencies(self) -> Floats:
        """How often each action is taken, over the hands that arrive. NaN if none does."""
        return ratio(self.shares.astype(float) @ self.reach, self.reach.sum())


class ProfileTables:
    """A profile, with the figures that its tables and plots share.

    >>> from lpgames.catalog import OneCardPoker
    >>> first = {"K": "check", "A": "bet", "K:check/bet": "fold", "A:check/bet": "call"}
    >>> second = {"K:check": "check", "A:check": "bet", "K:bet": "fold", "A:bet": "call"}
    >>> policy = [{at: {move: 1} for at, move in pure.items()} for pure in (first, second)]
    >>> ProfileTables(OneCardPoker(cards=2), policy).frequency_frame().head(2)
       player   node action  reach  frequency
    0       1  start  check    1.0        0.5
    1       1  start    bet    1.0        0.5
    """

    def __init__(self, game: BettingGame, policy: Policy) -> None:
        self.game, self._policy = game, policy

    @cached_property
    def exact(self) -> bool:
        return isinstance(next(iter(next(iter(self._policy[0].values())).values())), Fraction)

    @cached_property
    def spots(self) -> list[Spot]:
        """Player 1's nodes, and then player 2's."""
        given = read_moves(self.game, dict(enumerate(self._policy)), (0, 1), exact=self.exact)[0]
        moves = {player: array.astype(float) for player, array in given.items()}
        deals = Matchups(self.game, exact=False)
        reaches = [reach_weights(self.game, deals, player, moves[player]) for player in (0, 1)]
        spots = []
        for player in (0, 1):
            worth = counterfactual_values(self.game, deals, player, moves)[0]
            nodes = own_nodes(self.game, player)
            arriving = reaches[1 - player][[position for position, _ in nodes]]
            meets, leads = deals.facing(player, arriving), deals.lead(player, arriving)
            for (position, node), met, lead in zip(nodes, meets, leads, strict=True):
                reach = ratio(reaches[player][position] * met, deals.total)
                figures = reach, (1 + ratio(lead, met)) / 2, ratio(worth[below(node)], met)
                brought = ratio(reaches[player][position], reaches[player][0].max())
                spots.append(Spot(player, node, given[player][below(node)], brought, *figures))
        return spots

    def hand_nodes(self, line: str = "") -> list[HandNode]:
        """List the decisions from a line on, that one first."""
        return [
            HandNode(
                line=spot.node.line,
                player=f"Player {spot.player + 1}",
                hands=self.game.hand_lists[spot.player].names,
                actions=spot.node.actions,
                probabilities=spot.shares.astype(float),
                arriving=spot.arriving,
                reach=spot.reach,
                values=spot.worth,
                equity=spot.equity,
                note=f"pot {amount_text(self.game.stakes + sum(spot.node.wagers))}",
            )
            for spot in sorted(self.spots, key=lambda spot: spot.node.children)
            if not line or f"{spot.node.line}/".startswith(f"{line}/")
        ]

    def strategy_frame(self, *, by_hand: bool = False) -> "pd.DataFrame":
        """List each action by player, hand and node. `by_hand` adds hand, node and equity."""
        import pandas as pd

        parts = [pd.DataFrame(self._strategy_columns(player, by_hand)) for player in (0, 1)]
        return pd.concat(parts, ignore_index=True)

    def _strategy_columns(self, player: int, by_hand: bool) -> dict[str, object]:
        spots = [spot for spot in self.spots if spot.player == player]
        hands = np.array(self.game.hand_lists[player].names, dtype=object)

        def column(figure: Callable[[Spot], Any]) -> Array:
            """Spread each node's figure over its actions and hands, and list it hand by hand."""
            return np.vstack([np.broadcast_to(figure(s), s.shares.shape) for s in spots]).T.ravel()

        shares, reach = column(lambda spot: spot.shares), column(lambda spot: spot.reach)
        columns: dict[str, object] = {
            "player": player + 1,
            "infoset": column(lambda spot: hands + infoset_name("", spot.node)),
            "action": column(lambda spot: np.array(spot.node.actions, dtype=object)[:, None]),
            "probability": shares.astype(float),
            "reach": reach,
            "expected_value": column(lambda spot: spot.worth),
            "reached": reach > 0,
        }
        if by_hand:
            columns["hand"] = column(lambda spot: hands)
            columns["node"] = column(lambda spot: np.array(spot.name, dtype=object))
            columns["equity"] = column(lambda spot: spot.equity)
        return columns | ({"exact": list(map(as_fraction, shares))} if self.exact else {})

    def frequency_frame(self) -> "pd.DataFrame":
        """Say how often play arrives at each node, and how often each action is taken there."""
        import pandas as pd

        rows = [
            (spot.player + 1, spot.name, action, spot.reach.sum(), frequency)
            for spot in self.spots
            for action, frequency in zip(spot.node.actions, spot.frequencies, strict=True)
        ]
        return pd.DataFrame(rows, columns=["player", "node", "action", "reach", "frequency"])

    def class_totals(self, spot: Spot) -> "pd.DataFrame":
        """Average a node's combinations within each hold'em class that arrives, by their reach."""
        import pandas as pd

        shares = spot.shares.astype(float)
        figures = {
            "equity": spot.equity,
            "expected_value": (shares * spot.worth).sum(axis=0),
            **dict(zip(spot.node.actions, shares, strict=True)),
        }
        classes = self._classes[spot.player]

        def totals(figure: Array) -> Floats:
            return np.bincount(classes, np.nan_to_num(figure), len(CLASSES)).astype(float)

        reach = totals(spot.reach)
        means = {name: ratio(totals(spot.reach * row), reach) for name, row in figures.items()}
        counts = totals(spot.reach > 0).astype(int)
        columns = {"combinations": counts, "reach": reach, **means}
        return pd.DataFrame(columns, index=pd.Index(CLASSES, name="class"))[reach > 0]

    @cached_property
    def _classes(self) -> list[list[int]]:
        places = {name: place for place, name in enumerate(CLASSES)}
        return [[places[class_of(hand)] for hand in held.cards] for held in self.game.hand_lists]

    def class_frame(self) -> "pd.DataFrame":
        """List `class_totals` for every node, with a row for each action."""
        import pandas as pd

        parts = []
        for spot in self.spots:
            totals = self.class_totals(spot).reset_index()
            totals.insert(0, "node", spot.name)
            totals.insert(0, "player", spot.player + 1)
            kept = [column for column in totals if column not in spot.node.actions]
            long = totals.melt(kept, var_name="action", value_name="frequency", ignore_index=False)
            parts.append(long.sort_index(kind="stable"))
        return pd.concat(parts, ignore_index=True)
