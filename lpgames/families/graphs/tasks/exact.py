"""Exact answers for small state graphs: on request, or where floating point falls short."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np

from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.exact import Rational, rational
from lpgames.core.numbers import as_fraction
from lpgames.core.walking import without_garbage_collection
from lpgames.errors import CertificationError, UnsupportedError
from lpgames.families.graphs.model.state_graph import CHANCE, ExactChoice, StateGraph
from lpgames.families.graphs.solve.contest import Answer
from lpgames.families.graphs.solve.exact import ExactAnswer, solve_average, solve_total
from lpgames.families.graphs.tasks.arena import Arena
from lpgames.families.graphs.tasks.candidates import candidates, valid_methods
from lpgames.families.graphs.tasks.proof import Proof, prove
from lpgames.families.graphs.verify.bellman import Enclosure
from lpgames.families.graphs.verify.deviations import require_finite
from lpgames.families.graphs.verify.exact_bellman import faults_in_total, faults_on_average
from lpgames.families.graphs.verify.listing import Listing, Row
from lpgames.numerics.elimination import Vector, subtract
from lpgames.numerics.markov.process import Process

_TINY, _TINY_WITH_CYCLES = 50_000, 100

_Result = TypeVar("_Result")


class ExactProof(NamedTuple):
    """The game's own payoffs by state and player, and a probability for each choice."""

    method: str
    payoffs: Array
    profile: Array
    bias: Sequence[Rational]

    def at(self, state: int) -> tuple[Fraction, ...]:
        """Give each player's payoff."""
        return tuple(map(as_fraction, self.payoffs[state]))


@without_garbage_collection()
def prove_exactly(arena: Arena) -> ExactProof:
    """Solve in rationals, and check Bellman's equations with no tolerance."""
    arena.require_same_states()
    weights, players = arena.weights, arena.players
    if arena.preferences is not None:
        # Further columns, which nobody maximises, carry the game's own payoffs along.
        weights = np.vstack([weights, np.eye(players, dtype=int) * rational(arena.sign)])
    as_paid = arena.preferences is None and arena.sign > 0
    graph = arena.graph if as_paid else arena.graph.valuing(weights)
    listing = arena.listing if as_paid else arena.listing.valuing(weights)
    answer = (solve_average if arena.average else solve_total)(graph, _guess(arena))
    _require_no(_faults(arena, listing, answer))
    method = "policy-iteration" if arena.cyclic or arena.average else "backward-induction"
    payoffs = arena.sign * np.array(answer.values, dtype=object)[:, -players:]
    return ExactProof(method, payoffs, np.array(answer.profile, dtype=object), answer.bias)


def _faults(arena: Arena, listing: Listing, answer: ExactAnswer) -> Iterator[str]:
    values, profile, bias = answer
    if arena.average:
        return faults_on_average(listing, profile, [gain for (gain,) in values], bias)
    return faults_in_total(listing, profile, values)


def _require_no(faults: Iterator[str]) -> None:
    if fault := next(faults, None):
        raise CertificationError(f"The exact answer failed its check. {fault}")


def _guess(arena: Arena) -> Ints:
    """Find a policy in floating point, which leaves little for the rationals to do."""
    process = arena.graph.process
    if not arena.cyclic or arena.simultaneous:
        return process.offsets[:-1]
    try:
        answer = next(iter(candidates(arena, valid_methods(arena)[0], 0.0)))
    except CertificationError:
        return process.offsets[:-1]
    if not arena.average and not np.isfinite(answer.values[arena.graph.start]).all():
        require_finite(arena.aims, answer.profile, "The total reward diverges")
    return process.best(answer.profile)


def if_tiny(arena: Arena, work: Callable[[Arena], _Result]) -> _Result | None:
    """Do `work` in fractions, if that is quick enough to try unasked. Give None if it fails."""
    decisions = int((arena.graph.owners != CHANCE).sum())
    if arena.graph.size > _TINY or (arena.cyclic and decisions > _TINY_WITH_CYCLES):
        return None
    try:
        return work(replace(arena, exact=True))
    except (CertificationError, UnsupportedError):
        return None


def optimal_play(arena: Arena, tolerance: float | None = None) -> Proof:
    """Prove optimal play in floats, or failing that round the exact answer."""
    try:
        return prove(arena, method=None, tolerance=tolerance)
    except CertificationError:
        if arena.ready_made or not (exact := if_tiny(arena, prove_exactly)):
            raise
    values = (exact.payoffs @ arena.weights.T).astype(float)[:, : arena.contest.columns]
    bias = np.array(exact.bias, float) if arena.average else None
    answer = Answer(values, exact.profile.astype(float), bias=bias)
    bounds = Enclosure(np.nextafter(values, -np.inf), np.nextafter(values, np.inf))
    return Proof(arena, exact.method, answer, bounds, tolerance)


def policy_values(arena: Arena, profile: Floats, *, optimal: bool = False) -> list[float] | None:
    """Value a profile in fractions, for each player's aim. With `optimal`, prove it that too.

    Give None if the graph is not tiny, or if that fails.
    """

    def work(exact: Arena) -> list[float]:
        exact.require_same_states()
        graph, aims = exact.graph.valuing(exact.weights), exact.aims
        assert graph.exact is not None
        assert aims.rows is not None
        shares = np.array([rational(share) for share in profile.tolist()], dtype=object)
        shares /= np.add.reduceat(shares, graph.offsets[:-1])[graph.process.sources]
        # Each state keeps one choice, the mix, and so it no longer matters whose it is.
        chain, owners = graph.process.mixing(profile), np.where(graph.owners == CHANCE, CHANCE, 0)
        mixes = _mixes(graph.exact, graph.process, shares)
        graph = StateGraph(
            graph.states, owners, chain.offsets, chain.transitions, chain.rewards, exact=mixes
        )
        answer = (solve_average if exact.average else solve_total)(graph, chain.offsets[:-1])
        if optimal:
            answer = answer._replace(profile=shares.tolist())
        else:
            rows = _mixes(aims.rows, aims.process, shares)
            aims = replace(aims, owners=owners, process=chain, widths=None, rows=rows)
        _require_no(_faults(exact, aims, answer))
        return [float(value) for value in answer.values[aims.start]]

    return None if arena.ready_made else if_tiny(arena, work)


def _mixes(rows: Sequence[Row], process: Process, shares: Array) -> list[ExactChoice]:
    """Add up each state's choices, weighted by their `shares`."""
    paid = np.array([rewards for rewards, _ in rows], dtype=object) * shares[:, None]
    onward: list[Vector] = [{} for _ in range(process.size)]
    for state, share, (_, successors) in zip(process.sources, shares, rows, strict=True):
        subtract(onward[state], -share, successors)
    return list(map(ExactChoice, np.add.reduceat(paid, process.offsets[:-1]).tolist(), onward))
