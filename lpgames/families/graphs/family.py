"""The family of games with nothing hidden: they become a state graph."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from lpgames.catalog import GAMES, catalog_name
from lpgames.core.assessments import Advice, Evaluation
from lpgames.core.attempts import first_proof
from lpgames.core.claims import Claim
from lpgames.core.family import Attempt, Family, Method
from lpgames.core.options import NASH, SUBGAME_PERFECT, Options, Standard, Trial
from lpgames.core.policies import GivenPolicy
from lpgames.core.progress import log
from lpgames.core.proofs import Opinion
from lpgames.core.results import Verdict
from lpgames.core.tolerances import VERIFY_SHARE
from lpgames.core.traits import Traits
from lpgames.errors import (
    CertificationError,
    HiddenInformationError,
    NotApplicableError,
    TooLargeError,
    UnsupportedError,
)
from lpgames.families.graphs.model.protocol import require_small
from lpgames.families.graphs.solve.exact import ExactAnswer
from lpgames.families.graphs.tasks.advice import advised_state, rank_actions
from lpgames.families.graphs.tasks.bounds import (
    BoundedPolicy,
    bound,
    refuse_divergence_early,
    shortfall,
)
from lpgames.families.graphs.tasks.candidates import (
    INDUCTION,
    METHODS,
    MODIFIED,
    best_response_lp,
    candidates,
    even_discount,
    refusal,
    valid_methods,
)
from lpgames.families.graphs.tasks.certificates import GraphProof, exact_proof, float_proof
from lpgames.families.graphs.tasks.claims import judge
from lpgames.families.graphs.tasks.evaluation import evaluate_by_rules, evaluate_with_losses
from lpgames.families.graphs.tasks.exact import is_tiny, solve_exactly
from lpgames.families.graphs.tasks.forms import Engine, GraphForms, array_engine
from lpgames.families.graphs.verify.bellman import TOLERANCE
from lpgames.numerics.markov.stochastic_game import Answer

Candidate = Answer | ExactAnswer

_OPTIONS = frozenset({"position", "preferences", "exact", "cross_check"})
_BACKWARD = frozenset({INDUCTION, "newton", "shapley"})
"""These are one algorithm on a graph without cycles, so they cannot check each other."""
_MANY_STATES = 1000
_MOST_CHOICES_FOR_A_CHECKING_LP = 50_000
_LP_AGREEMENT = 1e-6
_QUICK_MOVES = 1_000_000


class Graphs(Family[Candidate, GraphProof]):
    """Solves any game with nothing hidden, and evaluates policies in any small game."""

    judges = frozenset({"values", "position", "preferences"})
    judged_as = SUBGAME_PERFECT
    _proven_for: Options | None = None
    """The latest request to get a proof, if only at the start. Its stand-ins need not run."""

    def engine(self) -> Engine | None:
        """Give what builds the graph in place of a walk."""
        return array_engine(self.problem.game)

    def require_fit(self) -> None:
        """Raise `TooLargeError` if the graph is known to be too large, without building it."""
        if graph_size := self.problem.rules.graph_size:
            require_small(*graph_size(self.problem.start), exact=False)

    @cached_property
    def forms(self) -> GraphForms:
        problem = self.problem
        return GraphForms(problem.rules, problem.start, problem.preferences, self.engine())

    def methods(self) -> list[Method[Candidate]]:
        return [
            Method(
                name,
                self._run,
                concept=concept,
                options=_OPTIONS | {"solver"} if name == "lp" else _OPTIONS,
                refuses=partial(self._refusal, name),
                checked_by=tuple(other for other in METHODS if not _twins(name, other)),
            )
            for concept in (NASH, SUBGAME_PERFECT)
            for name in METHODS
        ]

    def _refusal(self, method: str, traits: Traits) -> UnsupportedError | None:
        if traits is self.problem.rules.traits and self.problem.position is not None:
            # Play from a later position may have left the declared cycles behind.
            traits = replace(traits, cyclic=None)
        if reason := refusal(method, traits):
            return reason
        try:
            self.require_fit()
        except TooLargeError as error:
            return error
        return None

    def traits(self) -> Traits:
        declared, problem = self.problem.rules.traits, self.problem
        known = None not in (declared.hidden, declared.simultaneous, declared.cyclic)
        holds = not declared.cyclic or problem.position is None
        zero_sum = declared.constant_sum and problem.preferences is None
        if known and holds and (zero_sum or not declared.simultaneous):
            return declared
        return self.forms.traits

    def defaults(
        self, valid: Sequence[Method[Candidate]], options: Options
    ) -> Sequence[Method[Candidate]]:
        """Try the quickest method, then fractions if the graph is tiny, and then the others."""
        if options.exact:
            return valid[:1]
        rows, first = {row.name: row for row in valid}, valid[:1]
        large = MODIFIED in rows and self.forms.graph.size > _MANY_STATES
        if large and even_discount(self.forms) is not None:
            first = [rows[MODIFIED], rows["newton"]]
        others = [row for row in valid if row not in first and not _twins(first[0].name, row.name)]
        others.sort(key=lambda row: row.name in ("value-iteration", MODIFIED))
        stand_ins = [replace(row, run=self._stand_in) for row in others]
        fractions = [replace(first[0], run=self._stand_in_fractions)] * (options.exact is None)
        return [*first, *fractions, *stand_ins]

    def _run(self, attempt: Attempt) -> Iterator[Candidate]:
        forms, method, options = self.forms, attempt.method, attempt.options
        if options.exact:
            yield solve_exactly(forms.in_fractions)
            return
        if method == "lp" and attempt.second_opinion and not self._fits_a_checking_lp:
            raise TooLargeError("The linear program is too large for a cross-check.")
        forms.require_same_reading()
        refuse_divergence_early(forms, method)
        usual = TOLERANCE * forms.stochastic_game.process.unit
        accuracy = (usual if options.tolerance is None else options.tolerance) / 4
        asked = options.method is not None
        try:
            yield from candidates(forms, method, accuracy, solver=options.solver, asked=asked)
        except CertificationError as error:
            nearest = attempt.rejected[-1].problems if attempt.rejected else ()
            raise CertificationError(" ".join([str(error), *nearest])) from None

    def _stand_in(self, attempt: Attempt) -> Iterable[Candidate]:
        return () if self._proven_for is attempt.options else self._run(attempt)

    def _stand_in_fractions(self, attempt: Attempt) -> Iterator[Candidate]:
        if self._proven_for is not attempt.options and is_tiny(self.forms):
            with suppress(UnsupportedError):
                yield solve_exactly(self.forms.in_fractions)

    def _fractions_follow(self, options: Options) -> bool:
        """Tell whether an exact answer will stand in for one that floats cannot certify."""
        irrational = self.forms.simultaneous and self.forms.cyclic
        unasked = options.method is None and options.exact is None
        return unasked and not irrational and is_tiny(self.forms)

    def certify(self, candidate: Candidate, attempt: Attempt) -> GraphProof | Verdict:
        if isinstance(candidate, ExactAnswer):
            return exact_proof(self.forms.in_fractions, candidate)
        options, start = attempt.options, self.forms.graph.start
        policy = bound(self.forms, candidate, options.tolerance)
        missed = options.tolerance is None and not policy.certified.all()
        if missed and not self._fractions_follow(options):
            policy = policy.excusing_cancellation()
        if not policy.certified[start] and attempt.second_opinion and policy.bounds:
            # Where only fractions reach the tolerance, rough bounds can still contradict them.
            rough = VERIFY_SHARE * max(1, abs(policy.values[start, 0]))
            policy = replace(policy, tolerance=max(rough, policy.tolerance or 0))
        if not policy.certified[start]:
            return Verdict((shortfall(policy),))
        if options.concept == SUBGAME_PERFECT and not policy.certified.all():
            return Verdict(("Play is certified from the start, but not from every state.",))
        self._proven_for = options
        return float_proof(policy, attempt.method)

    @property
    def _fits_a_checking_lp(self) -> bool:
        return len(self.forms.graph.rewards) <= _MOST_CHOICES_FOR_A_CHECKING_LP

    def second_opinions(self, proof: GraphProof, attempt: Attempt) -> Iterator[Opinion]:
        """Reply to each side's strategy by a linear program."""
        if self.forms.players != 2 or proof.certificate.bounds is None:
            return
        if not self._fits_a_checking_lp:
            log.info("The linear program is too large to take part in the cross-check.")
            return
        for player in (0, 1):
            value = best_response_lp(proof.bounded.forms, proof.bounded.answer.profile, player)
            slack = (attempt.options.tolerance or 0) + _LP_AGREEMENT / 2 * max(1, abs(value))
            yield Opinion(f"best-response-lp-{player + 1}", value, (value - slack, value + slack))

    def _optimal_play(self, tolerance: float | None) -> BoundedPolicy:
        # Fractions need a walk, which numbers the states otherwise than an engine does.
        options = Options(tolerance=tolerance, exact=False if self.forms.ready_made else None)
        names = valid_methods(self.forms)
        if not (
            valid := [row for row in self.methods() if row.name in names and row.concept == NASH]
        ):
            raise UnsupportedError(str(refusal(METHODS[0], self.forms.traits)))
        return first_proof(self, self.defaults(valid, options), options)[0].bounded

    def check(self, claim: Claim, standard: Standard) -> Verdict:
        return judge(self.forms, claim, standard, self._optimal_play)

    def evaluate(self, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
        if trial.method == "simulate":
            raise NotApplicableError("A simulation needs no graph.")
        try:
            if self._seeks_optimal_play():
                with suppress(HiddenInformationError):
                    return evaluate_with_losses(self.forms, policies, trial, self._optimal_play)
            return evaluate_by_rules(self.forms, policies, trial)
        except TooLargeError as error:
            if trial.method:
                raise
            raise NotApplicableError(str(error)) from None

    def _seeks_optimal_play(self) -> bool:
        """Tell whether this family solves the game, and is not just the last to be asked."""
        name, traits = catalog_name(self.problem.game), self.problem.rules.traits
        if name is None:
            return not (traits.table or traits.hidden)
        return self.forms.engine is not None or "graphs" in GAMES[name].families

    def advise(self, roll: str | None, player: int | None) -> Advice:
        if self.problem.rules.traits.hidden:
            return super().advise(roll, player)
        later = type(self)(self.problem)
        later.forms = replace(self.forms, start=advised_state(self.problem, roll, player))
        return rank_actions(later.forms, player, later._optimal_play)

    def is_quick(self) -> bool:
        graph_size = self.problem.rules.graph_size
        return not graph_size or graph_size(self.problem.start)[1] <= _QUICK_MOVES


def _twins(method: str, other: str) -> bool:
    return INDUCTION in (method, other) and {method, other} <= _BACKWARD
