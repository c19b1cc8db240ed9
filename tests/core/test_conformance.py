import random

import pytest

import lpgames
from lpgames import Chance, Decision, Terminal
from lpgames.catalog import GAMES

RIVER = {
    "board": "Ts3h2h5c9s",
    "oop": "AA,QQ",
    "ip": "KK",
    "pot": 100,
    "stack": 100,
    "bets": "allin",
}


@pytest.mark.parametrize("name", GAMES)
def test_the_catalog_conforms(name):
    game = lpgames.load(name, **(RIVER if name in ("river", "holdem") else {}))
    assert lpgames.check_rules(game, playouts=3).problems == ()


class Sound:
    def start(self):
        return ()

    def turn(self, state):
        return Terminal((1, -1)) if len(state) == 2 else Decision(len(state), "ab", len(state))

    def play(self, state, action):
        return (*state, action)


def second_turn(turn):
    return {"turn": lambda self, state: turn(state) if len(state) == 1 else Sound.turn(self, state)}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": lambda self: []}, "not hashable"),
        ({"play": lambda self, state, action: (*state, random.random())}, "two different states"),
        ({"play": lambda self, state, action: {}[action]}, "raised KeyError"),
        ({"state_name": lambda self, state: "x"}, "two states are named 'x'"),
        ({"reward": lambda self, state, action: 1}, "one payoff a player"),
        ({"players": 3}, "number of players"),
        (second_turn(lambda state: None), "no kind of turn"),
        (second_turn(lambda state: Decision(1, [])), "no move"),
        (second_turn(lambda state: Decision(2, "ab")), "count from 0"),
        (second_turn(lambda state: Decision(1, "aa")), "same name"),
        (second_turn(lambda state: Decision(1, state, "?")), "differ within"),
        (second_turn(lambda state: Chance([("a", 0.5), ("b", 0.4)])), "sum to 9/10"),
        (second_turn(lambda state: Terminal((float("nan"), 0))), "finite number"),
    ],
)
def test_broken_rules_are_named(change, message):
    assert lpgames.check_rules(Sound())
    assert message in lpgames.check_rules(type("Broken", (Sound,), change)()).problems[0]
