"""Solve and judge a game of one street without rake, in fractions where that is needed."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from lpgames.catalog.betting import BettingGame
from lpgames.core.claims import Policy, Strategy
from lpgames.core.family import Attempt
from lpgames.core.proofs import BEST_RESPONSES, Proof, Views
from lpgames.core.results import Verdict
from lpgames.core.stopwatch import importing
from lpgames.core.tolerances import CFR_SHARE
from lpgames.families.poker.model import hand_strategies
from lpgames.families.poker.model.hand_strategies import HandStrategy
from lpgames.families.poker.model.locks import LockTable
from lpgames.families.poker.model.runout_strategy import Layout
from lpgames.families.poker.solve.street_runs import SOLVER, Reached, by_street_cfr
from lpgames.families.poker.verify.best_responses import BettingVerifier
from lpgames.families.poker.views.overview import one_street_views

if TYPE_CHECKING:
    from lpgames.families.poker.solve.candidates import PokerSolver
    from lpgames.families.poker.solve.form import BettingForm


class OneStreet:
    """One game and its lock."""

    def __init__(self, game: BettingGame, lock: Mapping[int, Strategy] | None) -> None:
        self._game, self._lock = game, lock

    @cached_property
    def _locks(self) -> dict[int, hand_strategies.Lock]:
        return hand_strategies.read_locks(self._game, self._lock)

    @cached_property
    def _verifier(self) -> BettingVerifier:
        return BettingVerifier(self._game, self._locks)

    @cached_property
    def _form(self) -> "BettingForm":
        with importing():
            from lpgames.families.poker.solve.form import betting_form

        hand_strategies.cell_count(self._game)  # It refuses a game that is past the limit.
        return betting_form(self._game, self._locks)

    @cached_property
    def lp(self) -> "PokerSolver":
        """The solver of the linear program."""
        with importing():
            from lpgames.families.poker.solve.candidates import PokerSolver

        return PokerSolver(self._form, self._locks)

    def by_cfr(self, attempt: Attempt) -> Iterator[Reached]:
        """Propose ever better profiles."""
        hand_strategies.cell_count(self._game)
        locks = LockTable(self._game, self._lock)
        return by_street_cfr(Layout(self._game), locks, attempt, CFR_SHARE)

    def certify_cfr(self, reached: Reached) -> Proof | Verdict:
        """Finish CFR's averages as the LP's plans are, so that like hands play alike, and check."""
        with importing():
            from lpgames.families.poker.solve.averages import group_plans

        policy = self._form.policy(group_plans(self._form, reached.policy))
        return self.certify(policy, SOLVER, reached.tolerance)

    def certify(
        self, policy: tuple[HandStrategy, ...], solver: str, tolerance: float
    ) -> Proof | Verdict:
        """Check a solver's profile."""
        exact, rounding = policy[0].moves.dtype == object, self._verifier.rounding
        in_fractions = exact or 4 * rounding > tolerance or rounding == math.inf
        # The bounds are widened by the rounding, and must still be within the tolerance.
        slack = tolerance if in_fractions else tolerance - 2 * rounding
        verdict = self._verifier.check(dict(enumerate(policy)), tolerance=slack, exact=in_fractions)
        return Proof.of(verdict, policy, BEST_RESPONSES, exact=exact, details={"solver": solver})

    def views(self, policy: Policy) -> Views:
        """Give the tables by card, or by node and class."""
        return one_street_views(self._game, policy)

    def check(
        self, strategies: Mapping[int, Strategy], tolerance: float | None, player: int | None
    ) -> Verdict:
        """Judge a profile, or find what the strategy of `player` guarantees."""
        return self._verifier.check(strategies, tolerance=tolerance, player=player)

    def uniform_strategy(self, player: int) -> HandStrategy:
        """Make the strategy in which every action is as likely."""
        return hand_strategies.uniform_strategy(self._game, player)

    def size(self) -> dict[str, int | str]:
        """Count the information sets."""
        hands = [len(listed.names) for listed in self._game.hand_lists]
        acting = (node.player for node in self._game.tree if node.player is not None)
        return {"information sets": sum(hands[player] for player in acting)}
