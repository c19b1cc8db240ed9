"""Hypergammon's state graph.

A position's code has five digits in base 26: the mover, the mover's two points and the other's
two, the farther first. Point 0 is off the board.
"""

import numpy as np
from scipy.sparse import csr_array

from lpgames.catalog.backgammon import BAR, HOME, Sides
from lpgames.catalog.hypergammon import Hypergammon, Race
from lpgames.core.arrays import Array, Ints
from lpgames.families.dice.model.lazy_states import CodedStates
from lpgames.families.dice.solve.backgammon_rolls import die_matrix, roll_results, with_rolls
from lpgames.families.dice.solve.roll_graph import END, Moves, roll_graph
from lpgames.families.graphs.model.state_graph import StateGraph

_POINTS = BAR + 1
_SIDES = _POINTS**2
_BOARDS = _SIDES**2


def _encode(state: Race) -> int:
    code = state.player
    for side in state.sides:
        for point in (*side, 0, 0)[:2]:
            code = code * _POINTS + point
    return code


def _decode(code: int) -> Race:
    player, board = divmod(code, _BOARDS)
    own, other = (tuple(filter(None, divmod(side, _POINTS))) for side in divmod(board, _SIDES))
    return Race(Sides(own, other), player)


def _boards(game: Hypergammon, start: Race) -> Ints:
    """List the boards in order, with those on which the mover has just finished."""
    far, near, other_far, other_near = np.indices((_POINTS,) * 4).reshape(4, -1)
    valid = (far >= near) & (other_far >= other_near) & (other_far > 0)
    if game.checkers == 1:
        valid &= (near == 0) & (other_near == 0)
    for point in (far, near):
        meets = (point + other_far == BAR) | (point + other_near == BAR)
        valid &= ~meets | (point == 0) | (point == BAR)
    rear = [side[0] for side in start.sides]
    if sum(rear) < BAR:
        # The sides have passed each other, so nobody will be sent back.
        valid &= (np.maximum(far, other_far) <= max(rear)) & (
            np.minimum(far, other_far) <= min(rear)
        )
    return np.flatnonzero(valid)


def _side(one: Array, another: Array) -> Ints:
    return np.asarray(np.maximum(one, another) * _POINTS + np.minimum(one, another))


def _die(boards: Ints, die: int) -> csr_array:
    far, near, *others = np.unravel_index(boards, (_POINTS,) * 4)
    steps = []
    for origin, staying in ((far, near), (near, far)):
        target = np.maximum(origin - die, 0)
        hits = [(target > 0) & (other == BAR - target) for other in others]
        bears_off = (far <= HOME) & ((origin == die) | (origin == far))
        legal = (origin > 0) & ((origin == BAR) | (far < BAR)) & ~(hits[0] & hits[1])
        other_side = _side(*(np.where(hit, BAR, at) for hit, at in zip(hits, others, strict=True)))
        after = _side(target, staying) * _SIDES + other_side
        steps.append((legal & ((target > 0) | bears_off), after))
    return die_matrix(boards, steps)


def graph(game: Hypergammon, start: Race) -> StateGraph:
    """List every position with either player to roll, or only the races if `start` is one."""
    boards = _boards(game, start)
    own, other = np.divmod(boards, _SIDES)
    counts, results = roll_results([_die(boards, die) for die in range(1, 7)], own > 0)
    live = boards[own > 0]
    turned = live.searchsorted(other * _SIDES + own).astype(np.int32)[results]
    wins = (own == 0)[results]
    moves = Moves(
        np.tile(counts, 2),
        np.concatenate([np.where(wins, END, turned + len(live)), np.where(wins, END, turned)]),
        np.kron(np.eye(2, dtype=bool), wins[:, None]),
    )
    codes = np.concatenate([live, live + _BOARDS])
    states, chances = with_rolls(CodedStates(codes, _encode, _decode))
    return roll_graph(states, chances, codes // _BOARDS, moves, start)
