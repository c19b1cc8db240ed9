"""A Markov decision process given as arrays."""

from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from lpgames.catalog.environments import read_environment
from lpgames.catalog.mdp_arrays import (
    as_floats,
    as_indices,
    as_sparse,
    as_vector,
    head,
    misfit,
    one_per_action,
)
from lpgames.catalog.transitions import (
    LARGEST_REWARD,
    ROUNDING_PER_ROW,
    checked_criterion,
    require_horizon,
)
from lpgames.core.arrays import Floats, Ints
from lpgames.core.parameters import require_whole
from lpgames.core.traits import Traits
from lpgames.errors import InputError, unknown_name
from lpgames.game import Chance, Decision, Terminal

_FLOAT_NOISE = 1e-15
_MOST_STAGED_ENTRIES = 50_000_000
_START = "start"


@dataclass(frozen=True, eq=False)
class MDP:
    """One player, with states and actions numbered from 0, as the arrays number them.

    Make one with `from_quantecon`, `from_mdptoolbox` or `from_gymnasium`. Each also takes a
    `horizon`, as `with_horizon` does. A state that only returns to itself, with no reward, ends
    the game. Large arrays may be shared with the caller, so leave them unchanged.

    Parameters
    ----------
    pairs
        Two rows, of states and of actions: the legal pairs, in order.
    transitions, rewards
        For each pair, the probability of each next state, and the expected reward.
    discount, objective, criterion
        As for a transition list.
    first
        The state whose value `solve` reports. It certifies every state's.
    """

    pairs: Ints = field(repr=False)
    transitions: sparse.csr_array = field(repr=False)
    rewards: Floats = field(repr=False)
    discount: Fraction | float = 1
    objective: str = "max"
    criterion: str = "total"
    first: int | None = 0
    offsets: Ints = field(init=False, repr=False)

    players: ClassVar[int] = 1
    hides_nothing: ClassVar[bool] = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "discount", checked_criterion(self))
        size = self.transitions.shape[1]
        if not size:
            raise InputError("The arrays are empty.")
        if self.first is not None:
            require_whole("first", self.first, 0, self.states[-1])
        object.__setattr__(self, "offsets", np.searchsorted(self.pairs[0], np.arange(size + 1)))
        if len(bare := np.flatnonzero(np.diff(self.offsets) == 0)):
            raise InputError(f"State {bare[0]} has no legal action.")
        if len(bad := np.flatnonzero(~(abs(self.rewards) <= float(LARGEST_REWARD)))):
            raise InputError(f"The reward of {self._where(bad[0])} is {self.rewards[bad[0]]}.")
        object.__setattr__(self, "transitions", self._distributions())

    @classmethod
    def from_quantecon(
        cls,
        rewards: Any = None,
        transitions: Any = None,
        discount: Fraction | float = 1,
        state_indices: Any = None,
        action_indices: Any = None,
        **settings: Any,
    ) -> "MDP":
        """Take the arguments of QuantEcon's ``DiscreteDP``, in either of its layouts.

        Those are ``rewards[state, action]`` with ``transitions[state, action, next]``, or one row
        of each for every pair that the indices list. A reward of ``-inf`` marks an illegal action,
        as does a cost of ``inf``. Its keywords work too: R, Q, beta, s_indices and a_indices.

        Examples
        --------
        >>> import lpgames
        >>> rewards = [[5, 10], [-1, -float("inf")]]
        >>> transitions = [[[0.5, 0.5], [0, 1]], [[0, 1], [0.5, 0.5]]]
        >>> solution = lpgames.solve(MDP.from_quantecon(rewards, transitions, 0.95))
        >>> np.asarray(solution.state_values).round(4), solution.policy[0][0]
        (array([ -8.5714, -20.    ]), {0: 1.0, 1: 0.0})
        """
        rewards = as_floats(settings.pop("R", rewards), "rewards")
        transitions, discount = settings.pop("Q", transitions), settings.pop("beta", discount)
        state_indices = settings.pop("s_indices", state_indices)
        action_indices = settings.pop("a_indices", action_indices)
        if state_indices is None and action_indices is None:
            dense = as_floats(transitions, "transitions")
            if rewards.ndim != 2 or dense.shape != (*rewards.shape, len(rewards)):
                raise misfit(rewards, dense, "(states, actions) and (states, actions, states)")
            pairs = np.indices(rewards.shape).reshape(2, -1)
            matrix = sparse.csr_array(dense.reshape(rewards.size, len(rewards)))
            return cls._from_pairs(pairs, matrix, rewards.ravel(), discount, settings)
        matrix = as_sparse(transitions, "transitions")
        rewards = as_vector(rewards)
        if rewards.shape != matrix.shape[:1]:
            raise misfit(rewards, matrix, "(pairs,) and (pairs, states)")
        pairs = np.stack([as_indices(own, len(rewards)) for own in (state_indices, action_indices)])
        return cls._from_pairs(pairs, matrix, rewards, discount, settings)

    @classmethod
    def from_mdptoolbox(
        cls, transitions: Any, rewards: Any, discount: Fraction | float = 1, **settings: Any
    ) -> "MDP":
        """Take pymdptoolbox's arrays: a matrix ``transitions[action]``, dense or sparse.

        `rewards` is by state, by state and action, or by action, state and next state.

        >>> import lpgames
        >>> transitions = [[[0.5, 0.5], [0.8, 0.2]], [[0, 1], [0.1, 0.9]]]
        >>> game = MDP.from_mdptoolbox(transitions, [[5, 10], [-1, 2]], 0.9)
        >>> round(lpgames.solve(game).values[0], 4)
        42.4419
        """
        matrices = one_per_action(transitions, "transitions")
        size, actions = matrices[0].shape[0], len(matrices)
        if any(sparse.issparse(part) or np.ndim(part) == 2 for part in head(rewards)):
            paid = one_per_action(rewards, "rewards")
            if len(paid) != actions or paid[0].shape != matrices[0].shape:
                raise InputError("Rewards by transition need the same shape as the transitions.")
            means = [p.multiply(r).sum(axis=1) for p, r in zip(matrices, paid, strict=True)]
            rewards = np.transpose(means)
        table = as_floats(rewards, "rewards")
        table = table if table.shape == (size, actions) else as_vector(table)
        if table.shape not in ((size,), (size, actions)):
            raise InputError(f"Expected {size} x {actions} rewards, found the shape {table.shape}.")
        flat = np.broadcast_to(table.T, (actions, size)).ravel()
        pairs = np.indices((actions, size)).reshape(2, -1)[::-1]
        return cls._from_pairs(pairs, sparse.vstack(matrices, "csr"), flat, discount, settings)

    @classmethod
    def from_gymnasium(cls, env: Any, discount: Fraction | float = 1, **settings: Any) -> "MDP":
        """Take the table ``P`` of a Gymnasium environment, such as Taxi or FrozenLake.

        A step that is marked as terminated ends the game. The value is the mean over the
        environment's start distribution, unless `first` names a state. Its time limit is not
        taken over: give that as `horizon`.
        """
        rows, starts = read_environment(env)
        pairs, places = np.unique(rows[:, :2].astype(np.int64), axis=0, return_inverse=True)
        chances, following, paid = rows[:, 2:].T
        cells = places.ravel(), following.astype(np.int64)
        matrix = sparse.csr_array((chances, cells), (len(pairs), len(starts) + 1))
        rewards = np.bincount(cells[0], chances * paid).astype(float)
        opening = tuple((state, chance) for state, chance in enumerate(starts.tolist()) if chance)
        settings = {"first": None if opening[1:] else opening[0][0], "starts": opening, **settings}
        return EpisodicMDP._from_pairs(pairs.T, matrix, rewards, discount, settings)

    def with_horizon(self, horizon: int) -> Self:
        """End the game after `horizon` decisions. State s of n at step t becomes ``t * n + s``.

        One more state, the last, is the end.

        >>> import lpgames
        >>> round(lpgames.solve(MDP.from_quantecon([[2]], [[[1]]]).with_horizon(3)).values[0], 9)
        6.0
        """
        require_horizon(horizon, self.transitions.nnz, self.criterion, _MOST_STAGED_ENTRIES)
        size = len(self.states)
        count, end = self.offsets[size], horizon * size
        moves = self.transitions[:count]
        onward = sparse.kron(sparse.eye_array(horizon, k=1), moves[:, :size], "csr")
        ending = np.append(np.tile(moves[:, size:].sum(axis=1), horizon - 1), np.ones(count))
        blocks: Any = [[onward, ending[:, None]], [None, np.ones((1, 1))]]
        states = np.add.outer(np.arange(horizon) * size, self.pairs[0, :count])
        actions = np.tile(self.pairs[1, :count], horizon)
        return replace(
            self,
            pairs=np.stack([np.append(states, end), np.append(actions, 0)]),
            transitions=sparse.block_array(blocks, format="csr"),
            rewards=np.append(np.tile(self.rewards[:count], horizon), 0),
        )

    @classmethod
    def _from_pairs(
        cls, pairs: Ints, matrix: Any, rewards: Floats, discount: Any, settings: dict[str, Any]
    ) -> "MDP":
        if not len(rewards):
            raise InputError("The arrays are empty.")
        if pairs[0].max() >= matrix.shape[1]:
            raise InputError(f"State {pairs[0].max()} has no column in the transitions.")
        legal = rewards != (np.inf if settings.get("objective") == "min" else -np.inf)
        keys = pairs[0] * (pairs[1].max() + 1) + pairs[1]
        if not legal.all() or (np.diff(keys) <= 0).any():
            order = np.argsort(keys, kind="stable")
            if len(twice := order[1:][np.diff(keys[order]) == 0]):
                raise InputError("State {}, action {} is listed twice.".format(*pairs[:, twice[0]]))
            order = order[legal[order]]
            pairs, matrix, rewards = pairs[:, order], matrix[order], rewards[order]
        horizon = settings.pop("horizon", None)
        for name in settings.keys() - {own.name for own in fields(cls) if own.init}:
            raise unknown_name("setting", name, ("objective", "criterion", "first", "horizon"))
        game = cls(pairs, matrix, rewards.copy(), discount, **settings)
        return game if horizon is None else game.with_horizon(horizon)

    def _distributions(self) -> sparse.csr_array:
        matrix = self.transitions
        if matrix.nnz and not matrix.data.min() >= 0:
            entry = int(np.flatnonzero(~(matrix.data >= 0))[0])
            row = np.searchsorted(matrix.indptr, entry, side="right") - 1
            raise InputError(f"A probability of {self._where(row)} is {matrix.data[entry]}.")
        totals, lengths = matrix @ np.ones(matrix.shape[1]), np.diff(matrix.indptr)
        if len(bad := np.flatnonzero(abs(totals - 1) > 1.001 * float(ROUNDING_PER_ROW) * lengths)):
            raise InputError(
                f"The probabilities of {self._where(bad[0])} sum to {totals[bad[0]]:.9g}, not 1."
            )
        data = matrix.data
        if abs(totals - 1).max() > _FLOAT_NOISE:
            data = data / np.repeat(totals, lengths)
        indices, starts = (np.asarray(own, np.int32) for own in (matrix.indices, matrix.indptr))
        scaled = sparse.csr_array((data, indices, starts), matrix.shape)
        if not data.all():
            scaled = scaled.copy()
            scaled.eliminate_zeros()
        return scaled

    def _where(self, row: Any) -> str:
        return f"state {self.pairs[0, row]}, action {self.pairs[1, row]}"

    @property
    def minimizes(self) -> bool:
        return self.objective == "min"

    @property
    def states(self) -> range:
        return range(self.transitions.shape[1])

    def _row(self, state: int, action: int) -> int:
        first, last = self.offsets[state : state + 2]
        return int(first + np.searchsorted(self.pairs[1, first:last], action))

    def discounted_transitions(self) -> sparse.csr_array:
        """Give the transitions times the discount."""
        matrix = self.transitions
        if not self.discount:
            return sparse.csr_array(matrix.shape)
        weights = matrix.data * float(self.discount)
        return sparse.csr_array((weights, matrix.indices, matrix.indptr), matrix.shape)

    def _is_final(self, state: int) -> bool:
        rows = slice(*self.offsets[state : state + 2])
        entries = slice(*self.transitions.indptr[[rows.start, rows.stop]])
        return not (self.rewards[rows].any() or (self.transitions.indices[entries] != state).any())

    @property
    def traits(self) -> Traits:
        return Traits(explicit=True, hidden=False, simultaneous=False)

    def start(self) -> int:
        return self.first or 0

    def turn(self, state: int | tuple[int, int]) -> Decision | Chance | Terminal:
        if not isinstance(state, tuple):
            return Decision(0, self.pairs[1, slice(*self.offsets[state : state + 2])].tolist())
        if self._is_final(state[0]):
            return Terminal((0,))
        row, matrix = self._row(*state), self.transitions
        span = slice(*matrix.indptr[row : row + 2])
        return Chance(
            list(zip(matrix.indices[span].tolist(), matrix.data[span].tolist(), strict=True))
        )

    def play(self, state: int | tuple[int, int], action: int) -> int | tuple[int, int]:
        return action if isinstance(state, tuple) else (state, action)

    def reward(self, state: int | tuple[int, int], action: int) -> tuple[float]:
        return (0.0 if isinstance(state, tuple) else float(self.rewards[self._row(state, action)]),)

    def parse_position(self, text: str) -> int:
        if not text.isdecimal() or len(text) > 18 or int(text) not in self.states:
            raise InputError(f"Expected a state from 0 to {self.states[-1]}, found {text!r}.")
        return int(text)


@dataclass(frozen=True, eq=False)
class EpisodicMDP(MDP):
    """A process whose last state is the end, and is not listed. Chance may pick the first state.

    Parameters
    ----------
    starts
        Each state that play may start in, with its probability. They count if `first` is None.
    """

    starts: tuple[tuple[int, float], ...] = field(default=(), repr=False)

    title: ClassVar[str] = "A Gymnasium environment"

    @property
    def traits(self) -> Traits:
        return super().traits  # A game's traits count only if its own class states them.

    @property
    def states(self) -> range:
        return range(self.transitions.shape[1] - 1)

    def start(self) -> Any:
        return _START if self.first is None else self.first

    def turn(self, state: Any) -> Decision | Chance | Terminal:
        if state == _START:
            return Chance(self.starts)
        return Terminal((0,)) if state == len(self.states) else super().turn(state)

    def play(self, state: Any, action: int) -> int | tuple[int, int]:
        return action if state == _START else super().play(state, action)

    def reward(self, state: Any, action: int) -> tuple[float]:
        return (0.0,) if state == _START else super().reward(state, action)
