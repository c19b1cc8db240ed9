"""What the methods need of a game. Each function gives the reason why a game falls short."""

from collections.abc import Callable
from typing import TypeAlias

from lpgames.core.traits import Traits
from lpgames.errors import ImperfectRecallError, TooLargeError, UnsupportedError
from lpgames.families.trees.model.protocol import AVERAGE_REWARD, MOST_NODES

Refusal: TypeAlias = UnsupportedError | None
Need: TypeAlias = Callable[[Traits], Refusal]


def all_of(*needs: Need) -> Need:
    """Refuse for the first need that is not met. Every method needs a finite tree."""
    return lambda traits: next(filter(None, (need(traits) for need in (_tree, *needs))), None)


def _tree(traits: Traits) -> Refusal:
    if traits.average:
        return UnsupportedError(AVERAGE_REWARD)
    if traits.cyclic:
        return UnsupportedError("Play can return to a state, so this game has no finite tree.")
    if max(traits.nodes, traits.states) > MOST_NODES:
        return TooLargeError(f"This game's tree has more than {MOST_NODES:,} nodes, the limit.")
    return None


def _unless(met: bool, need: str) -> Refusal:
    return None if met else UnsupportedError(f"It needs {need}.")


def one_player(traits: Traits) -> Refusal:
    return _unless(traits.players == 1, "a game for one player")


def two_players(traits: Traits) -> Refusal:
    return _unless(traits.players == 2, "a game for two players")


def many_or(*needs: Need) -> Need:
    """Take three or more players with perfect recall, or else what meets `needs`."""
    return lambda traits: (perfect_recall if traits.players > 2 else all_of(*needs))(traits)


def recall_or_all_seen(traits: Traits) -> Refusal:
    return perfect_information(traits) and perfect_recall(traits)


def tree(traits: Traits) -> Refusal:
    return _unless(not traits.table, "a tree; in a payoff table every equilibrium is sequential")


def two_player_table(traits: Traits) -> Refusal:
    met = traits.table and traits.players == 2
    return _unless(met, "a two-player payoff table, such as `lpgames table` writes")


def perfect_recall(traits: Traits) -> Refusal:
    if traits.perfect_recall is False:
        reason = traits.witnesses.get("perfect_recall", "A player does not have perfect recall.")
        return ImperfectRecallError(reason)
    return None


def constant_sum(traits: Traits) -> Refusal:
    return _unless(traits.constant_sum is not False, "a two-player constant-sum game")


def perfect_information(traits: Traits) -> Refusal:
    return _unless(not (traits.hidden or traits.simultaneous), "a tree in which every move is seen")


def constant_sum_table(traits: Traits) -> Refusal:
    met = traits.table and traits.players == 2 and traits.constant_sum is not False
    return _unless(met, "a two-player constant-sum payoff table, such as `lpgames table` writes")
