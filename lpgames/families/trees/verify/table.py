"""Judge mixed strategies in a payoff table.

Large tables are judged in floats with a bound on the rounding. Where that bound could change the
verdict, and for small tables, the arithmetic is rational.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from operator import sub

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array
from lpgames.core.claims import Strategy
from lpgames.core.exact import rationals
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.results import Verdict
from lpgames.core.strategies import StrategyReader
from lpgames.core.tolerances import joint_stakes, solve_tolerance
from lpgames.core.verdicts import deviation_sentence, guarantee_verdict, profile_verdict
from lpgames.families.trees.verify.table_rounding import table_tolerance

_MOST_PAYOFFS_FOR_FRACTIONS = 20_000


def check_table(
    game: TableGame,
    strategies: Mapping[int, Strategy],
    *,
    tolerance: float | None = None,
    share: float | None = None,
    player: int | None = None,
    exact: bool | None = None,
) -> Verdict:
    """Judge a profile, or find what the strategy of `player` guarantees.

    >>> from lpgames.catalog.table import as_table
    >>> pennies = as_table([[1, -1], [-1, 1]])
    >>> check_table(pennies, {0: {"start": {"1": 1}}, 1: {"start": {"1": 1}}}).problems[0]
    "Player 2 gains 2 by playing '2' at 'start'."
    """
    reader = StrategyReader(strategies)
    read = [
        reader.probabilities(mover, game.start(), "start", game.labels[mover])
        for mover in (range(game.players) if player is None else [player])
    ]
    reader.report_unused(game.players)
    if reader.problems():
        return Verdict(reader.problems(), notes=reader.notes())
    mixes = [rationals(np.array(mix, dtype=object)) for mix in read]
    if player is not None:
        played = np.flatnonzero(mixes[0])
        rows = rationals(np.moveaxis(game.payoffs[player], player, 0)[played])
        worst = np.tensordot(mixes[0][played], rows, 1).min()
        return guarantee_verdict(as_fraction(worst), reader.notes(), exact=True)

    asked, spreads = tolerance, []
    if tolerance is None and share is not None:
        spreads = [_spread(game, mover, mixes) for mover in range(game.players)]
        tolerance = share * joint_stakes(spreads)
    if exact is None:
        exact = game.payoffs.size <= _MOST_PAYOFFS_FOR_FRACTIONS
    rounding = 0.0 if exact else _rounding(game, mixes)
    worths = [pure_payoffs(game, mover, mixes, exact=exact) for mover in range(game.players)]
    tolerance = table_tolerance(game, mixes, worths) if tolerance is None else tolerance
    if rounding > tolerance / 100:
        return check_table(game, strategies, tolerance=asked, share=share, exact=True)
    if not exact:
        mixes = [mix.astype(float) for mix in mixes]
    values = [as_fraction(np.dot(worth, mix)) for worth, mix in zip(worths, mixes, strict=True)]
    best = [as_fraction(worth.max()) + Fraction(0 if exact else rounding) for worth in worths]
    if share and spreads:
        tolerance = solve_tolerance(share, spreads, list(map(sub, best, values)))

    def explain(mover: int, gain: Number) -> str:
        action = game.labels[mover][int(worths[mover].argmax())]
        return deviation_sentence(mover, gain, action, "start", float(gain), game.player_names)

    total = game.constant_sum if game.players == 2 else None
    return profile_verdict(values, best, total, tolerance, explain, reader.notes(), exact=exact)


def pure_payoffs(game: TableGame, player: int, mixes: Sequence[Array], *, exact: bool) -> Array:
    """Give the payoff of each of a player's strategies against the others' mixes."""
    if not exact:
        return _against(game.floats[player], player, [mix.astype(float) for mix in mixes])
    played = [
        np.arange(len(mix)) if mover == player else np.flatnonzero(mix)
        for mover, mix in enumerate(mixes)
    ]
    payoffs = rationals(game.payoffs[player][np.ix_(*played)])
    return _against(payoffs, player, [mix[used] for mix, used in zip(mixes, played, strict=True)])


def _against(payoffs: Array, player: int, mixes: Sequence[Array]) -> Array:
    others = [mix for mover, mix in enumerate(mixes) if mover != player]
    return reduce(np.dot, reversed(others), np.moveaxis(payoffs, player, 0))


def _rounding(game: TableGame, mixes: Sequence[Array]) -> float:
    """Bound the error of any pure payoff that is summed in floats."""
    floats = [mix.astype(float) for mix in mixes]
    sizes = (
        _against(abs(game.floats[mover]), mover, floats).max() for mover in range(game.players)
    )
    limits = np.finfo(float)
    return float((max(sizes) * limits.eps + limits.smallest_subnormal) * (sum(map(len, mixes)) + 4))


def _spread(game: TableGame, player: int, mixes: Sequence[Array]) -> float:
    """Compute `spread_in_play` on whole arrays."""
    likeliest = tuple(int(mix.argmax()) for mix in mixes)
    # Taking out an offset first keeps differences that floats would lose.
    payoffs = (game.payoffs[player] - game.payoffs[player][likeliest]).astype(float)
    chances = reduce(np.multiply.outer, [mix.astype(float) for mix in mixes])
    spread = 2 * (chances * abs(payoffs - (chances * payoffs).sum())).sum()
    steps = np.diff(np.unique(payoffs))
    return float(max(spread, steps.min() if len(steps) else 0))
