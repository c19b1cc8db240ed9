"""The one way that kernels are compiled: cached on disk, and free of the interpreter lock."""

import functools
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.typeinfer import register_dispatcher
from numba.extending import is_jitted

from lpgames.core.kernel_cache import KernelCache
from lpgames.core.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel_with(
    *signature: Any, cache: bool = True, **options: Any
) -> Callable[[Function], Function]:
    """Make a `kernel` decorator with a pinned signature or further numba options."""

    def decorate(function: Function) -> Function:
        compiled = numba.njit(**{"nogil": True, **options})(function)
        if cache and is_jitted(compiled):
            with suppress(RuntimeError):  # No folder can take it, as in a read-only container.
                compiled._cache = KernelCache(function)
        if signature and is_jitted(compiled):
            with register_dispatcher(compiled):  # A kernel may call itself.
                compiled.compile(*signature)
            compiled.disable_compile()
        return cast(Function, compiled)

    return decorate


def kernel(function: Function) -> Function:
    """Compile `function` on its first call."""
    return kernel_with()(function)


step = kernel_with(_nrt=False, forceinline=True)
"""Compile a small part of a kernel, which allocates nothing, into its callers."""


@functools.cache
def _explain_the_wait() -> None:
    log.info("Compiling for this machine. This happens once; later runs start at once.")


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("lpgames."):
            _explain_the_wait()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
