"""Hold claimed values, state by state, to proven bounds."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from lpgames.core.arrays import Floats, Ints
from lpgames.core.numbers import Number
from lpgames.core.results import Verdict
from lpgames.core.rules import Rules, state_name
from lpgames.core.tolerances import VERIFY_SHARE
from lpgames.core.values import judge_values, read_states
from lpgames.errors import InputError
from lpgames.families.graphs.model.protocol import plain
from lpgames.families.graphs.verify.bellman import TOLERANCE
from lpgames.families.graphs.verify.slips import typical_gap
from lpgames.families.graphs.verify.state_space import StateSpace
from lpgames.game import Chance, State, Terminal


def _default_tolerance(space: StateSpace, values: Floats, limits: Floats) -> Floats:
    """Give a share of the game's stakes, or else of the typical gap between two actions.

    A value that is smaller than that gap is held to its own size, down to six printed decimals.
    What floating point cannot resolve in a large value is allowed too.
    """
    process = space.process.column(0)
    finite = np.where(np.isfinite(limits), limits, 0)
    sizes, widths = abs(finite[:, 0]), np.ptp(finite, axis=1)
    gap = typical_gap(process, process.look_ahead(values)) or np.ptp(process.rewards) or np.inf
    stakes = Rules(space.game).stakes
    scale = (
        np.maximum(np.minimum(sizes, gap), process.unit or 1.0) if stakes is None else float(stakes)
    )
    noise = np.minimum(widths + 4 * TOLERANCE * sizes, np.minimum(gap, sizes) / 100)
    return np.asarray(VERIFY_SHARE * scale + noise)


def judge_state_values(
    space: StateSpace,
    shown: Ints,
    claimed: Mapping[Hashable, Number],
    bounds: tuple[Floats, Floats],
    tolerance: float | None,
) -> Verdict:
    """Judge the first player's values, by state or by name, at the states `shown` or at endings.

    From a later position, values for the whole game list much that cannot follow. That is skipped.
    """
    game, rules = space.game, Rules(space.game)
    pairs = zip(*(side[shown].tolist() for side in bounds), strict=True)
    known = dict(zip((plain(space.states[at]) for at in shown.tolist()), pairs, strict=True))
    known |= {plain(state): (float(paid[0]),) * 2 for state, paid in space.endings.items()}
    by_name = not all(key in known for key in claimed)
    named = {state_name(game, state): state for state in known} if by_name else {}

    def state_of(key: Hashable) -> State:
        if key in known or key in named:
            return key if key in known else named[str(key)]
        if rules.parse_position:
            state = rules.parse_position(str(key))
            with suppress(KeyError):
                known[state] = _by_rules(rules, state, known)
            if state in known or not space.from_opening:
                return state
        raise InputError("Play cannot reach it.")

    keys, faults = read_states(claimed, state_of)
    states = [state for state in keys if state in known]
    limits = np.array([known[state] for state in states]).reshape(-1, 2)
    return judge_values(
        [claimed[keys[state]] for state in states],
        limits,
        _default_tolerance(space, bounds[0], limits) if tolerance is None else tolerance,
        lambda at: state_name(game, states[at]),
        faults=faults,
        states=len(shown),
    )


def _by_rules(rules: Rules, state: State, known: Mapping[State, Any]) -> Any:
    """Value an ending or a roll that an engine does not list. Raise `KeyError` for the rest."""
    if state in known:
        return known[state]
    game = rules.game
    if isinstance(turn := game.turn(state), Terminal):
        return (float(turn.payoffs[0]),) * 2
    if not isinstance(turn, Chance) or rules.discount != 1:
        raise KeyError(state)
    mean = np.zeros(2)
    for outcome, chance in turn.outcomes:
        ends = isinstance(game.turn(following := game.play(state, outcome)), Terminal)
        paid = float(rules.reward(state, outcome)[0]) if rules.reward else 0.0
        after = _by_rules(rules, following, known) if ends else known[following]
        mean += float(chance) * (paid + np.array(after))
    return tuple(mean)
