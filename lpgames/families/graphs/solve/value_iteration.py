"""Value iteration, modified policy iteration, and policy evaluation by sweeps.

A small last change is not a small error, so these only offer candidates: one each time that the
estimated error has fallen by another factor. The caller stops at the first that it can certify.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.progress import task
from lpgames.errors import CertificationError
from lpgames.numerics.markov.backups import compiled, improve, sweep
from lpgames.numerics.markov.chains import total_reward
from lpgames.numerics.markov.connectivity import end_components
from lpgames.numerics.markov.process import Process
from lpgames.numerics.markov.stochastic_game import Answer, StochasticGame

MOST_SWEEPS = 200_000
MOST_WORK = 2 * 10**10

_EVALUATION_SWEEPS = 20
_HORIZONS = (30, 300, 3000)
_NOISE = 1e-15


def sweep_limit(process: Process) -> int:
    """Give the number of sweeps after which an iteration has failed."""
    return min(MOST_SWEEPS, 1000 + MOST_WORK // (process.transitions.nnz + process.size))


def limit_reached(method: str, sweeps: int, change: float) -> CertificationError:
    """Build the error for an iteration that ran out."""
    return CertificationError(
        f"{method} reached its limit of {sweeps:,} sweeps with values still changing by "
        f"{change:.3g}. Use the default method."
    )


def value_iteration(
    game: StochasticGame, accuracy: float, *, modified: bool = False
) -> Iterator[Answer]:
    """Sweep in place, from the end of play to its start. `modified` adds sweeps of the policy."""
    process, order = game.process, game.components.order
    graph, values, chosen = compiled(game), game.zeros(), process.offsets[:-1].copy()
    residuals: list[float] = []
    limit = sweep_limit(process)
    with task("Sweeping") as advance:
        for _ in range(limit // (_EVALUATION_SWEEPS if modified else 1)):
            residuals.append(sweep(graph, order, values, values, chosen)[0])
            settled = residuals[-1] <= _NOISE * abs(values).max()
            if settled or _estimated_error(residuals) <= accuracy:
                yield Answer(values.copy(), game.pure(chosen), residuals.copy())
                if settled:
                    return
                accuracy /= 100
            if modified:
                chain = compiled(StochasticGame(process.taking(chosen), game.owners))
                for _ in range(_EVALUATION_SWEEPS):
                    sweep(chain, order, values, values, np.arange(process.size))
            advance(1)
    raise limit_reached("The iteration", limit, residuals[-1])


def multiplayer_value_iteration(game: StochasticGame, accuracy: float) -> Iterator[Answer]:
    """Run value iteration for several players.

    Where play may loop for ever, the sweeps can swing for ever or settle on a false solution, and
    a greedy policy may get nowhere. A discount rules all that out, and a slight enough one leaves
    the best policy as it is.
    """
    process, failure = game.process, None
    try:
        yield from value_iteration(game, accuracy)
    except CertificationError as error:
        failure = error
    if end_components(process)[1].any():
        for horizon in _HORIZONS:
            answer = next(value_iteration(game.discounted(1 - 1 / horizon), accuracy))
            yield replace(answer, values=total_reward(process.mixing(answer.profile))[0])
    if failure:
        raise failure


def _estimated_error(changes: list[float]) -> float:
    """Sum the changes to come, were they to keep shrinking at the recent rate."""
    span = min(len(changes) - 1, 10)
    if not span or changes[-1] >= changes[-1 - span]:
        return np.inf
    return float(changes[-1] / (1 - (changes[-1] / changes[-1 - span]) ** (1 / span)))


def extrapolated_policy_iteration(
    game: StochasticGame, discount: float, accuracy: float, most_rounds: int | None = None
) -> Iterator[Answer]:
    """Run modified policy iteration for one player whose every step has the same discount.

    The error then has a constant part that MacQueen's extrapolation removes, so it shrinks as
    fast as play forgets its start, however near to 1 the discount is.
    """
    process, horizon = game.process.column(0), 1 / (1 - discount)
    values, chosen = np.zeros(process.size), process.offsets[:-1].copy()
    residuals: list[float] = []
    limit = sweep_limit(process)
    for _ in range(most_rounds or limit // _EVALUATION_SWEEPS):
        worth = process.look_ahead(values)
        switches = improve(process.offsets, worth, chosen)
        following = worth[chosen]
        low, high = _range(following - values)
        residuals.append(high - low)
        values += (low + high) / 2 * horizon
        settled = high - low <= 4 * _NOISE * abs(values).max()
        if settled or (high - low) * horizon <= accuracy:
            yield Answer(values[:, None].copy(), game.pure(chosen), residuals.copy())
            if settled:
                return
            accuracy /= 100
        # While many states still switch, accurate values of the policy are of little use.
        goal = max((high - low) * min(0.1, switches / process.size), accuracy / horizon / 2)
        first = following + (low + high) / 2 * discount * horizon
        values = _evaluated(process.taking(chosen), first, discount, goal)
    raise limit_reached("Modified policy iteration", limit, residuals[-1])


def _evaluated(chain: Process, values: Floats, discount: float, goal: float) -> Floats:
    for _ in range(_EVALUATION_SWEEPS):
        before, values = values, chain.transitions @ values
        values += chain.rewards
        low, high = _range(values - before)
        if high - low <= goal:
            break
    return values + (low + high) / 2 * discount / (1 - discount)


def _range(changes: Floats) -> tuple[float, float]:
    return float(changes.min()), float(changes.max())


def evaluate_by_sweeps(chain: Process, accuracy: float) -> Iterator[Floats]:
    """Offer ever better values for a chain, by in-place sweeps."""
    game = StochasticGame(chain, np.full(chain.size, -1, np.int8))
    return (answer.values for answer in value_iteration(game, accuracy))
