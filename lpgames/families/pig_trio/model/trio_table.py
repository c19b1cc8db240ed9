"""Three-player Pig's values and play, as arrays."""

from typing import NamedTuple

from lpgames.core.arrays import Array, Floats


class TrioTable(NamedTuple):
    """Values and play for each turn, known by what each seat needs, less 1, from the mover on.

    `holds` has a place in `shares`, the probabilities of holding, for each total of each turn.
    """

    sides: int
    values: Floats
    holds: Array
    shares: Floats

    def codes(self, own: int, second: int, third: int) -> Array:
        """Give one turn's part of `holds`."""
        return self.holds[second, third, own * (own + 1) // 2 :][: own + 1]
