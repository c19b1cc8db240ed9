"""Transition lists in sheets: ``state,action,next_state,probability,reward``."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from unicodedata import normalize

from lpgames.catalog.doubts import as_option
from lpgames.catalog.transitions import Transition, TransitionGame
from lpgames.core.output import unescape_label
from lpgames.core.parameters import create
from lpgames.core.progress import log
from lpgames.errors import InputError
from lpgames.formats.sheets import Records
from lpgames.formats.text import counted, excerpt

ENDED = "(end)"
"""Where a row leads that is marked as terminated."""

_SIMULTANEOUS = ("row_action", "column_action")
_OTHER_NAMES = {
    "state": "s from from_state state_from idstatefrom current_state source obs observation",
    "action": "a act idaction decision",
    "row_action": "",
    "column_action": "col_action",
    "next_state": "next to to_state state_to idstateto new_state nextstate next_s s_next s_prime "
    "sprime sp s_2 state_prime successor target destination next_obs next_observation",
    "probability": "p pr prob proba transition_probability transition_prob",
    "reward": "r rew rewards cost costs payoff profit",
    "terminated": "done dones terminal terminals terminates is_terminal is_terminated is_done "
    "ends ended game_over absorbing",
}
_ROLES = {name: role for role, names in _OTHER_NAMES.items() for name in (role, *names.split())}
_TRUTH = {"true": True, "yes": True, "1": True, "1.0": True}
_TRUTH |= {"false": False, "no": False, "0": False, "0.0": False, "": False}
_AMOUNT = re.compile(r"reward|cost|revenue|profit|payoff|income|gain|penalty|loss")
_MOST_NAMED = 5


def is_transition_header(names: list[str]) -> bool:
    """Tell whether a row names a transition list's columns, even with one or two misspelt.

    Other names need more evidence, since R, P and S are also rock, paper and scissors.
    """
    roles = {_ROLES[name] for name in names if name in _ROLES}
    return len(_OTHER_NAMES.keys() & names) >= 3 or (
        len(roles) >= 4 and {"state", "next_state"} <= roles
    )


def read_transitions(records: Records, parameters: Mapping[str, object]) -> TransitionGame:
    """Read a decision process or a game of simultaneous moves, exactly."""
    path, written = records.sheet.path, records.columns
    # A column with a role's own name wins over one with another name for it.
    roles = [name if _ROLES.get(name) in written else _ROLES.get(name, name) for name in written]
    if "reward" in roles and written[roles.index("reward")].startswith("cost"):
        parameters = {"objective": "min", **parameters}
    unread = [name for name in roles if name and name not in _OTHER_NAMES]
    _refuse_unread(records, unread, parameters)
    rows = list(_transitions(replace(records, columns=roles)))
    if "terminated" in roles:
        listed = {row.state for row in rows}
        ends = _endings(replace(records, columns=roles))
        rows = [
            row._replace(next_state=ENDED) if end and row.next_state in listed else row
            for row, end in zip(rows, ends, strict=True)
        ]
    try:
        game: TransitionGame = create(partial(TransitionGame, rows), parameters)
        remarks = list(_remarks(rows, may_be_misspelt="terminated" not in roles))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if unread:
        remarks.append(f"Columns not read: {_listing(unread)}.")
    size = (
        f"{counted(len(rows), 'transition')} from {counted(len({r.state for r in rows}), 'state')}"
    )
    costs = ", with costs to minimise" if game.minimizes else ""
    log.info("Read %s: %s.%s", path, size + costs, "".join(f" {remark}" for remark in remarks))
    return game


def _refuse_unread(records: Records, unread: list[str], parameters: Mapping[str, object]) -> None:
    """Refuse a column that would be passed over, though it seems to belong to the rules."""
    for name in unread:
        if name in ("discount", "gamma") and "discount" not in parameters:
            remedy = f"Give its value as {as_option('discount=X')}"
        elif _AMOUNT.search(name) and "reward" not in records.columns:
            remedy = "Put the whole amount in one column named 'reward'"
        elif name in ("player", "owner") and len({c for _, (c,) in records.select(name)}) > 1:
            remedy = "Two players need the columns row_action and column_action"
        else:
            continue
        raise records.sheet.error(records.line, f"the column {name!r} is not read. {remedy}")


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


def _endings(records: Records) -> Iterator[bool]:
    for line, (cell,) in records.select("terminated"):
        if cell.lower() not in _TRUTH:
            raise records.sheet.error(
                line, f"expected true or false for whether play ends, found {excerpt(cell)}"
            )
        yield _TRUTH[cell.lower()]


def _remarks(rows: Sequence[Transition], *, may_be_misspelt: bool) -> Iterator[str]:
    """Say where the game ends and what it never reaches. Refuse if the two are nearly one name."""
    following: dict[str, list[str]] = {row.state: [] for row in rows}
    for row in rows:
        following[row.state] += [row.next_state] * bool(row.probability)
    reached, pending = {rows[0].state}, [rows[0].state]
    while pending:
        found = set(following.get(pending.pop(), ())) - reached
        reached |= found
        pending += found
    endings = {row.next_state: row.line for row in rows if row.next_state not in following}
    unreached = [state for state in following if state not in reached]
    for ending in list(endings)[: 100 * may_be_misspelt]:
        digits = re.findall(r"\d+", ending)  # State 10 is no misspelling of state 1.
        alike = (state for state in unreached[:1000] if re.findall(r"\d+", state) == digits)
        if nearest := get_close_matches(ending, alike, n=1, cutoff=0.75):
            raise InputError(
                f"Line {endings[ending]}: {excerpt(ending)} has no rows, so it ends the game, and "
                f"{excerpt(nearest[0])} is never reached. Spell them alike or, if the game does "
                "end there, mark that row true in a column named 'terminated'."
            )
    if endings:
        yield f"The game ends at {_listing(list(endings))}."
    if unreached:
        yield f"Never reached from {excerpt(rows[0].state)}: {_listing(unreached)}."


def _listing(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(map(excerpt, names[:_MOST_NAMED])) + f" and {more:,} more" * (more > 0)
