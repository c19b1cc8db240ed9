"""Push/fold hold'em: the saddle-point solvers, on a program built from the equities."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from lpgames.catalog.cards import CLASSES
from lpgames.catalog.push_fold import PushFold
from lpgames.core.assessments import Evaluation
from lpgames.core.attempts import evaluate_by_check
from lpgames.core.claims import Claim
from lpgames.core.family import Attempt, Family, Method, Problem
from lpgames.core.options import Standard, Trial
from lpgames.core.policies import GivenPolicy
from lpgames.core.proofs import BEST_RESPONSES, Proof
from lpgames.core.results import Verdict
from lpgames.families.push_fold.model.all_in_shares import by_class, fixed_shares
from lpgames.families.push_fold.solve.program import policy_of, push_fold_program
from lpgames.families.push_fold.verify.best_responses import PushFoldVerifier
from lpgames.families.push_fold.views import range_width, views
from lpgames.numerics.saddle.attempts import Saddle, by_linear_programming, by_regret_minimisation
from lpgames.numerics.saddle.bilinear import Bilinear

_CFR_OPTIONS = frozenset({"lock", "cross_check"})
_LP_OPTIONS = _CFR_OPTIONS | {"exact", "solver"}


class PushFoldFamily(Family[Saddle, Proof]):
    """Solves and judges push/fold, in big blinds."""

    judges = frozenset({"lock"})

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._game = problem.game_as(PushFold)
        self._fixed = fixed_shares(self._game, problem.lock)
        self._verifier = PushFoldVerifier(self._game, self._fixed)

    @cached_property
    def _program(self) -> Bilinear:
        return push_fold_program(self._game, self._fixed)

    def methods(self) -> Sequence[Method[Saddle]]:
        return (
            Method("sequence", self._by_lp, options=_LP_OPTIONS, checked_by=("cfr",)),
            Method("cfr", self._by_cfr, options=_CFR_OPTIONS, checked_by=("sequence",)),
        )

    def _by_lp(self, attempt: Attempt) -> Iterator[Saddle]:
        return by_linear_programming(self._program, attempt)

    def _by_cfr(self, attempt: Attempt) -> Iterator[Saddle]:
        return by_regret_minimisation(self._program, attempt)

    def certify(self, candidate: Saddle, attempt: Attempt) -> Proof | Verdict:
        game, (plans, solver, exact, share) = self._game, candidate
        policy = policy_of(game, self._program, self._fixed, plans)
        verdict = self._verifier.check(
            dict(enumerate(policy)), candidate.tolerance(attempt), share=share, exact=exact
        )
        pushed, called = (range_width(game, policy, player) for player in (0, 1))
        details = {"solver": solver, "share_pushed": pushed, "share_called": called}
        shown = views(game, policy)
        return Proof.of(verdict, policy, BEST_RESPONSES, exact=exact, details=details, views=shown)

    def check(self, claim: Claim, standard: Standard) -> Verdict:
        verdict = self._verifier.check(claim.strategies, standard.tolerance, player=standard.player)
        if verdict.exploitability is None:
            return verdict
        rate = float(100 * verdict.exploitability)
        notes = (*verdict.notes, f"The exploitability is {rate:.3g} big blinds in 100 hands.")
        return replace(verdict, notes=notes, details={"exploitability_per_100": rate})

    def read_policies(self, policies: Sequence[GivenPolicy]) -> Sequence[GivenPolicy]:
        return [
            replace(policy, strategy=policy.strategy and by_class(self._game, at, policy.strategy))
            for at, policy in enumerate(policies)
        ]

    def evaluate(self, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
        return evaluate_by_check(self, policies, trial)

    def size(self) -> dict[str, int | str]:
        return {"deals": len(CLASSES) ** 2, "information sets": 2 * len(CLASSES)}
