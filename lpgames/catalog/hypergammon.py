"""Hypergammon: backgammon with one or two checkers a side."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from lpgames.catalog.backgammon import (
    BAR,
    MOVE_KEYS,
    ROLLS,
    Points,
    Sides,
    legal_moves,
    point_name,
    roll_name,
)
from lpgames.catalog.rolls import read_one
from lpgames.core.parameters import require_whole
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Chance, Decision, Terminal


class Race(NamedTuple):
    """The checkers of the mover and of the other, who the mover is, and the roll to be played."""

    sides: Sides
    player: int = 0
    roll: str = ""

    @property
    def by_player(self) -> tuple[Points, ...]:
        return self.sides[::-1] if self.player else self.sides


@dataclass(frozen=True)
class Hypergammon:
    """Backgammon with one or two checkers a side, played for the win alone.

    Each side starts on its own 24 point, with a second checker on its 23. Player 1 rolls first,
    and may open with doubles. The moves are backgammon's: a lone checker can be hit to the bar
    and must enter before its side moves again, two checkers block a point, and bearing off
    starts once a side is all home. The first side off wins. There is no cube and no gammon.

    A position gives each side's points, counted from its own home, then who rolls:
    ``bar,13/6,off/2``.

    Parameters
    ----------
    checkers
        1 or 2 a side.

    Examples
    --------
    >>> game = Hypergammon()
    >>> game.state_name(game.play(game.parse_position("8/19:2-1"), "8/6* 6/5"))
    '5/bar/2'
    """

    checkers: int = 1

    players: ClassVar[int] = 2
    unit: ClassVar[str] = "win probability"
    legends = ("You play X.", "You play O. Your point n is the board's 25 - n.")
    move_keys = MOVE_KEYS

    def __post_init__(self) -> None:
        require_whole("checkers", self.checkers, 1, 2)

    @property
    def traits(self) -> Traits:
        return Traits(hidden=False, simultaneous=False, cyclic=True, constant_sum=True)

    def start(self) -> Race:
        side = (24, 23)[: self.checkers]
        return Race(Sides(side, side))

    def turn(self, state: Race) -> Decision | Chance | Terminal:
        if state.roll:
            return Decision(state.player, tuple(legal_moves(state.sides, state.roll)))
        if all(state.sides):
            return ROLLS
        return Terminal([int(not checkers) for checkers in state.by_player])

    def play(self, state: Race, action: str) -> Race:
        if not state.roll:
            return Race(state.sides, state.player, action)
        moved, other = legal_moves(state.sides, state.roll)[action]
        return Race(Sides(other, moved), 1 - state.player)

    def state_name(self, state: Race) -> str:
        sides = (",".join(map(point_name, side)) or "off" for side in state.by_player)
        return f"{'/'.join(sides)}/{state.player + 1}" + (f":{state.roll}" if state.roll else "")

    def parse_position(self, text: str) -> Race:
        position, colon, roll = text.partition(":")
        parts = position.split("/")
        if len(parts) not in (2, 3):
            raise InputError(
                "Expected each side's points and then who rolls, as in "
                f"{self.state_name(self.start())}; found {text!r}."
            )
        first, second = self._read_side(parts[0]), self._read_side(parts[1])
        if not first and not second:
            raise InputError(f"Only one side can have borne off, unlike in {text!r}.")
        if shared := [point for point in first if BAR - point in second]:
            raise InputError(
                f"Both sides stand on one point in {text!r}: player 1's {shared[0]} is "
                f"player 2's {BAR - shared[0]}."
            )
        player = read_one(parts[2], "the player who rolls", 1, 2) - 1 if parts[2:] else 0
        sides = Sides(second, first) if player else Sides(first, second)
        return Race(sides, player, roll_name(roll) if colon and all(sides) else "")

    def _read_side(self, text: str) -> Points:
        words = text.lower().replace(",", " ").split()
        if not 1 <= len(words) <= self.checkers:
            raise InputError(f"A side lists {len(words)} checkers, but checkers={self.checkers}.")
        points = (
            BAR if word == "bar" else read_one(word, "bar, off or a point", 1, 24)
            for word in words
            if word != "off"
        )
        return tuple(sorted(points, reverse=True))

    def parse_roll(self, text: str) -> str:
        return roll_name(text)

    def report_roll(self, state: Race, roll: str) -> tuple[int, str]:
        return state.player, roll

    def render(self, state: Race) -> str:
        first, second = state.by_player
        points = range(24, 0, -1)
        cells = ("X" * first.count(p) + "O" * second.count(BAR - p) or "." for p in points)
        lines = ["".join(f"{point:3}" for point in points), "".join(f"{c:>3}" for c in cells)]
        for label, side in (("Player 1 (X, moves right)", first), ("Player 2 (O, left)", second)):
            lines.append(f"{label}: {side.count(BAR)} on the bar, {self.checkers - len(side)} off")
        return "\n".join([*lines, f"The roll is {state.roll}."] if state.roll else lines)
