"""Solve a large deck on runs of neighbouring cards, and cut the runs until that loses nothing.

Good play changes at a few thresholds, so the program over runs stays small whatever the deck.
After each solution, a run is cut wherever a player's best reply changes inside it. Once no run is
cut, every card in a run has the same best reply, and the solution is one of the whole game.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from lpgames.catalog.one_card_poker import OneCardPoker
from lpgames.core import progress
from lpgames.core.arrays import Array, Floats, Ints
from lpgames.families.poker.model.hand_strategies import Lock
from lpgames.families.poker.solve.form import BettingForm, Plans, Side, betting_form
from lpgames.families.poker.solve.hand_groups import lock_colours
from lpgames.families.poker.solve.program import BettingProgram

_FIRST_RUNS = 24
_MANY_RUNS = 120
_CUTS_A_PASS = 12
# Actions this close, as a share of the most that a card can win, count as equally good.
_TIE = 1e-11


class Work(NamedTuple):
    """About how many entries a program has, and how often it is solved."""

    entries: float
    passes: int


def expected_work(game: OneCardPoker, locks: Mapping[int, Lock], entries: int) -> Work:
    """Guess what `solve_by_runs` will do, if the program over single cards has `entries`.

    >>> expected_work(OneCardPoker(cards=1000), {}, 35_000)
    Work(entries=2100.0, passes=4)
    """
    first = len(_first_starts(game, locks))
    # Every further bet or raise brings thresholds of its own, up to about a hundred.
    runs = min(game.cards, first + min(4 * len(game.tree), _MANY_RUNS))
    return Work(entries * runs / game.cards, 1 + (runs - first) // _CUTS_A_PASS)


def solve_by_runs(
    whole: BettingForm,
    locks: Mapping[int, Lock],
    solve: Callable[[BettingProgram], Plans | None],
    *,
    enough: float,
) -> Plans | None:
    """Give plans for every card of `whole`, or None if `solve` fails on the way.

    A solver's noise can go on cutting runs. Once they are many, a gap of `enough` chips will do.
    """
    game = whole.game
    assert isinstance(game, OneCardPoker)
    starts = _first_starts(game, locks)
    with progress.task("Refining the deck") as advance:
        while plans := solve(BettingProgram(betting_form(game, locks, starts))):
            sizes = np.diff(starts, append=game.cards)
            played = [np.repeat(plan.astype(float), sizes, axis=1) for plan in plans]
            gain, cuts = _best_response(whole.sides[0], played[0], played[1], starts)
            other_gain, other_cuts = _best_response(whole.sides[1], played[1], played[0], starts)
            finer = np.unique(np.concatenate([starts, cuts, other_cuts]))
            gap = (gain + other_gain) * float(game.stakes) / whole.deal_weight
            if len(finer) == len(starts) or (len(finer) > _MANY_RUNS and abs(gap) < enough):
                return np.repeat(plans[0], sizes, axis=1), np.repeat(plans[1], sizes, axis=1)
            starts = finer
            advance(1)
    return None


def _first_starts(game: OneCardPoker, locks: Mapping[int, Lock]) -> Ints:
    evenly = np.linspace(0, game.cards, _FIRST_RUNS, endpoint=False).astype(int)
    locked = [_changes(np.array(lock_colours(lock, game.cards))) for lock in locks.values()]
    return np.unique(np.concatenate([evenly, *locked]))


def _changes(labels: Array) -> Ints:
    return np.flatnonzero(labels[1:] != labels[:-1]) + 1


def _best_response(side: Side, plan: Floats, other: Floats, starts: Ints) -> tuple[float, Ints]:
    """Give a best response's gain, and where it changes within the runs that could do better."""
    worth = side.best_worth(other)
    tie = _TIE * abs(worth[0]).max()
    gains = worth[0] - (plan * side.immediate_worth(other)).sum(axis=0)
    unsettled = np.maximum.reduceat(gains, starts) > tie
    cuts = []
    for choice in side.choices:
        options = worth[choice.sequences]
        changes = _changes((options >= options.max(axis=0) - tie).argmax(axis=0))
        cuts.append(changes[unsettled[np.searchsorted(starts, changes, side="right") - 1]])
    return float(gains.sum()), np.concatenate(cuts)
