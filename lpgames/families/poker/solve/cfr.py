"""Discounted CFR (Brown and Sandholm, 2019) for all the hands of a betting game at once.

The rule is that of `lpgames.numerics.saddle.cfr`. A round costs time in proportion to the leaves
times the hands, since showdowns are running sums.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.families.poker.solve.form import BettingForm, Side

_ROUNDS_BETWEEN_CHECKS = 10


class Average(NamedTuple):
    """The average plans after some rounds, and the gap between their best responses in chips."""

    rounds: int
    gap: float
    plans: tuple[Floats, Floats]


class _RegretMinimiser:
    def __init__(self, side: Side) -> None:
        self.side = side
        self._regret, self._plan_total = np.zeros(side.shape), np.zeros(side.shape)
        self._total_weight = 0.0
        self._match_regrets()

    def _match_regrets(self) -> None:
        self._behaviour = np.maximum(self._regret, 0)
        for choice in self.side.choices:
            shares = self._behaviour[choice.sequences]
            total = shares.sum(axis=0)
            if not total.all():
                content = total == 0
                shares += content
                total += content * len(shares)
            shares /= total
            if len(choice.fixed):
                shares[:, choice.fixed] = choice.held(shares[:, choice.fixed])
        self.plan = self.side.plan(self._behaviour)

    def learn(self, other_plan: Floats, number: int) -> None:
        worth = self.side.immediate_worth(other_plan)
        for choice in reversed(self.side.choices):
            options = worth[choice.sequences]
            expected = np.einsum("ij,ij->j", options, self._behaviour[choice.sequences])
            worth[choice.parent] += expected
            if choice.open.any():  # An open action is measured against the other open ones.
                free = self._behaviour[choice.sequences, choice.fixed] * choice.open
                mean = (free * options[:, choice.fixed]).sum(axis=0)
                expected[choice.fixed] = mean / np.maximum(free.sum(axis=0), 1e-300)
            options -= expected
        worth += self._regret
        # Positive regrets shrink by the larger factor, and negative ones by the smaller.
        np.maximum(worth * (number**1.5 / (number**1.5 + 1)), worth / 2, out=self._regret)
        self._match_regrets()
        self._plan_total += number**2 * self.plan
        self._total_weight += number**2

    def average(self) -> Floats:
        return self._plan_total / self._total_weight


def discounted_cfr(form: BettingForm, *, most_rounds: int) -> Iterator[Average]:
    """Yield ever better plans. How good they are is for the verifier to say.

    >>> from lpgames.catalog import OneCardPoker
    >>> from lpgames.families.poker.solve.form import betting_form
    >>> form = betting_form(OneCardPoker(cards=3), {})
    >>> list(discounted_cfr(form, most_rounds=200))[-1].gap < 0.005
    True
    """
    # Freeing one large block makes glibc keep each round's scratch arrays. Otherwise it may hand
    # them back to the system every time, and page faults then take over half of the run.
    np.empty(30_000_000, np.uint8)
    first, second = map(_RegretMinimiser, form.sides)
    next_check = _ROUNDS_BETWEEN_CHECKS
    for number in range(1, most_rounds + 1):
        first.learn(second.plan, number)
        second.learn(first.plan, number)
        if number in (next_check, most_rounds):
            next_check += _ROUNDS_BETWEEN_CHECKS + number // 20
            plans = first.average(), second.average()
            yield Average(number, form.gap(plans), plans)
