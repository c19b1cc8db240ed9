"""A game with nothing hidden, as sparse arrays.

Each state that is not over has one or more *choices*: a player's actions, the cells of a
simultaneous move in row-major order, or the single choice of a chance state. With `values` by
state, the choices are worth ``rewards + transitions @ values``. Endings are not states: their
payoffs are part of `rewards`, and their probability is missing from the row. So is what the
discount takes.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.exact import Rational
from lpgames.game import State
from lpgames.numerics.markov.process import Process

CHANCE = -1
SIMULTANEOUS = -2


class ExactChoice(NamedTuple):
    """A choice in fractions: a reward for each player, and a weight for each next state."""

    rewards: list[Rational]
    successors: dict[int, Rational]


@dataclass(frozen=True, eq=False)
class StateGraph:
    """The states of a game, their choices, and where those lead.

    Attributes
    ----------
    states
        The game's own states. For a large game, a lazy sequence with a quick ``index``.
    owners
        By state: the player who moves, `CHANCE` or `SIMULTANEOUS`.
    offsets
        State ``s`` has the choices ``offsets[s]`` to ``offsets[s + 1] - 1``, in the order of the
        rules' actions.
    transitions
        Choices by states. A chance state that follows a choice may be folded into its row.
    rewards
        Choices by players.
    shapes
        Each player's number of actions, for the simultaneous states.
    keys
        The information sets that the rules name, by state.
    exact
        The choices in fractions, where they were kept.
    largest_payment
        From a walk: the largest term of any reward, which sets the scale of its rounding.
    """

    states: Sequence[State]
    owners: Array
    offsets: Ints
    transitions: csr_array
    rewards: Floats
    start: int = 0
    shapes: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    keys: Mapping[int, Hashable] = field(default_factory=dict)
    exact: Sequence[ExactChoice] | None = None
    largest_payment: float = 0

    @property
    def size(self) -> int:
        return len(self.owners)

    @property
    def players(self) -> int:
        return int(self.rewards.shape[1])

    @cached_property
    def process(self) -> Process:
        """The arrays alone."""
        return Process(self.offsets, self.transitions, self.rewards)

    def valuing(self, weights: Array) -> "StateGraph":
        """Pay each player a mix of the players' payoffs, given by a row of `weights`."""
        exact = self.exact and [ExactChoice(list(weights @ c[0]), c[1]) for c in self.exact]
        return replace(self, rewards=self.rewards @ weights.T.astype(np.float64), exact=exact)
