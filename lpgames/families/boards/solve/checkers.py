"""Checkers at compiled speed.

Each side's pieces, and the kings of both, are words with a bit for each of the 32 squares. A move
packs its first square, whether it captures, and two bits for each direction that it takes, under
a leading 1.
"""

from typing import Any

import numpy as np

from lpgames.catalog.checkers import NEIGHBOURS, PIECES, Board, Checkers
from lpgames.core.arrays import Ints
from lpgames.core.compiled import kernel_with, step
from lpgames.families.boards.solve.nodes import (
    ADVANCE,
    EXPAND,
    MOST_MOVES,
    REAL_WIN,
    UNBOUNDED,
    Engine,
    bit_count,
)

_SCALE = 1 << 20
"""Steps of a guess in one unit. Two different shares of 24 pieces are many steps apart."""

_OFF_BOARD = 32
_QUIET_PLIES = 4 * (_OFF_BOARD + 1)  # Before it, `rules` holds each square's four neighbours.
_SQUARES = 0xFFFFFFFF
_FAR_ROWS = 0xF000000F

# A node's `extra` holds the kings, and above them the mover and the count of quiet plies.
_MOVER, _QUIET = 32, 33
_CAPTURE, _ROUTE = 32, 6


@step
def _headings(extra: int, square: int) -> tuple[int, int]:
    """Give the range of directions open to the mover's piece."""
    if extra >> square & 1:
        return 0, 4
    first = 2 * (extra >> _MOVER & 1)
    return first, first + 2


@step
def _follow(rules: Ints, move: int) -> tuple[int, int]:
    """Give the square on which a move ends, and the pieces that it takes."""
    square, route, taken = move & 31, move >> _ROUTE, 0
    while route > 1:
        square = rules[4 * square + (route & 3)]
        if move & _CAPTURE:
            taken |= 1 << square
            square = rules[4 * square + (route & 3)]
        route >>= 2
    return square, taken


@step
def _can_jump(rules: Ints, square: int, heading: int, prey: int, empty: int) -> bool:
    over = rules[4 * square + heading]
    return bool(prey >> over & empty >> rules[4 * over + heading] & 1)


@step
def _has_a_move(rules: Ints, own: int, other: int, extra: int) -> bool:
    empty = _SQUARES & ~(own | other)
    while own:
        square = bit_count(own ^ own - 1) - 1
        own &= own - 1
        first, stop = _headings(extra, square)
        for heading in range(first, stop):
            if empty >> rules[4 * square + heading] & 1 or _can_jump(
                rules, square, heading, other, empty
            ):
                return True
    return False


@kernel_with(ADVANCE, _nrt=False)
def advance(rules: Ints, node: Any, move: int, child: Any) -> None:
    """Play `move`."""
    start = move & 31
    end, taken = _follow(rules, move)
    was_king = node.extra >> start & 1
    crowned = (was_king | _FAR_ROWS >> end & 1) << end
    kings = node.extra & _SQUARES & ~(1 << start | taken) | crowned
    quiet = (node.extra >> _QUIET) + 1 if was_king and not taken else 0
    child.own, child.other = node.other & ~taken, node.own & ~(1 << start) | 1 << end
    child.extra = kings | ~node.extra & 1 << _MOVER | quiet << _QUIET
    child.key, child.second_key, child.tag = child.own << 32 | child.other, child.extra, child.ply
    child.flips, child.over = True, True
    child.lowest, child.highest = -UNBOUNDED, UNBOUNDED
    if not _has_a_move(rules, child.own, child.other, child.extra):
        child.score = child.ply - REAL_WIN
    elif quiet >= rules[_QUIET_PLIES]:
        child.score = 0
    else:
        own, other = bit_count(child.own), bit_count(child.other)
        child.over, child.score = False, int((own - other) * _SCALE / (own + other))


@step
def _list_single_moves(rules: Ints, node: Any, capture: int) -> None:
    """List the steps, or the first jumps of the captures."""
    pieces, empty = node.own, _SQUARES & ~(node.own | node.other)
    node.count = 0
    while pieces:
        square = bit_count(pieces ^ pieces - 1) - 1
        pieces &= pieces - 1
        first, stop = _headings(node.extra, square)
        for heading in range(first, stop):
            node.moves[node.count] = (4 | heading) << _ROUTE | capture | square
            if capture:
                node.count += _can_jump(rules, square, heading, node.other, empty)
            else:
                node.count += empty >> rules[4 * square + heading] & 1


@step
def _jump_on(rules: Ints, node: Any, place: int) -> bool:
    """Replace a listed capture by those that make one more jump. Say whether there were any."""
    move = node.moves[place]
    end, taken = _follow(rules, move)
    empty = _SQUARES & ~(node.own | node.other) | 1 << (move & 31)
    top = _ROUTE + 2 * bit_count(taken)
    found = False
    first, stop = _headings(node.extra, move & 31)
    for heading in range(first, stop):
        if _can_jump(rules, end, heading, node.other & ~taken, empty):
            if found and node.count == MOST_MOVES:
                raise OverflowError("a position has too many captures")
            node.moves[node.count if found else place] = move + (3 + heading << top)
            node.count += found
            found = True
    return found


@kernel_with(EXPAND, _nrt=False)
def expand(rules: Ints, node: Any) -> None:
    """List the whole captures, or else the steps."""
    _list_single_moves(rules, node, _CAPTURE)
    place = 0
    while place < node.count:
        place += not _jump_on(rules, node, place)
    if not node.count:
        _list_single_moves(rules, node, 0)


_NEIGHBOURS = np.array(
    [[_OFF_BOARD if square is None else square for square in row] for row in NEIGHBOURS]
    + [[_OFF_BOARD] * 4]
)


def engine(game: Checkers) -> Engine:
    """Set up the rules."""
    rules = np.append(_NEIGHBOURS, 2 * game.draw_after)
    return Engine(rules, advance, expand, _encode, _action, _value)


def _encode(state: Board) -> tuple[int, int, int]:
    def word(kinds: str) -> int:
        return sum(1 << square for square, piece in enumerate(state.squares) if piece in kinds)

    extra = word("BW") | state.player << _MOVER | state.quiet << _QUIET
    return word(PIECES[state.player]), word(PIECES[1 - state.player]), extra


def _action(move: int) -> str:
    squares, route = [move & 31], move >> _ROUTE
    while route > 1:
        square = _NEIGHBOURS[squares[-1], route & 3]
        squares.append(_NEIGHBOURS[square, route & 3] if move & _CAPTURE else square)
        route >>= 2
    return ("x" if move & _CAPTURE else "-").join(str(square + 1) for square in squares)


def _value(score: int) -> float:
    return max(-1, min(score / _SCALE, 1))
