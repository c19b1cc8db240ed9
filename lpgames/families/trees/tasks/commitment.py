"""A leader's best commitment, and the follower's reply to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lpgames.core.arrays import Array
from lpgames.core.claims import Claim
from lpgames.core.exact import rationals
from lpgames.core.family import Attempt
from lpgames.core.proofs import Proof
from lpgames.core.results import Verdict
from lpgames.core.tolerances import ROUNDING
from lpgames.families.trees.solve.commitment import best_commitment
from lpgames.families.trees.tasks.forms import Forms
from lpgames.families.trees.tasks.profiles import Profile, backend_of
from lpgames.families.trees.verify.commitment import commitment_verdict
from lpgames.families.trees.verify.correlated import payoff_ceiling
from lpgames.numerics import lp

MOST_CELLS = 100_000


@dataclass(frozen=True)
class _Commitment(Profile):
    """A mix and its reply, with prices for each player that bound what any commitment earns."""

    leader: int
    prices: list[Array]
    rounding: float
    """What the leader may lose if the mix is rounded to six decimals."""

    def against_ceiling(self, forms: Forms, profile: Verdict) -> Verdict:
        table = forms.proven_table("a commitment", MOST_CELLS).table
        ceiling = payoff_ceiling(table, rationals(table.payoffs[self.leader]), self.prices)
        return commitment_verdict(profile, self.leader, ceiling, forms.rules.sign)

    def certify(self, forms: Forms) -> Proof | Verdict:
        # The leader would often gain by going back on their word, so there is no nash_conv.
        verdict = replace(self.against_ceiling(forms, self.verdict(forms)), best_responses=None)
        evidence = (
            f"Player {2 - self.leader} plays a best reply, with ties in the leader's favour, and "
            f"dual prices show that no commitment earns player {self.leader + 1} more."
        )
        return self.proof(forms, verdict, evidence, leader=self.leader + 1)


def by_commitment(forms: Forms, attempt: Attempt, *, leader: int) -> Iterator[Profile]:
    """Propose the leader's best commitment."""
    yield _best(forms, leader, backend_of(attempt.options))


def check_commitment(
    forms: Forms, claim: Claim, tolerance: float | None, *, leader: int
) -> Verdict:
    """Judge a commitment and its reply. The solver only supplies prices, which are checked."""
    profile = forms.judge(claim.strategies, tolerance=tolerance, exact=True)
    if profile.values is None:
        return profile
    best = _best(forms, leader, lp.SIMPLEX)
    if tolerance is None:
        profile = replace(profile, tolerance=(profile.tolerance or 0) + best.rounding)
    return best.against_ceiling(forms, profile)


def _best(forms: Forms, leader: int, backend: lp.Backend) -> _Commitment:
    form = forms.proven_table("a commitment", MOST_CELLS)
    first, second = rationals(form.table.fractions)
    leading, following = (second.T, first.T) if leader else (first, second)
    mix, reply, prices = best_commitment(leading, following, backend)
    order = slice(None, None, -1 if leader else 1)
    mixes = [mix.tolist(), [int(place == reply) for place in range(len(prices))]][order]
    earned = leading[mix > 0, reply]
    rounding = ROUNDING * len(earned) * float(earned.max() - earned.min())
    return _Commitment(form.policy(mixes), leader, [np.zeros((1, 1)), prices][order], rounding)
