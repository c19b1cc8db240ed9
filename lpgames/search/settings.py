"""What was asked of a search."""

import inspect
import math
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

from lpgames.core.numbers import Number
from lpgames.core.parameters import require_whole
from lpgames.errors import InputError, UnsupportedError, unknown_name
from lpgames.search.expectiminimax import PRUNINGS
from lpgames.search.scores import MOST_PLIES
from lpgames.search.table import REPLACEMENTS
from lpgames.search.tree import Cutoff, Heuristic

DEFAULT_SECONDS = 5
DEFAULT_PLAYOUTS = 1000
DEFAULT_MEMORY = 2**30

METHODS = {
    "alpha-beta": ("memory", "replacement", "ordering"),
    "minimax": (),
    "expectiminimax": ("pruning", "ordering"),
    "maxn": (),
    "monte-carlo": ("playouts",),
    "mcts": ("playouts", "memory"),
}
"""Each method, with the options that not all of them take."""

SAMPLING = ("monte-carlo", "mcts")
PLAYOUT_HEURISTIC = "monte-carlo"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The keyword arguments of `lpgames.best_move`, which documents them. None is "not asked"."""

    method: str | None = None
    depth: int | None = None
    seconds: float | None = None
    heuristic: str | Heuristic | None = None
    cutoff: Cutoff | None = None
    in_payoff_units: bool | None = None
    payoff_range: tuple[Number, Number] | None = None
    memory: int | None = None
    replacement: str | None = None
    ordering: bool | None = None
    pruning: str | None = None
    playouts: int | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        for kind, name, known in (
            ("search method", self.method, METHODS),
            ("replacement policy", self.replacement, REPLACEMENTS),
            ("pruning", self.pruning, PRUNINGS),
        ):
            if name is not None and name not in known:
                raise unknown_name(kind, name, known)
        for name, least, most in (
            ("depth", 1, MOST_PLIES),
            ("memory", 0, 2**40),
            ("playouts", 2, 10**12),
        ):
            if getattr(self, name) is not None:
                require_whole(name, getattr(self, name), least, most)
        if self.seconds is not None and not (isinstance(self.seconds, Real) and self.seconds > 0):
            raise InputError(f"seconds must be a positive number, not {self.seconds!r}.")
        require_function("cutoff", self.cutoff, "a state", "its ply")
        if not isinstance(self.heuristic, str):
            require_function("heuristic", self.heuristic, "a state")

    def require_use_by(self, method: str) -> None:
        """Refuse an option that `method` would ignore."""
        used = {*METHODS[method], *(["playouts"] if self.heuristic == PLAYOUT_HEURISTIC else [])}
        for option in fields(self):
            users = [name for name, options in METHODS.items() if option.name in options]
            if users and option.name not in used and getattr(self, option.name) is not None:
                raise UnsupportedError(
                    f"The option {option.name} applies to {' and '.join(users)}, not to {method}."
                )
        if method in SAMPLING and self.heuristic and not (self.depth or self.cutoff):
            raise UnsupportedError(f"{method} plays games to their end. A heuristic needs a depth.")

    def time_allowed(self, method: str) -> float:
        """Give the seconds: those asked for, or a default where nothing else ends the search."""
        if self.seconds is not None:
            return float(self.seconds)
        return math.inf if self.depth or self.cutoff or method in SAMPLING else DEFAULT_SECONDS

    @property
    def memory_allowed(self) -> int:
        return DEFAULT_MEMORY if self.memory is None else int(self.memory)


def require_function(role: str, given: Any, *arguments: str) -> None:
    """Refuse anything but None or a function that takes these `arguments`."""
    try:
        if given is not None:
            inspect.signature(given).bind(*arguments)
    except TypeError:
        wanted = " and ".join(arguments)
        raise InputError(f"The {role} must be a function that takes just {wanted}.") from None
    except ValueError:  # Some built-in functions do not say what they take.
        pass
