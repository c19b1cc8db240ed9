"""Exact answers for small state graphs: on request, or where floating point falls short."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.exact import rational
from lpgames.core.walking import without_garbage_collection
from lpgames.errors import CertificationError, UnsupportedError
from lpgames.families.graphs.model.state_graph import CHANCE, ExactChoice, StateGraph
from lpgames.families.graphs.solve.exact import ExactAnswer, solve_average, solve_total
from lpgames.families.graphs.tasks.bounds import refuse_divergence
from lpgames.families.graphs.tasks.candidates import candidates, valid_methods
from lpgames.families.graphs.tasks.forms import GraphForms
from lpgames.families.graphs.verify.exact_bellman import faults_in_total, faults_on_average
from lpgames.families.graphs.verify.state_space import Row, StateSpace
from lpgames.numerics.elimination import Vector, subtract
from lpgames.numerics.markov.process import Process

_TINY, _TINY_WITH_CYCLES = 50_000, 100


def _exact_weights(forms: GraphForms) -> Array | None:
    """Give the mix of payoffs that each column pays, if it is not the payoffs themselves."""
    if forms.preferences is None:
        return None if forms.as_paid else forms.weights
    # Further columns, which nobody maximises, carry the game's own payoffs along.
    return np.vstack([forms.weights, np.eye(forms.players, dtype=int) * rational(forms.sign)])


@without_garbage_collection()
def solve_exactly(forms: GraphForms) -> ExactAnswer:
    """Solve in rationals."""
    graph, weights = forms.graph, _exact_weights(forms)
    graph = graph if weights is None else graph.valuing(weights)
    return (solve_average if forms.average else solve_total)(graph, _guess(forms))


@without_garbage_collection()
def exact_fault(forms: GraphForms, answer: ExactAnswer) -> str | None:
    """Check Bellman's equations with no tolerance, and give the first that fails."""
    forms.require_same_reading()
    space, weights = forms.space, _exact_weights(forms)
    return next(_faults(forms, space if weights is None else space.valuing(weights), answer), None)


def _faults(forms: GraphForms, space: StateSpace, answer: ExactAnswer) -> Iterator[str]:
    values, profile, bias = answer
    if forms.average:
        return faults_on_average(space, profile, [gain for (gain,) in values], bias)
    return faults_in_total(space, profile, values)


def _guess(forms: GraphForms) -> Ints:
    """Find a policy in floating point, which leaves little for the rationals to do."""
    process = forms.graph.process
    if not forms.cyclic or forms.simultaneous:
        return process.offsets[:-1]
    try:
        answer = next(iter(candidates(forms, valid_methods(forms)[0], 0.0)))
    except CertificationError:
        return process.offsets[:-1]
    refuse_divergence(forms, answer.profile, answer.values)
    return process.best(answer.profile)


def is_tiny(forms: GraphForms) -> bool:
    """Tell whether fractions are quick enough to try unasked."""
    decisions = int((forms.graph.owners != CHANCE).sum())
    return forms.graph.size <= _TINY and not (forms.cyclic and decisions > _TINY_WITH_CYCLES)


def policy_values(
    forms: GraphForms, profile: Floats, *, optimal: bool = False
) -> list[float] | None:
    """Give a profile's utilities, found in fractions. With `optimal`, prove it that too.

    Give None if the graph is not tiny, or if that fails.
    """
    if not forms.ready_made and is_tiny(forms):
        with suppress(CertificationError, UnsupportedError):
            return _policy_values(forms.in_fractions, profile, optimal)
    return None


def _policy_values(forms: GraphForms, profile: Floats, optimal: bool) -> list[float] | None:
    forms.require_same_reading()
    graph, space = forms.graph.valuing(forms.weights), forms.utilities
    assert graph.exact is not None
    assert space.rows is not None
    shares = np.array([rational(share) for share in profile.tolist()], dtype=object)
    shares /= np.add.reduceat(shares, graph.offsets[:-1])[graph.process.sources]
    # Each state keeps one choice, the mix, and so it no longer matters whose it is.
    chain, owners = graph.process.mixing(profile), np.where(graph.owners == CHANCE, CHANCE, 0)
    mixes = _mixes(graph.exact, graph.process, shares)
    arrays = chain.offsets, chain.transitions, chain.rewards
    graph = StateGraph(graph.states, owners, *arrays, exact=mixes)
    answer = (solve_average if forms.average else solve_total)(graph, chain.offsets[:-1])
    if optimal:
        answer = answer._replace(profile=shares.tolist())
    else:
        rows = _mixes(space.rows, space.process, shares)
        space = replace(space, owners=owners, process=chain, widths=None, rows=rows)
    if any(_faults(forms, space, answer)):
        return None
    return [float(value) for value in answer.values[space.start]]


def _mixes(rows: Sequence[Row], process: Process, shares: Array) -> list[ExactChoice]:
    """Add up each state's choices, weighted by their `shares`."""
    paid = np.array([rewards for rewards, _ in rows], dtype=object) * shares[:, None]
    onward: list[Vector] = [{} for _ in range(process.size)]
    for state, share, (_, successors) in zip(process.sources, shares, rows, strict=True):
        subtract(onward[state], -share, successors)
    return list(map(ExactChoice, np.add.reduceat(paid, process.offsets[:-1]).tolist(), onward))
