"""The route for one-card poker and the river: a betting tree over two lists of ranked hands."""

import math
from dataclasses import replace

from lpgames.catalog.betting import BettingGame
from lpgames.core import progress
from lpgames.core.claims import Claim
from lpgames.core.options import Options, Standard
from lpgames.core.results import Verdict
from lpgames.errors import CertificationError, TooLargeError, UnsupportedError
from lpgames.families.poker.model.hand_strategies import own_nodes, respelled
from lpgames.families.poker.tasks.solver import PokerSolver
from lpgames.families.poker.verify.betting import BettingVerifier
from lpgames.families.poker.views.betting import views
from lpgames.families.trees import family as trees
from lpgames.families.trees.solve.normal_form import MOST_CELLS
from lpgames.numerics.saddle.attempts import Answer
from lpgames.solution import Solution


def methods(game: BettingGame) -> tuple[str, ...]:
    """List the methods. The normal form is only for a handful of hands."""
    small = _table_cells(game) <= MOST_CELLS
    return ("sequence", "normal", "cfr") if small else ("sequence", "cfr")


def size(game: BettingGame) -> dict[str, int | str]:
    """Count the hands, the betting nodes and the information sets."""
    hands = [len(own.names) for own in game.hand_lists]
    return {
        "hands of player 1": hands[0],
        "hands of player 2": hands[1],
        "betting nodes": len(game.tree),
        "information sets": sum(hands[own] * len(own_nodes(game, own)) for own in (0, 1)),
    }


def _table_cells(game: BettingGame) -> float:
    """Count the cells of the reduced normal form, or give infinity for a vast number."""
    cells = 1.0
    for player, hands in enumerate(game.hand_lists):
        ways = [1.0] * len(game.tree)
        for position, node in reversed(list(enumerate(game.tree))):
            below = [ways[child] for child in node.children]
            ways[position] = sum(below) if node.player == player else math.prod(below, start=1.0)
        cells *= math.prod([ways[0]] * len(hands.names))
    return cells


def solve(game: BettingGame, options: Options) -> Solution:
    """Find an equilibrium, with its tables and figures.

    >>> from lpgames.catalog import OneCardPoker
    >>> solve(OneCardPoker(cards=13), Options()).exact[0]
    Fraction(-5, 78)
    """
    if options.all_equilibria or _is_general_method(options.method):
        return trees.solve(game, options)
    options.allow("solver", "lock")
    method = options.choose_method(trees.TREE_METHODS)
    solver = PokerSolver(game, options.lock)
    answer = _answer(solver, method, options)
    solution = trees.as_solution(game, answer, method, locked=bool(options.lock))
    agreed = _cross_check(solver, method, answer, options) if options.cross_check else None
    details = {**solution.details, **_shares_of_pot(game, answer.verdict)}
    return replace(solution, cross_check=agreed, details=details, **views(game, answer.policy))


def _is_general_method(method: str | None) -> bool:
    if method is None or method in trees.TREE_METHODS:
        return False
    from lpgames.families.trees.tasks import general_sum

    return method in general_sum.METHODS


def _answer(solver: PokerSolver, method: str, options: Options) -> Answer:
    if method == "sequence":
        return solver.by_linear_programming(options)
    if method == "cfr":
        return solver.by_regret_minimisation(options)
    return _by_normal_form(solver, options)


def _by_normal_form(solver: PokerSolver, options: Options) -> Answer:
    """Take the general path, which walks the rules deal by deal."""
    game = solver.game
    if "normal" not in methods(game):
        raise TooLargeError(
            f"The normal form has over {MOST_CELLS:,} cells even when reduced, which is "
            "too large to build. Leave out --method to solve the sequence form."
        )
    lock = options.lock and respelled(game, options.lock)[0]
    found = trees.solve(game, replace(options, method="normal", cross_check=False, lock=lock))
    exact = found.exact is not None
    strategies = dict(enumerate(found.policy))
    verdict = solver.verifier.check(strategies, tolerance=options.tolerance, exact=exact)
    if not verdict.ok:
        raise CertificationError(f"The answer failed its check. {verdict.problems[0]}")
    return Answer(found.policy, verdict, exact, found.details["solver"])


def _cross_check(
    solver: PokerSolver, method: str, answer: Answer, options: Options
) -> dict[str, float]:
    verdicts = {method: answer.verdict}
    plain = Options(lock=options.lock, confirmed=options.confirmed)
    if method != "sequence":
        verdicts["sequence"] = solver.by_linear_programming(plain).verdict
    if method != "normal":
        if _table_cells(solver.game) <= trees.CROSS_CHECK_CELLS:
            verdicts["normal"] = _by_normal_form(solver, plain).verdict
        else:
            progress.log.info("The normal form is too large to take part in the cross-check.")
    if method != "cfr":
        if opinion := solver.second_opinion_by_cfr():
            verdicts["cfr"] = opinion.verdict
        else:
            progress.log.info("CFR converges too slowly here to take part in the cross-check.")
    return trees.agreed_values(verdicts)


def check(game: BettingGame, claim: Claim, standard: Standard) -> Verdict:
    """Judge strategies, in chips and as a share of the starting pot."""
    if claim.joint is not None or standard.concept not in (None, "nash"):
        return trees.check(game, claim, standard)
    if claim.values is not None or (standard.position, standard.preferences) != (None, None):
        raise UnsupportedError(
            "Poker is judged on strategies, from the deal. "
            "Values by state, --from and --preferences do not apply."
        )
    verifier = BettingVerifier(game, standard.lock)
    verdict = verifier.check(claim.strategies, tolerance=standard.tolerance, player=standard.player)
    notes = verdict.notes
    if verdict.exploitability is not None:
        chips = float(verdict.exploitability)
        notes += (
            f"The exploitability is {chips:.3g} chips, "
            f"or {100 * chips / float(game.stakes):.3g}% of the pot.",
        )
    if standard.lock:
        notes += (trees.LOCKED,)
    return replace(verdict, notes=notes, details=_shares_of_pot(game, verdict))


def _shares_of_pot(game: BettingGame, verdict: Verdict) -> dict[str, object]:
    pot, figures = float(game.stakes), verdict.summary()
    names = [name for name in ("nash_conv", "exploitability", "guarantee") if name in figures]
    shares: dict[str, object] = {name: figures[name] / pot for name in names}
    if verdict.values:
        shares["values"] = [float(value) / pot for value in verdict.values]
    return {"share_of_pot": shares} if shares else {}
