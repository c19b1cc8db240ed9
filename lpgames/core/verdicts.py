"""Turn values and best responses into a verdict, in the same words for every kind of game."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from lpgames.core.display import player_text
from lpgames.core.numbers import Number, round_outward
from lpgames.core.results import Verdict
from lpgames.game import Action

LOCKED = "This is for the locked game: nobody may deviate where the lock applies."
PROBLEMS_SHOWN = 5


def first_few(sentences: Iterable[str], kind: str, count: int | None = None) -> tuple[str, ...]:
    """Cut a list of problems short. Given their `count`, only those that are shown get worded.

    >>> first_few("abcdefg", "letters")[-2:]
    ('e', 'There are 2 more letters.')
    """
    if count is None:
        sentences = list(sentences)
        count = len(sentences)
    more = count - PROBLEMS_SHOWN
    return (*islice(sentences, PROBLEMS_SHOWN), *[f"There are {more:,} more {kind}."] * (more > 0))


def unjudged(verdict: Verdict, note: str) -> Verdict:
    """Mark a verdict as not complete, with the reason."""
    return replace(verdict, complete=False, notes=(*verdict.notes, note))


def settled_by_values(verdict: Verdict) -> Verdict:
    """Complete the verdict on a first turn, given a value for the start of every later turn."""
    notes = tuple(note for note in verdict.notes if "INCOMPLETE" not in note)
    settled = "The values cover every later turn, and so settle the rest of the strategy."
    return replace(verdict, complete=True, notes=(*notes, settled))


def joined(strategies: Verdict, values: Verdict) -> Verdict:
    """Add the verdict on a claim's values to the verdict on its strategies."""
    return replace(
        strategies,
        problems=strategies.problems + values.problems,
        notes=strategies.notes + values.notes,
        tolerance=values.tolerance if strategies.tolerance is None else strategies.tolerance,
        complete=strategies.complete and values.complete,
        details={**strategies.details, **values.details},
    )


def deviation_sentence(
    player: int, gain: Number, action: Action, where: str, part: float, names: Sequence[str] = ()
) -> str:
    """Describe a profitable deviation, of which `part` arises at the information set `where`."""
    opening = f"Player {player_text(names, player)} gains {float(gain):.6g}"
    if part >= gain * (1 - 1e-9):
        return f"{opening} by playing {str(action)!r} at {where!r}."
    return (
        f"{opening} by deviating; the largest part, {part:.6g}, "
        f"comes from playing {str(action)!r} at {where!r}."
    )


def profile_verdict(
    values: Sequence[Number],
    best: Sequence[Number],
    constant_sum: Number | None,
    tolerance: float,
    explain: Callable[[int, Number], str],
    notes: tuple[str, ...],
    *,
    exact: bool,
) -> Verdict:
    """Compare the players' gains with the tolerance. `explain` describes one player's gain."""
    gains = [max(top - value, Fraction(0)) for top, value in zip(best, values, strict=True)]
    problems = []
    if sum(gains) > tolerance:
        greediest = sorted(range(len(gains)), key=gains.__getitem__, reverse=True)
        worth_naming = tolerance / len(gains)
        problems = [explain(p, gains[p]) for p in greediest if gains[p] > worth_naming]
        problems.append(
            f"The gains add up to {float(sum(gains)):.6g}, above the tolerance of {tolerance:.3g}."
        )
    bounds: tuple[Number, Number] | None = None
    if constant_sum is not None:
        # In fractions, since a huge value less a huge gain would lose the digits that matter.
        first, second = (Fraction(max(pair)) for pair in zip(best, values, strict=True))
        bounds = (Fraction(constant_sum) - second, first)
    if not exact:
        values = [float(value) for value in values]
        best = [float(top) for top in best]
        bounds = bounds and round_outward(*bounds)
    return Verdict(
        tuple(problems),
        values=tuple(values),
        best_responses=tuple(map(max, values, best)),
        bounds=bounds,
        tolerance=tolerance,
        notes=notes,
    )


def guarantee_verdict(worst: Number, notes: tuple[str, ...], *, exact: bool) -> Verdict:
    """Report what a lone strategy secures."""
    return Verdict(guarantee=worst if exact else round_outward(worst, worst)[0], notes=notes)
