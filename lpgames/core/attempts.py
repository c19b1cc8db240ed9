"""The one loop that takes candidates until a verifier accepts one."""

from collections.abc import Sequence

from lpgames.core.assessments import Evaluation
from lpgames.core.claims import Claim
from lpgames.core.family import Attempt, Candidate, Family, Method, Proven
from lpgames.core.options import Options, Standard, Trial
from lpgames.core.policies import GivenPolicy, with_optimal_play
from lpgames.core.results import Verdict
from lpgames.errors import CertificationError, NotApplicableError, TooLargeError, UnsupportedError


def first_proof(
    family: Family[Candidate, Proven],
    methods: Sequence[Method[Candidate]],
    options: Options,
    *,
    second_opinion: bool = False,
) -> tuple[Proven, Attempt]:
    """Run the methods in turn. If none succeeds, raise the first one's failure."""
    failures: list[CertificationError | TooLargeError] = []
    provisional = None
    for method in methods:
        attempt = Attempt(method.name, options, second_opinion)
        try:
            for candidate in method.run(attempt):
                outcome = family.certify(candidate, attempt)
                if isinstance(outcome, Verdict):
                    attempt.rejected.append(outcome)
                elif outcome.final:
                    return outcome, attempt
                else:
                    provisional = outcome, attempt
        except (CertificationError, TooLargeError) as error:
            failures.append(error)
        else:
            failures.append(_failure(attempt))
    if provisional:
        return provisional
    raise failures[0]


def _failure(attempt: Attempt) -> CertificationError:
    if not attempt.rejected:
        return CertificationError(f"The method {attempt.method} found no answer.")
    problems = " ".join(attempt.rejected[-1].problems)
    return CertificationError(f"The answer of {attempt.method} failed its check. {problems}")


def evaluate_by_check(
    family: Family[Candidate, Proven], policies: Sequence[GivenPolicy], trial: Trial
) -> Evaluation:
    """Value listed strategies by the family's own verifier."""
    if trial.method in (None, "linear") and trial.position is None:
        listed = [policy.strategy for policy in with_optimal_play(policies)]
        claim = Claim({player: own for player, own in enumerate(listed) if own is not None})
        try:
            if len(claim.strategies) == len(listed) and (
                values := family.check(claim, Standard()).values
            ):
                return Evaluation(tuple(map(float, values)), "linear")
        except (UnsupportedError, CertificationError) as error:
            raise NotApplicableError(str(error)) from None
    raise NotApplicableError("The verifier values only whole strategies, from the opening.")
