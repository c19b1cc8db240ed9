"""What the methods propose, and how a profile of strategies becomes a proof."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lpgames.catalog.table import TableGame
from lpgames.core.claims import Claim, Policy
from lpgames.core.numbers import Number
from lpgames.core.options import Options
from lpgames.core.proofs import BEST_RESPONSES, Proof
from lpgames.core.results import Verdict
from lpgames.core.strategies import StrategyReader
from lpgames.core.tolerances import SOLVE_SHARE
from lpgames.errors import CertificationError
from lpgames.families.trees.tasks.forms import Forms
from lpgames.families.trees.verify.table import check_table
from lpgames.families.trees.views.strategy import profile_views
from lpgames.numerics import lp

FLOAT_SHARE = 1e-9
"""An equilibrium that may be irrational is held to this share of the stakes."""


@dataclass(frozen=True)
class Profile:
    """A candidate Nash equilibrium. Other concepts subclass it, and bring their own check.

    Attributes
    ----------
    tolerance, share
        The largest sum of gains that passes, or None for `share` of the stakes.
    method
        What found it, if not the method that was run.
    caveat
        What its certificate must add.
    """

    policy: Policy
    exact: bool = field(default=True, kw_only=True)
    tolerance: float | None = field(default=0.0, kw_only=True)
    share: float = field(default=SOLVE_SHARE, kw_only=True)
    details: Mapping[str, object] = field(default_factory=dict, kw_only=True)
    method: str | None = field(default=None, kw_only=True)
    caveat: str = field(default="", kw_only=True)

    def verdict(self, forms: Forms) -> Verdict:
        """Compute each player's best response from the rules."""
        strategies = dict(enumerate(self.policy))
        return forms.judge(strategies, tolerance=self.tolerance, share=self.share, exact=self.exact)

    def certify(self, forms: Forms) -> Proof | Verdict:
        """Give the proof, or the verdict that the candidate fails."""
        verdict, evidence = self.verdict(forms), BEST_RESPONSES
        if self.caveat:
            evidence += f" {self.caveat}"
        elif not verdict.bounds and len(self.policy) > 1:
            evidence += " Other equilibria may have other values."
        return self.proof(forms, verdict, evidence)

    def proof(
        self, forms: Forms, verdict: Verdict, evidence: str, **details: object
    ) -> Proof | Verdict:
        """Add the usual views to a verdict that passes."""
        views = profile_views(forms.game, self.policy, forms.rules.sign)
        details |= self.details
        return Proof.of(
            verdict,
            self.policy,
            evidence,
            exact=self.exact,
            details=details,
            views=views,
            method=self.method,
        )

    def values(self, forms: Forms) -> tuple[Number, ...]:
        """Give the candidate's payoffs in a game with the same moves."""
        return forms.verifier.values(dict(enumerate(self.policy)))


def judge_exactly(table: TableGame, policy: Policy) -> Verdict:
    """Pass a profile in a table only if nobody gains anything at all by deviating."""
    return check_table(table, dict(enumerate(policy)), tolerance=0.0, exact=True)


def passed(verdict: Verdict) -> Verdict:
    """Stop unless the verdict on our own answer is good."""
    if not verdict.ok:
        raise CertificationError(f"The answer failed its check. {verdict.problems[0]}")
    return verdict


def backend_of(options: Options) -> lp.Backend:
    """Give the cvxpy solver that was asked for, or else the simplex method."""
    return lp.named_backend(options.solver) if options.solver else lp.SIMPLEX


def read_mixes(table: TableGame, claim: Claim) -> tuple[list[dict[str, Number]], tuple[str, ...]]:
    """Give what each player is claimed to play in a table, and any faults in the claim."""
    reader = StrategyReader(claim.strategies)
    mixes = []
    for player, names in enumerate(table.labels):
        shares = reader.probabilities(player, table.start(), "start", names) or ()
        mixes.append({name: share for name, share in zip(names, shares, strict=False) if share})
    reader.report_unused(table.players)
    return mixes, reader.problems()
