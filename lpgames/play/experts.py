"""The strongest player that can be had without a long wait."""

from contextlib import suppress
from functools import cache

from lpgames.catalog import catalog_name
from lpgames.core import progress
from lpgames.core.census import Census, survey
from lpgames.core.family import Problem
from lpgames.core.options import NASH
from lpgames.driver.families import Families
from lpgames.driver.policies import built_in_policies
from lpgames.errors import CertificationError, InputError, TooLargeError, UnsupportedError
from lpgames.game import State
from lpgames.play.players import Searcher, make_player
from lpgames.simulation.referee import Choice, Player, Question

USUAL_LIMITS = Searcher(seconds=1.0)


def is_quick(problem: Problem) -> bool:
    """Ask the first family with a method for this kind of game, whatever its size."""
    for family in Families(problem):
        reasons = (
            row.refuses(problem.rules.traits) for row in family.methods() if row.concept == NASH
        )
        if any(isinstance(reason, TooLargeError | None) for reason in reasons):
            return family.is_quick()
    return False


class Experts:
    """Finds the best players that a game allows, from one starting position.

    Attributes
    ----------
    hidden
        Whether a player can be unsure of the state.
    searchable
        Whether a search applies: nothing is hidden, and the players move in turn.
    """

    def __init__(self, problem: Problem) -> None:
        self._game, self._position, self._rules = problem.game, problem.position, problem.rules
        self._built_in = catalog_name(problem.game) is not None
        traits = problem.rules.traits
        if traits.table:
            self.hidden, self.searchable, self._quick = False, False, True
        elif self._built_in:
            self.hidden = traits.hidden is not False
            self.searchable = not (self.hidden or traits.simultaneous)
            self._quick = self.hidden or is_quick(problem)
        else:
            found = survey(problem.game)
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
        # A built-in game has a heuristic only where a search is the way to play it.
        if limits.limited or (self._built_in and self._rules.heuristic):
            return make_player(self._game, self._searcher(limits))
        if self._quick and (solved := self._solved(self._position)):
            return solved
        policy = next(iter(built_in_policies(self._game)), None)
        stand_in = policy or (self._searcher(limits) if self.searchable else "uniform")
        name = stand_in if isinstance(stand_in, str) else stand_in.name
        progress.log.info("This game has no quick solution, so the computer goes by %s.", name)
        player = make_player(self._game, stand_in)
        return player if self._quick or not self._built_in else self._to_the_ending(player)

    def _solved(self, position: State | str | None) -> Player | None:
        try:
            return make_player(self._game, "optimal", position)
        except (UnsupportedError, CertificationError) as error:
            progress.log.info("%s", error)
            return None

    def _to_the_ending(self, stand_in: Player) -> Player:
        """Hand over to optimal play once the rest of the game is quick to solve."""
        ending: Player | None = None

        def choose(question: Question) -> Choice:
            nonlocal ending
            if not is_quick(Problem(self._game, question.state)):
                ending = None  # The next game will have another ending.
                return stand_in(question)
            if ending:
                with suppress(InputError):  # A hint may have solved an earlier game's ending.
                    return ending(question)
            ending = self._solved(question.state) or stand_in
            return ending(question)

        return choose

    def _searcher(self, limits: Searcher) -> Searcher:
        """Without a heuristic, a search that cannot reach the end learns only from playouts."""
        blind = not (self._rules.heuristic or limits.depth)
        sampled = blind and (self._built_in or not self._quick)
        searcher = Searcher(method="mcts" if sampled else None)
        return searcher.within(limits if limits.limited else USUAL_LIMITS, USUAL_LIMITS)
