"""``.toml`` files: a catalog game's name and its parameters."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

from lpgames.catalog import game_class
from lpgames.core.parameters import create
from lpgames.errors import InputError
from lpgames.formats.text import read_text
from lpgames.game import Game

MAX_BYTES = 2**20


def read_toml(path: str | Path, overrides: Mapping[str, object]) -> Game:
    """Build the game that a file describes. It can name only a catalog game, so no code runs."""
    text = read_text(path, limit=MAX_BYTES)
    try:
        settings = tomllib.loads(text, parse_float=lambda number: number.replace("_", ""))
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply.") from None
    name = settings.pop("game", None)
    if not isinstance(name, str):
        raise InputError(f'{path}: expected a line such as game = "NAME" at the top.')
    try:
        written = {key.replace("-", "_"): _as_typed(key, value) for key, value in settings.items()}
        game: Game = create(game_class(name), {**written, **overrides})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return game


def _as_typed(name: str, value: object) -> str:
    """Spell a value as it would be typed after ``-p``, so that both are read in one way."""
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, list | dict) for item in items):
        raise InputError(f"Expected {name} to be a number, a text or a list of them.")
    if any(isinstance(item, int) and item.bit_length() > 10_000 for item in items):
        raise InputError(f"{name} has too many digits.")
    return ",".join(str(item).lower() if isinstance(item, bool) else str(item) for item in items)
