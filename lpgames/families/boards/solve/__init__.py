"""Find the compiled rules for a board game, if it has them. This imports no numba itself."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from lpgames.catalog import catalog_name
from lpgames.core.stopwatch import importing
from lpgames.search.result import Finding
from lpgames.search.settings import Settings
from lpgames.search.tree import Tree

BOARDS = ("kalah", "othello", "checkers")
"""Each has a module of its name here, with a function `engine`."""


def compiled_search(tree: Tree, settings: Settings) -> Callable[[int], Finding] | None:
    """Give alpha-beta on compiled rules, for a built-in board with one of its own heuristics."""
    game: Any = tree.game
    name = catalog_name(game)
    if name not in BOARDS or settings.cutoff:
        return None
    if settings.in_payoff_units not in (None, hasattr(tree.heuristic, "in_payoff_units")):
        return None
    heuristics = [known for known, guess in game.heuristics.items() if guess == tree.heuristic]
    if not heuristics:
        return None
    with importing():
        from lpgames.families.boards.solve.search import CompiledAlphaBeta

        rules = import_module(f"{__name__}.{name}")
    engine = rules.engine(game, tree.root, heuristics[0], settings)
    return None if engine is None else CompiledAlphaBeta(engine, tree, settings)
