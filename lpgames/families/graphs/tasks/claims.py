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
from lpgames.core.verdicts import deviation_sentence, profile_verdict
from lpgames.errors import CertificationError, UnsupportedError
from lpgames.families.graphs.solve import average
from lpgames.families.graphs.solve.contest import Contest
from lpgames.families.graphs.solve.newton import newton
from lpgames.families.graphs.tasks.arena import Arena
from lpgames.families.graphs.tasks.candidates import valid_methods
from lpgames.families.graphs.tasks.exact import optimal_play, policy_values
from lpgames.families.graphs.tasks.profiles import read_profile
from lpgames.families.graphs.tasks.proof import Proof, prove
from lpgames.families.graphs.verify import bellman
from lpgames.families.graphs.verify.ceiling import ceiling
from lpgames.families.graphs.verify.deviations import deviation, endless_states, largest_losses
from lpgames.families.graphs.verify.listing import Listing
from lpgames.families.graphs.verify.values import default_tolerance, judge_values
from lpgames.numerics.markov.chains import long_run, total_reward
from lpgames.numerics.markov.search import reachable


def judge(arena: Arena, claim: Claim, standard: Standard) -> Verdict:
    """Judge the strategies, and then any values."""
    verdict, profile = Verdict(), None
    if claim.strategies or claim.values is None:
        players = range(arena.players) if standard.player is None else [standard.player]
        verdict, profile = read_profile(arena.listing, claim.strategies, players)
        if not verdict.ok:
            return verdict
        if standard.player is not None and arena.players > 1:
            verdict = replace(verdict, guarantee=_guarantee(arena, profile, standard.player))
        else:
            verdict = _judge_profile(arena, profile, standard.tolerance, verdict.notes)
            if standard.player is not None and verdict.values:
                verdict = replace(verdict, guarantee=verdict.values[0])
    if claim.values is None:
        return verdict
    own = _judge_values(arena, claim.values, None if standard.player else profile, standard)
    return replace(
        verdict,
        problems=verdict.problems + own.problems,
        notes=verdict.notes + own.notes,
        tolerance=own.tolerance if verdict.tolerance is None else verdict.tolerance,
        details=own.details,
    )


def _most(listing: Listing, profile: Floats, free: Collection[int], payoffs: Floats) -> Floats:
    """Bound the most that the `free` players can get. A solver supplies only the first guess."""
    process = listing.open_to(free, profile, payoffs)
    contest = Contest(process.paying(process.rewards[:, None]), np.zeros(process.size, np.int8))
    return ceiling(process, newton(contest).values[:, 0]).bounds


def _guarantee(arena: Arena, profile: Floats, player: int) -> float:
    aims = arena.aims
    others = [other for other in range(arena.players) if other != player]
    worst = -_most(aims, profile, others, -aims.process.rewards[:, player])[aims.start]
    if not np.isfinite(worst):
        raise CertificationError(f"No finite guarantee was proven for player {player + 1}.")
    return float(arena.sign * worst)


def _judge_profile(
    arena: Arena, profile: Floats, tolerance: float | None, notes: tuple[str, ...]
) -> Verdict:
    """Judge in floats. An optimal profile that rounding alone fails gets a hearing in fractions."""
    if arena.preferences is not None:
        notes = (*notes, "Each value is that player's mix of the payoffs, by the preferences.")
    verdict = _in_floats(arena, profile, tolerance, notes)
    if not verdict.ok and (values := policy_values(arena, profile, optimal=True)):
        notes = (*notes, "Floating point could not tell, so fractions proved this optimal.")
        verdict = Verdict((), tuple(values), tuple(values), tolerance=tolerance, notes=notes)
    return verdict if arena.sign > 0 or verdict.values is None else _as_costs(verdict)


def _in_floats(
    arena: Arena, profile: Floats, tolerance: float | None, notes: tuple[str, ...]
) -> Verdict:
    aims, start = arena.aims, arena.aims.start
    if arena.average:
        values, best, explain = _on_average(aims, profile)
    else:
        endless, paying = endless_states(aims.process.mixing(profile), start)
        if paying.any():
            where = aims.name_among(paying)
            return Verdict((f"Play never ends at {where!r}, and the total diverges.",), notes=notes)
        values, best, explain = _in_total(aims, profile)
    for player in np.flatnonzero(~np.isfinite(best)):
        return Verdict((f"Player {player + 1}'s gain from endless play has no proven limit.",))
    if tolerance is None:
        tolerance = float(default_tolerance(aims, np.abs(best).min()))
    verdict = profile_verdict(values, best, arena.constant, tolerance, explain, notes, exact=False)
    if not verdict.ok and not arena.average and endless.any():
        never = f"Under this policy play never ends at {aims.name_among(endless)!r}."
        verdict = replace(verdict, problems=(*verdict.problems, never))
    return verdict


def _in_total(aims: Listing, profile: Floats) -> tuple[list[float], list[float], Any]:
    linear = total_reward(aims.process.mixing(profile))[0]
    values, best = [], []
    for player, guess in enumerate(linear.T):
        floor = bellman.least(aims, profile, (), player, guess).bounds[aims.start]
        # The linear solve is the neater figure, but only the floor is proven.
        near = abs(guess[aims.start] - floor) <= bellman.TOLERANCE * abs(floor) + 1e-13
        values.append(float(guess[aims.start] if near else floor))
        best.append(_most(aims, profile, [player], aims.process.rewards[:, player]))

    def explain(player: int, gain: Number) -> str:
        for found in largest_losses(aims, profile, player, best[player], 1):
            return deviation_sentence(player, gain, found.better, found.state, found.part)
        return f"Player {player + 1} may gain {float(gain):.6g}, which is within rounding."

    return values, [float(own[aims.start]) for own in best], explain


def _on_average(aims: Listing, profile: Floats) -> tuple[list[float], list[float], Any]:
    process = bellman.per_decision(aims)
    optimal = next(average.policy_iteration(process))
    bias = np.asarray(optimal.bias)
    lower, upper, _ = bellman.enclose_average(process, profile, bias)

    def explain(player: int, gain: Number) -> str:
        chain, top = process.mixing(profile), optimal.values[:, 0]
        falls = top - chain.transitions @ top
        slips = top + bias - chain.look_ahead(bias)
        reached = reachable(chain, aims.start) & (aims.action_counts(0) > 1)
        losing = reached & (top - long_run(chain)[0] >= float(gain) / 2)
        costs = falls if falls[losing].max(initial=0) > bellman.TOLERANCE else slips
        choice = process.best(optimal.profile)[np.where(losing, costs, -np.inf).argmax()]
        found = deviation(aims, process, profile, player, int(choice), float(gain))
        return (
            f"Player 1 gains {float(gain):.6g} a step by deviating, "
            f"above all by playing {found.better!r} at {found.state!r}."
        )

    return [float(lower[aims.start, 0])], [float(upper[aims.start, 0])], explain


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
    arena: Arena, claimed: Mapping[Hashable, Number], profile: Floats | None, standard: Standard
) -> Verdict:
    listing, notes = arena.listing, []
    if arena.single_valued and arena.preferences is None:
        proof = _closest(arena, (standard.tolerance or 0) / 10 or None)
        lower, upper = (arena.sign * side[:, 0] for side in proof.enclosure[:2][:: arena.sign])
    else:
        if profile is None:
            if arena.simultaneous:
                raise UnsupportedError("This game has no single value. Give the strategies too.")
            profile = optimal_play(arena).answer.profile
            notes.append("The values were held to the equilibrium that `solve` finds.")
        guess = total_reward(listing.process.mixing(profile))[0][:, 0]
        lower = bellman.least(listing, profile, (), 0, guess).bounds
        upper = bellman.most(listing, profile, (), 0, guess).bounds
    verdict = judge_values(listing, arena.shown, claimed, (lower, upper), standard.tolerance)
    return replace(verdict, notes=(*verdict.notes, *notes))


def _closest(arena: Arena, tolerance: float | None) -> Proof:
    """Bounds that miss the tolerance of `solve` may still be close enough to judge a claim."""
    try:
        return optimal_play(arena, tolerance)
    except CertificationError:
        return prove(arena, method=valid_methods(arena)[0], tolerance=np.inf)
