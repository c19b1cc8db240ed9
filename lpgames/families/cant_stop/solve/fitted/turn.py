"""One turn, solved exactly against the fitted value of wherever it stops."""

from collections.abc import Sequence

import numpy as np

from lpgames.catalog.cant_stop_moves import MARKERS, Markers
from lpgames.core.arrays import Ints
from lpgames.families.cant_stop.solve.fitted import kernels
from lpgames.families.cant_stop.solve.fitted.network import OFFICIAL, Network

_SETTLED = 1e-6
_MOST_STEPS = 30
_COLUMNS = np.arange(kernels.COLUMNS)


class Turn:
    """The costs in each state of a turn, to the player in the first row of `board`.

    Parameters
    ----------
    networks
        Their outputs are averaged.
    remaining
        The steps that can be played in each column.
    """

    def __init__(self, networks: Sequence[Network], board: Ints, remaining: Ints) -> None:
        self._slots = slots = kernels.lay_out(remaining)
        self._below = (slots.entry - 1).tolist()
        columns = slots.column[1:]
        own = board[0, columns] - (np.arange(len(columns)) + 2 - slots.before[1:])
        closings = OFFICIAL.columns_to_win - np.count_nonzero(board[0] == 0)
        found = []
        for network in networks:
            shares = network.first[_COLUMNS, board[0], board[1]]
            shifts = np.zeros((len(slots.column), shares.shape[1]), np.float32)
            shifts[1:] = network.first[columns, own, board[1, columns]] - shares[columns]
            later = network.weights, network.biases
            found.append(kernels.outputs(slots, int(closings), shares.sum(axis=0), shifts, *later))
        self._stops = networks[0].costs(sum(found[1:], found[0]) / np.float32(len(found)))
        self.bust = self.stop(())

    def sweep(self) -> float:
        """Find the best play, given the cost `bust`. Give the chance of a bust."""
        tables = kernels.roll_tables()
        self._rolling, chance = kernels.sweep(self._slots, tables, self._stops, self.bust)
        return chance

    def stop(self, markers: Markers) -> float:
        """Give the fitted cost of banking."""
        return float(self._stops[self._place(markers)])

    def roll(self, markers: Markers) -> float:
        """Give the cost of rolling, and playing well for the rest of the turn."""
        return float(self._rolling[self._place(markers)])

    def best(self, markers: Markers) -> float:
        """Give the lesser of the two."""
        place = self._place(markers)
        return float(min(self._rolling[place], self._stops[place]))

    def walk(self, whim: float, seed: int) -> Ints:
        """Give the steps in each column of a turn that does not bust. See `kernels.walk`."""
        slots, steps = self._slots, np.zeros(kernels.COLUMNS, np.int64)
        for slot in kernels.walk(
            slots, kernels.roll_tables(), self._stops, self._rolling, whim, seed
        ):
            steps[slots.column[slot]] += slot + 1 - slots.before[slot]
        return steps

    def _place(self, markers: Markers) -> int:
        slots = [self._below[column - 2] + steps for column, steps in markers]
        return kernels.place(*[0] * (MARKERS - len(slots)), *slots)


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
            turn.bust = min(max(turn.bust + step, 0.0), kernels.MOST_COST)
        if max(map(abs, steps)) <= tolerance:
            return
