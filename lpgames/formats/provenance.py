"""Record which game and which settings a run was for, and open that game again."""

import inspect
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from lpgames.catalog import catalog_name, game_class
from lpgames.core.claims import Strategy
from lpgames.core.numbers import as_fraction, fraction_text, parse_number
from lpgames.core.options import Options, Standard
from lpgames.core.output import digest
from lpgames.core.parameters import create, parameters_of
from lpgames.core.rules import state_name
from lpgames.errors import InputError
from lpgames.formats.loading import load, source_of
from lpgames.formats.user_code import is_code_reference
from lpgames.game import Game


def describe_game(game: Game, folder: Path) -> dict[str, Any]:
    """Give a game as data for JSON. Its file is named as seen from `folder`."""
    if source := source_of(game):
        how = {"parameters": parameter_texts(source.parameters), "reading": source.reading}
        if source.path is None:
            return {"openspiel": source.name.removeprefix("openspiel:"), **how}
        seen = Path(os.path.relpath(source.path, folder.resolve())).as_posix()
        return {"file": seen, "sha256": source.sha256, **how}
    if name := catalog_name(game):
        return {"name": name, "parameters": parameter_texts(parameters_of(game))}
    described = {"class": type(game).__name__, "parameters": parameter_texts(parameters_of(game))}
    code = Path(inspect.getfile(game.turn.__code__)) if inspect.ismethod(game.turn) else Path()
    return described | ({"sha256": digest(code)} if code.is_file() else {})


def reopen_game(described: Mapping[str, Any], folder: Path) -> Game:
    """Open the game that `describe_game` gave. No code of the user's is run."""
    parameters = described.get("parameters", {})
    if "name" in described:
        game: Game = create(game_class(described["name"]), parameters)
        return game
    if "openspiel" in described:
        return load(f"openspiel:{described['openspiel']}", **parameters)
    if "file" not in described or is_code_reference(str(folder / described["file"])):
        raise _unnamed(folder, "was solved for a game of Python code or objects")
    path = Path(os.path.normpath(folder.resolve() / described["file"]))
    if not path.is_file():
        raise _unnamed(folder, f"was solved for {path}, which is no longer there")
    if digest(path) != described["sha256"]:
        raise _unnamed(folder, f"was solved for {path}, which has changed since")
    return load(path, **described["reading"], **parameters)


def _unnamed(folder: Path, reason: str) -> InputError:
    return InputError(f"{folder} {reason}. Name the game: lpgames verify GAME {folder}")


def describe_settings(game: Game, options: Options) -> dict[str, Any]:
    """Give the options that were set, as data for JSON. Places on this machine are left out."""
    given = {option.name: getattr(options, option.name) for option in fields(options)}
    settings: dict[str, Any] = {
        name: value
        for name, value in given.items()
        if isinstance(value, str | int | float) and value is not False and name != "scheduler"
    }
    if options.position is not None and not isinstance(options.position, str):
        settings["position"] = state_name(game, options.position)
    if options.preferences is not None:
        settings["preferences"] = [list(map(fraction_text, row)) for row in options.preferences]
    if options.lock:
        settings["lock"] = {str(who + 1): _lock_texts(own) for who, own in options.lock.items()}
    return settings


def posed_standard(settings: Mapping[str, Any]) -> Standard:
    """Read back the settings that change what the answer is."""
    lock = {
        int(who) - 1: {
            situation: {action: parse_number(share) for action, share in mix.items()}
            for situation, mix in strategy.items()
        }
        for who, strategy in settings.get("lock", {}).items()
    }
    preferences = [list(map(parse_number, row)) for row in settings.get("preferences", ())]
    return Standard(
        position=settings.get("position"), lock=lock or None, preferences=preferences or None
    )


def _lock_texts(strategy: Strategy) -> dict[str, dict[str, str]]:
    return {
        str(key): {
            str(action): fraction_text(as_fraction(share))
            for action, share in (mix if isinstance(mix, Mapping) else {mix: 1}).items()
        }
        for key, mix in strategy.items()
    }


def parameter_texts(parameters: Mapping[str, object]) -> dict[str, str]:
    """Spell parameters as they are typed after ``-p``."""
    return {name: _text(value) for name, value in parameters.items() if value is not None}


def _text(value: object) -> str:
    if isinstance(value, Mapping):  # Weights by name, as in a range of hands.
        return ",".join(f"{name}:{weight}" for name, weight in value.items())
    if isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0:
        # Without a space, the items 50 and 500 would read as one number with a comma in it.
        return re.sub(r"(?<=\d),(?=\d{3}(?!\d))", ", ", ",".join(map(_text, value)))
    return str(value)
