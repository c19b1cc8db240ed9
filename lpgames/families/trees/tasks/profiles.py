"""What the general-sum methods share: a proven table, the judge of a profile, and its solution."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from lpgames.catalog.table import TableGame
from lpgames.core.claims import Claim, Policy
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.options import Options
from lpgames.core.results import Certificate, Verdict
from lpgames.core.strategies import StrategyReader
from lpgames.errors import CertificationError, TooLargeError
from lpgames.families.trees.solve import normal_form as normal
from lpgames.families.trees.solve.sequence_form import sequence_form
from lpgames.families.trees.verify.histories import list_histories
from lpgames.families.trees.verify.plans import confirm_table
from lpgames.families.trees.verify.table import check_table
from lpgames.families.trees.verify.tree import TreeVerifier
from lpgames.formats.nfg import MOST_TABLE_PLAYERS
from lpgames.game import Game
from lpgames.numerics import lp
from lpgames.solution import Solution

MOST_STRATEGIES = 2_000


@dataclass(frozen=True)
class Tabled:
    """A game's own table, or a tree's reduced normal form with the plans behind it."""

    table: TableGame
    plans: tuple[normal.PureStrategies, ...] | None = None

    def policy(self, mixes: Sequence[Sequence[Any]]) -> Policy:
        """Turn a mix for each player into strategies for the game, which has perfect recall."""
        if self.plans is None:
            return table_policy(self.table, mixes)
        exact = ([as_fraction(share) for share in mix] for mix in mixes)
        return tuple(own.behaviour(mix) for own, mix in zip(self.plans, exact, strict=True))


def tabled(game: Game, purpose: str, most_cells: int, *, forgetful: bool = False) -> Tabled:
    """Give a game's table. One that is built from a tree is checked against the rules."""
    if isinstance(game, TableGame):
        _require_small(game.payoffs.shape[1:], purpose, most_cells)
        return Tabled(game)
    form = sequence_form(game, forgetful=forgetful, most_nodes=normal.MOST_TREE_NODES)
    counts = [normal.count_strategies(own, reduced=True) for own in form.players]
    _require_small(counts, purpose, most_cells)
    order = getattr(game, "infoset_order", None)
    built = normal.from_sequence_form(form, reduced=True, order=order)
    plans = [[own.actions(plan) for plan in range(len(own.plans))] for own in built.players]
    confirm_table(list_histories(game), built.table, plans)
    return Tabled(built.table, built.players)


def _require_small(counts: Sequence[int], purpose: str, most_cells: int) -> None:
    if len(counts) > MOST_TABLE_PLAYERS:
        raise TooLargeError(f"The limit for {purpose} is {MOST_TABLE_PLAYERS} players.")
    if math.prod(counts) > most_cells or max(counts) > MOST_STRATEGIES:
        shape = " x ".join(f"{n:,}" if n < 10**15 else f"10^{math.log10(n):.0f}" for n in counts)
        raise TooLargeError(
            f"This game's table of pure strategies is {shape}. The limits for {purpose} are "
            f"{most_cells:,} cells and {MOST_STRATEGIES:,} strategies a player."
        )


def table_policy(table: TableGame, mixes: Sequence[Sequence[Any]]) -> Policy:
    """Name the entries of a mix for each player."""
    return tuple(
        {table.start(): dict(zip(names, map(as_fraction, mix), strict=True))}
        for names, mix in zip(table.labels, mixes, strict=True)
    )


def read_mixes(table: TableGame, claim: Claim) -> tuple[list[dict[str, Number]], tuple[str, ...]]:
    """Give what each player is claimed to play in a table, and any faults in the claim."""
    reader = StrategyReader(claim.strategies)
    mixes = []
    for player, names in enumerate(table.labels):
        shares = reader.probabilities(player, table.start(), "start", names) or ()
        mixes.append({name: share for name, share in zip(names, shares, strict=False) if share})
    reader.report_unused(table.players)
    return mixes, reader.problems()


def judge_of(game: Game) -> Callable[..., Verdict]:
    """Give the verifier of profiles: it takes the strategies, `tolerance` and `exact`."""
    return partial(check_table, game) if isinstance(game, TableGame) else TreeVerifier(game).check


def proven_equilibrium(game: Game, policy: Policy) -> Verdict:
    """Give the verdict on a profile from which nobody may gain anything at all."""
    return passed(judge_of(game)(dict(enumerate(policy)), tolerance=0.0, exact=True))


def passed(verdict: Verdict) -> Verdict:
    """Stop unless the verdict on our own answer is good."""
    if not verdict.ok:
        raise CertificationError(f"The answer failed its check. {verdict.problems[0]}")
    return verdict


def backend_of(options: Options) -> lp.Backend:
    """Give the cvxpy solver that was asked for, or else the simplex method."""
    return lp.named_backend(options.solver) if options.solver else lp.SIMPLEX


def solution_of(
    game: Game,
    policy: Policy,
    verdict: Verdict,
    method: str,
    evidence: str,
    *,
    exact: bool = True,
    **further: Any,
) -> Solution:
    """Put an answer together with the verdict on it."""
    assert verdict.values is not None
    return Solution(
        game,
        tuple(map(float, verdict.values)),
        policy,
        Certificate("exact" if exact else "float", evidence, verdict.bounds, verdict.nash_conv),
        method,
        exact=tuple(map(as_fraction, verdict.values)) if exact else None,
        **further,
    )
