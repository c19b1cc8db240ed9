"""The transposition table for compiled rules.

An entry holds the whole position, not a hash of it, so a hit is never another position's. A
position may lie in any entry of one small bucket, and the replacement policy picks among them.
The table starts small and grows with the search, up to its limit.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from lpgames.core.arrays import Array
from lpgames.core.compiled import kernel_with, step
from lpgames.families.boards.solve.nodes import NODE_TYPE, TALLY_TYPE
from lpgames.search.table import REPLACEMENTS

ENTRY = np.dtype(
    [
        ("key", np.int64),
        ("second_key", np.int64),
        ("score", np.int32),
        ("choice", np.int32),
        ("used", np.uint32),
        ("tag", np.uint16),
        ("depth", np.uint8),
        ("flags", np.uint8),
    ]
)
TABLE_TYPE = numba.from_dtype(ENTRY)[::1]
RECALL = numba.boolean(TABLE_TYPE, TALLY_TYPE, NODE_TYPE)
REMEMBER = numba.void(TABLE_TYPE, TALLY_TYPE, NODE_TYPE)

_DEEPEST, _ALWAYS, _STOP = map(REPLACEMENTS.index, ("deepest", "always", "stop"))

_BUCKET = 4
_BUCKET_BYTES = _BUCKET * ENTRY.itemsize

_GROWTH = 4
_FIRST_BUCKETS = 2048
_ENTRIES_BETWEEN_GLANCES = 100_000


@step
def _bucket(table: Array, position: Any) -> int:
    """Find a position's first slot. Buckets keep their order when the table grows."""
    mixed = (position.key + position.tag) * 0x2545F4914F6CDD1D
    mixed = ((mixed ^ mixed >> 32) + position.second_key) * 0x5851F42D4C957F2D
    mixed = (mixed ^ mixed >> 29) * 0x2545F4914F6CDD1D
    return int(((mixed >> 32 & 0xFFFFFFFF) * (len(table) // _BUCKET) >> 32) * _BUCKET)


@step
def _holds(entry: Any, node: Any) -> bool:
    return bool(
        entry.key == node.key and entry.second_key == node.second_key and entry.tag == node.tag
    )


@step
def _clock(tally: Any) -> int:
    """Count time in nodes, slowed so that 32 bits last for any search."""
    return int(tally.nodes if tally.nodes < 1 << 31 else (1 << 31) + (tally.nodes >> 10))


@step
def _victim(table: Array, tally: Any, first: int) -> int:
    """Pick the entry of a full bucket that a new one replaces."""
    if tally.policy == _ALWAYS:
        return int(first + tally.evictions % _BUCKET)
    victim = first
    for slot in range(first + 1, first + _BUCKET):
        if tally.policy == _DEEPEST and table[slot].depth != table[victim].depth:
            if table[slot].depth < table[victim].depth:
                victim = slot
        elif table[slot].used < table[victim].used:
            victim = slot
    return victim


@kernel_with(RECALL, _nrt=False)
def recall(table: Array, tally: Any, node: Any) -> bool:
    """Copy the position's entry into `node`, if there is one."""
    if len(table) == 0 or node.tag < 0:
        return False
    first = _bucket(table, node)
    for slot in range(first, first + _BUCKET):
        entry = table[slot]
        if _holds(entry, node) and entry.used:
            tally.hits += 1
            entry.used = _clock(tally)
            node.score, node.flags = entry.score + node.base, entry.flags
            node.choice, node.recalled_depth = entry.choice, entry.depth
            return True
    return False


@kernel_with(REMEMBER, _nrt=False)
def remember(table: Array, tally: Any, node: Any) -> None:
    """Store a finished node, if the policy finds it room."""
    if len(table) == 0 or node.tag < 0:
        return
    first = _bucket(table, node)
    for slot in range(first, first + _BUCKET):
        if not table[slot].used or _holds(table[slot], node):
            break
    else:
        if tally.policy == _STOP:
            return
        slot = _victim(table, tally, first)
        tally.evictions += 1
    entry = table[slot]
    tally.filled += entry.used == 0
    entry.key, entry.second_key, entry.tag = node.key, node.second_key, node.tag
    entry.score, entry.flags = node.score - node.base, node.flags
    entry.choice, entry.depth, entry.used = node.choice, max(node.depth, 0), _clock(tally)


@kernel_with(numba.void(TABLE_TYPE, TABLE_TYPE), _nrt=False)
def _copy(entries: Array, table: Array) -> None:
    for place in range(len(entries)):
        if entries[place].used:
            slot = _bucket(table, entries[place])
            while table[slot].used:  # Each old bucket has new ones to itself, so there is room.
                slot += 1
            table[slot] = entries[place]


class GrowingTable:
    """The entries, and the sizes still to come. An old size and the next fit in `memory` bytes."""

    def __init__(self, memory: int) -> None:
        buckets = min(memory // _BUCKET_BYTES, 1 << 31)
        self._growths = 0
        if buckets > _FIRST_BUCKETS * (_GROWTH + 1):
            buckets = buckets * _GROWTH // (_GROWTH + 1)
            while buckets >= _FIRST_BUCKETS * _GROWTH:
                buckets //= _GROWTH
                self._growths += 1
        self.entries = _empty(buckets)

    def clear(self) -> None:
        self.entries["used"] = 0

    def make_room(self, filled: int, check_clock: Callable[[], None]) -> None:
        """Grow once a third of the entries are `filled`, if the limit allows it."""
        if self._growths and 3 * filled > len(self.entries):
            larger = _empty(len(self.entries) // _BUCKET * _GROWTH)
            for start in range(0, len(self.entries), _ENTRIES_BETWEEN_GLANCES):
                check_clock()
                _copy(self.entries[start : start + _ENTRIES_BETWEEN_GLANCES], larger)
            self.entries = larger
            self._growths -= 1


def _empty(buckets: int) -> Array:
    """Allocate buckets that each start on a cache line."""
    raw = np.zeros((buckets + 1) * _BUCKET_BYTES, np.uint8)
    start = -raw.ctypes.data % _BUCKET_BYTES
    return raw[start : start + buckets * _BUCKET_BYTES].view(ENTRY)
