"""Read claimed strategies for a state graph, and say what is wrong with their form."""

from collections.abc import Callable, Collection, Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.claims import ONLY_SITUATION, Strategy
from lpgames.core.policies import one_action
from lpgames.core.results import Verdict
from lpgames.core.rules import Rules, situation, situation_name
from lpgames.core.strategies import StrategyReader
from lpgames.core.verdicts import first_few
from lpgames.errors import InputError
from lpgames.families.graphs.model.graph_policy import GraphStrategy
from lpgames.families.graphs.verify.state_space import StateSpace
from lpgames.families.graphs.verify.strategies import (
    Shares,
    even_shares,
    first_gaps,
    read_shares,
    shares_in,
)
from lpgames.game import Game, Simultaneous, State


def read_profile(
    space: StateSpace, claimed: Mapping[int, Strategy], players: Collection[int]
) -> tuple[Verdict, list[Shares]]:
    """Give the faults of form, and the strategies. Those who are not among `players` play evenly.

    A strategy must cover each state that play can reach while it is followed.
    """
    shares = [even_shares(space, player) for player in range(space.players)]
    reader = StrategyReader(claimed, exact=False)
    problems = [f"The game has no player {p + 1}." for p in claimed if p not in range(len(shares))]
    # One list may serve several players, so what is left over is counted by list.
    spare: dict[int, dict[Hashable, int]] = {}
    for player in players:
        if (ready := profile_on(space, claim := claimed.get(player))) is not None:
            shares[player] = shares_in(space, player, ready)
        elif claim is not None:
            unused = spare.setdefault(id(claim), dict.fromkeys(claim, player))
            ask = partial(_ask, space.game, reader, player, claim, unused)
            shares[player] = read_shares(space, player, ask)
            problems += _gaps(space, player, shares[player])
        elif space.action_counts(player).max() > 1:
            problems.append(f"Player {player + 1} has no strategy.")
    if len(players) == space.players:
        problems += _unknown_states(space, spare.values())
    return Verdict((*reader.problems(), *problems), notes=reader.notes()), shares


def _ask(
    game: Game,
    reader: StrategyReader,
    player: int,
    claim: Strategy,
    unused: dict[Hashable, int],
    state: State,
    turn: Any,
) -> list[Any] | None:
    actions = turn.actions[player] if isinstance(turn, Simultaneous) else turn.actions
    key, name = situation(state, turn), situation_name(game, state, turn)
    if not reader.lists(player, key, name):
        return [1] if len(actions) == 1 else None
    for listed in (key, name, ONLY_SITUATION):
        unused.pop(listed, None)
    if (entry := claim.get(key, claim.get(name))) and (weights := one_action(entry, actions)):
        return weights
    # A fault is among the reader's problems already, so it need not count as a gap too.
    return reader.probabilities(player, key, name, actions) or [1 / len(actions)] * len(actions)


def _gaps(space: StateSpace, player: int, shares: Shares) -> tuple[str, ...]:
    gaps = np.flatnonzero(first_gaps(space, [shares])).tolist()
    sentences = (
        f"Player {player + 1} at {space.name(state)!r}: this state is missing, and play can "
        "reach it."
        for state in gaps
    )
    return first_few(sentences, "missing states", len(gaps))


def _unknown_states(space: StateSpace, spare: Collection[dict[Hashable, int]]) -> tuple[str, ...]:
    """Name what the claim lists and the game lacks."""
    found = [pair for unused in spare for pair in unused.items()]
    # From a later position, a strategy for the whole game lists much that cannot follow.
    if not space.from_opening and (parse := Rules(space.game).parse_position):
        found = [(key, player) for key, player in found if not _is_position(parse, key)]
    sentences = (f"Player {p + 1} has no move at a state {str(key)!r}." for key, p in found)
    return first_few(sentences, "unknown states", len(found))


def _is_position(parse: Callable[[str], State], key: Hashable) -> bool:
    try:
        return not isinstance(key, str) or parse(key) is not None
    except InputError:
        return False


def profile_on(space: StateSpace, strategy: object) -> Floats | None:
    """Give a strategy's whole profile, if it was made for just these states. This saves asking."""
    if not isinstance(strategy, GraphStrategy) or strategy.game != space.game:
        return None
    graph = strategy.graph
    same_start = graph.states[graph.start] == space.states[space.start]
    if not same_start or not np.array_equal(graph.offsets, space.process.offsets):
        return None
    profile = strategy.profile.astype(np.float64)
    totals = np.add.reduceat(profile, graph.offsets[:-1])
    return profile if profile.min() >= 0 and abs(totals - 1).max() <= 1e-14 else None
