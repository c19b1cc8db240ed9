"""Have the verifier bound the worth of a candidate's policy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lpgames.core.arrays import Bools, Floats
from lpgames.errors import flag
from lpgames.families.graphs.solve.newton import newton
from lpgames.families.graphs.tasks.forms import GraphForms
from lpgames.families.graphs.verify import bellman
from lpgames.families.graphs.verify.bellman import Enclosure, widest_allowed
from lpgames.families.graphs.verify.deviations import require_finite
from lpgames.numerics.markov.chains import total_reward
from lpgames.numerics.markov.connectivity import end_components
from lpgames.numerics.markov.stochastic_game import Answer

GAIN_ALONE = (
    "This proves only the long-run reward per step. Another action with the same long-run reward "
    "may earn more on the way."
)

_DIRECT = ("newton", "policy-iteration", "backward-induction")


@dataclass(frozen=True, eq=False)
class BoundedPolicy:
    """A candidate, and the bounds that the verifier found for its policy.

    `excused` is a width, by state, that passes whatever the tolerance.
    """

    forms: GraphForms
    answer: Answer
    enclosure: Enclosure
    tolerance: float | None
    excused: Floats | float = 0.0

    @cached_property
    def values(self) -> Floats:
        """The candidate's values, moved inside the bounds."""
        lower, upper = self.enclosure
        return np.asarray(np.fmin(np.fmax(self.answer.values, lower), upper))

    @cached_property
    def widths(self) -> Floats:
        return self.enclosure.widths()

    @cached_property
    def certified(self) -> Bools:
        """By state: whether the bounds are within the tolerance."""
        allowed = np.maximum(widest_allowed(self.values, self.tolerance), self.excused)
        return np.asarray(abs(self.widths) <= allowed)

    def excusing_cancellation(self) -> "BoundedPolicy":
        """Allow for the rounding of rewards that cancel."""
        process = self.forms.stochastic_game.process
        if (process.rewards >= 0).all() or (process.rewards <= 0).all():
            return self
        sizes = process.paying(abs(process.rewards).max(axis=1)).mixing(self.answer.profile)
        return replace(self, excused=bellman.lost_in_cancelling(sizes, self.forms.average))

    @property
    def width(self) -> float:
        return float(self.widths[self.forms.graph.start])

    @cached_property
    def payoffs(self) -> Floats:
        """By state and player: the policy's worth in the game's own payoffs."""
        forms = self.forms
        if forms.preferences is None:
            return forms.sign * forms.for_each_player(self.values)
        return total_reward(forms.space.process.mixing(self.answer.profile))[0]

    @property
    def bounds(self) -> tuple[float, float] | None:
        """Bounds on the first player's value at the start, if the game has one."""
        forms = self.forms
        if not forms.single_valued or forms.preferences is not None:
            return None
        ends = (forms.sign * float(side[forms.graph.start, 0]) for side in self.enclosure)
        lower, upper = sorted(ends)
        return lower + 0.0, upper + 0.0


ProveOptimal = Callable[[float | None], BoundedPolicy]
"""Proves optimal play, to a tolerance."""


def bound(forms: GraphForms, answer: Answer, tolerance: float | None) -> BoundedPolicy:
    """Bound a candidate's policy, by its residuals if that is close enough."""
    utilities, profile = forms.utilities, answer.profile
    if answer.bias is not None:
        on_average = bellman.enclose_average(bellman.per_decision(utilities), profile, answer.bias)
        return BoundedPolicy(forms, answer, on_average, tolerance)
    refuse_divergence(forms, profile, answer.values)
    if quick := bellman.enclose_by_residuals(utilities, profile, answer.values[:, 0]):
        policy = BoundedPolicy(forms, answer, quick, tolerance)
        if policy.certified.all():
            return policy
    policy = BoundedPolicy(
        forms, answer, bellman.enclose(utilities, profile, answer.values), tolerance
    )
    refuse_divergence(forms, profile, policy.values)
    return policy


def refuse_divergence(forms: GraphForms, profile: Floats, values: Floats) -> None:
    """Name the loop that makes the value of the start infinite, if it is."""
    if not np.isfinite(values[forms.graph.start]).all():
        require_finite(forms.utilities, profile, "The total reward diverges")


def refuse_divergence_early(forms: GraphForms, method: str) -> None:
    """Spare an iteration its whole limit, where an endless loop pays."""
    process = forms.stochastic_game.process
    if method in _DIRECT or forms.average or forms.simultaneous or process.leaks.all():
        return
    looping = end_components(process)[1]
    if process.rewards[looping].any():
        answer = newton(forms.stochastic_game)
        refuse_divergence(forms, answer.profile, answer.values)


def shortfall(policy: BoundedPolicy) -> str:
    """Say how far the bounds at the start miss the tolerance."""
    start = policy.forms.graph.start
    allowed = widest_allowed(policy.values[[start]], policy.tolerance)[0]
    ending = f"A larger {flag('tolerance')} accepts that." if np.isfinite(policy.width) else ""
    if bounds := policy.bounds:
        ending = ending or "Play may go on for ever: set a discount below 1."
        return (
            f"The value is only proven to lie in [{bounds[0]!r}, {bounds[1]!r}], which is wider "
            f"than the tolerance of {allowed:.3g}. {ending}"
        )
    gains = policy.enclosure.upper[start] - policy.enclosure.lower[start]
    return (
        f"No equilibrium was found. The largest gain from deviating is {gains.max():.6g}, for "
        f"player {gains.argmax() + 1}, and the tolerance is {allowed:.3g}. {ending}"
    ).rstrip()
