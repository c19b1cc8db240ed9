"""Judge claimed strategies and values on a state graph."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.claims import Claim
from lpgames.core.numbers import Number
from lpgames.core.options import Standard
from lpgames.core.results import Verdict
from lpgames.core.verdicts import deviation_sentence, joined, profile_verdict
from lpgames.errors import CertificationError, UnsupportedError
from lpgames.families.graphs.model.protocol import LARGEST_PAYOFF
from lpgames.families.graphs.solve import average
from lpgames.families.graphs.solve.newton import newton
from lpgames.families.graphs.tasks.bounds import BoundedPolicy, OptimalPlay
from lpgames.families.graphs.tasks.exact import policy_values
from lpgames.families.graphs.tasks.forms import GraphForms
from lpgames.families.graphs.tasks.profiles import read_profile
from lpgames.families.graphs.verify import bellman
from lpgames.families.graphs.verify.ceiling import ceiling
from lpgames.families.graphs.verify.deviations import deviation, endless_states, largest_losses
from lpgames.families.graphs.verify.state_space import StateSpace
from lpgames.families.graphs.verify.values import default_tolerance, judge_state_values
from lpgames.numerics.markov.chains import long_run, total_reward
from lpgames.numerics.markov.search import reachable
from lpgames.numerics.markov.stochastic_game import StochasticGame


def judge(forms: GraphForms, claim: Claim, standard: Standard, solve: OptimalPlay) -> Verdict:
    """Judge the strategies, and then any values."""
    verdict, profile = Verdict(), None
    if claim.strategies or claim.values is None:
        players = range(forms.players) if standard.player is None else [standard.player]
        verdict, profile = read_profile(forms.space, claim.strategies, players)
        if not verdict.ok:
            return verdict
        if standard.player is not None and forms.players > 1:
            verdict = replace(verdict, guarantee=_guarantee(forms, profile, standard.player))
        else:
            verdict = _judge_profile(forms, profile, standard.tolerance, verdict.notes)
            if standard.player is not None and verdict.values:
                verdict = replace(verdict, guarantee=verdict.values[0])
    if claim.values is None:
        return verdict
    given = None if standard.player else profile
    return joined(verdict, _judge_values(forms, claim.values, given, standard.tolerance, solve))


def _most(space: StateSpace, profile: Floats, free: Collection[int], payoffs: Floats) -> Floats:
    """Bound the most that the `free` players can get. A solver supplies only the first guess."""
    process = space.open_to(free, profile, payoffs)
    return ceiling(process, newton(StochasticGame.alone(process)).values[:, 0])


def _guarantee(forms: GraphForms, profile: Floats, player: int) -> float:
    utilities = forms.utilities
    others = [other for other in range(forms.players) if other != player]
    worst = -_most(utilities, profile, others, -utilities.process.rewards[:, player])[
        utilities.start
    ]
    if not np.isfinite(worst):
        raise CertificationError(f"No finite guarantee was proven for player {player + 1}.")
    return float(forms.sign * worst)


def _judge_profile(
    forms: GraphForms, profile: Floats, tolerance: float | None, notes: tuple[str, ...]
) -> Verdict:
    """Judge in floats. An optimal profile that rounding alone fails gets a hearing in fractions."""
    if forms.preferences is not None:
        notes = (*notes, "Each value is that player's mix of the payoffs, by the preferences.")
    verdict = _in_floats(forms, profile, tolerance, notes)
    if not verdict.ok and (values := policy_values(forms, profile, optimal=True)):
        notes = (*notes, "Floating point could not tell, so fractions proved this optimal.")
        verdict = Verdict((), tuple(values), tuple(values), tolerance=tolerance, notes=notes)
    return verdict if forms.sign > 0 or verdict.values is None else _as_costs(verdict)


def _in_floats(
    forms: GraphForms, profile: Floats, tolerance: float | None, notes: tuple[str, ...]
) -> Verdict:
    utilities, start = forms.utilities, forms.utilities.start
    if forms.average:
        values, best, explain = _on_average(utilities, profile)
    else:
        endless, paying = endless_states(utilities.process.mixing(profile), start)
        if paying.any():
            where = utilities.name_among(paying)
            return Verdict((f"Play never ends at {where!r}, and the total diverges.",), notes=notes)
        values, best, explain = _in_total(utilities, profile)
    for player in np.flatnonzero(~np.isfinite(best)):
        return Verdict((f"Player {player + 1}'s gain from endless play has no proven limit.",))
    if tolerance is None:
        tolerance = float(default_tolerance(utilities, np.abs(best).min()))
    verdict = profile_verdict(values, best, forms.constant, tolerance, explain, notes, exact=False)
    if not verdict.ok and not forms.average and endless.any():
        never = f"Under this policy play never ends at {utilities.name_among(endless)!r}."
        verdict = replace(verdict, problems=(*verdict.problems, never))
    return verdict


def _in_total(utilities: StateSpace, profile: Floats) -> tuple[list[float], list[float], Any]:
    linear = total_reward(utilities.process.mixing(profile))[0]
    values, best = [], []
    for player, guess in enumerate(linear.T):
        floor = bellman.least(utilities, profile, (), player, guess)[utilities.start]
        # The linear solve is the neater figure, but only the floor is proven.
        near = abs(guess[utilities.start] - floor) <= bellman.TOLERANCE * abs(floor) + 1e-13
        values.append(float(guess[utilities.start] if near else floor))
        best.append(_most(utilities, profile, [player], utilities.process.rewards[:, player]))

    def explain(player: int, gain: Number) -> str:
        for found in largest_losses(utilities, profile, player, best[player], 1):
            return deviation_sentence(player, gain, found.better, found.state, found.part)
        return f"Player {player + 1} may gain {float(gain):.6g}, which is within rounding."

    return values, [float(top[utilities.start]) for top in best], explain


def _on_average(utilities: StateSpace, profile: Floats) -> tuple[list[float], list[float], Any]:
    process = bellman.per_decision(utilities)
    optimal = next(average.policy_iteration(process))
    bias = np.asarray(optimal.bias)
    lower, upper = bellman.enclose_average(process, profile, bias)

    def explain(player: int, gain: Number) -> str:
        chain, top = process.mixing(profile), optimal.values[:, 0]
        falls = top - chain.transitions @ top
        slips = top + bias - chain.look_ahead(bias)
        reached = reachable(chain, utilities.start) & (utilities.action_counts(0) > 1)
        losing = reached & (top - long_run(chain)[0] >= float(gain) / 2)
        costs = falls if falls[losing].max(initial=0) > bellman.TOLERANCE else slips
        choice = process.best(optimal.profile)[np.where(losing, costs, -np.inf).argmax()]
        found = deviation(utilities, process, profile, player, int(choice), float(gain))
        return (
            f"Player 1 gains {float(gain):.6g} a step by deviating, "
            f"above all by playing {found.better!r} at {found.state!r}."
        )

    return [float(lower[utilities.start, 0])], [float(upper[utilities.start, 0])], explain


def _as_costs(verdict: Verdict) -> Verdict:
    assert verdict.values is not None
    assert verdict.best_responses is not None
    return replace(
        verdict,
        values=tuple(-value for value in verdict.values),
        best_responses=tuple(-value for value in verdict.best_responses),
        bounds=verdict.bounds and (-verdict.bounds[1], -verdict.bounds[0]),
    )


def _judge_values(
    forms: GraphForms,
    claimed: Mapping[Hashable, Number],
    profile: Floats | None,
    tolerance: float | None,
    solve: OptimalPlay,
) -> Verdict:
    space, notes = forms.space, []
    if forms.single_valued and forms.preferences is None:
        proof = _closest(solve, (tolerance or 0) / 10 or None)
        lower, upper = (forms.sign * side[:, 0] for side in proof.enclosure[:: forms.sign])
    else:
        if profile is None:
            if forms.simultaneous:
                raise UnsupportedError("This game has no single value. Give the strategies too.")
            profile = solve(None).answer.profile
            notes.append("The values were held to the equilibrium that `solve` finds.")
        guess = total_reward(space.process.mixing(profile))[0][:, 0]
        lower = bellman.least(space, profile, (), 0, guess)
        upper = bellman.most(space, profile, (), 0, guess)
    verdict = judge_state_values(space, forms.shown, claimed, (lower, upper), tolerance)
    return replace(verdict, notes=(*verdict.notes, *notes))


def _closest(solve: OptimalPlay, tolerance: float | None) -> BoundedPolicy:
    """Bounds that miss the tolerance of `solve` may still be close enough to judge a claim."""
    try:
        return solve(tolerance)
    except CertificationError:
        return solve(LARGEST_PAYOFF**2)
