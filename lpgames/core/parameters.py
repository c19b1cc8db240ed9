"""Turn named parameters, typed as text or not, into a game, and check their ranges."""

import dataclasses
import inspect
import types
import typing
from collections.abc import Mapping
from fractions import Fraction
from numbers import Integral
from typing import Any

from lpgames.core.numbers import as_fraction, parse_number
from lpgames.errors import InputError, unknown_name

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def create(game_class: Any, parameters: Mapping[str, object]) -> Any:
    """Build a game. Text is converted to the type that its parameter is annotated with."""
    known = inspect.signature(game_class, eval_str=True).parameters
    arguments = {}
    for written, value in parameters.items():
        name = written.replace("-", "_")
        if name not in known:
            raise unknown_name("parameter", written, known)
        kind = known[name].annotation
        if kind is inspect.Parameter.empty:
            kind = type(known[name].default)
        try:
            arguments[name] = _convert(value, kind) if isinstance(value, str) else value
        except InputError as error:
            raise InputError(f"Parameter {name}: {error}.") from None
    missing = [name for name, p in known.items() if p.default is p.empty and name not in arguments]
    if missing:
        raise InputError(
            f"{game_class.__name__} needs {', '.join(missing)}. Set each with -p NAME=VALUE."
        )
    return game_class(**arguments)


def _convert(text: str, kind: Any) -> object:
    union = typing.get_origin(kind) in (types.UnionType, typing.Union)
    kinds = typing.get_args(kind) if union else (kind,)
    if str in kinds:
        return text
    if bool in kinds:
        if text.strip().lower() not in _TRUTH:
            raise InputError(f"expected true or false, found {text!r}")
        return _TRUTH[text.strip().lower()]
    if Fraction in kinds:
        return parse_number(text)
    if float in kinds:
        return float(parse_number(text))
    if int in kinds:
        if (number := parse_number(text)).denominator != 1:
            raise InputError(f"expected a whole number, found {text!r}")
        return int(number)
    if typing.get_origin(kind) is tuple:
        return tuple(_convert(part, typing.get_args(kind)[0]) for part in text.split(","))
    return text


def parameters_of(game: Any) -> dict[str, Any]:
    """List a game's parameters with their values."""
    if not dataclasses.is_dataclass(game):
        return {}
    return {f.name: getattr(game, f.name) for f in dataclasses.fields(game) if f.init and f.repr}


def require_whole(name: str, value: object, least: int, most: int) -> None:
    """Refuse anything but a whole number from `least` to `most`."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or not least <= as_fraction(value) <= most:
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}, not {value}.")


def require_choice(name: str, value: object, *choices: object) -> None:
    """Refuse anything but one of `choices`."""
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")


def exact_amount(name: str, value: object, *, may_be_zero: bool = False) -> Fraction:
    """Read a positive amount exactly."""
    if isinstance(value, bool):
        raise InputError(f"{name} must be a number, not {value}.")
    try:
        amount = as_fraction(value)
    except InputError as error:
        raise InputError(f"Parameter {name}: {error}.") from None
    if amount < 0 or (amount == 0 and not may_be_zero):
        raise InputError(
            f"{name} must be {'0 or more' if may_be_zero else 'positive'}, not {value}."
        )
    return amount
