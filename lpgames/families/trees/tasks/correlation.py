"""Correlated equilibria: the lottery of largest total payoff that the players will follow."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array
from lpgames.core.claims import Claim, Strategy
from lpgames.core.exact import rationals
from lpgames.core.family import Attempt
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.proofs import Proof, Views
from lpgames.core.results import Verdict
from lpgames.errors import flag
from lpgames.families.trees.model.mixes import table_policy
from lpgames.families.trees.solve.correlated import Mediation, mediations, require_small_program
from lpgames.families.trees.tasks.forms import Forms
from lpgames.families.trees.tasks.profiles import Profile, backend_of, read_mixes
from lpgames.families.trees.verify.correlated import check_correlated, payoff_ceiling
from lpgames.families.trees.views import equilibria as listing
from lpgames.game import Action

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CELLS = 100_000
MOST_CELLS_TO_CHECK = 1_000_000


class Marginals(tuple[Strategy, ...]):
    """Each player's share of a correlated strategy, which is `joint`."""

    joint: dict[tuple[Action, ...], Number]


@dataclass(frozen=True)
class _Lottery(Profile):
    """A lottery over the table's cells, with prices that bound the total payoff of any other."""

    policy: Marginals
    mediation: Mediation
    coarse: bool

    def verdict(self, forms: Forms) -> Verdict:
        judge = partial(check_correlated, tolerance=self.tolerance, share=self.share)
        return judge(_table(forms), self.policy.joint, coarse=self.coarse)

    def values(self, forms: Forms) -> tuple[Number, ...]:
        return self.verdict(forms).values or ()

    def certify(self, forms: Forms) -> Proof | Verdict:
        if not (verdict := self.verdict(forms)):
            return verdict
        table, joint = _table(forms), self.policy.joint
        ceiling = payoff_ceiling(table, rationals(table.payoffs).sum(axis=0), self.mediation.prices)
        shortfall = ceiling - sum(verdict.values or ())
        if shortfall > (verdict.tolerance or 0):
            return Verdict((f"Another lottery may pay {float(shortfall):.6g} more in total.",))
        exact = shortfall == verdict.nash_conv == 0
        joint = joint if exact else {cell: float(chance) for cell, chance in joint.items()}
        disobeying = "ignoring the mediator" if self.coarse else "swapping any advice"
        better = "costs less" if forms.rules.minimizes else "pays more"
        bound = float(forms.rules.sign * ceiling)
        return Proof.of(
            verdict,
            self.policy,
            f"Each player's gain from {disobeying} was computed from the rules, and dual prices "
            f"show that no such equilibrium {better} than {bound:.12g} in total.",
            exact=exact,
            details={"joint": listing.lottery_data(joint), "total_payoff_bound": bound},
            views=Views(
                {"strategy": partial(listing.lottery_frame, joint)},
                {"Lottery": partial(listing.lottery_overview, joint)},
                {"payoffs": partial(_heat_map, table, self.mediation.lottery)},
            ),
        )


def _table(forms: Forms) -> TableGame:
    return forms.proven_table("a correlated equilibrium", MOST_CELLS).table


def by_correlation(forms: Forms, attempt: Attempt, *, coarse: bool) -> Iterator[Profile]:
    """Propose the correlated or coarse correlated equilibrium with the largest total payoff."""
    table, options = _table(forms), attempt.options
    require_small_program(table.payoffs.shape[1:])
    payoffs = rationals(table.fractions)
    for mediation in mediations(payoffs, backend_of(options), coarse=coarse, exact=options.exact):
        policy = Marginals(table_policy(table, _marginals(mediation.lottery)))
        policy.joint = {
            _names(table, cell): as_fraction(chance)
            for cell, chance in np.ndenumerate(mediation.lottery)
            if chance
        }
        yield _Lottery(policy, mediation, coarse, tolerance=options.tolerance)


def _heat_map(table: TableGame, lottery: Array) -> "Figure":
    from lpgames.families.trees.views.heat_map import payoff_heat_map

    return payoff_heat_map(table, _marginals(lottery), lottery=lottery)


def _names(table: TableGame, cell: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(names[place] for names, place in zip(table.labels, cell, strict=True))


def _marginals(lottery: Array) -> list[Any]:
    return [
        np.moveaxis(lottery, player, 0).reshape(size, -1).sum(axis=1)
        for player, size in enumerate(lottery.shape)
    ]


def check_lottery(forms: Forms, claim: Claim, tolerance: float | None, *, coarse: bool) -> Verdict:
    """Judge a lottery. Separate mixes over the table's strategies stand for their product."""
    table = forms.proven_table("checking a lottery", MOST_CELLS_TO_CHECK).table
    joint = claim.joint
    if joint is None:
        mixes, faults = read_mixes(table, claim)
        if faults:
            return Verdict(faults)
        joint = {
            cell: math.prod(mix[name] for mix, name in zip(mixes, cell, strict=True))
            for cell in product(*mixes)
        }
    judge = partial(check_correlated, table, joint, tolerance=tolerance)
    verdict = judge(coarse=coarse)
    if not verdict.ok and not coarse and judge(coarse=True).ok:
        note = (
            f"It is a coarse correlated equilibrium: {flag('concept')} coarse-correlated "
            "accepts it."
        )
        return replace(verdict, notes=(*verdict.notes, note))
    return verdict
