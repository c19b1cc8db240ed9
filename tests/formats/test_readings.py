"""Games as people hold them: each is read as it was meant, or refused with what settles it."""

import csv
import re
import shlex
import zipfile
from datetime import date
from fractions import Fraction
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import lpgames
from lpgames.errors import InputError, TooLargeError
from lpgames.formats import table_cells, workbooks

FOLDER = Path(__file__).parent.parent / "data" / "reading"
CASES = list(csv.DictReader((FOLDER / "expected.csv").read_text().splitlines()))
A, B = [[3, 0], [5, 1]], [[2, 7], [4, 6]]
PAIRS = [[(3, 2), (0, 7)], [(5, 4), (1, 6)]]
ZERO_SUM = [[3, -1], [-2, 1]]
LIST = "s,go,t,1,2\nt,go,end,1,5\nt,run,end,1,7\n"


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "game.xlsx")
        return tmp_path / "game.xlsx"

    return save


def payoffs(*source, **settings):
    return lpgames.load(*source, **settings).fractions.tolist()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["command"])
def test_a_case_has_its_outcome(case, cli, monkeypatch):
    monkeypatch.chdir(FOLDER)
    if "openspiel" in case["command"]:
        pytest.importorskip("pyspiel")
    outcome = cli(*shlex.split(case["command"]), "--json")
    assert case["detail"] in outcome.err
    if case["outcome"] == "refused":
        assert outcome.status == 2
    else:
        solved = case["command"].startswith("solve")
        found = outcome.json["values"][0] if solved else outcome.json["nash_conv"]
        assert found == pytest.approx(float(Fraction(case["outcome"])), abs=1e-6)


def test_solve_shows_a_small_table_as_it_was_read(cli):
    shown = cli("solve", FOLDER / "player-names.csv").err.splitlines()[1:]
    assert shown == [
        "The table as read (Firm A, Firm B):",
        "         High   Low",
        "  High   3, 3  0, 5",
        "  Low    5, 0  1, 1",
    ]


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("Row\n,l,r\nu,3,0\nd,5,1\nColumn\n,l,r\nu,2,7\nd,4,6", {}),
        ("Player 2\n,l,r\nu,2,7\nd,4,6\n\nPlayer 1\n,l,r\nu,3,0\nd,5,1", {}),
        ("A\n,l,r\nu,3,0\nd,5,1\nB\n,d,u\nl,4,2\nr,6,7", {}),
        ("Alice,l,r,,Bob,l,r\nu,3,0,,u,2,7\nd,5,1,,d,4,6", {}),
        ("A\n3,0\n5,1\nB\n2,7\n4,6", {}),
        ("Title\n2 2\n\n3 0\n5 1\n\n2 7\n4 6", {}),
        ("3,0\n5,1\n\n2,7\n4,6", {"layout": "matrices"}),
        ("3,0\n5,1\n2,7\n4,6", {"layout": "matrices"}),
        ("3,0,,2,7\n5,1,,4,6", {"layout": "matrices"}),
        ("3;2,0;7\n5;4,1;6", {"layout": "pairs"}),
        ("\tl\tr\nu\t3, 2\t0,7\nd\t5, 4\t1, 6", {}),
        ("u 3,2 0,7\nd 5,4 1,6", {"layout": "pairs"}),
        ("Prices\n,l,,r,\nu,3,2,0,7\nd,5,4,1,6", {}),
        (",,2\n,,l,r\n1,u,(3,2),(0,7)\n,d,(5,4),(1,6)", {}),
        (",,Bo,Bo\n,,l,r\nAl,u,(3,2),(0,7)\nAl,d,(5,4),(1,6)", {}),
        ('0,"(3, 2)","(0, 7)"\n1,"(5, 4)","(1, 6)"', {}),
        ("column,row,payoff_2,payoff_1\nl,u,2,3\nr,u,7,0\nr,d,6,1\nl,d,4,5", {}),
        (",Al,Bo,Bo payoff,Al payoff\n0,u,l,2,3\n1,u,r,7,0\n2,d,l,4,5\n3,d,r,6,1", {}),
        ("al_move,bo_move,bo_payoff,al_payoff\nu,l,2,3\nu,r,7,0\nd,l,4,5\nd,r,6,1", {}),
        (pd.DataFrame([[tuple(cell) for cell in row] for row in np.array(PAIRS)]).to_csv(), {}),
    ],
)
def test_layouts_of_one_game(saved, text, settings):
    assert payoffs(saved(text), **settings) == [A, B]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3,0\n5,1\n\n2,7\n4,6", "-p layout=matrices"),
        ("3,0,,2,7\n5,1,,4,6", "-p layout=matrices"),
        ("2 2\n3 0\n5 1\n2 7\n4 6", "-p layout=matrices"),
        ("Summer\n,l,r\nu,3,0\nd,5,1\nWinter\n,l,r\nu,2,7\nd,4,6", "-p layout=matrices"),
        ("Row\n,c,d\nc,3,0\nd,5,1\nColumn\n,c,d\nc,3,0\nd,5,1", "its own player in the rows"),
        ("Row\n,l,r\nu,3,0\nd,5,1\nColumn\n,l,x\nu,2,7\nd,4,6", "the same labels"),
        ("3,0\n5,1\n\n2,7\n4,6\n\n1,1\n2,2", "3 blocks"),
        ("3;2,0;7\n5;4,1;6", "-p layout=pairs"),
        ("3/2,0/0\n0/0,2/3", "-p layout=pairs"),
        ("0,1\n3,-1\n-2,1", "-p header=true"),
        ("0,3,-1\n1,-2,1\n2,0,0", "-p index=true"),
        ("1,2,3\n3,-1,2\n-2,1,4\n0,0,1", "line 1: the first row, 1, 2, 3, may hold labels"),
        ("1,2,3\n3,-1,2\n-2,1,4", "-p header=true"),
        ("1,2\n3,-1\n-2,1", "-p header=true"),
        ("1,3,-1\n2,-2,1\n3,0,5", "-p index=true"),
        ("Costs\n,l,r\nu,3,-1\nd,-2,1", "the title 'Costs' suggests costs"),
        ("Years in prison\n\n(1, 1),(3, 0)\n(0, 3),(2, 2)", "-p objective=min"),
        ("Loss,l,r\nu,3,-1\nd,-2,1", "-p objective=min"),
        ("Row costs\n,l,r\nu,3,0\nd,5,1\nColumn costs\n,l,r\nu,2,7\nd,4,6", "-p objective=min"),
        ("0,3.0,-1.0\n1,-2.0,1.0", "-p index=true"),
        ("2 2\n\n3 0\n5 1", "may be the table's size"),
        ("row,column,payoff,note\nu,l,1,x", "Remove any other column"),
        ("Bo,Al,payoff_2,payoff_1\nl,u,1,2", "the payoffs are out of order"),
        ("10,20,35\n1.5,-1.5,0.5\n0.5,1.5,2.5", "-p header=true"),
        ("Price,low,high\n10,100,50\n25,70,90", "Use --labels"),
        (",l,r,Max\nu,3,-1,3\nd,-2,1,1", "'Max' looks like a summary"),
        (",l,r\nu,3,-1\nd,-2,2\nmean,0.5,0.5", "'mean' looks like a summary"),
        (",l,r,All\nu,3,-1,2\nd,-2,1,-1\nAll,1,0,1", "'All' looks like a summary"),
        ("i,j,x\n0,0,3\n0,1,-1\n1,0,-2\n1,1,1", "as if each row were one cell"),
        ("st,act_id,nxt_state,prob,gain,reward\n0,0,1,1,2,2", "name the columns state"),
        ("from,act,to,p,r,cost\n0,0,1,1,2,2", "one column named 'reward'"),
        ("state,action,next_state,probability,reward,discount\n0,0,0,1,2,0.9", "-p discount"),
        ("state,action,next_state,probability,reward,done\n0,0,0,1,2,maybe", "true or false"),
        ("row,column,payoff\nu,l,1\nu,r,2\nd,l,3", "no row for (d, r)"),
        ("row,column,payoff\nu,l,1\nu,l,2", "line 3: (u, l) is on line 2 too"),
        ("row,column,payoff_2\nu,l,1", "must be the first player's"),
        (",a,b,c\nu,1,2,\nd,3,4,5", "cell 4 is empty or missing"),
        (",a,b\na,-,0.4\nb,0.6,-", "the diagonal is blank"),
        ("(3, 2),1/2", "expected a pair"),
        ("100,200,300\n3,-1,2\n-2,1,4", "-p header=true"),
        (",Unnamed: 0,l,r\n0,0,3,-1\n1,1,-2,1", "'Unnamed: 0' may hold the rows' labels"),
        ('"","price","l","r"\n"1",10,3,-1\n"2",20,-2,1', "'price' may hold the rows' labels"),
        (",Var1,Var2,value\n1,1,1,3\n2,2,1,1\n3,1,2,0\n4,2,2,2", "as if each row were one cell"),
        ("\n".join(f"{a},{b},{c},1,2,{c}" for a, b, c in np.ndindex(2, 2, 2)), "one cell"),
        (",min,l,r\nu,-1,3,-1\nd,-2,-2,1", "'min' looks like a summary"),
        (",l,Row minimum,r\nu,3,-1,-1\nd,-2,-2,1", "'Row minimum' looks like a summary"),
        (",rain,sun\nProbability,0.3,0.7\nu,3,1\nd,-2,4", "line 2: 'Probability' looks like"),
        (",l,r,p\nu,3,-1,0.43\nd,-2,1,0.57", "'p' looks like a summary or a mix"),
        ("i,a,j,p_ij,r\n0,0,1,1,5\n0,1,1,1,2", "the header looks like a transition list's"),
        ("0,0,1,0.5,5\n0,0,0,0.5,5\n0,1,1,1,2", "the rows look like a transition list's"),
        ("s,a,next,p,revenue,cost\n0,0,1,1,5,2", "'revenue' is not read"),
        ("s,a,next,p,r,player\n0,0,1,1,5,1\n1,0,2,1,5,2", "'player' is not read"),
        ("al_move,bo_move,bo_payoff\nu,l,1", "must be the first player's"),
        ("player_1,player_2,payoff_p2\nu,l,1", "must be the first player's"),
        ("firm,rival,payoff_rival,payoff_own\nu,l,1,2", "the payoffs are out of order"),
    ],
)
def test_a_doubt_names_what_settles_it(saved, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        lpgames.load(saved(text))


@pytest.mark.parametrize(
    ("text", "first_row"),
    [
        ("0,1\n1,0", [0, 1]),
        ("0,1,2\n-1,0,1\n-2,-1,0", [0, 1, 2]),
        ("1,2,3\n4,5,6\n7,8,9", [1, 2, 3]),
        ("1,2,3\n3,1,2\n2,3,1", [1, 2, 3]),
        ("1,2,3\n4,0,1", [1, 2, 3]),
        ("1,2\n3,4\n5,6", [1, 2]),
        ("1,2\n3,0\n0,5\n2,2", [1, 2]),
        ("1,3,0\n2,-1,5", [1, 3, 0]),
        ("Profit net of costs\n,l,r\nu,3,0\nd,5,1", [3, 0]),
        ("Entry entry_cost=2\n,l,r\nu,3,0\nd,5,1", [3, 0]),
        ("low cost,high cost\n3,0\n5,1", [3, 0]),
        ("0,-1,2\n1,0,-1", [0, -1, 2]),
        ("up,1,3,7\ndown,4,2,0", [1, 3, 7]),
        (",R,P,S\nR,0,-1,1\nP,1,0,-1\nS,-1,1,0", [0, -1, 1]),
        (",Min,Half,Max\nu,3,1,2\nd,0,4,9", [3, 1, 2]),
        ("action,state 1,state 2\nu,3,1\nd,0,4", [3, 1]),
        ("1/2,2/3\n3/2,1/4", [Fraction(1, 2), Fraction(2, 3)]),
        ("2/4,1/4\n3/4,4/4", [0.5, 0.25]),
        ("1;0,5;0\n0;1,5;2", [1, 0.5, 0]),
        (",l,r\na,3,0\nb,5,1\n\nc,2,7\nd,4,6", [3, 0]),
        ("Payoff,l,r\nu,3,0\nd,5,1", [3, 0]),
        ("Strategy A,1,3\nStrategy B,4,2", [1, 3]),
        ("# 10 20\n3 0\n5 1", [3, 0]),
        ("BidLow,BidHigh\n3,0\n5,1", [3, 0]),
        (",Low,High,Max\na,1,2,2\nb,4,3,4\nc,5,6,0", [1, 2, 2]),
        ("7,8,9\n4,5,6\n1,2,3", [7, 8, 9]),
        (",Worst case,Likely,Best case\nu,1,2,3\nd,0,4,9", [1, 2, 3]),
        (",PriceLow,PriceHigh\n1,3,0\n2,5,1", [3, 0]),
        ('"","V1","V2","V3"\n"1",1,5,2\n"2",2,1,4\n"3",3,0,0', [1, 5, 2]),
        ("| | l | r |\n|:--|--:|--:|\n| u | 3 | 0 |\n| d | 5 | 1 |", [3, 0]),
    ],
)
def test_clean_tables_raise_no_doubt(saved, text, first_row):
    table = lpgames.load(saved(text))
    assert (table.fractions[0, 0].tolist(), table.constant_sum) == (first_row, 0)


@pytest.mark.parametrize("command", ["solve", "sweep --over layout=zero-sum"])
@pytest.mark.parametrize(("setting", "value"), [("header=true", "1/7"), ("labels=false", "7/5")])
def test_a_numbered_first_row_is_read_as_it_is_settled(cli, saved, command, setting, value):
    outcome = cli(*command.split(), saved("1,2\n3,-1\n-2,1"), "-p", setting)
    assert value in outcome.out


def test_costs_are_minimised_when_that_is_settled(saved, workbook):
    prison = saved("Costs\n,quiet,talk\nquiet,(1, 1),(3, 0)\ntalk,(0, 3),(2, 2)")
    assert lpgames.solve(lpgames.load(prison, objective="min")).exact == (-2, -2)
    assert lpgames.solve(lpgames.load(prison, objective="max")).exact == (1, 1)
    for titled in (workbook(Costs=A), pd.DataFrame(A, list("ud")).rename_axis("Cost")):
        with pytest.raises(InputError, match=r"objective='?min"):
            lpgames.load(titled)
        assert payoffs(titled, objective="min") == [np.negative(A).tolist(), A]
    with pytest.raises(InputError, match="objective must be one of max, min"):
        lpgames.load(prison, objective="low")


def test_a_blank_diagonal_without_labels_is_filled_from_its_corner(saved):
    assert payoffs(saved(",1,2\n-1,,3\n-2,-3,"), diagonal=0)[0][0] == [0, 1, 2]


def test_the_long_form_serves_three_players(saved):
    rng = np.random.default_rng(0)
    numbers = rng.integers(-9, 9, (3, 2, 3, 2))
    rows = [",".join(map(str, (*at, *numbers[:, *at]))) for at in np.ndindex(2, 3, 2)]
    game = lpgames.load(saved("\n".join(["Al,Bo,Cy,payoff_1,payoff_2,payoff_3", *rows])))
    assert (game.floats.tolist(), game.player_names) == (numbers.tolist(), ("Al", "Bo", "Cy"))


@pytest.mark.parametrize(
    "given",
    [
        (A, B),
        [np.array(A), np.array(B)],
        (np.array(A).view(np.matrix), np.array(B, float)),
        (pd.DataFrame(A, list("ud")), pd.DataFrame(B[::-1], list("du"))),
        (pd.DataFrame(A, list("ud")), np.array(B)),
        PAIRS,
        pd.DataFrame(PAIRS),
        pd.DataFrame([["3, 2", "0, 7"], ["5, 4", "1, 6"]]),
        pd.DataFrame({"": ["u", "d"], "l": ["(3, 2)", "(5, 4)"], "r": ["(0, 7)", "(1, 6)"]}),
    ],
)
def test_objects_that_hold_one_game(given):
    assert payoffs(given) == [A, B]


def test_nashpys_game_and_three_arrays():
    assert lpgames.solve(pytest.importorskip("nashpy").Game(A, np.transpose(A))).exact == (1, 1)
    arrays = np.arange(36).reshape(3, 2, 3, 2)
    assert payoffs(tuple(arrays)) == payoffs(np.moveaxis(arrays, 0, -1)) == arrays.tolist()


@pytest.mark.parametrize("given", [[A, B], np.array([A, B]), tuple(map(tuple, PAIRS))])
def test_a_shape_that_fits_both_readings_is_refused(given):
    with pytest.raises(InputError, match=re.escape("lpgames.load(table, layout='matrices')")):
        lpgames.solve(given)
    assert payoffs(given, layout="matrices") == np.array(given).tolist()
    assert payoffs(given, layout="pairs") == np.moveaxis(given, 2, 0).tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3,-1\n-2,1\n0,0", "header=None"),
        ("l,r,row_min\n3,-1,-1\n-2,1,-2", "labels=True"),
        ("Bid,l,r\n10,3,-1\n20,-2,1", "index=True"),
        (",l,r\nu,4/4,1/6\nd,6/1,2/2", "layout='pairs'"),
        (",a,b\na,,0.4\nb,0.6,", "diagonal=0.5"),
        ("i,j,x\n0,0,3\n0,1,-1\n1,0,-2\n1,1,1", "one cell"),
        ("state,action,succ,pp,gain\n0,0,1,1,2", "transition list"),
    ],
)
def test_a_dataframe_raises_the_doubts_of_its_file(saved, text, message):
    with pytest.raises(InputError, match=message):
        lpgames.solve(pd.read_csv(saved(text)))


def test_dataframes_as_read_csv_leaves_them(saved):
    for text in (",l,r\nu,3,-1\nd,-2,1", "row,col,payoff\n0,0,3\n0,1,-1\n1,0,-2\n1,1,1"):
        assert payoffs(pd.read_csv(saved(text)))[0] == ZERO_SUM
    assert payoffs(pd.read_csv(saved("Bid,l,r\n10,3,-1\n20,-2,1")), index=True)[0] == ZERO_SUM
    frame = pd.read_csv(saved("s,a,s',p,r\n" + LIST))
    assert lpgames.solve(frame).values[0] == pytest.approx(9)
    halved = lpgames.load(frame.set_index(["s", "a"]), discount=0.5)
    assert lpgames.solve(halved).values[0] == pytest.approx(5.5)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (pd.concat({"A": pd.DataFrame(A), "B": pd.DataFrame(B)}), "several levels"),
        (pd.concat({"A": pd.DataFrame(A), "B": pd.DataFrame(B)}, axis=1), "several levels"),
        (tuple(pd.DataFrame(own).assign(Total=1) for own in (A, B)), "'Total' looks like"),
        (pd.DataFrame(A, pd.Index([4, 9], name="3"), ["-1", "2"]), "header=None"),
        ((np.ones((2, 3)), np.ones((3, 2))), "(2, 3) and (3, 2)"),
    ],
)
def test_objects_that_are_in_doubt(given, message):
    with pytest.raises(InputError, match=re.escape(message)):
        lpgames.load(given)


@pytest.mark.parametrize("ending", ["terminated", "is_terminated", "dones", "Game over"])
def test_a_marked_row_ends_the_game(saved, ending):
    game = lpgames.load(saved(f"s,a,s2,p,r,{ending}\n0,0,0,1,3,True"), discount=0.5)
    assert lpgames.solve(game).values[0] == pytest.approx(3)


def test_a_column_of_costs_is_minimised(saved):
    game = lpgames.load(saved("From,Action,To,Prob,Cost\n" + LIST))
    assert lpgames.solve(game).values[0] == pytest.approx(7)


def test_workbooks(workbook):
    labelled = [[None, "l", "r"], ["u", "1,5", 1.125]]
    assert payoffs(workbook(Game=labelled, Notes=[["By Al"]]))[0] == [[1.5, 1.125]]
    assert payoffs(workbook(Bob=B, Alice=A)) == [A, B]
    assert payoffs(workbook(Summer=A, Winter=B), layout="matrices") == [A, B]
    assert payoffs(workbook(Summer=A, Winter=B, Fall=A), sheet="Winter")[0] == B


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"Summer": A, "Winter": B}, "-p sheet=NAME"),
        ({"x": A, "y": B, "z": A}, "x, y, z. Pick one"),
        ({"x": [[1, "=A1+1"]]}, "the formula in B1 has no saved value"),
        ({"x": [[date(2024, 1, 2)] * 2, [1, 2]]}, "made a fraction a date"),
        ({"Row": [[None, "l", "r"]], "Col": B}, "found only labels"),
        ({"x": [["Notes"]]}, "no sheet with payoffs"),
    ],
)
def test_workbooks_that_are_refused(workbook, sheets, message):
    with pytest.raises(InputError, match=message):
        lpgames.load(workbook(**sheets))


def test_a_formula_counts_as_its_saved_value(workbook, tmp_path):
    with (
        zipfile.ZipFile(workbook(x=[[1, "=A1+1"]])) as typed,
        zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as computed,
    ):
        for name in typed.namelist():
            computed.writestr(
                name, re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>2</v>", typed.read(name))
            )
    assert payoffs(tmp_path / "saved.xlsx")[0] == [[1, 2]]


def test_damaged_and_oversized_files(workbook, saved, tmp_path, monkeypatch):
    np.save(tmp_path / "objects.npy", np.array([[print]], object))
    for path in (saved("1,2", "a.xlsx"), saved("1,2", "a.npy"), tmp_path / "objects.npy"):
        with pytest.raises(InputError, match="Cannot read"):
            lpgames.load(path)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED", 1000)
    with pytest.raises(TooLargeError, match="unpacks to more"):
        lpgames.load(workbook(x=A))


def test_saved_arrays(tmp_path):
    np.save(tmp_path / "a.npy", ZERO_SUM)
    assert payoffs(tmp_path / "a.npy")[0] == ZERO_SUM
    np.save(tmp_path / "a.npy", [A, B])
    with pytest.raises(InputError, match="-p layout=matrices"):
        lpgames.load(tmp_path / "a.npy")
    assert payoffs(tmp_path / "a.npy", layout="matrices") == [A, B]


@pytest.mark.parametrize(
    "text",
    [
        "0.1,-2e-3\n1.250,4",
        "0,1;-2\n1,250;4",
        "0,1;-2\n1.250;4",
        '0.1,"1,250.5"\n1/3,4',
        "9007199254740993,1\n2,3",
        '"(3, 2.5)","(0,-7)"\n"(5, 4)","(1, 6)"',
    ],
)
def test_a_large_table_is_read_as_a_small_one(saved, monkeypatch, text):
    expected = payoffs(saved(text))
    monkeypatch.setattr(table_cells, "LARGE_TABLE", 0)
    assert payoffs(saved(text)) == expected
    with pytest.raises(InputError, match="found 'nan'"):
        lpgames.load(saved("1,2\n3,nan"))


def test_penalty_kicks_are_no_costs(tmp_path):
    (table := tmp_path / "kicks.csv").write_text("Penalty kicks\n,l,r\nl,0,1\nr,1,0")
    assert lpgames.solve(lpgames.load(table)).values[0] == 0.5
