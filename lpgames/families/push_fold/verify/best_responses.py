"""Judge heads-up push/fold strategies by best responses, hand by hand, in rational arithmetic.

Each player moves once, so a best response takes the better action with every hand. An action's
worth is a sum over the other player's 169 classes, weighed by the number of deals.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lpgames.catalog.cards import CLASSES
from lpgames.catalog.equities import BOARDS, deal_counts, win_counts
from lpgames.catalog.push_fold import PushFold
from lpgames.core.arrays import Array, Floats
from lpgames.core.claims import Strategy
from lpgames.core.exact import Rational, rational
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.results import Verdict
from lpgames.core.tolerances import VERIFY_SHARE
from lpgames.core.verdicts import deviation_sentence, guarantee_verdict, profile_verdict
from lpgames.families.push_fold.model.all_in_shares import Shares, breaches_of_lock, read_shares
from lpgames.families.push_fold.model.chart import Chart


class ActionValues(NamedTuple):
    """What each of a player's classes earns by each action, multiplied by `reach`.

    Attributes
    ----------
    reach
        The probability of holding the class and having to act.
    folding, all_in
        The worth of each action.
    walks
        What the player earns in the deals where they need not act.
    """

    reach: Array
    folding: Array
    all_in: Array
    walks: Rational

    def value(self, shares: Shares) -> Fraction:
        """Give the payoff of going all in by `shares`."""
        chances = np.array([shares[hand] for hand in CLASSES], dtype=object)
        return as_fraction(self.walks + self.folding @ (1 - chances) + self.all_in @ chances)


def action_values(game: PushFold, player: int, other_shares: Shares) -> ActionValues:
    """Work out what `player` faces when the other goes all in by `other_shares`."""
    deals, wins = deal_counts(), win_counts()
    total = int(deals.sum())

    def payoff(strengths: dict[int, int]) -> Rational:
        return rational(game.payoffs(strengths)[player])

    walk, steal, tie = payoff({}), payoff({0: 0}), payoff({0: 0, 1: 0})
    swing = payoff({player: 1, 1 - player: 0}) - tie
    chances = [other_shares[hand] for hand in CLASSES]
    dealt = deals.sum(axis=1).astype(object) / rational(total)
    meeting = _times(deals, chances) / total
    showdown = tie * meeting + _times(wins - wins.T, chances) * (swing / (total * BOARDS))
    if player == 0:
        return ActionValues(dealt, walk * dealt, steal * (dealt - meeting) + showdown, 0)
    return ActionValues(meeting, steal * meeting, showdown, walk * (1 - meeting.sum()))


def heads_up_chart(game: PushFold, shares: Floats) -> Chart:
    """Work out what each action is worth, where it is ever faced."""
    listed = [dict(zip(CLASSES, map(rational, row), strict=True)) for row in shares.tolist()]
    figures = [action_values(game, seat, listed[1 - seat])[:3] for seat in (0, 1)]
    reach, *worths = np.array(figures).swapaxes(0, 1)
    means = (np.where(reach > 0, worth / np.where(reach > 0, reach, 1), np.nan) for worth in worths)
    folding, all_in = (mean.astype(float) for mean in means)
    return Chart(shares, folding, all_in, reach.astype(float))


def _times(counts: Array, chances: Sequence[Rational]) -> Array:
    """Multiply over a common denominator, which spares a reduction at every term."""
    denominator = math.lcm(*(int(chance.denominator) for chance in chances))
    whole = np.array([int(chance * denominator) for chance in chances], dtype=object)
    return np.asarray(counts.astype(object) @ whole / rational(denominator))


class PushFoldVerifier:
    """Judges strategies for one game. Nobody may deviate with the hands that are `fixed`.

    >>> always_fold = {0: {"random": {"fold": 1}}}
    >>> PushFoldVerifier(PushFold(), [{}, {}]).check(always_fold, player=0).guarantee
    Fraction(-1, 2)
    """

    def __init__(self, game: PushFold, fixed: Sequence[Shares]) -> None:
        self._game, self._fixed = game, fixed

    def check(
        self,
        strategies: Mapping[int, Strategy],
        tolerance: float | None = None,
        *,
        share: float = VERIFY_SHARE,
        player: int | None = None,
        exact: bool = True,
    ) -> Verdict:
        """Judge a profile, or find what the strategy of `player` guarantees.

        The tolerance is `share` of the pot unless it is given.
        """
        players = (0, 1) if player is None else (player,)
        shares, problems, notes = read_shares(self._game, strategies, players, whole=True)
        if problems := problems or breaches_of_lock(self._game, shares, self._fixed):
            return Verdict(problems, notes=notes)
        total = sum(self._game.payouts)
        if player is not None:
            facing = action_values(self._game, 1 - player, shares[player])
            worst = total - facing.value(self._best_response(1 - player, facing))
            return guarantee_verdict(worst, notes, exact=exact)
        worths = [action_values(self._game, seat, shares[1 - seat]) for seat in (0, 1)]
        responses = [self._best_response(seat, facing) for seat, facing in enumerate(worths)]

        def explain(seat: int, gain: Number) -> str:
            best, node = responses[seat], self._game.decisions[seat]
            edges = zip(CLASSES, worths[seat].all_in - worths[seat].folding, strict=True)
            part, hand = max((edge * (best[h] - shares[seat][h]), h) for h, edge in edges)
            action = node.actions[-1 if best[hand] else 0]
            return deviation_sentence(seat, gain, action, node.infoset(hand), float(part))

        return profile_verdict(
            [facing.value(played) for facing, played in zip(worths, shares, strict=True)],
            [facing.value(best) for facing, best in zip(worths, responses, strict=True)],
            total,
            share * float(self._game.stakes) if tolerance is None else tolerance,
            explain,
            notes,
            exact=exact,
        )

    def _best_response(self, player: int, facing: ActionValues) -> Shares:
        better = map(int, facing.all_in > facing.folding)
        return dict(zip(CLASSES, better, strict=True)) | self._fixed[player]
