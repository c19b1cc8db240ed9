import os
import shutil
import subprocess
import sys

import pytest

import lpgames
from lpgames.catalog.ranges import parse_range
from lpgames.formats import claims
from lpgames.reporting import hand_page
from lpgames.reporting.hand_grid import action_colours

TURN = {"board": "Td9d6hQc", "oop": "AA,JTs:0.5,87s", "ip": "KK,AdKd,99", "pot": 100, "stack": 400}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(game, **options):
        folder = tmp_path_factory.mktemp("run")
        solution = lpgames.solve(game, **options)
        solution.save(folder)
        return folder, solution

    return save


@pytest.fixture(scope="module")
def river(saved, root):
    return saved(lpgames.load(root / "games" / "river-polarised.toml"))[0]


@pytest.fixture(scope="module")
def turn(saved):
    return saved(lpgames.load("holdem", **TURN, bets="100%", raises=0))


def test_a_river_node_has_the_textbook_figures(cli, river):
    found = cli("inspect", river, "--json").json
    assert found["frequencies"] == pytest.approx({"check": 0.25, "bet": 0.75})
    assert (found["equity"], found["value"]) == pytest.approx((0.5, 75))
    caller = cli("inspect", river, "--from", "BET", "--hand", "kk", "--json").json
    assert (caller["reach"], caller["equity"]) == pytest.approx((0.75, 1 / 3))
    assert [row["value call"] for row in caller["hands"]] == pytest.approx([0] * 6, abs=1e-4)
    assert cli("inspect", river, "--range", "bet").out == "AA,QQ:0.5\n"
    assert cli("inspect", river, "--from", "bet/call", "--range", "ip").out == "KK:0.5\n"
    (over,) = cli("inspect", river, "--from", "bet/fold", "--json").json["players"]
    assert (over["oop value"], over["ip value"]) == pytest.approx((100, 0))


def test_a_saved_river_is_read_without_the_general_reader(river, monkeypatch):
    monkeypatch.delattr(claims, "read_claim")
    assert lpgames.inspect(river, action="bet").facts["range"] == "AA,QQ:0.5"


def test_a_river_file_that_was_edited_or_cut_short(cli, river, tmp_path):
    folder = shutil.copytree(river, tmp_path / "run")
    rows = (river / "strategy.csv").read_text().splitlines()
    (folder / "strategy.csv").write_text("\n".join(rows).replace(",", ";"))
    assert cli("inspect", folder, "--range", "bet").out == "AA,QQ:0.5\n"
    (folder / "strategy.csv").write_text("\n".join(rows[:20]))
    assert cli("inspect", folder).status == 2


def test_a_turn_is_worth_what_was_proven(turn):
    folder, solution = turn
    assert lpgames.inspect(folder).facts["value"] == pytest.approx(solution.values[0], abs=1e-3)
    cards = lpgames.inspect(folder, position="check/check").to_frame().set_index("card")
    assert len(cards) == 48
    assert (cards["oop value"] + cards["ip value"]).tolist() == pytest.approx([100] * 48)
    after = lpgames.inspect(folder, position="check/check/2c").facts
    assert cards.loc["2c", "bet100"] == pytest.approx(after["frequencies"]["bet100"])


def test_a_river_solved_from_the_printed_ranges_has_the_same_equity(turn):
    line = "check/check/2c"
    ranges = {
        seat: lpgames.inspect(turn[0], position=line, action=seat).facts["range"]
        for seat in ("oop", "ip")
    }
    assert len(parse_range(ranges["oop"])) > 1
    river = lpgames.load("river", **{**TURN, **ranges, "board": "Td9d6hQc2c"})
    opening = lpgames.solve(river).tables["strategy"]().query("node == 'start'")
    equity = (opening["equity"] * opening["reach"]).sum() / opening["reach"].sum()
    assert lpgames.inspect(turn[0], position=line).facts["equity"] == pytest.approx(
        equity, abs=5e-3
    )


def test_one_card_poker(cli, saved):
    folder, _ = saved(lpgames.load("one-card-poker", cards=3))
    found = cli("inspect", folder, "--from", "bet", "--hand", "k", "--json").json
    assert found["frequencies"]["call"] == pytest.approx(1 / 3)
    assert "'raise' is not one of fold, call" in cli("inspect", folder, "--from", "bet/raise").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--from check/bet7", "'bet7' is not one of check, bet100"),
        ("--from check/check/Qc", "Qc is on the board already"),
        ("--from bet100/fold/2c", "the hand is over"),
        ("--hand AsAs", "same card twice"),
        ("--hand TdJd", "Nobody holds 'TdJd'"),
        ("--hand 72o", "'72o' is not in the range of oop"),
        ("--from check/check --hand 72o", "'72o' is in neither range"),
        ("--range raise", "'raise'"),
        ("--from check/check --range bet100", "oop or of ip"),
        ("--from check/check --report x.html", "no page for this line"),
        ("--report x.pdf", "'.pdf'"),
    ],
)
def test_bad_questions_name_the_entry(cli, turn, arguments, message):
    outcome = cli("inspect", turn[0], *arguments.split())
    assert outcome.status == 2
    assert message in outcome.err


def test_other_folders_are_refused(cli, saved, tmp_path):
    assert "summary.json" in cli("inspect", tmp_path).err
    assert "Only a poker solution" in cli("inspect", saved(lpgames.load("tic-tac-toe"))[0]).err


def test_inspect_imports_nothing_slow(turn):
    program = (
        f"import sys, lpgames; print(lpgames.inspect({os.fspath(turn[0])!r})); "
        "assert not {'numba', 'cvxpy', 'pandas', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)


def test_actions_keep_their_colours():
    small = action_colours(["check", "bet", "fold", "call"])
    large = action_colours(["fold", "raise9", "call", "bet30", "bet4", "bet100", "check", "allin"])
    assert [large[name] for name in ("check", "bet30", "fold", "call")] == [
        small[name] for name in ("check", "bet", "fold", "call")
    ]
    assert len(set(large.values())) == len(large)


def test_a_cell_of_the_figure_is_as_high_as_the_hand_arrives(turn):
    cells = turn[1].figures["start"]().axes[0].collections[0].get_paths()
    assert {round(cell.get_extents().height, 6) for cell in cells} == {1, 0.5}


def test_a_page_says_what_it_leaves_out(river, monkeypatch):
    monkeypatch.setattr(hand_page, "MOST_PROBABILITIES", 1)
    text = lpgames.inspect(river).page()
    assert "did not fit" in text
    assert text.count('"frequencies"') == 1


@pytest.fixture(scope="module")
def tab():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        flags = ["--disable-gpu", "--disable-quic"]
        tab = driver.chromium.launch(executable_path=chromium, args=flags).new_page(offline=True)
        errors = []
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
        assert not errors


def test_the_page_in_a_browser(tab, cli, root, tmp_path):
    path = tmp_path / "spot.html"
    assert not cli("solve", root / "games" / "river-polarised.toml", "--report", path).status
    tab.goto(path.as_uri())
    assert tab.locator(".cell").count() == 169
    assert tab.locator("#actions b").all_inner_texts() == ["25.0%", "75.0%"]
    tab.hover('[data-hand="QQ"]')
    assert tab.locator("#detail tr").count() == 2 + 6
    assert "50.0%" in tab.locator("#detail tr").last.inner_text()
    for action in ("check", "bet"):
        tab.locator("#actions button", has_text=action).click()
        tab.wait_for_selector(f"#trail button:text('{action}')")
    cell = tab.locator('[data-hand="QQ"]')
    heights = [part.bounding_box()["height"] for part in (cell.locator(".bands"), cell)]
    assert heights[0] / heights[1] == pytest.approx(0.5, abs=0.02)
    assert tab.locator('[data-hand="AA"] .bands').count() == 0
    tab.click("#trail button:text('start')")
    tab.wait_for_selector("#actions b:text('75.0%')")


def test_a_page_from_a_later_street(tab, cli, turn, tmp_path):
    path = tmp_path / "river.html"
    assert not cli("inspect", turn[0], "--from", "check/check/2c", "--report", path).status
    tab.goto(path.as_uri())
    assert "oop acts on T♦9♦6♥Q♣2♣" in tab.inner_text("#where")
    tab.locator("#actions button", has_text="bet100").click()
    tab.wait_for_selector("#where:has-text('ip acts')")
    assert tab.locator("#trail button").all_inner_texts() == ["check/check/2c", "bet100"]


def test_a_class_is_worth_the_mean_of_its_combinations(cli, saved):
    # Of the four QJs, only the flush beats AA. It calls and wins 200, and the others fold.
    spot = {"board": "Kh9h6h3s2d", "oop": "AsAc", "ip": "QJs", "pot": 100, "stack": 100}
    game = lpgames.load("river", **spot, bets="allin")
    folder = saved(game, lock={0: {"AsAc:": "bet"}})[0]
    (row,) = cli("inspect", folder, "--from", "bet", "--json").json["hands"]
    assert (row["call"], row["value"]) == pytest.approx((1 / 4, 200 / 4))
