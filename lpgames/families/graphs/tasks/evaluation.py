"""What a given policy is worth on a state graph, and where it falls short."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lpgames.catalog.mdp import MDP
from lpgames.core.arrays import Floats
from lpgames.core.assessments import Evaluation, Mistake
from lpgames.core.census import take_sample
from lpgames.core.options import Trial
from lpgames.core.policies import GivenPolicy, with_optimal_play
from lpgames.core.rules import Rules
from lpgames.errors import (
    CertificationError,
    InputError,
    TooLargeError,
    UnsupportedError,
)
from lpgames.families.graphs.model.state_graph import CHANCE
from lpgames.families.graphs.solve import average
from lpgames.families.graphs.solve.value_iteration import evaluate_by_sweeps
from lpgames.families.graphs.tasks.bounds import BoundedPolicy, ProveOptimal
from lpgames.families.graphs.tasks.exact import is_tiny, policy_values
from lpgames.families.graphs.tasks.forms import GraphForms
from lpgames.families.graphs.tasks.profiles import profile_on
from lpgames.families.graphs.verify.bellman import (
    TOLERANCE,
    enclose_average,
    lost_in_cancelling,
    widest_allowed,
)
from lpgames.families.graphs.verify.ceiling import ceiling, rounded_up
from lpgames.families.graphs.verify.deviations import endless_states, largest_losses, require_finite
from lpgames.families.graphs.verify.enumeration import list_states
from lpgames.families.graphs.verify.state_space import StateSpace
from lpgames.families.graphs.verify.strategies import (
    Shares,
    even_shares,
    first_gaps,
    joint,
    read_shares,
    shares_in,
)
from lpgames.game import Game, State
from lpgames.numerics.markov.chains import (
    ending_at,
    long_run,
    reached_from,
    skip_chance,
    total_reward,
)
from lpgames.numerics.markov.process import Process

_MISTAKES_A_PLAYER = 5
_STATES_LISTED_UNASKED = 300_000
_VAST_GAMES_EXPONENT = 12


def evaluate_with_losses(
    forms: GraphForms, policies: Sequence[GivenPolicy], trial: Trial, solve: ProveOptimal
) -> Evaluation:
    """Value the policies, and measure each against optimal play."""
    space = forms.space
    try:
        if space.widths is not None and not forms.single_valued:
            raise UnsupportedError("Optimal play is not one policy in this game.")
        proof = solve(None)
    except (CertificationError, UnsupportedError) as error:
        alone = _without_losses(space, policies, trial)
        return replace(alone, notes=(*alone.notes, f"The loss is not known. {error}"))
    optimal = [shares_in(space, player, proof.answer.profile) for player in range(forms.players)]
    given = [
        optimal[player] if policy.solve else _shares(space, player, policy)
        for player, policy in enumerate(policies)
    ]
    fractions = trial.method != "iterative" and not forms.ready_made and is_tiny(forms)
    try:
        evaluation = _evaluate_shares(space, policies, given, trial, strict=fractions)
    except CertificationError:
        if not fractions or not (exact := policy_values(forms, joint(given))):
            raise
        values = tuple(forms.sign * value for value in exact)
        evaluation = Evaluation(values, "linear", notes=("This was solved in fractions.",))
    return _with_losses(evaluation, proof, given, optimal)


def evaluate_by_rules(
    forms: GraphForms, policies: Sequence[GivenPolicy], trial: Trial
) -> Evaluation:
    """Value the policies in any game whose states can be listed, whatever it hides."""
    game, limit = forms.game, math.inf if trial.method else _STATES_LISTED_UNASKED
    if not trial.method and forms.start == game.start():
        # Listing a full board game until the limit takes minutes, and random play spots one.
        sample = take_sample(game, most_moves=1000, seconds=math.inf)
        vast = sample.exponents and sample.games_exponent > _VAST_GAMES_EXPONENT
        if vast or forms.rules.traits.states > limit:
            raise TooLargeError("The game has too many states to list.")
    space = list_states(game, [forms.start], may_hide=True, most_states=limit)
    return _without_losses(space, policies, trial)


def _without_losses(space: StateSpace, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
    policies = with_optimal_play(policies)
    given = [_shares(space, player, policy) for player, policy in enumerate(policies)]
    return _evaluate_shares(space, policies, given, trial)


def _shares(space: StateSpace, player: int, policy: GivenPolicy) -> Shares:
    if policy.strategy is None and policy.function is None:
        return even_shares(space, player)
    if (profile := profile_on(space, policy.strategy)) is not None:
        return shares_in(space, player, profile)
    ask = partial(_ask, space.game, player, policy)
    return read_shares(space, player, ask, everywhere=policy.function is None)


def _ask(game: Game, player: int, policy: GivenPolicy, state: State, turn: Any) -> Any:
    """A fault matters only at a state that play reaches. A file's illegal action always does."""
    try:
        return policy.probabilities(game, player, state, turn)
    except InputError:
        if policy.function is None and policy.covers(game, state, turn):
            raise
        return None


def _evaluate_shares(
    space: StateSpace,
    policies: Sequence[GivenPolicy],
    given: list[Shares],
    trial: Trial,
    *,
    strict: bool = False,
) -> Evaluation:
    """Value the shares in floats. Unless `strict`, allow for rewards that cancel."""
    for place in np.flatnonzero(first_gaps(space, given))[:1].tolist():
        state, game = space.states[place], space.game
        player = next(player for player, shares in enumerate(given) if shares.silent[place])
        turn: Any = game.turn(state)
        policies[player].probabilities(game, player, state, turn)  # Raises the policy's own error.
        raise InputError(f"The policy gave no answer at {space.name(place)!r}.")
    profile, notes = joint(given), []
    # Each payoff's size goes along beside it, to bound the rounding where payoffs cancel.
    paid = space.process.rewards
    chain = space.process.paying(np.hstack([paid, abs(paid)])).mixing(profile)
    if on_average := Rules(space.game).average:
        chain = skip_chance(chain, space.owners == CHANCE)
    else:
        require_finite(space, profile, "The policy's total diverges")
        endless = endless_states(chain, space.start)[0]
        if endless.any() and not isinstance(space.game, MDP):
            notes.append(f"Play never ends at {space.name_among(endless)!r}, which pays 0.")
        chain = ending_at(chain, endless)
    chain, _, start = reached_from(chain, space.start)
    chains = [chain.paying(chain.rewards[:, p :: space.players]) for p in range(space.players)]
    figures = [_certified(each, start, trial, on_average, strict) for each in chains]
    values = tuple(value for value, _ in figures)
    return Evaluation(values, trial.method or "linear", bounds=figures[0][1], notes=tuple(notes))


def _certified(
    chain: Process, start: int, trial: Trial, on_average: bool, strict: bool
) -> tuple[float, tuple[float, float]]:
    """Give the first value that is within the tolerance of its proven bounds, and those."""
    method, tolerance = trial.method or "linear", trial.tolerance
    accuracy = (TOLERANCE * chain.unit if tolerance is None else tolerance) / 4
    lower = upper = np.nan
    rewards, gross = chain.rewards.T.copy()
    chain = chain.paying(rewards)
    for values, bias in _offers(chain, method, accuracy, on_average):
        if bias is None:
            lower = -ceiling(rounded_up(chain.paying(-rewards), gross), -values)[start]
            upper = ceiling(rounded_up(chain, gross), values)[start]
        else:
            enclosure = enclose_average(chain, np.ones(chain.size), bias)
            lower, upper = enclosure.lower[start, 0], enclosure.upper[start, 0]
        allowed = widest_allowed(values[[start], None], tolerance)[0]
        width = max(upper, values[start]) - min(lower, values[start])
        if width > allowed and tolerance is None and not strict:
            allowed = lost_in_cancelling(chain.paying(gross), on_average)[start]
        if width <= allowed:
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
    evaluation: Evaluation, proof: BoundedPolicy, given: list[Shares], optimal: list[Shares]
) -> Evaluation:
    """Let each player in turn follow the policy, while the others play optimally."""
    forms = proof.forms
    utilities, best = forms.utilities, forms.for_each_player(proof.values)
    losses, mistakes = [], []
    for player, shares in enumerate(given):
        table = [*optimal[:player], shares, *optimal[player + 1 :]]
        if (gaps := first_gaps(utilities, table)).any():
            note = f"The loss is not known: optimal opponents reach {utilities.name_among(gaps)!r}."
            return replace(evaluation, notes=(*evaluation.notes, note))
        if shares is optimal[player]:
            losses.append(0.0)
            continue
        profile, top = joint(table), best[utilities.start, player]
        value = forms.sign * evaluation.values[0]
        if forms.players > 1:
            chain = utilities.process.column(player).mixing(profile)
            chain, _, start = reached_from(chain, utilities.start)
            value = total_reward(chain)[0][start]
        if not np.isfinite(value):
            note = f"Against optimal play, player {player + 1}'s total diverges."
            return replace(evaluation, notes=(*evaluation.notes, note))
        noise = TOLERANCE * max(utilities.process.unit, abs(top))
        losses.append(float(top - value) if top - value > noise else 0.0)
        if losses[-1] and not forms.average:
            found = largest_losses(utilities, profile, player, best[:, player], _MISTAKES_A_PLAYER)
            mistakes += [Mistake(player, *each) for each in found if each.part > noise]
    mistakes.sort(key=lambda mistake: -mistake.loss)
    return replace(evaluation, losses=tuple(losses), mistakes=tuple(mistakes))
