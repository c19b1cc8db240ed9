"""The policies `fitted` and `solitaire`: each turn is solved against a shipped network."""

from functools import lru_cache

import numpy as np

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import ROLL, STOP, Move, Position, advance
from lpgames.core.arrays import Ints
from lpgames.errors import UnsupportedError
from lpgames.families.cant_stop.solve.fitted.network import OFFICIAL, shipped
from lpgames.families.cant_stop.solve.fitted.slots import lay_out
from lpgames.families.cant_stop.solve.fitted.stops import stop_costs
from lpgames.families.cant_stop.solve.fitted.turn import Turn, settle

NOT_FITTED_TO_MORE = (
    "Nothing was fitted to three or four players: `fitted` plays a duel with the leading rival."
)

_BOARDS_KEPT = 32  # More than a game has, so that the next game finds its opening.


def is_fitted(game: CantStop) -> bool:
    """Tell whether the board is the official one, or is that with some steps already climbed."""
    rules = (game.sides, game.columns_to_win) == (OFFICIAL.sides, OFFICIAL.columns_to_win)
    return rules and all(np.less_equal(game.heights, OFFICIAL.heights))


class FittedPolicy:
    """Plays for the fewest turns if it is `alone`, and otherwise to beat the leading rival.

    Unless it is `compiled`, it starts sooner and then plays more slowly, with the same values.

    >>> game = CantStop()
    >>> FittedPolicy(game)(game.parse_position("2:0+2,3:0+1,12:0+1"))
    'stop'
    """

    def __init__(self, game: CantStop, *, alone: bool = False, compiled: bool = True) -> None:
        self.game, self.alone = game, alone or game.players == 1
        self._applies, self._compiled = is_fitted(game), compiled

    def __call__(self, state: Position) -> Move | str:
        costs = self.costs(state)
        return min(costs, key=costs.__getitem__)

    def turn(self, state: Position) -> Turn:
        """Solve the turn in which a state lies."""
        if not self._applies:
            raise UnsupportedError(
                "The fitted policies know only six-sided dice, three columns to win, and columns "
                "no longer than the official ones. Use optimal or rule-of-28 on this board."
            )
        rival = None if self.alone else _leader(self.game, state)
        players = (state.player,) if rival is None else tuple(sorted((state.player, rival)))
        turns = _solved(self.game, state.banked, players, self._compiled)
        return turns[players.index(state.player)]

    def costs(self, state: Position) -> dict[Move | str, float]:
        """Give the cost of each action, in the rules' order."""
        turn, markers = self.turn(state), state.markers
        if state.moves:
            return {move: turn.best(advance(markers, move)) for move in state.moves}
        return {STOP: turn.stop(markers), ROLL: turn.roll(markers)}

    def action_values(self, state: Position) -> dict[Move | str, float]:
        """Give the turns to finish after each action, this one included, or the chance to win."""
        sign = 1 if self.alone else -1
        return {action: 1 + sign * cost for action, cost in self.costs(state).items()}


def _board(game: CantStop, banked: tuple[tuple[int, ...], ...], players: tuple[int, ...]) -> Ints:
    """Give one or two players' rows. A column that another has closed looks untouched."""
    steps = np.subtract(game.heights, banked)
    board = np.zeros((2, len(game.heights)), np.int64)
    board[: len(players)] = np.where(steps.all(axis=0) | (steps == 0), steps, OFFICIAL.heights)[
        list(players)
    ]
    return board


def _leader(game: CantStop, state: Position) -> int:
    """Find the rival who would finish soonest alone."""
    rivals = [(state.player + later) % game.players for later in range(1, game.players)]
    if len(rivals) == 1:
        return rivals[0]
    boards = np.array([_board(game, state.banked, (rival,)) for rival in rivals])
    return rivals[int(shipped(1)(boards).argmin())]


@lru_cache(_BOARDS_KEPT)
def _solved(
    game: CantStop, banked: tuple[tuple[int, ...], ...], players: tuple[int, ...], compiled: bool
) -> list[Turn]:
    network, turns = shipped(len(players)), []
    for seats in (players, players[::-1])[: len(players)]:
        slots = lay_out(np.array(game.remaining(Position(banked, seats[0]))))
        stops = stop_costs([network, network.mirrored()], _board(game, banked, seats), slots)
        turns.append(Turn(slots, stops, compiled=compiled))
    settle(turns)
    return turns
