"""Nash equilibria for any number of players: pure ones, the logit path's end, supports and CFR."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import islice
from typing import Any

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Floats
from lpgames.core.claims import Claim
from lpgames.core.family import Attempt
from lpgames.core.options import Options
from lpgames.core.progress import task
from lpgames.core.results import Verdict
from lpgames.core.stopwatch import importing
from lpgames.core.tolerances import CFR_SHARE
from lpgames.core.verdicts import first_few
from lpgames.errors import CertificationError, TooLargeError, UnsupportedError, flag
from lpgames.families.trees.model.mixes import pure_mixes, table_policy
from lpgames.families.trees.model.names import infoset_title, player_title
from lpgames.families.trees.solve import logit, supports
from lpgames.families.trees.solve.agent_form import AgentForm, TableAgents
from lpgames.families.trees.solve.nash import MOST_CELLS, pure_equilibria, table_form
from lpgames.families.trees.solve.normal_form import count_strategies
from lpgames.families.trees.tasks.forms import Forms, ProvenTable
from lpgames.families.trees.tasks.nash import Listing
from lpgames.families.trees.tasks.profiles import FLOAT_SHARE, Profile, judge_exactly, read_mixes
from lpgames.numerics.saddle.attempts import cfr_fell_short, require_inexact

MOST_PURE_CELLS = 1_000_000
"""For the pure equilibria of a tree, in its reduced normal form."""
MOST_LISTED = 2_000_000
"""Pure equilibria in a list, times all the players' strategies. There are at most 20,000."""

_PURE_CELLS_UNASKED = 100_000
_PURE_TRIES = 200
_CFR_WORK = 1e9
_CFR_CAVEAT = (
    "With three or more players CFR need not converge: this is an equilibrium only to within the "
    "gains below."
)


def _pure_table(forms: Forms, most_cells: int) -> ProvenTable:
    if forms.table:
        return ProvenTable(forms.table)
    return forms.proven_table("finding pure equilibria", most_cells)


def credible_pure(forms: Forms, most_cells: int = _PURE_CELLS_UNASKED) -> Iterator[Profile]:
    """Propose the best pure equilibria, mended off their path. Some then fail their check."""
    form = _pure_table(forms, most_cells)
    for cell in pure_equilibria(form.table)[:_PURE_TRIES]:
        if policy := forms.mended(form.policy(pure_mixes(form.table, cell))):
            yield Profile(policy, method="enumeration")


def by_pure_search(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Propose a pure equilibrium, if possible a credible one, or all of them."""
    listing = attempt.options.all_equilibria
    form = _pure_table(forms, MOST_PURE_CELLS)
    table, cells = form.table, pure_equilibria(form.table)
    if not len(cells):
        raise UnsupportedError(
            f"This game has no pure equilibrium: in each of its {table.payoffs[0].size:,} "
            f"profiles a player gains by deviating. Leave out {flag('concept')} for a mixed one."
        )
    first = form.policy(pure_mixes(table, cells[0]))
    if not listing:
        yield from credible_pure(forms, MOST_PURE_CELLS)
        yield Profile(first)
    elif len(cells) > (most := MOST_LISTED // max(100, sum(map(len, table.labels)))):
        raise TooLargeError(f"This game has {len(cells):,} pure equilibria; the limit is {most:,}.")
    else:
        found = [pure_mixes(table, cell) for cell in cells]
        yield Listing(first, form, found, "pure", "Every profile was examined.")


def check_pure(forms: Forms, claim: Claim, tolerance: float | None) -> Verdict:
    """Pass an equilibrium in which nobody mixes."""
    verdict = forms.judge(claim.strategies, tolerance=tolerance)
    if verdict.values is None:
        return verdict
    game = forms.game
    if forms.table:
        mixes = read_mixes(forms.table, claim)[0]
        mixed = [(player, "start") for player, mix in enumerate(mixes) if len(mix) > 1]
    else:
        shares = forms.verifier.probabilities(claim.strategies)
        infosets = forms.verifier.histories.infosets
        mixed = [
            (at.player, infoset_title(game, *at[:3]))
            for at in infosets
            if max(shares[move] for move in at.moves) < 1
        ]
    problems = (f"{player_title(game, player)} mixes at {where!r}." for player, where in mixed)
    return replace(verdict, problems=(*verdict.problems, *first_few(problems, "mixes")))


def by_logit(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Propose the logit path's end. Unless this method was named, a pure equilibrium goes first."""
    options = attempt.options
    if options.method is None or not forms.agents.agents:
        with suppress(TooLargeError):
            yield from credible_pure(forms)
    for logs in logit.limits(forms.agents, options.seed or 0):
        for profile, _ in profiles_at(forms, logs, options):
            if policy := forms.mended(profile.policy, exact=profile.exact):
                yield replace(profile, policy=policy)
        if wants_fractions(options) and _in_floats(forms.agents, logs, None, 1e-300).verdict(forms):
            raise no_fractions()


def wants_fractions(options: Options) -> bool:
    """Tell whether only an exact answer will do."""
    return bool(options.exact or options.tolerance == 0)


def no_fractions() -> CertificationError:
    """Build the error for an equilibrium that was found only in floats."""
    return CertificationError(
        "The equilibrium that was found is no simple fraction, and may be irrational. "
        f"Leave out {flag('exact')}, and any {flag('tolerance')} of 0."
    )


def profiles_at(forms: Forms, logs: Floats, options: Options) -> Iterator[tuple[Profile, Floats]]:
    """Propose fractions at or beside an equilibrium, and then its floats, with their logarithms."""
    agents = forms.agents
    if options.exact is not False:
        for shares, near in _fractions(forms.table, agents, logs):
            yield Profile(agents.policy(shares)), near
    if not wants_fractions(options):
        # Beside huge payoffs even a tiny probability matters.
        for least in (logit.NEGLIGIBLE, logit.NEGLIGIBLE**4):
            yield _in_floats(agents, logs, options.tolerance, least), logs


def _fractions(
    table: TableGame | None, agents: AgentForm, logs: Floats
) -> Iterator[tuple[list[Fraction], Floats]]:
    if table and (shares := supports.linear_equilibrium(table, logs > math.log(logit.NEGLIGIBLE))):
        yield shares, logs
    yield from logit.fractions_near(agents, logs)


def _in_floats(agents: AgentForm, logs: Floats, tolerance: float | None, least: float) -> Profile:
    shares = np.where(logs > math.log(least), np.exp(logs), 0)
    policy = agents.policy((shares / agents.totals(shares)).tolist())
    return Profile(policy, exact=False, tolerance=tolerance, share=FLOAT_SHARE)


def by_supports(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Propose all the equilibria that a search of every support finds, the best total first."""
    options = attempt.options
    if forms.table:
        supports.require_few_supports(forms.table.payoffs.shape[1:])
    else:
        sides = forms.sequence_form.players
        supports.require_few_supports([count_strategies(side, reduced=True) for side in sides])
    form = _pure_table(forms, MOST_PURE_CELLS)
    table, agents = form.table, TableAgents(form.table)
    found: list[tuple[Sequence[Sequence[Any]], bool]] = [
        (pure_mixes(table, cell), False) for cell in pure_equilibria(table)
    ]
    for shares, continuum in supports.mixed_equilibria(table, options.seed or 0):
        logs = np.log(np.where(shares > 0, shares, 1e-300))
        guesses = (_by_player(guess, table) for guess, _ in _fractions(table, agents, logs))
        exact = (
            mixes
            for mixes in guesses
            if ((np.hstack(mixes) > 0) == (shares > 0)).all()
            and judge_exactly(table, table_policy(table, mixes))
        )
        mixes = None if options.exact is False else next(exact, None)
        if mixes is None and wants_fractions(options):
            raise no_fractions()
        found.append((mixes or _by_player(shares.tolist(), table), continuum))
    totals = table.floats.sum(axis=0)

    def total(entry: tuple[Sequence[Sequence[Any]], bool]) -> float:
        mixes = (np.array(mix, dtype=float) for mix in entry[0][::-1])
        return float(f"{reduce(np.dot, mixes, totals):.12g}")  # Rounding must not break ties.

    if found := sorted(found, key=total, reverse=True):
        equilibria = [mixes for mixes, _ in found]
        exact_all = all(isinstance(mixes[0][0], Fraction) for mixes in equilibria)
        yield Listing(
            form.policy(equilibria[0], exact=exact_all),
            form,
            equilibria,
            "",
            "It holds every pure equilibrium, but is not proven to hold every mixed one.",
            frozenset(number for number, (_, continuum) in enumerate(found) if continuum),
            exact=exact_all,
            tolerance=0.0 if exact_all else options.tolerance,
            share=FLOAT_SHARE,
        )


def _by_player(shares: Sequence[Any], table: TableGame) -> list[list[Any]]:
    rest = iter(shares)
    return [list(islice(rest, len(names))) for names in table.labels]


def by_cfr(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Run CFR to the tolerance. If it was named with none, settle in the end for the least gap."""
    with importing():
        from lpgames.numerics.saddle.cfr import many_player_cfr

    require_inexact(attempt.options)
    if forms.table and forms.table.payoffs[0].size > MOST_CELLS:
        raise TooLargeError(
            f"The limit for CFR with three or more players is {MOST_CELLS:,} cells."
        )
    form = table_form(forms.table) if forms.table else forms.sequence_form
    cells = np.array(list(form.cells.values()), dtype=object).T
    likeliest = cells[:, cells[0].argmax()]
    payoffs = (cells[1:] - np.outer(likeliest[1:] / likeliest[0], cells[0])).astype(float)
    asked = attempt.options.tolerance

    def profile(plans: list[Floats]) -> Profile:
        sides = zip(form.players, plans, forms.locked, strict=True)
        policy = [{**own.behaviour(plan.tolist()), **locked} for own, plan, locked in sides]
        return Profile(policy, exact=False, tolerance=asked, share=CFR_SHARE, caveat=_CFR_CAVEAT)

    # The default tolerance depends on the stakes, which only the verifier knows.
    target, least, best = asked or math.inf, math.inf, []
    places = np.array(list(form.cells)).T
    with task("CFR batches") as advance:
        for gap, plans in many_player_cfr(form.players, places, payoffs, most_work=_CFR_WORK):
            advance(1)
            if gap < least:
                least, best = gap, plans
            if gap <= target:
                yield profile(plans)
                target = min(attempt.rejected[-1].tolerance or 0.0, 0.9 * gap)
    yield profile(best)
    if asked is None and attempt.options.method:
        yield replace(profile(best), tolerance=float(attempt.rejected[-1].nash_conv or 0) * 1.001)
    raise cfr_fell_short(attempt)
