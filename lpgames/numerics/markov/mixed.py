"""A mixed equilibrium, for when pure best responses go round in circles.

The game is cut down to its contested states, with play elsewhere held fixed. There the logit
equilibria are followed from even play towards best responses (McKelvey and Palfrey), and a point on
that path is polished into an equilibrium. A state that then wants to switch joins the contested
ones. The search can fail, and gives the best that it found.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lpgames.core.arrays import Bools, Floats, Ints
from lpgames.numerics.markov.chains import ending_at, total_reward
from lpgames.numerics.markov.stochastic_game import StochasticGame
from lpgames.numerics.paths import by_differences, follow

_MOST_CONTESTED_CHOICES = 120
_GOOD_ENOUGH = 2e-14
_PATH_STEPS = 1000
_SHARPEST = 1e9
_SHIFT = 10.0
"""MINPACK's finite differences are relative, so the unknowns are kept away from 0."""


class _Subgame(NamedTuple):
    """The contested states' choices, as dense arrays. `choosers` are columns of `rewards`."""

    firsts: Ints
    sources: Ints
    choosers: Ints
    transitions: Floats
    rewards: Floats

    def advantages(self, mix: Floats) -> Floats:
        step = np.add.reduceat(mix[:, None] * self.transitions, self.firsts)
        paid = np.add.reduceat(mix[:, None] * self.rewards, self.firsts)
        # The slight excess keeps a mix that never ends from making the system singular.
        values = np.linalg.solve(np.eye(len(step)) * (1 + 1e-15) - step, paid)
        gains = self.rewards + self.transitions @ values - values[self.sources]
        return np.asarray(gains[np.arange(len(mix)), self.choosers])

    def softmax(self, scores: Floats) -> Floats:
        weights = np.exp(scores - np.maximum.reduceat(scores, self.firsts)[self.sources])
        return np.asarray(weights / np.add.reduceat(weights, self.firsts)[self.sources])


def mixed_equilibrium(game: StochasticGame, profile: Floats) -> Floats:
    """Search from `profile`, whose mixed states are the contested ones."""
    process = game.process
    contested, best, least = process.highest(profile) < 1, profile, np.inf
    while (free := contested[process.sources]).sum() <= _MOST_CONTESTED_CHOICES:
        subgame, profile = _subgame(game, profile, contested), profile.copy()
        if not np.isfinite(subgame.rewards).all():
            break
        enough = _GOOD_ENOUGH * float(abs(subgame.rewards).max())
        profile[free] = _equilibrium(subgame, profile[free], enough)
        values = total_reward(process.mixing(profile))[0]
        with np.errstate(invalid="ignore"):
            gains = game.to_chooser(process.look_ahead(values) - values[process.sources])
        if (regrets := np.nan_to_num(process.highest(gains))).max() < least:
            best, least = profile, regrets.max()
        regrets[contested] = 0
        if regrets.max() <= enough + _GOOD_ENOUGH * abs(values).max():
            break
        contested |= regrets > regrets.max() / 2
    return best


def _subgame(game: StochasticGame, profile: Floats, contested: Bools) -> _Subgame:
    process, count, columns = game.process, int(contested.sum()), game.columns
    chain = process.mixing(profile)
    # Each contested state gets a column, which is paid 1 on first arriving there.
    wide = chain.paying(np.pad(chain.rewards, ((0, 0), (0, count))))
    onward = total_reward(ending_at(wide, contested, np.eye(count, columns + count, columns)))[0]
    free = np.flatnonzero(contested[process.sources])
    reached = process.transitions[free] @ onward
    _, firsts, sources = np.unique(process.sources[free], return_index=True, return_inverse=True)
    choosers = np.maximum(game.owners[process.sources[free]], 0).astype(np.int64)
    rewards = process.rewards[free] + reached[:, :columns]
    return _Subgame(firsts, sources, choosers, reached[:, columns:], rewards)


def _equilibrium(subgame: _Subgame, guess: Floats, enough: float) -> Floats:
    unit = float(abs(subgame.advantages(subgame.softmax(np.zeros(len(guess))))).max()) or 1.0
    best, least = guess, np.inf
    for start in _starts(subgame, guess, unit):
        mix = _polished(subgame, start, unit)
        if (regret := subgame.advantages(mix).max()) < least:
            best, least = mix, regret
        if least <= enough:
            break
    return best


def _starts(subgame: _Subgame, guess: Floats, unit: float) -> Iterator[Floats]:
    """Offer the guess, and then the logit equilibrium each time that it is four times sharper."""

    def imbalance(point: Floats) -> Floats:
        scores, sharpness = point[:-1], point[-1]
        return np.asarray(scores - sharpness * subgame.advantages(subgame.softmax(scores)) / unit)

    yield guess
    milestone = 4.0
    for point in follow(by_differences(imbalance), np.zeros(len(guess) + 1), _PATH_STEPS):
        if point[-1] > milestone:
            yield subgame.softmax(point[:-1])
            milestone = 4 * point[-1]
        if not 0 <= point[-1] < _SHARPEST:
            return


def _polished(subgame: _Subgame, start: Floats, unit: float) -> Floats:
    """Solve ``z - x = a(x)``, where the mix ``x`` is the projection of ``z`` (Robinson's map)."""
    from scipy.optimize import root

    def mix(point: Floats) -> Floats:
        parts = np.split(point - _SHIFT, subgame.firsts[1:])
        return np.concatenate([_onto_simplex(part) for part in parts])

    def imbalance(point: Floats) -> Floats:
        mixed = mix(point)
        return np.asarray(point - _SHIFT - mixed - subgame.advantages(mixed) / unit)

    settings: Any = {"eps": 1e-13, "xtol": 1e-15, "ftol": 1e-15, "maxiter": 25 * len(start)}
    first = start + _SHIFT + subgame.advantages(start) / unit
    return mix(root(imbalance, first, method="lm", options=settings).x)


def _onto_simplex(point: Floats) -> Floats:
    descending = np.sort(point)[::-1]
    level = ((np.cumsum(descending) - 1) / np.arange(1, len(point) + 1)).max()
    weights = np.maximum(point - level, 0)
    return np.asarray(weights / weights.sum())
