"""A plain simulation, to hold the model against: every seat gets two cards from one deck.

Folded hands stay out of the deck here, which is where the rules differ. No table of equities is
used. The limit of three all-ins stays, since a strategy says nothing beyond it.
"""

from typing import NamedTuple

import numpy as np

from lpgames.catalog.cards import BOARD_CARDS, CLASSES, DECK, class_of
from lpgames.catalog.equities import PLACES
from lpgames.catalog.push_fold import PushFold
from lpgames.catalog.push_fold_betting import MOST_ALL_IN
from lpgames.core.arrays import Array, Floats
from lpgames.core.progress import task
from lpgames.families.push_fold.model.showdowns import RANK_KEYS, strengths

_AT_ONCE = 20_000
_CLASS_OF = np.array([[PLACES[class_of((one, two))] for one in DECK] for two in DECK])


class Simulated(NamedTuple):
    """Each seat's mean payoff, and its standard error."""

    values: Floats
    errors: Floats


def deal_real_cards(game: PushFold, shares: Floats, deals: int, seed: int) -> Simulated:
    """Play so many hands, in which each class goes all in by `shares`, a row a decision."""
    generator, tree = np.random.default_rng(seed), game.tree
    entering = np.zeros((len(tree), len(CLASSES)))
    entering[[spot.player is not None for spot in tree]] = shares
    moves = np.array(
        [
            (spot.children[0], spot.children[-1]) if spot.children else (place, place)
            for place, spot in enumerate(tree)
        ]
    )
    all_in = np.array([(*spot.all_in, 0, 0, 0)[:MOST_ALL_IN] for spot in tree])
    contested = np.array([len(spot.all_in) > 1 for spot in tree])
    # How often each spot ends a hand, by how many of the others each all-in hand beats.
    endings = np.zeros((len(tree), *[MOST_ALL_IN] * MOST_ALL_IN), dtype=np.int64)
    with task("Dealing real cards", total=deals) as advance:
        for done in range(0, deals, _AT_ONCE):
            count = min(_AT_ONCE, deals - done)
            cards = _shuffled(count, 2 * game.players + BOARD_CARDS, generator)
            boards, hands = cards[:, :BOARD_CARDS], cards[:, BOARD_CARDS:].reshape(count, -1, 2)
            at = np.zeros(count, dtype=np.int64)
            for hand in hands.swapaxes(0, 1):
                enters = generator.random(count) < entering[at, _CLASS_OF[*hand.T]]
                at = moves[at, enters.astype(int)]
            called, ranks = np.flatnonzero(contested[at]), np.zeros((count, 3), dtype=np.int64)
            shown = _strengths(hands[called[:, None], all_in[at[called]]], boards[called])
            ranks[called] = (shown[:, :, None] > shown[:, None]).sum(axis=2)
            np.add.at(endings, (at, *ranks.T), 1)
            advance(count)
    seen = np.argwhere(endings).tolist()
    results = [game.payoffs(dict(zip(tree[at].all_in, ranks, strict=False))) for at, *ranks in seen]
    payoffs, weights = np.array(results, dtype=float), endings[endings > 0] / deals
    means = weights @ payoffs
    return Simulated(means, np.sqrt(weights @ (payoffs - means) ** 2 / (deals - 1)))


def _shuffled(count: int, needed: int, generator: np.random.Generator) -> Array:
    """Give the top cards of so many decks, by the first steps of Fisher and Yates's shuffle."""
    decks, each = np.tile(np.array(DECK, dtype=np.int8), (count, 1)), np.arange(count)
    for top in range(needed):
        other = generator.integers(top, len(DECK), count)
        decks[:, top], decks[each, other] = decks[each, other], decks[:, top].copy()
    return decks[:, :needed].astype(np.int64)


def _strengths(hands: Array, boards: Array) -> Array:
    """Rank the hands, which go by deal, seat and card."""
    table = strengths()
    rows = table.boards.searchsorted(RANK_KEYS[boards // 4].sum(axis=1))
    best = table.plain[rows[:, None], _CLASS_OF[hands[..., 0], hands[..., 1]]]
    for suit in range(4):
        held, shared = (
            ((cards % 4 == suit) << cards // 4).sum(axis=-1) for cards in (hands, boards)
        )
        best = np.maximum(best, table.flush[held | shared[:, None]])
    return np.asarray(best)
