"""The factored engine and its verifier, against the general path that walks the rules."""

import random
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import pytest

import lpgames
from lpgames.catalog import OneCardPoker, River
from lpgames.catalog.cards import COMBINATIONS, cards_name, parse_cards
from lpgames.families.poker.solve import candidates, likely_moves
from lpgames.families.poker.solve.form import betting_form
from lpgames.families.poker.solve.hand_groups import alike_combinations
from lpgames.families.poker.solve.program import BettingProgram
from lpgames.families.poker.verify.best_responses import BettingVerifier
from lpgames.families.trees.verify.tree import TreeVerifier
from lpgames.families.trees.views.strategy import strategy_frame

BOARDS = ["Kh9d6c3s2h", "Qh9h6h3s2d", "AsKsQsJsTs", "8d8c8h5s5d", "2c3d4h5s9c"]
# So few cards that hands often block each other, tie, or are held by both players.
CROWDED = set(parse_cards("AhAdAcKdKc7h7s6d4c"))


@dataclass(frozen=True)
class PlainPoker(OneCardPoker):
    """A subclass takes the general path."""


@dataclass(frozen=True)
class PlainRiver(River):
    """Likewise."""


def plain(game):
    kind = PlainRiver if isinstance(game, River) else PlainPoker
    return kind(*(getattr(game, name) for name in game.__dataclass_fields__))


def random_game(seed):
    generator = random.Random(seed)
    raises = generator.randint(0, 1)
    if seed % 3 == 0:
        bets = generator.sample([1, 2, Fraction(1, 2), 5], generator.randint(1, 2))
        return OneCardPoker(generator.randint(2, 6), generator.randint(1, 3), bets, raises)
    hands = [cards_name(hand) for hand in COMBINATIONS if CROWDED.issuperset(hand)]
    oop, ip = (
        ",".join(f"{hand}:{generator.choice([1, 1, 0.5, 0.03])}" for hand in chosen)
        for chosen in (generator.sample(hands, 7), generator.sample(hands, 6))
    )
    bets = generator.choice(["50%", "33%,allin", "200%"])
    return River(generator.choice(BOARDS), oop, ip, 30, generator.choice([20, 100]), bets, raises)


def random_strategies(game, seed, *, share=1.0):
    generator, strategies = random.Random(seed), {0: {}, 1: {}}
    for infoset in TreeVerifier(game).histories.infosets:
        if generator.random() < share:
            weights = [generator.choice([0, 1, 3]) for _ in infoset.actions]
            weights[generator.randrange(len(weights))] += 1
            mix = [Fraction(weight, sum(weights)) for weight in weights]
            strategies[infoset.player][infoset.key] = dict(zip(infoset.actions, mix, strict=True))
    return strategies


@pytest.mark.parametrize("seed", range(15))
def test_the_verifier_agrees_with_a_walk_of_the_rules(seed):
    game = random_game(seed)
    strategies = random_strategies(game, seed)
    walked = TreeVerifier(game).check(strategies, exact=True)
    exact = BettingVerifier(game, {}).check(strategies, exact=True)
    assert (exact.values, exact.best_responses) == (walked.values, walked.best_responses)
    lower, upper = BettingVerifier(game, {}).check(strategies, exact=False).bounds
    assert 0 <= walked.bounds[0] - lower < 1e-9
    assert 0 <= upper - walked.bounds[1] < 1e-9
    lone = BettingVerifier(game, {}).check({0: strategies[0]}, player=0, exact=True)
    assert lone.guarantee == walked.bounds[0]


@pytest.mark.parametrize("locked_share", [0, 0.3])
@pytest.mark.parametrize("seed", range(12))
def test_every_method_agrees_with_the_general_path(seed, locked_share):
    game = random_game(seed)
    lock = random_strategies(game, seed, share=locked_share) if locked_share else None
    value = lpgames.solve(plain(game), lock=lock).exact[0]
    solution = lpgames.solve(game, lock=lock)
    assert solution.exact[0] == value
    assert lpgames.check(plain(game), solution.policy, lock=lock, tolerance=0).nash_conv == 0
    for options in {"exact": False}, {"method": "cfr", "tolerance": 0.02}:
        lower, upper = lpgames.solve(game, lock=lock, **options).certificate.bounds
        assert lower <= value <= upper <= lower + options.get("tolerance", 1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_reach_and_expected_values_agree_with_the_general_path(seed):
    game = random_game(seed)
    solution = lpgames.solve(game)
    ours, walked = (
        frame.set_index(["player", "infoset", "action"]).sort_index()
        for frame in (solution.to_frame(), strategy_frame(game, solution.policy))
    )
    assert ours.index.equals(walked.index)
    for column in "probability", "reach", "expected_value", "reached":
        np.testing.assert_allclose(ours[column], walked[column].astype(float), atol=1e-12)


@pytest.mark.parametrize("board", BOARDS[:2])
def test_merging_hands_that_play_alike_loses_nothing(board):
    game = River(board, "AA,AKs,76s,T8o:0.5", "AK,KK,A7s", pot=10, stack=30, bets="100%")
    grouping = alike_combinations(game, {})
    assert len(grouping[0][0].sizes) < len(game.hand_lists[0].names)
    assert lpgames.solve(game).exact == lpgames.solve(plain(game)).exact


@pytest.mark.parametrize(("cards", "bets", "raises"), [(90, 3, 0), (61, "1,4", 1)])
def test_cutting_runs_of_cards_reaches_the_value_of_the_whole_program(cards, bets, raises):
    game = OneCardPoker(cards=cards, bets=bets, raises=raises)
    form = betting_form(game, {})
    first, second = form.sides
    reply = second.best_worth(BettingProgram(form).exact_plans()[0].astype(float))[0].sum()
    value = -reply / form.deal_weight * float(game.stakes)
    assert first.shape[1] == cards
    assert lpgames.solve(game, exact=False).values[0] == pytest.approx(value, abs=1e-12)


@pytest.mark.parametrize("locked_share", [0, 0.3])
@pytest.mark.parametrize("seed", [1, 2, 4, 5, 7])
def test_moves_that_a_poor_first_guess_left_out_are_put_back(seed, locked_share, monkeypatch):
    monkeypatch.setattr(candidates, "_ENTRIES_WORTH_PRUNING", 0)
    monkeypatch.setattr(likely_moves, "_MOST_ROUNDS", 1)
    game = replace(random_game(seed), raises=0)
    lock = random_strategies(game, seed, share=locked_share) if locked_share else None
    solution = lpgames.solve(game, lock=lock, exact=False)
    assert solution.details["solver"] == "highs"
    assert solution.values == pytest.approx(lpgames.solve(game, lock=lock).values, abs=1e-10)
