"""The strongest player that can be had without a long wait."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from lpgames.catalog import catalog_name
from lpgames.catalog.table import TableGame
from lpgames.core import progress
from lpgames.core.census import Census
from lpgames.core.rules import starting_state
from lpgames.driver.size import survey
from lpgames.errors import CertificationError, UnsupportedError
from lpgames.game import Game, State
from lpgames.play.players import Searcher, make_player
from lpgames.play.sight import CARD_GAMES
from lpgames.simulation.referee import Choice, Player, Question

USUAL_LIMITS = Searcher(seconds=1.0)

_BOARD_GAMES = ("tic-tac-toe", "kalah", "othello", "checkers")
_SIMULTANEOUS_GAMES = ("goofspiel", "soccer")


def _few_cant_stop_states(game: Any, start: Any) -> bool:
    from lpgames.families.cant_stop.solve.play import state_count
    from lpgames.families.cant_stop.tasks.advice import MOST_STATES_ALONE, MOST_STATES_WITH_RIVALS

    limit = MOST_STATES_ALONE if game.players == 1 else MOST_STATES_WITH_RIVALS
    return state_count(game, start) <= limit


def _few_pig_states(game: Any, start: Any) -> bool:
    needs = [game.goal - score for score in start.scores]
    return bool(math.prod(needs) * sum(needs) * game.sides <= 15_000_000)


# Each rule passes the sizes that are solved in about ten seconds. Other catalog games always are,
# or have no better player than their solution.
_QUICK: dict[str, Callable[[Any, Any], bool]] = {
    "cant-stop": _few_cant_stop_states,
    "pig": _few_pig_states,
    "hypergammon": lambda game, start: game.checkers == 1,
    "shut-the-box": lambda game, start: game.players == 1 or game.tiles <= 11,
    "goofspiel": lambda game, start: game.cards <= 6,
}


class Experts:
    """Finds the best players that a game allows, from one starting position.

    Attributes
    ----------
    hidden
        Whether a player can be unsure of the state.
    searchable
        Whether a search applies: nothing is hidden, and the players move in turn.
    """

    def __init__(self, game: Game, position: State | str | None) -> None:
        self._game, self._position = game, position
        self._name = name = catalog_name(game)
        if name or isinstance(game, TableGame):
            self.hidden = name in CARD_GAMES
            self.searchable = not (self.hidden or name in (None, *_SIMULTANEOUS_GAMES))
            self._quick = name not in _QUICK or _QUICK[name](game, starting_state(game, position))
        else:
            found = survey(game)
            self.hidden = bool(found.information_sets)
            self.searchable = not (self.hidden or found.simultaneous)
            self._quick = not self.searchable or isinstance(found, Census)

    def best(self, limits: Searcher) -> Player:
        """Make a player, who searches if there are `limits`.

        It prepares at the first real choice, since a lone player may never ask for a hint.
        """
        prepared = cache(lambda: self._prepare(limits))
        return lambda asked: prepared()(asked) if len(asked.actions) > 1 else Choice([1.0])

    def _prepare(self, limits: Searcher) -> Player:
        if limits.limited or self._name in _BOARD_GAMES:
            return make_player(self._game, self._searcher(limits))
        if self._quick and (solved := self._solved(self._position)):
            return solved
        policy = next(iter(getattr(self._game, "policies", ())), None)
        stand_in = policy or (self._searcher(limits) if self.searchable else "uniform")
        name = getattr(stand_in, "name", stand_in)
        progress.log.info("This game has no quick solution, so the computer goes by %s.", name)
        player = make_player(self._game, stand_in)
        return player if self._quick or self._name not in _QUICK else self._to_the_ending(player)

    def _solved(self, position: State | str | None) -> Player | None:
        try:
            return make_player(self._game, "optimal", position)
        except (UnsupportedError, CertificationError) as error:
            progress.log.info("%s", error)
            return None

    def _to_the_ending(self, stand_in: Player) -> Player:
        """Hand over to optimal play once the rest of the game is quick to solve."""
        is_quick, ending = _QUICK[self._name or ""], None

        def choose(question: Question) -> Choice:
            nonlocal ending
            if not is_quick(self._game, question.state):
                ending = None  # The next game will have another ending.
                return stand_in(question)
            ending = ending or self._solved(question.state) or stand_in
            return ending(question)

        return choose

    def _searcher(self, limits: Searcher) -> Searcher:
        """Without a heuristic, a search that cannot reach the end learns only from playouts."""
        blind = not (hasattr(self._game, "heuristic") or limits.depth)
        sampled = blind and (self._name or not self._quick)
        searcher = Searcher(method="mcts" if sampled else None)
        return searcher.within(limits if limits.limited else USUAL_LIMITS, USUAL_LIMITS)
