"""Judge claimed strategies and values on a state graph."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.claims import Claim
from lpgames.core.numbers import Number
from lpgames.core.options import NASH, Standard
from lpgames.core.results import Verdict
from lpgames.core.tolerances import ROUNDING, VERIFY_SHARE, least_tolerance
from lpgames.core.verdicts import deviation_sentence, first_few, joined, profile_verdict, unjudged
from lpgames.errors import CertificationError, UnsupportedError, flag
from lpgames.families.graphs.model.protocol import LARGEST_PAYOFF
from lpgames.families.graphs.solve import average
from lpgames.families.graphs.solve.newton import newton
from lpgames.families.graphs.tasks.bounds import GAIN_ALONE, BoundedPolicy, ProveOptimal
from lpgames.families.graphs.tasks.exact import policy_values
from lpgames.families.graphs.tasks.forms import GraphForms
from lpgames.families.graphs.tasks.profiles import read_profile
from lpgames.families.graphs.verify import bellman
from lpgames.families.graphs.verify.ceiling import ceiling
from lpgames.families.graphs.verify.deviations import deviation, endless_states, largest_losses
from lpgames.families.graphs.verify.slips import Slips
from lpgames.families.graphs.verify.strategies import Shares, joint
from lpgames.families.graphs.verify.values import judge_state_values
from lpgames.numerics.markov.chains import closed_classes, long_run, total_reward
from lpgames.numerics.markov.connectivity import can_reach, reachable
from lpgames.numerics.markov.policy_iteration import policy_iteration
from lpgames.numerics.markov.process import Process
from lpgames.numerics.markov.stochastic_game import Answer, StochasticGame


def judge(forms: GraphForms, claim: Claim, standard: Standard, solve: ProveOptimal) -> Verdict:
    """Judge the strategies, and then any values."""
    verdict, profile = Verdict(), None
    if claim.strategies or claim.values is None:
        players = range(forms.players) if standard.player is None else [standard.player]
        verdict, strategies = read_profile(forms.space, claim.strategies, players)
        if not verdict.ok:
            return verdict
        profile = joint(strategies)
        if standard.player is None:
            verdict = _judge_profile(forms, strategies, standard, verdict.notes)
        else:
            verdict = replace(verdict, guarantee=_guarantee(forms, profile, standard.player))
    if claim.values is None:
        return verdict
    given = profile if standard.player is None else None
    return joined(verdict, _judge_values(forms, claim.values, given, standard.tolerance, solve))


def _best_response_bound(process: Process) -> Floats:
    """Bound the most that a process can pay. A solver supplies only the first guess."""
    game = StochasticGame.alone(process)
    with suppress(CertificationError):
        return ceiling(process, newton(game).values[:, 0])
    return ceiling(process, policy_iteration(game).values[:, 0])


def _guarantee(forms: GraphForms, profile: Floats, player: int) -> float:
    utilities = forms.utilities
    others = [other for other in range(forms.players) if other != player]
    losses = -utilities.process.rewards[:, player]
    worst = -_best_response_bound(utilities.open_to(others, profile, losses))[utilities.start]
    if not np.isfinite(worst):
        raise CertificationError(f"No finite guarantee was proven for player {player + 1}.")
    return float(forms.sign * worst)


def _judge_profile(
    forms: GraphForms, strategies: Sequence[Shares], standard: Standard, notes: tuple[str, ...]
) -> Verdict:
    """Judge in floats. An optimal profile that rounding alone fails gets a hearing in fractions."""
    if forms.preferences is not None:
        notes = (*notes, "Each value is that player's mix of the payoffs, by the preferences.")
    judge_in_floats = _on_average if forms.average else _in_total
    verdict = judge_in_floats(forms, strategies, standard)
    if not verdict.ok and (values := policy_values(forms, joint(strategies), optimal=True)):
        note = "Floating point could not tell, so fractions proved this optimal."
        verdict = Verdict((), (*values,), (*values,), tolerance=standard.tolerance, notes=(note,))
    if forms.average and verdict.ok:
        notes = (*notes, GAIN_ALONE)
    verdict = replace(verdict, notes=(*notes, *verdict.notes))
    return verdict if forms.sign > 0 or verdict.values is None else _as_costs(verdict)


def _in_total(forms: GraphForms, strategies: Sequence[Shares], standard: Standard) -> Verdict:
    utilities, start, profile = forms.utilities, forms.utilities.start, joint(strategies)
    chain = utilities.process.mixing(profile)
    endless, paying = endless_states(chain, start)
    if paying.any():
        where = utilities.name_among(paying)
        return Verdict((f"Play never ends at {where!r}, and the total diverges.",))
    values, slips = [], []
    for player, guess in enumerate(total_reward(chain)[0].T):
        floor = bellman.lower_bound(utilities, profile, (), player, guess)[start]
        # The linear solve is the neater figure, but only the floor is proven.
        near = abs(guess[start] - floor) <= bellman.TOLERANCE * abs(floor) + 1e-13
        values.append(float(guess[start] if near else floor))
        best = _best_response_bound(utilities.facing(player, profile))
        if not np.isfinite(best[start]):
            return Verdict((f"Player {player + 1}'s gain from endless play has no proven limit.",))
        slips.append(Slips(utilities, profile, player, best))

    def explain(player: int, gain: Number) -> str:
        for found in largest_losses(utilities, profile, player, slips[player].best, 1):
            return deviation_sentence(player, gain, found.better, found.state, found.part)
        return f"Player {player + 1} may gain {float(gain):.6g}, which is within rounding."

    tolerance = standard.tolerance
    tolerance = sum(map(Slips.tolerance, slips)) if tolerance is None else tolerance
    tops = [float(side.best[start]) for side in slips]
    verdict = profile_verdict(values, tops, forms.constant, tolerance, explain, (), exact=False)
    if verdict.problems and endless.any():
        never = f"Under this policy play never ends at {utilities.name_among(endless)!r}."
        return replace(verdict, problems=(*verdict.problems, never))
    noise = sum(side.noise for side in slips)
    size = max(*map(abs, tops), abs(utilities.process.rewards[profile > 0]).max())
    if verdict.ok and standard.tolerance is None and noise > VERIFY_SHARE * size:
        return unjudged(verdict, f"Floating point cannot rule out a gain of {noise:.3g} here.")
    if verdict.problems or standard.concept == NASH:
        return verdict
    return _at_every_state(verdict, strategies, slips, standard.tolerance)


def _at_every_state(
    verdict: Verdict, strategies: Sequence[Shares], slips: list[Slips], tolerance: float | None
) -> Verdict:
    """Judge the listed actions off the path too, wherever the others' play is known."""
    for side, strategy in zip(slips, strategies, strict=True):
        gaps = np.any([s.silent & (s is not strategy) for s in strategies], axis=0)
        unknown = can_reach(side.space.process, gaps)
        faults, count = side.faults(~strategy.silent & ~unknown, tolerance)
        sentences = (
            f"Player {side.player + 1} gains {part:.6g} at {state!r} by playing {better!r} in "
            f"place of {played!r}."
            for state, played, better, part in faults
        )
        problems = first_few(sentences, "states with a better action", count)
        verdict = replace(verdict, problems=(*verdict.problems, *problems))
        choosing = side.space.action_counts(side.player) > 1
        if skipped := (unknown & choosing & ~strategy.silent).sum():
            verdict = unjudged(
                verdict,
                f"Player {side.player + 1}'s actions at {skipped:,} states off the path were not "
                "judged, since the others' play after them is not listed.",
            )
    return _with_hint(verdict)


def _with_hint(verdict: Verdict) -> Verdict:
    hint = f"Play from the start alone is right, and {flag('concept')} nash judges only that."
    return replace(verdict, notes=(*verdict.notes, hint)) if verdict.problems else verdict


def _on_average(forms: GraphForms, strategies: Sequence[Shares], standard: Standard) -> Verdict:
    utilities, start, profile = forms.utilities, forms.utilities.start, joint(strategies)
    process = bellman.per_decision(utilities)
    optimal = next(average.policy_iteration(process))
    bias, chain, top = np.asarray(optimal.bias), process.mixing(profile), optimal.values[:, 0]
    lower, upper = bellman.enclose_average(process, profile, bias)
    if not np.isfinite(upper[start, 0]):
        return Verdict(("Player 1's gain from endless play has no proven limit.",))
    shortfalls, choosing = top - long_run(chain)[0], utilities.action_counts(0) > 1

    def explain(player: int, gain: Number, origin: int = start) -> str:
        falls = top - chain.transitions @ top
        slips = top + bias - chain.look_ahead(bias)
        losing = reachable(chain, origin) & choosing & (shortfalls >= float(gain) / 2)
        costs = falls if falls[losing].max(initial=0) > bellman.TOLERANCE else slips
        choice = process.best(optimal.profile)[np.where(losing, costs, -np.inf).argmax()]
        found = deviation(utilities, process, profile, player, int(choice), float(gain))
        return (
            f"Player 1 gains {float(gain):.6g} a step by deviating, "
            f"above all by playing {found.better!r} at {found.state!r}."
        )

    if (tolerance := standard.tolerance) is None:
        tolerance = _average_tolerance(process, optimal, forms.rules.stakes)
    values, best = [float(lower[start, 0])], [float(upper[start, 0])]
    verdict = profile_verdict(values, best, None, tolerance, explain, (), exact=False)
    if verdict.problems or standard.concept == NASH:
        return verdict
    shortfalls[can_reach(chain, strategies[0].silent)] = 0
    worst = int(shortfalls.argmax())
    problems = (explain(0, shortfalls[worst], worst),) if shortfalls[worst] > tolerance else ()
    return _with_hint(replace(verdict, problems=problems))


def _average_tolerance(process: Process, optimal: Answer, stakes: Number | None) -> float:
    """Give a share of the least that any choice loses, in gain or in bias.

    A typical loss would not do: one-off amounts, however large, must not excuse a lower gain.
    """
    gain, bias, here = optimal.values[:, 0], np.asarray(optimal.bias), process.sources
    recurrent = closed_classes(process.mixing(optimal.profile)) >= 0
    noise = 1e-12 * (process.unit + abs(gain).max() + abs(bias[recurrent]).max(initial=0))
    offers = np.array([process.transitions @ gain, process.look_ahead(bias)])
    losses = abs(np.array([gain, gain + bias])[:, here] - offers)
    return float(least_tolerance(losses[losses > noise], stakes) + noise)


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
    solve: ProveOptimal,
) -> Verdict:
    space, notes = forms.space, []
    if forms.single_valued and forms.preferences is None:
        proof = _tightest_bounds(solve, (tolerance or 0) / 10 or None)
        lower, upper = (forms.sign * side[:, 0] for side in proof.enclosure[:: forms.sign])
    else:
        if profile is None:
            if forms.simultaneous:
                raise UnsupportedError("This game has no single value. Give the strategies too.")
            profile = solve(None).answer.profile
            notes.append("The values were held to the equilibrium that `solve` finds.")
        guess = total_reward(space.process.mixing(profile))[0][:, 0]
        lower = bellman.lower_bound(space, profile, (), 0, guess)
        upper = bellman.upper_bound(space, profile, (), 0, guess)
    judged = partial(judge_state_values, space, forms.shown, claimed, (lower, upper))
    verdict = judged(tolerance)
    if verdict.problems and tolerance is None and _has_six_decimals(claimed.values()):
        verdict = judged(ROUNDING) or verdict
    return replace(verdict, notes=(*verdict.notes, *notes))


def _has_six_decimals(values: Collection[Number]) -> bool:
    """Tell whether values were printed with six decimals, and are not lost in them."""
    with suppress(TypeError, ValueError, OverflowError):
        shown = [float(value) for value in values]
        return max(map(abs, shown)) >= 100 * ROUNDING and all(round(v, 6) == v for v in shown)
    return False


def _tightest_bounds(solve: ProveOptimal, tolerance: float | None) -> BoundedPolicy:
    """Bounds that miss the tolerance of `solve` may still be close enough to judge a claim."""
    try:
        return solve(tolerance)
    except CertificationError:
        return solve(LARGEST_PAYOFF**2)
