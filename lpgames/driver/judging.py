"""Judge a claim by the first of the game's families that can."""

from contextlib import suppress
from dataclasses import replace

from lpgames.core.claims import Claim
from lpgames.core.family import Problem
from lpgames.core.options import NASH, Options, Standard
from lpgames.core.results import Verdict
from lpgames.core.tolerances import ROUNDING
from lpgames.core.verdicts import LOCKED, joined, unjudged
from lpgames.driver.families import AnyFamily, Families
from lpgames.driver.methods import choose
from lpgames.driver.solving import solve
from lpgames.errors import (
    CertificationError,
    InputError,
    NotApplicableError,
    UnsupportedError,
    flag,
    unknown_name,
)
from lpgames.game import Game
from lpgames.solution import Solution

_PARTS = {"values": "Values by state", "joint": "A correlated strategy"}
_PRINTED_DIGITS = 1e-9
_PRINTED_DECIMALS = 1e-13  # HiGHS prints no more, however small the number.


def judge(game: Game, claim: Claim, standard: Standard) -> Verdict:
    """Give the verdict on a claim. A lottery over cells is taken as a correlated equilibrium."""
    if claim.joint is not None:
        if standard.concept == NASH:
            raise InputError("A correlated strategy is no Nash claim. Give one strategy a player.")
        standard = replace(standard, concept=standard.concept or "correlated")
    if standard.player is None:
        standard = replace(standard, player=claim.player)
    families = Families(Problem.posed(game, standard))
    if claim.problems:
        verdict = Verdict(claim.problems)
    elif standard.player is None:
        verdict = _by_families(families, claim, standard)
    else:
        verdict = _judge_one_player(families, claim, standard, standard.player)
    if claim.value is not None and not verdict.problems:
        verdict = _with_value_judged(verdict, claim.value, standard.player)
    return replace(
        verdict,
        notes=(*verdict.notes, *claim.notes, *[LOCKED] * bool(standard.lock)),
        partial=standard.partial,
        concept=verdict.concept or standard.concept,
    )


def _with_value_judged(verdict: Verdict, stated: float, player: int | None) -> Verdict:
    """Hold a stated value to what the strategies earn or guarantee for the first player."""
    found = verdict.values[0] if verdict.values else verdict.guarantee
    if found is None or player:
        return unjudged(verdict, "The stated value was not judged.")
    printing = _PRINTED_DIGITS * abs(float(found)) + _PRINTED_DECIMALS
    if abs(stated - found) <= (verdict.tolerance or 0) + printing:
        return verdict
    problem = f"The value is stated as {stated:.10g}, but the strategy earns {float(found):.10g}."
    return replace(verdict, problems=(problem,))


def _judge_one_player(families: Families, claim: Claim, standard: Standard, player: int) -> Verdict:
    """Hold what a strategy guarantees to the game's value, where the game has one."""
    rules = families.problem.rules
    alone = {who: strategy for who, strategy in claim.strategies.items() if who == player}
    claim, together = replace(claim, strategies=alone), replace(standard, player=None)
    if rules.players == 1:
        verdict = _by_families(families, claim, together)
        return replace(verdict, guarantee=verdict.values[0] if verdict.values else None)
    verdict = _by_families(families, claim, standard)
    if verdict.problems or (guarantee := verdict.guarantee) is None:
        return verdict
    try:
        solution = _solution_with_a_value(families, together)
    except (UnsupportedError, CertificationError) as error:
        return unjudged(verdict, f"The guarantee was not held to a value. {error}")
    # Against an optimal opponent, all that can be gained is what this strategy gives away.
    profile = Claim({**dict(enumerate(solution.policy)), **alone})
    paired = _by_families(families, profile, together)
    verdict = replace(verdict, tolerance=paired.tolerance)
    if not paired.problems:
        return replace(verdict, complete=verdict.complete and paired.complete)
    value, doubt = solution.values[player], float(solution.certificate.nash_conv or 0)
    shortfall = rules.sign * float((solution.exact or solution.values)[player] - guarantee)
    if shortfall - doubt > (paired.tolerance or 0):
        problem = (
            f"Player {player + 1}'s strategy guarantees {float(guarantee):.10g}, which is "
            f"{shortfall:.6g} short of the game's value to them, {value:.10g}."
        )
        return replace(verdict, problems=(problem,))
    if doubt > (paired.tolerance or 0) / 2:
        return unjudged(verdict, f"The game's value is known only to within {doubt:.3g}.")
    return replace(verdict, problems=paired.problems)


def _solution_with_a_value(families: Families, standard: Standard) -> Solution:
    problem = families.problem
    if problem.rules.players == 2 and problem.preferences is None:
        options = Options(
            tolerance=standard.tolerance and standard.tolerance / 10,
            position=problem.position,
            lock=problem.lock,
        )
        if choose(families, options).family.traits().constant_sum:
            with suppress(CertificationError):
                return solve(problem.game, options)
            # Bounds that miss the tolerance of `solve` may still be close enough to judge a claim.
            return solve(problem.game, replace(options, tolerance=standard.tolerance or ROUNDING))
    raise UnsupportedError("Only a two-player constant-sum game has one.")


def _by_families(families: Families, claim: Claim, standard: Standard) -> Verdict:
    reasons = []
    if claim.strategies and claim.values and next(iter(families)).judges_apart():
        strategies, values = replace(claim, values=None), replace(claim, strategies={})
        return joined(*(_by_families(families, part, standard) for part in (strategies, values)))
    for family in families:
        try:
            if _knows_concept(family, standard):
                _require_parts(family, claim, standard)
                return replace(
                    family.check(claim, standard), concept=standard.concept or family.judged_as
                )
        except NotApplicableError as error:
            reasons.append(error)
    if reasons:
        raise UnsupportedError(" ".join(dict.fromkeys(map(str, reasons))))
    concepts = dict.fromkeys(row.concept for family in families for row in family.methods())
    raise unknown_name("concept for this game", standard.concept, concepts)


def _knows_concept(family: AnyFamily, standard: Standard) -> bool:
    """A Nash claim is judged even in a game that no method solves. Other concepts need theirs."""
    if standard.concept in (None, NASH, family.judged_as):
        return True
    rows = [row for row in family.methods() if row.concept == standard.concept]
    reasons = [row.refuses(family.traits()) for row in rows]
    if reasons and all(reasons):
        raise NotApplicableError(f"The concept {standard.concept!r} does not apply. {reasons[0]}")
    return bool(rows)


def _require_parts(family: AnyFamily, claim: Claim, standard: Standard) -> None:
    if name := min(standard.demands - family.judges, default=None):
        raise NotApplicableError(f"{flag(name)} ({name}) does not apply to this game.")
    for name, part in (("values", claim.values), ("joint", claim.joint)):
        if part is not None and name not in family.judges:
            raise NotApplicableError(f"{_PARTS[name]} cannot be judged in this game.")
