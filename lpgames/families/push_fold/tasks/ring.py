"""Solve, certify and simulate push/fold with three or more seats."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from lpgames.catalog.cards import CLASSES
from lpgames.catalog.push_fold import PushFold
from lpgames.core.arrays import Floats
from lpgames.core.assessments import Evaluation
from lpgames.core.claims import Policy, Strategy
from lpgames.core.family import Attempt
from lpgames.core.options import Trial
from lpgames.core.parameters import require_whole
from lpgames.core.policies import GivenPolicy, with_optimal_play
from lpgames.core.proofs import BEST_RESPONSES, Opinion, Proof
from lpgames.core.results import Certificate, Verdict
from lpgames.errors import InputError, NotApplicableError, flag
from lpgames.families.push_fold.model.all_in_shares import Shares, as_array, read_shares
from lpgames.families.push_fold.model.chart import Chart
from lpgames.families.push_fold.solve.regrets import best_chart
from lpgames.families.push_fold.verify.real_cards import deal_real_cards
from lpgames.families.push_fold.verify.ring import RingVerifier, default_tolerance
from lpgames.families.push_fold.views import range_details, views

REAL_DEALS = 4_000_000
_DEFAULT_GAMES = 1_000_000
_BUNCHING = 0.05
"""Real cards may move a value by this share of the pot, beyond the noise, in a cross-check."""


class RingGame:
    """The jobs for one game. The hands that are `fixed` have no choice."""

    def __init__(self, game: PushFold, fixed: Sequence[Shares]) -> None:
        self._game, self._fixed = game, fixed

    @cached_property
    def verifier(self) -> RingVerifier:
        return RingVerifier(self._game, self._fixed)

    def solve(self, attempt: Attempt) -> Iterator[Chart]:
        """Propose one chart. A second would no longer be independent of the verifier's sample."""
        require_whole("seed", attempt.options.seed or 0, 0, 2**128)
        if (tolerance := attempt.options.tolerance) == 0:
            raise InputError(f"With three or more seats, {flag('tolerance')} must be above 0.")
        tolerance = tolerance or default_tolerance(self._game)
        yield best_chart(self._game, as_array(self._fixed), tolerance)

    def certify(self, chart: Chart, attempt: Attempt) -> Proof | Verdict:
        """Prove a chart's gains, or fail with those that were reached."""
        game, options = self._game, attempt.options
        policy = self._policy(chart)
        verdict = self.verifier.check(dict(enumerate(policy)), options.tolerance, options.seed or 0)
        if not verdict.ok or verdict.values is None or verdict.gains is None:
            return replace(verdict, problems=verdict.problems or verdict.notes[-1:])
        evidence = f"{BEST_RESPONSES} {verdict.notes[-1]}"
        gains = list(map(float, verdict.gains))
        return Proof(
            values=verdict.values,
            policy=policy,
            certificate=Certificate("sampled", evidence, nash_conv=verdict.nash_conv),
            details={"gains": gains, **verdict.details, **range_details(game, chart.shares)},
            views=views(game, policy, lambda: chart, verdict),
            tolerance=verdict.tolerance,
        )

    def _policy(self, chart: Chart) -> Policy:
        policy: list[dict[str, dict[str, float]]] = [{} for _ in range(self._game.players)]
        for spot, shares in zip(self._game.decisions, chart.shares.tolist(), strict=True):
            for hand, share in zip(CLASSES, shares, strict=True):
                mix = {"fold": round(1 - share, 15), spot.entry: share}
                policy[spot.seat][spot.infoset(hand)] = {a: mix[a] for a in spot.actions}
        return tuple(policy)

    def _shares(self, strategies: Sequence[Strategy | None]) -> Floats:
        listed = {seat: own for seat, own in enumerate(strategies) if own is not None}
        shares, problems, _ = read_shares(self._game, listed, range(len(strategies)), whole=True)
        if problems:
            raise NotApplicableError(" ".join(problems))
        return as_array(shares)

    def against_real_cards(self, proof: Proof, seed: int) -> Opinion:
        """Play the solution with real cards, and say how far that is from the model."""
        game = self._game
        values, errors = deal_real_cards(game, self._shares(proof.policy), REAL_DEALS, seed)
        differences = values - np.array(proof.values)
        worst = int(abs(differences).argmax())
        evidence = (
            f"In {REAL_DEALS:,} deals of real cards, the value that differed most from the model's "
            f"was player {worst + 1}'s, by {differences[worst]:+.2g} with a standard error of "
            f"{errors[worst]:.1g}."
        )
        figures = {"values": values, "differences": differences, "standard_errors": errors}
        found = {"deals": REAL_DEALS, **{name: row.tolist() for name, row in figures.items()}}
        value, slack = float(values[0]), 5 * errors[0] + _BUNCHING * float(game.stakes)
        bounds = value - slack, value + slack
        return Opinion("real cards", value, bounds, evidence, {"real_cards": found})

    def evaluate(self, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
        """Value listed strategies: in the model, or with real cards for the method ``simulate``."""
        if trial.method == "iterative" or trial.position is not None:
            raise NotApplicableError("Only whole strategies are valued here, from the opening.")
        shares = self._shares([policy.strategy for policy in with_optimal_play(policies)])
        if trial.method == "simulate":
            games = trial.games or _DEFAULT_GAMES
            values, errors = deal_real_cards(self._game, shares, games, trial.seed)
            note = "Every seat was dealt real cards from one deck."
        else:
            found = self.verifier.first_look(shares, trial.seed)
            values, errors, games = found.values, found.value_errors, found.deals
            note = "Only the three-way showdowns were sampled."
        return Evaluation(
            tuple(values.tolist()),
            trial.method or "linear",
            standard_error=float(errors[0]),
            games=games,
            notes=(note,),
            details={"value_errors": errors.tolist()},
        )
