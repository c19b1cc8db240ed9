"""The scale that default tolerances refer to."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

SOLVE_SHARE = 1e-7
"""`solve` certifies its bounds to this share of the stakes."""

CFR_SHARE = 1e-3
"""The same, for the method ``cfr``."""

VERIFY_SHARE = 1e-5
"""`verify` passes this share of the stakes, which allows for six printed decimals."""

AGREEMENT_SHARE = 1e-9
"""In a cross-check, a value without bounds may be off by this share of its size."""
LOCK_SLACK = 1e-6
"""A probability this near to its locked one keeps the lock."""


def spread_in_play(outcomes: Sequence[tuple[Any, Any]], all_payoffs: Iterable[Any]) -> float:
    """Measure one player's stakes from the ``(probability, payoff)`` pairs that play reaches.

    This is twice the mean distance of the payoff from its mean, so an offset has no effect and
    neither has an outcome that play avoids. It is never below the smallest step between two of
    the game's payoffs, which gives a scale to play that always ends the same way.

    >>> spread_in_play([(0.5, 101), (0.5, 99)], [101, 99, -1e12])
    2.0
    """
    mean = sum(chance * payoff for chance, payoff in outcomes)
    spread = 2 * sum(chance * abs(payoff - mean) for chance, payoff in outcomes)
    steps = (high - low for low, high in pairwise(sorted(set(all_payoffs))))
    return float(max(spread, min(steps, default=0)))


def joint_stakes(spreads: Iterable[float]) -> float:
    """Combine the players' stakes, so that one's large payoffs cannot loosen another's test."""
    return min((spread for spread in spreads if spread > 0), default=0.0)
