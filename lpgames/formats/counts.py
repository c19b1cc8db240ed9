"""How often each action was observed, for fitting a quantal response."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from lpgames.catalog.table import TableGame, is_frame
from lpgames.core.claims import Claim, Strategy
from lpgames.errors import InputError
from lpgames.formats.answers import claim_from_object, only_answer
from lpgames.formats.claim_sheets import read_records
from lpgames.formats.sheets import Sheet
from lpgames.game import Game

# A file of counts is read as a strategy, under these names for its columns.
_READ_AS = {
    "count": "probability",
    "counts": "probability",
    "probability": "stated_probability",
    "strategy": "action",
}


def read_counts(game: Game, given: Any) -> Mapping[int, Strategy] | None:
    """Take a file or DataFrame with a ``count`` column, or counts in the shape of a policy.

    >>> from lpgames.catalog.table import as_table
    >>> read_counts(as_table([[3, -1], [-2, 1]]), ([30, 10], [5, 35]))[1]
    {'': {'1': 5, '2': 35}}
    """
    if given is None:
        return None
    if isinstance(given, str | Path):
        claim = _from_sheet(game, Sheet.open(given))
    elif is_frame(given):
        claim = _from_sheet(game, Sheet.of_frame(given))
    elif isinstance(game, TableGame) or all(isinstance(own, Mapping) for own in _parts(given)):
        claim = claim_from_object(game, given, None)
    else:
        raise InputError("Counts in a tree go by player, information set and action.")
    if claim.problems:
        raise InputError(f"The counts are malformed. {' '.join(claim.problems)}")
    for strategy in claim.strategies.values():
        for counts in strategy.values():
            for action, count in (
                counts.items() if isinstance(counts, Mapping) else [(counts, None)]
            ):
                if not isinstance(count, Real) or not 0 <= count < 1e100:
                    fault = f"must be a number from 0 to 1e100, not {count!s:.40}"
                    raise InputError(f"The count of {str(action)!r} {fault}.")
    return claim.strategies


def _parts(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return given
    return given.values() if isinstance(given, Mapping) else [given]


def _from_sheet(game: Game, sheet: Sheet) -> Claim:
    records = sheet.records(lambda names: {"action", "probability"} <= set(_renamed(names)))
    if records is None:
        raise sheet.error(1, "expected the columns player,action,count, and infoset for a tree")
    records = replace(records, columns=_renamed(records.columns))
    return only_answer(read_records(game, records, None))


def _renamed(columns: list[str]) -> list[str]:
    return [_READ_AS.get(name, name) for name in columns]
