"""Group a block's anchors into batches that the kernel can sweep together.

Anchors with the same total of remaining steps do not depend on each other. A batch also shares
its closed columns, and costs as much as the smallest box that holds all its anchors. So each batch
grows from one anchor, always along the column that takes in the most others.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lpgames.core.compiled import kernel
from lpgames.families.cant_stop.solve.lanes import LANES


class Batches(NamedTuple):
    """A block's anchors, in the order that they are solved."""

    order: NDArray[np.uint32]  # Each anchor's index in the block, read as a row-major array.
    starts: NDArray[np.int64]  # Where each batch begins in `order`, and where the last ends.


@lru_cache(maxsize=4)
def batches(shape: tuple[int, ...]) -> Batches:
    """Batch the anchors of a block. Each comes after all that it depends on.

    >>> batches((2, 3)).order.tolist()
    [0, 3, 1, 2, 4, 5]
    """
    anchors = np.indices(shape, np.int16).reshape(len(shape), -1).T.copy()
    closed = (anchors == 0) @ (1 << np.arange(len(shape)))
    groups = (anchors.sum(axis=1) << len(shape)) - closed
    order = np.argsort(groups, kind="stable")
    edges = np.flatnonzero(np.diff(groups[order], prepend=-np.inf, append=np.inf))
    labels = np.full(len(order), -1)
    _label_batches(anchors[order], edges, labels)
    order = order[np.argsort(labels, kind="stable")]
    return Batches(order.astype(np.uint32), np.cumsum(np.bincount(labels + 1)))


@kernel
def _label_batches(
    anchors: NDArray[np.int16], edges: NDArray[np.int64], labels: NDArray[np.int64]
) -> None:
    label = 0
    for group in range(len(edges) - 1):
        end = edges[group + 1]
        for seed in range(edges[group], end):
            if labels[seed] < 0:
                _grow_batch(anchors[seed:end], labels[seed:end], label)
                label += 1


@kernel
def _grow_batch(anchors: NDArray[np.int16], labels: NDArray[np.int64], label: int) -> None:
    corner = anchors[0].copy()
    pull = np.zeros(len(corner))
    taken = 0
    while True:
        pull.fill(0.0)
        for anchor in range(len(anchors)):
            if labels[anchor] >= 0:
                continue
            excess = 0
            for column in range(len(corner)):
                excess += max(0, anchors[anchor, column] - corner[column])
            if excess == 0:
                labels[anchor] = label
                taken += 1
                if taken == LANES:
                    return
            for column in range(len(corner)):
                if anchors[anchor, column] > corner[column]:
                    pull[column] += 1.0 / (1 << min(3 * excess, 60))
        strongest = np.argmax(pull)
        if pull[strongest] == 0:
            return
        corner[strongest] += 1
