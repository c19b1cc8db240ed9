"""Tell which kind of game a sheet, a workbook, a DataFrame or an array holds, and read it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lpgames.catalog import doubts
from lpgames.catalog.doubts import DoubtError, TableSettings, as_option
from lpgames.catalog.mdp import MDP
from lpgames.catalog.table import TableGame, as_table, frame_labels, is_frame, is_plain_count
from lpgames.core.parameters import create
from lpgames.core.progress import log
from lpgames.errors import InputError, TooLargeError, flag, unknown_name
from lpgames.formats.long_tables import is_long_header, read_long_table
from lpgames.formats.payoff_tables import read_sheets, read_table
from lpgames.formats.sheets import Sheet, column_name
from lpgames.formats.table_cells import is_label, is_payoff
from lpgames.formats.table_layout import MAX_CELLS
from lpgames.formats.text import shape_text
from lpgames.formats.transition_lists import is_transition_header, read_transitions
from lpgames.formats.workbooks import read_workbook
from lpgames.game import Game


def game_in(given: Any, labels: bool | None, parameters: Mapping[str, object]) -> Game:
    """Read the file at a `Path`, or else an object that holds a game."""
    labels = create(TableSettings, {"labels": labels}).labels  # It may have been typed, as text.
    read = _game_in_file if isinstance(given, Path) else _game_in_object
    game = read(given, labels, parameters)
    if isinstance(game, TableGame) and parameters.get("objective") == "min":
        log.info("The table holds costs. They are read as negative payoffs.")
        return replace(game, payoffs=0 - game.payoffs)
    return game


def _game_in_file(path: Path, labels: bool | None, parameters: Mapping[str, object]) -> Game:
    """Read a text file, a workbook or one of NumPy's arrays."""
    if path.suffix.lower() == ".npy":
        return _saved_array(path, _settings(labels, parameters))
    if path.suffix.lower() != ".xlsx":
        return _game_in_sheet(Sheet.open(path), labels, parameters)
    sheets, rest = read_workbook(path), dict(parameters)
    if "sheet" in rest:
        if (name := str(rest.pop("sheet"))) not in sheets:
            raise unknown_name("sheet", name, sheets)
        return _game_in_sheet(sheets[name], labels, rest)
    tables = {name: sheet for name, sheet in sheets.items() if not _is_notes(sheet)}
    if not tables:
        raise InputError(f"{path} has no sheet with payoffs in it.")
    if len(tables) == 1:
        return _game_in_sheet(next(iter(tables.values())), labels, rest)
    if len(tables) == 2 and not any(s.records(is_transition_header) for s in tables.values()):
        return read_sheets(str(path), tables, _settings(labels, rest))
    raise InputError(
        f"{path} has several sheets with tables: {', '.join(tables)}. "
        f"Pick one with {as_option('sheet=NAME')}."
    )


def _game_in_object(given: Any, labels: bool | None, parameters: Mapping[str, Any]) -> Game:
    """Read nested lists, arrays, a DataFrame, or a game of Nashpy's or QuantEcon's."""
    if all(hasattr(given, name) for name in ("R", "Q", "beta", "s_indices")):
        arrays: Any = given.R, given.Q, given.beta, given.s_indices, given.a_indices
        return MDP.from_quantecon(*arrays, **parameters)
    if hasattr(given, "unwrapped"):
        raise InputError("Make a game of an environment with lpgames.MDP.from_gymnasium(env).")
    try:
        if is_frame(given):
            return _game_in_frame(given, labels, parameters)
        table = as_table(given, _settings(labels, parameters).layout)
        if table.players == 2 and not labels:
            doubts.refuse_margins(table.floats[0], *table.labels)
        return table
    except DoubtError as doubt:
        raise doubt.in_python() from None


def _settings(labels: bool | None, parameters: Mapping[str, object]) -> TableSettings:
    settings: TableSettings = create(partial(TableSettings, labels), parameters)
    return settings


def _game_in_sheet(sheet: Sheet, labels: bool | None, parameters: Mapping[str, object]) -> Game:
    if not labels and (records := sheet.records(is_transition_header)):
        return read_transitions(records, parameters)
    settings = _settings(labels, parameters)
    if not labels and (records := sheet.records(is_long_header)):
        return read_long_table(records)
    return read_table(sheet, settings)


def _is_notes(sheet: Sheet) -> bool:
    """Tell a sheet of prose from a table, even a damaged one, which must not be passed over."""
    rows = ([cell for cell in cells if cell] for _, cells in sheet.rows("\t"))
    return all(len(cells) == 1 and is_label(cells[0]) for cells in rows)


def _saved_array(path: Path, settings: TableSettings) -> TableGame:
    if settings != TableSettings(layout=settings.layout):
        raise InputError(f"{path} holds no labels, so {flag('labels')} and its kin do not apply.")
    try:
        cells = np.lib.format.open_memmap(path, mode="r")  # This never runs pickled code.
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"Cannot read {path} as an array of numbers ({error!s:.80}).") from None
    if cells.size > 2 * MAX_CELLS:
        raise TooLargeError(f"{path} has over {2 * MAX_CELLS:,} payoffs, which is the limit.")
    try:
        table = as_table(np.array(cells), settings.layout)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    log.info("Read %s: a %s table.", path, shape_text(table.payoffs.shape[1:]))
    return table


def _game_in_frame(frame: Any, labels: bool | None, parameters: Mapping[str, object]) -> Game:
    """Read a DataFrame. Its axes are its labels, unless `read_csv` has left them elsewhere."""
    if len(frame.columns) > 1 and frame.columns[0] == "Unnamed: 0":
        frame = frame.set_index("Unnamed: 0").rename_axis(None)
    levels = [name for name in frame.index.names if name is not None]
    names = [column_name(str(name)) for name in (*levels, *frame.columns)]
    if not labels and (is_transition_header(names) or is_long_header(names)):
        listed = frame.reset_index(levels) if levels else frame
        return _game_in_sheet(Sheet.of_frame(listed.reset_index(drop=True)), None, parameters)
    settings = _settings(labels, parameters)
    if settings.index and is_plain_count(frame.index):
        frame, settings = frame.set_index(frame.columns[0]), replace(settings, index=None)
    doubts.refuse_costs((str(axis.name) for axis in frame.axes), settings)
    unlabelled = is_plain_count(frame.index)
    if not labels:
        doubts.refuse_transition_header(list(map(str, frame.columns)))
        if any(axis.nlevels > 1 for axis in frame.axes):
            raise DoubtError(
                "its labels have several levels, so it may hold several matrices, or a row for "
                "each cell. Pass one DataFrame a player, as (A, B), or unstack it",
                ("labels=True", "if each row and each column is a strategy"),
            )
        if settings.header is None and (unlabelled or any(is_payoff(str(n)) for n in levels)):
            _refuse_eaten_row(list(frame.columns))
    if frame.size and (
        isinstance(frame.iat[0, 0], str) or frame.isna().to_numpy().diagonal().all()
    ):
        rows, columns = frame_labels(frame)
        text = frame.set_axis(columns, axis=1).set_axis(rows).rename_axis(None)
        if unlabelled and is_label(str(frame.iat[0, 0])) and isinstance(frame.iat[0, 0], str):
            text = text.reset_index(drop=True)  # Its first column holds the labels.
        return read_table(Sheet.of_frame(text), replace(settings, header=True, index=True))
    table = as_table(frame, settings.layout)
    if not labels:
        doubts.refuse_margins(table.floats[0], *table.labels)
    if unlabelled and settings == TableSettings() and isinstance(corner := frame.columns[0], str):
        doubts.refuse_lists(table.floats[0])
        if is_label(corner):
            whole = [kind.kind for kind in frame.dtypes] == ["i"] + ["f"] * (frame.shape[1] - 1)
            doubts.refuse_numbered_edge(
                table.floats[0], "column", corner, "index=true", whole=whole
            )
    return table


def _refuse_eaten_row(columns: list[object]) -> None:
    """Refuse what `read_csv` makes of a file with no header: its first payoffs become labels."""
    names = [re.sub(r"(?<=\))\.\d+$", "", name) for name in columns if isinstance(name, str)]
    counting = names in ([str(n + first) for n in range(len(names))] for first in (0, 1))
    if len(names) == len(columns) and all(map(is_payoff, names)) and not counting:
        raise DoubtError(
            f"the column labels, {', '.join(names[:3])}, look like a row of payoffs. If they are, "
            "read the file with header=None",
            ("header=true", "if they are labels"),
        )
