"""State graphs in rational arithmetic: backward induction, and policy iteration within cycles.

The policy from floating point is nearly always optimal already, so one exact solve of each
component's linear system usually settles it.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import splu

from lpgames.core.arrays import Ints
from lpgames.core.exact import Rational
from lpgames.core.progress import task
from lpgames.errors import CertificationError, TooLargeError, UnsupportedError, flag
from lpgames.families.graphs.model.state_graph import CHANCE, SIMULTANEOUS, ExactChoice, StateGraph
from lpgames.numerics.elimination import Factors, Vector
from lpgames.numerics.lp import Program
from lpgames.numerics.markov.chains import closed_classes
from lpgames.numerics.markov.connectivity import components
from lpgames.numerics.markov.process import Process
from lpgames.numerics.simplex import solve_exactly

LARGEST_COMPONENT = 2000
MOST_BITS = 50_000
MOST_WORK = 5 * 10**10
"""The limit on one elimination's steps, times the bits of its fractions: a few minutes."""

_ALWAYS_QUICK = 50
_MOST_ROUNDS = 200


class ExactAnswer(NamedTuple):
    """Values by state and player, a probability for each choice, and any biases."""

    values: list[list[Rational]]
    profile: list[Rational]
    bias: Sequence[Rational] = ()


def solve_total(graph: StateGraph, guess: Ints) -> ExactAnswer:
    """Maximise each player's total reward. `guess` is a choice for each state."""
    solver = _Solver(graph, guess)
    order, bounds, anchors = components(graph.process, graph.start)
    _require_small(int(np.diff(bounds).max()))
    states, ends = order.tolist(), bounds.tolist()
    with task("Solving exactly", total=len(states)) as advance:
        for first, last in pairwise(ends):
            if anchors[states[last - 1]]:
                solver.iterate(states[first:last])
            else:
                solver.back_up(states[first])
            if solver.values[states[first]][0].denominator.bit_length() > MOST_BITS:
                raise TooLargeError(f"The fractions pass the limit of {MOST_BITS:,} bits.")
            advance(last - first)
    return ExactAnswer(solver.values, solver.profile)


def _require_small(states: int) -> None:
    if states > LARGEST_COMPONENT:
        raise TooLargeError(
            f"{states:,} states lie on common cycles. The limit for exact fractions is "
            f"{LARGEST_COMPONENT:,}."
        )


class _Solver:
    def __init__(self, graph: StateGraph, guess: Ints) -> None:
        assert graph.exact is not None
        self._graph, self._choices = graph, graph.exact
        self._offsets: list[int] = graph.offsets.tolist()
        self._owners: list[int] = graph.owners.tolist()
        self._chosen: list[int] = guess.tolist()
        self.values = [[mpq(0)] * graph.players for _ in range(graph.size)]
        self.profile = [mpq(0)] * len(graph.exact)

    def _worth(self, choice: int, player: int) -> Rational:
        rewards, successors = self._choices[choice]
        return sum([w * self.values[t][player] for t, w in successors.items()], rewards[player])

    def _span(self, state: int) -> range:
        return range(self._offsets[state], self._offsets[state + 1])

    def back_up(self, state: int) -> None:
        span, owner = self._span(state), self._owners[state]
        if owner == SIMULTANEOUS:
            cells = [self._worth(choice, 0) for choice in span]
            mix = dict(zip(span, _matrix_game(cells, self._graph.shapes[state][1]), strict=True))
        elif len(span) == 1:
            mix = {span[0]: mpq(1)}
        else:
            mix = {max(span, key=lambda choice: self._worth(choice, owner)): mpq(1)}
        for choice, probability in mix.items():
            self.profile[choice] = probability
            for player in range(self._graph.players if probability else 0):
                self.values[state][player] += probability * self._worth(choice, player)

    def iterate(self, states: list[int]) -> None:
        if any(self._owners[state] == SIMULTANEOUS for state in states):
            raise UnsupportedError(
                "With simultaneous moves and cycles the value may be irrational, so there is no "
                f"exact answer. Leave out {flag('exact')} to get bounds."
            )
        for _ in range(_MOST_ROUNDS):
            self._evaluate(states)
            switches = {s: c for s in states if (c := self._best(s)) != self._chosen[s]}
            if not switches:
                for state in states:
                    self.profile[self._chosen[state]] = mpq(1)
                return
            last = max(self._owners[state] for state in switches)
            for state, choice in switches.items():
                if self._owners[state] == last:
                    self._chosen[state] = choice
        raise CertificationError(
            f"No equilibrium in pure strategies was found. Leave out {flag('exact')}."
        )

    def _best(self, state: int) -> int:
        owner = max(self._owners[state], 0)
        return _improved(self._chosen[state], self._span(state), lambda c: self._worth(c, owner))

    def _evaluate(self, states: list[int]) -> None:
        places = {state: place for place, state in enumerate(states)}
        played = [self._choices[self._chosen[state]] for state in states]
        rows = [{places[t]: w for t, w in c.successors.items() if t in places} for c in played]
        closed = _closed_classes(rows) >= 0
        if any(any(choice.rewards) for choice, shut in zip(played, closed, strict=True) if shut):
            raise UnsupportedError("A state's value is infinite, so there is no exact answer.")
        system = [_less({at: mpq(1)}, {} if closed[at] else row) for at, row in enumerate(rows)]
        factors = _factors(system)
        for state in states:
            self.values[state] = [mpq(0)] * self._graph.players
        for player in range(self._graph.players):
            exits = {at: self._worth(self._chosen[state], player) for state, at in places.items()}
            for place, value in factors.solve_transposed(exits).items():
                self.values[states[place]][player] = value


def _improved(held: int, choices: range, worth: Callable[[int], Any]) -> int:
    return max([held, *choices], key=worth)


def _less(first: Vector, second: Vector) -> Vector:
    entries = {key: first.get(key, 0) - second.get(key, 0) for key in first | second}
    return {key: value for key, value in entries.items() if value}


def _factors(rows: Sequence[Vector]) -> Factors:
    """Factorise, unless the same in floats shows that the fractions would take too long."""
    if len(rows) > _ALWAYS_QUICK:
        trial = splu((3 * eye_array(len(rows)) - _pattern(rows)).tocsc(), "MMD_AT_PLUS_A")
        steps = np.diff(trial.L.indptr).astype(float) @ np.diff(trial.U.tocsr().indptr)
        scales = (math.lcm(*(entry.denominator for entry in row.values())) for row in rows)
        if steps * sum(map(math.log2, scales)) > MOST_WORK:
            raise TooLargeError(
                f"{len(rows):,} equations are too densely linked to solve in fractions within "
                f"minutes. Leave out {flag('exact')} to get proven bounds."
            )
    return Factors(rows)


def _pattern(rows: Sequence[Vector]) -> csr_array:
    """Keep only where the entries are, and whether a row sums to 1. Any other sums to a half."""
    weights = [(1 if sum(row.values()) == 1 else 0.5) / len(row) for row in rows for _ in row]
    starts = np.cumsum([0, *map(len, rows)])
    targets = np.array([target for row in rows for target in row], np.int32)
    return csr_array((np.array(weights), targets, starts), (len(rows), len(rows)))


def _closed_classes(rows: Sequence[Vector]) -> Ints:
    return closed_classes(Process(np.arange(len(rows) + 1), _pattern(rows), np.zeros(len(rows))))


def _matrix_game(cells: list[Rational], width: int) -> list[Rational]:
    """Give the product of the optimal mixes."""
    rows = [cells[first : first + width] for first in range(0, len(cells), width)]
    columns = list(zip(*rows, strict=True))
    row, column = max(rows, key=min), min(columns, key=max)
    if min(row) == max(column):
        saddle = rows.index(row) * width + columns.index(column)
        return [mpq(cell == saddle) for cell in range(len(cells))]
    shift = 1 - min(cells)
    program = Program(
        [{place: cell + shift for place, cell in enumerate(column)} for column in columns],
        limits=[mpq(1)] * len(rows),
        objective=[mpq(1)] * width,
    )
    optimum = solve_exactly(program)
    return [x * y / optimum.value**2 for x in optimum.dual for y in optimum.primal]


def solve_average(graph: StateGraph, guess: Ints) -> ExactAnswer:
    """Maximise one player's reward per decision, by multichain policy iteration."""
    assert graph.exact is not None
    _require_small(graph.size)
    choices, chosen = graph.exact, guess.tolist()
    spans = [range(*ends) for ends in pairwise(graph.offsets.tolist())]
    for _ in range(_MOST_ROUNDS):
        gain, bias = _long_run([choices[choice] for choice in chosen], graph.owners != CHANCE)
        offers = [
            (_mean(successors, gain), rewards[0] + _mean(successors, bias))
            for rewards, successors in choices
        ]
        for rank in ([offer[0] for offer in offers], offers):
            better = [_improved(*at, rank.__getitem__) for at in zip(chosen, spans, strict=True)]
            if better != chosen:
                break
        else:
            taken = set(chosen)
            profile = [mpq(choice in taken) for choice in range(len(choices))]
            return ExactAnswer([[value] for value in gain], profile, bias)
        chosen = better
    raise CertificationError(f"Policy iteration did not settle in {_MOST_ROUNDS} rounds.")


def _mean(successors: Vector, values: list[Rational]) -> Rational:
    return sum(weight * values[target] for target, weight in successors.items())


def _long_run(played: list[ExactChoice], timed: Any) -> tuple[list[Rational], list[Rational]]:
    """Solve for the gains, then the biases. A closed class's first state has a bias of 0."""
    size, one = len(played), mpq(1)
    labels, firsts = np.unique(_closed_classes([c.successors for c in played]), return_index=True)
    references = set(firsts[labels >= 0].tolist())
    equations = [
        {size + state: one} if state in references else _less({state: one}, choice.successors)
        for state, choice in enumerate(played)
    ]
    for state, choice in enumerate(played):
        onward = {size + target: weight for target, weight in choice.successors.items()}
        equations.append(_less({size + state: one, state: mpq(int(timed[state]))}, onward))
    paid = {size + state: choice.rewards[0] for state, choice in enumerate(played)}
    solved = _factors(equations).solve_transposed(paid)
    unknowns = [solved.get(place, mpq(0)) for place in range(2 * size)]
    return unknowns[:size], unknowns[size:]
