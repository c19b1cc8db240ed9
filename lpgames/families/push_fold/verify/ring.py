"""Judge push/fold strategies for three or more seats, by a walk of the rules' betting tree.

Each seat moves once, so its best response takes the better action with every hand at every spot.
The walk carries the classes of those who are all in as the axes of its arrays. All is computed in
full but the outcomes of three-way showdowns, which the verifier deals for itself, in independent
batches. Every figure of a walk is linear in those outcomes, so it has no bias, and the batches
give its standard error.

The sum of the gains is not linear: a best response also picks up the sample's noise, so the
measured sum errs on the high side. It could still miss a small gain that the noise hides. So a
profile passes only if it would with every hand's gain `MARGIN` standard errors worse, all at once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lpgames.catalog.cards import CLASSES
from lpgames.catalog.equities import deal_counts
from lpgames.catalog.push_fold import PushFold
from lpgames.catalog.push_fold_betting import MOST_ALL_IN, Spot
from lpgames.core.arrays import Array, Floats
from lpgames.core.claims import Strategy
from lpgames.core.numbers import Number
from lpgames.core.progress import task
from lpgames.core.results import Verdict
from lpgames.core.verdicts import deviation_sentence, profile_verdict
from lpgames.families.push_fold.model import showdowns
from lpgames.families.push_fold.model.all_in_shares import (
    Shares,
    as_array,
    breaches_of_lock,
    read_shares,
)
from lpgames.families.push_fold.model.showdowns import ORDERS, triples, two_way
from lpgames.numerics.threads import thread_pool

MARGIN = 3
BATCHES = 8
DEALS_PER_SEAT = (25_000, 50_000, 150_000, 500_000)
"""In a batch, round by round. A round is added only if those before leave the verdict open."""

_SIZE = len(CLASSES)
_SWAPPED = showdowns.reordered((1, 0, 2))
_LAST_FIRST = showdowns.reordered((1, 2, 0))
_MIDDLE_LAST = showdowns.reordered((0, 2, 1))


class _Sample:
    """One batch of three-way showdowns, counted in ways to deal the three classes."""

    def __init__(self, weights: Floats, deals: int, seed: np.random.SeedSequence) -> None:
        """Deal to every pair of classes that has weight, and most to the heaviest."""
        weights = np.triu(weights + weights.T)
        pairs = np.argwhere(weights)
        counts = np.ceil(deals * weights[*pairs.T] / weights.sum()).astype(np.int64)
        generator = np.random.default_rng(seed)
        ways = showdowns.sample_three_way(pairs, counts, generator, showdowns.strengths())
        ways *= triples()[*pairs.T, None, :]
        self.deals, self._ways = int(counts.sum()), ways.reshape(len(pairs), len(ORDERS[3]) * _SIZE)
        self._rows = np.full((_SIZE, _SIZE), -1)
        self._rows[*pairs.T] = self._rows[*pairs.T[::-1]] = np.arange(len(pairs))

    def sums(self, weights: Floats, groups: Array, count: int) -> Array:
        """Weigh the pairs of classes, and add them up by the group of the first.

        The result goes by group, third class and outcome.
        """
        first, second = np.nonzero(weights)
        parts = []
        for side in first <= second, first > second:
            one, two = first[side], second[side]
            entries = weights[one, two].astype(np.float32), (groups[one], self._rows[one, two])
            found = csr_array(entries, shape=(count, len(self._ways))) @ self._ways
            parts.append(found.reshape(count, -1, _SIZE))
        return np.asarray(parts[0] + parts[1][:, _SWAPPED]).swapaxes(1, 2)


class _Walk:
    """The values of a profile, and each hand's gain from going all in, by one sample.

    `edges` goes by decision and class, and is weighed by the probability of getting there.
    Payoffs have a column a seat, and one more that repeats the first caller's: see `_third_seat`.
    """

    def __init__(
        self, game: PushFold, shares: Floats, payoffs: Mapping[Spot, Floats], sample: _Sample
    ) -> None:
        self._tree, self._shares, self._payoffs, self._sample = game.tree, shares, payoffs, sample
        self._rows = {spot: row for row, spot in enumerate(game.decisions)}
        self._pairs = deal_counts() * 1128.0  # The third hand is one of 48 choose 2.
        self._next_hand = (
            deal_counts().sum(axis=1) / deal_counts().sum(),
            deal_counts() / deal_counts().sum(axis=1, keepdims=True),
        )
        self.edges = np.zeros_like(shares)
        self.values = self._value(game.tree[0], np.ones(()), ())[:-1]
        self.deals = sample.deals
        del self._sample

    def _value(self, spot: Spot, reach: Floats, ranges: tuple[Floats, ...]) -> Floats:
        """Give the payoffs by the classes that are all in, which come with `reach`, and by seat."""
        if spot.player is None:
            payoffs = self._payoffs[spot]
            return np.asarray(
                two_way() @ payoffs if len(ranges) == 2 else payoffs[0] + 0 * reach[..., None]
            )
        children = {a: self._tree[c] for a, c in zip(spot.actions, spot.children, strict=True)}
        if spot.entry not in children:
            return self._value(children["fold"], reach, ranges)
        if len(ranges) == 2:
            return self._third_seat(spot, children, reach, ranges)
        row, chances = self._rows[spot], self._next_hand[len(ranges)]
        shares, dealt = self._shares[row], reach[..., None] * chances
        entered = self._value(children[spot.entry], dealt * shares, (*ranges, shares))
        value: Floats = ((chances * shares)[..., None, :] @ entered)[..., 0, :]
        if "fold" in children:
            folds = chances @ (1 - shares)
            folded = self._value(children["fold"], reach * folds, ranges)
            own = entered[..., -1 if ranges else spot.player]
            edges = dealt * (own - folded[..., None, spot.player])
            self.edges[row] = edges.reshape(-1, _SIZE).sum(axis=0)
            value += folds[..., None] * folded
        return value

    def _third_seat(
        self, spot: Spot, children: Mapping[str, Spot], reach: Floats, ranges: tuple[Floats, ...]
    ) -> Floats:
        row, payoffs = self._rows[spot], self._payoffs[children["call"]]
        shares = self._shares[row]
        # Only pairs in which one of the two hands is ever all in can bear on a value or a gain.
        # A hand is judged best by the deals to the other two, since all of them serve it. So the
        # caller's own column keeps the first estimate, and the seats' take the pusher's.
        value = np.zeros((_SIZE, _SIZE, payoffs.shape[1]))
        for own, view, seating in (
            (ranges[0], value, _MIDDLE_LAST),
            (ranges[1], value.swapaxes(0, 1)[..., :-1], _LAST_FIRST),
        ):
            if count := int(np.count_nonzero(own)):
                sums = self._sample.sums(np.outer(own > 0, shares), np.cumsum(own > 0) - 1, count)
                view[own > 0] = sums @ payoffs[np.argsort(seating), : view.shape[-1]]
        value /= self._pairs[..., None]
        if "fold" not in children:
            return value
        calls = np.tensordot(shares[shares > 0], triples()[shares > 0], 1) / self._pairs
        folds = np.maximum(1 - calls, 0)
        folded = self._value(children["fold"], reach * folds, ranges)
        if reach.any():
            weights, held = reach / self._pairs, np.nonzero(reach)
            sums = self._sample.sums(weights / weights.max(), np.zeros(_SIZE, dtype=int), 1)[0]
            self.edges[row] = weights.max() * (sums @ payoffs[:, spot.player])
            self.edges[row] -= (weights[held] * folded[*held, spot.player]) @ triples()[held]
        value += folds[..., None] * folded
        return value


class Measured(NamedTuple):
    """The means of the batches, with their standard errors.

    Attributes
    ----------
    gains
        What the better action would add, by decision and class.
    least, most
        The sum of the gains, with every hand's edge moved `MARGIN` standard errors one way.
    """

    values: Floats
    value_errors: Floats
    edges: Floats
    gains: Floats
    gain_error: float
    least: float
    most: float
    deals: int


def default_tolerance(game: PushFold) -> float:
    """Allow 0.001 big blinds, or 0.001% of the prizes."""
    return float(sum(game.payouts) / 10**5) or 1e-3


class RingVerifier:
    """Judges strategies for one game. Nobody may deviate with the hands that are `fixed`."""

    def __init__(self, game: PushFold, fixed: Sequence[Shares]) -> None:
        self._game, self._fixed = game, fixed
        self._free = np.isnan(as_array(fixed))
        # Counted from the result of a walk, prizes lose no digits to the sample's short floats.
        self._base = np.array(game.payoffs({}), dtype=float)
        self._payoffs = {s: self._settled(s.all_in) for s in game.tree if s.player is None}

    def _settled(self, all_in: tuple[int, ...]) -> Floats:
        """Ask the rules for the payoffs of each outcome, and lay them out for `_Walk`."""
        shown = (dict(zip(all_in, order, strict=True)) for order in ORDERS[len(all_in)])
        payoffs = np.array(list(map(self._game.payoffs, shown)), dtype=float) - self._base
        return np.column_stack([payoffs, payoffs[:, all_in[1] if all_in[1:] else 0]])

    def check(
        self, strategies: Mapping[int, Strategy], tolerance: float | None = None, seed: int = 0
    ) -> Verdict:
        """Judge a profile. The verdict is not complete if the sample cannot decide it."""
        game = self._game
        listed, problems, notes = read_shares(game, strategies, range(game.players), whole=True)
        if problems := problems or breaches_of_lock(game, listed, self._fixed):
            return Verdict(problems, notes=notes)
        shares = as_array(listed)
        tolerance = default_tolerance(game) if tolerance is None else tolerance
        batches: list[_Walk] = []
        for deals in DEALS_PER_SEAT:
            batches += self._batches(shares, deals, seed)
            found = self._measure(shares, batches)
            if not (undecided := found.least <= tolerance < found.most):
                break
        seats = np.array([spot.seat for spot in game.decisions])
        gains = np.bincount(seats, found.gains.sum(axis=1), game.players)

        def explain(seat: int, gain: Number) -> str:
            own = found.gains * (seats == seat)[:, None]
            row, hand = divmod(int(own.argmax()), _SIZE)
            spot = game.decisions[row]
            action = spot.entry if found.edges[row, hand] > 0 else "fold"
            return deviation_sentence(seat, gain, action, spot.infoset(CLASSES[hand]), own.max())

        # The first round's values do not depend on the tolerance, so that a check repeats them.
        first = self._measure(shares, batches[:BATCHES])
        values = first.values
        verdict = profile_verdict(
            values.tolist(), (values + gains).tolist(), None, tolerance, explain, notes, exact=False
        )
        details = {
            "value_errors": first.value_errors.tolist(),
            "nash_conv_error": found.gain_error,
            "nash_conv_bound": found.most,
            "deals": found.deals,
        }
        verdict = replace(verdict, notes=(*notes, _about_sample(found, first)), details=details)
        if undecided:
            doubt = (
                f"The gains add up to {gains.sum():.3g}, but the sample puts them only between "
                f"{found.least:.3g} and {found.most:.3g}, and the tolerance is {tolerance:.3g}."
            )
            return replace(verdict, problems=(), complete=False, notes=(*verdict.notes, doubt))
        return verdict

    def first_look(self, shares: Floats, seed: int) -> Measured:
        """Measure a profile by the smallest sample."""
        return self._measure(shares, self._batches(shares, DEALS_PER_SEAT[0], seed))

    def _batches(self, shares: Floats, deals: int, seed: int) -> list[_Walk]:
        """Walk the tree once for each new batch of so many `deals` a seat."""
        seeds = np.random.SeedSequence(seed, spawn_key=(deals, 1)).spawn(BATCHES)
        weights, walks = self._pair_weights(shares), []

        def walk(seed: np.random.SeedSequence) -> _Walk:
            sample = _Sample(weights, deals * self._game.players, seed)
            return _Walk(self._game, shares, self._payoffs, sample)

        triples(), showdowns.strengths()  # Load them once, not in each thread.
        with task("Checking", total=BATCHES) as advance, thread_pool() as pool:
            for done in pool.map(walk, seeds):
                walks.append(done)
                advance(1)
        return walks

    def _measure(self, shares: Floats, walks: Sequence[_Walk]) -> Measured:
        pooled = partial(_mean_and_error, [max(walk.deals, 1) for walk in walks])
        values, value_errors = pooled([walk.values for walk in walks])
        edges, errors = pooled([walk.edges for walk in walks])
        to_enter, to_leave = self._free * (1 - shares), self._free * shares

        def gains(shift: Floats | float) -> Floats:
            return np.maximum(to_enter * (edges + shift), to_leave * (shift - edges)).clip(0)

        change = np.where(edges > 0, to_enter, -to_leave)
        _, error = pooled([(change * walk.edges).sum() for walk in walks])
        least, most = (float(gains(sign * MARGIN * errors).sum()) for sign in (-1, 1))
        dealt = sum(walk.deals for walk in walks)
        return Measured(
            self._base + values, value_errors, edges, gains(0), float(error), least, most, dealt
        )

    def _pair_weights(self, shares: Floats) -> Floats:
        """Weigh each pair of classes by how often it is all in where a third hand could be."""
        decisions = zip(self._game.decisions, shares, strict=True)
        ranges = {(*spot.all_in, spot.seat): own for spot, own in decisions}
        weights = np.zeros((_SIZE, _SIZE))
        for seats in (spot.all_in for spot in self._payoffs if len(spot.all_in) == MOST_ALL_IN):
            first, second, third = (ranges[seats[:count]] for count in (1, 2, 3))
            for one, two in (first, second), (first, third), (second, third):
                weights += np.outer(one + 1e-9 * (one > 0), two + 1e-9 * (two > 0))
        return weights * deal_counts()


def _mean_and_error(sizes: Sequence[int], batches: Sequence[Floats]) -> tuple[Floats, Floats]:
    mean = np.average(batches, axis=0, weights=sizes)
    spread = np.average((np.array(batches) - mean) ** 2, axis=0, weights=sizes)
    return mean, np.sqrt(spread / (len(batches) - 1))


def _about_sample(found: Measured, first: Measured) -> str:
    return (
        "Hands that are all in block each other's cards, folded hands do not, and at most three "
        f"go all in. Two-way showdowns are exact. The verifier dealt {found.deals:,} boards of its "
        f"own for three-way ones: the standard error is at most {first.value_errors.max():.1g} "
        f"for a value, and {found.gain_error:.1g} for the sum of the gains. With every hand's "
        f"gain {MARGIN} standard errors worse, that sum would be {found.most:.3g}."
    )
