"""The kernel: Newton's method on a batch of anchors at once.

Let x be an anchor's value, and count each state of its turn by its *gain*: the turns that it saves
over a bust. Stopping at the anchor p gains x - V(p), a bust gains 0, and a roll gains the mean of
its best options. The gain G(x) of the turn's first roll is convex and piecewise linear, its slope
is the chance of not busting, and x = 1 + x - G(x) says that G(x) = 1.

The first step takes its slope from a solved neighbour, and later ones take the secant. The sweeps
that steer are *rough*, in single precision. The last is *fine*, in double: it measures the residual
|G(x) - 1| of the number that is really stored, and the bounds rest on that alone.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lpgames.core.arrays import Floats, Ints
from lpgames.families.cant_stop.solve.batches import Batches
from lpgames.families.cant_stop.solve.boxes import (
    Block,
    Turn,
    gather_stops,
    kernel,
    lay_out_turn,
    step,
)
from lpgames.families.cant_stop.solve.lanes import LANES
from lpgames.families.cant_stop.solve.sweep import Sweep, sweep_batch

MOST_STEPS = 120
_SLOPE_ERROR = 0.05  # About how far a neighbour's slope is off, as a share.
_CURVATURE = 1 / 3  # A secant step leaves about this times the product of the last two residuals.
_ROUGH_ERROR = 1e-7  # About what rounding does to a rough sweep.
_LEAST_ROUGH_RUN, _LEAST_FINE_RUN = 2e-5, 1e-13  # A shorter secant is mostly rounding.


class Search(NamedTuple):
    """The search for a block's values. Step 0 is the one in hand, and step 1 the one before."""

    values: NDArray[Any]  # By place.
    stops: NDArray[Any]  # By state and lane.
    sweeps: tuple[Sweep, Sweep, Sweep]  # The rough one, and the fine one's two halves.
    guesses: NDArray[Any]  # By step and lane: x, in the table's precision.
    errors: Floats  # By step and lane: G(x) - 1.
    slopes: Floats  # By anchor.
    counts: Ints  # How many times a batch was swept roughly, and finely.


@step
def _first_guess(block: Block, turn: Turn, search: Search, lane: int) -> None:
    """Extrapolate from the anchors a step up the three columns with the most steps left."""
    a = b = c = len(turn.bits) - 1
    left, anchor = turn.remaining[:, lane], turn.anchors[lane]
    for column in range(len(turn.bits) - 1):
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
            sign = 1 if (in_a + in_b + in_c) & 1 else -1
            guess += sign * search.stops[turn.boxes[marked], lane]
    search.guesses[0, lane] = search.guesses[1, lane] = max(guess, 1.0)
    search.errors[1, lane] = _SLOPE_ERROR
    stride = block.inner_strides[a] or block.inner_strides[b] or block.inner_strides[c]
    search.slopes[anchor] = search.slopes[anchor - stride]


@step
def _measure(turn: Turn, search: Search, needed: int, count: int, roughly: bool) -> float:
    """Find the errors of the guesses in the first `count` lanes. Give the largest residual."""
    for lane in range(count, LANES):
        search.guesses[0, lane] = search.guesses[0, count - 1]
    for which in range(1) if roughly else range(1, 2 + (count > LANES // 2)):
        sweep = search.sweeps[which]
        guesses = search.guesses[0, sweep.first_lane :]
        for lane in range(sweep.lanes):
            if roughly:
                sweep.bust.view(np.float32)[lane] = guesses[lane]
            else:
                sweep.bust.view(np.float64)[lane] = guesses[lane]
        sweep_batch(turn, sweep, needed)
        singles, doubles = sweep.gains[0].view(np.float32), sweep.gains[0].view(np.float64)
        for lane in range(sweep.lanes):
            gain = singles[lane] if roughly else doubles[lane]
            search.errors[0, sweep.first_lane + lane] = gain - 1.0
    search.counts[0 if roughly else 1] += 1
    worst = 0.0
    for error in search.errors[0, :count]:
        worst = max(worst, abs(error)) if error == error else np.inf
    return worst


@step
def _improve(turn: Turn, search: Search, lane: int, least_run: float) -> float:
    """Take one step. Give about the residual that it will leave."""
    guesses, errors, anchor = search.guesses[:, lane], search.errors[:, lane], turn.anchors[lane]
    guess, run = np.float64(guesses[0]), np.float64(guesses[0]) - guesses[1]
    if abs(run) > least_run:
        search.slopes[anchor] = (errors[0] - errors[1]) / run
    # G is convex and G(0) = 0, so at the root its slope is at least 1 / x.
    slope = min(max(search.slopes[anchor], 1 / guess), 1.0)
    expected = _CURVATURE * abs(errors[0] * errors[1])
    guesses[1], errors[1] = guess, errors[0]
    guesses[0] = max(guess - errors[0] / slope, 1.0)
    return float(expected)


@kernel
def sweep_block(block: Block, batches: Batches, turn: Turn, search: Search, aim: float) -> float:
    """Solve the batches to a residual of `aim`, or if that is infinite only measure them.

    Give the largest residual. The gains of the last sweep stay where they are.
    """
    worst, solving = 0.0, aim < np.inf
    for batch in range(len(batches.starts) - 1):
        start, count = batches.starts[batch], batches.starts[batch + 1] - batches.starts[batch]
        for lane in range(LANES):
            turn.anchors[lane] = batches.order[start + min(lane, count - 1)]
        needed = lay_out_turn(block, turn)
        if needed <= 0:
            continue
        gather_stops(block, turn, search.stops, needed)
        for lane in range(count):
            if solving:
                _first_guess(block, turn, search, lane)
            else:
                search.guesses[0, lane] = search.values[turn.places[0, 0, 0, lane]]
        roughly, least_run, residual = solving, _LEAST_ROUGH_RUN, np.inf
        for steps in range(1, MOST_STEPS + 1):
            residual = _measure(turn, search, needed, count, roughly)
            if not roughly and (residual <= aim or steps == MOST_STEPS):
                break
            expected = 0.0
            for lane in range(count):
                expected = max(expected, _improve(turn, search, lane, least_run))
            least_run = _LEAST_ROUGH_RUN if roughly else _LEAST_FINE_RUN
            roughly &= expected > max(aim, _ROUGH_ERROR) and steps < MOST_STEPS // 2
        for lane in range(count if solving else 0):
            search.values[turn.places[0, 0, 0, lane]] = search.guesses[0, lane]
        worst = max(worst, residual)
    return worst
