"""Boards with their costs, to fit to: from exact endgame tables, and from self-play."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lpgames.core.arrays import Bools, Floats, Ints
from lpgames.families.cant_stop.solve.fitted.network import OFFICIAL, Network
from lpgames.families.cant_stop.solve.fitted.slots import COLUMNS, lay_out
from lpgames.families.cant_stop.solve.fitted.stops import stop_costs
from lpgames.families.cant_stop.solve.fitted.turn import Turn, settle
from lpgames.families.cant_stop.solve.solitaire import Resources, solve_table

HEIGHTS = np.array(OFFICIAL.heights)

_CHECKSUM = np.array([1, 3, 5, 7, 11, 13, 11, 7, 5, 3, 1])
_TABLE_BOARDS, _FROM_A_TABLE = 10_000, 1000
_FROM_THE_OPENING = {1: 0.18, 2: 0.1}
_MIXES = ((0.7, 0.7, 0.7), (2.0, 0.3, 0.3), (2.0, 0.3, 0.3))
_CLOSED = {1: (0.45, 0.3, 0.25), 2: (0.3, 0.3, 0.4)}  # The chances of 0, 1 and 2 for each player.
_WHIMS = (0.0, 0.05, 0.15)
_BUSTS = 0.25
_LAST_STEP = 0.1  # After so short a step of Newton's method, the error is far below the fit's.


class Samples(NamedTuple):
    """Boards, as `Network` reads them, with a cost for each."""

    boards: Ints
    costs: Floats


def is_held_out(boards: Ints) -> Bools:
    """Mark the one board in 17 that is never fitted to. Mirror images and seats go together.

    >>> bool(is_held_out(np.array([[1] * 11, [0] * 11])))
    True
    """
    return np.asarray((np.maximum(boards - 1, 0) @ _CHECKSUM).sum(axis=-1) % 17 == 0)


def random_board(players: int, random: Generator) -> Ints:
    """Draw an unfinished board: its columns near the top, anywhere, untouched or closed."""
    shape, mix = (2, COLUMNS), random.dirichlet(_MIXES[random.integers(len(_MIXES))])
    near = np.minimum(random.geometric(random.uniform(0.2, 0.9), shape), HEIGHTS)
    odds = HEIGHTS ** random.uniform(0, 3)  # Play closes the middle columns most often.
    closable = random.choice(COLUMNS, (2, 2), replace=False, p=odds / odds.sum())
    kinds = near, random.integers(1, HEIGHTS + 1, shape), HEIGHTS
    board: Ints = np.choose(random.choice(3, shape, p=mix), kinds)
    for player, columns in enumerate(closable[:players]):
        closed = columns[: random.choice(3, p=_CLOSED[players])]
        board[:, closed] = HEIGHTS[closed]
        board[player, closed] = 0
    board[players:] = 0
    return board


def exact_endgames(tables: int, random: Generator) -> Samples:
    """Solve solitaire endgames of all shapes, and draw boards from each one's table."""
    boards, costs = [], []
    for _ in range(tables):
        top = HEIGHTS.copy()
        top[random.permutation(COLUMNS)[: random.integers(3)]] = 0
        while math.prod(np.maximum(top, 1).tolist()) > _TABLE_BOARDS:
            top[random.choice(np.flatnonzero(top > 1))] -= 1
        table = solve_table(OFFICIAL, tuple(top.tolist()), 1e-9, Resources(threads=1))
        drawn = random.integers(np.minimum(top, 1), top + 1, (_FROM_A_TABLE, COLUMNS))
        drawn = np.unique(drawn * (random.random(drawn.shape) > 0.05), axis=0)
        drawn = drawn[(drawn == 0).sum(axis=1) < OFFICIAL.columns_to_win]
        boards.append(np.stack([drawn, 0 * drawn], axis=1))
        costs.append(table.values(drawn).round(4))  # So that the solver's last bits change no fit.
    return Samples(np.concatenate(boards), np.concatenate(costs))


def self_play(network: Network, count: int, random: Generator) -> Samples:
    """Play from the opening and from random boards. Give each board its value over one turn."""
    boards: list[Ints] = []
    costs: list[float] = []
    players, sides = network.players, (network, network.mirrored())
    opening = np.array([HEIGHTS, HEIGHTS * (players - 1)])
    first_turns = _solved(network, opening)
    while len(costs) < count:
        board = (
            opening
            if random.random() < _FROM_THE_OPENING[players]
            else random_board(players, random)
        )
        whim = _WHIMS[random.integers(len(_WHIMS))]
        while (board[:players] == 0).sum(axis=1).max() < OFFICIAL.columns_to_win:
            turns = first_turns if board is opening else _solved(sides[random.integers(2)], board)
            # A bust leaves the board as it was, so it costs what the network should give there.
            boards += (board, board[::-1])[:players]
            costs += [turn.bust for turn in turns]
            mover = int(players == 2 and random.random() < _BUSTS)
            board = (board[::-1] if mover else board).copy()
            board[0] -= turns[mover].walk(whim, int(random.integers(2**31)))
            if players == 2:
                board = np.array([np.where(board[0], board[1], HEIGHTS), board[0]])
    return Samples(np.array(boards), np.array(costs))


def _solved(network: Network, board: Ints) -> list[Turn]:
    turns = []
    for view in (board, board[::-1])[: network.players]:
        slots = lay_out(view[0] * view[: network.players].all(axis=0))
        turns.append(Turn(slots, stop_costs([network], view, slots)))
    settle(turns, _LAST_STEP / network.players)
    return turns
