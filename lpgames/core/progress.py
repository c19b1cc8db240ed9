"""How long work reports on itself. The library never prints; the command line listens."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Advance: TypeAlias = Callable[[float], None]
Listener: TypeAlias = Callable[[str, float | None], AbstractContextManager[Advance]]

log = logging.getLogger("lpgames")
"""Messages for the user go here, at level INFO."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def task(label: str, total: float | None = None) -> Iterator[Advance]:
    """Mark a stretch of long work. Call the result with each amount that gets done.

    Only the outermost task is reported.

    >>> with task("Solving", total=2) as advance:
    ...     advance(2)
    """
    if (listener := _listener.get()) is None:
        yield lambda amount: None
        return
    with listener(label, total) as advance, listening(None):
        yield advance


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send the tasks that start within the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
