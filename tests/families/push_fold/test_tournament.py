import random
import re
from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import lpgames
from lpgames import check, solve
from lpgames.catalog import PushFold
from lpgames.catalog.cards import CLASSES, class_of
from lpgames.catalog.equities import PLACES, deal_counts
from lpgames.catalog.ranges import parse_range
from lpgames.core.results import Verdict
from lpgames.core.rules import random_move
from lpgames.errors import CertificationError, InputError
from lpgames.families.push_fold.model import showdowns
from lpgames.families.push_fold.model.all_in_shares import fixed_shares
from lpgames.families.push_fold.model.chart import Chart
from lpgames.families.push_fold.solve import regrets, ring, three_way
from lpgames.families.push_fold.tasks import ring as tasks
from lpgames.families.push_fold.verify import ring as verifier
from lpgames.families.push_fold.verify.real_cards import deal_real_cards
from lpgames.families.push_fold.views import short_range, views
from lpgames.game import Chance, Terminal

THREE = PushFold(stacks="10,10,10")
BUBBLE = PushFold(stacks="17,25,6,14", prizes="50,30,20")
ORDERS = showdowns.ORDERS[3]


@pytest.fixture(scope="module")
def three():
    return solve(THREE)


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(verifier, "DEALS_PER_SEAT", (5000,))


def test_three_equal_stacks_play_the_published_shares(three, reference):
    quantity = "shares in % at start, push, push/fold, push/call"
    published = reference("push-fold", "stacks=10,10,10", quantity=quantity).split()
    shares = three.summary()["shares"]
    found = [100 * shares[line] for line in ("start", "push", "push/fold", "push/call")]
    assert found == pytest.approx(list(map(float, published)), abs=0.5)
    # Once the button folds, the exact heads-up game is left.
    assert [shares["fold"], shares["fold/push"]] == pytest.approx([0.5828, 0.3738], abs=0.002)
    assert three.certificate.scope == "sampled"
    assert three.certificate.nash_conv <= three.details["nash_conv_bound"] < 0.001
    assert "folded hands do not" in three.certificate.evidence


def test_the_shipped_sample_adds_up_to_the_exact_two_way_chances():
    first_wins = np.array([order[0] > order[1] for order in ORDERS])
    for first in range(0, 169, 12):
        ways = showdowns.triples()[first]
        wins = (three_way.spread_table()[first][:, first_wins].sum(axis=1) * ways).sum(axis=1)
        assert wins / 255 / ways.sum(axis=1) == pytest.approx(
            showdowns.two_way()[first, :, 2], abs=0.012
        )


def test_both_samples_agree_with_the_rules_own_deal():
    hands, generator, seen = ("AKs", "AKo", "QJs"), random.Random(0), Counter()
    game = PushFold(stacks="4,10,12")
    by_payoffs = {order: game.payoffs(dict(enumerate(order))) for order in ORDERS}
    betting = game.start()
    for move in (hands[0], "push", hands[1], "call", hands[2], "call"):
        betting = game.play(betting, move)
    suits = game.turn(betting)
    for _ in range(1500):
        state = game.play(betting, random_move(suits, generator))
        while isinstance(turn := game.turn(state), Chance):
            state = game.play(state, generator.choice(turn.outcomes)[0])
        seen[turn.payoffs] += 1 / 1500
    first, second, third = (PLACES[hand] for hand in hands)
    shipped = three_way.spread_table()[first, second, :, third] / 255
    dealt = showdowns.sample_three_way(
        np.array([[first, second]]),
        np.array([10**5]),
        np.random.default_rng(0),
        showdowns.strengths(),
    )[0, :, third]
    assert dealt == pytest.approx(shipped, abs=0.012)
    for order, share in zip(ORDERS, dealt, strict=True):
        seen[by_payoffs[order]] -= share
    assert max(map(abs, seen.values())) < 0.035


@cache
def three_way_payoffs(game, seats):
    return np.array([game.payoffs(dict(zip(seats, o, strict=True))) for o in ORDERS], dtype=float)


def value_by_the_rules(game, ranges, state):
    """Walk the rules, with all of a seat's folding hands as one, and three-way pots by table."""
    spot, turn = game.tree[state.node], game.turn(state)
    if isinstance(turn, Terminal):
        return np.array(turn.payoffs, dtype=float)
    if spot.player is None:
        first, second, third = (PLACES[state.hands[seat]] for seat in spot.all_in)
        chances = three_way.spread_table()[first, second, :, third] / 255
        return chances @ three_way_payoffs(game, spot.all_in)
    chances, total, folds = dict(turn.outcomes), 0, 1
    for hand, share in ranges[spot.line].items():
        if chance := share * float(chances.get(hand, 0)):
            entered = game.play(game.play(state, hand), spot.entry)
            total, folds = (
                total + chance * value_by_the_rules(game, ranges, entered),
                folds - chance,
            )
    return total + folds * value_by_the_rules(
        game, ranges, game.play(game.play(state, "72o"), "fold")
    )


def test_the_verifier_agrees_with_a_walk_of_the_rules():
    game = PushFold(stacks="7,12,4,9,6", big_blind_ante=1, prizes="5,3,2")
    generator, pool = random.Random(2), ["AA", "AKo", "AQo", "KK", "KQo"]
    ranges = {spot.line: {generator.choice(pool): 1, "AKs": 0.5} for spot in game.decisions}
    shares = np.array([[own.get(hand, 0) for hand in CLASSES] for own in ranges.values()])
    found = verifier.RingVerifier(game, fixed_shares(game, None)).first_look(shares, 0)
    plain = value_by_the_rules(game, ranges, game.start())
    assert found.values == pytest.approx(plain, abs=4e-7)
    for line in "", "fold/push", "push/call", "push/fold/call/fold":
        row = list(ranges).index(line)
        changed = value_by_the_rules(game, ranges | {line: ranges[line] | {"AJo": 1}}, game.start())
        edge = (changed - plain)[game.decisions[row].seat]
        assert found.edges[row, PLACES["AJo"]] == pytest.approx(edge, rel=0.04)


def test_the_stated_errors_are_those_between_seeds(three):
    judge = verifier.RingVerifier(THREE, fixed_shares(THREE, None))
    gains = three.to_frame("gains")
    shares = gains["probability"].to_numpy().reshape(-1, 169)
    found = judge.first_look(shares, seed=1)
    assert 0 < abs(found.values - three.values).max() < 5 * found.value_errors.max() < 0.002
    # The solver's gains, from its own table, are those that the verifier finds.
    reach = three.to_frame().query("action == 'fold'")["reach"].to_numpy().reshape(-1, 169)
    misses = found.edges / reach - gains["gain"].to_numpy().reshape(-1, 169)
    assert abs(misses[:-1]).max() < 0.04
    assert abs(misses[-1].mean()) < 0.05 > misses[-1].std()


def test_a_callers_gain_is_measured_by_the_deals_of_the_whole_sample(monkeypatch):
    """By the deals to that hand alone, close games could not be certified."""
    monkeypatch.setattr(verifier, "BATCHES", 2)
    monkeypatch.setattr(verifier, "DEALS_PER_SEAT", (20_000,))
    game = PushFold(stacks="0.1,6,6", ante=0.2)
    shares = np.ones((len(game.decisions), 169))
    found = verifier.RingVerifier(game, fixed_shares(game, None)).first_look(shares, 0)
    # All call, so the small blind has its equity against any two cards in the side pot.
    weights = deal_counts() / deal_counts().sum()
    side_pot = 5.9 * (weights * (showdowns.two_way() @ [0, -1, 1])).sum(axis=1)
    misses = (found.edges[1] - side_pot) / weights.sum(axis=1) - 0.7
    assert misses.std() < 0.07 > abs(misses.mean())


def test_figures_keep_their_titles_clear():
    game = PushFold(stacks="12345,8000,20150,15000", blinds="350/700", prizes="5,3,2")
    chart = Chart(*np.ones((4, len(game.decisions), 169)))
    verdict = Verdict(())
    for name in "grid", "fold/fold/push":
        figure = views(game, (), lambda: chart, verdict).figures[name]()
        figure.draw_without_rendering()
        labels = [*figure.texts, *(t for a in figure.axes for t in (a.title, a.xaxis.label))]
        boxes = [label.get_window_extent() for label in labels if label.get_text()]
        assert not any(one.overlaps(two) for one, two in combinations(boxes, 2))
        assert all(0 < box.x0 < box.x1 < figure.bbox.x1 for box in boxes)


def test_real_cards_come_close_to_the_model(three, monkeypatch):
    monkeypatch.setattr(tasks, "REAL_DEALS", 300_000)
    game = tasks.RingGame(THREE, fixed_shares(THREE, None))
    opinion = game.against_real_cards(three, seed=0)
    found = opinion.details["real_cards"]
    assert max(map(abs, found["differences"])) < 4 * max(found["standard_errors"]) < 0.04
    assert "300,000 deals of real cards" in opinion.evidence


def test_real_cards_match_the_model_where_no_fold_tells_anything(monkeypatch):
    game = PushFold(stacks="2,3,4", prizes="2,1")
    shares = np.ones((len(game.decisions), 169))
    shares[[spot.seat == 2 for spot in game.decisions]] = np.arange(169) < 40
    shares[0] = 0.5
    monkeypatch.setattr(verifier, "BATCHES", 2)
    model = verifier.RingVerifier(game, fixed_shares(game, None)).first_look(shares, 0)
    values, errors = deal_real_cards(game, shares, 200_000, seed=0)
    assert (abs(values - model.values) < 4 * errors).all()


def test_real_cards_are_blocked_by_folded_hands():
    """If the button plays every ace, the small blind's aces are likelier after a fold."""
    game = PushFold(seats=3, stack=2, blinds="0,1")
    shares = np.zeros((len(game.decisions), 169))
    shares[:2] = ["A" in hand for hand in CLASSES]  # The button and the small blind push.
    values, errors = deal_real_cards(game, shares, 200_000, seed=0)
    no_ace = 1128 / 1326
    assert values[1] == pytest.approx(no_ace * (1 - 1035 / 1225), abs=3 * errors[1])
    assert values[1] > no_ace * (1 - no_ace) + 3 * errors[1]


def test_a_solver_that_misreads_the_prizes_is_caught(monkeypatch, small_sample):
    for_chips = ring.results(PushFold(stacks="10,6,8"))
    monkeypatch.setattr(ring, "results", lambda game: for_chips)
    monkeypatch.setattr(regrets, "_MOST_STAGES", 1)
    with pytest.raises(CertificationError, match=r"The gains add up to 0\.\d+, above"):
        solve(PushFold(stacks="10,6,8", prizes="1,1"))


def test_a_sample_that_cannot_decide_passes_nothing(three, small_sample):
    verdict = check(THREE, three.policy, tolerance=2e-5)
    assert (verdict.ok, verdict.complete, verdict.problems) == (False, False, ())
    assert any("the sample puts them only between" in note for note in verdict.notes)


def test_a_wrong_hand_is_named(three, small_sample):
    policy = [*three.policy[:2], {**three.policy[2], "AA:push/call": {"fold": 1}}]
    assert "'call' at 'AA:push/call'" in check(THREE, policy).problems[0]


def test_a_missed_target_exits_1_with_the_gain_reached(cli, monkeypatch, small_sample):
    monkeypatch.setattr(regrets, "_MOST_STAGES", 1)
    monkeypatch.setattr(regrets, "_ROUNDS", 1)
    missed = cli("solve", "push-fold", "-p", "seats=3")
    assert missed.status == 1
    assert re.search(r"The gains add up to 0\.\d+, above the tolerance of 0\.001", missed.err)


def test_a_loose_caller_costs_the_pusher_too(cli, tmp_path, monkeypatch):
    fair = solve(BUBBLE)
    monkeypatch.setattr(verifier, "DEALS_PER_SEAT", (5000,))  # Three-way pots become rare.
    lock = tmp_path / "loose.csv"
    lock.write_text(
        "player,infoset,action,probability\n"
        '4,random:fold/push/fold,fold,1\n4,"22+,A2+,K9+:fold/push/fold",call,1\n'
    )
    settings = ("-p", "stacks=17,25,6,14", "-p", "prizes=50,30,20")
    loose = cli("solve", "push-fold", *settings, "--lock", lock, "--json")
    assert sum(fair.values) == pytest.approx(100)
    assert fair.details["nash_conv_bound"] < fair.tolerance == 0.001
    assert loose.json["shares"]["fold/push/fold"] == pytest.approx((78 + 192 + 64) / 1326)
    assert loose.json["shares"]["fold"] < fair.details["shares"]["fold"] / 2
    assert loose.json["values"][1] < fair.values[1] - 0.05
    assert list(fair.figures) == ["grid", "push", "fold/push", "fold/fold/push"]


def test_a_lock_must_say_where_it_applies():
    with pytest.raises(InputError, match="and then the actions so far, such as 'AKs:fold/push'"):
        solve(THREE, lock={2: {"random": "call"}})


def test_a_saved_run_is_verified_and_inspected(three, cli, tmp_path):
    three.save(tmp_path)
    assert cli("verify", tmp_path, "--json").json["values"] == pytest.approx(three.values)
    found = lpgames.inspect(tmp_path, position="push/call", hand="AJs").summary()["hands"][0]
    gain = pd.read_csv(tmp_path / "gains.csv").query("line == 'push/call' and hand == 'AJs'")[
        "gain"
    ]
    assert found["value call"] - found["value fold"] == pytest.approx(gain.item())
    assert found["value fold"] == pytest.approx(-1)
    calls = cli("inspect", tmp_path, "--from", "push/call", "--range", "call").out
    assert parse_range(calls) == parse_range(three.details["ranges"]["push/call"])
    assert "betting is over" in cli("inspect", tmp_path, "--from", "fold/fold").err
    assert "push" in cli("inspect", tmp_path, "--from", "call").err
    assert "Big blind" in three.page()
    (tmp_path / "strategy.csv").write_text("player,infoset\n")
    assert cli("inspect", tmp_path).status == 2


def test_short_ranges_read_back():
    generator = np.random.default_rng(0)
    for _ in range(20):
        shares = generator.choice([0, 0.25, 1], 169, p=generator.dirichlet([1, 1, 3]))
        read = {class_of(hand): weight for hand, weight in parse_range(short_range(shares)).items()}
        assert [read.get(hand, 0) for hand in CLASSES] == shares.tolist()
