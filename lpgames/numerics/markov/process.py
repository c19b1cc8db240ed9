"""A decision process as arrays.

Each state has one or more choices. With `values` by state, the choices are worth
``rewards + transitions @ values``. What a row lacks of 1 is the chance that play ends, or what the
discount takes. A *chain* is a process with one choice a state.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from lpgames.core.arrays import Array, Bools, Floats, Ints

SMALLEST_LEAK = 1e-14
"""A row that is nearer to 1 than this keeps all of its probability, as far as floats can tell."""


@dataclass(frozen=True, eq=False)
class Process:
    """State ``s`` has the choices ``offsets[s]`` to ``offsets[s + 1] - 1``.

    `rewards` has a number, or a row of numbers, for each choice.
    """

    offsets: Ints
    transitions: csr_array
    rewards: Floats

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def sources(self) -> Array:
        """The state that each choice belongs to."""
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.offsets))

    @cached_property
    def kept(self) -> Floats:
        """Each row's sum."""
        return np.asarray(self.transitions @ np.ones(self.size))

    @cached_property
    def leaks(self) -> Bools:
        """Whether play may end with each choice."""
        return self.kept < 1 - SMALLEST_LEAK

    @cached_property
    def unit(self) -> float:
        """The size below which a value counts as near 0: 1, or the largest reward if less."""
        return min(1.0, float(abs(self.rewards).max()))

    @cached_property
    def arrays(self) -> tuple[Ints, Array, Array, Floats]:
        """The offsets, row starts, targets and weights, in the one layout that kernels take."""
        matrix = self.transitions
        return (
            np.ascontiguousarray(self.offsets, np.int64),
            np.ascontiguousarray(matrix.indptr, np.int32),
            np.ascontiguousarray(matrix.indices, np.int32),
            np.ascontiguousarray(matrix.data, np.float64),
        )

    def choices(self, state: int) -> slice:
        """Give the choices of one state."""
        return slice(int(self.offsets[state]), int(self.offsets[state + 1]))

    def choices_of(self, states: Ints) -> Ints:
        """List the choices of each of `states` in turn."""
        ends = self.offsets[states + 1]
        counts = ends - self.offsets[states]
        return np.asarray(np.repeat(ends - counts.cumsum(), counts) + np.arange(counts.sum()))

    def look_ahead(self, values: Floats) -> Floats:
        """Give the worth of each choice."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.rewards + self.transitions @ values)

    def highest(self, worth: Floats) -> Floats:
        """Give each state's greatest `worth`."""
        return np.fmax.reduceat(worth, self.offsets[:-1])

    def best(self, worth: Floats) -> Ints:
        """Give each state's first choice of the greatest `worth`."""
        top = np.flatnonzero(worth == self.highest(worth)[self.sources])[::-1]
        chosen = self.offsets[:-1].copy()
        chosen[self.sources[top]] = top
        return chosen

    def enters(self, states: Bools) -> Bools:
        """Tell which choices may lead to one of `states`."""
        return np.asarray(self.transitions @ states.astype(np.float64) > 0)

    def paying(self, rewards: Floats) -> "Process":
        """Give the same moves with other rewards."""
        return Process(self.offsets, self.transitions, rewards)

    def column(self, index: int) -> "Process":
        """Give the same moves with one column of the rewards."""
        return self.paying(self.rewards[:, index])

    def taking(self, chosen: Ints) -> "Process":
        """Give the chain in which each state takes one choice."""
        return Process(np.arange(self.size + 1), self.transitions[chosen], self.rewards[chosen])

    def mixing(self, probabilities: Floats) -> "Process":
        """Give the chain in which each choice has a probability."""
        used = np.flatnonzero(probabilities)
        shape = (self.size, len(probabilities))
        mix = csr_array((probabilities[used], used, np.searchsorted(used, self.offsets)), shape)
        rewards = np.asarray(mix @ self.rewards)
        return Process(np.arange(self.size + 1), mix @ self.transitions, rewards)

    def within(self, states: Ints, outside: Floats) -> tuple["Process", Ints]:
        """Cut out `states`, where leaving them pays the values `outside`. Give their choices."""
        choices = self.choices_of(states)
        offsets = np.concatenate([[0], np.cumsum(self.offsets[states + 1] - self.offsets[states])])
        rows, exits = self.transitions[choices], outside.copy()
        exits[states] = 0
        return Process(offsets, rows[:, states], self.rewards[choices] + rows @ exits), choices


def grouped(sources: Array, transitions: csr_array, rewards: Floats) -> Process:
    """Make a process from choices in any order."""
    order = np.argsort(sources, kind="stable")
    offsets = np.searchsorted(sources[order], np.arange(transitions.shape[1] + 1))
    return Process(offsets, transitions[order], rewards[order])
