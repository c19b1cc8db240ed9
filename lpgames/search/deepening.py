"""Iterative deepening: deeper and deeper passes, of which the last finished one counts."""

from collections.abc import Callable
from dataclasses import replace

from lpgames.core.progress import task
from lpgames.errors import TooLargeError
from lpgames.search.result import Finding
from lpgames.search.tree import LineTooLongError, OutOfTimeError, Tree

_STEADY_PLIES = 12


def deepen(
    search: Callable[[int], Finding], tree: Tree, deadline: float, *, last: int, stride: int
) -> tuple[Finding, bool]:
    """Search `stride` plies deeper each time, until `last`, a proof, the deadline or Ctrl-C.

    The first pass always finishes. Give the last finding, and whether Ctrl-C ended the search.
    """
    tally = tree.tally
    finding = None
    depth, step = (last - 1) % stride + 1, 1
    with task("Searching") as advance:
        try:
            while True:
                before = tally.nodes
                finding = search(depth)
                advance(1)
                if finding.proven or tally.deepest < depth:
                    return replace(finding, depth=min(finding.depth, tally.deepest)), False
                if depth == last:
                    return finding, False
                tree.deadline = deadline
                tree.check_clock()
                if depth >= _STEADY_PLIES:
                    step = _next_step(step, (tally.nodes - before) / max(before, 1))
                depth = min(depth + max(step, stride), last)
        except (OutOfTimeError, KeyboardInterrupt) as stop:
            if finding is None:
                raise
            return finding, isinstance(stop, KeyboardInterrupt)
        except (RecursionError, LineTooLongError):
            if finding is None or deadline == float("inf"):
                raise TooLargeError(
                    f"This method cannot follow the game for {depth} plies. Set a smaller depth, "
                    "or use mcts or `lpgames solve` if chance alone can go round in circles."
                ) from None
            return finding, False


def _next_step(step: int, growth: float) -> int:
    """Aim at passes that cost about as much as all before them. Smaller ones repeat much work."""
    if growth < 0.25:
        return 2 * step
    if growth < 1:
        return step + 1
    return step if growth < 3 else max(step // 2, 1)
