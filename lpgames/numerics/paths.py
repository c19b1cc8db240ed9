"""Follow the curve on which n equations in n + 1 unknowns hold.

Each step goes along the tangent, and Newton's method then returns to the curve at a right angle.
Steps are measured by arc length, so the curve may turn back in any unknown. Lengths and angles take
each unknown relative to its size, or else one that is huge would hide every bend in the others.

The determinant of the Jacobian, bordered by the tangent, keeps its sign along a regular curve. A
step that changes it has jumped to a neighbouring curve, and is shortened. If even a tiny step
changes it, two curves truly cross, and the path goes straight on.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.stopwatch import importing

System: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
"""Gives the residuals at a point, and their Jacobian."""

_SETTLED = 1e-4
_LEAST_COSINE = 0.95
_CROSSING = 1e-4
_LEAP = 1e-3
_CORRECTIONS = 6
_CONTRACTION = 0.25
"""Steps are sized so that Newton's second correction is about this share of its first."""


class Correction(NamedTuple):
    """A point on the curve, its unit tangent, the determinant's sign, and how hard it was."""

    point: Floats
    tangent: Floats
    orientation: int
    strain: float


def follow(system: System, start: Floats, most_steps: int) -> Iterator[Floats]:
    """Give points on the curve from `start`, where the last unknown rises. Stop if it is lost.

    >>> def circle(point):
    ...     return np.array([point @ point - 1]), 2 * point[None]
    >>> bool(min(x for x, _ in follow(circle, np.array([1.0, 0.0]), 30)) < -0.99)
    True
    """
    here, length = correct(system, start, np.eye(1, len(start), len(start) - 1)[0]), 0.1
    if here is None:
        return
    yield here.point
    for _ in range(most_steps):
        there = _step(system, here, length)
        if there and there.orientation != here.orientation:
            # Rounding rules near a crossing, so the path leaps well clear of it.
            there = (_step(system, here, _LEAP) or there) if length < _CROSSING else None
        if there:
            here, length = there, length / np.clip(there.strain, 0.5, 2)
            yield here.point
        elif (length := length / 2) < 1e-13:
            return


def _step(system: System, here: Correction, length: float) -> Correction | None:
    sizes = 1 + abs(here.point)
    heading = here.tangent / sizes
    if there := correct(system, here.point + length * here.tangent, heading / sizes):
        onward = there.tangent / sizes
        return there if onward @ heading > _LEAST_COSINE * np.linalg.norm(onward) else None
    return None


@np.errstate(all="ignore")
def correct(
    system: System, point: Floats, normal: Floats, within: float = _SETTLED
) -> Correction | None:
    """Go from `point` to the curve, at a right angle to `normal`. Give None if it is too far.

    The last correction is below `within`, beside the size of each unknown, or down to rounding.
    """
    with importing():
        from scipy.linalg.lapack import dgesv

    sides = np.zeros((len(point), 2))
    sides[-1, 1] = 1
    last, strain = 0.0, 0.0
    for _ in range(_CORRECTIONS + 6 * (within < _SETTLED)):
        sides[:-1, 0], jacobian = system(point)
        factors, swaps, solved, singular = dgesv(np.vstack([jacobian, normal]), sides)
        size = float((abs(solved[:, 0]) / (1 + abs(point))).max())
        if singular or not size < 0.3:
            return None
        stalled = bool(last) and size > 0.6 * last
        if stalled and size > _SETTLED:
            return None
        strain = strain or (last and max(size / last / _CONTRACTION, last / 0.15) ** 0.5)
        point, last = point - solved[:, 0], size
        if size < within or stalled:
            flips = (swaps != np.arange(len(swaps))).sum() + (factors.diagonal() < 0).sum()
            tangent = solved[:, 1] / np.linalg.norm(solved[:, 1] / (1 + abs(point)))
            return Correction(point, tangent, int(flips % 2), strain)
    return None


def by_differences(residuals: Callable[[Floats], Floats]) -> System:
    """Give a system whose Jacobian comes from finite differences."""

    def system(point: Floats) -> tuple[Floats, Floats]:
        here, nudges = residuals(point), np.eye(len(point)) * 1e-6
        return here, np.column_stack([residuals(point + nudge) - here for nudge in nudges]) / 1e-6

    return system
