"""A two-player game's payoffs, moved and stretched so that what sensible play meets is near 1.

That changes no equilibrium, and floating-point solvers need it. Huge entries that a player can
simply avoid have no say in the scale, however many of them there are.
"""

import random
from collections.abc import Sequence
from statistics import median_high

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Floats
from lpgames.core.exact import Rational, rational, rationals
from lpgames.core.walking import without_garbage_collection
from lpgames.families.trees.solve.sequence_form import SequenceForm, table_sequences
from lpgames.numerics.lp import clipped_floats
from lpgames.numerics.saddle.bilinear import Bilinear, Entries
from lpgames.numerics.saddle.sequences import Sequences, sparse_matrix

Cells = Sequence[list[Rational]]

_LARGEST = 1e100
_SAMPLE = 1000
# Medians over the whole tree serve, unless they are this many times off for sensible play.
_MISLED = 10_000
# Past this multiple of the scale, a float and the decimal that it stands for differ visibly.
_LARGE_OFFSET = 1e5


@without_garbage_collection()
def from_sequences(form: SequenceForm) -> Bilinear:
    """Prepare a two-player sequence form."""
    first, second = form.players
    places, cells = np.array(list(form.cells)).T, list(form.cells.values())
    shape = len(first), len(second)

    def centred(offset: Rational, scale: Rational) -> list[Rational]:
        return [(cell[1] - offset * cell[0]) / scale for cell in cells]

    sample = _likely(cells)
    offset = _median_payoff(sample)
    scale = median_high(_distances(sample, offset) or [max(_distances(cells, offset), default=1)])
    entries, removed = centred(offset, scale), offset
    floats = clipped_floats(entries, _LARGEST)
    matrix = sparse_matrix(floats, places, shape)

    # Sensible play is a best reply to an opponent who moves at random.
    in_play = np.isin(places[0], first.best_plan((matrix @ _uniform(second)).tolist()))
    in_play &= np.isin(places[1], second.best_plan((-matrix.T @ _uniform(first)).tolist()))
    met = _likely([cells[index] for index in np.flatnonzero(in_play)])
    offset = _median_payoff(met)
    nearest = min(_distances(sample, offset), default=scale)
    met_scale = median_high(_distances(met, offset) or [nearest])
    if met_scale * _MISLED < scale or abs(floats[in_play]).min() > _MISLED:
        entries, scale, removed = centred(offset, met_scale), met_scale, offset
        matrix = sparse_matrix(clipped_floats(entries, _LARGEST), places, shape)
    matrix.eliminate_zeros()

    def exact_entries() -> Entries:
        pairs = zip(form.cells, entries, strict=True)
        return {(row, column): entry for (row, column), entry in pairs if entry}

    return Bilinear((first, second), matrix, exact_entries, float(scale), float(removed))


def _likely(cells: Cells) -> Cells:
    """Draw cells by chance's probability, so that a long unlikely tail has no say."""
    return random.Random(0).choices(
        cells, [float(cell[0]) for cell in cells], k=min(_SAMPLE, 4 * len(cells))
    )


def _median_payoff(cells: Cells) -> Rational:
    return median_high(cell[1] / cell[0] for cell in cells)


def _distances(cells: Cells, offset: Rational) -> list[Rational]:
    return [distance for cell in cells if (distance := abs(cell[1] - offset * cell[0]))]


def _uniform(player: Sequences) -> Floats:
    plan = np.ones(len(player))
    for parent, start, stop in zip(player.parent, player.first, player.first[1:], strict=False):
        plan[start:stop] = plan[parent] / (stop - start)
    return plan


def from_table(game: TableGame) -> Bilinear:
    """Prepare a two-player table."""
    payoffs, floats = game.payoffs[0], game.floats[0]
    # The value lies between what pure strategies secure.
    lower, upper = floats.min(axis=1).max(), floats.max(axis=0).min()
    offset = payoffs.flat[abs(floats - np.clip(np.median(floats), lower, upper)).argmin()]
    moved = floats - float(offset)
    if abs(offset) >= _LARGE_OFFSET * _typical(moved, upper - lower):
        moved = (rationals(payoffs) - rational(offset)).astype(float)
    # A power of two adds few digits to exact arithmetic, and no rounding to floats.
    exponent = int(np.frexp(_typical(moved, upper - lower))[1])

    def exact_entries() -> Entries:
        cells = (rationals(payoffs) - rational(offset)) / rational(2) ** exponent
        return {(row + 1, column + 1): c for (row, column), c in np.ndenumerate(cells) if c}

    first, second = table_sequences(game)
    with np.errstate(over="ignore"):
        matrix = np.pad(np.ldexp(moved, -exponent).clip(-_LARGEST, _LARGEST), ((1, 0), (1, 0)))
    return Bilinear((first, second), matrix, exact_entries, 2.0**exponent, float(offset))


def _typical(moved: Floats, span: float) -> float:
    sizes = abs(moved[moved != 0])
    return float(min(np.median(sizes), span or sizes.min())) if len(sizes) else 0.0
