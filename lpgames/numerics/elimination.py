"""Sparse Gaussian elimination over the rationals."""

import heapq
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from lpgames.core.exact import Rational

Vector: TypeAlias = dict[int, Rational]
"""A sparse vector: its nonzero entries by index."""


class _Pivot(NamedTuple):
    row: int
    column: int
    value: Rational
    rest_of_row: Vector
    multipliers: Vector


class Factors:
    """The LU factors of a square matrix, which is given by its columns.

    Attributes
    ----------
    spare_rows, spare_columns
        Those that got no pivot. Both are empty unless the matrix is singular.

    Examples
    --------
    >>> from gmpy2 import mpq
    >>> Factors([{0: mpq(2), 1: mpq(1)}, {1: mpq(3)}]).solve({0: mpq(1)})
    {1: mpq(-1,6), 0: mpq(1,2)}
    """

    def __init__(self, columns: Sequence[Mapping[int, Rational]]) -> None:
        rows: list[Vector] = [{} for _ in columns]
        for column, entries in enumerate(columns):
            for row, value in entries.items():
                rows[row][column] = value
        holders = [set(entries) for entries in columns]
        self._pivots: list[_Pivot] = []
        # Pivoting on the shortest row, in its shortest column, keeps the fill small.
        queue = [(len(entries), row) for row, entries in enumerate(rows)]
        heapq.heapify(queue)
        while queue:
            length, row = heapq.heappop(queue)
            if length and length == len(rows[row]):
                column = min(rows[row], key=lambda candidate: len(holders[candidate]))
                self._pivots.append(_eliminate(rows, holders, row, column))
                for changed in self._pivots[-1].multipliers:
                    heapq.heappush(queue, (len(rows[changed]), changed))
        everything = set(range(len(columns)))
        self.spare_rows = sorted(everything - {pivot.row for pivot in self._pivots})
        self.spare_columns = sorted(everything - {pivot.column for pivot in self._pivots})

    def solve(self, target: Mapping[int, Rational]) -> Vector:
        """Solve ``M x = target``."""
        target = dict(target)
        for pivot in self._pivots:
            if amount := target.get(pivot.row):
                subtract(target, amount, pivot.multipliers)
        answer: Vector = {}
        for pivot in reversed(self._pivots):
            if amount := target.get(pivot.row, 0) - dot(pivot.rest_of_row, answer):
                answer[pivot.column] = amount / pivot.value
        return answer

    def solve_transposed(self, target: Mapping[int, Rational]) -> Vector:
        """Solve ``y M = target``."""
        target = dict(target)
        answer: Vector = {}
        for pivot in self._pivots:
            if amount := target.get(pivot.column):
                answer[pivot.row] = amount / pivot.value
                subtract(target, answer[pivot.row], pivot.rest_of_row)
        for pivot in reversed(self._pivots):
            if amount := dot(pivot.multipliers, answer):
                answer[pivot.row] = answer.get(pivot.row, 0) - amount
        return answer


def dot(first: Mapping[int, Rational], second: Mapping[int, Rational]) -> Rational:
    """Multiply two sparse vectors."""
    return sum([value * second[index] for index, value in first.items() if index in second])


def subtract(vector: Vector, factor: Rational, other: Mapping[int, Rational]) -> None:
    """Take `factor` times `other` from `vector`, in place."""
    for index, value in other.items():
        if remainder := vector.get(index, 0) - factor * value:
            vector[index] = remainder
        else:
            vector.pop(index, None)


def _eliminate(rows: list[Vector], holders: list[set[int]], row: int, column: int) -> _Pivot:
    rest, rows[row] = rows[row], {}
    for other in rest:
        holders[other].discard(row)
    value = rest.pop(column)
    multipliers = {below: rows[below].pop(column) / value for below in holders[column]}
    for below, multiplier in multipliers.items():
        subtract(rows[below], multiplier, rest)
        for other in rest:
            if other in rows[below]:
                holders[other].add(below)
            else:
                holders[other].discard(below)
    return _Pivot(row, column, value, rest, multipliers)
