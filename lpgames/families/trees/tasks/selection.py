"""Narrow a table down: remove what is dominated, or pick the equilibrium of greatest entropy."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.claims import Claim, Policy
from lpgames.core.numbers import as_fraction
from lpgames.core.options import Options
from lpgames.core.results import Verdict
from lpgames.core.strategies import ROUNDING_PER_ENTRY
from lpgames.core.tolerances import VERIFY_SHARE
from lpgames.errors import CertificationError
from lpgames.families.trees.solve.dominance import iterated_dominance
from lpgames.families.trees.solve.max_entropy import max_entropy_mixes
from lpgames.families.trees.tasks.nash import two_player_equilibrium
from lpgames.families.trees.tasks.profiles import (
    backend_of,
    proven_equilibrium,
    read_mixes,
    solution_of,
    table_policy,
    tabled,
)
from lpgames.families.trees.verify.correlated import exact_payoffs
from lpgames.families.trees.verify.dominance import confirm_reduction
from lpgames.families.trees.verify.entropy import entropy, entropy_ceiling
from lpgames.families.trees.verify.table import check_table
from lpgames.families.trees.views import equilibria as listing
from lpgames.families.trees.views import strategy as views
from lpgames.game import Game
from lpgames.numerics import lp
from lpgames.solution import Solution

MOST_CELLS = 40_000

ENTROPY_GAP = 1e-12
"""In nats. It puts a mix within 1.5e-6 of the best one."""

_MOST_PROBLEMS = 10


def solve_dominance(game: Game, options: Options) -> Solution:
    """Remove dominated strategies. The policy lists the survivors of the game's table."""
    table = tabled(game, "removing dominated strategies", MOST_CELLS, forgetful=True).table
    rest, removed = _reduced(table, backend_of(options))
    evidence = (
        "Each removed strategy loses to its mix against everything then left, and each survivor"
        if removed
        else "Nothing is dominated: each strategy"
    ) + " is a best reply to some belief about the others. The values are "
    if table.players == 2:
        policy = two_player_equilibrium(rest, options.seed or 0)
        verdict = proven_equilibrium(table, policy)
    else:
        policy = table_policy(rest, [[Fraction(1, len(own))] * len(own) for own in rest.labels])
        verdict = check_table(table, dict(enumerate(policy)), tolerance=0.0, exact=True)
    evidence += (
        "those of a Nash equilibrium among the survivors."
        if verdict.ok
        else "those of an even mix of the survivors, which is no equilibrium."
    )
    shown = views.of_profile(rest, policy)
    return solution_of(
        game,
        policy,
        verdict,
        "dominance",
        evidence,
        details={
            "survivors": [list(names) for names in rest.labels],
            "removed": [listing.removal_data(removal) for removal in removed],
        },
        tables={**shown["tables"], "removed": partial(listing.removal_frame, removed)},
        overview={
            **({"Removed": partial(listing.removal_overview, removed)} if removed else {}),
            "Survivors": partial(listing.survivor_overview, policy),
        },
        figures=shown["figures"],
    )


def _reduced(table: TableGame, backend: lp.Backend) -> tuple[TableGame, list[listing.Removed]]:
    """Give the table of the survivors and the removals, once the verifier has agreed."""
    reduction = iterated_dominance(exact_payoffs(table), backend)
    alive, margins = confirm_reduction(table, reduction)
    removed = []
    for (number, player, strategy, mix), margin in zip(reduction.removals, margins, strict=True):
        names = table.labels[player]
        named = {names[rival]: as_fraction(share) for rival, share in mix.items()}
        removed.append(listing.Removed(number, player + 1, names[strategy], named, margin))
    labels = tuple(
        tuple(names[place] for place in kept)
        for names, kept in zip(table.labels, alive, strict=True)
    )
    payoffs = table.payoffs[np.ix_(range(table.players), *alive)]
    return replace(table, payoffs=payoffs, labels=labels), removed


def check_dominance(game: Game, claim: Claim) -> Verdict:
    """Pass mixes that play only survivors, and that leave out only what is removed."""
    table = tabled(game, "removing dominated strategies", MOST_CELLS, forgetful=True).table
    mixes, faults = read_mixes(table, claim)
    if faults:
        return Verdict(faults)
    rest, removed = _reduced(table, lp.SIMPLEX)
    problems = [
        f"Player {player} plays {name!r}, which is removed in round {number}: "
        f"{listing.mix_text(mix)} earns at least {float(margin):.6g} more."
        for number, player, name, mix, margin in removed
        if mixes[player - 1].get(name)
    ]
    for player, names in enumerate(rest.labels):
        entries = next(iter(claim.strategies.get(player, {}).values()), names)
        listed = set(map(str, entries)) if isinstance(entries, Mapping | tuple) else {str(entries)}
        problems += [
            f"Player {player + 1} leaves out {name!r}, which no mix dominates."
            for name in names
            if name not in listed
        ]
    if len(problems) > _MOST_PROBLEMS:
        problems[_MOST_PROBLEMS:] = [f"There are {len(problems) - _MOST_PROBLEMS:,} more problems."]
    return Verdict(tuple(problems), details={"survivors": [list(own) for own in rest.labels]})


def solve_max_entropy(game: Game, options: Options) -> Solution:
    """Find the one equilibrium of a constant-sum table whose mixes have the greatest entropy."""
    policy, verdict = _most_even_equilibrium(game, backend_of(options))
    return solution_of(
        game,
        policy,
        verdict,
        "max-entropy",
        "Each player's best response was computed from the rules, and dual prices show that no "
        f"optimal mix has over {ENTROPY_GAP:g} nats more entropy.",
        details={"entropy": [entropy(strategy[()].values()) for strategy in policy]},
        **views.of_profile(game, policy),
    )


def _most_even_equilibrium(game: Game, backend: lp.Backend) -> tuple[Policy, Verdict]:
    table = tabled(game, "maximum entropy", MOST_CELLS).table
    spreads = max_entropy_mixes(exact_payoffs(table)[0], backend)
    policy = table_policy(table, [spread.mix.tolist() for spread in spreads])
    verdict = proven_equilibrium(table, policy)
    for player, value in enumerate(verdict.values or ()):
        ceiling = entropy_ceiling(table, player, as_fraction(value), spreads[player].prices)
        if not ceiling - entropy(policy[player][()].values()) <= ENTROPY_GAP:
            raise CertificationError(f"Player {player + 1}'s entropy is not proven the greatest.")
    return policy, verdict


def check_max_entropy(game: Game, claim: Claim, tolerance: float | None) -> Verdict:
    """Pass an equilibrium that matches the one whose entropy the verifier has proven greatest."""
    table = tabled(game, "maximum entropy", MOST_CELLS).table
    verdict = check_table(table, claim.strategies, tolerance=tolerance)
    if not verdict.ok:
        return verdict
    # A tolerance in the game's unit says nothing of probabilities, but it hints at coarse rounding.
    allowed = ROUNDING_PER_ENTRY if tolerance else VERIFY_SHARE
    policy, _ = _most_even_equilibrium(table, lp.SIMPLEX)
    problems = []
    for player, mix in enumerate(read_mixes(table, claim)[0]):
        best = policy[player][()]
        error, name = max((abs(float(mix.get(name, 0) - best[name])), name) for name in best)
        if error > allowed:
            problems.append(
                f"Player {player + 1}'s mix has an entropy of {entropy(mix.values()):.9g}, but the "
                f"greatest is {entropy(best.values()):.9g}, which plays {name!r} with "
                f"{float(best[name]):.6g} in place of {float(mix.get(name, 0)):.6g}."
            )
    return replace(verdict, problems=tuple(problems))
