"""Which pairing to take in Can't Stop, and whether to stop."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import MARKERS, ROLL, STOP, Move, Position
from lpgames.catalog.rule_of_28 import RuleOf28
from lpgames.core.assessments import ActionValue, Advice
from lpgames.core.policies import GivenPolicy
from lpgames.core.rolls import after_roll
from lpgames.errors import InputError, flag
from lpgames.families.cant_stop.solve.fitted.policy import (
    NOT_FITTED_TO_MORE,
    FittedPolicy,
    is_fitted,
)
from lpgames.families.cant_stop.solve.play import state_count
from lpgames.simulation.estimates import simulate

if TYPE_CHECKING:
    from lpgames.families.cant_stop.tasks.proof import Prover

MOST_STATES_ALONE = 2_000_000_000
MOST_STATES_WITH_RIVALS = 20_000_000
GAMES_ALONE = 20_000
GAMES_WITH_RIVALS = 400
MOST_SECONDS_IF_FITTED, MOST_SECONDS_OTHERWISE = 10, 120
FITTED_ERRORS = {
    1: (0.014, "Its errors were measured to add up to about {} turns over a game."),
    2: (0.013, "Its errors were measured at about {} over a game, and more on odd boards."),
}
"""By the number of players: the standard deviation of a game's summed residuals.

Each is a standard error in reports/cant-stop-policies.csv, times the root of its games.
"""

FITTED_NOISE_ALONE, FITTED_NOISE_WITH_RIVALS = 0.005, 0.002
"""The error of one action's lead over another, of which most cancels between the two.

In self-play, 19 leads in 20 move by less if the network is read without its mirror image.
"""


def why_slow(game: CantStop, state: Position) -> str | None:
    """Say why solving from `state` would take too long for advice, if it would."""
    states = state_count(game, state)
    limit = MOST_STATES_ALONE if game.players == 1 else MOST_STATES_WITH_RIVALS
    if states > limit:
        return f"About {states:.2g} states lie ahead, past the limit of {limit:,} for solving."
    from lpgames.families.cant_stop.solve.rivals import race_seconds
    from lpgames.families.cant_stop.solve.solitaire import duration

    patience = MOST_SECONDS_IF_FITTED if is_fitted(game) else MOST_SECONDS_OTHERWISE
    if game.players > 1 and (seconds := race_seconds(game, state)) > patience:
        return f"Solving would take about {duration(seconds)}, past the limit of {patience} s."
    return None


def advise(
    game: CantStop, start: Position, roll: str | None, player: int | None, prove: "Prover"
) -> Advice:
    """Solve the anchors below the position, or estimate if there are too many."""
    if player not in (None, start.player):
        raise InputError(f"It is player {start.player + 1}'s turn, so no other is advised.")
    if roll is None and start.phase == "roll":
        raise InputError(f"Give the four dice, as in {flag('roll')} 1,2,2,1.")
    if roll is not None and start.phase == "stop or roll":
        start = game.play(start, ROLL)
    state = after_roll(game, start, roll)
    if state.phase == "roll":
        raise InputError(f"The roll {roll!r} has no move: it is a bust, and the turn is over.")
    if reason := why_slow(game, state):
        return (_by_the_fit if is_fitted(game) else _by_the_rule)(game, state, reason)
    proof = prove(state, None)
    values, best = proof.play.action_values(state), proof.play.best(state)
    then = {str(move): proof.play.best(game.play(state, move)) for move in state.moves}
    low, high = proof.bounds(state)
    return Advice(
        _ranked(game, values, best),
        state.player,
        game.state_name(state),
        notes=_notes(game, str(best), [then[str(best)]] if then else []),
        details={"then": then, "error": high - low},
    )


def _ranked(
    game: CantStop, values: dict[Move | str, float], best: Move | str | None = None
) -> tuple[ActionValue, ...]:
    sign = 1 if game.minimizes else -1
    order = sorted(values, key=lambda action: (action != best, sign * values[action]))
    return tuple(ActionValue(str(action), values[action]) for action in order)


def _notes(game: CantStop, best: str, next_steps: Sequence[Move | str]) -> tuple[str, ...]:
    """Give the unit, and what to do after the best move: one step, or two that are too close."""
    notes = ["Each value is the turns to finish, this one included."] * game.minimizes
    if next_steps:
        doubt = ": too close to call" * (len(next_steps) > 1)
        notes.append(f"After {best}, {' or '.join(map(str, next_steps))}{doubt}.")
    return tuple(notes)


def _estimate(
    game: CantStop,
    state: Position,
    values: dict[Move | str, float],
    following: dict[Move | str, dict[Move | str, float]],
    noise: float,
) -> Advice:
    """Rank estimated values. `following` has those of stopping and rolling after each move."""

    def judged(at: Position, values: dict[Move | str, float]) -> Advice:
        stopped = [game.bank(game.play(at, move)) for move in at.moves] or [game.bank(at)]
        certain = any(game.winner(end) is not None for end in stopped)
        ranked, name = _ranked(game, values), game.state_name(at)
        return Advice(ranked, at.player, name, noise=0.0 if certain else noise)

    advice = judged(state, values)
    after = {str(move): judged(game.play(state, move), own) for move, own in following.items()}
    return replace(
        advice,
        notes=_notes(game, advice.best, after[advice.best].contenders if after else []),
        details={"then": {move: own.best for move, own in after.items()}},
    )


def _by_the_fit(game: CantStop, state: Position, reason: str) -> Advice:
    """Solve this turn exactly, against the fitted value of wherever it stops."""
    policy = FittedPolicy(game, compiled=False)
    following: dict[Move | str, dict[Move | str, float]] = {
        move: policy.action_values(game.play(state, move)) for move in state.moves
    }
    noise = FITTED_NOISE_ALONE if game.players == 1 else FITTED_NOISE_WITH_RIVALS
    advice = _estimate(game, state, policy.action_values(state), following, noise)
    error, measured = FITTED_ERRORS.get(game.players, (None, NOT_FITTED_TO_MORE))
    rivals = ["Each value is the chance of winning that duel."] * (game.players > 2)
    return replace(
        advice,
        estimate=(
            f"{reason} Each value is an estimate: this turn is solved exactly, and later ones go "
            f"by a fitted value. {measured.format(error)}"
        ),
        notes=(*rivals, *advice.notes),
        details={**advice.details, "policy": "fitted", "standard_error": error},
    )


def _by_the_rule(game: CantStop, state: Position, reason: str) -> Advice:
    """Try each action, and go on by the rule of 28. Alone, try both ways to follow a move."""
    from lpgames.families.cant_stop.tasks.evaluation import simulate_rule

    rule, errors = _rule_that_banks(game), []
    games = GAMES_ALONE if game.players == 1 else GAMES_WITH_RIVALS

    def worth(before: Position, action: Move | str) -> float:
        after = game.play(before, action)
        if game.players == 1:
            played = simulate_rule(game, rule, after, games=games, seed=0)
            errors.append(played.standard_error or 0.0)
            return played.values[0] + (action == STOP)
        policies = [GivenPolicy("rule-of-28", function=rule)] * game.players
        played = simulate(game, policies, after, games=games, seed=0)
        errors.append(played.details["standard_errors"][state.player])
        return played.values[state.player]

    values: dict[Move | str, float] = {}
    following: dict[Move | str, dict[Move | str, float]] = {}
    for action in state.moves or (STOP, ROLL):
        if state.moves and game.players == 1:
            moved = game.play(state, action)
            following[action] = {step: worth(moved, step) for step in (STOP, ROLL)}
            values[action] = min(following[action].values())
        else:
            values[action] = worth(state, action)
    # Two standard errors of a difference. Games that all end alike still leave 3 in `games` open.
    noise = max(2 * 2**0.5 * max(errors), 3 / games)
    advice = _estimate(game, state, values, following, noise)
    return replace(
        advice,
        estimate=(
            f"{reason} Each value is an estimate: the mean of {games:,} games "
            f"that go on by the rule of 28, with a standard error of up to {max(errors):.2g}."
        ),
        notes=("The stronger fitted policy does not know this board.", *advice.notes),
        details={**advice.details, "policy": "rule-of-28", "standard_error": max(errors)},
    )


def _rule_that_banks(game: CantStop) -> RuleOf28:
    """The usual rule may never bank if a win takes more columns than there are markers."""
    return (
        RuleOf28(game)
        if game.columns_to_win <= MARKERS
        else RuleOf28(game, threshold=0, markers_out=1)
    )
