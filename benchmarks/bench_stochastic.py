"""State graphs, beside QuantEcon."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Row, timed, timed_alone
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_array

import lpgames
from lpgames.catalog import Pig, ShutTheBox, Soccer

ACTIONS, SUCCESSORS, DISCOUNT, ACCURACY = 4, 5, 0.99, 1e-6


def rows() -> Iterator[Row]:
    yield random_mdp()
    yield growth()
    yield whole_game("Two-player Pig to 100, to 1e-9", Pig(), 0.530592725, 10)
    yield whole_game("Shut the Box", ShutTheBox(), 0.502810, 2)
    yield whole_game("Soccer", Soccer(), 0.218484, 3)


def arrays(states: int) -> tuple:
    """Draw a process, as the arguments of ``DiscreteDP``."""
    generator, pairs = np.random.default_rng(0), states * ACTIONS
    weights = generator.dirichlet(np.ones(SUCCESSORS), pairs).ravel()
    targets = generator.integers(states, size=len(weights))
    moves = csr_array((weights, targets, np.arange(pairs + 1) * SUCCESSORS), (pairs, states))
    return generator.random(pairs), moves, DISCOUNT, *np.divmod(np.arange(pairs), ACTIONS)


def solve_arrays(*given: object) -> lpgames.Solution:
    return lpgames.solve(lpgames.MDP.from_quantecon(*given), tolerance=ACCURACY)


def random_mdp() -> Row:
    """Both sides start from the arrays. The peer's other two methods take far longer."""
    given = arrays(100_000)

    def peer(sweeps: int) -> np.ndarray:
        return DiscreteDP(*given).solve("mpi", epsilon=ACCURACY, k=sweeps).v

    theirs, values = min(
        (timed(partial(peer, sweeps), repeats=5) for sweeps in (5, 10, 20)), key=lambda run: run[0]
    )
    ours, solution = timed(partial(solve_arrays, *given), repeats=5)
    assert abs(np.asarray(solution.state_values) - values).max() <= 2 * ACCURACY
    work = "MDP of 100,000 states to 1e-6, bound included"
    return Row(work, ours, "faster", ours < theirs, "QuantEcon, its best method and k", theirs)


def growth() -> Row:
    setup = "import lpgames\nfrom lpgames.catalog import Pig\nlpgames.solve(Pig(9))"
    lpgames.solve(Pig(9))  # Compiling in the first process would swell its memory.
    (base, idle), (small, some), (large, much) = (
        timed_alone(setup, f"lpgames.solve(Pig({goal}))") for goal in (9, 58, 125)
    )
    time, memory = (large - base) / (small - base), (much - idle) / (some - idle)
    note = f"{time:.1f}x the time, {memory:.1f}x the memory"
    met = max(time, memory) <= 13
    return Row("Pig to 125, ten times the states of Pig to 58", large, "about 10x", met, note=note)


def whole_game(work: str, game: lpgames.Game, value: float, target: int) -> Row:
    seconds, solution = timed(lambda: lpgames.solve(game), repeats=2)
    assert abs(solution.values[0] - value) < 1e-6
    return Row(work, seconds, f"{target} s", seconds <= target)
