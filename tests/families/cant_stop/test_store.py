import errno
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import CancelledError
from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import zarr
from filelock import FileLock

import lpgames
from lpgames.catalog import CantStop
from lpgames.core import progress
from lpgames.errors import CertificationError, InputError, TooLargeError
from lpgames.families.cant_stop.solve import schedule
from lpgames.families.cant_stop.solve.layout import Layout
from lpgames.families.cant_stop.solve.plan import make_plan
from lpgames.families.cant_stop.solve.solitaire import Resources, largest_residual, solve_table
from lpgames.families.cant_stop.solve.store import Store, writing
from lpgames.families.cant_stop.solve.table import Table

GAME = CantStop(sides=3, length=3)
GRID = np.argwhere(np.ones([height + 1 for height in GAME.heights]))

KILLED_MIDWAY = """
import os, signal, sys
from lpgames.catalog import CantStop
from lpgames.families.cant_stop.solve.solitaire import Resources, solve_table

replace, renames = os.replace, iter(range(5))
def dying(*paths):
    if next(renames, None) is None:
        os.kill(os.getpid(), signal.SIGKILL)
    replace(*paths)
os.replace = dying
game = CantStop(sides=3, length=3)
solve_table(game, game.heights, 2e-5, Resources(store=sys.argv[1], block_entries=300))
"""


def solved(store=None, **more):
    table = solve_table(GAME, GAME.heights, 2e-5, Resources(store=store, block_entries=300, **more))
    return table.values(GRID)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != "lock"}


@pytest.fixture(scope="module")
def expected():
    return solved()


@pytest.fixture
def solves(monkeypatch):
    """The blocks that get solved in this process."""
    keys, solve = [], Table._solve
    monkeypatch.setattr(Table, "_solve", lambda self, key: keys.append(key) or solve(self, key))
    return keys


def test_a_finished_store_is_only_read(tmp_path, expected, solves):
    assert (solved(tmp_path) == expected).all()
    solves.clear()
    assert (solved(tmp_path) == expected).all()
    assert solves == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_run_killed_in_a_write_resumes(tmp_path, expected, solves):
    run = subprocess.run([sys.executable, "-c", KILLED_MIDWAY, tmp_path], timeout=300)
    assert run.returncode == -signal.SIGKILL
    written = len(Store(tmp_path).written())
    assert written > 0
    assert (solved(tmp_path) == expected).all()
    assert len(solves) == 10 - written
    assert not list(tmp_path.glob("*.partial"))


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:-9], lambda b: b[:99] + bytes([b[99] ^ 1]) + b[100:], bytes.lower],
)
def test_a_damaged_block_is_redone(tmp_path, expected, solves, damage):
    solved(tmp_path)
    intact, chunk = contents(tmp_path), sorted(tmp_path.glob("c.*"))[5]
    chunk.write_bytes(damage(chunk.read_bytes()))
    solves.clear()
    assert (solved(tmp_path) == expected).all()
    assert len(solves) == 1
    assert contents(tmp_path) == intact


@pytest.mark.parametrize(
    ("game", "options", "cause"),
    [
        (CantStop(3, 2), {}, "other rules"),
        (CantStop(3, 3, columns_to_win=2), {}, "other rules"),
        (GAME, {"tolerance": 1e-9}, "too coarse"),
    ],
)
def test_a_store_that_does_not_fit_is_refused_untouched(tmp_path, game, options, cause):
    solved(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=cause):
        lpgames.solve(game, store=tmp_path, **options)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["notes.txt", "zarr.json", "film.partial", "lock"])
def test_a_folder_of_other_things_is_refused_untouched(tmp_path, name):
    (tmp_path / name).write_text("[1]")
    with pytest.raises(InputError, match="not a Can't Stop store"):
        solved(tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "[1]"}


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ('"version": 1', '"version": 2', "version 2"),
        ("e-06", "e+06", "residual"),
        ('"NaN"', "0", "chunks"),
        ('"block_entries": 300', '"block_entries": 3', "chunks"),
    ],
)
def test_changed_metadata_is_refused(tmp_path, before, after, cause):
    solved(tmp_path)
    metadata = tmp_path / "zarr.json"
    metadata.write_text(metadata.read_text().replace(before, after))
    with pytest.raises(InputError, match=cause):
        solved(tmp_path)


def test_a_resumed_run_counts_the_work_that_is_left(tmp_path, monkeypatch):
    solved(tmp_path)
    plan = Store(tmp_path).plan
    max(tmp_path.glob("c.*")).unlink()
    # The top block is one of ten, but holds more than a tenth of the work.
    limit = 0.11 * plan.core_seconds
    monkeypatch.setattr("lpgames.families.cant_stop.solve.solitaire.LONG_SECONDS", limit)
    with pytest.raises(TooLargeError, match="the store has 9"):
        solved(tmp_path, threads=1)


def test_a_second_run_is_kept_out(tmp_path):
    with FileLock(tmp_path / "lock"), pytest.raises(InputError, match="Another run"):
        solved(tmp_path)


@pytest.mark.filterwarnings("ignore:flock not supported")
def test_a_folder_without_locks_takes_a_store(tmp_path, expected, monkeypatch):
    fcntl = pytest.importorskip("fcntl")
    monkeypatch.setattr(fcntl, "flock", Mock(side_effect=OSError(errno.ENOSYS, "No locks")))
    with FileLock(tmp_path / "lock"), pytest.raises(InputError, match="Another run"):
        solved(tmp_path)
    assert (solved(tmp_path) == expected).all()


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_block_that_comes_back_with_other_digits_unsettles_those_above(
    tmp_path, monkeypatch, interrupted
):
    resources, solve = Resources(store=tmp_path, block_entries=300), Table._solve

    def solving_high(table, key):
        """Another processor, whose values sit near the far edge of what is allowed."""
        closely = Table(replace(table.plan, residual=table.plan.residual / 10), table.store)
        values = solve(closely, key)
        return values + np.float32(0.8 * table.plan.residual) * (values > 0)

    with monkeypatch.context() as patch:
        patch.setattr(Table, "_solve", solving_high)
        first = solve_table(GAME, GAME.heights, 2e-5, resources)
    assert largest_residual(first, resources) <= first.plan.residual
    for chunk in sorted(tmp_path.glob("c.*"))[:-1]:
        chunk.write_bytes(b"")
    if interrupted:
        with monkeypatch.context() as patch:
            patch.setattr(Table, "settle", Mock(side_effect=KeyboardInterrupt))
            with pytest.raises(KeyboardInterrupt):
                solved(tmp_path)
        assert largest_residual(Table(first.plan, Store(tmp_path)), resources) > first.plan.residual
    table = solve_table(GAME, GAME.heights, 2e-5, resources)
    assert largest_residual(table, resources) <= table.plan.residual
    assert len(contents(tmp_path)) == 11


def test_a_full_disk_loses_nothing(tmp_path, expected, solves):
    replace, renames = os.replace, iter(range(4))

    def filling(*paths):
        if next(renames, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(*paths)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "replace", filling)
        with pytest.raises(OSError, match=r"No space left.*finished blocks are safe"):
            solved(tmp_path)
    solves.clear()
    assert (solved(tmp_path) == expected).all()
    assert len(solves) == 7


def test_the_memory_cap_holds(tmp_path):
    game = CantStop(sides=4, length=1, step=1)
    whole = solve_table(game, game.heights, 2e-5, Resources(block_entries=90))
    plan = whole.plan
    least = plan.reach * plan.block_bytes + plan.scratch_bytes
    with pytest.raises(TooLargeError, match="memory cap"):
        solve_table(game, game.heights, 2e-5, Resources(memory=least // 2, block_entries=90))
    roomy = Resources(store=tmp_path, memory=least, block_entries=90)
    assert solve_table(game, game.heights, 2e-5, roomy).value(game.heights) == whole.value(
        game.heights
    )


def test_dropped_blocks_come_back_from_the_store(tmp_path, expected):
    solved(tmp_path)
    store = Store(tmp_path)
    table = Table(store.plan, store, capacity=2)
    assert (table.values(GRID) == expected).all()
    assert len(table._blocks) == 2


def test_the_whole_board_serves_an_endgame(tmp_path, solves):
    solved(tmp_path)
    solves.clear()
    found = lpgames.solve(GAME, position="2:2,3:2,4:2,5:2,6:2", store=tmp_path)
    assert found.values[0] == pytest.approx(1.4802534193, abs=1e-5)
    assert solves == []


def test_a_changed_value_fails_the_cross_check_though_its_checksum_is_good(tmp_path):
    lpgames.solve(GAME, store=tmp_path)
    zarr.open_array(tmp_path)[1, 3, 5, 4, 2] += 1e-4
    with pytest.raises(CertificationError, match="table is wrong"):
        lpgames.solve(GAME, store=tmp_path, cross_check=True)


def local_cluster(**settings):
    return pytest.importorskip("distributed").LocalCluster(
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=100,
        threads_per_worker=1,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **settings,
    )


def test_a_cluster_survives_a_lost_worker(tmp_path, expected, solves, monkeypatch):
    with local_cluster(n_workers=2) as cluster, cluster.get_client() as client:
        victim, finished = min(client.run(os.getpid).values()), []

        def advance(amount):
            finished.append(amount)
            if len(finished) == 3:
                os.kill(victim, signal.SIGKILL)

        with progress.listening(lambda label, total: nullcontext(advance)):
            values = solved(tmp_path, scheduler=cluster.scheduler_address)
        assert victim not in client.run(os.getpid).values()
        assert (values == expected).all()
        assert solves == []

        # A client that loses its scheduler cancels what is pending.
        monkeypatch.setattr(schedule, "wait", Mock(side_effect=CancelledError))
        with pytest.raises(OSError, match="are safe"):
            solved(tmp_path, scheduler=cluster.scheduler_address)


def test_a_scheduler_without_workers_is_explained(tmp_path, expected, monkeypatch):
    with local_cluster(n_workers=0, processes=False, protocol="tcp", memory_limit=0) as cluster:
        log = Mock(**{"info.side_effect": lambda message: cluster.scale(1)})
        monkeypatch.setattr(schedule, "log", log)
        monkeypatch.setattr(schedule, "_QUIET_SECONDS", 0.1)
        assert (solved(tmp_path, scheduler=cluster.scheduler_address) == expected).all()
    log.info.assert_called_once()
    assert "has no workers" in log.info.call_args.args[0]


def test_a_worker_keeps_its_blocks_within_its_memory_limit(tmp_path, monkeypatch):
    distributed, game = pytest.importorskip("distributed"), CantStop()
    plan = make_plan(game, Layout(game.heights, 3), 2e-5)
    worker = Mock(**{"state.nthreads": 4, "monitor.get_process_memory.return_value": 200_000_000})
    monkeypatch.setattr(distributed, "get_worker", lambda: worker)
    with writing(tmp_path, plan, 2e-5):
        worker.memory_manager.memory_limit = 8e9
        table, turns = schedule._open_on_worker(tmp_path, 10**11)
        assert [turns.acquire(blocking=False) for _ in range(3)] == [True, True, False]
        assert 4e9 < (table._capacity + plan.reach) * plan.block_bytes < 0.7 * 8e9
        worker.memory_manager.memory_limit = 3e9
        with pytest.raises(TooLargeError, match=r"limit of 3\.00 GB, and needs 3\.\d\d GB"):
            schedule._open_on_worker(tmp_path, 10**11)


def test_a_malformed_scheduler_address_is_refused(tmp_path):
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="missing port"):
        solved(tmp_path, scheduler="nonsense")


def test_the_store_of_release_0_1_0_opens_without_solving(root, tmp_path, monkeypatch, reference):
    released = root / "tests" / "data" / "released" / "0.1.0" / "cant-stop-store"
    store = shutil.copytree(released, tmp_path / "store")
    monkeypatch.delattr(Table, "_solve")
    solution = lpgames.solve(CantStop(sides=3, length=2), store=store)
    known = float(reference("cant-stop", "sides=3 length=2"))
    assert solution.values[0] == pytest.approx(known, abs=1e-9)
    assert contents(store) == contents(released)
