"""OpenSpiel's games and policies, against its own figures."""

import json
from fractions import Fraction
from itertools import product

import pytest

import lpgames
from lpgames.catalog import OneCardPoker
from lpgames.core.traits import Traits
from lpgames.errors import InputError, UnsupportedError
from lpgames.game import Decision, Simultaneous, Terminal

pyspiel = pytest.importorskip("pyspiel")
policy = pytest.importorskip("open_spiel.python.policy")
cfr = pytest.importorskip("open_spiel.python.algorithms.cfr")


@pytest.fixture
def kuhn():
    return lpgames.load("openspiel:kuhn_poker")


def trained(solver, rounds=20):
    for _ in range(rounds):
        solver.evaluate_and_update_policy()
    return solver


def test_uniform_play_in_kuhn_poker(kuhn):
    assert lpgames.check(kuhn, policy.TabularPolicy(kuhn.rules)).exploitability == Fraction(11, 24)


@pytest.mark.parametrize(
    "name",
    [
        "kuhn_poker",
        "kuhn_poker(players=3)",
        "leduc_poker",
        "liars_dice(dice_sides=3)",
        "goofspiel(num_cards=3,imp_info=True)",
    ],
)
def test_values_and_exploitability_of_its_cfr_output(name):
    game = lpgames.load(f"openspiel:{name}")
    average = trained(pyspiel.CFRSolver(game.rules), 3).tabular_average_policy()
    verdict = lpgames.check(game, average)
    values = pyspiel.expected_returns(game.rules.new_initial_state(), average, -1, True)
    assert verdict.values == pytest.approx(values, abs=1e-12)
    assert verdict.nash_conv == pytest.approx(pyspiel.nash_conv(game.rules, average), abs=1e-12)
    assert not verdict.ok


def test_every_form_of_a_policy_gives_one_verdict(kuhn, tmp_path):
    native = trained(pyspiel.CFRSolver(kuhn.rules))
    table = native.tabular_average_policy()
    tabular = trained(cfr.CFRSolver(kuhn.rules)).average_policy()
    texts = [str(table), repr(tabular.to_dict()), json.dumps(table.policy_table())]
    files = [tmp_path / f"{number}.txt" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text)
    expected = pyspiel.exploitability(kuhn.rules, table)
    for answer in (native.average_policy(), table, tabular, tabular.to_dict(), *files):
        assert lpgames.check(kuhn, answer).exploitability == pytest.approx(expected, abs=1e-5)


def test_a_policy_for_simultaneous_moves():
    game = lpgames.load("openspiel:matrix_pd")
    verdict = lpgames.check(game, policy.UniformRandomPolicy(game.rules))
    payoffs = game.rules.row_utilities()
    assert verdict.values[0] == pytest.approx(payoffs.mean())
    assert verdict.best_responses[0] == pytest.approx(payoffs.mean(axis=1).max())


def test_half_a_policy_is_not_filled_in(kuhn):
    half = policy.TabularPolicy(kuhn.rules, players=[0])
    assert lpgames.check(kuhn, half).problems == ("Player 2 has no strategy.",)
    assert lpgames.check(kuhn, half, player=0).guarantee == Fraction(-5, 12)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"0": [(0, 0.0), (1, 0.0)]}, "sum to 0"),
        ({"0": [(0, 0.5), (2, 0.5)]}, "unknown action 'number 2'"),
        ({"9": [(0, 1.0)]}, "1 information state that the game lacks"),
        ({"1": [(0, -3), (0, 0.5), (1, 0.5)]}, "one (action, probability) pair for each"),
        ({"1": 5}, "Player 1 at '1': expected one"),
    ],
)
def test_a_faulty_policy_fails(kuhn, change, message):
    table = policy.TabularPolicy(kuhn.rules).to_dict()
    assert message in lpgames.check(kuhn, table | change).problems[0]


def test_a_policy_needs_its_own_game(kuhn):
    with pytest.raises(InputError, match="openspiel:NAME"):
        lpgames.check(OneCardPoker(cards=3), policy.TabularPolicy(kuhn.rules))


def test_it_finds_our_solution_unexploitable(kuhn):
    solution = lpgames.solve(kuhn)
    assert solution.exact[0] == Fraction(-1, 18)
    table = {
        key: [(["Pass", "Bet"].index(action), float(share)) for action, share in mix.items()]
        for strategy in solution.policy
        for key, mix in strategy.items()
    }
    assert pyspiel.exploitability(kuhn.rules, pyspiel.TabularPolicy(table)) < 1e-12


@pytest.mark.parametrize(
    ("name", "parameters", "value"),
    [
        ("matrix_rps", [], 0),
        ("nim", ["-p", "pile_sizes=1;2;2", "-p", "is_misere=false"], 1),
        ("liars_dice", ["-p", "dice_sides=2"], 1 / 2),
    ],
)
def test_verify_accepts_what_solve_writes(cli, tmp_path, name, parameters, value):
    game = (f"openspiel:{name}", *parameters)
    assert cli("solve", *game, "--out", tmp_path, "--json").json["values"][0] == pytest.approx(
        value
    )
    assert cli("verify", *game, tmp_path / "strategy.csv").status == 0


def test_it_loads_our_export_of_one_card_poker(tmp_path):
    lpgames.export(OneCardPoker(cards=3), path := tmp_path / "poker.efg")
    rules = pyspiel.load_efg_game(path.read_text())
    uniform = pyspiel.UniformRandomPolicy(rules)
    assert pyspiel.exploitability(rules, uniform) == pytest.approx(11 / 24)


@pytest.mark.parametrize(
    "game", [OneCardPoker(cards=3), [[3, -0.5], [-2, 1]]], ids=["tree", "table"]
)
def test_it_loads_our_tables(tmp_path, game):
    lpgames.export(game, path := tmp_path / "game.nfg")
    rules = pyspiel.load_nfg_game(path.read_text())
    assert rules.row_utilities() == pytest.approx(lpgames.load(path).floats[0])


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("kuhn_pokr", InputError, "Did you mean 'kuhn_poker'"),
        ("kuhn_poker(cards=3)", InputError, "OpenSpiel cannot load"),
        ("mfg_crowd_modelling", UnsupportedError, "mean-field"),
    ],
)
def test_refusals(name, error, message):
    with pytest.raises(error, match=message):
        lpgames.load(f"openspiel:{name}")


@pytest.mark.parametrize(
    ("name", "hidden", "simultaneous", "constant_sum"),
    [
        ("kuhn_poker", None, False, True),
        ("nim(pile_sizes=1;2)", False, False, True),
        ("matrix_pd", False, None, None),
        ("goofspiel(num_cards=2,imp_info=True)", None, False, True),
    ],
)
def test_declared_traits_hold_on_a_full_walk(name, hidden, simultaneous, constant_sum):
    game = lpgames.load(f"openspiel:{name}")
    assert game.traits == Traits(
        hidden=hidden, simultaneous=simultaneous, cyclic=False, constant_sum=constant_sum
    )
    turns, states = [], [game.start()]
    for state in states:
        turns.append(turn := game.turn(state))
        if isinstance(turn, Simultaneous):
            states += [game.play(state, moves) for moves in product(*turn.actions)]
        elif not isinstance(turn, Terminal):
            moves = turn.actions if isinstance(turn, Decision) else dict(turn.outcomes)
            states += [game.play(state, move) for move in moves]
    named = any(isinstance(turn, Decision) and turn.infoset is not None for turn in turns)
    totals = {sum(turn.payoffs) for turn in turns if isinstance(turn, Terminal)}
    assert named == (hidden is None)
    assert any(isinstance(turn, Simultaneous) for turn in turns) == (simultaneous is None)
    assert (len(totals) == 1) == bool(constant_sum)


def test_show_finds_out_what_the_game_type_leaves_open(cli):
    hidden = cli("show", "openspiel:kuhn_poker", "--json").json["methods"]
    general_sum = cli("show", "openspiel:matrix_pd", "--json").json["methods"]
    assert ("sequence" in hidden, "policy-iteration" in hidden) == (True, False)
    assert ("lemke" in general_sum, "cfr" in general_sum) == (True, False)
