"""Policy iteration, for any number of players who move in turn.

Each round solves a linear system for the policy's values, and switches to strictly better choices.
With one player that ends at the optimum (Howard). With two it can cycle, so after a repeat the last
player is brought to a best response before anyone else may switch (Hoffman and Karp). With more
even that can cycle, and a mixed equilibrium is sought among the contested states.

Without a discount, a policy may never end, and a tie may hide that looping for ever is better. In
either case the rounds first run with a slight discount, under which neither can happen.
"""

import numpy as np

from lpgames.core.arrays import Floats, Ints
from lpgames.core.progress import task
from lpgames.errors import CertificationError
from lpgames.numerics.markov.backups import compiled, sweep
from lpgames.numerics.markov.chains import total_reward
from lpgames.numerics.markov.connectivity import end_components
from lpgames.numerics.markov.mixed import mixed_equilibrium
from lpgames.numerics.markov.stochastic_game import Answer, StochasticGame, improved, tie_margin

MOST_ROUNDS = 5000

_SLIGHT_DISCOUNT = 1 - 1e-8
_FREE_ROUNDS = 100
_WARMING_WORK = 5 * 10**8
_CALM_SWEEPS = 5


def _warm_start(game: StochasticGame, residuals: list[float]) -> Ints:
    """Find a good first policy by sweeps, which cost far less than linear solves."""
    process = game.process
    graph, values, chosen = compiled(game), game.zeros(), process.offsets[:-1].copy()
    calm = 0
    for _ in range(min(process.size, 10 + _WARMING_WORK // (process.transitions.nnz + 10**5))):
        change, switches = sweep(graph, game.components.order, values, values, chosen)
        residuals.append(change)
        if (calm := 0 if switches else calm + 1) == _CALM_SWEEPS:
            break
    return chosen


def policy_iteration(game: StochasticGame, *, warm: bool = False) -> Answer:
    """Solve a turn-based game, from the greedy policy or a `warm` one that sweeps find."""
    process = game.process
    residuals: list[float] = []
    if warm:
        chosen = _warm_start(game, residuals)
    else:
        chosen = process.best(game.to_chooser(process.rewards))
    answer = _rounds(game, chosen, residuals, must_end=True)
    if answer is None or _may_prefer_looping(game, answer):
        patient = _rounds(game.discounted(_SLIGHT_DISCOUNT), chosen, residuals)
        assert patient is not None
        answer = _rounds(game, process.best(patient.profile), residuals)
    assert answer is not None
    return answer


def _rounds(
    game: StochasticGame, chosen: Ints, residuals: list[float], *, must_end: bool = False
) -> Answer | None:
    process, orderly = game.process, False
    seen: dict[int, int] = {}
    with task("Improving the policy") as advance:
        for number in range(MOST_ROUNDS):
            values, closed = total_reward(process.taking(chosen))
            if must_end and closed.any():
                return None
            repeated = seen.setdefault(hash(chosen.tobytes()), number) != number
            if repeated and orderly:
                return _escape(game, chosen, number - seen[hash(chosen.tobytes())], residuals)
            if not orderly and (repeated or number == _FREE_ROUNDS):
                orderly, seen = True, {}
            following, residual = _switch(game, values, chosen, orderly=orderly)
            residuals.append(residual)
            if (following == chosen).all():
                return Answer(values, game.pure(chosen), residuals)
            chosen = following
            advance(1)
    raise CertificationError(f"Policy iteration did not settle in {MOST_ROUNDS:,} rounds.")


def _switch(
    game: StochasticGame, values: Floats, chosen: Ints, *, orderly: bool
) -> tuple[Ints, float]:
    """Give the next policy, and the largest gain from a single switch."""
    worth = game.to_chooser(game.process.look_ahead(values))
    better = improved(game.process, worth, chosen)
    moved = better != chosen
    residual = float(np.fmax.reduce(worth[better[moved]] - worth[chosen[moved]], initial=0))
    if orderly and moved.any():
        moved &= game.owners == game.owners[moved].max()
    return np.where(moved, better, chosen), residual


def _escape(game: StochasticGame, chosen: Ints, period: int, residuals: list[float]) -> Answer:
    """Deal with a cycle of policies. Where interests are opposed, only rounding makes one."""
    profile = game.pure(chosen)
    if game.columns > 1:
        for _ in range(period - 1):
            values = total_reward(game.process.taking(chosen))[0]
            chosen = _switch(game, values, chosen, orderly=True)[0]
            profile[chosen] += 1
        profile = mixed_equilibrium(game, profile / period)
    return Answer(total_reward(game.process.mixing(profile))[0], profile, residuals)


def _may_prefer_looping(game: StochasticGame, answer: Answer) -> bool:
    process = game.process
    spare = (answer.profile == 0) & ~process.leaks & (game.to_chooser(process.rewards) == 0)
    if not spare.any():
        return False
    held = game.to_chooser(answer.values[process.sources])
    worth = game.to_chooser(process.look_ahead(answer.values))
    if not (spare := spare & (held < 0) & (worth >= held - tie_margin(process, held))).any():
        return False
    return bool((spare & end_components(process, spare | (answer.profile > 0))[1]).any())
