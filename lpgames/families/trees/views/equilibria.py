"""Tables and JSON for lists of equilibria, correlated strategies and removed strategies."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from lpgames.catalog.table import TableGame
from lpgames.core.claims import Policy
from lpgames.core.display import cell_text, player_text
from lpgames.core.numbers import Number, fraction_text
from lpgames.game import Action

if TYPE_CHECKING:
    import pandas as pd

Joint: TypeAlias = Mapping[tuple[Action, ...], Number]


class Equilibrium(NamedTuple):
    """A mix and a value for each player, in fractions or floats. It may stand for a continuum."""

    mixes: Sequence[Sequence[Number]]
    values: Sequence[Number]
    continuum: bool = False

    @property
    def exact(self) -> bool:
        return not isinstance(self.mixes[0][0], float)


class Removed(NamedTuple):
    """A strategy, the mix that dominates it, and the least that the mix gains."""

    round: int
    player: int
    strategy: str
    mix: dict[str, Fraction]
    margin: Fraction


def mix_text(mix: Mapping[str, Number]) -> str:
    """Write a mix on one line.

    >>> mix_text({"left": Fraction(1, 3), "right": Fraction(2, 3)}), mix_text({"left": 1})
    ('1/3 [left] + 2/3 [right]', '[left]')
    """
    return " + ".join(
        f"[{name}]" if share == 1 else f"{cell_text(share)} [{name}]" for name, share in mix.items()
    )


def as_data(table: TableGame, equilibrium: Equilibrium) -> dict[str, Any]:
    """Give one equilibrium for JSON. Strategies that are never played are left out."""
    mixes, exact = _played(table, equilibrium), equilibrium.exact
    texts = [{name: fraction_text(mix[name]) for name in mix} for mix in mixes]
    return {
        "values": list(map(float, equilibrium.values)),
        "exact": list(map(fraction_text, equilibrium.values)) if exact else None,
        "strategies": [{name: float(mix[name]) for name in mix} for mix in mixes],
        "exact_strategies": texts if exact else None,
        **({"continuum": True} if equilibrium.continuum else {}),
    }


def frame(table: TableGame, found: Sequence[Equilibrium]) -> "pd.DataFrame":
    """List every strategy that is played, in every equilibrium."""
    rows = [
        (
            number,
            player + 1,
            name,
            float(share),
            share if one.exact else None,
            float(one.values[player]),
        )
        for number, one in enumerate(found, 1)
        for player, mix in enumerate(_played(table, one))
        for name, share in mix.items()
    ]
    return _frame(rows, "equilibrium", "player", "strategy", "probability", "exact", "value")


def overview(table: TableGame, found: Sequence[Equilibrium]) -> "pd.DataFrame":
    """Give each equilibrium one row."""
    rows = [
        (number, *equilibrium.values, *map(mix_text, _played(table, equilibrium)))
        for number, equilibrium in enumerate(found, 1)
    ]
    players = range(table.players)
    titles = (f"player {player_text(table.player_names, player)}" for player in players)
    listed = _frame(rows, "no.", *(f"value {player + 1}" for player in players), *titles)
    marks = ["yes" * one.continuum for one in found]
    return listed.assign(continuum=marks) if any(marks) else listed


def _played(table: TableGame, equilibrium: Equilibrium) -> list[dict[str, Number]]:
    return [
        {name: share for name, share in zip(names, mix, strict=True) if share}
        for names, mix in zip(table.labels, equilibrium.mixes, strict=True)
    ]


def lottery_data(joint: Joint) -> list[dict[str, Any]]:
    """Give a correlated strategy for JSON."""
    return [
        {
            "strategies": list(cell),
            "probability": float(chance),
            "exact": fraction_text(chance) if isinstance(chance, Fraction) else None,
        }
        for cell, chance in joint.items()
    ]


def lottery_overview(joint: Joint) -> "pd.DataFrame":
    """List the cells that can be drawn, with their probabilities as they are."""
    players = (f"player_{number}" for number, _ in enumerate(next(iter(joint)), 1))
    return _frame([(*cell, chance) for cell, chance in joint.items()], *players, "probability")


def lottery_frame(joint: Joint) -> "pd.DataFrame":
    """List the cells that can be drawn. Fractions get a further column, ``exact``."""
    cells = lottery_overview(joint)
    given = cells["probability"]
    return cells.astype({"probability": float}).assign(
        **{"exact": given} if given.dtype == object else {}
    )


def removal_data(removal: Removed) -> dict[str, Any]:
    """Give a removal for JSON."""
    return {
        "round": removal.round,
        "player": removal.player,
        "strategy": removal.strategy,
        "dominated_by": {name: fraction_text(share) for name, share in removal.mix.items()},
        "margin": fraction_text(removal.margin),
    }


def removal_frame(removed: Sequence[Removed]) -> "pd.DataFrame":
    """List each removal, with a row for each strategy in the mix that dominates."""
    rows = [
        (number, player, name, rival, share, margin)
        for number, player, name, mix, margin in removed
        for rival, share in mix.items()
    ]
    return _frame(rows, "round", "player", "strategy", "dominated_by", "weight", "margin")


def removal_overview(removed: Sequence[Removed]) -> "pd.DataFrame":
    """Give each removal one row."""
    rows = [(*removal[:3], mix_text(removal.mix), removal.margin) for removal in removed]
    return _frame(rows, "round", "player", "strategy", "dominated by", "margin")


def survivor_overview(policy: Policy) -> "pd.DataFrame":
    """List the strategies of a profile in a table, played or not."""
    rows = [
        (player, name, share)
        for player, strategy in enumerate(policy, 1)
        for name, share in strategy[()].items()
    ]
    return _frame(rows, "player", "strategy", "probability")


def _frame(rows: Sequence[tuple[Any, ...]], *columns: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=list(columns))
