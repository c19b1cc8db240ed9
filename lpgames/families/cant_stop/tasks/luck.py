"""Simulate policies with the luck of the dice taken out, as the fitted values measure it.

A roll's luck is the value after it less the value before. Each turn is solved exactly, so the luck
has a mean of 0 however poor the fit is and however anyone plays. For the fitted policy itself, the
outcome less all luck is the fitted value of the start plus the residual at each anchor on the way.
"""

import random
from collections.abc import Sequence

import numpy as np

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import ROLL, STOP, Dice, Position
from lpgames.core.assessments import Evaluation
from lpgames.core.policies import GivenPolicy
from lpgames.core.progress import task
from lpgames.families.cant_stop.solve.fitted.policy import FittedPolicy
from lpgames.game import Decision


def simulate_without_luck(
    game: CantStop, policies: Sequence[GivenPolicy], start: Position, *, games: int, seed: int
) -> Evaluation:
    """Estimate the values for one player or two, of whom at least one follows a fitted policy."""
    guide, generator, results = FittedPolicy(game), random.Random(seed), np.empty((games, 2))
    with task("Simulating", total=games) as advance:
        for number in range(games):
            outcome, luck = _play(guide, policies, start, generator)
            results[number] = outcome - luck, outcome
            advance(1)
    value, counted = results.mean(axis=0).tolist()
    error, counted_error = (results.std(axis=0, ddof=1) / games**0.5).tolist()
    return Evaluation(
        (value, 1 - value)[: game.players],
        "simulate",
        standard_error=error,
        games=games,
        notes=(
            "The luck of the dice is taken out by the fitted values. Left in, it gives "
            f"{counted:.4g}, with a standard error of {counted_error:.2g}.",
        ),
        details={
            "standard_errors": [error] * game.players,
            "seed": seed,
            "counted": counted,
            "counted_standard_error": counted_error,
        },
    )


def _play(
    guide: FittedPolicy, policies: Sequence[GivenPolicy], state: Position, generator: random.Random
) -> tuple[float, float]:
    """Give the first player's turns or win, and how much of that was luck."""
    game, turns, luck = guide.game, 0, 0.0
    while state.markers or state.moves or (winner := game.winner(state)) is None:
        if state.phase == "roll":
            dice = Dice(sorted(generator.choices(range(1, game.sides + 1), k=4)))
            turn, after = guide.turn(state), game.play(state, dice)
            cost = min(guide.costs(after).values()) if after.moves else turn.bust
            sign = 1 if game.minimizes or state.player else -1
            luck += sign * (cost - turn.roll(state.markers))
        else:
            choice = Decision(state.player, state.moves or (STOP, ROLL))
            weights = policies[state.player].probabilities(game, state.player, state, choice)
            after = game.play(state, generator.choices(choice.actions, weights)[0])
        turns += not (after.markers or after.moves)
        state = after
    return (turns if game.minimizes else float(winner == 0)), luck
