"""Judge strategies in a betting game, by best responses over all hands at once.

One pass down the tree gives the weight with which each hand reaches each node. At a leaf, a hand
earns its payoff against each opposing hand that it does not block. One pass up gives its value
and its best response. No code is shared with the linear program, and no hands are grouped.

The arithmetic is rational, or else in floats. Floats decide blocking pair by pair, so that no
weights cancel, and the bounds allow for their rounding.
"""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lpgames.catalog.betting import BettingGame, HandList, Node, infoset_name
from lpgames.core.arrays import Array
from lpgames.core.claims import Strategy
from lpgames.core.exact import rational
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.results import Verdict
from lpgames.core.tolerances import LOCK_SLACK, VERIFY_SHARE
from lpgames.core.verdicts import deviation_sentence, guarantee_verdict, profile_verdict
from lpgames.families.poker.model.hand_strategies import (
    Lock,
    below,
    cell_count,
    own_nodes,
    read_locks,
    read_moves,
)

_MOST_CELLS_FOR_FRACTIONS = 500
_LEAST_FLOAT_WEIGHT = 1e-100


class Table:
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


class Prospects(NamedTuple):
    """What a player's hands earn at each node, weighted by the opposing hands that get there.

    `worth` is for the player's own moves, where those are given, and `best` for a best response.
    """

    worth: Array
    best: Array


def reach_weights(game: BettingGame, table: Table, player: int, moves: Array) -> Array:
    """Give each hand's weight times the probability that its own actions lead to each node."""
    reach = np.empty_like(moves)
    reach[0] = table.weights[player]
    for position, node in enumerate(game.tree):
        if node.player is not None:
            factor = moves[below(node)] if node.player == player else 1
            reach[below(node)] = reach[position] * factor
    return reach


def prospects(
    game: BettingGame,
    table: Table,
    player: int,
    moves: Mapping[int, Array],
    lock: Lock | None = None,
) -> Prospects:
    """Value each node against the other player's moves. A best response keeps to `lock`."""
    worth = _leaf_worth(game, table, player, moves[1 - player])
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
            best[position, fixed] = (mix * best[children, fixed]).sum(axis=0)
    return Prospects(worth, best)


def _leaf_worth(game: BettingGame, table: Table, player: int, opposing: Array) -> Array:
    reach = reach_weights(game, table, 1 - player, opposing)
    worth = np.zeros((len(game.tree), len(table.weights[player])), dtype=reach.dtype)
    leaves = [position for position, node in enumerate(game.tree) if node.player is None]
    showdowns = [position for position in leaves if game.tree[position].folder is None]

    def column(amounts: list[Fraction]) -> Array:
        return np.array(list(map(table.number, amounts)), dtype=reach.dtype)[:, None]

    level = [game.payoffs(game.tree[leaf], _winner(game.tree[leaf]))[player] for leaf in leaves]
    worth[leaves] = column(level) * table.facing(player, reach[leaves])
    swing = [
        game.payoffs(game.tree[leaf], player)[player] - game.payoffs(game.tree[leaf], None)[player]
        for leaf in showdowns
    ]
    worth[showdowns] += column(swing) * table.lead(player, reach[showdowns])
    return worth


def _winner(leaf: Node) -> int | None:
    return None if leaf.folder is None else 1 - leaf.folder


class BettingVerifier:
    """Judges any number of strategies in one game. Nobody may deviate where `lock` applies.

    >>> from lpgames.catalog import OneCardPoker
    >>> timid = {"K:check": "check", "K:bet": "fold", "A:check": "check", "A:bet": "fold"}
    >>> BettingVerifier(OneCardPoker(cards=2)).check({1: timid}, player=1).guarantee
    Fraction(-1, 1)
    """

    def __init__(self, game: BettingGame, lock: Mapping[int, Strategy] | None = None) -> None:
        self.game = game
        self._cells = cell_count(game)
        self.locks = read_locks(game, lock)
        self._floats = Table(game, exact=False)

    @cached_property
    def _fractions(self) -> Table:
        return Table(self.game, exact=True)

    @cached_property
    def rounding(self) -> float:
        """A bound on the error of a value that is computed in floats."""
        if self._floats.total < _LEAST_FLOAT_WEIGHT:
            return np.inf
        terms = sum(map(len, self._floats.weights)) + 2 * len(self.game.tree) + 100
        return terms * float(np.finfo(float).eps) * float(self.game.largest_pot)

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
            tolerance = VERIFY_SHARE * float(self.game.stakes)
        if exact is None:
            exact = self._cells <= _MOST_CELLS_FOR_FRACTIONS or 4 * self.rounding > tolerance
        players = (0, 1) if player is None else (player,)
        moves, problems, notes = read_moves(self.game, strategies, players, exact=exact)
        if problems := problems or self._breaches(moves):
            return Verdict(problems, notes=notes)
        table = self._fractions if exact else self._floats
        if player is not None:
            best = self._respond(table, 1 - player, moves)[1]
            worst = self.game.constant_sum - best - as_fraction(0 if exact else self.rounding)
            return guarantee_verdict(worst, notes, exact=exact)
        values, bests = zip(*(self._respond(table, own, moves) for own in players), strict=True)

        def explain(own: int, gain: Number) -> str:
            return deviation_sentence(own, gain, *self._largest_deviation(table, own, moves))

        total = self.game.constant_sum
        verdict = profile_verdict(values, bests, total, tolerance, explain, notes, exact=exact)
        if exact or verdict.bounds is None:
            return verdict
        lower, upper = verdict.bounds
        return replace(verdict, bounds=(lower - self.rounding, upper + self.rounding))

    def _respond(self, table: Table, player: int, moves: Mapping[int, Array]) -> list[Number]:
        """Give the player's value and best response."""
        found = prospects(self.game, table, player, moves, self.locks.get(player))
        return [as_fraction(table.weights[player] @ row[0] / table.total) for row in found]

    def _largest_deviation(
        self, table: Table, player: int, moves: Mapping[int, Array]
    ) -> tuple[str, str, float]:
        """Split the gain over the information sets, where it adds up exactly, and take the most."""
        best = prospects(self.game, table, player, moves, self.locks.get(player)).best
        reach = reach_weights(self.game, table, player, moves[player])
        parts = []
        for position, node in own_nodes(self.game, player):
            played = (moves[player][below(node)] * best[below(node)]).sum(axis=0)
            gains = reach[position] * (best[position] - played) / table.total
            hand = int(gains.argmax())
            action = node.actions[int(best[below(node), hand].argmax())]
            name = infoset_name(self.game.hand_lists[player].names[hand], node)
            parts.append((action, name, float(gains[hand])))
        return max(parts, key=lambda part: part[2])

    def _breaches(self, moves: Mapping[int, Array]) -> tuple[str, ...]:
        breaches = []
        for player in self.locks.keys() & moves.keys():
            fixed, wanted = self.locks[player]
            names = self.game.hand_lists[player].names
            for position, node in own_nodes(self.game, player):
                rows = below(node)
                off = abs(moves[player][rows].astype(float) - wanted[rows].astype(float))
                broken = np.flatnonzero(fixed[position] & (off.max(axis=0) > LOCK_SLACK))
                breaches += [
                    f"Player {player + 1} at {infoset_name(names[hand], node)!r} breaks the lock."
                    for hand in broken.tolist()
                ]
        return tuple(breaches[:5])
