"""The kernel: Newton's method on a batch of anchors at once.

Let x be an anchor's value, and count each state of its turn by its *gain*: the turns that it saves
over a bust. Stopping at the anchor p gains x - V(p), a bust gains 0, and a roll gains the mean of
its best options. The gain G(x) of the turn's first roll is convex and piecewise linear, its slope
is the chance of not busting, and x = 1 + x - G(x) says that G(x) = 1.

One sweep in single precision gives G and its slope at a guess. After Newton's step, one in double
precision measures the residual |G(x) - 1| of the number that is really stored. Steps repeat until
every residual is small enough, which the first step nearly always achieves.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lpgames.families.cant_stop.solve.batches import Batches
from lpgames.families.cant_stop.solve.boxes import Block, Turn, gather_stops, kernel, measure_turn
from lpgames.families.cant_stop.solve.lanes import LANES
from lpgames.families.cant_stop.solve.sweep import Sweep, sweep_turn

MOST_STEPS = 120
_SPREAD = 2.0**-13  # A rough sweep's two guesses lie this share of x to either side.
_FAR = 5e-3  # After a step from a residual above this, the slope is found again.


@kernel
def _guess(turn: Turn, stops: NDArray[Any], lane: int) -> float:
    """Extrapolate from the anchors a step up the three columns with the most steps left."""
    none = len(turn.bits) - 1
    a = b = c = none
    left = turn.remaining[:, lane]
    for column in range(none):
        if left[column] > left[a]:
            a, b, c = column, a, b
        elif left[column] > left[b]:
            b, c = column, b
        elif left[column] > left[c]:
            c = column
    guess = 0.0
    for subset in range(1, 8):
        in_a, in_b, in_c = subset & 1, subset >> 1 & 1, subset >> 2
        marked = in_a * turn.bits[a] | in_b * turn.bits[b] | in_c * turn.bits[c]
        if marked:
            guess += (1 if (in_a + in_b + in_c) & 1 else -1) * stops[turn.boxes[marked], lane]
    return max(guess, 1.0)


@kernel
def _sweep_roughly(turn: Turn, rough: Sweep, needed: int) -> float:
    """Estimate `turn.gain` and `turn.slope`. Give the largest residual."""
    for lane in range(LANES):
        rough.bust[lane] = turn.bust[lane] * complex(1 - _SPREAD, 1 + _SPREAD)
    sweep_turn(turn, rough, needed)
    worst = 0.0
    for lane in range(LANES):
        guesses, gains = np.complex128(rough.bust[lane]), np.complex128(rough.gains[0, lane])
        turn.slope[lane] = max((gains.imag - gains.real) / (guesses.imag - guesses.real), 1e-9)
        turn.gain[lane] = gains.real + turn.slope[lane] * (turn.bust[lane] - guesses.real)
        worst = max(worst, abs(turn.gain[lane] - 1))
    return worst


@kernel
def _sweep_finely(turn: Turn, fine: Sweep, needed: int) -> float:
    """Measure `turn.gain`. Give the largest residual."""
    sweep_turn(turn, fine, needed)
    worst = 0.0
    for lane in range(LANES):
        turn.gain[lane] = fine.gains[0, lane]
        residual = abs(turn.gain[lane] - 1)
        worst = max(worst, residual) if residual == residual else np.inf
    return worst


@kernel
def _solve_batch(
    values: NDArray[Any], turn: Turn, rough: Sweep, fine: Sweep, needed: int, residual: float
) -> float:
    """Fill `values`, one a lane in use. Give the largest residual."""
    for lane in range(LANES):
        turn.bust[lane] = _guess(turn, fine.stops, lane)
    worst = np.inf
    for steps in range(MOST_STEPS):
        if worst > _FAR or steps % 8 == 0:
            worst = _sweep_roughly(turn, rough, needed)
        else:
            worst = _sweep_finely(turn, fine, needed)
            if worst <= residual:
                return worst
        for lane in range(LANES):
            if lane < len(values):
                change = (1 - turn.gain[lane]) / turn.slope[lane]
                values[lane] = turn.bust[lane] + min(change, turn.bust[lane])
            turn.bust[lane] = values[min(lane, len(values) - 1)]
    return _sweep_finely(turn, fine, needed)


@kernel
def sweep_block(
    block: Block, batches: Batches, turn: Turn, rough: Sweep, fine: Sweep, residual: float
) -> float:
    """Solve the batches to within `residual`, or if that is negative only measure them.

    Give the largest residual. The last batch's gains stay in `fine`.
    """
    worst = 0.0
    for batch in range(len(batches.starts) - 1):
        start, end = batches.starts[batch], batches.starts[batch + 1]
        for lane in range(LANES):
            place = min(start + lane, end - 1)
            turn.anchors[lane], turn.bust[lane] = batches.order[place], block.values[place]
        needed = measure_turn(block, turn)
        if needed <= 0:
            continue
        gather_stops(block, batches.places, turn, fine.stops, needed)
        if residual < 0:
            found = _sweep_finely(turn, fine, needed)
        else:
            found = _solve_batch(block.values[start:end], turn, rough, fine, needed, residual)
        worst = max(worst, found)
    return worst
