"""Find the compiled rules for a board game, if it has them. This imports no numba itself."""

from lpgames.catalog.checkers import Checkers
from lpgames.catalog.kalah import Kalah
from lpgames.catalog.othello import Othello
from lpgames.core.stopwatch import importing
from lpgames.game import Game
from lpgames.search.run import Pass
from lpgames.search.settings import Settings
from lpgames.search.tree import Tree


def has_engine(game: Game) -> bool:
    """Tell whether the rules have a compiled form. A subclass's may differ, and so have none."""
    return type(game) in (Kalah, Othello, Checkers)


def compiled_search(tree: Tree, settings: Settings) -> Pass | None:
    """Give alpha-beta on a game's engine, if the heuristic is one of the game's own."""
    names = [name for name, guess in tree.rules.heuristics.items() if guess == tree.heuristic]
    usual_units = settings.in_payoff_units in (None, hasattr(tree.heuristic, "in_payoff_units"))
    if settings.cutoff or not names or not usual_units:
        return None
    with importing():
        from lpgames.families.boards.solve.search import CompiledAlphaBeta

        # Importing an engine loads its kernels, so only the one in use is imported.
        match game := tree.game:
            case Kalah():
                from lpgames.families.boards.solve import kalah

                engine = kalah.engine(game, tree.root, settings)
            case Othello():
                from lpgames.families.boards.solve import othello

                engine = othello.engine(game, tree.root, names[0], settings)
            case Checkers():
                from lpgames.families.boards.solve import checkers

                engine = checkers.engine(game)
    return None if engine is None else CompiledAlphaBeta(engine, tree, settings)
