"""Judge a claim by the first of the game's families that can."""

from dataclasses import replace

from lpgames.core.claims import Claim
from lpgames.core.family import Problem
from lpgames.core.options import NASH, Standard
from lpgames.core.results import Verdict
from lpgames.core.verdicts import LOCKED, joined
from lpgames.driver.families import AnyFamily, Families
from lpgames.errors import InputError, NotApplicableError, UnsupportedError, flag, unknown_name
from lpgames.game import Game

_PARTS = {"values": "Values by state", "joint": "A correlated strategy"}


def judge(game: Game, claim: Claim, standard: Standard) -> Verdict:
    """Give the verdict on a claim. A lottery over cells is taken as a correlated equilibrium."""
    if claim.problems:
        return Verdict(claim.problems)
    if claim.joint is not None:
        if standard.concept == NASH:
            raise InputError("A correlated strategy is no Nash claim. Give one strategy a player.")
        standard = replace(standard, concept=standard.concept or "correlated")
    if standard.player is not None:
        alone = {who: own for who, own in claim.strategies.items() if who == standard.player}
        claim = replace(claim, strategies=alone)
    families, reasons = Families(Problem.posed(game, standard)), []
    if claim.strategies and claim.values and next(iter(families)).judges_apart():
        strategies, values = replace(claim, values=None), replace(claim, strategies={})
        return joined(judge(game, strategies, standard), judge(game, values, standard))
    for family in families:
        try:
            if _knows_concept(family, standard):
                _require_parts(family, claim, standard)
                verdict = family.check(claim, standard)
                return replace(verdict, notes=(*verdict.notes, *[LOCKED] * bool(standard.lock)))
        except NotApplicableError as error:
            reasons.append(error)
    if reasons:
        raise UnsupportedError(" ".join(dict.fromkeys(map(str, reasons))))
    concepts = dict.fromkeys(row.concept for family in families for row in family.methods())
    raise unknown_name("concept for this game", standard.concept, concepts)


def _knows_concept(family: AnyFamily, standard: Standard) -> bool:
    """A Nash claim is judged even in a game that no method solves. Other concepts need theirs."""
    if standard.concept in (None, NASH):
        return True
    rows = [row for row in family.methods() if row.concept == standard.concept]
    reasons = [row.refuses(family.traits()) for row in rows]
    if reasons and all(reasons):
        raise NotApplicableError(f"The concept {standard.concept!r} does not apply. {reasons[0]}")
    return bool(rows)


def _require_parts(family: AnyFamily, claim: Claim, standard: Standard) -> None:
    for name in sorted(standard.demands - family.judges):
        raise NotApplicableError(f"{flag(name)} ({name}) does not apply to this game.")
    for name, part in (("values", claim.values), ("joint", claim.joint)):
        if part is not None and name not in family.judges:
            raise NotApplicableError(f"{_PARTS[name]} cannot be judged in this game.")
