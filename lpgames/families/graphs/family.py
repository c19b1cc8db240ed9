"""The route for games with nothing hidden: they become a state graph."""

import random
from dataclasses import replace
from typing import Any

from lpgames.catalog.preferences import WithPreferences
from lpgames.core.claims import Claim
from lpgames.core.options import Options, Standard
from lpgames.core.results import Verdict
from lpgames.core.rules import player_count, random_move, starting_state
from lpgames.errors import HiddenInformationError, UnsupportedError
from lpgames.families.dice.tasks import pig_trio
from lpgames.families.graphs.tasks.advice import advise
from lpgames.families.graphs.tasks.arena import Arena
from lpgames.families.graphs.tasks.candidates import METHODS, methods_for
from lpgames.families.graphs.tasks.claims import judge
from lpgames.families.graphs.tasks.evaluation import evaluate
from lpgames.families.graphs.tasks.solution import solve_graph
from lpgames.game import Game, Simultaneous, Terminal
from lpgames.solution import Solution

__all__ = ["METHODS", "advise", "check", "evaluate", "methods", "solve"]

_PLAYOUTS = 40
_MOVES_PER_PLAYOUT = 300


def methods(game: Game) -> tuple[str, ...]:
    """List the methods, going by what random play shows. `solve` goes by the whole graph."""
    generator, simultaneous, cyclic = random.Random(0), False, False
    for _ in range(_PLAYOUTS):
        state = game.start()
        seen: set[Any] = set()
        while not isinstance(turn := game.turn(state), Terminal):
            if state in seen or len(seen) == _MOVES_PER_PLAYOUT:
                cyclic = True
                break
            seen.add(state)
            simultaneous |= isinstance(turn, Simultaneous)
            state = game.play(state, random_move(turn, generator))
        if cyclic:
            break
    average = getattr(game, "criterion", "total") == "average"
    kind = {"average": average, "simultaneous": simultaneous, "cyclic": cyclic}
    return tuple(methods_for(player_count(game), **kind))


def solve(game: Game, options: Options) -> Solution:
    """Solve the state graph, or hand the game to the solvers of trees if it needs them."""
    if not _asks_for_a_tree(options):
        options.allow("position", "preferences", "solver")
        if options.solver and options.method != "lp":
            raise UnsupportedError("--solver applies only to the method lp.")
        start = starting_state(game, options.position)
        usual = not (options.exact or options.cross_check) and options.preferences is None
        if usual and options.method in (None, "newton") and pig_trio.serves(game, start):
            return pig_trio.solve(game, start, options.tolerance)
        arena = Arena(game, start, options.preferences, exact=bool(options.exact))
        try:
            if not arena.simultaneous or arena.single_valued:
                return solve_graph(arena, options)
            if arena.cyclic:
                raise UnsupportedError(
                    "With simultaneous moves and cycles, only two-player zero-sum games are "
                    "solved. `evaluate` and `verify` do take a policy for this game."
                )
        except HiddenInformationError as error:
            if options.method in METHODS[1:]:
                raise UnsupportedError(str(error)) from None
        if options.method in METHODS[1:]:
            raise UnsupportedError(f"{options.method!r} needs zero-sum payoffs or moves in turn.")
    from lpgames.families.trees import family as trees

    return trees.solve(_preferring(game, options.preferences), replace(options, preferences=None))


def _asks_for_a_tree(options: Options) -> bool:
    if options.method in (None, *METHODS):
        return bool(options.all_equilibria or options.lock)
    from lpgames.families.trees import family as trees
    from lpgames.families.trees.tasks import general_sum

    return options.method in (*trees.TREE_METHODS, *general_sum.METHODS)


def _preferring(game: Game, preferences: Any) -> Game:
    return game if preferences is None else WithPreferences(game, preferences)


def check(game: Game, claim: Claim, standard: Standard) -> Verdict:
    """Judge strategies, values or both."""
    if standard.concept in (None, "nash") and claim.joint is None and not standard.lock:
        arena = Arena(game, starting_state(game, standard.position), standard.preferences)
        if standard.preferences is None and pig_trio.serves(game, arena.start):
            verdict = pig_trio.check(game, arena.start, claim, standard)
            if verdict is not None:
                return verdict
        try:
            return judge(arena, claim, standard)
        except HiddenInformationError as error:
            if claim.values is not None:
                raise UnsupportedError(f"Values by state cannot be judged. {error}") from None
    if claim.values is not None:
        raise UnsupportedError("Values are judged without a lock or another concept.")
    from lpgames.families.trees import family as trees

    plain = replace(standard, preferences=None)
    return trees.check(_preferring(game, standard.preferences), claim, plain)
