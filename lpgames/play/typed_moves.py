"""Find the legal move that a person means."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from lpgames.catalog.notation import move_words, run_together
from lpgames.core.rules import Rules
from lpgames.errors import InputError
from lpgames.game import Action, Game
from lpgames.simulation.referee import Question

MOST_LISTED = 60


def read_move(game: Game, question: Question, text: str) -> Action:
    """Read a move in any case, or by a part of its name that only one legal move has.

    >>> from lpgames.catalog import Yahtzee
    >>> game = Yahtzee()
    >>> state = game.play(game.start(), "23566")
    >>> question = Question(state, game.turn(state), 0, seed=0)
    >>> read_move(game, question, "6 6 5"), read_move(game, question, "Sixes")
    ('keep 566', 'score sixes')
    """
    names = {str(action): action for action in question.actions}
    if text in names:
        return names[text]
    rules = Rules(game)
    if rules.parse_move:
        return rules.parse_move(question.state, text)
    for matches in _readings(text.lower(), list(names), rules.move_keys):
        if len(matches) == 1:
            return names[matches[0]]
        if matches:
            raise InputError(f"{text!r:.40} could be any of: {listed(matches)}.")
    raise InputError(f"{text!r:.40} is not legal. Choose from: {listed(list(names))}.")


def _readings(
    text: str, names: list[str], keys: Sequence[Callable[[str], object]]
) -> Iterator[list[str]]:
    """Give the names that `text` fits, under looser and looser readings."""
    for key in (str.split, *keys, *[run_together] * text[:1].isalpha()):
        if typed := key(text):
            yield [name for name in names if key(name.lower()) == typed]
    # A part of a number is another number, so only a word may be cut short.
    if text[-1:].isalpha():
        words = {name: move_words(name.lower()) for name in names}
        yield [name for name in names if words[name][1:] == move_words(text)]
        yield [
            name
            for name in names
            if any("".join(words[name][first:]).startswith(run_together(text)) for first in (0, 1))
        ]


def listed(actions: Sequence[Action]) -> str:
    """List moves for a prompt or a message."""
    more = len(actions) - MOST_LISTED
    shown = ", ".join(map(str, islice(actions, MOST_LISTED)))
    return f"{shown} and {more:,} more" if more > 0 else shown
