"""The value of each action at a state of a state graph."""

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.assessments import ActionValue, Advice
from lpgames.core.family import Problem
from lpgames.core.rolls import after_roll
from lpgames.core.rules import state_name
from lpgames.errors import InputError, UnsupportedError, flag
from lpgames.families.graphs.tasks.bounds import ProveOptimal
from lpgames.families.graphs.tasks.forms import GraphForms
from lpgames.families.graphs.verify.bellman import per_decision
from lpgames.game import Chance, Decision, State

_DIGITS = 13


def advised_state(problem: Problem, roll: str | None, player: int | None) -> State:
    """Find the state at which a player is to be advised, after any roll."""
    game, parse_roll = problem.game, problem.rules.parse_roll
    if roll is not None and parse_roll:
        roll = str(parse_roll(roll))
    state = after_roll(game, problem.start, roll)
    turn, name = game.turn(state), state_name(game, state)
    if isinstance(turn, Chance):
        raise InputError(f"Chance moves again at {name!r}. Start there with {flag('position')}.")
    if isinstance(turn, Decision) and player not in (None, turn.player):
        raise InputError(f"Player {turn.player + 1} moves at {name!r}, so no other is advised.")
    return after_roll(game, state, None)


def rank_actions(forms: GraphForms, player: int | None, solve: ProveOptimal) -> Advice:
    """Solve from the start, and look one move ahead."""
    turn = forms.game.turn(forms.start)
    mover = turn.player if isinstance(turn, Decision) else player or 0
    if forms.simultaneous and not forms.single_valued:
        raise UnsupportedError("Advice on simultaneous moves needs a zero-sum game. Use `solve`.")
    proof = solve(None)
    utilities, profile, bias = forms.utilities, proof.answer.profile, proof.answer.bias
    values = forms.for_each_player(proof.values)[:, mover]
    if bias is None:
        process = utilities.facing(mover, profile)
        worth = later = process.look_ahead(values)
    else:
        process = per_decision(utilities)
        worth, later = process.transitions @ values, process.look_ahead(bias)
    span = process.choices(utilities.start)
    worth, later = _tidied(worth[span]), _tidied(later[span])
    shares = utilities.action_shares(mover, profile)[span]
    mixed = not isinstance(turn, Decision) or shares.max() < 1
    actions = utilities.actions(utilities.start, mover)
    # Optimal play leads, since an action that only ties with it may go round in circles.
    ranked = tuple(
        ActionValue(
            str(actions[at]), forms.sign * worth.item(at), shares.item(at) if mixed else None
        )
        for at in np.lexsort((-later, -worth, -shares)).tolist()
    )
    notes = {
        "Each value is against the other player's optimal mix.": not isinstance(turn, Decision),
        "Each value is the long-run reward per step, which one move seldom changes.": forms.average,
        "The values are costs: less is better.": forms.sign < 0,
    }
    sure = proof.certified[process.transitions[span].indices].all()
    return Advice(
        ranked,
        mover,
        state_name(forms.game, forms.start),
        estimate=None if sure else "Only the value of optimal play is proven.",
        notes=tuple(note for note, applies in notes.items() if applies),
    )


def _tidied(values: Floats) -> Floats:
    """Round off the last digits, so that equal actions show equal values."""
    return np.array([float(f"{value:.{_DIGITS}g}") + 0.0 for value in values])
