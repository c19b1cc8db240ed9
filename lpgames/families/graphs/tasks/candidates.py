"""Which methods suit a state graph, and the candidates that each one offers."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.traits import Traits
from lpgames.errors import (
    CertificationError,
    HiddenInformationError,
    NotApplicableError,
    UnsupportedError,
    flag,
)
from lpgames.families.graphs.model.state_graph import CHANCE
from lpgames.families.graphs.solve import average, solitaire
from lpgames.families.graphs.solve.newton import newton
from lpgames.families.graphs.solve.shapley import shapley
from lpgames.families.graphs.solve.value_iteration import (
    extrapolated_policy_iteration,
    multiplayer_value_iteration,
    value_iteration,
)
from lpgames.families.graphs.tasks.forms import AVERAGE_FOR_ONE, GraphForms
from lpgames.families.graphs.verify.bellman import TOLERANCE
from lpgames.numerics import lp
from lpgames.numerics.markov.chains import skip_chance
from lpgames.numerics.markov.policy_iteration import policy_iteration
from lpgames.numerics.markov.stochastic_game import Answer, StochasticGame

INDUCTION, MODIFIED = "backward-induction", "modified-policy-iteration"
METHODS = (INDUCTION, "newton", "shapley", "policy-iteration", MODIFIED, "value-iteration", "lp")

_ROUNDS_UNASKED = 30


def refusal(method: str, traits: Traits) -> UnsupportedError | None:
    """Say why a method does not suit a kind of game."""
    several = traits.players > 1
    general_sum = several and (traits.players > 2 or traits.constant_sum is False)
    if traits.hidden:
        return HiddenInformationError("It needs a game with nothing hidden.")
    if traits.average and several:
        reason = AVERAGE_FOR_ONE
    elif traits.simultaneous and general_sum:
        reason = "It needs zero-sum payoffs or moves in turn."
        if traits.cyclic:
            reason = (
                "With simultaneous moves and cycles, only two-player zero-sum games are solved. "
                "`evaluate` and `verify` do take a policy for this game."
            )
    elif traits.average:
        suits = method in ("policy-iteration", "value-iteration", "lp")
        reason = "" if suits else "It does not find the average reward."
    elif method == INDUCTION:
        reason = "Backward induction needs a game without cycles." if traits.cyclic else ""
    elif method == "lp" and several:
        reason = "A game of several players is not one linear program."
        hint = f" {flag('cross_check')} solves each side's best-response LP."
        reason += hint * (not general_sum)
    elif method == MODIFIED and several:
        reason = "It needs a game of one player."
    elif method == "shapley":
        reason = "It needs simultaneous moves." * (traits.simultaneous is False)
    else:
        in_turn = method == "value-iteration" or not traits.simultaneous
        reason = "" if in_turn else "It needs moves in turn."
    return NotApplicableError(reason) if reason else None


def valid_methods(forms: GraphForms) -> list[str]:
    """List the methods for this graph, the usual default first."""
    return [method for method in METHODS if not refusal(method, forms.traits)]


def even_discount(forms: GraphForms) -> float | None:
    """Give the discount of one player's process, if it is the same at every step."""
    if forms.players > 1 or forms.average:
        return None
    kept = forms.stochastic_game.process.kept
    return float(kept[0]) if np.ptp(kept) < 1e-14 and kept[0] < 1 - 1e-9 else None


def candidates(
    forms: GraphForms,
    method: str,
    accuracy: float,
    *,
    solver: str | None = None,
    asked: bool = True,
) -> Iterable[Answer]:
    """Run a method. One that was not `asked` for gives way early if it is slow."""
    game, backend = forms.stochastic_game, lp.named_backend(solver) if solver else None
    if forms.average:
        return _on_average(forms, method, accuracy, backend)
    if forms.simultaneous:
        accelerated = method != "value-iteration"
        return shapley(game, forms.graph.shapes, accuracy, accelerated=accelerated)
    if method in (INDUCTION, "newton"):
        return [newton(game)]
    if method == "policy-iteration":
        return [policy_iteration(game)]
    if method == "lp":
        return solitaire.via_shortest_path(game, partial(solitaire.linear_program, backend=backend))
    if method == MODIFIED and (discount := even_discount(forms)) is not None:
        return extrapolated_policy_iteration(
            game, discount, accuracy, None if asked else _ROUNDS_UNASKED
        )
    if forms.players > 1:
        return multiplayer_value_iteration(game, accuracy)
    sweeps = partial(value_iteration, accuracy=accuracy, modified=method == MODIFIED)
    return solitaire.via_shortest_path(game, sweeps)


def _on_average(
    forms: GraphForms, method: str, accuracy: float, backend: lp.Backend | None
) -> Iterable[Answer]:
    game = forms.stochastic_game
    process = skip_chance(game.process.column(0), game.owners == CHANCE)
    if method == "lp":
        return average.linear_program(process, game.start, backend)
    if method == "value-iteration":
        return average.value_iteration(process, accuracy)
    return average.policy_iteration(process)


def residuals_by_method(forms: GraphForms) -> dict[str, list[float]]:
    """Run each method that iterates, and give its Bellman residual at each iteration."""
    return {
        method: next(iter(candidates(forms, method, TOLERANCE / 4))).residuals
        for method in valid_methods(forms)
        if method != "lp"
    }


def best_response_lp(forms: GraphForms, profile: Floats, player: int) -> float:
    """Give the first player's value when `player` replies to the other by linear programming."""
    utilities, sign = forms.utilities, 1 - 2 * player
    process = utilities.open_to([player], profile, sign * utilities.process.rewards[:, 0])
    game = StochasticGame.alone(process, utilities.start)
    for answer in solitaire.via_shortest_path(game, solitaire.linear_program):
        return forms.sign * sign * float(answer.values[utilities.start, 0])
    raise CertificationError(f"Player {player + 1}'s best-response LP could not be solved.")
