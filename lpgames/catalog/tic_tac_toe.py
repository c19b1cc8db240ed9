"""Tic-tac-toe."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

from lpgames.catalog.boards import (
    TRAITS,
    WIN_OR_LOSE,
    draw_grid,
    legal_move,
    replay,
    square_names,
    written_moves,
)
from lpgames.game import Decision, Terminal

SQUARES = square_names(3)

_LINES = (
    *(slice(first, first + 3) for first in (0, 3, 6)),
    *(slice(first, 9, 3) for first in (0, 1, 2)),
    slice(0, 9, 4),
    slice(2, 7, 2),
)
_WORTH_OF_MARKS = (0, 1, 3, 0)


@dataclass(frozen=True)
class TicTacToe:
    """Three in a row on a 3 x 3 grid.

    Player 1 marks X and moves first. Three marks in a row, column or diagonal win 1, and a full
    grid without them is a draw. Squares run from a1 at the top left to c3, and a position is the
    moves so far, such as ``b2 a1``.

    Examples
    --------
    >>> game = TicTacToe()
    >>> print(game.render(game.parse_position("b2 a1")))
      a b c
    1 O . .
    2 . X .
    3 . . .
    """

    players: ClassVar[int] = 2
    unit: ClassVar[str] = "wins"
    payoff_range: ClassVar[tuple[int, int]] = (-1, 1)
    traits = replace(TRAITS, perfect_recall=False, states=5478, nodes=549_946)
    legends = ("You play X.", "You play O.")

    def start(self) -> str:
        return "." * 9

    def turn(self, state: str) -> Decision | Terminal:
        lines = [state[line] for line in _LINES]
        if "XXX" in lines or "OOO" in lines:
            return Terminal(WIN_OR_LOSE["OOO" in lines])
        free = tuple(name for name, mark in zip(SQUARES, state, strict=True) if mark == ".")
        return Decision(_mover(state), free) if free else Terminal((0, 0))

    def play(self, state: str, action: str) -> str:
        square = SQUARES.index(action)
        return state[:square] + "XO"[_mover(state)] + state[square + 1 :]

    def heuristic(self, state: str) -> int:
        """Give (3 X2 + X1) - (3 O2 + O1), where Xn counts the lines of n crosses and no nought."""
        marks = [(state[line].count("X"), state[line].count("O")) for line in _LINES]
        return sum(
            _WORTH_OF_MARKS[crosses] - _WORTH_OF_MARKS[noughts]
            for crosses, noughts in marks
            if not (crosses and noughts)
        )

    @property
    def heuristics(self) -> dict[str, Callable[[str], int]]:
        return {"open-lines": self.heuristic}

    def parse_move(self, state: str, text: str) -> str:
        return str(legal_move(self, state, text))

    def parse_position(self, text: str) -> str:
        return str(replay(self, written_moves(text, r"[a-z]\d+")))

    def state_name(self, state: str) -> str:
        return f"{state[:3]}/{state[3:6]}/{state[6:]}"

    def render(self, state: str) -> str:
        return draw_grid(state, 3)


def _mover(state: str) -> int:
    return 1 - state.count(".") % 2
