import random
from dataclasses import replace
from fractions import Fraction

import pytest

import lpgames
from lpgames.catalog import River
from lpgames.catalog.cards import COMBINATIONS, cards_name
from lpgames.families.poker.solve import candidates
from lpgames.families.poker.solve.form import betting_form
from lpgames.families.poker.solve.program import BettingProgram, entry_count
from lpgames.numerics import lp

POLARISED = River("Ts3h2h5c9s", "AA,QQ", "KK", pot=100, stack=100, bets="allin")
HEADER = "player,infoset,action,probability\n"


@pytest.fixture
def polarised(root):
    return root / "games" / "river-polarised.toml"


@pytest.mark.parametrize(
    "parameters",
    [
        "board=Ts3h2h5c9s oop=AA,QQ ip=KK pot=100 stack=100 bets=allin",
        "board=Kh9d6c3s2h oop=AA,KK,99,AKs,AKo,KQs,QJs,JTs,87s:0.5 "
        "ip=QQ,JJ,TT,KJs,KTs,A9s,66,54s,AQo:0.25 pot=100 stack=500 bets=75%",
    ],
)
def test_known_values(parameters, reference, cli):
    flags = [f"-p{parameter}" for parameter in parameters.split()]
    found = cli("solve", "river", *flags, "--cross-check", "--json").json
    value = float(reference("river", parameters))
    assert found["values"] == pytest.approx([value, 100 - value], abs=1e-9)
    assert found["cross_check"]["cfr"] == pytest.approx(value, abs=0.1)


def test_the_shipped_spots_solve_and_verify(root, cli, tmp_path):
    spots = sorted(root.glob("games/river-*.toml"))
    assert len(spots) >= 3
    for spot in spots:
        found = cli("solve", spot, "--out", tmp_path, "--json").json
        assert sum(found["share_of_pot"]["values"]) == pytest.approx(1)
        judged = cli("verify", spot, tmp_path / "strategy.csv", "--json").json
        assert judged["ok"]
        assert judged["values"] == pytest.approx(found["values"])


@pytest.mark.parametrize(
    ("stack", "bets", "line", "actions"),
    [
        (500, "50%,100%,allin", "", "check bet50 bet100 allin"),
        (80, "50%,100%,200%,All-In", "", "check bet50 allin"),
        (500, "50%,0.5,1/2", "", "check bet"),
        (500, "50%,100%", "bet50", "fold call raise150 raise250"),
        (500, "10%,100%", "bet100", "fold call raise200 raise400"),
        (120, "10%,100%", "bet100", "fold call allin"),
        (500, "50%,allin", "allin", "fold call"),
        (500, "50%,100%", "bet50/raise150", "fold call"),
        (0, "50%", "", "check"),
    ],
)
def test_sizes_are_capped_merged_and_lifted_to_the_minimum_raise(stack, bets, line, actions):
    game = replace(POLARISED, stack=stack, bets=bets, raises=1)
    assert {node.line: node.actions for node in game.tree}[line] == tuple(actions.split())


@pytest.mark.parametrize("options", [{}, {"exact": False}, {"method": "cfr"}])
def test_with_no_chips_behind_the_value_is_the_equity(options):
    # AhAd beats the two AKs that it does not block, and loses to the three 66.
    game = River("Kh9d6c3s2h", "AhAd", "AKs,66", pot=100, stack=0)
    assert lpgames.solve(game, **options).values == pytest.approx((40, 60))


def test_a_board_that_plays_splits_the_pot():
    game = River("AsKsQsJsTs", "22+,A2s+", "KQ,72", pot=7, stack=50, raises=1)
    assert lpgames.solve(game, exact=True).exact == (Fraction(7, 2), Fraction(7, 2))


def test_full_ranges_reach_a_billionth_of_the_pot():
    game = River("Qh9h6h3s2d", "random", "random", pot=100, stack=500, bets="75%")
    lower, upper = lpgames.solve(game, exact=False, tolerance=1e-7).certificate.bounds
    assert upper - lower <= 1e-7
    loose = lpgames.solve(game, method="cfr").certificate.bounds
    assert loose[0] <= lower <= upper <= loose[1] <= loose[0] + 0.1


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("weight", ["1e-6", "1e-13", "1e-200"])
def test_tiny_weights_count(weight, exact):
    scaled = replace(POLARISED, oop=f"AA:{weight},QQ:{weight}")
    assert lpgames.solve(scaled, exact=exact).values[0] == pytest.approx(75)
    rare = lpgames.solve(replace(POLARISED, ip=f"KK,TT:{weight},76s:{weight}"), exact=exact)
    assert (rare.policy[1]["ThTd:bet"]["call"], rare.policy[1]["7s6s:bet"]["call"]) == (1, 0)
    # Only the rare hands can be dealt against each other's main hand.
    blocked = replace(POLARISED, oop=f"AsAh,QcQd:{weight}", ip=f"AsKd,KsKh:{weight}")
    value = lpgames.solve(blocked, exact=True).values[0]
    assert lpgames.solve(blocked, exact=exact).values[0] == pytest.approx(value, abs=1e-5)


def test_the_tables_of_the_polarised_spot():
    solution = lpgames.solve(POLARISED)
    actions = solution.to_frame("frequencies").set_index(["node", "action"])["frequency"]
    assert [actions["start", "bet"], actions["bet", "call"]] == pytest.approx([0.75, 0.5])
    classes = solution.to_frame("classes").set_index(["node", "class", "action"]).sort_index()
    figures = ["combinations", "reach", "equity", "expected_value", "frequency"]
    assert classes.loc[("start", "AA", "bet"), figures].tolist() == pytest.approx(
        [6, 0.5, 1, 150, 1]
    )
    assert classes.loc[("start", "QQ", "bet"), figures].tolist() == pytest.approx(
        [6, 0.5, 0, 0, 0.5]
    )
    hands = solution.to_frame().set_index(["hand", "node", "action"]).sort_index()
    facing = hands.loc[("KsKh", "bet", "call"), ["equity", "expected_value", "reach"]]
    assert facing.tolist() == pytest.approx([1 / 3, 0, 0.75 / 6])
    assert solution.plot("bet").axes[0].get_title() == "ip after bet (reach 75.0%)"
    assert solution.plot().axes[0].get_title() == "oop opens (reach 100.0%)"


@pytest.mark.parametrize("method", ["sequence", "cfr"])
def test_a_lock_is_exploited_and_the_certificate_says_so(method, polarised, cli, tmp_path):
    lock = tmp_path / "lock.csv"
    lock.write_text(HEADER + "2,KK:bet,FOLD,1\n2,kh ks:Bet,Call,1\n")
    flags = "--lock", lock, "--json"
    found = cli("solve", polarised, "--method", method, "--out", tmp_path, *flags).json
    # One KK in six calls, so every hand bets: AA wins 100 + 100/6, and QQ 500/6 - 100/6.
    assert found["values"][0] == pytest.approx(275 / 3, abs=0.1)
    assert "locked game" in found["evidence"]
    assert (
        cli("verify", polarised, tmp_path / "strategy.csv", "--tolerance", 0.1, *flags).status == 0
    )
    assert cli("verify", polarised, tmp_path / "strategy.csv", "--tolerance", 0.1).status == 1


@pytest.mark.parametrize("method", ["sequence", "normal"])
def test_the_normal_form_reads_a_lock_by_class(method):
    game = replace(POLARISED, oop="AsAh,QsQh", ip="KsKh,KdKc")
    lock = {1: {"kk:Bet": "fold", "kh ks:bet": "call"}}
    found = lpgames.solve(game, method=method, lock=lock, cross_check=True)
    assert (found.policy[1]["KsKh:bet"]["call"], found.policy[1]["KdKc:bet"]["call"]) == (1, 0)
    assert found.cross_check == pytest.approx(
        dict.fromkeys(["sequence", "normal", "cfr"], 75), abs=0.1
    )
    assert found.details["share_of_pot"]["values"] == [0.75, 0.25]
    assert list(found.tables) == ["strategy", "classes", "frequencies"]


def test_a_policy_by_class_is_evaluated():
    honest = {"AA": "bet", "QQ": "check", "AA:check/bet": "call", "QQ:check/bet": "fold"}
    station = {"KK:bet": "call", "KK:check": "check"}
    assert lpgames.evaluate(POLARISED, [honest, station]).values == (100, 0)


def test_a_function_named_uniform_is_played_as_written():
    def uniform(state):
        return "check"

    assert lpgames.evaluate(POLARISED, uniform).values == pytest.approx((50, 50))


def test_a_strategy_that_breaks_the_lock_fails():
    verdict = lpgames.check(
        POLARISED, lpgames.solve(POLARISED).policy, lock={1: {"KK:bet": "fold"}}
    )
    assert "breaks the lock" in verdict.problems[0]


@pytest.mark.parametrize("row", ["2,JJ:bet,fold,1", "2,KK:raise,fold,1", "2,KK:bet,fold,1.5"])
def test_a_lock_that_does_not_fit_is_refused(row, polarised, cli, tmp_path):
    (tmp_path / "lock.csv").write_text(HEADER + row)
    outcome = cli("solve", polarised, "--lock", tmp_path / "lock.csv")
    assert outcome.status == 2
    assert "The lock does not fit" in outcome.err


def test_verify_scores_in_chips_and_as_a_share_of_the_pot(polarised, cli, tmp_path):
    honest = "1,AA,bet,1\n1,QQ,check,1\n1,AA:check/bet,call,1\n1,QQ:check/bet,fold,1\n"
    (tmp_path / "mine.csv").write_text(HEADER + honest + "2,KK:bet,call,1\n2,KK:check,check,1\n")
    outcome = cli("verify", polarised, tmp_path / "mine.csv", "-p", "pot=200", "--json")
    # ip pays off 100 to the AA that oop holds half the time, and could simply fold.
    assert (outcome.status, outcome.json["values"], outcome.json["gains"]) == (
        1,
        [150, 50],
        [0, 50],
    )
    assert outcome.json["share_of_pot"]["exploitability"] == 0.125
    assert "25 chips, or 12.5% of the pot" in outcome.json["notes"][0]


def test_a_long_program_is_announced(monkeypatch, polarised, cli):
    assert cli("solve", polarised).err == ""
    monkeypatch.setattr(candidates, "_ENTRIES_IN_A_SECOND", 1e-3)
    assert cli("solve", polarised, "--exact").status == 2
    outcome = cli("solve", polarised, "--exact", "--yes", "--json")
    assert "--method cfr" in outcome.err
    assert outcome.json["exact"] == ["75", "25"]


def test_a_slower_solver_is_announced_before_it_takes_over(monkeypatch, caplog):
    attempt = BettingProgram.float_plans

    def fail_first(program, backend):
        if backend is not lp.INTERIOR_POINT:
            assert "--method cfr" in caplog.text
            return attempt(program, backend)
        assert not caplog.text
        return None

    entries = entry_count(betting_form(POLARISED, {}))
    monkeypatch.setattr(candidates, "_ENTRIES_IN_A_SECOND", entries / 3)
    monkeypatch.setattr(BettingProgram, "float_plans", fail_first)
    with caplog.at_level("INFO", "lpgames"):
        assert lpgames.solve(POLARISED, exact=False).values[0] == pytest.approx(75)


def test_weights_far_apart_give_way_to_floats_before_exact_pivots_run_long():
    generator = random.Random(1)
    hands = [cards_name(hand) for hand in COMBINATIONS]
    oop, ip = (
        ",".join(f"{hand}:{10 ** -generator.uniform(0, 14):.4g}" for hand in chosen)
        for chosen in (generator.sample(hands, 24), generator.sample(hands, 24))
    )
    game = River("Kh9d6c3s2h", oop, ip, pot=100, stack=500, bets="50%,100%", raises=1)
    solution = lpgames.solve(game)
    assert solution.exact is None
    assert lpgames.check(game, solution.policy, tolerance=1e-5).ok


def test_a_vast_program_is_refused_before_it_is_built(polarised, cli):
    large = (
        "board=Qh9h6h3s2d",
        "oop=random",
        "ip=random",
        "stack=50000",
        "bets=25%,50%,75%,100%,150%",
        "raises=3",
    )
    outcome = cli("solve", polarised, *(f"-p{parameter}" for parameter in large))
    assert outcome.status == 2
    assert "--method cfr" in outcome.err


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("board=Ts3h2h5cTs", "Ts is repeated"),
        ("board=Ts3h2h5c1s", "'1s' is not a card"),
        ("board=Ts3h2h5c", "five cards"),
        ("oop=AA,QZ,JJ", "QZ"),
        ("ip=Ts9s", "The board leaves ip empty"),
        ("oop=AsAh ip=AsKs,AhKh", "block each other"),
        ("pot=0", "pot must be positive"),
        ("pot=-5", "pot must be positive"),
        ("stack=-1", "stack must be 0 or more"),
        ("bets=half", "share of the pot"),
        ("bets=0%", "share of the pot"),
        ("bets=75", "write 75%"),
    ],
)
def test_bad_input(parameters, message, polarised, cli):
    outcome = cli("solve", polarised, *(f"-p{parameter}" for parameter in parameters.split()))
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
