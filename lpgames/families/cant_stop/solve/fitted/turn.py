"""One turn, solved exactly against the fitted value of wherever it stops."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from lpgames.catalog.cant_stop_moves import Markers
from lpgames.core.arrays import Ints
from lpgames.families.cant_stop.solve.fitted import levels
from lpgames.families.cant_stop.solve.fitted.network import MOST_COST
from lpgames.families.cant_stop.solve.fitted.slots import (
    COLUMNS,
    Singles,
    Slots,
    place_of,
    roll_tables,
)

_SETTLED = 1e-6
_MOST_STEPS = 30


class Turn:
    """The mover's cost in each state of a turn.

    Parameters
    ----------
    stops
        By `place`: the cost of banking. The first is the first guess at a bust's.
    compiled
        Whether to sweep with numba, which pays for its loading only over several turns.
    """

    def __init__(self, slots: Slots, stops: Singles, *, compiled: bool = True) -> None:
        self._slots, self._stops, self.bust = slots, stops, float(stops[0])
        if compiled:
            from lpgames.families.cant_stop.solve.fitted import kernels

            self._sweep = partial(kernels.sweep, slots, roll_tables())
        else:
            self._sweep = partial(levels.sweep, levels.list_levels(slots))

    def sweep(self) -> float:
        """Find the best play, given the cost `bust`. Give the chance of a bust."""
        self._rolling, chance = self._sweep(self._stops, self.bust)
        return chance

    def stop(self, markers: Markers) -> float:
        """Give the cost of banking."""
        return float(self._stops[place_of(self._slots, markers)])

    def roll(self, markers: Markers) -> float:
        """Give the cost of rolling, and playing well for the rest of the turn."""
        return float(self._rolling[place_of(self._slots, markers)])

    def best(self, markers: Markers) -> float:
        """Give the lesser of the two."""
        return min(self.stop(markers), self.roll(markers))

    def walk(self, whim: float, seed: int) -> Ints:
        """Give the steps in each column of a turn that does not bust. See `kernels.walk`."""
        from lpgames.families.cant_stop.solve.fitted import kernels

        slots, steps = self._slots, np.zeros(COLUMNS, np.int64)
        for slot in kernels.walk(slots, roll_tables(), self._stops, self._rolling, whim, seed):
            steps[slots.column[slot]] += slots.steps[slot]
        return steps


def settle(turns: Sequence[Turn], tolerance: float = _SETTLED) -> None:
    """Find what a bust costs by Newton's method, for a lone turn or for the two of a duel's board.

    Alone, a bust costs one more turn and then as much as this one. In a duel it costs the chance
    that the rival's turn leads to a win.
    """
    for _ in range(_MOST_STEPS):
        slopes = [min(turn.sweep(), 0.999) for turn in turns]
        if len(turns) == 1:
            steps = [(1 + turns[0].roll(()) - turns[0].bust) / (1 - slopes[0])]
        else:
            gaps = [1 - turns[1 - own].roll(()) - turns[own].bust for own in range(2)]
            scale = 1 - slopes[0] * slopes[1]
            steps = [(gaps[own] - slopes[1 - own] * gaps[1 - own]) / scale for own in range(2)]
        for turn, step in zip(turns, steps, strict=True):
            turn.bust = min(max(turn.bust + step, 0.0), MOST_COST)
        if max(map(abs, steps)) <= tolerance:
            return
