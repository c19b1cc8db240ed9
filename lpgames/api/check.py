"""`check`: judge an answer, ours or anyone's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lpgames.api.inputs import as_game, read_lock, require_player
from lpgames.core.claims import Strategy
from lpgames.core.options import Standard
from lpgames.core.results import Verdict
from lpgames.driver.judging import judge
from lpgames.driver.saved_runs import judge_as_solved, with_settings_of, with_summary_checked
from lpgames.errors import InputError
from lpgames.formats.answers import only_answer
from lpgames.formats.claims import as_claim, paths_in, read_claims
from lpgames.formats.saved import open_run, run_behind
from lpgames.game import State
from lpgames.solution import Solution


def check(
    game: Any,
    answer: Any = None,
    *,
    tolerance: float | None = None,
    player: int | None = None,
    partial: bool = False,
    position: State | str | None = None,
    concept: str | None = None,
    rationality: float | None = None,
    lock: Mapping[int, Strategy] | str | Path | None = None,
    preferences: Sequence[Sequence[Any]] | None = None,
) -> Verdict:
    """Judge strategies or values against the game's rules. This is the check that `solve` runs.

    Parameters
    ----------
    game
        A game, or a payoff table as nested lists, an array or a DataFrame. Or, with no `answer`,
        a folder that `Solution.save` wrote, which names its own game.
    answer
        A policy, a file, a DataFrame, Nashpy's pair of arrays or an OpenSpiel tabular policy.
    tolerance
        The largest `nash_conv`, or error in a value, that passes, in the game's unit.
    player
        Judge only the strategy of the player with this index, and report what it guarantees. It
        must guarantee the value of a two-player constant-sum game.
    partial
        Accept a claim that could be judged only in part.
    concept
        What the answer claims to be, where that is not a Nash equilibrium: the name of the
        method that would find it, such as ``"correlated"``. A solution, and the files that it
        saved, say so themselves.
    rationality, position, lock, preferences
        As for `solve`.

    Examples
    --------
    >>> verdict = check([[3, -1], [-2, 1]], ([0.5, 0.5], [0.5, 0.5]))
    >>> verdict.ok, verdict.nash_conv
    (False, Fraction(1, 1))
    """
    standard = Standard(
        tolerance=tolerance,
        player=player,
        partial=bool(partial),
        position=position,
        concept=concept,
        rationality=rationality,
        preferences=preferences,
    )
    return only_answer(check_each(game, answer, standard, lock))


def check_each(game: Any, answer: Any, standard: Standard, lock: object = None) -> list[Verdict]:
    """Judge every answer that `answer` holds. A file may list several."""
    if answer is None:
        if not isinstance(game, str | Path):
            raise InputError("Give an answer to check, or else a folder that names its own game.")
        saved = open_run(game)
        game, answer, standard = saved.game, saved.folder, with_settings_of(saved, standard)
    game = as_game(game)
    require_player(game, standard.player)
    standard = replace(standard, lock=read_lock(game, lock) or standard.lock)
    if not (paths := paths_in(game, answer)):
        claim = as_claim(game, answer, player=standard.player)
        if isinstance(answer, Solution):
            return [judge_as_solved(game, claim, standard, answer.summary(), intact=True)]
        return [judge(game, claim, standard)]
    claims = read_claims(game, paths, player=standard.player)
    if (run := run_behind(paths)) is None:
        return [judge(game, claim, standard) for claim in claims]
    intact = all(run.wrote(path.name) for path in run.answer_files())
    verdicts = [
        judge_as_solved(game, claim, standard, run.summary, intact=intact) for claim in claims
    ]
    if run.folder in map(Path, paths) and standard.player is None:
        verdicts[-1] = with_summary_checked(verdicts[-1], run)
    return verdicts
