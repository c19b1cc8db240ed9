"""Littman's soccer, a zero-sum game of simultaneous moves."""

from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar, NamedTuple

from lpgames.catalog.rolls import read_numbers, read_one
from lpgames.core.parameters import exact_amount
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Chance, Simultaneous, Terminal

ROWS, COLUMNS = 4, 5
GOAL_ROWS = (1, 2)
GOAL_COLUMNS = (-1, COLUMNS)
"""Where each player must carry the ball: just off the left edge, and just off the right."""

STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1), "stand": (0, 0)}

_CHOICES = Simultaneous((tuple(STEPS), tuple(STEPS)))
_FIRST_TO_MOVE = Chance(((1, Fraction(1, 2)), (2, Fraction(1, 2))))

Square = tuple[int, int]


class Pitch(NamedTuple):
    """Each player's row and column, who has the ball, and the moves that wait for their order."""

    squares: tuple[Square, ...]
    ball: int
    moves: tuple[str, ...] = ()


def _goal(scorer: int) -> Pitch:
    return Pitch((), scorer)


def _on_pitch(square: Square) -> bool:
    return 0 <= square[0] < ROWS and 0 <= square[1] < COLUMNS


def _move(pitch: Pitch, player: int, move: str) -> Pitch:
    if not pitch.squares:
        return pitch
    (row, column), (down, right) = pitch.squares[player], STEPS[move]
    target, other = (row + down, column + right), pitch.squares[1 - player]
    if target == other:
        return Pitch(pitch.squares, 1 - player)
    if _on_pitch(target):
        return Pitch((other, target) if player else (target, other), pitch.ball)
    if pitch.ball == player and row in GOAL_ROWS and target[1] == GOAL_COLUMNS[player]:
        return _goal(player)
    return pitch


@dataclass(frozen=True)
class Soccer:
    """Carry the ball past the other player on a grid, both moving at once.

    The grid has 4 rows and 5 columns, counted from 0. Player 1 starts with the ball at (2, 3),
    and player 2 at (1, 1). Both choose a direction or to stand, and the two moves run in random
    order. Moving into the other player fails and leaves the ball with that player. Moving off
    the grid fails too, except that carrying the ball off the left edge (player 1) or the right
    (player 2) in row 1 or 2 scores 1 and ends the game.

    A position gives each player's row and column, then who has the ball: ``2,3/1,1/1``.

    Parameters
    ----------
    discount
        Each step after the first multiplies a goal's worth by this number, which is below 1.

    Examples
    --------
    >>> game = Soccer()
    >>> print(game.render(game.start()))
     #  .  .  .  .  .  #
        .  2  .  .  .
        .  .  .  1* .
     #  .  .  .  .  .  #
    """

    discount: Fraction | float = Fraction(9, 10)

    players: ClassVar[int] = 2
    unit: ClassVar[str] = "goals"

    def __post_init__(self) -> None:
        discount = exact_amount("discount", self.discount)
        if discount >= 1:
            raise InputError(f"discount must be below 1, not {float(discount):g}.")
        object.__setattr__(self, "discount", discount)

    @property
    def traits(self) -> Traits:
        return Traits(hidden=False, simultaneous=True, cyclic=True, constant_sum=True)

    def start(self) -> Pitch:
        return Pitch(((2, 3), (1, 1)), ball=0)

    def turn(self, state: Pitch) -> Simultaneous | Chance | Terminal:
        if not state.squares:
            return Terminal((-1, 1) if state.ball else (1, -1))
        return _FIRST_TO_MOVE if state.moves else _CHOICES

    def play(self, state: Pitch, action: tuple[str, ...] | int) -> Pitch:
        if not isinstance(action, int):
            return Pitch(state.squares, state.ball, tuple(action))
        first, second = action - 1, 2 - action
        halfway = _move(Pitch(state.squares, state.ball), first, state.moves[first])
        return _move(halfway, second, state.moves[second])

    def state_name(self, state: Pitch) -> str:
        squares = "/".join(f"{row},{column}" for row, column in state.squares) or "goal"
        return f"{squares}/{state.ball + 1}" + (f":{','.join(state.moves)}" if state.moves else "")

    def parse_position(self, text: str) -> Pitch:
        position, colon, chosen = text.partition(":")
        *places, holder = position.split("/")
        if places == ["goal"]:
            return _goal(read_one(holder, "the scorer", 1, 2) - 1)
        pairs = [read_numbers(place, "a row and a column, such as 2,3") for place in places]
        if [len(pair) for pair in pairs] != [2, 2]:
            raise InputError(
                f"Expected two squares and who has the ball, as in 2,3/1,1/1; found {text!r}."
            )
        squares = tuple((pair[0], pair[1]) for pair in pairs)
        if squares[0] == squares[1] or not all(map(_on_pitch, squares)):
            raise InputError(
                f"The players need different squares, in rows 0 to {ROWS - 1} and columns 0 to "
                f"{COLUMNS - 1}; found {text!r}."
            )
        moves = tuple(chosen.split(",")) if colon else ()
        if colon and (len(moves) != 2 or not set(moves) <= set(STEPS)):
            raise InputError(f"Expected two moves out of {', '.join(STEPS)}; found {chosen!r}.")
        return Pitch(squares, read_one(holder, "the player with the ball", 1, 2) - 1, moves)

    def render(self, state: Pitch) -> str:
        if not state.squares:
            return f"Player {state.ball + 1} has scored."
        marks = {
            square: f"{player + 1}{'*' if player == state.ball else ''}"
            for player, square in enumerate(state.squares)
        }
        lines = []
        for row in range(ROWS):
            wall = "" if row in GOAL_ROWS else "#"
            cells = [wall, *(marks.get((row, column), ".") for column in range(COLUMNS)), wall]
            lines.append(" " + "".join(cell.ljust(3) for cell in cells).rstrip())
        return "\n".join(lines)
