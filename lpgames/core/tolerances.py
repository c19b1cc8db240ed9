"""Default tolerances.

`solve` holds its own answers to a share of the stakes that its play meets. `verify` cannot, since a
claim would then choose its own tolerance. It takes each comparison of a played action with a rival,
and excuses as much of the loss as rounding the claim to six decimals could cause in that same
comparison. Beyond that it allows a share of the least that any choice has at stake. Both are made
of differences between payoffs, so they scale with them and ignore an offset.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from lpgames.game import Number

SOLVE_SHARE = 1e-7
"""`solve` certifies its bounds to this share of the stakes."""

CFR_SHARE = 1e-3
"""The same, for the method ``cfr``."""

VERIFY_SHARE = 1e-5
"""`verify` passes this share of the game's `stakes`, or else of the least that is at stake."""

ROUNDING = 1e-6
"""A probability that is printed with six decimals, rounded or cut off, is off by at most this."""

AGREEMENT_SHARE = 1e-9
"""In a cross-check, a value without bounds may be off by this share of its size."""
LOCK_SLACK = 1e-6
"""A probability this near to its locked one keeps the lock."""


def least_tolerance(at_stake: Iterable[float], stakes: Number | None = None) -> float:
    """Give what passes whatever the rounding, from what each comparison has `at_stake`."""
    least = min((size for size in at_stake if size > 0), default=0.0)
    return VERIFY_SHARE * float(least if stakes is None else stakes)


def pot_tolerance(pot: Number, largest_pot: Number) -> float:
    """Give the default in poker: a share of the pot, or of the stacks if rounding can cost more."""
    return max(VERIFY_SHARE * float(pot), ROUNDING * float(largest_pot))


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


def solve_tolerance(share: float, spreads: Sequence[float], gains: Sequence[Number]) -> float:
    """Give the sum of gains that passes, if each counts as a part of its own player's stakes.

    Floats cannot hold one player's huge payoffs to a share of another's small ones.

    >>> solve_tolerance(0.25, [8, 1], [1, 0]), solve_tolerance(0.25, [8, 1], [1, 0.5])
    (2.0, 0.25)
    """
    joint = joint_stakes(spreads)
    if joint and sum(gains) > share * joint:
        parts = sum(gain / (spread or joint) for gain, spread in zip(gains, spreads, strict=True))
        if 0 < parts <= share:
            return float(sum(gains) * min(share / parts, 2))
    return share * joint
