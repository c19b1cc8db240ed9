"""What a given way to play Can't Stop is worth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import ROLL, STOP, Position
from lpgames.catalog.rule_of_28 import RuleOf28
from lpgames.core.assessments import Evaluation
from lpgames.core.options import Trial
from lpgames.core.policies import GivenPolicy, with_optimal_play
from lpgames.core.progress import task
from lpgames.errors import NotApplicableError, TooLargeError, UnsupportedError, flag
from lpgames.families.cant_stop.solve.fitted.policy import NOT_FITTED_TO_MORE, FittedPolicy
from lpgames.families.cant_stop.solve.play import MOST_LISTED_STATES, is_listed, state_count
from lpgames.families.cant_stop.solve.playouts import play_rule
from lpgames.families.cant_stop.tasks.luck import simulate_without_luck
from lpgames.families.cant_stop.tasks.proof import SMALL_STATES, Prover
from lpgames.families.cant_stop.verify.policies import policy_values
from lpgames.game import Decision
from lpgames.simulation.estimates import simulate

RULE_GAMES = 100_000
FITTED_GAMES = 200
MOST_STATES_LINEAR = 5_000_000

_GAMES_AT_ONCE = 20_000
_MOST_ROLLS_A_GAME = 2000
_SPARE_ROLLS = 10_000_000


def evaluate(
    game: CantStop, start: Position, policies: Sequence[GivenPolicy], trial: Trial, prove: Prover
) -> Evaluation:
    """Value the policies: exactly on a small board, and otherwise by simulation."""
    states = state_count(game, start)
    if trial.method != "simulate":
        if all(policy.solve for policy in policies):
            proof = prove(start, trial.tolerance)
            values = tuple(proof.play.value(start).tolist())
            losses = (0.0,) * game.players
            return Evaluation(values, "newton", bounds=proof.bounds(start), losses=losses)
        if is_listed(game, start):
            raise NotApplicableError("A small board is evaluated state by state.")
        limit = {"iterative": MOST_LISTED_STATES, "linear": MOST_STATES_LINEAR}
        if states <= limit.get(trial.method or "", SMALL_STATES):
            return _exactly(game, with_optimal_play(policies), start, prove)
        if trial.method:
            raise TooLargeError(
                f"The method {trial.method} is for up to {limit[trial.method]:,} states, and this "
                f"has {states:.3g}. Use {flag('method')} simulate."
            )
    rule = policies[0].function
    if type(rule) is RuleOf28 and rule.game == game and game.players == 1 and not start.moves:
        return simulate_rule(game, rule, start, games=trial.games or RULE_GAMES, seed=trial.seed)
    policies = with_optimal_play(policies)
    if not any(isinstance(policy.function, FittedPolicy) for policy in policies):
        return simulate(game, policies, start, games=trial.games, seed=trial.seed)
    games = trial.games or FITTED_GAMES
    if game.players <= 2:
        return simulate_without_luck(game, policies, start, games=games, seed=trial.seed)
    played = simulate(game, policies, start, games=games, seed=trial.seed)
    return replace(played, notes=(NOT_FITTED_TO_MORE,))


def _exactly(
    game: CantStop, policies: Sequence[GivenPolicy], start: Position, prove: Prover
) -> Evaluation:
    def choose(state: Position) -> list[float]:
        turn = Decision(state.player, state.moves or (STOP, ROLL))
        return policies[state.player].probabilities(game, state.player, state, turn)

    evaluation = Evaluation(tuple(policy_values(game, start, choose).tolist()), "linear")
    if game.players > 1:
        return evaluation
    best = prove(start, None).values[0]
    return replace(evaluation, losses=(max(float(evaluation.values[0] - best), 0.0),))


def simulate_rule(
    game: CantStop, rule: RuleOf28, start: Position, *, games: int, seed: int
) -> Evaluation:
    """Play the rule of 28 alone, in compiled code. No move may be pending at `start`."""
    spent = 0
    if start.phase == "stop or roll":
        spent = rule(start) == STOP
        start = game.play(start, STOP if spent else ROLL)
    moments = np.zeros(2)
    seeds = np.random.SeedSequence(abs(seed)).generate_state(games // _GAMES_AT_ONCE + 1).tolist()
    with task("Simulating", total=games) as advance:
        for done, batch_seed in zip(range(0, games, _GAMES_AT_ONCE), seeds, strict=False):
            count = min(games - done, _GAMES_AT_ONCE)
            rolls = count * _MOST_ROLLS_A_GAME + _SPARE_ROLLS
            top = game.remaining(start)
            turns = play_rule(
                rule, top, start.markers, games=count, seed=batch_seed, most_rolls=rolls
            )
            if len(turns) < count:
                raise UnsupportedError(
                    f"The policy seems never to end: {rolls:,} rolls finished {len(turns):,} games."
                )
            moments += turns.sum(), (turns.astype(float) ** 2).sum()
            advance(count)
    mean, square = (moments / games).tolist()
    error = (max(square - mean**2, 0) / (games - 1)) ** 0.5
    return Evaluation(
        (spent + mean,), "simulate", standard_error=error, games=games, details={"seed": seed}
    )
