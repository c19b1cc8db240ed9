"""What every ending of a hand is worth to every seat, in arrays.

This is the solver's own reading of side pots and prizes. The verifier asks the rules.
"""

import numpy as np

from lpgames.catalog.push_fold import PushFold
from lpgames.core.arrays import Bools, Floats, Ints
from lpgames.families.push_fold.model.showdowns import ORDERS

_FOLDED = -1


def results(game: PushFold) -> dict[tuple[int, ...], Floats]:
    """Give the payoffs by outcome and seat, for each set of seats that can end up all in."""
    endings = [spot.all_in for spot in game.tree if spot.player is None]
    counts = [len(ORDERS[len(seats)]) for seats in endings]
    ranks = np.full((sum(counts), game.players), _FOLDED)
    blocks = np.split(ranks, np.cumsum(counts)[:-1])
    for seats, block in zip(endings, blocks, strict=True):
        block[:, list(seats or [-1])] = ORDERS[len(seats) or 1]
    started = np.array([float(stack / game.big_blind) for stack in game.chips])
    chips = _chips_after(game, ranks)
    prizes = list(map(float, game.payouts))
    payoffs = _expected_prizes(chips, started, prizes) if prizes else chips - started
    return dict(zip(endings, np.split(payoffs, np.cumsum(counts)[:-1]), strict=True))


def _chips_after(game: PushFold, ranks: Ints) -> Floats:
    limits = [*game.chips[:-1], game.chips[-1] - game.dead]
    most, least = (
        np.array([float(a / game.big_blind) for a in own]) for own in (limits, game.posted)
    )
    wagers = np.where(ranks == _FOLDED, least, most)

    def split(among: Bools) -> Floats:
        best = among & (ranks == np.where(among, ranks, _FOLDED).max(axis=1, keepdims=True))
        return np.asarray(best / best.sum(axis=1, keepdims=True))

    chips = most - wagers + float(game.dead / game.big_blind) * split(ranks > _FOLDED)
    below = 0
    for level in np.sort(wagers).T[:, :, None]:
        paying = wagers >= level
        chips += (level - below) * paying.sum(axis=1, keepdims=True) * split(paying)
        below = level
    return np.asarray(chips)


def _expected_prizes(chips: Floats, started: Floats, prizes: list[float]) -> Floats:
    """Hand out the places from the top, over the sets of seats that have one already.

    Once only seats without chips are left, the largest starting stacks come next.
    """
    seats = np.arange(len(started))
    shares, chances = np.zeros_like(chips), {0: np.ones(len(chips))}
    for prize in prizes:
        before, chances = chances, {}
        for placed, chance in before.items():
            left = placed >> seats & 1 == 0
            claims = chips * left
            claims[~claims.any(axis=1)] = left & (started == started[left].max())
            claims *= (chance / claims.sum(axis=1))[:, None]
            shares += prize * claims
            for seat in np.flatnonzero(left).tolist():
                chances[placed | 1 << seat] = chances.get(placed | 1 << seat, 0) + claims[:, seat]
    return shares
