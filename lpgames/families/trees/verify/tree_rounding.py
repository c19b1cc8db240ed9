"""The default tolerance in a tree, as `lpgames.core.tolerances` defines it.

A player's gain splits into a part for each action that they play. Rounding the others' strategies
moves its comparison with a rival in two ways: it changes the chance of each node of the information
set, and the value of each node below. One pass down and one pass up bound both.

That counts a mix twice where it follows both actions alike. So a gain that passes is also held to
its own slope in each rounded probability.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lpgames.core.arrays import Bools, Floats
from lpgames.core.exact import Rational
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.rules import Rules
from lpgames.core.tolerances import ROUNDING, VERIFY_SHARE, least_tolerance
from lpgames.families.trees.verify.forgetful import forgetful_response, visits_and_worths
from lpgames.families.trees.verify.histories import CHANCE, Histories
from lpgames.families.trees.verify.responses import Response

_BEYOND_ROUNDING = 1e-3
"""A gain of this share of the range of the payoffs needs no closer look."""
_FLOAT_NOISE = 1e-14


def tree_tolerance(
    histories: Histories,
    probability: Sequence[Rational],
    values: Sequence[Fraction],
    responses: Sequence[Response | None],
    gain: float,
) -> float:
    """Give the sum of the gains that passes. A player without perfect recall has no response."""
    stakes = Rules(histories.game).stakes
    if stakes is not None and gain <= (least := least_tolerance((), stakes)):
        return least
    shares = np.array([float(share) for share in probability])
    payoffs = histories.float_payoffs(np.array(values))
    players = [
        _Comparisons(histories, shares, player, payoffs[:, player], response)
        for player, response in enumerate(responses)
    ]
    found = [player.compare(shares > 0) for player in players]
    tolerance = _by_comparisons(players, shares, found, stakes, gain)
    least = least_tolerance((side.apart for side in found), stakes)
    if not least < gain <= tolerance:
        return tolerance
    replies = [
        _best_reply(histories, probability, player, response)
        for player, response in enumerate(responses)
    ]
    if not math.isclose(sum(best for best, _ in replies) - sum(values), gain):
        return tolerance  # A lock holds a forgetful player back from this reply.
    slope = sum(side.slope(reply) for side, (_, reply) in zip(players, replies, strict=True))
    return min(tolerance, least + (VERIFY_SHARE + ROUNDING) * slope)


def _best_reply(
    histories: Histories, probability: Sequence[Rational], player: int, response: Response | None
) -> tuple[Fraction, dict[int, float]]:
    """Give its payoff, and its probability for each move that the player is free to change."""
    infosets = histories.infosets
    if response is None:
        free = [index for index, infoset in enumerate(infosets) if infoset.player == player]
        payoffs = [paid[player] for _, paid in histories.leaves]
        _, best, point = forgetful_response(histories, probability, free, payoffs)
        pairs = (zip(infosets[index].moves, point[index], strict=True) for index in free)
        return best, {move: float(share) for mix in pairs for move, share in mix}
    reply: dict[int, float] = {}
    for index in response.previous:
        top = max(moves := infosets[index].moves, key=response.best_worth.__getitem__)
        reply |= {move: float(move == top) for move in moves}
    return as_fraction(response.best), reply


def _by_comparisons(
    players: Sequence["_Comparisons"],
    shares: Floats,
    as_played: Sequence["_Allowance"],
    stakes: Number | None,
    gain: float,
) -> float:
    def judged(found: Sequence[_Allowance], movable: Bools) -> tuple[float, Bools]:
        least = least_tolerance((side.at_stake for side in found), stakes)
        may_be_best = np.any([side.may_be_best for side in found], axis=0)
        return least + sum(side.excused for side in found), (shares > 0) | (movable & may_be_best)

    tolerance, played = judged(as_played, shares > 0)
    if not tolerance < gain < _BEYOND_ROUNDING * sum(player.range for player in players):
        return tolerance
    # An action that is listed with 0 may have been rounded to that, but only if it is a best reply.
    movable = np.ones(len(shares), bool)
    while not np.array_equal(movable, played):
        wider, kept = judged([player.compare(movable) for player in players], movable)
        if np.array_equal(kept, movable):
            return max(tolerance, wider)
        movable = kept
    return tolerance


class _Allowance(NamedTuple):
    excused: float
    at_stake: float
    apart: float
    """What is at stake, were the others' later mixes taken as certain."""
    may_be_best: Bools


class _Comparisons:
    """How one player's actions compare, by move, and how far rounding can move that."""

    def __init__(
        self,
        histories: Histories,
        shares: Floats,
        player: int,
        payoffs: Floats,
        response: Response | None,
    ) -> None:
        self._histories, self._shares, self._recalls = histories, shares, response is not None
        self._payoffs, self._leaves = payoffs, [leaf for leaf, _ in histories.leaves]
        self.range = float(np.ptp(payoffs[self._leaves]))
        infosets, size = histories.infosets, len(shares)
        losses, reaches, is_own, is_met = [0.0] * size, [0.0] * size, [False] * size, [False] * size
        mine = (index for index, infoset in enumerate(infosets) if infoset.player == player)
        for index, reach in (response.own_reach() if response else dict.fromkeys(mine, 0)).items():
            moves = infosets[index].moves
            span, width = slice(moves.start, moves.stop), len(moves)
            is_own[span], reaches[span] = [True] * width, [float(reach)] * width
            if response and response.arrival[index]:
                best = max(worths := response.best_worth[span])
                losses[span], is_met[span] = [float(best - one) for one in worths], [True] * width
        self._losses, self._reach = np.array([losses, reaches])
        self._is_own, self._is_met = np.array([is_own, is_met], bool)

    def compare(self, movable: Bools) -> _Allowance:
        """Judge each action, where only the `movable` probabilities may have been rounded."""
        histories, losses = self._histories, self._losses
        movable = movable & (np.array(histories.infoset_of) != CHANCE)
        chosen = self._is_own & self._recalls
        low, high, error = self._values(movable, chosen)
        # The chance that the others lead to each node, and the most that it was before rounding.
        theirs = np.where(chosen, 1, self._shares)
        reach = histories.along_paths(np.multiply, theirs)
        most_reach = histories.along_paths(np.multiply, theirs + ROUNDING * (movable & ~chosen))
        parent, move = histories.arrays
        nodes = 1 + np.flatnonzero(self._is_own[move[1:]])
        nodes = nodes[most_reach[parent[nodes]] > 0]
        nodes = nodes[np.argsort(parent[nodes], kind="stable")]
        first = np.searchsorted(parent[nodes], parent[nodes])
        count = np.searchsorted(parent[nodes], parent[nodes], side="right") - first
        certain, least = np.zeros(len(losses)), np.full(2, math.inf)
        for slot in range(count.max(initial=0)):
            node, rival = nodes[count > slot], nodes[first[count > slot] + slot]
            apart = np.maximum(high[node] - low[rival], high[rival] - low[node])
            errors = error[node] + error[rival]
            moved = (most_reach - reach)[parent[node]] * apart + most_reach[parent[node]] * errors
            allowance = np.bincount(move[node], moved, len(losses))[move[node]]
            behind = losses[move[node]] - losses[move[rival]] - allowance
            np.maximum.at(certain, move[node], behind)
            real = (node != rival) & (apart > _FLOAT_NOISE * (abs(high[node]) + abs(high[rival])))
            for kind, size in enumerate((apart + errors / ROUNDING, apart)):
                sizes = np.zeros(len(losses))
                np.maximum.at(sizes, move[node], size * real)
                least[kind] = sizes[sizes > 0].min(initial=least[kind])
        excused = self._reach * self._shares @ (losses - certain) if self._recalls else 4 * error[0]
        at_stake, least_apart = np.nan_to_num(least, posinf=0).tolist()
        return _Allowance(float(excused), at_stake, least_apart, self._is_met & (certain == 0))

    def slope(self, reply: dict[int, float]) -> float:
        """Add up how fast the gain from `reply` falls as each listed probability moves."""
        histories, shares, changed = self._histories, self._shares, list(reply)
        replying, payoffs = shares.copy(), self._payoffs[self._leaves].tolist()
        replying[changed] = list(reply.values())
        listed, replied = (
            np.array(visits_and_worths(histories, play.tolist(), payoffs)[1], float)
            for play in (shares, replying)
        )
        replied[changed] = 0
        groups = np.array(histories.infoset_of)
        rounded = groups != CHANCE
        slopes, groups, shares = (replied - listed)[rounded], groups[rounded], shares[rounded]
        slopes -= np.bincount(groups, slopes * shares)[groups]
        moved = np.where(shares > 0, abs(slopes), np.maximum(-slopes, 0))
        return float(moved.sum() + ROUNDING * self.range)

    def _values(self, movable: Bools, chosen: Bools) -> Floats:
        """By node: its least and greatest value as the player goes on well, and the rounding."""
        parents, moves = self._histories.parent, self._histories.move
        size, shares = len(parents), self._shares.tolist()
        low, high = self._payoffs.tolist(), self._payoffs.tolist()
        error, counts, bottom, top = [0.0] * size, [0] * size, [math.inf] * size, [-math.inf] * size
        is_chosen = chosen.tolist()
        matters = np.where(chosen, (self._shares > 0) | (self._losses == 0), movable).tolist()
        for node in reversed(range(size)):
            if counts[node] < 0:
                low[node], high[node] = bottom[node], top[node]
            elif counts[node] > 1:
                error[node] += ROUNDING * counts[node] * (top[node] - bottom[node])
            if not node:
                break
            above, move = parents[node], moves[node]
            least, most, off = low[node], high[node], error[node]
            if matters[move]:  # Calls of `min` and `max` would double the time of this pass.
                bottom[above] = least if least < bottom[above] else bottom[above]
                top[above] = most if most > top[above] else top[above]
                counts[above] += -1 if is_chosen[move] else 1
                if is_chosen[move] and off > error[above]:
                    error[above] = off
            if not is_chosen[move] and (share := shares[move]):
                low[above] += share * least
                high[above] += share * most
                error[above] += share * off
        return np.array([low, high, error])
