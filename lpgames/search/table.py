"""The transposition table for plain Python rules.

An entry is found by the state itself, never by its hash alone, so the mover is part of the key.
So is the ply: a position that comes up again at another ply has another horizon, and sharing its
score would change the value of a search to a fixed depth.
"""

import gc
import sys
from collections import OrderedDict, defaultdict
from types import FunctionType, ModuleType
from typing import Any

from lpgames.search.result import Tally

REPLACEMENTS = ("deepest", "always", "lru", "stop")
"""What a full table does with a new entry.

``deepest`` drops the shallowest entry, ``always`` drops one without regard to its worth, ``lru``
drops the one least recently used, and ``stop`` stores no more.
"""

_BYTES_BESIDE_THE_STATE = 600
_MOST_PARTS = 10_000
_WEIGH_EVERY = 512


class Table:
    """Scores with their kind of bound, within about `memory` bytes."""

    def __init__(self, memory: int, replacement: str) -> None:
        self._memory = memory
        self._replacement = replacement
        self._entries: dict[Any, tuple[int, int, Any, int]] = {}
        # Keys in the order of their eviction, within each rank. The lowest rank goes first.
        self._queues: defaultdict[int, OrderedDict[Any, None]] = defaultdict(OrderedDict)
        self._queued = replacement == "lru"  # The others need no queue until the table is full.
        self._stored = 0
        self._capacity = memory

    def recall(self, tally: Tally, node: Any) -> bool:
        """Copy the position's entry into `node`, if there is one."""
        key = node.state, node.ply
        entry = self._entries.get(key)
        if entry is None:
            return False
        tally.hits += 1
        node.score, node.flags, node.choice, node.recalled_depth = entry
        if self._replacement == "lru":
            self._queues[0].move_to_end(key)
        return True

    def remember(self, tally: Tally, node: Any) -> None:
        """Store a finished node, if there is room or the policy makes some."""
        if not self._stored % _WEIGH_EVERY:
            weight = _BYTES_BESIDE_THE_STATE + bytes_held(node.state)
            self._capacity = min(self._capacity, self._memory // weight)
        self._stored += 1
        key = node.state, node.ply
        entries = self._entries
        if not self._queued and len(entries) >= self._capacity:
            self._queued = True
            for known, entry in entries.items():
                self._queues[self._rank(entry[3])][known] = None
        if self._queued:
            if (old := entries.get(key)) is not None:
                del self._queues[self._rank(old[3])][key]
            elif len(entries) >= self._capacity and not self._make_room(tally):
                return
            self._queues[self._rank(node.depth)][key] = None
        entries[key] = node.score, node.flags, node.choice, node.depth

    def _rank(self, depth: int) -> int:
        return depth if self._replacement == "deepest" else 0

    def _make_room(self, tally: Tally) -> bool:
        if self._replacement == "stop" or not self._capacity:
            return False
        while len(self._entries) >= self._capacity:
            lowest = min(rank for rank, queue in self._queues.items() if queue)
            del self._entries[self._queues[lowest].popitem(last=False)[0]]
            tally.evictions += 1
        return True


def bytes_held(state: object) -> int:
    """Add up a state and its parts, without the classes and code that all states share."""
    seen: dict[int, int] = {}
    waiting = [state]
    while waiting and len(seen) < _MOST_PARTS:
        part = waiting.pop()
        if id(part) not in seen and not isinstance(part, type | FunctionType | ModuleType):
            seen[id(part)] = sys.getsizeof(part)
            waiting += gc.get_referents(part)
    return sum(seen.values())
