"""numba's disk cache, keyed on all that a kernel uses, and never a reason to fail.

By itself it notices changes only to the kernel's own file, and it survives an upgrade.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache

from lpgames.core.near_misses import names_in


class KernelCache(FunctionCache):  # type: ignore[misc]
    """A damaged or unwritable file costs a compilation, and nothing else."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), fingerprint(self._py_func)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def fingerprint(function: Callable[..., Any]) -> str:
    """Hash the files of the functions that a kernel calls, and the constants that they read."""
    digest, pending, seen = hashlib.sha256(), list[Any]([function]), set()
    package = function.__module__.partition(".")[0]
    while pending:
        found = pending.pop()
        # A compiled function and an intrinsic each keep their Python source.
        found = getattr(found, "py_func", None) or getattr(found, "_defn", found)
        if isinstance(found, np.ndarray):
            digest.update(found.tobytes())
        elif isinstance(found, int | float | str | np.number):
            digest.update(repr(found).encode())
        elif isinstance(found, tuple):
            pending += found
        elif (
            inspect.isfunction(found)
            and str(found.__module__).startswith(package)
            and found not in seen
        ):
            seen.add(found)
            digest.update(_file_digest(found.__code__.co_filename))
            pending += _used_by(found, package)
    return digest.hexdigest()


def _used_by(function: Any, package: str) -> Iterator[Any]:
    names = sorted(set(names_in(function.__code__)))
    for value in map(function.__globals__.get, names):
        if inspect.ismodule(value) and value.__name__.startswith(package):
            yield from map(vars(value).get, names)
        yield value
    yield from (cell.cell_contents for cell in function.__closure__ or ())


@cache
def _file_digest(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()
