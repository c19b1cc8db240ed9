"""Solve a state graph by every valid method, and compare."""

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.progress import log
from lpgames.errors import CertificationError
from lpgames.families.graphs.solve.contest import Contest
from lpgames.families.graphs.solve.solitaire import linear_program, with_an_end
from lpgames.families.graphs.tasks.arena import Arena
from lpgames.families.graphs.tasks.candidates import INDUCTION, valid_methods
from lpgames.families.graphs.tasks.proof import Proof, prove

_MOST_CHOICES_FOR_LP = 50_000
_LP_AGREEMENT = 1e-6
_AGREEMENT = 2e-9


def cross_check(
    arena: Arena, method: str, value: float, tolerance: float | None
) -> dict[str, float]:
    """Give the first player's value by each method, once they agree with `method` on `value`."""
    small = len(arena.contest.process.rewards) <= _MOST_CHOICES_FOR_LP
    if not small and arena.single_valued:
        log.info("The linear program is too large to take part in the cross-check.")
    valid = valid_methods(arena)
    twins = {INDUCTION, "newton", "shapley"} if INDUCTION in valid else set()
    others = [name for name in valid if name != method and (small or name != "lp")]
    others = [
        name for name in others if name not in twins or (method not in twins and name == INDUCTION)
    ]
    proofs = _second_opinions(arena, others, tolerance)
    found = {name: float(proof.payoffs[arena.graph.start, 0]) for name, proof in proofs.items()}
    found, scale = {method: value, **found}, max(1.0, abs(value))
    _require_agreement(arena, found, 2 * (tolerance or 0) + _AGREEMENT * scale)
    if small and arena.players == 2 and arena.single_valued and arena.preferences is None:
        profile = next(iter(proofs.values())).answer.profile
        found |= {f"best-response-lp-{p + 1}": _best_response(arena, profile, p) for p in (0, 1)}
        _require_agreement(arena, found, 2 * (tolerance or 0) + _LP_AGREEMENT * scale)
    return found


def _second_opinions(arena: Arena, methods: list[str], tolerance: float | None) -> dict[str, Proof]:
    """A method that proves nothing contradicts nothing, but at least one must succeed."""
    proofs, failures = {}, []
    for method in methods:
        try:
            proofs[method] = prove(arena, method=method, tolerance=tolerance or None)
        except CertificationError as error:
            failures.append(f"The cross-check by {method} gave no answer. {error}")
    if failures and not proofs:
        raise CertificationError(failures[0])
    for failure in failures:
        log.warning("%s", failure)
    return proofs


def _best_response(arena: Arena, profile: Floats, player: int) -> float:
    """Give the first player's value when `player` replies to the other by linear programming."""
    aims, sign = arena.aims, 1 - 2 * player
    process = aims.open_to([player], profile, sign * aims.process.rewards[:, 0])
    contest = Contest(
        process.paying(process.rewards[:, None]), np.zeros(process.size, np.int8), aims.start
    )
    for answer in with_an_end(contest, linear_program):
        return arena.sign * sign * float(answer.values[aims.start, 0])
    raise CertificationError(f"Player {player + 1}'s best-response LP could not be solved.")


def _require_agreement(arena: Arena, found: dict[str, float], allowed: float) -> None:
    if not np.ptp(list(found.values())) <= allowed:
        listed = "; ".join(f"{name} {value:.12g}" for name, value in found.items())
        remark = "" if arena.single_valued else " Each is an equilibrium: this game has several."
        raise CertificationError(f"The methods disagree on the value: {listed}.{remark}")
