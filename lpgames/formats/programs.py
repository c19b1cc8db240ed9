"""Choose the linear program of a game."""

from contextlib import suppress

from lpgames.core.family import Problem
from lpgames.errors import HiddenInformationError
from lpgames.families.trees.tasks.program import PlanProgram
from lpgames.game import Game
from lpgames.numerics.named_program import NamedProgram


def named_program(game: Game, player: int = 0) -> NamedProgram:
    """Give occupancies to one player who sees all, and the sequence form to anyone else."""
    problem = Problem(game)
    traits = problem.rules.traits
    if traits.players == 1 and not (traits.hidden or traits.table):
        from lpgames.families.graphs.family import Graphs
        from lpgames.families.graphs.tasks.program import OccupancyProgram

        with suppress(HiddenInformationError):
            return OccupancyProgram(Graphs(problem).forms)
    return PlanProgram(game, player)
