"""The vertices of a best-response polytope, in integer arithmetic.

A mix `z` and a number `v` that no reply earns more than form a cone, whose extreme rays are the
vertices. They come from the double description method, which adds one constraint at a time. It
lists vertices and not bases, so a degenerate game needs no perturbation and yields nothing twice.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_, mul
from typing import Any, NamedTuple, TypeAlias

from lpgames.errors import TooLargeError, flag

MOST_VERTICES = 150_000

MOST_STEPS = 100_000_000
"""A step is about one comparison of two vertices."""

Matrix: TypeAlias = list[list[int]]
"""One player's payoffs, with a row for each of their own strategies."""


class _Ray(NamedTuple):
    weights: Sequence[int]
    """The mix, not normalised, and then the best reply's payoff."""

    tight: int
    """A bit for each weight that is zero, and above those a bit for each best reply."""

    @property
    def best_replies(self) -> list[int]:
        return _bits(self.tight >> len(self.weights))


def too_large(limit: str) -> TooLargeError:
    """Build the refusal of a list that would pass `limit`."""
    return TooLargeError(
        f"Listing all equilibria of this game passes the limit of {limit}. "
        f"Leave out {flag('all_equilibria')} to get one."
    )


def _bits(mask: int) -> list[int]:
    return [place for place in range(mask.bit_length()) if mask >> place & 1]


class VertexSearch:
    """The double description method, with a count of the work."""

    def __init__(self) -> None:
        self._steps = 0

    def partners(self, payoffs: Matrix, mix: Sequence[Any], replies: list[int]) -> list[list[int]]:
        """List the extreme mixes of `replies` to which all that `mix` plays is a best reply."""
        face = [[row[reply] for reply in replies] for row in payoffs]
        rays = self.vertices(face, [row for row, weight in enumerate(mix) if weight])
        spreads = (dict(zip(replies, ray.weights, strict=False)) for ray in rays)
        return [[spread.get(column, 0) for column in range(len(payoffs[0]))] for spread in spreads]

    def vertices(self, replies: Matrix, best: list[int]) -> list[_Ray]:
        """List the vertices among the mixes to which all of `best` are best replies."""
        size = len(replies[0]) + 1
        everything = (1 << size) - 1
        rays = [
            _Ray([int(place == axis) for place in range(size)], everything ^ 1 << axis)
            for axis in range(size)
        ]
        for reply in [*best, *(reply for reply in range(len(replies)) if reply not in best)]:
            rays = self._cut(rays, replies[reply], 1 << size + reply, equal=reply in best)
            if not rays:
                break
        return [ray for ray in rays if any(ray.weights[:-1])]

    def _cut(self, rays: list[_Ray], payoffs: list[int], bit: int, *, equal: bool) -> list[_Ray]:
        """Keep the part of the cone where one reply earns at most, or just, the best payoff."""
        self._spend(len(rays) * (len(payoffs) + 10))
        slack = [ray.weights[-1] - sum(map(mul, payoffs, ray.weights)) for ray in rays]
        inside = [place for place, room in enumerate(slack) if room > 0]
        outside = [place for place, room in enumerate(slack) if room < 0]
        kept = [] if equal else [rays[place] for place in inside]
        kept += [
            _Ray(ray.weights, ray.tight | bit)
            for ray, room in zip(rays, slack, strict=True)
            if not room
        ]
        if not inside or not outside:
            return kept
        for near, far in self._edges([ray.tight for ray in rays], inside, outside, len(payoffs)):
            weights = [
                slack[near] * beyond - slack[far] * within
                for within, beyond in zip(rays[near].weights, rays[far].weights, strict=True)
            ]
            self._spend(3 * len(weights))
            divisor = math.gcd(*weights)
            tight = rays[near].tight & rays[far].tight | bit
            kept.append(_Ray([weight // divisor for weight in weights], tight))
            if len(kept) > MOST_VERTICES:
                raise too_large(f"{MOST_VERTICES:,} vertices of a best-response polytope")
        return kept

    def _edges(
        self, tight: list[int], inside: list[int], outside: list[int], dimension: int
    ) -> Iterator[tuple[int, int]]:
        """Find the neighbours on opposite sides of the cut."""
        simple = [mask.bit_count() == dimension for mask in tight]
        simple_inside = [near for near in inside if simple[near]]
        degenerate_outside = [far for far in outside if not simple[far]]
        yield from _simple_edges(tight, simple_inside, [far for far in outside if simple[far]])
        holders: dict[int, int] = {}
        for near in inside:
            rivals = degenerate_outside if simple[near] else outside
            mask = tight[near]
            close = [far for far in rivals if (mask & tight[far]).bit_count() >= dimension - 1]
            self._spend(len(rivals) + len(close) * dimension * (2 + len(tight) // 2000))
            for far in close:
                # A simple ray's constraints are independent, so counting them is enough.
                if not simple[near] and not simple[far]:
                    holders = holders or _rays_by_constraint(tight)
                    shared = (holders[place] for place in _bits(mask & tight[far]))
                    if reduce(and_, shared, (1 << len(tight)) - 1).bit_count() > 2:
                        continue
                yield near, far

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise too_large(f"{MOST_STEPS:,} steps")


def _simple_edges(
    tight: list[int], inside: list[int], outside: list[int]
) -> Iterator[tuple[int, int]]:
    """Pair rays with no spare constraint: neighbours agree once each has dropped one."""
    ends = {edge: far for far in outside for edge in _without_one_bit(tight[far])}
    for near in inside:
        for edge in _without_one_bit(tight[near]):
            if edge in ends:
                yield near, ends[edge]


def _without_one_bit(mask: int) -> Iterator[int]:
    rest = mask
    while rest:
        lowest = rest & -rest
        rest ^= lowest
        yield mask ^ lowest


def _rays_by_constraint(tight: list[int]) -> dict[int, int]:
    """Give, for each constraint, a bit for each ray at which it is tight."""
    holders: dict[int, int] = defaultdict(int)
    for ray, mask in enumerate(tight):
        for place in _bits(mask):
            holders[place] |= 1 << ray
    return holders
