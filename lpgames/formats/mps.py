"""Write a linear program in the free MPS format, with numbers rounded to the nearest float."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from lpgames.core.output import write_lines
from lpgames.numerics.lp import Program

_LONGEST_COMMENT = 200


def write_mps(
    program: Program, path: str | Path, *, columns: Sequence[str], comments: Iterable[str]
) -> None:
    """Write a program that maximises. `columns` names the variables, without spaces."""
    legend = (f"* {ascii(comment)[1:-1]:.{_LONGEST_COMMENT}}" for comment in comments)
    write_lines(chain(legend, _sections(program, columns)), path)


def _sections(program: Program, names: Sequence[str]) -> Iterator[str]:
    yield from ("NAME game", "OBJSENSE", "    MAX", "ROWS", " N  value")
    for row in range(len(program.limits)):
        yield f" {'E' if row in program.equations else 'L'}  r{row}"
    yield "COLUMNS"
    for index, (name, column) in enumerate(zip(names, program.columns, strict=True)):
        if program.objective[index]:
            yield f"    {name}  value  {float(program.objective[index])!r}"
        for row, entry in column.items():
            yield f"    {name}  r{row}  {float(entry)!r}"
    yield "RHS"
    for row, limit in enumerate(program.limits):
        if limit:
            yield f"    limits  r{row}  {float(limit)!r}"
    yield "BOUNDS"
    yield from (f" FR bounds  {names[index]}" for index in program.free)
    yield "ENDATA"
