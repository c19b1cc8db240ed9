"""Turn a state graph's proof into a solution."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.core.arrays import Array
from lpgames.core.numbers import as_fraction
from lpgames.core.options import Options
from lpgames.core.results import Certificate
from lpgames.errors import CertificationError
from lpgames.families.graphs.model.graph_policy import GraphStrategy, StateValues
from lpgames.families.graphs.solve.contest import Answer
from lpgames.families.graphs.solve.newton import anchor_function
from lpgames.families.graphs.tasks.arena import Arena
from lpgames.families.graphs.tasks.candidates import (
    INDUCTION,
    methods_to_try,
    residuals_by_method,
    valid_methods,
)
from lpgames.families.graphs.tasks.cross_check import cross_check
from lpgames.families.graphs.tasks.exact import if_tiny, prove_exactly
from lpgames.families.graphs.tasks.proof import prove
from lpgames.families.graphs.views import tables as views
from lpgames.solution import Solution

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROUGH = 1e-5


def solve_graph(arena: Arena, options: Options) -> Solution:
    """Solve in floats or in fractions, and attach the certificate, tables and figures."""
    if options.method:
        methods_to_try(arena, options.method)
    tolerance = options.tolerance
    try:
        solution = _in_fractions(arena) if options.exact else _in_floats(arena, options)
    except CertificationError:
        unasked = options.exact is None and not options.method
        if not unasked or not (exact := if_tiny(arena, _in_fractions)):
            raise
        solution = exact
        # The other methods work in floats, which have just missed the usual tolerance.
        tolerance = max(tolerance or 0, _ROUGH * max(1, abs(exact.values[0])))
    if not options.cross_check:
        return solution
    found = cross_check(arena, solution.method, solution.values[0], tolerance)
    return replace(solution, cross_check=found)


def _in_floats(arena: Arena, options: Options) -> Solution:
    proof = prove(arena, method=options.method, tolerance=options.tolerance, solver=options.solver)
    answer, start = proof.answer, arena.graph.start
    if arena.players == 1:
        evidence = "Bellman's inequalities bound the policy's value and the best possible one."
    else:
        evidence = "Bellman's inequalities bound each player's best response."
    if doubtful := int((~proof.certified[arena.shown]).sum()):
        evidence += f" The values of {doubtful:,} other states could not be certified."
    nash_conv = max(proof.width, 0.0) if arena.players > 1 else None
    first = np.where(proof.certified, proof.payoffs[:, 0], np.nan)
    solution = _solution(
        arena,
        tuple(proof.payoffs[start].tolist()),
        answer.profile,
        first,
        Certificate("float", evidence, proof.bounds, nash_conv),
        proof.method,
        answer.occupancies,
    )
    figures = {"convergence": partial(_convergence_figure, arena)}
    if answer.path is not None:
        figures = {"newton": partial(_newton_figure, arena, answer)} | figures
    details = {**solution.details, "iterations": len(answer.residuals)}
    return replace(solution, details=details, figures={} if proof.method == INDUCTION else figures)


def _newton_figure(arena: Arena, answer: Answer) -> "Figure":
    from lpgames.reporting.convergence import newton_figure

    assert answer.path is not None
    iterates = answer.path.iterates
    margin = np.ptp(iterates) / 10 or 1.0
    points = np.union1d(np.linspace(min(iterates) - margin, max(iterates) + margin, 4000), iterates)
    curve = anchor_function(arena.contest, answer.values, answer.path, points)
    points, curve = (arena.sign * own[:: arena.sign] for own in (points, curve))
    return newton_figure(arena.aims.name(answer.path.anchor), points, curve, arena.sign * iterates)


def _convergence_figure(arena: Arena) -> "Figure":
    from lpgames.reporting.convergence import convergence_figure

    return convergence_figure({"": residuals_by_method(arena, valid_methods(arena))})


def _in_fractions(arena: Arena) -> Solution:
    proof = prove_exactly(arena)
    exact = proof.at(arena.graph.start)
    has_value = arena.single_valued and arena.preferences is None
    certificate = Certificate(
        "exact",
        "The policy and its values satisfy Bellman's equations in rational arithmetic.",
        (exact[0], exact[0]) if has_value else None,
        as_fraction(0) if arena.players > 1 else None,
    )
    values, first = tuple(map(float, exact)), proof.payoffs[:, 0]
    solution = _solution(arena, values, proof.profile, first, certificate, proof.method)
    figures = {"convergence": partial(_convergence_figure, arena)} if arena.cyclic else {}
    return replace(solution, exact=exact, figures=figures)


def _solution(
    arena: Arena,
    values: tuple[float, ...],
    profile: Array,
    first: Array,
    certificate: Certificate,
    method: str,
    occupancies: Array | None = None,
) -> Solution:
    game, graph = arena.game, arena.graph
    policy = tuple(GraphStrategy(game, graph, profile, player) for player in range(arena.players))
    state_values = StateValues(graph, first, arena.shown)
    details: dict[str, Any] = {"states": len(state_values)}
    if arena.preferences is not None:
        details["utilities"] = (arena.sign * arena.weights.astype(float) @ values).tolist()
    if not arena.single_valued:
        details["tie_break"] = "the first listed action; on a cycle, the one already held"
    opening = {"Play from the start": partial(views.opening_frame, policy, first)}
    return Solution(
        game,
        values,
        policy,
        certificate,
        method,
        state_values=state_values,
        details=details,
        tables={
            "strategy": partial(views.strategy_frame, policy, occupancies),
            "values": partial(views.values_frame, game, state_values),
        },
        overview=opening if len(profile) > graph.size else {},
    )
