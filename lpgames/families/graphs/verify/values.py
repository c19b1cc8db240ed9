"""Hold claimed values, state by state, to proven bounds."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from lpgames.core.arrays import Floats, Ints
from lpgames.core.numbers import Number
from lpgames.core.results import Verdict
from lpgames.core.rules import state_name
from lpgames.core.tolerances import VERIFY_SHARE
from lpgames.errors import InputError
from lpgames.families.graphs.verify.listing import Listing
from lpgames.families.graphs.verify.rule_checks import plain
from lpgames.game import Chance, State, Terminal

_FAULTS_NAMED = 5


def default_tolerance(listing: Listing, size: Any) -> Any:
    """Give a share of the stakes: the game's own, or else a value's `size`.

    Near 0 the stakes are 1, or the largest reward if that is less.
    """
    least = listing.process.unit or 1.0
    stakes = getattr(listing.game, "stakes", None)
    return VERIFY_SHARE * (np.maximum(size, least) if stakes is None else size * 0 + float(stakes))


def judge_values(
    listing: Listing,
    shown: Ints,
    claimed: Mapping[Hashable, Number],
    bounds: tuple[Floats, Floats],
    tolerance: float | None,
) -> Verdict:
    """Judge the first player's values, by state or by name, at the states `shown` or at endings."""
    found, unknown = _locate(listing, shown, claimed, bounds)
    keys = list(found)
    lower, upper = np.array(list(found.values())).reshape(-1, 2).T
    given = np.array([_as_float(claimed[key]) for key in keys])
    with np.errstate(invalid="ignore"):
        errors = np.maximum(abs(given - lower), abs(given - upper))
    errors = np.where(
        (given == lower) & (given == upper), 0, np.where(np.isnan(errors), np.inf, errors)
    )
    sizes = np.where(np.isfinite(lower), abs(lower), 0)
    allowed = default_tolerance(listing, sizes) if tolerance is None else sizes * 0 + tolerance
    wrong = np.flatnonzero(errors > allowed)
    problems = [
        f"The value at {_name(listing, keys[at])!r} is "
        f"{_truth(lower[at], upper[at], allowed[at])}, not {given[at]:.10g}. The error of "
        f"{errors[at]:.6g} is above the tolerance of {allowed[at]:.3g}."
        for at in wrong[np.argsort(-errors[wrong], kind="stable")[:_FAULTS_NAMED]]
    ]
    if len(wrong) > _FAULTS_NAMED:
        problems.append(f"There are {len(wrong) - _FAULTS_NAMED:,} more wrong values.")
    problems += [f"Play cannot reach a state {str(key)!r}." for key in unknown[:_FAULTS_NAMED]]
    if not keys:
        return Verdict(tuple(problems) or ("No values are listed.",))
    worst = int(errors.argmax())
    return Verdict(
        tuple(problems),
        tolerance=float(allowed[worst]),
        notes=(f"Checked the values of {len(keys):,} of {max(len(shown), len(keys)):,} states.",),
        details={"largest_error": float(errors[worst])} if math.isfinite(errors[worst]) else {},
    )


def _locate(
    listing: Listing, shown: Ints, claimed: Mapping[Hashable, Number], bounds: tuple[Floats, Floats]
) -> tuple[dict[Hashable, Any], list[Hashable]]:
    """Give the bounds for each claimed state, and the keys that are no states.

    From a later position, values for the whole game list much that cannot follow. That is skipped.
    """
    game: Any = listing.game
    pairs = zip(*(side[shown].tolist() for side in bounds), strict=True)
    known = dict(zip((plain(listing.states[at]) for at in shown.tolist()), pairs, strict=True))
    for state, payoffs in listing.endings.items():
        known[plain(state)] = (float(payoffs[0]),) * 2
    if not all(key in known for key in claimed):
        known = {state_name(game, state): pair for state, pair in known.items()} | known
    found, unknown = {}, []
    for key in claimed:
        try:
            found[key] = known.get(key) or _by_rules(game, game.parse_position(str(key)), known)
        except (InputError, AttributeError):
            unknown.append(key)
        except KeyError:
            unknown += [key] * listing.from_opening
    return found, unknown


def _by_rules(game: Any, state: State, known: Mapping[State, Any]) -> Any:
    """Value an ending or a roll that an engine does not list. Raise `KeyError` for the rest."""
    if state in known:
        return known[state]
    turn = game.turn(state)
    if isinstance(turn, Terminal):
        return (float(turn.payoffs[0]),) * 2
    if not isinstance(turn, Chance) or getattr(game, "discount", 1) != 1:
        raise KeyError(state)
    mean = np.zeros(2)
    for outcome, chance in turn.outcomes:
        ends = isinstance(game.turn(following := game.play(state, outcome)), Terminal)
        paid = float(game.reward(state, outcome)[0]) if hasattr(game, "reward") else 0.0
        after = _by_rules(game, following, known) if ends else known[following]
        mean += float(chance) * (paid + np.array(after))
    return tuple(mean)


def _as_float(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _name(listing: Listing, key: Hashable) -> str:
    return key if isinstance(key, str) else state_name(listing.game, key)


def _truth(lower: float, upper: float, allowed: float) -> str:
    if lower == upper or upper - lower <= allowed:
        return f"{(lower + upper) / 2:.10g}"
    return f"only known to lie in [{lower:.17g}, {upper:.17g}]"
