"""A few threads for array work."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

_MOST_THREADS = 4  # A task may take 150 MB.


@contextmanager
def thread_pool() -> Iterator[ThreadPoolExecutor]:
    """Open a pool. BLAS keeps to one thread meanwhile, since its products here are small."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    with threadpool_limits(1):
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
