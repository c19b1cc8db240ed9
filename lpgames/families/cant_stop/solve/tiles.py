"""Where a block's values lie in memory: in tiles of two steps along each axis of even size.

A batch reads clumps of neighbouring values, and tiles put those on fewer cache lines than rows do.
A value's *place* is a sum of one share for each axis. The store keeps plain row-major order.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from lpgames.core.arrays import Ints


def place_shares(shape: tuple[int, ...]) -> list[Ints]:
    """Give each axis's share of the place, by the index along that axis."""
    tile = [2 - size % 2 for size in shape]
    tiles = [size // side for size, side in zip(shape, tile, strict=True)]
    shares = []
    for axis, size in enumerate(shape):
        which, within = np.divmod(np.arange(size), tile[axis])
        after = slice(axis + 1, None)
        shares.append(which * math.prod(tiles[after] + tile) + within * math.prod(tile[after]))
    return shares


@lru_cache(maxsize=4)
def places(shape: tuple[int, ...]) -> NDArray[np.uint32]:
    """Give each value's place, in row-major order. Row 1 has the place of its mirror image.

    >>> places((2, 4))[0].tolist()
    [0, 1, 4, 5, 2, 3, 6, 7]
    """
    grid = np.sum(np.meshgrid(*place_shares(shape), indexing="ij"), axis=0)
    return np.array([grid.ravel(), grid.T.ravel()], np.uint32)
