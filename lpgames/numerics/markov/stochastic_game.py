"""What the solvers of state graphs take, and what they give."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lpgames.core.arrays import Array, Floats, Ints
from lpgames.numerics.markov.connectivity import Components, components
from lpgames.numerics.markov.process import Process

_TIE = 1e-13


@dataclass(frozen=True, eq=False)
class StochasticGame:
    """A process, and who chooses at each state.

    The rewards have a column for each player, who maximises it. With only one column, the second
    player minimises it.
    """

    process: Process
    owners: Array
    start: int = 0

    @classmethod
    def alone(cls, process: Process, start: int = 0) -> "StochasticGame":
        """Give every choice of a process, with one reward each, to one player."""
        return cls(process.paying(process.rewards[:, None]), np.zeros(process.size, np.int8), start)

    @property
    def columns(self) -> int:
        return int(self.process.rewards.shape[1])

    @cached_property
    def components(self) -> Components:
        return components(self.process, self.start)

    def zeros(self) -> Floats:
        """Give a value of 0 for each state and column."""
        return np.zeros((self.process.size, self.columns))

    def to_chooser(self, worth: Floats) -> Floats:
        """Turn a row of numbers for each choice into the one that its chooser maximises."""
        owners = self.owners[self.process.sources]
        if self.columns == 1:
            return np.where(owners == 1, -worth[:, 0], worth[:, 0])
        return np.asarray(worth[np.arange(len(worth)), np.maximum(owners, 0)])

    def within(self, states: Ints, outside: Floats) -> tuple["StochasticGame", Ints]:
        """Cut out `states`, as `Process.within` does."""
        process, choices = self.process.within(states, outside)
        return StochasticGame(process, self.owners[states], len(states) - 1), choices

    def discounted(self, factor: float) -> "StochasticGame":
        """Discount every step by a further `factor`."""
        old = self.process
        process = Process(old.offsets, old.transitions * factor, old.rewards)
        return StochasticGame(process, self.owners, self.start)

    def pure(self, chosen: Ints) -> Floats:
        """Give the probability of each choice, where each state takes one."""
        profile = np.zeros(len(self.process.rewards))
        profile[chosen] = 1
        return profile


class NewtonPath(NamedTuple):
    """Newton's iterates at an anchor that alone cuts the cycles of its component."""

    anchor: int
    members: Ints
    iterates: Floats


@dataclass(frozen=True)
class Answer:
    """A candidate for the verifier.

    Attributes
    ----------
    values
        By state and column.
    profile
        The probability of each choice.
    residuals
        The largest Bellman residual at each iteration.
    occupancies
        The expected discounted uses of each choice, from a linear program's duals.
    bias
        For the average reward: each state's advantage, beyond its gain.
    """

    values: Floats
    profile: Floats
    residuals: list[float] = field(default_factory=list)
    path: NewtonPath | None = None
    occupancies: Floats | None = None
    bias: Floats | None = None


def tie_margin(process: Process, values: Floats) -> Floats:
    """Give the difference from each of `values` that is too small to tell from rounding."""
    return _TIE * (abs(np.where(np.isfinite(values), values, 0)) + process.unit / 100)


def improved(process: Process, worth: Floats, chosen: Ints) -> Ints:
    """Take the best choice at each state, but keep the `chosen` one in a tie."""
    best = process.best(worth)
    held = np.nan_to_num(worth[chosen], nan=-np.inf, posinf=np.inf, neginf=-np.inf)
    return np.where(worth[best] > held + tie_margin(process, held), best, chosen)
