"""Judge push/fold strategies by best responses, hand by hand, in rational arithmetic.

Each player moves once, so a best response takes the better action with every hand. An action's
worth is a sum over the other player's 169 classes, weighed by the number of deals.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lpgames.catalog.betting import infoset_name
from lpgames.catalog.cards import CLASSES
from lpgames.catalog.equities import BOARDS, deal_counts, win_counts
from lpgames.catalog.push_fold import PushFold
from lpgames.core.arrays import Array
from lpgames.core.claims import Strategy
from lpgames.core.exact import Rational, rational
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.results import Verdict
from lpgames.core.strategies import StrategyReader
from lpgames.core.tolerances import LOCK_SLACK, VERIFY_SHARE
from lpgames.core.verdicts import deviation_sentence, guarantee_verdict, profile_verdict
from lpgames.errors import InputError
from lpgames.families.push_fold.verify.hand_names import by_class

Shares = dict[str, Rational]
"""The probability of going all in, by class."""


class Outlook(NamedTuple):
    """What a player faces with each class. Worths are multiplied by `arrival`.

    Attributes
    ----------
    arrival
        The probability of holding the class and having to act.
    folding, all_in
        The worth of each action.
    walks
        What the player earns in the deals where they need not act.
    """

    arrival: Array
    folding: Array
    all_in: Array
    walks: Rational

    def value(self, shares: Shares) -> Fraction:
        """Give the payoff of going all in by `shares`."""
        chances = np.array([shares[hand] for hand in CLASSES], dtype=object)
        return as_fraction(self.walks + self.folding @ (1 - chances) + self.all_in @ chances)


def outlook(game: PushFold, player: int, other_shares: Shares) -> Outlook:
    """Work out what `player` faces when the other goes all in by `other_shares`."""
    deals, wins = deal_counts(), win_counts()
    total = int(deals.sum())
    stack, (small, big) = rational(game.stack), map(rational, game.tree[0].wagers)
    chances = [other_shares[hand] for hand in CLASSES]
    dealt = deals.sum(axis=1).astype(object) / rational(total)
    meeting = _times(deals, chances) / total
    showdown = _times(wins - wins.T, chances) * (stack / (total * BOARDS))
    if player == 0:
        return Outlook(dealt, -small * dealt, big * (dealt - meeting) + showdown, 0)
    return Outlook(meeting, -big * meeting, showdown, small * (1 - meeting.sum()))


def _times(counts: Array, chances: Sequence[Rational]) -> Array:
    """Multiply over a common denominator, which spares a reduction at every term."""
    denominator = math.lcm(*(int(chance.denominator) for chance in chances))
    whole = np.array([int(chance * denominator) for chance in chances], dtype=object)
    return np.asarray(counts.astype(object) @ whole / rational(denominator))


class PushFoldVerifier:
    """Judges strategies for one game. Nobody may deviate with the hands that `lock` fixes.

    Attributes
    ----------
    settled
        For each player, the hands that are locked or all in by posting.

    Examples
    --------
    >>> always_fold = {0: {"random": {"fold": 1}}}
    >>> PushFoldVerifier(PushFold()).check(always_fold, player=0).guarantee
    Fraction(-1, 2)
    """

    def __init__(self, game: PushFold, lock: Mapping[int, Strategy] | None = None) -> None:
        self._game = game
        self.settled, problems, _ = self._read(lock or {}, (0, 1), whole=False)
        if problems:
            raise InputError(f"The lock does not fit the game. {' '.join(problems)}")

    def check(
        self,
        strategies: Mapping[int, Strategy],
        *,
        tolerance: float | None = None,
        share: float = VERIFY_SHARE,
        player: int | None = None,
        exact: bool = True,
    ) -> Verdict:
        """Judge a profile, or find what the strategy of `player` guarantees.

        The tolerance is `share` of the pot unless it is given.
        """
        shares, problems, notes = self._read(strategies, (0, 1) if player is None else (player,))
        if problems := problems or self._breaches_of_lock(shares):
            return Verdict(problems, notes=notes)
        if player is not None:
            facing = outlook(self._game, 1 - player, shares[player])
            worst = -facing.value(self._best_response(1 - player, facing))
            return guarantee_verdict(worst, notes, exact=exact)
        outlooks = [outlook(self._game, seat, shares[1 - seat]) for seat in (0, 1)]
        responses = [self._best_response(seat, facing) for seat, facing in enumerate(outlooks)]

        def explain(seat: int, gain: Number) -> str:
            return self._explain(seat, gain, outlooks[seat], shares[seat], responses[seat])

        return profile_verdict(
            [facing.value(own) for facing, own in zip(outlooks, shares, strict=True)],
            [facing.value(best) for facing, best in zip(outlooks, responses, strict=True)],
            0,
            share * float(self._game.stakes) if tolerance is None else tolerance,
            explain,
            notes,
            exact=exact,
        )

    def _read(
        self, strategies: Mapping[int, Strategy], players: Sequence[int], *, whole: bool = True
    ) -> tuple[list[Shares], tuple[str, ...], tuple[str, ...]]:
        """Give each player's shares, the problems and the notes. A lock need not be `whole`."""
        ignored = {0, 1} - set(players)
        wanted = {seat: own for seat, own in strategies.items() if seat not in ignored}
        spelled_out, clashes = by_class(self._game, wanted)
        reader = StrategyReader(spelled_out)
        shares: list[Shares] = [{}, {}]
        for seat in players:
            node = self._game.decisions[seat]
            for hand in CLASSES:
                name = infoset_name(hand, node)
                needed = whole or len(node.actions) == 1 or reader.lists(seat, name, name)
                if needed and (mix := reader.probabilities(seat, name, name, node.actions)):
                    shares[seat][hand] = rational(mix[-1])
        reader.report_unused(self._game.players)
        return shares, clashes or reader.problems(), reader.notes()

    def _breaches_of_lock(self, shares: list[Shares]) -> tuple[str, ...]:
        """Name the first hand with which each player departs from the lock."""
        problems = []
        for seat, (own, fixed) in enumerate(zip(shares, self.settled, strict=True)):
            hands = [h for h in own if h in fixed and abs(own[h] - fixed[h]) > LOCK_SLACK]
            if hands:
                where = infoset_name(hands[0], self._game.decisions[seat])
                more = f", and with {len(hands) - 1} more hands" if hands[1:] else ""
                problems.append(f"Player {seat + 1} departs from the lock at {where!r}{more}.")
        return tuple(problems)

    def _best_response(self, player: int, facing: Outlook) -> Shares:
        better = map(int, facing.all_in > facing.folding)
        return dict(zip(CLASSES, better, strict=True)) | self.settled[player]

    def _explain(
        self, player: int, gain: Number, facing: Outlook, own: Shares, best: Shares
    ) -> str:
        edges = dict(zip(CLASSES, facing.all_in - facing.folding, strict=True))
        part, hand = max((edge * (best[hand] - own[hand]), hand) for hand, edge in edges.items())
        node = self._game.decisions[player]
        action = node.actions[-1 if best[hand] else 0]
        return deviation_sentence(player, gain, action, infoset_name(hand, node), float(part))
