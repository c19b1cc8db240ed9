"""The rule of 28, a way to play Can't Stop that fits in one's head."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from lpgames.catalog.cant_stop_moves import MARKERS, ROLL, STOP, Move, Position
from lpgames.core.parameters import require_choice, require_whole
from lpgames.errors import InputError

_LARGEST_WEIGHT = 1_000_000


class Board(Protocol):
    """What the rule reads of a `CantStop`, which imports this module to offer the rule."""

    @property
    def sides(self) -> int: ...
    @property
    def columns_to_win(self) -> int: ...
    def bank(self, state: Position) -> Position: ...
    def winner(self, state: Position) -> int | None: ...


@dataclass(frozen=True)
class RuleOf28:
    """Score the moves, and stop once the turn's progress scores enough.

    Take the move with the most move weight, less `marker` for each new marker. Roll on until
    `markers_out` markers are out. Then add up each marked column's progress weight times one more
    than its steps this turn, adjust for the kind of columns, and stop at `threshold`. Always stop
    on a win.

    Parameters
    ----------
    progress_weights, move_weights
        From the outer column to the middle. With six sides the defaults are 6 to 1, and 1 to 6.
    odds, evens, highs, lows
        Added if all the marked columns are odd, are even, are at least the middle one, and are
        at most the middle one.
    ties
        Between moves with the same score: ``random``, or the one with the ``lowest`` columns.

    Examples
    --------
    >>> from lpgames.catalog import CantStop
    >>> game = CantStop()
    >>> rule = RuleOf28(game)
    >>> rule(game.parse_position("2:0+1,4:0+1,7:0+1")), rule(game.parse_position("6:0+5,7:0+5"))
    ('roll', 'roll')
    >>> rule(game.parse_position("2:0+1,4:0+1,7:0+3"))
    'stop'
    """

    game: Board
    progress_weights: tuple[int, ...] = ()
    move_weights: tuple[int, ...] = ()
    marker: int = 6
    odds: int = 2
    evens: int = -2
    highs: int = 4
    lows: int = 4
    threshold: int = 28
    markers_out: int = MARKERS
    ties: str = "random"

    def __post_init__(self) -> None:
        require_choice("ties", self.ties, "random", "lowest")
        require_whole("markers_out", self.markers_out, 1, MARKERS)
        for name in ("marker", "odds", "evens", "highs", "lows", "threshold"):
            require_whole(name, getattr(self, name), -_LARGEST_WEIGHT, _LARGEST_WEIGHT)
        for name in ("progress_weights", "move_weights"):
            weights = getattr(self, name)
            if not isinstance(weights, tuple | list) or len(weights) not in (0, self.game.sides):
                raise InputError(
                    f"{name} needs {self.game.sides} numbers, from the outer column to the middle."
                )
            for weight in weights:
                require_whole(f"Each of {name}", weight, -_LARGEST_WEIGHT, _LARGEST_WEIGHT)

    @cached_property
    def progress_by_column(self) -> tuple[int, ...]:
        half = self.progress_weights or range(self.game.sides, 0, -1)
        return (*half, *half[-2::-1])

    @cached_property
    def move_by_column(self) -> tuple[int, ...]:
        half = self.move_weights or range(1, self.game.sides + 1)
        return (*half, *half[-2::-1])

    def __call__(self, state: Position) -> Move | str | dict[Move, float]:
        marked = {column for column, _ in state.markers}
        if state.phase == "move":
            scores = {move: self._move_score(move, marked) for move in state.moves}
            best = [move for move in state.moves if scores[move] == max(scores.values())]
            mixed = len(best) > 1 and self.ties == "random"
            return dict.fromkeys(best, 1 / len(best)) if mixed else best[0]
        if self.game.winner(self.game.bank(state)) is not None:
            return STOP
        if len(marked) < self.markers_out:
            return ROLL
        progress = sum((steps + 1) * self.progress_by_column[c - 2] for c, steps in state.markers)
        return STOP if progress + self._difficulty(marked) >= self.threshold else ROLL

    def _move_score(self, move: Move, marked: set[int]) -> int:
        weight = sum(self.move_by_column[column - 2] for column in move)
        return weight - self.marker * len(set(move) - marked)

    def _difficulty(self, marked: set[int]) -> int:
        middle = self.game.sides + 1
        return (
            self.odds * all(column % 2 == 1 for column in marked)
            + self.evens * all(column % 2 == 0 for column in marked)
            + self.highs * (min(marked) >= middle)
            + self.lows * (max(marked) <= middle)
        )
