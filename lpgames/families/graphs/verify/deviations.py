"""Find where a policy on a state graph goes wrong: where it loses, and where it never ends."""

from typing import NamedTuple

import numpy as np

from lpgames.core.arrays import Bools, Floats
from lpgames.errors import UnsupportedError
from lpgames.families.graphs.verify.state_space import StateSpace
from lpgames.numerics.markov.chains import closed_classes, visits
from lpgames.numerics.markov.connectivity import reachable
from lpgames.numerics.markov.process import Process


class Deviation(NamedTuple):
    """A state, the action that loses most there, a better one, and the state's part of the loss."""

    state: str
    played: str
    better: str
    part: float


def endless_states(chain: Process, start: int) -> tuple[Bools, Bools]:
    """Give the states at which play from `start` goes on for ever, and those whose loop pays."""
    classes = closed_classes(chain)
    endless = (classes >= 0) & reachable(chain, start)
    paying = chain.rewards.reshape(chain.size, -1).any(axis=1)
    return endless, endless & np.isin(classes, classes[paying])


def require_finite(space: StateSpace, profile: Floats, fault: str) -> None:
    """Refuse a total that has no limit under `profile`, and name a state where it arises."""
    paying = endless_states(space.process.mixing(profile), space.start)[1]
    if paying.any():
        average = ", or criterion=average for the reward per step" * (space.players == 1)
        raise UnsupportedError(
            f"{fault}: play never ends at {space.name_among(paying)!r}, and its payoffs keep "
            f"adding up. Set a discount below 1{average}."
        )


def largest_losses(
    space: StateSpace, profile: Floats, player: int, best: Floats, count: int
) -> list[Deviation]:
    """Split the gap between `best`, by state, and the policy's value among the states.

    A state's part is its expected visits times what one step from it gives away. A loop that play
    never leaves gives away all that was to be had on entering it.
    """
    process = space.facing(player, profile)
    shares = space.action_shares(player, profile)
    chain = process.mixing(shares)
    closed, counts = closed_classes(chain) >= 0, visits(chain, space.start)
    with np.errstate(invalid="ignore"):
        parts = counts * (best - np.where(closed, 0, chain.look_ahead(best)))
        advantages = process.look_ahead(best) - best[process.sources]
    choosing = space.action_counts(player) > 1
    parts = np.where((counts > 0) & (choosing | closed) & ~np.isnan(parts), parts, 0)
    slips = -shares * np.nan_to_num(advantages, neginf=-1e300, posinf=0)
    advantages[(shares == 1) | np.isnan(advantages)] = -np.inf
    found = []
    for state in np.argsort(-parts, kind="stable")[:count].tolist():
        near = reachable(chain, state) if closed[state] else np.arange(chain.size) == state
        options = np.flatnonzero((near & choosing)[process.sources])
        if parts[state] > 0 and len(options):
            choice = int(options[advantages[options].argmax()])
            blame = shares if closed[state] else slips
            found.append(deviation(space, process, blame, player, choice, parts[state]))
    return found


def deviation(
    space: StateSpace, process: Process, blame: Floats, player: int, choice: int, part: float
) -> Deviation:
    """Name a `choice` of the process that is open to `player`, and its rival most to `blame`."""
    state = int(process.sources[choice])
    actions, span = space.actions(state, player), process.choices(state)
    played, better = actions[int(blame[span].argmax())], actions[choice - span.start]
    return Deviation(space.name(state), str(played), str(better), float(part))
