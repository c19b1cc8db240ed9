"""Which games have an engine that builds their state graph without walking the rules.

Such an engine is a module with two functions. ``graph(game, start)`` gives the `StateGraph`.
``lookahead(game, states, values)`` gives, for each choice, the first player's reward plus the
mean of `values` over the states that follow. The second works its moves out anew, so the verifier
can hold the first to it.
"""

from importlib import import_module
from types import ModuleType

from lpgames.catalog import catalog_name
from lpgames.game import Game

_WITH_ENGINES = ("pig", "shut-the-box", "bear-off", "hypergammon")


def graph_engine(game: Game) -> ModuleType | None:
    """Find a game's engine. A subclass has none, since its rules may differ.

    >>> from lpgames.catalog import Pig
    >>> game = Pig(goal=10)
    >>> graph_engine(game).graph(game, game.start()).size
    1100
    """
    name = catalog_name(game)
    if name is None or name not in _WITH_ENGINES:
        return None
    return import_module(f"{__name__}.{name.replace('-', '_')}")
