import subprocess
import sys

from numba.core.caching import CacheImpl

from lpgames.core.compiled import kernel


def test_a_kernel_runs_where_no_folder_can_take_its_cache(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])

    @kernel
    def double(number):
        return 2 * number

    assert double(21) == 42
    assert double.stats.cache_path is None


PROGRAM = """
from lpgames.core.compiled import kernel
from shop.prices import FEE, price

@kernel
def total(count):
    return count * price() + FEE
"""


def test_the_cache_follows_other_files_and_survives_damage(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    (shop := tmp_path / "shop").mkdir()
    (shop / "till.py").write_text(PROGRAM)

    def run(price, fee):
        source = f"import numba\nFEE = {fee}\n@numba.njit\ndef price():\n    return {price}\n"
        (shop / "prices.py").write_text(source)
        script = (
            "from shop.till import total; print(total(10), sum(total.stats.cache_hits.values()))"
        )
        command = [sys.executable, "-B", "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert [run(2, 1), run(2, 1), run(3, 1)] == [["21", "0"], ["21", "1"], ["31", "0"]]
    for file in (shop / "__pycache__").glob("*.nbi"):
        file.write_bytes(b"")
    assert [run(3, 1), run(3, 1)] == [["31", "0"], ["31", "1"]]
