"""Judge strategies in a betting game, by best responses over all hands at once.

One pass down the tree gives the weight with which each hand reaches each node. At a leaf, a hand
earns its payoff against each opposing hand that it does not block. One pass up gives its value
and its best response. No code is shared with the linear program, and no hands are grouped.

The arithmetic is rational, or else in floats. Floats decide blocking pair by pair, so that no
weights cancel, and the bounds allow for their rounding.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from lpgames.catalog.betting import BettingGame, HandList, infoset_name
from lpgames.core.arrays import Array
from lpgames.core.claims import Strategy
from lpgames.core.exact import rational
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.results import Verdict
from lpgames.core.tolerances import LOCK_SLACK, pot_tolerance
from lpgames.core.verdicts import deviation_sentence, first_few, guarantee_verdict, profile_verdict
from lpgames.families.poker.model.hand_strategies import Lock, below, own_nodes, read_moves
from lpgames.families.poker.verify.payoffs import leaf_payoffs, widened

_MOST_CELLS_FOR_FRACTIONS = 500
_LEAST_FLOAT_WEIGHT = 1e-100


class Matchups:
    """Which hands can meet, and who wins then. Weights are scaled so that the largest is 1."""

    def __init__(self, game: BettingGame, *, exact: bool) -> None:
        self.number: Any = rational if exact else float
        kind = object if exact else float
        self.weights = []
        for hands in game.hand_lists:
            largest = max(hands.weights)
            scaled = {w: self.number(as_fraction(w) / largest) for w in set(hands.weights)}
            self.weights.append(np.array([scaled[weight] for weight in hands.weights], dtype=kind))
        self._hands = first, second = game.hand_lists
        self._one_deck = len(first.cards[0]) == 1
        self._exact = exact
        if not self._one_deck and not exact:
            held, others = np.array(first.cards).T, np.array(second.cards).T
            apart = np.all([np.not_equal.outer(a, b) for a in held for b in others], axis=0)
            order = np.sign(np.subtract.outer(first.strengths, second.strengths))
            self._apart, self._lead = apart.astype(float), (apart * order).astype(float)
        self.total = self.weights[0] @ self.facing(0, self.weights[1][None])[0]

    def facing(self, player: int, reach: Array) -> Array:
        """For each row of opposing weights, add up those that each of the player's hands meets."""
        if self._one_deck:
            return np.asarray(_lower_cards(reach) + _lower_cards(reach[:, ::-1])[:, ::-1])
        if self._exact:
            return _unblocked(self._hands[player], self._hands[1 - player], reach, signed=False)
        return np.asarray(reach @ (self._apart if player else self._apart.T))

    def lead(self, player: int, reach: Array) -> Array:
        """Likewise, take the weight that beats each hand from the weight that it beats."""
        if self._one_deck:
            return np.asarray(_lower_cards(reach) - _lower_cards(reach[:, ::-1])[:, ::-1])
        if self._exact:
            return _unblocked(self._hands[player], self._hands[1 - player], reach, signed=True)
        return np.asarray(-(reach @ self._lead) if player else reach @ self._lead.T)


def _unblocked(own: HandList, other: HandList, reach: Array, *, signed: bool) -> Array:
    """Sum over opposing hands by inclusion and exclusion of shared cards. For fractions only."""
    holders: list[dict[tuple[int, ...], list[int]]] = [{}, {}]
    for listed, hands in zip(holders, (own, other), strict=True):
        for column, hand in enumerate(hands.cards):
            for shared in (), hand[:1], hand[1:], hand:
                listed.setdefault(shared, []).append(column)
    mine, theirs = np.array(own.strengths), np.array(other.strengths)
    sums = np.zeros((len(reach), len(mine)), dtype=object)
    for shared in holders[0].keys() & holders[1].keys():
        columns, opposing = holders[0][shared], holders[1][shared]
        running = np.cumsum(np.hstack([0 * reach[:, :1], reach[:, opposing]]), axis=1)
        part = running[:, -1:]
        if signed:
            weaker = running[:, np.searchsorted(theirs[opposing], mine[columns], side="left")]
            no_better = running[:, np.searchsorted(theirs[opposing], mine[columns], side="right")]
            part = weaker - (part - no_better)
        sums[:, columns] += (-1) ** len(shared) * part
    return sums


def _lower_cards(reach: Array) -> Array:
    return np.cumsum(np.hstack([0 * reach[:, :1], reach[:, :-1]]), axis=1)


def reach_weights(game: BettingGame, deals: Matchups, player: int, moves: Array) -> Array:
    """Give each hand's weight times the probability that its own actions lead to each node."""
    reach = np.empty_like(moves)
    reach[0] = deals.weights[player]
    for position, node in enumerate(game.tree):
        if node.player is not None:
            factor = moves[below(node)] if node.player == player else 1
            reach[below(node)] = reach[position] * factor
    return reach


def counterfactual_values(
    game: BettingGame,
    deals: Matchups,
    player: int,
    moves: Mapping[int, Array],
    lock: Lock | None = None,
) -> tuple[Array, Array]:
    """Give what each hand earns at each node, weighted by the opposing hands that get there.

    The first array is for the player's `moves`, and the second for a best response within `lock`.
    """
    worth = _leaf_worth(game, deals, player, moves[1 - player])
    best = worth.copy()
    for position, node in reversed(list(enumerate(game.tree))):
        if node.player is None:
            continue
        children = below(node)
        if node.player != player:
            worth[position], best[position] = worth[children].sum(0), best[children].sum(0)
            continue
        best[position] = best[children].max(axis=0)
        if player in moves:
            worth[position] = (moves[player][children] * worth[children]).sum(axis=0)
        if lock and (fixed := lock.fixed[position]).any():
            mix = lock.moves[children, fixed].astype(best.dtype)
            options, free = best[children, fixed], lock.open[children, fixed]
            top = np.where(free, options, options.min(axis=0)).max(axis=0)
            best[position, fixed] = (mix * options).sum(axis=0) + (1 - mix.sum(axis=0)) * top
    return worth, best


def _leaf_worth(game: BettingGame, deals: Matchups, player: int, opposing: Array) -> Array:
    reach = reach_weights(game, deals, 1 - player, opposing)
    worth = np.zeros((len(game.tree), len(deals.weights[player])), dtype=reach.dtype)
    leaves = [position for position, node in enumerate(game.tree) if node.player is None]
    showdowns = [position for position in leaves if game.tree[position].folder is None]
    payoffs = np.zeros((2, len(game.tree), 1), dtype=reach.dtype)
    for leaf in leaves:
        payoffs[:, leaf, 0] = list(map(deals.number, leaf_payoffs(game, game.tree[leaf], player)))
    worth[leaves] = payoffs[0, leaves] * deals.facing(player, reach[leaves])
    worth[showdowns] += payoffs[1, showdowns] * deals.lead(player, reach[showdowns])
    return worth


class BettingVerifier:
    """Judges any number of strategies in one game. Nobody may deviate where `locks` apply.

    >>> from lpgames.catalog import OneCardPoker
    >>> timid = {"K:check": "check", "K:bet": "fold", "A:check": "check", "A:bet": "fold"}
    >>> BettingVerifier(OneCardPoker(cards=2), {}).check({1: timid}, player=1).guarantee
    Fraction(-1, 1)
    """

    def __init__(self, game: BettingGame, locks: Mapping[int, Lock]) -> None:
        self._game, self._locks = game, locks
        self._floats = Matchups(game, exact=False)

    @cached_property
    def _fractions(self) -> Matchups:
        return Matchups(self._game, exact=True)

    @cached_property
    def rounding(self) -> float:
        """A bound on the error of a value that is computed in floats."""
        if self._floats.total < _LEAST_FLOAT_WEIGHT:
            return np.inf
        terms = sum(map(len, self._floats.weights)) + 2 * len(self._game.tree) + 100
        return terms * float(np.finfo(float).eps) * float(self._game.largest_pot)

    def check(
        self,
        strategies: Mapping[int, Strategy],
        *,
        tolerance: float | None = None,
        player: int | None = None,
        exact: bool | None = None,
    ) -> Verdict:
        """Judge a profile, or find what the strategy of `player` guarantees.

        Fractions are used for small games, and where rounding could sway the verdict.
        """
        if tolerance is None:
            tolerance = pot_tolerance(self._game.stakes, self._game.largest_pot)
        if exact is None:
            cells = len(self._game.tree) * max(map(len, self._floats.weights))
            exact = cells <= _MOST_CELLS_FOR_FRACTIONS or 4 * self.rounding > tolerance
        players = (0, 1) if player is None else (player,)
        moves, problems, notes = read_moves(self._game, strategies, players, exact=exact)
        if problems := problems or self._breaches(moves):
            return Verdict(problems, notes=notes)
        deals = self._fractions if exact else self._floats
        if player is not None:
            best = self._respond(deals, 1 - player, moves)[1]
            worst = self._game.total_payoff - best - as_fraction(0 if exact else self.rounding)
            return guarantee_verdict(worst, notes, exact=exact)
        values, bests = zip(*(self._respond(deals, seat, moves) for seat in players), strict=True)

        def explain(seat: int, gain: Number) -> str:
            return deviation_sentence(seat, gain, *self._largest_deviation(deals, seat, moves))

        total = self._game.constant_sum
        verdict = profile_verdict(values, bests, total, tolerance, explain, notes, exact=exact)
        return verdict if exact else widened(verdict, self.rounding)

    def _respond(self, deals: Matchups, player: int, moves: Mapping[int, Array]) -> list[Number]:
        """Give the player's value and best response."""
        found = counterfactual_values(self._game, deals, player, moves, self._locks.get(player))
        return [as_fraction(deals.weights[player] @ row[0] / deals.total) for row in found]

    def _largest_deviation(
        self, deals: Matchups, player: int, moves: Mapping[int, Array]
    ) -> tuple[str, str, float]:
        """Give the action, the information set and the size of the largest part of a gain."""
        best = counterfactual_values(self._game, deals, player, moves, self._locks.get(player))[1]
        reach = reach_weights(self._game, deals, player, moves[player])
        parts = []
        for position, node in own_nodes(self._game, player):
            played = (moves[player][below(node)] * best[below(node)]).sum(axis=0)
            gains = reach[position] * (best[position] - played) / deals.total
            hand = int(gains.argmax())
            action = node.actions[int(best[below(node), hand].argmax())]
            name = infoset_name(self._game.hand_lists[player].names[hand], node)
            parts.append((action, name, float(gains[hand])))
        return max(parts, key=lambda part: part[2])

    def _breaches(self, moves: Mapping[int, Array]) -> tuple[str, ...]:
        breaches = []
        for player in self._locks.keys() & moves.keys():
            fixed, wanted, free = self._locks[player]
            names = self._game.hand_lists[player].names
            for position, node in own_nodes(self._game, player):
                rows = below(node)
                off = abs(moves[player][rows].astype(float) - wanted[rows].astype(float))
                off[free[rows]] = 0
                broken = np.flatnonzero(fixed[position] & (off.max(axis=0) > LOCK_SLACK))
                breaches += [
                    f"Player {player + 1} at {infoset_name(names[hand], node)!r} breaks the lock."
                    for hand in broken.tolist()
                ]
        return first_few(breaches, "breaches of the lock")
