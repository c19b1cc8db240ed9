"""Answers with a column for each action: strategies, Q-tables and correlated matrices."""

from lpgames.catalog.table import TableGame
from lpgames.core.claims import Claim
from lpgames.core.numbers import Number
from lpgames.core.output import unescape_label
from lpgames.core.progress import log
from lpgames.errors import InputError
from lpgames.formats.claim_sheets import SITUATIONS, owned_by, player_in
from lpgames.formats.process_answers import (
    from_action_values,
    is_process,
    looks_like_probabilities,
    played,
)
from lpgames.formats.sheet_numbers import NumberReader
from lpgames.formats.sheets import Records
from lpgames.formats.text import counted
from lpgames.game import Game


def is_wide_header(names: list[str]) -> bool:
    """Tell whether a row names situations or players, or has an empty corner, and then actions."""
    keyed = not names[0] or bool({*SITUATIONS, "player"}.intersection(names))
    return keyed and sum(map(bool, names[1:])) > 1


def read_wide(game: Game, records: Records, player: int | None) -> Claim | None:
    """Read the table, or give None if its numbers are no kind of answer to this game."""
    try:
        rows = _rows(records)
    except InputError:
        return None
    by_situation = {situation: row for (_, situation), row in rows.items()}
    if isinstance(game, TableGame) and game.players == 2 and "player" not in records.columns:
        joint = {(name, other): p for name, row in by_situation.items() for other, p in row.items()}
        ours = all(name in game.labels[0] and other in game.labels[1] for name, other in joint)
        if ours and joint and min(joint.values()) >= 0 and 0.9 < sum(joint.values()) < 1.1:
            log.info("Read %s: a correlated strategy.", records.sheet.path)
            return Claim(joint=joint)
    if not looks_like_probabilities(rows):
        claim = from_action_values(game, by_situation) if is_process(game) and rows else None
        return None if claim is None or claim.problems else claim
    size = counted(len(rows), "information set")
    log.info("Read %s: a strategy for %s, with a column for each action.", records.sheet.path, size)
    if "player" not in records.columns:
        return owned_by(game, records, played(by_situation), player)
    strategies: dict[int, dict[str, dict[str, Number]]] = {}
    for (who, situation), row in played(rows).items():
        strategies.setdefault(player_in(game, who), {})[situation] = dict(row)
    return Claim(strategies)


def _rows(records: Records) -> dict[tuple[str, str], dict[str, Number]]:
    """Give the numbers by player and situation. An empty cell is left out."""
    columns, header = records.columns, records.header
    who = columns.index("player") if "player" in columns else len(columns)
    actions = [
        p for p, name in enumerate(header) if name and p != who and columns[p] not in SITUATIONS
    ]
    unnamed = (
        actions[0] - 1 if actions and actions[0] and not header[actions[0] - 1] else len(columns)
    )
    where = next((p for p, name in enumerate(columns) if name in SITUATIONS), unnamed)
    listed = [cells for _, cells in records.at(who, where, *actions)]
    number = NumberReader(
        lambda: (c for cells in listed for c in cells[2:]), records.delimiter
    ).read
    names = [unescape_label(header[place]) for place in actions]
    rows: dict[tuple[str, str], dict[str, Number]] = {
        (owner, unescape_label(situation)): {
            name: number(cell) for name, cell in zip(names, cells, strict=True) if cell
        }
        for owner, situation, *cells in listed
    }
    if len(rows) < len(listed) or len(set(names)) < len(names):
        raise InputError("A situation or an action is listed twice.")
    return rows
