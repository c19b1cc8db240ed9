"""Find the best move in a game that is too large to solve."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

from lpgames.catalog import catalog_name
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.rolls import after_roll
from lpgames.core.rules import is_game, starting_state, state_name
from lpgames.errors import InputError, UnsupportedError, unknown_name
from lpgames.families.boards.solve import BOARDS, compiled_search
from lpgames.game import Game, State, Terminal
from lpgames.search.deepening import deepen
from lpgames.search.expectiminimax import Expectiminimax
from lpgames.search.minimax import maxn, minimax
from lpgames.search.plain import PlainAlphaBeta
from lpgames.search.result import Finding, SearchResult
from lpgames.search.sampling import Sampler, TreeSearch, monte_carlo, playout_heuristic
from lpgames.search.scores import MOST_PLIES
from lpgames.search.settings import (
    DEFAULT_PLAYOUTS,
    METHODS,
    PLAYOUT_HEURISTIC,
    SAMPLING,
    Settings,
    require_function,
)
from lpgames.search.tree import Cutoff, Heuristic, Tree, WrongMethodError

__all__ = ["METHODS", "SearchResult", "best_move"]

_PLAYOUTS_A_GUESS = 20
_SURVEY_SHARE = 0.2
_STRIDES = {"alpha-beta": 4, "expectiminimax": 1}

_Search: TypeAlias = Callable[[float], tuple[Finding, bool]]
"""Runs until a deadline, and gives its finding and whether Ctrl-C ended it."""


def best_move(
    game: Game,
    position: State | str | None = None,
    *,
    roll: str | None = None,
    depth: int | None = None,
    seconds: float | None = None,
    heuristic: str | Heuristic | None = None,
    method: str | None = None,
    cutoff: Cutoff | None = None,
    in_payoff_units: bool | None = None,
    payoff_range: tuple[Number, Number] | None = None,
    memory: int | None = None,
    replacement: str | None = None,
    ordering: bool | None = None,
    pruning: str | None = None,
    playouts: int | None = None,
    seed: int | None = None,
) -> SearchResult:
    """Search a game with nothing hidden for its best move.

    Parameters
    ----------
    position
        A state, or text that the game can read. The default is the opening.
    roll
        What the dice show, such as ``"6,5"``, where chance moves next.
    depth
        The plies to look ahead. Alone, it gives exactly plain minimax's value at that depth.
    seconds
        Deepen until this time is up, or until a proof. With no limit of any kind it is 5.
    heuristic
        A name among the game's `heuristics`, ``"monte-carlo"``, or a function of the state that
        guesses player 1's value, or every player's. The default is the game's `heuristic`.
    method
        ``alpha-beta``, ``minimax``, ``expectiminimax``, ``maxn``, ``monte-carlo`` or ``mcts``.
        The default is ``alpha-beta``, or with chance ``expectiminimax``, or else ``maxn``.
    cutoff
        A function of a state and its ply that says whether to stop there and guess.
    in_payoff_units
        Whether guesses compare directly with payoffs. Otherwise a real win outranks them all.
        The default is the heuristic's own `in_payoff_units` attribute, or False.
    payoff_range
        The least and the most that player 1 can get; by default the game's `payoff_range`.
    memory
        The most bytes for the transposition table, or for the tree of ``mcts``. The default is
        1 GiB, and 0 turns the table off.
    replacement
        What a full table drops: ``deepest`` (the default), ``always``, ``lru`` or ``stop``.
    ordering
        False makes one pass in the game's own order of moves, as in a textbook.
        Compiled rules keep their own fixed order.
    pruning
        For ``expectiminimax``: ``star1`` (the default, given a range), ``star2`` or ``none``.
    playouts
        The random games: for each move in ``monte-carlo``, in all in ``mcts`` (1,000 by default),
        and for each guess of the ``monte-carlo`` heuristic (20).
    seed
        For the playouts. The default is 0.

    Returns
    -------
    SearchResult
        After Ctrl-C, it holds the last finished pass and says so.

    Raises
    ------
    HiddenInformationError
        If a player cannot see everything, or the players move at once.

    Examples
    --------
    >>> from lpgames.catalog import TicTacToe
    >>> result = best_move(TicTacToe(), "a1 b1")
    >>> result.value, result.proven, len(result.line)
    (1, True, 5)
    >>> best_move(TicTacToe(), depth=2, heuristic="open-lines").action
    'b2'
    """
    options = {name: value for name, value in locals().items() if name in Settings.__annotations__}
    if not is_game(game):
        raise InputError(f"Expected a game with start, turn and play, found {type(game).__name__}.")
    root = starting_state(game, position)
    if roll is not None:
        root = after_roll(game, root, str(roll))
    return run_search(game, root, Settings(**options))


def run_search(game: Game, root: State, settings: Settings) -> SearchResult:
    """Search from a state. Unless a method was asked for, change it as the game requires."""
    tree = _tree(game, root, settings)
    began = time.perf_counter()
    method = _method(tree, settings, began)
    while True:
        try:
            return _run(tree, method, settings, time.perf_counter() - began)
        except WrongMethodError as error:
            if settings.method not in (None, error.suitable):
                raise
            method = error.suitable


def _tree(game: Any, root: State, settings: Settings) -> Tree:
    def by_playouts(state: State) -> list[float]:
        seed = f"{settings.seed or 0} {state_name(game, state)}"
        return playout_heuristic(tree, state, seed, settings.playouts or _PLAYOUTS_A_GUESS)

    named = {**getattr(game, "heuristics", {}), PLAYOUT_HEURISTIC: by_playouts}
    heuristic: Any = settings.heuristic
    if heuristic is None:
        heuristic = getattr(game, "heuristic", None)
    elif not callable(heuristic):
        if heuristic not in named:
            raise unknown_name("heuristic", heuristic, named)
        heuristic = named[heuristic]
    require_function("heuristic", heuristic, "a state")
    comparable = settings.in_payoff_units
    if comparable is None:
        comparable = heuristic is by_playouts or getattr(heuristic, "in_payoff_units", False)
    tree = Tree(
        game,
        root,
        heuristic=heuristic,
        cutoff=settings.cutoff,
        in_payoff_units=comparable,
        payoff_range=_checked_range(settings.payoff_range or getattr(game, "payoff_range", None)),
    )
    return tree


def _checked_range(ends: Any) -> tuple[Number, Number] | None:
    if ends is None:
        return None
    if not isinstance(ends, Sequence) or len(ends) != 2:
        raise InputError(f"The payoff range must be a pair, least and most, not {ends!r}.")
    if as_fraction(ends[0]) >= as_fraction(ends[1]):
        raise InputError(f"The payoff range must rise, but goes from {ends[0]} to {ends[1]}.")
    return ends[0], ends[1]


def _method(tree: Tree, settings: Settings, began: float) -> str:
    if catalog_name(tree.game) in BOARDS and settings.method in (None, "alpha-beta"):
        return "alpha-beta"
    constant_sum = tree.survey(began + _SURVEY_SHARE * (settings.seconds or math.inf))
    if not constant_sum and settings.method not in (None, "maxn", *SAMPLING):
        feature = f"{tree.players} players" if tree.players > 2 else "payoffs of no constant sum"
        raise WrongMethodError(feature, "maxn")
    default = "expectiminimax" if tree.has_chance else "alpha-beta"
    return settings.method or (default if constant_sum else "maxn")


def _run(tree: Tree, method: str, settings: Settings, spent: float) -> SearchResult:
    settings.require_use_by(method)
    tree.deadline = math.inf
    if isinstance(turn := tree.turn(tree.root), Terminal):
        over = Finding(turn.payoffs[0], (), 0, True, True, tuple(turn.payoffs))
        return _result(tree, over, method, 0.0, interrupted=False)
    search = (
        _sampling(tree, method, settings)
        if method in SAMPLING
        else _deepening(tree, method, settings)
    )
    began = time.perf_counter() - spent  # Loading an engine is no part of the search.
    finding, interrupted = search(began + settings.time_allowed(method))
    return _result(tree, finding, method, time.perf_counter() - began, interrupted)


def _sampling(tree: Tree, method: str, settings: Settings) -> _Search:
    sampler = Sampler(tree, settings.seed or 0, settings.depth)
    playouts = settings.playouts or (None if settings.seconds else DEFAULT_PLAYOUTS)
    sample = (
        partial(monte_carlo, sampler)
        if method == "monte-carlo"
        else TreeSearch(sampler, settings.memory_allowed)
    )
    return lambda deadline: (sample(playouts, deadline), sampler.interrupted)


def _deepening(tree: Tree, method: str, settings: Settings) -> _Search:
    one_pass = _one_pass(tree, method, settings)
    last = settings.depth or MOST_PLIES
    # Shallow passes serve a search that may be stopped, or that learns its order of moves.
    timed = settings.seconds or not (settings.depth or settings.cutoff)
    guided = settings.ordering is not False
    stride = 1 if timed else _STRIDES.get(method, last) if guided else last
    return partial(deepen, one_pass, tree, last=last, stride=stride)


def _one_pass(tree: Tree, method: str, settings: Settings) -> Callable[[int], Finding]:
    if method == "alpha-beta" or (method == "expectiminimax" and not tree.has_chance):
        return compiled_search(tree, settings) or PlainAlphaBeta(tree, settings)
    if method == "expectiminimax":
        bounded = tree.highest < math.inf
        if not bounded and settings.pruning not in (None, "none"):
            raise UnsupportedError(
                f"{settings.pruning} needs the least and the most that player 1 can get. "
                "Set --payoff-range, or give the game a `payoff_range`."
            )
        return Expectiminimax(tree, settings.pruning or ("star1" if bounded else "none"))
    return partial(minimax if method == "minimax" else maxn, tree)


def _result(
    tree: Tree, finding: Finding, method: str, seconds: float, interrupted: bool
) -> SearchResult:
    """Turn gains back into the game's own payoffs, which may be costs."""
    value = tree.sign * finding.value
    lower, upper = (finding.at_least, finding.at_most)[:: tree.sign]
    return SearchResult(
        value=value,
        line=finding.line,
        depth=finding.depth,
        nodes=tree.tally.nodes,
        leaves=tree.tally.leaves,
        proven=finding.proven,
        bounds=(value if lower else None, value if upper else None),
        seconds=seconds,
        method=method,
        values=finding.values and tuple(tree.sign * each for each in finding.values),
        standard_error=finding.standard_error,
        hits=tree.tally.hits,
        evictions=tree.tally.evictions,
        interrupted=interrupted,
        unit=getattr(tree.game, "unit", ""),
    )
