"""The value of a given policy."""

from collections.abc import Mapping
from typing import Any

from lpgames.api.inputs import as_game
from lpgames.core.assessments import Evaluation
from lpgames.core.family import Problem
from lpgames.core.options import Trial
from lpgames.driver import assessing
from lpgames.driver.policies import resolve_policy
from lpgames.game import State


def evaluate(
    game: Any,
    policy: Any,
    *,
    method: str | None = None,
    games: int | None = None,
    seed: int | None = None,
    position: State | str | None = None,
    against: Any = None,
    parameters: Mapping[str, object] | None = None,
    tolerance: float | None = None,
) -> Evaluation:
    """Find what a policy is worth.

    Parameters
    ----------
    policy
        ``"uniform"``, ``"optimal"``, one of the game's own policies by name, a strategy file,
        ``"my.py:name"``, a mapping or a function from the state to an action or to probabilities,
        or a list with one of these a player.
    method
        ``linear`` for a sparse linear solve, ``iterative`` for in-place sweeps, or ``simulate``.
    games, seed
        For simulation. Giving `games` alone selects it.
    position
        Where to start, if not at the opening.
    against
        The policy of everyone but the first player.
    parameters
        Settings of a built-in policy, such as its threshold.
    tolerance
        The widest bounds accepted.

    Examples
    --------
    >>> from lpgames.catalog import Pig
    >>> round(evaluate(Pig(goal=10), "optimal").values[0], 6)
    0.709424
    """
    game = as_game(game)
    method = method or (None if games is None else "simulate")
    trial = Trial(
        method=method, games=games, seed=seed or 0, position=position, tolerance=tolerance
    )
    problem = Problem(game, position)
    policies = resolve_policy(problem, policy, parameters, against=against)
    return assessing.evaluate(problem, policies, trial)
