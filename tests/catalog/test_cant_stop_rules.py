import random
from collections import Counter
from itertools import combinations, product

import pytest

from lpgames.catalog import CantStop
from lpgames.catalog.cant_stop_moves import offers, rolls
from lpgames.catalog.rule_of_28 import RuleOf28
from lpgames.core.rules import random_move
from lpgames.errors import InputError
from lpgames.game import Terminal

OFFICIAL = CantStop()


def moves(position, dice, game=OFFICIAL):
    return [str(move) for move in game.play(game.parse_position(position), dice).moves]


def test_the_official_board():
    assert OFFICIAL.heights == (3, 5, 7, 9, 11, 13, 11, 9, 7, 5, 3)


@pytest.mark.parametrize(
    ("position", "dice", "expected"),
    [
        ("start", (1, 2, 4, 6), ["3+10", "5+8", "6+7"]),
        ("6:0+1,8:0+1 roll", (1, 1, 1, 2), ["2", "3"]),
        ("6:0+1,8:0+1 roll", (1, 1, 1, 1), ["2+2"]),
        ("2:2", (1, 1, 1, 1), ["2"]),
        ("2:3", (1, 1, 1, 2), ["3"]),
        ("2:2+1 roll", (1, 1, 1, 1), []),
        ("6:0+1,7:0+1,8:0+1 roll", (1, 1, 2, 2), []),
    ],
)
def test_the_moves_of_a_roll(position, dice, expected):
    assert moves(position, dice) == expected


@pytest.mark.parametrize("columns", [(6, 7, 8), (2, 3, 12)])
def test_three_markers_bust_when_no_two_dice_make_their_columns(columns):
    throws = product(range(1, 7), repeat=4)
    misses = sum({*map(sum, combinations(dice, 2))}.isdisjoint(columns) for dice in throws)
    busts = dict(offers(OFFICIAL.heights, tuple((column, 1) for column in columns)))[()]
    assert busts == misses / 1296


def test_a_finished_column_closes_for_everyone():
    game = CantStop(players=2)
    after = game.play(game.parse_position("2:2+1,7:3/2:2,7:3"), "stop")
    assert game.state_name(after) == "2:3,7:3/*7:3"
    assert not game.play(after, (1, 1, 1, 1)).moves


@pytest.mark.parametrize("game", [CantStop(4, 1), CantStop(3, 2, columns_to_win=2, players=3)])
def test_names_read_back_and_offers_match_the_rolls(game):
    generator, state = random.Random(1), game.start()
    for _ in range(400):
        assert game.parse_position(game.state_name(state)) == state
        if isinstance(turn := game.turn(state), Terminal):
            state = game.start()
            continue
        if state.phase == "roll":
            expected = Counter()
            for dice, chance in rolls(game.sides):
                expected[game.play(state, dice).moves] += float(chance)
            assert dict(offers(game.remaining(state), state.markers)) == pytest.approx(expected)
        state = game.play(state, random_move(turn, generator))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("7:14", "13 steps"),
        ("13:1", "from 2 to 12"),
        ("7:1,7:2", "twice"),
        ("7=3", "column:steps"),
        ("7:-1", "column:steps"),
        ("4:0+1,5:0+1,6:0+1,7:0+1", "3 markers"),
        ("7:1/8:1", "1 player"),
        ("start move 2 or 12", "No roll offers"),
    ],
)
def test_a_bad_position_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        OFFICIAL.parse_position(text)


def test_a_board_that_nobody_might_win_is_refused():
    with pytest.raises(InputError, match="Nobody might win"):
        CantStop(sides=3, players=3)


@pytest.mark.parametrize(
    ("position", "action"),
    [
        ("3:0+1,5:0+1,7:0+2", "roll"),  # 10 + 6 + 3, and 2 for odd and 4 for low: 25.
        ("3:0+1,5:0+2,7:0+2", "stop"),
        ("2:0+1,4:0+1,8:0+3", "roll"),  # 12 + 8 + 8, less 2 for even: 26.
        ("2:0+2,12:0+2", "roll"),
        ("2:3,3:5,12:2+1", "stop"),
    ],
)
def test_when_the_rule_of_28_stops(position, action):
    assert RuleOf28(OFFICIAL)(OFFICIAL.parse_position(position)) == action


def test_how_the_rule_of_28_moves():
    assert RuleOf28(OFFICIAL)(OFFICIAL.play(OFFICIAL.start(), (3, 3, 4, 4))) == (7, 7)
    tied = OFFICIAL.play(OFFICIAL.start(), (1, 1, 2, 3))
    assert RuleOf28(OFFICIAL)(tied) == {(2, 5): 0.5, (3, 4): 0.5}
    assert RuleOf28(OFFICIAL, ties="lowest")(tied) == (2, 5)
