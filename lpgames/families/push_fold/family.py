"""The route for push/fold: the sequence-form solvers, on a program built from the equities."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from lpgames.catalog.betting import infoset_name
from lpgames.catalog.cards import CLASSES
from lpgames.catalog.push_fold import PushFold
from lpgames.core.claims import Claim, Policy
from lpgames.core.numbers import as_fraction
from lpgames.core.options import Options, Standard
from lpgames.core.results import Verdict
from lpgames.errors import UnsupportedError
from lpgames.families.push_fold.solve.heads_up import Settled, push_fold_program
from lpgames.families.push_fold.verify.heads_up import PushFoldVerifier
from lpgames.families.push_fold.views import range_width, views
from lpgames.families.trees import family as trees
from lpgames.numerics.saddle.attempts import Task
from lpgames.numerics.saddle.bilinear import Bilinear
from lpgames.numerics.saddle.programs import Plans
from lpgames.solution import Solution

METHODS = ("sequence", "cfr")


def methods(game: PushFold) -> tuple[str, ...]:
    """List the methods."""
    return METHODS


def size(game: PushFold) -> dict[str, int | str]:
    """Count the deals and the information sets."""
    return {"deals": len(CLASSES) ** 2, "information sets": game.players * len(CLASSES)}


def solve(game: PushFold, options: Options) -> Solution:
    """Find the equilibrium, with its grids.

    >>> solution = solve(PushFold(stack=10), Options())
    >>> round(solution.values[0], 6), round(solution.details["share_pushed"], 3)
    (-0.045371, 0.583)
    """
    options.allow("solver", "lock")
    verifier = PushFoldVerifier(game, options.lock)
    program = push_fold_program(game, verifier.settled)
    task = Task(program, partial(_policy, game, program, verifier.settled), verifier.check)
    solution = trees.solve_tasks(game, dict.fromkeys(METHODS, task), options)
    pushed, called = (range_width(game, solution.policy, player) for player in (0, 1))
    details = {**solution.details, "share_pushed": pushed, "share_called": called}
    return replace(solution, details=details, **views(game, solution.policy))


def _policy(game: PushFold, program: Bilinear, settled: Settled, plans: Plans) -> Policy:
    number = float if isinstance(plans[0][0], float) else as_fraction
    policy = []
    for node, own, plan, fixed in zip(game.decisions, program.players, plans, settled, strict=True):
        strategy = own.behaviour(plan)
        for hand, share in fixed.items():
            mix = {"fold": 1 - share, node.actions[-1]: share}
            strategy[infoset_name(hand, node)] = {a: number(mix[a]) for a in node.actions}
        names = (infoset_name(hand, node) for hand in CLASSES)
        policy.append({name: strategy[name] for name in names})
    return tuple(policy)


def check(game: PushFold, claim: Claim, standard: Standard) -> Verdict:
    """Judge strategies, in big blinds."""
    strategies_only = claim.values is None and claim.joint is None
    plain = standard.position is None and standard.preferences is None
    if not (strategies_only and plain and standard.concept in (None, "nash")):
        raise UnsupportedError(
            "Push/fold is judged on strategies, as a Nash equilibrium from the deal. "
            "Values, --from, --preferences and --concept do not apply."
        )
    verifier = PushFoldVerifier(game, standard.lock)
    verdict = verifier.check(claim.strategies, tolerance=standard.tolerance, player=standard.player)
    if verdict.exploitability is None:
        return verdict
    rate = float(100 * Fraction(verdict.exploitability))
    note = f"The exploitability is {rate:.3g} big blinds in 100 hands."
    return replace(verdict, notes=(*verdict.notes, note), details={"exploitability_per_100": rate})
