"""Transition lists as CSV: ``state,action,next_state,probability,reward``."""

from collections.abc import Iterator, Mapping
from functools import partial
from unicodedata import normalize

from lpgames.catalog.transitions import Transition, TransitionGame
from lpgames.core.output import unescape_label
from lpgames.core.parameters import create
from lpgames.core.progress import log
from lpgames.errors import InputError
from lpgames.formats.sheets import Records
from lpgames.formats.text import counted

_SIMULTANEOUS = ("row_action", "column_action")
_COLUMNS = {"state", "action", *_SIMULTANEOUS, "next_state", "probability", "reward"}


def is_transition_header(names: list[str]) -> bool:
    """Tell whether a row names a transition list's columns, even with one or two misspelt."""
    return len(_COLUMNS.intersection(names)) >= 3


def read_transitions(records: Records, parameters: Mapping[str, object]) -> TransitionGame:
    """Read a decision process or a game of simultaneous moves, exactly."""
    rows, path = list(_transitions(records)), records.sheet.path
    try:
        game: TransitionGame = create(partial(TransitionGame, rows), parameters)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    states = counted(len(game.states), "state")
    log.info("Read %s: %s from %s.", path, counted(len(rows), "transition"), states)
    return game


def _transitions(records: Records) -> Iterator[Transition]:
    moves = _SIMULTANEOUS if set(_SIMULTANEOUS) & set(records.columns) else ("action",)
    columns = ("state", *moves, "next_state", "probability", "reward")
    records.require(columns)
    number = records.numbers("probability", "reward").read
    spellings: dict[str, str] = {}

    def name(cell: str) -> str:
        """Keep one spelling of an accent, which Unicode can write in two ways."""
        return spellings.setdefault(normalize("NFC", cell), unescape_label(cell))

    for line, cells in records.select(*columns):
        if not all(cells):
            raise records.sheet.error(
                line, f"expected the {columns[cells.index('')]}, found an empty cell"
            )
        state, *move, next_state = map(name, cells[:-2])
        try:
            probability, reward = number(cells[-2]), number(cells[-1])
        except InputError as error:
            raise records.sheet.error(line, error) from None
        action = move[0] if len(move) == 1 else (move[0], move[1])
        yield Transition(state, action, next_state, probability, reward, line)
