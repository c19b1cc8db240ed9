"""Solve a betting game: try candidates until the verifier accepts one."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial

import numpy as np

from lpgames.catalog.betting import BettingGame
from lpgames.catalog.one_card_poker import OneCardPoker
from lpgames.catalog.river import River
from lpgames.core import progress
from lpgames.core.claims import Strategy
from lpgames.core.options import Options
from lpgames.core.tolerances import CFR_SHARE, SOLVE_SHARE
from lpgames.errors import CertificationError, TooLargeError
from lpgames.families.poker.model.hand_strategies import HandStrategy, cell_count
from lpgames.families.poker.solve.card_runs import Plans, Work, expected_work, solve_by_runs
from lpgames.families.poker.solve.cfr import discounted_cfr
from lpgames.families.poker.solve.form import BettingForm, betting_form
from lpgames.families.poker.solve.hand_groups import alike_combinations, runs_of_cards
from lpgames.families.poker.solve.likely_moves import solve_on_likely_moves
from lpgames.families.poker.solve.program import BettingProgram, entry_count
from lpgames.families.poker.verify.betting import BettingVerifier
from lpgames.numerics import lp
from lpgames.numerics.saddle.attempts import Answer, no_float_answer, require_cfr_options

EXACT_SIZE = 10_000
"""Fractions are tried first if the program's entries, and nodes times hands, are within this."""

_FINEST_FLOAT_SHARE = 1e-12
_ENTRIES_WORTH_PRUNING = 30_000
_FALLBACK_ENTRIES = 100_000
_FALLBACK_CELLS = 1_000_000
_FALLBACK_PIVOTS = 2000
_UNASKED_PIVOTS = 60
# Time grows about as the square of the entries, on rivers of 40,000 to 200,000 of them.
_ENTRIES_IN_A_SECOND = 55_000
# Times as long as HiGHS's interior point method takes on the whole program.
_SLOWDOWN_PRUNED, _SLOWDOWN_EXACT, _SLOWDOWN_OTHER_SOLVERS = 0.25, 3, 10
_ANNOUNCED_SECONDS = 30
_REFUSED_SECONDS = 3600
_CFR_WORK = 3e10
_CFR_WORK_IN_CROSS_CHECK = 5e8
_CFR_WORK_A_NODE = 1000


class PokerSolver:
    """One game and its locks, ready for either method.

    >>> PokerSolver(OneCardPoker(cards=3), None).by_linear_programming(Options()).verdict.values
    (Fraction(-1, 18), Fraction(1, 18))
    """

    def __init__(self, game: BettingGame, lock: Mapping[int, Strategy] | None) -> None:
        self.game = game
        self.verifier = BettingVerifier(game, lock)
        if isinstance(game, OneCardPoker):
            grouping = runs_of_cards(np.arange(game.cards), game.cards)
        else:
            grouping = alike_combinations(game, self.verifier.locks)
        self.form = betting_form(game, grouping, self.verifier.locks)
        self._cells = cell_count(game)

    @cached_property
    def _work(self) -> Work:
        entries = entry_count(self.form)
        if isinstance(self.game, OneCardPoker):
            return expected_work(self.game, self.verifier.locks, entries)
        return Work(entries, passes=1)

    @cached_property
    def _prunes(self) -> bool:
        no_raises = isinstance(self.game, River) and self.game.raises == 0
        return no_raises and self._work.entries > _ENTRIES_WORTH_PRUNING

    def by_linear_programming(self, options: Options) -> Answer:
        """Give an exact answer for a small game, and a certified float one for a large game."""
        tolerance = self._tolerance(options, SOLVE_SHARE)
        if options.exact or tolerance < _FINEST_FLOAT_SHARE * self.game.stakes:
            self._announce_long_run(_SLOWDOWN_EXACT, options)
            return self._exact_answer()
        small = max(self._work.entries, self._cells) <= EXACT_SIZE
        if small and options.exact is None and not options.solver:
            # Weights far apart mislead the first basis, and thousands of exact pivots would follow.
            with suppress(CertificationError):
                return self._exact_answer(most_pivots=_UNASKED_PIVOTS)
        return self._float_answer(tolerance, options)

    def _float_answer(self, tolerance: float, options: Options) -> Answer:
        # Simplex comes last: it is slow on running sums, and its vertices cut many more runs.
        backends = [lp.INTERIOR_POINT, lp.CLARABEL, lp.SIMPLEX]
        if options.solver and (named := lp.named_backend(options.solver)).solver != "HIGHS":
            backends.insert(0, named)
        closest = math.inf
        for backend in backends:
            slowdown = 1 if backend is lp.INTERIOR_POINT else _SLOWDOWN_OTHER_SOLVERS
            self._announce_long_run(slowdown * (_SLOWDOWN_PRUNED if self._prunes else 1), options)
            if plans := self._float_plans(backend, tolerance):
                answer = self._judged(plans, backend.solver.lower(), tolerance)
                if answer.verdict.ok:
                    return answer
                closest = min(closest, float(answer.verdict.nash_conv or math.inf))
            if options.solver:
                progress.log.info("The answer of %s failed its check.", backend.solver)
        if self._work.entries <= _FALLBACK_ENTRIES and self._cells <= _FALLBACK_CELLS:
            return self._exact_answer(most_pivots=_FALLBACK_PIVOTS)
        raise no_float_answer(closest)

    def by_regret_minimisation(self, options: Options) -> Answer:
        """Run discounted CFR until the verifier confirms the tolerance."""
        require_cfr_options(options)
        tolerance = self._tolerance(options, CFR_SHARE)
        if (answer := self._run_cfr(tolerance, _CFR_WORK)) is None:
            raise CertificationError(
                f"CFR reached its limit before the tolerance of {tolerance:.3g}. "
                "Accept a larger --tolerance, or leave out --method to use the LP."
            )
        return answer

    def second_opinion_by_cfr(self) -> Answer | None:
        """Run CFR for some seconds at most. Give None if its bounds are still too wide to count."""
        return self._run_cfr(self._tolerance(Options(), CFR_SHARE), _CFR_WORK_IN_CROSS_CHECK)

    def _run_cfr(self, tolerance: float, most_work: float) -> Answer | None:
        sequences = sum(math.prod(side.shape) for side in self.form.sides)
        rounds = int(most_work / (sequences + _CFR_WORK_A_NODE * len(self.game.tree)))
        target = tolerance
        with progress.task("CFR batches") as advance:
            for average in discounted_cfr(self.form, most_rounds=rounds):
                advance(1)
                if average.gap <= target:
                    answer = self._judged(average.plans, "discounted CFR", tolerance)
                    if answer.verdict.ok:
                        return answer
                    target = average.gap / 2
        return None

    def _announce_long_run(self, slowdown: float, options: Options) -> None:
        entries, passes = self._work
        seconds = slowdown * passes * (entries / _ENTRIES_IN_A_SECOND) ** 2
        way_out = "--method cfr is far quicker, and stops within 0.1% of the pot or --tolerance"
        if seconds > _REFUSED_SECONDS and not options.confirmed:
            raise TooLargeError(
                f"This linear program has about {entries:,.0f} entries, and would take over an "
                f"hour. {way_out}. Add --yes to run the linear program all the same."
            )
        if seconds > _ANNOUNCED_SECONDS:
            progress.log.info(
                "This linear program may take %s minutes, as a rough guess. %s.",
                math.ceil(seconds / 60) + 1,
                way_out,
            )

    def _tolerance(self, options: Options, share: float) -> float:
        return share * float(self.game.stakes) if options.tolerance is None else options.tolerance

    def _float_plans(self, backend: lp.Backend, tolerance: float) -> Plans | None:
        if self._prunes:
            program = BettingProgram(self.form)
            return solve_on_likely_moves(self.form, partial(program.float_plans, backend))
        solve = partial(BettingProgram.float_plans, backend=backend)
        return self._plans(solve, enough=tolerance / 10)

    def _plans(
        self, solve: Callable[[BettingProgram], Plans | None], *, enough: float
    ) -> Plans | None:
        def solve_form(form: BettingForm) -> Plans | None:
            return solve(BettingProgram(form))

        if isinstance(self.game, OneCardPoker):
            return solve_by_runs(self.form, self.verifier.locks, solve_form, enough=enough)
        return solve_form(self.form)

    def _exact_answer(self, *, most_pivots: int | None = None) -> Answer:
        solve = partial(BettingProgram.exact_plans, most_pivots=most_pivots)
        plans = self._plans(solve, enough=0)
        assert plans is not None
        answer = self._judged(plans, "exact simplex", 0.0)
        if not answer.verdict.ok and isinstance(self.game, OneCardPoker):
            # Runs are cut in floats, which can miss a gain that fractions see.
            answer = self._judged(solve(BettingProgram(self.form)), "exact simplex", 0.0)
        if not answer.verdict.ok:
            problem = answer.verdict.problems[0]
            raise CertificationError(f"The exact answer failed its check. {problem}")
        return answer

    def _judged(self, plans: Plans, solver: str, tolerance: float) -> Answer:
        exact = plans[0].dtype == object
        moves = self.form.moves(plans)
        policy = tuple(HandStrategy(self.game, player, moves[player]) for player in (0, 1))
        rounding = self.verifier.rounding
        in_fractions = exact or 4 * rounding > tolerance
        # The bounds are widened by the rounding, and must still be within the tolerance.
        slack = tolerance if in_fractions else tolerance - 2 * rounding
        verdict = self.verifier.check(dict(enumerate(policy)), tolerance=slack, exact=in_fractions)
        return Answer(policy, verdict, exact, solver)
