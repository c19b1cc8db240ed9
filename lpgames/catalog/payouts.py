"""Who gets what after a hand of poker: side pots, and prizes by the independent chip model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import TypeVar

Amount = TypeVar("Amount", Fraction, float)


def winnings(
    wagers: Sequence[Fraction], dead: Fraction, strengths: Mapping[int, int]
) -> list[Fraction]:
    """Share out the pot among the seats that show `strengths`.

    Each layer of the wagers goes to the best of the hands that paid into it, or back to its
    owners if no hand did. The `dead` chips go to the best hand of all.

    >>> wagers = list(map(Fraction, (4, 10, 12)))
    >>> list(map(int, winnings(wagers, Fraction(1), {0: 9, 1: 5, 2: 5})))
    [13, 6, 8]
    """
    won = [Fraction(0)] * len(wagers)
    pots = [(dead, list(strengths))]
    for below, level in pairwise(sorted({Fraction(0), *wagers})):
        paying = [seat for seat, wager in enumerate(wagers) if wager >= level]
        pots.append(((level - below) * len(paying), paying))
    for pot, paying in pots:
        shown = [seat for seat in paying if seat in strengths]
        best = max((strengths[seat] for seat in shown), default=0)
        takers = [seat for seat in shown if strengths[seat] == best] or paying
        for seat in takers:
            won[seat] += pot / len(takers)
    return won


def prize_shares(
    chips: Sequence[Amount], prizes: Sequence[Amount], started: Sequence[Fraction] = ()
) -> list[Amount]:
    """Give each seat's expected prize, by Malmuth and Harville's model.

    Each place goes to one of the seats that are left, in proportion to their chips. Seats without
    chips take the last places, in the order of the stacks that they `started` with. Equal ones
    share those places.

    >>> [round(share, 2) for share in prize_shares([5000.0, 3000.0, 2000.0], [50.0, 30.0, 20.0])]
    [38.39, 32.75, 28.86]
    """
    nothing = 0 * prizes[0]
    shares = [nothing] * len(chips)
    alive = tuple(seat for seat, stack in enumerate(chips) if stack)
    chances = {alive: nothing + 1}  # By the seats that have no place yet.
    for prize in prizes[: len(alive)]:
        after: dict[tuple[int, ...], Amount] = defaultdict(lambda: nothing)
        for left, chance in chances.items():
            each = chance / sum([chips[seat] for seat in left])
            for place, seat in enumerate(left):
                shares[seat] += each * chips[seat] * prize
                after[left[:place] + left[place + 1 :]] += each * chips[seat]
        chances = after
    out = {seat: started[seat] for seat in range(len(chips)) if seat not in alive}
    for seat, stack in out.items():
        first = len(alive) + sum(other > stack for other in out.values())
        level = sum(other == stack for other in out.values())
        shares[seat] = sum(prizes[first : first + level], nothing) / level
    return shares
