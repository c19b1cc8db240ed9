"""A game with nothing hidden, laid out twice: once for the solvers and once for the verifier."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from lpgames.catalog.mdp import MDP
from lpgames.catalog.preferences import preference_matrix
from lpgames.catalog.transitions import TransitionGame
from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.exact import rational
from lpgames.core.rules import player_count
from lpgames.core.walking import without_garbage_collection
from lpgames.errors import RulesError, UnsupportedError
from lpgames.families.dice.solve import graph_engine
from lpgames.families.dice.verify.audit import audited
from lpgames.families.graphs.model.state_graph import StateGraph
from lpgames.families.graphs.solve.contest import Contest
from lpgames.families.graphs.solve.walk import state_graph
from lpgames.families.graphs.verify.bellman import constant_sum
from lpgames.families.graphs.verify.listing import Listing
from lpgames.families.graphs.verify.listing_walk import list_states
from lpgames.families.graphs.verify.rule_checks import Opening, plain, require_small
from lpgames.game import Game, State, Terminal
from lpgames.numerics.markov.search import end_components


@dataclass(frozen=True, eq=False)
class Arena:
    """A game from a starting state. Each part is built when it is first needed.

    `graph` and `listing` pay the game's own payoffs. `contest` and `aims` are the same two, paying
    what each player maximises: costs are negated, and any `preferences` are applied.
    """

    game: Game
    start: State
    preferences: Any = None
    exact: bool = False

    @cached_property
    def players(self) -> int:
        return player_count(self.game)

    @property
    def sign(self) -> int:
        return -1 if getattr(self.game, "minimizes", False) else 1

    @property
    def average(self) -> bool:
        """Whether the aim is the reward per decision."""
        criterion = getattr(self.game, "criterion", "total")
        if criterion not in ("total", "average"):
            raise RulesError(f"The criterion must be 'total' or 'average', not {criterion!r}.")
        if criterion == "average" and self.players > 1:
            raise UnsupportedError("The average reward is solved for one player. Use a discount.")
        return criterion == "average"

    @cached_property
    def weights(self) -> Array:
        """What each player (a row) makes of each payoff (a column)."""
        rows = np.eye(self.players, dtype=int) if self.preferences is None else self.preferences
        matrix = preference_matrix(rows, self.players)
        return np.array([[self.sign * rational(weight) for weight in row] for row in matrix])

    @property
    def _as_paid(self) -> bool:
        return self.preferences is None and self.sign > 0

    @property
    def _roots(self) -> list[State]:
        if hasattr(self.game, "graph_size"):  # It spares a long walk to the limit.
            require_small(*self.game.graph_size(self.start), exact=self.exact)
        listed = isinstance(self.game, MDP | TransitionGame)
        return [self.start, *(self.game.states if listed else ())]  # type: ignore[attr-defined]

    @cached_property
    def _engine(self) -> Any:
        return None if isinstance(self.game.turn(self.start), Terminal) else graph_engine(self.game)

    @property
    def ready_made(self) -> bool:
        """Whether the graph is an engine's or an MDP's, numbered otherwise than by a walk."""
        return bool(self._engine or isinstance(self.game, MDP))

    @property
    def _walked(self) -> bool:
        return self.exact or not self.ready_made

    @cached_property
    def graph(self) -> StateGraph:
        if not self._walked:
            return self._ready_graph()
        if self._engine:
            require_small(self._ready_graph().size, 0, exact=True)
        with without_garbage_collection():
            return state_graph(self.game, self._roots, exact=self.exact)

    def _ready_graph(self) -> StateGraph:
        game = self.game
        if not isinstance(game, MDP):
            built: StateGraph = self._engine.graph(game, self.start)
            return built
        start, owners = game.parse_position(str(self.start)), np.zeros(len(game.states), np.int8)
        moves = game.discounted_transitions()
        return StateGraph(game.states, owners, game.offsets, moves, game.rewards[:, None], start)

    @cached_property
    def listing(self) -> Listing:
        if self._walked:
            with without_garbage_collection():
                return list_states(self.game, self._roots, exact=self.exact)
        graph = self.graph
        listing = Listing(self.game, graph.states, graph.owners, graph.process, graph.start)
        if not self._engine:
            return listing  # An MDP's arrays are its rules.
        return audited(listing, partial(self._engine.lookahead, self.game, graph.states))

    def require_same_states(self) -> None:
        """Make sure that a choice of the graph is the same choice of the listing."""
        graph, listing = self.graph, self.listing
        same = graph.states is listing.states or list(graph.states) == listing.states
        if not same or not np.array_equal(graph.offsets, listing.process.offsets):
            raise RulesError(
                "Two walks of the rules gave different states. `turn` and `play` must depend "
                "only on their arguments, and equal states must compare equal."
            )

    @cached_property
    def aims(self) -> Listing:
        return self.listing if self._as_paid else self.listing.valuing(self.weights)

    @cached_property
    def constant(self) -> float | None:
        """What two players' aims always add up to. Endless play pays 0, so it must not differ."""
        process = self.aims.process
        total = constant_sum(process)
        if total and end_components(process, np.ones(len(process.rewards), bool))[1].any():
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
    def contest(self) -> Contest:
        graph = self.graph if self._as_paid else self.graph.valuing(self.weights)
        process = graph.process
        if self.players > 1 and self.single_valued:
            process = process.paying(np.ascontiguousarray(process.rewards[:, :1]))
        return Contest(process, graph.owners, graph.start)

    @property
    def cyclic(self) -> bool:
        return bool(self.contest.components.anchors.any())

    @cached_property
    def shown(self) -> Ints:
        """The states that users know: not the steps within a transition, nor a second opening."""
        states = self.listing.states
        if isinstance(self.game, MDP | TransitionGame) and self._walked:
            places = {state: place for place, state in enumerate(states)}
            return np.array([places[state] for state in self.game.states])
        if type(states[0]) is not Opening:
            return np.arange(len(states))
        later = [type(state) is not Opening and state != plain(states[0]) for state in states[1:]]
        return np.flatnonzero([True, *later])

    def for_each_player(self, columns: Floats) -> Floats:
        """Turn a contest's values into a column for each player's aim."""
        if columns.shape[1] == self.players:
            return columns
        return np.column_stack([columns, (self.constant or 0.0) - columns])
