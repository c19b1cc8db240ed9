"""Take a method's candidates until the verifier certifies one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lpgames.core.arrays import Bools, Floats
from lpgames.errors import CertificationError
from lpgames.families.graphs.solve.contest import Answer
from lpgames.families.graphs.solve.newton import newton
from lpgames.families.graphs.tasks.arena import Arena
from lpgames.families.graphs.tasks.candidates import candidates, methods_to_try
from lpgames.families.graphs.verify import bellman
from lpgames.families.graphs.verify.bellman import Enclosure, widest_allowed
from lpgames.families.graphs.verify.deviations import require_finite
from lpgames.numerics.markov.chains import total_reward
from lpgames.numerics.markov.search import end_components

_DIRECT = ("newton", "policy-iteration", "backward-induction")


@dataclass(frozen=True, eq=False)
class Proof:
    """A candidate, and the bounds that the verifier found for its policy."""

    arena: Arena
    method: str
    answer: Answer
    enclosure: Enclosure
    tolerance: float | None

    @cached_property
    def values(self) -> Floats:
        """The candidate's values, moved inside the bounds."""
        lower, upper, _ = self.enclosure
        return np.asarray(np.fmin(np.fmax(self.answer.values, lower), upper))

    @cached_property
    def widths(self) -> Floats:
        return self.enclosure.widths()

    @cached_property
    def certified(self) -> Bools:
        """By state: whether the bounds are within the tolerance."""
        return abs(self.widths) <= widest_allowed(self.values, self.tolerance)

    @property
    def width(self) -> float:
        return float(self.widths[self.arena.graph.start])

    @cached_property
    def payoffs(self) -> Floats:
        """By state and player: the policy's worth in the game's own payoffs."""
        arena = self.arena
        if arena.preferences is None:
            return arena.sign * arena.for_each_player(self.values)
        return total_reward(arena.listing.process.mixing(self.answer.profile))[0]

    @property
    def bounds(self) -> tuple[float, float] | None:
        """Bounds on the first player's value at the start, if the game has one."""
        arena = self.arena
        if not arena.single_valued or arena.preferences is not None:
            return None
        ends = (arena.sign * float(side[arena.graph.start, 0]) for side in self.enclosure[:2])
        lower, upper = sorted(ends)
        return lower + 0.0, upper + 0.0


def prove(
    arena: Arena, *, method: str | None, tolerance: float | None, solver: str | None = None
) -> Proof:
    """Find a policy that is certified at every state, or failing that at the start."""
    attempts, start = methods_to_try(arena, method), arena.graph.start
    arena.require_same_states()
    best: Proof | None = None
    failure: CertificationError | None = None
    for name in attempts:
        _refuse_divergence_early(arena, name)
        accuracy = _accuracy(arena, tolerance)
        try:
            for answer in candidates(arena, name, accuracy, solver=solver, asked=bool(method)):
                proof = _enclosed(arena, name, answer, tolerance)
                if proof.certified.all():
                    return proof
                if best is None or proof.certified[start] or not proof.width >= best.width:
                    best = proof
        except CertificationError as error:
            failure = error
    if best is not None and best.certified[start]:
        return best
    sentences = [*filter(None, [failure]), *([_shortfall(best)] if best else [])]
    raise CertificationError(" ".join(map(str, sentences)) or "The solver found no answer.")


def _accuracy(arena: Arena, tolerance: float | None) -> float:
    if tolerance is not None:
        return tolerance / 4
    return bellman.TOLERANCE / 4 * arena.contest.process.unit


def _enclosed(arena: Arena, method: str, answer: Answer, tolerance: float | None) -> Proof:
    aims, profile, start = arena.aims, answer.profile, arena.graph.start
    if answer.bias is not None:
        on_average = bellman.enclose_average(bellman.per_decision(aims), profile, answer.bias)
        return Proof(arena, method, answer, on_average, tolerance)
    if not np.isfinite(answer.values[start]).all():
        require_finite(aims, profile, "The total reward diverges")
    if quick := bellman.enclose_by_residuals(aims, profile, answer.values[:, 0]):
        proof = Proof(arena, method, answer, quick, tolerance)
        if proof.certified.all():
            return proof
    proof = Proof(arena, method, answer, bellman.enclose(aims, profile, answer.values), tolerance)
    if not np.isfinite(proof.values[start]).all():
        require_finite(aims, profile, "The total reward diverges")
    return proof


def _refuse_divergence_early(arena: Arena, method: str) -> None:
    """Spare an iteration its whole limit, where an endless loop pays."""
    process = arena.contest.process
    if method in _DIRECT or arena.average or arena.simultaneous or process.leaks.all():
        return
    looping = end_components(process, np.ones(len(process.rewards), bool))[1]
    if process.rewards[looping].any():
        answer = newton(arena.contest)
        if not np.isfinite(answer.values[arena.graph.start]).all():
            require_finite(arena.aims, answer.profile, "The total reward diverges")


def _shortfall(proof: Proof) -> str:
    start = proof.arena.graph.start
    allowed = widest_allowed(proof.values[[start]], proof.tolerance)[0]
    ending = "A larger --tolerance accepts that." if np.isfinite(proof.width) else ""
    if bounds := proof.bounds:
        ending = ending or "Play may go on for ever: set a discount below 1."
        return (
            f"The value is only proven to lie in [{bounds[0]!r}, {bounds[1]!r}], which is wider "
            f"than the tolerance of {allowed:.3g}. {ending}"
        )
    gains = proof.enclosure.upper[start] - proof.enclosure.lower[start]
    return (
        f"No equilibrium was found. The largest gain from deviating is {gains.max():.6g}, for "
        f"player {gains.argmax() + 1}, and the tolerance is {allowed:.3g}. {ending}"
    ).rstrip()
