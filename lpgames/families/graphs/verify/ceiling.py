"""Prove upper bounds on the total reward of a decision process.

Suppose that for every choice of every state, ``bound[state]`` is more than the choice's reward
plus the expected `bound` of what follows, by a margin that covers rounding. Then no policy earns
more than `bound`: one that ends gives up the margin at each step, and one that does not gives it
up for ever. `_proves` tests just that. The rest of this file searches for such a vector, as the
value of the process that pays two margins more a step, and need not be trusted.

Lower bounds are the ceilings of the negated rewards.
"""

import numpy as np

from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.compiled import kernel
from lpgames.errors import CertificationError, flag
from lpgames.numerics.markov.chains import closed_classes
from lpgames.numerics.markov.connectivity import can_reach, components, ways_to
from lpgames.numerics.markov.linear import solve_transient
from lpgames.numerics.markov.process import Process
from lpgames.numerics.markov.shortest_path import as_shortest_path

ROUNDOFF = 2.0**-53

_FIRST_SWEEPS = 100
_LATER_SWEEPS = 20
_MOST_ROUNDS = 500
_ROUNDINGS_IN_A_MIX = 16
_SPARE_ROUNDINGS = 4
"""Beyond a row's own sum: for its probabilities, the discount, the reward and the comparison."""


def ceiling(process: Process, guess: Floats | None = None) -> Floats:
    """Bound the greatest total reward from each state. It is infinite where none was proven."""
    bounds = np.zeros(process.size) if guess is None else np.nan_to_num(guess, posinf=0, neginf=0)
    # Bounds that are still falling may hold, but they are not yet tight.
    if _relax(process, bounds, _FIRST_SWEEPS) and _proves(process, bounds):
        return bounds
    path = as_shortest_path(process)
    merged = np.zeros(path.process.size)
    merged[path.places] = bounds
    bounds = _search(path.process, merged)[path.places]
    unbounded = can_reach(process, bounds == np.inf)
    bounds[path.doomed], bounds[unbounded] = -np.inf, np.inf
    return bounds


def margins(process: Process, values: Floats) -> Floats:
    """Bound the rounding error in the worth of each choice."""
    size = abs(process.rewards) + process.transitions @ abs(values) + _least_size(process)
    return np.asarray((np.diff(process.transitions.indptr) + _SPARE_ROUNDINGS) * ROUNDOFF * size)


def rounded_up(process: Process, gross: Floats) -> Process:
    """Raise rewards that are sums by what cancellation may have lost. `gross` adds up the sizes.

    A loop that pays exactly 0 is left so.
    """
    if not (lost := np.maximum(gross - abs(process.rewards), 0)).any():
        return process
    lost[~process.leaks & (process.rewards == 0)] = 0
    return process.paying(process.rewards + _ROUNDINGS_IN_A_MIX * ROUNDOFF * lost)


def _least_size(process: Process) -> float:
    """Keep the margin from vanishing where the values do."""
    return process.unit or ROUNDOFF


def _proves(process: Process, bounds: Floats) -> bool:
    needed = process.look_ahead(bounds) + margins(process, bounds)
    return bool(np.isfinite(bounds).all() and (needed <= bounds[process.sources]).all())


def _search(process: Process, bounds: Floats) -> Floats:
    """Iterate over policies that end. If a better one does not, the reward has no bound."""
    for round_number in range(_MOST_ROUNDS):
        worth = process.look_ahead(bounds) + 2 * margins(process, bounds)
        chosen = process.best(worth)
        chain = process.taking(chosen)
        if (closed := closed_classes(chain) >= 0).any():
            if round_number:
                return _without(process, can_reach(process, closed), bounds)
            chosen = np.where(can_reach(chain, closed), ways_to(process, process.leaks), chosen)
            chain = process.taking(chosen)
        bounds = bounds + solve_transient(chain.paying(worth[chosen] - bounds))
        _relax(process, bounds, _LATER_SWEEPS)
        if _proves(process, bounds):
            return bounds
    raise CertificationError(f"No bound was proven in {_MOST_ROUNDS} rounds. Try {flag('exact')}.")


def _without(process: Process, unbounded: Array, guess: Floats) -> Floats:
    bounds = np.full(process.size, np.inf)
    if len(rest := np.flatnonzero(~unbounded)):
        bounds[rest] = _search(process.within(rest, np.zeros(process.size))[0], guess[rest])
    return bounds


def _relax(process: Process, bounds: Floats, sweeps: int) -> bool:
    """Sweep in place, and tell whether the bounds came to rest."""
    order, ends, _ = components(process)
    rewards = np.ascontiguousarray(process.rewards)
    size = _least_size(process)
    return _sweep_components(order, ends, *process.arrays, rewards, size, bounds, sweeps)


@kernel
def _sweep_components(
    order: Ints,
    ends: Ints,
    offsets: Ints,
    rows: Array,
    targets: Array,
    weights: Floats,
    rewards: Floats,
    least_size: float,
    bounds: Floats,
    sweeps: int,
) -> bool:
    """Sweep each component until every bound lies a little over one margin above its choices."""
    rested = True
    for component in range(len(ends) - 1):
        for _ in range(sweeps):
            moved = False
            for place in range(ends[component], ends[component + 1]):
                state, wanted, slack = order[place], -np.inf, 0.0
                for choice in range(offsets[state], offsets[state + 1]):
                    worth, size = rewards[choice], abs(rewards[choice]) + least_size
                    for entry in range(rows[choice], rows[choice + 1]):
                        term = weights[entry] * bounds[targets[entry]]
                        worth, size = worth + term, size + abs(term)
                    margin = (rows[choice + 1] - rows[choice] + _SPARE_ROUNDINGS) * ROUNDOFF * size
                    if worth + 2 * margin > wanted:
                        wanted, slack = worth + 2 * margin, margin / 2
                if abs(bounds[state] - wanted) > slack:
                    bounds[state], moved = wanted, True
            if not moved:
                break
        else:
            rested = False
    return rested
