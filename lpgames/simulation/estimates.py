"""Estimate a policy's value by playing the rules. This works for any game."""

import random
from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from lpgames.core.assessments import Evaluation
from lpgames.core.policies import GivenPolicy
from lpgames.core.progress import task
from lpgames.core.rules import state_name
from lpgames.errors import UnsupportedError
from lpgames.game import Chance, Decision, Game, State, Terminal

DEFAULT_GAMES = 10_000
LONGEST_GAME = 1_000_000
AVERAGED_DECISIONS = 1000
"""An average reward is taken over this many decisions, after as many to forget the start."""

_NEGLIGIBLE_WEIGHT = 1e-12
_MOST_REMEMBERED = 200_000


class _Lottery(NamedTuple):
    moves: Sequence[Any]
    cumulative: list[float]


class _Table:
    """Plays games, and remembers the chances at the states that it has seen."""

    def __init__(self, game: Game, policies: Sequence[GivenPolicy], seed: int) -> None:
        self._game = game
        self._policies = policies
        self._random = random.Random(seed)
        self._known: dict[Hashable, tuple[Any, list[_Lottery]]] = {}

    def play(self, state: State) -> list[float]:
        game, totals = self._game, [0.0] * len(self._policies)
        reward, discount = getattr(game, "reward", None), float(getattr(game, "discount", 1))
        average = getattr(game, "criterion", "total") == "average"
        weight, decisions = float(not average), 0
        for _ in range(LONGEST_GAME):
            turn, lotteries = self._known.get(state) or self._look(state)
            if isinstance(turn, Terminal):
                return [0.0] * len(totals) if average else _add(totals, turn.payoffs, weight)
            if not isinstance(turn, Chance):
                weight *= discount if decisions else 1
                decisions += 1
                if average and decisions > AVERAGED_DECISIONS:
                    weight = 1 / AVERAGED_DECISIONS
                if decisions > 2 * AVERAGED_DECISIONS if average else weight < _NEGLIGIBLE_WEIGHT:
                    return totals
            picks = [self._random.choices(moves, cum_weights=c)[0] for moves, c in lotteries]
            move = picks[0] if isinstance(turn, Chance | Decision) else tuple(picks)
            if reward and any(paid := reward(state, move)):
                totals = _add(totals, paid, weight)
            state = game.play(state, move)
        cause = "The discount is too near 1" if discount < 1 else "The policy seems never to end"
        raise UnsupportedError(
            f"{cause}: a simulated game ran for {LONGEST_GAME:,} moves and was "
            f"still at {state_name(game, state)!r}."
        )

    def _look(self, state: State) -> tuple[Any, list[_Lottery]]:
        turn = self._game.turn(state)
        lotteries = []
        if isinstance(turn, Chance):
            chances = accumulate(float(chance) for _, chance in turn.outcomes)
            lotteries.append(_Lottery([outcome for outcome, _ in turn.outcomes], list(chances)))
        elif not isinstance(turn, Terminal):
            single = {turn.player: turn.actions} if isinstance(turn, Decision) else None
            for player, actions in (single or dict(enumerate(turn.actions))).items():
                weights = self._policies[player].probabilities(self._game, player, state, turn)
                lotteries.append(_Lottery(actions, list(accumulate(weights))))
        if len(self._known) < _MOST_REMEMBERED:
            self._known[state] = turn, lotteries
        return turn, lotteries


def _add(totals: list[float], payoffs: Sequence[Any], weight: float) -> list[float]:
    return [total + weight * float(payoff) for total, payoff in zip(totals, payoffs, strict=True)]


def simulate(
    game: Game, policies: Sequence[GivenPolicy], start: State, *, games: int | None, seed: int
) -> Evaluation:
    """Play `games` games from `start`, and give the mean payoffs with a standard error."""
    average = getattr(game, "criterion", "total") == "average"
    count = games or (DEFAULT_GAMES // 100 if average else DEFAULT_GAMES)
    table = _Table(game, policies, seed)
    payoffs = np.empty((count, len(policies)))
    with task("Simulating", total=count) as advance:
        for number in range(count):
            payoffs[number] = table.play(start)
            advance(1)
    errors = payoffs.std(axis=0, ddof=1) / count**0.5
    return Evaluation(
        tuple(payoffs.mean(axis=0).tolist()),
        "simulate",
        standard_error=float(errors[0]),
        games=count,
        details={"standard_errors": errors.tolist(), "seed": seed},
    )
