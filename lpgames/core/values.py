"""Read the states that a claim names, and hold its values to proven bounds."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lpgames.core.results import Verdict
from lpgames.core.verdicts import first_few, unjudged
from lpgames.errors import InputError

_State = TypeVar("_State", bound=Hashable)


def read_states(
    keys: Iterable[Hashable], state_of: Callable[[Hashable], _State]
) -> tuple[dict[_State, Hashable], tuple[str, ...]]:
    """Give the key that stands for each state, and the faults.

    `state_of` raises `InputError` for a key that is no state which play can reach.
    """
    states: dict[_State, Hashable] = {}
    faults = []
    for key in keys:
        try:
            state = state_of(key)
        except InputError as error:
            faults.append(f"The game has no state {str(key)!r}. {error}")
            continue
        if states.setdefault(state, key) is not key:
            faults.append(f"{str(states[state])!r} and {str(key)!r} are the same state.")
    return states, first_few(faults, "unknown or repeated states")


def judge_values(
    claimed: Sequence[object],
    bounds: ArrayLike,
    tolerance: ArrayLike,
    name: Callable[[int], str],
    *,
    faults: Sequence[str] = (),
    states: int | None = None,
) -> Verdict:
    """Pass values that are within the tolerance of all that their bounds allow.

    One that is within it of only a part is left unjudged.

    Parameters
    ----------
    bounds, tolerance
        A ``(lower, upper)`` pair for each value; and one tolerance for all, or one for each.
    name
        Names the state of the value with this index.
    faults, states
        Problems with the claim's keys, and how many states the game has.
    """
    if not len(claimed):
        return Verdict(tuple(faults) or ("No values are listed.",))
    given = np.array([_as_float(value) for value in claimed])
    lower, upper = np.asarray(bounds, float).T
    allowed = np.broadcast_to(np.asarray(tolerance, float), given.shape)
    with np.errstate(invalid="ignore"):
        errors = np.maximum(abs(given - lower), abs(given - upper))
    errors[np.isnan(errors)] = np.inf
    errors[(given == lower) & (given == upper)] = 0
    near = np.isfinite(given) & (lower - allowed <= given) & (given <= upper + allowed)
    wrong, unsure = (np.flatnonzero((errors > allowed) & kind) for kind in (~near, near))
    sentences = (
        f"The value at {name(at)!r} is {_truth(lower[at], upper[at], allowed[at])}, not "
        f"{given[at]:.10g}. The error of {errors[at]:.6g} is above the tolerance of "
        f"{allowed[at]:.3g}."
        for at in wrong[np.argsort(-errors[wrong], kind="stable")].tolist()
    )
    worst = int(errors.argmax())
    among = "" if states is None else f" of {max(states, len(given)):,}"
    verdict = Verdict(
        (*first_few(sentences, "wrong values", len(wrong)), *faults),
        tolerance=float(allowed[worst]),
        notes=(f"Checked the values of {len(given):,}{among} states.",),
        details={"largest_error": float(errors[worst])} if math.isfinite(errors[worst]) else {},
    )
    for at in unsure[:1].tolist():
        truth = _truth(lower[at], upper[at], 0)
        note = f"{len(unsure):,} of them could not be judged. That at {name(at)!r} is {truth}."
        return unjudged(verdict, note)
    return verdict


def _as_float(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _truth(lower: float, upper: float, allowed: float) -> str:
    if lower == upper or upper - lower <= allowed:
        return f"{(lower + upper) / 2:.10g}"
    return f"only known to lie in [{lower:.17g}, {upper:.17g}]"
