"""Run a search: choose its method, deepen or sample until a limit, and give the result."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from lpgames.core.numbers import Number, as_fraction
from lpgames.core.rules import Rules
from lpgames.errors import InputError, TooLargeError, UnsupportedError, flag, unknown_name
from lpgames.game import Decision, Game, State, Terminal, Turn
from lpgames.search.deepening import deepen
from lpgames.search.expectiminimax import Expectiminimax
from lpgames.search.minimax import maxn, minimax
from lpgames.search.plain import PlainAlphaBeta
from lpgames.search.result import Finding, SearchResult
from lpgames.search.sampling import Sampler, TreeSearch, monte_carlo, playout_heuristic
from lpgames.search.scores import MOST_PLIES
from lpgames.search.settings import (
    DEFAULT_PLAYOUTS,
    PLAYOUT_HEURISTIC,
    SAMPLING,
    Settings,
    require_function,
)
from lpgames.search.tree import Tree, WrongMethodError

Pass: TypeAlias = Callable[[int], Finding]
"""Searches once, to a depth."""

Compiled: TypeAlias = Callable[[Tree, Settings], Pass | None]
"""Gives alpha-beta on compiled rules, if the settings allow it.

Only a zero-sum game for two, with no chance and nothing hidden, may have one.
"""

_Search: TypeAlias = Callable[[float], tuple[Finding, bool]]
"""Runs until a deadline, and gives its finding and whether Ctrl-C ended it."""

_PLAYOUTS_A_GUESS = 20
_PROBE_SHARE = 0.2
_PRUNING = ("alpha-beta", "expectiminimax")
_ASSUMED_SUM = (
    "This is proven if the payoffs have a constant sum, which the game is too large to check. "
    "Declare it in the class: traits = lpgames.Traits(constant_sum=True)"
)
_STRIDES = {"alpha-beta": 4, "expectiminimax": 1}


def run_search(
    game: Game, root: State, settings: Settings, compiled: Compiled | None
) -> SearchResult:
    """Search from a state. Unless a method was asked for, change it as the game requires."""
    tree = _tree(Rules(game), root, settings)
    began = time.perf_counter()
    known = compiled and settings.method in (None, "alpha-beta")
    method = "alpha-beta" if known else _method(tree, settings, began)
    while True:
        try:
            return _run(tree, method, settings, compiled, time.perf_counter() - began)
        except WrongMethodError as error:
            if settings.method not in (None, error.suitable):
                raise
            method = error.suitable


def _tree(rules: Rules, root: State, settings: Settings) -> Tree:
    def by_playouts(state: State) -> list[float]:
        seed = f"{settings.seed or 0} {rules.state_name(state)}"
        return playout_heuristic(tree, state, seed, settings.playouts or _PLAYOUTS_A_GUESS)

    named = {**rules.heuristics, PLAYOUT_HEURISTIC: by_playouts}
    heuristic: Any = settings.heuristic
    if heuristic is None:
        heuristic = rules.heuristic
    elif not callable(heuristic):
        if heuristic not in named:
            raise unknown_name("heuristic", heuristic, named)
        heuristic = named[heuristic]
    require_function("heuristic", heuristic, "a state")
    comparable = settings.in_payoff_units
    if comparable is None:
        comparable = heuristic is by_playouts or getattr(heuristic, "in_payoff_units", False)
    tree = Tree(
        rules,
        root,
        heuristic=heuristic,
        cutoff=settings.cutoff,
        in_payoff_units=comparable,
        payoff_range=_checked_range(settings.payoff_range or rules.payoff_range),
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
    constant_sum = tree.probe(began + _PROBE_SHARE * (settings.seconds or math.inf))
    if not constant_sum and settings.method not in (None, "maxn", *SAMPLING):
        feature = f"{tree.players} players" if tree.players > 2 else "payoffs of no constant sum"
        raise WrongMethodError(feature, "maxn")
    default = "expectiminimax" if tree.has_chance else "alpha-beta"
    return settings.method or (default if constant_sum else "maxn")


def _run(
    tree: Tree, method: str, settings: Settings, compiled: Compiled | None, spent: float
) -> SearchResult:
    settings.require_use_by(method)
    tree.deadline = math.inf
    if isinstance(turn := tree.turn(tree.root), Terminal):
        over = Finding(turn.payoffs[0], (), 0, True, True, tuple(turn.payoffs))
        return _result(tree, over, method, 0.0, interrupted=False)
    search = (
        _sampling(tree, method, settings)
        if method in SAMPLING
        else _deepening(tree, method, settings, compiled)
    )
    began = time.perf_counter() - spent  # Loading an engine is no part of the search.
    allowed = settings.time_allowed(method)
    may_sample = _is_blind(tree) and settings == Settings(
        seconds=settings.seconds, seed=settings.seed, memory=settings.memory
    )
    finding, interrupted = search(
        began + (allowed / 2 if may_sample and settings.seconds else allowed)
    )
    unfounded = method not in SAMPLING and not (finding.at_least or finding.at_most)
    if unfounded and may_sample and not interrupted and tree.guesses and finding.line:
        # The search has not reached the end, and with no heuristic it has learnt nothing.
        sample = _sampling(tree, "mcts", replace(settings, seconds=allowed / 2))
        finding, tree.deadline = replace(finding, clear=False), math.inf
        with suppress(TooLargeError):  # Random play may never end.
            (finding, interrupted), method = sample(time.perf_counter() + allowed / 2), "mcts"
    elif method not in SAMPLING and _rests_on_luck(tree, turn, finding, settings):
        finding = replace(finding, clear=False)
    if not unfounded and method in _PRUNING and not tree.confirm_constant_sum():
        finding = replace(finding, at_least=False, at_most=False, note=_ASSUMED_SUM)
    return _result(tree, finding, method, time.perf_counter() - began, interrupted)


def _rests_on_luck(tree: Tree, turn: Turn, finding: Finding, settings: Settings) -> bool:
    """Tell whether a move secures nothing, and was chosen blindly or by a few random games."""
    if not isinstance(turn, Decision) or (finding.at_most if turn.player else finding.at_least):
        return False
    return bool(tree.guesses) and (_is_blind(tree) or settings.heuristic == PLAYOUT_HEURISTIC)


def _is_blind(tree: Tree) -> bool:
    """Tell whether nothing but an ending can tell two moves apart."""
    return tree.heuristic is None and not tree.rules.reward


def _sampling(tree: Tree, method: str, settings: Settings) -> _Search:
    sampler = Sampler(tree, settings.seed or 0, settings.depth)
    playouts = settings.playouts or (None if settings.seconds else DEFAULT_PLAYOUTS)
    sample = (
        partial(monte_carlo, sampler)
        if method == "monte-carlo"
        else TreeSearch(sampler, settings.memory_allowed)
    )
    return lambda deadline: (sample(playouts, deadline), sampler.interrupted)


def _deepening(tree: Tree, method: str, settings: Settings, compiled: Compiled | None) -> _Search:
    one_pass = _one_pass(tree, method, settings, compiled)
    last = settings.depth or MOST_PLIES
    # Shallow passes serve a search that may be stopped, or that learns its order of moves.
    timed = settings.seconds or not (settings.depth or settings.cutoff)
    guided = settings.ordering is not False
    stride = 1 if timed else _STRIDES.get(method, last) if guided else last
    return partial(deepen, one_pass, tree, last=last, stride=stride)


def _one_pass(tree: Tree, method: str, settings: Settings, compiled: Compiled | None) -> Pass:
    if method == "alpha-beta" or (method == "expectiminimax" and not tree.has_chance):
        return (compiled and compiled(tree, settings)) or PlainAlphaBeta(tree, settings)
    if method == "expectiminimax":
        bounded = tree.highest < math.inf
        if not bounded and settings.pruning not in (None, "none"):
            raise UnsupportedError(
                f"{settings.pruning} needs the least and the most that player 1 can get. "
                f"Set {flag('payoff_range')}, or give the game a `payoff_range`."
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
        unit=tree.rules.unit,
        clear=finding.clear,
        note=finding.note,
    )
