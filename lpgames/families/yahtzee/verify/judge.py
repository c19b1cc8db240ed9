"""Judge Yahtzee strategies and values, by the catalog's rules and freshly computed card values.

A strategy is played forward through the rules, turn by turn, with exact probabilities of reaching
each state. No file can list all 405 million decisions, so play becomes optimal after the last turn
that the strategy covers.

A table stands for the strategy that is greedy by it. If it is nowhere more than ``e`` from the
optimal values, that strategy loses at most ``2 e`` a turn.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from lpgames.catalog.yahtzee import DICE, ROLLS_A_TURN, Yahtzee, YahtzeeState
from lpgames.core.arrays import Bools, Floats
from lpgames.core.numbers import Number
from lpgames.core.progress import task
from lpgames.game import Chance, Decision

_OPERATIONS_A_TURN = 1000
"""More than the longest chain of roundings in a turn: three sums of at most 252 terms."""

Chooser = Callable[[YahtzeeState, Decision], Sequence[Number] | None]
"""Gives the probabilities of a decision's actions, or None where it has none."""

_Reach = defaultdict[YahtzeeState, float]


class Followed(NamedTuple):
    """A strategy's mean points, and the probability of each decision with each action."""

    value: float
    played: Mapping[YahtzeeState, Mapping[str, float]]


def follow_strategy(
    game: Yahtzee, means: Floats, start: YahtzeeState, choose: Chooser, *, turns: int
) -> Followed:
    """Follow `choose` for this many `turns`, and take the rest of the game from `means`."""
    reached: Mapping[YahtzeeState, float] = {start: 1.0}
    played: dict[YahtzeeState, dict[str, float]] = {}
    value = 0.0
    with task("Following the strategy", total=turns) as advance:
        for _ in range(turns):
            points, reached = _play_turn(game, reached, choose, played)
            value += points
            advance(1)
    return Followed(value + sum(p * float(means[s.card]) for s, p in reached.items()), played)


def _stage(state: YahtzeeState) -> int:
    """Count the rolls and decisions that the turn has had."""
    return 2 * (state.roll - 1) + (len(state.dice) == DICE)


def _play_turn(
    game: Yahtzee,
    starts: Mapping[YahtzeeState, float],
    choose: Chooser,
    played: dict[YahtzeeState, dict[str, float]],
) -> tuple[float, Mapping[YahtzeeState, float]]:
    points = 0.0
    endings: _Reach = defaultdict(float)
    for start, share in starts.items():
        stages: list[_Reach] = [defaultdict(float) for _ in range(2 * ROLLS_A_TURN)]
        stages[_stage(start)][start] = share
        for state, reach in (entry for stage in stages for entry in stage.items()):
            turn = game.turn(state)
            if isinstance(turn, Decision):
                weights = zip(turn.actions, choose(state, turn) or (), strict=False)
                moves = played[state] = {move: reach * float(p) for move, p in weights if p}
            else:
                assert isinstance(turn, Chance)
                moves = {roll: reach * float(p) for roll, p in turn.outcomes}
            for move, flow in moves.items():
                after = game.play(state, move)
                points += flow * game.reward(state, move)[0]
                (stages[_stage(after)] if after.card == state.card else endings)[after] += flow
    return points, endings


class Judge:
    """The optimal values of all that can follow `start`, to hold claims against."""

    def __init__(self, game: Yahtzee, start: YahtzeeState) -> None:
        from lpgames.families.yahtzee.verify.values import optimal_values

        self._game, self._start = game, start
        self.means = optimal_values(game, start.card)
        self.value = lru_cache(maxsize=10_000)(self._value)

    def _value(self, state: YahtzeeState) -> float:
        game = self._game
        if state == YahtzeeState(state.card):
            return float(self.means[state.card])
        turn = game.turn(state)
        if isinstance(turn, Decision):
            return max(
                game.reward(state, a)[0] + self.value(game.play(state, a)) for a in turn.actions
            )
        assert isinstance(turn, Chance)
        return sum(float(p) * self.value(game.play(state, roll)) for roll, p in turn.outcomes)

    @cached_property
    def rounding(self) -> float:
        """A bound on the floating-point error of any value."""
        largest = float(self.means.max()) + self._game.yahtzee_bonus + 100
        return self._start.card.turns_left * _OPERATIONS_A_TURN * sys.float_info.epsilon * largest

    def table_error(self, means: Floats, cards: Bools) -> float:
        """Bound how far a table is from the optimal values on the marked cards."""
        return float(abs(means - self.means)[cards].max()) + self.rounding
