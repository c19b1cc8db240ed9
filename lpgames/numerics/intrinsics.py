"""Helpers for kernels that write LLVM's vector instructions themselves."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types

INT32, INT64 = ir.IntType(32), ir.IntType(64)

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


def operation(result: Any, arguments: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """Type an intrinsic. `emit` gets integers as 64 bits, and arrays as numba's structures."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def plain(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Integer):
                return context.cast(builder, value, kind, types.int64)
            return value

        emitted = emit(builder, *map(plain, signature.args, values))
        return context.get_dummy_value() if result is types.void else emitted

    return result(*arguments), generate


def shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    """Pick lanes from two vectors, whose lanes are numbered as one."""
    return builder.shuffle_vector(first, second, ir.VectorType(INT32, len(order))(order))
