"""The value of each legal action at a position."""

from collections.abc import Iterable

from lpgames.api.inputs import as_game, require_player
from lpgames.core.assessments import Advice
from lpgames.core.family import Problem
from lpgames.driver import assessing
from lpgames.game import Game, State


def advise(
    game: Game,
    *,
    position: State | str | None = None,
    roll: str | int | Iterable[int] | None = None,
    player: int | None = None,
) -> Advice:
    """Rank the legal actions at a position, by their value under best play.

    Parameters
    ----------
    position
        A state, or its text. The default is the opening.
    roll
        What chance gave, at a position where it moves next: ``9``, ``"6,5"`` or ``(6, 5)``.
    player
        Whom to advise where moves are simultaneous. The default is the first.

    Examples
    --------
    >>> from lpgames.catalog import ShutTheBox
    >>> advise(ShutTheBox(players=1), position="146789", roll=9).best
    '9'
    """
    game = as_game(game)
    require_player(game, player)
    if isinstance(roll, Iterable) and not isinstance(roll, str):
        roll = ",".join(map(str, roll))
    return assessing.advise(Problem(game, position), None if roll is None else str(roll), player)
