"""Can't Stop for several players: every board that can follow a position, solved last to first.

Each player maximises their own chance of winning.
"""

import math
from collections.abc import Callable
from itertools import accumulate, product

import numpy as np

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import Markers, Position, count_turn_states, rolls
from lpgames.core.arrays import Floats, Ints
from lpgames.core.progress import log, task
from lpgames.errors import TooLargeError, flag
from lpgames.families.cant_stop.solve.layout import Layout, marker_placements
from lpgames.families.cant_stop.solve.plan import turn_states
from lpgames.families.cant_stop.solve.solitaire import duration
from lpgames.families.cant_stop.solve.turn_graph import TurnGraph, placements, turn_graph
from lpgames.families.cant_stop.solve.turns import Tracks, solve_boards, sweep_turn

MOST_ANCHORS = 6_000_000
MOST_SECONDS = 900

_BOARDS_BETWEEN_REPORTS = 4096
_WORTH_ANNOUNCING_SECONDS = 5
# Core-seconds for each roll of each state, the check included.
_PER_SOLVED_ROLL = 5e-8
_PER_LISTED_ROLL = 3e-6


def race_size(game: CantStop, start: Position) -> tuple[int, float]:
    """Count the anchors that can follow `start`, finished or not, and their turns' states."""
    rooms = game.rooms(start)
    counts = map(math.prod, zip(*rooms, strict=True))
    boards = math.prod(count + game.players for count in counts if count)
    return game.players * boards, sum(count_turn_states(rooms, len(game.columns) + 1))


def _most_room(game: CantStop, start: Position) -> tuple[int, ...]:
    return tuple(map(max, zip(*game.rooms(start), strict=True)))


def race_seconds(game: CantStop, start: Position) -> float:
    """Estimate the time to solve and check from `start`."""
    most = _most_room(game, start)
    listed = sum(turn_states(Layout(most, len(most))))
    per_roll = race_size(game, start)[1] * _PER_SOLVED_ROLL + listed * _PER_LISTED_ROLL
    return per_roll * len(rolls(game.sides))


class Race:
    """Each player's chance of winning, at every anchor that can follow `start`.

    >>> game = CantStop(sides=2, length=1, columns_to_win=2, players=2)
    >>> float(Race(game, game.start()).at(game.start()).sum().round(12))
    1.0
    """

    def __init__(self, game: CantStop, start: Position, *, newton: bool = True) -> None:
        self.game, self.start = game, start
        _admit(game, start)
        self._most = _most_room(game, start)
        self._first = np.array(start.banked)
        self._lefts = np.array(game.rooms(start))
        racing = self._lefts.prod(axis=0)
        self._sizes = np.where(racing, racing + game.players, 1)
        self._strides = np.cumprod([1, *self._sizes[:-1]])
        turns = list(product(*(range(steps + 1) for steps in self._most)))
        firsts = np.array([0, *accumulate(1 + marker_placements(turn) for turn in turns)])
        graph, tracks = turn_graph(*turns), self._tracks()
        self.values = np.zeros((self._sizes.prod(), game.players, game.players))
        with task("Solving", total=len(self.values)) as advance:
            for end in range(len(self.values), 0, -_BOARDS_BETWEEN_REPORTS):
                span = max(end - _BOARDS_BETWEEN_REPORTS, 0), end
                solve_boards(graph, firsts, tracks, game.columns_to_win, self.values, span, newton)
                advance(end - span[0])

    def _codes(self, climbed: Ints, column: int) -> Ints:
        """Number the ways that a column looks, given a row of each player's steps for each."""
        codes = np.zeros(len(climbed), np.int64)
        if self._sizes[column] == 1:
            return codes
        for player, steps in enumerate(climbed.T):
            codes = codes * self._lefts[player, column] + steps - self._first[player, column]
        for player, steps in enumerate(climbed.T):
            codes[steps == self.game.heights[column]] = self._sizes[column] - 1 - player
        return codes

    def _tracks(self) -> Tracks:
        players, shape = self.game.players, (len(self._sizes), self._sizes.max())
        owners, shapes = np.full(shape, -1), np.zeros((*shape, players), np.int64)
        jumps = np.zeros((*shape, players, max(self._most) + 1), np.int64)
        for column, height in enumerate(self.game.heights):
            first = self._first[:, column]
            if height in first:
                owners[column, 0] = first.argmax()
                continue
            finished = height * np.eye(players, dtype=int)
            owners[column, self._codes(finished, column)] = range(players)
            racing = np.array(list(product(*(range(steps, height) for steps in first))))
            codes = self._codes(racing, column)
            later_turns = math.prod(steps + 1 for steps in self._most[column + 1 :])
            shapes[column, codes] = (height - racing) * later_turns
            for player, steps in product(range(players), range(1, jumps.shape[-1])):
                moved = np.minimum(racing + steps * (np.arange(players) == player), height)
                jumps[column, codes, player, steps] = self._codes(moved, column) - codes
            jumps[column] *= self._strides[column]
        return Tracks(self._sizes, self._strides, owners, jumps, shapes)

    def lookup(self, boards: Ints, mover: int) -> Floats:
        """Give a row of chances for each board of steps climbed, by player and column."""
        indices = sum(
            self._codes(boards[:, :, c], c) * step for c, step in enumerate(self._strides)
        )
        return np.asarray(self.values[indices, mover])

    def at(self, anchor: Position) -> Floats:
        """Give the chances at one anchor."""
        return np.asarray(self.lookup(np.array([anchor.banked]), anchor.player)[0])

    def stops(self, anchor: Position, graph: TurnGraph) -> Floats:
        """Give the chances after stopping in each state of a turn. The first is a bust."""
        boards = np.array([anchor.banked] * len(graph.steps))
        for columns, steps in zip(graph.columns.T, graph.steps.T, strict=True):
            boards[np.arange(len(boards)), anchor.player, columns] += steps
        return self.lookup(boards, (anchor.player + 1) % self.game.players)

    def turn(self, anchor: Position) -> Callable[[Markers], Floats]:
        """Give the chances wherever the mover may stop or roll in the turn from `anchor`."""
        remaining = self.game.remaining(anchor)
        graph = turn_graph(remaining)
        worth = np.zeros((len(graph.steps), self.game.players + 1))
        sweep_turn(graph, 0, self.stops(anchor, graph), anchor.player, worth, worth[0].copy())
        return dict(zip(placements(remaining), worth[:, :-1], strict=True)).__getitem__


def _admit(game: CantStop, start: Position) -> None:
    anchors, seconds = race_size(game, start)[0], race_seconds(game, start)
    if anchors > MOST_ANCHORS or seconds > MOST_SECONDS:
        raise TooLargeError(
            f"With {game.players} players this has {anchors:.3g} anchors and would take about "
            f"{duration(seconds)}. The limits are {MOST_ANCHORS:,} anchors and "
            f"{duration(MOST_SECONDS)}. Try a smaller board, or an endgame with {flag('position')}."
        )
    if seconds > _WORTH_ANNOUNCING_SECONDS:
        log.info(
            f"{anchors:,} anchors. Memory: {anchors * game.players * 8 / 1e6:,.0f} MB for the "
            f"table. Estimated time: {duration(seconds)}."
        )
