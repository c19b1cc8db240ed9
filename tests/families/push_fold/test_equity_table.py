from collections import Counter
from fractions import Fraction
from itertools import chain, combinations, permutations, product
from math import comb

import numpy as np
import pandas as pd
import pytest

from lpgames.catalog import equities
from lpgames.catalog.cards import (
    CLASS_COMBINATIONS,
    CLASSES,
    DECK,
    card_name,
    parse_board,
    strength,
)
from lpgames.catalog.equities import BOARDS, PLACES, deal_counts, equity, win_counts
from lpgames.errors import InputError
from lpgames.families.push_fold.solve import equity_sweep


def deals_up_to_suit(hand, against):
    def renamed(cards, suits):
        return tuple(sorted(card - card % 4 + suits[card % 4] for card in cards))

    return Counter(
        min((renamed(first, s), renamed(second, s)) for s in permutations(range(4)))
        for first, second in product(CLASS_COMBINATIONS[hand], CLASS_COMBINATIONS[against])
        if not set(first) & set(second)
    )


@pytest.fixture(scope="module")
def every_board():
    """Give the cards, their bits, and a number for the ranks and the cards that could flush."""
    boards = np.fromiter(chain.from_iterable(combinations(DECK, 5)), np.int8).reshape(-1, 5)
    bits = sum(np.int64(1) << cards for cards in boards.T)
    ranks = sum(cards // 4 * 13**place for place, cards in enumerate(boards.T.astype(np.int32)))
    suits = (bits & sum(1 << card for card in DECK[suit::4]) for suit in range(4))
    flushing = sum(np.where(np.bitwise_count(suited) >= 3, suited, 0) for suited in suits)
    return boards, bits, pd.factorize(pd.factorize(flushing)[0] * 13**5 + ranks)[0]


@pytest.mark.parametrize(("hand", "against"), [("KQs", "KJs"), ("76s", "72o"), ("AA", "A5s")])
def test_an_entry_by_dealing_every_board_to_eval7(hand, against, every_board):
    eval7 = pytest.importorskip("eval7")
    cards = np.array([eval7.Card(card_name(card)) for card in DECK])
    boards, bits, kinds = every_board
    wins = losses = 0
    for hands, count in deals_up_to_suit(hand, against).items():
        live = np.flatnonzero(bits & sum(1 << card for card in hands[0] + hands[1]) == 0)
        weights, one_of_each = np.bincount(kinds[live]), np.zeros(kinds.max() + 1, int)
        one_of_each[kinds[live]] = live
        dealt, weights = boards[one_of_each[np.flatnonzero(weights)]], weights[weights > 0]
        first, second = (
            np.array([eval7.evaluate(held + board) for board in zip(*cards[dealt.T], strict=True)])
            for held in ((cards[low], cards[high]) for low, high in hands)
        )
        wins += count * weights @ (first > second)
        losses += count * weights @ (first < second)
    row, column = PLACES[hand], PLACES[against]
    assert (win_counts()[row, column], win_counts()[column, row]) == (wins, losses)


def test_the_known_equity(reference):
    known = reference("push-fold", quantity="equity of AA against KK")
    assert float(equity("AA", "KK")) == pytest.approx(float(known), abs=1e-10)
    assert equity("AA", "KK") + equity("KK", "AA") == 1
    assert equity("T9s", "T9s") == Fraction(1, 2)


def test_every_deal_is_counted_once():
    assert deal_counts().sum() == comb(52, 2) * comb(50, 2)
    ties = BOARDS * deal_counts() - win_counts() - win_counts().T
    assert ties.min() > 0  # A straight flush on the board can split any pot.


@pytest.mark.parametrize("text", ["Kh9d6c3s2h", "Ah9h6h6s2c", "8s7s6s5s8d", "AsKsQsJsTs"])
def test_the_sweep_agrees_with_comparing_all_pairs(text):
    board = parse_board(text)
    live = [
        (PLACES[name], 1 << hand[0] | 1 << hand[1], strength(board + hand))
        for name in CLASSES
        for hand in CLASS_COMBINATIONS[name]
        if not set(hand) & set(board)
    ]
    places, masks, strengths = np.array(live).T
    winners, losers = np.nonzero((strengths[:, None] > strengths) & (masks[:, None] & masks == 0))
    expected = np.zeros((169, 169), dtype=int)
    np.add.at(expected, (places[winners], places[losers]), 3)
    assert (equity_sweep.count_wins(np.array([board]), np.array([3])) == expected).all()


def test_the_rebuild_weighs_boards_that_differ_only_by_suit(cli, tmp_path, monkeypatch):
    deck = range(44, 52)
    distinct = equity_sweep.distinct_boards(deck)
    monkeypatch.setattr(equity_sweep, "distinct_boards", lambda: distinct)
    assert cli("equities", "--out", tmp_path / "wins.npz").status == 0
    assert cli("equities", "--out", tmp_path / "wins.npz" / "inside").status == 2
    every = np.array(list(combinations(deck, 5)))
    assert len(distinct[0]) < len(every)
    with np.load(tmp_path / "wins.npz") as stored:
        assert (stored["wins"] == equity_sweep.count_wins(every, np.ones(len(every), int))).all()


def test_a_table_of_another_format_is_refused(tmp_path, monkeypatch):
    np.savez(tmp_path / "other.npz", format=equities.FORMAT + 1, wins=win_counts())
    monkeypatch.setattr(equities, "TABLE_FILE", tmp_path / "other.npz")
    with pytest.raises(InputError, match="Rebuild"):
        win_counts.__wrapped__()
