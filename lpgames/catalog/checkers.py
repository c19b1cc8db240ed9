"""English checkers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import ClassVar, NamedTuple

from lpgames.catalog.boards import (
    TRAITS,
    WIN_OR_LOSE,
    SearchedBoard,
    legal_move,
    replay,
    written_moves,
)
from lpgames.core.parameters import require_whole
from lpgames.game import Decision, Terminal

DIRECTIONS = ((1, -1), (1, 1), (-1, -1), (-1, 1))
"""As steps in row and column. Black's men take the first two, and White's the last two."""

PIECES = ("bB", "wW")
"""Each player's man and king."""

_HEADINGS = {"b": (0, 1), "w": (2, 3), "B": (0, 1, 2, 3), "W": (0, 1, 2, 3)}
_CELLS = [(row, column) for row in range(8) for column in range(8) if (row + column) % 2]
_SQUARES = {cell: square for square, cell in enumerate(_CELLS)}
_CROWNING_ROW = {"b": 7, "w": 0}

NEIGHBOURS = [
    [_SQUARES.get((row + down, column + right)) for down, right in DIRECTIONS]
    for row, column in _CELLS
]
"""By square, counted from 0, and direction. None lies off the board."""


class Board(NamedTuple):
    """The 32 squares, the player to move, and the plies since a capture or a man's move."""

    squares: str
    player: int
    quiet: int = 0


@dataclass(frozen=True)
class Checkers(SearchedBoard):
    """English checkers, or draughts, on 32 squares.

    Player 1 is Black, starts on squares 1 to 12 and moves first. Men step and jump diagonally
    forward, and kings both ways. Captures are forced, but any may be chosen; a piece must keep
    jumping while it can, and the whole sequence is one move. A man that reaches the far row is
    crowned, which ends the move. A player with no move loses. The game is drawn after `draw_after`
    moves by each player with no capture and no move of a man; repetition alone draws nothing.

    A step is written ``11-15`` and a capture ``15x22x31``, or ``15x31`` where that is clear. A
    position is the moves so far.

    Parameters
    ----------
    draw_after
        The moves by each player, all by kings and without capture, that draw the game.

    Examples
    --------
    >>> game = Checkers()
    >>> game.turn(game.parse_position("11-15 22-18")).actions
    ['15x22']
    """

    draw_after: int = 40

    players: ClassVar[int] = 2
    unit: ClassVar[str] = "wins"
    payoff_range: ClassVar[tuple[int, int]] = (-1, 1)
    traits = TRAITS
    legends = ("You play b, and B is a king.", "You play w, and W is a king.")

    def __post_init__(self) -> None:
        require_whole("draw_after", self.draw_after, 1, 1000)

    def start(self) -> Board:
        return Board("b" * 12 + "." * 8 + "w" * 12, 0)

    def turn(self, state: Board) -> Decision | Terminal:
        if not (moves := _captures(state) or _steps(state)):
            return Terminal(WIN_OR_LOSE[1 - state.player])
        if state.quiet >= 2 * self.draw_after:
            return Terminal((0, 0))
        return Decision(state.player, moves)

    def play(self, state: Board, action: str) -> Board:
        route = squares_visited(action)
        squares = list(state.squares)
        piece, squares[route[0]] = squares[route[0]], "."
        if "x" in action:
            for start, end in pairwise(route):
                (row, column), (end_row, end_column) = _CELLS[start], _CELLS[end]
                squares[_SQUARES[(row + end_row) // 2, (column + end_column) // 2]] = "."
        crowned = _CELLS[route[-1]][0] == _CROWNING_ROW.get(piece)
        squares[route[-1]] = piece.upper() if crowned else piece
        quiet = state.quiet + 1 if piece.isupper() and "-" in action else 0
        return Board("".join(squares), 1 - state.player, quiet)

    def heuristic(self, state: Board) -> Fraction:
        """Give Black's share of the pieces, scaled to (-1, 1). A king counts as one piece."""
        black, white = map(state.squares.lower().count, "bw")
        return Fraction(black - white, black + white)

    @property
    def heuristics(self) -> dict[str, Callable[[Board], Fraction]]:
        return {"material": self.heuristic}

    def parse_move(self, state: Board, text: str) -> str:
        # Books often give only a capture's ends, and older ones write it with a dash.
        written = re.split("[-x\N{EN DASH}\N{MULTIPLICATION SIGN}]", text.strip().lower())
        routes = {move: re.split("[-x]", move) for move in getattr(self.turn(state), "actions", ())}
        fitting = [
            move for move, route in routes.items() if written in (route, route[:1] + route[-1:])
        ]
        return fitting[0] if len(fitting) == 1 else str(legal_move(self, state, text))

    def parse_position(self, text: str) -> Board:
        state: Board = replay(self, written_moves(text, r"\d+(?:[-x]\d+)+"))
        return state

    def state_name(self, state: Board) -> str:
        rows = "/".join(state.squares[first : first + 4] for first in range(0, 32, 4))
        return f"{rows} player {state.player + 1} quiet {state.quiet}"

    def too_large(self, state: Board, *, patient: bool) -> str:
        return "checkers has far too many positions"

    def render(self, state: Board) -> str:
        lines = []
        for row in range(8):
            squares = [_SQUARES.get((row, column)) for column in range(8)]
            pieces = (" " if square is None else state.squares[square] for square in squares)
            numbers = ("  " if square is None else f"{square + 1:>2}" for square in squares)
            lines.append(f"{' '.join(pieces)}     {''.join(numbers)}".rstrip())
        return "\n".join(lines)


def squares_visited(move: str) -> list[int]:
    """List the squares on which a move starts and lands, counted from 0."""
    return [int(number) - 1 for number in move.replace("x", "-").split("-")]


def _own_pieces(state: Board) -> list[tuple[int, str]]:
    return [item for item in enumerate(state.squares) if item[1] in PIECES[state.player]]


def _steps(state: Board) -> list[str]:
    return [
        f"{start + 1}-{end + 1}"
        for start, piece in _own_pieces(state)
        for heading in _HEADINGS[piece]
        if (end := NEIGHBOURS[start][heading]) is not None and state.squares[end] == "."
    ]


def _captures(state: Board) -> list[str]:
    prey = PIECES[1 - state.player]
    return [
        f"{start + 1}{jumps}"
        for start, piece in _own_pieces(state)
        for jumps in _jumps(_without(state.squares, start), start, piece, prey)
    ]


def _jumps(squares: str, start: int, piece: str, prey: str) -> Iterator[str]:
    """Write out each longest way to go on jumping. A man on the far row has no way forward."""
    for heading in _HEADINGS[piece]:
        over = NEIGHBOURS[start][heading]
        if over is None or squares[over] not in prey:
            continue
        end = NEIGHBOURS[over][heading]
        if end is not None and squares[end] == ".":
            for rest in list(_jumps(_without(squares, over), end, piece, prey)) or [""]:
                yield f"x{end + 1}{rest}"


def _without(squares: str, square: int) -> str:
    return f"{squares[:square]}.{squares[square + 1 :]}"
