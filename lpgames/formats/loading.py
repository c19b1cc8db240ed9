"""Open a game by its name or its file."""

import weakref
from collections.abc import Mapping
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, cast

from lpgames.catalog import GAMES, catalog_name, game_class
from lpgames.core.output import digest
from lpgames.core.parameters import create
from lpgames.core.rules import is_game
from lpgames.errors import InputError, flag, unknown_name
from lpgames.formats.user_code import is_code_reference, load_object
from lpgames.game import Game

_SHEETS = (".csv", ".tsv", ".txt", ".xlsx", ".npy")
_SUFFIXES = (*_SHEETS, ".efg", ".nfg", ".toml")


class Source(NamedTuple):
    """What `load` was given. `reading` has its keywords that say how to read a file."""

    name: str
    parameters: Mapping[str, object]
    reading: Mapping[str, object]
    path: Path | None = None
    sha256: str | None = None


def source_of(game: Game) -> Source | None:
    """Say where a game came from, if `load` took it from a file or from OpenSpiel."""
    return _sources.get(id(game))


def _from_source(game: Game, source: Source) -> Game:
    _sources[id(game)] = source
    weakref.finalize(game, _sources.pop, id(game), None)
    return game


_sources: dict[int, Source] = {}


def load(source: object, /, *, labels: bool | None = None, **parameters: Any) -> Game:
    """Open a game.

    Parameters
    ----------
    source
        A catalog name; a ``.csv``, ``.xlsx``, ``.npy``, ``.efg``, ``.nfg`` or ``.toml`` file; a
        table, TexasSolver's commands or PioSOLVER's tree in a ``.txt`` file; ``my.py:ClassName``;
        ``openspiel:GAME_STRING``; or a DataFrame or arrays, to give them parameters. Only
        ``my.py:ClassName`` runs code.
    labels
        For a payoff table. True takes the first row and column as labels. False takes every
        number as a payoff. By default, text and an empty corner cell mark the labels.
    **parameters
        The game's parameters, as values or as text. They override those in a ``.toml`` file.

    Examples
    --------
    >>> load("one-card-poker", cards="13").cards
    13
    """
    if not isinstance(source, str | PathLike):
        from lpgames.formats.sheet_games import game_in

        return game_in(source, labels, parameters)
    name = str(source)
    suffix = Path(name).suffix.lower()
    if labels is not None and suffix not in _SHEETS:
        raise InputError(
            f"{flag('labels')} and {flag('no_labels')} apply only to a payoff table in a sheet."
        )
    if name.startswith("openspiel:"):
        from lpgames.formats.openspiel import load_openspiel

        opened = load_openspiel(name.removeprefix("openspiel:"), parameters)
        return _from_source(opened, Source(name, parameters, {}))
    if is_code_reference(name):
        return _user_game(name, parameters)
    if suffix in _SUFFIXES:
        path = Path(name)
        read = _file_game(path, labels, parameters)
        # A catalog game is known by its parameters, and a pipe cannot be read again.
        if catalog_name(read) or not path.is_file():
            return read
        reading = {"labels": labels}
        return _from_source(read, Source(name, parameters, reading, path.resolve(), digest(path)))
    if name not in GAMES and (suffix or Path(name).exists()):
        raise InputError(
            f"Cannot open {name} as a game: expected a file that ends in {', '.join(_SUFFIXES)}."
        )
    game: Game = create(game_class(name), parameters)
    return game


def _user_game(reference: str, parameters: Mapping[str, object]) -> Game:
    found = load_object(reference)
    if not is_game(found):
        raise InputError(f"{reference} is not a game: it needs the methods start, turn and play.")
    if isinstance(found, type):
        return cast(Game, create(found, parameters))
    _refuse_parameters(parameters)
    return cast(Game, found)


def _file_game(path: Path, labels: bool | None, parameters: Mapping[str, object]) -> Game:
    if not path.exists():
        raise _absent(path)
    suffix = path.suffix.lower()
    overrides = {name.replace("-", "_"): value for name, value in parameters.items()}
    if suffix == ".txt":
        from lpgames.formats.poker_trees import read_poker_tree

        if spot := read_poker_tree(path, overrides):
            return spot
    if suffix == ".toml":
        from lpgames.formats.toml_games import read_toml

        return read_toml(path, overrides)
    if suffix in _SHEETS:
        from lpgames.formats.sheet_games import game_in

        return game_in(path, labels, parameters)
    _refuse_parameters(parameters)
    if suffix == ".efg":
        from lpgames.formats.efg import read_efg

        return read_efg(path)
    from lpgames.formats.nfg import read_nfg

    return read_nfg(path)


def _refuse_parameters(parameters: Mapping[str, object]) -> None:
    if parameters:
        raise unknown_name("parameter", next(iter(parameters)), [])


def _absent(path: Path) -> InputError:
    neighbours = [file.name for file in path.parent.glob("*") if file.suffix.lower() in _SUFFIXES]
    nearest = get_close_matches(path.name, neighbours, n=1, cutoff=0.8)
    hint = f" Did you mean {path.with_name(nearest[0])}?" if nearest else ""
    return InputError(f"Cannot read {path}: there is no such file.{hint}")
