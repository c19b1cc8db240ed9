"""Board games with too many positions to list: a proof by search, or a refusal with its reason.

A solution holds the value and one line of best play, and finds the best move anywhere else by
another search. A claim is judged in the same way, move by move, at the positions that it lists.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from lpgames.catalog.boards import SearchedBoard
from lpgames.core.assessments import Evaluation
from lpgames.core.attempts import evaluate_by_check
from lpgames.core.census import take_sample
from lpgames.core.claims import Claim
from lpgames.core.family import Attempt, Family, Method
from lpgames.core.options import SUBGAME_PERFECT, Standard, Trial
from lpgames.core.policies import GivenPolicy, with_optimal_play
from lpgames.core.proofs import Opinion, Proof, Views
from lpgames.core.results import Certificate, Verdict
from lpgames.errors import NotApplicableError
from lpgames.families.boards.solve.prover import BestMoves, Prover
from lpgames.families.boards.verify.moves import check_moves, replay_line
from lpgames.families.boards.views import line_table
from lpgames.simulation.estimates import simulate

_VAST_GAMES_EXPONENT = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class SearchProof(Proof):
    """A proof, and the prover that can search again."""

    prover: Prover


class Boards(Family[Prover, SearchProof]):
    """Kalah, Othello and checkers. The candidate is a prover that has searched the start."""

    judges = frozenset({"position", "values"})
    judged_as = SUBGAME_PERFECT

    def methods(self) -> Sequence[Method[Prover]]:
        options = frozenset({"position", "memory", "exact", "cross_check"})
        return [Method("alpha-beta", self._search, options=options)]

    def _search(self, attempt: Attempt) -> Iterator[Prover]:
        options = attempt.options
        prover = Prover(self.problem, memory=options.memory, patient=options.confirmed)
        prover.prove(self.problem.start)
        yield prover

    def certify(self, candidate: Prover, attempt: Attempt) -> SearchProof | Verdict:
        game, found = self.problem.game, candidate.prove(self.problem.start)
        line = replay_line(game, self.problem.start, found.line, found.value)
        if isinstance(line, Verdict):
            return line
        value, table = Fraction(found.value), partial(line_table, game, line)
        evidence = (
            f"A search of {found.nodes:,} nodes bounded the value from both sides with no guess, "
            "and its line of best play gives that payoff when replayed on the rules."
        )
        overview = {"A line of best play": lambda: table().drop(columns="probability")}
        return SearchProof(
            values=(value, -value),
            policy=[BestMoves(candidate, player, line) for player in (0, 1)],
            certificate=Certificate("exact", evidence, bounds=(value, value)),
            details={"line": list(map(str, found.line)), "nodes": found.nodes},
            views=Views({"strategy": table}, overview),
            prover=candidate,
        )

    def second_opinions(self, proof: SearchProof, attempt: Attempt) -> Iterator[Opinion]:
        yield proof.prover.second_opinion(self.problem.start)

    def check(self, claim: Claim, standard: Standard) -> Verdict:
        prover = Prover(self.problem)
        prover.require_within_reach(self.problem.start)
        tolerance = standard.tolerance or 0.0
        return check_moves(self.problem, claim, lambda state: prover.prove(state).value, tolerance)

    def evaluate(self, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
        """Value best play by its proof. Simulate a vast board, which takes minutes to list."""
        with suppress(NotApplicableError):
            return evaluate_by_check(self, policies, trial)
        game, start = self.problem.game, self.problem.start
        unasked = trial.method is None and start == game.start()
        if not unasked or take_sample(game, most_moves=1000).games_exponent <= _VAST_GAMES_EXPONENT:
            raise NotApplicableError("Only a vast board is simulated unasked.")
        policies = with_optimal_play(policies)
        return simulate(game, policies, start, games=trial.games, seed=trial.seed)

    def is_quick(self) -> bool:
        return self.problem.game_as(SearchedBoard).is_small(self.problem.start)
