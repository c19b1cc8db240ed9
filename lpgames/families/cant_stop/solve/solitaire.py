"""Solve the one-player game: weigh the work, say what it takes, and fill the table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numba

from lpgames.catalog.cant_stop import CantStop
from lpgames.core.options import Options
from lpgames.core.progress import log
from lpgames.errors import InputError, TooLargeError, flag
from lpgames.families.cant_stop.solve.layout import BLOCK_ENTRIES, Key, Layout
from lpgames.families.cant_stop.solve.plan import DEFAULT_MEMORY, Plan, make_plan
from lpgames.families.cant_stop.solve.schedule import on_cluster, on_threads
from lpgames.families.cant_stop.solve.table import Table

LONG_SECONDS = 3600
_WORTH_ANNOUNCING_SECONDS = 2
_STORE = flag("store")


@dataclass(frozen=True, kw_only=True)
class Resources:
    """What a solve may use.

    Attributes
    ----------
    memory
        The most bytes for the table and the kernel's scratch space, in each process.
    confirmed
        Whether work estimated at over an hour may start.
    threads
        By default one for each core, or as many as ``NUMBA_NUM_THREADS`` says.
    """

    store: Path | None = None
    scheduler: str | None = None
    memory: int = DEFAULT_MEMORY
    confirmed: bool = False
    threads: int = numba.config.NUMBA_NUM_THREADS
    block_entries: int = BLOCK_ENTRIES

    @classmethod
    def asked(cls, options: Options) -> "Resources":
        memory = DEFAULT_MEMORY if options.memory is None else options.memory
        store, scheduler, confirmed = options.store, options.scheduler, options.confirmed
        return cls(store=store, scheduler=scheduler, memory=memory, confirmed=confirmed)


def solve_table(
    game: CantStop, top: tuple[int, ...], tolerance: float, resources: Resources
) -> Table:
    """Find the value of every anchor at or below `top`.

    >>> game = CantStop(sides=2, length=1)
    >>> round(solve_table(game, game.heights, 2e-5, Resources()).value(game.heights), 4)
    1.2979
    """
    layout = Layout(top, game.columns_to_win, resources.block_entries)
    if resources.store:
        return _solve_in_store(game, layout, tolerance, resources, Path(resources.store))
    if resources.scheduler:
        raise InputError(
            f"{flag('scheduler')} needs {_STORE}, with a folder that all the workers share."
        )
    plan = make_plan(game, layout, tolerance)
    threads = _admit(plan, resources)
    table = Table(plan)
    on_threads("Solving", layout, table.ensure, threads)
    return table


def _solve_in_store(
    game: CantStop, layout: Layout, tolerance: float, resources: Resources, folder: Path
) -> Table:
    from lpgames.families.cant_stop.solve.store import existing_store, store_in, writing

    # An endgame is part of the whole board, so the whole board's store serves for it.
    if (held := store_in(folder)) and held.plan.layout.top == game.heights:
        layout = replace(layout, top=game.heights)
    found = existing_store(folder, layout, tolerance)
    plan = found.plan if found else make_plan(game, layout, tolerance)
    written = found.written() if found else []
    threads = _admit(plan, resources, written)
    capacity = _share_memory(plan, resources)[1]
    with writing(folder, plan, tolerance) as store:
        table = Table(store.plan, store, capacity)
        if resources.scheduler:
            on_cluster(resources.scheduler, table.layout, folder, resources.memory)
        else:
            on_threads("Solving", table.layout, table.ensure, threads)
        with store.settling() as in_doubt:
            if in_doubt:
                on_threads(
                    "Checking above the repaired blocks", table.layout, table.settle, threads
                )
    return table


def largest_residual(table: Table, resources: Resources) -> float:
    """Measure every anchor's residual afresh."""
    threads = _share_memory(table.plan, resources)[0]
    return max(on_threads("Checking", table.layout, table.residual, threads).values(), default=0)


def _share_memory(plan: Plan, resources: Resources) -> tuple[int, int | None]:
    return plan.share(resources.memory, resources.threads, stored=bool(resources.store))


def _admit(plan: Plan, resources: Resources, written: Sequence[Key] = ()) -> int:
    """Announce long work, and refuse what may not start. Give the number of threads."""
    threads, capacity = _share_memory(plan, resources)
    layout, cores = plan.layout, min(threads or resources.threads, plan.useful_threads)
    done = layout.work(written) / layout.work(layout.kept_keys()) if written else 0
    seconds = plan.core_seconds * (1 - done) / cores
    memory = resources.memory if capacity else plan.table_bytes + cores * plan.scratch_bytes
    estimate = (
        f"{layout.anchors:,} anchors in {layout.blocks:,} block{'s' * (layout.blocks > 1)}"
        + (f", of which the store has {len(written):,}" if written else "")
        + f". Memory: {_size(min(memory, resources.memory))}. "
        f"Disk{'' if resources.store else ', with ' + _STORE}: {_size(plan.table_bytes)}. "
        f"Estimated time: {duration(seconds)} on {cores} core{'s' * (cores > 1)}."
    )
    if seconds > LONG_SECONDS and not (resources.store and resources.confirmed):
        raise TooLargeError(
            f"{estimate} A run of over an hour needs `solve` "
            f"with {_STORE} DIR and {flag('confirmed')}."
        )
    if not threads:
        without = plan.table_bytes + plan.scratch_bytes
        raise TooLargeError(
            f"The memory cap of {_size(resources.memory)} is too low: this needs "
            f"{_size(without)}, or {_size(plan.least_bytes)} with {_STORE}. "
            f"Raise it with {flag('memory')}."
        )
    if seconds > _WORTH_ANNOUNCING_SECONDS or written:
        log.info(estimate)
    return threads


def _size(count: float) -> str:
    units = (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3))
    unit, scale = next((pair for pair in units if count >= pair[1]), ("bytes", 1))
    return f"{count / scale:,.1f} {unit}"


def duration(seconds: float) -> str:
    """Word a length of time roughly."""
    if (years := seconds / (365.25 * 86400)) >= 10:
        return f"{years:.2g} years"
    units = (("days", 86400, 5), ("hours", 3600, 1.5), ("minutes", 60, 1.5))
    unit, scale, _ = next((u for u in units if seconds >= u[1] * u[2]), ("seconds", 1, 0))
    return f"{seconds / scale:,.0f} {unit}"
