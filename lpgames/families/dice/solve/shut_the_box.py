"""Shut the Box's state graph. Open tiles are bits, with tile 1 the lowest."""

from functools import partial
from itertools import combinations

import numpy as np

from lpgames.catalog.shut_the_box import BoxState, ShutTheBox
from lpgames.core.arrays import Ints
from lpgames.families.dice.model.lazy_states import CodedStates, RolledStates
from lpgames.families.dice.solve.roll_graph import END, Moves, roll_graph
from lpgames.families.graphs.model.state_graph import StateGraph

ROLLS = range(1, 13)

_ONE_DIE = np.array([1] * 6 + [0] * 6) / 6
_TWO_DICE = (6 - abs(np.array(ROLLS) - 7)) / 36


def _bits(tiles: tuple[int, ...]) -> int:
    return sum(1 << tile - 1 for tile in tiles)


def _encode(count: int, state: BoxState) -> int:
    return state.target << count | _bits(state.tiles)


def _decode(count: int, code: int) -> BoxState:
    tiles = tuple(tile for tile in range(1, count + 1) if code >> tile - 1 & 1)
    return BoxState(tiles, target=code >> count)


def _closings(count: int) -> Ints:
    """Give the sets of tiles that add up to each roll, in the rules' order. Pad with zeros."""
    sets = [tiles for size in range(1, 5) for tiles in combinations(range(1, count + 1), size)]
    rows = [[_bits(tiles) for tiles in sets if sum(tiles) == roll] for roll in ROLLS]
    width = max(map(len, rows))
    return np.array([row + [0] * (width - len(row)) for row in rows])


def graph(game: ShutTheBox, start: BoxState) -> StateGraph:
    """List every open box, against every score to beat that can follow `start`."""
    boxes = np.arange(1 << game.tiles)
    sums = (boxes[:, None] >> np.arange(game.tiles) & 1) @ np.arange(1, game.tiles + 1)
    ahead = sum(start.tiles) if game.players == 2 and not start.target else 0
    targets = np.arange(start.target, start.target + ahead + 1)[:, None]
    codes = (targets << game.tiles | boxes)[sums >= np.maximum(targets, 1)]
    if not start.target:
        # Player 1 never reopens a tile, which is what bounds the scores to beat.
        codes = codes[(codes >= len(boxes)) | (codes & ~_bits(start.tiles) == 0)]
    chances = np.where(sums[codes % len(boxes), None] > 6, _TWO_DICE, _ONE_DIE)
    positions = CodedStates(codes, partial(_encode, game.tiles), partial(_decode, game.tiles))
    states = RolledStates(positions, ROLLS, chances > 0)
    return roll_graph(states, chances, codes >= len(boxes), _moves(game, states, sums), start)


def _moves(game: ShutTheBox, states: RolledStates, sums: Ints) -> Moves:
    codes, full = states.positions.codes, len(sums) - 1
    position, roll = np.nonzero(states.possible)
    closings = _closings(game.tiles)[roll]
    legal = (closings > 0) & (codes[position, None] & closings == closings)
    stuck = ~legal.any(axis=1)
    legal[stuck, 0], closings[stuck, 0] = True, 0
    counts = legal.sum(axis=1)
    after, stops = codes[position].repeat(counts) - closings[legal], stuck.repeat(counts)

    score, target = sums[after & full], after >> game.tiles
    hands_over = stops & (target == 0) & (game.players == 2)
    ends = ~hands_over & (stops | (score < np.maximum(target, 1)))
    successors = codes.searchsorted(np.where(hands_over, score << game.tiles | full, after))
    if game.players == 1:
        payoffs = [score if game.objective == "score" else score == 0]
    else:
        first_wins = np.where(target == 0, 1, (1 + np.sign(score - target)) / 2)
        payoffs = [first_wins, 1 - first_wins]
    return Moves(counts, np.where(ends, END, successors), np.column_stack(payoffs) * ends[:, None])
