"""A game with nothing hidden, laid out twice: once for the solvers and once for the verifier."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lpgames.catalog.mdp import MDP
from lpgames.catalog.preferences import preference_matrix
from lpgames.catalog.transitions import TransitionGame
from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.exact import rational
from lpgames.core.rules import Rules
from lpgames.core.traits import Traits
from lpgames.core.walking import without_garbage_collection
from lpgames.errors import CertificationError, RulesError, UnsupportedError
from lpgames.families.graphs.model.protocol import Opening, plain, require_small
from lpgames.families.graphs.model.state_graph import StateGraph
from lpgames.families.graphs.solve.walk import state_graph
from lpgames.families.graphs.verify.bellman import constant_sum
from lpgames.families.graphs.verify.enumeration import list_states
from lpgames.families.graphs.verify.state_space import StateSpace
from lpgames.game import Game, State, Terminal
from lpgames.numerics.markov.connectivity import end_components
from lpgames.numerics.markov.stochastic_game import StochasticGame

AVERAGE_FOR_ONE = "The average reward is solved for one player. Use a discount."

_AGREEMENT = 1e-9


class Engine(NamedTuple):
    """Builds a game's graph without a walk. `audit` holds what it built against the rules."""

    graph: Callable[[State], StateGraph]
    audit: Callable[[StateSpace], StateSpace]


@dataclass(frozen=True, eq=False)
class GraphForms:
    """A game from a starting state. Each form is built when it is first needed.

    The solvers' `graph` and the verifier's `space` pay the game's own payoffs. `stochastic_game`
    and `utilities` are the same two, paying what each player maximises: costs are negated, and any
    `preferences` are applied.
    """

    rules: Rules
    start: State
    preferences: Any = None
    engine: Engine | None = None
    exact: bool = False

    @property
    def game(self) -> Game:
        return self.rules.game

    @property
    def players(self) -> int:
        return self.rules.players

    @property
    def sign(self) -> int:
        return self.rules.sign

    @property
    def average(self) -> bool:
        """Whether the aim is the reward per decision."""
        if self.rules.average and self.players > 1:
            raise UnsupportedError(AVERAGE_FOR_ONE)
        return self.rules.average

    @cached_property
    def in_fractions(self) -> "GraphForms":
        return replace(self, exact=True)

    @cached_property
    def traits(self) -> Traits:
        simultaneous, cyclic = self.simultaneous, self.cyclic
        found = replace(self.rules.traits, hidden=False, simultaneous=simultaneous, cyclic=cyclic)
        return replace(found, constant_sum=self.single_valued if self.players < 3 else None)

    @cached_property
    def weights(self) -> Array:
        """What each player (a row) makes of each payoff (a column)."""
        rows = np.eye(self.players, dtype=int) if self.preferences is None else self.preferences
        matrix = preference_matrix(rows, self.players)
        return np.array([[self.sign * rational(weight) for weight in row] for row in matrix])

    @property
    def as_paid(self) -> bool:
        """Whether the utilities are the payoffs themselves."""
        return self.preferences is None and self.sign > 0

    @property
    def _listed(self) -> Sequence[State]:
        """The states of a game that is given as data, whether or not play can reach them."""
        return self.game.states if isinstance(self.game, MDP | TransitionGame) else ()

    @property
    def _roots(self) -> list[State]:
        if self.rules.graph_size:  # It spares a long walk to the limit.
            require_small(*self.rules.graph_size(self.start), exact=self.exact)
        return [self.start, *self._listed]

    @cached_property
    def ready_made(self) -> bool:
        """Whether the graph is an engine's, numbered otherwise than by a walk."""
        return self.engine is not None and not isinstance(self.game.turn(self.start), Terminal)

    @cached_property
    def graph(self) -> StateGraph:
        if self.engine and self.ready_made:
            built = self.engine.graph(self.start)
            if not self.exact:
                return built
            require_small(built.size, 0, exact=True)
        with without_garbage_collection():
            return state_graph(self.game, self._roots, exact=self.exact)

    @cached_property
    def space(self) -> StateSpace:
        if self.engine and self.ready_made and not self.exact:
            graph = self.graph
            space = StateSpace(self.game, graph.states, graph.owners, graph.process, graph.start)
            return self.engine.audit(space)
        with without_garbage_collection():
            return list_states(self.game, self._roots, exact=self.exact)

    def require_same_reading(self) -> None:
        """Make sure that a choice of the graph is the same choice of the state space."""
        graph, space = self.graph, self.space
        same = graph.states is space.states or list(graph.states) == space.states
        if not same or not np.array_equal(graph.offsets, space.process.offsets):
            raise RulesError(
                "Two walks of the rules gave different states. `turn` and `play` must depend "
                "only on their arguments, and equal states must compare equal."
            )
        if self._misread is not None:
            raise CertificationError(
                f"The solver and the verifier read the rules differently at {self._misread!r}."
            )

    @cached_property
    def _misread(self) -> str | None:
        """A state at which the two walks differ, by what they make of random values.

        Bounds alone would miss a fault of the verifier's that leaves the best policy as it is.
        """
        ours, theirs = self.graph.process, self.space.process
        if ours is theirs:
            return None
        probe = np.random.default_rng(0).uniform(1, 2, ours.size)
        moves = abs(ours.transitions @ probe - theirs.transitions @ probe) > _AGREEMENT
        paid = abs(ours.rewards - theirs.rewards) > _AGREEMENT * self.graph.largest_payment
        wrong = ours.sources[moves | paid.any(axis=1)]
        return self.space.name(int(wrong[0])) if len(wrong) else None

    @cached_property
    def utilities(self) -> StateSpace:
        return self.space if self.as_paid else self.space.valuing(self.weights)

    @cached_property
    def constant(self) -> float | None:
        """What two players' utilities always add up to, even in endless play, which pays 0."""
        process = self.utilities.process
        total = constant_sum(process)
        if total and end_components(process)[1].any():
            return None
        return total

    @property
    def single_valued(self) -> bool:
        """Whether the game has one value: it is for one player, or for two who are opposed."""
        return self.players == 1 or self.constant is not None

    @property
    def simultaneous(self) -> bool:
        return bool(self.graph.shapes)

    @cached_property
    def stochastic_game(self) -> StochasticGame:
        graph = self.graph if self.as_paid else self.graph.valuing(self.weights)
        process = graph.process
        if self.players > 1 and self.single_valued:
            process = process.paying(np.ascontiguousarray(process.rewards[:, :1]))
        return StochasticGame(process, graph.owners, graph.start)

    @property
    def cyclic(self) -> bool:
        always_goes_on = np.diff(self.graph.transitions.indptr).all()  # It spares the search.
        return bool(always_goes_on or self.stochastic_game.components.anchors.any())

    @cached_property
    def shown(self) -> Ints:
        """The states that users know: not the steps within a transition, nor a second opening."""
        states = self.space.states
        if self._listed and (self.exact or not self.ready_made):
            places = {state: place for place, state in enumerate(states)}
            return np.array([places[state] for state in self._listed])
        if type(states[0]) is not Opening:
            return np.arange(len(states))
        later = [type(state) is not Opening and state != plain(states[0]) for state in states[1:]]
        return np.flatnonzero([True, *later])

    def for_each_player(self, columns: Floats) -> Floats:
        """Turn a game's values into a column for each player's utility."""
        if columns.shape[1] == self.players:
            return columns
        return np.column_stack([columns, (self.constant or 0.0) - columns])


def array_engine(game: Game) -> Engine | None:
    """Take an MDP's arrays as its graph. They are its rules, unless a subclass has others."""
    if type(game) is not MDP:
        return None

    def graph(start: State) -> StateGraph:
        owners, moves = np.zeros(len(game.states), np.int8), game.discounted_transitions()
        first = game.parse_position(str(start))
        return StateGraph(game.states, owners, game.offsets, moves, game.rewards[:, None], first)

    return Engine(graph, lambda space: space)
