"""What a solve will hold, how precisely, and what it will cost."""

import math
from dataclasses import dataclass

import numpy as np

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import MARKERS, count_turn_states, rolls
from lpgames.errors import CertificationError, TooLargeError
from lpgames.families.cant_stop.solve.lanes import LANES
from lpgames.families.cant_stop.solve.layout import Layout, marker_placements

MOST_BLOCKS = 2_000_000
DEFAULT_MEMORY = 8_000_000_000
LARGEST_RESIDUAL = 1e-3

# Core-seconds on an AMD EPYC with AVX2, with both cores busy. They are fitted to runs with four
# and five sides, and to the benchmark's timed sample of the official board.
_PER_ANCHOR = 1e-6
_PER_STATE = 1.1e-8
_PER_ROLL_WITH_TWO_MARKERS = 2.5e-10
_FINE_SLOWDOWN = 1.4

_BYTES_PER_TURN_STATE = 192
_BYTES_PER_BLOCK_ENTRY = 100  # For the batches, while they are formed.


@dataclass(frozen=True)
class Plan:
    """A table's blocks, and how exact its values are.

    Attributes
    ----------
    residual
        No anchor's residual over one turn is larger, rounding included.
    """

    layout: Layout
    residual: float
    dtype: str

    @property
    def entries(self) -> int:
        return math.prod(self.layout.block_shape)

    @property
    def block_bytes(self) -> int:
        return self.entries * np.dtype(self.dtype).itemsize

    @property
    def table_bytes(self) -> int:
        return self.layout.blocks * self.block_bytes

    @property
    def reach(self) -> int:
        """The most blocks that must be in memory to solve one."""
        return min(self.layout.blocks, marker_placements(self.layout.top_key) + 1)

    @property
    def scratch_bytes(self) -> int:
        """What a thread needs besides the blocks."""
        states = marker_placements(self.layout.top)
        return states * _BYTES_PER_TURN_STATE + self.entries * _BYTES_PER_BLOCK_ENTRY

    def share(self, memory: int, most_threads: int, *, stored: bool) -> tuple[int, int | None]:
        """Give the most threads that fit in memory, if any do, and how many blocks to keep."""
        for threads in range(most_threads, 0, -1):
            fit = (memory - threads * self.scratch_bytes) // self.block_bytes
            if fit >= self.layout.blocks:
                return threads, None
            # Each other thread may still hold blocks that the table has dropped.
            if stored and fit >= threads * self.reach:
                return threads, fit - (threads - 1) * self.reach
        return 0, None

    @property
    def least_bytes(self) -> int:
        """What one thread needs, with a store."""
        return self.reach * self.block_bytes + self.scratch_bytes

    @property
    def core_seconds(self) -> float:
        layout, states = self.layout, turn_states(self.layout)
        seconds = (
            states[0] * _PER_ANCHOR
            + sum(states) * _PER_STATE
            + states[2] * len(rolls(layout.sides)) * _PER_ROLL_WITH_TWO_MARKERS
        )
        # Anchors share a batch only if they have the same closed columns and the same total.
        spans = [size - 2 for size in layout.block_shape if size > 1]
        groups = 2 ** len(spans) * (1 + sum(spans) / 2)
        padding = max(1, LANES * groups / self.entries)
        slowdown = _FINE_SLOWDOWN if self.dtype == "float64" else 1
        return seconds * layout.blocks / layout.blocks_with_mirrors * padding * slowdown

    @property
    def useful_threads(self) -> int:
        """How many blocks are ready at once, on average."""
        return math.ceil(self.layout.blocks / (sum(self.layout.top_key) + 1))


def turn_states(layout: Layout) -> list[int]:
    """Count the states in the turns of all unfinished anchors, by the markers that are out."""
    return count_turn_states([layout.top], layout.columns_to_win - layout.top.count(0))


def rounding(layout: Layout) -> float:
    """Bound the error of a residual that was computed in double precision.

    Gains are sums of terms that are not negative. So each roll adds a relative error of less than
    an ulp for each term, a turn has at most as many rolls as steps, and the gain in question is 1.
    """
    longest_turn = sum(sorted(layout.top)[-MARKERS:]) + 1
    return longest_turn * (len(rolls(layout.sides)) + 3) * 2.0**-53 * 1.1


def make_plan(game: CantStop, layout: Layout, tolerance: float) -> Plan:
    """Plan a table whose bounds at the top are at most `tolerance` apart."""
    from lpgames.families.cant_stop.solve.playouts import value_ceiling

    if layout.blocks > MOST_BLOCKS:
        raise TooLargeError(
            f"This board has {layout.anchors:.3g} anchors in {layout.blocks:.3g} blocks. "
            f"The limit is {MOST_BLOCKS:,} blocks. `evaluate` can still simulate a strategy."
        )
    ceiling = value_ceiling(game, layout.top)
    residual = min(tolerance / (2 * ceiling), LARGEST_RESIDUAL)
    if residual < 2 * rounding(layout) + np.spacing(ceiling):
        raise CertificationError(f"Rounding allows no bounds as close as {tolerance:g}.")
    single = residual > 0.625 * np.spacing(np.float32(ceiling))
    return Plan(layout, residual, "float32" if single else "float64")
