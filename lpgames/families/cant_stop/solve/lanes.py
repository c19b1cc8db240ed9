"""Arithmetic on several anchors at once, as LLVM vectors that compile for any processor.

A batch has sixteen lanes. A *row* holds one number for each, and is worked on in *parts* that
each fill one register. The dtype of a row says what a lane's 64 bits mean:

``float64``
    A gain.
``complex64``
    Two gains in single precision, at a low and a high guess. Together they give the slope.
"""

from collections import defaultdict
from functools import partial, reduce
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, register_model

from lpgames.families.cant_stop.solve.recipes import rolls_by_total
from lpgames.numerics.intrinsics import INT32, INT64, intrinsic, operation, shuffle

LANES = 16
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
PARTS = 2 if "+avx512f" in _FEATURES else 4

_WIDTH = LANES // PARTS
_BITS = ir.VectorType(INT64, _WIDTH)
_DOUBLES = ir.VectorType(ir.DoubleType(), _WIDTH)
_SINGLES, _PAIRS = ir.VectorType(ir.FloatType(), _WIDTH), ir.VectorType(ir.FloatType(), 2 * _WIDTH)
_ROLL = ir.FunctionType(ir.VoidType(), [INT64.as_pointer()] * 3)


class _Part(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.floats = _DOUBLES if dtype == types.float64 else _PAIRS
        super().__init__(f"Part({dtype})")


@register_model(_Part)
class _PartModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, part: _Part) -> None:
        super().__init__(manager, part, part.floats)


def _at(builder: Any, data: Any, row: Any, part: Any, kind: Any) -> Any:
    rows = builder.bitcast(data.data, ir.ArrayType(kind, PARTS).as_pointer())
    return builder.gep(rows, [row, part], inbounds=True)


def _better(builder: Any, first: Any, second: Any) -> Any:
    if first.type.element == ir.DoubleType():
        return _call(builder, "maxnum", [first, second], fastmath=("nnan", "nsz"))
    # Floats that are not negative sort as integers do, and those use the other arithmetic units.
    words = [builder.bitcast(g, ir.VectorType(INT32, g.type.count)) for g in (first, second)]
    return builder.bitcast(builder.select(builder.icmp_signed(">", *words), *words), first.type)


def _call(builder: Any, operation: str, vectors: list[Any], **flags: Any) -> Any:
    kind = vectors[0].type
    name = f"llvm.{operation}.v{kind.count}{kind.element.intrinsic_name}"
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, name), vectors, **flags
    )


@intrinsic
def load(_: Any, rows: Any, row: Any, part: Any) -> Any:
    """Read part of a row."""
    result = _Part(rows.dtype)

    def emit(builder: Any, data: Any, row: Any, part: Any) -> Any:
        return builder.load(_at(builder, data, row, part, result.floats), align=8)

    return operation(result, (rows, row, part), emit)


@intrinsic
def store(_: Any, rows: Any, row: Any, part: Any, gains: Any) -> Any:
    """Write part of a row."""

    def emit(builder: Any, data: Any, row: Any, part: Any, gains: Any) -> None:
        builder.store(gains, _at(builder, data, row, part, gains.type), align=8)

    return operation(types.void, (rows, row, part, gains), emit)


@intrinsic
def usable(_: Any, gains: Any, masks: Any, first: Any, second: Any, part: Any) -> Any:
    """Set to 0 the lanes that are clear in both of two rows of `masks`."""

    def emit(builder: Any, gains: Any, data: Any, first: Any, second: Any, part: Any) -> Any:
        rows = (builder.load(_at(builder, data, r, part, _BITS), align=8) for r in (first, second))
        kept = builder.and_(builder.bitcast(gains, _BITS), builder.or_(*rows))
        return builder.bitcast(kept, gains.type)

    return operation(gains, (gains, masks, first, second, part), emit)


@intrinsic
def better(_: Any, first: Any, second: Any) -> Any:
    """Take the larger gain in each lane. One of the two must not be negative."""
    return operation(first, (first, second), _better)


@intrinsic
def add(_: Any, first: Any, second: Any) -> Any:
    """Add lane by lane."""
    return operation(first, (first, second), lambda builder, *terms: builder.fadd(*terms))


@intrinsic
def add_weighted(_: Any, total: Any, gains: Any, weights: Any, index: Any) -> Any:
    """Give ``total + gains * weights[index]``. A weight fills a part, and None is 0."""

    def emit(builder: Any, so_far: Any, gains: Any, data: Any, index: Any) -> Any:
        weight = builder.load(
            builder.gep(builder.bitcast(data.data, gains.type.as_pointer()), [index]), align=8
        )
        if total is types.none:
            return builder.fmul(gains, weight)
        return _call(builder, "fmuladd", [gains, weight, so_far])

    return operation(gains, (total, gains, weights, index), emit)


@intrinsic
def gain_by_stopping(_: Any, bust: Any, stops: Any, row: Any, part: Any) -> Any:
    """Give ``bust - stops[row]``."""
    result, stored = _Part(bust.dtype), _SINGLES if stops.dtype == types.float32 else _DOUBLES

    def emit(builder: Any, bust: Any, stops: Any, row: Any, part: Any) -> Any:
        stop = builder.load(_at(builder, stops, row, part, stored), align=4)
        if result.floats == _DOUBLES:
            stop = builder.fpext(stop, _DOUBLES)
        else:
            stop = builder.fptrunc(stop, _SINGLES)
            stop = shuffle(builder, stop, stop, sorted([*range(_WIDTH)] * 2))
        own = builder.load(_at(builder, bust, INT64(0), part, result.floats), align=8)
        return builder.fsub(own, stop)

    return operation(result, (bust, stops, row, part), emit)


@intrinsic
def subtract(_: Any, result: Any, first: Any, second: Any) -> Any:
    """Put the difference of two rows of 32-bit integers in a third."""

    def emit(builder: Any, *rows: Any) -> None:
        result, *terms = (
            builder.bitcast(r.data, ir.VectorType(INT32, LANES).as_pointer()) for r in rows
        )
        builder.store(
            builder.sub(*(builder.load(term, align=4) for term in terms)), result, align=4
        )

    return operation(types.void, (result, first, second), emit)


def _entry(builder: Any, values: Any, places: Any, indices: Any, lane: Any) -> Any:
    """Point to ``values[places[indices[lane]]]``."""
    for array in indices, places:
        lane = builder.zext(builder.load(builder.gep(array.data, [lane])), INT64)
    return builder.gep(values, [lane])


@intrinsic
def prefetch(_: Any, row: Any, address: Any, places: Any, indices: Any) -> Any:
    """Start to bring into the cache what `gather` would read."""

    def emit(builder: Any, row: Any, address: Any, places: Any, indices: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT32, INT32, INT32])
        ask = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for lane in map(INT32, range(LANES)):
            entry = _entry(builder, builder.inttoptr(address, row.data.type), places, indices, lane)
            builder.call(ask, [builder.bitcast(entry, cgutils.voidptr_t), *map(INT32, (0, 3, 1))])

    return operation(types.void, (row, address, places, indices), emit)


@intrinsic
def gather(_: Any, row: Any, address: Any, places: Any, indices: Any) -> Any:
    """Fill `row` with the entries at ``places[indices]`` of the array at `address`."""
    words = ir.IntType(row.dtype.bitwidth).as_pointer()

    def emit(builder: Any, row: Any, address: Any, places: Any, indices: Any) -> None:
        for lane in map(INT32, range(LANES)):
            value = builder.load(
                _entry(builder, builder.inttoptr(address, words), places, indices, lane)
            )
            builder.store(value, builder.gep(builder.bitcast(row.data, words), [lane]))

    return operation(types.void, (row, address, places, indices), emit)


@intrinsic
def write_roll(_: Any, faces: Any, like: Any) -> Any:
    """Write out what a roll with a marker to spare is worth, and give that function's address.

    The dice have as many sides as the tuple `faces` has entries. `call_roll` calls the function.
    """
    sides, floats = len(faces), _Part(like.dtype).floats
    kind = ir.VectorType(floats.element, floats.count * PARTS // 2)  # Half a row.

    def emit(caller: Any, *_: Any) -> Any:
        function = ir.Function(caller.module, _ROLL, f"roll_{sides}_{like.dtype}")
        gains, operands, result = function.args
        builder = ir.IRBuilder(function.append_basic_block())

        def operand(low: int, high: int, which: int) -> Any:
            place = INT64(2 * (low * (2 * sides - 1) + high) + which)
            start = builder.gep(lanes, [builder.load(builder.gep(operands, [place]))])
            return builder.load(builder.bitcast(start, kind.as_pointer()), align=8)

        better = partial(_better, builder)

        with cgutils.for_range(builder, INT64(2)) as loop:
            total = kind([0.0] * kind.count)
            lanes = builder.gep(gains, [builder.mul(loop.index, INT64(LANES // 2))])
            for pairs, rolls in rolls_by_total(sides):
                options = {pair: better(operand(*pair, 0), operand(*pair, 1)) for pair in pairs}
                by_ways = defaultdict(list)
                for offered, ways in rolls:
                    by_ways[ways].append(offered)
                for ways, alike in by_ways.items():
                    bests = (reduce(better, map(options.get, offered)) for offered in alike)
                    weight = kind([ways / sides**4] * kind.count)
                    total = _call(builder, "fmuladd", [reduce(builder.fadd, bests), weight, total])
            half = builder.gep(builder.bitcast(result, kind.as_pointer()), [loop.index])
            builder.store(total, half, align=8)
        builder.ret_void()
        return caller.ptrtoint(function, INT64)

    return operation(types.int64, (faces, like), emit)


@intrinsic
def call_roll(_: Any, address: Any, gains: Any, operands: Any, result: Any) -> Any:
    """Put a roll's gain in the row `result`. `Sweep` describes the operands."""

    def emit(builder: Any, address: Any, *arrays: Any) -> None:
        pointers = [builder.bitcast(array.data, INT64.as_pointer()) for array in arrays]
        builder.call(builder.inttoptr(address, _ROLL.as_pointer()), pointers)

    return operation(types.void, (address, gains, operands, result), emit)
