"""Can't Stop, for one player or several, on boards of any size."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from lpgames.catalog.cant_stop_moves import (
    MARKERS,
    ROLL,
    STOP,
    Dice,
    Markers,
    Position,
    advance,
    count_turn_states,
    legal_moves,
    offers,
    rolls,
    room_to_move,
)
from lpgames.catalog.notation import in_any_order, run_together
from lpgames.catalog.rule_of_28 import RuleOf28
from lpgames.core.parameters import require_whole
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Chance, Decision, Terminal

_EMPTY = "start"
_ENTRY = re.compile(r"(\d{1,9})\s*:\s*(\d{1,9})(?:\s*\+\s*(\d{1,9}))?", re.ASCII)


@dataclass(frozen=True)
class CantStop:
    """Can't Stop: push your luck up the columns with four dice.

    The columns run from 2 to twice `sides`. Roll four dice, split them into two pairs, and move
    a marker one step up the column of each pair's sum. A turn has three markers. Both sums must
    be played when that is legal, and otherwise either legal one. A column at its top, banked or
    reached this turn, cannot be played. A roll with no move is a bust, which loses the turn's
    progress. After any move you may stop and bank.

    Alone, the value is the expected number of turns to finish, the last included. With more
    players it is the chance of winning; a finished column closes for everyone, and markers may
    share a square.

    A position lists column:steps climbed, as in ``7:11,8:4``. A marker's steps this turn follow
    a plus sign, as in ``7:9+2,5:0+1``. A slash separates the players, and a star marks whose
    turn it is, if not the first's: ``7:2/*6:1``.

    Parameters
    ----------
    sides
        The faces of each die.
    length
        The steps in the two outer columns.
    step
        How many more steps each column has than its outer neighbour.
    columns_to_win
        The finished columns that win.
    players
        How many play.

    Examples
    --------
    >>> game = CantStop()
    >>> rolled = game.play(game.parse_position("6:2+1,8:0+1 roll"), (1, 2, 4, 6))
    >>> [str(move) for move in game.turn(rolled).actions]
    ['3', '5+8', '6+7', '10']
    """

    sides: int = 6
    length: int = 3
    step: int = 2
    columns_to_win: int = 3
    players: int = 1

    legends = ("A # is a banked step, and an o is a step of this turn.",)
    move_keys = (in_any_order, run_together)

    def __post_init__(self) -> None:
        require_whole("sides", self.sides, 2, 10)
        require_whole("length", self.length, 1, 50)
        require_whole("step", self.step, 0, 10)
        require_whole("columns_to_win", self.columns_to_win, 1, len(self.columns))
        require_whole("players", self.players, 1, 4)
        if self.players * (self.columns_to_win - 1) >= len(self.columns):
            raise InputError(
                f"Nobody might win: {self.players} players could share out the "
                f"{len(self.columns)} columns with fewer than {self.columns_to_win} each. "
                "Lower columns_to_win or players, or raise sides."
            )

    @property
    def columns(self) -> range:
        return range(2, 2 * self.sides + 1)

    @cached_property
    def heights(self) -> tuple[int, ...]:
        """The steps in each column."""
        inward = (min(column - 2, 2 * self.sides - column) for column in self.columns)
        return tuple(self.length + self.step * distance for distance in inward)

    @property
    def minimizes(self) -> bool:
        return self.players == 1

    @property
    def unit(self) -> str:
        return "turns" if self.players == 1 else "win probability"

    @property
    def policies(self) -> Mapping[str, Callable[[Position], object]]:
        return {"rule-of-28": RuleOf28(self)}

    @property
    def traits(self) -> Traits:
        shared, states = self.players > 1, self.graph_size(self.start())[0]
        return Traits(
            hidden=False, simultaneous=False, cyclic=True, constant_sum=shared, states=states
        )

    def graph_size(self, state: Position) -> tuple[int, int]:
        """Count the states and moves to come, on the low side, from the placements of markers.

        A placement that play reaches has three states or more, and a move for every roll. With
        two sides every move takes two steps, so each player may reach only every other one.
        """
        closings = self.columns_to_win - max(map(self.finished, state.banked))
        placements = sum(count_turn_states(self.rooms(state), closings)) >> self.players - 1
        return placements * (4 if self.sides > 2 else 1), placements * len(rolls(self.sides)) // 2

    def start(self) -> Position:
        return Position(((0,) * len(self.columns),) * self.players)

    def turn(self, state: Position) -> Decision | Chance | Terminal:
        if state.phase == "move":
            return Decision(state.player, state.moves)
        if state.phase == "stop or roll":
            return Decision(state.player, (STOP, ROLL))
        if state.markers or (winner := self.winner(state)) is None:
            return Chance(rolls(self.sides))
        if self.players == 1:
            return Terminal((0,))
        return Terminal(tuple(int(player == winner) for player in range(self.players)))

    def play(self, state: Position, action: Sequence[int] | str) -> Position:
        banked, player, markers, phase, _ = state
        if isinstance(action, str):
            return self.bank(state) if action == STOP else Position(banked, player, markers)
        if phase == "move":
            return Position(banked, player, advance(markers, tuple(action)), "stop or roll")
        moves = legal_moves(Dice(action), *self._constraints(banked, player, markers))
        return Position(banked, player, markers, "move", moves) if moves else self.bust(state)

    def reward(self, state: Position, action: Sequence[int] | str) -> tuple[int, ...]:
        """Alone, a turn costs 1 as it ends."""
        if self.players > 1:
            return (0,) * self.players
        busts = state.phase == "roll" and not self.play(state, action).moves
        return (int(busts or action == STOP),)

    def anchor(self, state: Position) -> Position:
        """Go back to the start of the turn."""
        return Position(state.banked, state.player)

    def bust(self, state: Position) -> Position:
        """End the turn and lose its progress."""
        return Position(state.banked, (state.player + 1) % self.players)

    def bank(self, state: Position) -> Position:
        """End the turn and keep its progress. Others lose theirs in a finished column."""
        banked = [list(climbed) for climbed in state.banked]
        for column, steps in state.markers:
            reached = banked[state.player][column - 2] + steps
            if reached == self.heights[column - 2]:
                for climbed in banked:
                    climbed[column - 2] = 0
            banked[state.player][column - 2] = reached
        return Position(tuple(map(tuple, banked)), (state.player + 1) % self.players)

    def finished(self, climbed: Sequence[int]) -> int:
        """Count one player's finished columns."""
        return sum(steps == height for steps, height in zip(climbed, self.heights, strict=True))

    def winner(self, state: Position) -> int | None:
        """Find who has banked enough columns, if anyone."""
        counts = enumerate(map(self.finished, state.banked))
        return next((player for player, count in counts if count >= self.columns_to_win), None)

    def remaining(self, state: Position) -> tuple[int, ...]:
        """Count the steps above the mover's banked progress. A closed column has none."""
        return _remaining(self.heights, state.banked, state.player)

    def rooms(self, state: Position) -> list[tuple[int, ...]]:
        """Give `remaining` for each player."""
        return [_remaining(self.heights, state.banked, player) for player in range(self.players)]

    def _constraints(
        self, banked: tuple[tuple[int, ...], ...], player: int, markers: Markers
    ) -> tuple[tuple[int, ...], frozenset[int]]:
        return room_to_move(_remaining(self.heights, banked, player), markers)

    def state_name(self, state: Position) -> str:
        parts = []
        for player, climbed in enumerate(state.banked):
            marked = dict(state.markers) if player == state.player else {}
            entries = [
                f"{column}:{steps}" + (f"+{marked[column]}" if column in marked else "")
                for column, steps in zip(self.columns, climbed, strict=True)
                if steps or column in marked
            ]
            parts.append("*" * (0 < player == state.player) + (",".join(entries) or _EMPTY))
        if state.phase == "move":
            return f"{'/'.join(parts)} move {' or '.join(map(str, state.moves))}"
        return "/".join(parts) + (" roll" if state.markers and state.phase == "roll" else "")

    def parse_position(self, text: str) -> Position:
        before, rolled, listed = text.partition(" move ")
        if rolled:
            state = self.parse_position(before)
            for moves, _ in offers(self.remaining(state), state.markers):
                if moves and " or ".join(map(str, moves)) == listed.strip():
                    return state._replace(phase="move", moves=moves)
            raise InputError(f"No roll offers exactly {listed!r} at {before!r}.")
        parts = [part.strip() for part in text.strip().removesuffix(ROLL).split("/")]
        starred = [player for player, part in enumerate(parts) if part.startswith("*")]
        if len(parts) != self.players or len(starred) > 1:
            raise InputError(
                f"Expected the progress of {self.players} player(s), with slashes between them "
                f"and at most one star, found {text!r}."
            )
        mover = starred[0] if starred else 0
        banked, markers = zip(*(self._read(part.lstrip("* ")) for part in parts), strict=True)
        if any(marked for player, marked in enumerate(markers) if player != mover):
            raise InputError("Only the player whose turn it is can have markers out.")
        state = Position(self._without_closed(banked), mover, markers[mover])
        if any(not self.remaining(state)[column - 2] for column, _ in state.markers):
            raise InputError("A marker stands in a column that is closed.")
        winners = sum(self.finished(climbed) >= self.columns_to_win for climbed in banked)
        if winners > (0 if state.markers else 1):
            raise InputError(f"The game was over before the position {text!r}.")
        deciding = state.markers and not text.strip().endswith(ROLL)
        return state._replace(phase="stop or roll") if deciding else state

    def _read(self, part: str) -> tuple[tuple[int, ...], Markers]:
        entries: dict[int, tuple[int, int]] = {}
        for entry in filter(None, map(str.strip, part.removeprefix(_EMPTY).split(","))):
            if not (found := _ENTRY.fullmatch(entry)):
                raise InputError(f"Expected column:steps, such as 7:11 or 7:9+2, found {entry!r}.")
            column, steps, more = (int(number) for number in found.groups("0"))
            if column not in self.columns:
                raise InputError(f"The columns run from 2 to {self.columns[-1]}, found {column}.")
            if column in entries:
                raise InputError(f"Column {column} is listed twice.")
            if steps + more > self.heights[column - 2]:
                raise InputError(
                    f"Column {column} has {self.heights[column - 2]} steps, found {entry!r}."
                )
            entries[column] = steps, more
        markers = tuple((column, more) for column, (_, more) in sorted(entries.items()) if more)
        if len(markers) > MARKERS:
            raise InputError(f"A turn has {MARKERS} markers, found {len(markers)}.")
        return tuple(entries.get(column, (0, 0))[0] for column in self.columns), markers

    def _without_closed(self, banked: Sequence[Sequence[int]]) -> tuple[tuple[int, ...], ...]:
        by_column = []
        for column, height, *climbed in zip(self.columns, self.heights, *banked, strict=True):
            if climbed.count(height) > 1:
                raise InputError(f"Only one player can finish column {column}.")
            by_column.append([0 if steps < height in climbed else steps for steps in climbed])
        return tuple(zip(*by_column, strict=True))

    def report_roll(self, state: Position, roll: Dice) -> tuple[int, str]:
        return state.player, str(roll) if self.play(state, roll).moves else f"{roll}: a bust"

    def render(self, state: Position) -> str:
        """Draw a row a column: # is banked, o is this turn's progress, and a dot is to go."""
        lines = []
        for place, (column, height) in enumerate(zip(self.columns, self.heights, strict=True)):
            tracks = ["#" * climbed[place] for climbed in state.banked]
            tracks[state.player] += "o" * dict(state.markers).get(column, 0)
            cells = (track.ljust(height, ".").ljust(max(self.heights)) for track in tracks)
            lines.append(f"{column:>2} {'  '.join(cells)}".rstrip())
        return "\n".join(lines)


@lru_cache(maxsize=256)
def _remaining(
    heights: tuple[int, ...], banked: tuple[tuple[int, ...], ...], player: int
) -> tuple[int, ...]:
    columns = zip(heights, *banked, strict=True)
    return tuple(0 if top in climbed else top - climbed[player] for top, *climbed in columns)
