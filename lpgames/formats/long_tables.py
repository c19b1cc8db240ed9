"""A payoff table with one row a cell: a column for each player's strategy, then the payoffs."""

import math
import re
from itertools import product
from unicodedata import normalize

import numpy as np

from lpgames.catalog.table import MOST_TABLE_PLAYERS, TableGame
from lpgames.core.numbers import Number
from lpgames.core.output import unescape_label
from lpgames.core.progress import log
from lpgames.errors import InputError, flag
from lpgames.formats.sheet_numbers import NumberReader
from lpgames.formats.sheets import Records
from lpgames.formats.table_cells import exact_array, read_number
from lpgames.formats.text import shape_text

_PAYOFF = re.compile(r"(?:payoff|utility)(?:_(.+))?|(.+)_(?:payoff|utility)")
_SIDES = {"row": 1, "col": 2, "column": 2}
_ANONYMOUS = re.compile(
    r"(?:row|col|column|player|strategy|action|p|s)(?:_strategy|_action)?(?:_\d+)?"
)


def is_long_header(names: list[str]) -> bool:
    """Tell whether a row names players and payoffs. ``Payoff,left,right`` is a usual header."""
    players, payoffs = _places(names)
    if not payoffs or len(players) < 2:
        return len(players) == 1 and [names[place] for place in payoffs] == ["payoff_1"]
    return players[0] < payoffs[0] or all(_ANONYMOUS.fullmatch(names[place]) for place in players)


def read_long_table(records: Records) -> TableGame:
    """Read a table for any number of players. A lone payoff is the first of two, in zero sum."""
    players, paid = _places(records.columns)
    if len(players) > MOST_TABLE_PLAYERS:
        raise records.sheet.error(records.line, f"the limit is {MOST_TABLE_PLAYERS} players")
    try:
        players, paid = _in_order(records.columns, players, paid)
    except InputError as error:
        raise records.sheet.error(records.line, error) from None
    rows = list(records.at(*players, *paid))
    if not rows:
        raise records.sheet.error(records.line, "expected rows below the header")
    count = len(players)
    numbers = NumberReader(lambda: (c for _, row in rows for c in row[count:]), records.delimiter)
    labels: list[dict[str, int]] = [{} for _ in players]
    lines: dict[tuple[int, ...], int] = {}
    payoffs: list[Number] = []
    spellings: dict[str, str] = {}  # Unicode can write an accent in two ways.
    for line, cells in rows:
        cells[:count] = (spellings.setdefault(normalize("NFC", c), c) for c in cells[:count])
        try:
            if not all(cells[:count]):
                raise InputError("expected a strategy's name, found an empty cell")
            cell = tuple(
                own.setdefault(name, len(own)) for own, name in zip(labels, cells, strict=False)
            )
            if lines.setdefault(cell, line) != line:
                raise InputError(f"({', '.join(cells[:count])}) is on line {lines[cell]} too")
            payoffs += [read_number(text, numbers) for text in cells[count:]]
        except InputError as error:
            raise records.sheet.error(line, error) from None
    shape = tuple(map(len, labels))
    if len(lines) < math.prod(shape):
        gap = next(cell for cell in product(*map(range, shape)) if cell not in lines)
        missing = ", ".join(list(own)[at] for own, at in zip(labels, gap, strict=True))
        raise InputError(
            f"{records.sheet.path} has no row for ({missing}). Each combination of strategies "
            "needs one."
        )
    order = np.argsort(np.ravel_multi_index(tuple(np.transpose(list(lines))), shape))
    table = exact_array(payoffs).reshape(len(rows), -1)[order].T.reshape(len(paid), *shape)
    log.info("Read %s: a %s table, with one row a cell.", records.sheet.path, shape_text(shape))
    named = not all(_ANONYMOUS.fullmatch(records.columns[place]) for place in players)
    return TableGame(
        table if len(paid) == count else np.concatenate([table, -table]),
        tuple(tuple(map(unescape_label, own)) for own in labels),
        player_names=tuple(unescape_label(records.header[place]) for place in players) * named,
    )


def _places(names: list[str]) -> tuple[list[int], list[int]]:
    """Find the players' columns and the payoffs'. A column with no name is pandas' index."""
    named = [place for place, name in enumerate(names) if name]
    bare_value = {names[place] for place in named} in (
        {"row", c, "value"} for c in ("col", "column")
    )
    payoffs = [
        p for p in named if _PAYOFF.fullmatch(names[p]) or (bare_value and names[p] == "value")
    ]
    return [place for place in named if place not in payoffs], payoffs


def _in_order(names: list[str], players: list[int], paid: list[int]) -> tuple[list[int], list[int]]:
    """Order both by the numbers or the names in their headings, or else leave them."""
    if len(paid) != len(players) and (len(players), len(paid)) != (2, 1):
        raise InputError(
            f"with one row a cell, expected a payoff column for each of {len(players)} players' "
            f"columns, found {len(paid)}. Remove any other column, or use {flag('labels')} if "
            "these are strategies"
        )
    numbered = _by_number(names, players)
    players = numbered or players
    owners = [_owner(names[place], [names[own] for own in players]) for place in paid]
    if len(paid) < len(players):
        if owners[0] or _number(names[paid[0]]) == 2:
            raise InputError(f"a lone payoff must be the first player's, not {names[paid[0]]!r}")
        return players, paid
    if set(owners) == set(range(len(players))):
        return players, [paid[owners.index(player)] for player in range(len(players))]
    ordered = _by_number(names, paid) or paid
    misplaced = any(
        owner is not None and ordered[owner] != place
        for owner, place in zip(owners, paid, strict=True)
    )
    if misplaced or (ordered != paid and not numbered):
        raise InputError(
            "the payoffs are out of order, so name the columns like player_1 and payoff_1"
        )
    return players, ordered


def _owner(payoff: str, players: list[str]) -> int | None:
    """Find the one player whom a heading names, as ``bob_payoff`` does ``bob_move``."""
    found = _PAYOFF.fullmatch(payoff)
    whose = (found and (found[1] or found[2])) or ""
    if whose in players:
        return players.index(whose)
    named = [place for place, name in enumerate(players) if f"_{whose}_" in f"_{name}_"]
    return named[0] if len(named) == 1 else None


def _number(name: str) -> int:
    words = name.split("_")
    return next((_SIDES.get(w) or int(w) for w in words if w in _SIDES or w.isdecimal()), 0)


def _by_number(names: list[str], places: list[int]) -> list[int]:
    by_number = {_number(names[place]): place for place in places}
    numbers = range(1, len(places) + 1)
    return [by_number[number] for number in numbers] if by_number.keys() == set(numbers) else []
