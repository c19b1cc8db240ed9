"""The solver's table of three-way showdowns: how it is made, and how ranges are weighed by it.

For each of the 818,805 sets of three classes, the file holds the probabilities of the 13 outcomes
in 255ths. They are rounded at random, so the errors cancel over a range.
"""

from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np

from lpgames.catalog.cards import CLASSES
from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.compiled import kernel, kernel_with
from lpgames.core.progress import task
from lpgames.families.push_fold.model import showdowns
from lpgames.families.push_fold.model.showdowns import ORDERS, reordered, sample_three_way, triples
from lpgames.families.push_fold.solve.equity_sweep import strength_tables

DEALS = 12_000
"""For each pair of classes. A set of three holds three pairs, and about 70% of deals serve it."""

_WHOLE = 255
_SEED = np.random.SeedSequence(0, spawn_key=(0, 0))  # The verifier's keys are longer.
_SIZE, _OUTCOMES = len(CLASSES), len(ORDERS[3])


def write_three_way(path: Path, deals: int = DEALS) -> None:
    """Deal the sample, and store it with the strengths of the hands."""
    table, generator = strength_tables(), np.random.default_rng(_SEED)
    sets = _sets()
    shares = np.zeros((sets.shape[1], _OUTCOMES))
    with task("Dealing three-way showdowns", total=_SIZE * (_SIZE + 1) / 2) as advance:
        for low in range(_SIZE):
            pairs = np.array([(low, high) for high in range(low, _SIZE)])
            found = sample_three_way(pairs, np.full(len(pairs), deals), generator, table)
            for seats in (0, 1, 2), (0, 2, 1), (1, 2, 0):
                rows = np.flatnonzero(sets[seats[0]] == low)
                _, high, third = sets[:, rows][list(seats)]
                shares[rows] += found[high - low, :, third][:, reordered(seats)] / 3
            advance(len(pairs))
    edges = np.floor(_WHOLE * shares.cumsum(axis=1) + generator.random((len(shares), 1)))
    sample = np.diff(edges.clip(max=_WHOLE), prepend=0).astype(np.uint8).T.copy()
    with path.open("wb") as file:
        np.savez_compressed(file, format=showdowns.FORMAT, sample=sample, **table._asdict())


def _sets() -> Ints:
    """List the sets of three classes, each in rising order, as three rows."""
    first, second, third = np.ogrid[:_SIZE, :_SIZE, :_SIZE]
    return np.array(np.nonzero((first <= second) & (second <= third)))


@cache
def spread_table() -> Array:
    """Spread the sample out by two classes, the outcome and the third class."""
    table = np.empty((_SIZE, _SIZE, _OUTCOMES, _SIZE), dtype=np.uint8)
    seatings = list(permutations(range(3)))
    places = np.array([reordered(seats) for seats in seatings])
    _spread(showdowns.stored("sample"), _sets(), np.array(seatings), places, table)
    return table


@kernel
def _spread(sample: Array, sets: Ints, seatings: Ints, places: Ints, table: Array) -> None:
    for seating in range(len(seatings)):
        first, second = sets[seatings[seating, 0]], sets[seatings[seating, 1]]
        third = sets[seatings[seating, 2]]
        for row in range(len(first)):
            cell = table[first[row], second[row]]
            for outcome in range(len(sample)):
                cell[places[seating, outcome], third[row]] = sample[outcome, row]


def outcomes_against(first: Floats, second: Floats, seats: tuple[int, int, int]) -> Floats:
    """Give the probabilities of the outcomes, by class, for a hand against two ranges.

    `seats` are the places in the order of action of the two ranges, and then of the hand.
    """
    sums = np.zeros((_OUTCOMES, _SIZE), dtype=np.float32)
    one, two = ((weights / weights.max()).astype(np.float32) for weights in (first, second))
    _weigh(one, two, triples(), spread_table(), sums)
    found = sums[reordered(seats)].T.astype(float)
    return np.asarray(found / np.maximum(found.sum(axis=1, keepdims=True), 1e-30))


@kernel_with(fastmath=True)
def _weigh(first: Array, second: Array, counts: Array, table: Array, sums: Array) -> None:
    weights = np.empty(len(first), dtype=np.float32)
    held = np.flatnonzero(second)
    for one in np.flatnonzero(first):
        for two in held:
            weight, ways = first[one] * second[two], counts[one, two]
            for hand in range(len(ways)):
                weights[hand] = weight * ways[hand]
            for outcome in range(len(sums)):
                total, shares = sums[outcome], table[one, two, outcome]
                for hand in range(len(ways)):
                    total[hand] += weights[hand] * shares[hand]
