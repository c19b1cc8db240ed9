"""`solve`: the way in for every game."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lpgames.api.inputs import as_game, read_lock
from lpgames.core.claims import Strategy
from lpgames.core.options import Options
from lpgames.driver import solving
from lpgames.formats.counts import read_counts
from lpgames.game import State
from lpgames.solution import Solution


def solve(
    game: Any,
    *,
    concept: str | None = None,
    method: str | None = None,
    exact: bool | None = None,
    cross_check: bool = False,
    tolerance: float | None = None,
    position: State | str | None = None,
    solver: str | None = None,
    all_equilibria: bool = False,
    rationality: float | None = None,
    fit: Any = None,
    lock: Mapping[int, Strategy] | str | Path | None = None,
    preferences: Sequence[Sequence[Any]] | None = None,
    store: str | Path | None = None,
    scheduler: str | None = None,
    memory: int | None = None,
    confirmed: bool = False,
    seed: int | None = None,
) -> Solution:
    """Find optimal play and its value, and prove them.

    Parameters
    ----------
    game
        A game, or a payoff table as nested lists, an array or a DataFrame.
    concept
        What to find, if not a Nash equilibrium or optimal play, such as ``"correlated"``.
    method
        ``lpgames show GAME`` lists the valid ones. The default suits the game.
    exact
        True forces fractions, and False prefers floats. Small tables and trees are exact unasked.
    cross_check
        Solve by every valid method, and fail if they disagree.
    tolerance
        The widest bounds to accept, in the game's unit.
    position
        A state to start from, or its text.
    solver
        The name of a cvxpy solver to try first.
    all_equilibria
        List the equilibria of a small game: the extreme ones, for two players.
    rationality, fit
        For the concept ``"qre"``: how sharply players respond to payoffs, or else observed counts
        to estimate that from, as a file, a DataFrame or one mapping a player.
    lock
        Information sets to hold fixed: a strategy file, or strategies by player index.
    preferences
        How much each player (a row) cares about each player's payoff (a column).
    store, scheduler
        For long Can't Stop runs: the table's folder, and a Dask scheduler's address.
    memory
        A cap in bytes, for Can't Stop and for proofs in board games.
    confirmed
        Allow a run that would otherwise be refused as very long.
    seed
        For sampled cross-checks, and for the starts of Lemke's algorithm.

    Raises
    ------
    CertificationError
        If no answer passes its check.
    InputError, UnsupportedError
        For bad input, and for a request that does not apply to the game.

    Examples
    --------
    >>> solution = solve([[3, -1], [-2, 1]])
    >>> solution.exact[0], solution.certificate.nash_conv
    (Fraction(1, 7), Fraction(0, 1))
    """
    game = as_game(game)
    options = Options(
        concept=concept,
        method=method,
        exact=exact,
        cross_check=bool(cross_check),
        tolerance=tolerance,
        position=position,
        solver=solver,
        all_equilibria=bool(all_equilibria),
        rationality=rationality,
        fit=read_counts(game, fit),
        lock=read_lock(game, lock),
        preferences=preferences,
        store=None if store is None else Path(store),
        scheduler=scheduler,
        memory=memory,
        confirmed=confirmed,
        seed=seed,
    )
    return solving.solve(game, options)
