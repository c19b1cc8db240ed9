"""The family of dice games that have an engine. All else is as for any state graph."""

import math
from functools import partial

from lpgames.catalog.bear_off import BearOff
from lpgames.catalog.hypergammon import Hypergammon
from lpgames.catalog.pig import Pig
from lpgames.catalog.shut_the_box import ShutTheBox
from lpgames.families.dice.solve import bear_off, hypergammon, pig, shut_the_box
from lpgames.families.dice.verify.audit import audited
from lpgames.families.graphs.family import Graphs
from lpgames.families.graphs.tasks.forms import Engine

_ENGINES = {Pig: pig, ShutTheBox: shut_the_box, BearOff: bear_off, Hypergammon: hypergammon}


class Dice(Graphs):
    """Takes the graph from an engine, and lets the verifier use it only after an audit."""

    def engine(self) -> Engine:
        game = self.problem.game
        return Engine(partial(_ENGINES[type(game)].graph, game), audited)

    def require_fit(self) -> None:
        if isinstance(game := self.problem.game, Pig):
            pig.require_fit(game, self.problem.start)

    def is_quick(self) -> bool:
        match game := self.problem.game:
            case Pig():
                needs = [game.goal - score for score in self.problem.start.scores]
                return bool(math.prod(needs) * sum(needs) * game.sides <= 15_000_000)
            case ShutTheBox():
                return game.players == 1 or game.tiles <= 11
            case Hypergammon():
                return game.checkers == 1
        return True
