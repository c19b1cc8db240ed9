"""The best long-run reward per step, for one player (Puterman, chapter 9).

The *gain* may differ by state, where play can settle in classes that it cannot leave. Every method
here allows for that. Play that ends has a gain of 0.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import block_array, csr_array, eye_array

from lpgames.core.arrays import Floats, Ints
from lpgames.errors import CertificationError
from lpgames.families.graphs.solve.solitaire import balance
from lpgames.families.graphs.solve.value_iteration import limit_reached, sweep_limit
from lpgames.numerics import lp
from lpgames.numerics.markov.chains import long_run
from lpgames.numerics.markov.policy_iteration import MOST_ROUNDS
from lpgames.numerics.markov.process import Process
from lpgames.numerics.markov.stochastic_game import Answer, improved, tie_margin

_SLACK_IN_GAIN = 100


def _answer(process: Process, chosen: Ints, gain: Floats, **rest: Any) -> Answer:
    profile = np.bincount(chosen, minlength=len(process.rewards)).astype(np.float64)
    return Answer(gain[:, None], profile, **rest)


def policy_iteration(process: Process) -> Iterator[Answer]:
    """Improve the gain where that is possible, and else the bias."""
    chosen, residuals, seen = process.best(process.rewards), [], set()
    for _ in range(MOST_ROUNDS):
        gain, bias = long_run(process.taking(chosen))
        prospects, worth = process.transitions @ gain, process.look_ahead(bias)
        slack = _SLACK_IN_GAIN * tie_margin(process, gain)
        top = process.highest(prospects)
        worth[prospects < (top - slack)[process.sources]] = -np.inf
        better = improved(process, worth, chosen)
        if (rising := top > prospects[chosen] + slack).any():
            better = np.where(rising, better, chosen)
        residuals.append(float(abs(process.highest(worth) - gain - bias).max()))
        seen.add(hash(chosen.tobytes()))
        if hash(better.tobytes()) in seen:
            yield _answer(process, chosen, gain, residuals=residuals, bias=bias)
            return
        chosen = better
    raise CertificationError(f"Policy iteration did not settle in {MOST_ROUNDS:,} rounds.")


def value_iteration(process: Process, accuracy: float) -> Iterator[Answer]:
    """Take half steps, so that no cycle can make the changes oscillate. They tend to the gain."""
    bias, gain, residuals = np.zeros(process.size), np.full(process.size, np.inf), []
    limit, next_offer = sweep_limit(process), 0
    for number in range(limit):
        worth = process.look_ahead(bias)
        before, gain = gain, process.highest(worth) - bias
        residuals.append(float(abs(gain - before).max()))
        if residuals[-1] <= accuracy and number >= next_offer:
            yield _answer(process, process.best(worth), gain, residuals=residuals[1:], bias=bias)
            next_offer = 2 * number
        bias = bias + gain / 2
    raise limit_reached("Value iteration", limit, residuals[-1])


def gain_constraints(process: Process) -> csr_array:
    """Give the program's matrix over the gains, then the biases. A choice has a row for each."""
    matrix, sources = balance(process), eye_array(process.size, format="csr")[process.sources]
    return csr_array(block_array([[matrix, None], [sources, matrix]], format="csr"))


def linear_program(process: Process, start: int, backend: lp.Backend | None) -> Iterator[Answer]:
    """Find the least gain that no choice improves. The duals give the policy.

    The occupancies are the long-run shares of the choices, from `start`.
    """
    scale, matrix = float(abs(process.rewards).max()) or 1.0, gain_constraints(process)
    choices, size = len(process.rewards), process.size
    least = np.append(np.zeros(choices), process.rewards / scale)
    for candidate in (backend,) if backend else (lp.SIMPLEX, lp.INTERIOR_POINT):
        if not (solved := lp.minimise(np.repeat([1.0, 0.0], size), matrix, least, candidate)):
            continue
        (gain, bias), (passing, staying) = np.split(solved.primal, 2), np.split(solved.dual, 2)
        recurrent = process.highest(staying) > 1e-12
        chosen = np.where(recurrent, process.best(staying), process.best(passing))
        rows, at_start = np.append(chosen, choices + chosen), np.eye(1, 2 * size, start)[0]
        if played := lp.minimise(at_start, matrix[rows], least[rows], candidate):
            shares = np.bincount(chosen, np.maximum(played.dual[size:], 0), choices)
            yield _answer(process, chosen, gain * scale, occupancies=shares, bias=bias * scale)
