"""Gambit's ``.nfg`` files: a payoff table for any number of players.

Cells are listed with the first player's strategy changing fastest. The payoff variant gives each
cell's payoffs. The outcome variant lists the outcomes once, and gives each cell a number.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np

from lpgames.catalog.table import MOST_TABLE_PLAYERS, TableGame, numbered
from lpgames.core.arrays import Array
from lpgames.core.output import write_lines
from lpgames.core.progress import log
from lpgames.errors import InputError
from lpgames.formats import gambit_syntax as syntax
from lpgames.formats.gambit_syntax import CLOSE, END, LABEL, LIST, OPEN, WHOLE, WORD, Scanner
from lpgames.formats.text import bounded_number, counted, shape_text

MAX_PAYOFFS = 50_000_000


def read_nfg(path: str | Path) -> TableGame:
    """Read either variant exactly.

    A strategy is named by its label, or by its position if one of that player's labels is empty
    or repeated.
    """
    with syntax.scanning(path) as scanner:
        title, names = syntax.read_prologue(scanner, "NFG", 1, MOST_TABLE_PLAYERS)
        strategies = _strategies(scanner, len(names))
        shape = [own if isinstance(own, int) else len(own) for own in strategies]
        if math.prod(shape) * len(names) > MAX_PAYOFFS:
            raise InputError(f"the table has over {MAX_PAYOFFS:,} payoffs, which is the limit")
        scanner.accept(LABEL)
        read_cells = _outcome_cells if scanner.accept(OPEN) else _payoff_cells
        cells = read_cells(scanner, math.prod(shape), len(names))
        scanner.expect(END, "the file to end, since the table is complete")
    log.info("Read %s: a %s table for %s.", path, shape_text(shape), counted(len(names), "player"))
    labels = tuple(numbered(own) if isinstance(own, int) else own for own in strategies)
    return TableGame(cells.reshape(*reversed(shape), len(names)).T, labels, title, names)


def _strategies(scanner: Scanner, players: int) -> list[int | tuple[str, ...]]:
    """Read each player's number of strategies, or their names."""
    scanner.expect(OPEN, "the players' strategies, in braces")
    strategies: list[int | tuple[str, ...]] = []
    for player in range(1, players + 1):
        if listed := scanner.accept(LIST):
            strategies.append(syntax.distinct_names(syntax.labels_in(listed)))
        else:
            strategies.append(int(scanner.expect(WHOLE, f"player {player}'s strategies")))
        if not strategies[-1]:
            raise InputError(f"expected player {player} to have at least one strategy")
    scanner.expect(CLOSE, f"'}}' after the strategies of {counted(players, 'player')}")
    return strategies


def _payoff_cells(scanner: Scanner, cells: int, players: int) -> Array:
    number = cache(bounded_number)
    expected = f"{counted(cells * players, 'payoff')} in all"
    payoffs = [number(scanner.expect(WORD, expected)) for _ in range(cells * players)]
    return np.fromiter(payoffs, dtype=object)


def _outcome_cells(scanner: Scanner, cells: int, players: int) -> Array:
    outcomes: list[Sequence[Fraction]] = [[Fraction(0)] * players]
    while not scanner.accept(CLOSE):
        items = syntax.items_in(scanner.expect(LIST, "an outcome in braces, or '}'"))
        words = items[1:] if items and items[0].startswith('"') else items
        syntax.require_payoffs(words, players)
        outcomes.append([bounded_number(word) for word in words])
    expected = f"{counted(cells, 'outcome number')} in all"
    numbers = []
    for _ in range(cells):
        numbers.append(int(scanner.expect(WHOLE, expected)))
        if numbers[-1] >= len(outcomes):
            raise InputError(
                f"expected an outcome from 0 to {len(outcomes) - 1}, found {numbers[-1]}"
            )
    return np.array(outcomes, dtype=object)[numbers]


def write_nfg(table: TableGame, path: str | Path, *, outcomes: bool) -> None:
    """Write a table exactly. Of the two variants, only that with `outcomes` names strategies."""
    names = table.player_names or [f"Player {number}" for number in numbered(table.players)]
    lines = [f"NFG 1 R {syntax.quote(table.title, prose=True)} {syntax.label_list(names)}"]
    cells = [syntax.payoff_text(cell) for cell in table.fractions.T.reshape(-1, table.players)]
    if outcomes:
        numbers = {cell: number for number, cell in enumerate(dict.fromkeys(cells), 1)}
        lines += ["{", *map(syntax.label_list, table.labels), "}", '""', ""]
        lines += ["{", *(f'{{ "" {cell} }}' for cell in numbers), "}"]
        lines.append(" ".join(str(numbers[cell]) for cell in cells))
    else:
        lines += [f"{{ {' '.join(str(len(names)) for names in table.labels)} }}", "", *cells]
    write_lines(lines, path)
