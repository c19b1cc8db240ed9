"""Othello at compiled speed.

Each colour is one 64-bit word with a bit for each square. A smaller board lies in the top left
corner of the 8 x 8 one. Runs of discs are found in all rows at once, by shifts.

Where a search reaches the end of the game, the moves that leave the fewest replies go first, since
they have the smallest trees.
"""

import math
from itertools import compress
from typing import Any

import numpy as np

from lpgames.catalog.boards import square_names
from lpgames.catalog.othello import DISCS, PASS, Board, Othello
from lpgames.core.arrays import Ints
from lpgames.core.compiled import kernel_with, step
from lpgames.families.boards.solve.nodes import (
    ADVANCE,
    EXPAND,
    REAL_WIN,
    SPEEDS,
    UNBOUNDED,
    Engine,
    bit_count,
    payoff_in,
    signed,
)
from lpgames.search.settings import Settings

_MOVES = (None, *square_names(8), PASS)
_PASS = 65

_INSIDE, _CORNERS, _EDGES, _CORNER_WEIGHT, _EDGE_WEIGHT, _WIN_BONUS = range(6)

_INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E
_SORT_ABOVE = 2
_FEW_EMPTY_SQUARES = 4  # Such a position is searched again faster than it is looked up.
_LEAP = 6  # A pass that stops this short of a full board costs about as much as a proof.


@step
def _back(bits: int, shift: int) -> int:
    return int(np.int64(np.uint64(bits) >> np.uint64(shift)))


@step
def _runs(starts: int, others: int, shift: int) -> tuple[int, int]:
    """Give the runs of `others` that lead away from `starts`, forward and back along one line."""
    if shift != 8:
        others &= _INNER_COLUMNS  # A run must not wrap round to the next row.
    forward, back = starts << shift & others, _back(starts, shift) & others
    for _ in range(5):
        forward |= forward << shift & others
        back |= _back(back, shift) & others
    return forward, back


@step
def _ends(own: int, other: int, shift: int) -> int:
    forward, back = _runs(own, other, shift)
    return forward << shift | _back(back, shift)


@step
def _legal(rules: Ints, own: int, other: int) -> int:
    ends = _ends(own, other, 1) | _ends(own, other, 7) | _ends(own, other, 8) | _ends(own, other, 9)
    return int(ends & rules[_INSIDE] & ~(own | other))


@step
def _enclosed(disc: int, own: int, other: int, shift: int) -> int:
    forward, back = _runs(disc, other, shift)
    return (forward if forward << shift & own else 0) | (back if _back(back, shift) & own else 0)


@step
def _place(own: int, other: int, move: int) -> tuple[int, int]:
    disc = 1 << move - 1
    flips = _enclosed(disc, own, other, 1) | _enclosed(disc, own, other, 7)
    flips |= _enclosed(disc, own, other, 8) | _enclosed(disc, own, other, 9)
    return own | disc | flips, other ^ flips


@step
def _empty(rules: Ints, own: int, other: int) -> int:
    return int(bit_count(rules[_INSIDE] & ~(own | other)))


@step
def _guess(rules: Ints, own: int, other: int) -> int:
    corners = bit_count(own & rules[_CORNERS]) - bit_count(other & rules[_CORNERS])
    edges = bit_count(own & rules[_EDGES]) - bit_count(other & rules[_EDGES])
    discs = bit_count(own) - bit_count(other)
    return int(discs + rules[_CORNER_WEIGHT] * corners + rules[_EDGE_WEIGHT] * edges)


@kernel_with(ADVANCE, _nrt=False)
def advance(rules: Ints, node: Any, move: int, child: Any) -> None:
    """Play `move`: a square counted from 1, or a pass."""
    other, own = (node.own, node.other) if move == _PASS else _place(node.own, node.other, move)
    child.flips = True
    child.own = child.key = own
    child.other = child.second_key = other
    empty = _empty(rules, own, other)
    child.tag = child.ply if empty > _FEW_EMPTY_SQUARES else -1
    child.lowest, child.highest = -UNBOUNDED, UNBOUNDED
    child.over = not empty or not (_legal(rules, own, other) or _legal(rules, other, own))
    if child.over:
        lead = bit_count(own) - bit_count(other)
        child.score = lead * SPEEDS + np.sign(lead) * (rules[_WIN_BONUS] + SPEEDS - 1 - child.ply)
    elif child.depth <= 0:
        child.score = _guess(rules, own, other) * SPEEDS


@step
def _merit(rules: Ints, node: Any, move: int) -> int:
    """Near the horizon favour a good guess, and before it the moves that leave few replies."""
    own, other = _place(node.own, node.other, move)
    if node.depth > _empty(rules, own, other):
        replies = _legal(rules, other, own)
        corners = bit_count(own & rules[_CORNERS]) - bit_count(replies & rules[_CORNERS])
        return int(corners - bit_count(replies))
    if node.depth <= _SORT_ABOVE:
        return _guess(rules, own, other)
    corners = bit_count(own & rules[_CORNERS])
    return int(_guess(rules, own, other) + 8 * corners - 4 * bit_count(_legal(rules, other, own)))


@kernel_with(EXPAND, _nrt=False)
def expand(rules: Ints, node: Any) -> None:
    """List the moves, the most promising first."""
    moves, legal = node.moves, _legal(rules, node.own, node.other)
    node.count = max(bit_count(legal), 1)
    moves[0] = _PASS
    if node.depth >= _empty(rules, node.own, node.other):
        node.killer = node.older_killer = 0  # They would only upset a better order.
    for count in range(bit_count(legal)):
        square = bit_count(legal ^ legal - 1)
        legal &= legal - 1
        move, place = _merit(rules, node, square) << 32 | square, count
        while place and moves[place - 1] < move:
            moves[place] = moves[place - 1]
            place -= 1
        moves[place] = move
    for place in range(node.count):
        moves[place] &= 255


def engine(game: Othello, root: Board, heuristic: str, settings: Settings) -> Engine:
    """Set up the rules. A real win outranks every guess of ``corners-edges``."""
    size = game.size
    bits = [1 << 8 * row + column for row in range(size) for column in range(size)]
    rims = [
        (row in (0, size - 1)) + (column in (0, size - 1)) for row, column in np.ndindex(size, size)
    ]

    def word(chosen: list[bool]) -> int:
        return signed(sum(compress(bits, chosen)))

    def encode(state: Board) -> tuple[int, int, int]:
        words = [word([square == disc for square in state.squares]) for disc in DISCS]
        return words[state.player], words[1 - state.player], 0

    masks = [word([rim in kinds for rim in rims]) for kinds in ((0, 1, 2), (2,), (1,))]
    weighted = heuristic == "corners-edges"
    weights = (game.corner_weight, game.edge_weight, REAL_WIN) if weighted else (0, 0, 0)
    rules = np.array([*masks, *weights], np.int64)
    # Every other ply fills a square, so twice as many plies as empty squares end any game.
    empty = root.squares.count(".")
    leap_at = empty - _LEAP if (settings.depth or math.inf) >= 2 * empty else math.inf
    return Engine(rules, advance, expand, encode, _MOVES.__getitem__, payoff_in, leap_at=leap_at)
