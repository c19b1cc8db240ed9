"""Backgammon's one-sided bear-off."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from lpgames.catalog.backgammon import (
    HOME,
    MOVE_KEYS,
    ROLLS,
    Points,
    Sides,
    legal_moves,
    roll_name,
)
from lpgames.catalog.rolls import read_numbers
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Chance, Decision, Terminal

CHECKERS = 15


class HomeBoard(NamedTuple):
    """The points of the checkers left, farthest first, and the roll to be played."""

    checkers: Points
    roll: str = ""


@dataclass(frozen=True)
class BearOff:
    """Bear off backgammon checkers in the fewest rolls.

    Up to 15 checkers stand on points 1 to 6, with no opponent. Each die moves one checker, and
    doubles are played four times. A checker leaves by an exact die, or by a larger one if no
    checker stands on a higher point. The game starts with all 15 on point 6, which leads to
    nearly all of the 54,264 positions.

    A position counts the checkers on points 1 to 6: ``0,0,0,3,5,7``.

    Examples
    --------
    >>> game = BearOff()
    >>> game.turn(game.parse_position("0,1,0,0,1,0:6-1")).actions
    ('5/off 2/1', '5/4 4/off')
    """

    players: ClassVar[int] = 1
    minimizes: ClassVar[bool] = True
    unit: ClassVar[str] = "rolls"
    move_keys = MOVE_KEYS
    # Each position counts once before the roll, and once with each of the 21 rolls.
    traits = Traits(hidden=False, simultaneous=False, cyclic=False, states=22 * 50_000)

    def start(self) -> HomeBoard:
        return HomeBoard((HOME,) * CHECKERS)

    def turn(self, state: HomeBoard) -> Decision | Chance | Terminal:
        if state.roll:
            return Decision(0, tuple(legal_moves(Sides(state.checkers), state.roll)))
        return ROLLS if state.checkers else Terminal((0,))

    def play(self, state: HomeBoard, action: str) -> HomeBoard:
        if not state.roll:
            return HomeBoard(state.checkers, action)
        return HomeBoard(legal_moves(Sides(state.checkers), state.roll)[action].own)

    def reward(self, state: HomeBoard, action: str) -> tuple[int]:
        return (1 if state.roll else 0,)

    def state_name(self, state: HomeBoard) -> str:
        counts = ",".join(str(state.checkers.count(point)) for point in range(1, HOME + 1))
        return f"{counts}:{state.roll}" if state.roll else counts

    def parse_position(self, text: str) -> HomeBoard:
        board, colon, roll = text.partition(":")
        what = f"the checkers on points 1 to {HOME}, as in 0,0,0,3,5,7"
        counts = read_numbers(board, what)
        if len(counts) != HOME:
            raise InputError(f"Expected {what}; found {text!r}.")
        if sum(counts) > CHECKERS:
            raise InputError(f"A side has {CHECKERS} checkers, but {text!r} has {sum(counts)}.")
        checkers = tuple(point for point in range(HOME, 0, -1) for _ in range(counts[point - 1]))
        return HomeBoard(checkers, roll_name(roll) if colon and checkers else "")

    def parse_roll(self, text: str) -> str:
        return roll_name(text)

    def report_roll(self, state: HomeBoard, roll: str) -> tuple[int, str]:
        return 0, roll

    def render(self, state: HomeBoard) -> str:
        lines = [
            f"{point} | {'o' * state.checkers.count(point)}".rstrip()
            for point in range(HOME, 0, -1)
        ]
        return "\n".join([*lines, f"The roll is {state.roll}."] if state.roll else lines)
