"""Scratch arrays for kernels that do vector arithmetic."""

import math

import numpy as np

from lpgames.core.arrays import Floats

_CACHE_LINE = 64


def aligned_zeros(*shape: int) -> Floats:
    """Allocate floats that start on a cache line. A vector that straddles two costs two loads.

    >>> aligned_zeros(3, 8).ctypes.data % 64
    0
    """
    size = 8 * math.prod(shape)
    memory = np.zeros(size + _CACHE_LINE, dtype=np.uint8)
    first = -memory.ctypes.data % _CACHE_LINE
    return memory[first : first + size].view(np.float64).reshape(shape)
