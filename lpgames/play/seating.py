"""Set up a game between a person and the computer."""

from dataclasses import dataclass
from typing import Any

from lpgames.core.family import Problem
from lpgames.errors import InputError, UnsupportedError, flag
from lpgames.game import Game, State
from lpgames.play.experts import USUAL_LIMITS, Experts
from lpgames.play.players import Searcher, as_contender, make_player
from lpgames.play.view import PlayerView
from lpgames.simulation.referee import Player, require_a_move


@dataclass(frozen=True)
class Sitting:
    """All that a game with a person needs, but the person.

    Attributes
    ----------
    opponent
        Plays all the other seats.
    adviser
        Gives the hints. Like the opponent, it goes only by what the mover knows.
    """

    start: State
    view: PlayerView
    opponent: Player
    adviser: Player

    def players(self, person: Player) -> list[Player]:
        """Fill the seats, for `lpgames.simulation.referee.play_game`."""
        seats = range(self.view.rules.players)
        return [person if seat == self.view.seat else self.opponent for seat in seats]


def sit_down(
    game: Game,
    *,
    seat: int = 0,
    opponent: Any = None,
    depth: int | None = None,
    seconds: float | None = None,
    position: State | str | None = None,
) -> Sitting:
    """Choose the opponent and the adviser for a person in `seat`.

    The adviser, and the opponent unless one is named, plays by the solution where the game can
    be solved without a long wait, and otherwise by a built-in policy or a search of one second.
    A `depth` or `seconds` asks for a search, and the opponent ``"optimal"`` for the solution.

    Examples
    --------
    >>> from lpgames.simulation.referee import play_game
    >>> from lpgames.catalog import OneCardPoker
    >>> game = OneCardPoker()
    >>> sitting = sit_down(game, seat=1)
    >>> sum(play_game(game, sitting.players(sitting.adviser), sitting.start, seed=0).payoffs)
    0.0
    """
    problem = Problem(game, position)
    count = problem.rules.players
    if seat not in range(count):
        raise InputError(f"There is no seat {seat + 1}: the game has {count} player(s).")
    if opponent is not None and count == 1:
        raise InputError("This game has one player, so there is no opponent to choose.")
    require_a_move(game, problem.start)
    limits, contender = Searcher(depth=depth, seconds=seconds), as_contender(game, opponent)
    experts = Experts(problem)
    if not experts.searchable and (limits.limited or isinstance(contender, Searcher)):
        raise UnsupportedError(
            f"A search would look at what this game hides, so {flag('depth')}, {flag('seconds')} "
            "and a searching opponent do not apply."
        )
    rival = adviser = experts.best(limits)
    if isinstance(contender, Searcher):
        contender = contender.within(limits, USUAL_LIMITS)
    if contender is not None:
        rival = make_player(game, contender, position)
    if isinstance(contender, str) and contender == "optimal" and not limits.limited:
        adviser = rival
    return Sitting(problem.start, PlayerView(problem.rules, seat, experts.hidden), rival, adviser)
