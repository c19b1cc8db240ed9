"""The route for Kalah, Othello and checkers: a proof by search, or a refusal with its reason.

These games have too many positions to list. A solution holds the value and one line of best play,
and finds the best move anywhere else by another search. A claim is judged in the same way, move by
move, at the positions that it lists.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from lpgames.api.search import run_search
from lpgames.catalog import catalog_name
from lpgames.core.claims import Claim
from lpgames.core.options import Options, Standard
from lpgames.core.results import Certificate, Verdict
from lpgames.core.rules import starting_state
from lpgames.errors import CertificationError, InputError, TooLargeError, UnsupportedError
from lpgames.families.boards.verify.moves import check_moves
from lpgames.families.boards.views import line_table
from lpgames.game import Action, Decision, State
from lpgames.search.result import SearchResult
from lpgames.search.scores import MOST_PLIES
from lpgames.search.settings import Settings
from lpgames.solution import Solution

MOST_LAYOUTS = 1.5e12
"""Kalah with 4 seeds in each of 6 pits has a little under this many ways to lay out its seeds."""

MOST_EMPTY_SQUARES = 20
LONGEST_PROOF = 600
"""In seconds, unless the user allows more."""

_PLAIN_LAYOUTS = 1e7
_PLAIN_EMPTY_SQUARES = 12


def methods(game: Any) -> tuple[str, ...]:
    return ("alpha-beta",)


def solve(game: Any, options: Options) -> Solution:
    """Prove the value by searching to the end of the game."""
    options.allow("position", "memory")
    method = options.choose_method(methods(game))
    root = starting_state(game, options.position)
    prover = _Prover(game, memory=options.memory, patient=options.confirmed)
    proof = prover.prove(root)
    value = Fraction(proof.value)
    steps = list(_steps(game, root, proof.line))
    table = partial(line_table, game, steps)
    return Solution(
        game=game,
        values=(float(value), float(-value)),
        exact=(value, -value),
        policy=[_BestMoves(prover, player, steps) for player in (0, 1)],
        certificate=Certificate(
            "exact",
            f"A search of {proof.nodes:,} nodes bounded the value from both sides with no guess, "
            "and its line of best play gives that payoff when replayed on the rules.",
            bounds=(value, value),
        ),
        method=method,
        cross_check=prover.cross_check(root) if options.cross_check else None,
        details={"line": list(map(str, proof.line)), "nodes": proof.nodes},
        tables={"strategy": table},
        overview={"A line of best play": lambda: table().drop(columns="probability")},
    )


def check(game: Any, claim: Claim, standard: Standard) -> Verdict:
    """Judge each listed move and value against a proof by search."""
    if standard.concept or standard.lock or standard.preferences or claim.joint:
        raise UnsupportedError("For this game only plain strategies and values can be judged.")
    root = starting_state(game, standard.position)
    prover = _Prover(game)
    prover.require_within_reach(root)
    return check_moves(
        game,
        root,
        claim,
        lambda state: prover.prove(state).value,
        tolerance=standard.tolerance or 0.0,
        player=standard.player,
    )


def _steps(game: Any, state: State, line: tuple[Action, ...]) -> Iterator[tuple[State, Action]]:
    for action in line:
        yield state, action
        state = game.play(state, action)


class _Prover:
    """Searches positions to their end, each once."""

    def __init__(self, game: Any, *, memory: int | None = None, patient: bool = False) -> None:
        self.game, self._patient = game, patient
        self._settings = Settings(seconds=math.inf if patient else LONGEST_PROOF, memory=memory)
        self._proofs: dict[State, SearchResult] = {}

    def prove(self, state: State) -> SearchResult:
        if state not in self._proofs:
            self.require_within_reach(state)
            self._proofs[state] = self._search(state, self._settings)
        return self._proofs[state]

    def _search(self, state: State, settings: Settings) -> SearchResult:
        result = run_search(self.game, state, settings)
        if result.interrupted:
            raise KeyboardInterrupt
        if not result.proven:
            raise CertificationError(
                f"No proof came in {LONGEST_PROOF} s, at depth {result.depth}. "
                "Allow more with --yes, or get an estimate from `lpgames search`."
            )
        return result

    def cross_check(self, state: State) -> dict[str, float]:
        """Search again: on the plain rules if they are fast enough, or else in another order."""
        if self._is_small(state):
            name, settings = "plain-rules", replace(self._settings, heuristic=lambda state: 0)
        else:
            # A stated depth leaves out Kalah's endgames, and another heuristic changes the order.
            heuristic = list(self.game.heuristics)[-1]
            name = "second-search"
            settings = replace(self._settings, depth=MOST_PLIES, heuristic=heuristic)
        first = self.prove(state).value
        second = self._search(state, settings).value
        if first != second:
            raise CertificationError(f"alpha-beta gives {first}, but {name} gives {second}.")
        return {"alpha-beta": float(first), name: float(second)}

    def _is_small(self, state: State) -> bool:
        if catalog_name(self.game) == "kalah":
            return _layouts(state) <= _PLAIN_LAYOUTS
        return bool(state.squares.count(".") <= _PLAIN_EMPTY_SQUARES)

    def require_within_reach(self, state: State) -> None:
        """Refuse at once a position that no search here would finish."""
        name, reason = catalog_name(self.game), None
        if name == "checkers":
            reason = "checkers has far too many positions"
        elif self._patient:
            return
        elif name == "othello" and (empty := state.squares.count(".")) > MOST_EMPTY_SQUARES:
            reason = (
                f"{empty} squares are empty, and without --yes the limit is {MOST_EMPTY_SQUARES}"
            )
        elif name == "kalah" and _layouts(state) > MOST_LAYOUTS:
            reason = (
                f"its seeds can lie in {_layouts(state):.2g} ways, "
                f"and without --yes the limit is {MOST_LAYOUTS:.2g}"
            )
        if reason:
            raise TooLargeError(
                f"This game is too large to solve: {reason}. "
                f"`lpgames search {name}` finds a good move, and says when it has a proof."
            )


def _layouts(board: Any) -> int:
    """Count the ways to put at most a Kalah position's seeds in its pits."""
    pits = [seeds for side in board.sides for seeds in side[:-1]]
    return math.comb(sum(pits) + len(pits), len(pits))


class _BestMoves(Mapping[State, Mapping[Action, int]]):
    """One player's strategy. It lists the line of best play, and searches for any other state."""

    def __init__(self, prover: _Prover, player: int, steps: list[tuple[State, Action]]) -> None:
        self._prover, self._player = prover, player
        self._line = {state: action for state, action in steps if state.player == player}

    def __iter__(self) -> Iterator[State]:
        return iter(self._line)

    def __len__(self) -> int:
        return len(self._line)

    def __getitem__(self, key: State) -> Mapping[Action, int]:
        game = self._prover.game
        try:
            state = game.parse_state(key) if isinstance(key, str) else key
        except InputError:
            raise KeyError(key) from None
        if state in self._line:
            return {self._line[state]: 1}
        turn = game.turn(state) if isinstance(state, type(game.start())) else None
        if not isinstance(turn, Decision) or turn.player != self._player:
            raise KeyError(key)
        return {self._prover.prove(state).action: 1}
