"""One player: the linear program, and the preparation that it shares with value iteration.

The values are the least ``v`` with ``v >= rewards + transitions @ v`` for every choice. The dual
variable of a choice is its *occupancy*, the expected discounted number of times that it is taken.
Without a discount both methods need `as_shortest_path` first, and their values then give a policy
only if ties go to the choices that make progress.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, eye_array

from lpgames.core.arrays import Floats, Ints
from lpgames.errors import CertificationError, TooLargeError
from lpgames.numerics import lp
from lpgames.numerics.markov.chains import visits
from lpgames.numerics.markov.connectivity import end_components, ways_to
from lpgames.numerics.markov.process import Process
from lpgames.numerics.markov.shortest_path import as_shortest_path
from lpgames.numerics.markov.stochastic_game import Answer, StochasticGame

MOST_CHOICES_FOR_LP = 300_000

_TIES = (1e-12, 1e-9, 1e-6)


def via_shortest_path(
    game: StochasticGame, method: Callable[[StochasticGame], Iterable[Answer]]
) -> Iterator[Answer]:
    """Run a method that needs every good policy to end."""
    process = game.process.column(0)
    path = as_shortest_path(process)
    if not path.idle.any() and not path.doomed.any():
        yield from method(game)
        return
    if path.doomed[game.start]:
        raise CertificationError("No policy is sure to end.")
    ready = StochasticGame.alone(path.process, int(path.places[game.start]))
    for answer in method(ready):
        values = np.where(path.doomed, -np.inf, answer.values[path.places, 0])
        for tie in _TIES:
            profile = game.pure(_progressing(process, values, tie))
            counted = None
            if answer.occupancies is not None:
                counted = visits(process.mixing(profile), game.start)[process.sources] * profile
            yield replace(answer, values=values[:, None], profile=profile, occupancies=counted)


def _progressing(process: Process, values: Floats, tie: float) -> Ints:
    """Choose among the nearly best so that play ends, or else idles where that is worth as much."""
    worth = process.look_ahead(values)
    slack = tie * abs(values[np.isfinite(values)]).max()
    good = worth >= process.highest(worth)[process.sources] - slack
    resting = good & (process.rewards == 0) & (abs(values[process.sources]) <= slack)
    ways = ways_to(process, process.leaks | end_components(process, resting)[1], good)
    return np.where(ways >= 0, ways, process.best(worth))


def balance(process: Process) -> csr_array:
    """Give the matrix that takes values to each choice's own state's value, less what follows."""
    count = len(process.rewards)
    if count > MOST_CHOICES_FOR_LP:
        raise TooLargeError(
            f"The linear program would have {count:,} constraints, past the limit of "
            f"{MOST_CHOICES_FOR_LP:,}. Use the default method."
        )
    return csr_array(eye_array(process.size, format="csr")[process.sources] - process.transitions)


def linear_program(game: StochasticGame, backend: lp.Backend | None = None) -> Iterator[Answer]:
    """Solve for the value of every state, and again for the occupancies from the start."""
    process = game.process
    paid = process.rewards[process.rewards != 0]
    scale = float(np.median(abs(paid))) if len(paid) else 1
    matrix, rewards = balance(process), process.rewards[:, 0] / scale
    for candidate in (backend,) if backend else (lp.SIMPLEX, lp.INTERIOR_POINT, lp.CLARABEL):
        if everywhere := lp.minimise(np.ones(process.size), matrix, rewards, candidate):
            chosen, solved = process.best(everywhere.dual), everywhere.primal * scale
            # With the policy's constraints alone, ties cannot split the occupancies.
            at_start = np.eye(1, process.size, game.start)[0]
            if played := lp.minimise(at_start, matrix[chosen], rewards[chosen], candidate):
                occupancies = np.zeros(len(process.rewards))
                occupancies[chosen] = np.maximum(played.dual, 0)
                yield Answer(solved[:, None], game.pure(chosen), occupancies=occupancies)
