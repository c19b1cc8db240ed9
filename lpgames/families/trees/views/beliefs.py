"""A sequential equilibrium's beliefs, at the information sets that have more than one node."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from lpgames.core.numbers import Number, as_fraction, fraction_text
from lpgames.families.trees.verify.credibility import Play, Trembles

if TYPE_CHECKING:
    import pandas as pd


class BeliefRow(NamedTuple):
    """One node, named by the moves that lead to it. `titles` name its player and its set."""

    player: int
    infoset: str
    node: str
    belief: Number
    titles: tuple[str, str]


def listed(play: Play, trembles: Trembles, *, exact: bool) -> list[BeliefRow]:
    """List the beliefs that the trembles give, player by player."""
    number = as_fraction if exact else float
    rows = [
        BeliefRow(
            at.player + 1, at.name, play.history(node), number(belief.get(node, 0)), play.where(at)
        )
        for (at, nodes), belief in zip(play.choices, play.beliefs(trembles), strict=True)
        for node in nodes
        if len(nodes) > 1
    ]
    return sorted(rows, key=lambda row: row.player)


def as_data(rows: Sequence[BeliefRow]) -> list[dict[str, Any]]:
    """Give the beliefs for JSON."""
    return [
        {"player": player, "infoset": infoset, "node": node, "belief": float(belief)}
        | ({"exact": fraction_text(belief)} if isinstance(belief, Fraction) else {})
        for player, infoset, node, belief, _ in rows
    ]


def frame(rows: Sequence[BeliefRow]) -> "pd.DataFrame":
    """List every node."""
    import pandas as pd

    return pd.DataFrame(as_data(rows), columns=None if rows else list(BeliefRow._fields[:4]))


def overview(rows: Sequence[BeliefRow]) -> "pd.DataFrame":
    """List the nodes that are believed possible."""
    import pandas as pd

    held = [
        (row.titles[0].removeprefix("Player "), row.titles[1], *row[2:4])
        for row in rows
        if row.belief
    ]
    return pd.DataFrame(held, columns=["player", "information set", "node", "belief"])
