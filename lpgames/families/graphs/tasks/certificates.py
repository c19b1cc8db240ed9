"""Turn a candidate that the verifier accepts into a proof, with its tables and figures."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.core.arrays import Array
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.proofs import Proof, Views
from lpgames.core.results import Certificate, Verdict
from lpgames.families.graphs.model.graph_policy import GraphStrategy, StateValues
from lpgames.families.graphs.solve.exact import ExactAnswer
from lpgames.families.graphs.solve.newton import anchor_function
from lpgames.families.graphs.tasks.bounds import GAIN_ALONE, BoundedPolicy
from lpgames.families.graphs.tasks.candidates import INDUCTION, residuals_by_method
from lpgames.families.graphs.tasks.exact import exact_fault
from lpgames.families.graphs.tasks.forms import GraphForms
from lpgames.families.graphs.verify.bellman import Enclosure
from lpgames.families.graphs.views import tables
from lpgames.numerics.markov.stochastic_game import Answer

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False)
class GraphProof(Proof):
    """A proof that keeps its bounds at every state."""

    bounded: BoundedPolicy


def float_proof(bounded: BoundedPolicy, method: str) -> GraphProof:
    """State what the bounds prove. It is final if they are close enough at every state."""
    forms, answer = bounded.forms, bounded.answer
    if forms.players == 1:
        evidence = "Bellman's inequalities bound the policy's value and the best possible one."
    else:
        evidence = "Bellman's inequalities bound each player's best response."
    if doubtful := int((~bounded.certified[forms.shown]).sum()):
        evidence += f" The values of {doubtful:,} other states could not be certified."
    nash_conv = max(bounded.width, 0.0) if forms.players > 1 else None
    certificate = Certificate("float", evidence, bounded.bounds, nash_conv)
    values = tuple(bounded.payoffs[forms.graph.start].tolist())
    first = np.where(bounded.certified, bounded.payoffs[:, 0], np.nan)
    return _proof(bounded, certificate, method, values, answer.profile, first)


def exact_proof(forms: GraphForms, answer: ExactAnswer) -> GraphProof | Verdict:
    """Certify an answer in fractions, and round it for the tasks that work in floats."""
    if fault := exact_fault(forms, answer):
        return Verdict((fault,))
    columns, profile = np.array(answer.values, object), np.array(answer.profile, object)
    payoffs = forms.sign * columns[:, -forms.players :]
    values = tuple(map(as_fraction, payoffs[forms.graph.start]))
    certificate = Certificate(
        "exact",
        "The policy and its values satisfy Bellman's equations in rational arithmetic.",
        (values[0], values[0]) if forms.single_valued and forms.preferences is None else None,
        as_fraction(0) if forms.players > 1 else None,
    )
    floats = columns[:, : forms.stochastic_game.columns].astype(float)
    bias = np.array(answer.bias, float) if forms.average else None
    enclosure = Enclosure(np.nextafter(floats, -np.inf), np.nextafter(floats, np.inf))
    rounded = Answer(floats, profile.astype(float), bias=bias)
    method = "policy-iteration" if forms.cyclic or forms.average else INDUCTION
    bounded = BoundedPolicy(forms, rounded, enclosure, None)
    return _proof(bounded, certificate, method, values, profile, payoffs[:, 0])


def _proof(
    bounded: BoundedPolicy,
    certificate: Certificate,
    method: str,
    values: tuple[Number, ...],
    profile: Array,
    first: Array,
) -> GraphProof:
    forms, answer = bounded.forms, bounded.answer
    game, graph = forms.game, forms.graph
    if forms.average:
        certificate = replace(certificate, evidence=f"{certificate.evidence} {GAIN_ALONE}")
    policy = tuple(GraphStrategy(game, graph, profile, player) for player in range(forms.players))
    state_values = StateValues(graph, first, forms.shown)
    details: dict[str, Any] = {"states": len(state_values)}
    if forms.preferences is not None:
        weights = forms.sign * forms.weights.astype(float)
        details["utilities"] = (weights @ np.array(values, float)).tolist()
    if not forms.single_valued:
        details["tie_break"] = "the first listed action; on a cycle, the one already held"
    if not forms.exact:
        details["iterations"] = len(answer.residuals)
    frames = {
        "strategy": partial(tables.strategy_frame, policy, answer.occupancies),
        "values": partial(tables.values_frame, game, state_values),
    }
    opening = {"Play from the start": partial(tables.opening_frame, policy, first)}
    figures = {"convergence": partial(_convergence_figure, forms)}
    if answer.path is not None:
        figures = {"newton": partial(_newton_figure, forms, answer)} | figures
    overview = opening if len(profile) > graph.size else {}
    return GraphProof(
        values=values,
        policy=policy,
        certificate=certificate,
        state_values=state_values,
        details=details,
        views=Views(frames, overview, {} if method == INDUCTION else figures),
        method=method,
        final=forms.exact or bool(bounded.certified.all()),
        bounded=bounded,
    )


def _newton_figure(forms: GraphForms, answer: Answer) -> "Figure":
    from lpgames.reporting.convergence import newton_figure

    assert answer.path is not None
    iterates = answer.path.iterates
    margin = np.ptp(iterates) / 10 or 1.0
    points = np.union1d(np.linspace(min(iterates) - margin, max(iterates) + margin, 4000), iterates)
    curve = anchor_function(forms.stochastic_game, answer.values, answer.path, points)
    points, curve = (forms.sign * axis[:: forms.sign] for axis in (points, curve))
    return newton_figure(
        forms.utilities.name(answer.path.anchor), points, curve, forms.sign * iterates
    )


def _convergence_figure(forms: GraphForms) -> "Figure":
    from lpgames.reporting.convergence import convergence_figure

    return convergence_figure({"": residuals_by_method(forms)})
