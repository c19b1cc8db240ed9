"""What the board games share: reading moves, drawing grids and marking heuristics."""

import re
from collections.abc import Callable, Iterable, Sequence
from string import ascii_lowercase
from typing import Any, TypeVar

from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Action, Decision, State

Guess = TypeVar("Guess", bound=Callable[..., Any])

TRAITS = Traits(hidden=False, simultaneous=False, cyclic=False, constant_sum=True)
"""What is true of all these games."""

WIN_OR_LOSE = ((1, -1), (-1, 1))
"""The payoffs, by the winner."""

_MOVE_NUMBER = re.compile(r"(?<![^\s,;])\d+\.+")


class SearchedBoard:
    """A board game that is solved by search, and what it says about the reach of a proof."""

    def too_large(self, state: State, *, patient: bool) -> str | None:
        """Say why no proof is tried from `state`, if none is. A `patient` user allows more."""
        return None

    def is_small(self, state: State) -> bool:
        """Tell whether the readable rules are fast enough for a proof from `state`."""
        return False

    def named_state(self, name: str) -> State | None:
        """Undo `state_name`, for a strategy file. Give None if no state is known by that name."""
        return None


def in_payoff_units(heuristic: Guess) -> Guess:
    """Mark a heuristic whose guesses compare directly with the game's payoffs.

    A search ranks a real win above every guess of a heuristic that lacks this mark.

    >>> @in_payoff_units
    ... def lead(state):
    ...     return state[0] - state[1]
    >>> lead.in_payoff_units
    True
    """
    heuristic.__dict__["in_payoff_units"] = True
    return heuristic


def legal_move(game: Any, state: State, text: str) -> Action:
    """Find the legal move that `text` names, or refuse it and list the legal ones."""
    turn = game.turn(state)
    if not isinstance(turn, Decision):
        raise InputError(f"{text!r} comes after the end of the game.")
    for action in turn.actions:
        if str(action) == text.strip().lower():
            return action
    legal = ", ".join(map(str, turn.actions))
    raise InputError(f"{text!r} is not legal. Player {turn.player + 1} can play {legal}.")


def written_moves(text: str, move: str) -> list[str]:
    """Split a record into moves, which may run together. Move numbers such as ``1.`` are skipped.

    >>> written_moves("1. F5d6 2. c3, oops", r"[a-h][1-8]")
    ['F5', 'd6', 'c3', 'oops']
    """
    return re.findall(rf"{move}|[^\s,;/]+", _MOVE_NUMBER.sub(" ", text), re.IGNORECASE)


def replay(game: Any, moves: Iterable[str], *, unwritten: Action = None) -> State:
    """Play `moves` from the opening. A forced `unwritten` move may be left out of them."""
    state = game.start()
    for number, text in enumerate(moves, 1):
        turn = game.turn(state) if unwritten else None
        forced = isinstance(turn, Decision) and turn.actions == (unwritten,)
        if forced and text.lower() != unwritten:
            state = game.play(state, unwritten)
        try:
            state = game.play(state, game.parse_move(state, text))
        except InputError as error:
            raise InputError(f"Move {number}: {error}") from None
    return state


def square_names(size: int) -> tuple[str, ...]:
    """Name a grid's squares in reading order, from a1 at the top left."""
    return tuple(f"{file}{row + 1}" for row in range(size) for file in ascii_lowercase[:size])


def draw_grid(squares: Sequence[str], size: int) -> str:
    """Draw a grid with its column letters and row numbers."""
    rows = (f"{row + 1} {' '.join(squares[row * size :][:size])}" for row in range(size))
    return "\n".join([f"  {' '.join(ascii_lowercase[:size])}", *rows])
