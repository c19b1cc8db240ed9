"""Correlated equilibria and a leader's commitment: the best outcomes that players will follow."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array
from lpgames.core.claims import Claim, Policy, Strategy
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.options import Options
from lpgames.core.results import Verdict
from lpgames.core.tolerances import SOLVE_SHARE
from lpgames.errors import CertificationError
from lpgames.families.trees.solve.commitment import best_commitment
from lpgames.families.trees.solve.correlated import mediations, require_small_program
from lpgames.families.trees.tasks.profiles import (
    backend_of,
    judge_of,
    passed,
    read_mixes,
    solution_of,
    table_policy,
    tabled,
)
from lpgames.families.trees.verify.commitment import commitment_verdict
from lpgames.families.trees.verify.correlated import check_correlated, exact_payoffs, payoff_ceiling
from lpgames.families.trees.views import equilibria as listing
from lpgames.families.trees.views import strategy as views
from lpgames.game import Action, Game
from lpgames.numerics import lp
from lpgames.solution import Solution

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CELLS = 100_000
MOST_CELLS_TO_CHECK = 1_000_000


class Marginals(tuple[Strategy, ...]):
    """Each player's share of a correlated strategy, which is `joint`."""

    joint: dict[tuple[Action, ...], Number]


def solve_correlated(game: Game, method: str, options: Options) -> Solution:
    """Find the correlated or coarse correlated equilibrium with the largest total payoff."""
    table = tabled(game, "a correlated equilibrium", MOST_CELLS, forgetful=True).table
    payoffs, coarse = exact_payoffs(table), method == "coarse-correlated"
    require_small_program(payoffs.shape[1:])
    for lottery, prices in mediations(
        payoffs, backend_of(options), coarse=coarse, exact=options.exact
    ):
        joint: dict[tuple[Action, ...], Number] = {
            _names(table, cell): as_fraction(chance)
            for cell, chance in np.ndenumerate(lottery)
            if chance
        }
        verdict = check_correlated(
            table, joint, coarse=coarse, tolerance=options.tolerance, share=SOLVE_SHARE
        )
        ceiling = payoff_ceiling(table, payoffs.sum(axis=0), prices)
        shortfall = ceiling - sum(verdict.values or ())
        if verdict.ok and shortfall <= (verdict.tolerance or 0):
            exact = shortfall == verdict.nash_conv == 0
            break
    else:
        raise CertificationError(f"The {method} equilibrium failed its check.")
    policy = Marginals(table_policy(table, _marginals(lottery)))
    policy.joint = joint
    joint = joint if exact else {cell: float(chance) for cell, chance in joint.items()}
    disobeying = "ignoring the mediator" if coarse else "swapping any advice"
    return solution_of(
        game,
        policy,
        verdict,
        method,
        f"Each player's gain from {disobeying} was computed from the rules, and dual prices show "
        f"that no such equilibrium pays more than {float(ceiling):.12g} in total.",
        exact=exact,
        details={"joint": listing.lottery_data(joint), "total_payoff_bound": float(ceiling)},
        tables={"strategy": partial(listing.lottery_frame, joint)},
        overview={"Lottery": partial(listing.lottery_overview, joint)},
        figures={"payoffs": partial(_heat_map, table, lottery)},
    )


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


def check_lottery(game: Game, claim: Claim, concept: str, tolerance: float | None) -> Verdict:
    """Judge a lottery. Separate mixes over the table's strategies stand for their product."""
    table = tabled(game, "checking a lottery", MOST_CELLS_TO_CHECK, forgetful=True).table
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
    verdict = judge(coarse=concept == "coarse-correlated")
    if not verdict.ok and concept == "correlated" and judge(coarse=True).ok:
        note = "It is a coarse correlated equilibrium: --concept coarse-correlated accepts it."
        return replace(verdict, notes=(*verdict.notes, note))
    return verdict


def solve_commitment(game: Game, method: str, leader: int, options: Options) -> Solution:
    """Find the leader's best commitment, and the follower's reply to it."""
    policy, ceiling = _best_commitment(game, leader, backend_of(options))
    profile = judge_of(game)(dict(enumerate(policy)), tolerance=0.0, exact=True)
    evidence = (
        f"Player {2 - leader} plays a best reply, with ties in the leader's favour, and dual "
        f"prices show that no commitment earns player {leader + 1} more."
    )
    verdict = passed(commitment_verdict(profile, leader, ceiling))
    # The leader would often gain by going back on their word, so there is no nash_conv to report.
    verdict = replace(verdict, best_responses=None)
    shown = views.of_profile(game, policy)
    return solution_of(
        game, policy, verdict, method, evidence, details={"leader": leader + 1}, **shown
    )


def check_commitment(game: Game, claim: Claim, leader: int, tolerance: float | None) -> Verdict:
    """Judge a commitment and its reply. The solver only supplies prices, which are checked."""
    profile = judge_of(game)(claim.strategies, tolerance=tolerance, exact=True)
    if profile.values is None:
        return profile
    return commitment_verdict(profile, leader, _best_commitment(game, leader, lp.SIMPLEX)[1])


def _best_commitment(game: Game, leader: int, backend: lp.Backend) -> tuple[Policy, Fraction]:
    """Give the profile, and the verifier's bound on what any commitment earns."""
    form = tabled(game, "a commitment", MOST_CELLS)
    payoffs = exact_payoffs(form.table)
    own, other = payoffs if leader == 0 else (payoffs[1].T, payoffs[0].T)
    mix, reply, prices = best_commitment(own, other, backend)
    order = slice(None, None, -1 if leader else 1)
    mixes = [mix.tolist(), [int(place == reply) for place in range(len(prices))]][order]
    ceiling = payoff_ceiling(form.table, payoffs[leader], [np.zeros((1, 1)), prices][order])
    return form.policy(mixes), ceiling
