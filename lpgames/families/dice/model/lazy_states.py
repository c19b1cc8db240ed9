"""Millions of a game's states, kept as numbers and rebuilt when asked for."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lpgames.core.arrays import Bools, Ints
from lpgames.game import Action, State


class _LazyStates(Sequence[State]):
    @abstractmethod
    def _state_at(self, place: int) -> State: ...

    @abstractmethod
    def _place_if_listed(self, state: State) -> int: ...

    def __getitem__(self, place: Any) -> Any:
        places = self._places[place]
        if isinstance(places, range):
            return [self._state_at(each) for each in places]
        return self._state_at(places)

    def __contains__(self, state: object) -> bool:
        return self._find(state) is not None

    def index(self, state: State, start: int = 0, stop: int | None = None) -> int:
        place = self._find(state)
        if place is None or place not in self._places[start:stop]:
            raise ValueError(f"{state!r} is not among the states")
        return place

    def _find(self, state: State) -> int | None:
        # Callers also try names, which are not of the state's type.
        if type(state) is not self._state_type:
            return None
        place = self._place_if_listed(state)
        return place if place < len(self) and self._state_at(place) == state else None

    @cached_property
    def _places(self) -> range:
        return range(len(self))

    @cached_property
    def _state_type(self) -> type:
        return type(self._state_at(0))


@dataclass(frozen=True, eq=False)
class CodedStates(_LazyStates):
    """The states that have the given `codes`, which are sorted.

    >>> states = CodedStates(np.array([97, 99]), ord, chr)
    >>> list(states), states.index("c"), "b" in states
    (['a', 'c'], 1, False)
    """

    codes: Ints
    encode: Callable[[State], int]
    decode: Callable[[int], State]

    def __len__(self) -> int:
        return len(self.codes)

    def _state_at(self, place: int) -> State:
        return self.decode(self.codes.item(place))

    def _place_if_listed(self, state: State) -> int:
        return int(self.codes.searchsorted(self.encode(state)))


@dataclass(frozen=True, eq=False)
class RolledStates(_LazyStates):
    """All `positions` before their roll, and then each one with each roll that is `possible`.

    The states are named tuples with a field ``roll``. `possible` is positions by `rolls`.
    """

    positions: CodedStates
    rolls: Sequence[Action]
    possible: Bools

    @cached_property
    def _rolled(self) -> Ints:
        return np.flatnonzero(self.possible)

    def __len__(self) -> int:
        return len(self.positions) + len(self._rolled)

    def _state_at(self, place: int) -> State:
        if place < len(self.positions):
            return self.positions._state_at(place)
        position, roll = divmod(self._rolled.item(place - len(self.positions)), len(self.rolls))
        return self.positions._state_at(position)._replace(roll=self.rolls[roll])

    def _place_if_listed(self, state: State) -> int:
        position = self.positions._place_if_listed(state)
        if state.roll not in self.rolls:
            return position
        cell = position * len(self.rolls) + self.rolls.index(state.roll)
        return len(self.positions) + int(self._rolled.searchsorted(cell))
