"""Computer players: those who follow a policy, and those who search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from lpgames.core.family import Problem
from lpgames.core.policies import GivenPolicy, with_optimal_play
from lpgames.core.rules import Rules
from lpgames.driver.policies import built_in_policies, resolve_policy
from lpgames.driver.searching import search
from lpgames.errors import InputError, unknown_name
from lpgames.formats.user_code import load_object
from lpgames.game import Game, State
from lpgames.search.settings import METHODS, SAMPLING, Settings
from lpgames.simulation.referee import Choice, Player, Question


@dataclass(frozen=True, kw_only=True)
class Searcher:
    """A player who searches before each move. The fields are as for `lpgames.best_move`.

    >>> Searcher(heuristic="corners-edges", depth=3).name
    'corners-edges@3'
    """

    heuristic: str | Callable[[State], Any] | None = None
    method: str | None = None
    depth: int | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        Settings(**vars(self))  # Checks the fields.

    @property
    def name(self) -> str:
        heuristic = getattr(self.heuristic, "__name__", self.heuristic)
        return f"{heuristic or self.method or 'search'}" + (f"@{self.depth}" if self.depth else "")

    @property
    def limited(self) -> bool:
        return self.depth is not None or self.seconds is not None

    def within(self, asked: "Searcher", usual: "Searcher") -> "Searcher":
        """Unless it has limits, take those that were `asked` for, or else the `usual` ones."""
        # A sampling method stops by itself, and a depth would cut its playouts short.
        if self.limited or (self.method in SAMPLING and not asked.limited):
            return self
        limits = asked if asked.limited else usual
        return replace(self, depth=limits.depth, seconds=limits.seconds)


def as_contender(game: Game, given: Any) -> Any:
    """Turn the name of a search into a `Searcher`. Anything else is taken to be a policy."""
    if not isinstance(given, str):
        return given
    name, at, depth = given.rpartition("@") if "@" in given else (given, "", "")
    heuristics = Rules(game).heuristics
    if name.startswith("search:"):
        searcher = Searcher(heuristic=load_object(name.removeprefix("search:")))
    elif name in heuristics:
        searcher = Searcher(heuristic=name)
    elif name == "search" or name in METHODS:
        searcher = Searcher(method=name if name in METHODS else None)
    else:
        policies = ["uniform", "optimal", *built_in_policies(game)]
        if given in policies or Path(given).suffix or Path(given).exists():
            return given
        raise unknown_name("player", given, [*policies, *heuristics, "search", *METHODS])
    if at and not (depth.isdecimal() and len(depth) < 10):
        raise InputError(f"Expected a depth after the @ of {given!r}, as in {name}@4.")
    return replace(searcher, depth=int(depth)) if at else searcher


def make_player(game: Game, contender: Any, position: State | str | None = None) -> Player:
    """Make a player, for any seat, from a `Searcher` or from any policy that `evaluate` takes."""
    if isinstance(contender, Searcher):
        return partial(_search, game, contender)
    policies = with_optimal_play(resolve_policy(Problem(game, position), contender))
    return partial(_follow, game, policies)


def _follow(game: Game, policies: Sequence[GivenPolicy], question: Question) -> Choice:
    state, turn, player, _ = question
    policy = policies[player]
    solved = policy.name == "optimal" and policy.function is None
    reason = "optimal play" if solved else f"the policy {policy.name}"
    return Choice(policy.probabilities(game, player, state, turn), reason)


def _search(game: Game, searcher: Searcher, question: Question) -> Choice:
    if len(question.actions) == 1:
        return Choice([1.0])
    found = search(game, question.state, Settings(seed=question.seed, **vars(searcher)))
    if found.interrupted:
        raise KeyboardInterrupt
    depth = "" if found.method in SAMPLING else f" at depth {found.depth}"
    how = "proven" if found.proven else f"estimated by {found.method}{depth}"
    how += "" if found.clear else ", with no clear lead"
    return question.certainly(found.action, f"value {found.value + 0.0:.4g} for player 1, {how}")
