"""How the table of anchors is cut into blocks.

The table has an axis for each column, indexed by the steps that remain. A block spans the longest
columns, the *inner* ones, and is named by its *key*: the steps that remain in the others. A turn
moves in at most three columns, so a block depends only on keys that are lower in at most three
places. On a symmetric board only the lower of a key and its mirror image is kept.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import TypeAlias

from lpgames.catalog.cant_stop_moves import MARKERS

Key: TypeAlias = tuple[int, ...]

BLOCK_ENTRIES = 1 << 18


def subset_sums(pairs: Iterable[tuple[float, float]]) -> list[float]:
    """Expand the product of ``out + within * t`` over `pairs`, and give its coefficients.

    >>> subset_sums([(1, 2), (1, 3)])
    [1, 5, 6]
    """
    sums: list[float] = [1]
    for out, within in pairs:
        sums = [a * out + b * within for a, b in zip([*sums, 0], [0, *sums], strict=True)]
    return sums


def marker_placements(remaining: Iterable[int]) -> int:
    """Count the ways to place one to three markers."""
    return int(sum(subset_sums((1, steps) for steps in remaining)[1 : MARKERS + 1]))


@dataclass(frozen=True)
class Layout:
    """The blocks of all anchors at or below `top`.

    >>> official = Layout((3, 5, 7, 9, 11, 13, 11, 9, 7, 5, 3), 3)
    >>> official.anchors, official.block_shape
    (6066786123, (10, 12, 14, 12, 10))
    """

    top: tuple[int, ...]
    columns_to_win: int
    block_entries: int = BLOCK_ENTRIES

    @property
    def sides(self) -> int:
        return (len(self.top) + 1) // 2

    @cached_property
    def symmetric(self) -> bool:
        return self.top == self.top[::-1]

    @cached_property
    def inner(self) -> tuple[int, ...]:
        last = len(self.top) - 1
        chosen: set[int] = set()
        for column in sorted(range(last + 1), key=lambda c: (-self.top[c], abs(2 * c - last))):
            wider = chosen | {column, last - column if self.symmetric else column}
            if chosen and math.prod(self.top[c] + 1 for c in wider) > self.block_entries:
                break
            chosen = wider
        return tuple(sorted(chosen))

    @cached_property
    def outer(self) -> tuple[int, ...]:
        return tuple(column for column in range(len(self.top)) if column not in self.inner)

    @cached_property
    def block_shape(self) -> tuple[int, ...]:
        return tuple(self.top[column] + 1 for column in self.inner)

    @cached_property
    def top_key(self) -> Key:
        return self.key_of(self.top)

    @property
    def anchors(self) -> int:
        """The number of unfinished anchors."""
        return self._unfinished(self.top)

    @property
    def blocks_with_mirrors(self) -> int:
        return self._unfinished(self.top_key)

    @property
    def blocks(self) -> int:
        """The number of blocks that are kept."""
        if not self.symmetric:
            return self.blocks_with_mirrors
        half, odd = divmod(len(self.top_key), 2)
        by_closed = subset_sums((steps, 1) for steps in self.top_key[:half])
        middle = [(self.top_key[half], 0), (1, 1)] if odd else [(1, 0)]
        own_images = sum(
            int(count) * ways
            for closed, count in enumerate(by_closed)
            for ways, more in middle
            if 2 * closed + more < self.columns_to_win
        )
        return (self.blocks_with_mirrors + own_images) // 2

    def _unfinished(self, top: Sequence[int]) -> int:
        return int(sum(subset_sums((steps, 1) for steps in top)[: self.columns_to_win]))

    def work(self, keys: Iterable[Key]) -> int:
        """Rate the work in some blocks, each by the turn of its middle anchor."""
        middle = [size // 2 for size in self.block_shape]
        return sum(marker_placements([*key, *middle]) for key in keys)

    def key_of(self, anchor: Sequence[int]) -> Key:
        return tuple(anchor[column] for column in self.outer)

    def slices(self, key: Key) -> tuple[int | slice, ...]:
        """Find a block in an array that has an axis for each column."""
        steps = dict(zip(self.outer, key, strict=True))
        return tuple(steps.get(column, slice(None)) for column in range(len(self.top)))

    def is_won(self, steps: Sequence[int]) -> bool:
        """Tell whether an anchor, or every anchor of a key, has enough closed columns."""
        return steps.count(0) >= self.columns_to_win

    def kept(self, key: Key) -> Key:
        """Give the key under which a block, or its mirror image, is kept."""
        return min(key, key[::-1]) if self.symmetric else key

    def kept_keys(self) -> Iterator[Key]:
        """List the kept blocks, each after all that it depends on."""
        for total in range(sum(self.top_key) + 1):
            for key in _with_total(self.top_key, total):
                if key == self.kept(key) and not self.is_won(key):
                    yield key

    def just_below(self, key: Key) -> set[Key]:
        """Give the kept blocks one step down. Once they are solved, all lower ones are."""
        lower = (
            (*key[:place], steps - 1, *key[place + 1 :]) for place, steps in enumerate(key) if steps
        )
        return {self.kept(other) for other in lower if not self.is_won(other)}

    def just_above(self, key: Key) -> set[Key]:
        """Give the kept blocks one step up."""
        room = (place for place, steps in enumerate(key) if steps < self.top_key[place])
        return {self.kept((*key[:place], key[place] + 1, *key[place + 1 :])) for place in room}

    def within_a_turn(self, key: Key) -> Iterator[Key]:
        """List the other keys that one turn can reach."""
        for markers in range(1, MARKERS + 1):
            for moved in combinations(range(len(key)), markers):
                yield from product(
                    *(
                        range(steps) if place in moved else [steps]
                        for place, steps in enumerate(key)
                    )
                )


def _with_total(top: Key, total: int) -> Iterator[Key]:
    if not top:
        yield ()
        return
    for first in range(max(0, total - sum(top[1:])), min(top[0], total) + 1):
        for rest in _with_total(top[1:], total - first):
            yield (first, *rest)
