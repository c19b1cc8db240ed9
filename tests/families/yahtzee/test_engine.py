import random

import numpy as np
import pytest

from lpgames.catalog import Yahtzee
from lpgames.catalog.yahtzee import YahtzeeState
from lpgames.catalog.yahtzee_card import Card, read_card
from lpgames.core.rules import random_move
from lpgames.families.yahtzee.solve.cards import solve_cards
from lpgames.families.yahtzee.solve.play import OptimalPlay, cards_ahead, cards_in
from lpgames.families.yahtzee.verify.values import optimal_values
from lpgames.game import Chance, Decision, Terminal

RULES = [Yahtzee(), Yahtzee(joker="free", yahtzee_bonus=7), Yahtzee(joker="none")]


def plain_values(game, start):
    """Value every state that can follow, by recursion over the rules alone."""
    known = {}

    def value(state):
        if state not in known:
            match game.turn(state):
                case Terminal():
                    known[state] = 0
                case Chance(rolls):
                    known[state] = sum(float(p) * value(game.play(state, r)) for r, p in rolls)
                case Decision(_, moves):
                    known[state] = max(
                        game.reward(state, move)[0] + value(game.play(state, move))
                        for move in moves
                    )
        return known[state]

    value(start)
    return known


def test_the_free_joker_has_its_published_mean_and_deviation(reference):
    mean, square = (table[Card()] for table in solve_cards(Yahtzee(joker="free")))
    deviation = reference(
        "yahtzee", "joker=free", quantity="standard deviation (ties move the fourth decimal)"
    )
    assert mean == pytest.approx(float(reference("yahtzee", "joker=free")), abs=1e-9)
    assert (square - mean**2) ** 0.5 == pytest.approx(float(deviation), abs=5e-4)


def test_plain_rules_have_their_published_value(reference):
    known = float(reference("yahtzee", "joker=none yahtzee_bonus=0"))
    means, _ = solve_cards(Yahtzee(joker="none", yahtzee_bonus=0))
    assert means[Card()] == pytest.approx(known, abs=1e-9)


@pytest.mark.parametrize("game", RULES, ids=repr)
@pytest.mark.parametrize("text", ["open 4s ls upper=50 y=50", "open y fh upper=63"])
def test_the_engine_and_its_check_match_plain_recursion(game, text):
    card = read_card(text)
    known = plain_values(game, YahtzeeState(card))
    cards = {state.card for state in known}
    assert cards == set(cards_in(cards_ahead(card)))
    for table in (solve_cards(game, filled=card.filled)[0], optimal_values(game, card)):
        for each in cards:
            assert table[each] == pytest.approx(known[YahtzeeState(each)], abs=1e-11)


@pytest.mark.parametrize("game", RULES, ids=repr)
def test_the_engine_matches_its_check_on_every_upper_section(game):
    card = read_card("3k 4k ss ls ch")
    means, _ = solve_cards(game, filled=card.filled)
    cards = cards_ahead(card)
    np.testing.assert_allclose(means[cards], optimal_values(game, card)[cards], atol=1e-11)


@pytest.mark.parametrize("game", RULES, ids=repr)
def test_play_offers_the_moves_successors_and_points_of_the_rules(game):
    generator, means = random.Random(0), np.random.default_rng(0).random((8192, 2, 64))
    play = OptimalPlay(game, means, game.start().card)
    for _ in range(6):
        state = game.start()
        while not isinstance(turn := game.turn(state), Terminal):
            if isinstance(turn, Decision):
                # Yahtzees are too rare for random play to find their rules.
                if generator.random() < 0.4:
                    turn = game.turn(state := state._replace(dice=state.dice[:1] * 5))
                values = play.action_values(state)
                assert list(values) == list(turn.actions)
                for move in (move for move in values if move.startswith("score")):
                    after = game.play(state, move).card
                    assert values[move] == pytest.approx(game.reward(state, move)[0] + means[after])
            state = game.play(state, random_move(turn, generator))
