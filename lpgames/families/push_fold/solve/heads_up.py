"""The sequence form of push/fold, straight from the table of equities.

Let hand ``i`` push with probability ``x[i]`` and hand ``j`` call with probability ``y[j]``.
Counted from the result of a push that is not called, the small blind earns::

    sum((1 - x[i]) * folding[i]) + sum(x[i] * showdown[i, j] * y[j])

A hand that has no choice gets no sequence: its terms go to the empty sequence.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lpgames.catalog.betting import Node, infoset_name
from lpgames.catalog.cards import CLASSES
from lpgames.catalog.equities import BOARDS, deal_counts, win_counts
from lpgames.catalog.push_fold import PushFold
from lpgames.core.exact import Rational, rational
from lpgames.core.numbers import Number
from lpgames.numerics.saddle.bilinear import Bilinear
from lpgames.numerics.saddle.sequences import Sequences

Settled = Sequence[Mapping[str, Number]]
"""For each player, the hands without a choice and the probability that they go all in."""


class _Move(NamedTuple):
    sequence: int
    weight: Rational


def push_fold_program(game: PushFold, settled: Settled) -> Bilinear:
    """State the game for the sequence-form solvers.

    >>> push_fold_program(PushFold(), ({"AA": 1}, {})).matrix.shape
    (337, 339)
    """
    small_blind, folds, pushes = _side(game.decisions[0], settled[0])
    big_blind, _, calls = _side(game.decisions[1], settled[1])

    stack, (small, big) = rational(game.stack), map(rational, game.tree[0].wagers)
    deals = deal_counts().astype(object)
    margins = (win_counts() - win_counts().T).astype(object)
    typical = stack * int(np.median(deal_counts()))  # Solvers want entries near 1.
    folding = deals.sum(axis=1) * (-(small + big) / typical)
    showdown = margins * (stack / BOARDS / typical) - deals * (big / typical)

    entries: dict[tuple[int, int], Rational] = defaultdict(int)
    for fold, push, loss, row in zip(folds, pushes, folding, showdown, strict=True):
        entries[fold.sequence, 0] += fold.weight * loss
        for call, gain in zip(calls, row, strict=True):
            entries[push.sequence, call.sequence] += push.weight * call.weight * gain
    matrix = csr_array(
        (np.array(list(entries.values()), dtype=float), tuple(np.array(list(entries)).T)),
        shape=(len(small_blind), len(big_blind)),
    )
    nonzero = {place: entry for place, entry in entries.items() if entry}
    return Bilinear((small_blind, big_blind), matrix, lambda: nonzero, float(typical / deals.sum()))


def _side(node: Node, settled: Mapping[str, Number]) -> tuple[Sequences, list[_Move], list[_Move]]:
    """List a player's sequences, and for each hand the moves that fold and that go all in."""
    names = [infoset_name(hand, node) for hand in CLASSES if hand not in settled]
    firsts = list(range(1, 2 * len(names) + 2, 2))
    own = Sequences(list(names), names, [node.actions] * len(names), [0] * len(names), firsts)
    unused = iter(firsts)
    folds, all_ins = [], []
    for hand in CLASSES:
        if hand in settled:
            folds.append(_Move(0, 1 - rational(settled[hand])))
            all_ins.append(_Move(0, rational(settled[hand])))
        else:
            folds.append(_Move(first := next(unused), 1))
            all_ins.append(_Move(first + 1, 1))
    return own, folds, all_ins
