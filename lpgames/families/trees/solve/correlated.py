"""The correlated equilibrium with the largest total payoff (Aumann, 1974).

The variables are the probabilities of the table's cells. For each player, advice and other
strategy, one row says that swapping does not pay. A coarse equilibrium (Moulin and Vial, 1978)
sums those rows over the advice. The rows' prices prove that no equilibrium pays more.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from lpgames.core.arrays import Array
from lpgames.errors import TooLargeError
from lpgames.numerics import lp
from lpgames.numerics.elimination import Vector
from lpgames.numerics.rational_lp import float_optimum, made_exact, unit_range
from lpgames.numerics.simplex import Optimum

MOST_ENTRIES = 2_000_000
"""The program has an entry for each cell and each strategy of each player."""

EXACT_CELLS = 400
"""Up to this size, the answer is exact unasked."""


class Mediation(NamedTuple):
    """A probability for each cell, and each player's prices by advice and other strategy."""

    lottery: Array
    prices: list[Array]


def require_small_program(counts: tuple[int, ...]) -> None:
    """Refuse a table with these numbers of strategies if its program passes the limit."""
    if math.prod(counts) * sum(counts) > MOST_ENTRIES:
        raise TooLargeError(
            f"A table of {' x '.join(map(str, counts))} strategies is too large for a correlated "
            f"equilibrium: its cells times its strategies may be at most {MOST_ENTRIES:,}."
        )


def mediations(
    payoffs: Array, backend: lp.Backend, *, coarse: bool, exact: bool | None
) -> Iterator[Mediation]:
    """Give candidates for ``payoffs[player, choice_1, ...]``. The last one is exact.

    >>> chicken = mpq(1) * np.array([[[6, 2], [7, 0]], [[6, 7], [2, 0]]], dtype=object)
    >>> next(mediations(chicken, lp.SIMPLEX, coarse=False, exact=True)).lottery.tolist()
    [[mpq(1,2), mpq(1,4)], [mpq(1,4), mpq(0,1)]]
    """
    counts = payoffs.shape[1:]
    shapes = [(1 if coarse else count, count) for count in counts]
    starts = np.cumsum([0, *map(math.prod, shapes)]).tolist()
    scaled, units = zip(*map(unit_range, payoffs), strict=True)
    total, unit = unit_range(payoffs.sum(axis=0))

    def mediation(optimum: Optimum) -> Mediation:
        lottery = np.array(optimum.primal, dtype=object).reshape(counts)
        prices = np.split(np.array(optimum.dual, dtype=object), starts[1:])
        return Mediation(
            lottery / (lottery.sum() or 1),
            [prices[own].reshape(shapes[own]) * unit / units[own] for own in range(len(counts))],
        )

    program = lp.Program(
        [_column(scaled, cell, starts, coarse) for cell in np.ndindex(counts)],
        [*[mpq(0)] * starts[-1], mpq(1)],
        total.ravel(),
        equations=[starts[-1]],
    )
    candidate = float_optimum(program, backend)
    if candidate and not (total.size <= EXACT_CELLS if exact is None else exact):
        yield mediation(candidate)
    yield mediation(made_exact(program, candidate))


def _column(
    payoffs: tuple[Array, ...], cell: tuple[int, ...], starts: list[int], coarse: bool
) -> Vector:
    """List what each swap would gain in one cell."""
    column = {starts[-1]: mpq(1)}
    for player, (own, advice) in enumerate(zip(payoffs, cell, strict=True)):
        across: Any = (*cell[:player], slice(None), *cell[player + 1 :])
        line = own[across]
        first = starts[player] + (0 if coarse else advice * len(line))
        column |= {row: gain for row, gain in enumerate(line - line[advice], first) if gain}
    return column
