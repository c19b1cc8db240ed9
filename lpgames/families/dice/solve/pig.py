"""Pig's state graph. Its states are the decisions; each roll is folded into the choice before."""

import math
from functools import lru_cache, partial

import numpy as np
from scipy.sparse import csr_array

from lpgames.catalog.pig import Pig, PigState
from lpgames.core.arrays import Ints
from lpgames.errors import TooLargeError, UnsupportedError, flag
from lpgames.families.dice.model.lazy_states import CodedStates
from lpgames.families.graphs.model.state_graph import StateGraph

MOST_TRANSITIONS = 100_000_000


def _encode(goal: int, state: PigState) -> int:
    code = state.player
    for digit in (*state.scores, state.turn_total):
        code = code * goal + digit
    return code


def _decode(goal: int, players: int, code: int) -> PigState:
    turn, total = divmod(code, goal)
    scores, player = _decode_turn(goal, players, turn)
    return PigState(scores, player, total)


@lru_cache(maxsize=1)  # A turn's states lie together.
def _decode_turn(goal: int, players: int, code: int) -> tuple[tuple[int, ...], int]:
    scores = tuple(code // goal**place % goal for place in reversed(range(players)))
    return scores, code // goal**players


def require_fit(game: Pig, start: PigState) -> None:
    """Refuse a graph that would be too large."""
    needs = [game.goal - score for score in start.scores]
    size = math.prod(needs) * (sum(needs) + game.players) // 2
    if size * (game.sides + 1) > MOST_TRANSITIONS:
        raise TooLargeError(
            f"This game of Pig has {size:,} states. The limit for a die of {game.sides} sides is "
            f"{MOST_TRANSITIONS // (game.sides + 1):,}. Lower the goal, or start later with "
            f"{flag('position')}."
        )


def graph(game: Pig, start: PigState) -> StateGraph:
    """List every decision with scores no lower than those at `start`."""
    if start.rolling:
        raise UnsupportedError("Start from the decision before the roll: leave out ':roll'.")
    require_fit(game, start)
    # A turn is a mover and the scores. Its states lie together, by turn total.
    spans = (game.players, *(game.goal - score for score in start.scores))
    mover, *gains = np.indices(spans).reshape(len(spans), -1)
    scores = np.array(gains) + np.array(start.scores)[:, None]
    needs = game.goal - scores[mover, np.arange(len(mover))]
    firsts = needs.cumsum() - needs
    turn = np.arange(len(needs)).repeat(needs)
    total = np.arange(len(turn)) - firsts[turn]

    passed = np.ravel_multi_index(((mover + 1) % game.players, *gains), spans)[turn]
    strides = np.array([math.prod(spans[player + 2 :]) for player in range(game.players)])
    owners = mover[turn].astype(np.int8)
    safe_faces = np.clip(needs[turn] - total - 2, 0, game.sides - 1)
    holds = firsts[passed + total * strides[owners]]
    offsets = np.concatenate([[0], np.cumsum(1 + (total > 0))])

    rewards = np.zeros((offsets[-1], game.players))
    winning_chance = (game.sides - 1 - safe_faces) / game.sides
    rewards[offsets[:-1], owners] = total == 0 if game.players == 1 else winning_chance
    transitions = _transitions(game.sides, offsets, firsts[passed], safe_faces, holds)
    codes = np.ravel_multi_index((mover, *scores), (game.players, *[game.goal] * game.players))
    states = CodedStates(
        codes[turn] * game.goal + total,
        partial(_encode, game.goal),
        partial(_decode, game.goal, game.players),
    )
    return StateGraph(states, owners, offsets, transitions, rewards, states.index(start))


def _transitions(
    sides: int, offsets: Ints, busts: Ints, safe_faces: Ints, holds: Ints
) -> csr_array:
    """Give the rows of "roll" and "hold". A safe face neither loses the turn nor wins."""
    rolls, may_hold = offsets[:-1], np.diff(offsets) == 2
    lengths = np.ones(offsets[-1] + 1, dtype=np.int32)
    lengths[0], lengths[rolls + 1] = 0, 1 + safe_faces
    starts = lengths.cumsum(dtype=np.int32)
    targets, weights = np.empty(starts[-1], dtype=np.int32), np.full(starts[-1], 1 / sides)
    roll_starts, hold_starts = starts[rolls], starts[rolls[may_hold] + 1]
    targets[roll_starts] = busts
    for face in range(2, sides + 1):
        safe = np.flatnonzero(safe_faces >= face - 1)
        targets[roll_starts[safe] + face - 1] = safe + face
    targets[hold_starts], weights[hold_starts] = holds[may_hold], 1
    return csr_array((weights, targets, starts), shape=(int(offsets[-1]), len(rolls)))
