"""Retrograde analysis with Newton's method (Glenn, Fang and Kruskal).

The strongly connected components are solved from last to first. A component's cycles are cut at its
anchors. With the anchors' values held at ``x``, one backward sweep gives their new values ``f(x)``
and the slopes of ``f``, which is piecewise linear, so Newton's method reaches ``f(x) = x`` in a few
steps. Without cycles this is backward induction, or max^n, and ties go to the first action.

A component goes to policy iteration, which is the same method with every state as an anchor, if it
has many anchors, if the steps cycle, or if a policy never leaves it.
"""

import numpy as np

from lpgames.core.arrays import Floats, Ints
from lpgames.core.progress import task
from lpgames.numerics.markov.backups import MOST_STEPS, Trace, compiled, retrograde, sweep
from lpgames.numerics.markov.policy_iteration import policy_iteration
from lpgames.numerics.markov.stochastic_game import Answer, NewtonPath, StochasticGame

_MOST_HANDOVERS = 300
_REPORTS = 20


def newton(game: StochasticGame) -> Answer:
    """Solve a turn-based game."""
    order, bounds, anchors = game.components
    ranks = _inverse(order)
    graph, values, chosen = compiled(game), game.zeros(), game.process.offsets[:-1].copy()
    trace = Trace(np.zeros(MOST_STEPS), np.zeros(MOST_STEPS), np.array([-1, 0, ranks[game.start]]))
    handed: list[tuple[Ints, Answer]] = []
    done, count = 0, len(bounds) - 1
    with task("Solving components", total=len(order)) as advance:
        while done < count:
            began, span = done, (done, min(count, done + count // _REPORTS + 1))
            done = retrograde(graph, (order, bounds, anchors, ranks), span, values, chosen, trace)
            if done < span[1]:
                end = done + 1 if len(handed) < _MOST_HANDOVERS else count
                handed.append(_hand_over(game, order[bounds[done] : bounds[end]], values))
                if end < count and not np.isfinite(handed[-1][1].values).all():
                    return policy_iteration(game, warm=True)
                done = end
            advance(bounds[done] - bounds[began])
    profile, histories = game.pure(chosen), [np.trim_zeros(trace.residuals, "b").tolist()]
    for choices, answer in handed:
        profile[choices] = answer.profile
        histories.append(answer.residuals)
    worst = [max(h[n] for h in histories if n < len(h)) for n in range(max(map(len, histories)))]
    return Answer(values, profile, worst, _path(game, trace))


def _inverse(order: Ints) -> Ints:
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return ranks


def _hand_over(game: StochasticGame, states: Ints, values: Floats) -> tuple[Ints, Answer]:
    part, choices = game.within(states, values)
    answer = policy_iteration(part, warm=True)
    values[states] = answer.values
    return choices, answer


def _path(game: StochasticGame, trace: Trace) -> NewtonPath | None:
    component, steps, _ = trace.last
    if component < 0:
        return None
    order, bounds, _ = game.components
    members = order[bounds[component] : bounds[component + 1]]
    return NewtonPath(int(members[-1]), members, trace.iterates[:steps])


def anchor_function(
    game: StochasticGame, values: Floats, path: NewtonPath, points: Floats
) -> Floats:
    """Give ``f`` at each of `points`, for the anchor of `path` in a solved game."""
    part = game.within(path.members, values)[0]
    graph, order, chosen = compiled(part), np.arange(len(path.members)), part.process.offsets[:-1]
    results = []
    for point in points:
        trial = np.full((len(order), 1), point)
        sweep(graph, order, trial, trial, chosen.copy())
        results.append(trial[-1, 0])
    return np.array(results)
