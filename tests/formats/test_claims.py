"""Answers as users and other solvers write them, judged through `verify` and `check`."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import lpgames
from lpgames.catalog import OneCardPoker
from lpgames.core.claims import Claim
from lpgames.errors import InputError

HEADER = "player,infoset,action,probability\n"
GORDON = {
    (1, "", "bet", "check"): ".454 .443 .254 0 0 0 0 .422 .549 .598 .615 .628 .641",
    (1, ":check/bet", "call", "fold"): "0 0 .169 .269 .429 .610 .760 1 1 1 1 1 1",
    (2, ":check", "bet", "check"): "1 1 0 0 0 0 0 1 1 1 1 1 1",
    (2, ":bet", "call", "fold"): "0 0 0 .251 .408 .583 .759 1 1 1 1 1 1",
}
# What gambit-lp 17 prints for the exported tree: behaviour strategies, then mixed ones (-S).
GAMBIT_ON_KUHN_POKER = [
    "NE,1,0,1,0,1,0,2/3,1/3,1,0,0,1,1,0,2/3,1/3,0,1,0,1,2/3,1/3,1,0",
    "NE,0,0,2/5,0,7/15,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2/15,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1"
    "/3,0,1/3,0,0,0,0,0,0,0,0,0,0,0,0,0,1/3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0",
]
TABLE = [[3, -1], [-2, 1]]
ROWS, COLUMNS = [Fraction(3, 7), Fraction(4, 7)], [Fraction(2, 7), Fraction(5, 7)]
SOLVED = HEADER + "1,start,1,3/7\n1,start,2,4/7\n2,start,1,2/7\n2,start,2,5/7\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="answer.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def table(saved):
    return saved("3,-1\n-2,1\n", "table.csv")


def gordon(*players):
    cards = "23456789TJQKA"
    return HEADER + "".join(
        f"{player},{card}{history},{action},{chance}\n"
        for (player, history, active, passive), row in GORDON.items()
        for card, share in zip(cards, row.split(), strict=True)
        for action, chance in ((active, share), (passive, 1 - Fraction(share)))
        if player in players
    )


def test_gordons_published_strategy(cli, saved):
    command = ("verify", "one-card-poker", "-p", "cards=13", "--json")
    files = saved(gordon(1), "first.csv"), saved(gordon(2), "second.csv")
    passed = cli(*command, *files, "--tolerance", "0.001")
    assert passed.status == 0
    assert passed.json["bounds"] == pytest.approx([-0.064103, -0.064064], abs=5e-7)
    assert cli(*command, *files, "--tolerance", "0.00001").status == 1

    half = cli(*command, files[0])
    assert (half.status, half.json["problems"]) == (1, ["Player 2 has no strategy."])
    alone = cli(*command, files[0], "--player", "1")
    assert (alone.status, alone.json["guarantee"]) == (0, pytest.approx(-0.064103, abs=5e-7))


def test_an_all_zero_information_set_is_no_strategy(cli, cases):
    outcome = cli("verify", cases / "trust.efg", cases / "trust-claimed.csv", "--json")
    assert outcome.status == 1
    assert outcome.json["problems"] == ["Player 2 at '1': the probabilities sum to 0, not 1."]


def test_a_greedy_policy_that_idles_is_worth_nothing(cli, cases):
    outcome = cli("verify", cases / "idle-loop.csv", cases / "idle-loop-claimed.csv", "--json")
    assert outcome.status == 1
    assert outcome.json["values"] == [0]
    assert outcome.json["nash_conv"] == pytest.approx(1 / 2)


def test_values_from_an_iteration_stopped_early(cli, cases):
    files = cases / "slow-discount.csv", cases / "slow-discount-claimed.csv"
    outcome = cli("verify", *files, "-p", "discount=0.99", "--json")
    assert outcome.status == 1
    assert "392.29" in " ".join(outcome.json["problems"])  # The true value is 87875/224.


@pytest.mark.parametrize(
    "contents",
    [
        [SOLVED],
        ["Probability,ACTION,Player,note\n3/7,1,P1,x\n4/7,2,1,\n2/7,1,Player 2,\n5/7,2,2.0,\n"],
        ["action,probability\n1,3/7\n2,4/7\n", "action,probability\n1,2/7\n2,5/7\n"],
        [HEADER + "2,start,1,2/7\n2,start,2,5/7\n", HEADER + "1,start,1,3/7\n1,start,2,4/7\n"],
        [SOLVED.replace("2,start,1", "\ufeff" + HEADER + "2,start,1")],
        ["NE,3/7,4/7,2/7,5/7\n"],
        ["player,strategy,probability\n1,1,3/7\n1,2,4/7\n2,1,2/7\n2,2,5/7\n"],
        [repr([{"1": 3 / 7, "2": 4 / 7}, {"1": 2 / 7, "2": 5 / 7}])],
        ["Compute Nash equilibria\nNE,0.428571,0.571429,0.285714,0.714286"],
        ["NE;0,428571;0,571429;0,285714;0,714286;;\n"],
        ["(array([0.42857143, 0.57142857]), array([0.28571429, 0.71428571]))\n"],
        ["Out[3]: [[np.float64(0.428571), np.float64(0.571429)], [0.285714, 0.714286]]"],
        ["[0.42857143 0.57142857]", "[0.28571429\n 0.71428571]"],
    ],
)
def test_forms_of_one_equilibrium_in_files(cli, saved, table, contents):
    files = [saved(content, f"{number}.txt") for number, content in enumerate(contents)]
    outcome = cli("verify", table, *files, "--json")
    assert (outcome.status, outcome.json["problems"]) == (0, [])
    assert outcome.json["values"] == pytest.approx([1 / 7, -1 / 7])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SOLVED.replace("3/7", "much"), "line 2: expected a number"),
        (SOLVED.replace("3/7", "1e999999999"), "past the limit"),
        (SOLVED.replace("3/7", "-3/7"), "negative"),
        (SOLVED.replace("3/7", "1/7"), "sum to 0.714286"),
        (SOLVED.replace("1,start,1", "1,start,up"), "unknown action 'up'"),
        (SOLVED.replace("1,start,1", "1,start,"), "line 2: expected the action"),
        (SOLVED.replace("1,start,1", "0,start,1"), "counting from 1"),
        (SOLVED + "2,start,2,0\n", "line 6: '2' is listed twice"),
        (SOLVED + "3,start,1,1\n", "no player 3"),
        (SOLVED + "1,later,1,1\n", "no information set 'later'"),
        (HEADER, "Player 1 has no strategy"),
        ("state,value\n", "expected rows below the header"),
        ("action,probability\n1,1/2\n2,1/2\n", "expected a 'player' column"),
        ("player,action\n1,1\n1,2\n2,1\n", "expected a 'probability' column"),
        ("player,action,prob\n1,1,0\n2,1,0\n", "expected a column named 'probability'"),
        ("[] [3/7 4/7] [2/7 5/7] []", "the array has 0 numbers"),
        ("NE,1,0,1\n", "line 1: Found 3 numbers, but expected 4"),
        ("NE,1.2,-0.2,1,0\n", "Player 1 at 'start'"),
        ("NE,1,0,nan,0\n", "found 'nan'"),
        ("[0.5 0.5]", "Player 2 has no strategy"),
        ("[0.5 0.5 0], [1 0]", "Player 1 has 2 pure strategies, but the array has 3"),
        ("[0.5 ... 0], [1 0]", "NumPy shortens long arrays"),
    ],
)
def test_a_malformed_strategy_is_a_failed_check(cli, saved, table, content, message):
    outcome = cli("verify", table, saved(content), "--json")
    assert (outcome.status, outcome.json["ok"]) == (1, False)
    assert message in " ".join(outcome.json["problems"])
    assert "values" not in outcome.json


def test_a_game_without_decisions_needs_no_rows(saved):
    game = lpgames.load(saved('EFG 2 R "" { "A" "B" } t "" 1 "" { 3 4 }', "game.efg"))
    assert lpgames.check(game, saved(HEADER)).values == (3, 4)


def test_the_only_player_who_moves_need_not_be_named(saved):
    tree = 'EFG 2 R "" { "A" "B" } p "" 2 1 "" { "l" "r" } 0 t "" 0 t "" 1 "" { 3 4 }'
    game = lpgames.load(saved(tree, "game.efg"))
    assert lpgames.check(game, saved("action,probability\nr,1")).values == (3, 4)


def test_a_file_that_is_no_answer_is_bad_input(cli, saved, table):
    assert cli("verify", table, table.with_name("absent.csv")).status == 2
    outcome = cli("verify", table, saved("Dear Ann,\nhow are you?"))
    assert (outcome.status, "expected a header such as" in outcome.err) == (2, True)


def test_one_player_cannot_be_given_twice(cli, saved, table):
    outcome = cli("verify", table, saved(SOLVED, "a.csv"), saved(SOLVED, "b.csv"), "--json")
    assert "hold a strategy for player 1" in outcome.json["problems"][0]


@pytest.mark.parametrize("second", ["NE,1,0,1,0", "NE;1;0;1;0", "NE 1 0 1 0", '"\nNE,1,0,1,0'])
def test_each_of_several_equilibria_is_judged(cli, saved, table, second):
    outcome = cli("verify", table, saved(f"NE,3/7,4/7,2/7,5/7\n{second}"), "--json")
    assert outcome.status == 1
    assert [profile["ok"] for profile in outcome.json["profiles"]] == [True, False]


@pytest.mark.parametrize("name", ["eight-equilibria.csv", "trust.efg"])
def test_verify_accepts_a_saved_folder_and_its_list_of_equilibria(cli, cases, tmp_path, name):
    found = cli("solve", cases / name, "--all", "--out", tmp_path, "--json").json["equilibria"]
    assert cli("verify", cases / name, tmp_path).status == 0
    listed = cli("verify", cases / name, tmp_path / "equilibria.csv", "--json").json
    assert listed["ok"]
    assert [profile["values"] for profile in listed["profiles"]] == [
        pytest.approx(equilibrium["values"]) for equilibrium in found
    ]
    assert cli("verify", cases / name, tmp_path / "summary.json").status == 2


@pytest.mark.parametrize(
    "game",
    [
        "one-card-poker",
        "push-fold -p stack=2",
        "river -p board=Ks9d5c2h2s -p oop=AA,76s -p ip=JJ -p pot=10 -p stack=10",
    ],
)
def test_verify_takes_every_file_of_a_saved_folder_at_once(cli, tmp_path, game):
    cli("solve", *game.split(), "--out", tmp_path)
    assert cli("verify", *game.split(), *tmp_path.iterdir()).status == 0


def test_a_wrong_equilibrium_in_a_saved_list_fails_the_folder(cli, table, tmp_path):
    cli("solve", table, "--all", "--out", folder := tmp_path / "out")
    assert cli("verify", table, *folder.iterdir()).status == 0
    with (folder / "equilibria.csv").open("w") as file:
        file.write("player,strategy,probability\n1,1,1\n2,1,1\n")
    assert cli("verify", table, *folder.iterdir()).status == 1


@pytest.mark.parametrize(
    ("method", "payoffs"),
    [
        ("commitment", "(2,1),(4,0)\n(1,0),(3,1)"),
        ("coarse-correlated", "(0,0),(1,2),(2,1)\n(2,1),(0,0),(1,2)\n(1,2),(2,1),(0,0)"),
        ("dominance", "3,-1\n-2,1\n-5,-5"),
        ("max-entropy", "1,-1\n1,-1\n-1,1"),
    ],
)
def test_a_solution_is_judged_by_the_method_that_found_it(cli, saved, tmp_path, method, payoffs):
    game, folder = saved(payoffs, "game.csv"), tmp_path / "out"
    (solution := lpgames.solve(lpgames.load(game), method=method)).save(folder)
    assert lpgames.check(solution.game, solution)
    for files in ([folder], [folder / "strategy.csv"], folder.iterdir()):
        outcome = cli("verify", game, *files)
        assert (outcome.status, f"concept: {method}" in outcome.out) == (0, True)


def test_a_saved_method_binds_neither_other_files_nor_a_named_concept(cli, saved, tmp_path):
    game = saved("(2,1),(4,0)\n(1,0),(3,1)", "game.csv")
    cli("solve", game, "--method", "commitment", "--out", tmp_path)
    assert cli("verify", game, tmp_path, "--concept", "nash").status == 1
    assert cli("verify", game, saved((tmp_path / "strategy.csv").read_text())).status == 1


@pytest.mark.parametrize("content", ["[1 0] [1 0]", "player_1,player_2,probability\n1,1,1"])
def test_a_game_that_can_go_on_for_ever_has_no_table_to_mix_over(cli, saved, content):
    outcome = cli("verify", "pig", "-p", "goal=4", saved(content))
    assert (outcome.status, "no finite tree" in outcome.err) == (2, True)


def test_a_mix_over_a_trees_strategies_needs_their_labels(cases, saved):
    mixes = saved("player,strategy,probability\n1,a0,1\n2,a7,1\n")
    assert lpgames.check(lpgames.load(cases / "trust.efg"), mixes).problems == (
        "Player 2 has no strategy 'a7' in the reduced table.",
    )


@pytest.mark.parametrize("line", GAMBIT_ON_KUHN_POKER)
def test_gambits_answers_for_our_export(saved, line):
    verdict = lpgames.check(OneCardPoker(cards=3), saved(line))
    assert (verdict.nash_conv, verdict.values[0]) == (0, Fraction(-1, 18))


def test_gambit_orders_information_sets_as_it_meets_them(saved):
    game = saved(
        'EFG 2 R "" { "A" }\n'
        'p "" 1 2 "" { "in" "out" } 0  p "" 1 1 "" { "a" "b" "c" } 0\n'
        't "" 0  t "" 0  t "" 1 "" { 5 }  t "" 0',
        "game.efg",
    )
    assert lpgames.check(lpgames.load(game), saved("NE,1,0,0,0,1")).values == (5,)


@pytest.mark.parametrize(
    "answer",
    [
        (ROWS, COLUMNS),
        np.array([ROWS, COLUMNS], dtype=float),
        iter([(np.array(ROWS), np.array(COLUMNS))]),
        [dict(zip("12", ROWS, strict=True)), dict(zip("12", COLUMNS, strict=True))],
        {1: {"start": dict(enumerate(COLUMNS, 1))}, 0: {"start": dict(enumerate(ROWS, 1))}},
        Claim({0: {"": dict(enumerate(ROWS, 1))}, 1: {"": dict(enumerate(COLUMNS, 1))}}),
        pd.DataFrame({"player": [1, 1, 2, 2], "action": [1, 2] * 2, "probability": ROWS + COLUMNS}),
    ],
    ids=lambda answer: type(answer).__name__,
)
def test_forms_of_one_equilibrium_in_python(answer):
    verdict = lpgames.check(TABLE, answer)
    assert (verdict.problems, verdict.values[0]) == ((), pytest.approx(1 / 7))


def test_one_array_is_never_taken_for_both_players():
    assert lpgames.check(TABLE, ROWS).problems == ("Player 2 has no strategy.",)
    assert lpgames.check(TABLE, COLUMNS, player=1).guarantee == Fraction(-1, 7)


@pytest.mark.parametrize("answer", [None, 3, [1, [2]], [(ROWS, COLUMNS)] * 2])
def test_objects_that_are_not_one_answer(answer):
    with pytest.raises(InputError, match=r"Expected a policy|one at a time|Give an answer"):
        lpgames.check(TABLE, answer)


def test_nashpys_answers_for_a_table_and_for_our_table_of_a_tree():
    nashpy = pytest.importorskip("nashpy")
    assert lpgames.check(TABLE, next(nashpy.Game(np.array(TABLE)).support_enumeration()))
    poker = OneCardPoker(cards=3)
    for reduced in (False, True):
        payoffs = lpgames.payoff_table(poker, reduced=reduced).to_numpy(dtype=float)
        verdict = lpgames.check(poker, nashpy.Game(payoffs).linear_program())
        assert (verdict.problems, verdict.values[0]) == ((), pytest.approx(-1 / 18))


def test_a_correlated_answer_keeps_its_correlation(tmp_path):
    chicken = [[(6, 6), (2, 7)], [(7, 2), (0, 0)]]
    solution = lpgames.solve(chicken, method="correlated")
    solution.save(tmp_path)
    for answer in (solution, solution.policy, solution.to_frame(), tmp_path / "strategy.csv"):
        verdict = lpgames.check(chicken, answer, concept="correlated")
        assert (verdict.problems, verdict.values) == ((), (Fraction(21, 4), Fraction(21, 4)))
