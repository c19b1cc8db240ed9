"""Propose equilibria of a betting game, the likeliest and cheapest first."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from lpgames.catalog.one_card_poker import OneCardPoker
from lpgames.core import progress
from lpgames.core.family import Attempt
from lpgames.core.tolerances import SOLVE_SHARE
from lpgames.errors import CertificationError, TooLargeError, flag
from lpgames.families.poker.model.hand_strategies import HandStrategy, Lock, cell_count
from lpgames.families.poker.solve.card_runs import Work, expected_work, solve_by_runs
from lpgames.families.poker.solve.central_path import central_plans, expected_seconds
from lpgames.families.poker.solve.form import BettingForm, Plans
from lpgames.families.poker.solve.likely_moves import solve_on_likely_moves
from lpgames.families.poker.solve.program import BettingProgram, entry_count
from lpgames.numerics import lp
from lpgames.numerics.saddle.attempts import no_float_answer

EXACT_SIZE = 10_000
"""Fractions are tried first if the program's entries, and nodes times hands, are within this."""

_FINEST_FLOAT_SHARE = 1e-12
_MANY_ENTRIES = 30_000
_ENTRIES_WORTH_PRUNING = 200_000
_FALLBACK_ENTRIES = 100_000
_FALLBACK_CELLS = 1_000_000
_FALLBACK_PIVOTS = 2000
_UNASKED_PIVOTS = 60
# Fitted to rivers of 80,000 to 750,000 entries and up to 44 nodes.
_HIGHS_SECONDS_AN_ENTRY_AND_NODE = 1.6e-6
# Warnings and refusals err on the long side: they take the time to grow as the entries squared.
_ENTRIES_IN_A_SECOND = 55_000
# Times as long as HiGHS's interior point method takes on the whole program.
_SLOWDOWN_PRUNED, _SLOWDOWN_EXACT, _SLOWDOWN_OTHER_SOLVERS = 0.25, 3, 10
_ANNOUNCED_SECONDS = 30
_REFUSED_SECONDS = 3600


class Profile(NamedTuple):
    """Both players' strategies, what found them, and the gap in chips that they should meet."""

    policy: tuple[HandStrategy, ...]
    solver: str
    tolerance: float


class PokerSolver:
    """One game and its locks, ready for the linear program."""

    def __init__(self, form: BettingForm, locks: Mapping[int, Lock]) -> None:
        self._form, self._game, self._locks = form, form.game, locks
        self._cells = cell_count(form.game)

    @cached_property
    def _work(self) -> Work:
        entries = entry_count(self._form)
        if isinstance(self._game, OneCardPoker):
            return expected_work(self._game, self._locks, entries)
        return Work(entries, passes=1)

    def by_linear_programming(self, attempt: Attempt) -> Iterator[Profile]:
        """Propose fractions for a small game, and floats for a large one."""
        options = attempt.options
        tolerance = attempt.tolerance_or(SOLVE_SHARE * float(self._game.stakes))
        if options.exact or tolerance < _FINEST_FLOAT_SHARE * self._game.stakes:
            self._announce_long_run(_SLOWDOWN_EXACT * self._whole_seconds, attempt)
            yield from self._in_fractions(None)
            return
        small = max(self._work.entries, self._cells) <= EXACT_SIZE
        if small and options.exact is None and not options.solver:
            # Weights far apart mislead the first basis, and thousands of exact pivots would follow.
            with suppress(CertificationError):
                yield from self._in_fractions(_UNASKED_PIVOTS)
        yield from self._in_floats(tolerance, attempt)
        if self._work.entries <= _FALLBACK_ENTRIES and self._cells <= _FALLBACK_CELLS:
            with suppress(CertificationError):
                yield from self._in_fractions(_FALLBACK_PIVOTS)
        raise no_float_answer(attempt)

    def _in_fractions(self, most_pivots: int | None) -> Iterator[Profile]:
        solve = partial(BettingProgram.exact_plans, most_pivots=most_pivots)
        if plans := self._plans(solve, enough=0):
            yield self._profile(plans, "exact simplex", 0.0)
        if isinstance(self._game, OneCardPoker):
            # Runs are cut in floats, which can miss a gain that fractions see.
            yield self._profile(solve(BettingProgram(self._form)), "exact simplex", 0.0)

    def _in_floats(self, tolerance: float, attempt: Attempt) -> Iterator[Profile]:
        # Simplex comes last: it is slow on running sums, and its vertices cut many more runs.
        backends, asked = [lp.INTERIOR_POINT, lp.CLARABEL, lp.SIMPLEX], attempt.options.solver
        if asked and (named := lp.named_backend(asked)).solver != "HIGHS":
            backends.insert(0, named)
        if not asked and self._suits_central_path:
            self._announce_long_run(expected_seconds(self._form), attempt)
            for found in central_plans(self._form, tolerance):
                yield self._profile(found, "interior point", tolerance)
        for backend in backends:
            slowdown = 1 if backend is lp.INTERIOR_POINT else _SLOWDOWN_OTHER_SOLVERS
            self._announce_long_run(slowdown * self._highs_seconds, attempt)
            if self._prunes:
                plans = solve_on_likely_moves(self._form, backend)
            else:
                solve = partial(BettingProgram.float_plans, backend=backend)
                plans = self._plans(solve, enough=tolerance / 10)
            if plans:
                yield self._profile(plans, backend.solver.lower(), tolerance)
            if asked:
                progress.log.info("The answer of %s failed its check.", backend.solver)

    @property
    def lp_seconds(self) -> float:
        """A rough guess at the time of the linear program in floats."""
        return expected_seconds(self._form) if self._suits_central_path else self._highs_seconds

    @property
    def _suits_central_path(self) -> bool:
        """Many bets favour it over HiGHS, and many hands count against it."""
        entries, nodes = self._work.entries, sum(len(side.choices) for side in self._form.sides)
        plain = not self._locks and not isinstance(self._game, OneCardPoker) and not self._prunes
        by_highs = entries * nodes * _HIGHS_SECONDS_AN_ENTRY_AND_NODE
        return plain and entries > _MANY_ENTRIES and expected_seconds(self._form) < by_highs

    @property
    def _prunes(self) -> bool:
        no_raises = all(
            len(node.actions) == 2 for node in self._game.tree if "fold" in node.actions
        )
        large = self._work.entries > _ENTRIES_WORTH_PRUNING
        return large and no_raises and not isinstance(self._game, OneCardPoker)

    @property
    def _whole_seconds(self) -> float:
        return self._work.passes * (self._work.entries / _ENTRIES_IN_A_SECOND) ** 2

    @property
    def _highs_seconds(self) -> float:
        return self._whole_seconds * (_SLOWDOWN_PRUNED if self._prunes else 1)

    def _announce_long_run(self, seconds: float, attempt: Attempt) -> None:
        entries = self._work.entries
        way_out = (
            f"{flag('method')} cfr is far quicker, and stops within 0.1% of the pot or "
            f"{flag('tolerance')}."
        )
        if seconds > _REFUSED_SECONDS and not attempt.options.confirmed:
            raise TooLargeError(
                f"This linear program has about {entries:,.0f} entries, and would take over an "
                f"hour. {way_out} Add {flag('confirmed')} to run the linear program all the same."
            )
        if seconds > _ANNOUNCED_SECONDS:
            guess = "This linear program may take %s minutes, as a rough guess. %s"
            progress.log.info(guess, math.ceil(seconds / 60) + 1, way_out)

    def _plans(
        self, solve: Callable[[BettingProgram], Plans | None], enough: float
    ) -> Plans | None:
        if isinstance(self._game, OneCardPoker):
            return solve_by_runs(self._form, self._locks, solve, enough=enough)
        return solve(BettingProgram(self._form))

    def _profile(self, plans: Plans, solver: str, tolerance: float) -> Profile:
        return Profile(self._form.policy(plans), solver, tolerance)
