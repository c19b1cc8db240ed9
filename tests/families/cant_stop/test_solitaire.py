from dataclasses import astuple
from fractions import Fraction

import numpy as np
import pytest

import lpgames
from lpgames.catalog import CantStop
from lpgames.core.family import Attempt, Problem
from lpgames.core.options import Options
from lpgames.driver.size import game_size
from lpgames.errors import CertificationError, InputError, TooLargeError, UnsupportedError
from lpgames.families.cant_stop.family import CantStopFamily
from lpgames.families.cant_stop.tasks import cross_check as cant_stop_cross_check
from lpgames.families.cant_stop.tasks.proof import certify
from lpgames.studies.cant_stop import PUBLISHED, larger_table

ENDGAME = "2:2,3:3,4:5,5:9,6:9,7:10,8:11,9:7,10:5,11:3,12:2"
DUEL = CantStop(sides=2, length=1, columns_to_win=2, players=2)
TRIO = CantStop(sides=3, length=1, step=0, columns_to_win=2, players=3)


class WithoutFastPath(CantStop):
    """A subclass goes to the general solver."""


def prove(game):
    return certify(lpgames.solve(game).policy[0].play)


def assert_encloses(solution, known, width, digits=1e-10):
    lower, upper = solution.certificate.bounds
    assert lower - digits <= float(known) <= upper + digits
    assert upper - lower <= width


@pytest.mark.parametrize(("sides", "length"), list(PUBLISHED))
def test_the_published_table(sides, length, reference):
    game, parameters = CantStop(sides, length), f"sides={sides} length={length}"
    size, known = (reference("cant-stop", parameters, "", q) for q in ("graph size", "value"))
    assert CantStopFamily(Problem(game)).size()["graph size"] == int(size)
    assert PUBLISHED[sides, length] == (int(size), round(float(known), 3))
    if int(size) < 1e8:
        assert_encloses(lpgames.solve(game), known, 2e-5)


def test_other_rules_and_a_fine_tolerance(reference):
    known = reference("cant-stop", "sides=3 length=2 step=1 columns_to_win=2")
    assert_encloses(lpgames.solve(CantStop(3, 2, 1, 2)), known, 1e-9)
    fine = lpgames.solve(CantStop(4, 1), tolerance=1e-9)
    assert_encloses(fine, reference("cant-stop", "sides=4 length=1"), 1e-9)
    with pytest.raises(CertificationError, match="Rounding"):
        lpgames.solve(CantStop(2, 1), tolerance=1e-15)


def test_an_endgame_of_the_official_board(reference):
    solution = lpgames.solve(CantStop(), position=ENDGAME)
    assert_encloses(solution, reference("cant-stop", "", ENDGAME), 1e-9)


def test_two_players(reference):
    solution = lpgames.solve(CantStop(3, 1, players=2))
    assert_encloses(solution, reference("cant-stop", "sides=3 length=1 players=2"), 1e-9)
    assert sum(solution.values) == pytest.approx(1)


@pytest.mark.parametrize(
    ("game", "position"),
    [
        (CantStop(2, 2), None),
        (CantStop(2, 1), "2:0+1,3:1+1"),
        (CantStop(2, 1), "3:1+1 roll"),
        (DUEL, None),
        (CantStop(3, 1, players=2), "2:1,3:2,4:3,5:1/*3:2,4:3+1,5:2,6:1"),
        (TRIO, "2:1/start/*start"),
    ],
)
def test_the_engines_match_the_general_solver(game, position):
    ours = lpgames.solve(game, position=position, cross_check=True)
    general = lpgames.solve(WithoutFastPath(*astuple(game)), position=position)
    assert ours.values == pytest.approx(general.values, abs=1e-9)
    assert list(ours.cross_check.values()) == pytest.approx(
        [ours.values[0]] * len(ours.cross_check)
    )
    for state, value in general.state_values.items():
        assert ours.state_values[state] == pytest.approx(value, abs=1e-8)


@pytest.mark.parametrize("method", ["lp", "value-iteration"])
def test_each_method_alone(method, reference):
    solution = lpgames.solve(CantStop(2, 1), method=method, cross_check=True)
    assert set(solution.cross_check) == {"newton", "lp", "value-iteration"}
    assert_encloses(solution, reference("cant-stop", "sides=2 length=1"), 1e-9)


def test_exact_fractions():
    assert lpgames.solve(CantStop(2, 1), position="3:3,4:1", exact=True).exact == (
        Fraction(16, 11),
    )


@pytest.fixture
def short_cross_check(monkeypatch):
    for name, figure in (("SAMPLED_ANCHORS", 3), ("GAMES", 200), ("LARGEST_SAMPLED_TURN", 150)):
        monkeypatch.setattr(cant_stop_cross_check, name, figure)


def test_a_large_cross_check_says_sampled(short_cross_check):
    solution = lpgames.solve(CantStop(3, 3), cross_check=True)
    assert "cross-check is sampled" in str(solution)
    assert solution.summary()["cross_check_scope"] == "sampled"


def test_the_scope_says_whether_the_verifier_saw_every_anchor():
    small, large = (lpgames.solve(CantStop(*board)).certificate for board in ((3, 1), (4, 1)))
    assert (small.scope, large.scope) == ("float", "sampled")
    assert "all of them" in small.evidence
    assert "a sample of" in large.evidence


def test_the_report_on_larger_boards():
    table = larger_table([(3, 3)])
    assert table["lower bound"][0] < 1.8904814558 < table["upper bound"][0]


@pytest.mark.parametrize(("game", "error"), [(CantStop(2, 1), np.nan), (CantStop(3, 3), 1e-4)])
def test_a_corrupted_table_fails_both_checks(game, error):
    proof = prove(game)
    table = proof.play.anchors.table
    table.block(table.layout.top_key)[-9] += error
    assert "table is wrong" in certify(proof.play).problems[0]
    with pytest.raises(CertificationError):
        list(cant_stop_cross_check.second_opinions(proof, Attempt("newton", Options())))


def test_the_sampled_lp_alone_catches_a_wrong_table(short_cross_check):
    game = CantStop(3, 3)
    proof = prove(game)
    table = proof.play.anchors.table
    table.block(table.layout.top_key)[:] *= 1.001
    with pytest.raises(CertificationError, match=r"disagree.*lp"):
        cant_stop_cross_check._by_sample(proof, proof.play.anchors, "newton", 0)


def test_a_corrupted_race_fails():
    solution = lpgames.solve(DUEL)
    assert lpgames.check(DUEL, solution.policy)
    solution.policy[0].play.anchors.values[3, 1] += 1e-3
    assert not lpgames.check(DUEL, solution.policy)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"game": CantStop(players=2)}, TooLargeError, "anchors"),
        ({"game": CantStop(10, 50, 10)}, TooLargeError, "blocks"),
        ({"game": CantStop(), "method": "lp"}, TooLargeError, "Use newton"),
        ({"game": CantStop(6, 2, 0, 1), "method": "lp"}, TooLargeError, "times rolls"),
        ({"game": CantStop(), "exact": True}, TooLargeError, "states"),
        ({"game": CantStop(3, 2), "exact": True}, TooLargeError, "Exact"),
        ({"game": DUEL, "method": "lp"}, UnsupportedError, "not one linear program"),
        ({"game": DUEL, "store": "unused"}, UnsupportedError, "--store"),
        ({"game": CantStop(2, 1), "scheduler": "unused"}, InputError, "needs --store"),
        ({"game": CantStop(2, 1), "position": "2:1,3:3,4:1"}, InputError, "over"),
    ],
)
def test_refusals(options, error, cause):
    with pytest.raises(error, match=cause):
        lpgames.solve(**options)


@pytest.mark.parametrize("given", ["", "--yes", "--store"])
def test_the_official_game_needs_consent(cli, tmp_path, given):
    extra = {"": [], "--yes": ["--yes"], "--store": ["--store", tmp_path / "table"]}[given]
    outcome = cli("solve", "cant-stop", *extra)
    assert outcome.status == 2
    for part in ("6,066,786,123 anchors", "Memory", "Disk", "Estimated time", "--yes"):
        assert part in outcome.err
    assert not (tmp_path / "table").exists()


def test_size_and_views():
    assert game_size(CantStop())["anchors"] == 6_066_786_123
    solution = lpgames.solve(CantStop(2, 1))
    opening = solution.overview["Best play from here"]()
    assert opening["value"] @ np.array([1, 4, 6, 4, 1]) / 16 == pytest.approx(solution.values[0])
    assert len(solution.plot().axes[0].lines) == 3
    assert solution.plot("newton").axes[0].lines
    assert solution.plot("convergence").axes[0].lines
    assert len(solution.to_frame("values")) == len(solution.state_values) == 15


@pytest.mark.parametrize("game", [CantStop(2, 2), DUEL])
def test_newton_settles_a_board_in_fewer_steps(game):
    newton, plain = (
        line.get_ydata() for line in lpgames.solve(game).plot("convergence").axes[0].lines
    )
    assert max(newton[-1], plain[-1]) <= 1e-12
    assert len(newton) < len(plain)


def test_an_endgame_of_a_vast_board_is_solved_in_fractions():
    last_step = "2:3,3:5,4:6,5:8,6:6,7:4,8:2"
    # Only 1,1,1,1 and 1,1,1,2 bust. Any other roll finishes a third column.
    solution = lpgames.solve(CantStop(4, 3), position=last_step, exact=True)
    assert solution.exact == (Fraction(256, 251),)
