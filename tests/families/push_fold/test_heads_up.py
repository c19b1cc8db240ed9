import random
from fractions import Fraction
from functools import cache

import pandas as pd
import pytest

from lpgames import check, solve
from lpgames.catalog.cards import CLASSES
from lpgames.catalog.equities import deal_counts, equity, win_counts
from lpgames.catalog.push_fold import PushFold
from lpgames.errors import CertificationError
from lpgames.families.push_fold.solve import program
from lpgames.families.push_fold.verify import best_responses
from lpgames.families.trees.verify.tree import TreeVerifier

HEADER = "player,infoset,action,probability\n"


@pytest.fixture(scope="module")
def solution():
    return solve(PushFold())


@pytest.mark.parametrize("stack", [5, 10, 20])
def test_known_values_and_ranges(stack, reference):
    found = solve(PushFold(stack=stack))
    widths = reference("push-fold", f"stack={stack}", quantity="share of hands pushed, called")
    assert found.values[0] == pytest.approx(
        float(reference("push-fold", f"stack={stack}")), abs=1e-9
    )
    assert [found.details["share_pushed"], found.details["share_called"]] == pytest.approx(
        list(map(float, widths.split())), abs=5e-5
    )
    assert found.certificate.bounds == (found.exact[0], found.exact[0])


def test_the_verifier_agrees_with_a_walk_of_the_rules():
    game, generator = PushFold(stack=7, ante=0.125), random.Random(3)
    strategies = {0: {}, 1: {}}
    for hand in CLASSES:
        push, call = (Fraction(generator.randrange(5), 4) for _ in range(2))
        strategies[0][hand] = {"fold": 1 - push, "push": push}
        strategies[1][f"{hand}:push"] = {"fold": 1 - call, "call": call}
    lock = {1: {"AA:push": strategies[1]["AA:push"], "72o:push": strategies[1]["72o:push"]}}
    plain = TreeVerifier(game, lock).check(strategies, tolerance=1e-5, exact=True)
    quick = check(game, strategies, lock=lock, tolerance=1e-5)
    assert (quick.values, quick.best_responses) == (plain.values, plain.best_responses)
    assert quick.problems == plain.problems != ()


@pytest.mark.parametrize(("stack", "ante"), [(0.3, 0), (0.5, 0), (2, 3), (2.5, 2)])
def test_nobody_chooses_when_posting_takes_both_stacks(stack, ante):
    found = solve(PushFold(stack, ante), cross_check=True)
    assert found.exact == (0, 0)
    assert (found.policy[0]["32o"], found.policy[1]["32o:push"]) == ({"push": 1}, {"call": 1})


@pytest.mark.parametrize(("stack", "ante"), [(Fraction(3, 5), 0), (1, 0), (Fraction(3, 2), 0.9)])
def test_only_the_small_blind_chooses_when_the_big_blind_is_all_in(stack, ante):
    game = PushFold(stack, ante)
    assert game.turn(game.start()._replace(hands=("AA", "32o"), node=2)).actions == ("call",)
    assert solve(game).exact[0] == best_against_a_station(stack, posted=game.ante + Fraction(1, 2))


@cache
def against_any_hand(hand):
    """Count the deals to `hand`, and add up what they win for each chip that is all in."""
    deals = deal_counts()[CLASSES.index(hand)].tolist()
    won = sum(n * (2 * equity(hand, other) - 1) for n, other in zip(deals, CLASSES, strict=True))
    return sum(deals), won


def best_against_a_station(stack, posted):
    totals = (max(stack * won, -posted * deals) for deals, won in map(against_any_hand, CLASSES))
    return sum(totals) / (1326 * 1225)


@pytest.mark.parametrize("side", [program, best_responses])
def test_a_side_that_misreads_the_showdown_is_caught(side, monkeypatch):
    monkeypatch.setattr(side, "win_counts", lambda: win_counts().T)
    with pytest.raises(CertificationError):
        solve(PushFold())


def test_an_ante_widens_the_ranges(solution):
    assert solve(PushFold(ante=0.125)).details["share_pushed"] > solution.details["share_pushed"]


def test_other_methods_agree(solution):
    for options in ({"exact": False}, {"method": "cfr", "tolerance": 1e-4}):
        lower, upper = solve(PushFold(), **options).certificate.bounds
        assert lower <= solution.exact[0] <= upper <= lower + 1e-4
    assert set(solve(PushFold(), cross_check=True).cross_check) == {"sequence", "cfr"}


def test_a_lock_gives_the_best_response_and_says_so():
    lock = {1: {"random": {"call": 1}}}
    found = solve(PushFold(), lock=lock)
    assert found.exact[0] == best_against_a_station(10, posted=Fraction(1, 2))
    assert "locked game" in found.certificate.evidence
    assert check(PushFold(), found.policy, lock=lock).nash_conv == 0
    assert not check(PushFold(), found.policy)


def test_locks_on_both_sides_are_kept(solution):
    lock = {0: {"72o": {"push": 0.25, "fold": 0.75}}, 1: {"AA:push": {"fold": 1}}}
    found = solve(PushFold(), lock=lock, cross_check=True)
    assert found.policy[0]["72o"]["push"] == 0.25
    assert found.policy[1]["AA:push"] == {"fold": 1, "call": 0}
    assert "departs from the lock" in check(PushFold(), solution.policy, lock=lock).problems[0]
    everything = solve(PushFold(), lock={0: {"random": "push"}, 1: {"random": "fold"}})
    assert everything.exact == (1, -1)


def test_expected_values_add_up_to_the_value(solution):
    rows = solution.to_frame().query("player == 1")
    total = (rows["reach"] * rows["probability"] * rows["expected_value"]).sum()
    assert total == pytest.approx(solution.values[0], abs=1e-12)


def test_verify_accepts_what_solve_writes(cli, tmp_path):
    solved = cli("solve", "push-fold", "--out", tmp_path, "--plot", tmp_path / "grid.png")
    assert "pushes 58.3% of hands" in solved.out
    grids, ranges = solved.out.split("\n\n", 1)[1].split("Ranges")
    assert max(map(len, grids.splitlines())) <= 80
    assert "22+, A2s+, K2s+, Q7s+" in ranges
    grid = pd.read_csv(tmp_path / "push-grid.csv", index_col=0)
    assert (grid.loc["5", "3"], grid.loc["3", "5"]) == (1, 0)
    assert cli("verify", "push-fold", tmp_path / "strategy.csv", "--json").json["ok"]
    assert cli("verify", "push-fold", "-p", "stack=11", tmp_path / "strategy.csv").status == 1


def test_ranges_stand_for_information_sets(cli, tmp_path):
    file = tmp_path / "mine.csv"
    file.write_text(HEADER + '1,random,push,1\n2,"aa, kk",call,1\n2,random:push,fold,1\n')
    verdict = cli("verify", "push-fold", file, "--json").json
    calls = [
        (10 * (2 * equity(hand, "AA") - 1), 10 * (2 * equity(hand, "KK") - 1)) for hand in CLASSES
    ]
    showdowns = (deal_counts()[:, [0, 14]] * calls).sum() / (1326 * 1225)
    assert verdict["values"][0] == pytest.approx(1314 / 1326 + showdowns)
    assert verdict["exploitability_per_100"] == pytest.approx(100 * verdict["exploitability"])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,AKx,push,1", "'AKx'"),
        ("1,AsKs,push,1", "names suits"),
        ("1,AA:push,push,1", "no information set 'AA:push'"),
        ("2,AA:0.5:push,call,1", "without weights"),
        ("1,QQ+,push,1\n1,JJ-KK,fold,1", "in different ways"),
        ("1,AA,call,1", "unknown action"),
        ("1,AA,push,0.5", "sum to 0.5"),
    ],
)
def test_a_bad_lock_names_its_fault(cli, tmp_path, rows, message):
    file = tmp_path / "lock.csv"
    file.write_text(HEADER + rows + "\n")
    refused = cli("solve", "push-fold", "--lock", file)
    assert refused.status == 2
    assert message in refused.err


@pytest.mark.parametrize("setting", ["stack=0", "stack=-1", "stack=deep", "stack=1e9", "ante=-1"])
def test_bad_parameters(cli, setting):
    refused = cli("solve", "push-fold", "-p", setting)
    assert refused.status == 2
    assert setting.split("=")[0] in refused.err
