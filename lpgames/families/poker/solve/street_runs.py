"""Run CFR on a betting game until its gap is small enough, or until Ctrl-C."""

import math
import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from lpgames.core import progress
from lpgames.core.family import Attempt
from lpgames.core.stopwatch import importing
from lpgames.errors import TooLargeError, flag
from lpgames.families.poker.model.locks import LockTable
from lpgames.families.poker.model.runout_strategy import Layout, RunoutStrategy
from lpgames.families.poker.solve.street_arrays import PRECISIONS, Precision
from lpgames.families.poker.solve.streets import BYTES_OF_THE_PROGRAM, entry_total, memory_needed
from lpgames.numerics.saddle.attempts import cfr_fell_short, require_inexact

if TYPE_CHECKING:
    from lpgames.families.poker.solve.street_cfr import StreetCfr

SOLVER = "discounted CFR"

_FIRST_CHECK = 20
# The gap falls about as the iterations to this power, which says when to measure it next.
_DECAY = 1.9
# A run with no limit ends once doubling the iterations takes less than a tenth off the gap.
_STALL_FROM, _STALL = 2000, 0.9
# Work is iterations times entries, and an iteration costs so many entries more.
_WORK_ON_ONE_STREET, _WORK_IN_CROSS_CHECK, _WORK_TO_START = 2e11, 3e9, 50_000
_SECONDS_BETWEEN_NEWS = 3


class Reached(NamedTuple):
    """The average strategies after some iterations, and the gap in chips that they should meet."""

    policy: tuple[RunoutStrategy, ...]
    iterations: int
    tolerance: float
    interrupted: bool = False


def precision_for(layout: Layout, pot_share: float) -> Precision:
    """Take the least that reaches this gap. One street is small, and always gets the most."""
    enough = (precision for precision in PRECISIONS if precision.finest <= pot_share)
    return PRECISIONS[-1] if layout.streets == 1 else next(enough)


def _require_memory(layout: Layout, limit: int | None, precision: Precision) -> None:
    """Refuse a spot that needs more than `limit` bytes, or than the machine has."""
    whose = f"the limit of {flag('memory')}"
    if limit is None:
        with suppress(AttributeError, ValueError):  # Windows does not say.
            limit, whose = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), "this machine"
    if limit is not None and (needed := memory_needed(layout, precision)) > limit:
        raise TooLargeError(
            f"This spot needs about {needed / 1e6:,.0f} MB, and {whose} allows {limit / 1e6:,.0f}. "
            f"The program takes {BYTES_OF_THE_PROGRAM / 1e6:.0f} MB. Nearly all the rest holds the "
            "river, once for each line that gets there. Use fewer sizes on the earlier streets or "
            "in river_bets, lower raises, set force_allin or merge, or narrow the ranges. "
            "`lpgames show` gives the memory of each choice."
        )


def by_street_cfr(
    layout: Layout, locks: LockTable, attempt: Attempt, pot_share: float
) -> Iterator[Reached]:
    """Propose the average whenever it seems to meet the tolerance, by default `pot_share`."""
    options, pot = attempt.options, float(layout.game.stakes)
    require_inexact(options)
    tolerance = attempt.tolerance_or(pot_share * pot)
    precision = precision_for(layout, tolerance / pot)
    _require_memory(layout, options.memory, precision)
    work = _WORK_ON_ONE_STREET if layout.streets == 1 else math.inf
    work = _WORK_IN_CROSS_CHECK if attempt.second_opinion else work
    most = work / (entry_total(layout) + _WORK_TO_START)
    with importing():
        from lpgames.families.poker.solve.street_cfr import WORKERS, StreetCfr

    with ThreadPoolExecutor(WORKERS) as pool:
        solver = StreetCfr(layout, locks, pool, precision)
        try:
            for _ in _improve(solver, tolerance, pot, most):
                yield Reached(solver.policy(), solver.iterations, tolerance)
        except KeyboardInterrupt:
            pool.shutdown(cancel_futures=True)
            if not solver.iterations or attempt.second_opinion:
                raise
            yield Reached(solver.policy(), solver.iterations, tolerance, interrupted=True)
    raise cfr_fell_short(attempt)


def _improve(solver: "StreetCfr", target: float, pot: float, most: float) -> Iterator[None]:
    """Iterate, and pause whenever the gap is within the target, and at the end."""
    aim, due, told = target, _FIRST_CHECK, time.monotonic()
    milestone, best_then, best = _STALL_FROM // 2, math.inf, math.inf
    with progress.task("CFR iterations") as advance:
        while solver.iterations < most:
            while solver.iterations < due:
                solver.iterate()
                advance(1)
            gap = solver.gap()
            best = min(best, gap)
            if time.monotonic() > told + _SECONDS_BETWEEN_NEWS:
                told = time.monotonic()
                news = "Iteration %s: the gains add up to %.3g%% of the pot, and the aim is %.3g%%."
                progress.log.info(news, due, 100 * gap / pot, 100 * target / pot)
            if gap <= aim:
                yield
                if (aim := 0.95 * gap) <= 0:  # The check sees a gap that this arithmetic cannot.
                    return
            if due >= milestone and most == math.inf:
                if best > _STALL * best_then:
                    break
                milestone, best_then = 2 * due, best
            growth = (gap / aim) ** (1 / _DECAY)
            growth = growth if growth < 1.2 else growth**0.6  # A far guess often overshoots.
            due = math.ceil(min(due * min(max(growth, 1.04), 2), most))
    yield
