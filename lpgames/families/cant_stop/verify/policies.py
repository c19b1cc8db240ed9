"""Find exactly what a way to play Can't Stop is worth, by following its chances through the rules.

Only what play reaches is visited. A stop always gains ground, so the boards can be taken in order,
and the one cycle, a round of busts on the same board, is a small linear system.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import Markers, Position, advance, offers
from lpgames.core.arrays import Floats
from lpgames.core.progress import task
from lpgames.errors import UnsupportedError

Chooser: TypeAlias = Callable[[Position], Sequence[float]]
"""From a decision to a probability for each action, in the rules' order."""

_Board: TypeAlias = tuple[tuple[int, ...], ...]
_NEVER = 1e-13


@dataclass
class Ending:
    """How a turn ends: the chance of a bust, and of stopping at each anchor."""

    bust: float
    stops: dict[Position, float]


def play_turn(game: CantStop, start: Position, choose: Chooser) -> Ending:
    """Follow the rest of the turn from `start`."""
    banked, player, remaining = start.banked, start.player, game.remaining(start)
    ending = Ending(0.0, {})
    deciding: list[dict[Markers, float]] = [defaultdict(float) for _ in range(sum(remaining) + 1)]

    def move(state: Position, chance: float) -> None:
        taken = sum(steps for _, steps in state.markers)
        for action, share in zip(state.moves, choose(state), strict=True):
            if share:
                deciding[taken + len(action)][advance(state.markers, action)] += chance * share

    def roll(markers: Markers, chance: float) -> None:
        for moves, odds in offers(remaining, markers):
            if moves:
                move(Position(banked, player, markers, "move", moves), chance * odds)
            else:
                ending.bust += chance * odds

    if start.phase == "move":
        move(start, 1)
    elif start.phase == "roll":
        roll(start.markers, 1)
    else:
        deciding[sum(steps for _, steps in start.markers)][start.markers] = 1
    for level in deciding:
        for markers, chance in level.items():
            state = Position(banked, player, markers, "stop or roll")
            stop, again = choose(state)
            if stop:
                ending.stops[game.bank(state)] = chance * stop
            if again:
                roll(markers, chance * again)
    return ending


def policy_values(
    game: CantStop,
    start: Position,
    choose: Chooser,
    known: Callable[[Position], Floats | None] = lambda anchor: None,
) -> Floats:
    """Give each player's value. An anchor whose values are `known` is not played out.

    >>> game = CantStop(sides=2, length=1)
    >>> first = lambda state: [1] + [0] * (len(state.moves or "ab") - 1)
    >>> policy_values(game, game.parse_position("3:3,4:1"), first).round(6).tolist()
    [1.454545]
    """
    totals = np.zeros(game.players)
    arrivals: dict[_Board, Floats] = {}
    waiting: list[tuple[int, _Board]] = []

    def arrive(anchor: Position, chance: float) -> None:
        if anchor.banked not in arrivals:
            arrivals[anchor.banked] = np.zeros(game.players)
            heapq.heappush(waiting, (ground_gained(game, anchor.banked), anchor.banked))
        arrivals[anchor.banked][anchor.player] += chance

    def count(ending: Ending, visits: float) -> None:
        totals[0] += visits * game.minimizes
        for anchor, chance in ending.stops.items():
            arrive(anchor, visits * chance)

    count(opening := play_turn(game, start, choose), 1)
    if opening.bust:
        arrive(game.bust(start), opening.bust)
    with task("Following the policy") as advance_by:
        while waiting:
            board = heapq.heappop(waiting)[1]
            entering = arrivals.pop(board)
            if (winner := game.winner(Position(board))) is not None:
                totals[winner] += entering.sum() * (not game.minimizes)
                continue
            outcomes = _round(game, board, entering, choose, known)
            for player, visits in _visits(game, board, entering, outcomes).items():
                if isinstance(outcome := outcomes[player], Ending):
                    count(outcome, visits)
                else:
                    totals += visits * outcome
            advance_by(1)
    return totals


def ground_gained(game: CantStop, board: Sequence[Sequence[int]]) -> int:
    """Score a board so that every stop raises the score. A closed column counts for everyone."""
    columns = zip(game.heights, *board, strict=True)
    return sum(game.players * top if top in climbed else sum(climbed) for top, *climbed in columns)


def _round(
    game: CantStop,
    board: _Board,
    entering: Floats,
    choose: Chooser,
    known: Callable[[Position], Floats | None],
) -> dict[int, Ending | Floats]:
    """Play the turn of everyone who may get one on this board."""
    outcomes: dict[int, Ending | Floats] = {}
    for player in np.flatnonzero(entering).tolist():
        while player not in outcomes:
            if (values := known(Position(board, player))) is not None:
                outcomes[player] = values
                break
            ending = outcomes[player] = play_turn(game, Position(board, player), choose)
            player = (player + bool(ending.bust)) % game.players
    return outcomes


def _visits(
    game: CantStop, board: _Board, entering: Floats, outcomes: dict[int, Ending | Floats]
) -> dict[int, float]:
    busts = np.zeros(game.players)
    for player, outcome in outcomes.items():
        busts[player] = outcome.bust if isinstance(outcome, Ending) else 0
    if 1 - busts.prod() < _NEVER:
        raise UnsupportedError(
            f"Under this policy play never ends at {game.state_name(Position(board))!r}: "
            "every turn is a bust."
        )
    visits = np.linalg.solve(np.eye(game.players) - np.roll(np.diag(busts), 1, axis=0), entering)
    return {player: float(visits[player]) for player in outcomes}
