"""Two-player constant-sum games: a saddle point of the sequence form or of the normal form."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from lpgames.core.claims import Policy
from lpgames.core.family import Attempt
from lpgames.core.proofs import Opinion
from lpgames.errors import TooLargeError
from lpgames.families.trees.solve import normal_form as normal
from lpgames.families.trees.solve.scaling import from_table
from lpgames.families.trees.tasks.forms import Forms
from lpgames.families.trees.tasks.profiles import Profile
from lpgames.numerics import lp
from lpgames.numerics.saddle.attempts import Saddle, by_linear_programming, by_regret_minimisation
from lpgames.numerics.saddle.programs import Plans, float_plans

CROSS_CHECK_CELLS = 300_000
"""A normal form with more cells is left out of a cross-check."""

_NODES_WORTH_A_COUNT = 20_000


def by_sequence_form(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Solve the linear program of the sequence form."""
    saddles = by_linear_programming(forms.bilinear, attempt)
    return _profiles(saddles, partial(_behaviour, forms), attempt)


def by_cfr(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Run discounted CFR on the sequence form."""
    saddles = by_regret_minimisation(forms.bilinear, attempt)
    return _profiles(saddles, partial(_behaviour, forms), attempt)


def by_normal_form(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Solve the linear program of the reduced normal form."""
    if forms.table:
        return by_sequence_form(forms, attempt)
    if forms.rules.traits.nodes > _NODES_WORTH_A_COUNT and not attempt.options.lock:
        normal.table_sequence_form(forms.game)  # It refuses a hopeless table early.
    form = forms.sequence_form
    cells = math.prod(normal.count_strategies(player, reduced=True) for player in form.players)
    if attempt.second_opinion and cells > CROSS_CHECK_CELLS:
        raise TooLargeError("The normal form is too large for a cross-check.")
    reduced = normal.from_sequence_form(form, reduced=True)

    def policy_of(mixes: Plans) -> Policy:
        pairs = zip(reduced.players, mixes, strict=True)
        first, second = (pure.plan(mix[1:]) for pure, mix in pairs)
        return _behaviour(forms, (first, second))

    return _profiles(by_linear_programming(from_table(reduced.table), attempt), policy_of, attempt)


def opinion_of_cvxpy(forms: Forms) -> Iterator[Opinion]:
    """Solve a large table by HiGHS too, and give the bounds that its mixes prove."""
    if plans := float_plans(forms.bilinear, lp.DENSE_INTERIOR_POINT):
        verdict = Profile(_behaviour(forms, plans), exact=False, tolerance=None).verdict(forms)
        if verdict.values and verdict.bounds:
            yield Opinion("highs", float(verdict.values[0]), verdict.bounds)


def _profiles(
    saddles: Iterable[Saddle], policy_of: Callable[[Plans], Policy], attempt: Attempt
) -> Iterator[Profile]:
    for saddle in saddles:
        yield Profile(
            policy_of(saddle.plans),
            exact=saddle.exact,
            tolerance=saddle.tolerance(attempt),
            share=saddle.share,
            details={"solver": saddle.solver},
        )


def _behaviour(forms: Forms, plans: Plans) -> Policy:
    program = forms.bilinear
    first, second = ([float(weight) for weight in plan] for plan in plans)
    worths = (program.matrix @ second, -(program.matrix.T @ first))
    return tuple(
        {**sequences.behaviour(plans[player], worths[player].tolist()), **forms.locked[player]}
        for player, sequences in enumerate(program.players)
    )
