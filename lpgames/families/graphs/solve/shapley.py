"""Zero-sum games with simultaneous moves: Shapley's iteration, with a matrix game at each state.

The matrix games are solved by a small compiled simplex method. Between sweeps, the values of the
current strategies are tried as a shortcut. That is Newton's method (Pollatschek and Avi-Itzhak),
which need not converge, so a step is kept only if it lowers the residual.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.compiled import kernel
from lpgames.core.progress import task
from lpgames.errors import CertificationError
from lpgames.families.graphs.solve.value_iteration import limit_reached, sweep_limit
from lpgames.numerics.markov.chains import total_reward
from lpgames.numerics.markov.process import Process
from lpgames.numerics.markov.stochastic_game import Answer, StochasticGame

_SLIGHT_DISCOUNTS = (1 - 1e-6, 1 - 1e-11)
_SWEEPS_BETWEEN_STEPS = 4
_MOST_ACCELERATED_SWEEPS = 4000
_NOISE = 2e-15
_LEAST_PIVOTS = (1e-9, 1e-13, 1e-6)


def shapley(
    game: StochasticGame,
    shapes: Mapping[int, tuple[int, ...]],
    accuracy: float,
    *,
    accelerated: bool,
) -> Iterator[Answer]:
    """Offer ever better candidates. `shapes` has the size of each state's matrix.

    Without a discount, strategies that are best for the true values may never end play. So the
    last candidates are those of a slightly discounted game.
    """
    widths = np.where(game.owners == 1, np.diff(game.process.offsets), 1)
    widths[list(shapes)] = [columns for _, columns in shapes.values()]
    yield from _iterate(game, widths, accuracy, accelerated)
    if accelerated:
        for factor in _SLIGHT_DISCOUNTS:
            yield from _iterate(game.discounted(factor), widths, accuracy, accelerated)


def _iterate(
    game: StochasticGame, widths: Ints, accuracy: float, accelerated: bool
) -> Iterator[Answer]:
    process = game.process.paying(game.process.rewards[:, 0].copy())
    order, _, anchors = game.components
    values, profile = np.zeros(process.size), np.zeros(len(process.rewards))
    limit = min(sweep_limit(process), _MOST_ACCELERATED_SWEEPS if accelerated else 50_000)
    residuals: list[float] = []

    def sweep(values: Floats, profile: Floats) -> float:
        return _sweep(order, *process.arrays, process.rewards, widths, values, profile)

    with task("Solving matrix games") as advance:
        for number in range(1, limit + 1):
            change = sweep(values, profile)
            if accelerated and not number % _SWEEPS_BETWEEN_STEPS:
                trial, mixes = _shortcut(process, profile), profile.copy()
                if trial is not None and (after := sweep(trial, mixes)) < change:
                    values, profile, change = trial, mixes, after
            residuals.append(change)
            settled = change <= _NOISE * abs(values).max() or not anchors.any()
            if settled or change <= accuracy or number == limit:
                yield Answer(values[:, None].copy(), profile.copy(), residuals.copy())
                if settled:
                    return
                accuracy = change / 100
            advance(1)
    if not accelerated:
        raise limit_reached("Shapley's iteration", limit, residuals[-1])


def _shortcut(process: Process, profile: Floats) -> Floats | None:
    try:
        values, _ = total_reward(process.mixing(profile))
    except CertificationError:
        return None
    return values if np.isfinite(values).all() else None


@kernel
def _sweep(
    order: Ints,
    offsets: Ints,
    rows: Array,
    targets: Array,
    weights: Floats,
    rewards: Floats,
    widths: Ints,
    values: Floats,
    profile: Floats,
) -> float:
    change, worth = 0.0, np.empty(len(rewards))
    for state in order:
        first, last = offsets[state], offsets[state + 1]
        for choice in range(first, last):
            worth[choice] = rewards[choice]
            for entry in range(rows[choice], rows[choice + 1]):
                worth[choice] += weights[entry] * values[targets[entry]]
        value, profile[first] = worth[first], 1.0
        if last - first > 1:
            value = _solve_matrix(worth[first:last].reshape(-1, widths[state]), profile[first:last])
        change, values[state] = max(change, abs(value - values[state])), value
    return change


@kernel
def _solve_matrix(matrix: Floats, joint: Floats) -> float:
    """Give the value, and put the product of the optimal mixes in `joint`.

    The best pure strategies come first. Each attempt by the simplex method then replaces a
    player's mix if its own secures more.
    """
    flipped = _negated_transpose(matrix)
    row_mix, lower = _best_pure(matrix)
    column_mix, negated = _best_pure(flipped)
    least, most = np.inf, -np.inf
    for cell in matrix.flat:
        least, most = min(least, cell), max(most, cell)
    for attempt in range(2 * len(_LEAST_PIVOTS)):
        if -negated - lower <= 1e-15 * max(abs(least), abs(most)):
            break
        if attempt % 2:
            columns, rows = _simplex(flipped, -most, most - least, _LEAST_PIVOTS[attempt // 2])
        else:
            rows, columns = _simplex(matrix, least, most - least, _LEAST_PIVOTS[attempt // 2])
        secured, held = _secured(matrix, rows), _secured(flipped, columns)
        if secured > lower:
            row_mix, lower = rows, secured
        if held > negated:
            column_mix, negated = columns, held
    for place in range(len(joint)):
        joint[place] = row_mix[place // len(column_mix)] * column_mix[place % len(column_mix)]
    return (lower - negated) / 2


@kernel
def _negated_transpose(matrix: Floats) -> Floats:
    flipped = np.empty((matrix.shape[1], matrix.shape[0]))
    for row in range(len(flipped)):
        for column in range(len(matrix)):
            flipped[row, column] = -matrix[column, row]
    return flipped


@kernel
def _best_pure(matrix: Floats) -> tuple[Floats, float]:
    mix, best, top = np.zeros(len(matrix)), 0, -np.inf
    for row in range(len(matrix)):
        worst = np.inf
        for cell in matrix[row]:
            worst = min(worst, cell)
        if worst > top:
            best, top = row, worst
    mix[best] = 1.0
    return mix, top


@kernel
def _secured(matrix: Floats, mix: Floats) -> float:
    """Scale `mix` to sum to 1, and give its payoff against the best reply."""
    total, worst = 0.0, np.inf
    for weight in mix:
        total += weight
    if not total > 0:
        return -np.inf
    for row in range(len(mix)):
        mix[row] /= total
    for column in range(matrix.shape[1]):
        payoff = 0.0
        for row in range(len(mix)):
            payoff += mix[row] * matrix[row, column]
        worst = min(worst, payoff)
    return worst


@kernel
def _simplex(
    matrix: Floats, least: float, spread: float, least_pivot: float
) -> tuple[Floats, Floats]:
    """Maximise ``sum(y)`` with ``A y <= 1``, for the payoffs scaled to lie from 1 to 2."""
    height, width = matrix.shape
    tableau = np.zeros((height + 1, width + 1))
    for row in range(height):
        for column in range(width):
            tableau[row, column] = (matrix[row, column] - least) / spread + 1
            tableau[row, width], tableau[height, column] = 1.0, -1.0
    # The variables of the tableau's columns, then of its rows. Those from `width` on are slacks.
    names = np.arange(width + height)
    for _ in range(20 * (width + height)):
        row, column = _next_pivot(tableau, least_pivot)
        if row < 0:
            break
        _pivot(tableau, row, column)
        names[column], names[width + row] = names[width + row], names[column]
    rows, columns = np.zeros(height), np.zeros(width)
    for place, name in enumerate(names):
        if place < width <= name:
            rows[name - width] = max(tableau[height, place], 0.0)
        elif name < width <= place:
            columns[name] = max(tableau[place - width, width], 0.0)
    return rows, columns


@kernel
def _next_pivot(tableau: Floats, least_pivot: float) -> tuple[int, int]:
    """Take the steepest column, and the largest pivot among rows that tie within rounding."""
    height, width = tableau.shape[0] - 1, tableau.shape[1] - 1
    column, best, least_ratio = 0, -1, np.inf
    for other in range(width):
        if tableau[height, other] < tableau[height, column]:
            column = other
    for row in range(height if tableau[height, column] < -2e-16 else 0):
        if tableau[row, column] > least_pivot:
            ratio = (max(tableau[row, width], 0.0) + 2e-16) / tableau[row, column]
            if ratio < least_ratio:
                best, least_ratio = row, ratio
    return best, column


@kernel
def _pivot(tableau: Floats, row: int, column: int) -> None:
    pivot, tableau[row, column] = tableau[row, column], 1.0
    for place in range(tableau.shape[1]):
        tableau[row, place] /= pivot
    for other in range(len(tableau)):
        if other != row:
            factor, tableau[other, column] = tableau[other, column], 0.0
            for place in range(tableau.shape[1]):
                tableau[other, place] -= factor * tableau[row, place]
