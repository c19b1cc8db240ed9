"""The dice games, soccer and Goofspiel, from end to end against known answers."""

from dataclasses import asdict
from fractions import Fraction

import pytest

import lpgames
from lpgames.catalog import BearOff, Goofspiel, Hypergammon, Pig, ShutTheBox, Soccer
from lpgames.errors import TooLargeError


def load(name, parameters):
    return lpgames.load(name, **dict(setting.split("=") for setting in parameters.split()))


def to_its_digits(text):
    """Match a fraction closely, and a decimal as far as it is written."""
    places = len(text.partition(".")[2]) or 12
    return pytest.approx(float(Fraction(text)), abs=0.5 * 10**-places + 1e-12)


@pytest.mark.parametrize(
    ("name", "parameters", "position", "quantity"),
    [
        ("shut-the-box", "", "", "value, exact"),
        ("shut-the-box", "", "146789", "value"),
        ("shut-the-box", "", "123456789/8", "player 2's value"),
        ("shut-the-box", "", "13456789/43", "player 2's value"),
        ("shut-the-box", "", "13589/9", "player 2's value"),
        ("shut-the-box", "players=1", "", "value"),
        ("shut-the-box", "players=1 objective=score", "", "value"),
        ("pig", "", "", "value"),
        ("bear-off", "", "0,0,0,0,0,2", "value"),
        ("bear-off", "", "2,2,2,3,3,3", "value"),
    ],
)
def test_reference_values(reference, name, parameters, position, quantity):
    known = reference(name, parameters, position, quantity).split()
    solution = lpgames.solve(load(name, parameters), position=position or None)
    values = solution.values[quantity == "player 2's value" :][: len(known)]
    assert list(values) == [to_its_digits(text) for text in known]
    lower, upper = solution.certificate.bounds
    assert lower <= solution.values[0] <= upper <= lower + 1e-9 * max(1, upper)


@pytest.mark.parametrize(
    ("parameters", "position", "quantity"),
    [("", "13589/9", "player 2's value"), ("players=1", "", "value")],
)
def test_shut_the_box_in_fractions(reference, parameters, position, quantity):
    game = load("shut-the-box", parameters)
    solution = lpgames.solve(game, position=position or None, exact=True)
    known = Fraction(reference("shut-the-box", parameters, position, quantity))
    assert solution.exact[quantity == "player 2's value"] == known


@pytest.mark.parametrize(("position", "roll"), [("146789", 9), ("13456789/17", 12)])
def test_shut_the_box_advice(cli, reference, position, roll):
    outcome = cli("advise", "shut-the-box", "--from", position, "--roll", roll, "--json")
    known = reference("shut-the-box", "", position, f"best move on a roll of {roll}")
    assert outcome.json["actions"][0]["action"] == known


def test_goofspiels_first_bid(reference):
    known = reference("goofspiel", quantity="first bid for prize 5").split()
    bids = sorted(lpgames.advise(Goofspiel(), roll=5).actions)
    assert [bid.probability for bid in bids] == pytest.approx(list(map(float, known)), abs=5e-5)


def test_a_long_game_of_goofspiel_is_refused_without_a_walk(monkeypatch):
    monkeypatch.setattr(Goofspiel, "play", lambda *_: pytest.fail("the rules were walked"))
    with pytest.raises(TooLargeError, match="limit"):
        lpgames.solve(Goofspiel(cards=13))


def test_advice_in_positions_worked_by_hand():
    # This roll takes one checker off, and the next takes the one on point 1.
    advice = lpgames.advise(BearOff(), position="0,1,0,0,1,0", roll="6-1")
    assert advice.best == "5/off 2/1"
    assert advice.actions[0].value == pytest.approx(2)
    # A checker on point 6 leaves with 27 of the 36 rolls, and the other side needs only one.
    assert lpgames.solve(Hypergammon(), position="6/1/1").values[0] == pytest.approx(27 / 36)
    # Next to the goal and out of the other's reach, the carrier scores at once.
    advice = lpgames.advise(Soccer(), position="1,0/3,4/1")
    assert (advice.best, advice.actions[0].value) == ("left", pytest.approx(1))


def test_pig_rolls_on_past_20_when_behind_and_holding_at_20_loses():
    game = Pig()
    assert lpgames.advise(game, position="60+22,95").best == "roll"
    evaluation = lpgames.evaluate(game, "hold-at-20", position="60,75", against="optimal")
    best = lpgames.solve(game, position="60,75").values[0]
    assert evaluation.values[0] < best - 1e-3
    assert evaluation.losses[0] == pytest.approx(best - evaluation.values[0])


@pytest.mark.parametrize(
    ("game", "position"),
    [
        (Pig(goal=8), None),
        (Pig(goal=12, players=1), None),
        (Pig(goal=6, players=3), None),
        (ShutTheBox(tiles=5), None),
        (ShutTheBox(players=1, tiles=6, objective="score"), None),
        (BearOff(), "1,0,1,0,1,1"),
        (Hypergammon(), "10/13/2"),
        (Hypergammon(checkers=2), "5,3/6,1/2"),
    ],
    ids=str,
)
def test_an_engine_gives_the_values_of_the_plain_rules(game, position):
    class Plain(type(game)):
        """A subclass gets no engine."""

    fast = lpgames.solve(game, position=position)
    plain = lpgames.solve(Plain(**asdict(game)), position=position)
    assert fast.values == pytest.approx(plain.values, abs=1e-10)
    shared = [state for state in plain.state_values if state in fast.state_values]
    assert len(shared) > 20
    for state in shared[:: len(shared) // 300 + 1]:
        assert fast.state_values[state] == pytest.approx(plain.state_values[state], abs=1e-10)


@pytest.mark.parametrize(
    "game",
    [
        ["shut-the-box", "-p", "tiles=5"],
        ["pig", "-p", "goal=10"],
        ["bear-off", "--from", "1,0,1,0,0,1"],
        ["hypergammon", "--from", "6/5/2"],
        ["goofspiel", "-p", "cards=3"],
        ["soccer", "-p", "discount=0.5"],
    ],
    ids=" ".join,
)
def test_what_solve_writes_is_verified_and_evaluated(cli, tmp_path, game):
    solved = cli("solve", *game, "--out", tmp_path, "--json").json
    strategy = tmp_path / "strategy.csv"
    assert cli("verify", *game, strategy, tmp_path / "values.csv", "--json").json["ok"]
    evaluated = cli("evaluate", *game, strategy, "--json").json
    assert evaluated["values"] == pytest.approx(solved["values"], abs=1e-8)
