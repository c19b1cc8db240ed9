"""One player's realisation plans: the solutions of ``E x = (1, 0, ..., 0)`` with ``x >= 0``."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.core.numbers import Number, as_fraction
from lpgames.core.stopwatch import importing
from lpgames.game import Action

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass
class Sequences:
    """One player's sequences. Number 0 is the empty one.

    Attributes
    ----------
    infosets, names, actions
        The information sets, parents first, with their names and actions.
    parent
        For each information set, the sequence that leads to it.
    first
        Information set ``i`` has the sequences from ``first[i]`` up to ``first[i + 1]``.
    """

    infosets: list[Hashable] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    actions: list[tuple[Action, ...]] = field(default_factory=list)
    parent: list[int] = field(default_factory=list)
    first: list[int] = field(default_factory=lambda: [1])

    def __len__(self) -> int:
        return self.first[-1]

    @property
    def labels(self) -> list[str]:
        """A name for each sequence, after its last move."""
        moves = zip(self.names, self.actions, strict=True)
        return ["(empty)", *(f"{name}={action}" for name, actions in moves for action in actions)]

    def constraints(self) -> "csr_array":
        """Give ``E``: a row for the empty sequence, then one for each information set."""
        rows = np.arange(len(self.first))
        entries = np.repeat([1.0, -1.0], [len(self), len(self.parent)])
        places = (
            np.concatenate([np.repeat(rows, np.diff([0, *self.first])), rows[1:]]),
            np.concatenate([np.arange(len(self)), np.array(self.parent, dtype=int)]),
        )
        return sparse_matrix(entries, places, (len(rows), len(self)))

    def best_moves(self, worth: Sequence[Any]) -> list[int]:
        """Give each information set's best sequence, when sequence ``s`` earns ``worth[s]``."""
        total, best = list(worth), [0] * len(self.parent)
        for index in reversed(range(len(self.parent))):
            best[index] = max(range(*self.first[index : index + 2]), key=total.__getitem__)
            total[self.parent[index]] += total[best[index]]
        return best

    def best_plan(self, worth: Sequence[Any]) -> list[int]:
        """List the sequences that a pure best reply to `worth` plays."""
        made = {0}
        for parent, move in zip(self.parent, self.best_moves(worth), strict=True):
            if parent in made:
                made.add(move)
        return sorted(made)

    def behaviour(
        self, plan: Sequence[Any], worth: Sequence[Any] | None = None
    ) -> dict[Hashable, dict[Action, Number]]:
        """Turn a plan into probabilities at each information set.

        Where the plan never leads, play the move that is best by `worth`, or else the first.
        """
        otherwise = self.first if worth is None else self.best_moves(worth)
        number = float if isinstance(plan[0], float) else as_fraction
        strategy, never, always = {}, number(0), number(1)
        for index, (key, actions) in enumerate(zip(self.infosets, self.actions, strict=True)):
            moves = range(*self.first[index : index + 2])
            weights = [max(plan[move], 0) for move in moves]
            if total := sum(weights):
                shares = [number(weight / total) if weight else never for weight in weights]
            else:
                shares = [always if move == otherwise[index] else never for move in moves]
            strategy[key] = dict(zip(actions, shares, strict=True))
        return strategy

    def moves_to(self, sequence: int) -> list[str]:
        """Spell out a sequence."""
        moves = []
        while sequence:
            index = int(np.searchsorted(self.first, sequence, side="right")) - 1
            action = self.actions[index][sequence - self.first[index]]
            moves.append(f"{str(action)!r} at {self.names[index]!r}")
            sequence = self.parent[index]
        return moves[::-1]


def sparse_matrix(entries: Any, places: Any, shape: tuple[int, int]) -> "csr_array":
    """Put `entries` at `places`, which is their rows and then their columns."""
    with importing():
        from scipy.sparse import csr_array

    return csr_array((entries, tuple(places)), shape=shape)
