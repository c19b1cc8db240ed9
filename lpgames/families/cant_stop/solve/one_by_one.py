"""Solve a small one-player board anchor by anchor, with no part of the fast kernel.

Each turn is laid out from the readable rules, and symmetry is not used.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from lpgames.core.arrays import Floats, Ints
from lpgames.core.progress import task
from lpgames.errors import TooLargeError, flag
from lpgames.families.cant_stop.solve.layout import Layout
from lpgames.families.cant_stop.solve.turn_graph import TurnGraph, turn_graph
from lpgames.families.cant_stop.solve.turns import sweep_turn

AnchorSolver: TypeAlias = Callable[[TurnGraph, Floats], float]
"""From a turn, and the turns that stopping costs in each state, to the anchor's value."""

MOST_ROLLS = 20_000_000

_MOST_SWEEPS = 100_000
_SETTLED = 1e-13


def too_many_rolls(count: float) -> TooLargeError | None:
    """Give the refusal for a board with at least so many rolls over all its states."""
    if count <= MOST_ROLLS:
        return None
    return TooLargeError(
        f"This method is for up to {MOST_ROLLS:,} states times rolls, and this has at least "
        f"{count:.3g}. Use newton; {flag('cross_check')} then solves a sample of anchors by LP."
    )


def anchor_solver(method: str, solver: str | None = None) -> AnchorSolver:
    """Find how a method other than Newton's solves one anchor."""
    if method != "lp":
        return by_value_iteration
    from lpgames.families.cant_stop.solve.turn_lp import cost_of_turn
    from lpgames.numerics.lp import named_backend

    return partial(cost_of_turn, backend=named_backend(solver) if solver else None)


def after_stopping(remaining: Sequence[int], turn: TurnGraph) -> Ints:
    """Give the steps that remain in each state of a turn, a row each."""
    anchors = np.array([remaining] * len(turn.steps))
    for columns, steps in zip(turn.columns.T, turn.steps.T, strict=True):
        anchors[np.arange(len(anchors)), columns] -= steps
    return anchors


def one_turn(turn: TurnGraph, stops: Floats, value: float) -> tuple[float, float]:
    """Give f and its slope at `value`: the turns from the anchor, were a bust to leave so many."""
    payoffs, worth = -stops[:, None], np.zeros((len(stops), 2))
    payoffs[0] = -1 - value
    sweep_turn(turn, 0, payoffs, 0, worth, np.zeros(2))
    return -float(worth[0, 0]), float(worth[0, 1])


def by_value_iteration(turn: TurnGraph, stops: Floats) -> float:
    """Repeat x = f(x). The caller must check the result, as a small change proves nothing."""
    value = 0.0
    for _ in range(_MOST_SWEEPS):
        before, value = value, one_turn(turn, stops, value)[0]
        if value - before <= _SETTLED:
            break
    return value


def solve_one_by_one(layout: Layout, *solvers: AnchorSolver) -> list[Floats]:
    """Give each solver's own table, with an axis for each column.

    >>> [table] = solve_one_by_one(Layout((1, 3, 1), 3), by_value_iteration)
    >>> round(float(table[1, 3, 1]), 9)
    1.29794819
    """
    tables = [np.zeros([steps + 1 for steps in layout.top]) for _ in solvers]
    with task("Solving anchor by anchor", total=layout.anchors) as advance:
        for anchor in np.ndindex(tables[0].shape):
            if not layout.is_won(anchor):
                turn = turn_graph(anchor)
                below = tuple(after_stopping(anchor, turn).T)
                for table, solver in zip(tables, solvers, strict=True):
                    table[anchor] = solver(turn, 1 + table[below])
                advance(1)
    return tables
