"""The compiled sweeps of value iteration and of Newton's method."""

from typing import NamedTuple

import numpy as np

from lpgames.core.arrays import Array, Bools, Floats, Ints
from lpgames.core.compiled import kernel, kernel_with
from lpgames.numerics.markov.stochastic_game import StochasticGame

MOST_ANCHORS = 32
MOST_STEPS = 40

_TIE = 4e-15
_LEAST_PIVOT = 1e-12
_STAND_IN_PIVOT = 1e-8

_inlined = kernel_with(inline="always")
# Counting references to the graph's arrays, at every state, would slow the sweeps.
_uncounted = kernel_with(_nrt=False)


class Graph(NamedTuple):
    """A game, as the kernels take it."""

    offsets: Ints
    rows: Array
    targets: Array
    weights: Floats
    rewards: Floats
    owners: Array


class Trace(NamedTuple):
    """The worst residual at each Newton step, and the last lone anchor's iterates.

    `last` holds that anchor's component, its number of iterates, and the start's rank. Components
    past that rank cannot be reached.
    """

    residuals: Floats
    iterates: Floats
    last: Ints


def compiled(game: StochasticGame) -> Graph:
    """Lay a game out for the kernels."""
    rewards = np.ascontiguousarray(game.process.rewards, np.float64)
    return Graph(*game.process.arrays, rewards, np.ascontiguousarray(game.owners, np.int8))


@_inlined
def _worth(graph: Graph, choice: int, values: Floats, column: int) -> float:
    total: float = graph.rewards[choice, column]
    for entry in range(graph.rows[choice], graph.rows[choice + 1]):
        total += graph.weights[entry] * values[graph.targets[entry], column]
    return total


@_inlined
def _interest(graph: Graph, state: int) -> tuple[int, float]:
    """Give the column that the state's owner cares about, and its sign."""
    if graph.rewards.shape[1] == 1:
        return 0, -1.0 if graph.owners[state] == 1 else 1.0
    return max(graph.owners[state], 0), 1.0


@_inlined
def _choose(graph: Graph, state: int, values: Floats, held: int) -> tuple[int, int, float]:
    """Give the best choice, the owner's column, and its worth there.

    A tie goes to the choice that is `held`, and then to the first.
    """
    column, sign = _interest(graph, state)
    best, top = held, _worth(graph, held, values, column)
    for choice in range(graph.offsets[state], graph.offsets[state + 1]):
        if choice != held:
            worth = _worth(graph, choice, values, column)
            if sign * (worth - top) > _TIE * abs(top):
                best, top = choice, worth
    return best, column, top


@_uncounted
def sweep(graph: Graph, order: Ints, old: Floats, new: Floats, chosen: Ints) -> tuple[float, int]:
    """Back up each state once, in place if `new` is `old`.

    Give the largest change of a value, and how many states changed their choice.
    """
    change, switches = 0.0, 0
    for state in order:
        best, own, top = _choose(graph, state, old, chosen[state])
        switches += best != chosen[state]
        chosen[state] = best
        for column in range(old.shape[1]):
            value = top if column == own else _worth(graph, best, old, column)
            change = max(change, abs(value - old[state, column]))
            new[state, column] = value
    return change, switches


@kernel
def improve(offsets: Ints, worth: Floats, chosen: Ints) -> int:
    """Switch each state to its choice of the greatest `worth`. Give how many switched."""
    switches = 0
    for state in range(len(chosen)):
        best = chosen[state]
        top = worth[best] + _TIE * abs(worth[best])
        for choice in range(offsets[state], offsets[state + 1]):
            best = choice if worth[choice] > top else best
            top = max(top, worth[choice])
        switches += best != chosen[state]
        chosen[state] = best
    return switches


@kernel
def retrograde(
    graph: Graph,
    components: tuple[Ints, Ints, Bools, Ints],
    span: tuple[int, int],
    values: Floats,
    chosen: Ints,
    trace: Trace,
) -> int:
    """Solve a `span` of the components. Stop early at one that defeats Newton's method."""
    order, bounds, anchors, ranks = components
    component = span[0]
    while component < span[1]:
        ahead = component
        while ahead < span[1] and not anchors[order[bounds[ahead + 1] - 1]]:
            ahead += 1
        # A component with cycles ends with an anchor, so all before `ahead` are single states.
        sweep(graph, order[bounds[component] : bounds[ahead]], values, values, chosen)
        if ahead == span[1]:
            break
        members = order[bounds[ahead] : bounds[ahead + 1]]
        if not _newton(graph, members, anchors, ranks, values, chosen, trace, ahead):
            return ahead
        component = ahead + 1
    return span[1]


@kernel
def _newton(
    graph: Graph,
    members: Ints,
    anchors: Bools,
    ranks: Ints,
    values: Floats,
    chosen: Ints,
    trace: Trace,
    component: int,
) -> bool:
    count = 0
    for state in members:
        count += anchors[state]
    if count > MOST_ANCHORS:
        return False
    slopes, cuts = _unit_slopes(members, anchors, count)
    system, steps = np.zeros((count, count)), np.zeros((count, values.shape[1]))
    bracket, iterates, calm = np.array([-np.inf, np.inf]), np.zeros(MOST_STEPS), 0
    for step in range(MOST_STEPS):
        iterates[step] = values[cuts[0], 0]
        switched = _linearise(graph, members, anchors, ranks, values, chosen, slopes, system, steps)
        residual, size = _largest(steps, values, cuts)
        trace.residuals[step] = max(trace.residuals[step], residual)
        leaves = _eliminate(system, steps)
        calm = 0 if switched else calm + 1
        if calm > 1 or (calm and residual <= 1e-15 * size):
            if steps.size == 1 and ranks[members[0]] <= trace.last[2]:
                for number in range(step + 1):
                    trace.iterates[number] = iterates[number]
                trace.last[0], trace.last[1] = component, step + 1
            return leaves and not _tempted_to_idle(graph, members, ranks, values, chosen)
        if steps.size == 1:
            steps[0, 0], inside = _bracketed(bracket, iterates[step], steps[0, 0])
            calm = calm if inside and leaves else -1
        for anchor in range(count):
            for column in range(values.shape[1]):
                values[cuts[anchor], column] += steps[anchor, column]
    return False


@_inlined
def _unit_slopes(members: Ints, anchors: Bools, count: int) -> tuple[Floats, Ints]:
    slopes, cuts, found = np.zeros((len(members), count)), np.zeros(count, np.int64), 0
    for place in range(len(members)):
        if anchors[members[place]]:
            slopes[place, found], cuts[found] = 1.0, members[place]
            found += 1
    return slopes, cuts


@_inlined
def _largest(steps: Floats, values: Floats, cuts: Ints) -> tuple[float, float]:
    residual = size = 0.0
    for anchor in range(len(cuts)):
        for column in range(values.shape[1]):
            residual = max(residual, abs(steps[anchor, column]))
            size = max(size, abs(values[cuts[anchor], column]))
    return residual, size


@_uncounted
def _linearise(
    graph: Graph,
    members: Ints,
    anchors: Bools,
    ranks: Ints,
    values: Floats,
    chosen: Ints,
    slopes: Floats,
    system: Floats,
    residuals: Floats,
) -> bool:
    """Sweep with the anchors held at x. Fill in ``I - f'(x)`` and ``f(x) - x``."""
    switched, anchor, base = False, 0, ranks[members[0]]
    for place in range(len(members)):
        state = members[place]
        best, own, top = _choose(graph, state, values, chosen[state])
        switched, chosen[state] = switched or best != chosen[state], best
        for column in range(values.shape[1]):
            value = top if column == own else _worth(graph, best, values, column)
            if anchors[state]:
                residuals[anchor, column] = value - values[state, column]
            else:
                values[state, column] = value
        for other in range(len(system)):
            slope = 0.0
            for entry in range(graph.rows[best], graph.rows[best + 1]):
                if ranks[graph.targets[entry]] >= base:
                    slope += (
                        graph.weights[entry] * slopes[ranks[graph.targets[entry]] - base, other]
                    )
            if anchors[state]:
                system[anchor, other] = (anchor == other) - slope
            else:
                slopes[place, other] = slope
        anchor += anchors[state]
    return switched


@kernel
def _eliminate(system: Floats, right: Floats) -> bool:
    """Solve in place. A policy that never leaves has slope 1, and gets a long but finite step."""
    leaves = True
    for pivot in range(len(system)):
        if system[pivot, pivot] < _LEAST_PIVOT:
            system[pivot, pivot], leaves = _STAND_IN_PIVOT, False
        for row in range(len(system)):
            factor = system[row, pivot] / system[pivot, pivot] if row != pivot else 0.0
            for column in range(pivot, len(system)):
                system[row, column] -= factor * system[pivot, column]
            for column in range(right.shape[1]):
                right[row, column] -= factor * right[pivot, column]
    for row in range(len(system)):
        for column in range(right.shape[1]):
            right[row, column] /= system[row, row]
    return leaves


@_inlined
def _bracketed(bracket: Floats, point: float, step: float) -> tuple[float, bool]:
    """Bisect in place of a step that leaves the bracket, which is how min-max Newton cycles."""
    bracket[0 if step > 0 else 1] = point
    if bracket[0] < point + step < bracket[1] or abs(step) <= 1e-12 * abs(point):
        return step, True
    return (bracket[0] + bracket[1]) / 2 - point, False


@_uncounted
def _tempted_to_idle(
    graph: Graph, members: Ints, ranks: Ints, values: Floats, chosen: Ints
) -> bool:
    """Tell whether someone who stands to lose has an equal choice that may loop for ever."""
    for state in members:
        column, sign = _interest(graph, state)
        value = sign * values[state, column]
        for choice in range(graph.offsets[state], graph.offsets[state + 1]):
            if value < 0 and choice != chosen[state] and graph.rewards[choice, column] == 0:
                staying = 0.0
                for entry in range(graph.rows[choice], graph.rows[choice + 1]):
                    staying += graph.weights[entry] * (
                        ranks[graph.targets[entry]] >= ranks[members[0]]
                    )
                equal = sign * _worth(graph, choice, values, column) >= value * (1 + 1e-12)
                if equal and staying > 1 - 1e-14:
                    return True
    return False
