"""Answers that only a payoff table has: a pure profile, and a matrix of a correlated strategy."""

from collections.abc import Mapping
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np

from lpgames.catalog.table import TableGame, numbered
from lpgames.core.claims import ONLY_SITUATION, Claim
from lpgames.errors import InputError


def is_pure_profile(game: TableGame, answer: Any) -> bool:
    """Tell whether this is one of each player's labels."""
    return (
        isinstance(answer, list | tuple)
        and len(answer) == game.players
        and all(
            isinstance(name, str) and name in own
            for name, own in zip(answer, game.labels, strict=True)
        )
    )


def table_claim(game: TableGame, answer: Any, player: int | None) -> Claim | None:
    """Take a label or an index for each player, or a probability for each cell. Else give None."""
    if isinstance(answer, Mapping):
        if answer.keys() != set(range(game.players)):
            return None
        answer = tuple(answer[owner] for owner in range(game.players))
        if not all(isinstance(name, str) for name in answer):
            return None
    if not isinstance(answer, list | tuple | np.ndarray) or not np.iterable(answer):
        return None
    if len(answer) == game.players and all(isinstance(name, str) for name in answer):
        return _pure(answer)
    one_each = player is None and len(answer) == game.players > 1
    if one_each and all(isinstance(place, Integral) for place in answer):
        return _by_index(game, [int(place) for place in answer])
    return None if isinstance(answer, tuple) else correlated_matrix(game, answer)


def correlated_matrix(game: TableGame, matrix: Any) -> Claim | None:
    """Take a matrix of the table's shape whose entries add up to about 1, not to 1 a player."""
    try:
        cells = np.asarray(matrix, float)
    except (TypeError, ValueError):
        return None
    if game.players == 1 or cells.shape != game.payoffs.shape[1:]:
        return None
    if cells.shape[:-1] == (game.players,) and not cells.sum() < 1.5:
        return None
    chances = np.asarray(matrix, object).ravel().tolist()
    return Claim(joint=dict(zip(product(*game.labels), chances, strict=True)))


def _pure(names: Any) -> Claim:
    return Claim({owner: {ONLY_SITUATION: {name: 1}} for owner, name in enumerate(names)})


def _by_index(game: TableGame, places: list[int]) -> Claim:
    pairs = list(zip(places, game.labels, strict=True))
    indexed = [own[place] for place, own in pairs if 0 <= place < len(own)]
    as_labels = list(map(str, places))
    named = any(own != numbered(len(own)) for own in game.labels)
    if len(indexed) < len(places) or (
        named and is_pure_profile(game, as_labels) and indexed != as_labels
    ):
        raise InputError(
            f"{tuple(places)} must be places that count from 0, and not other strategies' labels. "
            f"Give labels as text, such as {tuple(own[0] for own in game.labels)}."
        )
    note = f"The integers were read as places that count from 0: {', '.join(indexed)}."
    return Claim(_pure(indexed).strategies, notes=(note,))
