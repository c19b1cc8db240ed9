"""Push/fold hold'em: a saddle point heads-up, and regret matching with more seats."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from lpgames.catalog.cards import CLASSES
from lpgames.catalog.push_fold import PushFold
from lpgames.core.assessments import Evaluation
from lpgames.core.attempts import evaluate_by_check
from lpgames.core.claims import Claim
from lpgames.core.family import Attempt, Family, Method, Problem
from lpgames.core.inspections import Inspection, Query
from lpgames.core.options import Standard, Trial
from lpgames.core.policies import GivenPolicy
from lpgames.core.proofs import BEST_RESPONSES, Opinion, Proof
from lpgames.core.results import Verdict
from lpgames.core.stopwatch import importing
from lpgames.errors import NotApplicableError
from lpgames.families.push_fold.model.all_in_shares import by_class, fixed_shares
from lpgames.families.push_fold.model.chart import Chart
from lpgames.families.push_fold.solve.program import policy_of, push_fold_program
from lpgames.families.push_fold.verify.best_responses import PushFoldVerifier, heads_up_chart
from lpgames.families.push_fold.views import all_in_shares, inspect_saved, range_details, views
from lpgames.numerics.saddle.attempts import Saddle, by_linear_programming, by_regret_minimisation
from lpgames.numerics.saddle.bilinear import Bilinear

if TYPE_CHECKING:
    from lpgames.families.push_fold.tasks.ring import RingGame

_CFR_OPTIONS = frozenset({"lock", "cross_check"})
_LP_OPTIONS = _CFR_OPTIONS | {"exact", "solver"}


class PushFoldFamily(Family[Saddle | Chart, Proof]):
    """Solves and judges push/fold, in big blinds or in prizes."""

    judges = frozenset({"lock"})

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._game = problem.game_as(PushFold)
        self._heads_up = self._game.players == 2
        self._fixed = fixed_shares(self._game, problem.lock)
        self._verifier = PushFoldVerifier(self._game, self._fixed)

    @cached_property
    def _program(self) -> Bilinear:
        return push_fold_program(self._game, self._fixed)

    @cached_property
    def _ring(self) -> "RingGame":
        with importing():
            from lpgames.families.push_fold.tasks.ring import RingGame

        return RingGame(self._game, self._fixed)

    def methods(self) -> Sequence[Method[Saddle | Chart]]:
        if not self._heads_up:
            return (Method("cfr", lambda attempt: self._ring.solve(attempt), options=_CFR_OPTIONS),)
        return (
            Method("sequence", self._by_lp, options=_LP_OPTIONS, checked_by=("cfr",)),
            Method("cfr", self._by_cfr, options=_CFR_OPTIONS, checked_by=("sequence",)),
        )

    def _by_lp(self, attempt: Attempt) -> Iterator[Saddle]:
        return by_linear_programming(self._program, attempt)

    def _by_cfr(self, attempt: Attempt) -> Iterator[Saddle]:
        return by_regret_minimisation(self._program, attempt)

    def certify(self, candidate: Saddle | Chart, attempt: Attempt) -> Proof | Verdict:
        if isinstance(candidate, Chart):
            return self._ring.certify(candidate, attempt)
        game, (plans, solver, exact, share) = self._game, candidate
        policy = policy_of(game, self._program, self._fixed, plans)
        verdict = self._verifier.check(
            dict(enumerate(policy)), candidate.tolerance(attempt), share=share, exact=exact
        )
        shares = np.array([list(all_in_shares(game, policy, seat).values()) for seat in (0, 1)])
        ranges = range_details(game, shares)
        pushed, called = ranges["shares"].values()
        details = {"solver": solver, "share_pushed": pushed, "share_called": called, **ranges}
        shown = views(game, policy, partial(heads_up_chart, game, shares), verdict)
        return Proof.of(verdict, policy, BEST_RESPONSES, exact=exact, details=details, views=shown)

    def second_opinions(self, proof: Proof, attempt: Attempt) -> Iterator[Opinion]:
        if not self._heads_up:
            yield self._ring.against_real_cards(proof, attempt.options.seed or 0)

    def check(self, claim: Claim, standard: Standard) -> Verdict:
        strategies, tolerance, player = claim.strategies, standard.tolerance, standard.player
        if self._heads_up:
            verdict = self._verifier.check(strategies, tolerance, player=player)
        elif player is None:
            verdict = self._ring.verifier.check(strategies, tolerance)
        else:
            raise NotApplicableError(
                "With three or more seats, one seat's strategy has no guarantee to judge. Give "
                "every seat's, or lock this one and solve the rest."
            )
        if verdict.exploitability is None or self._game.prizes:
            return verdict
        rate = float(100 * verdict.exploitability)
        notes = (*verdict.notes, f"The exploitability is {rate:.3g} big blinds in 100 hands.")
        details = {**verdict.details, "exploitability_per_100": rate}
        return replace(verdict, notes=notes, details=details)

    def read_policies(self, policies: Sequence[GivenPolicy]) -> Sequence[GivenPolicy]:
        return [
            replace(policy, strategy=policy.strategy and by_class(self._game, at, policy.strategy))
            for at, policy in enumerate(policies)
        ]

    def evaluate(self, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
        if self._heads_up:
            return evaluate_by_check(self, policies, trial)
        return self._ring.evaluate(policies, trial)

    def inspect(self, query: Query) -> Inspection:
        return inspect_saved(self._game, query)

    def size(self) -> dict[str, int | str]:
        deals = {"deals": len(CLASSES) ** 2} if self._heads_up else {}
        return {**deals, "information sets": len(self._game.decisions) * len(CLASSES)}
