"""Find members of a game that were probably meant as optional ones, such as ``minimises``."""

from collections.abc import Iterator
from difflib import get_close_matches
from inspect import getattr_static
from numbers import Real
from types import CodeType
from typing import NamedTuple

from lpgames.core.progress import log
from lpgames.core.rules import OPTIONAL_MEMBERS
from lpgames.errors import RulesError
from lpgames.game import Game

_LIKENESS = 0.84
_SYNONYMS = {
    "minimise": "minimizes",
    "minimising": "minimizes",
    "minimizing": "minimizes",
    "gamma": "discount",
    "discount_factor": "discount",
    "discount_rate": "discount",
    "criteria": "criterion",
    "get_reward": "reward",
    "step_reward": "reward",
}


class NearMiss(NamedTuple):
    """A member that lpgames ignores. It is `decisive` if its right name would change the game."""

    name: str
    meant: str
    decisive: bool

    def __str__(self) -> str:
        return (
            f"The game has `{self.name}`, which lpgames does not read. Did you mean "
            f"`{self.meant}`? If not, give it a name that starts with an underscore."
        )


def near_misses(game: Game) -> list[NearMiss]:
    """List the members with nearly the name of an optional one that the game lacks.

    A member that the game's own code reads is there for the game's sake, and is passed over.
    """
    if type(game).__module__.startswith("lpgames."):
        return []
    lacking = [name for name in OPTIONAL_MEMBERS if not hasattr(game, name)]
    taken = {*OPTIONAL_MEMBERS, "start", "turn", "play", *_names_read(type(game))}
    found = []
    for name in dir(game):
        if name.startswith("_") or name in taken:
            continue
        plain = _SYNONYMS.get(name.lower(), name.lower())
        for meant in get_close_matches(plain, lacking, n=1, cutoff=_LIKENESS):
            found.append(NearMiss(name, meant, _changes_the_game(meant, getattr(game, name, None))))
    return found


def require_no_near_miss(game: Game) -> None:
    """Refuse a game that would be misread, and mention the near misses that cannot cause that."""
    for miss in near_misses(game):
        if miss.decisive:
            raise RulesError(str(miss))
        log.warning("%s", miss)


def _changes_the_game(meant: str, value: object) -> bool:
    match meant:
        case "reward":
            return callable(value)
        case "discount":
            return isinstance(value, Real) and 0 <= float(value) < 1
        case "criterion":
            return isinstance(value, str) and value == "average"
    return meant == "minimizes" and value is True


def _names_read(game_class: type) -> Iterator[str]:
    for name in dir(game_class):
        member = getattr_static(game_class, name)
        # A property holds its function, and the methods that a dataclass writes read every field.
        function = getattr(member, "fget", None) or getattr(member, "func", member)
        written = not name.startswith("__") or name == "__post_init__"
        if written and isinstance(code := getattr(function, "__code__", None), CodeType):
            yield from names_in(code)


def names_in(code: CodeType) -> Iterator[str]:
    """List the globals and attributes that a function's code names."""
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from names_in(inner)
