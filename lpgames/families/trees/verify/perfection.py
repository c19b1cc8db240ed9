"""Trembling-hand perfection in a table for two players.

An equilibrium there is perfect just if neither mix is weakly dominated (van Damme, 1987). One of
two proofs settles that for a mix: a belief that leaves out none of the other's strategies and to
which all that it plays is best, or a mix that never does worse and sometimes does better.
"""

from collections.abc import Sequence

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array
from lpgames.core.exact import rationals


def is_best_reply(table: TableGame, player: int, played: Sequence[int], belief: Array) -> bool:
    """Tell whether the strategies `played` are all best against weights that are all positive."""
    worths = _rows(table, player).dot(belief)
    return bool(min(belief) > 0 and (worths[list(played)] == worths.max()).all())


def weakly_dominates(table: TableGame, player: int, better: Array, worse: Array) -> bool:
    """Compare two mixes against each of the other player's strategies."""
    margins = (better - worse).dot(_rows(table, player))
    mixes = all(sum(mix) == 1 and min(mix) >= 0 for mix in (better, worse))
    return bool(mixes and margins.min() >= 0 and margins.max() > 0)


def _rows(table: TableGame, player: int) -> Array:
    return np.asarray(rationals(np.moveaxis(table.payoffs[player], player, 0)))
