"""Check a reduced normal form against the rules of its game.

Correlation, commitment and dominance are proven on a table. For a tree that proves nothing until
the table is known to list every plan once, with the payoffs that the rules give.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from gmpy2 import mpq

from lpgames.catalog.table import TableGame
from lpgames.core.exact import rationals
from lpgames.errors import CertificationError
from lpgames.families.trees.verify.histories import CHANCE, Histories
from lpgames.game import Action

Plan: TypeAlias = Mapping[Hashable, Action]
"""An action for each information set that the plan's own actions do not rule out."""


def confirm_table(histories: Histories, table: TableGame, plans: Sequence[Sequence[Plan]]) -> None:
    """Raise `CertificationError` unless `table` is the game's, with these plans for strategies.

    >>> from lpgames.catalog.table import as_table
    >>> from lpgames.families.trees.verify.histories import list_histories
    >>> confirm_table(list_histories(as_table([[1]])), as_table([[2]]), [[{(): "1"}]] * 2)
    Traceback (most recent call last):
    lpgames.errors.CertificationError: The payoff table differs from the game's rules.
    """
    # A set of one player's plans is an integer with a bit for each.
    choosers = [0] * len(histories.infoset_of)
    for player, key, _, actions, moves in histories.infosets:
        move_of = dict(zip(actions, moves, strict=True))
        for place, plan in enumerate(plans[player]):
            if key in plan:
                choosers[move_of[plan[key]]] |= 1 << place
    arrivals = [0] * len(histories.infosets)
    reaching = [tuple((1 << len(own)) - 1 for own in plans)]
    chances = [mpq(1)]
    for parent, move in histories.edges():
        sets, chance = reaching[parent], chances[parent]
        if (index := histories.infoset_of[move]) == CHANCE:
            chance *= histories.chance_of[move]
        else:
            player = histories.infosets[index].player
            arrivals[index] |= sets[player]
            sets = (*sets[:player], sets[player] & choosers[move], *sets[player + 1 :])
        reaching.append(sets)
        chances.append(chance)
    reduced = all(
        arrived == sum(choosers[move] for move in infoset.moves)
        for arrived, infoset in zip(arrivals, histories.infosets, strict=True)
    )
    if not reduced or not all(_are_all(histories, *pair) for pair in enumerate(plans)):
        raise CertificationError("The payoff table does not list each of the game's plans once.")
    blocks: dict[tuple[int, ...], mpq] = defaultdict(int)
    for leaf, payoffs in histories.leaves:
        blocks[reaching[leaf]] += chances[leaf] * np.array(payoffs, dtype=object)
    remainder = np.moveaxis(rationals(table.payoffs), 0, -1)
    for sets, earned in blocks.items():
        members = ([i for i in range(bits.bit_length()) if bits >> i & 1] for bits in sets)
        remainder[np.ix_(*members)] -= earned
    if any(remainder.flat):
        raise CertificationError("The payoff table differs from the game's rules.")


def _are_all(histories: Histories, player: int, plans: Sequence[Plan]) -> bool:
    """Different reduced plans share no full strategy, so their shares of those must sum to 1."""
    widths = {at.key: len(at.actions) for at in histories.infosets if at.player == player}
    shares = (Fraction(1, math.prod(widths[key] for key in plan)) for plan in plans)
    return len({frozenset(plan.items()) for plan in plans}) == len(plans) and sum(shares) == 1
