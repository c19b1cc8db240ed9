"""Strategies, values and correlated strategies as CSV.

A fault in a row is a problem of the claim, and so a failed check rather than bad input.
"""

import re
from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import cache, partial
from typing import Any

from lpgames.catalog.tree import TreeGame
from lpgames.core.claims import Claim
from lpgames.core.numbers import Number
from lpgames.core.output import unescape_label
from lpgames.core.progress import log
from lpgames.core.rules import Rules, player_count
from lpgames.core.verdicts import PROBLEMS_SHOWN, first_few
from lpgames.errors import InputError, flag
from lpgames.formats.profiles import Profiles
from lpgames.formats.sheets import Records
from lpgames.formats.text import counted, excerpt, located
from lpgames.game import Chance, Decision, Game

_MOST_OPENING_CHANCES = 1000
_PLAYER = re.compile(r"(?:p|player)?[ _]?([0-9]{1,9})(?:[.,]0+)?", re.IGNORECASE)
_LIKE_PROBABILITY = re.compile(r"pr?|prob\w*|weights?|freq\w*|percent\w*|chance")
_SITUATIONS = ("infoset", "information_set", "info_set", "state")
_COLUMNS = {"player", "action", "probability", "value", "player_1", *_SITUATIONS}


def is_claim_header(names: list[str]) -> bool:
    """Tell whether a row names the columns of a strategy or of values."""
    return len(_COLUMNS.intersection(names)) >= 2


def holds_values(records: Records) -> bool:
    """Tell a file of values from a strategy that has a further column of values."""
    return "value" in records.columns and not {"action", "probability"} & set(records.columns)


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
    state = game.start()
    for _ in range(_MOST_OPENING_CHANCES):
        if not isinstance(turn := game.turn(state), Chance):
            break
        state = game.play(state, turn.outcomes[0][0])
    players = player_count(game)
    in_the_open = isinstance(turn, Decision) and turn.infoset is None
    return range(players if players == 1 or in_the_open else 0)


def read_records(game: Game, records: Records, player: int | None) -> list[Claim]:
    """Read one claim, or several equilibria. `player` owns a strategy that names no player."""
    reader, columns = _RowReader(game, records), records.columns
    try:
        if "player_1" in columns and "action" not in columns:
            claims = [Claim(joint=reader.joint())]
        elif holds_values(records):
            claims = [Claim(values=reader.values())]
        elif "strategy" in columns and "action" not in columns:
            claims = list(map(Profiles(game).from_labels, reader.mixes()))
        elif "player" in columns:
            claims = [Claim(reader.strategies())]
        elif players := owners(game, player):
            claims = [Claim(dict.fromkeys(players, reader.strategies().get(0, {})))]
        else:
            raise records.sheet.error(
                records.line,
                f"expected a 'player' column, one file a player, or {flag('player')}",
            )
    except InputError as error:
        return [Claim(problems=(*reader.problems(), str(error)))]
    return [Claim(problems=reader.problems())] if reader.problems() else claims


class _RowReader:
    """Reads one file's rows, and collects their faults."""

    def __init__(self, game: Game, records: Records) -> None:
        self._player = cache(partial(_player, tuple(Rules(game).player_names)))
        self._records = records
        self._path = records.sheet.path
        self._situation = next((name for name in _SITUATIONS if name in records.columns), "state")
        self._faults: list[str] = []
        self._count = 0

    def problems(self) -> tuple[str, ...]:
        return first_few(self._faults, f"faulty rows in {self._path}", self._count)

    def _each_row(self, names: tuple[str, ...], take: Callable[..., None]) -> None:
        line = None
        for line, cells in self._records.select(*names):
            try:
                take(*cells)
            except InputError as error:
                self._count += 1
                if self._count <= PROBLEMS_SHOWN:
                    self._faults.append(located(self._path, line, error))
        # Where nobody ever moves, a strategy has no rows.
        if line is None and "action" not in names:
            raise self._records.sheet.error(self._records.line, "expected rows below the header")

    def strategies(self) -> dict[int, dict[str, dict[str, Number]]]:
        records = self._records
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

        self._each_row(("player", self._situation, "action", "probability"), take)
        size = counted(sum(map(len, strategies.values())), "information set")
        log.info("Read %s: a strategy for %s.", self._path, size)
        return strategies

    def mixes(self) -> list[dict[int, dict[str, Number]]]:
        self._records.require(["player", "probability"])
        number = self._records.numbers("probability").read
        profiles: dict[str, dict[int, dict[str, Number]]] = {}

        def take(profile: str, who: str, strategy: str, probability: str) -> None:
            mix = profiles.setdefault(profile, {}).setdefault(self._player(who), {})
            _enter(mix, unescape_label(strategy), number(probability))

        self._each_row(("equilibrium", "player", "strategy", "probability"), take)
        log.info("Read %s: %s.", self._path, counted(len(profiles), "answer"))
        return list(profiles.values())

    def values(self) -> dict[Hashable, Number]:
        self._records.require([self._situation, "value"])
        finite = self._records.numbers("value").read

        def number(cell: str) -> Number:
            return float(cell) if cell.lower() in ("inf", "-inf") else finite(cell)

        values: dict[Hashable, Number] = {}
        self._each_row(
            (self._situation, "value"),
            lambda state, value: _enter(values, unescape_label(state), number(value)),
        )
        log.info("Read %s: %s.", self._path, counted(len(values), "value"))
        return values

    def joint(self) -> dict[tuple[str, ...], Number]:
        players = sum(bool(re.fullmatch(r"player_\d+", name)) for name in self._records.columns)
        names = (*(f"player_{number}" for number in range(1, players + 1)), "probability")
        self._records.require(names)
        number = self._records.numbers("probability").read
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


def _player(player_names: tuple[str, ...], cell: str) -> int:
    """Find a player by number, or else by the name that the game gives them."""
    numbered = _PLAYER.fullmatch(cell)
    if not cell.isdecimal() and player_names.count(cell) == 1:
        return player_names.index(cell)
    if not numbered or not int(numbered[1]):
        raise InputError(f"expected a player's number, counting from 1, found {excerpt(cell)}")
    return int(numbered[1]) - 1
