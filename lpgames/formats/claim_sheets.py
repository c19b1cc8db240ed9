"""Strategies, values and correlated strategies as CSV.

A fault in a row is a problem of the claim, and so a failed check rather than bad input.
"""

import re
from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Any

from lpgames.catalog.table import TableGame
from lpgames.catalog.tree import TreeGame
from lpgames.core.claims import Claim, Strategy
from lpgames.core.numbers import Number
from lpgames.core.output import unescape_label
from lpgames.core.progress import log
from lpgames.core.rules import Rules, player_count
from lpgames.core.verdicts import PROBLEMS_SHOWN, first_few
from lpgames.errors import InputError, flag
from lpgames.formats.openspiel import OpenSpielGame
from lpgames.formats.openspiel_policies import claim_from_table
from lpgames.formats.process_answers import from_action_values, is_process
from lpgames.formats.profiles import Profiles
from lpgames.formats.sheet_numbers import NumberReader, is_numeral
from lpgames.formats.sheets import Records
from lpgames.formats.text import counted, excerpt, located
from lpgames.game import Chance, Decision, Game

_MOST_OPENING_CHANCES = 1000
_PLAYER = re.compile(r"(?:p|player)?[ _]?([0-9]{1,9})(?:[.,]0+)?", re.IGNORECASE)
_LIKE_PROBABILITY = re.compile(r"pr?|prob\w*|weights?|freq\w*|percent\w*|chance")
_OUR_FIGURES = ("reach", "expected_value", "equity")
SITUATIONS = ("infoset", "information_set", "info_set", "infostate", "info_state", "state")


def is_claim_header(names: list[str]) -> bool:
    """Tell whether a row names the columns of a strategy or of values."""
    known = set(names)
    if "next_state" in known:
        return False  # That is a game.
    situated = bool(known.intersection(SITUATIONS))
    if known & {"action", "strategy"}:
        return situated or bool(known & {"player", "probability", "value"})
    return (situated and "value" in known) or {"player_1", "probability"} <= known


def holds_values(records: Records) -> bool:
    """Tell a file of values from a strategy that has a further column of values."""
    return "value" in records.columns and not {"action", "strategy", "probability"} & set(
        records.columns
    )


def owners(game: Game, player: int | None) -> range:
    """Say whose a strategy is when it does not say so itself. Nobody's, if that is in doubt.

    Where players take turns and nothing is hidden, each state belongs to one of them, so one
    list can serve them all. Elsewhere that would pass one player's strategy off as another's.
    """
    if player is not None:
        return range(player, player + 1)
    if isinstance(game, TreeGame):
        movers = {node.player for node in game.nodes if isinstance(node, Decision)}
        return range(min(movers), min(movers) + 1) if len(movers) == 1 else range(0)
    players = player_count(game)
    opening = _first_turn(game)
    in_the_open = isinstance(opening, Decision) and opening.infoset is None
    return range(players if players == 1 or in_the_open else 0)


def owned_by(game: Game, records: Records, strategy: Strategy, player: int | None) -> Claim:
    """Claim a strategy from a file that has no column of players."""
    if players := owners(game, player):
        return Claim(dict.fromkeys(players, strategy))
    if isinstance(game, OpenSpielGame) and game.hides:
        return claim_from_table(game, strategy)
    fault = f"expected a 'player' column, one file a player, or {flag('player')}"
    return Claim(problems=(located(records.sheet.path, records.line, fault),))


def read_records(game: Game, records: Records, player: int | None) -> list[Claim]:
    """Read one claim, or several equilibria. `player` owns a strategy that names no player."""
    reader, columns = _RowReader(game, records), records.columns
    if "probability" not in columns and not holds_values(records):
        _refuse_unknown_numbers(records)
    try:
        if "player_1" in columns and "action" not in columns:
            claims = [Claim(joint=reader.joint())]
        elif holds_values(records):
            claims = [Claim(values=reader.values())]
        elif "strategy" in columns and "action" not in columns:
            claims = list(map(Profiles(game).from_labels, reader.mixes()))
        else:
            claims = [_strategy_claim(game, reader, player)]
    except InputError as error:
        return [Claim(problems=(*reader.problems(), str(error)))]
    if reader.problems():
        return [Claim(problems=reader.problems())]
    return [replace(claim, notes=claim.notes + reader.notes()) for claim in claims]


def _first_turn(game: Game) -> object:
    state = game.start()
    for _ in range(_MOST_OPENING_CHANCES):
        if not isinstance(turn := game.turn(state), Chance):
            break
        state = game.play(state, turn.outcomes[0][0])
    return turn


def _has_state_values(game: Game) -> bool:
    """Tell whether a strategy's situations are states, whose values can be judged."""
    if isinstance(game, TableGame | TreeGame) or Rules(game).traits.hidden:
        return False
    return not isinstance(turn := _first_turn(game), Decision) or turn.infoset is None


def _refuse_unknown_numbers(records: Records) -> None:
    """Without probabilities each listed action is played for certain, even one beside a 0."""
    known = {"", "player", "action", "strategy", "equilibrium", "value", *SITUATIONS, *_OUR_FIGURES}
    if any(map(_LIKE_PROBABILITY.fullmatch, records.columns)):
        return  # That is a malformed strategy, which the reader reports.
    for place, name in enumerate(records.columns):
        if name not in known and any(is_numeral(cell) for _, (cell,) in records.at(place)):
            raise records.sheet.error(
                records.line,
                f"the column {excerpt(records.header[place])} holds numbers, and there are no "
                "probabilities. Name it 'probability' or 'value' if it is that, or else remove it",
            )


def _strategy_claim(game: Game, reader: "_RowReader", player: int | None) -> Claim:
    """Read a strategy, with the values that stand beside its actions."""
    records = reader.records
    valued = "value" in records.columns and reader.situation in records.columns
    worth = reader.action_values() if valued and _has_state_values(game) else {}
    several = any(len(row) > 1 for row in worth.values())
    if several and is_process(game) and not any(map(_LIKE_PROBABILITY.fullmatch, records.columns)):
        return from_action_values(game, worth)
    strategies = reader.strategies()
    claim = (
        Claim(strategies)
        if "player" in records.columns
        else owned_by(game, records, strategies.get(0, {}), player)
    )
    if not worth:
        return claim
    values: dict[Hashable, Number] = {}
    notes: tuple[str, ...] = ()
    for state, row in worth.items():
        if len(distinct := set(row.values())) == 1:
            values[state] = distinct.pop()
        else:
            notes = ("Where a state's rows have different values, those were not judged.",)
    return replace(claim, values=values or None, notes=notes)


class _RowReader:
    """Reads one file's rows, and collects their faults."""

    def __init__(self, game: Game, records: Records) -> None:
        self._player = cache(partial(player_in, game))
        self.records = records
        self._read = {""}
        self._path = records.sheet.path
        self.situation = next((name for name in SITUATIONS if name in records.columns), "state")
        self._faults: list[str] = []
        self._count = 0

    def problems(self) -> tuple[str, ...]:
        return first_few(self._faults, f"faulty rows in {self._path}", self._count)

    def notes(self) -> tuple[str, ...]:
        """Name the columns that were passed over."""
        headings = zip(self.records.columns, self.records.header, strict=True)
        if not (unread := [excerpt(own) for name, own in headings if name not in self._read]):
            return ()
        return (f"Columns not judged in {Path(self._path).name}: {', '.join(unread)}.",)

    def _each_row(self, names: tuple[str, ...], take: Callable[..., None]) -> None:
        self._read.update(names)
        line = None
        for line, cells in self.records.select(*names):
            try:
                take(*cells)
            except InputError as error:
                self._count += 1
                if self._count <= PROBLEMS_SHOWN:
                    self._faults.append(located(self._path, line, error))
        # Where nobody ever moves, a strategy has no rows.
        if line is None and "action" not in names:
            raise self.records.sheet.error(self.records.line, "expected rows below the header")

    def strategies(self) -> dict[int, dict[str, dict[str, Number]]]:
        records = self.records
        records.require(["action"])
        owned = "player" in records.columns
        number = records.numbers("probability").read
        pure = "probability" not in records.columns
        if any(map(_LIKE_PROBABILITY.fullmatch, records.columns)):
            records.require(["probability"])  # Or else a listed 0 would be played for certain.
        strategies: dict[int, dict[str, dict[str, Number]]] = {}

        def take(who: str, situation: str, action: str, probability: str) -> None:
            player = self._player(who) if owned else 0
            if not action:
                raise InputError("expected the action, found an empty cell")
            listed = strategies.setdefault(player, {}).setdefault(unescape_label(situation), {})
            if pure and listed:
                raise InputError(
                    "expected a 'probability' column, since several actions are listed"
                )
            _enter(listed, unescape_label(action), Fraction(1) if pure else number(probability))

        self._each_row(("player", self.situation, "action", "probability"), take)
        size = counted(sum(map(len, strategies.values())), "information set")
        log.info("Read %s: a strategy for %s.", self._path, size)
        return strategies

    def mixes(self) -> list[dict[int, dict[str, Number]]]:
        pure = not any(map(_LIKE_PROBABILITY.fullmatch, self.records.columns))
        self.records.require(["player"] if pure else ["player", "probability"])
        number = self.records.numbers("probability").read
        profiles: dict[str, dict[int, dict[str, Number]]] = {}

        def take(profile: str, who: str, strategy: str, probability: str) -> None:
            mix = profiles.setdefault(profile, {}).setdefault(self._player(who), {})
            _enter(mix, unescape_label(strategy), Fraction(1) if pure else number(probability))

        self._each_row(("equilibrium", "player", "strategy", "probability"), take)
        log.info("Read %s: %s.", self._path, counted(len(profiles), "answer"))
        return list(profiles.values())

    def values(self) -> dict[Hashable, Number]:
        self.records.require([self.situation, "value"])
        number = partial(_value, self.records.numbers("value"))
        values: dict[Hashable, Number] = {}
        self._each_row(
            (self.situation, "value"),
            lambda state, value: _enter(values, unescape_label(state), number(value)),
        )
        log.info("Read %s: %s.", self._path, counted(len(values), "value"))
        return values

    def action_values(self) -> dict[str, dict[Any, Number]]:
        """Give the values that stand beside actions. An empty cell claims nothing."""
        number = partial(_value, self.records.numbers("value"))
        rows: dict[str, dict[Any, Number]] = {}

        def take(who: str, state: str, action: str, value: str) -> None:
            if value:
                row = rows.setdefault(unescape_label(state), {})
                # Players who move at once may have actions of one name.
                others = who and self._player(who)
                _enter(row, (who, action) if others else unescape_label(action), number(value))

        self._each_row(("player", self.situation, "action", "value"), take)
        return rows

    def joint(self) -> dict[tuple[str, ...], Number]:
        players = sum(bool(re.fullmatch(r"player_\d+", name)) for name in self.records.columns)
        names = (*(f"player_{number}" for number in range(1, players + 1)), "probability")
        self.records.require(names)
        number = self.records.numbers("probability").read
        joint: dict[tuple[str, ...], Number] = {}
        self._each_row(
            names, lambda *row: _enter(joint, tuple(map(unescape_label, row[:-1])), number(row[-1]))
        )
        log.info("Read %s: a correlated strategy on %s.", self._path, counted(len(joint), "cell"))
        return joint


def _enter(listed: dict[Any, Number], key: str | tuple[str, ...], number: Number) -> None:
    if key in listed:
        raise InputError(f"{key!r:.80} is listed twice")
    listed[key] = number


def _value(numbers: NumberReader, cell: str) -> Number:
    return float(cell) if cell.lower() in ("inf", "-inf") else numbers.read(cell)


def player_in(game: Game, cell: str) -> int:
    """Find a player by number, or else by the name that the game gives them."""
    player_names = tuple(Rules(game).player_names)
    numbered = _PLAYER.fullmatch(cell)
    if not cell.isdecimal() and player_names.count(cell) == 1:
        return player_names.index(cell)
    if not cell.isdecimal() and player_names.count(cell.lower()) == 1:
        return player_names.index(cell.lower())
    if not numbered or not int(numbered[1]):
        raise InputError(f"expected a player's number, counting from 1, found {excerpt(cell)}")
    return int(numbered[1]) - 1
