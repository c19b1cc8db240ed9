"""Single-precision arithmetic on `LANES` neighbours of a row, as LLVM vectors for any processor.

Every array here is a C-ordered matrix, and nothing checks its bounds.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

from lpgames.numerics.intrinsics import INT32, INT64, intrinsic, operation, shuffle

LANES = 16

_TILE = 8
_FLOATS, _TILE_ROW = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.FloatType(), _TILE)
_WORDS, _SHORTS = ir.VectorType(INT32, LANES), ir.VectorType(ir.IntType(16), LANES)
# Three rounds of these swaps transpose a tile: the distance between two rows, and what each takes.
_SWAPS = (
    (2, [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
    (1, [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
    (4, [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
)


class _HandLanes(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("HandLanes")


@register_model(_HandLanes)
class _HandLanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _HandLanes) -> None:
        super().__init__(manager, lanes, _FLOATS)


_VECTOR = _HandLanes()


def _at(builder: Any, array: Any, row: Any, column: Any, kind: Any) -> Any:
    place = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    return builder.bitcast(builder.gep(array.data, [place]), kind.as_pointer())


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """Put one float in every lane."""

    def emit(builder: Any, number: Any) -> Any:
        single = builder.fptrunc(number, ir.FloatType())
        first = builder.insert_element(_FLOATS(None), single, INT32(0))
        return shuffle(builder, first, first, [0] * LANES)

    return operation(_VECTOR, (number,), emit)


@intrinsic
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Read from a matrix of ``float32`` or ``uint16``."""

    def emit(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
        if array.dtype == types.float32:
            return builder.load(_at(builder, matrix, row, column, _FLOATS), align=4)
        shorts = builder.load(_at(builder, matrix, row, column, _SHORTS), align=2)
        return builder.sitofp(builder.zext(shorts, _WORDS), _FLOATS)

    return operation(_VECTOR, (array, row, column), emit)


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write to a matrix of ``float32``, or of ``uint16``, which rounds down."""

    def emit(builder: Any, data: Any, row: Any, column: Any, lanes: Any) -> None:
        if array.dtype != types.float32:
            lanes = builder.trunc(builder.fptosi(lanes, _WORDS), _SHORTS)
        builder.store(lanes, _at(builder, data, row, column, lanes.type), align=2)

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
def larger(_: Any, first: Any, second: Any) -> Any:
    """Take the larger number in each lane."""

    def emit(builder: Any, first: Any, second: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", first, second), first, second)

    return operation(_VECTOR, (first, second), emit)


@intrinsic
def zero_below(_: Any, lanes: Any, least: Any) -> Any:
    """Clear the lanes that are below `least`."""

    def emit(builder: Any, lanes: Any, least: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", lanes, least), _FLOATS(None), lanes)

    return operation(_VECTOR, (lanes, least), emit)


def _define(instruction: str, *symbols: Any) -> None:
    def lower(_: Any, builder: Any, __: Any, terms: Any) -> Any:
        return getattr(builder, instruction)(*terms, flags=["contract"])

    def typer(first: Any, second: Any) -> Any:
        return _VECTOR if first == second == _VECTOR else None

    for symbol in symbols:
        extending.type_callable(symbol)(lambda context: typer)
        extending.lower_builtin(symbol, _HandLanes, _HandLanes)(lower)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul, operator.imul)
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
                [_at(builder, matrix, row, hands[0], _TILE_ROW) for row in listed],
                [_at(builder, lanes, INT64(0), start, _TILE_ROW) for start in starts],
            )


@intrinsic
def rows_to_lanes(_: Any, matrix: Any, rows: Any, first: Any, column: Any, lanes: Any) -> Any:
    """Set ``lanes[column + j, i] = matrix[rows[first + i], column + j]`` for i, j below `LANES`."""

    def emit(builder: Any, *arguments: Any) -> None:
        for sources, targets in _tiles(builder, *arguments):
            tile = _transposed(builder, [builder.load(source, align=4) for source in sources])
            for row, target in zip(tile, targets, strict=True):
                builder.store(row, target, align=4)

    return operation(types.void, (matrix, rows, first, column, lanes), emit)


@intrinsic
def add_lanes_to_rows(_: Any, matrix: Any, rows: Any, first: Any, column: Any, lanes: Any) -> Any:
    """Go the other way from `rows_to_lanes`, and add to what the rows hold."""

    def emit(builder: Any, *arguments: Any) -> None:
        for targets, sources in _tiles(builder, *arguments):
            tile = _transposed(builder, [builder.load(source, align=4) for source in sources])
            for row, target in zip(tile, targets, strict=True):
                builder.store(builder.fadd(builder.load(target, align=4), row), target, align=4)

    return operation(types.void, (matrix, rows, first, column, lanes), emit)
