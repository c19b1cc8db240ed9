"""Bound a polynomial over a product of simplices, in rational arithmetic.

In the Bernstein basis a polynomial is an average of its coefficients at every point, so the
largest coefficient is an upper bound, and the coefficients at the corners are values. Halving a
simplex along an edge gives each half coefficients of its own, whose excess over the true maximum
shrinks with the square of the width. We always halve the cell with the highest bound.
"""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, count, product
from typing import NamedTuple, TypeAlias

import numpy as np

from lpgames.core.arrays import Array

Move: TypeAlias = tuple[int, int]
"""An information set and an action there."""

Polynomial: TypeAlias = Mapping[tuple[Move, ...], Fraction]
"""A weight for each product of the probabilities of moves. A move may occur several times."""

Point: TypeAlias = dict[int, Sequence[Fraction]]
"""Probabilities by information set."""

_SIMPLE_DENOMINATOR = 100
_LONGEST_SEARCH = 2_000_000


class Maximum(NamedTuple):
    """`point` earns `lower`, and nothing earns more than `upper`."""

    lower: Fraction
    upper: Fraction
    point: Point


class _Axis(NamedTuple):
    infoset: int
    width: int
    powers: dict[tuple[int, ...], int]
    """The place of each basis polynomial, named by a sorted multiset of corners."""


class _Cell(NamedTuple):
    coefficients: Array
    corners: tuple[Array, ...]


def maximise(
    polynomial: Polynomial, widths: Sequence[int], gap: Fraction, spend: Callable[[int], None]
) -> Maximum:
    """Narrow the bounds to `gap`, or as far as a fixed amount of halving gets.

    `widths` counts each information set's actions. `spend` is told of the work before it is done.

    >>> exit_at_the_second_turn = {((0, 0), (0, 1)): Fraction(4), ((0, 0), (0, 0)): Fraction(1)}
    >>> maximise(exit_at_the_second_turn, [2], Fraction(1, 10**9), lambda work: None).lower
    Fraction(4, 3)
    """
    axes = _axes(polynomial, widths, spend)
    corners = tuple(np.eye(axis.width, dtype=object) * Fraction(1) for axis in axes)
    whole = _Cell(_coefficients(polynomial, axes), corners)
    lower, point = _best_corner(whole, axes)
    order = count()
    cells = [(-whole.coefficients.max(), next(order), whole)]
    work = 0
    while -cells[0][0] > lower + gap and work < _LONGEST_SEARCH:
        cell = heapq.heappop(cells)[2]
        axis, one, other = _edge_to_halve(cell, axes)
        step = (cell.coefficients.size + 20) * (len(next(iter(axes[axis].powers))) + 2)
        spend(step)
        work += step
        for moved, fixed in ((one, other), (other, one)):
            half = _half(cell, axis, axes[axis], moved, fixed)
            lower, point = max((lower, point), _best_corner(half, axes), key=lambda pair: pair[0])
            heapq.heappush(cells, (-half.coefficients.max(), next(order), half))
    # Halving never lands on a point such as 2/3, where many maxima lie.
    simple: Point = {infoset: _simplified(shares) for infoset, shares in point.items()}
    if (value := evaluate(polynomial, simple)) >= lower:
        lower, point = value, simple
    return Maximum(lower, max(lower, -cells[0][0]), point)


def evaluate(polynomial: Polynomial, point: Point) -> Fraction:
    """Give the polynomial's value."""
    terms = (
        weight * math.prod(point[infoset][action] for infoset, action in moves)
        for moves, weight in polynomial.items()
    )
    return sum(terms, Fraction(0))


def _axes(
    polynomial: Polynomial, widths: Sequence[int], spend: Callable[[int], None]
) -> list[_Axis]:
    degrees: Counter[int] = Counter()
    for moves in polynomial:
        degrees |= Counter(infoset for infoset, _ in moves)
    sizes = (math.comb(widths[infoset] + degree - 1, degree) for infoset, degree in degrees.items())
    spend(math.prod(sizes) * (len(polynomial) + max(degrees.values())))
    axes = []
    for infoset, degree in degrees.items():
        powers = combinations_with_replacement(range(widths[infoset]), degree)
        axes.append(_Axis(infoset, widths[infoset], dict(zip(powers, count()))))
    return axes


def _coefficients(polynomial: Polynomial, axes: list[_Axis]) -> Array:
    total = np.zeros([len(axis.powers) for axis in axes], dtype=object)
    for moves, weight in polynomial.items():
        term = np.array(weight, dtype=object)
        for axis in axes:
            actions = Counter(action for infoset, action in moves if infoset == axis.infoset)
            chances = [_chance_to_draw(actions, corners) for corners in axis.powers]
            term = np.multiply.outer(term, np.array(chances, dtype=object))
        total += term
    return total


def _chance_to_draw(actions: Counter[int], urn: tuple[int, ...]) -> Fraction:
    """A product's coefficient is the chance of drawing its actions, in order, from the urn."""
    ways = math.prod(math.perm(urn.count(action), times) for action, times in actions.items())
    return Fraction(ways, math.perm(len(urn), actions.total()))


def _best_corner(cell: _Cell, axes: list[_Axis]) -> tuple[Fraction, Point]:
    def candidates() -> Iterator[tuple[Fraction, tuple[int, ...]]]:
        pure = [[urn for urn in axis.powers if urn[0] == urn[-1]] for axis in axes]
        for urns in product(*pure):
            place = tuple(axis.powers[urn] for axis, urn in zip(axes, urns, strict=True))
            yield cell.coefficients[place], tuple(urn[0] for urn in urns)

    value, choice = max(candidates())
    chosen = zip(axes, cell.corners, choice, strict=True)
    return value, {axis.infoset: list(corners[corner]) for axis, corners, corner in chosen}


def _edge_to_halve(cell: _Cell, axes: list[_Axis]) -> tuple[int, int, int]:
    """Pick the longest edge between corners that the largest coefficient blends."""
    place = np.unravel_index(cell.coefficients.argmax(), cell.coefficients.shape)
    edges = [
        (((corners[one] - corners[other]) ** 2).sum(), number, one, other)
        for number, (axis, corners) in enumerate(zip(axes, cell.corners, strict=True))
        for one, other in combinations(set(list(axis.powers)[place[number]]), 2)
    ]
    return max(edges)[1:]


def _half(cell: _Cell, number: int, axis: _Axis, moved: int, fixed: int) -> _Cell:
    """Move one corner halfway to another, by de Casteljau's rule."""
    old = np.moveaxis(cell.coefficients, number, 0)
    new = np.empty_like(old)
    for urn, place in axis.powers.items():
        times = urn.count(moved)
        rest = [corner for corner in urn if corner != moved]
        new[place] = sum(
            old[axis.powers[tuple(sorted([*rest, *[moved] * kept, *[fixed] * (times - kept)]))]]
            * Fraction(math.comb(times, kept), 2**times)
            for kept in range(times + 1)
        )
    corners = cell.corners[number].copy()
    corners[moved] = (corners[moved] + corners[fixed]) / 2
    simplices = (*cell.corners[:number], corners, *cell.corners[number + 1 :])
    return _Cell(np.moveaxis(new, 0, number), simplices)


def _simplified(shares: Sequence[Fraction]) -> list[Fraction]:
    near = [share.limit_denominator(_SIMPLE_DENOMINATOR) for share in shares]
    return near if sum(near) == 1 else list(shares)
