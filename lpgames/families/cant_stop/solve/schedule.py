"""Run a job on every block, each after those below it, on threads or on a Dask cluster."""

import uuid
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from functools import lru_cache, partial
from graphlib import TopologicalSorter
from pathlib import Path
from typing import TypeVar

from lpgames.core.progress import task
from lpgames.errors import InputError, flag, missing_extra
from lpgames.families.cant_stop.solve.layout import Key, Layout
from lpgames.families.cant_stop.solve.table import Table

Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_MOST_PENDING = 1024


def on_threads(
    label: str, layout: Layout, job: Callable[[Key], Result], threads: int
) -> dict[Key, Result]:
    """Run `job` on every kept block, in this process."""
    with ThreadPoolExecutor(threads) as pool:
        return _in_order(label, layout, lambda key: pool.submit(job, key), threads)


def on_cluster(address: str, layout: Layout, folder: Path, capacity: int | None) -> None:
    """Have a cluster's workers fill the store in `folder`. A lost worker's blocks are redone."""
    with _cluster(address) as executor:
        job = partial(_ensure, folder.resolve(), capacity, uuid.uuid4().hex)
        _in_order("Solving", layout, lambda key: executor.submit(job, key), _MOST_PENDING)


def _in_order(
    label: str, layout: Layout, submit: Callable[[Key], "Future[Result]"], most_pending: int
) -> dict[Key, Result]:
    below = {key: layout.just_below(key) for key in layout.kept_keys()}
    order = TopologicalSorter(below)
    order.prepare()
    ready: deque[Key] = deque()
    pending: dict[Future[Result], Key] = {}
    results = {}
    with task(label, layout.work(below)) as advance:
        while order.is_active():
            ready.extend(order.get_ready())
            while ready and len(pending) < most_pending:
                pending[submit(ready[0])] = ready[0]
                ready.popleft()
            for done in wait(pending, return_when=FIRST_COMPLETED).done:
                key = pending.pop(done)
                results[key] = done.result()
                order.done(key)
                advance(layout.work([key]))
    return results


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import get_address_host_port
    except ImportError:
        raise missing_extra("cluster", flag("scheduler")) from None
    try:
        get_address_host_port(address)  # A client with a malformed address hangs as it closes.
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address!r}: {error}") from None
    with client:
        try:
            yield client.get_executor(pure=False)
        except (CancelledError, ClosedClientError, KilledWorker):
            raise OSError(
                f"The cluster at {address} closed, or its workers keep dying. The finished blocks "
                "are safe; the same command will go on from them."
            ) from None


def _ensure(folder: Path, capacity: int | None, run: str, key: Key) -> None:
    """Dask gets this plain function, since a pickled kernel would lose its cache."""
    _worker_table(folder, capacity, run).ensure(key)


@lru_cache(maxsize=1)
def _worker_table(folder: Path, capacity: int | None, run: str) -> Table:
    """Keep a worker's blocks in memory for the length of one run."""
    from lpgames.families.cant_stop.solve.store import Store

    store = Store(folder)
    return Table(store.plan, store, capacity)
