"""What was asked of `solve`, of `check` and of `evaluate`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from pathlib import Path
from typing import Any

from lpgames.core.claims import Strategy
from lpgames.core.parameters import require_whole
from lpgames.errors import InputError, unknown_name
from lpgames.game import State

NASH = "nash"
"""The concept that is sought unless another is named. For one player it is optimal play."""
SUBGAME_PERFECT = "subgame-perfect"
EVALUATION_METHODS = ("linear", "iterative", "simulate")
MOST_GAMES = 10**8

_READ_BY_ALL = frozenset(
    {"method", "concept", "tolerance", "confirmed", "seed", "player", "partial"}
)


@dataclass(frozen=True, kw_only=True)
class _Request:
    """What `solve` and `check` both take."""

    concept: str | None = None
    tolerance: float | None = None
    position: State | str | None = None
    lock: Mapping[int, Strategy] | None = None
    preferences: Sequence[Sequence[Any]] | None = None
    rationality: float | None = None

    def __post_init__(self) -> None:
        require_tolerance(self.tolerance)
        if (given := self.rationality) is not None and not (
            isinstance(given, Real) and 0 <= given <= 1e100
        ):
            raise InputError(f"The rationality must be a number from 0 to 1e100, not {given!r}.")

    @property
    def demands(self) -> frozenset[str]:
        """The settings that were given, less those that every method reads."""
        given = ((option.name, getattr(self, option.name)) for option in fields(self))
        names = (name for name, value in given if value is not None and value is not False)
        return frozenset(names) - _READ_BY_ALL


@dataclass(frozen=True, kw_only=True)
class Options(_Request):
    """The keyword arguments of `lpgames.solve`, which documents them. Defaults mean "not asked"."""

    method: str | None = None
    exact: bool | None = None
    cross_check: bool = False
    solver: str | None = None
    all_equilibria: bool = False
    fit: Mapping[int, Strategy] | None = None
    store: Path | None = None
    scheduler: str | None = None
    memory: int | None = None
    confirmed: bool = False
    seed: int | None = None


@dataclass(frozen=True, kw_only=True)
class Standard(_Request):
    """How to judge a claim: the keyword arguments of `lpgames.check`, which documents them."""

    player: int | None = None
    partial: bool = False


@dataclass(frozen=True, kw_only=True)
class Trial:
    """How to evaluate: the keyword arguments of `evaluate`, which documents them."""

    method: str | None = None
    games: int | None = None
    seed: int = 0
    position: State | str | None = None
    tolerance: float | None = None

    def __post_init__(self) -> None:
        require_tolerance(self.tolerance)
        if self.method not in (None, *EVALUATION_METHODS):
            raise unknown_name("method", self.method, EVALUATION_METHODS)
        if self.games is not None:
            require_whole("games", self.games, 2, MOST_GAMES)
            if self.method != "simulate":
                raise InputError("A number of games applies only to the method simulate.")


def require_tolerance(tolerance: float | None) -> None:
    """Refuse a tolerance that would let everything pass, or nothing."""
    if tolerance is not None and not 0 <= tolerance < math.inf:
        raise InputError(f"The tolerance must be a finite number, 0 or more, not {tolerance}.")
