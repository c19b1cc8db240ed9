"""Narrow a table down: remove what is dominated, or pick the equilibrium of greatest entropy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array
from lpgames.core.claims import Claim
from lpgames.core.exact import rationals
from lpgames.core.family import Attempt
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.proofs import BEST_RESPONSES, Proof, Views
from lpgames.core.results import Verdict
from lpgames.core.strategies import ROUNDING_PER_ENTRY
from lpgames.core.tolerances import VERIFY_SHARE
from lpgames.core.verdicts import first_few
from lpgames.families.trees.model.mixes import table_policy
from lpgames.families.trees.solve.dominance import iterated_dominance
from lpgames.families.trees.solve.max_entropy import max_entropy_mixes
from lpgames.families.trees.solve.nash import table_equilibrium
from lpgames.families.trees.tasks.forms import Forms
from lpgames.families.trees.tasks.profiles import (
    Profile,
    backend_of,
    judge_exactly,
    passed,
    read_mixes,
)
from lpgames.families.trees.verify.dominance import confirm_reduction
from lpgames.families.trees.verify.entropy import entropy, entropy_ceiling
from lpgames.families.trees.views import equilibria as listing
from lpgames.families.trees.views.strategy import profile_views
from lpgames.numerics import lp

MOST_CELLS = 40_000

ENTROPY_GAP = 1e-12
"""In nats. It puts a mix within 1.5e-6 of the best one."""


@dataclass(frozen=True)
class _Survivors(Profile):
    """A mix over the table `rest`, which is what the confirmed removals leave."""

    rest: TableGame
    removed: list[listing.Removed]

    def verdict(self, forms: Forms) -> Verdict:
        return judge_exactly(_table(forms), self.policy)

    def values(self, forms: Forms) -> tuple[Number, ...]:
        return self.verdict(forms).values or ()

    def certify(self, forms: Forms) -> Proof | Verdict:
        verdict, removed = self.verdict(forms), self.removed
        evidence = (
            "Each removed strategy loses to its mix against everything then left, and each survivor"
            if removed
            else "Nothing is dominated: each strategy"
        ) + " is a best reply to some belief about the others. The values are "
        evidence += (
            "those of a Nash equilibrium among the survivors."
            if verdict.ok
            else "those of an even mix of the survivors, which is no equilibrium."
        )
        usual = profile_views(self.rest, self.policy, forms.rules.sign)
        overview = {"Removed": partial(listing.removal_overview, removed)} if removed else {}
        return Proof.of(
            verdict if self.rest.players == 2 else replace(verdict, problems=()),
            self.policy,
            evidence,
            exact=True,
            details={
                "survivors": [list(names) for names in self.rest.labels],
                "removed": [listing.removal_data(removal) for removal in removed],
            },
            views=Views(
                {**usual.tables, "removed": partial(listing.removal_frame, removed)},
                {**overview, "Survivors": partial(listing.survivor_overview, self.policy)},
                usual.figures,
            ),
        )


def _table(forms: Forms) -> TableGame:
    return forms.proven_table("removing dominated strategies", MOST_CELLS).table


def by_dominance(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Remove dominated strategies. The policy lists the survivors of the game's table."""
    rest, removed = _reduced(_table(forms), backend_of(attempt.options))
    if rest.players == 2:
        policy = table_equilibrium(rest, seed=attempt.options.seed or 0)
    else:
        policy = table_policy(rest, [[Fraction(1, len(kept))] * len(kept) for kept in rest.labels])
    yield _Survivors(policy, rest, removed)


def _reduced(table: TableGame, backend: lp.Backend) -> tuple[TableGame, list[listing.Removed]]:
    """Give the table of the survivors and the removals, once the verifier has agreed."""
    reduction = iterated_dominance(rationals(table.fractions), backend)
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


def check_dominance(forms: Forms, claim: Claim, tolerance: float | None) -> Verdict:
    """Pass mixes that play only survivors, and that leave out only what is removed."""
    table = _table(forms)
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
    survivors = list(map(list, rest.labels))
    return Verdict(first_few(problems, "problems"), details={"survivors": survivors})


@dataclass(frozen=True)
class _MaxEntropy(Profile):
    """An equilibrium of `table`, with prices for each player that bound their entropy."""

    table: TableGame
    prices: list[Array]

    @property
    def entropies(self) -> list[float]:
        return [entropy(strategy[()].values()) for strategy in self.policy]

    def verdict(self, forms: Forms) -> Verdict:
        verdict = super().verdict(forms)
        for player, value in enumerate((verdict.ok and verdict.values) or ()):
            ceiling = entropy_ceiling(self.table, player, as_fraction(value), self.prices[player])
            if not ceiling - self.entropies[player] <= ENTROPY_GAP:
                return Verdict((f"Player {player + 1}'s entropy is not proven the greatest.",))
        return verdict

    def certify(self, forms: Forms) -> Proof | Verdict:
        evidence = (
            f"{BEST_RESPONSES.removesuffix('.')}, and dual prices show that no optimal mix has "
            f"over {ENTROPY_GAP:g} nats more entropy."
        )
        return self.proof(forms, self.verdict(forms), evidence, entropy=self.entropies)


def by_max_entropy(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Propose the one equilibrium of a constant-sum table whose mixes have the greatest entropy."""
    yield _max_entropy(forms, backend_of(attempt.options))


def _max_entropy(forms: Forms, backend: lp.Backend) -> _MaxEntropy:
    table = forms.proven_table("maximum entropy", MOST_CELLS).table
    maxima = max_entropy_mixes(rationals(table.fractions[0]), backend)
    policy = table_policy(table, [maximum.mix.tolist() for maximum in maxima])
    return _MaxEntropy(policy, table, [maximum.prices for maximum in maxima])


def check_max_entropy(forms: Forms, claim: Claim, tolerance: float | None) -> Verdict:
    """Pass an equilibrium that matches the one whose entropy the verifier has proven greatest."""
    verdict = forms.judge(claim.strategies, tolerance=tolerance)
    if not verdict.ok:
        return verdict
    # A tolerance in the game's unit says nothing of probabilities, but it hints at coarse rounding.
    allowed = ROUNDING_PER_ENTRY if tolerance else VERIFY_SHARE
    proven = _max_entropy(forms, lp.SIMPLEX)
    passed(proven.verdict(forms))
    problems = []
    for player, mix in enumerate(read_mixes(proven.table, claim)[0]):
        best = proven.policy[player][()]
        error, name = max((abs(float(mix.get(name, 0) - best[name])), name) for name in best)
        if error > allowed:
            problems.append(
                f"Player {player + 1}'s mix has an entropy of {entropy(mix.values()):.9g}, but the "
                f"greatest is {entropy(best.values()):.9g}, which plays {name!r} with "
                f"{float(best[name]):.6g} in place of {float(mix.get(name, 0)):.6g}."
            )
    return replace(verdict, problems=tuple(problems))
