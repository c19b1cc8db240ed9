"""Hold an engine's state graph against the rules."""

import math
import random
from typing import Any

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.rules import Rules
from lpgames.errors import CertificationError
from lpgames.families.dice.verify.lookahead import lookahead
from lpgames.families.graphs.model.state_graph import CHANCE
from lpgames.families.graphs.verify.state_space import StateSpace
from lpgames.game import Action, Chance, Decision, State, Terminal

_SAMPLED_STATES = 300
_AGREEMENT = 1e-12


def audited(space: StateSpace) -> StateSpace:
    """Hold an engine's arrays against the rules, by what they make of random values.

    `lookahead` is a second statement of the rules, which checks every row. The plain rules check
    a sample of the states.
    """
    process = space.process
    probe = np.random.default_rng(0).uniform(1, 2, process.size)
    worth = process.rewards + (process.transitions @ probe)[:, None]
    restated = lookahead(space.game, space.states, probe)
    wrong = np.flatnonzero(~(abs(restated - worth[:, 0]) <= _AGREEMENT * abs(worth[:, 0])))
    faulty = process.sources[wrong[:1]].tolist()
    sample = random.Random(0).sample(range(process.size), min(process.size, _SAMPLED_STATES))
    for state in [space.start, *sample]:
        owner, expected = _by_plain_rules(space, space.states[state], probe)
        found = worth[process.choices(state)]
        same = owner == space.owners[state] and found.shape == expected.shape
        if not same or not abs(found - expected).max() <= _AGREEMENT * abs(found).max():
            faulty.append(state)
    if faulty:
        raise CertificationError(f"The engine departs from the rules at {space.name(faulty[0])!r}.")
    return space


def _by_plain_rules(space: StateSpace, state: State, probe: Floats) -> tuple[int, Floats]:
    game, reward = space.game, Rules(space.game).reward

    def after(state: State, move: Action) -> Any:
        paid = np.array(reward(state, move), float) if reward else 0.0
        turn = game.turn(following := game.play(state, move))
        if isinstance(turn, Terminal):
            return paid + np.array(turn.payoffs, float)
        try:
            return paid + np.full(space.players, probe[space.states.index(following)])
        except ValueError:
            return paid + (mean(following, turn) if isinstance(turn, Chance) else math.nan)

    def mean(state: State, turn: Chance) -> Any:
        return sum(float(chance) * after(state, outcome) for outcome, chance in turn.outcomes)

    turn = game.turn(state)
    if isinstance(turn, Chance):
        return CHANCE, np.array([mean(state, turn)])
    assert isinstance(turn, Decision)
    return turn.player, np.array([after(state, action) for action in turn.actions])
