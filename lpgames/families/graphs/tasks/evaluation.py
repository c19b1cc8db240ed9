"""What a given policy is worth on a state graph, and where it falls short."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lpgames.api.evaluate import evaluate_by_rules
from lpgames.catalog.mdp import MDP
from lpgames.core.arrays import Floats
from lpgames.core.assessments import Evaluation, Mistake
from lpgames.core.options import Trial
from lpgames.core.policies import GivenPolicy
from lpgames.core.rules import starting_state
from lpgames.errors import (
    CertificationError,
    HiddenInformationError,
    InputError,
    TooLargeError,
    UnsupportedError,
)
from lpgames.families.graphs.model.graph_policy import profile_on
from lpgames.families.graphs.solve import average
from lpgames.families.graphs.solve.value_iteration import evaluate_by_sweeps
from lpgames.families.graphs.tasks.arena import Arena
from lpgames.families.graphs.tasks.exact import optimal_play, policy_values
from lpgames.families.graphs.tasks.proof import Proof
from lpgames.families.graphs.verify.bellman import TOLERANCE, enclose_average, widest_allowed
from lpgames.families.graphs.verify.ceiling import ceiling, rounded_up
from lpgames.families.graphs.verify.deviations import endless_states, largest_losses, require_finite
from lpgames.families.graphs.verify.listing import CHANCE, Listing
from lpgames.families.graphs.verify.strategies import (
    Shares,
    even_shares,
    first_gaps,
    joint,
    read_shares,
    shares_in,
)
from lpgames.game import Game, State
from lpgames.numerics.markov.chains import ending_at, long_run, reached_from, skipping, total_reward
from lpgames.numerics.markov.process import Process

_MISTAKES_A_PLAYER = 5


def evaluate(game: Game, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
    """Value the policies, and measure each against optimal play."""
    if trial.method == "simulate":
        return evaluate_by_rules(game, policies, trial)
    arena = Arena(game, starting_state(game, trial.position))
    try:
        listing = arena.listing
    except HiddenInformationError:
        return evaluate_by_rules(game, policies, trial)
    except TooLargeError:
        if trial.method:
            raise
        return evaluate_by_rules(game, policies, replace(trial, method="simulate"))
    try:
        if listing.widths is not None and not arena.single_valued:
            raise UnsupportedError("Optimal play is not one policy in this game.")
        proof = optimal_play(arena)
    except (CertificationError, UnsupportedError) as error:
        alone = evaluate_by_rules(game, policies, replace(trial, method=trial.method or "linear"))
        return replace(alone, notes=(*alone.notes, f"The loss is not known. {error}"))
    optimal = [shares_in(listing, player, proof.answer.profile) for player in range(arena.players)]
    given = [
        optimal[player] if policy.name == "optimal" else _shares(listing, player, policy)
        for player, policy in enumerate(policies)
    ]
    try:
        evaluation = _evaluate_shares(listing, policies, given, trial)
    except CertificationError:
        if trial.method == "iterative" or not (aimed := policy_values(arena, joint(given))):
            raise
        values = tuple(arena.sign * value for value in aimed)
        evaluation = Evaluation(values, "linear", notes=("This was solved in fractions.",))
    return _with_losses(evaluation, proof, given, optimal)


def evaluate_listing(listing: Listing, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
    """Value the policies, with no comparison."""
    given = [_shares(listing, player, policy) for player, policy in enumerate(policies)]
    return _evaluate_shares(listing, policies, given, trial)


def _shares(listing: Listing, player: int, policy: GivenPolicy) -> Shares:
    if policy.strategy is None and policy.function is None:
        return even_shares(listing, player)
    if (profile := profile_on(listing, policy.strategy)) is not None:
        return shares_in(listing, player, profile)
    ask = partial(_ask, listing.game, player, policy)
    return read_shares(listing, player, ask, everywhere=policy.function is None)


def _ask(game: Game, player: int, policy: GivenPolicy, state: State, turn: Any) -> Any:
    """A fault matters only at a state that play reaches. A file's illegal action always does."""
    try:
        return policy.probabilities(game, player, state, turn)
    except InputError:
        if policy.function is None and policy.covers(game, state, turn):
            raise
        return None


def _evaluate_shares(
    listing: Listing, policies: Sequence[GivenPolicy], given: list[Shares], trial: Trial
) -> Evaluation:
    for place in np.flatnonzero(first_gaps(listing, given))[:1].tolist():
        state, game = listing.states[place], listing.game
        player = next(player for player, own in enumerate(given) if own.silent[place])
        turn: Any = game.turn(state)
        policies[player].probabilities(game, player, state, turn)  # Raises the policy's own error.
        raise InputError(f"The policy gave no answer at {listing.name(place)!r}.")
    profile, method, notes = joint(given), trial.method or "linear", []
    # Each payoff's size goes along beside it, to bound the rounding where payoffs cancel.
    paid = listing.process.rewards
    chain = listing.process.paying(np.hstack([paid, abs(paid)])).mixing(profile)
    if on_average := getattr(listing.game, "criterion", "total") == "average":
        chain = skipping(chain, listing.owners == CHANCE)
    else:
        require_finite(listing, profile, "The policy's total diverges")
        endless = endless_states(chain, listing.start)[0]
        if endless.any() and not isinstance(listing.game, MDP):
            notes.append(f"Play never ends at {listing.name_among(endless)!r}, which pays 0.")
        chain = ending_at(chain, endless)
    chain, _, start = reached_from(chain, listing.start)
    own = [chain.paying(chain.rewards[:, p :: listing.players]) for p in range(listing.players)]
    figures = [_certified(each, start, method, trial.tolerance, on_average) for each in own]
    values = tuple(value for value, _ in figures)
    return Evaluation(values, method, bounds=figures[0][1], notes=tuple(notes))


def _certified(
    chain: Process, start: int, method: str, tolerance: float | None, on_average: bool
) -> tuple[float, tuple[float, float]]:
    """Give the first value that is within the tolerance of its proven bounds, and those."""
    accuracy = (TOLERANCE * chain.unit if tolerance is None else tolerance) / 4
    lower = upper = np.nan
    rewards, gross = chain.rewards.T.copy()
    chain = chain.paying(rewards)
    for values, bias in _offers(chain, method, accuracy, on_average):
        if bias is None:
            lower = -ceiling(rounded_up(chain.paying(-rewards), gross), -values).bounds[start]
            upper = ceiling(rounded_up(chain, gross), values).bounds[start]
        else:
            enclosure = enclose_average(chain, np.ones(chain.size), bias)
            lower, upper = enclosure.lower[start, 0], enclosure.upper[start, 0]
        allowed = widest_allowed(values[[start], None], tolerance)[0]
        if max(upper, values[start]) - min(lower, values[start]) <= allowed:
            return float(np.clip(values[start], lower, upper)), (float(lower), float(upper))
    raise CertificationError(
        f"The policy's value is only proven to lie in [{lower:.17g}, {upper:.17g}], and the "
        f"method {method} did not come within the tolerance of that."
    )


def _offers(
    chain: Process, method: str, accuracy: float, on_average: bool
) -> Iterable[tuple[Floats, Floats | None]]:
    """Give ever better values, each with its bias if they are gains."""
    if method == "linear":
        return [long_run(chain) if on_average else (total_reward(chain)[0], None)]
    if on_average:
        return ((a.values[:, 0], a.bias) for a in average.value_iteration(chain, accuracy))
    sweeps = evaluate_by_sweeps(chain.paying(chain.rewards[:, None]), accuracy)
    return ((values[:, 0], None) for values in sweeps)


def _with_losses(
    evaluation: Evaluation, proof: Proof, given: list[Shares], optimal: list[Shares]
) -> Evaluation:
    """Let each player in turn follow the policy, while the others play optimally."""
    arena = proof.arena
    aims, best = arena.aims, arena.for_each_player(proof.values)
    losses, mistakes = [], []
    for player, own in enumerate(given):
        table = [*optimal[:player], own, *optimal[player + 1 :]]
        if (gaps := first_gaps(aims, table)).any():
            note = f"The loss is not known: optimal opponents reach {aims.name_among(gaps)!r}."
            return replace(evaluation, notes=(*evaluation.notes, note))
        if own is optimal[player]:
            losses.append(0.0)
            continue
        profile, top = joint(table), best[aims.start, player]
        value = arena.sign * evaluation.values[0]
        if arena.players > 1:
            chain = aims.process.paying(aims.process.rewards[:, player]).mixing(profile)
            chain, _, start = reached_from(chain, aims.start)
            value = total_reward(chain)[0][start]
        if not np.isfinite(value):
            note = f"Against optimal play, player {player + 1}'s total diverges."
            return replace(evaluation, notes=(*evaluation.notes, note))
        noise = TOLERANCE * max(aims.process.unit, abs(top))
        losses.append(float(top - value) if top - value > noise else 0.0)
        if losses[-1] and not arena.average:
            found = largest_losses(aims, profile, player, best[:, player], _MISTAKES_A_PLAYER)
            mistakes += [Mistake(player, *each) for each in found if each.part > noise]
    mistakes.sort(key=lambda mistake: -mistake.loss)
    return replace(evaluation, losses=tuple(losses), mistakes=tuple(mistakes))
