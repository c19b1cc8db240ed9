"""Arithmetic on `LANES` neighbours of a row, as LLVM vectors for any processor.

Lanes have the precision of the array that they come from, and a float beside them stands for itself
in every lane. Every array here is a C-ordered matrix, and nothing checks its bounds.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

from lpgames.core.compiled import kernel_with
from lpgames.families.poker.solve.street_arrays import LANES
from lpgames.numerics.intrinsics import INT32, INT64, intrinsic, operation, shuffle

inner_step = kernel_with(
    _nrt=False, forceinline=True, cache=False, no_cpython_wrapper=True, no_cfunc_wrapper=True
)
"""A `step` that only kernels can call. Wrappers for a `Seat` would add a third to the compiling."""

_TILE = 8
_WORDS, _SHORTS = ir.VectorType(INT32, LANES), ir.VectorType(ir.IntType(16), LANES)
# Three rounds of these swaps transpose a tile: the distance between two rows, and what each takes.
_SWAPS = (
    (2, [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
    (1, [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
    (4, [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
)


class _HandLanes(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        super().__init__(f"HandLanes{bits}")
        self.bits = bits

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.DoubleType() if self.bits == 64 else ir.FloatType(), LANES)


@register_model(_HandLanes)
class _HandLanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _HandLanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _lanes_of(array: Any) -> _HandLanes:
    return _HandLanes(max(array.dtype.bitwidth, 32))


def _at(builder: Any, array: Any, row: Any, column: Any, length: int = LANES) -> Any:
    place = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    vector = ir.VectorType(array.data.type.pointee, length)
    return builder.bitcast(builder.gep(array.data, [place]), vector.as_pointer())


def _as_vector(builder: Any, value: Any, vector: Any) -> Any:
    """Put a float in every lane, and leave lanes as they are."""
    if value.type == vector:
        return value
    if value.type != vector.element:
        value = builder.fptrunc(value, vector.element)
    first = builder.insert_element(vector(None), value, INT32(0))
    return shuffle(builder, first, first, [0] * LANES)


@intrinsic
def zeros(_: Any, array: Any) -> Any:
    """Give empty lanes of an array's precision."""
    return operation(_lanes_of(array), (array,), lambda *_: _lanes_of(array).vector(None))


@intrinsic
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Read from a matrix of floats, or of ``uint16`` into single precision."""

    def emit(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
        stored = builder.load(_at(builder, matrix, row, column), align=2)
        if array.dtype != types.uint16:
            return stored
        return builder.sitofp(builder.zext(stored, _WORDS), _lanes_of(array).vector)

    return operation(_lanes_of(array), (array, row, column), emit)


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write to a matrix of floats, or of ``uint16``, which rounds down."""

    def emit(builder: Any, data: Any, row: Any, column: Any, lanes: Any) -> None:
        if array.dtype == types.uint16:
            lanes = builder.trunc(builder.fptosi(lanes, _WORDS), _SHORTS)
        builder.store(lanes, _at(builder, data, row, column), align=2)

    return operation(types.void, (array, row, column, lanes), emit)


@intrinsic
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """Start to fetch what lies `place` entries after an array's start. Any place is safe."""

    def emit(builder: Any, data: Any, place: Any) -> None:
        address = builder.bitcast(builder.gep(data.data, [place]), ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, INT32, INT32, INT32])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, INT32(0), INT32(2), INT32(1)])

    return operation(types.void, (array, place), emit)


@intrinsic
def larger(_: Any, lanes: Any, other: Any) -> Any:
    """Take the larger number in each lane."""

    def emit(builder: Any, first: Any, second: Any) -> Any:
        second = _as_vector(builder, second, first.type)
        return builder.select(builder.fcmp_ordered(">", first, second), first, second)

    return operation(lanes, (lanes, other), emit)


@intrinsic
def zero_below(_: Any, lanes: Any, least: Any) -> Any:
    """Clear the lanes that are below `least`."""

    def emit(builder: Any, lanes: Any, least: Any) -> Any:
        small = builder.fcmp_ordered("<", lanes, _as_vector(builder, least, lanes.type))
        return builder.select(small, lanes.type(None), lanes)

    return operation(lanes, (lanes, least), emit)


def _define(instruction: str, *symbols: Any) -> None:
    def lower(_: Any, builder: Any, signature: Any, terms: Any) -> Any:
        vectors = (_as_vector(builder, term, signature.return_type.vector) for term in terms)
        return getattr(builder, instruction)(*vectors, flags=["contract"])

    def typer(first: Any, second: Any) -> Any:
        lanes, other = (first, second) if isinstance(first, _HandLanes) else (second, first)
        return lanes if isinstance(lanes, _HandLanes) and other in (lanes, types.float64) else None

    for symbol in symbols:
        extending.type_callable(symbol)(lambda context: typer)
        for terms in [_HandLanes] * 2, [_HandLanes, types.Float], [types.Float, _HandLanes]:
            extending.lower_builtin(symbol, *terms)(lower)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)


def _transposed(builder: Any, tile: list[Any]) -> list[Any]:
    for distance, low, high in _SWAPS:
        for upper in (row for row in range(_TILE) if not row & distance):
            pair = tile[upper], tile[upper + distance]
            tile[upper] = shuffle(builder, *pair, low)
            tile[upper + distance] = shuffle(builder, *pair, high)
    return tile


def _tiles(builder: Any, matrix: Any, rows: Any, first: Any, column: Any, lanes: Any) -> Any:
    """Pair the addresses of each tile of the listed rows with those of its place in `lanes`."""
    for lane in range(0, LANES, _TILE):
        places = [builder.add(first, INT64(lane + row)) for row in range(_TILE)]
        listed = [builder.load(builder.gep(rows.data, [place])) for place in places]
        for offset in range(0, LANES, _TILE):
            hands = [builder.add(column, INT64(offset + hand)) for hand in range(_TILE)]
            starts = [builder.add(builder.mul(h, INT64(LANES)), INT64(lane)) for h in hands]
            yield (
                [_at(builder, matrix, row, hands[0], _TILE) for row in listed],
                [_at(builder, lanes, INT64(0), start, _TILE) for start in starts],
            )


def _copy_transposed(builder: Any, sources: list[Any], targets: list[Any]) -> None:
    tile = _transposed(builder, [builder.load(source, align=4) for source in sources])
    for row, target in zip(tile, targets, strict=True):
        builder.store(row, target, align=4)


@intrinsic
def rows_to_lanes(_: Any, matrix: Any, rows: Any, first: Any, column: Any, lanes: Any) -> Any:
    """Set ``lanes[column + j, i] = matrix[rows[first + i], column + j]`` for i, j below `LANES`."""

    def emit(builder: Any, *arguments: Any) -> None:
        for in_rows, in_lanes in _tiles(builder, *arguments):
            _copy_transposed(builder, in_rows, in_lanes)

    return operation(types.void, (matrix, rows, first, column, lanes), emit)


@intrinsic
def lanes_to_rows(_: Any, matrix: Any, rows: Any, first: Any, column: Any, lanes: Any) -> Any:
    """Go the other way from `rows_to_lanes`."""

    def emit(builder: Any, *arguments: Any) -> None:
        for in_rows, in_lanes in _tiles(builder, *arguments):
            _copy_transposed(builder, in_lanes, in_rows)

    return operation(types.void, (matrix, rows, first, column, lanes), emit)
