"""`check`: judge an answer, ours or anyone's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lpgames.api.inputs import as_game, read_lock, require_player
from lpgames.core.claims import Strategy
from lpgames.core.family import Problem
from lpgames.core.options import NASH, Standard
from lpgames.core.progress import log
from lpgames.core.results import Verdict
from lpgames.driver.families import Families
from lpgames.driver.judging import judge
from lpgames.driver.methods import concept_of
from lpgames.formats.claims import as_claim, paths_in
from lpgames.formats.saved import saved_method
from lpgames.game import Game, State
from lpgames.solution import Solution


def check(
    game: Any,
    answer: Any,
    *,
    tolerance: float | None = None,
    player: int | None = None,
    position: State | str | None = None,
    concept: str | None = None,
    lock: Mapping[int, Strategy] | str | Path | None = None,
    preferences: Sequence[Sequence[Any]] | None = None,
) -> Verdict:
    """Judge strategies or values against the game's rules. This is the check that `solve` runs.

    Parameters
    ----------
    game
        A game, or a payoff table as nested lists, an array or a DataFrame.
    answer
        A policy, a file, a DataFrame, Nashpy's pair of arrays or an OpenSpiel tabular policy.
    tolerance
        The largest `nash_conv`, or error in a value, that passes, in the game's unit.
    player
        Judge only the strategy of the player with this index, and report what it guarantees.
    concept
        What the answer claims to be, where that is not a Nash equilibrium: the name of the
        method that would find it, such as ``"correlated"``. A solution, and the files that it
        saved, say so themselves.
    position, lock, preferences
        As for `solve`.

    Examples
    --------
    >>> verdict = check([[3, -1], [-2, 1]], ([0.5, 0.5], [0.5, 0.5]))
    >>> verdict.ok, verdict.nash_conv
    (False, Fraction(1, 1))
    """
    game = as_game(game)
    require_player(game, player)
    standard = Standard(
        tolerance=tolerance,
        player=player,
        position=position,
        concept=concept or claimed_concept(game, answer, player),
        lock=read_lock(game, lock),
        preferences=preferences,
    )
    return judge(game, as_claim(game, answer, player=player), standard)


def claimed_concept(game: Game, answer: Any, player: int | None) -> str | None:
    """Say what a solution, or the files that it saved, claims to be if not a Nash equilibrium."""
    method = answer.method if isinstance(answer, Solution) else saved_method(paths_in(answer))
    if method is None or player is not None:  # One player's guarantee is the same for them all.
        return None
    if (concept := concept_of(Families(Problem(game)), method)) == NASH:
        return None
    log.info("Judging by the concept that was solved for, %s.", concept)
    return concept
