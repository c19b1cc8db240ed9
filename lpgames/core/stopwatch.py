"""The clock behind ``seconds``. It stands still while a heavy library is being imported."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_excused = 0.0


def working_time() -> float:
    """Read the clock, in seconds from an arbitrary start."""
    return time.perf_counter() - _excused


@contextmanager
def importing() -> Iterator[None]:
    """Stop the clock for the imports in the block."""
    global _excused
    stopped_at = working_time()
    try:
        yield
    finally:
        _excused = time.perf_counter() - stopped_at
