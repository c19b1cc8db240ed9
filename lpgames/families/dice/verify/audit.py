"""Hold an engine's state graph against the rules."""

import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.errors import CertificationError
from lpgames.families.graphs.verify.listing import CHANCE, Listing
from lpgames.game import Action, Chance, State, Terminal

_SAMPLED_STATES = 300
_AGREEMENT = 1e-12


def audited(listing: Listing, look_ahead: Callable[[Floats], Floats]) -> Listing:
    """Hold an engine's arrays against the rules, by what they make of random values.

    `look_ahead` is a second statement of the rules, which checks every row. The plain rules check
    a sample of the states.
    """
    process = listing.process
    probe = np.random.default_rng(0).uniform(1, 2, process.size)
    worth = process.rewards + (process.transitions @ probe)[:, None]
    wrong = np.flatnonzero(~(abs(look_ahead(probe) - worth[:, 0]) <= _AGREEMENT * abs(worth[:, 0])))
    faulty = process.sources[wrong[:1]].tolist()
    sample = random.Random(0).sample(range(process.size), min(process.size, _SAMPLED_STATES))
    for state in [listing.start, *sample]:
        owner, expected = _by_plain_rules(listing, listing.states[state], probe)
        found = worth[process.choices(state)]
        same = owner == listing.owners[state] and found.shape == expected.shape
        if not same or not abs(found - expected).max() <= _AGREEMENT * abs(found).max():
            faulty.append(state)
    if faulty:
        raise CertificationError(
            f"The engine departs from the rules at {listing.name(faulty[0])!r}."
        )
    return listing


def _by_plain_rules(listing: Listing, state: State, probe: Floats) -> tuple[int, Floats]:
    game: Any = listing.game

    def after(state: State, move: Action) -> Any:
        paid = np.array(game.reward(state, move), float) if hasattr(game, "reward") else 0.0
        turn = game.turn(following := game.play(state, move))
        if isinstance(turn, Terminal):
            return paid + np.array(turn.payoffs, float)
        try:
            return paid + np.full(listing.players, probe[listing.states.index(following)])
        except ValueError:
            return paid + (mean(following, turn) if isinstance(turn, Chance) else math.nan)

    def mean(state: State, turn: Chance) -> Any:
        return sum(float(chance) * after(state, outcome) for outcome, chance in turn.outcomes)

    turn = game.turn(state)
    if isinstance(turn, Chance):
        return CHANCE, np.array([mean(state, turn)])
    return turn.player, np.array([after(state, action) for action in turn.actions])
