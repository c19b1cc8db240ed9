"""Othello."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import ClassVar, NamedTuple

from lpgames.catalog.boards import (
    TRAITS,
    SearchedBoard,
    draw_grid,
    in_payoff_units,
    legal_move,
    replay,
    square_names,
    written_moves,
)
from lpgames.core.parameters import require_choice, require_whole
from lpgames.errors import flag
from lpgames.game import Decision, Terminal

PASS = "pass"
DISCS = "XO"
MOST_EMPTY_SQUARES = 20

_FEW_EMPTY_SQUARES = 12


class Board(NamedTuple):
    """The squares in reading order, each ``X``, ``O`` or ``.``, and the player to move."""

    squares: str
    player: int


@dataclass(frozen=True)
class Othello(SearchedBoard):
    """Outflank your opponent's discs to turn them over.

    Player 1 is Black, drawn as X, and moves first. A move places a disc so that it encloses at
    least one straight run of the other colour, and turns over every such run. A player with no
    move must pass, which is a ply. When neither can move, the payoff is the difference of the
    discs; empty squares count for nobody.

    Squares run from a1 at the top left. A position is the moves so far, such as ``f5 d6 c3`` or
    ``f5d6c3``; a forced ``pass`` before a later move may be left out.

    Parameters
    ----------
    size
        The squares on a side: 4, 6 or 8.
    corner_weight, edge_weight
        What the heuristic ``corners-edges`` adds for a corner, and for any other edge square.

    Examples
    --------
    >>> game = Othello()
    >>> game.turn(game.parse_position("f5")).actions
    ('f4', 'd6', 'f6')
    """

    size: int = 8
    corner_weight: int = 20
    edge_weight: int = 3

    players: ClassVar[int] = 2
    unit: ClassVar[str] = "discs"
    traits = TRAITS
    legends = ("You play X.", "You play O.")

    def __post_init__(self) -> None:
        require_whole("size", self.size, 4, 8)
        require_choice("size", self.size, 4, 6, 8)
        require_whole("corner_weight", self.corner_weight, -1000, 1000)
        require_whole("edge_weight", self.edge_weight, -1000, 1000)

    @property
    def payoff_range(self) -> tuple[int, int]:
        return -(self.size**2), self.size**2

    def start(self) -> Board:
        margin = "." * (self.size // 2 - 1)
        outer_rows = margin * self.size
        return Board(f"{outer_rows}{margin}OX{margin}{margin}XO{margin}{outer_rows}", 0)

    def turn(self, state: Board) -> Decision | Terminal:
        if moves := self._moves(state.squares, state.player):
            return Decision(state.player, moves)
        if self._moves(state.squares, 1 - state.player):
            return Decision(state.player, (PASS,))
        lead = self.heuristic(state)
        return Terminal((lead, -lead))

    def play(self, state: Board, action: str) -> Board:
        squares = list(state.squares)
        if action != PASS:
            for square in (*self._flips(state.squares, state.player, action), self._place(action)):
                squares[square] = DISCS[state.player]
        return Board("".join(squares), 1 - state.player)

    def _place(self, name: str) -> int:
        return (int(name[1]) - 1) * self.size + ord(name[0]) - ord("a")

    def _moves(self, squares: str, player: int) -> tuple[str, ...]:
        named = zip(_rays(self.size), squares, strict=True)
        return tuple(
            name for name, disc in named if disc == "." and self._flips(squares, player, name)
        )

    def _flips(self, squares: str, player: int, name: str) -> list[int]:
        own, other = DISCS[player], DISCS[1 - player]
        flips: list[int] = []
        for ray in _rays(self.size)[name]:
            for length, square in enumerate(ray):
                if squares[square] != other:
                    if length and squares[square] == own:
                        flips += ray[:length]
                    break
        return flips

    @in_payoff_units
    def heuristic(self, state: Board) -> int:
        """Give the difference of the discs."""
        return _lead(state.squares)

    def corners_edges(self, state: Board) -> int:
        """Add weighted corners and edges to the difference of the discs."""
        squares, size = state.squares, self.size
        top, bottom = squares[:size], squares[-size:]
        left, right = squares[::size], squares[size - 1 :: size]
        corners = _lead(top[0] + top[-1] + bottom[0] + bottom[-1])
        edges = sum(_lead(edge[1:-1]) for edge in (top, bottom, left, right))
        return _lead(squares) + self.corner_weight * corners + self.edge_weight * edges

    @property
    def heuristics(self) -> dict[str, Callable[[Board], int]]:
        return {"disc-difference": self.heuristic, "corners-edges": self.corners_edges}

    def parse_move(self, state: Board, text: str) -> str:
        return str(legal_move(self, state, text))

    def parse_position(self, text: str) -> Board:
        state: Board = replay(self, written_moves(text, rf"{PASS}|[a-z]\d+"), unwritten=PASS)
        return state

    def state_name(self, state: Board) -> str:
        rows = (state.squares[row * self.size :][: self.size] for row in range(self.size))
        return f"{'/'.join(rows)} player {state.player + 1}"

    def too_large(self, state: Board, *, patient: bool) -> str | None:
        if patient or (empty := state.squares.count(".")) <= MOST_EMPTY_SQUARES:
            return None
        limit = f"without {flag('confirmed')} the limit is {MOST_EMPTY_SQUARES}"
        return f"{empty} squares are empty, and {limit}"

    def is_small(self, state: Board) -> bool:
        return state.squares.count(".") <= _FEW_EMPTY_SQUARES

    def named_state(self, name: str) -> Board | None:
        rows = "/".join(["[XO.]" * self.size] * self.size)
        found = re.fullmatch(f"({rows}) player ([12])", name)
        return Board(found[1].replace("/", ""), int(found[2]) - 1) if found else None

    def render(self, state: Board) -> str:
        score = ", ".join(f"{disc} {state.squares.count(disc)}" for disc in DISCS)
        return f"{draw_grid(state.squares, self.size)}\n{score}"


def _lead(squares: str) -> int:
    return squares.count("X") - squares.count("O")


@cache
def _rays(size: int) -> dict[str, list[list[int]]]:
    """For each square by name, the runs outward that are long enough to enclose a disc."""
    rays = {}
    for square, name in enumerate(square_names(size)):
        row, column = divmod(square, size)
        runs = (
            [
                (row + down * step) * size + column + right * step
                for step in range(1, size)
                if 0 <= row + down * step < size and 0 <= column + right * step < size
            ]
            for down, right in product((-1, 0, 1), repeat=2)
            if down or right
        )
        rays[name] = [run for run in runs if len(run) > 1]
    return rays
