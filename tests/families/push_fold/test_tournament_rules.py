import random
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest

from lpgames import solve
from lpgames.catalog import PushFold
from lpgames.catalog.cards import CLASS_COMBINATIONS, CLASSES
from lpgames.catalog.equities import PLACES, triple_counts
from lpgames.catalog.payouts import prize_shares
from lpgames.core.parameters import create
from lpgames.errors import InputError
from lpgames.families.push_fold.model.showdowns import ORDERS
from lpgames.families.push_fold.solve.results import results
from lpgames.game import Terminal


def after(game, *moves):
    state = game.start()
    for move in moves:
        state = game.play(state, move)
    return game.turn(state)


def choices(game):
    return {spot.name: spot.actions for spot in game.decisions}


def test_prizes_follow_every_order_of_finishing():
    chips, prizes = list(map(Fraction, (5, 3, 2, 7))), list(map(Fraction, (50, 30, 20, 0)))
    expected = [0] * 4
    for order in permutations(range(4)):
        chance = np.prod([chips[s] / sum(chips[t] for t in order[i:]) for i, s in enumerate(order)])
        for seat, prize in zip(order, prizes, strict=True):
            expected[seat] += chance * prize
    assert prize_shares(chips, prizes[:3]) == expected
    assert round(prize_shares([5000.0, 3000.0, 2000.0], [50.0, 30.0, 20.0])[0], 1) == 38.4


@pytest.mark.parametrize(
    ("parameters", "strengths", "payoffs"),
    [
        ({"stacks": "5,5,5", "ante": 0.25}, {}, (-0.25, -0.75, 1)),
        ({"stacks": "4,10,12"}, {0: 1, 1: 1, 2: 0}, (2, 8, -10)),
        ({"stacks": "4,10,12"}, {0: 0, 1: 0, 2: 0}, (0, 0, 0)),
        ({"stacks": "3,10,10", "big_blind_ante": 1}, {0: 2, 1: 0, 2: 1}, (7, -9, 2)),
        ({"stacks": "10,10,1.5", "big_blind_ante": 1}, {0: 0, 2: 1}, (-1, -0.5, 1.5)),
        ({"stacks": "0.1,9,9", "ante": 0.2}, {0: 1, 2: 0}, (0.2, -0.7, 0.5)),
        ({"stacks": "800,2000,2400", "blinds": "100/200"}, {0: 2, 1: 1, 2: 0}, (8, 2, -10)),
        ({"stacks": "6,4,12", "prizes": "50,30,20"}, {0: 0, 1: 1, 2: 2}, (30, 20, 50)),
        ({"stacks": "4,4,12", "prizes": "50,30,20"}, {0: 0, 1: 1, 2: 2}, (25, 25, 50)),
        # The second seat wins the side pot, and so outlasts a larger stack.
        ({"stacks": "2,6,6", "prizes": "50,30,20"}, {0: 2, 1: 1, 2: 0}, (270 / 7, 290 / 7, 20)),
        # The big blind's ante counts in the stack that it started with.
        (
            {"stacks": "9,4.5,5", "big_blind_ante": 1, "prizes": "5,3,2"},
            {0: 1, 1: 0, 2: 0},
            (5, 2, 3),
        ),
        ({"stacks": "4,5,12", "prizes": "65,35"}, {0: 1, 1: 0, 2: 2}, (0, 35, 65)),
    ],
)
def test_settlements(parameters, strengths, payoffs):
    assert PushFold(**parameters).payoffs(strengths) == pytest.approx(payoffs)


def test_the_solver_settles_every_ending_as_the_rules_do():
    generator = random.Random(0)
    for _ in range(25):
        seats = generator.randint(3, 5)
        stacks = [generator.choice([0.1, 0.4, 1, 1.5, 7, 7, 20]) for _ in range(seats - 2)] + [
            7,
            1.5,
        ]
        generator.shuffle(stacks)
        try:
            game = PushFold(
                stacks=stacks,
                ante=generator.choice([0, 0.2]),
                big_blind_ante=generator.choice([0, 1]),
                prizes=generator.choice([None, [1, 1], [9, 5, 4, 2, 1][:seats]]),
            )
        except InputError:
            continue
        for all_in, found in results(game).items():
            orders = (dict(zip(all_in, order, strict=True)) for order in ORDERS[len(all_in)])
            assert found == pytest.approx(np.array(list(map(game.payoffs, orders)), dtype=float))
            assert found.sum(axis=1) == pytest.approx(float(sum(game.payouts)), abs=1e-9)


def test_at_most_three_go_all_in():
    assert len(PushFold(seats=9).decisions) == 8 + 36 + 84
    assert "push/call/call" not in choices(PushFold(seats=4))
    posted = choices(PushFold(stacks="9,9,9,1"))
    assert (posted["push/call"], posted["push/call/fold"]) == (("fold",), ("call",))


def test_a_seat_with_nothing_more_to_lose_cannot_fold():
    assert choices(PushFold(stacks="0.1,9,9", ante=0.2))["start"] == ("push",)
    short_push = choices(PushFold(stacks="0.8,9,9"))
    assert (short_push["push/fold"], short_push["push/call"]) == (("call",), ("fold", "call"))


def test_only_hands_that_are_all_in_block_cards():
    game = PushFold(seats=3)
    assert dict(after(game, "AA", "fold").outcomes)["AA"] == Fraction(6, 1326)
    assert dict(after(game, "AA", "push").outcomes)["AA"] == Fraction(1, 1225)
    assert "AA" not in dict(after(game, "AA", "push", "AA", "call").outcomes)
    generator = random.Random(1)
    for _ in range(200):
        hands = generator.choices([h for h in CLASSES if set(h[:2]) <= set("AKQ2")], k=3)
        deals = product(*(CLASS_COMBINATIONS[hand] for hand in hands))
        ways = sum(len({*one, *two, *three}) == 6 for one, two, three in deals)
        assert triple_counts(hands[0])[PLACES[hands[1]], PLACES[hands[2]]] == ways


def test_three_hands_get_suits_and_a_board():
    game, betting = PushFold(stacks="4,10,12"), ("AA", "push", "KK", "call", "QQ", "call")
    assert len(after(game, *betting).outcomes) == 216
    board = ("2c", "7d", "9h", "Qc", "3s")
    assert after(game, *betting, "AsAhKsKhQsQh", *board) == Terminal((-4, -10, 14))


def test_heads_up_is_exact_with_any_stacks_and_prizes():
    chips = solve(PushFold()).exact[0]
    assert solve(PushFold(stacks="2500,1000", blinds="50,100")).exact[0] == chips
    paid = solve(PushFold(stacks="10,15", prizes="70,30"))
    assert paid.exact == (30 + 40 * (10 + chips) / 25, 30 + 40 * (15 - chips) / 25)
    assert paid.certificate.bounds == (paid.exact[0], paid.exact[0])
    with_ante = solve(PushFold(stacks="10,8", big_blind_ante=1))
    assert with_ante.certificate.nash_conv == 0
    assert with_ante.details["shares"]["start"] > paid.details["shares"]["start"]


@pytest.mark.parametrize("typed", ["17, 25, 6", "17 25 6", "[17,25,6]", "17;25;6", " 17,25,6, "])
def test_lists_as_people_type_them(typed):
    assert create(PushFold, {"stacks": typed}) == PushFold(stacks=(17, 25, 6))


def test_odd_amounts_that_are_meant_are_kept():
    assert PushFold(stacks="17,250,6").chips == (17, 250, 6)
    assert PushFold(stacks="900,150,450", blinds="100/200").chips == (900, 150, 450)
    assert PushFold(stacks="12 500 8300", blinds="200,400").chips == (12, 500, 8300)
    assert PushFold(stack=0.3, ante=3).posted == (Fraction(3, 10),) * 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("seats=1", "seats must be a whole number from 2 to 9"),
        ("seats=10", "seats must be"),
        ("stacks=10", "stacks must list from 2 to 9"),
        ("stacks=1,2,3,4,5,6,7,8,9,10", "stacks must list from 2 to 9"),
        ("stacks=10,0,10", "stacks must be positive"),
        ("stacks=10,-2,10", "stacks must be"),
        ("stacks=10,,10", "stacks"),
        ("stacks=10,nan", "stacks"),
        ("stacks=5,000,3,000", "stacks without commas for thousands"),
        ("stacks=5,500, 3,250", "stacks without commas for thousands"),
        ("stacks=12,500,8,300&blinds=200/400", "If 12,500 is two stacks"),
        ("stacks=9000,7,500&blinds=100/200", "If 7,500 is two stacks"),
        ("blinds=500/1,500", "blinds without commas for thousands"),
        ("blinds=600/1,200", "blinds without commas for thousands"),
        ("stacks=17,25,6,14&blinds=500/1000", "No stack covers the big blind of 1000"),
        ("stack=10&blinds=50/100", "No stack covers the big blind"),
        ("seats=3&ante=100", "No stack covers ante of 100"),
        ("big_blind_ante=400", "No stack covers big_blind_ante"),
        ("blinds=50/100&big_blind_ante=1", "big_blind_ante is 1, beside a big blind of 100"),
        ("blinds=50/100&ante=0.125", "ante is 0.125, beside"),
        ("stacks=9,1,1,1&ante=1", "3 seats are all in by posting"),
        ("stacks=9,9,9&stack=9", "not both"),
        ("stacks=9,9,9&seats=4", "seats is 4"),
        ("stacks=9,9,9,9&ante=25", "in one unit"),
        ("blinds=100", "blinds must list 2"),
        ("blinds=200,100", "blinds must give the small blind"),
        ("big_blind_ante=-1", "big_blind_ante"),
        ("prizes=50,30,20", "prizes lists 3 places, but there are 2 seats"),
        ("seats=3&prizes=20,30,50", "prizes must run from first place down"),
        ("prizes=5,5", "nothing is at stake"),
        ("prizes=0", "nothing is at stake"),
        ("prizes=5,-1", "prizes must be 0 or more"),
    ],
)
def test_nonsense_is_refused_by_name(cli, settings, message):
    refused = cli("solve", "push-fold", *(f"-p{setting}" for setting in settings.split("&")))
    assert refused.status == 2
    assert message in refused.err
