"""Find the chance outcome that a typed roll means."""

import re

from lpgames.core.rules import state_name
from lpgames.errors import InputError, flag
from lpgames.game import Chance, Game, State, Terminal

_MOST_LISTED = 21


def after_roll(game: Game, state: State, roll: str | None) -> State:
    """Apply `roll` where chance moves next. The order of dice and their separators are free."""
    turn, name = game.turn(state), state_name(game, state)
    if isinstance(turn, Terminal):
        raise InputError(f"The game is over at {name!r}, so there is no move to advise.")
    if not isinstance(turn, Chance):
        if roll is not None:
            raise InputError(f"A player moves next at {name!r}, so no roll applies.")
        return state
    return game.play(state, _outcome(turn, name, roll))


def _outcome(turn: Chance, name: str, roll: str | None) -> object:
    outcomes = {str(outcome): outcome for outcome, _ in turn.outcomes}
    names = list(outcomes)
    names = names if len(names) <= _MOST_LISTED else [*names[:3], "...", *names[-2:]]
    listed = ("; " if "," in names[0] else ", ").join(names)
    if roll is None:
        raise InputError(
            f"Chance moves next at {name!r}. Give the {flag('roll')}, one of: {listed}."
        )
    if roll.strip() in outcomes:
        return outcomes[roll.strip()]
    dice = _numbers(roll)
    # "65" may be two dice, and "4,5" may be the total 9.
    for reading in (dice, sorted(map(int, re.findall(r"\d", roll[:99]))), [sum(dice)]):
        matches = [outcome for text, outcome in outcomes.items() if _numbers(text) == reading]
        if dice and len(matches) == 1:
            return matches[0]
    raise InputError(f"The roll {roll!r} is not possible at {name!r}. Choose from: {listed}.")


def _numbers(text: str) -> list[int]:
    return sorted(map(int, re.findall(r"\d{1,9}", text)))
