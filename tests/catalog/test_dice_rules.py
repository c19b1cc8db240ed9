import random
from fractions import Fraction
from itertools import product

import pytest

from lpgames.catalog import BearOff, Goofspiel, Hypergammon, Pig, ShutTheBox, Soccer, Yahtzee
from lpgames.core.rules import random_move
from lpgames.errors import InputError
from lpgames.game import Chance, Terminal

GAMES = [
    Pig(goal=30),
    Pig(goal=20, players=1),
    Pig(goal=15, players=3, sides=4),
    ShutTheBox(),
    ShutTheBox(tiles=4),
    ShutTheBox(players=1, tiles=12, objective="score"),
    Soccer(),
    Goofspiel(),
    Goofspiel(cards=13),
    BearOff(),
    Hypergammon(),
    Hypergammon(checkers=2),
    Yahtzee(),
]


@pytest.mark.parametrize("game", GAMES, ids=repr)
def test_every_state_of_a_random_game_is_named_read_back_and_drawn(game):
    generator = random.Random(1)
    for _ in range(8):
        state = game.start()
        while True:
            assert game.parse_position(game.state_name(state)) == state
            assert game.render(state)
            turn = game.turn(state)
            if isinstance(turn, Terminal):
                assert len(turn.payoffs) == game.players
                break
            if isinstance(turn, Chance):
                assert sum(chance for _, chance in turn.outcomes) == 1
            state = game.play(state, random_move(turn, generator))


@pytest.mark.parametrize("game", GAMES, ids=repr)
def test_a_mistyped_position_is_read_or_refused_with_a_message(game):
    generator = random.Random(2)
    state = game.start()
    for _ in range(12):
        if not isinstance(turn := game.turn(state), Terminal):
            state = game.play(state, random_move(turn, generator))
        for _ in range(40):
            text = list(game.state_name(state))
            place = generator.randrange(len(text))
            text[place : place + generator.randint(0, 2)] = generator.choice("0179,/:+-= x²")
            try:
                typed = game.parse_position("".join(text))
            except InputError:
                continue
            assert game.parse_position(game.state_name(typed)) == typed
            if not isinstance(after := game.turn(typed), Terminal):
                game.play(typed, random_move(after, generator))


@pytest.mark.parametrize(
    ("game", "position", "message"),
    [
        (Pig(), "41", "one score a player"),
        (Pig(), "4+1,5+1", "one score a player"),
        (Pig(), "-4,5", "a score from 0 to 100"),
        (Pig(), "100,100", "Only one player"),
        (ShutTheBox(), "1446", "different open tiles"),
        (ShutTheBox(), "146/46", "from 1 to 45"),
        (ShutTheBox(), "123:9", "cannot be rolled"),
        (ShutTheBox(tiles=12), "146", "commas between"),
        (ShutTheBox(players=1), "146/9", "no score to beat"),
        (Soccer(), "1,1/1,1/1", "different squares"),
        (Soccer(), "4,1/1,1/1", "rows 0 to 3"),
        (Goofspiel(), "12/123/12", "all of one size"),
        (Goofspiel(), "12/13/12:3", "not among those left"),
        (BearOff(), "1,2,3", "points 1 to 6"),
        (BearOff(), "0,0,0,0,1,15", "has 16"),
        (Hypergammon(), "6/19", "one point"),
        (Hypergammon(), "6,5/3", "checkers=1"),
        (Yahtzee(), "twos=3", "No dice score 3 in twos"),
        (Yahtzee(), "twos", "score in twos"),
        (Yahtzee(), "twos,upper=7", "cannot add up to 7"),
        (Yahtzee(), "yahtzee", "what the Yahtzee box holds"),
        (Yahtzee(), "chanse", "Did you mean 'chance'"),
        (Yahtzee(), "ch,chance", "twice"),
        (Yahtzee(), "empty/4", "from 1 to 3"),
        (Yahtzee(), "empty/1/123", "5 dice"),
    ],
)
def test_a_bad_position_is_refused_with_its_cause(game, position, message):
    with pytest.raises(InputError, match=message):
        game.parse_position(position)


@pytest.mark.parametrize(
    ("game_class", "parameters"),
    [
        (Pig, {"players": 4}),
        (Pig, {"sides": 1}),
        (ShutTheBox, {"objective": "score"}),
        (Soccer, {"discount": 1}),
        (Goofspiel, {"cards": 0}),
        (Hypergammon, {"checkers": 3}),
        (Yahtzee, {"joker": "wild"}),
    ],
)
def test_a_bad_parameter_is_refused_by_name(game_class, parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        game_class(**parameters)


@pytest.mark.parametrize(
    ("game", "spellings", "outcome"),
    [
        (ShutTheBox(), ["9", " 9 ", "4+5", "5,4", "3 6", "6-3"], 9),
        (BearOff(), ["65", "56", "6-5", "5,6", "6 5", "(5, 6)"], "6-5"),
        (Yahtzee(), ["31125", "1 1 2 3 5", "5,3,2,1,1", "[1, 1, 2, 3, 5]", "1-1-2-3-5"], "11235"),
    ],
)
def test_rolls_are_read_in_any_order_and_spelling(game, spellings, outcome):
    assert {game.parse_roll(text) for text in spellings} == {outcome}


def test_pig_scores_may_be_set_apart_by_spaces():
    spellings = ["41+22,49", "41+22 49", " 41 + 22 , 49 "]
    assert len({Pig().parse_position(text) for text in spellings}) == 1


@pytest.mark.parametrize("position", ["1234/1234/1234", "135/245/123:5", "2/3/4:2"])
def test_goofspiel_counts_its_states_and_moves(position):
    game = Goofspiel()
    start = game.parse_position(position)
    states, waiting, moves = {start}, [start], 0
    while waiting:
        turn = game.turn(state := waiting.pop())
        actions = dict(turn.outcomes) if isinstance(turn, Chance) else list(product(*turn.actions))
        following = {game.play(state, action) for action in actions} - states
        waiting += [each for each in following if each.prizes]
        states.update(each for each in following if each.prizes)
        moves += len(actions)
    assert game.graph_size(start) == (len(states), moves)


def after(game, position, *actions):
    state = game.parse_position(position)
    for action in actions:
        state = game.play(state, action)
    return state


def test_pig_loses_banks_and_wins():
    game = Pig()
    assert game.state_name(after(game, "41+22,49", "roll", 1)) == "41,49+0"
    assert game.state_name(after(game, "41,49", "roll", 6, "roll", 2, "hold")) == "49,49+0"
    assert game.turn(after(game, "41,90+8", "roll", 2)) == Terminal([0, 1])
    hold_at_20 = game.policies["hold-at-20"]
    assert [hold_at_20(after(game, f"0+{total},0")) for total in (19, 20)] == ["roll", "hold"]


def test_shut_the_box_changes_dice_and_players_and_halves_a_tie():
    game = ShutTheBox()
    assert [len(game.turn(after(game, tiles)).outcomes) for tiles in ("16", "15")] == [11, 6]
    assert game.state_name(after(game, "19", 5, "stop")) == "123456789/10"
    assert game.turn(after(game, "19", 10, "1 9")).payoffs == (1, 0)
    assert game.turn(after(game, "19/10", 5, "stop")).payoffs == (Fraction(1, 2),) * 2


def test_in_soccer_the_order_of_moves_decides_a_collision():
    game = Soccer()
    ends = [game.state_name(after(game, "1,3/1,1/1", ("left", "right"), first)) for first in (1, 2)]
    assert ends == ["1,2/1,1/1", "1,3/1,2/2"]
    assert game.turn(after(game, "2,0/0,0/1", ("left", "up"), 2)).payoffs == (1, -1)
    for position in ("3,0/0,0/1", "2,0/0,0/2"):
        assert game.state_name(after(game, position, ("left", "up"), 2)) == position


@pytest.mark.parametrize(
    ("joker", "card", "scores"),
    [
        ("forced", "open,fours,fh,ones,upper=50,y=50", {"fours": 20 + 35 + 100}),
        ("forced", "open,fh,ls,ones,upper=0,y=0", {"full-house": 25, "large-straight": 40}),
        ("forced", "open,ones,twos,upper=0,y=50", {"ones": 100, "twos": 100}),
        ("forced", "open,fh,y,upper=0", {"full-house": 0, "yahtzee": 50}),
        ("free", "open,fours,fh,upper=0,y=0", {"fours": 20, "full-house": 0}),
        ("free", "open,ones,ss,upper=0,y=50", {"ones": 100, "small-straight": 130}),
        ("none", "open,ss,ch,upper=0,y=50", {"small-straight": 100, "chance": 120}),
    ],
)
def test_a_yahtzee_of_fours_under_each_joker_rule(joker, card, scores):
    game = Yahtzee(joker=joker)
    state = game.parse_position(f"{card}/3/44444")
    found = {action: game.reward(state, action)[0] for action in game.turn(state).actions}
    assert found == {f"score {box}": points for box, points in scores.items()}


def test_a_yahtzee_card_reads_the_same_from_its_filled_or_its_open_boxes():
    game = Yahtzee()
    filled = "Aces = 3, twos=6, threes=9 fours=12 fives=20 3k 4k full_house=25 ss ls yahtzee=0"
    assert game.parse_position(filled) == game.parse_position("open sixes chance upper=50 y=0")
