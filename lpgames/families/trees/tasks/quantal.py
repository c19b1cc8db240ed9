"""The logit quantal response equilibrium at a given rationality, or at the one that fits counts."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.claims import Claim, Strategy
from lpgames.core.exact import rationals
from lpgames.core.family import Attempt
from lpgames.core.numbers import Number
from lpgames.core.proofs import Proof
from lpgames.core.results import Verdict
from lpgames.core.strategies import StrategyReader
from lpgames.core.tolerances import ROUNDING
from lpgames.errors import CertificationError, InputError, UnsupportedError, flag
from lpgames.families.trees.solve.agent_form import AgentForm
from lpgames.families.trees.solve.logit import Branch
from lpgames.families.trees.tasks.forms import Forms
from lpgames.families.trees.tasks.profiles import FLOAT_SHARE, Profile, read_mixes
from lpgames.families.trees.verify.credibility import Play
from lpgames.families.trees.verify.quantal import judge_replies, table_replies, tree_replies
from lpgames.families.trees.verify.tree import wide_floats
from lpgames.families.trees.views.logit_branch import branch_figure, branch_frame

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def check_quantal(
    forms: Forms, claim: Claim, tolerance: float | None, rationality: float | None
) -> Verdict:
    """Pass a fixed point of the logit response. `tolerance` is the largest residual."""
    if rationality is None:
        raise InputError(f"Say which rationality the claim is for, with {flag('rationality')}.")
    as_nash = forms.judge(claim.strategies, tolerance=1e300)
    if as_nash.values is None:
        return as_nash
    if table := forms.table:
        pairs = zip(table.labels, read_mixes(table, claim)[0], strict=True)
        mixes = [
            rationals(np.array([mix.get(n, 0) for n in names], dtype=object))
            for names, mix in pairs
        ]
        replies = list(table_replies(table, mixes, rationality))
    else:
        play = Play(forms.verifier.histories, forms.verifier.probabilities(claim.strategies))
        with wide_floats():
            replies = list(tree_replies(play, rationality, with_slopes=tolerance is None))
    verdict = judge_replies(replies, rationality, tolerance)
    return replace(
        verdict, values=tuple(map(float, as_nash.values)), notes=as_nash.notes + verdict.notes
    )


@dataclass(frozen=True)
class _Quantal(Profile):
    """A `point` of the branch, the points before it, and the counts that it was fitted to."""

    branch: Branch
    points: list[Floats]
    point: Floats
    rationality: float
    counts: Floats | None

    def certify(self, forms: Forms) -> Proof | Verdict:
        claim = Claim(dict(enumerate(self.policy)))
        verdict = check_quantal(forms, claim, self.tolerance or ROUNDING, self.rationality)
        if (residual := verdict.details["residual"]) > (self.tolerance or ROUNDING):
            raise CertificationError(
                f"Floats lack the digits for this rationality: the residual is {residual:.2g}. "
                "Choose a lower one, or the method logit for the equilibrium at the branch's end."
            )
        evidence = (
            f"At a rationality of {self.rationality:.9g}, each probability is within "
            f"{residual:.2g} of its logit response, computed from the rules."
        )
        details = dict(verdict.details)
        if self.counts is not None:
            fit = details["log_likelihood"] = float(
                self.counts @ self.branch.form.normalised(self.point[:-1])
            )
            evidence += (
                f" It is the best fit found on the branch, with a log-likelihood of {fit:.9g}."
            )
        held_to = self.tolerance or max(FLOAT_SHARE, 2 * residual)
        proof = self.proof(forms, replace(verdict, tolerance=held_to), evidence, **details)
        if isinstance(proof, Verdict):
            return proof
        agents = self.branch.form.agents
        tables = {
            **proof.views.tables,
            "branch": lambda: branch_frame(agents, self._plain(self.points)),
        }
        figures = {"branch": lambda: self._figure(forms), **proof.views.figures}
        return replace(proof, views=replace(proof.views, tables=tables, figures=figures))

    def _plain(self, points: list[Floats]) -> Floats:
        """Give probabilities, and the rationality in the game's unit."""
        rows = np.array(points)
        return np.column_stack([np.exp(rows[:, :-1]), rows[:, -1] / self.branch.units[0]])

    def _figure(self, forms: Forms) -> "Figure":
        """Draw on past the answer, with further points where the steps were long."""
        end, fine = max(2 * self.point[-1], 10), []
        with suppress(CertificationError):
            for before, after in takewhile(lambda pair: pair[0][-1] < end, pairwise(self.branch)):
                parts = 1 + int(abs(np.exp(after[:-1]) - np.exp(before[:-1])).max() / 0.01)
                fine += [self.branch.between(before, after, part / parts) for part in range(parts)]
        (marked,) = self._plain([self.point])
        points = self._plain(fine or self.points)
        return branch_figure(forms.game, self.branch.form.agents, points, marked, self.counts)


def by_quantal_response(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Follow the principal branch to a rationality, or along all of it for the best fit."""
    options = attempt.options
    if (options.rationality is None) == (options.fit is None):
        raise InputError(f"The concept 'qre' needs one of {flag('rationality')} and {flag('fit')}.")
    if options.tolerance == 0:
        raise UnsupportedError("A logit equilibrium is irrational, so its residual cannot be 0.")
    if not (agents := forms.agents).agents:
        raise UnsupportedError("Nobody moves in this game, so rationality plays no part in it.")
    branch, rationality, counts = Branch.principal(agents), options.rationality, None
    point: Floats | None
    if rationality is not None:
        point = (points := branch.up_to(rationality))[-1]
    else:
        points, point = branch.best_fit(counts := _counts(agents, options.fit or {}))
        if point is None:
            raise UnsupportedError(
                "No finite rationality fits these counts best: the likelihood keeps rising towards "
                "the Nash equilibrium at the end of the branch, which the method logit finds."
            )
        rationality = max(0.0, float(point[-1] / branch.units[0]))
    policy = agents.policy(np.exp(agents.normalised(point[:-1])).tolist())
    yield _Quantal(
        policy, branch, points, point, rationality, counts, exact=False, tolerance=options.tolerance
    )


def _counts(form: AgentForm, observed: Mapping[int, Strategy]) -> Floats:
    """Give each move's count. What is not listed was not seen."""
    total = sum(sum(seen.values()) for own in observed.values() for seen in own.values())
    if not total:
        raise InputError("There are no counts above 0, so there is nothing to fit.")
    shares = {
        player: {at: {action: n / total for action, n in seen.items()} for at, seen in own.items()}
        for player, own in observed.items()
    }
    reader = StrategyReader(shares, exact=False)
    counts: list[Number] = []
    for player, key, name, actions in form.agents:
        listed = reader.lists(player, key, name) and reader.weights(player, key, name, actions)
        counts += listed or [0.0] * len(actions)
    reader.report_unused(form.players)
    if reader.problems():
        raise InputError(f"The counts do not fit the game. {' '.join(reader.problems())}")
    return np.array([count * total for count in counts], dtype=float)
