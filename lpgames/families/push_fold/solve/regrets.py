"""Discounted regret matching for three or more seats.

Nothing proves that it converges in such a game, so the solver measures its own profiles. A round
updates the third all-ins once, and the cheaper earlier decisions several times. That can overshoot
where three-way pots are common, so such games, and slow ones, take fewer steps a round.
"""

import numpy as np

from lpgames.catalog.equities import deal_counts, win_counts
from lpgames.catalog.push_fold import PushFold
from lpgames.core.arrays import Floats
from lpgames.core.progress import task
from lpgames.families.push_fold.model.chart import Chart
from lpgames.families.push_fold.solve.ring import Ring
from lpgames.numerics.threads import thread_pool

_ROUNDS = 10  # In a stage, whose profiles are averaged.
_LEAST_STAGES, _QUICK_STAGES, _MOST_STAGES = 3, 7, 30
_FIRST_GUESS = np.array([50, 25, 10])  # So many classes, by how many seats are all in.
_SMALLEST_MIX = 0.005
_UNREACHED = 1e-11  # Only trembles lead here.


def best_chart(game: PushFold, fixed: Floats, tolerance: float) -> Chart:
    """Learn until the gains leave room for the verifier's noise, or else give the best profile.

    `fixed` has the shares that are set, and NaN elsewhere.
    """
    forced = any(len(spot.all_in) == 2 and spot.actions == ("call",) for spot in game.decisions)
    stages = []
    with task("Solving"), thread_pool() as pool:
        learner = _Learner(Ring(game, pool), fixed)
        for stage in range(1, _MOST_STAGES + 1):
            quick = stage <= _QUICK_STAGES
            stages.append(learner.stage(steps=6 if quick and not forced else 2))
            if stage >= _LEAST_STAGES and stages[-1][0] <= tolerance / (8 if quick else 3):
                return learner.chart(stages[-1][1])
        return learner.chart(min(stages, key=lambda stage: stage[0])[1])


class _Learner:
    def __init__(self, ring: Ring, fixed: Floats) -> None:
        self._ring, self._free = ring, np.isnan(fixed)
        margins = (win_counts() - win_counts().T).sum(axis=1) / deal_counts().sum(axis=1)
        strong = np.argsort(np.argsort(-margins)) < _FIRST_GUESS[self._ring.levels, None]
        self.shares = np.where(self._free, strong, fixed)
        self._regrets = np.zeros((2, *fixed.shape))
        self._updates = [0, 0, 0]

    def stage(self, steps: int) -> tuple[float, Floats]:
        """Learn for some rounds. Give the sum of the gains in their mean profile, and that."""
        ring, total = self._ring, np.zeros_like(self.shares)
        for weight in range(1, _ROUNDS + 1):
            ring.openings(self.shares)
            ring.overcalls(self.shares)
            self._update(2)
            for level in (1, 0) * steps:
                ring.openings(self.shares)
                self._update(level)
                total += weight * self.shares
        mean = total / (steps * _ROUNDS * (_ROUNDS + 1))
        mean = np.where(abs(mean - mean.round()) < _SMALLEST_MIX, mean.round(), mean.round(3))
        shares, folding, all_in, reach = self.chart(np.where(self._free, mean, self.shares))
        edges = np.nan_to_num(all_in - folding) * reach * self._free
        return float((edges.clip(0) - shares * edges).sum()), shares

    def _update(self, level: int) -> None:
        ring = self._ring
        rows = ring.levels == level
        self._updates[level] += 1
        keep = 1 - 1 / (self._updates[level] ** 1.5 + 1)
        shares, edges = self.shares[rows], ring.all_in[rows] - ring.folding[rows]
        latest = np.array([-shares * edges, (1 - shares) * edges])
        self._regrets[:, rows] = (keep * self._regrets[:, rows] + latest).clip(0)
        # Predict that the next regrets will be like the latest.
        folding, all_in = (self._regrets[:, rows] + latest).clip(0)
        moves = self._free[rows] & (folding + all_in > 0)
        self.shares[rows] = np.divide(all_in, folding + all_in, out=shares, where=moves)

    def chart(self, shares: Floats) -> Chart:
        """Measure a profile."""
        ring = self._ring
        ring.openings(shares)
        ring.overcalls(shares)
        ring.openings(shares)
        # A hand that the others' cards rule out has no values.
        values = (np.where(ring.reach > 0, own, np.nan) for own in (ring.folding, ring.all_in))
        return Chart(
            shares, next(values), next(values), np.where(ring.reach > _UNREACHED, ring.reach, 0)
        )
