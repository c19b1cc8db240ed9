"""Check a table for three-player Pig, by Bellman's residual over each whole turn.

Whatever a player does, a turn banks some least number of points on average. That limits the mean
number of turns left, and so how far the residuals can add up.
"""

from typing import NamedTuple

import numpy as np

from lpgames.core.arrays import Array, Floats
from lpgames.core.compiled import kernel
from lpgames.core.progress import task
from lpgames.families.graphs.verify.ceiling import ROUNDOFF
from lpgames.families.pig_trio.model.trio_table import TrioTable


def turn_choices(table: TrioTable, own: int, second: int, third: int) -> Floats:
    """Give the worth of rolling, of holding and of the policy, by total and seat."""
    worth = np.zeros((own + 1, 3, 4))
    codes = table.codes(own, second, third)
    _play_turn(table.values[second, third], table.shares, codes, table.sides, worth)
    return worth[:, :, :3]


class GainBound(NamedTuple):
    """A bound on any player's gain, and the largest gain in a single turn, with that turn."""

    gain: float
    turn_gain: float
    turn: tuple[int, int, int]


def check_table(table: TrioTable) -> GainBound:
    """Bound the table's faults, at every position."""
    need, sides = len(table.values), table.sides
    slips, gains = np.zeros((2, need, need, need))
    with task("Checking against the rules", total=need) as advance:
        for second in range(need):
            _residuals(*table, second, slips, gains)
            advance(1)
    # A turn lasts `sides` rolls on average at most, and each rounds a few more times than that.
    rounding = sides * (sides + 6) * ROUNDOFF
    turns = 3 * need / _least_progress(need, sides) + 1
    error = turns * (slips.max() + rounding)
    gain = error + turns * (max(slips.max(), gains.max()) + rounding)
    own, second, third = map(int, np.unravel_index(gains.argmax(), gains.shape))
    return GainBound(float(gain), float(gains.max()), (own, second, third))


def _least_progress(most: int, sides: int) -> float:
    """Give the fewest needed points that any play of any turn banks on average."""
    least = np.inf
    for need in range(1, most + 1):
        banked = np.full(need + sides, float(need))
        for total in range(need - 1, -1, -1):
            rolled = banked[total + 2 : total + sides + 1].sum() / sides
            banked[total] = min(total, rolled) if total else rolled
        least = min(least, banked[0])
    return float(least)


@kernel
def _residuals(
    sides: int,
    values: Floats,
    holds: Array,
    shares: Floats,
    second: int,
    slips: Floats,
    gains: Floats,
) -> None:
    worth = np.zeros((len(values), 3, 4))
    for third in range(len(values)):
        for own in range(len(values)):
            codes = holds[second, third, own * (own + 1) // 2 : (own + 1) * (own + 2) // 2]
            _play_turn(values[second, third], shares, codes, sides, worth)
            claimed = values[own, second, third]
            gains[own, second, third] = worth[0, 2, 3] - claimed[0]
            for seat in range(3):
                slips[own, second, third] += abs(worth[0, 2, seat] - claimed[seat])


@kernel
def _play_turn(passed: Floats, shares: Floats, codes: Array, sides: int, worth: Floats) -> None:
    """Fill in `worth` by total. Its fourth lane is the mover's value under best play."""
    need = len(codes)
    for total in range(need - 1, -1, -1):
        share = shares[codes[total]] if total else 0.0
        for lane in range(4):
            seat = lane % 3
            # The mover sits last in the turn that follows.
            rolled, held = (
                passed[need - 1, (seat + 2) % 3],
                passed[need - 1 - total, (seat + 2) % 3],
            )
            for face in range(2, sides + 1):
                rolled += worth[total + face, 2, lane] if total + face < need else seat == 0
            rolled /= sides
            played = share * held + (1 - share) * rolled
            worth[total, 0, lane], worth[total, 1, lane] = rolled, held
            worth[total, 2, lane] = max(rolled, held) if lane == 3 and total else played
