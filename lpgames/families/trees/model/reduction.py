"""A record of iterated dominance, with what proves each removal and each survival."""

from typing import NamedTuple, TypeAlias

from lpgames.core.exact import Rational

Belief: TypeAlias = dict[tuple[int, ...], Rational]
"""A probability for each tuple of the other players' strategies."""


class Removal(NamedTuple):
    """A strategy, and the mix of the same player's strategies that dominates it."""

    round: int
    player: int
    strategy: int
    mix: dict[int, Rational]


class Reduction(NamedTuple):
    """The removals in order, and by player a belief for each survivor."""

    removals: list[Removal]
    beliefs: list[dict[int, Belief]]
