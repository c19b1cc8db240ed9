"""What every long walk of the rules needs."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from lpgames.core.progress import task

_Entry = TypeVar("_Entry")

_NODES_A_REPORT = 50_000


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Hold off the cycle collector, which would scan a growing tree again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def popping(pending: list[_Entry]) -> Iterator[_Entry]:
    """Empty a walk's stack, which may grow meanwhile. Only a long walk reports its progress."""

    def batch() -> Iterator[_Entry]:
        for _ in range(_NODES_A_REPORT):
            if not pending:
                return
            yield pending.pop()

    yield from batch()
    if pending:
        with task("Nodes walked") as advance:
            while pending:
                advance(_NODES_A_REPORT)
                yield from batch()
