"""The linear program of a decision process, for the user's own solver.

It is the dual of the one that the method ``lp`` solves. With the occupancies ``x``::

    maximise rewards . x   subject to   what leaves each state - what enters it = 1 at the start

For the average reward, ``x`` holds the long-run shares and ``y`` the visits before play settles.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from lpgames.core.arrays import Floats
from lpgames.core.claims import Strategy
from lpgames.core.rules import state_name
from lpgames.core.tolerances import ROUNDING
from lpgames.errors import TooLargeError
from lpgames.families.graphs.model.graph_policy import GraphStrategy
from lpgames.families.graphs.model.protocol import plain
from lpgames.families.graphs.model.state_graph import CHANCE
from lpgames.families.graphs.solve.average import gain_constraints
from lpgames.families.graphs.solve.solitaire import MOST_CHOICES_FOR_LP, balance
from lpgames.families.graphs.tasks.candidates import candidates
from lpgames.families.graphs.tasks.forms import GraphForms
from lpgames.numerics.lp import Program, is_well_scaled
from lpgames.numerics.markov.chains import skip_chance
from lpgames.numerics.markov.connectivity import end_components, reachable
from lpgames.numerics.markov.stochastic_game import Answer
from lpgames.numerics.named_program import NOISE, Move, NamedProgram

_TIE = 1e-12
_INTERIOR_GAP = 1e-5
"""What an interior-point solver may lose, as a share of the largest value."""


class OccupancyProgram(NamedProgram):
    """Finds how often to take each action in each state, from the start."""

    def __init__(self, forms: GraphForms) -> None:
        graph_size = forms.rules.graph_size
        states = graph_size(forms.start)[0] if graph_size else forms.rules.traits.states
        if states > MOST_CHOICES_FOR_LP:
            raise TooLargeError(
                f"The linear program would pass the limit of {MOST_CHOICES_FOR_LP:,} variables."
            )
        self._forms, self.sign, game = forms, forms.sign, forms.stochastic_game
        process = game.process.column(0)
        if forms.average:
            process = skip_chance(process, game.owners == CHANCE)
            passing, staying = np.split(np.arange(2 * len(process.rewards)), 2)
            matrix, further = gain_constraints(process)[np.r_[staying, passing]].T, "y"
            owners = np.tile(process.sources, 2)
        else:
            # Idling for ever in a loop without rewards is worth 0, so play may as well stop there.
            self._loops, self._idling = end_components(process, process.rewards == 0)
            self._stops = np.unique(process.sources[self._idling])
            stops = eye_array(process.size, format="csc")[:, self._stops]
            matrix, further = hstack([balance(process).T, stops]), "stop"
            owners = np.r_[process.sources, self._stops]
        self._process, choices = process, len(process.rewards)
        rewards = np.pad(process.rewards, (0, len(owners) - choices))
        # A loop that the start cannot reach would otherwise be paid for without being played.
        rewards[~reachable(process, game.start)[owners]] = 0
        if not is_well_scaled(rewards):
            self.objective_unit = float(np.median(abs(rewards[rewards != 0])))
        height = matrix.shape[0]
        start = np.eye(1, height, game.start)[0]
        self.program = Program(csr_array(matrix), start, rewards, equations=range(height))
        self.columns = [f"x{number}" for number in range(choices)]
        self.columns += [f"{further}{number}" for number in range(len(owners) - choices)]

    def _strategy(self, profile: Floats) -> GraphStrategy:
        return GraphStrategy(self._forms.game, self._forms.graph, profile, 0)

    def moves(self) -> Iterator[Move]:
        strategy = self._strategy(np.zeros(len(self._process.rewards)))
        for place in strategy.places.tolist():
            name, first = strategy.name(place), int(self._process.offsets[place])
            for column, action in enumerate(strategy.at(place)[0], first):
                yield Move(name, str(action), column)

    def priced_rows(self) -> list[str]:
        return [state_name(self._forms.game, plain(state)) for state in self._forms.graph.states]

    def explanation(self) -> list[str]:
        meaning = "long-run share" if self._forms.average else "expected discounted count"
        return [
            f"The optimum is the value. x is the {meaning} of each action in each state.",
            "The price of a state's equation is its value, wherever optimal play leads.",
        ]

    def without_noise(self, levels: Floats) -> Floats:
        """Drop the actions that lose value, if they have mere traces and lose next to nothing.

        A rarely visited state would otherwise play them often. A vertex has no such traces, and a
        constraint that binds loses more.
        """
        if self._forms.average or not ((levels > 0) & (levels < NOISE)).any():
            return levels
        values = self._optimal.values[:, 0]
        losses = self.program.float_matrix().T @ values - np.asarray(self.program.objective)
        size = abs(values).max()
        poor = losses > _TIE * size
        is_vertex = 4 * np.count_nonzero(levels[poor] > 0) < np.count_nonzero(poor)
        if is_vertex or levels @ losses > _INTERIOR_GAP * size:
            return levels
        return np.where(poor, 0.0, levels)

    def strategies(self, levels: Floats, prices: Floats | None) -> dict[int, Strategy]:
        """Play in proportion to the occupancies, and optimally where they say nothing."""
        process = self._process
        weights, further = np.split(np.where(levels > NOISE, levels, 0.0), [len(process.rewards)])

        def at_own_state(amounts: Floats) -> Floats:
            return np.asarray(np.bincount(process.sources, amounts)[process.sources], float)

        weights = np.where(weights > ROUNDING * at_own_state(weights), weights, 0.0)
        if self._forms.average:
            weights = np.where(at_own_state(weights) > 0, weights, further)
        else:
            resting = np.isin(self._loops, self._loops[self._stops[further > 0]])
            weights = np.where(resting[process.sources], self._idling, weights)
        if not (visited := at_own_state(weights) > 0).all():
            weights = np.where(visited, weights, self._optimal.profile)
        return {0: self._strategy(weights / at_own_state(weights))}

    @cached_property
    def _optimal(self) -> Answer:
        return next(iter(candidates(self._forms, "newton", 0.0)))
