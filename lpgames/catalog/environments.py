"""The transitions of a Gymnasium environment that lists them, as its toy-text ones do."""

from typing import Any

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.errors import InputError

_HARMLESS_WRAPPERS = ("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "Record", "Render")


def read_environment(env: Any) -> tuple[Floats, Floats]:
    """Give rows of state, action, probability, next state and reward, and the start distribution.

    A step that terminates leads to one further state, which only returns to itself.
    """
    inner = getattr(env, "unwrapped", env)
    while env is not inner:
        if not (name := type(env).__name__).startswith(_HARMLESS_WRAPPERS):
            raise InputError(
                f"The wrapper {name} may change the game, and the table P does not show how. "
                "Pass env.unwrapped to solve the game without it."
            )
        env = env.env
    if getattr(inner, "fickle_passenger", False):
        raise InputError("The table P leaves out the fickle passenger, so it is another game.")
    try:
        starts = np.asarray(inner.initial_state_distrib, float)
        states = range(end := len(starts))
        rows = [
            (state, action, chance, end if terminated else states.index(int(following)), reward)
            for state in states
            for action in range(len(inner.P[state]))
            for chance, following, reward, terminated in inner.P[state][action]
        ]
        return np.array([*rows, (end, 0, 1, end, 0)], float), starts
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(
            "Expected an environment with `initial_state_distrib`, and with `P[state][action]` "
            "as a list of (probability, next state, reward, terminated), numbered from 0."
        ) from None
