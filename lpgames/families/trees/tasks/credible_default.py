"""Make a two-player default answer credible: mend it, or else find another equilibrium."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

from lpgames.core.claims import Policy
from lpgames.core.family import Attempt
from lpgames.errors import CertificationError, TooLargeError
from lpgames.families.trees.solve.nash import nash_policy
from lpgames.families.trees.solve.trembles import may_be_slow, quasi_perfect
from lpgames.families.trees.tasks import many_players
from lpgames.families.trees.tasks.forms import Forms
from lpgames.families.trees.tasks.profiles import Profile

Run: TypeAlias = Callable[[Forms, Attempt], Iterable[Profile]]

_FINED_ROUNDS = 8
_INCREDIBLE = (
    "Off its path it plays an action that is worse than another at every node, and the search for "
    "one that does not reached its limit."
)


def credibly(run: Run) -> Run:
    """As a default, let a method play no action that is worse than another at all of its nodes."""

    def mending(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
        for profile in run(forms, attempt):
            policy, exact = profile.policy, profile.exact
            mended = policy if attempt.options.method else forms.mended(policy, exact=exact)
            if mended:
                yield replace(profile, policy=mended)
            if mended is policy:
                continue
            evened = mended and forms.mender.with_even_replies(policy, mended)
            if evened and (mended := forms.mended(evened, exact=exact)):
                yield replace(profile, policy=mended)
            if profile.verdict(forms):  # It rests on such an action, so another is needed.
                yield from _other_equilibria(forms, attempt, policy)
                yield replace(profile, caveat=_INCREDIBLE)

    return mending


def _other_equilibria(forms: Forms, attempt: Attempt, policy: Policy) -> Iterator[Profile]:
    """Propose credible equilibria in place of `policy`, by the quickest ways first."""
    form, seed = forms.sequence_form, attempt.options.seed or 0

    def by_trembles() -> Iterator[Profile]:
        limit = quasi_perfect(form, seed).policy
        if mended := forms.mended([{**a, **b} for a, b in zip(limit, forms.locked, strict=True)]):
            by_lp = form.constant_sum is not None
            yield Profile(mended, details={"solver": "exact simplex"} if by_lp else {})

    def by_logit() -> Iterator[Profile]:
        for profile in () if any(forms.locked) else many_players.by_logit(forms, attempt):
            yield replace(profile, method=profile.method or "logit")

    ways = [by_trembles(), by_logit()]
    if form.constant_sum is None:
        ways = [_with_fines(forms, policy, seed), *ways[:: -1 if may_be_slow(form) else 1]]
    for way in ways:
        with suppress(TooLargeError, CertificationError):
            yield from way


def _with_fines(forms: Forms, policy: Policy, seed: int) -> Iterator[Profile]:
    """Run Lemke's algorithm again, each time shunning also what the last mending took out."""
    form, mended = forms.sequence_form, forms.mended(policy)
    shunned: set[tuple[int, int]] = set()
    for _ in range(_FINED_ROUNDS):
        if mended is None:
            return
        shunned |= {
            (player, sequence)
            for player, own in enumerate(form.players)
            for key, actions, first in zip(own.infosets, own.actions, own.first, strict=False)
            for sequence, action in enumerate(actions, first)
            if policy[player][key][action] > mended[player][key][action]
        }
        if mended := forms.mended(policy := nash_policy(form, seed=seed, shunned=shunned)):
            yield Profile(mended)
