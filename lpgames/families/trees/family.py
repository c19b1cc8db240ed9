"""The route for payoff tables, and for games that name information sets."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from lpgames.catalog import catalog_name
from lpgames.catalog.table import TableGame
from lpgames.core import progress
from lpgames.core.claims import Claim, Policy, Strategy
from lpgames.core.numbers import as_fraction
from lpgames.core.options import Options, Standard
from lpgames.core.results import Certificate, Verdict
from lpgames.errors import CertificationError, UnsupportedError
from lpgames.families.trees.solve import normal_form as normal
from lpgames.families.trees.solve.sequence_form import SequenceForm, sequence_form
from lpgames.families.trees.verify.table import check_table
from lpgames.families.trees.verify.tree import TreeVerifier
from lpgames.families.trees.views import strategy as views
from lpgames.game import Game
from lpgames.numerics.saddle import attempts as zero_sum
from lpgames.numerics.saddle.attempts import Answer, Task
from lpgames.numerics.saddle.bilinear import Bilinear, from_sequences, from_table
from lpgames.numerics.saddle.programs import Plans
from lpgames.solution import Solution

TREE_METHODS = ("sequence", "normal", "cfr")
TABLE_METHODS = ("normal", "sequence", "cfr")

CROSS_CHECK_CELLS = 300_000
"""A normal form with more cells is left out of a cross-check."""

LOCKED = "This is for the locked game: nobody may deviate where the lock applies."


def methods(game: Game) -> tuple[str, ...]:
    """List the methods for a table or a tree."""
    from lpgames.families.trees.tasks import general_sum

    if catalog_name(game):
        return TREE_METHODS
    verifier = None if isinstance(game, TableGame) else TreeVerifier(game)
    own = TABLE_METHODS if verifier is None else TREE_METHODS
    return (*(own if _is_duel(game, verifier) else ()), *general_sum.methods(game))


def _is_duel(game: Game, verifier: TreeVerifier | None) -> bool:
    if isinstance(game, TableGame):
        return game.players == 2 and game.constant_sum is not None
    return verifier is not None and verifier.constant_sum is not None


def solve(game: Game, options: Options) -> Solution:
    """Solve a two-player constant-sum game, and hand any other to the route that fits."""
    _require_payoffs(game)
    verifier = None
    if not options.all_equilibria and options.method in (None, *TREE_METHODS):
        if options.lock or not isinstance(game, TableGame):
            verifier = TreeVerifier(game, options.lock)
        if _is_duel(game, verifier):
            return _solve_duel(game, verifier, options)
    return _hand_over(game, options)


def _hand_over(game: Game, options: Options) -> Solution:
    from lpgames.families.trees.tasks import general_sum

    method_fits = options.method in (None, *TREE_METHODS, *general_sum.METHODS)
    if method_fits and options.preferences is None:
        return general_sum.solve(game, options)
    from lpgames.families.graphs import family as stochastic

    if not method_fits and (
        isinstance(game, TableGame) or options.method not in stochastic.METHODS
    ):
        options.choose_method(methods(game))
    return stochastic.solve(game, options)


def _require_payoffs(game: Game) -> None:
    if getattr(game, "minimizes", False):
        raise UnsupportedError(
            "A game with information sets cannot set `minimizes`. Give costs as negative payoffs."
        )


def _solve_duel(game: Game, verifier: TreeVerifier | None, options: Options) -> Solution:
    options.allow("solver", "lock")
    tasks = _table_tasks(game) if verifier is None else _tree_tasks(game, verifier, options)
    solution = solve_tasks(game, tasks, options)
    return replace(solution, **views.of_profile(game, solution.policy))


def solve_tasks(game: Game, tasks: Mapping[str, Task], options: Options) -> Solution:
    """Solve by one of `tasks`, which go by method. The caller adds tables and figures."""
    method = options.choose_method(tasks)
    answer = _answer(tasks[method], method, options)
    solution = as_solution(game, answer, method, locked=bool(options.lock))
    if not options.cross_check:
        return solution
    return replace(solution, cross_check=_cross_check(tasks, method, answer, options))


def as_solution(game: Game, answer: Answer, method: str, *, locked: bool) -> Solution:
    """Attach the certificate to an answer that has passed its check."""
    verdict = answer.verdict
    assert verdict.values is not None
    evidence = "Each player's best response was computed from the rules."
    if locked:
        evidence += f" {LOCKED}"
    scope: Any = "exact" if answer.exact else "float"
    return Solution(
        game,
        tuple(map(float, verdict.values)),
        answer.policy,
        Certificate(scope, evidence, verdict.bounds, verdict.nash_conv),
        method,
        exact=tuple(map(as_fraction, verdict.values)) if answer.exact else None,
        details={"solver": answer.solver, **({"locked": True} if locked else {})},
    )


def _answer(task: Task, method: str, options: Options) -> Answer:
    if method != "cfr":
        return zero_sum.by_linear_programming(task, options)
    return zero_sum.by_regret_minimisation(task, options)


def _table_tasks(game: Any) -> dict[str, Task]:
    program = from_table(game)
    task = Task(program, partial(_behaviour, program, {}), partial(check_table, game))
    return dict.fromkeys(TABLE_METHODS, task)


def _tree_tasks(game: Game, verifier: TreeVerifier, options: Options) -> dict[str, Task]:
    kept: dict[int, dict[Any, Any]] = {0: {}, 1: {}}
    for index, mix in verifier.locked.items():
        at = verifier.histories.infosets[index]
        kept[at.player][at.key] = dict(zip(at.actions, mix, strict=True))
    fixed = {(player, key): mix for player, own in kept.items() for key, mix in own.items()}
    form = sequence_form(game, fixed=fixed)
    program = from_sequences(form)
    task = Task(program, partial(_behaviour, program, kept), verifier.check)
    tasks = {"sequence": task, "cfr": task}
    if options.method == "normal" or (options.cross_check and _has_small_table(form)):
        table = normal.from_sequence_form(form, reduced=True)
        tasks["normal"] = Task(from_table(table.table), partial(_unmix, table, task), task.judge)
    elif options.cross_check:
        progress.log.info("The normal form is too large to take part in the cross-check.")
    return tasks


def _has_small_table(form: SequenceForm) -> bool:
    rows, columns = (normal.count_strategies(own, reduced=True) for own in form.players)
    return rows * columns <= CROSS_CHECK_CELLS and normal.fits(form, reduced=True)


def _behaviour(program: Bilinear, locked: Mapping[int, Strategy], plans: Plans) -> Policy:
    first, second = ([float(weight) for weight in plan] for plan in plans)
    worths = (program.matrix @ second, -(program.matrix.T @ first))
    return tuple(
        {**own.behaviour(plans[player], worths[player].tolist()), **locked.get(player, {})}
        for player, own in enumerate(program.players)
    )


def _unmix(table: normal.NormalForm, tree: Task, mixes: Plans) -> Policy:
    first, second = (own.plan(mix[1:]) for own, mix in zip(table.players, mixes, strict=True))
    return tree.policy_of((first, second))


def _cross_check(
    tasks: Mapping[str, Task], method: str, answer: Answer, options: Options
) -> dict[str, float]:
    verdicts = {method: answer.verdict}
    for other, task in tasks.items():
        if other == "cfr" != method:
            if (opinion := zero_sum.second_opinion_by_cfr(task)) is not None:
                verdicts[other] = opinion
        elif other != method and (task is not tasks[method] or method == "cfr"):
            verdicts[other] = _answer(task, other, replace(options, tolerance=None)).verdict
    return agreed_values(verdicts)


def agreed_values(verdicts: Mapping[str, Verdict]) -> dict[str, float]:
    """Give each method's value, once their bounds are seen to have a point in common."""
    bounds = {method: verdict.bounds for method, verdict in verdicts.items() if verdict.bounds}
    lowers, uppers = zip(*bounds.values(), strict=True)
    if len(bounds) < len(verdicts) or max(lowers) > min(uppers):
        found = (f"{name} [{float(a):.12g}, {float(b):.12g}]" for name, (a, b) in bounds.items())
        raise CertificationError(f"The methods disagree on the value: {'; '.join(found)}.")
    return {name: float(verdict.values[0]) for name, verdict in verdicts.items() if verdict.values}


def check(game: Game, claim: Claim, standard: Standard) -> Verdict:
    """Judge strategies in a table or a tree."""
    if standard.concept not in (None, "nash") or claim.joint is not None:
        from lpgames.families.trees.tasks import general_sum

        return general_sum.check(game, claim, standard)
    if claim.values is not None or standard.preferences is not None:
        from lpgames.families.graphs import family as stochastic

        return stochastic.check(game, claim, standard)
    if standard.position is not None:
        raise UnsupportedError("--from (position) does not apply to a game with information sets.")
    _require_payoffs(game)
    judge = (
        partial(check_table, game)
        if isinstance(game, TableGame) and not standard.lock
        else TreeVerifier(game, standard.lock).check
    )
    return judge(claim.strategies, tolerance=standard.tolerance, player=standard.player)
