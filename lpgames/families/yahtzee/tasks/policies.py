"""Evaluate Yahtzee policies: in full where their decisions can be listed, else by simulation.

A decision's regret is the best action's value less the chosen one's. The regrets of a game add up,
on average, to the policy's loss against optimal play, so they also show where it arises.
"""

import random
import statistics
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from lpgames.catalog.yahtzee import DICE, YahtzeeState
from lpgames.core.assessments import Evaluation, Mistake
from lpgames.core.options import Trial
from lpgames.core.policies import GivenPolicy
from lpgames.core.progress import task
from lpgames.errors import CertificationError, InputError, flag
from lpgames.families.yahtzee.solve.play import TIE, OptimalPlay, cards_ahead
from lpgames.families.yahtzee.tasks.claims import (
    TOLERANCE,
    coverage,
    read_keys,
    require_walkable,
    turns_covered,
)
from lpgames.families.yahtzee.verify.judge import Chooser, follow_strategy
from lpgames.game import Decision

DEFAULT_GAMES = 2000

_CARDS_WALKED_UNASKED = 300
_MISTAKES_SHOWN = 10
_MOST_REGRETS_KEPT = 1_000_000

Regrets = dict[tuple[YahtzeeState, str], float]


def evaluate_policy(
    policy: GivenPolicy, start: YahtzeeState, trial: Trial, optimal: OptimalPlay, error: float
) -> Evaluation:
    """Evaluate from `start`. The table of `optimal` play is within `error` of the truth."""
    if policy.solve:
        policy = replace(policy, strategy=optimal)
    policy, turns = _with_turns(policy, start, optimal)
    choose = partial(policy.probabilities, optimal.game, 0)
    cards = cards_ahead(start.card)
    feasible = policy.strategy is not None or cards.sum() <= _CARDS_WALKED_UNASKED
    method = trial.method or ("linear" if feasible else "simulate")
    remarks = coverage(start, turns)
    if method == "simulate":
        turns = 0 if policy.strategy is optimal else turns
        sampled = _simulate(optimal, choose, start, turns, trial)
        remarks["details"] |= sampled.details
        return replace(sampled, **remarks)
    if policy.strategy is None:
        hint = f"Use {flag('method')} simulate, or start later with {flag('position')}."
        require_walkable(int(cards.sum()), hint)
    elif isinstance(policy.strategy, OptimalPlay):
        # After its first turn, greedy play is bounded by the error of its table.
        turns, error = 1, error + float(abs(policy.strategy.means - optimal.means)[cards].max())
    margin = 2 * start.card.turns_left * (error + 2 * TIE)
    if not 2 * margin <= (TOLERANCE if trial.tolerance is None else trial.tolerance):
        raise CertificationError(f"The value is only proven to within {margin:.2g} points.")
    value, played = follow_strategy(optimal.game, optimal.means, start, choose, turns=turns)
    regrets = _regrets(optimal, played)
    return Evaluation(
        (value,),
        method,
        bounds=(value - margin, value + margin),
        losses=(sum(regrets.values(), 0.0),),
        mistakes=_mistakes(optimal, regrets),
        **remarks,
    )


def _with_turns(
    policy: GivenPolicy, start: YahtzeeState, optimal: OptimalPlay
) -> tuple[GivenPolicy, int]:
    """Key a listed policy by state, and count the turns that the policy covers."""
    if isinstance(policy.strategy, OptimalPlay) and policy.strategy.game != optimal.game:
        raise InputError(f"The policy was solved for other rules: {policy.strategy.game}.")
    if policy.strategy is None or isinstance(policy.strategy, OptimalPlay):
        return policy, start.card.turns_left
    keys, faults = read_keys(optimal.game, policy.strategy)
    if faults:
        raise InputError(faults[0])
    by_state = {state: policy.strategy[key] for state, key in keys.items()}
    return replace(policy, strategy=by_state), turns_covered(start, keys)


def _regrets(optimal: OptimalPlay, played: Mapping[YahtzeeState, Mapping[str, float]]) -> Regrets:
    regrets = {}
    for state, flows in played.items():
        values = optimal.action_values(state)
        best = max(values.values())
        for action, flow in flows.items():
            if values[action] < best - TIE:
                regrets[state, action] = flow * (best - values[action])
    return regrets


def _mistakes(optimal: OptimalPlay, regrets: Regrets) -> tuple[Mistake, ...]:
    losses: dict[YahtzeeState, float] = defaultdict(float)
    costliest = {}
    for (state, action), regret in sorted(regrets.items(), key=lambda entry: entry[1]):
        losses[state] += regret
        costliest[state] = action
    worst = sorted(losses, key=losses.__getitem__, reverse=True)[:_MISTAKES_SHOWN]
    name = optimal.game.state_name
    return tuple(Mistake(0, name(s), costliest[s], optimal.best(s), losses[s]) for s in worst)


def _play_game(
    optimal: OptimalPlay, choose: Chooser, state: YahtzeeState, turns: int, dice: random.Random
) -> tuple[int, dict[YahtzeeState, str]]:
    """Give one game's points, and the actions that the policy took in its `turns`."""
    game, points, actions = optimal.game, 0, {}
    handover = state.card.turns_left - turns
    while state.card.turns_left:
        rolled = dice.choices(range(1, 7), k=DICE - len(state.dice))
        state = state._replace(dice=tuple(sorted([*state.dice, *rolled])))
        turn = game.turn(state)
        assert isinstance(turn, Decision)
        if state.card.turns_left > handover:
            weights = [float(weight) for weight in choose(state, turn) or ()]
            action = actions[state] = dice.choices(turn.actions, weights)[0]
        else:
            action = optimal.best(state)
        points += game.reward(state, action)[0]
        state = game.play(state, action)
    return points, actions


def _simulate(
    optimal: OptimalPlay, choose: Chooser, start: YahtzeeState, turns: int, trial: Trial
) -> Evaluation:
    games, dice = trial.games or DEFAULT_GAMES, random.Random(trial.seed)
    scores, losses = [], []
    regrets: Regrets = {}
    with task("Simulating", total=games) as advance:
        for _ in range(games):
            points, actions = _play_game(optimal, choose, start, turns, dice)
            found = _regrets(optimal, {state: {action: 1} for state, action in actions.items()})
            scores.append(points)
            losses.append(sum(found.values()))
            for move, regret in found.items():
                # A move that first turns up this late is too rare to be among the costliest.
                if move in regrets or len(regrets) < _MOST_REGRETS_KEPT:
                    regrets[move] = regrets.get(move, 0) + regret / games
            advance(1)
    return Evaluation(
        (statistics.fmean(scores),),
        "simulate",
        standard_error=statistics.stdev(scores) / games**0.5,
        games=games,
        losses=(statistics.fmean(losses),),
        mistakes=_mistakes(optimal, regrets),
        details={"loss_standard_error": statistics.stdev(losses) / games**0.5, "seed": trial.seed},
    )
