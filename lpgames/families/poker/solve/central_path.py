"""Solve a betting game's linear program by an interior point that is built on its tree.

The unknowns are the share ``p`` of each hand that plays each sequence, and the slack ``s`` by which
the sequence falls short of the best. On the central path ``p s`` is proportional to the hand's
weight, and its sum is the gap. Steps are Mehrotra's, with Gondzio's further correctors, since a
solve costs far less than a factoring. The time is linear in the tree and cubic in the hands.

There is no crossover to a vertex, so hands that are indifferent mix their actions.
"""

import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError

from lpgames.core import progress
from lpgames.core.arrays import Floats
from lpgames.families.poker.solve.form import BettingForm, Plans, Side
from lpgames.families.poker.solve.tree_elimination import TreeElimination
from lpgames.numerics.threads import thread_pool

_MOST_STEPS = 100
_STEPS_TO_HALVE_THE_GAP = 12
# Above this share of the pot, factors in single precision steer well enough, in half the time.
_SINGLE_PRECISION_GAP = 1e-4
# What is added to the barrier's diagonal to keep the factors positive: the first that works.
_SINGLE_DAMPING, _DOUBLE_DAMPINGS = 1e-3, (1e-6, 1e-5, 1e-4, 1e-3)
_CORRECTORS = 4
_MOST_CENTRING = 0.2
_SPREAD = 10
_TO_THE_BOUNDARY = 0.95
# A share that a full step would shrink below this part of itself is bound for 0.
_VANISHING = 0.1
_MOST_BYTES = 2e9


class _Step(NamedTuple):
    """A direction, and how far each player's plan can follow it along with the other's slacks."""

    shares: Floats
    slacks: Floats
    lengths: Floats


def expected_seconds(form: BettingForm) -> float:
    """Guess the time that `central_plans` takes, or give infinity if it needs too much memory."""
    hands = sum(side.shape[1] for side in form.sides) / 2
    nodes = sum(len(side.choices) for side in form.sides)
    if 50 * nodes * hands**2 > _MOST_BYTES:
        return math.inf
    return nodes * (0.05 + (hands / 700) ** 3)


def central_plans(form: BettingForm, tolerance: float) -> Iterator[Plans]:
    """Propose plans whose gap seems to be within `tolerance` chips. The form must have no locks.

    >>> from lpgames.catalog import OneCardPoker
    >>> from lpgames.families.poker.solve.form import betting_form
    >>> form = betting_form(OneCardPoker(cards=3), {})
    >>> next(central_plans(form, 1e-9))[1][-1].round(6).tolist()
    [0.0, 0.333333, 1.0]
    """
    path, pot = _CentralPath(form), float(form.game.stakes)
    gaps = deque([math.inf], maxlen=_STEPS_TO_HALVE_THE_GAP)
    with progress.task("Interior-point steps") as advance, thread_pool() as pool:
        for _ in range(_MOST_STEPS):
            if (equations := path.factored(pool)) is None:
                return
            bold = path.towards(equations, 0)
            close = path.gap * pot < 100 * tolerance
            if close and form.gap(plans := path.plans_at_the_end(bold)) < tolerance:
                yield plans
            path.advance(equations, bold)
            advance(1)
            if not np.finfo(float).eps < path.gap < gaps[0] / 2:
                return
            gaps.append(path.gap)


class _CentralPath:
    """The point reached. Its vectors hold both players' sequences, but for the empty ones."""

    def __init__(self, form: BettingForm) -> None:
        self._form, sides = form, form.sides
        self._masses = [side.groups.sizes * side.float_weights for side in sides]
        self._sizes = [(side.shape[0] - 1) * side.shape[1] for side in sides]
        self._payoffs = self._leaf_payoffs()
        self._singles = [[matrix.astype(np.float32) for matrix in own] for own in self._payoffs]
        weights = [np.broadcast_to(m / m.sum(), s.shape) for m, s in self._by_side(self._masses)]
        self._weights = _flat(weights) / _flat(weights).sum()
        self._shares = _flat([_evenly(side) for side in sides])
        self._slacks = self._weights / self._shares
        self._worth = self._immediate_worth()
        self.gap = 1.0

    def _leaf_payoffs(self) -> list[list[Floats]]:
        """Give what each pair of groups is worth to each player, at a fold and at a showdown."""
        first, second = self._form.sides
        own = self._masses[0][:, None] / self._form.deal_weight
        other = np.diag(second.float_weights)
        fold, showdown = own * first.pools.facing(other), own * first.pools.lead(other)
        return [[np.asfortranarray(fold), np.asfortranarray(showdown)], [fold.T, -showdown.T]]

    def _by_side(self, arrays: list[Floats]) -> Iterator[tuple[Floats, Side]]:
        return zip(arrays, self._form.sides, strict=True)

    def _by_player(self, vector: Floats, empty: float = 0) -> list[Floats]:
        parts = self._by_side(np.split(vector, self._sizes[:1]))
        return [np.append(np.full(s.shape[1], empty), part).reshape(s.shape) for part, s in parts]

    def _plans(self, shares: Floats) -> list[Floats]:
        return [own * side.float_weights for own, side in self._by_side(self._by_player(shares, 1))]

    def _immediate_worth(self) -> Floats:
        faced = self._by_side(self._plans(self._shares)[::-1])
        worth = [side.immediate_worth(other) for other, side in faced]
        return _flat(list(map(np.multiply, worth, self._masses))) / self._form.deal_weight

    def factored(self, pool: Executor) -> TreeElimination | None:
        """Factor Newton's equations at this point, or give None if rounding forbids."""
        ways = [(self._singles, _SINGLE_DAMPING)] * (self.gap > _SINGLE_PRECISION_GAP)
        for payoffs, damping in ways + [(self._payoffs, each) for each in _DOUBLE_DAMPINGS]:
            barrier = self._by_player(self._slacks / self._shares + damping * self._weights)
            with suppress(LinAlgError):
                return TreeElimination(self._form, payoffs, barrier, pool)
        return None

    def towards(self, equations: TreeElimination, products: Floats | float) -> _Step:
        """Give Newton's step towards these products of shares and slacks."""
        shares = _flat(equations.solve(self._by_player(self._worth + products / self._shares)))
        slacks = (products - self._slacks * shares) / self._shares - self._slacks
        own = np.maximum.reduceat(-shares / self._shares, [0, self._sizes[0]])
        other = np.maximum.reduceat(-slacks / self._slacks, [0, self._sizes[0]])[::-1]
        return _Step(shares, slacks, 1 / np.maximum(np.maximum(own, other), _TO_THE_BOUNDARY))

    def plans_at_the_end(self, bold: _Step) -> Plans:
        """Give the plans after the whole step towards products of 0."""
        shares = self._shares + bold.shares
        played = self._plans(np.where(shares > _VANISHING * self._shares, shares, 0))
        first, second = (
            side.plan(side.behaviour(plan, np.ones(side.shape)))
            for plan, side in self._by_side(played)
        )
        return first, second

    def advance(self, equations: TreeElimination, bold: _Step) -> None:
        """Correct the step towards products of 0, and take it."""
        left = self._products(bold, bold.lengths).sum() / self.gap
        centre = min(left**3, _MOST_CENTRING) * self.gap * self._weights
        products = centre - bold.shares * bold.slacks * min(bold.lengths.mean(), 1)
        step = self.towards(equations, products)
        for _ in range(_CORRECTORS):
            if step.lengths.min() > 0.9:
                break
            # Aim further, and pull in the products that would then stray far from the centre.
            far = self._products(step, 1.5 * step.lengths + 0.3)
            back = np.clip(far, centre / _SPREAD, centre * _SPREAD) - far
            products += np.maximum(back, -centre * _SPREAD)
            longer = self.towards(equations, products)
            if longer.lengths.sum() < 1.01 * step.lengths.sum():
                break
            step = longer
        self._shares, self._slacks = self._moved(step, _TO_THE_BOUNDARY * step.lengths)
        self._worth, self.gap = self._immediate_worth(), float((self._shares * self._slacks).sum())

    def _moved(self, step: _Step, lengths: Floats) -> tuple[Floats, Floats]:
        return (
            self._shares + np.repeat(lengths, self._sizes) * step.shares,
            self._slacks + np.repeat(lengths[::-1], self._sizes) * step.slacks,
        )

    def _products(self, step: _Step, lengths: Floats) -> Floats:
        return np.multiply(*self._moved(step, np.minimum(lengths, 1)))


def _evenly(side: Side) -> Floats:
    """Give the shares of the strategy in which every action is as likely."""
    ones = np.ones(side.shape)
    return side.plan(side.behaviour(ones, ones)) / side.float_weights


def _flat(by_player: list[Floats]) -> Floats:
    return np.concatenate([own[1:].ravel() for own in by_player])
