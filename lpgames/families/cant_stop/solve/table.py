"""The table of anchor values: blocks from memory, else from the store, else solved."""

from collections import OrderedDict
from collections.abc import Sequence
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from lpgames.core.arrays import Floats, Ints
from lpgames.errors import CertificationError
from lpgames.families.cant_stop.solve.blocks import Sweeper, TurnGains, Values
from lpgames.families.cant_stop.solve.layout import Key
from lpgames.families.cant_stop.solve.plan import Plan, rounding
from lpgames.families.cant_stop.solve.tiles import places

if TYPE_CHECKING:
    from lpgames.families.cant_stop.solve.store import Store


class Table:
    """The values of all anchors at or below a top one. Threads may share it.

    With a store, it keeps only the `capacity` blocks that were used last.
    """

    def __init__(self, plan: Plan, store: "Store | None" = None, capacity: int | None = None):
        self.plan, self.layout = plan, plan.layout
        self.store, self._capacity = store, capacity
        self._places = places(self.layout.block_shape)
        self._blocks: OrderedDict[Key, Values] = OrderedDict()
        self._lock = Lock()

    @classmethod
    def holding(cls, plan: Plan, values: Floats) -> "Table":
        """Cut an array with an axis for each column into blocks."""
        table = cls(plan)
        for key in plan.layout.kept_keys():
            table.hold(key, values[plan.layout.slices(key)].ravel())
        return table

    def block(self, key: Key) -> Values:
        """Give a kept block."""
        with self._lock:
            if key in self._blocks:
                self._blocks.move_to_end(key)
                return self._blocks[key]
        stored = self.store.read(key) if self.store else None
        return self.save(key, self._solve(key)) if stored is None else self.hold(key, stored)

    def hold(self, key: Key, values: Values) -> Values:
        """Keep a solved block in memory. It comes in row-major order."""
        tiled = np.empty_like(values)
        tiled[self._places[0]] = values
        with self._lock:
            self._blocks[key] = tiled
            if self._capacity and len(self._blocks) > self._capacity:
                self._blocks.popitem(last=False)
        return tiled

    def save(self, key: Key, values: Values) -> Values:
        """Keep a solved block in the store as well."""
        if self.store:
            self.store.write(key, values)
        return self.hold(key, values)

    def _solve(self, key: Key) -> Values:
        values = np.zeros(self.plan.entries, self.plan.dtype)
        aim = self.plan.residual - rounding(self.layout)
        if not (left := Sweeper(self.layout, key, values, self.block).solve(aim)) <= aim:
            raise CertificationError(
                f"Newton's method left a residual of {left:.3g} in block {key}, above {aim:.3g}."
            )
        return np.asarray(values[self._places[0]])

    def ensure(self, key: Key) -> None:
        """Solve a block, unless the store has it intact."""
        self.block(key)

    def settle(self, key: Key) -> None:
        """Solve a block again, if one below it was redone and it no longer fits."""
        layout, redone = self.layout, self.store.redone if self.store else set()
        in_doubt = any(layout.kept(lower) in redone for lower in layout.within_a_turn(key))
        if in_doubt and not self.residual(key) <= self.plan.residual:
            self.save(key, self._solve(key))

    def residual(self, key: Key) -> float:
        """Measure afresh the largest residual in a block, rounding included."""
        sweeper = Sweeper(self.layout, key, self.block(key), self.block)
        return sweeper.measure() + rounding(self.layout)

    def _locate(self, anchor: Sequence[int]) -> tuple[Key, int, bool]:
        """Give an anchor's kept block, its index there, and whether that is its mirror image's."""
        key = self.layout.key_of(anchor)
        mirrored = key != self.layout.kept(key)
        image = anchor[::-1] if mirrored else anchor
        index = 0
        for column, size in zip(self.layout.inner, self.layout.block_shape, strict=True):
            index = index * size + image[column]
        return self.layout.kept(key), index, mirrored

    def value(self, anchor: Sequence[int]) -> float:
        """Give the expected number of turns from an anchor."""
        if self.layout.is_won(anchor):
            return 0.0
        key, index, _ = self._locate(anchor)
        return float(self.block(key)[self._places[0, index]])

    def values(self, anchors: Ints) -> Floats:
        """Look up many anchors, one a row."""
        layout, found = self.layout, np.zeros(len(anchors))
        indices = np.ravel_multi_index(tuple(anchors.T[list(layout.inner)]), layout.block_shape)
        codes = np.zeros(len(anchors), np.int64)
        for column in layout.outer:
            codes = codes * (layout.top[column] + 1) + anchors[:, column]
        order = np.argsort(codes, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
            if len(rows) and not layout.is_won(key := layout.key_of(anchors[rows[0]].tolist())):
                kept = layout.kept(key)
                found[rows] = self.block(kept)[self._places[int(key != kept), indices[rows]]]
        return found

    def turn(self, anchor: Sequence[int]) -> TurnGains:
        """Work out the turn at an unfinished anchor."""
        key, index, mirrored = self._locate(anchor)
        return Sweeper(self.layout, key, self.block(key), self.block).gains(index, mirrored)
