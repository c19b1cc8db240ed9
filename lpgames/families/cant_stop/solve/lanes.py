"""Arithmetic on sixteen anchors at once, as LLVM vectors that compile for any processor.

A lane has 64 bits, and the dtype of the array that it comes from says what they mean:

``float64``
    A gain.
``complex64``
    A gain as the imaginary part and its slope as the real part, each in single precision.

Either way the gain fills the upper bits, and floats that are not negative sort as integers do. So
one integer maximum picks the better of two options, and brings its slope along for nothing.

Numba's cache does not notice edits to this file: touch ``sweep.py`` after one.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

LANES = 16

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_BITS = ir.VectorType(_INT64, LANES)
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_SINGLES = ir.VectorType(ir.FloatType(), LANES)
_PAIRS = ir.VectorType(ir.FloatType(), 2 * LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.floats = _DOUBLES if dtype == types.float64 else _PAIRS
        super().__init__(f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _BITS)


def _operation(result: Any, arguments: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """Type an intrinsic. `emit` gets arrays as pointers to their data, and integers as 64 bits."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def plain(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Integer):
                return context.cast(builder, value, kind, types.int64)
            return value

        emitted = emit(builder, *map(plain, signature.args, values))
        return context.get_dummy_value() if result is types.void else emitted

    return result(*arguments), generate


def _at(builder: Any, data: Any, index: Any, kind: Any) -> Any:
    return builder.gep(builder.bitcast(data, kind.as_pointer()), [index])


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT32, len(order))(order))


@intrinsic
def load(_: Any, rows: Any, row: Any, usable: Any) -> Any:
    """Read a row. A lane whose bit is clear in `usable` reads as 0."""

    def emit(builder: Any, data: Any, row: Any, usable: Any) -> Any:
        bits = builder.trunc(usable, ir.IntType(LANES))
        mask = builder.bitcast(bits, ir.VectorType(ir.IntType(1), LANES))
        lanes = builder.load(_at(builder, data, row, _BITS), align=8)
        return builder.select(mask, lanes, _BITS(None))

    return _operation(_Lanes(rows.dtype), (rows, row, usable), emit)


@intrinsic
def store(_: Any, rows: Any, row: Any, lanes: Any) -> Any:
    """Write a row."""

    def emit(builder: Any, data: Any, row: Any, lanes: Any) -> None:
        builder.store(lanes, _at(builder, data, row, _BITS), align=8)

    return _operation(types.void, (rows, row, lanes), emit)


@intrinsic
def better(_: Any, first: Any, second: Any) -> Any:
    """Take the larger gain in each lane. One of the two must not be negative."""

    def emit(builder: Any, first: Any, second: Any) -> Any:
        return builder.select(builder.icmp_signed(">", first, second), first, second)

    return _operation(first, (first, second), emit)


@intrinsic
def add(_: Any, first: Any, second: Any) -> Any:
    """Add lane by lane."""

    def emit(builder: Any, *terms: Any) -> Any:
        return builder.bitcast(
            builder.fadd(*(builder.bitcast(t, first.floats) for t in terms)), _BITS
        )

    return _operation(first, (first, second), emit)


@intrinsic
def add_weighted(_: Any, total: Any, lanes: Any, weights: Any, index: Any) -> Any:
    """Give ``total + lanes * weights[index]``. A complex weight holds its number in both parts."""
    floats = total.floats

    def emit(builder: Any, total: Any, lanes: Any, data: Any, index: Any) -> Any:
        weight = builder.load(_at(builder, data, index, _INT64))
        first = builder.insert_element(_BITS(None), weight, _INT32(0))
        spread = _shuffle(builder, first, first, [0] * LANES)
        name = f"llvm.fmuladd.v{floats.count}{floats.element.intrinsic_name}"
        fused = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(floats, [floats] * 3), name
        )
        terms = [builder.bitcast(term, floats) for term in (lanes, spread, total)]
        return builder.bitcast(builder.call(fused, terms), _BITS)

    return _operation(total, (total, lanes, weights, index), emit)


@intrinsic
def gain_by_stopping(_: Any, like: Any, bust: Any, stops: Any, row: Any) -> Any:
    """Give ``bust - stops[row]``, whose slope is 1, as lanes for the array `like`."""

    def emit(builder: Any, _: Any, bust: Any, stops: Any, row: Any) -> Any:
        gain = builder.fsub(
            builder.load(_at(builder, bust, _INT64(0), _DOUBLES), align=8),
            builder.load(_at(builder, stops, row, _DOUBLES), align=8),
        )
        if like.dtype == types.complex64:
            order = [lane + half for lane in range(LANES) for half in (0, LANES)]
            gain = _shuffle(
                builder, _SINGLES([1.0] * LANES), builder.fptrunc(gain, _SINGLES), order
            )
        return builder.bitcast(gain, _BITS)

    return _operation(_Lanes(like.dtype), (like, bust, stops, row), emit)


@intrinsic
def read_value(_: Any, address: Any, index: Any, like: Any) -> Any:
    """Read an entry of the array at `address`, which has the dtype of `like`."""
    single = like.dtype == types.float32

    def emit(builder: Any, address: Any, index: Any, _: Any) -> Any:
        kind = ir.FloatType() if single else ir.DoubleType()
        value = builder.load(builder.gep(builder.inttoptr(address, kind.as_pointer()), [index]))
        return builder.fpext(value, ir.DoubleType()) if single else value

    return _operation(types.float64, (address, index, like), emit)
