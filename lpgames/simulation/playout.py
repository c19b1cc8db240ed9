"""The one loop that plays a game out and adds up its payoffs, whoever draws the moves."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from lpgames.core.numbers import Number
from lpgames.core.rules import Rules
from lpgames.errors import RulesError, UnsupportedError
from lpgames.game import Action, Chance, Decision, Simultaneous, State, Terminal, Turn

AVERAGED_DECISIONS = 1000
"""An average reward is taken over this many decisions, after as many to forget the start."""

_NEGLIGIBLE_WEIGHT = 1e-12

Prompt: TypeAlias = tuple[Turn, Callable[[], Action]]
"""A state's turn, and the function that draws a move there."""


class Step(NamedTuple):
    """A move that was made at `state`, and each player's rewards so far, that move included."""

    state: State
    turn: Decision | Chance | Simultaneous
    move: Action
    rewards: tuple[float, ...]


def play_out(
    rules: Rules,
    state: State,
    prompt_at: Callable[[State], Prompt],
    *,
    longest: int,
    average: bool = False,
    watch: Callable[[Step], None] | None = None,
) -> tuple[tuple[float, ...], State]:
    """Play to the end, or until a discount leaves nothing to play for. Give the totals and state.

    With `average` the totals are rewards per decision. A game of over `longest` moves is refused.
    """
    play, reward, discount = rules.game.play, rules.reward, float(rules.discount)
    totals, weight, decisions = (0.0,) * rules.players, float(not average), 0
    for _ in range(longest):
        turn, draw = prompt_at(state)
        if isinstance(turn, Terminal):
            return (0.0,) * len(totals) if average else _paid(totals, turn.payoffs, weight), state
        if not isinstance(turn, Chance):
            weight *= discount if decisions else 1
            decisions += 1
            if average and decisions > AVERAGED_DECISIONS:
                weight = 1 / AVERAGED_DECISIONS
            if decisions > 2 * AVERAGED_DECISIONS if average else weight < _NEGLIGIBLE_WEIGHT:
                return totals, state
        move = draw()
        if reward and any(paid := reward(state, move)):
            totals = _paid(totals, paid, weight)
        if watch:
            watch(Step(state, turn, move, totals))
        state = play(state, move)
    cause = "The discount is too near 1" if discount < 1 else "Play seems never to end"
    raise UnsupportedError(
        f"{cause}: a game did not end within {longest:,} moves, and was left at "
        f"{str(rules.state_name(state))!r}."
    )


def _paid(totals: tuple[float, ...], payoffs: Sequence[Number], weight: float) -> tuple[float, ...]:
    if len(payoffs) != len(totals):
        raise RulesError(f"The rules gave {len(payoffs)} payoffs for {len(totals)} players.")
    return tuple([sofar + weight * float(new) for sofar, new in zip(totals, payoffs, strict=True)])
