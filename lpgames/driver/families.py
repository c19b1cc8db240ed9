"""Which families serve a game, and in which order."""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeAlias, assert_never

from lpgames.catalog import GAMES, FamilyName, catalog_name
from lpgames.core.family import Family, Problem
from lpgames.core.rules import Rules, random_move
from lpgames.game import Decision, Terminal

AnyFamily: TypeAlias = Family[Any, Any]

_PLAYOUTS = 10
_MOVES_PER_PLAYOUT = 100


class Families:
    """A problem's families. Each is imported and made when it is first reached, and then kept."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.names = _family_names(problem.rules)
        self._made: dict[FamilyName, AnyFamily] = {}

    def __getitem__(self, name: FamilyName) -> AnyFamily:
        if name not in self._made:
            problem = self.problem
            if problem.lock and name != self.names[0]:
                problem = replace(problem, lock=self[self.names[0]].read_lock(problem.lock))
            self._made[name] = _family_class(name)(problem)
        return self._made[name]

    def __iter__(self) -> Iterator[AnyFamily]:
        return (self[name] for name in self.names)


def _family_names(rules: Rules) -> tuple[FamilyName, ...]:
    """Fast families go by exact type, so a subclass with a house rule gets the general ones."""
    if name := catalog_name(rules.game):
        return GAMES[name].families
    tree_first = rules.traits.table or rules.traits.hidden or _names_information_sets(rules)
    return ("trees", "graphs") if tree_first else ("graphs", "trees")


def _names_information_sets(rules: Rules) -> bool:
    """Look for one in random play. This only orders the families: their own walks decide."""
    game, generator = rules.game, random.Random(0)
    for _ in range(0 if rules.hides_nothing else _PLAYOUTS):
        state = game.start()
        for _ in range(_MOVES_PER_PLAYOUT):
            if isinstance(turn := game.turn(state), Terminal):
                break
            if isinstance(turn, Decision) and turn.infoset is not None:
                return True
            state = game.play(state, random_move(turn, generator))
    return False


def _family_class(name: FamilyName) -> type[AnyFamily]:
    match name:
        case "trees":
            from lpgames.families.trees.family import Trees

            return Trees
        case "graphs":
            from lpgames.families.graphs.family import Graphs

            return Graphs
        case "dice":
            from lpgames.families.dice.family import Dice

            return Dice
        case "pig_trio":
            from lpgames.families.pig_trio.family import PigTrio

            return PigTrio
        case "poker":
            from lpgames.families.poker.family import Poker

            return Poker
        case "push_fold":
            from lpgames.families.push_fold.family import PushFoldFamily

            return PushFoldFamily
        case "cant_stop":
            from lpgames.families.cant_stop.family import CantStopFamily

            return CantStopFamily
        case "yahtzee":
            from lpgames.families.yahtzee.family import YahtzeeFamily

            return YahtzeeFamily
        case "boards":
            from lpgames.families.boards.family import Boards

            return Boards
    assert_never(name)
