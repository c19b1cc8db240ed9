"""How the driver chooses a method, and what it says when it cannot."""

import re
from dataclasses import dataclass, fields

import pytest
from typer.main import get_command

import lpgames
from lpgames import Decision, InputError, Terminal, UnsupportedError
from lpgames.catalog import OneCardPoker, Pig
from lpgames.cli.app import build_app
from lpgames.core.options import Options
from lpgames.core.rules import OPTIONAL_MEMBERS
from lpgames.errors import flag

CHICKEN = [[(6, 6), (2, 7)], [(7, 2), (0, 0)]]


@dataclass(frozen=True)
class Errand:
    def start(self):
        return "home"

    def turn(self, state):
        return Decision(0, ["near", "far"]) if state == "home" else Terminal([len(state)])

    def play(self, state, action):
        return action


def errand(**members):
    return type("Errand", (Errand,), members)()


def test_a_concept_and_its_method_give_the_same():
    by_concept = lpgames.solve(CHICKEN, concept="correlated")
    by_method = lpgames.solve(CHICKEN, method="correlated")
    assert by_concept.values == by_method.values == (5.25, 5.25)
    assert by_concept.concept == by_method.concept == "correlated"
    assert lpgames.solve(CHICKEN).concept == "nash"


def test_a_method_of_another_concept_is_refused():
    with pytest.raises(InputError, match="finds the concept 'nash', not 'correlated'"):
        lpgames.solve(CHICKEN, method="lemke", concept="correlated")
    with pytest.raises(InputError, match="Did you mean 'correlated'"):
        lpgames.solve(CHICKEN, concept="corelated")


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (CHICKEN, {"method": "sequence"}),
        (Pig(goal=5), {"method": "lp"}),
        (OneCardPoker(cards=2), {"method": "cfr", "exact": True}),
    ],
)
def test_a_refusal_suggests_only_what_works(game, options):
    with pytest.raises(UnsupportedError) as refusal:
        lpgames.solve(game, **options)
    for method in re.search(r"do apply: (.*)\.", str(refusal.value))[1].split(", "):
        assert lpgames.solve(game, **options | {"method": method}).values


@pytest.mark.parametrize(
    ("members", "meant"),
    [
        ({"minimises": True}, "minimizes"),
        ({"Minimize": True}, "minimizes"),
        ({"gamma": 0.9}, "discount"),
        ({"rewards": lambda self, state, action: [1]}, "reward"),
        ({"criteria": "average"}, "criterion"),
    ],
)
def test_a_near_miss_that_would_change_the_game_is_refused(members, meant):
    with pytest.raises(InputError, match=f"Did you mean `{meant}`"):
        lpgames.solve(errand(**members))
    assert f"`{meant}`" in lpgames.check_rules(errand(**members)).problems[0]


def test_a_harmless_near_miss_is_only_mentioned(caplog):
    assert lpgames.solve(errand(units="miles")).values == (4,)
    assert "Did you mean `unit`" in caplog.text


def test_a_member_that_the_rules_read_is_no_near_miss():
    def turn(self, state):
        return Terminal([self.gamma])

    assert lpgames.solve(errand(gamma=0.5, turn=turn)).values == (0.5,)


def test_every_optional_member_is_documented():
    assert [name for name in OPTIONAL_MEMBERS if f"``{name}" not in lpgames.game.__doc__] == []


def test_messages_spell_each_option_as_the_command_does():
    options = get_command(build_app()).commands["solve"].params
    spelled = {name for option in options for name in option.opts}
    assert {flag(option.name) for option in fields(Options)} <= spelled
