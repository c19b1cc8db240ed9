"""Best responses and action values in a tree, by one pass down and one pass up.

With the others' play fixed, each leaf adds its payoff, weighted by chance and by the others'
probabilities, to the last move that the responder made on the way. With perfect recall these
moves form a tree of their own, whose best plan is found from its leaves upward.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from operator import mul
from typing import NamedTuple

from lpgames.core.exact import Rational
from lpgames.core.walking import without_garbage_collection
from lpgames.errors import ImperfectRecallError
from lpgames.families.trees.verify.histories import Histories, Infoset
from lpgames.game import Action

_ROOT = -1  # The lists by move have one more entry, at the end, for "no move yet".


class Deviation(NamedTuple):
    """The information set where most of a best response's gain arises, and what to play there."""

    infoset: Infoset
    action: Action
    gain: Rational


@dataclass(frozen=True)
class Response:
    """What a responder faces. All worths are weighted by chance and by the others' play.

    Attributes
    ----------
    previous, arrival
        By information set: the responder's last move before it, and the probability that chance
        and the others lead there.
    best_worth, worth
        By move: its payoff when the responder goes on at best, and as claimed.
    """

    histories: Histories
    probability: Sequence[Rational]
    previous: dict[int, int]
    arrival: dict[int, Rational]
    best_worth: list[Rational]
    worth: list[Rational]

    @property
    def best(self) -> Rational:
        """The payoff of a best response."""
        return self.best_worth[_ROOT]

    def own_reach(self) -> dict[int, Rational]:
        """Give, by information set, the probability that the responder's own play leads there."""
        reach: dict[int, Rational] = {}
        for index, move in self.previous.items():
            above = self.histories.infoset_of[move]
            reach[index] = 1 if move == _ROOT else reach[above] * self.probability[move]
        return reach

    def largest_deviation(self) -> Deviation:
        """Split the gain over the information sets, where it adds up exactly, and take the most."""
        deviations = []
        for index, reach in self.own_reach().items():
            infoset = self.histories.infosets[index]
            best = max(infoset.moves, key=self.best_worth.__getitem__)
            played = sum(self.probability[move] * self.best_worth[move] for move in infoset.moves)
            action = infoset.actions[best - infoset.moves.start]
            deviations.append(Deviation(infoset, action, reach * (self.best_worth[best] - played)))
        return max(deviations, key=lambda deviation: deviation.gain)


@without_garbage_collection()
def respond(
    histories: Histories,
    probability: Sequence[Rational],
    free: Collection[int],
    payoffs: Sequence[Rational],
) -> Response:
    """Maximise `payoffs`, one a leaf, over the information sets whose indices are in `free`."""
    infoset_of = histories.infoset_of
    weights: list[Rational] = [1]
    last_moves = [_ROOT]
    previous: dict[int, int] = {}
    arrival: dict[int, Rational] = dict.fromkeys(free, 0)
    is_free = [index in arrival for index in infoset_of]
    for node, (parent, move) in enumerate(histories.edges(), 1):
        weight, last = weights[parent], last_moves[parent]
        if not is_free[move]:
            weights.append(weight and weight * probability[move])
            last_moves.append(last)
            continue
        if node == parent + 1:  # Only a node's first child counts the visit.
            if previous.setdefault(index := infoset_of[move], last) != last:
                infoset = histories.infosets[index]
                raise ImperfectRecallError(
                    f"Player {infoset.player + 1} lacks perfect recall at {infoset.name!r}."
                )
            arrival[index] += weight
        weights.append(weight)
        last_moves.append(move)

    worth: list[Rational] = [0] * (len(infoset_of) + 1)
    for (leaf, _), payoff in zip(histories.leaves, payoffs, strict=True):
        if weights[leaf]:
            worth[last_moves[leaf]] += weights[leaf] * payoff
    best_worth = worth.copy()
    for index, last in reversed(previous.items()):
        moves = histories.infosets[index].moves
        span = slice(moves.start, moves.stop)
        best_worth[last] += max(best_worth[span])
        worth[last] += sum(map(mul, probability[span], worth[span]))
    return Response(histories, probability, previous, arrival, best_worth, worth)


def reach_probabilities(histories: Histories, probability: Sequence[Rational]) -> list[Rational]:
    """Give the probability that play comes to each node."""
    reach: list[Rational] = [1]
    for parent, move in histories.edges():
        reach.append(reach[parent] and reach[parent] * probability[move])
    return reach
