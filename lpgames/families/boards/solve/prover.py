"""Prove positions by searching to the end of the game."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from lpgames.catalog import catalog_name
from lpgames.catalog.boards import SearchedBoard
from lpgames.core.family import Problem
from lpgames.core.proofs import Opinion
from lpgames.errors import CertificationError, TooLargeError, flag
from lpgames.families.boards.solve import compiled_search
from lpgames.game import Action, Decision, State
from lpgames.search.result import SearchResult
from lpgames.search.run import run_search
from lpgames.search.scores import MOST_PLIES
from lpgames.search.settings import Settings

LONGEST_PROOF = 600
"""In seconds, unless the user allows more."""


class Prover:
    """Searches positions to their end, each once."""

    def __init__(
        self, problem: Problem, *, memory: int | None = None, patient: bool = False
    ) -> None:
        self.game, self._rules, self._patient = problem.game, problem.rules, patient
        self.board = problem.game_as(SearchedBoard)
        self._settings = Settings(seconds=math.inf if patient else LONGEST_PROOF, memory=memory)
        self._proofs: dict[State, SearchResult] = {}

    def require_within_reach(self, state: State) -> None:
        """Refuse at once a position that no search here would finish."""
        if reason := self.board.too_large(state, patient=self._patient):
            raise TooLargeError(
                f"This game is too large to solve: {reason}. `lpgames search "
                f"{catalog_name(self.game)}` finds a good move, and says when it has a proof."
            )

    def prove(self, state: State) -> SearchResult:
        """Find the value of `state`, and a line of best play."""
        if state not in self._proofs:
            self.require_within_reach(state)
            self._proofs[state] = self._search(state, self._settings)
        return self._proofs[state]

    def second_opinion(self, state: State) -> Opinion:
        """Search again: on the readable rules if they are fast enough, or else in another order."""
        if self.board.is_small(state):
            name, settings = "plain-rules", replace(self._settings, heuristic=lambda state: 0)
        else:
            # A stated depth leaves out tables of endgames, and another heuristic changes the order.
            name, heuristic = "second-search", list(self._rules.heuristics)[-1]
            settings = replace(self._settings, depth=MOST_PLIES, heuristic=heuristic)
        value = self._search(state, settings).value
        return Opinion(name, float(value), (value, value))

    def _search(self, state: State, settings: Settings) -> SearchResult:
        result = run_search(self.game, state, settings, compiled_search)
        if result.interrupted:
            raise KeyboardInterrupt
        if not result.proven:
            raise CertificationError(
                f"No proof came in {LONGEST_PROOF} s, at depth {result.depth}. "
                f"Allow more with {flag('confirmed')}, or get an estimate from `lpgames search`."
            )
        return result


class BestMoves(Mapping[State, Mapping[Action, int]]):
    """One player's strategy. It lists the line of best play, and searches for any other state."""

    def __init__(self, prover: Prover, player: int, line: Mapping[State, Action]) -> None:
        self._prover, self._player = prover, player
        self._line = {state: action for state, action in line.items() if state.player == player}

    def __iter__(self) -> Iterator[State]:
        return iter(self._line)

    def __len__(self) -> int:
        return len(self._line)

    def __getitem__(self, key: State) -> Mapping[Action, int]:
        game = self._prover.game
        state = self._prover.board.named_state(key) if isinstance(key, str) else key
        if state in self._line:
            return {self._line[state]: 1}
        turn = game.turn(state) if isinstance(state, type(game.start())) else None
        if not isinstance(turn, Decision) or turn.player != self._player:
            raise KeyError(key)
        return {self._prover.prove(state).action: 1}
