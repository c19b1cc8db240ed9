"""The value of each action at a state of a state graph."""

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.assessments import ActionValue, Advice
from lpgames.core.rolls import after_roll
from lpgames.core.rules import starting_state, state_name
from lpgames.errors import InputError, UnsupportedError
from lpgames.families.dice.tasks import pig_trio
from lpgames.families.graphs.tasks.arena import Arena
from lpgames.families.graphs.tasks.exact import optimal_play
from lpgames.families.graphs.verify.bellman import per_decision
from lpgames.game import Chance, Decision, Game, State

_DIGITS = 13


def advise(
    game: Game, *, position: State | str | None, roll: str | None, player: int | None
) -> Advice:
    """Solve from the position, and look one move ahead."""
    state = starting_state(game, position)
    if roll is not None and hasattr(game, "parse_roll"):
        roll = str(game.parse_roll(roll))
    state = after_roll(game, state, roll)
    turn, name = game.turn(state), state_name(game, state)
    if isinstance(turn, Chance):
        raise InputError(f"Chance moves again at {name!r}. Start there with --from.")
    state = after_roll(game, state, None)
    if isinstance(turn, Decision) and player not in (None, turn.player):
        raise InputError(f"Player {turn.player + 1} moves at {name!r}, so no other is advised.")
    if pig_trio.serves(game, state):
        return pig_trio.advise(game, state)
    mover = turn.player if isinstance(turn, Decision) else player or 0
    arena = Arena(game, state)
    if arena.simultaneous and not arena.single_valued:
        raise UnsupportedError("Advice on simultaneous moves needs a zero-sum game. Use `solve`.")
    proof = optimal_play(arena)
    aims, profile, bias = arena.aims, proof.answer.profile, proof.answer.bias
    values = arena.for_each_player(proof.values)[:, mover]
    if bias is None:
        process = aims.open_to([mover], profile, aims.process.rewards[:, mover])
        worth = later = process.look_ahead(values)
    else:
        process = per_decision(aims)
        worth, later = process.transitions @ values, process.look_ahead(bias)
    span = process.choices(aims.start)
    worth, later = _tidied(worth[span]), _tidied(later[span])
    shares = aims.action_shares(mover, profile)[span]
    mixed = not isinstance(turn, Decision) or shares.max() < 1
    actions = aims.actions(aims.start, mover)
    # Optimal play leads, since an action that only ties with it may go round in circles.
    ranked = tuple(
        ActionValue(
            str(actions[at]), arena.sign * worth.item(at), shares.item(at) if mixed else None
        )
        for at in np.lexsort((-later, -worth, -shares)).tolist()
    )
    notes = {
        "Each value is against the other player's optimal mix.": not isinstance(turn, Decision),
        "Each value is the long-run reward per step, which one move seldom changes.": arena.average,
        "The values are costs: less is better.": arena.sign < 0,
    }
    sure = proof.certified[process.transitions[span].indices].all()
    return Advice(
        ranked,
        mover,
        name,
        estimate=None if sure else "Only the value of optimal play is proven.",
        notes=tuple(note for note, applies in notes.items() if applies),
    )


def _tidied(values: Floats) -> Floats:
    """Round off the last digits, so that equal actions show equal values."""
    size = abs(values[np.isfinite(values)]).max(initial=0)
    return values.round(_DIGITS - int(np.ceil(np.log10(size)))) + 0.0 if size else values
