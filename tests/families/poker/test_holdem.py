"""Hold'em: its tree, its values against other solvers, and its verifier against the plain rules."""

import random
import shutil
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import zarr

import lpgames
from lpgames.catalog import Holdem, OneCardPoker, River, cards
from lpgames.catalog.showdowns import BLOCKED, strength_table
from lpgames.families.poker.model.runout_strategy import RunoutStrategy
from lpgames.families.poker.solve import street_cfr
from lpgames.families.poker.verify.explorer import Explorer

TURN = "board=Td9d6hQc oop=AA,JTs,87s ip=KK,AdKd,99 pot=100 stack=400 bets=100% raises=0"
FLOP = "board=QsJh2h oop=AA,KK,T9s,A5s ip=AQs,JJ,KTs,88 pot=100 stack=350 bets=50% raises=0 chip=1"
SMALL = Holdem("Td9d6hQc", "AA,JTs,87s", "KK,AdKd,99", 100, 400, "100%", raises=0)
TINY = Holdem("Td9d6hQc", "AsAd,JhTh:0.5,Ad5d", "AsAd,Kd8d", 100, 150, "50%", raise_sizes="a")


@dataclass(frozen=True)
class PlainHoldem(Holdem):
    """A subclass takes the general path, which walks the rules."""


def plain(game):
    return PlainHoldem(**{name: getattr(game, name) for name in game.__dataclass_fields__})


def flags(parameters):
    return [f"-p{parameter}" for parameter in parameters.split()]


def actions(game, line):
    return " ".join(game.tree[game.follow(line)[0]].actions)


def random_policy(game, seed):
    generator = np.random.default_rng(seed)
    policy = [RunoutStrategy.blank(game, player) for player in (0, 1)]
    for weights in (array for strategy in policy for array in strategy.weights):
        weights[:] = generator.random(weights.shape) ** 3
    return policy


@pytest.mark.parametrize(
    ("settings", "line", "expected"),
    [
        ({"bets": "75%,50c,a"}, "", "check bet50 bet75 allin"),
        ({"bets": "e"}, "", "check bet100"),  # 100, 300 and 900 make up the stack.
        ({"bets": "e"}, "bet100/call/2c", "check bet300"),
        ({"bets": "2e", "chip": 1}, "", "check bet210"),
        ({"raise_sizes": "2.5x,50c,10%"}, "bet75", "fold call raise150 raise187.5"),
        ({"raise_sizes": "2.5x", "chip": 1}, "bet75", "fold call raise188"),
        ({"bets": "100%", "raise_sizes": "2e"}, "bet100", "fold call raise400"),
        ({"bets": "100%", "raise_sizes": "2e"}, "bet100/raise400", "fold call allin"),
        ({"raises": 0}, "bet75", "fold call"),
        ({"bets": "none", "add_allin": 13}, "", "check allin"),
        ({"bets": "500%", "force_allin": 0.75}, "", "check allin"),
        ({"bets": "500%", "force_allin": 0.7}, "", "check bet500"),
        ({"bets": "100%,110%,120%", "merge": 0.1}, "", "check bet120"),
        ({"bets": "99%,110%,120%", "merge": 0.1}, "", "check bet99 bet120"),
        ({"turn_donks": "10c"}, "check/bet75/call/2c", "check bet10"),
        ({"turn_donks": "10c"}, "bet75/call/2c", "check bet187.5"),
        ({"river_donks": "none"}, "check/bet75/call/2c/check/check/3c", "check bet187.5"),
        ({"oop_bets": "10c", "flop_bets": "20c"}, "", "check bet20"),
        ({"oop_flop_bets": "10c", "flop_bets": "20c"}, "", "check bet10"),
        ({"oop_bets": "10c"}, "check", "check bet75"),
    ],
)
def test_sizes(settings, line, expected):
    settings = {"raises": 2, "river_bets": "75%"} | settings
    assert actions(Holdem("QsJh2h", "AA", "KK", 100, 1300, **settings), line) == expected


def test_the_river_takes_the_new_sizes_and_keeps_its_names():
    game = River("Ts3h2h5c9s", "AA,QQ", "KK", 100, 100, "50c")
    assert actions(game, "") == "check bet"
    assert lpgames.solve(game).exact[0] == Fraction(200, 3)


def test_the_table_ranks_hands_as_the_rules_do():
    generator = random.Random(1)
    boards = [generator.sample(cards.DECK, 5) for _ in range(15)]
    boards += [generator.sample(range(0, 52, 2), 5) for _ in range(15)]
    hands = generator.sample(cards.COMBINATIONS, 150)
    expected = [
        [
            cards.strength([*board, *hand]) if set(board).isdisjoint(hand) else BLOCKED
            for hand in hands
        ]
        for board in boards
    ]
    assert strength_table(boards, hands).tolist() == expected


@pytest.mark.parametrize(("parameters", "tolerance"), [(TURN, 0.05), (FLOP, 0.3)])
def test_values_of_postflop_solver(parameters, tolerance, reference, cli):
    found = cli(
        "solve", "holdem", *flags(parameters), "--method=cfr", f"--tolerance={tolerance}", "--json"
    ).json
    lower, upper = found["bounds"]
    assert lower - 1e-3 <= float(reference("holdem", parameters)) <= upper + 1e-3
    assert upper - lower <= tolerance


def test_the_turn_benchmark(root, reference, cli, tmp_path):
    found = cli(
        "solve", root / "games/turn-benchmark.toml", "--json", "--out", tmp_path / "run"
    ).json
    lower, upper = found["bounds"]
    assert lower < float(reference("holdem", "turn-benchmark.toml")) < upper <= lower + 1
    assert cli("verify", tmp_path / "run", "--json").json["bounds"] == pytest.approx([lower, upper])
    assert cli("verify", tmp_path / "run", "--tolerance=0.01").status == 1
    opening = pd.read_csv(tmp_path / "run/strategy.csv").query("not infoset.str.contains(':')")
    assert np.average(opening.equity, weights=opening.reach) == pytest.approx(0.530603, abs=1e-6)


def test_a_tiny_turn_goes_to_the_lp_and_cfr_agrees():
    by_lp = lpgames.solve(TINY)
    assert by_lp.method == "sequence"
    lower, upper = lpgames.solve(TINY, method="cfr", tolerance=0.01).certificate.bounds
    assert lower <= by_lp.values[0] <= upper


@pytest.mark.parametrize("game", [TINY, replace(TINY, rake="5%", rake_cap=12)])
def test_the_verifier_agrees_with_a_walk_of_the_rules(game):
    policy = random_policy(game, 0)
    ours, walked = (
        lpgames.check(game, policy),
        lpgames.check(plain(game), [dict(own) for own in policy]),
    )
    assert ours.values == pytest.approx(tuple(map(float, walked.values)), abs=1e-9)
    assert ours.gains == pytest.approx(tuple(map(float, walked.gains)), abs=1e-9)
    assert (ours.bounds is None) == bool(game.rake)
    assert not ours.ok


def test_rake_leaves_gains_and_no_bounds():
    solution = lpgames.solve(replace(SMALL, rake="5%", rake_cap=3))
    assert solution.certificate.bounds is None
    assert sum(solution.values) == pytest.approx(97)
    assert sum(solution.details["gains"]) <= 0.5


def test_a_wrong_symmetry_is_caught(monkeypatch):
    monkeypatch.setattr(
        street_cfr,
        "board_chances",
        lambda layout, street: np.ones(len(layout.boards[street])) / 44**street,
    )
    game = Holdem("Ts9s6s2s", "AA,JTs,87s", "KK,AKo,99", 100, 100, "100%")
    with pytest.raises(lpgames.CertificationError):
        lpgames.solve(game, method="cfr", tolerance=0.02)


def test_a_line_is_valued_as_the_verifier_values_it():
    game = Holdem("QsJh2h", "AA,T9s", "AQs,88", 100, 100, "50%", raises=0)
    solution = lpgames.solve(game, tolerance=5)
    explorer = Explorer(game, solution.policy)
    root = explorer.at("")
    assert [root.reach[p] @ root.values[p] for p in (0, 1)] == pytest.approx(solution.values)
    for line in "check/check", "check/check/7d/check/check":
        due = explorer.at(line)
        after = [explorer.at(f"{line}/{card}") for card in due.next_cards]
        reach = np.array([view.reach[0] * view._deals for view in after])
        for name in "values", "equity":
            each = np.nan_to_num([getattr(view, name)[0] for view in after])
            arrives = reach.any(axis=0)
            mean = (reach * each).sum(axis=0)[arrives] / reach.sum(axis=0)[arrives]
            assert getattr(due, name)[0][arrives] == pytest.approx(mean)


@pytest.mark.parametrize("method", ["sequence", "cfr"])
def test_never_raising_is_the_game_without_raises(method):
    spot = "Kh9d6c3s2h", "AA,KQs,QJs,87s", "KK,KJs,66,54s", 100, 500, "50%,100%"
    lines = ("bet50", "bet100", "check/bet50", "check/bet100")
    never = [
        {f"random:{line}": {"raise": 0} for line in lines if ("/" in line) == first}
        for first in (True, False)
    ]
    for game in River(*spot, raises=1), Holdem(*spot, raises=1):
        lock = {"oop": never[0], "ip": never[1]}
        lower, upper = lpgames.solve(game, method=method, lock=lock).certificate.bounds
        assert lower - 1e-9 <= lpgames.solve(River(*spot)).values[0] <= upper + 1e-9


def test_a_partial_row_leaves_the_rest_to_the_player():
    game, lock = OneCardPoker(cards=3, raises=1), {1: {"A:bet": {"fold": Fraction(1, 4)}}}
    solution = lpgames.solve(game, lock=lock, cross_check=True)
    assert solution.policy[1]["A:bet"]["fold"] == Fraction(1, 4)
    pure = ({1: {"A:bet": {"fold": 0.25, rest: 0.75}}} for rest in ("call", "raise"))
    assert solution.values[1] >= max(lpgames.solve(game, lock=row).values[1] for row in pure)


def test_a_mix_that_falls_short_must_name_the_rest():
    game = River("Ts3h2h5c9s", "AA,QQ", "KK", 100, 400, "50%,100%,allin")
    mix = {"check": Fraction(3, 10), "bet50": Fraction(3, 5)}
    with pytest.raises(lpgames.InputError, match=r"add up to 0.9. If 0.1 is meant for bet100 or"):
        lpgames.solve(game, lock={0: {"AA": mix}})
    with pytest.raises(lpgames.InputError, match="does not fit"):
        lpgames.solve(game, lock={0: {"AA": mix | {"rest": 0.3}}})
    played = lpgames.solve(game, lock={0: {"AA": mix | {"Rest": Fraction(1, 10)}}}).policy[0]
    assert played["AsAh"] == mix | {"bet100": 0, "allin": Fraction(1, 10)}


def test_a_lock_on_any_card_and_on_one(tmp_path):
    path = tmp_path / "lock.csv"
    rows = ["oop,random:check/check/?,bet,0", 'OOP,"AA,87s:check/check/2s",bet,0.3']
    path.write_text("\n".join(["player,infoset,action,probability", *rows]))
    solution = lpgames.solve(SMALL, lock=path)
    assert solution.policy[0]["AsAh:check/check/2h"]["bet100"] == 0
    assert solution.policy[0]["AsAh:check/check/2s"]["bet100"] == pytest.approx(0.3, abs=1e-3)
    assert lpgames.check(SMALL, solution.policy, lock=path, tolerance=0.5).ok
    assert "breaks the lock" in lpgames.check(SMALL, random_policy(SMALL, 1), lock=path).problems[0]


@pytest.fixture(scope="module")
def saved_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    lpgames.solve(SMALL, method="cfr").save(folder)
    return folder


@pytest.fixture
def saved(saved_once, tmp_path):
    return shutil.copytree(saved_once, tmp_path / "run")


def test_a_damaged_store_does_not_pass(cli, saved):
    chunk = saved / "strategy.zarr/ip/weights1/c/0/0/0"
    chunk.write_bytes(chunk.read_bytes()[:-9])
    assert "damaged" in cli("verify", saved).err
    chunk.unlink()
    for command in ("verify", "inspect"):
        outcome = cli(command, saved)
        assert outcome.status == 2
        assert "files of ip/weights1 are lost" in outcome.err


@pytest.mark.parametrize(("name", "message"), [("leads", "equities"), ("ip/worth0", "not theirs")])
def test_the_figures_stored_for_inspect_are_checked(name, message, cli, saved):
    stored = zarr.open_array(saved / "strategy.zarr" / name)
    stored[0, 0] = stored[0, 0] + 9
    outcome = cli("verify", saved)
    assert outcome.status
    assert message in outcome.out + outcome.err


def test_a_store_without_leads_gives_the_same_answers(cli, saved):
    whole = cli("inspect", saved).out
    shutil.rmtree(saved / "strategy.zarr/leads")
    assert cli("inspect", saved).out == whole
    assert cli("verify", saved).status == 0


def test_inspect_refuses_leads_of_another_shape(cli, saved):
    zarr.open_array(saved / "strategy.zarr/leads").resize((1, 1, 1))
    outcome = cli("inspect", saved)
    assert outcome.status == 2
    assert "equities" in outcome.err


def test_a_table_that_is_not_the_stores_does_not_pass(cli, saved):
    assert cli("verify", saved).status == 0
    table = pd.read_csv(saved / "strategy.csv")
    table.loc[:1, "probability"] = 0.123, 0.877
    table.to_csv(saved / "strategy.csv", index=False)
    outcome = cli("verify", saved)
    assert outcome.status == 1
    assert f"differ at {table.infoset[0]!r}" in outcome.out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("-pboard=Td9dTd", "Td is repeated"),
        ("-pboard=Td9d", "three, four or five"),
        ("-pip=TdTh", "leaves ip empty"),
        ("-pturn_bets=half", "'half'"),
        ("-pbets=2.5x", "for raises only"),
        ("-praises=many", "raises must be a whole number"),
        ("-prake=5", "such as 5%"),
        ("-pforce_allin=15", "write 15%"),
        ("-pmerge=10", "write 10%"),
        ("-pallin_threshold=67", "write 67%"),
        ("--memory=1", "fewer sizes"),
    ],
)
def test_bad_input(change, message, cli):
    kept = [flag for flag in flags(TURN) if not flag.startswith(change.split("=")[0] + "=")]
    outcome = cli("solve", "holdem", *kept, change)
    assert outcome.status == 2
    assert message in outcome.err


@pytest.mark.parametrize(
    ("infoset", "message"),
    [
        ("AA:check/bet99", "'bet99' is not one of check, bet100"),
        ("AA:check/check/Td", "Td is on the board"),
        ("AA:check/check/check", "a card such as 7d"),
        ("AA:check", "no information set"),
        ("22", "no information set"),
    ],
)
def test_a_lock_that_does_not_fit(infoset, message):
    with pytest.raises(lpgames.InputError, match=message):
        lpgames.solve(SMALL, lock={0: {infoset: {"check": 1}}})
