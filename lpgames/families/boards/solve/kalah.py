"""Kalah at compiled speed.

A side is one 64-bit word with a byte for each pit, and a sowing adds two words from a table.
What is still to be won is at most the seeds in the pits, which cuts off many lines.

A search of many seeds with no stated depth goes for the payoff alone, not for speed. What is still
to be won then depends on nothing but the pits, so the transposition table leaves the stores and the
ply out of its key. Such a search also works out *endgames* as it goes: the exact value of every
position with few seeds, fewest first (Irving, Donkers and Uiterwijk, 2000). A move either drops a
seed in a store or moves seeds nearer to it on one side, so each value follows from earlier ones.
"""

from collections.abc import Callable
from functools import cache
from itertools import accumulate
from math import comb
from typing import Any

import numpy as np

from lpgames.catalog.kalah import Board, Kalah
from lpgames.core.arrays import Ints
from lpgames.core.compiled import kernel_with, step
from lpgames.families.boards.solve.nodes import (
    ADVANCE,
    EXPAND,
    LONGEST_LINE,
    SPEEDS,
    Engine,
    payoff_in,
    signed,
)
from lpgames.search.settings import Settings

MOST_PITS = 8
MOST_SEEDS = 255

_FEW_SEEDS = 30
_ENDGAME_SEEDS = 24
_ROW = 32
_NODES_AN_ENDGAME = 1
_ENDGAMES_BETWEEN_GLANCES = 200_000

# Where things lie in `rules`.
_PITS, _EMPTY_CAPTURE, _SPEED_COUNTS, _SOLVED_SEEDS = range(4)
_SOWINGS = 4  # By pit and seeds: what is added to each side and the store, and the last pit.
_RANKS = _SOWINGS + MOST_PITS * 256 * 4  # By pit, and the seeds up to it.
_WAYS = _RANKS + MOST_PITS * _ROW  # To lay out so many seeds on one side.
_BLOCKS = _WAYS + _ROW  # Where the endgames start, by the seeds on each side.
_ENDGAMES = _BLOCKS + _ROW * _ROW  # Eight values to a word.

_EVERY_BYTE = 0x0101010101010101


@step
def _seeds(side: int) -> int:
    return side * _EVERY_BYTE >> 56 & 255


@step
def _sow(rules: Ints, own: int, other: int, pit: int) -> tuple[int, int, int, bool]:
    """Give both sides after a move, the store's gain, and whether the mover goes again."""
    in_hand = own >> 8 * pit & 255
    at = _SOWINGS + (pit * 256 + in_hand) * 4
    own += rules[at]
    other += rules[at + 1]
    gain, last = rules[at + 2], rules[at + 3]
    pits = rules[_PITS]
    if last < pits and own >> 8 * last & 255 == 1:
        opposite = 8 * (pits - 1 - last)
        captured = other >> opposite & 255
        if captured or rules[_EMPTY_CAPTURE]:
            own -= 1 << 8 * last
            other -= captured << opposite
            gain += captured + 1
    return own, other, gain, last == pits


@step
def _rank(rules: Ints, side: int) -> int:
    """Number the sides with equally many seeds. Moving a seed toward the store lowers the rank."""
    running = side * _EVERY_BYTE
    rank = 0
    for pit in range(rules[_PITS] - 1):
        rank += rules[_RANKS + pit * _ROW + (running >> 8 * pit & 255)]
    return rank


@step
def _place(rules: Ints, own: int, other: int) -> int:
    other_seeds = _seeds(other)
    block = rules[_BLOCKS + _seeds(own) * _ROW + other_seeds]
    return int(block + _rank(rules, own) * rules[_WAYS + other_seeds] + _rank(rules, other))


@step
def _endgame(rules: Ints, own: int, other: int) -> int:
    """Look up how many more of the seeds in the pits the mover gets than the opponent."""
    if own == 0 or other == 0:
        return _seeds(own) - _seeds(other)
    place = _place(rules, own, other)
    return int(rules[_ENDGAMES + (place >> 3)] << 56 - 8 * (place & 7) >> 56)


@step
def _solve_endgame(rules: Ints, own: int, other: int, place: int) -> None:
    best = -MOST_SEEDS
    for pit in range(rules[_PITS]):
        if own >> 8 * pit & 255:
            mine, theirs, gain, again = _sow(rules, own, other, pit)
            rest = _endgame(rules, mine, theirs) if again else -_endgame(rules, theirs, mine)
            best = max(best, gain + rest)
    rules[_ENDGAMES + (place >> 3)] |= (best & 255) << 8 * (place & 7)


@kernel_with("void(int64[::1], int64[::1], int64[::1], int64, int64)", _nrt=False)
def _solve_block(rules: Ints, firsts: Ints, seconds: Ints, start: int, stop: int) -> None:
    """Solve pairs of sides, with either to move, in the order of their ranks."""
    ahead = rules[_BLOCKS + _seeds(firsts[0]) * _ROW + _seeds(seconds[0])]
    behind = rules[_BLOCKS + _seeds(seconds[0]) * _ROW + _seeds(firsts[0])]
    for row in range(start, min(stop, len(firsts))):
        for column in range(row + 1 if ahead == behind else len(seconds)):
            first, second = firsts[row], seconds[column]
            _solve_endgame(rules, first, second, ahead + row * len(seconds) + column)
            _solve_endgame(rules, second, first, behind + column * len(firsts) + row)


@kernel_with(ADVANCE, _nrt=False)
def advance(rules: Ints, node: Any, move: int, child: Any) -> None:
    """Play `move`. A node's `extra` is the mover's lead in the stores."""
    own, other, gain, again = _sow(rules, node.own, node.other, move - 1)
    lead = node.extra + gain
    if not again:
        own, other, lead = other, own, -lead
    child.flips = not again
    child.own = child.key = own
    child.other = child.second_key = other
    child.extra = lead
    child.base = child.score = lead * SPEEDS
    # The seeds in the pits tell whether the lead is odd.
    child.tag = (child.ply << 8 | lead >> 1 & 255) * rules[_SPEED_COUNTS]
    child.over = own == 0 or other == 0
    left = _seeds(own + other)
    speed = (SPEEDS - 1 - child.ply) * rules[_SPEED_COUNTS]
    if child.over or left <= rules[_SOLVED_SEEDS]:
        lead += _endgame(rules, own, other)
        child.lowest = child.highest = child.score = lead * SPEEDS + np.sign(lead) * speed
    else:
        child.lowest = (lead - left) * SPEEDS - (lead < left) * speed
        child.highest = (lead + left) * SPEEDS + (lead > -left) * speed


@kernel_with(EXPAND, _nrt=False)
def expand(rules: Ints, node: Any) -> None:
    """List extra turns first, then the larger gains, and among equals the pit nearer the store."""
    if node.ply + 1 == LONGEST_LINE:
        raise OverflowError("an endgame is longer than the search's stack")
    moves, count = node.moves, 0
    for pit in range(rules[_PITS] - 1, -1, -1):
        if node.own >> 8 * pit & 255:
            _, _, gain, again = _sow(rules, node.own, node.other, pit)
            move = (256 if again else gain) << 32 | pit + 1
            place = count
            while place and moves[place - 1] < move:
                moves[place] = moves[place - 1]
                place -= 1
            moves[place] = move
            count += 1
    for place in range(count):
        moves[place] &= 255
    node.count = count
    node.killer = 0  # A pit's number says little about a neighbouring position.


def engine(game: Kalah, root: Board, settings: Settings) -> Engine | None:
    """Set up the rules, unless the board is too large for a word a side."""
    total = game.payoff_range[1]
    if game.pits > MOST_PITS or total > MOST_SEEDS:
        return None
    # Endgames see past the horizon, so a search to a stated depth does without them.
    in_play = sum(sum(side[:-1]) for side in root.sides)
    open_ended = settings.depth is None and in_play > _FEW_SEEDS
    seeds = _endgame_seeds(game.pits, total, settings.memory_allowed // 4) if open_ended else 0
    reserved = _positions(game.pits, seeds) if seeds else 0
    rules = np.zeros(_ENDGAMES + reserved // 8 + 1, np.int64)
    rules[:_SOWINGS] = game.pits, game.empty_capture, not open_ended, 0
    rules[_SOWINGS : _SOWINGS + game.pits * 256 * 4] = _sowings(game.pits).ravel()
    prepare = _Endgames(rules, seeds).extend if seeds else None
    return Engine(rules, advance, expand, _encode, int, payoff_in, prepare, reserved)


def _encode(state: Board) -> tuple[int, int, int]:
    own, other = state.sides[state.player], state.sides[1 - state.player]
    own_pits, other_pits = (int.from_bytes(bytes(side[:-1]), "little") for side in (own, other))
    return signed(own_pits), signed(other_pits), own[-1] - other[-1]


def _sowings(pits: int) -> Ints:
    ring = 2 * pits + 1
    pit, in_hand, place = np.ogrid[:pits, :256, :ring]
    dropped = (in_hand + ring - 1 - (place - pit - 1) % ring) // ring - in_hand * (place == pit)
    shifts = 8 * np.arange(pits)
    own = (dropped[..., :pits] << shifts).sum(axis=2)
    other = (dropped[..., pits + 1 :] << shifts).sum(axis=2)
    return np.stack([own, other, dropped[..., pits], (pit + in_hand)[..., 0] % ring], axis=2)


def _positions(pits: int, seeds: int) -> int:
    """Count the ways to lay out at most `seeds` seeds."""
    return comb(seeds + 2 * pits, seeds)


def _endgame_seeds(pits: int, total: int, memory: int) -> int:
    fitting = range(min(total, _ENDGAME_SEEDS) + 1)
    return max((seeds for seeds in fitting if _positions(pits, seeds) <= memory), default=0)


class _Endgames:
    """Adds one more seed to the solved endgames whenever the search has done about as much work."""

    def __init__(self, rules: Ints, most_seeds: int) -> None:
        self._rules, self._most_seeds = rules, most_seeds
        self._pits = pits = int(rules[_PITS])
        counts = range(most_seeds + 1)
        for pit in range(pits - 1):
            rules[_RANKS + pit * _ROW :][: len(counts)] = [comb(n + pit, pit + 1) for n in counts]
        ways = rules[_WAYS:][: len(counts)] = [comb(n + pits - 1, n) for n in counts]
        splits = [(own, seeds - own) for seeds in counts for own in range(seeds + 1)]
        starts = accumulate((ways[own] * ways[other] for own, other in splits), initial=0)
        for (own, other), start in zip(splits, starts, strict=False):
            rules[_BLOCKS + own * _ROW + other] = start

    def extend(self, nodes: int, check_clock: Callable[[], None]) -> None:
        """Solve as many seeds as `nodes` nodes of search justify."""
        rules = self._rules
        for seeds in range(rules[_SOLVED_SEEDS] + 1, self._most_seeds + 1):
            if _positions(self._pits, seeds) * _NODES_AN_ENDGAME > nodes:
                return
            for fewer in range(1, seeds // 2 + 1):
                firsts, seconds = _sides(self._pits, seeds - fewer), _sides(self._pits, fewer)
                rows = _ENDGAMES_BETWEEN_GLANCES // len(seconds) + 1
                for start in range(0, len(firsts), rows):
                    check_clock()
                    _solve_block(rules, firsts, seconds, start, start + rows)
            rules[_SOLVED_SEEDS] = seeds


@cache
def _sides(pits: int, seeds: int) -> Ints:
    """List every side with `seeds` seeds, in the order of `_rank`."""
    if pits == 1:
        return np.array([seeds])
    last = 8 * (pits - 1)
    return np.concatenate(
        [_sides(pits - 1, before) + (seeds - before << last) for before in range(seeds + 1)]
    )
