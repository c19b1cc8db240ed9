"""Judge a solution, or the folder that it was saved to, as what it says that it is."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from lpgames.core.claims import Claim
from lpgames.core.family import Problem
from lpgames.core.options import NASH, Standard
from lpgames.core.results import Verdict
from lpgames.core.tolerances import AGREEMENT_SHARE
from lpgames.driver.families import Families
from lpgames.driver.judging import judge
from lpgames.driver.methods import concept_of
from lpgames.errors import InputError
from lpgames.formats.provenance import describe_game, posed_standard
from lpgames.formats.saved import SUMMARY, Run
from lpgames.game import Game

_REPEATED_SUM = 1 + 1e-6
"""A gap that is added up again from saved decimals may be this many times as large."""


def with_settings_of(run: Run, standard: Standard) -> Standard:
    """Take the run's position, lock and preferences, where the request has none."""
    try:
        saved = posed_standard(run.summary.get("settings", {}))
    except (InputError, TypeError, AttributeError, ValueError):
        raise InputError(f"{run.folder / SUMMARY} is damaged: its settings are unclear.") from None
    unset = (name for name in saved.demands if getattr(standard, name) is None)
    return replace(standard, **{name: getattr(saved, name) for name in unset})


def judge_as_solved(
    game: Game, claim: Claim, standard: Standard, summary: Mapping[str, Any], *, intact: bool
) -> Verdict:
    """Judge by the concept in a summary and, if its answer is `intact`, by its tolerance.

    That tolerance is in the unit of the game that was solved, so it counts for no other.
    """
    if standard.concept is None and standard.player is None:
        concept = summary.get("concept") or concept_of(Families(Problem(game)), summary["method"])
        standard = replace(standard, concept=None if concept == NASH else concept)
        if standard.rationality is None:
            standard = replace(standard, rationality=summary.get("rationality"))
    tolerance = _solved_to(summary) if intact and standard.tolerance is None else None
    if not tolerance:
        return judge(game, claim, standard)
    verdict = judge(game, claim, replace(standard, tolerance=tolerance * _REPEATED_SUM))
    if not _is_the_solved_game(game, verdict, summary):
        return judge(game, claim, standard)
    if verdict.problems and not (usual := judge(game, claim, standard)).problems:
        return usual  # Saved decimals can miss a tolerance that is finer than the usual one.
    note = f"It was judged by the tolerance that it was solved to, {tolerance:.3g}."
    return replace(verdict, notes=(*verdict.notes, note))


def _is_the_solved_game(game: Game, verdict: Verdict, summary: Mapping[str, Any]) -> bool:
    """Know it by what the answer earns in it, or else by its name or its file's digest."""
    if verdict.values is not None and _has_values(summary, verdict, 0):
        return True
    if not isinstance(saved := summary.get("game"), dict) or "class" in saved:
        return verdict.values is None
    return saved | {"file": None} == describe_game(game, Path()) | {"file": None}


def _solved_to(summary: Mapping[str, Any]) -> float | None:
    """Format 1 has no tolerance, but it has the gap that CFR stopped at."""
    stopped_at = summary.get("nash_conv") if summary["method"] == "cfr" else None
    tolerance = summary.get("tolerance", stopped_at)
    return tolerance if isinstance(tolerance, float) and 0 < tolerance < math.inf else None


def with_summary_checked(verdict: Verdict, run: Run) -> Verdict:
    """Hold the summary's values to those that the saved answer was found to have."""
    if verdict.values is None:
        note = f"The values in {SUMMARY} were not judged."
        return verdict if verdict.problems else replace(verdict, notes=(*verdict.notes, note))
    if _has_values(run.summary, verdict, verdict.tolerance or 0):
        return verdict
    stated, found = _stated_values(run.summary), list(map(float, verdict.values))
    problem = f"{SUMMARY} gives the values {stated!r:.200}, but the saved answer earns {found}."
    return replace(verdict, problems=(*verdict.problems, problem))


def _stated_values(summary: Mapping[str, Any]) -> object:
    return summary.get("utilities", summary.get("values"))


def _has_values(summary: Mapping[str, Any], verdict: Verdict, tolerance: float) -> bool:
    stated, found = _stated_values(summary), list(map(float, verdict.values or ()))
    allowed = tolerance + AGREEMENT_SHARE * max(map(abs, found))
    # Sampled values may have been saved under another seed.
    allowed += 8 * max(verdict.details.get("value_errors", [0]))
    return (
        isinstance(stated, list)
        and len(stated) == len(found)
        and all(
            isinstance(given, int | float) and abs(given - value) <= allowed
            for given, value in zip(stated, found, strict=True)
        )
    )
