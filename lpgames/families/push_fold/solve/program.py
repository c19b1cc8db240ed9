"""The sequence form of heads-up push/fold, straight from the table of equities.

Let hand ``i`` push with probability ``x[i]`` and hand ``j`` call with probability ``y[j]``.
Counted from the result of a push that is not called, the small blind earns::

    sum((1 - x[i]) * folding[i]) + sum(x[i] * showdown[i, j] * y[j])

A hand that has no choice gets no sequence: its terms go to the empty sequence.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lpgames.catalog.cards import CLASSES
from lpgames.catalog.equities import BOARDS, deal_counts, win_counts
from lpgames.catalog.push_fold import PushFold
from lpgames.catalog.push_fold_betting import Spot
from lpgames.core.claims import Policy
from lpgames.core.exact import Rational, rational
from lpgames.core.numbers import as_fraction
from lpgames.families.push_fold.model.all_in_shares import Shares
from lpgames.numerics.saddle.bilinear import Bilinear
from lpgames.numerics.saddle.programs import Plans
from lpgames.numerics.saddle.sequences import Sequences, sparse_matrix

_Move = tuple[int, Rational]
"""A sequence, and the share of a hand that it stands for."""


def push_fold_program(game: PushFold, fixed: Sequence[Shares]) -> Bilinear:
    """State the game for the sequence-form solvers.

    >>> push_fold_program(PushFold(), ({"AA": 1}, {})).matrix.shape
    (337, 339)
    """
    small_blind, folds, pushes = _side(game.decisions[0], fixed[0])
    big_blind, _, calls = _side(game.decisions[1], fixed[1])

    endings: list[dict[int, int]] = [{}, {0: 0}, {0: 1, 1: 0}, {0: 0, 1: 1}]
    folded, stolen, won, lost = (rational(game.payoffs(ending)[0]) for ending in endings)
    stack, tied = (won - lost) / 2, (won + lost) / 2
    deals = deal_counts().astype(object)
    margins = (win_counts() - win_counts().T).astype(object)
    typical = stack * int(np.median(deal_counts()))  # Solvers want entries near 1.
    folding = deals.sum(axis=1) * ((folded - stolen) / typical)
    showdown = margins * (stack / BOARDS / typical) + deals * ((tied - stolen) / typical)

    entries: dict[tuple[int, int], Rational] = defaultdict(int)
    for (fold, share), loss in zip(folds, folding, strict=True):
        entries[fold, 0] += share * loss
    for (push, pushed), row in zip(pushes, showdown, strict=True):
        for (call, called), gain in zip(calls, row, strict=True):
            entries[push, call] += pushed * called * gain
    values, places = np.array(list(entries.values()), dtype=float), np.array(list(entries)).T
    matrix = sparse_matrix(values, places, (len(small_blind), len(big_blind)))
    nonzero = {place: entry for place, entry in entries.items() if entry}
    return Bilinear((small_blind, big_blind), matrix, lambda: nonzero, float(typical / deals.sum()))


def _side(node: Spot, fixed: Shares) -> tuple[Sequences, list[_Move], list[_Move]]:
    """List a player's sequences, and for each hand the moves that fold and that go all in."""
    names = [node.infoset(hand) for hand in CLASSES if hand not in fixed]
    firsts = list(range(1, 2 * len(names) + 2, 2))
    sequences = Sequences(list(names), names, [node.actions] * len(names), [0] * len(names), firsts)
    free = dict(zip((hand for hand in CLASSES if hand not in fixed), firsts, strict=False))
    folds = [(free[hand], 1) if hand in free else (0, 1 - fixed[hand]) for hand in CLASSES]
    all_ins = [(free[hand] + 1, 1) if hand in free else (0, fixed[hand]) for hand in CLASSES]
    return sequences, folds, all_ins


def policy_of(game: PushFold, program: Bilinear, fixed: Sequence[Shares], plans: Plans) -> Policy:
    """Turn the program's plans into strategies, with the fixed hands put back."""
    number = float if isinstance(plans[0][0], float) else as_fraction
    policy = []
    for player, node in enumerate(game.decisions):
        strategy = program.players[player].behaviour(plans[player])
        for hand, share in fixed[player].items():
            mix = {"fold": 1 - share, node.actions[-1]: share}
            strategy[node.infoset(hand)] = {a: number(mix[a]) for a in node.actions}
        names = (node.infoset(hand) for hand in CLASSES)
        policy.append({name: strategy[name] for name in names})
    return tuple(policy)
