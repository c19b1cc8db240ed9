"""`sweep`: solve a game for each value of its parameters."""

import dataclasses
import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lpgames.api.solve import solve
from lpgames.core import progress
from lpgames.core.claims import Strategy
from lpgames.core.numbers import round_outward
from lpgames.core.options import require_tolerance
from lpgames.core.parameters import create, require_whole
from lpgames.core.rules import is_game
from lpgames.core.sharing import share
from lpgames.errors import InputError, LpgamesError, TooLargeError
from lpgames.formats.loading import load
from lpgames.formats.user_code import describe_user_error

if TYPE_CHECKING:
    import pandas as pd

MOST_POINTS = 100_000


def sweep(
    game: Any,
    /,
    *,
    concept: str | None = None,
    method: str | None = None,
    exact: bool | None = None,
    tolerance: float | None = None,
    position: str | None = None,
    lock: Mapping[int, Strategy] | str | Path | None = None,
    preferences: Sequence[Sequence[Any]] | None = None,
    workers: int | None = None,
    **parameters: Any,
) -> "pd.DataFrame":
    """Solve a game at every combination of some parameters' values.

    Parameters
    ----------
    game
        A game's class; a function that makes a game or a table; a name or a file, as for `load`;
        or a game whose other parameters are to stay.
    concept, method, exact, tolerance, position, lock, preferences
        As for `solve`.
    workers
        The most processes to use. By default there is one a core, up to eight.
    **parameters
        A range, list, tuple or array is swept, and a number or a text is fixed. A fixed text may
        hold a swept name in braces: ``stacks="17,{s},6", s=range(5, 25)``.

    Returns
    -------
    DataFrame
        A row a point: the swept parameters, ``value_1``, ..., ``exact_1``, ..., the bounds
        ``lower`` and ``upper`` on the first value, and the ``error`` of a point that failed.

    Examples
    --------
    >>> from lpgames.catalog import OneCardPoker
    >>> sweep(OneCardPoker, cards=range(3, 5))["exact_1"].tolist()
    [Fraction(-1, 18), Fraction(-1, 24)]
    """
    swept = {
        name: list(islice(values, MOST_POINTS + 1))
        for name, values in parameters.items()
        if isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    }
    fixed = {name: value for name, value in parameters.items() if name not in swept}
    options: dict[str, object] = {"concept": concept, "method": method, "tolerance": tolerance}
    options |= {"exact": exact, "position": position, "lock": lock, "preferences": preferences}
    run = Sweep(game, swept, fixed, options)
    run.solve(workers)
    return run.frame()


@dataclasses.dataclass(frozen=True)
class _Outcome:
    values: Sequence[float] = ()
    exact: Sequence[Fraction] = ()
    bounds: tuple[float, float] = (math.nan, math.nan)
    error: str = ""
    bad_input: bool = False


@dataclasses.dataclass(frozen=True)
class _Recipe:
    """All that a process needs to solve a point."""

    game: Any
    fixed: Mapping[str, Any]
    options: Mapping[str, Any]

    def __call__(self, point: Mapping[str, Any]) -> _Outcome:
        try:
            solution = solve(self._game_at(point), **self.options)
        except LpgamesError as error:
            return _Outcome(error=str(error), bad_input=isinstance(error, InputError))
        except Exception as error:  # The user's own rules may fail at some values.
            return _Outcome(error=describe_user_error(error) or f"{type(error).__name__}: {error}")
        if solution.interrupted:
            raise KeyboardInterrupt
        outcome = _Outcome([value + 0.0 for value in solution.values], solution.exact or ())
        bounds = solution.certificate.bounds
        return dataclasses.replace(outcome, bounds=round_outward(*bounds)) if bounds else outcome

    def _game_at(self, point: Mapping[str, Any]) -> Any:
        game, fixed, direct = self.game, dict(self.fixed), dict(point)
        for (key, text), (name, value) in product(self.fixed.items(), point.items()):
            if isinstance(text, str) and (mark := f"{{{name}}}") in text:
                fixed[key] = fixed[key].replace(mark, str(value))
                direct.pop(name, None)
        if isinstance(game, str | Path):
            return load(game, **fixed, **direct)
        if is_game(game) and not isinstance(game, type):
            if not dataclasses.is_dataclass(game):
                raise InputError("This game does not list its parameters. Sweep its class.")
            own = {f.name: getattr(game, f.name) for f in dataclasses.fields(game) if f.init}
            game, fixed = type(game), own | fixed
        return create(game, fixed | direct)


class Sweep:
    """The points of a sweep, and their outcomes so far."""

    def __init__(
        self,
        game: Any,
        swept: Mapping[str, Sequence[Any]],
        fixed: Mapping[str, Any],
        options: Mapping[str, Any],
    ) -> None:
        if not (callable(game) or is_game(game) or isinstance(game, str | Path)):
            raise InputError("Expected a game's class, name or file, or a function that makes one.")
        if not swept or not all(map(len, swept.values())):
            raise InputError("Give a parameter some values to sweep over.")
        if math.prod(map(len, swept.values())) > MOST_POINTS:
            raise TooLargeError(f"The sweep has over {MOST_POINTS:,} points, which is the limit.")
        plain = [name.replace("-", "_") for name in (*swept, *fixed)]
        for name in (name for name in plain if plain.count(name) > 1):
            raise InputError(f"The parameter {name!r} is set twice.")
        require_tolerance(options["tolerance"])
        self._recipe = _Recipe(game, fixed, options)
        self._points = [dict(zip(swept, point, strict=True)) for point in product(*swept.values())]
        self._outcomes = [_Outcome(error="Interrupted.")] * len(self._points)

    def solve(self, workers: int | None) -> None:
        """Solve every point. Raise an error that is no fault of any one point."""
        if workers is not None:
            require_whole("workers", workers, 1, 1024)
        said: set[str] = set()

        def is_news(record: logging.LogRecord) -> bool:
            known = record.msg in said
            said.add(record.msg)
            return not known

        with progress.task("Sweeping", total=len(self._points)) as advance:

            def finished(place: int, outcome: _Outcome) -> None:
                self._outcomes[place] = outcome
                advance(1)

            progress.log.addFilter(is_news)
            try:
                share(self._recipe, self._points, finished, workers)
            finally:
                progress.log.removeFilter(is_news)
        first, *others = self._outcomes
        if first.bad_input and others and all(other.error == first.error for other in others):
            raise InputError(first.error)

    def frame(self) -> "pd.DataFrame":
        """Give a row for each point."""
        import pandas as pd

        outcomes = self._outcomes
        players = range(max(1, *(len(outcome.values) for outcome in outcomes)))
        values = pd.DataFrame([dict(enumerate(o.values, 1)) for o in outcomes], dtype=float)
        columns: dict[str, Any] = {f"value_{p + 1}": values.get(p + 1, math.nan) for p in players}
        for player in players:
            exact = [o.exact[player] if player < len(o.exact) else None for o in outcomes]
            columns[f"exact_{player + 1}"] = pd.Series(exact, dtype=object)
        columns["lower"], columns["upper"] = zip(*(o.bounds for o in outcomes), strict=True)
        columns["error"] = [outcome.error or None for outcome in outcomes]
        return pd.concat([pd.DataFrame(self._points), pd.DataFrame(columns)], axis=1)
