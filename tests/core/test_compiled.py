from numba.core.caching import CacheImpl

from lpgames.core.compiled import kernel


def test_a_kernel_runs_where_no_folder_can_take_its_cache(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])

    @kernel
    def double(number):
        return 2 * number

    assert double(21) == 42
    assert double.stats.cache_path is None
