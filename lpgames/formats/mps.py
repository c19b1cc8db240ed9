"""Write a game's linear program in the free MPS format, with numbers rounded to floats."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import csc_array

from lpgames.core.output import write_lines
from lpgames.errors import UnsupportedError
from lpgames.numerics.lp import is_well_scaled
from lpgames.numerics.named_program import NamedProgram

_LONGEST_COMMENT = 200
_ALWAYS_TESTED = 2000
_AGREEMENT = 1e-6
_ZERO = 1e-9


def write_mps(
    named: NamedProgram, path: str | Path, *, title: str, value: Callable[[], float]
) -> None:
    """Write a program that maximises.

    Solvers drop tiny coefficients without changing their status, and refuse huge ones. So a file
    that has such numbers, or that is quick to test, is kept only if HiGHS with its default
    settings solves it to the game's proven `value`.
    """
    matrix, costs = named.program.float_matrix(), np.asarray(named.program.objective, dtype=float)
    usual = named.price_unit == 1 and is_well_scaled(matrix) and is_well_scaled(costs)
    if usual and matrix.size > _ALWAYS_TESTED:
        return write_lines(_lines(named, title), path)
    true, found = named.sign * value(), np.nan
    allowed = max(_AGREEMENT * abs(true), _ZERO * min(abs(costs[costs != 0]), default=1))
    with TemporaryDirectory() as folder:
        for scaling in named.scalings():
            write_lines(_lines(scaling, title), trial := Path(folder, "trial.mps"))
            if abs((found := _solved_by_highs(trial)) - true) <= allowed:
                return write_lines(_lines(scaling, title), path)
    outcome = "cannot solve it" if np.isnan(found) else f"solves it to {found:.10g}"
    raise UnsupportedError(
        "This game's numbers are too small, too large or too far apart for an .mps file: "
        f"HiGHS {outcome}, and the true optimum is {true:.10g}. Choose a unit that brings "
        "the payoffs near 1, or use `lpgames solve`, which needs no such help."
    )


def _lines(named: NamedProgram, title: str) -> Iterator[str]:
    comments = chain(
        [title, *named.explanation()],
        (f"{named.columns[column]}: {at}={action}" for at, action, column in named.moves()),
        (f"r{row}: {label}" for row, label in enumerate(named.priced_rows())),
    )
    yield from (f"* {ascii(comment)[1:-1]:.{_LONGEST_COMMENT}}" for comment in comments)
    yield from _sections(named)


def _solved_by_highs(path: Path) -> float:
    import highspy

    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(path))
    highs.run()
    optimal = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return float(highs.getObjectiveValue()) if optimal else np.nan


def _sections(named: NamedProgram) -> Iterator[str]:
    program, names = named.program, named.columns
    matrix = csc_array(program.float_matrix())
    matrix.eliminate_zeros()
    yield from ("NAME game", "OBJSENSE", "    MAX", "ROWS", " N  value")
    yield from (f" {'E' if equal else 'L'}  r{r}" for r, equal in enumerate(program.is_equation))
    yield "COLUMNS"
    for name, cost, first, last in zip(
        names, program.objective, matrix.indptr, matrix.indptr[1:], strict=False
    ):
        if cost or first == last:  # A variable exists only by its entries.
            yield f"    {name}  value  {float(cost)!r}"
        entries = matrix.indices[first:last].tolist(), matrix.data[first:last].tolist()
        yield from (f"    {name}  r{row}  {entry!r}" for row, entry in zip(*entries, strict=True))
    yield "RHS"
    yield from (f"    limits  r{r}  {float(n)!r}" for r, n in enumerate(program.limits) if n)
    yield "BOUNDS"
    yield from (f" FR bounds  {names[index]}" for index in program.free)
    yield "ENDATA"
