"""Find the legal move that a person means."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise

from lpgames.catalog import catalog_name
from lpgames.errors import InputError
from lpgames.game import Action, Game
from lpgames.play.sight import DICE_GAMES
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
    if hasattr(game, "parse_move"):
        return game.parse_move(question.state, text)
    for fits in _readings(text.lower(), dice=catalog_name(game) in DICE_GAMES):
        matches = [name for name in names if fits(name.lower())]
        if len(matches) == 1:
            return names[matches[0]]
        if matches:
            raise InputError(f"{text!r:.40} could be any of: {listed(matches)}.")
    raise InputError(f"{text!r:.40} is not legal. Choose from: {listed(list(names))}.")


def _readings(text: str, *, dice: bool) -> Iterator[Callable[[str], bool]]:
    """Give the ways in which `text` may fit a name, the strictest first."""
    yield lambda name: name.split() == text.split()
    if not (words := _words(text)):
        return
    if dice:
        yield lambda name: sorted(_words(name)) == sorted(words)
        if kept := re.fullmatch(r"(?:k|keep)?([\d\s,]+)", text):
            faces = sorted(re.findall(r"\d", kept[1]))
            yield lambda name: name.startswith("keep ") and sorted(name[len("keep ") :]) == faces
        if "/" in text:
            yield lambda name: _steps(name) == _steps(text)
            yield lambda name: _net_change(name) == _net_change(text)
    if dice or text[0].isalpha():
        yield lambda name: "".join(_words(name)) == "".join(words)
    # A part of a number is another number, so only a word may be cut short.
    if text[-1].isalpha():
        yield lambda name: _words(name)[1:] == words
        yield lambda name: any(
            "".join(_words(name)[first:]).startswith("".join(words)) for first in (0, 1)
        )


def _steps(move: str) -> list[tuple[str, str]]:
    """List a backgammon move's steps. A hit need not be marked, and 8/6/5 is two steps."""
    paths = (word.split("/") for word in _words(move.replace("*", "")))
    return sorted(step for path in paths for step in pairwise(path))


def _net_change(move: str) -> Counter[str]:
    """Give the change in checkers on each point, which is all that 24/17 says of 24/19 19/17."""
    change = Counter(end for _, end in _steps(move))
    change.subtract(start for start, _ in _steps(move))
    return change


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,+_-]+", text)


def listed(actions: Sequence[Action]) -> str:
    """List moves for a prompt or a message."""
    more = len(actions) - MOST_LISTED
    shown = ", ".join(map(str, islice(actions, MOST_LISTED)))
    return f"{shown} and {more:,} more" if more > 0 else shown
