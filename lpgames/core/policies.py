"""One player's policy, in whichever way it was given."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from inspect import signature
from typing import Any

from lpgames.core.claims import ONLY_SITUATION, Strategy
from lpgames.core.rules import situation, situation_name
from lpgames.core.strategies import StrategyReader
from lpgames.errors import InputError, LpgamesError
from lpgames.game import Action, Decision, Game, Simultaneous, State


@dataclass(frozen=True)
class GivenPolicy:
    """How one player plays.

    Attributes
    ----------
    name
        ``uniform`` and ``optimal`` stand alone. Any other policy has one of the other two.
    strategy
        Probabilities, or an action, by situation or its name.
    function
        From a state to an action, or to a probability for each action. Where moves are
        simultaneous, it also gets the player's index if it takes two arguments.
    solve
        For ``optimal``: finds the strategy. A family with its own way need not call it.
    """

    name: str
    strategy: Strategy | None = None
    function: Callable[..., Any] | None = None
    solve: Callable[[], Strategy] | None = None

    def covers(self, game: Game, state: State, turn: Decision | Simultaneous) -> bool:
        """Tell whether the policy says anything about this turn."""
        return self.strategy is None or self._key(game, state, turn) is not None

    def probabilities(
        self, game: Game, player: int, state: State, turn: Decision | Simultaneous
    ) -> list[float]:
        """Give a probability for each legal action. Raise `InputError` if the policy has none."""
        actions = turn.actions if isinstance(turn, Decision) else turn.actions[player]
        if self.strategy is None and self.function is None:
            return [1 / len(actions)] * len(actions)
        if len(actions) == 1 and (self.function or not self.covers(game, state, turn)):
            return [1.0]
        answer = self._answer(game, player, state, turn)
        if type(answer).__hash__ is not None and answer in actions:
            return [float(action == answer) for action in actions]
        if weights := one_action(answer, actions):
            return weights
        if not isinstance(answer, Mapping | Hashable):
            answer = str(answer)
        name = situation_name(game, state, turn)
        reader = StrategyReader({player: {name: answer}}, exact=False)
        mix = reader.probabilities(player, name, name, actions)
        if mix is None:
            raise InputError(f"The policy {self.name!r} is illegal. {reader.problems()[0]}")
        return [float(weight) for weight in mix]

    def _key(
        self, game: Game, state: State, turn: Decision | Simultaneous
    ) -> tuple[Hashable] | None:
        assert self.strategy is not None
        if (key := situation(state, turn)) in self.strategy:
            return (key,)
        names = (situation_name(game, state, turn), ONLY_SITUATION)
        return next(((name,) for name in names if name in self.strategy), None)

    def _answer(
        self, game: Game, player: int, state: State, turn: Decision | Simultaneous
    ) -> Action:
        if self.function is None:
            if self.strategy is None or (key := self._key(game, state, turn)) is None:
                raise InputError(
                    f"The policy {self.name!r} is missing {situation_name(game, state, turn)!r}, "
                    f"where play can reach and player {player + 1} must move."
                )
            return self.strategy[key[0]]
        two = isinstance(turn, Simultaneous) and len(signature(self.function).parameters) > 1
        try:
            return self.function(state, player) if two else self.function(state)
        except LpgamesError:
            raise
        except Exception as error:
            raise InputError(
                f"The policy {self.name!r} failed at {situation_name(game, state, turn)!r}: "
                f"{type(error).__name__}: {error}"
            ) from error


def one_action(answer: Any, actions: Sequence[Action]) -> list[float] | None:
    """Read the usual answer, a single legal action, quickly. Give None for any other."""
    if type(answer) is dict and len(answer) == 1:
        ((answer, weight),) = answer.items()
        if type(weight) not in (int, float, Fraction) or weight != 1:
            return None
    names, name = list(map(str, actions)), str(answer)
    if names.count(name) != 1:
        return None
    weights = [0.0] * len(names)
    weights[names.index(name)] = 1.0
    return weights


def with_optimal_play(policies: Sequence[GivenPolicy]) -> tuple[GivenPolicy, ...]:
    """Solve the game if any policy is ``optimal``, and put the solution in its place."""
    return tuple(
        replace(policy, strategy=policy.solve(), solve=None) if policy.solve else policy
        for policy in policies
    )
