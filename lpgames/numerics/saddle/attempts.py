"""Propose saddle points, in one way after another, until the verifier accepts one."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from lpgames.core import progress
from lpgames.core.family import Attempt
from lpgames.core.options import Options
from lpgames.core.stopwatch import importing
from lpgames.core.tolerances import CFR_SHARE, SOLVE_SHARE
from lpgames.errors import CertificationError, TooLargeError, UnsupportedError, flag
from lpgames.numerics import lp
from lpgames.numerics.saddle.bilinear import Bilinear, without_huge_entries
from lpgames.numerics.saddle.programs import (
    Plans,
    exact_plans,
    float_plans,
    interior_plans,
    precise_plans,
    tableau_plans,
)

EXACT_SEQUENCES = 2500
"""Trees with at most this many sequences, for both players together, are solved exactly."""

EXACT_SIDE = 64
"""So are tables in which a player has, or mixes over, at most this many strategies."""

EXACT_ENTRIES = 70_000
"""In both cases, the payoff matrix has at most this many entries."""

OWN_INTERIOR_POINT = "dense interior point"

_FALLBACK_ENTRIES = 300_000
_FALLBACK_PIVOTS = 2000
_UNASKED_PIVOTS = 200
_INTERIOR_POINT_ENTRIES = 20_000
_SLOW_SEQUENCES = 150_000
_CFR_WORK = 3e11
_CFR_WORK_IN_CROSS_CHECK = 2e8


class Saddle(NamedTuple):
    """A pair of plans and what found it. Its gap should be within `share` of the stakes."""

    plans: Plans
    solver: str
    exact: bool = False
    share: float = SOLVE_SHARE

    def tolerance(self, attempt: Attempt) -> float | None:
        """Give the gap that passes, or None for `share` of the stakes."""
        return 0.0 if self.exact else attempt.options.tolerance


def by_linear_programming(program: Bilinear, attempt: Attempt) -> Iterator[Saddle]:
    """Propose fractions for a small game, and floats for a large one or where those are slow."""
    options = attempt.options
    named = lp.named_backend(options.solver) if options.solver else None
    if options.exact or options.tolerance == 0:
        yield _exactly(program)
        return
    may_be_exact = options.exact is None and not options.solver
    if may_be_exact and _is_small(program):
        with suppress(CertificationError):
            yield _exactly(program, _UNASKED_PIVOTS)
        progress.log.info(
            "Fractions do not come quickly; trying floats. %s insists.", flag("exact")
        )
        may_be_exact = False
    if sum(program.matrix.shape) > _SLOW_SEQUENCES:
        progress.log.info("This LP may take many minutes; the method cfr is quicker, and looser.")
    for solver, plans in _candidates(program, named):
        if plans is not None:
            if may_be_exact and _has_small_support(program, plans):
                may_be_exact = False
                with suppress(CertificationError):
                    yield _exactly(program, _FALLBACK_PIVOTS)
            yield Saddle(plans, solver)
        if options.solver:
            progress.log.info("The answer of %s failed its check; trying again.", solver)
    if program.matrix.size <= _FALLBACK_ENTRIES:
        with suppress(CertificationError):
            yield _exactly(program, _FALLBACK_PIVOTS)
    raise no_float_answer(attempt)


def _exactly(program: Bilinear, most_pivots: int | None = None) -> Saddle:
    return Saddle(exact_plans(program, most_pivots=most_pivots), "exact simplex", exact=True)


def no_float_answer(attempt: Attempt) -> CertificationError:
    """Build the error for a game on which every solver failed."""
    gaps = (float(verdict.nash_conv or math.inf) for verdict in attempt.rejected)
    return CertificationError(
        "No floating-point solver gave an answer that passed the check; the smallest gap was "
        f"{min(gaps, default=math.inf):.3g}. Use {flag('exact')}, which may be slow, or accept a "
        f"larger {flag('tolerance')}."
    )


def _is_small(program: Bilinear) -> bool:
    shape = program.matrix.shape
    few = min(shape) - 1 <= EXACT_SIDE if program.is_table else sum(shape) <= EXACT_SEQUENCES
    return bool(few and program.matrix.size <= EXACT_ENTRIES)


def _has_small_support(program: Bilinear, plans: Plans) -> bool:
    """Fractions grow with the strategies in play, not with the table."""
    support = max(np.count_nonzero(plan[1:]) for plan in plans)
    return bool(program.is_table and program.matrix.size <= EXACT_ENTRIES and support <= EXACT_SIDE)


def _candidates(program: Bilinear, named: lp.Backend | None) -> Iterator[tuple[str, Plans | None]]:
    """Solve in one way after another, the likeliest and cheapest first.

    Floating-point solvers report "optimal" on badly scaled payoffs while being wrong. So a tree
    gets HiGHS's simplex, the same with huge entries capped or scaled down, its interior point,
    and Clarabel. A table gets our interior point if it is large, HiGHS, a tableau with no absolute
    tolerances, HiGHS without the huge entries, and the tableau in hundreds of bits, which may take
    minutes. Every try is judged on the original payoffs.
    """

    def by_cvxpy(backend: lp.Backend, shown: Bilinear = program) -> tuple[str, Plans | None]:
        return backend.solver.lower(), float_plans(shown, backend)

    if named:
        yield by_cvxpy(named)
    if not program.is_table:
        yield from (
            by_cvxpy(lp.SIMPLEX, shown) for shown in chain([program], without_huge_entries(program))
        )
        yield from map(by_cvxpy, (lp.INTERIOR_POINT, lp.CLARABEL))
        return
    size = program.matrix.size
    highs = lp.DENSE_INTERIOR_POINT if size > _INTERIOR_POINT_ENTRIES else lp.SIMPLEX
    if size > _INTERIOR_POINT_ENTRIES:
        yield from ((OWN_INTERIOR_POINT, plans) for plans in islice(interior_plans(program), 3))
    yield by_cvxpy(highs)
    yield "tableau", tableau_plans(program, np.float64)
    yield "tableau", tableau_plans(program, np.longdouble)
    yield from (by_cvxpy(highs, shown) for shown in without_huge_entries(program))
    if size <= _FALLBACK_ENTRIES:
        first, second = precise_plans(program)
        yield "wide tableau", (list(map(float, first)), list(map(float, second)))
        # Between huge entries that cancel, 17 digits of a probability are too few.
        yield "wide tableau", (first, second)


def require_inexact(options: Options) -> None:
    """Refuse a tolerance that only a linear program can meet."""
    if options.tolerance == 0:
        raise UnsupportedError("CFR only approaches the value: it is not exact.")


def by_regret_minimisation(program: Bilinear, attempt: Attempt) -> Iterator[Saddle]:
    """Run discounted CFR, and propose its average whenever that seems to meet the tolerance.

    For a second opinion it runs for about a second, and proposes the best that it has reached.
    """
    with importing():
        from lpgames.numerics.saddle.cfr import discounted_cfr

    require_inexact(attempt.options)
    # The default tolerance depends on the stakes, which only the verifier knows.
    target = math.inf if attempt.options.tolerance is None else attempt.options.tolerance
    most_work = _CFR_WORK
    if attempt.second_opinion:
        target, most_work = SOLVE_SHARE * program.scale, _CFR_WORK_IN_CROSS_CHECK
    with progress.task("CFR batches") as advance:
        for state in discounted_cfr(program, most_work=most_work):
            advance(1)
            if state.gap <= target:
                yield Saddle(state.plans, "discounted CFR", share=CFR_SHARE)
                target = min(attempt.rejected[-1].tolerance or 0.0, 0.9 * state.gap)
    yield Saddle(state.plans, "discounted CFR", share=CFR_SHARE)
    raise cfr_fell_short(attempt)


def cfr_fell_short(attempt: Attempt) -> CertificationError | TooLargeError:
    """Build the error for a run of CFR whose last average was rejected."""
    if attempt.second_opinion:
        return TooLargeError("CFR converges too slowly here.")
    last = attempt.rejected[-1]
    return CertificationError(
        f"CFR reached its limit with a gap of {float(last.nash_conv or 0):.3g}, above the "
        f"tolerance of {last.tolerance:.3g}. Accept a larger {flag('tolerance')}, or use the LP."
    )
