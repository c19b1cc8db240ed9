"""Read a solver's answer to one of our ``.mps`` files, as the strategy behind it.

HiGHS's raw, sparse and pretty styles are read, and Gurobi's list of names and values.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.claims import Claim
from lpgames.core.progress import log
from lpgames.errors import ImperfectRecallError, InputError, UnsupportedError
from lpgames.formats.text import bounded_number, counted, excerpt, located
from lpgames.game import Game

_OPENING = re.compile(
    r"\s*+(?:Model status\s*+$|Columns\s++Index\s|# Solution for model|# Objective value)",
    re.MULTILINE,
)
_OBJECTIVE = re.compile(r"(?:# )?Objective(?: value)?\s*[:=]?\s+(\S+)")
_HEADING = re.compile(r"Model status.*|# .*|#|Columns|Rows|Index .*|Feasible|Infeasible|None")
_ROW = re.compile(r"r\d+")
_FEASIBILITY = 1e-5
"""How far a constraint may be off, as a share of its terms. The pretty style has six digits."""


@dataclass
class _Numbers:
    levels: dict[str, float] = field(default_factory=dict)
    prices: dict[str, float] = field(default_factory=dict)
    objective: float | None = None
    sparse: bool = False


def is_lp_solution(path: str | Path, text: str) -> bool:
    """Tell a solution file by its ending or by its first line."""
    return Path(path).suffix.lower() == ".sol" or bool(_OPENING.match(text))


def read_lp_solution(game: Game, path: str | Path, text: str) -> Claim:
    """Claim the strategies and the objective. Without prices, that is player 1's strategy alone."""
    from scipy.sparse import csr_array

    from lpgames.formats.programs import named_program

    numbers = _read_numbers(path, text)
    try:
        named = named_program(game)
    except ImperfectRecallError:
        raise UnsupportedError(
            "This game's .mps is that of its tree, in which players remember every move. Export "
            f"the game as .efg too, and verify {path} against that file."
        ) from None
    program, known = named.program, set(named.columns)
    rows = [f"r{row}" for row in range(len(program.limits))]
    faults = [f"has {excerpt(name)}" for name in numbers.levels if name not in known]
    if not numbers.sparse:
        faults += [f"lacks {name!r}" for name in named.columns if name not in numbers.levels]
    if numbers.prices and numbers.prices.keys() != set(rows):
        faults.append(f"prices {counted(len(numbers.prices), 'constraint')} of {len(rows):,}")
    if faults:
        raise InputError(
            f"{path} does not answer this game's linear program: it {faults[0]}. Give the game "
            "and the parameters that the .mps was exported with, and the solver's whole file."
        )
    levels = np.array([numbers.levels.get(name, 0.0) for name in named.columns])
    prices = np.array([numbers.prices[name] for name in rows]) if numbers.prices else None
    log.info("Read %s: a solution with %s.", path, counted(len(levels), "variable"))
    matrix = csr_array(program.float_matrix())[program.is_equation]
    errors = abs(matrix @ levels - np.asarray(program.limits)[program.is_equation])
    if problems := [
        *_beyond(errors, abs(matrix) @ abs(levels), np.array(rows)[program.is_equation], "is off"),
        *_beyond(program.floors - levels, np.ones(1), np.array(named.columns), "is negative"),
    ]:
        return Claim(problems=tuple(f"The weights are no strategy: {fault}." for fault in problems))
    strategies = named.strategies(levels, prices)
    objective = numbers.objective
    judged = "the strategies" if objective is None else "the strategies and the objective"
    return Claim(
        strategies,
        value=None if objective is None else named.sign * objective,
        player=0 if len(strategies) == 1 else None,
        notes=(f"Of the solver's numbers, only {judged} were judged.",),
    )


def _beyond(errors: Floats, sizes: Floats, names: Floats, fault: str) -> list[str]:
    wrong = np.flatnonzero(errors > _FEASIBILITY * np.maximum(sizes, 1))
    return [f"{names[place]} {fault} by {errors[place]:.3g}" for place in wrong[:1]]


def _read_numbers(path: str | Path, text: str) -> _Numbers:
    numbers, dual, pretty, previous = _Numbers(), False, False, ""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line == "# Basis":
            break
        try:
            if stated := _OBJECTIVE.fullmatch(line):
                numbers.objective = float(bounded_number(stated[1]))
            elif not line or line[0] == "#" or _HEADING.fullmatch(line):
                dual |= line == "# Dual solution values"
                pretty |= line.startswith("Index ")
                numbers.sparse |= line.startswith("# Columns -")
            elif previous != "Model status":  # A solver's status proves nothing.
                _read_entry(numbers, line, dual=dual, pretty=pretty)
        except InputError as error:
            raise InputError(located(path, number, error)) from None
        previous = line or previous
    if not numbers.levels:
        raise InputError(f"{path} holds no solution: the solver gave no variable a value.")
    return numbers


def _read_entry(numbers: _Numbers, line: str, *, dual: bool, pretty: bool) -> None:
    words = line.split()
    if pretty and len(words) in (6, 7):
        name = words[-1]
        is_price = bool(_ROW.fullmatch(name))
        word = words[-2 if is_price else -3]
    elif not pretty and len(words) == 2 + numbers.sparse:
        name, word, is_price = words[0], words[1], dual
        if dual != bool(_ROW.fullmatch(name)):  # A row's activity, or a variable's reduced cost.
            return
    else:
        raise InputError(
            f"expected a name and its value, found {excerpt(line)}. Solution files are read in "
            "HiGHS's raw, sparse and pretty styles, and in Gurobi's"
        )
    listed = numbers.prices if is_price else numbers.levels
    if name in listed:
        raise InputError(f"{excerpt(name)} is listed twice")
    listed[name] = float(bounded_number(word))
