"""A seeded match between two heuristics or policies."""

from typing import Any

from lpgames.api.inputs import as_game
from lpgames.core.family import Problem
from lpgames.game import State
from lpgames.play.match import DEFAULT_GAMES, MatchResult, play_match
from lpgames.play.players import Searcher


def match(
    game: Any,
    first: Any,
    second: Any,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    depth: int | None = None,
    seconds: float | None = None,
    opening: int | None = None,
    position: State | str | None = None,
) -> MatchResult:
    """Play two contenders against each other, with the seats swapped.

    In each round the first contender takes every seat once, with the same random numbers. The 95%
    intervals come from the rounds: Student's for payoffs, and Wilson's for the score, in which a
    draw counts half. One is called stronger when the interval of the difference leaves out 0.

    Parameters
    ----------
    first, second
        A `Searcher`; the name of a heuristic or of a search method, or ``"search"``, with an
        optional depth as in ``"material@6"``; or any policy that `lpgames.evaluate` takes.
    games
        How many to play. It is rounded up to whole rounds.
    depth, seconds
        The limits of each search that has none of its own. The default is depth 4. A limit in
        seconds makes the result depend on the machine.
    opening
        The random plies with which each round begins. The default is none, or up to 4 where
        every round would otherwise be the same.
    position
        Where every game starts.

    Examples
    --------
    >>> from lpgames.catalog import TicTacToe
    >>> result = match(TicTacToe(), "open-lines@2", "uniform", games=20)
    >>> result.losses, result.stronger
    (0, 0)
    """
    problem, limits = Problem(as_game(game), position), Searcher(depth=depth, seconds=seconds)
    return play_match(problem, (first, second), limits, games=games, seed=seed, opening=opening)
