import csv
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import lpgames
from lpgames.core.exact import rationals
from lpgames.errors import CertificationError, InputError
from lpgames.numerics.saddle import attempts as zero_sum
from lpgames.numerics.saddle.tableau import precise_mixes


def scipy_value(table):
    rows, columns = table.shape
    result = linprog(
        [0] * rows + [-1],
        A_ub=np.hstack([-table.T, np.ones((columns, 1))]),
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
    )
    return -result.fun


def mixes(solution):
    return [np.array(list(own[()].values()), dtype=object) for own in solution.policy]


@pytest.mark.parametrize("exact", [None, False])
def test_badly_scaled_tables_are_right(cases, exact):
    with (cases / "expected.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith("scaling/")]
    assert len(rows) == 19
    for row in rows:
        solution = lpgames.solve(lpgames.load(cases / row["file"]), exact=exact)
        expected = pytest.approx(
            float(row["value_p1"]), rel=1e-6 if exact is False else 1e-13, abs=0
        )
        assert solution.values[0] == expected, row["file"]


def test_large_payoff_game(corpus):
    game = lpgames.load(corpus / "gambit/tests/test_games/large_payoff_game.efg")
    assert lpgames.solve(game).exact[0] == 1


@pytest.mark.parametrize(
    "table",
    [
        [[3, -1], [-2, 1]],
        np.array([[3.0, -1], [-2, 1]]),
        [["3", Fraction(-1)], [-2, "1/1"]],
        pd.DataFrame([[3, -1], [-2, 1]], index=["up", "down"], columns=["left", "right"]),
    ],
)
def test_every_kind_of_table(table):
    solution = lpgames.solve(table)
    assert solution.exact == (Fraction(1, 7), Fraction(-1, 7))
    assert list(mixes(solution)[0]) == [Fraction(3, 7), Fraction(4, 7)]


@pytest.mark.parametrize(
    ("entry", "value"),
    [
        (np.True_, Fraction(1, 2)),
        (np.float32(0.1), Fraction(1, 20)),
        (np.int64(-(2**63)), -(2**62)),
    ],
)
def test_every_kind_of_array_is_read_exactly(entry, value):
    assert lpgames.solve(np.diag([entry, entry])).exact[0] == value


def test_degenerate_tournament(cases):
    third = Fraction(1, 3)
    for mix in mixes(lpgames.solve(lpgames.load(cases / "tournament.csv"))):
        assert list(mix) == [0, 0, third, 0, third, third]


@given(st.integers(0, 10**6), st.integers(1, 7), st.integers(1, 7))
def test_random_tables_agree_with_scipy(seed, rows, columns):
    table = np.random.default_rng(seed).integers(-2, 3, (rows, columns))
    assert lpgames.solve(table).values[0] == pytest.approx(scipy_value(table), abs=1e-9)


@given(st.integers(0, 10**6))
def test_wildly_scaled_tables_have_exact_saddle_points(seed):
    generator = np.random.default_rng(seed)
    digits, powers = generator.integers(-9, 10, (6, 6)), generator.integers(-30, 30, (6, 6))
    table = digits.astype(object) * np.vectorize(lambda n: Fraction(10) ** int(n))(powers)
    solution = lpgames.solve(table)
    rows, columns = mixes(solution)
    assert min(rows @ table) == solution.exact[0] == max(table @ columns)


@pytest.mark.parametrize("distortion", ["offset", "dominated row", "tiny"])
def test_large_tables_keep_their_precision(distortion):
    table = np.random.default_rng(1).integers(-9, 10, (80, 80)).astype(float)
    value, unit, offset = scipy_value(table), 1, 0
    if distortion == "offset":
        table, offset = table + 10**12, 10**12
    elif distortion == "tiny":
        table, unit = table * 2.0**-60, 2.0**-60
    else:
        table = np.vstack([table, np.full(80, -1e15)])
    solution = lpgames.solve(table)
    assert solution.certificate.nash_conv <= 2e-6 * unit
    assert solution.values[0] - offset == pytest.approx(
        value * unit, abs=unit * (1e-3 if offset else 1e-6)
    )


def test_neither_many_blunders_nor_decimals_on_an_offset_mislead_the_lp():
    table = np.random.default_rng(2).integers(-999, 1000, (30, 30)) / 1000
    value = scipy_value(table)
    blunders = lpgames.solve(np.vstack([table, np.full((60, 30), -1e12)]), exact=False)
    assert blunders.values[0] == pytest.approx(value, abs=1e-9)
    moved = lpgames.solve(table + 1e12, exact=False)
    assert moved.certificate.nash_conv < 1e-9
    assert blunders.details == moved.details == {"solver": "highs"}


@pytest.mark.parametrize("exact", [True, False])
def test_huge_entries_that_cancel_are_solved_and_saved(exact, tmp_path):
    generator = np.random.default_rng(3)
    table = generator.integers(-99, 100, (30, 30)).astype(object)
    table[*generator.integers(0, 30, (2, 60))] = generator.choice([-(10**18), 10**18], 60).tolist()
    solution = lpgames.solve(table, exact=exact)
    rows, columns = mixes(solution)
    assert max(table @ columns) - min(rows @ table) < 1e-20
    solution.save(tmp_path)
    assert lpgames.check(table, tmp_path / "strategy.csv")


@given(st.integers(0, 10**6), st.integers(1, 7), st.integers(1, 7))
def test_the_wide_tableau_survives_ties(seed, rows, columns):
    table = np.random.default_rng(seed).integers(-1, 2, (rows, columns))
    first, second = precise_mixes(rationals(table))
    assert float(min(first @ table)) == pytest.approx(scipy_value(table), abs=1e-9)
    assert float(max(table @ second)) == pytest.approx(scipy_value(table), abs=1e-9)


def test_a_lying_solver_is_caught(monkeypatch):
    for solver in ("float_plans", "tableau_plans", "precise_plans"):
        monkeypatch.setattr(zero_sum, solver, lambda *_: ([1.0, 0.5, 0.5],) * 2)
    assert lpgames.solve([[3, -1], [-2, 1]], exact=False).exact[0] == Fraction(1, 7)
    monkeypatch.setattr(zero_sum, "exact_plans", lambda *_, **__: ([1, 1, 0],) * 2)
    with pytest.raises(CertificationError, match="smallest gap was 1"):
        lpgames.solve([[3, -1], [-2, 1]], exact=False)
    with pytest.raises(CertificationError, match="failed its check"):
        lpgames.solve([[3, -1], [-2, 1]], exact=True)


def test_a_named_solver_is_used():
    solution = lpgames.solve([[3, -1], [-2, 1]], solver="Clarabel")
    assert solution.details["solver"] == "clarabel"
    assert solution.certificate.bounds[0] <= Fraction(1, 7) <= solution.certificate.bounds[1]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([[1, 2], [3]], "Row 2 has 1 cells"),
        ([[1, float("nan")]], r"\(1, 2\) is missing, not a number"),
        ([[1, "x"]], "Row 1, column 2"),
        ([[1, None]], "Row 1, column 2"),
        ([1, 2], "rows of payoffs"),
        (["12", "34"], "rows of payoffs"),
        (np.array([[1j, 2]]), "Row 1, column 1"),
        (np.ma.array([[1, 2]], mask=[[0, 1]]), "Row 1, column 2"),
        ([[]], "empty"),
        ([[10**400]], "beyond"),
        ("leduc", "lpgames.load"),
        (pd.DataFrame([[1], [2]], index=["a", "a"]), "2 strategies named 'a'"),
    ],
)
def test_bad_tables(table, message):
    with pytest.raises(InputError, match=message):
        lpgames.solve(table)
