"""The fitted cost of stopping, at every state of a turn at once."""

from collections.abc import Sequence

import numpy as np

from lpgames.core.arrays import Ints
from lpgames.families.cant_stop.solve.fitted.network import OFFICIAL, Network
from lpgames.families.cant_stop.solve.fitted.slots import (
    COLUMNS,
    Singles,
    Slots,
    list_states,
    place,
)

_ROWS, _PRODUCTS = 64, 6  # Products so small start no threads, and so few stay in the cache.


def stop_costs(networks: Sequence[Network], board: Ints, slots: Slots) -> Singles:
    """Give the cost of banking in each state, from the networks' mean output. A win costs 0.

    The first layer is a sum over the columns, so each marker just shifts the anchor's.
    """
    x, y, pair, z = list_states(slots)
    numbers, columns = np.arange(len(slots.column)), slots.column[1:]
    closes = ((slots.ahead == numbers) & (numbers > 0)).astype(int)
    closings = OFFICIAL.columns_to_win - np.count_nonzero(board[0] == 0)
    going_on = np.flatnonzero((closes[x] + closes[y])[pair] + closes[z] < closings)
    padded = going_on.take(np.arange(-(-len(going_on) // _ROWS) * _ROWS), mode="clip")
    pair, z = pair[padded].reshape(-1, _ROWS), z[padded].reshape(-1, _ROWS)
    own = board[0, columns] - slots.steps[1:]
    outputs = np.zeros(z.shape, np.float32)
    scratch = np.empty((2, _PRODUCTS, _ROWS, networks[0].first.shape[-1]), np.float32)
    for network in networks:
        shares = network.first[np.arange(COLUMNS), board[0], board[1]]
        shifts = np.zeros((len(numbers), shares.shape[1]), np.float32)
        shifts[1:] = network.first[columns, own, board[1, columns]] - shares[columns]
        pairs = (shares.sum(axis=0) + shifts)[x]
        pairs += shifts[y]
        floors, offset = _without_biases(network)
        for first in range(0, len(z), _PRODUCTS):
            some = slice(first, first + _PRODUCTS)
            layer, third = scratch[:, : len(z[some])]
            pairs.take(pair[some], axis=0, out=layer, mode="clip")
            layer += shifts.take(z[some], axis=0, out=third, mode="clip")
            for floor, weights in zip(floors, network.weights, strict=True):
                layer = np.maximum(layer, floor, out=layer) @ weights
            outputs[some] += layer[..., 0] + offset
    costs = np.zeros(place(0, 0, len(numbers)), np.float32)
    places = place(x, y, 0 * y)[pair] + place(0 * numbers, 0 * numbers, numbers)[z]
    costs[places] = networks[0].costs(outputs / np.float32(len(networks)))
    return costs


def _without_biases(network: Network) -> tuple[list[Singles], Singles]:
    """Carry the biases to the output, by max(h + b, 0) = max(h, -b) + b. Give each layer's -b.

    That saves a pass over each layer. NumPy is much faster if -b has all its rows written out.
    """
    floors, offset = [], np.zeros(network.first.shape[-1], np.float32)
    for weights, biases in zip(network.weights, network.biases, strict=True):
        floors.append(-offset[None].repeat(_ROWS, axis=0))
        offset = offset @ weights + biases
    return floors, offset
