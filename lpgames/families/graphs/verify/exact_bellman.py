"""Check Bellman's equations in rational arithmetic, with no tolerance.

The values must be those of the policy, and no action may be worth more than its state. That is not
yet enough where play can go on for ever, since an endless loop is worth 0 whatever the values say.
So the policy's own loops must be worth 0, and no loop of best actions may be worth less.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from lpgames.core.arrays import Bools
from lpgames.core.exact import Rational
from lpgames.families.graphs.model.state_graph import CHANCE
from lpgames.families.graphs.verify.state_space import Row, StateSpace
from lpgames.numerics.markov.connectivity import end_components


def faults_in_total(
    space: StateSpace, profile: Sequence[Rational], values: Sequence[Sequence[Rational]]
) -> Iterator[str]:
    """Say why `profile` is not an equilibrium with these `values` by state and player."""
    assert space.rows is not None
    offsets, stays = space.process.offsets.tolist(), _stays(space.rows)
    played = np.array([bool(probability) for probability in profile])
    loops = np.flatnonzero(end_components(space.process, played & stays)[1])
    for choice, state in zip(loops.tolist(), space.process.sources[loops].tolist(), strict=True):
        if any(space.rows[choice][0]) or any(values[state]):
            yield f"Play never ends at {space.name(state)!r}, which is not worth its value."
    for player in range(space.players):
        column = [value[player] for value in values]
        worth = [paid[player] + _mean(onward, column) for paid, onward in space.rows]
        tight = np.zeros(len(worth), bool)
        for state, value in enumerate(column):
            span = slice(offsets[state], offsets[state + 1])
            options = _options(space, state, player, profile[span], worth[span])
            if sum(profile[span]) != 1 or min(profile[span]) < 0:
                yield f"The probabilities at {space.name(state)!r} are no distribution."
            elif sum(p * w for p, w in zip(profile[span], worth[span], strict=True)) != value:
                yield f"The value at {space.name(state)!r} is not that of the policy."
            elif any(option is not None and option > value for option in options):
                yield f"Player {player + 1} gains by deviating at {space.name(state)!r}."
            tight[span] = [option == value for option in options]
        for state in space.process.sources[end_components(space.process, tight & stays)[1]]:
            if column[state] < 0:
                yield f"Player {player + 1} may gain by endless play at {space.name(state)!r}."


def _options(
    space: StateSpace, state: int, player: int, profile: Sequence[Rational], worth: list[Rational]
) -> list[Any]:
    """Give each choice the worth of the player's action in it. None if the others rule it out."""
    if space.owners[state] == player:
        return worth
    if space.widths is None or space.widths[state, player : player + 1].prod() == 1:
        mean = sum(p * w for p, w in zip(profile, worth, strict=True))
        return [mean if probability else None for probability in profile]
    cells = list(product(*map(range, space.widths[state])))
    others = [cell[:player] + cell[player + 1 :] for cell in cells]
    chances, totals = dict.fromkeys(others, 0), [0] * space.widths[state, player]
    for other, probability in zip(others, profile, strict=True):
        chances[other] += probability
    for cell, other, amount in zip(cells, others, worth, strict=True):
        totals[cell[player]] += chances[other] * amount
    return [
        totals[cell[player]] if chances[other] else None
        for cell, other in zip(cells, others, strict=True)
    ]


def faults_on_average(
    space: StateSpace,
    profile: Sequence[Rational],
    gains: Sequence[Rational],
    biases: Sequence[Rational],
) -> Iterator[str]:
    """Say why one player's `profile` does not earn the best reward per decision, `gains`."""
    assert space.rows is not None
    sources = space.process.sources.tolist()
    for state, probability, (paid, onward) in zip(sources, profile, space.rows, strict=True):
        step = 0 if space.owners[state] == CHANCE else gains[state]
        offer = (_mean(onward, gains), paid[0] - step + _mean(onward, biases))
        held = (gains[state], biases[state])
        if offer > held or (probability and offer != held):
            yield f"The optimality equations fail at {space.name(state)!r}."


def _mean(onward: dict[int, Rational], values: Sequence[Rational]) -> Rational:
    return sum([weight * values[state] for state, weight in onward.items()])


def _stays(rows: Sequence[Row]) -> Bools:
    return np.array([sum(onward.values()) == 1 for _, onward in rows])
