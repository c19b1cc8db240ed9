"""Estimate a policy's value by playing the rules. This works for any game."""

import random
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import accumulate

import numpy as np

from lpgames.core.assessments import Evaluation
from lpgames.core.policies import GivenPolicy
from lpgames.core.progress import task
from lpgames.core.rules import Rules
from lpgames.game import Action, Chance, Decision, Game, State, Terminal
from lpgames.simulation.playout import Prompt, play_out

DEFAULT_GAMES = 10_000
LONGEST_GAME = 1_000_000

_MOST_REMEMBERED = 200_000


def _draw(uniform: Callable[[], float], moves: Sequence[Action], sums: list[float]) -> Action:
    """Draw a move, given the running sums of the probabilities."""
    return moves[bisect(sums, uniform() * sums[-1], 0, len(sums) - 1)]


def _prompter(game: Game, policies: Sequence[GivenPolicy], seed: int) -> Callable[[State], Prompt]:
    """Draw moves from the policies, and remember the chances at the states that come up."""
    uniform = random.Random(seed).random

    def lottery(moves: Sequence[Action], chances: Iterable[float]) -> Callable[[], Action]:
        return partial(_draw, uniform, moves, list(accumulate(chances)))

    @lru_cache(maxsize=_MOST_REMEMBERED)
    def prompt_at(state: State) -> Prompt:
        turn = game.turn(state)
        if isinstance(turn, Terminal):
            return turn, tuple
        if isinstance(turn, Chance):
            moves, chances = zip(*turn.outcomes, strict=True)
            return turn, lottery(moves, map(float, chances))
        if isinstance(turn, Decision):
            mix = policies[turn.player].probabilities(game, turn.player, state, turn)
            return turn, lottery(turn.actions, mix)
        draws = [
            lottery(actions, policies[player].probabilities(game, player, state, turn))
            for player, actions in enumerate(turn.actions)
        ]
        return turn, lambda: tuple([draw() for draw in draws])

    return prompt_at


def simulate(
    game: Game, policies: Sequence[GivenPolicy], start: State, *, games: int | None, seed: int
) -> Evaluation:
    """Play `games` games from `start`, and give the mean payoffs with a standard error."""
    rules, prompt_at = Rules(game), _prompter(game, policies, seed)
    count = games or (DEFAULT_GAMES // 100 if rules.average else DEFAULT_GAMES)
    payoffs = np.empty((count, len(policies)))
    with task("Simulating", total=count) as advance:
        for number in range(count):
            payoffs[number], _ = play_out(
                rules, start, prompt_at, longest=LONGEST_GAME, average=rules.average
            )
            advance(1)
    errors = payoffs.std(axis=0, ddof=1) / count**0.5
    return Evaluation(
        tuple(payoffs.mean(axis=0).tolist()),
        "simulate",
        standard_error=float(errors[0]),
        games=count,
        details={"standard_errors": errors.tolist(), "seed": seed},
    )
