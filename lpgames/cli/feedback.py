"""Show the library's messages and progress on standard error."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from lpgames.cli.terminal import console
from lpgames.core import progress
from lpgames.core.display import visible

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 30.0


class _Feedback(logging.Handler):
    """Messages and bars share one console, which keeps a live bar below the messages."""

    def __init__(self) -> None:
        super().__init__()
        self._screen = console(errors=True)

    def emit(self, record: logging.LogRecord) -> None:
        self._say(record.getMessage())

    def _say(self, text: str) -> None:
        self._screen.print(visible(text), soft_wrap=True)

    @contextmanager
    def bar(self, label: str, total: float | None) -> Iterator[progress.Advance]:
        from rich.progress import Progress

        bars = Progress(console=self._screen, transient=True, redirect_stdout=False)
        bar = bars.add_task(visible(label), total=total)
        finished = threading.Event()

        def draw_bar() -> None:
            if not finished.wait(_QUIET_SECONDS):
                with bars:
                    finished.wait()

        def write_lines() -> None:
            while not finished.wait(_SECONDS_BETWEEN_LINES):
                done = bars.tasks[0]
                amount = f"{done.percentage:.0f}%" if total else f"{done.completed:,.0f}"
                self._say(f"{label}: {amount}")

        show = draw_bar if self._screen.is_terminal else write_lines
        painter = threading.Thread(target=show, daemon=True)
        painter.start()
        try:
            yield lambda amount: bars.advance(bar, amount)
        finally:
            finished.set()
            painter.join()


@contextmanager
def feedback() -> Iterator[None]:
    """Listen to the library within the block."""
    handler = _Feedback()
    progress.log.addHandler(handler)
    progress.log.setLevel(logging.INFO)
    try:
        with progress.listening(handler.bar):
            yield
    finally:
        progress.log.removeHandler(handler)
