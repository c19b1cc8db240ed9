"""Judge a correlated strategy: a lottery over the cells of a table.

A mediator draws a cell and tells each player only their own part. In a correlated equilibrium
nobody gains by swapping any advice for another strategy. In a coarse one nobody gains by ignoring
the mediator altogether. All arithmetic is exact.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array
from lpgames.core.exact import rationals
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.results import Verdict
from lpgames.core.strategies import FLOAT_NOISE, LARGEST_ROUNDING, ROUNDING_PER_ENTRY
from lpgames.core.tolerances import ROUNDING, joint_stakes, least_tolerance, spread_in_play
from lpgames.core.verdicts import first_few, profile_verdict
from lpgames.errors import InputError
from lpgames.game import Action

Lottery: TypeAlias = dict[tuple[int, ...], Fraction]


def check_correlated(
    table: TableGame,
    joint: Mapping[tuple[Action, ...], Number],
    *,
    coarse: bool,
    tolerance: float | None = None,
    share: float | None = None,
) -> Verdict:
    """Pass a lottery if the players' gains from disobeying sum to at most `tolerance`.

    Unless it is given, that is `share` of the stakes in play, or else the default of `verify`.

    >>> from lpgames.catalog.table import as_table
    >>> chicken = as_table([[(6, 6), (2, 7)], [(7, 2), (0, 0)]])
    >>> check_correlated(chicken, {("1", "1"): 1}, coarse=False).problems[0]
    "Player 1 gains 1 by playing '2' when told to play '1'."
    """
    lottery, problems = _read(table, joint)
    total = sum(lottery.values())
    slack = min(ROUNDING_PER_ENTRY * len(joint), LARGEST_ROUNDING)
    if not problems and float(abs(total - 1)) > slack:
        problems = [f"The probabilities sum to {float(total):.6g}, not 1."]
    if problems:
        return Verdict(first_few(problems, "problems"), tolerance=tolerance)
    lottery = {cell: chance / total for cell, chance in lottery.items()}
    if tolerance is None and share is None:
        tolerance = _default_tolerance(table, lottery, coarse)
    elif tolerance is None:
        assert share is not None
        tolerance = share * joint_stakes(
            spread_in_play([(chance, own[cell]) for cell, chance in lottery.items()], own.flat)
            for own in rationals(table.payoffs)
        )
    values, best, sentences = zip(
        *(_best_deviation(table, lottery, player, coarse) for player in range(table.players)),
        strict=True,
    )
    change = float(abs(total - 1))
    notes = (f"Renormalised the lottery; its sum changed by {change:.3g}.",) * (
        change > FLOAT_NOISE
    )
    return profile_verdict(
        values, best, None, tolerance, lambda player, _: sentences[player], notes, exact=True
    )


def _default_tolerance(table: TableGame, lottery: Lottery, coarse: bool) -> float:
    """Excuse what rounding the cells between the advised strategies could do to each swap."""
    chances = np.zeros(table.payoffs.shape[1:])
    chances[tuple(zip(*lottery, strict=True))] = list(map(float, lottery.values()))
    advised = [sorted(set(places)) for places in zip(*lottery, strict=True)]
    excused, at_stake = 0.0, list[float]()
    for player, payoffs in enumerate(table.payoffs):
        cells = np.ix_(
            *(
                range(len(table.labels[player])) if who == player else places
                for who, places in enumerate(advised)
            )
        )
        rows, weights = (
            np.moveaxis(array[cells], player, 0).reshape(len(table.labels[player]), -1)
            for array in (payoffs, chances)
        )
        swaps = []
        for advice in advised[player]:
            leads = (rows - rows[advice]).astype(float)
            moved = np.where(weights[advice] > 0, abs(leads), np.maximum(-leads, 0))
            swaps.append((leads @ weights[advice], ROUNDING * moved.sum(axis=1)))
            at_stake += abs(leads).max(axis=1).tolist()
        for gains, allowances in [np.sum(swaps, axis=0)] if coarse else swaps:
            excused += max(gains.max(), 0) - max((gains - allowances).max(), 0)
    return least_tolerance(at_stake) + excused


def payoff_ceiling(table: TableGame, objective: Array, prices: Sequence[Array]) -> Fraction:
    """Bound the mean of `objective` over all lotteries that the players obey.

    ``prices[player][advice, other]`` weighs the gain from following that advice and not playing
    the other strategy. Those gains have a mean of 0 or more, so adding them to the objective
    cannot lower it, and no mean exceeds the largest cell. Any prices give a true bound. If a
    player's prices have a single row, it applies to all advice and the bound holds for coarse
    equilibria too.

    >>> from lpgames.catalog.table import as_table
    >>> dilemma = as_table([[(3, 3), (0, 4)], [(4, 0), (1, 1)]])
    >>> payoff_ceiling(dilemma, dilemma.fractions.sum(axis=0), [np.array([[0, 2]])] * 2)
    Fraction(2, 1)
    """
    bound = objective.copy()
    for player, (own, own_prices) in enumerate(zip(rationals(table.payoffs), prices, strict=True)):
        payoffs = np.moveaxis(own, player, 0)
        view = np.moveaxis(bound, player, 0)
        for advice, other in np.argwhere(own_prices > 0):
            told = slice(None) if len(own_prices) == 1 else advice
            view[told] += own_prices[advice, other] * (payoffs[told] - payoffs[other])
    return as_fraction(bound.max())


def _read(
    table: TableGame, joint: Mapping[tuple[Action, ...], Number]
) -> tuple[Lottery, list[str]]:
    places = [{name: place for place, name in enumerate(names)} for names in table.labels]
    lottery: Lottery = {}
    problems = []
    for actions, share in joint.items():
        names = tuple(map(str, actions)) if isinstance(actions, tuple) else (str(actions),)
        try:
            cell = _cell(places, names)
            lottery[cell] = lottery.get(cell, Fraction(0)) + _probability(share)
        except InputError as error:
            problems.append(f"At ({', '.join(names)}): {error}.")
    return {cell: share for cell, share in lottery.items() if share}, problems


def _cell(places: list[dict[str, int]], names: tuple[str, ...]) -> tuple[int, ...]:
    if len(names) != len(places):
        raise InputError(f"expected a strategy for each of {len(places)} players")
    for player, (own, name) in enumerate(zip(places, names, strict=True), 1):
        if name not in own:
            raise InputError(f"player {player} has no strategy {name!r}")
    return tuple(own[name] for own, name in zip(places, names, strict=True))


def _probability(share: Number) -> Fraction:
    exact = as_fraction(share)
    if exact < -FLOAT_NOISE:
        raise InputError("the probability is negative")
    if exact > 1 + LARGEST_ROUNDING:
        raise InputError("the probability is over 1, so the sum is not 1")
    return max(exact, Fraction(0))


def _best_deviation(
    table: TableGame, lottery: Lottery, player: int, coarse: bool
) -> tuple[Fraction, Fraction, str]:
    """Give a player's payoff, what the best disobedience earns, and what that is."""
    payoffs, names = np.moveaxis(table.fractions[player], player, -1), table.labels[player]
    earnings: dict[int, Array] = {}
    for cell, share in lottery.items():
        advice, others = cell[player], cell[:player] + cell[player + 1 :]
        earnings[advice] = earnings.get(advice, 0) + share * payoffs[others]
    value = sum((row[advice] for advice, row in earnings.items()), Fraction(0))
    if coarse:
        fixed = np.sum(list(earnings.values()), axis=0)
        gain = max(fixed.max() - value, Fraction(0))
        how = f"always playing {names[fixed.argmax()]!r}"
    else:
        swaps = {advice: row.max() - row[advice] for advice, row in earnings.items()}
        gain, worst = sum(swaps.values()), max(swaps, key=swaps.__getitem__)
        how = f"playing {names[earnings[worst].argmax()]!r} when told to play {names[worst]!r}"
        how += ", among other swaps" if swaps[worst] < gain else ""
    return value, value + gain, f"Player {player + 1} gains {float(gain):.6g} by {how}."
