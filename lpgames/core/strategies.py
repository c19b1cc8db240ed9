"""Look up a claimed strategy's probabilities, and say what is wrong with them."""

import math
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from numbers import Real
from typing import Any

from lpgames.core.claims import ONLY_SITUATION, Strategy
from lpgames.core.numbers import Number, as_fraction
from lpgames.game import Action

ROUNDING_PER_ENTRY = Fraction(1, 200)
"""A probability printed with two decimals is off by at most this."""

LARGEST_ROUNDING = Fraction(1, 20)
"""A sum further from 1 than this is a fault, however many entries it has."""

FLOAT_NOISE = 1e-12
"""Floating-point solvers leave zeros this far off, on either side."""

_PROBLEMS_OF_A_KIND = 5
_ACTIONS_SHOWN = 12


class StrategyReader:
    """Hands out one situation's probabilities at a time, and collects the faults that it meets.

    A name may differ from the game's in letter case or in the spelling of an accent, as long as
    that leaves no doubt.

    >>> reader = StrategyReader({0: {"K": {"bet": 0.333, "check": 0.666}}})
    >>> reader.probabilities(0, "K", "K", ["check", "bet"])
    [Fraction(2, 3), Fraction(1, 3)]
    >>> reader.notes()
    ('Renormalised 1 distribution; the largest change of a sum was 0.001.',)
    """

    def __init__(self, strategies: Mapping[int, Strategy], *, exact: bool = True) -> None:
        self._strategies = strategies
        self._exact = exact
        self._used: dict[int, dict[Hashable, str]] = {player: {} for player in strategies}
        self._loose_keys: dict[int, dict[str, Any]] = {}
        self._sentences: list[str] = []
        self._counts: Counter[str] = Counter()
        self._renormalised = 0
        self._largest_change = 0.0

    def lists(self, player: int, key: Hashable, name: str) -> bool:
        """Tell whether the claim has an entry for a situation."""
        strategy = self._strategies.get(player, {})
        return key in strategy or name in strategy or ONLY_SITUATION in strategy

    def probabilities(
        self,
        player: int,
        key: Hashable,
        name: str,
        actions: Sequence[Action],
        *,
        blank: bool = False,
    ) -> list[Number] | None:
        """Give a distribution over `actions`, or None after noting why there is none.

        Ask once for each situation. `key` is the game's own object, and `name` its name in files.
        With `blank`, a list of zeros comes back as it is, for the caller to accept or report.
        """
        weights = self.weights(player, key, name, actions)
        if weights is None or (blank and not any(weights)):
            return weights
        return self._normalised(f"Player {player + 1} at {name!r}", weights)

    def weights(
        self, player: int, key: Hashable, name: str, actions: Sequence[Action]
    ) -> list[Number] | None:
        """Do the same for numbers from 0 to 1 that need not sum to 1."""
        if player not in self._strategies:
            if len(actions) == 1:
                return [1]
            if not self._counts[f"player {player}"]:
                self._report(f"player {player}", f"Player {player + 1} has no strategy.")
            return None
        strategy, used = self._strategies[player], self._used[player]
        where = f"Player {player + 1} at {name!r}"
        for listed in (key, name) if used else (key, name, ONLY_SITUATION):
            if listed in strategy:
                break
        else:
            if len(actions) == 1:
                return [1]
            if player not in self._loose_keys:
                self._loose_keys[player] = _by_loose_name(strategy)
            if (listed := self._loose_keys[player].get(_loose(name))) is None:
                self._report("missing situations", f"{where}: this information set is missing.")
                return None
        if (other := used.setdefault(listed, name)) != name:
            self._report("missing situations", f"{where} or at {other!r}: only one is listed.")
            return None
        return self._in_order(where, strategy[listed], actions)

    def report_blank(self, player: int, name: str) -> None:
        """Note a list of zeros at a situation that play can reach."""
        self._report(
            "bad sums", f"Player {player + 1} at {name!r}: the probabilities sum to 0, not 1."
        )

    def _in_order(
        self, where: str, claimed: object, actions: Sequence[Action]
    ) -> list[Number] | None:
        entries = claimed if isinstance(claimed, dict | Mapping) else {claimed: 1}
        places = {str(action): place for place, action in enumerate(actions)}
        weights: list[Number] = [0] * len(actions)
        number = as_fraction if self._exact else float
        for action, weight in entries.items():
            name = str(action)
            if name not in places:
                meant = _by_loose_name(places).get(_loose(name))
                if meant is None or _by_loose_name(entries)[_loose(name)] is None:
                    self._report("bad entries", f"{where}: {_unknown_action(name, meant, places)}.")
                    return None
                name = meant
            if _is_share(weight):
                weights[places[name]] = number(weight)
            elif fault := _fault_of_probability(weight):
                self._report("bad entries", f"{where}: the probability of {name!r} {fault}.")
                return None
            else:
                weights[places[name]] = number(max(weight, 0))
        return weights

    def _normalised(self, where: str, weights: list[Number]) -> list[Number] | None:
        total = sum(weights)
        if total == 1:
            return weights
        if (change := abs(float(total - 1))) > FLOAT_NOISE:
            if change > min(ROUNDING_PER_ENTRY * len(weights), LARGEST_ROUNDING) + FLOAT_NOISE:
                fault = f"the probabilities sum to {_short(total)}, not 1"
                self._report("bad sums", f"{where}: {fault}.")
                return None
            self._renormalised += 1
            self._largest_change = max(self._largest_change, change)
        return [weight / total for weight in weights]

    def report_unused(self, players: int) -> None:
        """Note what the claim lists and the game lacks. Call it once every situation was asked."""
        for player, strategy in self._strategies.items():
            if not 0 <= player < players:
                self._report("unknown players", f"The game has no player {player + 1}.")
            elif len(self._used[player]) < len(strategy):
                for key in strategy:
                    if key not in self._used[player]:
                        self._report(
                            "unknown situations",
                            f"Player {player + 1} has no information set {str(key)!r}.",
                        )

    def _report(self, kind: str, sentence: str) -> None:
        self._counts[kind] += 1
        if self._counts[kind] <= _PROBLEMS_OF_A_KIND:
            self._sentences.append(sentence)

    def problems(self) -> tuple[str, ...]:
        """List the faults so far: the first few of each kind, then a count."""
        more = (
            f"There are {count - _PROBLEMS_OF_A_KIND:,} more {kind}."
            for kind, count in self._counts.items()
            if count > _PROBLEMS_OF_A_KIND
        )
        return (*self._sentences, *more)

    def notes(self) -> tuple[str, ...]:
        """Say how much was renormalised."""
        if not self._renormalised:
            return ()
        plural = "" if self._renormalised == 1 else "s"
        return (
            f"Renormalised {self._renormalised:,} distribution{plural}; "
            f"the largest change of a sum was {self._largest_change:.3g}.",
        )


def _loose(name: object) -> str:
    return unicodedata.normalize("NFKD", str(name)).casefold()


def _by_loose_name(names: Iterable[Any]) -> dict[str, Any]:
    """Index names without regard to case and spelling. Those that then collide give None."""
    found: dict[str, Any] = {}
    for name in names:
        found[_loose(name)] = None if _loose(name) in found else name
    return found


def _unknown_action(name: str, meant: str | None, legal: Iterable[str]) -> str:
    if meant is not None:
        return f"the action {meant!r} is listed twice, once as {name!r}"
    shown = list(legal)
    more = ", ..." if len(shown) > _ACTIONS_SHOWN else ""
    return f"unknown action {name!r}; the legal ones are {', '.join(shown[:_ACTIONS_SHOWN])}{more}"


def _is_share(weight: object) -> bool:
    """Pass the usual probabilities quickly."""
    if type(weight) is Fraction:
        return 0 <= weight.numerator <= weight.denominator
    return type(weight) is float and 0 <= weight <= 1


def _fault_of_probability(weight: Any) -> str | None:
    if not isinstance(weight, Real) or weight != weight or abs(weight) == math.inf:
        return f"is {weight!r}, not a finite number"
    if weight < -FLOAT_NOISE:
        return f"is negative, {_short(weight)}"
    return f"is {_short(weight)}, so the sum is not 1" if weight > 1 + LARGEST_ROUNDING else None


def _short(number: Any) -> str:
    return f"{float(number):.6g}" if abs(number) < 1e300 else "beyond 1e300 in size"
