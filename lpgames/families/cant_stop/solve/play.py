"""The best play, and the value of any state, from a table of anchors.

The kernels are imported only to solve, since advice first counts the states and may need none.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import (
    ROLL,
    STOP,
    Markers,
    Move,
    Position,
    count_turn_states,
    offers,
    rolls,
)
from lpgames.core.arrays import Floats, Ints
from lpgames.errors import InputError
from lpgames.families.cant_stop.model import TIE
from lpgames.families.cant_stop.solve.layout import Layout

if TYPE_CHECKING:
    from lpgames.families.cant_stop.solve.rivals import Race
    from lpgames.families.cant_stop.solve.solitaire import Resources
    from lpgames.families.cant_stop.solve.table import Table
    from lpgames.families.cant_stop.solve.turn_graph import TurnGraph

MOST_LISTED_STATES = 20_000
"""Up to so many states, a strategy lists every decision, and the general solvers apply."""

_TURNS_KEPT = 256


def state_count(game: CantStop, start: Position) -> float:
    """Count the placements of markers, none included, at all anchors that can follow `start`."""
    rooms, alone = game.rooms(start), game.players == 1
    closings = game.columns_to_win - rooms[0].count(0) if alone else len(game.columns) + 1
    return sum(count_turn_states(rooms, closings))


def roll_count(game: CantStop, start: Position) -> float:
    """Count each roll at each state. The methods that use the readable rules pay for them all."""
    return state_count(game, start) * len(rolls(game.sides))


def is_listed(game: CantStop, start: Position) -> bool:
    """Tell whether the game from `start` is small enough to list state by state."""
    return state_count(game, start) <= MOST_LISTED_STATES


@dataclass(frozen=True)
class Solo:
    """A one-player table, with the same methods as a `Race`."""

    game: CantStop
    start: Position
    table: "Table"

    def lookup(self, boards: Ints, mover: int) -> Floats:
        return self.table.values(np.array(self.game.heights) - boards[:, 0])[:, None]

    def at(self, anchor: Position) -> Floats:
        return np.array([self.table.value(self.game.remaining(anchor))])

    def stops(self, anchor: Position, graph: "TurnGraph") -> Floats:
        from lpgames.families.cant_stop.solve.one_by_one import after_stopping

        return 1 + self.table.values(after_stopping(self.game.remaining(anchor), graph))[:, None]

    def turn(self, anchor: Position) -> Callable[[Markers], Floats]:
        gains, bust = self.table.turn(self.game.remaining(anchor)), 1 + self.at(anchor)
        return lambda markers: bust - gains.gain(markers)


class BestPlay:
    """Values and best actions at every state that can follow a solved position.

    Values are arrays with an entry a player. Alone, they count the turn in progress.
    """

    def __init__(self, anchors: "Solo | Race") -> None:
        self.anchors, self.game, self.start = anchors, anchors.game, anchors.start
        self._turn = lru_cache(_TURNS_KEPT)(anchors.turn)
        self._sign, self._cost = (-1, 1) if self.game.minimizes else (1, 0)

    def covers(self, state: Position) -> bool:
        """Tell whether nobody has less at `state` than at the start, in a column still open."""
        for column, height in enumerate(self.game.heights):
            then, now = ([climbed[column] for climbed in s.banked] for s in (self.start, state))
            kept = all(before <= after for before, after in zip(then, now, strict=True))
            if not kept and (height in then or height not in now):
                return False
        return True

    def value(self, state: Position) -> Floats:
        """Give the value of a state."""
        if state.phase == "stop or roll":
            return self._turn(self.game.anchor(state))(state.markers)
        if state.phase == "move":
            return self.value(self.game.play(state, self.best(state)))
        if not state.markers:
            return self.anchors.at(state)
        total = np.zeros(self.game.players)
        for moves, chance in offers(self.game.remaining(state), state.markers):
            rolled = state._replace(phase="move", moves=moves)
            total += chance * (self.value(rolled) if moves else self._ended(self.game.bust(state)))
        return total

    def _ended(self, anchor: Position) -> Floats:
        return self._cost + self.anchors.at(anchor)

    def action_values(self, state: Position) -> dict[Move | str, float]:
        """Give the mover's value after each action, in the rules' order."""
        after: dict[Move | str, Floats] = {
            action: self.value(self.game.play(state, action)) for action in state.moves or [ROLL]
        }
        if not state.moves:
            after = {STOP: self._ended(self.game.bank(state)), **after}
        return {action: float(values[state.player]) for action, values in after.items()}

    def best(self, state: Position) -> Move | str:
        """Give the best action. Of equals it takes the first, so it stops rather than rolls."""
        if not state.moves:
            gain = self.value(state) - self._ended(self.game.bank(state))
            # Where stopping is best the gain is 0, but for the rounding of the anchor's value.
            noise = 8 * math.ulp(self._ended(self.game.anchor(state))[0]) if self._cost else TIE / 2
            return ROLL if self._sign * gain[state.player] > noise else STOP
        values = self.action_values(state)
        best = state.moves[0]
        for move in state.moves:
            if self._sign * (values[move] - values[best]) > TIE:
                best = move
        return best

    def listed_anchors(self) -> Iterator[Position]:
        """List every unfinished anchor."""
        game, tracks = self.game, []
        for top, *climbed in zip(game.heights, *self.start.banked, strict=True):
            closed = (
                [climbed] if top in climbed else (top * np.eye(game.players, dtype=int)).tolist()
            )
            tracks.append([*product(*(range(steps, top) for steps in climbed)), *closed])

        def extend(columns: list[Any], finished: list[int]) -> Iterator[Position]:
            if len(columns) == len(tracks):
                board = tuple(zip(*columns, strict=True))
                yield from (Position(board, player) for player in range(game.players))
                return
            top = game.heights[len(columns)]
            for column in tracks[len(columns)]:
                counts = [n + (steps == top) for n, steps in zip(finished, column, strict=True)]
                if max(counts) < game.columns_to_win:
                    yield from extend([*columns, column], counts)

        return extend([], [0] * game.players)

    @cached_property
    def decisions(self) -> list[Position]:
        """Every decision of a small game. In a large one, those that the first turn reaches."""
        return self._every_decision() if is_listed(self.game, self.start) else self._first_turn()

    def _first_turn(self) -> list[Position]:
        remaining, reached = self.game.remaining(self.start), []
        by_steps: list[dict[Position, None]] = [{} for _ in range(sum(remaining) + 1)]

        def visit(state: Position) -> None:
            if state.phase == "roll":
                for moves, _ in offers(remaining, state.markers):
                    if moves:
                        visit(state._replace(phase="move", moves=moves))
                return
            reached.append(state)
            after = self.game.play(state, best := self.best(state))
            if state.moves:
                by_steps[sum(steps for _, steps in after.markers)][after] = None
            elif best == ROLL:
                visit(after)

        visit(self.start)
        for level in by_steps:
            for state in level:
                visit(state)
        return reached

    def _every_decision(self) -> list[Position]:
        game, states, seen = self.game, [self.start], {self.start}
        for state in states:
            if state.phase != "roll":
                following = [game.play(state, action) for action in state.moves or (STOP, ROLL)]
            elif game.winner(state) is None:
                following = [
                    state._replace(phase="move", moves=moves) if moves else game.bust(state)
                    for moves, _ in offers(game.remaining(state), state.markers)
                ]
            else:
                continue
            states += [new for new in following if new not in seen]
            seen.update(following)
        return [state for state in states if state.phase != "roll"]

    def state(self, key: object) -> Position:
        """Take a state, or its name. Raise `KeyError` if it cannot follow the start."""
        try:
            state = self.game.parse_position(key) if isinstance(key, str) else key
        except InputError:
            raise KeyError(key) from None
        if not isinstance(state, Position) or not self.covers(state):
            raise KeyError(key)
        return state


def solve_anchors(
    game: CantStop,
    start: Position,
    method: str,
    tolerance: float,
    resources: "Resources",
    solver: str | None = None,
) -> BestPlay:
    """Solve all that can follow `start`, unchecked."""
    from lpgames.families.cant_stop.solve.one_by_one import (
        anchor_solver,
        solve_one_by_one,
        too_many_rolls,
    )
    from lpgames.families.cant_stop.solve.plan import Plan, make_plan
    from lpgames.families.cant_stop.solve.rivals import Race
    from lpgames.families.cant_stop.solve.solitaire import solve_table
    from lpgames.families.cant_stop.solve.table import Table

    if game.players > 1:
        return BestPlay(Race(game, start, newton=method == "newton"))
    top = game.remaining(start)
    if method == "newton":
        return BestPlay(Solo(game, start, solve_table(game, top, tolerance, resources)))
    if error := too_many_rolls(roll_count(game, start)):
        raise error
    layout = Layout(top, game.columns_to_win)
    plan = Plan(layout, make_plan(game, layout, tolerance).residual, "float64")
    [values] = solve_one_by_one(layout, anchor_solver(method, solver))
    return BestPlay(Solo(game, start, Table.holding(plan, values)))


@dataclass(frozen=True, eq=False)
class BestStrategy(Mapping[Any, Mapping[Any, int]]):
    """One player's best play. It answers at any decision, but lists only `BestPlay.decisions`."""

    play: BestPlay
    player: int

    def __getitem__(self, key: object) -> dict[Move | str, int]:
        state = self.play.state(key)
        if state.phase == "roll" or state.player != self.player:
            raise KeyError(key)
        return {self.play.best(state): 1}

    def __iter__(self) -> Iterator[Position]:
        return (state for state in self.play.decisions if state.player == self.player)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@dataclass(frozen=True, eq=False)
class AnchorValues(Mapping[Any, float]):
    """The first player's value. It answers at any state, and lists the unfinished anchors."""

    play: BestPlay
    count: int

    def __getitem__(self, key: object) -> float:
        return float(self.play.value(self.play.state(key))[0])

    def __iter__(self) -> Iterator[Position]:
        return self.play.listed_anchors()

    def __len__(self) -> int:
        return self.count
