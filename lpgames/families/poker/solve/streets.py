"""Lay a betting game out for the kernels, with one board for all that differ only by suit."""

import math
from collections import Counter
from itertools import permutations
from typing import NamedTuple

import numpy as np

from lpgames.catalog import cards
from lpgames.catalog.range_game import RangeGame
from lpgames.core.arrays import Array
from lpgames.families.poker.model.locks import LockTable
from lpgames.families.poker.model.runout_strategy import Layout, renamed
from lpgames.families.poker.solve.street_arrays import Precision, padded

_CARDS_IN_HANDS = 4
_BYTES_A_RANKED_HAND = 60
BYTES_OF_THE_PROGRAM = 250_000_000


class Branch(NamedTuple):
    """A leaf or a deal on one street: its position in the tree, and each player's row there."""

    position: int
    rows: tuple[int, ...]


class Street(NamedTuple):
    """One street's lines. `decisions` is by player: position, row before, first row and count."""

    street: int
    spare_row: int
    entries: list[Branch]
    decisions: tuple[list[tuple[int, int, int, int]], ...]
    leaves: list[Branch]
    exits: list[Branch]


def street_plans(layout: Layout) -> list[Street]:
    """Number each player's rows, street by street."""
    tree, plans, entries = layout.game.tree, [], [Branch(-1, (0, 0))]
    for street in range(layout.streets):
        starts = [tree[entry.position].children[0] for entry in entries] if street else [0]
        rows: dict[int, tuple[int, ...]] = {at: (line, line) for line, at in enumerate(starts)}
        spare_row = len(entries) + max(heights[street] for heights in layout.heights)
        plan = Street(street, spare_row, entries, ([], []), [], [])
        for position, node in enumerate(tree):
            if node.street != street:
                continue
            here = rows[position]
            if node.player is None:
                (plan.exits if node.children else plan.leaves).append(Branch(position, here))
                continue
            first = len(entries) + layout.rows[position].start
            plan.decisions[node.player].append(
                (position, here[node.player], first, len(node.actions))
            )
            for row, child in enumerate(node.children, first):
                rows[child] = (here[0], row) if node.player else (row, here[1])
        plans.append(plan)
        entries = plan.exits
    return plans


def symmetric_layout(game: RangeGame, locks: LockTable) -> Layout:
    """Merge boards by the renamings of suits that leave the board, ranges and locks as they are."""
    board = set(game.board_cards)
    ways = [way for way in permutations(range(4)) if set(renamed(game.board_cards, way)) == board]
    maps = Layout(game, ways).hand_maps
    weights = [np.array(listed.weights, dtype=object) for listed in game.hand_lists]
    kept = [
        suits
        for way, suits in enumerate(ways)
        if all(
            (own[way] >= 0).all() and (held[own[way]] == held).all()
            for own, held in zip(maps, weights, strict=True)
        )
        and locks.is_kept_by(suits, [own[way] for own in maps])
    ]
    return Layout(game, kept)


def board_chances(layout: Layout, street: int) -> Array:
    """Give the chance of each stored board's last card, or of one that it stands for."""
    if not street:
        return np.ones(1)
    before = layout.boards[street - 1]
    counts = Counter(
        layout.locate(dealt)[0] for dealt in layout.runouts(street) if dealt[:-1] in before
    )
    unseen = len(layout.deck) - _CARDS_IN_HANDS - (street - 1)
    return np.array([counts[board] / unseen for board in range(len(counts))])


def alike_hands(
    layout: Layout, player: int, dealt: tuple[cards.Card, ...]
) -> tuple[Array, Array] | None:
    """Give each hand's first like hand on a board and their number, or None if all differ."""
    ways = [way for way, suits in enumerate(layout.renamings) if renamed(dealt, suits) == dealt]
    if len(ways) == 1:
        return None
    leaders = layout.hand_maps[player][ways].min(axis=0)
    return leaders, np.bincount(leaders)[leaders].astype(np.float32)


def entry_total(layout: Layout) -> int:
    """Count the probabilities that are stored."""
    return sum(math.prod(shape) for player in (0, 1) for shape in layout.shapes(player))


def memory_needed(layout: Layout, precision: Precision) -> int:
    """Estimate the most bytes in use while a spot is solved and checked."""
    an_entry = np.dtype(precision.numbers).itemsize + np.dtype(precision.average).itemsize
    return BYTES_OF_THE_PROGRAM + sum(
        boards * padded(hands) * (rows * an_entry + _BYTES_A_RANKED_HAND)
        for player in (0, 1)
        for boards, rows, hands in layout.shapes(player)
    )
