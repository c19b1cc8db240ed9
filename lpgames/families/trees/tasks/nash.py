"""Nash equilibria of games that need not be constant-sum: one, or all the extreme ones."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from lpgames.core.claims import Policy
from lpgames.core.family import Attempt
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.proofs import Opinion, Proof, Views
from lpgames.core.results import Verdict
from lpgames.errors import CertificationError, ImperfectRecallError, flag
from lpgames.families.trees.model.mixes import table_policy
from lpgames.families.trees.solve.extreme_equilibria import MOST_STRATEGIES, Mix, extreme_equilibria
from lpgames.families.trees.solve.induction import subgame_perfect_policy
from lpgames.families.trees.solve.nash import nash_policy, table_equilibrium, table_form
from lpgames.families.trees.tasks.forms import Forms, ProvenTable
from lpgames.families.trees.tasks.profiles import Profile, passed
from lpgames.families.trees.verify.forgetful import forgetful_response
from lpgames.families.trees.verify.table import check_table
from lpgames.families.trees.views import equilibria as listing
from lpgames.families.trees.views.strategy import profile_views


def by_backward_induction(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Propose a pure subgame-perfect equilibrium."""
    yield Profile(subgame_perfect_policy(forms.game))


def by_lemke(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Propose one exact equilibrium of a two-player game."""
    seed = attempt.options.seed or 0
    if forms.table:
        yield Profile(table_equilibrium(forms.table, seed=seed))
    else:
        yield Profile(nash_policy(forms.sequence_form, seed=seed))


@dataclass(frozen=True)
class _LonePlay(Profile):
    """One player's behaviour. An absent-minded player's best payoff may only be bounded."""

    must_be_exact: bool

    def certify(self, forms: Forms) -> Proof | Verdict:
        if not (verdict := self.verdict(forms)):
            return verdict
        (lower,), (upper,) = verdict.values or (), verdict.best_responses or ()
        if self.must_be_exact and lower != upper:
            raise CertificationError(
                "The best play of this absent-minded player was bounded, but not proven exactly. "
                f"Leave out {flag('exact')}."
            )
        evidence = "The player's best response was computed from the rules."
        bounded = replace(verdict, bounds=(lower, upper))
        return replace(self, exact=lower == upper).proof(forms, bounded, evidence)


def by_best_response(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Propose a lone player's best behaviour, with or without perfect recall."""
    try:
        form = forms.sequence_form
    except ImperfectRecallError:
        policy = _forgetful_play(forms)
    else:
        (moves,) = form.players
        worth = [form.cells.get((sequence,), [0, 0])[1] for sequence in range(len(moves))]
        policy = (moves.behaviour([0] * len(moves), worth),)
        policy = forms.mended(policy) or policy  # The form is blind to what chance rules out.
    yield _LonePlay(policy, bool(attempt.options.exact), tolerance=attempt.options.tolerance)


def _forgetful_play(forms: Forms) -> Policy:
    """The verifier's branch and bound is the only solver of this problem."""
    histories = forms.verifier.histories
    payoffs = [payoff for _, (payoff,) in histories.leaves]
    everywhere = range(len(histories.infosets))
    mixes = forgetful_response(histories, histories.chance_of, everywhere, payoffs).point
    infosets = enumerate(histories.infosets)
    return ({at.key: dict(zip(at.actions, mixes[index], strict=True)) for index, at in infosets},)


@dataclass(frozen=True)
class Listing(Profile):
    """Equilibria in the game's table, of one `kind`. The first is the policy.

    `coverage` says how complete the list is. The `continua` are places in it that stand for many.
    """

    form: ProvenTable
    equilibria: Sequence[Sequence[Sequence[Number]]]
    kind: str
    coverage: str = ""
    continua: frozenset[int] = frozenset()

    def certify(self, forms: Forms) -> Proof | Verdict:
        table, sign, found = self.form.table, forms.rules.sign, []
        for place, mixes in enumerate(self.equilibria):
            exact = not isinstance(mixes[0][0], float)
            verdict = check_table(
                table,
                dict(enumerate(table_policy(table, mixes))),
                tolerance=0.0 if exact else self.tolerance,
                share=self.share,
                exact=True,
            )
            earned = passed(verdict).values or ()
            if forms.plain:
                earned = Profile(self.form.policy(mixes)).values(forms.plain)
            values = [sign * (value if exact else float(value)) for value in earned]
            found.append(listing.Equilibrium(mixes, values, place in self.continua))
        usual = profile_views(forms.game, self.policy, sign)
        kind = f"{self.kind} {'equilibrium' if len(found) == 1 else 'equilibria'}".strip()
        evidence = [
            f"Found {len(found):,} {kind}, and checked each by best responses.",
            self.coverage,
            "There is a continuum: each marked row is one point of it." * bool(self.continua),
            "The values are those of the first.",
        ]
        return Proof.of(
            self.verdict(forms),
            self.policy,
            " ".join(filter(None, evidence)),
            exact=self.exact,
            details={"equilibria": [listing.as_data(table, one) for one in found]},
            views=Views(
                {**usual.tables, "equilibria": partial(listing.frame, table, found)},
                {
                    f"{self.kind} equilibria".strip().capitalize(): partial(
                        listing.overview, table, found
                    )
                },
                usual.figures,
            ),
        )


def _listed_table(forms: Forms) -> ProvenTable:
    return forms.proven_table("listing all equilibria", MOST_STRATEGIES**2)


def by_enumeration(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Propose all the extreme equilibria, the largest total payoff first."""
    form = _listed_table(forms)
    totals = form.table.fractions.sum(axis=0)

    def total(mixes: tuple[Mix, Mix]) -> Fraction:
        rows, columns = ([pair for pair in enumerate(mix) if pair[1]] for mix in mixes)
        return Fraction(sum(p * q * totals[row, at] for row, p in rows for at, q in columns))

    found = sorted(extreme_equilibria(form.table.fractions), key=total, reverse=True)
    yield Listing(form.policy(found[0]), form, found, "extreme")


def lemke_in_list(forms: Forms, proof: Proof) -> Opinion:
    """Lemke's path ends at an extreme equilibrium, so the list must hold it."""
    table = _listed_table(forms).table
    mixes = [list(map(as_fraction, mix[()].values())) for mix in nash_policy(table_form(table))]
    sought = listing.as_data(table, listing.Equilibrium(mixes, ()))["exact_strategies"]
    for listed in proof.details["equilibria"]:
        if listed["exact_strategies"] == sought:
            return Opinion("lemke", listed["values"][0], (-math.inf, math.inf))
    raise CertificationError("Lemke's algorithm found an equilibrium that the list lacks.")
