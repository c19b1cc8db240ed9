"""The state graph of a game in which a roll and a move take turns."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lpgames.core.arrays import Array, Floats
from lpgames.families.dice.model.lazy_states import RolledStates
from lpgames.families.graphs.model.state_graph import CHANCE, StateGraph
from lpgames.game import State

END = -1


class Moves(NamedTuple):
    """The legal moves of each position after each possible roll, in that order.

    Attributes
    ----------
    counts
        How many moves each has.
    successors
        By move: the position that it leads to, or `END`.
    rewards
        Moves by players, with the payoffs of an ending.
    """

    counts: Array
    successors: Array
    rewards: Array


def roll_graph(
    states: RolledStates, chances: Floats, movers: Array, moves: Moves, start: State
) -> StateGraph:
    """Assemble the graph. `chances` is positions by rolls, and `movers` is by position."""
    positions, rolls = len(states.positions), states.possible.sum(axis=1)
    continuing = moves.successors != END
    targets = [np.arange(positions, len(states)), moves.successors[continuing]]
    weights = np.ones(sum(map(len, targets)))
    weights[: len(targets[0])] = chances[states.possible]
    rewards = np.zeros((positions + len(continuing), moves.rewards.shape[1]))
    rewards[positions:] = moves.rewards
    row_starts = np.concatenate([[0], rolls, continuing], dtype=np.int32).cumsum(dtype=np.int32)
    transitions = csr_array(
        (weights, np.concatenate(targets, dtype=np.int32), row_starts),
        shape=(len(rewards), len(states)),
    )
    owners = np.concatenate([np.full(positions, CHANCE), movers.repeat(rolls)], dtype=np.int8)
    offsets = np.concatenate([np.arange(positions + 1), positions + moves.counts.cumsum()])
    return StateGraph(states, owners, offsets, transitions, rewards, states.index(start))
