"""Payoff tables and finite trees.

A method is a function in `tasks` that yields `Profile` candidates, and a row in `Trees.methods`.
A concept other than Nash also subclasses `Profile` for its proof, and has a judge in `_JUDGES`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from lpgames.core.assessments import Evaluation
from lpgames.core.attempts import evaluate_by_check
from lpgames.core.claims import Claim
from lpgames.core.family import Attempt, Family, Method
from lpgames.core.numbers import Number
from lpgames.core.options import NASH, Options, Standard, Trial
from lpgames.core.policies import GivenPolicy
from lpgames.core.proofs import Opinion, Proof
from lpgames.core.results import Verdict
from lpgames.core.traits import Traits
from lpgames.errors import ImperfectRecallError, InputError, UnsupportedError, flag
from lpgames.families.trees.tasks import (
    commitment,
    correlation,
    many_players,
    nash,
    needs,
    quantal,
    refinements,
    selection,
    zero_sum,
)
from lpgames.families.trees.tasks.credible_default import credibly
from lpgames.families.trees.tasks.forms import Forms
from lpgames.families.trees.tasks.profiles import Profile
from lpgames.numerics.saddle.attempts import OWN_INTERIOR_POINT

_JUDGES: dict[str, Callable[[Forms, Claim, float | None], Verdict]] = {
    "correlated": partial(correlation.check_lottery, coarse=False),
    "coarse-correlated": partial(correlation.check_lottery, coarse=True),
    "commitment": partial(commitment.check_commitment, leader=0),
    "commitment-by-2": partial(commitment.check_commitment, leader=1),
    "dominance": selection.check_dominance,
    "max-entropy": selection.check_max_entropy,
    "pure": many_players.check_pure,
    "subgame-perfect": refinements.check_subgames,
    "sequential": refinements.check_sequential,
    "perfect": refinements.check_perfect,
}
_LOTTERIES = ("correlated", "coarse-correlated")
_UTILITIES = "Each value is that player's mix of the payoffs, by the preferences."
_IN_UTILITIES = "Gains, bounds and the values of actions are in utilities, by the preferences."


class Trees(Family[Profile, Proof]):
    """Solves a game through its sequence form or its normal form, and checks it on its tree."""

    judges = frozenset({"lock", "preferences", "joint", "rationality"})

    @cached_property
    def forms(self) -> Forms:
        return Forms(self.problem.game, self.problem.lock, self.problem.preferences)

    def methods(self) -> Sequence[Method[Profile]]:
        row, concept = self._row, self._concept
        pair = (needs.two_players, needs.perfect_recall)
        duel, many = (*pair, needs.constant_sum), self.problem.rules.players > 2
        # Equilibria agree on a constant sum of utilities, but not on the payoffs behind them.
        compared = ["cross_check"] if self.problem.preferences is None else []
        by_lp = ["exact", "solver", "lock", *compared]
        # A table's two forms are one program, so neither can check the other.
        tree = self.forms.table is None
        programs = [
            row(
                "sequence",
                credibly(zero_sum.by_sequence_form),
                duel,
                by_lp,
                ["cfr", *["normal"] * tree],
            ),
            row("normal", zero_sum.by_normal_form, duel, by_lp, [*["sequence"] * tree, "cfr"]),
        ][:: 1 if tree else -1]
        compared = [] if many else compared
        listing, recall = ["exact", "all_equilibria"], needs.recall_or_all_seen
        quantal_row = row(
            "logit", quantal.by_quantal_response, [needs.perfect_recall], ["rationality", "fit"]
        )
        induction = row(
            "backward-induction", nash.by_backward_induction, [needs.perfect_information]
        )
        pure = row("enumeration", many_players.by_pure_search, [needs.perfect_recall], listing)
        cfr = many_players.by_cfr if many else zero_sum.by_cfr
        enumeration = many_players.by_supports if many else nash.by_enumeration
        return [
            *programs,
            row(
                "cfr",
                cfr,
                [needs.many_or(*duel)],
                ["lock", *compared],
                [one.name for one in programs],
            ),
            induction,
            row("best-response", nash.by_best_response, [needs.one_player]),
            row("lemke", credibly(nash.by_lemke), pair),
            row("logit", many_players.by_logit, [needs.perfect_recall]),
            row("enumeration", enumeration, [needs.many_or(*pair)], [*listing, *compared]),
            replace(induction, concept="pure"),
            replace(pure, concept="pure"),
            concept("subgame-perfect", refinements.by_subgames, recall, options=["exact"]),
            concept(
                "sequential", refinements.by_sequential_limit, needs.tree, recall, options=["exact"]
            ),
            concept(
                "perfect", refinements.by_perfection, needs.two_player_table, options=["exact"]
            ),
            replace(quantal_row, concept="qre"),
            concept("correlated", partial(correlation.by_correlation, coarse=False)),
            concept("coarse-correlated", partial(correlation.by_correlation, coarse=True)),
            concept("commitment", partial(commitment.by_commitment, leader=0), *pair),
            concept("commitment-by-2", partial(commitment.by_commitment, leader=1), *pair),
            concept("dominance", selection.by_dominance),
            concept("max-entropy", selection.by_max_entropy, needs.constant_sum_table),
        ]

    def _row(
        self,
        name: str,
        run: Callable[[Forms, Attempt], Iterable[Profile]],
        requires: Sequence[needs.Need],
        options: Sequence[str] = ("exact",),
        checked_by: Sequence[str] = (),
    ) -> Method[Profile]:
        return Method(
            name,
            partial(run, self.forms),
            options=frozenset({"preferences", *options}),
            refuses=needs.all_of(*requires),
            checked_by=tuple(checked_by),
        )

    def _concept(
        self,
        name: str,
        run: Callable[[Forms, Attempt], Iterable[Profile]],
        *requires: needs.Need,
        options: Sequence[str] = ("exact", "solver"),
    ) -> Method[Profile]:
        return replace(self._row(name, run, requires, options), concept=name)

    def defaults(
        self, valid: Sequence[Method[Profile]], options: Options
    ) -> Sequence[Method[Profile]]:
        """Prefer backward induction, and put CFR last. List all equilibria only when asked to."""
        if not options.all_equilibria:
            valid = [row for row in valid if (row.name, row.concept) != ("enumeration", NASH)]
        rank = {"backward-induction": -1, "cfr": 1}
        return sorted(valid, key=lambda row: rank.get(row.name, 0))[:1]

    def traits(self) -> Traits:
        return self._traits

    @cached_property
    def _traits(self) -> Traits:
        traits, forms = self.problem.rules.traits, self.forms
        if forms.table:
            return replace(traits, constant_sum=forms.table.constant_sum is not None)
        known = traits.hidden, traits.simultaneous, traits.constant_sum
        if None in known or self.problem.preferences is not None:
            traits = replace(
                traits,
                hidden=forms.verifier.histories.hidden,
                simultaneous=forms.verifier.histories.simultaneous,
                constant_sum=forms.verifier.constant_sum is not None,
            )
        if traits.perfect_recall:
            return traits
        try:
            return replace(traits, perfect_recall=bool(forms.sequence_form))
        except ImperfectRecallError as error:
            return replace(traits, perfect_recall=False, witnesses={"perfect_recall": str(error)})

    def certify(self, candidate: Profile, attempt: Attempt) -> Proof | Verdict:
        proof = candidate.certify(self.forms)
        if isinstance(proof, Verdict):
            return proof
        values, bounds = self._signed(proof.values), self._signed_bounds(proof.certificate.bounds)
        details, evidence = proof.details, proof.certificate.evidence
        if plain := self.forms.plain:
            details = {**details, "utilities": list(map(float, values))}
            values, bounds = self._signed(candidate.values(plain)), None
            evidence += f" {_IN_UTILITIES}"
        certificate = replace(proof.certificate, bounds=bounds, evidence=evidence)
        return replace(proof, values=values, certificate=certificate, details=details)

    def second_opinions(self, proof: Proof, attempt: Attempt) -> Iterator[Opinion]:
        if attempt.method == "enumeration":
            yield nash.lemke_in_list(self.forms, proof)
        elif proof.details.get("solver") == OWN_INTERIOR_POINT:
            yield from zero_sum.opinion_of_cvxpy(self.forms)

    def check(self, claim: Claim, standard: Standard) -> Verdict:
        concept, tolerance = standard.concept or NASH, standard.tolerance
        if standard.rationality is not None and concept != "qre":
            raise InputError(f"{flag('rationality')} applies only to the concept 'qre'.")
        if concept == NASH:
            verdict = self.forms.judge(
                claim.strategies, tolerance=tolerance, player=standard.player
            )
        elif standard.lock or standard.player is not None:
            option = flag("lock" if standard.lock else "player")
            raise UnsupportedError(f"{option} does not apply to the concept {concept!r}.")
        elif claim.joint is not None and concept not in _LOTTERIES:
            raise InputError(f"The concept {concept!r} takes one strategy a player.")
        elif concept == "qre":
            verdict = quantal.check_quantal(self.forms, claim, tolerance, standard.rationality)
        else:
            verdict = _JUDGES[concept](self.forms, claim, tolerance)
        guarantee = verdict.guarantee
        return replace(
            verdict,
            values=verdict.values and self._signed(verdict.values),
            best_responses=verdict.best_responses and self._signed(verdict.best_responses),
            bounds=self._signed_bounds(verdict.bounds),
            guarantee=guarantee and self.problem.rules.sign * guarantee,
            notes=(*verdict.notes, *[_UTILITIES] * (self.problem.preferences is not None)),
        )

    def evaluate(self, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
        return evaluate_by_check(self, policies, trial)

    def _signed(self, payoffs: Sequence[Number]) -> tuple[Number, ...]:
        """Turn the forms' payoffs back into costs, if the game has costs."""
        return tuple(payoff and self.problem.rules.sign * payoff for payoff in payoffs)

    def _signed_bounds(self, bounds: tuple[Number, Number] | None) -> tuple[Number, Number] | None:
        return bounds and (min(self._signed(bounds)), max(self._signed(bounds)))
