"""Nash equilibria of games that need not be constant-sum: one, or all the extreme ones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.claims import Policy, Strategy
from lpgames.core.options import Options
from lpgames.core.rules import player_count
from lpgames.core.tolerances import SOLVE_SHARE
from lpgames.errors import CertificationError, ImperfectRecallError, TooLargeError, UnsupportedError
from lpgames.families.trees.solve.extreme_equilibria import MOST_STRATEGIES, extreme_equilibria
from lpgames.families.trees.solve.induction import subgame_perfect_policy
from lpgames.families.trees.solve.nash import nash_policy, table_form
from lpgames.families.trees.solve.sequence_form import sequence_form
from lpgames.families.trees.tasks.profiles import (
    judge_of,
    passed,
    proven_equilibrium,
    solution_of,
    table_policy,
    tabled,
)
from lpgames.families.trees.verify.forgetful import forgetful_response
from lpgames.families.trees.verify.histories import list_histories
from lpgames.families.trees.views import equilibria as listing
from lpgames.families.trees.views import strategy as views
from lpgames.game import Game
from lpgames.solution import Solution

MOST_CELLS = 1_000_000
"""For a table with no pure equilibrium."""

_CHECKED = "Each player's best response was computed from the rules."


def find_equilibrium(game: Game, method: str, options: Options) -> Solution:
    """Find one equilibrium by the named method, and prove it."""
    if method == "best-response":
        return _solve_alone(game, options)
    policy = (
        two_player_equilibrium(game, options.seed or 0)
        if method == "lemke"
        else subgame_perfect_policy(game)
    )
    verdict = proven_equilibrium(game, policy)
    evidence = f"{_CHECKED} Other equilibria may have other values."
    evidence = _CHECKED if verdict.bounds or len(policy) == 1 else evidence
    return solution_of(game, policy, verdict, method, evidence, **views.of_profile(game, policy))


def two_player_equilibrium(game: Game, seed: int) -> Policy:
    """Give a table's best pure equilibrium if it has one, or else the end of Lemke's path."""
    if isinstance(game, TableGame):
        if mixes := _best_pure_equilibrium(game):
            return table_policy(game, mixes)
        if game.payoffs[0].size > MOST_CELLS:
            raise TooLargeError(
                f"This table has no pure equilibrium, and the limit for a mixed one is "
                f"{MOST_CELLS:,} cells."
            )
        return nash_policy(table_form(game), seed=seed)
    try:
        form = sequence_form(game)
    except ImperfectRecallError as error:
        raise ImperfectRecallError(
            f"{error} These values of --method do apply: correlated, coarse-correlated, dominance."
        ) from None
    return nash_policy(form, seed=seed)


def _best_pure_equilibrium(table: TableGame) -> list[list[int]] | None:
    first, second = table.payoffs
    stable = (first == first.max(axis=0)) & (second == second.max(axis=1, keepdims=True))
    if not stable.any():
        return None
    cell = np.argwhere(stable)[(first[stable] + second[stable]).argmax()].tolist()
    return [
        [int(place == chosen) for place in range(size)]
        for chosen, size in zip(cell, first.shape, strict=True)
    ]


def _solve_alone(game: Game, options: Options) -> Solution:
    """Find a lone player's best behaviour. With absent-mindedness it may be irrational."""
    histories = list_histories(game)
    payoffs = [payoff for _, (payoff,) in histories.leaves]
    try:
        form = sequence_form(game)
    except ImperfectRecallError:
        everywhere = range(len(histories.infosets))
        best = forgetful_response(histories, histories.chance_of, everywhere, payoffs)
        strategy: Strategy = {
            infoset.key: dict(zip(infoset.actions, best.point[index], strict=True))
            for index, infoset in enumerate(histories.infosets)
        }
    else:
        (own,) = form.players
        worth = [form.cells.get((sequence,), [0, 0])[1] for sequence in range(len(own))]
        strategy = own.behaviour([0] * len(own), worth)
    judge = partial(judge_of(game), tolerance=options.tolerance, share=SOLVE_SHARE, exact=True)
    verdict = passed(judge({0: strategy}))
    (lower,), (upper,) = verdict.values or (), verdict.best_responses or ()
    if options.exact and lower != upper:
        raise CertificationError(
            "The best play of this absent-minded player was bounded, but not proven exactly. "
            "Leave out --exact."
        )
    return solution_of(
        game,
        (strategy,),
        replace(verdict, bounds=(lower, upper)),
        "best-response",
        "The player's best response was computed from the rules.",
        exact=lower == upper,
        **views.of_profile(game, (strategy,)),
    )


def list_equilibria(game: Game, options: Options) -> Solution:
    """List the extreme equilibria, richest first. The first is the solution's policy."""
    if options.method is not None:
        raise UnsupportedError("--all has a method of its own. Leave out --method.")
    if (players := player_count(game)) != 2:
        raise UnsupportedError(
            f"--all needs two players, and this game has {players}. These values of --method "
            "apply to any number: correlated, coarse-correlated, dominance."
        )
    form = tabled(game, "listing all equilibria", MOST_STRATEGIES**2)
    table = form.table
    found = [
        listing.Equilibrium(
            mixes, proven_equilibrium(table, table_policy(table, mixes)).values or ()
        )
        for mixes in extreme_equilibria(table.fractions)
    ]
    found.sort(key=lambda equilibrium: -sum(equilibrium.values))
    policy = form.policy(found[0].mixes)
    shown = views.of_profile(game, policy)
    count = "1 extreme equilibrium" if len(found) == 1 else f"{len(found):,} extreme equilibria"
    return solution_of(
        game,
        policy,
        proven_equilibrium(game, policy),
        "enumeration",
        f"Found {count}, and checked each by best responses. The values are those of the first.",
        cross_check=_found_by_lemke(table, found) if options.cross_check else None,
        details={"equilibria": [listing.as_data(table, one) for one in found]},
        tables={**shown["tables"], "equilibria": partial(listing.frame, table, found)},
        overview={"Extreme equilibria": partial(listing.overview, table, found)},
        figures=shown["figures"],
    )


def _found_by_lemke(table: TableGame, found: Sequence[listing.Equilibrium]) -> dict[str, float]:
    """Lemke's path ends at an extreme equilibrium, so the list must hold it."""
    policy = nash_policy(table_form(table))
    mixes = tuple(tuple(strategy[()].values()) for strategy in policy)
    for equilibrium in found:
        if equilibrium.mixes == mixes:
            return {"enumeration": float(found[0].values[0]), "lemke": float(equilibrium.values[0])}
    raise CertificationError("Lemke's algorithm found an equilibrium that the list lacks.")
