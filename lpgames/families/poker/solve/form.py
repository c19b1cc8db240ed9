"""The sequence form of a betting game, with the payoff matrix left in factors.

A *sequence* is a player's own actions so far. It is the same for every hand, so a plan is an
array by sequence and group of hands. Payoffs are counted in starting pots, from an even split:
a leaf moves half the pot and the loser's wager.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lpgames.catalog.betting import BettingGame, Node
from lpgames.catalog.one_card_poker import OneCardPoker
from lpgames.core.arrays import Array, Bools, Floats, Ints
from lpgames.core.exact import Rational, rational
from lpgames.families.poker.model.hand_strategies import (
    HandStrategy,
    Lock,
    below,
    blank_moves,
    own_nodes,
)
from lpgames.families.poker.solve.hand_groups import (
    Groups,
    Pools,
    alike_combinations,
    runs_of_cards,
)

Plans = tuple[Array, Array]

_TREMBLE = 1e-9
_TINY = 1e-300


class Choice(NamedTuple):
    """A node where the player acts: the sequence before it, and those that its actions make.

    The groups in `fixed` must play the columns of `mix`, and share any rest among `open` actions.
    """

    node: Node
    parent: int
    sequences: slice
    fixed: Ints
    mix: Array
    open: Bools

    def held(self, weights: Array) -> Array:
        """Give the fixed groups' probabilities, with the rest in proportion to `weights`."""
        mix, shares = self.mix.astype(weights.dtype), weights * self.open
        shares = np.where(shares.any(axis=0), shares, (0 * weights + 1) * self.open)
        totals = np.where(self.open.any(axis=0), shares.sum(axis=0), 1)
        return np.asarray(mix + (1 - mix.sum(axis=0)) * shares / totals)


class Leaves(NamedTuple):
    """Folds or showdowns: each player's last sequence, and what the player stands to win."""

    own: Ints
    other: Ints
    stakes: Array


@dataclass(frozen=True)
class Side:
    """One player's half of the form. `weights` are exact, by group, and the largest is 1."""

    choices: list[Choice]
    groups: Groups
    weights: Array
    pools: Pools
    folds: Leaves
    showdowns: Leaves

    @property
    def shape(self) -> tuple[int, int]:
        """The number of sequences, with the empty one, and of groups."""
        return self.choices[-1].sequences.stop, len(self.weights)

    @cached_property
    def float_weights(self) -> Floats:
        return self.weights.astype(float)

    @cached_property
    def _float_stakes(self) -> tuple[Floats, Floats]:
        return self.folds.stakes.astype(float), self.showdowns.stakes.astype(float)

    def plan(self, behaviour: Floats) -> Floats:
        """Turn each action's probability into the weight with which a hand plays each sequence."""
        plan = np.empty(self.shape)
        plan[0] = self.float_weights
        for choice in self.choices:
            np.multiply(behaviour[choice.sequences], plan[choice.parent], plan[choice.sequences])
        return plan

    def immediate_worth(self, other_plan: Floats) -> Floats:
        """Give what each sequence earns at the leaves where it is the player's last."""
        worth = np.zeros(self.shape)
        at_folds, at_showdowns = self._float_stakes
        worth[self.folds.own] = self.pools.facing(other_plan[self.folds.other].T * at_folds).T
        shown = other_plan[self.showdowns.other].T * at_showdowns
        worth[self.showdowns.own] += self.pools.lead(shown).T
        return worth

    def best_worth(self, other_plan: Floats) -> Floats:
        """Give what each sequence earns if the player best responds from there on."""
        worth = self.immediate_worth(other_plan)
        for choice in reversed(self.choices):
            best = worth[choice.sequences].max(axis=0)
            if len(choice.fixed):
                options = worth[choice.sequences, choice.fixed]
                top = np.where(choice.open, options, -np.inf).max(axis=0)
                best[choice.fixed] = (choice.held(1.0 * (options == top)) * options).sum(axis=0)
            worth[choice.parent] += best
        return worth

    def behaviour(self, plan: Array, fallback: Array) -> Array:
        """Turn a plan into each action's probability, with `fallback` where it never leads."""
        behaviour = np.ones_like(plan)
        for choice in self.choices:
            sequences, fixed = choice.sequences, choice.fixed
            reached = plan[sequences].any(axis=0)
            weights = np.where(reached, plan[sequences], fallback[sequences])
            behaviour[sequences] = weights / weights.sum(axis=0)
            behaviour[sequences, fixed] = choice.held(weights[:, fixed])
        return behaviour


@dataclass(frozen=True)
class BettingForm:
    """Both players' sides, and each one's last sequence at every node of the tree."""

    game: BettingGame
    sides: tuple[Side, ...]
    last_sequences: list[Ints]

    @cached_property
    def deal_weight(self) -> float:
        """The weight of all deals, by which sums of products of weights become probabilities."""
        first, second = self.sides
        facing = first.pools.facing(second.float_weights[:, None])[:, 0]
        return float(first.groups.sizes * first.float_weights @ facing)

    def gap(self, plans: tuple[Floats, Floats]) -> float:
        """Add up what best replies to the plans gain, in chips. It is no certificate."""
        gains = (
            side.groups.sizes * side.float_weights @ side.best_worth(other)[0]
            for side, other in zip(self.sides, plans[::-1], strict=True)
        )
        return float(sum(gains)) * float(self.game.stakes) / max(self.deal_weight, _TINY)

    def policy(self, plans: tuple[Array, ...]) -> tuple[HandStrategy, ...]:
        """Turn plans by group, in floats or fractions, into sensible moves for every hand.

        Where a hand's plan never leads, it plays a best reply to an opponent who sometimes errs.
        """
        found = []
        for player, (side, other) in enumerate(zip(self.sides, self.sides[::-1], strict=True)):
            erring = plans[1 - player].astype(float) + _TREMBLE * other.float_weights
            behaviour = side.behaviour(plans[player], _best_actions(side, erring, plans[player]))
            self._drop_dominated(player, behaviour)
            if isinstance(self.game, OneCardPoker):
                _call_with_the_best(side, behaviour)
            moves = blank_moves(self.game, player, exact=behaviour.dtype == object)
            for choice in side.choices:
                moves[below(choice.node)] = behaviour[choice.sequences][:, side.groups.of_hand]
            found.append(HandStrategy(self.game, player, moves))
        return tuple(found)

    def _drop_dominated(self, player: int, behaviour: Array) -> None:
        """Never fold the nuts or call with the worst hand, even against a bet never made."""
        side, opposing = self.sides[player], self.game.hand_lists[1 - player].strengths
        strengths = self.game.hand_lists[player].strengths
        led = np.array([strengths[leader] for leader in side.groups.leaders])
        nuts, hopeless = led >= opposing[-1], led < opposing[0]
        for choice in side.choices:
            if choice.node.actions[0] == "fold":
                fold, call = choice.sequences.start, choice.sequences.start + 1
                for groups, wrong, right in (nuts, fold, call), (hopeless, call, fold):
                    free = np.setdiff1d(np.flatnonzero(groups), choice.fixed)
                    behaviour[right, free] += behaviour[wrong, free]
                    behaviour[wrong, free] *= 0


def _call_with_the_best(side: Side, behaviour: Array) -> None:
    """Move each node's calls to the highest cards that would fold there.

    Against any opponent that is no worse, and it is one threshold where a solver leaves dozens.
    """
    reach = np.ones_like(behaviour)
    for node, parent, sequences, fixed, *_ in side.choices:
        reach[sequences] = reach[parent] * behaviour[sequences]
        if node.actions[0] == "fold":
            fold, call = sequences.start, sequences.start + 1
            passive = reach[fold] + reach[call]
            cards = np.setdiff1d(np.flatnonzero(passive), fixed)[::-1]
            higher = np.cumsum(passive[cards]) - passive[cards]
            shares = (reach[call, cards].sum() - higher) / passive[cards]
            shares = np.clip(shares if shares.dtype == object else shares.round(10), 0, 1)
            both = behaviour[fold, cards] + behaviour[call, cards]
            behaviour[fold, cards], behaviour[call, cards] = both * (1 - shares), both * shares


def _best_actions(side: Side, other_plan: Floats, like: Array) -> Array:
    worth, chosen = side.best_worth(other_plan), np.zeros_like(like)
    for choice in side.choices:
        best = choice.sequences.start + worth[choice.sequences].argmax(axis=0)
        chosen[best, np.arange(len(best))] = rational(1)
    return chosen


def betting_form(
    game: BettingGame, locks: Mapping[int, Lock], starts: Ints | None = None
) -> BettingForm:
    """Group the hands and number the sequences. `starts` cuts one deck into runs of cards.

    >>> form = betting_form(OneCardPoker(cards=3), {})
    >>> form.sides[0].shape, form.deal_weight
    ((5, 3), 6.0)
    """
    if isinstance(game, OneCardPoker):
        grouping = runs_of_cards(np.arange(game.cards) if starts is None else starts, game.cards)
    else:
        grouping = alike_combinations(game, locks)
    last = [_last_sequences(game, player) for player in (0, 1)]
    sides = []
    for player, (groups, pools) in enumerate(grouping):
        weights = game.hand_lists[player].weights
        led = np.array([rational(weights[leader]) for leader in groups.leaders], dtype=object)
        choices = _choices(game, player, last[player], groups, locks.get(player))
        folds, showdowns = (_leaves(game, player, last, folded=folded) for folded in (True, False))
        sides.append(Side(choices, groups, led / led.max(), pools, folds, showdowns))
    return BettingForm(game, tuple(sides), last)


def _last_sequences(game: BettingGame, player: int) -> Ints:
    last, count = np.zeros(len(game.tree), dtype=int), 1
    for position, node in enumerate(game.tree):
        if node.player == player:
            last[below(node)] = count + np.arange(len(node.children))
            count += len(node.children)
        elif node.player is not None:
            last[below(node)] = last[position]
    return last


def _choices(
    game: BettingGame, player: int, last: Ints, groups: Groups, lock: Lock | None
) -> list[Choice]:
    choices = []
    for position, node in own_nodes(game, player):
        fixed, mix = np.zeros(0, dtype=int), np.zeros((len(node.actions), 0), dtype=object)
        free = mix.astype(bool)
        if lock:
            fixed = np.flatnonzero(lock.fixed[position, groups.leaders])
            mix, free = (part[below(node), groups.leaders[fixed]] for part in lock[1:])
        parent, first = int(last[position]), int(last[node.children[0]])
        choices.append(Choice(node, parent, slice(first, first + len(mix)), fixed, mix, free))
    return choices


def _leaves(game: BettingGame, player: int, last: list[Ints], *, folded: bool) -> Leaves:
    leaves = [
        position
        for position, node in enumerate(game.tree)
        if node.player is None and folded == (node.folder is not None)
    ]
    stakes = np.array([stake_at(game, game.tree[leaf], player) for leaf in leaves], dtype=object)
    return Leaves(last[player][leaves], last[1 - player][leaves], stakes)


def stake_at(game: BettingGame, leaf: Node, player: int) -> Rational:
    """Give what a player wins at a fold, or stands to win at a showdown, in starting pots."""
    stake = rational((game.stakes / 2 + min(leaf.wagers)) / game.stakes)
    return -stake if leaf.folder == player else stake
