"""The best mix for a leader to commit to (Conitzer and Sandholm, 2006).

The follower sees the mix and plays a best reply, breaking ties in the leader's favour. For each
reply, one linear program finds the best mix that invites it. Each program's prices bound what
its reply can bring, so only the promising ones need an exact solution.
"""

from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from lpgames.core.arrays import Array
from lpgames.core.progress import task
from lpgames.numerics import lp
from lpgames.numerics.rational_lp import float_optimum, made_exact, unit_range


class Commitment(NamedTuple):
    """The leader's mix, the follower's reply, and prices by reply and other reply."""

    mix: Array
    reply: int
    prices: Array


def best_commitment(leader: Array, follower: Array, backend: lp.Backend) -> Commitment:
    """Solve exactly. Both matrices have a row for each of the leader's strategies.

    >>> leader, follower = mpq(1) * np.array([[[2, 4], [1, 3]], [[1, 0], [0, 1]]], dtype=object)
    >>> best_commitment(leader, follower, lp.SIMPLEX)[:2]
    (array([mpq(1,2), mpq(1,2)], dtype=object), 1)
    """
    (own, own_unit), (other, other_unit) = unit_range(leader), unit_range(follower)
    rounded = other.astype(float)
    replies = own.shape[1]
    prices = np.full((replies, replies), mpq(0))
    best, mix, chosen = mpq(-1), own[:, 0], 0
    with task("Trying each reply", replies) as advance:
        for reply in np.argsort(-own.max(axis=0), kind="stable").tolist():
            advance(1)
            payoffs, regrets = own[:, reply], rounded - rounded[:, [reply]]
            if payoffs.max() <= best:
                break
            # Rounding keeps the order, so a reply that always loses in floats always loses.
            if regrets[:, (rival := regrets.min(axis=0).argmax())].min() > 0:
                prices[reply, rival] = 1 / (other[:, rival] - other[:, reply]).min()
                continue
            if candidate := float_optimum(_inviting(payoffs, regrets), backend):
                prices[reply] = candidate.dual[:-1]
                priced = np.flatnonzero(prices[reply])
                charges = (other[:, priced] - other[:, [reply]]).dot(prices[reply, priced])
                if (payoffs - charges).max() <= best:
                    continue
            program = _inviting(payoffs, other - other[:, [reply]])
            optimum = made_exact(program, candidate)
            prices[reply] = optimum.dual[:-1]
            if optimum.value > best:
                best, mix, chosen = optimum.value, np.array(optimum.primal[:-1]), reply
    return Commitment(mix, chosen, prices * own_unit / other_unit)


def _inviting(payoffs: Array, regrets: Array) -> lp.Program:
    """Maximise `payoffs` over the mixes under which no other reply gains.

    A last variable, worth less than any payoff, keeps the program feasible if there are none.
    """
    rows, replies = regrets.shape
    matrix = np.zeros((replies + 1, rows + 1), dtype=regrets.dtype)
    matrix[:-1, :-1], matrix[-1] = regrets.T, 1
    return lp.Program(matrix, [*[0] * replies, 1], [*payoffs, -1], equations=[replies])
