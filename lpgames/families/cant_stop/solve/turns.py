"""Kernels that work through the turns of a `TurnGraph`, for any number of players.

A turn's worth is linear in what a bust is worth, as long as the best play stays the same. So a
round of turns on one board is a linear system, and solving it is a step of Newton's method.
"""

from typing import NamedTuple

import numpy as np

from lpgames.core.arrays import Floats, Ints
from lpgames.core.compiled import kernel
from lpgames.families.cant_stop.model import TIE
from lpgames.families.cant_stop.solve.turn_graph import TurnGraph

_SETTLED = 2e-15
_NEWTON_STEPS = 12
_MOST_STEPS = 100_000


class Tracks(NamedTuple):
    """What a column can look like. Each way has a code, and progress raises the code.

    A board's index is the sum of its columns' codes, each times a stride.
    """

    sizes: Ints  # By column: the number of codes.
    strides: Ints  # By column.
    owners: Ints  # By column and code: who has finished it, or -1.
    jumps: Ints  # By column, code, player and steps banked: the rise in the board's index.
    shapes: Ints  # By column, code and player: this column's share of the turn's number.


@kernel
def sweep_turn(
    graph: TurnGraph, first: int, stops: Floats, mover: int, worth: Floats, rolled: Floats
) -> None:
    """Fill `worth` for the turn whose states begin at `first`. The mover maximises a payoff.

    Row 0 of `stops` is a bust. `worth` has one more column, for the chance of a bust.
    """
    players = stops.shape[1]
    for state in range(len(stops) - 1, -1, -1):
        bust = graph.busts[first + state]
        for player in range(players):
            rolled[player] = bust * stops[0, player]
        rolled[players] = bust
        for offer in range(graph.first_offer[first + state], graph.first_offer[first + state + 1]):
            best = graph.options[graph.first_option[offer]]
            for option in range(graph.first_option[offer] + 1, graph.first_option[offer + 1]):
                if worth[graph.options[option], mover] > worth[best, mover] + TIE:
                    best = graph.options[option]
            for payoff in range(players + 1):
                rolled[payoff] += graph.chances[offer] * worth[best, payoff]
        rolls_on = state == 0 or rolled[mover] > stops[state, mover] + TIE
        for player in range(players):
            worth[state, player] = rolled[player] if rolls_on else stops[state, player]
        worth[state, players] = rolled[players] if rolls_on else 0


@kernel
def solve_boards(
    graph: TurnGraph,
    firsts: Ints,
    tracks: Tracks,
    columns_to_win: int,
    values: Floats,
    span: tuple[int, int],
    newton: bool,
) -> None:
    """Fill `values`, by board, mover and player, for the boards in `span`. Later ones are done.

    If Newton's steps do not settle, plain iteration takes over.
    """
    players, longest = values.shape[1], 0
    for turn in range(len(firsts) - 1):
        longest = max(longest, firsts[turn + 1] - firsts[turn])
    stops, worth = np.zeros((players, longest, players)), np.zeros((longest, players + 1))
    lines, rolled = np.zeros((players, players + 1)), np.zeros(players + 1)
    codes, turns = np.zeros(len(tracks.sizes), np.int64), np.zeros(players, np.int64)
    for board in range(span[1] - 1, span[0] - 1, -1):
        for column in range(len(codes)):
            codes[column] = board // tracks.strides[column] % tracks.sizes[column]
        if _is_over(tracks, codes, columns_to_win, values[board]):
            continue
        for mover in range(players):
            turns[mover] = _gather(graph, firsts, tracks, codes, mover, values[board:], stops)
        for step in range(_MOST_STEPS):
            change = 0.0
            for mover in range(players - 1, -1, -1):
                first, end = firsts[turns[mover]], firsts[turns[mover] + 1]
                for player in range(players):
                    stops[mover, 0, player] = values[board, (mover + 1) % players, player]
                sweep_turn(graph, first, stops[mover, : end - first], mover, worth, rolled)
                bust = lines[mover, players] = worth[0, players]
                for player in range(players):
                    change = max(change, abs(worth[0, player] - values[board, mover, player]))
                    values[board, mover, player] = worth[0, player]
                    lines[mover, player] = worth[0, player] - bust * stops[mover, 0, player]
            if change <= _SETTLED:
                break
            if newton and step < _NEWTON_STEPS:
                _close_round(lines, values[board])


@kernel
def _is_over(tracks: Tracks, codes: Ints, columns_to_win: int, values: Floats) -> bool:
    """If someone has won, say so in `values`."""
    for player in range(len(values)):
        finished = 0
        for column in range(len(codes)):
            finished += tracks.owners[column, codes[column]] == player
        if finished >= columns_to_win:
            for mover in range(len(values)):
                values[mover, player] = 1
            return True
    return False


@kernel
def _gather(
    graph: TurnGraph,
    firsts: Ints,
    tracks: Tracks,
    codes: Ints,
    mover: int,
    ahead: Floats,
    stops: Floats,
) -> int:
    """Look up what stopping is worth in each state. Give the number of the mover's turn."""
    turn, players = 0, len(stops)
    for column in range(len(codes)):
        turn += tracks.shapes[column, codes[column], mover]
    for state in range(firsts[turn], firsts[turn + 1]):
        jump = 0
        for marker in range(graph.steps.shape[1]):
            column = graph.columns[state, marker]
            jump += tracks.jumps[column, codes[column], mover, graph.steps[state, marker]]
        for player in range(players):
            stops[mover, state - firsts[turn], player] = ahead[jump, (mover + 1) % players, player]
    return turn


@kernel
def _close_round(lines: Floats, values: Floats) -> None:
    """Solve ``values[m] = lines[m, :-1] + lines[m, -1] * values[m + 1]``, round the table."""
    players = len(values)
    for mover in range(players):
        for player in range(players):
            total, all_bust = 0.0, 1.0
            for later in range(mover, mover + players):
                total += all_bust * lines[later % players, player]
                all_bust *= lines[later % players, players]
            if all_bust < 1 - 1e-9:
                values[mover, player] = total / (1 - all_bust)
