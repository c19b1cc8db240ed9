"""Which methods suit a state graph, and the candidates that each one offers."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from lpgames.errors import UnsupportedError, unknown_name
from lpgames.families.graphs.solve import average, solitaire
from lpgames.families.graphs.solve.contest import Answer
from lpgames.families.graphs.solve.newton import newton
from lpgames.families.graphs.solve.policy_iteration import policy_iteration
from lpgames.families.graphs.solve.shapley import shapley
from lpgames.families.graphs.solve.value_iteration import (
    evenly_discounted,
    value_iteration,
    with_rivals,
)
from lpgames.families.graphs.tasks.arena import Arena
from lpgames.families.graphs.verify.bellman import TOLERANCE
from lpgames.families.graphs.verify.listing import CHANCE
from lpgames.numerics import lp
from lpgames.numerics.markov.chains import skipping

INDUCTION, MODIFIED = "backward-induction", "modified-policy-iteration"
METHODS = (INDUCTION, "newton", "shapley", "policy-iteration", MODIFIED, "value-iteration", "lp")

_LARGE = 1000
_ROUNDS_UNASKED = 30


def methods_for(players: int, *, average: bool, simultaneous: bool, cyclic: bool) -> list[str]:
    """List the methods for a kind of game, the usual default first."""
    if average:
        return ["policy-iteration", "value-iteration", "lp"]
    first = [] if cyclic else [INDUCTION]
    if simultaneous:
        return [*first, "shapley", "value-iteration"]
    alone = [MODIFIED, "lp"] if players == 1 else []
    return [*first, "newton", "policy-iteration", "value-iteration", *alone]


def valid_methods(arena: Arena) -> list[str]:
    """List the methods for this graph."""
    kind = {"average": arena.average, "simultaneous": arena.simultaneous, "cyclic": arena.cyclic}
    return methods_for(arena.players, **kind)


def methods_to_try(arena: Arena, asked: str | None) -> Iterable[str]:
    """Give the method that was asked for, or else the default and what stands in for it."""
    if asked is None and arena.graph.size > _LARGE and _even_discount(arena) is not None:
        return [MODIFIED, "newton"]
    valid = valid_methods(arena)
    if asked is None or asked in valid:
        return [asked or valid[0]]
    if asked not in METHODS:
        raise unknown_name("method for this game", asked, valid)
    if asked == "lp":
        reason = "A game of several players is not one linear program."
        reason += " --cross-check solves each side's best-response LP." * arena.single_valued
    elif asked == INDUCTION and arena.cyclic:
        reason = "Backward induction needs a game without cycles."
    else:
        reason = f"The method {asked!r} does not apply to this game."
    raise UnsupportedError(f"{reason} Choose from: {', '.join(valid)}.")


def _even_discount(arena: Arena) -> float | None:
    """Give the discount of one player's process, if it is the same at every step."""
    if arena.players > 1 or arena.average:
        return None
    kept = arena.contest.process.kept
    return float(kept[0]) if np.ptp(kept) < 1e-14 and kept[0] < 1 - 1e-9 else None


def candidates(
    arena: Arena, method: str, accuracy: float, *, solver: str | None = None, asked: bool = True
) -> Iterable[Answer]:
    """Run a method. One that was not `asked` for gives way early if it is slow."""
    contest, backend = arena.contest, lp.named_backend(solver) if solver else None
    if arena.average:
        return _on_average(arena, method, accuracy, backend)
    if arena.simultaneous:
        accelerated = method != "value-iteration"
        return shapley(contest, arena.graph.shapes, accuracy, accelerated=accelerated)
    if method in (INDUCTION, "newton"):
        return [newton(contest)]
    if method == "policy-iteration":
        return [policy_iteration(contest)]
    if method == "lp":
        return solitaire.with_an_end(contest, partial(solitaire.linear_program, backend=backend))
    if method == MODIFIED and (discount := _even_discount(arena)) is not None:
        return evenly_discounted(contest, discount, accuracy, None if asked else _ROUNDS_UNASKED)
    if arena.players > 1:
        return with_rivals(contest, accuracy)
    sweeps = partial(value_iteration, accuracy=accuracy, modified=method == MODIFIED)
    return solitaire.with_an_end(contest, sweeps)


def _on_average(
    arena: Arena, method: str, accuracy: float, backend: lp.Backend | None
) -> Iterable[Answer]:
    contest = arena.contest
    whole = contest.process.paying(contest.process.rewards[:, 0])
    process = skipping(whole, contest.owners == CHANCE)
    if method == "lp":
        return average.linear_program(process, contest.start, backend)
    if method == "value-iteration":
        return average.value_iteration(process, accuracy)
    return average.policy_iteration(process)


def residuals_by_method(arena: Arena, methods: Iterable[str]) -> dict[str, list[float]]:
    """Run each method that iterates, and give its Bellman residual at each iteration."""
    return {
        method: next(iter(candidates(arena, method, TOLERANCE / 4))).residuals
        for method in methods
        if method != "lp"
    }
