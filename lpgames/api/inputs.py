"""Read the arguments that the public functions share."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from lpgames.core.claims import Strategy
from lpgames.core.near_misses import require_no_near_miss
from lpgames.core.rules import is_game, player_count
from lpgames.errors import InputError
from lpgames.formats.loading import load
from lpgames.game import Game


def as_game(candidate: Any) -> Game:
    """Pass a game through, and make one from lists, arrays, a DataFrame or a peer's game."""
    if isinstance(candidate, type):
        raise InputError(f"{candidate.__name__} is a class. Pass a game: {candidate.__name__}().")
    if isinstance(candidate, str | PathLike):
        raise InputError(f"Expected a game. Open it first: lpgames.load({str(candidate)!r}).")
    game: Game = candidate if is_game(candidate) else load(candidate)
    require_no_near_miss(game)
    return game


def require_player(game: Game, player: int | None) -> None:
    """Refuse the index of a player that the game lacks."""
    if player is not None and player not in range(player_count(game)):
        raise InputError(f"The game has no player {player + 1} (index {player}).")


def read_lock(game: Game, lock: object) -> Mapping[int, Strategy] | None:
    """Take a lock in any form that `lpgames.check` takes strategies in."""
    if lock is None:
        return None
    from lpgames.formats.claims import as_claim

    claim = as_claim(game, lock)
    if claim.problems:
        raise InputError(f"The lock is malformed. {' '.join(claim.problems)}")
    if not any(claim.strategies.values()):
        raise InputError("The lock lists no information set. It must be a strategy file.")
    return claim.strategies
