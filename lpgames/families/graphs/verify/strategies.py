"""Read strategies onto a state space's choices."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lpgames.core.arrays import Bools, Floats
from lpgames.core.progress import task
from lpgames.families.graphs.verify.state_space import StateSpace
from lpgames.game import State
from lpgames.numerics.markov.connectivity import reachable

_STATES_BETWEEN_REPORTS = 4096
_MOST_WAVES = 500
"""Past this depth, asking at all the remaining states costs less than searching on."""


class Shares(NamedTuple):
    """One player's strategy: for each choice, the probability of the player's action in it.

    At the `silent` states the strategy gave no answer, and the shares are even.
    """

    of_choices: Floats
    silent: Bools


def even_shares(space: StateSpace, player: int) -> Shares:
    """Give the strategy that picks uniformly."""
    shares = 1 / space.action_counts(player)[space.process.sources]
    return Shares(shares, np.zeros(space.process.size, bool))


def shares_in(space: StateSpace, player: int, profile: Floats) -> Shares:
    """Take one player's strategy out of a probability for each choice."""
    shares = space.action_shares(player, profile)[space.action_slots(player)]
    return Shares(shares, np.zeros(space.process.size, bool))


def read_shares(
    space: StateSpace,
    player: int,
    ask: Callable[[State, Any], Sequence[Any] | None],
    *,
    everywhere: bool = True,
) -> Shares:
    """Ask for the probabilities at each state where the player moves, given it and its turn.

    Unless `everywhere`, states that the answers so far rule out may be left silent.
    """
    process, counts = space.process, space.action_counts(player)
    slots, silent = space.action_slots(player), space.movers(player)
    by_slot, firsts = (1 / counts).repeat(counts), (counts.cumsum() - counts).tolist()
    unseen, wave = np.ones(process.size, bool), np.array([space.start])
    with task("Reading the strategy", total=int(silent.sum())) as advance:
        for waves_left in reversed(range(1 if everywhere else _MOST_WAVES)):
            wave = wave if waves_left else np.flatnonzero(unseen)
            unseen[wave] = False
            for number, place in enumerate(wave[silent[wave]].tolist(), 1):
                state = space.states[place]
                if (answer := ask(state, space.game.turn(state))) is not None:
                    by_slot[firsts[place] : firsts[place] + len(answer)] = answer
                    silent[place] = False
                if not number % _STATES_BETWEEN_REPORTS:
                    advance(_STATES_BETWEEN_REPORTS)
            if not unseen.any():
                break
            choices = process.choices_of(wave)
            following = process.transitions[choices[by_slot[slots[choices]] > 0]].indices
            if not len(wave := np.unique(following[unseen[following]])):
                break
    return Shares(by_slot[slots], silent)


def joint(strategies: Iterable[Shares]) -> Floats:
    """Give the probability of each choice."""
    return np.asarray(np.prod([shares.of_choices for shares in strategies], axis=0))


def first_gaps(space: StateSpace, strategies: Sequence[Shares]) -> Bools:
    """Give the silent states that play can reach, where players who are left out do anything."""
    silent = np.any([shares.silent for shares in strategies], axis=0)
    if not silent.any():
        return np.asarray(silent)
    chain = space.process.mixing(joint(strategies) * ~silent[space.process.sources])
    return np.asarray(silent & reachable(chain, space.start))
