"""Strategies and values by state, as mappings that read a state graph's arrays on demand."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import index
from typing import Any

import numpy as np

from lpgames.core.arrays import Array, Ints
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.rules import state_name
from lpgames.families.graphs.model.protocol import Opening, plain
from lpgames.families.graphs.model.state_graph import SIMULTANEOUS, StateGraph
from lpgames.game import Action, Game, Simultaneous, State


def _place(graph: StateGraph, state: State) -> int:
    try:
        # A range would look through all its numbers for anything that is not a plain int.
        return graph.states.index(index(state) if isinstance(graph.states, range) else state)
    except (ValueError, TypeError, AttributeError, IndexError):
        raise KeyError(state) from None


class GraphStrategy(Mapping[Hashable, Mapping[Action, Number]]):
    """One player's part of `profile`, which has a probability for each choice of the graph."""

    def __init__(self, game: Game, graph: StateGraph, profile: Array, player: int) -> None:
        self.game, self.graph, self.profile, self.player = game, graph, profile, player

    @cached_property
    def places(self) -> Ints:
        """The states at which the player moves."""
        return np.flatnonzero(np.isin(self.graph.owners, (self.player, SIMULTANEOUS)))

    @cached_property
    def _by_key(self) -> dict[Hashable, int]:
        owners = self.graph.owners
        return {key: at for at, key in self.graph.keys.items() if owners[at] == self.player}

    def name(self, place: int) -> str:
        """Give the name under which files list a state of the graph."""
        if place in self.graph.keys:
            return str(self.graph.keys[place])
        return state_name(self.game, self.graph.states[place])

    def at(self, place: int) -> tuple[Sequence[Action], list[Any]]:
        """Give the player's actions at a state of the graph, and their probabilities."""
        turn: Any = self.game.turn(self.graph.states[place])
        joint = self.profile[self.graph.process.choices(place)]
        if not isinstance(turn, Simultaneous):
            return turn.actions, joint.tolist()
        by_action = np.moveaxis(joint.reshape(self.graph.shapes[place]), self.player, 0)
        return turn.actions[self.player], by_action.reshape(len(by_action), -1).sum(axis=1).tolist()

    def __getitem__(self, situation: Hashable) -> dict[Action, Number]:
        place = self._by_key.get(situation)
        if place is None:
            place = _place(self.graph, situation)
            moves = self.graph.owners[place] in (self.player, SIMULTANEOUS)
            if not moves or place in self.graph.keys:
                raise KeyError(situation)
        actions, probabilities = self.at(place)
        number = as_fraction if self.profile.dtype == object else float
        return {action: number(p) for action, p in zip(actions, probabilities, strict=True)}

    def __iter__(self) -> Iterator[Hashable]:
        keys, states = self.graph.keys, self.graph.states
        return (keys[at] if at in keys else states[at] for at in self.places.tolist())

    def __len__(self) -> int:
        return len(self.places)

    def __repr__(self) -> str:
        return f"<strategy of player {self.player + 1} at {len(self):,} states>"


class StateValues(Mapping[State, Number]):
    """The first player's value at the states `shown`. ``numpy.asarray`` gives them all, in order.

    A value that could not be certified is NaN.
    """

    def __init__(self, graph: StateGraph, values: Array, shown: Ints) -> None:
        self._graph, self._values, self._shown = graph, values, shown

    def __getitem__(self, state: State) -> Number:
        opens = self._graph.states[self._graph.start] == Opening(state)
        value = self._values[self._graph.start if opens else _place(self._graph, state)]
        return as_fraction(value) if self._values.dtype == object else float(value)

    def __iter__(self) -> Iterator[State]:
        return (plain(self._graph.states[place]) for place in self._shown.tolist())

    def __len__(self) -> int:
        return len(self._shown)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self._values[self._shown].astype(dtype or np.float64)

    def __repr__(self) -> str:
        return f"<values at {len(self):,} states>"
