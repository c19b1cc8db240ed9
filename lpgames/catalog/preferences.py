"""Collusion and spite: each player cares about a mix of the players' payoffs."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from lpgames.core.numbers import Number, as_fraction
from lpgames.core.rules import Rules, player_count
from lpgames.errors import InputError
from lpgames.game import Action, Game, State, Terminal, Turn


def preference_matrix(rows: Any, players: int) -> tuple[tuple[Fraction, ...], ...]:
    """Read how much each player (a row) cares about each player's payoff (a column)."""
    try:
        matrix = tuple(tuple(map(as_fraction, row)) for row in rows)
    except TypeError:
        matrix = ()
    if [len(row) for row in matrix] != [players] * players:
        raise InputError(f"The preferences need {players} rows of {players} numbers, one a player.")
    if any(abs(weight) > 10**9 for row in matrix for weight in row):
        raise InputError("A preference is beyond 1e9 in size, which is the limit.")
    return matrix


@dataclass(frozen=True)
class WithPreferences:
    """A game whose payoffs are multiplied by a preference matrix. All else is that of `game`.

    >>> from lpgames.catalog.table import as_table
    >>> team = WithPreferences(as_table([[(3, 1)]]), [[1, 1], [0, 1]])
    >>> team.turn(team.play(team.start(), ("1", "1")))
    Terminal(payoffs=[Fraction(4, 1), Fraction(1, 1)])
    """

    game: Game
    preferences: Sequence[Sequence[Any]]

    def __post_init__(self) -> None:
        matrix = preference_matrix(self.preferences, player_count(self.game))
        object.__setattr__(self, "preferences", matrix)

    def __getattr__(self, name: str) -> Any:
        # A heuristic guesses at the original payoffs, so it does not carry over.
        if name.startswith(("_", "heuristic")) or name == "game":
            raise AttributeError(name)
        return getattr(self.game, name)

    def _mixed(self, payoffs: Sequence[Number]) -> list[Number]:
        exact = list(map(as_fraction, payoffs))
        return [sum(w * p for w, p in zip(row, exact, strict=True)) for row in self.preferences]

    def start(self) -> State:
        return self.game.start()

    def turn(self, state: State) -> Turn:
        turn = self.game.turn(state)
        return Terminal(self._mixed(turn.payoffs)) if isinstance(turn, Terminal) else turn

    def play(self, state: State, action: Action) -> State:
        return self.game.play(state, action)

    def reward(self, state: State, action: Action) -> Sequence[Number]:
        paid = Rules(self.game).reward
        return self._mixed(paid(state, action)) if paid else [0] * len(self.preferences)
