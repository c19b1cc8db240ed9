"""Check an iterated removal of dominated strategies, in rational arithmetic.

Each removal must name a mix that earns strictly more against all that was left at the time. Each
survivor must name a belief about the other survivors to which it is a best reply, so that no mix
can dominate it. The order of strict removals does not matter, so that settles the survivors.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array
from lpgames.core.exact import Rational, rationals
from lpgames.core.numbers import as_fraction
from lpgames.errors import CertificationError
from lpgames.families.trees.model.reduction import Belief, Reduction


def confirm_reduction(
    table: TableGame, reduction: Reduction
) -> tuple[list[list[int]], list[Fraction]]:
    """Give each player's survivors and each removal's margin, or raise `CertificationError`.

    >>> from lpgames.catalog.table import as_table
    >>> from lpgames.families.trees.model.reduction import Removal
    >>> reduction = Reduction([Removal(1, 0, 1, {0: 1})], [{0: {(0,): 1}}, {0: {(0,): 1}}])
    >>> confirm_reduction(as_table([[5], [3]]), reduction)
    ([[0], [0]], [Fraction(2, 1)])
    """
    payoffs = [np.moveaxis(own, player, 0) for player, own in enumerate(rationals(table.payoffs))]
    alive = [list(range(len(names))) for names in table.labels]
    before, current, margins = alive, None, []
    for number, player, strategy, mix in reduction.removals:
        if number != current:
            before, current = [kept.copy() for kept in alive], number
        others = before[:player] + before[player + 1 :]
        sound = strategy in alive[player] and _is_mix(mix) and set(mix) <= set(before[player])
        margins.append(_margin(payoffs[player], strategy, mix, others) if sound else Fraction(0))
        if margins[-1] <= 0:
            raise _unproven(table, player, strategy, "is dominated")
        alive[player].remove(strategy)
    for player, kept in enumerate(alive):
        others = alive[:player] + alive[player + 1 :]
        rivals = payoffs[player][kept]
        for place, strategy in enumerate(kept):
            belief = reduction.beliefs[player].get(strategy, {})
            if not _is_best_reply(rivals, place, belief, others):
                raise _unproven(table, player, strategy, "is not dominated")
    return alive, margins


def _is_mix(weights: Mapping[Any, Rational]) -> bool:
    return bool(sum(weights.values()) == 1 and min(weights.values()) >= 0)


def _margin(
    payoffs: Array, strategy: int, mix: Mapping[int, Rational], others: list[list[int]]
) -> Fraction:
    rows = payoffs[np.ix_([strategy, *mix], *others)].reshape(len(mix) + 1, -1)
    return as_fraction((rows[1:].T.dot(list(mix.values())) - rows[0]).min())


def _is_best_reply(rivals: Array, place: int, belief: Belief, others: list[list[int]]) -> bool:
    possible = all(
        choice in kept for cell in belief for choice, kept in zip(cell, others, strict=True)
    )
    if not possible or not _is_mix(belief):
        return False
    by_cell = np.moveaxis(rivals, 0, -1)
    worth: Any = sum(share * by_cell[cell] for cell, share in belief.items())
    return bool(worth[place] == max(worth))


def _unproven(table: TableGame, player: int, strategy: int, claim: str) -> CertificationError:
    name = table.labels[player][strategy]
    return CertificationError(f"The proof that player {player + 1}'s {name!r} {claim} is wrong.")
