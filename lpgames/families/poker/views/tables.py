"""What each hand does and earns at each node of a betting game, as tables."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property, partial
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


class ActingNode(NamedTuple):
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


def one_street_nodes(game: BettingGame, policy: Policy) -> list[ActingNode]:
    """Value every decision of a game of one street. Probabilities that are fractions stay so."""
    exact = isinstance(next(iter(next(iter(policy[0].values())).values())), Fraction)
    given = read_moves(game, dict(enumerate(policy)), (0, 1), exact=exact)[0]
    moves = {player: array.astype(float) for player, array in given.items()}
    deals = Matchups(game, exact=False)
    reaches = [reach_weights(game, deals, player, moves[player]) for player in (0, 1)]
    found = []
    for player in (0, 1):
        worth = counterfactual_values(game, deals, player, moves)[0]
        nodes = own_nodes(game, player)
        arriving = reaches[1 - player][[position for position, _ in nodes]]
        meets, leads = deals.facing(player, arriving), deals.lead(player, arriving)
        for (position, node), met, lead in zip(nodes, meets, leads, strict=True):
            reach = ratio(reaches[player][position] * met, deals.total)
            figures = reach, (1 + ratio(lead, met)) / 2, ratio(worth[below(node)], met)
            brought = ratio(reaches[player][position], reaches[player][0].max())
            found.append(ActingNode(player, node, given[player][below(node)], brought, *figures))
    return found


class ProfileTables:
    """The decisions of a street, which are valued when they are first needed.

    >>> from lpgames.catalog import OneCardPoker
    >>> first = {"K": "check", "A": "bet", "K:check/bet": "fold", "A:check/bet": "call"}
    >>> second = {"K:check": "check", "A:check": "bet", "K:bet": "fold", "A:bet": "call"}
    >>> policy = [{at: {move: 1} for at, move in pure.items()} for pure in (first, second)]
    >>> ProfileTables.of(OneCardPoker(cards=2), policy).frequency_frame().head(2)
       player   node action  reach  frequency
    0       1  start  check    1.0        0.5
    1       1  start    bet    1.0        0.5
    """

    def __init__(self, game: BettingGame, nodes: Callable[[], Iterable[ActingNode]]) -> None:
        self.game, self._nodes = game, nodes

    @classmethod
    def of(cls, game: BettingGame, policy: Policy) -> "ProfileTables":
        """Take the profile of a game of one street."""
        return cls(game, partial(one_street_nodes, game, policy))

    @cached_property
    def nodes(self) -> list[ActingNode]:
        """Player 1's, and then player 2's."""
        return sorted(self._nodes(), key=lambda acting: acting.player)

    @property
    def in_play_order(self) -> list[ActingNode]:
        return sorted(self.nodes, key=lambda acting: acting.node.children)

    @property
    def exact(self) -> bool:
        return bool(self.nodes[0].shares.dtype == object)

    def hand_nodes(self, line: str = "") -> list[HandNode]:
        """List the decisions from a line on, that one first."""
        return [
            HandNode(
                line=at.node.line,
                player=f"Player {at.player + 1}",
                hands=self.game.hand_lists[at.player].names,
                actions=at.node.actions,
                probabilities=at.shares.astype(float),
                arriving=at.arriving,
                reach=at.reach,
                values=at.worth,
                equity=at.equity,
                note=f"pot {amount_text(self.game.stakes + sum(at.node.wagers))}",
            )
            for at in self.in_play_order
            if not line or f"{at.node.line}/".startswith(f"{line}/")
        ]

    def strategy_frame(self, *, by_hand: bool = False) -> "pd.DataFrame":
        """List each action by player, hand and node. `by_hand` adds hand, node and equity."""
        import pandas as pd

        parts = [pd.DataFrame(self._strategy_columns(player, by_hand)) for player in (0, 1)]
        return pd.concat(parts, ignore_index=True)

    def _strategy_columns(self, player: int, by_hand: bool) -> dict[str, object]:
        nodes = [at for at in self.nodes if at.player == player]
        hands = np.array(self.game.hand_lists[player].names, dtype=object)

        def column(figure: Callable[[ActingNode], Any]) -> Array:
            """Spread each node's figure over its actions and hands, and list it hand by hand."""
            return np.vstack([np.broadcast_to(figure(s), s.shares.shape) for s in nodes]).T.ravel()

        shares, reach = column(lambda at: at.shares), column(lambda at: at.reach)
        columns: dict[str, object] = {
            "player": player + 1,
            "infoset": column(lambda at: hands + infoset_name("", at.node)),
            "action": column(lambda at: np.array(at.node.actions, dtype=object)[:, None]),
            "probability": shares.astype(float),
            "reach": reach,
            "expected_value": column(lambda at: at.worth),
            "reached": reach > 0,
        }
        if by_hand:
            columns["hand"] = column(lambda at: hands)
            columns["node"] = column(lambda at: np.array(at.name, dtype=object))
            columns["equity"] = column(lambda at: at.equity)
        return columns | ({"exact": list(map(as_fraction, shares))} if self.exact else {})

    def frequency_frame(self) -> "pd.DataFrame":
        """Say how often play arrives at each node, and how often each action is taken there."""
        import pandas as pd

        rows = [
            (at.player + 1, at.name, action, at.reach.sum(), frequency)
            for at in self.nodes
            for action, frequency in zip(at.node.actions, at.frequencies, strict=True)
        ]
        return pd.DataFrame(rows, columns=["player", "node", "action", "reach", "frequency"])

    def class_totals(self, at: ActingNode) -> "pd.DataFrame":
        """Average a node's combinations within each hold'em class that arrives, by their reach."""
        import pandas as pd

        shares = at.shares.astype(float)
        figures = {
            "equity": at.equity,
            "expected_value": (shares * at.worth).sum(axis=0),
            **dict(zip(at.node.actions, shares, strict=True)),
        }
        classes = self._classes[at.player]

        def totals(figure: Array) -> Floats:
            return np.bincount(classes, np.nan_to_num(figure), len(CLASSES)).astype(float)

        reach = totals(at.reach)
        means = {name: ratio(totals(at.reach * row), reach) for name, row in figures.items()}
        counts = totals(at.reach > 0).astype(int)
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
        for at in self.nodes:
            totals = self.class_totals(at).reset_index()
            totals.insert(0, "node", at.name)
            totals.insert(0, "player", at.player + 1)
            kept = [column for column in totals if column not in at.node.actions]
            long = totals.melt(kept, var_name="action", value_name="frequency", ignore_index=False)
            parts.append(long.sort_index(kind="stable"))
        return pd.concat(parts, ignore_index=True)
