"""An answer that someone puts forward: strategies, values or both."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from lpgames.core.numbers import Number
from lpgames.game import Action

Strategy: TypeAlias = Mapping[Any, Mapping[Action, Number]]
"""One player's probabilities by situation and action. Names may stand for both."""

Policy: TypeAlias = Sequence[Strategy]
"""One strategy a player."""

ONLY_SITUATION = ""
"""Stands for the situation of a player who has just one, as in a payoff table."""


@dataclass(frozen=True)
class Claim:
    """An answer that someone put forward, not yet judged.

    Attributes
    ----------
    strategies
        By player index. A player may be missing.
    values
        The first player's value by state, or by its name.
    joint
        A correlated strategy: a probability for each tuple of pure strategies.
    problems
        Faults met while reading it, such as an action that is listed twice.
    notes
        What was passed over while reading it, such as a column.
    value
        The first player's value at the start.
    player
        The player whose strategy it is, if it says by its kind that it is theirs alone.
    """

    strategies: Mapping[int, Strategy] = field(default_factory=dict)
    values: Mapping[Hashable, Number] | None = None
    joint: Mapping[tuple[Action, ...], Number] | None = None
    problems: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    value: float | None = None
    player: int | None = None
