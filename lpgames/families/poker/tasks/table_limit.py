"""Refuse the normal form of a betting game at once, where it is too large to build."""

import math
from collections.abc import Iterator
from typing import Any

from lpgames.catalog.betting import BettingGame
from lpgames.core.family import Attempt, Method
from lpgames.core.traits import Traits
from lpgames.errors import TooLargeError, flag
from lpgames.families.trees.model.protocol import MOST_NODES
from lpgames.families.trees.solve.normal_form import MOST_CELLS

_TOO_LARGE = (
    f"The normal form has over {MOST_CELLS:,} cells even when reduced, which is "
    f"too large to build. Leave out {flag('method')} to solve the sequence form."
)


def refused_table(game: BettingGame, options: frozenset[str]) -> list[Method[Any]]:
    """Give a method ``normal`` that only fails, or none if the table fits.

    A plain refusal would fall through to trees, which walk any tree that is within their limit.
    """
    fits = _table_cells(game) <= MOST_CELLS
    return [] if fits else [Method("normal", _fail, options=options, refuses=_past_trees)]


def _table_cells(game: BettingGame) -> float:
    """Count the cells of the reduced normal form, or give infinity for a vast number."""
    cells = 1.0
    for player, listed in enumerate(game.hand_lists):
        ways = [1.0] * len(game.tree)
        for position, node in reversed(list(enumerate(game.tree))):
            below = [ways[child] for child in node.children]
            ways[position] = sum(below) if node.player == player else math.prod(below, start=1.0)
        cells *= math.prod([ways[0]] * len(listed.names))
    return cells


def _past_trees(traits: Traits) -> TooLargeError | None:
    return TooLargeError(_TOO_LARGE) if traits.nodes > MOST_NODES else None


def _fail(attempt: Attempt) -> Iterator[Any]:
    raise TooLargeError(_TOO_LARGE)
