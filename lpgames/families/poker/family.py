"""One-card poker, the river and hold'em: a betting tree over two lists of ranked hands."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from lpgames.catalog.betting import ANY_CARD, BettingGame, infoset_name
from lpgames.catalog.holdem import Holdem
from lpgames.core import progress
from lpgames.core.assessments import Evaluation
from lpgames.core.attempts import evaluate_by_check
from lpgames.core.claims import Claim, Strategy
from lpgames.core.family import Attempt, Family, Method, Problem
from lpgames.core.inspections import Inspection, Query
from lpgames.core.numbers import Number
from lpgames.core.options import Options, Standard, Trial
from lpgames.core.policies import GivenPolicy
from lpgames.core.proofs import Proof
from lpgames.core.results import Verdict
from lpgames.core.stopwatch import importing
from lpgames.core.tolerances import SOLVE_SHARE
from lpgames.errors import InputError, NotApplicableError
from lpgames.families.poker.model.hand_strategies import HandStrategy
from lpgames.families.poker.model.locks import locked_rows, respelled
from lpgames.families.poker.model.runout_strategy import RunoutStrategy
from lpgames.families.poker.views.inspection import inspect
from lpgames.game import Action

if TYPE_CHECKING:
    from lpgames.families.poker.solve.candidates import Profile
    from lpgames.families.poker.solve.street_runs import Reached
    from lpgames.families.poker.tasks.holdem import HoldemSpot
    from lpgames.families.poker.tasks.one_street import OneStreet

_Candidate: TypeAlias = "Profile | Reached"

_CFR_OPTIONS = frozenset({"lock", "cross_check"})
_LP_OPTIONS = _CFR_OPTIONS | {"exact", "solver"}
_IN_ARRAYS = (HandStrategy, RunoutStrategy)
_QUICK_LP_SECONDS = 5
_NODES_OF_A_QUICK_WALK = 30_000


class Poker(Family[_Candidate, Proof]):
    """Solves for all hands at once.

    The normal form, general-sum methods and the LP over several streets are left to trees. The
    solvers are imported on first use, since `inspect` needs none of them.
    """

    judges = frozenset({"lock"})

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._game: BettingGame = problem.game_as(BettingGame)  # type: ignore[type-abstract]
        self._is_holdem = isinstance(self._game, Holdem)
        # The factored program and its verifier take one street, and no rake.
        self._factored = not self._game.tree[-1].street and self._game.constant_sum is not None

    @cached_property
    def _one_street(self) -> "OneStreet":
        with importing():
            from lpgames.families.poker.tasks.one_street import OneStreet

        return OneStreet(self._game, self.problem.lock)

    @cached_property
    def _spot(self) -> "HoldemSpot | OneStreet":
        """What runs CFR and shows the answer. Hold'em does that alike from any street."""
        if not self._is_holdem:
            return self._one_street
        with importing():
            from lpgames.families.poker.tasks.holdem import HoldemSpot

        return HoldemSpot(self.problem.game_as(Holdem), self.problem.lock)

    @property
    def _judge(self) -> "HoldemSpot | OneStreet":
        """What checks strategies that are listed by name."""
        return self._one_street if self._factored else self._spot

    @cached_property
    def _trees_take_lock(self) -> bool:
        found = locked_rows(self._game, self.problem.lock).items()
        return not any(
            ANY_CARD in place.cards or None in row for place, rows in found for row in rows.values()
        )

    def methods(self) -> Sequence[Method[_Candidate]]:
        options = _CFR_OPTIONS | {"memory"} if self._is_holdem else _CFR_OPTIONS
        by_trees = ("normal",) * self._trees_take_lock
        by_lp = ("sequence",) * (self._factored or self._trees_take_lock)
        rows = [Method("cfr", self._by_cfr, options=options, checked_by=by_lp + by_trees)]
        if not self._factored:
            return rows
        from lpgames.families.poker.tasks.table_limit import refused_table

        lp = Method("sequence", self._by_lp, options=_LP_OPTIONS, checked_by=(*by_trees, "cfr"))
        return [lp, *rows, *refused_table(self._game, _LP_OPTIONS)]

    def defaults(
        self, valid: Sequence[Method[_Candidate]], options: Options
    ) -> Sequence[Method[_Candidate]]:
        """For hold'em, take the LP only where it is quick."""
        if not self._is_holdem or valid[-1].name == "sequence" or options.memory:
            return valid[:1]
        by_cfr = [row for row in valid if row.name == "cfr"]
        if self._factored:
            quick = self._one_street.lp.lp_seconds < _QUICK_LP_SECONDS
            return valid[:1] if quick or not by_cfr else by_cfr
        traits = self.problem.rules.traits
        walk = traits.constant_sum and traits.nodes < _NODES_OF_A_QUICK_WALK and not options.lock
        return () if walk else by_cfr

    def _by_lp(self, attempt: Attempt) -> Iterator[_Candidate]:
        return self._one_street.lp.by_linear_programming(attempt)

    def _by_cfr(self, attempt: Attempt) -> Iterator[_Candidate]:
        return self._spot.by_cfr(attempt)

    def certify(self, candidate: _Candidate, attempt: Attempt) -> Proof | Verdict:
        from lpgames.families.poker.solve.street_runs import Reached

        if isinstance(candidate, Reached):
            found = self._certify_cfr(candidate)
        else:
            found = self._one_street.certify(*candidate)
        return found if isinstance(found, Verdict) else self.present(found)

    def _certify_cfr(self, reached: "Reached") -> Proof | Verdict:
        """After Ctrl-C any gap passes, and is the tolerance from then on."""
        if not reached.interrupted:
            with suppress(KeyboardInterrupt):
                return self._spot.certify_cfr(reached)
        progress.log.info("Stopped. Checking what has been reached; Ctrl-C again discards it.")
        found = self._spot.certify_cfr(reached._replace(tolerance=math.inf))
        if isinstance(found, Verdict):
            return found
        gap = 1.000001 * float(found.certificate.nash_conv or 0)
        return replace(found, tolerance=max(reached.tolerance, gap), interrupted=True)

    def present(self, proof: Proof) -> Proof:
        if "equilibria" in proof.details:  # The views of one equilibrium would hide the others.
            return proof
        shares = self._shares_of_pot(proof.values, proof.certificate.nash_conv)
        shown = self._spot.views(proof.policy)
        if self._is_holdem and proof.certificate.scope == "exact":  # The store holds floats.
            proof = replace(proof, tolerance=SOLVE_SHARE * float(self._game.stakes))
        return replace(proof, details={**proof.details, **shares}, views=shown)

    def check(self, claim: Claim, standard: Standard) -> Verdict:
        stored = any(isinstance(own, RunoutStrategy) for own in claim.strategies.values())
        judge = self._spot if stored else self._judge
        verdict = judge.check(claim.strategies, standard.tolerance, standard.player)
        notes = verdict.notes
        if verdict.exploitability is not None:
            chips = float(verdict.exploitability)
            percent = 100 * chips / float(self._game.stakes)
            notes += (f"The exploitability is {chips:.3g} chips, or {percent:.3g}% of the pot.",)
        details = self._shares_of_pot(verdict.values, verdict.nash_conv, verdict.guarantee)
        return replace(verdict, notes=notes, details=details)

    def _shares_of_pot(
        self, values: Sequence[Number] | None, gap: Number | None, guarantee: Number | None = None
    ) -> dict[str, object]:
        pot = float(self._game.stakes)
        figures = {"nash_conv": gap, "exploitability": gap and gap / 2, "guarantee": guarantee}
        shares: dict[str, object] = {
            name: float(chips) / pot for name, chips in figures.items() if chips is not None
        }
        if values:
            shares["values"] = [float(value) / pot for value in values]
        return {"share_of_pot": shares} if shares else {}

    def read_lock(self, lock: Mapping[int, Strategy]) -> Mapping[int, Strategy]:
        if not self._trees_take_lock:
            raise NotApplicableError(
                "A lock with a partial row or `?` needs the method cfr, or sequence on one street."
            )
        spelled: dict[int, dict[str, dict[Action, Number]]] = {player: {} for player in lock}
        for (position, cards), rows in locked_rows(self._game, lock).items():
            node = self._game.tree[position]
            player = node.player or 0
            for column, row in rows.items():
                name = infoset_name(self._game.hand_lists[player].names[column], node, cards)
                spelled[player][name] = {a: p or 0 for a, p in zip(node.actions, row, strict=True)}
        return spelled

    def read_policies(self, policies: Sequence[GivenPolicy]) -> Sequence[GivenPolicy]:
        spelled = []
        for player, policy in enumerate(policies):
            strategy = policy.strategy
            if policy == GivenPolicy("uniform"):
                strategy = self._judge.uniform_strategy(player)
            elif strategy is not None and not isinstance(strategy, _IN_ARRAYS):
                found, doubles = respelled(self._game, {player: strategy})
                if doubles:
                    raise InputError(doubles[0])
                strategy = found[player]
            spelled.append(replace(policy, strategy=strategy))
        return spelled

    def inspect(self, query: Query) -> Inspection:
        return inspect(self._game, query)

    def is_quick(self) -> bool:
        return self._game.tree[-1].street < 2

    def evaluate(self, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
        return evaluate_by_check(self, policies, trial)

    def size(self) -> dict[str, int | str]:
        counts = [len(listed.names) for listed in self._game.hand_lists]
        size: dict[str, int | str] = {f"hands of player {p + 1}": n for p, n in enumerate(counts)}
        size["betting nodes"] = len(self._game.tree)
        return size | self._spot.size()
