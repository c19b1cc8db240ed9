"""Judge each listed action at its own state, and find the default tolerance on a state graph.

A player's gain is the sum, over the states visited, of what one step gives away there. So each step
is held to what is at stake in it, which no offset and no length of the horizon changes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from lpgames.core.arrays import Bools, Floats, Ints
from lpgames.core.rules import Rules
from lpgames.core.tolerances import ROUNDING, VERIFY_SHARE
from lpgames.core.verdicts import PROBLEMS_SHOWN
from lpgames.families.graphs.model.state_graph import CHANCE
from lpgames.families.graphs.verify.deviations import Deviation, deviation
from lpgames.families.graphs.verify.state_space import StateSpace
from lpgames.numerics.markov.chains import closed_classes, total_reward, visits
from lpgames.numerics.markov.process import Process

_FLOAT_NOISE = 64 * np.finfo(float).eps
_FAR_BEYOND = 10
_CLOSER_LOOKS = 4


def typical_gap(process: Process, worths: Floats) -> float:
    """Give the median lead of a state's best choice over its next best, or 0 if all tie."""
    top = process.highest(worths)[process.sources]
    with np.errstate(invalid="ignore"):
        behind = top - worths
    real = np.isfinite(behind) & (behind > 1e3 * _FLOAT_NOISE * abs(top))
    gaps = -process.highest(np.where(real, -behind, -np.inf))
    gaps = gaps[np.isfinite(gaps)]
    return float(np.quantile(gaps, 0.5, method="lower")) if len(gaps) else 0.0


@dataclass(frozen=True, eq=False)
class Slips:
    """What one player gives away at each state, against `best`, the values of a best response."""

    space: StateSpace
    profile: Floats
    player: int
    best: Floats

    @cached_property
    def _process(self) -> Process:
        return self.space.facing(self.player, self.profile)

    @cached_property
    def _shares(self) -> Floats:
        return self.space.action_shares(self.player, self.profile)

    @cached_property
    def _worths(self) -> Floats:
        return self._process.look_ahead(self.best)

    @cached_property
    def _behind(self) -> Floats:
        """By choice: how far it is behind its state's best. It is 0 where that is not finite."""
        with np.errstate(invalid="ignore"):
            behind = self._process.highest(self._worths)[self._process.sources] - self._worths
        return np.where(np.isfinite(self.best)[self._process.sources], np.nan_to_num(behind), 0)

    @cached_property
    def losses(self) -> Floats:
        """By state: what the listed play gives away in one step."""
        return self._mean(self._behind)

    @cached_property
    def allowed(self) -> Floats:
        """By state: the loss that passes by default."""
        process, best = self._process, np.nan_to_num(self.best, posinf=0, neginf=0)
        leader = process.best(np.nan_to_num(self._worths))[process.sources]
        if (stakes := Rules(self.space.game).stakes) is None:
            spread = self._spread(best)
            at_stake = self._behind + spread + spread[leader]
            floor = VERIFY_SHARE * np.minimum(at_stake, self._gap)
        else:
            floor = np.full(len(leader), VERIFY_SHARE * float(stakes))
        noise = _FLOAT_NOISE * (abs(process.rewards) + process.transitions @ abs(best))
        moved = self._rounding(best, leader) + noise + noise[leader] + self._margin
        return self._mean(np.minimum(self._behind, moved)) + self._mean(floor)

    @cached_property
    def _margin(self) -> float:
        """What the proof of `best` adds at each step, however small the values are."""
        return float(_FLOAT_NOISE * self._process.unit)

    @cached_property
    def _gap(self) -> float:
        return typical_gap(self._process, self._worths)

    def _mean(self, by_choice: Floats) -> Floats:
        weighted = np.where(self._shares > 0, by_choice, 0) * self._shares
        return np.add.reduceat(weighted, self._process.offsets[:-1])

    def _spread(self, best: Floats) -> Floats:
        """By choice: the mean distance of what follows from its mean, through one roll."""
        process, moves = self._process, self._process.transitions
        rows = np.repeat(np.arange(moves.shape[0]), np.diff(moves.indptr))
        mean = (moves @ best) / np.maximum(process.kept, 1e-300)
        spread = np.bincount(rows, moves.data * abs(best[moves.indices] - mean[rows]), len(mean))
        rolls = spread[process.offsets[:-1]] * (self.space.owners == CHANCE)
        return np.asarray(spread + moves @ rolls)

    def _rounding(self, best: Floats, leader: Ints) -> Floats:
        """By choice: how far rounding the others' mixes, here and later, can move its lag."""
        space, whole = self.space, self.space.process
        others = np.ones(len(self.profile))
        for other in set(range(space.players)) - {self.player}:
            others *= space.action_shares(other, self.profile)[space.action_slots(other)]
        if not (mixed := (others > 0) & (others < 1)).any():
            return np.zeros(len(leader))
        slots = space.action_slots(self.player)
        joint = whole.column(self.player).look_ahead(best)
        away = np.where(mixed, abs(joint - np.nan_to_num(self._worths)[slots]), 0)
        here = ROUNDING * np.bincount(slots, away, len(leader)).astype(np.float64)
        chain = self._process.paying(here).mixing(self._shares)
        later = np.nan_to_num(total_reward(chain)[0], posinf=0)
        moves, now = self._process.transitions, here + here[leader]
        later = abs(moves - moves[leader]) @ later
        # Two choices may share their future. Look closer where it excuses the most.
        excused = self._shares * np.where(self._behind > _FAR_BEYOND * now, self._behind, 0)
        excused[self._behind > now + later] = 0
        for choice in np.argsort(-excused)[: min(_CLOSER_LOOKS, np.count_nonzero(excused))]:
            later[choice] = min(later[choice], self._apart(choice, leader, here))
        return np.asarray(now + later)

    def _apart(self, choice: int, leader: Ints, rounding: Floats) -> float:
        """Add up the rounding where best play goes more often after `choice`, or less often."""
        process = self._process
        leaders = leader[process.offsets[:-1]]
        # The two choices become two more states, to which nothing leads.
        chain = process.taking(np.append(leaders, [choice, leader[choice]]))
        size, rows = process.size + 2, chain.transitions
        moves = csr_array((rows.data, rows.indices, rows.indptr), (size, size))
        chain = Process(np.arange(size + 1), moves, chain.rewards)
        difference = visits(chain, size - 2) - visits(chain, size - 1)
        return float(abs(difference[:-2]) @ rounding[leaders])

    def tolerance(self) -> float:
        """Give the gain from the start that passes by default: all that its steps may lose."""
        steps = self._visits @ (np.minimum(self.losses, self.allowed) + self._margin)
        return float(steps + self.noise + VERIFY_SHARE * self._least_gap(self._visits))

    @cached_property
    def noise(self) -> float:
        """How much of the gain from the start may be the error of floating point."""
        whole = self.space.process
        gross = whole.paying(abs(whole.rewards[:, self.player])).mixing(self.profile)
        sizes = gross.look_ahead(abs(np.nan_to_num(self.best, posinf=0, neginf=0)))
        return float(_FLOAT_NOISE * self._visits @ sizes)

    @cached_property
    def _chain(self) -> Process:
        return self._process.mixing(self._shares)

    @cached_property
    def _visits(self) -> Floats:
        counts = np.nan_to_num(visits(self._chain, self.space.start), posinf=0)
        return np.asarray(counts * (closed_classes(self._chain) < 0))

    def _least_gap(self, counts: Floats) -> float:
        """Give the game's stakes, or else the least that a choice on the path has at stake."""
        stakes = Rules(self.space.game).stakes
        choosing = (counts > 0) & (self.space.action_counts(self.player) > 1)
        least = self.allowed[choosing & (self.allowed > 0)].min(initial=np.inf) / VERIFY_SHARE
        return float(min(least, self._gap) if stakes is None else stakes)

    def faults(self, listed: Bools, tolerance: float | None) -> tuple[list[Deviation], int]:
        """Give the worst of the `listed` states that lose too much, and count them all.

        A loop that play never leaves gives away all that was to be had in it.
        """
        allowed = self.allowed if tolerance is None else tolerance
        chain = self._chain
        idle = (closed_classes(chain) >= 0) & (chain.rewards == 0) & np.isfinite(self.best)
        losses = np.where(idle, np.maximum(self.losses, self.best), self.losses)
        choosing = listed & (self.space.action_counts(self.player) > 1)
        wrong = np.flatnonzero(choosing & (losses > allowed + _FLOAT_NOISE * self._largest * idle))
        rivals = self._process.best(np.where(self._shares == 1, -np.inf, self._worths))
        blame = self._shares * (self._behind + idle[self._process.sources])
        worst = wrong[np.argsort(-losses[wrong], kind="stable")[:PROBLEMS_SHOWN]]
        return [
            deviation(self.space, self._process, blame, self.player, rivals[at], losses[at])
            for at in worst.tolist()
        ], len(wrong)

    @cached_property
    def _largest(self) -> float:
        return float(abs(self.best[np.isfinite(self.best)]).max(initial=0))
