"""Enclose what a policy is worth, and what each player could get instead.

With the others' strategies fixed, a player faces a decision process, whose value `ceiling` bounds.
The state spaces here pay each player what that player maximises. A `guess` at the values only
speeds the search: the bounds hold whatever it is.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.tolerances import SOLVE_SHARE
from lpgames.families.graphs.model.state_graph import CHANCE
from lpgames.families.graphs.verify.ceiling import ROUNDOFF, ceiling, margins
from lpgames.families.graphs.verify.state_space import StateSpace
from lpgames.numerics.markov.chains import long_run, skip_chance, total_reward
from lpgames.numerics.markov.connectivity import end_components
from lpgames.numerics.markov.process import Process
from lpgames.numerics.markov.shortest_path import merge_end_components

TOLERANCE = 1e-9
"""The default width of bounds. It is relative to the value, where that is above 1."""

_SAME_SUM = 1e-13
_SHARE_OF_GROSS = 1e-12


class Enclosure(NamedTuple):
    """By state and player: the policy secures `lower`, and no deviation gets more than `upper`.

    One player, or two with opposed interests, have one column: the first player's value.
    """

    lower: Floats
    upper: Floats

    def widths(self) -> Floats:
        """Give each state's total gap."""
        with np.errstate(invalid="ignore"):
            return np.asarray(np.where(self.lower == self.upper, 0, self.upper - self.lower).sum(1))


def widest_allowed(values: Floats, tolerance: float | None) -> Floats:
    """Give the widest bounds that pass, for each row of `values`."""
    if tolerance is not None:
        return np.full(len(values), tolerance)
    size = np.where(np.isfinite(values), abs(values), 0).max(axis=1)
    return np.asarray(TOLERANCE * np.maximum(size, 1))


def lost_in_cancelling(sizes: Process, average: bool) -> Floats:
    """Give the width that floats may need, by state, for a chain that pays its rewards' `sizes`.

    A value near 0 that is the sum of large gains and losses keeps their rounding. The width never
    passes the share of one step's stakes to which tables and trees are solved.
    """
    gross = np.nan_to_num((long_run if average else total_reward)(sizes)[0], posinf=0)
    return np.asarray(np.minimum(_SHARE_OF_GROSS * gross, SOLVE_SHARE * sizes.rewards.max()))


def constant_sum(process: Process) -> float | None:
    """Give what two players' payoffs add up to however play ends, or None if that varies."""
    if process.rewards.shape[1] != 2:
        return None
    first, second = process.rewards.T
    totals, ending = first + second, 1 - process.kept
    noise = _SAME_SUM * (abs(first) + abs(second))
    if (abs(totals) <= noise).all():
        return 0.0
    if not process.leaks.any():
        return None
    total = float(totals[ending.argmax()] / ending.max())
    return total if (abs(totals - total * ending) <= noise + _SAME_SUM * abs(total)).all() else None


def upper_bound(
    space: StateSpace, profile: Floats, free: Collection[int], player: int, guess: Floats
) -> Floats:
    """Bound the most that the `free` players can get for `player`."""
    return ceiling(space.open_to(free, profile, space.process.rewards[:, player]), guess)


def lower_bound(
    space: StateSpace, profile: Floats, free: Collection[int], player: int, guess: Floats
) -> Floats:
    """Bound the least to which the `free` players can hold `player`."""
    process = space.open_to(free, profile, -space.process.rewards[:, player])
    return -ceiling(process, -guess)


def enclose(space: StateSpace, profile: Floats, guess: Floats) -> Enclosure:
    """Bound a policy at every state. With one column in `guess`, the others oppose player 1."""
    opponents = range(1, space.players) if guess.shape[1] == 1 else ()
    lower = [lower_bound(space, profile, opponents, p, at) for p, at in enumerate(guess.T)]
    upper = [upper_bound(space, profile, [p], p, at) for p, at in enumerate(guess.T)]
    return Enclosure(np.stack(lower, axis=1), np.stack(upper, axis=1))


def enclose_by_residuals(space: StateSpace, profile: Floats, values: Floats) -> Enclosure | None:
    """Bound one player's policy in a single pass, if every step is discounted.

    A Bellman residual of ``e`` at each step adds up to at most ``e / (1 - discount)``.
    """
    process = space.process.column(0)
    if space.players > 1 or (discount := space.process.kept.max()) >= 1 - 1e-9:
        return None
    residuals = process.look_ahead(values) - values[process.sources]
    terms = np.diff(process.transitions.indptr).max() + np.diff(process.offsets).max() + 4
    margin = terms * ROUNDOFF * (abs(process.rewards).max() + 2 * abs(values).max())
    played = np.bincount(process.sources, profile * residuals)
    horizon = 1 / (1 - discount - terms * ROUNDOFF)
    below, above = min(played.min(), 0) - margin, max(residuals.max(), 0) + margin
    return Enclosure(values[:, None] + below * horizon, values[:, None] + above * horizon)


def per_decision(space: StateSpace) -> Process:
    """Give a lone player's process, in which each step is one decision."""
    return skip_chance(space.process.column(0), space.owners == CHANCE)


def enclose_average(process: Process, profile: Floats, bias: Floats) -> Enclosure:
    """Bound the long-run reward per step of a policy, and of the best policy."""
    chain = process.mixing(profile)
    lower = -_average_ceiling(chain.paying(-chain.rewards), -long_run(chain)[1])
    return Enclosure(lower[:, None], _average_ceiling(process, bias)[:, None])


def _average_ceiling(process: Process, bias: Floats) -> Floats:
    """Play settles in an end component, where no step earns more than its largest residual."""
    labels, inside = end_components(process)
    here = bias[process.sources]
    residuals = process.look_ahead(bias) - here + margins(process, bias) + 2 * ROUNDOFF * abs(here)
    worth = np.full(process.size, -np.inf)
    np.maximum.at(worth, labels[process.sources[inside]], residuals[inside])
    settling = merge_end_components(process.paying(np.zeros(len(inside))), labels, inside, worth)
    return ceiling(settling)[labels]
