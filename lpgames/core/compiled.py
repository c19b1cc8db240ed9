"""The one way that kernels are compiled: cached on disk, and free of the interpreter lock."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from lpgames.core.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel_with(*signature: Any, **options: Any) -> Callable[[Function], Function]:
    """Make a `kernel` decorator with a pinned signature or further numba options."""
    settings = {"cache": True, "nogil": True, **options}

    def decorate(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(*signature, **settings)(function))
        except RuntimeError:  # No folder can take the cache, as in a read-only container.
            return cast(Function, numba.njit(*signature, **settings | {"cache": False})(function))

    return decorate


def kernel(function: Function) -> Function:
    """Compile `function` on its first call.

    Keep a kernel and its helpers in one file: the cache does not notice edits to other files.
    """
    return kernel_with()(function)


step = kernel_with(_nrt=False, forceinline=True)
"""Compile a small part of a kernel, which allocates nothing, into its callers."""


@cache
def _explain_the_wait() -> None:
    log.info("Compiling for this machine. This happens once; later runs start at once.")


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("lpgames."):
            _explain_the_wait()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
