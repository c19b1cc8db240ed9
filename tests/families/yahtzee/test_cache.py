import hashlib
import struct

import numpy as np
import pytest

from lpgames.catalog import Yahtzee
from lpgames.families.yahtzee.tasks import cache as yahtzee_cache
from lpgames.families.yahtzee.tasks.cache import CheckedTable, load_table, save_table, table_path

GAME = Yahtzee()


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setenv("LPGAMES_CACHE", str(tmp_path))
    made_up = CheckedTable(np.random.default_rng(0).random((8192, 2, 64)), 1e-9)
    save_table(GAME, made_up)
    return made_up


def test_a_table_comes_back_only_for_its_own_rules_and_format(table, monkeypatch):
    means, error = load_table(GAME)
    assert np.array_equal(means, table.means)
    assert error == table.error
    stored = table_path(GAME).read_bytes()
    table_path(Yahtzee(yahtzee_bonus=200)).write_bytes(stored)
    assert load_table(Yahtzee(yahtzee_bonus=200)) is None
    monkeypatch.setattr(yahtzee_cache, "FORMAT", 2)
    table_path(GAME).write_bytes(stored)
    assert load_table(GAME) is None


@pytest.mark.usefixtures("table")
@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: b"",
        lambda stored: stored[: len(stored) // 2],
        lambda stored: stored + b"\n",
        lambda stored: stored[:5000] + bytes([stored[5000] ^ 1]) + stored[5001:],
    ],
    ids=["emptied", "cut short", "lengthened", "one bit flipped"],
)
def test_damage_is_noticed(damage):
    path = table_path(GAME)
    path.write_bytes(damage(path.read_bytes()))
    assert load_table(GAME) is None


def test_a_cache_that_cannot_be_written_is_no_error(table, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LPGAMES_CACHE", str(tmp_path / "file" / "folder"))
    save_table(GAME, table)
    assert load_table(GAME) is None


def test_a_table_in_the_format_of_release_0_1_0_opens(tmp_path, monkeypatch):
    monkeypatch.setenv("LPGAMES_CACHE", str(tmp_path))
    means = np.arange(8192 * 2 * 64, dtype="<f8")
    header = b"lpgames yahtzee format=1 joker=forced yahtzee_bonus=100\n"
    body = header + struct.pack("<d", 3e-9) + means.tobytes()
    (tmp_path / "yahtzee-v1-forced-100.table").write_bytes(body + hashlib.sha256(body).digest())
    table = load_table(GAME)
    assert (table.error, table.means[5, 1, 7]) == (3e-9, 5 * 128 + 64 + 7)
    assert np.array_equal(table.means.ravel(), means)
