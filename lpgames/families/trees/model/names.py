"""Players and information sets as text and figures name them. Strategy files keep the numbers."""

from collections.abc import Hashable

from lpgames.catalog.tree import TreeGame
from lpgames.core.display import player_text
from lpgames.core.rules import Rules
from lpgames.game import Game


def player_title(game: Game, player: int) -> str:
    """Give ``Player 2``, and then the player's name if the game has one."""
    return f"Player {player_text(Rules(game).player_names, player)}"


def infoset_title(game: Game, player: int, key: Hashable, name: str) -> str:
    """Give an information set's name, and then its label if its file has one."""
    label = game.infoset_labels.get((player, key)) if isinstance(game, TreeGame) else None
    return f"{name} ({label})" if label and label != name else name
