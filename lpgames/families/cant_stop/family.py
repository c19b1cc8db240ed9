"""Can't Stop, solved anchor by anchor. Fractions and preferences are left to the state graph.

Whatever leads to a kernel is imported where it is used, so that fitted advice never loads numba.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import Position
from lpgames.core.assessments import Advice, Evaluation
from lpgames.core.attempts import first_proof
from lpgames.core.claims import Claim
from lpgames.core.family import Attempt, Family, Method, Problem
from lpgames.core.options import SUBGAME_PERFECT, Options, Standard, Trial
from lpgames.core.policies import GivenPolicy
from lpgames.core.proofs import Opinion
from lpgames.core.results import Verdict
from lpgames.core.traits import Traits
from lpgames.errors import InputError, UnsupportedError, flag
from lpgames.families.cant_stop.solve.fitted.policy import FittedPolicy, is_fitted
from lpgames.families.cant_stop.solve.layout import Layout, marker_placements
from lpgames.families.cant_stop.solve.play import BestPlay, is_listed, solve_anchors
from lpgames.families.cant_stop.tasks import advice

if TYPE_CHECKING:
    from lpgames.families.cant_stop.tasks.proof import TableProof

_COMMON = frozenset({"position", "cross_check"})


class CantStopFamily(Family[BestPlay, "TableProof"]):
    """Solves every anchor that can follow the position, and bounds the value by their residuals."""

    judges = frozenset({"position", "values"})
    judged_as = SUBGAME_PERFECT

    @cached_property
    def _game(self) -> CantStop:
        return self.problem.game_as(CantStop)

    @cached_property
    def _start(self) -> Position:
        if not isinstance(start := self.problem.start, Position):
            raise InputError(f"Expected a Can't Stop position, found {start!r:.60}.")
        if self._game.winner(start) is not None:
            raise InputError(f"The game is over at {self._game.state_name(start)!r}.")
        return start

    def methods(self) -> Sequence[Method[BestPlay]]:
        blocks = {"store", "scheduler", "memory"} if self._game.players == 1 else set()
        return (
            Method("newton", self._run, options=_COMMON | blocks),
            Method("lp", self._run, options=_COMMON | {"solver"}, refuses=_refuses_lp),
            Method("value-iteration", self._run, options=_COMMON, refuses=_refuses_one_by_one),
        )

    def _run(self, attempt: Attempt) -> Iterator[BestPlay]:
        from lpgames.families.cant_stop.solve.solitaire import Resources
        from lpgames.families.cant_stop.tasks.proof import tolerance_for

        game, start, options = self._game, self._start, attempt.options
        tolerance, resources = tolerance_for(game, start, options), Resources.asked(options)
        yield solve_anchors(game, start, attempt.method, tolerance, resources, options.solver)

    def certify(self, candidate: BestPlay, attempt: Attempt) -> "TableProof | Verdict":
        from lpgames.families.cant_stop.solve.solitaire import Resources
        from lpgames.families.cant_stop.tasks.proof import certify, tolerance_for

        tolerance = tolerance_for(self._game, self._start, attempt.options)
        afresh = None if attempt.method == "newton" else Resources()
        return certify(candidate, tolerance, afresh=afresh)

    def second_opinions(self, proof: "TableProof", attempt: Attempt) -> Iterator[Opinion]:
        from lpgames.families.cant_stop.tasks.cross_check import second_opinions

        return second_opinions(proof, attempt)

    def judges_apart(self) -> bool:
        """A table of values lists anchors that play cannot reach, which the state graph lacks."""
        return self.problem.preferences is None and is_listed(self._game, self._start)

    def check(self, claim: Claim, standard: Standard) -> Verdict:
        from lpgames.families.cant_stop.tasks import claims

        return claims.check(self._game, self._start, claim, standard, self._prove)

    def policies(self) -> Mapping[str, Callable[[Position], object]]:
        game, fitted = self._game, {"fitted": FittedPolicy(self._game)}
        if not is_fitted(game):
            return {**game.policies, **fitted}  # Asked for by name, it says what it needs.
        if game.players > 1:
            fitted["solitaire"] = FittedPolicy(game, alone=True)
        return {**fitted, **game.policies}

    def evaluate(self, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
        from lpgames.families.cant_stop.tasks import evaluation

        return evaluation.evaluate(self._game, self._start, policies, trial, self._prove)

    def advise(self, roll: str | None, player: int | None) -> Advice:
        return advice.advise(self._game, self._start, roll, player, self._prove)

    def size(self) -> dict[str, int | str]:
        """Count the anchors. The graph size is the measure of Glenn, Fang and Kruskal."""
        from lpgames.families.cant_stop.solve.rivals import race_size

        game = self._game
        if game.players > 1:
            return {"anchors, finished or not": race_size(game, game.start())[0]}
        anchors = Layout(game.heights, game.columns_to_win).anchors
        return {"anchors": anchors, "graph size": anchors * marker_placements(game.heights)}

    def is_quick(self) -> bool:
        return advice.why_slow(self._game, self._start) is None

    def _prove(self, state: Position, tolerance: float | None) -> "TableProof":
        family = CantStopFamily(Problem(self._game, state))
        return first_proof(family, family.methods()[:1], Options(tolerance=tolerance))[0]


def _refuses_one_by_one(traits: Traits) -> UnsupportedError | None:
    from lpgames.families.cant_stop.solve.one_by_one import too_many_rolls

    # There are more rolls than the declared states. The method itself counts them all.
    return too_many_rolls(traits.states) if traits.players == 1 else None


def _refuses_lp(traits: Traits) -> UnsupportedError | None:
    if traits.players == 1:
        return _refuses_one_by_one(traits)
    return UnsupportedError(
        "A game of several players is not one linear program. "
        f"{flag('cross_check')} solves best replies by LP."
    )
