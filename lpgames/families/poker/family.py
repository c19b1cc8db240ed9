"""One-card poker, the river and hold'em: a betting tree over two lists of ranked hands."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from lpgames.catalog.betting import ANY_CARD, BettingGame, infoset_name
from lpgames.catalog.holdem import Holdem
from lpgames.core.assessments import Evaluation
from lpgames.core.attempts import evaluate_by_check
from lpgames.core.claims import Claim, Strategy
from lpgames.core.family import Attempt, Family, Method, Problem
from lpgames.core.numbers import Number
from lpgames.core.options import Options, Standard, Trial
from lpgames.core.policies import GivenPolicy
from lpgames.core.proofs import BEST_RESPONSES, Proof
from lpgames.core.results import Verdict
from lpgames.core.tolerances import SOLVE_SHARE
from lpgames.core.traits import Traits
from lpgames.errors import InputError, NotApplicableError, TooLargeError, flag
from lpgames.families.poker.model import hand_strategies as hands
from lpgames.families.poker.model.locks import locked_rows, respelled
from lpgames.families.poker.model.runout_strategy import RunoutStrategy
from lpgames.families.poker.solve.candidates import PokerSolver, Profile
from lpgames.families.poker.solve.one_street import by_regret_minimisation
from lpgames.families.poker.solve.street_runs import Reached
from lpgames.families.poker.tasks.holdem import HoldemSpot
from lpgames.families.poker.verify.best_responses import BettingVerifier
from lpgames.families.poker.views.overview import views
from lpgames.families.trees.model.protocol import MOST_NODES
from lpgames.families.trees.solve.normal_form import MOST_CELLS
from lpgames.game import Action

_CFR_OPTIONS = frozenset({"lock", "cross_check"})
_LP_OPTIONS = _CFR_OPTIONS | {"exact", "solver"}
_IN_ARRAYS = (hands.HandStrategy, RunoutStrategy)
_QUICK_LP_SECONDS = 5
_NODES_OF_A_QUICK_WALK = 30_000
_TABLE_TOO_LARGE = (
    f"The normal form has over {MOST_CELLS:,} cells even when reduced, which is "
    f"too large to build. Leave out {flag('method')} to solve the sequence form."
)


class Poker(Family[Profile | Reached, Proof]):
    """Solves for all hands at once.

    The normal form, general-sum methods and the LP over several streets are left to trees.
    """

    judges = frozenset({"lock"})

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._game: BettingGame = problem.game_as(BettingGame)  # type: ignore[type-abstract]
        game = self._game
        self._spot = HoldemSpot(game, problem.lock) if isinstance(game, Holdem) else None
        # The factored program and its verifier take one street, and no rake.
        self._factored = not game.tree[-1].street and game.constant_sum is not None

    @cached_property
    def _locks(self) -> dict[int, hands.Lock]:
        return hands.read_locks(self._game, self.problem.lock)

    @cached_property
    def _solver(self) -> PokerSolver:
        return PokerSolver(self._game, self._locks)

    @cached_property
    def _verifier(self) -> BettingVerifier:
        return BettingVerifier(self._game, self._locks)

    @cached_property
    def _trees_take_lock(self) -> bool:
        found = locked_rows(self._game, self.problem.lock).items()
        return not any(
            ANY_CARD in place.cards or None in row for place, rows in found for row in rows.values()
        )

    def methods(self) -> Sequence[Method[Profile | Reached]]:
        options = _CFR_OPTIONS | {"memory"} if self._spot else _CFR_OPTIONS
        by_trees = ("normal",) * self._trees_take_lock
        by_lp = ("sequence",) * (self._factored or self._trees_take_lock)
        rows = [Method("cfr", self._by_cfr, options=options, checked_by=by_lp + by_trees)]
        if self._factored:
            lp = Method("sequence", self._by_lp, options=_LP_OPTIONS, checked_by=(*by_trees, "cfr"))
            rows.insert(0, lp)
        if self._factored and _table_cells(self._game) > MOST_CELLS:
            # A refusal falls through to trees, which would walk any tree that is within its limit.
            rows.append(Method("normal", _refuse_table, options=_LP_OPTIONS, refuses=_past_trees))
        return rows

    def defaults(
        self, valid: Sequence[Method[Profile | Reached]], options: Options
    ) -> Sequence[Method[Profile | Reached]]:
        """For hold'em, take the LP only where it is quick."""
        if self._spot is None or valid[-1].name == "sequence" or options.memory:
            return valid[:1]
        by_cfr = [row for row in valid if row.name == "cfr"]
        if self._factored:
            return valid[:1] if self._solver.lp_seconds < _QUICK_LP_SECONDS else by_cfr or valid[:1]
        traits = self.problem.rules.traits
        walk = traits.constant_sum and traits.nodes < _NODES_OF_A_QUICK_WALK and not options.lock
        return () if walk else by_cfr

    def _by_lp(self, attempt: Attempt) -> Iterator[Profile | Reached]:
        return self._solver.by_linear_programming(attempt)

    def _by_cfr(self, attempt: Attempt) -> Iterator[Profile | Reached]:
        if self._spot:
            return self._spot.by_cfr(attempt)
        return by_regret_minimisation(self._game, self._locks, attempt)

    def certify(self, candidate: Profile | Reached, attempt: Attempt) -> Proof | Verdict:
        if isinstance(candidate, Reached):
            assert self._spot
            found = self._spot.certify(candidate)
            return found if isinstance(found, Verdict) else self.present(found)
        policy, solver, tolerance = candidate
        exact, rounding = policy[0].moves.dtype == object, self._verifier.rounding
        in_fractions = exact or 4 * rounding > tolerance
        # The bounds are widened by the rounding, and must still be within the tolerance.
        slack = tolerance if in_fractions else tolerance - 2 * rounding
        verdict = self._verifier.check(dict(enumerate(policy)), tolerance=slack, exact=in_fractions)
        proof = Proof.of(verdict, policy, BEST_RESPONSES, exact=exact, details={"solver": solver})
        return proof if isinstance(proof, Verdict) else self.present(proof)

    def present(self, proof: Proof) -> Proof:
        if "equilibria" in proof.details:  # The views of one equilibrium would hide the others.
            return proof
        shares = self._shares_of_pot(proof.values, proof.certificate.nash_conv)
        shown = self._spot.views(proof.policy) if self._spot else views(self._game, proof.policy)
        if self._spot and proof.certificate.scope == "exact":  # The store holds floats.
            proof = replace(proof, tolerance=SOLVE_SHARE * float(self._game.stakes))
        return replace(proof, details={**proof.details, **shares}, views=shown)

    def check(self, claim: Claim, standard: Standard) -> Verdict:
        tolerance, player = standard.tolerance, standard.player
        stored = any(isinstance(own, RunoutStrategy) for own in claim.strategies.values())
        if self._spot and (stored or not self._factored):
            verdict = self._spot.check(claim.strategies, tolerance, player)
        else:
            verdict = self._verifier.check(claim.strategies, tolerance=tolerance, player=player)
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
                strategy = self._uniform_strategy(player)
            elif strategy is not None and not isinstance(strategy, _IN_ARRAYS):
                found, doubles = respelled(self._game, {player: strategy})
                if doubles:
                    raise InputError(doubles[0])
                strategy = found[player]
            spelled.append(replace(policy, strategy=strategy))
        return spelled

    def _uniform_strategy(self, player: int) -> Strategy:
        if self._spot and not self._factored:
            return self._spot.uniform_strategy(player)
        return hands.uniform_strategy(self._game, player)

    def is_quick(self) -> bool:
        return self._game.tree[-1].street < 2

    def evaluate(self, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
        return evaluate_by_check(self, policies, trial)

    def size(self) -> dict[str, int | str]:
        counts = [len(listed.names) for listed in self._game.hand_lists]
        size: dict[str, int | str] = {f"hands of player {p + 1}": n for p, n in enumerate(counts)}
        size["betting nodes"] = len(self._game.tree)
        if self._spot:
            return size | self._spot.size()
        acting = (node.player for node in self._game.tree if node.player is not None)
        return size | {"information sets": sum(counts[player] for player in acting)}


def _table_cells(game: BettingGame) -> float:
    """Count the cells of the reduced normal form, or give infinity for a vast number."""
    cells = 1.0
    for player, listed in enumerate(game.hand_lists):
        ways = [1.0] * len(game.tree)
        for position, node in reversed(list(enumerate(game.tree))):
            below = [ways[child] for child in node.children]
            ways[position] = sum(below) if node.player == player else math.prod(below, start=1.0)
        cells *= math.prod([ways[0]] * len(listed.names))
    return cells


def _past_trees(traits: Traits) -> TooLargeError | None:
    return TooLargeError(_TABLE_TOO_LARGE) if traits.nodes > MOST_NODES else None


def _refuse_table(attempt: Attempt) -> Iterator[Profile]:
    raise TooLargeError(_TABLE_TOO_LARGE)
