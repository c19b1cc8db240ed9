"""Trees and tables, beside OpenSpiel and Nashpy."""

import subprocess
import sys
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import nashpy
import numpy as np
import pyspiel
from harness import Row, timed, timed_alone
from open_spiel.python.algorithms import sequence_form_lp

import lpgames
from lpgames.catalog import Leduc

CFR_TARGET = 0.001


def rows() -> Iterator[Row]:
    yield leduc()
    yield leduc_by_cfr()
    yield liars_dice()
    yield random_table()
    yield huge_table()
    command = [Path(sys.executable).with_name("lpgames"), "--help"]
    seconds, _ = timed(lambda: subprocess.check_output(command), repeats=5)
    yield Row("`lpgames --help`, whole process", seconds, "0.4 s", seconds <= 0.4)


def leduc() -> Row:
    game = pyspiel.load_game("leduc_poker")
    theirs, answer = timed(lambda: sequence_form_lp.solve_zero_sum_game(game), repeats=3)
    ours, solution = timed(lambda: lpgames.solve(Leduc()), repeats=3)
    assert abs(solution.exact[0] - answer[0]) < 1e-6
    return Row("Leduc, exact", ours, "no slower", ours <= theirs, "OpenSpiel, in floats", theirs)


def leduc_by_cfr() -> Row:
    game = pyspiel.load_game("leduc_poker")
    solver, theirs = pyspiel.CFRPlusSolver(game), 0.0
    # Only the peer's iterations are timed, and not the checks between them.
    while pyspiel.exploitability(game, solver.average_policy()) > CFR_TARGET:
        theirs += timed(lambda: [solver.evaluate_and_update_policy() for _ in range(10)])[0]
    ours, solution = timed(
        lambda: lpgames.solve(Leduc(), method="cfr", tolerance=2 * CFR_TARGET), repeats=3
    )
    assert solution.certificate.nash_conv / 2 <= CFR_TARGET
    work = f"Leduc by CFR to exploitability {CFR_TARGET}"
    return Row(work, ours, "50x", theirs >= 50 * ours, "OpenSpiel CFR+ (C++)", theirs)


def liars_dice() -> Row:
    seconds, megabytes = timed_alone(
        "import cvxpy, lpgames.families.trees.family\nfrom lpgames.catalog import LiarsDice",
        f"assert abs(lpgames.solve(LiarsDice()).values[0] - {float(Fraction(-7, 258))}) < 1e-7",
    )
    met = seconds <= 10 and megabytes <= 1024
    return Row("Liar's dice, six sides", seconds, "10 s, 1 GB", met, note=f"{megabytes:.0f} MB")


def random_table() -> Row:
    table = np.random.default_rng(0).random((1000, 1000))
    theirs, (first, second) = timed(nashpy.Game(table).linear_program)
    ours, solution = timed(lambda: lpgames.solve(table), repeats=3)
    assert abs(solution.values[0] - first @ table @ second) < 1e-7
    return Row("Random 1,000 x 1,000 table", ours, "25x", theirs >= 25 * ours, "Nashpy", theirs)


def huge_table() -> Row:
    table = np.random.default_rng(0).random((3000, 3000))
    seconds, solution = timed(lambda: lpgames.solve(table))
    assert solution.certificate.nash_conv < 1e-9
    return Row("Random 3,000 x 3,000 table", seconds, "15 s", seconds <= 15)
