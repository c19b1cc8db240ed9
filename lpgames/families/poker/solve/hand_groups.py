"""Put hands into groups that play alike, and factor the payoffs between the groups.

Hands that nothing in the game tells apart are found by colour refinement: a hand is coloured by
its strength, weights and locks, a card by the hands that hold it, a hand again by its cards, and
so on until no colour splits. That is an equitable partition of the payoff matrix, so an
equilibrium between the groups is one of the whole game (Grohe, Kersting, Mladenov and Selman,
2014). It covers suit symmetry, and more where no flush is possible.

The hands that one hand meets are all of them, less those that hold its first card, less those
that hold its second, plus the same hand, which was taken out twice. Each of the first three is a
*pool*, in which totals and showdowns are running sums over strength.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lpgames.catalog.betting import BettingGame
from lpgames.core.arrays import Floats, Ints
from lpgames.families.poker.model.hand_strategies import Lock


class Groups(NamedTuple):
    """One player's groups: each hand's group, and each group's first hand, size and colour."""

    of_hand: Ints
    leaders: Ints
    sizes: Ints
    colours: Ints


@dataclass(frozen=True)
class Pools:
    """How much of the other player's weight a hand meets. A *slot* is one strength in one pool.

    Attributes
    ----------
    gather
        Counts the hands of each opposing group in each slot.
    spread
        By own group and slot: 1 in the pool of all hands, and -1 for each card that it blocks.
    same
        By own and opposing group: the correction where both players may hold the same hand.
    pool_starts
        Each pool's first slot, and then the number of slots.
    """

    gather: csr_array
    spread: csr_array
    same: csr_array
    pool_starts: Ints

    @cached_property
    def pool_of(self) -> Ints:
        """Each slot's pool."""
        return np.repeat(np.arange(len(self.pool_starts) - 1), np.diff(self.pool_starts))

    @cached_property
    def by_pool(self) -> tuple[csr_array, csr_array]:
        """`gather` and `spread` for whole pools, where strength does not matter."""
        slots = np.arange(self.pool_starts[-1])
        members = sparse(slots, self.pool_of, 1, (len(slots), len(self.pool_starts) - 1))
        return csr_array(members.T @ self.gather), self.spread @ members

    def facing(self, weights: Floats) -> Floats:
        """Add up what each own group meets, for each column of weights by opposing group."""
        gather, spread = self.by_pool
        weights = np.ascontiguousarray(weights)
        return np.asarray(spread @ (gather @ weights) + self.same @ weights)

    def lead(self, weights: Floats) -> Floats:
        """Likewise, take the weight that beats each group from the weight that it beats."""
        before = np.zeros((self.pool_starts[-1] + 1, weights.shape[1]))
        np.cumsum(self.gather @ weights, axis=0, out=before[1:])
        ends = before[self.pool_starts[:-1]] + before[self.pool_starts[1:]]
        return np.asarray(self.spread @ (before[:-1] + before[1:]) - self.by_pool[1] @ ends)


Grouping = list[tuple[Groups, Pools]]
"""Each player's groups, and what those face."""


def sparse(rows: Ints, columns: Ints, entries: Ints | int, shape: tuple[int, int]) -> csr_array:
    """Build a matrix of whole numbers, held as floats. Entries in the same place add up."""
    values = np.broadcast_to(entries, len(rows)).astype(float)
    return csr_array((values, (rows, columns)), shape=shape)


def _numbered(keys: Iterable[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def lock_colours(lock: Lock | None, hands: int) -> list[int]:
    """Number the hands so that those with the same number are locked alike."""
    if lock is None:
        return [0] * hands
    return _numbered(map(tuple, np.vstack(lock).T.tolist()))


def _groups(colours: Ints) -> Groups:
    distinct, leaders, of_hand, sizes = np.unique(
        colours, return_index=True, return_inverse=True, return_counts=True
    )
    return Groups(of_hand, leaders, sizes, distinct)


def _same_hands(own: Groups, other: Groups, correction: int) -> csr_array:
    _, rows, columns = np.intersect1d(own.colours, other.colours, return_indices=True)
    return sparse(rows, columns, correction, (len(own.sizes), len(other.sizes)))


def runs_of_cards(starts: Ints, cards: int) -> Grouping:
    """Group one deck into the runs of neighbouring cards that begin at `starts`.

    Unless every run is a single card, this restricts the players, who cannot tell a run apart.
    """
    runs = np.arange(len(starts))
    groups = _groups(np.repeat(runs, np.diff(starts, append=cards)))
    shape = len(runs), len(runs)
    gather, spread = sparse(runs, runs, groups.sizes, shape), sparse(runs, runs, 1, shape)
    pools = Pools(gather, spread, _same_hands(groups, groups, -1), np.array([0, len(runs)]))
    return [(groups, pools)] * 2


def alike_combinations(game: BettingGame, locks: Mapping[int, Lock]) -> Grouping:
    """Group two-card hands without loss.

    >>> from lpgames.catalog import River
    >>> game = River("Kh9d6c3s2h", "random", "random", pot=100, stack=100)
    >>> len(alike_combinations(game, {})[0][0].sizes)
    91
    """
    traits: defaultdict[tuple[int, ...], list[Hashable]] = defaultdict(list)
    for player, held in enumerate(game.hand_lists):
        locked = lock_colours(locks.get(player), len(held.names))
        for hand, *trait in zip(held.cards, held.strengths, held.weights, locked, strict=True):
            traits[hand].append((player, *trait))
    colour_of, card_colours = _refined(list(traits), _numbered(map(tuple, traits.values())))
    groups = tuple(
        _groups(np.array([colour_of[hand] for hand in held.cards])) for held in game.hand_lists
    )
    return [(groups[player], _pools(game, groups, card_colours, player)) for player in (0, 1)]


def _refined(
    hands: list[tuple[int, ...]], colours: list[int]
) -> tuple[dict[tuple[int, ...], int], Ints]:
    while True:
        holders: list[list[int]] = [[] for _ in range(max(map(max, hands)) + 1)]
        for hand, colour in zip(hands, colours, strict=True):
            for card in hand:
                holders[card].append(colour)
        card_colours = _numbered(tuple(sorted(held)) for held in holders)
        finer = _numbered(
            (colour, *sorted(card_colours[card] for card in hand))
            for hand, colour in zip(hands, colours, strict=True)
        )
        if max(finer) == max(colours):
            return dict(zip(hands, colours, strict=True)), np.array(card_colours)
        colours = finer


def _pools(game: BettingGame, groups: tuple[Groups, ...], card_colours: Ints, player: int) -> Pools:
    """Pool 0 holds all hands. Each colour of card has one more: the holders of its first card."""
    own, other = groups[player], groups[1 - player]
    own_hands, other_hands = game.hand_lists[player], game.hand_lists[1 - player]
    first_of_colour = np.unique(card_colours, return_index=True)[1]

    def places(cards: Ints, strengths: Ints) -> Ints:
        pools = np.column_stack([np.zeros(len(cards), dtype=int), 1 + card_colours[cards]])
        return np.asarray(pools * span + strengths[:, None])

    span = max(*own_hands.strengths, *other_hands.strengths) + 1
    held = np.array(other_hands.cards)
    counted = np.column_stack([np.ones(len(held), dtype=bool), np.isin(held, first_of_colour)])
    sources = places(held, np.array(other_hands.strengths))[counted]
    targets = places(np.array(own_hands.cards), np.array(own_hands.strengths))[own.leaders].ravel()
    slots, slot_of = np.unique(np.concatenate([sources, targets]), return_inverse=True)
    holders, count = other.of_hand[np.nonzero(counted)[0]], len(own.sizes)
    gather = sparse(slot_of[: len(sources)], holders, 1, (len(slots), len(other.sizes)))
    rows, signs = np.repeat(np.arange(count), 3), np.tile([1, -1, -1], count)
    spread = sparse(rows, slot_of[len(sources) :], signs, (count, len(slots)))
    pool_starts = np.append(np.unique(slots // span, return_index=True)[1], len(slots))
    return Pools(gather, spread, _same_hands(own, other, 1), pool_starts)
