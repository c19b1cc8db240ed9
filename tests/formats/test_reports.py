"""Tables and reports come in the format that was named, say what is true, and keep labels text."""

import shutil
import subprocess
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import lpgames
from lpgames import Simultaneous, Terminal
from lpgames.catalog import Leduc, OneCardPoker, Pig
from lpgames.catalog.table import TableGame

SCRIPT = "<script>document.title='run'</script>"
LABELS = (("=1+1", "a|b_$%&\\", SCRIPT), ("#N/A", "[x](y)", "'quoted "))
# The third strategy of each is beaten by the second. The first two make a game of coordination.
OWN = np.array([[2, 6, 7], [1, 8, 10.5], [0, 3, 9]])
FIRMS = TableGame(np.stack([OWN, OWN.T]), LABELS, "Prices & profit", ("Acme", "@Rival"))


@dataclass(frozen=True)
class Penalty:
    """A kicker and a keeper each pick a side."""

    minimizes: bool = False

    def start(self):
        return ()

    def turn(self, state):
        if not state:
            return Simultaneous([("left", "right"), ("left", "right")])
        goal = {("left", "right"): 9, ("right", "left"): 6}.get(state, 3)
        return Terminal((goal, -goal))

    def play(self, state, action):
        return action


def report(game, path, **options):
    lpgames.write_report(lpgames.solve(game, **options), path)
    return path


def page_of(game, folder, **options):
    return BeautifulSoup(report(game, folder / "r.html", **options).read_text(), "html.parser")


def texts(page, selector):
    return [element.get_text() for element in page.select(selector)]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("players", [0, 2, 3])
def test_a_written_table_reads_back(tmp_path, ending, exact, players):
    counts = np.random.default_rng(players).integers(-9, 9, (players or 2, *[3] * (players or 2)))
    payoffs = counts * Fraction(1, 3 if exact else 4)
    if not players:
        payoffs[1] = -payoffs[0]
    game = TableGame(payoffs, (*LABELS, ("1", "2", "3"))[: len(payoffs)])
    lpgames.write_table(game, path := tmp_path / f"t.{ending}", exact=exact)
    again = lpgames.load(path)
    assert again.labels == game.labels
    assert (again.fractions == game.fractions).all()


def test_a_workbook_keeps_the_players_names(tmp_path):
    lpgames.write_table(FIRMS, tmp_path / "t.xlsx")
    again = lpgames.load(tmp_path / "t.xlsx")
    assert (again.player_names, again.labels) == (FIRMS.player_names, LABELS)


def test_integers_print_as_integers(cli, tmp_path):
    (game := tmp_path / "g.csv").write_text("3,-1\n0.5,1234567\n")
    assert cli("table", game).out == ",1,2\n1,3,-1\n2,0.5,1234567\n"
    for ending, row in {"md": "| 2 | 0.5 | 1234567 |", "tex": r"1 & 3 & -1 \\"}.items():
        assert cli("table", game, "--out", tmp_path / f"t.{ending}").status == 0
        assert row in (tmp_path / f"t.{ending}").read_text()
    cli("table", game, "--out", tmp_path / "t.xlsx")
    assert pd.read_excel(tmp_path / "t.xlsx", index_col=0).values.tolist() == [
        [3, -1],
        [0.5, 1234567],
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("table g.csv --out x.pdf", ".csv, .html, .xlsx, .md, .tex"),
        ("table g.csv --out g.csv", "is an input"),
        ("solve g.csv --report x.csv", ".html, .xlsx, .md, .tex"),
        ("solve g.xlsx --report g.xlsx", "is an input"),
        ("export g.nfg ./g.nfg", "is an input"),
        ("sweep g.csv --over a=1:2 --out g.csv", "is an input"),
    ],
)
def test_a_bad_output_is_refused(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (game := tmp_path / arguments.split()[1]).write_text("old")
    outcome = cli(*arguments.split())
    assert (outcome.status, message in outcome.err) == (2, True)
    assert (list(tmp_path.iterdir()), game.read_text()) == ([game], "old")


def test_a_page_marks_replies_dominance_and_equilibria(tmp_path):
    page = page_of(FIRMS, tmp_path)
    assert texts(page, "h1, .player") == ["Prices & profit", "@Rival", "Acme"]
    assert texts(page, ".payoffs b") == ["2*", "2*", "8*", "8*", "10.5*", "10.5*"]
    assert texts(page, ".stable") == ["2*, 2*", "8*, 8*"]
    assert texts(page, "s") == ["'quoted ", SCRIPT]
    assert "=1+1 (2/3), a|b_$%&\\ (1/3)" in texts(page, "td")
    assert "Certificate (exact)" in page.get_text()
    assert not page.select("script")


def test_costs_are_shown_as_costs(tmp_path):
    page = page_of(Penalty(minimizes=True), tmp_path)
    assert texts(page, ".payoffs tbody td") == ["3*, -3", "9, -9*", "6, -6*", "3*, -3"]


def test_preferences_leave_the_table_unmarked(tmp_path):
    page = page_of(FIRMS, tmp_path, preferences=[[1, 1], [1, 1]])
    assert texts(page, "h2")[:3] == ["Result", "The game", "Strategy"]
    assert not page.select(".payoffs b")


def test_no_label_in_a_workbook_is_a_formula(tmp_path):
    book = openpyxl.load_workbook(report(FIRMS, tmp_path / "r.xlsx"))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value]
    assert book.sheetnames[:4] == ["Summary", "The game", "Dominated strategies", "Nash equilibria"]
    assert {"=1+1", "#N/A", "@Rival", "8*, 8*"} <= {cell.value for cell in cells}
    assert {cell.data_type for cell in cells} <= set("snb")


def test_markdown_keeps_its_columns(tmp_path):
    text = report(FIRMS, tmp_path / "r.md").read_text()
    assert r"| a\|b\_\$%&amp;\\ | 1, 6 | **8\*, 8\*** | 10.5\*, 3 |" in text
    assert "<" not in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles(tmp_path):
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", report(FIRMS, tmp_path / "r.tex")]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert not run.returncode, run.stdout[-500:]


@pytest.mark.parametrize("ending", ["html", "xlsx", "md", "tex"])
@pytest.mark.parametrize(
    ("game", "value"), [(OneCardPoker(cards=3), "-1/18"), (Pig(goal=4), "0.8181818")], ids=str
)
def test_other_games_have_their_value_and_certificate(tmp_path, game, value, ending):
    path = report(game, tmp_path / f"r.{ending}")
    text = pd.read_excel(path).to_csv() if ending == "xlsx" else path.read_text()
    assert f"Value for Player 1: {value}" in text
    assert "Certificate (" in text


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_page_works_offline(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    address, requests = report(FIRMS, tmp_path / "r.html").as_uri(), []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            offline=True, viewport={"width": 400, "height": 800}
        )
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        assert page.title() == "Prices & profit"
        assert page.evaluate("document.images[0].naturalWidth") > 500
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert [url for url in requests if not url.startswith("data:")] == [address]


def test_a_one_shot_class_draws_as_its_table():
    panel = lpgames.solve(Penalty()).plot().axes[0]
    assert [text.get_text() for text in panel.texts] == ["3", "9", "6", "3"]
    assert panel.get_yticklabels()[0].get_text() == "left (33%)"


def test_leduc_draws_a_bar_for_each_move_in_play():
    solution = lpgames.solve(Leduc(), exact=False)
    played = solution.to_frame().query("reach > 0 and probability > 0")
    panels = solution.plot().axes
    assert [label.get_text() for label in panels[0].get_xticklabels()][:3] == ["J", "Q", "K"]
    assert sum(len(panel.patches) for panel in panels) == len(played)


def test_an_overview_says_what_it_leaves_out(cli, tmp_path):
    rows = (f"s{n},{action},s{n + 1},1,1\n" for n in range(25) for action in "ab")
    (game := tmp_path / "g.csv").write_text(
        "state,action,next_state,probability,reward\n" + "".join(rows).replace("s25", "end")
    )
    assert "(15 of 25 states with a choice left out)" in cli("solve", game).out
