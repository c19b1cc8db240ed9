"""The route for Can't Stop."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from lpgames.catalog.cant_stop import CantStop, Position
from lpgames.core.options import Options
from lpgames.errors import TooLargeError, UnsupportedError
from lpgames.families.cant_stop import views
from lpgames.families.cant_stop.solve.layout import Layout, marker_placements
from lpgames.families.cant_stop.solve.plan import DEFAULT_MEMORY
from lpgames.families.cant_stop.solve.play import (
    MOST_LISTED_STATES,
    AnchorValues,
    BestPlay,
    BestStrategy,
    is_listed,
    roll_count,
    state_count,
)
from lpgames.families.cant_stop.solve.rivals import race_size
from lpgames.families.cant_stop.solve.solitaire import Resources
from lpgames.families.cant_stop.tasks.advice import advise
from lpgames.families.cant_stop.tasks.claims import check
from lpgames.families.cant_stop.tasks.evaluation import evaluate
from lpgames.families.cant_stop.tasks.proof import FINE, SMALL_ROLLS, prove, read_start
from lpgames.solution import Solution

__all__ = ["advise", "check", "evaluate", "methods", "size", "solve"]


def methods(game: CantStop) -> tuple[str, ...]:
    return (
        ("newton", "lp", "value-iteration") if game.players == 1 else ("newton", "value-iteration")
    )


def size(game: CantStop) -> dict[str, int | str]:
    """Count the anchors. The graph size is the measure of Glenn, Fang and Kruskal."""
    if game.players > 1:
        return {"anchors, finished or not": race_size(game, game.start())[0]}
    anchors = Layout(game.heights, game.columns_to_win).anchors
    return {"anchors": anchors, "graph size": anchors * marker_placements(game.heights)}


def solve(game: CantStop, options: Options) -> Solution:
    """Solve every anchor that can follow the position, and bound the value."""
    start = read_start(game, options.position)
    if options.exact or options.preferences is not None:
        return _as_a_state_graph(game, start, options)
    method = _choose_method(game, options)
    resources = Resources(
        store=options.store,
        scheduler=options.scheduler,
        memory=DEFAULT_MEMORY if options.memory is None else options.memory,
        confirmed=options.confirmed,
    )
    tolerance = options.tolerance
    if options.cross_check and roll_count(game, start) <= SMALL_ROLLS:
        tolerance = FINE if tolerance is None else min(tolerance, FINE)
    proof = prove(
        game, start, method=method, tolerance=tolerance, resources=resources, solver=options.solver
    )
    play = proof.play
    solution = Solution(
        game,
        tuple(play.value(start).tolist()),
        tuple(BestStrategy(play, player) for player in range(game.players)),
        proof.certificate,
        method,
        state_values=AnchorValues(play, proof.anchors),
        details={"anchors": proof.anchors},
        tables={
            "strategy": partial(views.strategy_table, play),
            "values": partial(views.values_table, play, proof.anchors),
        },
        overview={"Best play from here": partial(views.opening_table, play)},
        figures=_figures(play),
    )
    if not options.cross_check:
        return solution
    from lpgames.families.cant_stop.tasks.cross_check import cross_check

    found = cross_check(proof, method, resources, options.seed or 0)
    return replace(
        solution,
        certificate=replace(proof.certificate, evidence=f"{proof.evidence} {found.sentence}"),
        cross_check=found.values,
        details={**solution.details, "cross_check_scope": "sampled" if found.sampled else "all"},
    )


def _choose_method(game: CantStop, options: Options) -> str:
    if options.method == "lp" and game.players > 1:
        raise UnsupportedError(
            "A game of several players is not one linear program. Choose from: "
            f"{', '.join(methods(game))}. --cross-check solves best replies by LP."
        )
    method = options.choose_method(methods(game))
    if options.solver and method != "lp":
        raise UnsupportedError("--solver applies only to the method lp.")
    for name in ("store", "scheduler", "memory"):
        if getattr(options, name) is not None and (game.players > 1 or method != "newton"):
            raise UnsupportedError(f"--{name} applies only to one player and the method newton.")
    options.allow("position", "solver", "store", "scheduler", "memory")
    return method


def _as_a_state_graph(game: CantStop, start: Position, options: Options) -> Solution:
    from lpgames.families.graphs import family as stochastic

    if (states := state_count(game, start)) > MOST_LISTED_STATES:
        raise TooLargeError(
            f"Exact fractions and preferences are for up to {MOST_LISTED_STATES:,} states, and "
            f"this has {states:.3g}. Try a smaller board, or an endgame with --from."
        )
    return stochastic.solve(game, options)


def _figures(play: BestPlay) -> dict[str, Callable[[], Any]]:
    game, figures = play.game, {"columns": partial(views.column_figure, play)}
    if game.players == 1:
        figures["newton"] = partial(views.newton_steps_figure, play)
    if is_listed(game, play.start):
        figures["convergence"] = partial(_convergence_figure, game, play.start)
    return dict(figures)


def _convergence_figure(game: CantStop, start: Position) -> Any:
    return _as_a_state_graph(game, start, Options(position=start)).plot("convergence")
