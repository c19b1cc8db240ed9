from fractions import Fraction

import numpy as np
import pytest

import lpgames
from lpgames.catalog import OneCardPoker
from lpgames.errors import InputError, TooLargeError

ROW = "J=check; J:check/bet=fold; Q=check; Q:check/bet=fold; K=bet; A=bet"
COLUMN = (
    "J:check=check; J:bet=fold; Q:check=check; Q:bet=fold; "
    "K:check=check; K:bet=fold; A:check=bet; A:bet=call"
)


def test_four_card_tables():
    game = OneCardPoker(cards=4)
    assert lpgames.payoff_table(game).shape == (256, 256)
    reduced = lpgames.payoff_table(game, reduced=True, exact=True)
    assert reduced.shape == (81, 256)
    assert reduced.loc[ROW, COLUMN] == Fraction(-1, 12)
    assert lpgames.solve(reduced).exact[0] == Fraction(-1, 24)


def test_deals_add_up_to_their_cell():
    game = OneCardPoker(cards=4)
    deals = lpgames.deal_table(game, ROW, COLUMN, reduced=True, exact=True)
    assert (len(deals), sum(deals["probability"])) == (12, 1)
    assert sum(deals["contribution"]) == Fraction(-1, 12)
    game = OneCardPoker(cards=2, raises=1)
    table = lpgames.payoff_table(game, exact=True)
    for row, column in np.random.default_rng(0).integers(0, table.shape, (5, 2)):
        deals = lpgames.deal_table(game, row + 1, column + 1, exact=True)
        assert sum(deals["contribution"]) == table.iloc[row, column]


def test_an_unknown_strategy_is_refused():
    with pytest.raises(InputError, match="position from 1 to 16"):
        lpgames.deal_table(OneCardPoker(cards=2), 17, 1)


def test_a_mixed_strategy_plays_like_its_behaviour_strategy():
    game = OneCardPoker(cards=3)
    form = lpgames.normal_form(game)
    weights = np.random.default_rng(0).integers(0, 5, (2, 64)).tolist()
    rows, columns = ([Fraction(weight, sum(own)) for weight in own] for own in weights)
    policy = [form.players[0].behaviour(rows), form.players[1].behaviour(columns)]
    expected = np.array(rows) @ form.table.payoffs[0] @ np.array(columns)
    assert lpgames.check(game, policy).values[0] == expected


@pytest.mark.parametrize(
    ("cards", "message"), [(6, "use --reduced"), (13, "67,108,864 x 67,108,864"), (10**5, "nodes")]
)
def test_large_tables_are_counted_and_refused(cards, message):
    with pytest.raises(TooLargeError, match=message):
        lpgames.payoff_table(OneCardPoker(cards=cards))


def test_sequence_form_matrices_reproduce_the_table():
    game = OneCardPoker(cards=3)
    sequence, normal = lpgames.sequence_form(game), lpgames.normal_form(game, reduced=True)
    first, second = (own.plans.astype(float) for own in normal.players)
    assert first @ sequence.payoff_matrix() @ second.T == pytest.approx(normal.table.floats[0])
    assert (sequence.players[0].constraints() @ first.T == np.eye(7, 1)).all()
    assert len(sequence.players[1].labels) == 13


def test_the_table_of_a_forgetful_player(corpus):
    game = lpgames.load(corpus / "gambit/catalog/journals/geb/wichardt2008.efg")
    table = lpgames.payoff_table(game, exact=True)
    for (row, column), cell in np.ndenumerate(table.to_numpy()):
        assert (
            sum(lpgames.deal_table(game, row + 1, column + 1, exact=True)["contribution"]) == cell
        )
    assert table.shape == (4, 2)
