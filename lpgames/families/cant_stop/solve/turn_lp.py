"""One turn of Can't Stop as a linear program.

The cost of a decision is the least of its options. So the costs are the largest numbers that no
option undercuts: a state costs at most what stopping does and at most the mean over a roll, and an
offer of several moves at most what each of them does.
"""

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from lpgames.core.arrays import Floats
from lpgames.errors import CertificationError
from lpgames.families.cant_stop.solve.turn_graph import TurnGraph
from lpgames.numerics import lp


def cost_of_turn(
    turn: TurnGraph, stops: Floats, bust: float | None = None, backend: lp.Backend | None = None
) -> float:
    """Give the least expected cost from the turn's start. `stops` has the cost by state.

    If `bust` is None, a bust starts the same turn again at the cost of 1.

    >>> from lpgames.families.cant_stop.solve.turn_graph import turn_graph
    >>> round(cost_of_turn(turn_graph((1, 0, 0)), np.ones(2)), 6)
    1.454545
    """
    states, counts = len(stops), np.diff(turn.first_option)
    # An offer of one move needs no variable of its own.
    real = counts > 1
    size = states + int(real.sum())
    offer = np.where(real, states + real.cumsum() - 1, turn.options[turn.first_option[:-1]])
    chosen = np.repeat(real, counts)
    unit = csr_array(eye_array(size))
    rolling = unit[:states] - csr_array((turn.chances, offer, turn.first_offer), (states, size))
    if bust is None:
        rolling = rolling - csr_array(turn.busts[:, None]) @ unit[[0]]
    choosing = unit[np.repeat(offer, counts)[chosen]] - unit[turn.options[chosen]]
    most = np.full(size, np.inf)
    most[1:states] = stops[1:]
    limits = np.append(turn.busts * (1 if bust is None else bust), np.zeros(choosing.shape[0]))
    matrix = vstack([rolling, choosing], format="csr")
    program = lp.Program(matrix, limits, np.ones(size), free=range(size))
    for candidate in (backend,) if backend else (lp.SIMPLEX, lp.INTERIOR_POINT):
        if costs := lp.solve(program, candidate, ceilings=most):
            return float(costs.primal[0])
    raise CertificationError("The linear program for a turn could not be solved.")
