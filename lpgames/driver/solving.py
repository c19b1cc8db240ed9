"""Solve a game: run the chosen methods until one is certified, and build the `Solution`."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from lpgames.core.attempts import first_proof
from lpgames.core.family import Problem
from lpgames.core.numbers import as_fraction
from lpgames.core.options import NASH, Options
from lpgames.core.proofs import Proof
from lpgames.core.stopwatch import working_time
from lpgames.core.verdicts import LOCKED
from lpgames.driver.cross_check import cross_check
from lpgames.driver.families import Families
from lpgames.driver.methods import choose
from lpgames.game import Game
from lpgames.solution import Solution

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def solve(game: Game, options: Options) -> Solution:
    """Find what `options` ask for, with its certificate."""
    families = Families(Problem.posed(game, options))
    leading = next(iter(families))
    began = working_time()
    family, methods = choose(families, options)
    found, attempt = first_proof(family, methods, options)
    method = next(row for row in methods if row.name == attempt.method)
    opinions = cross_check(families, family, method, found, attempt) if options.cross_check else []
    proof: Proof = found if family is leading or method.concept != NASH else leading.present(found)

    evidence = [proof.certificate.evidence, *(opinion.evidence for opinion in opinions)]
    details = dict(proof.details)
    for opinion in opinions:
        details |= opinion.details or {}
    if options.lock:
        evidence.append(LOCKED)
        details["locked"] = True
    exact = proof.certificate.scope == "exact"
    return Solution(
        game,
        tuple(map(float, proof.values)),
        proof.policy,
        replace(proof.certificate, evidence=" ".join(filter(None, evidence))),
        proof.method or method.name,
        concept=method.concept,
        exact=tuple(map(as_fraction, proof.values)) if exact else None,
        seconds=working_time() - began,
        state_values=proof.state_values,
        cross_check={opinion.method: opinion.value for opinion in opinions} or None,
        details=details,
        tables=proof.views.tables,
        overview=proof.views.overview,
        figures={**_as_a_table(families.problem, method.concept, proof), **proof.views.figures},
        stores=proof.views.stores,
        page=proof.views.page,
        tolerance=options.tolerance if proof.tolerance is None else proof.tolerance,
        interrupted=proof.interrupted,
        options=options,
    )


def _as_a_table(problem: Problem, concept: str, proof: Proof) -> dict[str, Callable[[], "Figure"]]:
    """Draw a one-shot game of two players as its table, whichever family solved it."""
    traits, game = problem.rules.traits, problem.game
    if traits.table or traits.simultaneous is False or traits.players != 2:
        return {}
    from lpgames.families.trees.solve.normal_form import is_one_shot

    def draw() -> "Figure":
        from lpgames.families.trees.views.game_figures import table_figure

        return table_figure(game, proof.policy)

    suits = concept == NASH and problem.position is None and is_one_shot(game)
    return {"payoffs": draw} if suits else {}
