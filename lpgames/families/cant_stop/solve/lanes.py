"""Move the numbers of several anchors at once, as LLVM vectors that compile for any processor.

A batch has sixteen anchors, one in each *lane*. A *row* of gains fills a cache line, so it holds
all the lanes in single precision, or half of them in double. Nothing here checks an array's bounds.
"""

from collections.abc import Iterator
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from lpgames.numerics.intrinsics import INT32, INT64, intrinsic, operation

LANES = 16
ROW_BYTES = 64
WORDS = ir.VectorType(INT32, LANES)

Words: TypeAlias = NDArray[np.uint32]


def _row(builder: Any, rows: Any, row: Any) -> Any:
    return builder.gep(builder.bitcast(rows.data, WORDS.as_pointer()), [row], inbounds=True)


def _load(builder: Any, rows: Any, row: Any) -> Any:
    return builder.load(_row(builder, rows, row), align=ROW_BYTES)


@intrinsic
def copy_row(_: Any, rows: Any, row: Any, sources: Any, source: Any) -> Any:
    """Set ``rows[row] = sources[source]``."""

    def emit(builder: Any, rows: Any, row: Any, sources: Any, source: Any) -> None:
        builder.store(_load(builder, sources, source), _row(builder, rows, row), align=ROW_BYTES)

    return operation(types.void, (rows, row, sources, source), emit)


@intrinsic
def copy_masked(_: Any, rows: Any, row: Any, source: Any, masks: Any, one: Any, other: Any) -> Any:
    """Set ``rows[row] = rows[source] & (masks[one] | masks[other])``."""

    def emit(builder: Any, rows: Any, row: Any, source: Any, masks: Any, *either: Any) -> None:
        mask = builder.or_(*(_load(builder, masks, which) for which in either))
        kept = builder.and_(_load(builder, rows, source), mask)
        builder.store(kept, _row(builder, rows, row), align=ROW_BYTES)

    return operation(types.void, (rows, row, source, masks, one, other), emit)


def _entries(builder: Any, target: Any, address: Any, terms: Any, rows: Any) -> Iterator[Any]:
    """Point to each lane's entry in the array at `address`. Its index is the sum of some rows."""
    rows = cgutils.unpack_tuple(builder, rows)
    indices = reduce(builder.add, (_load(builder, terms, row) for row in rows))
    # Taking the indices out of the vector is slow, so they leave it two at a time.
    pairs = builder.bitcast(indices, ir.VectorType(INT64, LANES // 2))
    values = builder.inttoptr(address, target.data.type)
    for lane in range(0, LANES, 2):
        pair = builder.extract_element(pairs, INT32(lane // 2))
        yield builder.gep(values, [builder.and_(pair, INT64(2**32 - 1))])
        yield builder.gep(values, [builder.lshr(pair, INT64(32))])


@intrinsic
def gather(_: Any, target: Any, address: Any, terms: Any, rows: Any) -> Any:
    """Fill `target` from the array at `address`, at the indices ``terms[rows].sum(axis=0)``."""

    def emit(builder: Any, target: Any, *source: Any) -> None:
        found = ir.VectorType(target.data.type.pointee, LANES)(None)
        for lane, entry in enumerate(_entries(builder, target, *source)):
            found = builder.insert_element(found, builder.load(entry), INT32(lane))
        builder.store(found, builder.bitcast(target.data, found.type.as_pointer()), align=ROW_BYTES)

    return operation(types.void, (target, address, terms, rows), emit)


@intrinsic
def prefetch(_: Any, target: Any, address: Any, terms: Any, rows: Any) -> Any:
    """Start to bring into the cache what `gather` would read."""

    def emit(builder: Any, *arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT32, INT32, INT32])
        ask = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for entry in _entries(builder, *arguments):
            builder.call(ask, [builder.bitcast(entry, cgutils.voidptr_t), *map(INT32, (0, 3, 1))])

    return operation(types.void, (target, address, terms, rows), emit)
