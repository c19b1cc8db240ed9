"""Search for a move, on compiled rules where the game has them."""

from lpgames.families.boards.solve import compiled_search, has_engine
from lpgames.game import Game, State
from lpgames.search.result import SearchResult
from lpgames.search.run import run_search
from lpgames.search.settings import Settings


def search(game: Game, root: State, settings: Settings) -> SearchResult:
    """Search from a state."""
    return run_search(game, root, settings, compiled_search if has_engine(game) else None)
