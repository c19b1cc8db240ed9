"""Run a job on every block, each after those below it, on threads or on a Dask cluster."""

import uuid
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path
from threading import Lock, Semaphore
from typing import Any, TypeVar

from lpgames.core.progress import log, task
from lpgames.errors import InputError, TooLargeError, flag, missing_extra
from lpgames.families.cant_stop.solve.layout import Key, Layout
from lpgames.families.cant_stop.solve.table import Table

Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_MOST_PENDING = 1024
_QUIET_SECONDS = 2.0
_WORKER_SHARE = 0.7  # Dask pauses a worker at 0.8 of its limit, until it frees memory.
_COMPILER_BYTES = 300_000_000

# A worker keeps its blocks in memory for the length of one run.
_worker_tables: dict[str, tuple[Table, Semaphore]] = {}
_opening = Lock()


def on_threads(
    label: str, layout: Layout, job: Callable[[Key], Result], threads: int
) -> dict[Key, Result]:
    """Run `job` on every kept block, in this process."""
    with ThreadPoolExecutor(threads) as pool:
        return _in_order(label, layout, lambda key: pool.submit(job, key), threads)


def on_cluster(address: str, layout: Layout, folder: Path, memory: int) -> None:
    """Have a cluster's workers fill the store in `folder`. A lost worker's blocks are redone."""
    with _cluster(address) as client:
        job, was_idle = partial(_ensure, folder.resolve(), memory, uuid.uuid4().hex), False

        def explain_the_wait() -> None:
            nonlocal was_idle
            workers = client.scheduler_info().get("workers", {}).values()
            idle = all(worker["status"] != "running" for worker in workers)
            if idle and not was_idle:
                cause = "has only paused workers, short of memory" if workers else "has no workers"
                log.info(f"The scheduler {cause}. Waiting for one: `dask worker {address}`.")
            was_idle = idle

        submit = partial(client.get_executor(pure=False).submit, job)
        _in_order("Solving", layout, submit, _MOST_PENDING, explain_the_wait)


def _in_order(
    label: str,
    layout: Layout,
    submit: Callable[[Key], "Future[Result]"],
    most_pending: int,
    when_quiet: Callable[[], None] = lambda: None,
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
            if not (finished := wait(pending, _QUIET_SECONDS, FIRST_COMPLETED).done):
                when_quiet()
            for done in finished:
                key = pending.pop(done)
                results[key] = done.result()
                order.done(key)
                advance(layout.work([key]))
    return results


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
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
            yield client
        except (CancelledError, ClosedClientError, KilledWorker):
            raise OSError(
                f"The cluster at {address} closed, or its workers keep dying. The finished blocks "
                "are safe; the same command will go on from them."
            ) from None


def _ensure(folder: Path, memory: int, run: str, key: Key) -> None:
    """Dask gets this plain function, since a pickled kernel would lose its cache."""
    with _opening:
        if run not in _worker_tables:
            _worker_tables.clear()
            _worker_tables[run] = _open_on_worker(folder, memory)
        table, turns = _worker_tables[run]
    with turns:
        table.ensure(key)


def _open_on_worker(folder: Path, memory: int) -> tuple[Table, Semaphore]:
    """Fit the blocks in memory, and the threads at work, to the cap and to the worker's limit."""
    from distributed import get_worker

    from lpgames.families.cant_stop.solve.store import Store

    store, worker = Store(folder), get_worker()
    taken = worker.monitor.get_process_memory() + _COMPILER_BYTES
    if limit := worker.memory_manager.memory_limit:
        memory = min(memory, int(_WORKER_SHARE * limit) - taken)
    threads, capacity = store.plan.share(memory, worker.state.nthreads, stored=True)
    if not threads:
        needed = (store.plan.least_bytes + taken) / _WORKER_SHARE
        raise TooLargeError(
            f"The worker at {worker.address} has a memory limit of {limit / 1e9:.2f} GB, and "
            f"needs {needed / 1e9:.2f} GB. Start the workers with a higher --memory-limit."
        )
    return Table(store.plan, store, capacity), Semaphore(threads)
