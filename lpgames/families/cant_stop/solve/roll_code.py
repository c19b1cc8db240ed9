"""Write the sums that `recipes` lists as straight vector code, which finds the gains of states.

These functions are compiled apart from the sweep, which calls them by their addresses. So only they
depend on the dice. Their arguments are all 64-bit integers, and distances are in bytes.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from lpgames.core.arrays import Ints
from lpgames.core.compiled import kernel
from lpgames.families.cant_stop.solve.lanes import LANES, ROW_BYTES, WORDS
from lpgames.families.cant_stop.solve.recipes import CHOICES, MENUS, rolls_by_total
from lpgames.numerics.intrinsics import INT32, INT64, intrinsic, operation, shuffle

_RUNNING_SUMS = 3  # With only one, each addition would wait for the one before.


def _signature(arguments: int) -> Any:
    return ir.FunctionType(ir.VoidType(), [INT64] * arguments)


class _Writer:
    """Writes one function, for the types of the arrays `gains` and `stops`."""

    def __init__(self, caller: Any, arguments: int, gains: Any, stops: Any) -> None:
        name = caller.module.get_unique_name("gains")
        self.function = ir.Function(caller.module, _signature(arguments), name)
        self.function.linkage = "internal"
        self.address = caller.ptrtoint(self.function, INT64)
        self.builder = ir.IRBuilder(self.function.append_basic_block())
        numbers = {types.float32: ir.FloatType(), types.float64: ir.DoubleType()}
        lanes = 8 * ROW_BYTES // gains.dtype.bitwidth
        self.row, self.stops = (ir.VectorType(numbers[a.dtype], lanes) for a in (gains, stops))
        self.stop_bytes = LANES * stops.dtype.bitwidth // 8

    def load(self, kind: Any, address: Any, *distances: Any, index: int = 0) -> Any:
        """Read an element of the array that starts so far beyond `address`."""
        pointer = self.builder.inttoptr(address, cgutils.voidptr_t)
        for distance in distances:
            pointer = self.builder.gep(pointer, [distance])
        array = self.builder.bitcast(pointer, kind.as_pointer())
        return self.builder.load(self.builder.gep(array, [INT64(index)]), align=4)

    def better(self, first: Any, second: Any) -> Any:
        """Take the larger gain in each lane. One of the two must not be negative."""
        builder = self.builder
        if self.row.element == ir.DoubleType():
            return builder.select(builder.fcmp_ordered(">", first, second), first, second)
        # Such floats sort as integers do, and those use the other arithmetic units.
        words = [builder.bitcast(gains, WORDS) for gains in (first, second)]
        return builder.bitcast(builder.select(builder.icmp_signed(">", *words), *words), self.row)

    def settle(self, terms: Iterable[tuple[Any, Any]], state: Any, stops: Any, bust: Any) -> None:
        """Store the better of stopping and rolling, whose `terms` are gains and their chances."""
        builder, sums = self.builder, list[Any]()
        for gains, chance in terms:
            total = builder.fmul(gains, chance, flags=["contract"])
            if len(sums) == _RUNNING_SUMS:
                total = builder.fadd(sums.pop(0), total, flags=["contract"])
            sums.append(total)
        convert = builder.fpext if self.row.element == ir.DoubleType() else builder.fptrunc
        stop = convert(self.load(self.stops, stops), self.row)
        stopping = builder.fsub(self.load(self.row, bust), stop)
        best = self.better(reduce(builder.fadd, sums), stopping)
        builder.store(best, builder.inttoptr(state, self.row.as_pointer()), align=ROW_BYTES)


def _write_line(code: _Writer, menu: Sequence[str]) -> None:
    top, top_stops, first, end, bust, chances, *masks, a, aa, b, bb = code.function.args
    builder = code.builder

    def chance(choice: str) -> Any:
        number = code.load(code.row.element, chances, index=CHOICES.index(choice))
        vector = builder.insert_element(code.row(None), number, INT32(0))
        return shuffle(builder, vector, vector, [0] * code.row.count)

    with cgutils.for_range_slice(builder, first, end, INT64(1), INT64) as (down, _):

        def below(start: Any, size: int) -> Any:
            return builder.sub(start, builder.mul(down, INT64(size)))

        def up(steps: int) -> Any:
            within = builder.select(
                builder.icmp_signed("<", down, INT64(steps)), down, INT64(steps)
            )
            return builder.mul(within, INT64(ROW_BYTES))

        state = below(top, ROW_BYTES)
        ahead = {"a": a, "aa": aa, "b": b, "bb": bb, "c": up(1), "cc": up(2)}
        room = {"a": masks[0], "b": masks[1], "c": below(masks[2], ROW_BYTES)}

        @cache
        def best(choice: str) -> Any:
            others, _, move = choice.rpartition(" ")
            if others:
                return code.better(best(others), best(move))
            parts = [move] if move in ahead else list(move)
            mask = reduce(builder.or_, (code.load(WORDS, room[part[0]]) for part in parts))
            gains = code.load(WORDS, state, *map(ahead.get, parts))
            return builder.bitcast(builder.and_(gains, mask), code.row)

        terms = ((best(choice), chance(choice)) for choice in menu)
        code.settle(terms, state, below(top_stops, code.stop_bytes), bust)
    builder.ret_void()


def _write_roll(code: _Writer, sides: int) -> None:
    state, stops, bust, rows, doubles, lists = code.function.args
    beside = cache(lambda column: code.load(INT64, lists, index=column))

    def option(s: int, t: int) -> Any:
        offers = [(doubles, s)] if s == t else [(beside(s), t), (beside(t), s)]
        distances = (code.load(INT64, listed, index=column) for listed, column in offers)
        return reduce(code.better, (code.load(code.row, rows, far) for far in distances))

    def terms() -> Iterator[tuple[Any, Any]]:
        for pairs, rolls in rolls_by_total(sides):
            options, by_ways = {pair: option(*pair) for pair in pairs}, defaultdict(list)
            for offered, ways in rolls:
                by_ways[ways].append(offered)
            for ways, alike in by_ways.items():
                bests = (reduce(code.better, map(options.get, offered)) for offered in alike)
                yield reduce(code.builder.fadd, bests), code.row([ways / sides**4] * code.row.count)

    code.settle(terms(), state, stops, bust)
    code.builder.ret_void()


@intrinsic
def _lines(_: Any, gains: Any, stops: Any, addresses: Any) -> Any:
    def emit(caller: Any, _gains: Any, _stops: Any, addresses: Any) -> None:
        for number, menu in enumerate(MENUS):
            code = _Writer(caller, 13, gains, stops)
            _write_line(code, menu)
            caller.store(code.address, caller.gep(addresses.data, [INT64(number)]))

    return operation(types.void, (gains, stops, addresses), emit)


@intrinsic
def _roll(_: Any, gains: Any, stops: Any, faces: Any) -> Any:
    def emit(caller: Any, *_: Any) -> Any:
        code = _Writer(caller, 6, gains, stops)
        _write_roll(code, len(faces))
        return code.address

    return operation(types.int64, (gains, stops, faces), emit)


@kernel
def find_line_code(gains: NDArray[Any], stops: NDArray[Any], addresses: Ints) -> None:
    """Fill in, for each of `MENUS`, a function that works down a line of states with three markers.

    The states differ only in their steps in c. The function takes:

    - the top state's gains and stops;
    - the range of the steps down from there;
    - the bust, and the chances of the `CHOICES`;
    - the masks for a, for b, and for the top of c;
    - how far one and two steps lead in a, and then in b.
    """
    _lines(gains, stops, addresses)


@kernel
def find_roll_code(gains: NDArray[Any], stops: NDArray[Any], faces: tuple[int, ...]) -> Any:
    """Give the function for a state with a marker to spare, for dice of ``len(faces)`` sides.

    It takes the state's gains and stops, the bust, all the gains, `Sweep.doubles` and
    `Sweep.lists`.
    """
    return _roll(gains, stops, faces)


@intrinsic
def call(_: Any, address: Any, arguments: Any) -> Any:
    """Call one of these functions with a tuple of its arguments."""

    def emit(builder: Any, address: Any, arguments: Any) -> None:
        numbers = cgutils.unpack_tuple(builder, arguments)
        builder.call(builder.inttoptr(address, _signature(len(numbers)).as_pointer()), numbers)

    return operation(types.void, (address, arguments), emit)


@intrinsic
def address_of(_: Any, array: Any) -> Any:
    """Give where an array's data start."""
    return operation(types.int64, (array,), lambda builder, a: builder.ptrtoint(a.data, INT64))
