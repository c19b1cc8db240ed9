"""Equilibria of a table for any number of players, support by support.

A *support* says which strategies each player uses. On it, an equilibrium solves polynomial
equations: those strategies earn the same, and each mix sums to 1. Newton's method seeks the roots
from many starts at once. Nothing proves that it finds them all.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product

import numpy as np

from lpgames.catalog.table import TableGame, numbered
from lpgames.core.arrays import Bools, Floats
from lpgames.core.exact import rationals
from lpgames.core.numbers import as_fraction
from lpgames.errors import TooLargeError
from lpgames.families.trees.solve.nash import policy_at, scaled_payoffs, table_form
from lpgames.numerics.rational_lp import unit_range

MOST_SUPPORTS = 400
"""3 x 3 x 3 has 343, and five players with two strategies have 243."""

_STARTS = {0: 0, 1: 6, 2: 12}
"""By the number of players who mix. With up to two the equations are linear."""
_STARTS_FOR_POLYNOMIALS = 80
_STEPS = 60
_APART = 1e-4
_IN_PLAY = 1e-6


def require_few_supports(counts: Sequence[int]) -> None:
    """Refuse by counting."""
    if max(counts) > MOST_SUPPORTS or math.prod(2**count - 1 for count in counts) > MOST_SUPPORTS:
        raise TooLargeError(
            f"The limit for listing the equilibria of three or more players is {MOST_SUPPORTS} "
            "supports, as in 3 x 3 x 3 or five players with two strategies. The concept 'pure' "
            "lists the pure equilibria of larger games."
        )


def mixed_equilibria(table: TableGame, seed: int) -> Iterator[tuple[Floats, bool]]:
    """Give each equilibrium's probabilities in one row, and whether it stands for a continuum."""
    sizes = table.payoffs.shape[1:]
    payoffs = [unit_range(own)[0].astype(float) for own in rationals(table.payoffs)]
    supports = [one for one in product(*map(_subsets, sizes)) if not _has_dominated(payoffs, one)]
    mixers = (sum(len(own) > 1 for own in support) for support in supports)
    support_of = np.repeat(
        np.arange(len(supports)), [_STARTS.get(count, _STARTS_FOR_POLYNOMIALS) for count in mixers]
    )
    masks = [
        [s in own for own, size in zip(one, sizes, strict=True) for s in range(size)]
        for one in supports
    ]
    if not len(support_of):
        return
    played = np.array(masks)[support_of]
    roots, singular = _roots(payoffs, played, np.random.default_rng(seed))
    for number in range(len(supports)):
        distinct: list[int] = []
        for row in np.flatnonzero((support_of == number) & ~np.isnan(roots[:, 0])).tolist():
            if all(abs(roots[row] - roots[other]).max() > _APART for other in distinct):
                distinct.append(row)
        flat = [row for row in distinct if singular[row]]
        if len(flat) > 1:
            yield max(roots[flat], key=lambda root: root[root > 0].min()), True
        yield from ((roots[row], False) for row in distinct if len(flat) < 2 or row not in flat)


def _subsets(size: int) -> list[tuple[int, ...]]:
    return [own for count in range(1, size + 1) for own in combinations(range(size), count)]


def _has_dominated(payoffs: list[Floats], support: tuple[tuple[int, ...], ...]) -> bool:
    """Tell whether a strategy is no best reply to any mix that uses all of the others' supports."""
    for player, own in enumerate(payoffs):
        met = own[np.ix_(*support[:player], range(own.shape[player]), *support[player + 1 :])]
        rows = np.moveaxis(met, player, 0).reshape(own.shape[player], -1)
        margins = rows[:, None] - rows[list(support[player])]
        if ((margins.min(axis=2) >= 0) & (margins.max(axis=2) > 0)).any():
            return True
    return False


@np.errstate(all="ignore")
def _roots(
    payoffs: list[Floats], played: Bools, generator: np.random.Generator
) -> tuple[Floats, Bools]:
    """Run a start for each row of `played`. Give NaN for those that end at no equilibrium.

    The unknowns are the probabilities and then each player's payoff. Every other start also
    heeds the inequalities, which finds the part of a continuum that meets them.
    """
    players, (starts, moves) = len(payoffs), played.shape
    owners = np.repeat(np.eye(players), payoffs[0].shape, axis=0)
    shares = generator.exponential(size=played.shape) ** 1.5 * played
    points = np.hstack([shares / (shares @ owners @ owners.T), np.full((starts, players), 0.5)])
    roots, singular = np.full(played.shape, np.nan), np.zeros(starts, dtype=bool)
    live, identity = np.arange(starts), np.eye(moves + players)
    for step in range(_STEPS):
        point, used = points[live], played[live]
        shares, slopes = point[:, :moves], _slopes(payoffs, point[:, :moves])
        excess = (slopes @ shares[..., None])[..., 0] / (players - 1) - point[:, moves:] @ owners.T
        heeds = ((live % 2 == 1) & (step > 0))[:, None]
        binding, negative = used | (heeds & (excess > 0)), heeds & (shares < 0)
        residuals = np.hstack([excess * binding, shares @ owners - 1, (shares - 0.01) * negative])
        jacobian = np.zeros((len(live), 2 * moves + players, moves + players))
        jacobian[:, :moves, :moves], jacobian[:, :moves, moves:] = slopes, -owners
        jacobian[:, :moves] *= binding[..., None]
        jacobian[:, moves:-moves, :moves] = owners.T
        jacobian[:, -moves:] = identity[:moves] * negative[..., None]
        jacobian[:, :, :moves] *= used[:, None]
        normal = jacobian.mT @ jacobian
        normal[:, :moves] += identity[:moves] * ~used[..., None]
        error = abs(residuals).max(axis=1)
        done = error < 1e-15 if step < _STEPS - 1 else error < 1e-12
        good = done & (excess.max(axis=1) < 1e-11) & ((shares > _IN_PLAY) == used).all(axis=1)
        roots[live[good]] = shares[good]
        singular[live[good]] = np.linalg.eigvalsh(normal[good])[:, 0] < 1e-13
        going = ~done & (abs(point).max(axis=1) < 20)
        pull = (jacobian.mT @ residuals[..., None])[going]
        change = np.linalg.solve(normal[going] + 1e-12 * identity, pull)[..., 0]
        length, live = abs(change).max(axis=1, initial=0), live[going]
        points[live] -= change / np.maximum(1, 2 * length)[:, None]
        if not len(live := live[(length > 1e-9) | (error[going] < 1e-7)]):
            break
    return roots, singular


def _slopes(payoffs: list[Floats], shares: Floats) -> Floats:
    """Give, for each row of `shares`, each strategy's payoff against each other strategy."""
    sizes, ends = payoffs[0].shape, np.cumsum(payoffs[0].shape)
    spans = [slice(end - size, end) for end, size in zip(ends, sizes, strict=True)]
    slopes = np.zeros((*shares.shape, shares.shape[1]))
    for pair in combinations(range(len(sizes)), 2):
        rest = np.ones((len(shares), 1))
        for span in (span for player, span in enumerate(spans) if player not in pair):
            rest = (rest[..., None] * shares[:, None, span]).reshape(len(shares), -1)
        for one, other in (pair, pair[::-1]):
            cells = np.moveaxis(payoffs[one], (one, other), (-2, -1)).reshape(rest.shape[1], -1)
            slopes[:, spans[one], spans[other]] = (rest @ cells).reshape(
                -1, sizes[one], sizes[other]
            )
    return slopes


def linear_equilibrium(table: TableGame, played: Bools) -> list[Fraction] | None:
    """Solve a support in fractions, if just two players mix and their equations have one root."""
    masks = np.split(played, np.cumsum(table.payoffs.shape[1:-1]))
    mixers = [player for player, mask in enumerate(masks) if mask.sum() > 1]
    if len(mixers) != 2:
        return None
    sizes = [int(masks[player].sum()) for player in mixers]
    payoffs = table.payoffs[np.ix_(np.array(mixers), *masks)].reshape(2, *sizes)
    form = table_form(TableGame(payoffs, tuple(map(numbered, sizes))))
    scaled = [scaled_payoffs(form, player) for player in (0, 1)]
    if not (policy := policy_at(form.players, scaled, [list(range(size + 1)) for size in sizes])):
        return None
    mixes = {player: iter(own[()].values()) for player, own in zip(mixers, policy, strict=True)}
    return [
        as_fraction(next(mixes[player]) if used and player in mixes else int(used))
        for player, mask in enumerate(masks)
        for used in mask
    ]
