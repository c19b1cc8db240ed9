"""The bear-off's state graph. A position's code has one hexadecimal digit a point."""

import numpy as np
from scipy.sparse import csr_array

from lpgames.catalog.backgammon import HOME
from lpgames.catalog.bear_off import BearOff, HomeBoard
from lpgames.core.arrays import Ints
from lpgames.families.dice.model.lazy_states import CodedStates
from lpgames.families.dice.solve.backgammon_rolls import die_matrix, roll_results, with_rolls
from lpgames.families.dice.solve.roll_graph import Moves, roll_graph
from lpgames.families.graphs.model.state_graph import StateGraph

_ONE_CHECKER = (0, *(16**place for place in range(HOME)))
"""By point. A checker that is off counts nothing."""


def _encode(state: HomeBoard) -> int:
    return sum(_ONE_CHECKER[point] for point in state.checkers)


def _decode(code: int) -> HomeBoard:
    checkers: tuple[int, ...] = ()
    for point in range(HOME, 0, -1):
        checkers += (point,) * (code // _ONE_CHECKER[point] % 16)
    return HomeBoard(checkers)


def _positions_ahead(start: HomeBoard) -> Ints:
    """List the codes with no more checkers on or above any point than `start` has, in order."""
    codes = placed = np.zeros(1, dtype=np.int64)
    for point in range(HOME, 0, -1):
        most = sum(checker >= point for checker in start.checkers)
        before, added = np.nonzero(placed[:, None] + np.arange(most + 1) <= most)
        codes, placed = codes[before] + added * _ONE_CHECKER[point], placed[before] + added
    return codes


def _die(codes: Ints, die: int) -> csr_array:
    steps = []
    for point in range(1, HOME + 1):
        from_here_up = codes // _ONE_CHECKER[point]
        legal = (from_here_up % 16 > 0) & ((point >= die) | (from_here_up < 16))
        steps.append((legal, codes - _ONE_CHECKER[point] + _ONE_CHECKER[max(point - die, 0)]))
    return die_matrix(codes, steps)


def graph(game: BearOff, start: HomeBoard) -> StateGraph:
    """List every position that is nowhere behind `start`."""
    codes = _positions_ahead(start)
    counts, results = roll_results([_die(codes, die) for die in range(1, 7)], codes > 0)
    states, chances = with_rolls(CodedStates(codes[1:], _encode, _decode))
    # The empty board is first among the codes and no state, so it becomes END.
    moves = Moves(counts, results - 1, np.ones((len(results), 1), dtype=np.int8))
    return roll_graph(states, chances, np.zeros(len(chances), dtype=np.int8), moves, start)
