"""Any game survives a round trip, and any damage to a file gives a result or a message."""

import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lpgames
from lpgames.catalog.table import TableGame
from lpgames.catalog.tree import TreeGame
from lpgames.core.output import write_csv
from lpgames.errors import LpgamesError
from lpgames.game import Chance, Decision, Terminal

AWKWARD = ["=A1", "+1", "-x", "@a", "'=", "'", "-3", "1,5", "a;b", " a", "NaN", "(1, 2)", "Total"]
texts = st.text("ab1 \"\\'{},;=-\n\té好", max_size=5)
labels = st.one_of(st.sampled_from(AWKWARD), texts.filter(str.strip))
label_lists = st.lists(labels, min_size=1, max_size=3, unique=True).map(tuple)
numbers = st.one_of(st.integers(-9, 9).map(Fraction), st.fractions(-(10**30), 10**30))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@st.composite
def trees(draw):
    players = draw(st.integers(1, 3))
    decisions = [
        Decision(draw(st.integers(0, players - 1)), draw(label_lists), 3 * number)
        for number in range(1, 4)
    ]
    nodes, awaited = [], 1
    while awaited:
        kind = draw(st.sampled_from("pct")) if len(nodes) < 12 else "t"
        if kind == "p":
            nodes.append(draw(st.sampled_from(decisions)))
            moves = nodes[-1].actions
        elif kind == "c":
            moves = draw(label_lists)
            weights = [1, *(draw(st.integers(0, 5)) for _ in moves[1:])]
            chances = (Fraction(weight, sum(weights)) for weight in weights)
            nodes.append(Chance(tuple(zip(moves, chances, strict=True))))
        else:
            moves = ()
            nodes.append(Terminal(tuple(draw(numbers) for _ in range(players))))
        awaited += len(moves) - 1
    return TreeGame(nodes, tuple(draw(texts) for _ in range(players)), draw(texts), draw(texts))


@st.composite
def tables(draw, players, zero_sum=False):
    names = tuple(draw(label_lists) for _ in range(draw(players)))
    payoffs = np.empty((len(names), *map(len, names)), dtype=object)
    payoffs.flat = [draw(numbers) for _ in range(payoffs.size)]
    return TableGame(np.stack([payoffs[0], -payoffs[0]]) if zero_sum else payoffs, names)


@given(trees())
def test_trees_survive(folder, tree):
    lpgames.export(tree, folder / "a.efg")
    again = lpgames.load(folder / "a.efg")
    for part in ("nodes", "player_names", "title", "comment"):
        assert getattr(again, part) == getattr(tree, part)


@given(tables(st.integers(1, 3)), st.sampled_from([None, False, True]))
def test_tables_survive_as_nfg(folder, table, outcomes):
    lpgames.export(table, folder / "a.nfg", outcomes=outcomes)
    again = lpgames.load(folder / "a.nfg")
    assert again.fractions.tolist() == table.fractions.tolist()
    assert again.labels == table.labels or outcomes is False


@given(st.one_of(tables(st.just(2)), tables(st.just(2), zero_sum=True)))
def test_tables_survive_as_csv(folder, table):
    lpgames.write_table(table, folder / "a.csv", exact=True)
    again = lpgames.load(folder / "a.csv", labels=True if "Total" in str(table.labels) else None)
    assert (again.labels, again.fractions.tolist()) == (table.labels, table.fractions.tolist())


def test_formulas_stay_text_and_negative_numbers_stay_numbers(folder):
    payoffs = -np.eye(len(AWKWARD))
    table = TableGame(np.stack([payoffs, -payoffs]), (tuple(AWKWARD),) * 2)
    write_csv(lpgames.payoff_table(table, exact=True), folder / "a.csv")
    assert "\n'=A1,-1,0," in (folder / "a.csv").read_text()
    lpgames.solve(table).save(folder)
    assert "start,'@a," in (folder / "strategy.csv").read_text()
    assert lpgames.check(table, folder / "strategy.csv").problems == ()


GAMES = {
    "a.efg": 'EFG 2 R "t" { "A" "B" }\nc "" 1 "" { "h" 1/4 "t" .75 } 0\n'
    'p "" 1 1 "" { "l" "r" } 1 "" { 1, 2 }\nt "" 1\nt "" 0\n'
    'p "" 2 1 "" { "x" } 0\nt "" 2 "" { 3 4 }',
    "a.nfg": 'NFG 1 R "t" { "A" "B" }\n{ { "u" "d" } { "l" } }\n{ { "" 1, 2 } { "" 3, 4 } }\n1 2',
    "b.nfg": 'NFG 1 R "t" { "A" "B" } { 2 1 }\n1 2 -3 0.5',
    "a.csv": "Title\n,l,r\nu,3,-1.5\nd,-2,1/2\n",
    "b.csv": "(3; 2);(0; 0,5)\n(1; 1);(2; 3)\n",
    "c.csv": "state,action,next_state,probability,reward\ns,a,t,0.5,1\ns,a,s,1/2,-2\n",
    "a.toml": 'game = "one-card-poker"\ncards = 5\nbets = [1, 2.5]\n',
}
ANSWERS = [
    "player,infoset,action,probability\n1,start,1,0.5\n1,start,2,1/2\n2,start,1,1\n",
    "player_1,player_2,probability\n1,1,0.5\n2,2,0.5\n",
    "equilibrium,player,strategy,probability\n1,1,1,1\n1,2,2,1\n",
    "NE,1/2,0.5,1,0\nNE,1,0,0,1\n",
    "(array([0.5, 0.5]), array([1., 0.]))\n",
    '{"start": {"1": 0.5, "2": 0.5}}',
]
INSERTS = [*'"{}[](),;\t\n -.019/\\%e\0', "", "", "nan", "1e999999999", "9" * 5000, "²", "٣"]


def damaged(text, count=200):
    generator = random.Random(text)
    for _ in range(count):
        copy = text
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(copy) + 1)
            end = start + generator.choice([0, 1, 1, 3, 20])
            copy = copy[:start] + generator.choice(INSERTS) + copy[end:]
        yield copy


@pytest.mark.parametrize("name", GAMES)
def test_a_damaged_game_loads_or_is_refused_by_name(folder, name):
    messages = []
    for text in (GAMES[name], *damaged(GAMES[name])):
        (folder / name).write_text(text, encoding="utf-8")
        try:
            game = lpgames.load(folder / name)
            game.turn(game.start())
        except LpgamesError as error:
            messages.append(str(error))
    assert 50 < len(messages) < 200
    assert [message for message in messages if name not in message] == []


@pytest.mark.parametrize("answer", ANSWERS)
def test_a_damaged_answer_never_passes_or_crashes(folder, answer):
    (folder / "table.csv").write_text("3,-1\n-2,1\n")
    table = lpgames.load(folder / "table.csv")
    for text in damaged(answer, 100):
        (folder / "answer.txt").write_text(text, encoding="utf-8")
        try:
            passed = lpgames.check(table, folder / "answer.txt").ok
        except LpgamesError:
            passed = False
        assert not passed, text
