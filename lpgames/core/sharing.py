"""Share a list of independent jobs between this process and helper processes."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

MOST_WORKERS_UNASKED = 8

_ALONE_SECONDS = 1.5
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def share(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    finished: Callable[[int, Result], None],
    workers: int | None = None,
) -> None:
    """Do every job, and pass its place and its result to `finished`, in any order.

    Helpers take a second or two to start, so this process begins alone and they join a run that
    lasts. A job that a helper fails to do, say because a class cannot be sent to it, comes back.
    """
    import loky

    waiting, done = deque(range(len(jobs))), threading.Event()
    pools: list[Any] = []
    at_work, starting = [], threading.Lock()

    def taken() -> Iterator[int]:
        with suppress(IndexError):
            while not done.is_set():
                yield waiting.popleft()

    def help_out(busy: threading.Lock) -> None:
        done.wait(_ALONE_SECONDS)
        with suppress(Exception):
            with starting:
                if done.is_set() or not waiting:
                    return None
                pools.append(pool := loky.ProcessPoolExecutor(1, env=_ONE_THREAD))
                ready = pool.submit(_prepare, work)
            ready.result()
            with busy:
                for place in taken():
                    try:
                        result = pool.submit(work, jobs[place]).result()
                    except Exception:
                        return waiting.append(place)
                    finished(place, result)
        return None

    for _ in range(min(workers or min(loky.cpu_count(), MOST_WORKERS_UNASKED), len(jobs)) - 1):
        at_work.append(threading.Lock())
        threading.Thread(target=help_out, args=at_work[-1:], daemon=True).start()
    try:
        while waiting:
            for place in taken():
                finished(place, work(jobs[place]))
            for busy in at_work:
                with busy:  # It waits for the helper's last job.
                    pass
    finally:
        with starting:
            done.set()
        for pool in pools:
            pool.shutdown(wait=True, kill_workers=True)


def _prepare(work: object) -> None:
    """Receiving `work` has imported what it needs. Ctrl-C is left to the main process."""
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
