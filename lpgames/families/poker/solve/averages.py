"""Turn what CFR reaches on one street into plans of the sequence form."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.stopwatch import importing
from lpgames.families.poker.model.locks import LockTable, Place
from lpgames.families.poker.model.runout_strategy import Layout, RunoutStrategy, as_shares
from lpgames.families.poker.solve.form import BettingForm
from lpgames.families.poker.solve.street_arrays import PRECISIONS

_LEAST_SHARE = 1e-15
_ITERATIONS_BETWEEN_CHECKS = 10


def group_plans(form: BettingForm, policy: Sequence[RunoutStrategy]) -> tuple[Floats, ...]:
    """Give each group the mean plan of its hands, which is no more exploitable."""
    plans = []
    for strategy, side in zip(policy, form.sides, strict=True):
        plan = np.ones((side.shape[0], len(side.groups.of_hand)))
        weights = np.vstack([plan[:1], strategy.weights[0][0]])
        for choice in side.choices:
            shares = as_shares(weights[choice.sequences])
            plan[choice.sequences] = plan[choice.parent] * shares * (shares > _LEAST_SHARE)
        totals = [np.bincount(side.groups.of_hand, row) for row in plan]
        plans.append(np.array(totals) * side.float_weights / side.groups.sizes)
    return tuple(plans)


def rough_plans(form: BettingForm, gap: float, most_iterations: int) -> tuple[Floats, ...]:
    """Run CFR until it seems to be within `gap` chips."""
    with importing():
        from lpgames.families.poker.solve.street_cfr import StreetCfr

    with ThreadPoolExecutor() as pool:
        solver = StreetCfr(Layout(form.game), _lock_table(form), pool, PRECISIONS[-1])
        while solver.iterations < most_iterations:
            solver.iterate()
            if not solver.iterations % _ITERATIONS_BETWEEN_CHECKS and solver.gap() <= gap:
                break
    return group_plans(form, solver.policy())


def _lock_table(form: BettingForm) -> LockTable:
    table = LockTable(form.game, None)
    for side in form.sides:
        for choice in (choice for choice in side.choices if len(choice.fixed)):
            held = np.full((len(choice.mix), side.shape[1]), np.nan)
            held[:, choice.fixed] = np.where(choice.open, np.nan, choice.mix.astype(float))
            table.hold(
                Place(form.game.follow(choice.node.line)[0], ()), held[:, side.groups.of_hand]
            )
    return table
