import subprocess
import sys
from fractions import Fraction

import pandas as pd
import pytest

import lpgames
from lpgames.catalog import OneCardPoker
from lpgames.errors import CertificationError
from lpgames.families.poker.solve import street_runs
from lpgames.families.poker.solve.program import BettingProgram


@pytest.mark.parametrize("cards", [2, 3, 4, 5, 13, 52, 200, 1000])
def test_known_values_come_out_exact(cards, reference):
    solution = lpgames.solve(OneCardPoker(cards=cards))
    assert solution.exact[0] == Fraction(reference("one-card-poker", f"cards={cards}"))
    assert (solution.certificate.scope, solution.certificate.nash_conv) == ("exact", 0)


def test_a_larger_ante(reference):
    value = Fraction(reference("one-card-poker", "cards=9 ante=2"))
    assert lpgames.solve(OneCardPoker(cards=9, ante=2)).exact == (value, -value)


def test_a_large_deck_is_certified_in_floats(reference):
    solution = lpgames.solve(OneCardPoker(cards=10_000))
    lower, upper = solution.certificate.bounds
    assert lower <= float(reference("one-card-poker", "cards=10000")) <= upper <= lower + 2e-7
    assert solution.exact is None


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(("ante", "bet"), [("1e-9", "1e-9"), ("1e12", "1e12"), ("1", "1e9")])
def test_the_size_of_a_chip_does_not_loosen_the_proof(ante, bet, exact):
    game = OneCardPoker(cards=30, ante=Fraction(ante), bets=Fraction(bet))
    lower, upper = lpgames.solve(game, exact=exact).certificate.bounds
    assert upper - lower <= 1e-7 * game.stakes


def test_kuhn_poker_has_the_published_strategies():
    first, second = lpgames.solve(OneCardPoker(cards=3)).policy
    bluff = first["Q"]["bet"]
    assert (first["A"]["bet"], first["K"]["bet"]) == (3 * bluff, 0)
    assert first["K:check/bet"]["call"] == bluff + Fraction(1, 3)
    assert second["Q:check"]["bet"] == second["K:bet"]["call"] == Fraction(1, 3)


@pytest.mark.parametrize("exact", [True, False])
def test_calls_go_to_the_best_cards(exact):
    second = lpgames.solve(OneCardPoker(cards=150), exact=exact).policy[1]
    calls = [second[f"{card}:bet"]["call"] for card in range(1, 151)]
    assert calls == sorted(calls)


def test_raises_and_sizes():
    game = OneCardPoker(cards=3, bets="2, 1", raises=1)
    actions = {node.line: node.actions for node in game.tree}
    assert actions[""] == ("check", "bet1", "bet2")
    assert actions["bet1"] == ("fold", "call", "raise2", "raise3")
    assert actions["bet2"] == ("fold", "call", "raise4")
    assert actions["bet2/raise4"] == ("fold", "call")


@pytest.mark.parametrize("method", ["sequence", "normal", "cfr"])
def test_each_method_takes_part_in_the_cross_check(method, cli):
    found = cli("solve", "one-card-poker", "--method", method, "--cross-check", "--json").json
    assert found["method"] == method
    assert found["cross_check"] == pytest.approx(
        dict.fromkeys(["sequence", "normal", "cfr"], -1 / 24), abs=2e-3
    )


def test_the_extreme_equilibria_of_kuhn_poker_can_be_listed(cli):
    found = cli("solve", "one-card-poker", "-p", "cards=3", "--all", "--json").json
    assert found["values"][0] == pytest.approx(-1 / 18)
    assert len(found["equilibria"]) >= 2


def test_a_wrong_candidate_never_leaves(monkeypatch):
    right = BettingProgram.exact_plans
    monkeypatch.setattr(
        BettingProgram,
        "exact_plans",
        lambda program, **limits: tuple(plan[:, ::-1] for plan in right(program, **limits)),
    )
    with pytest.raises(CertificationError, match="failed its check"):
        lpgames.solve(OneCardPoker(cards=5), exact=True)
    assert lpgames.solve(OneCardPoker(cards=5)).values[0] == pytest.approx(-1 / 15)


def test_a_deck_whose_table_overflows_floats_is_shown(cli):
    assert "cfr" in cli("show", "one-card-poker", "-p", "cards=1000").out


def test_fractions_take_over_when_every_float_solver_fails(monkeypatch):
    monkeypatch.setattr(BettingProgram, "float_plans", lambda program, backend: None)
    assert lpgames.solve(OneCardPoker(cards=5), exact=False).exact[0] == Fraction(-1, 15)
    with pytest.raises(CertificationError, match="No floating-point solver"):
        lpgames.solve(OneCardPoker(cards=120_000))


def test_cfr_that_runs_out_of_rounds_fails(monkeypatch, cli):
    monkeypatch.setattr(street_runs, "_WORK_ON_ONE_STREET", 1e7)
    outcome = cli("solve", "one-card-poker", "--method", "cfr", "--tolerance", "1e-9")
    assert (outcome.status, outcome.out) == (1, "")


def test_another_solver_can_be_named(cli):
    found = cli("solve", "one-card-poker", "-p", "cards=52", "--solver", "clarabel", "--json").json
    assert found["solver"] == "clarabel"
    assert found["values"][0] == pytest.approx(-305 / 5304, abs=2e-7)


@pytest.mark.parametrize("cards", [4, 1500])
def test_verify_accepts_what_solve_writes_and_sees_a_change(cards, cli, tmp_path):
    game = "one-card-poker", "-p", f"cards={cards}"
    cli("solve", *game, "--out", tmp_path)
    assert cli("verify", *game, tmp_path / "strategy.csv").status == 0
    frame = pd.read_csv(tmp_path / "strategy.csv")
    top = frame["infoset"].iloc[-1]
    frame.loc[frame["infoset"] == top, "probability"] = [1, 0]
    frame.to_csv(tmp_path / "folds.csv", index=False)
    outcome = cli("verify", *game, tmp_path / "folds.csv", "--json")
    assert outcome.status == 1
    assert f"playing 'call' at '{top}'" in " ".join(outcome.json["problems"])


def test_the_terminal_shows_cards_against_situations(cli):
    rows = [
        line.split() for line in cli("solve", "one-card-poker", "-p", "cards=3").out.split("\n")
    ]
    assert ["card", "start", "check/bet"] in rows
    assert ["K", "check", "fold", "2/3,", "call", "1/3"] in rows
    long = cli("solve", "one-card-poker", "-p", "cards=1000").out
    assert "1 to 166" in long
    assert long.count("\n") < 80


def test_the_figure_has_a_panel_for_each_situation():
    titles = [panel.get_title() for panel in lpgames.solve(OneCardPoker(cards=40)).plot().axes]
    assert titles == [
        "Player 1 opens",
        "Player 2 after check",
        "Player 2 after bet",
        "Player 1 after check/bet",
    ]


def test_the_default_game_needs_neither_cvxpy_nor_numba():
    program = (
        "import sys, lpgames, lpgames.catalog as c; lpgames.solve(c.OneCardPoker()).to_frame();"
        "print({'cvxpy', 'numba', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-p cards=1000001", "from 2 to 1,000,000"),
        ("-p ante=0", "ante must be positive"),
        ("-p bets=1,x", "bets"),
        ("-p bets=-1", "bets must be positive"),
        ("-p bets=", "bets must list"),
        ("-p raises=-1", "raises must be"),
        ("-p bets=1,2,3,4,5,6 -p raises=9", "over 20,000 nodes"),
        ("-p cards=1000000 -p raises=9", "pass the limit"),
        ("-p ante=1e200", "1e100"),
        ("-p cards=13 --method normal", "Leave out --method"),
        ("--method newton", "Choose from: sequence, cfr, normal"),
        ("--method cfr --exact", "does not apply to the method 'cfr'"),
        ("--method cfr --tolerance 0", "not exact"),
        ("-p cards=1000 --method normal", "Leave out --method"),
        ("-p cards=1000 --method lemke", "do apply: sequence, cfr."),
        ("--from K", "does not apply"),
    ],
)
def test_bad_input(arguments, message, cli):
    outcome = cli("solve", "one-card-poker", *arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
