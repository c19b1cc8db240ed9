"""Read claimed strategies for a state graph, and say what is wrong with their form."""

from collections.abc import Collection, Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.claims import ONLY_SITUATION, Strategy
from lpgames.core.policies import one_action
from lpgames.core.results import Verdict
from lpgames.core.rules import situation, situation_name
from lpgames.core.strategies import StrategyReader
from lpgames.errors import InputError
from lpgames.families.graphs.model.graph_policy import profile_on
from lpgames.families.graphs.verify import strategies as strategy
from lpgames.families.graphs.verify.listing import Listing
from lpgames.game import Game, Simultaneous, State

_FAULTS_NAMED = 5


def read_profile(
    listing: Listing, claimed: Mapping[int, Strategy], players: Collection[int]
) -> tuple[Verdict, Floats]:
    """Give the faults of form, and the profile. Those who are not among `players` play evenly.

    A strategy must cover each state that play can reach while it is followed.
    """
    shares = [strategy.even_shares(listing, player) for player in range(listing.players)]
    reader = StrategyReader(claimed, exact=False)
    problems = [f"The game has no player {p + 1}." for p in claimed if p not in range(len(shares))]
    # One list may serve several players, so what is left over is counted by list.
    spare: dict[int, dict[Hashable, int]] = {}
    for player in players:
        if (ready := profile_on(listing, own := claimed.get(player))) is not None:
            shares[player] = strategy.shares_in(listing, player, ready)
        elif own is not None:
            unused = spare.setdefault(id(own), dict.fromkeys(own, player))
            ask = partial(_ask, listing.game, reader, player, own, unused)
            shares[player] = strategy.read_shares(listing, player, ask)
            problems += _gaps(listing, player, shares[player])
        elif listing.action_counts(player).max() > 1:
            problems.append(f"Player {player + 1} has no strategy.")
    if len(players) == listing.players:
        problems += _strangers(listing, spare.values())
    return Verdict((*reader.problems(), *problems), notes=reader.notes()), strategy.joint(shares)


def _ask(
    game: Game,
    reader: StrategyReader,
    player: int,
    own: Strategy,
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
    if (entry := own.get(key, own.get(name))) and (weights := one_action(entry, actions)):
        return weights
    # A fault is among the reader's problems already, so it need not count as a gap too.
    return reader.probabilities(player, key, name, actions) or [1 / len(actions)] * len(actions)


def _gaps(listing: Listing, player: int, shares: strategy.Shares) -> list[str]:
    gaps = np.flatnonzero(strategy.first_gaps(listing, [shares])).tolist()
    sentences = [
        f"Player {player + 1} at {listing.name(state)!r}: this state is missing, and play can "
        "reach it."
        for state in gaps[:_FAULTS_NAMED]
    ]
    more = len(gaps) - _FAULTS_NAMED
    return sentences + [f"There are {more:,} more missing states."] * (more > 0)


def _strangers(listing: Listing, spare: Collection[dict[Hashable, int]]) -> list[str]:
    """Name what the claim lists and the game lacks."""
    game: Any = listing.game
    # From a later position, a strategy for the whole game lists much that cannot follow.
    if not listing.from_opening and hasattr(game, "parse_position"):
        spare = [{k: p for k, p in own.items() if not _is_position(game, k)} for own in spare]
    found = [(key, player) for own in spare for key, player in own.items()][:_FAULTS_NAMED]
    return [f"Player {player + 1} has no move at a state {str(key)!r}." for key, player in found]


def _is_position(game: Any, key: Hashable) -> bool:
    try:
        return not isinstance(key, str) or game.parse_position(key) is not None
    except InputError:
        return False
