"""Bound the entropy of a player's optimal mixes in a constant-sum table.

Weigh the opponent's strategies by any prices of 0 or more, and score each own strategy by its
weighted excess over the value. An optimal mix has a mean score of 0 or more, so by Gibbs'
inequality its entropy is at most ``log(sum(exp(score)))``. The scores are exact. An optimal mix
within `gap` of that bound differs from the best one by at most ``sqrt(2 * gap)`` in all (Pinsker).
"""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from gmpy2 import mpq

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array
from lpgames.core.exact import rationals
from lpgames.core.numbers import Number

_LARGEST_SCORE = 700


def entropy(mix: Iterable[Number]) -> float:
    """Give a mix's entropy, in nats."""
    return math.fsum(-share * math.log(share) for share in map(float, mix) if share > 0) + 0.0


def entropy_ceiling(table: TableGame, player: int, value: Fraction, prices: Array) -> float:
    """Bound the entropy of every mix that secures `value` for `player`.

    >>> from lpgames.catalog.table import as_table
    >>> entropy_ceiling(as_table([[1, 1], [0, 0]]), 0, Fraction(1), np.array([100, 0]))
    0.0
    """
    payoffs = np.moveaxis(rationals(table.payoffs[player]), player, 0)
    priced = np.flatnonzero(prices > 0)
    scores = (payoffs[:, priced] - mpq(value)).dot(prices[priced])
    if scores.max() > _LARGEST_SCORE:
        return math.inf
    return math.log(math.fsum(math.exp(max(score, -_LARGEST_SCORE)) for score in scores))
