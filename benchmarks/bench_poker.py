"""One-card poker, beside OpenSpiel's sequence-form LP."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import pyspiel
from harness import Row, timed, timed_alone
from open_spiel.python.algorithms import sequence_form_lp

import lpgames
from lpgames.catalog import OneCardPoker

SETUP = """
import cvxpy, lpgames.families.poker.family, lpgames.families.poker.solve.candidates
from lpgames.catalog import OneCardPoker
"""


def rows() -> Iterator[Row]:
    yield beside_openspiel(200)
    for cards, most_seconds in (1000, 1), (10_000, 6), (100_000, 60):
        seconds, megabytes = timed_alone(SETUP, f"lpgames.solve(OneCardPoker(cards={cards}))")
        target = f"{most_seconds} s" + ", 4 GB" * (cards == 100_000)
        met = seconds <= most_seconds and megabytes <= 4096
        yield Row(
            f"One-card poker, {cards:,} cards", seconds, target, met, note=f"{megabytes:.0f} MB"
        )
    command = [Path(sys.executable).with_name("lpgames"), "solve", "one-card-poker"]
    seconds, _ = timed(lambda: subprocess.check_output(command), repeats=3)
    yield Row("`lpgames solve one-card-poker`, whole process", seconds, "2 s", seconds <= 2)


def beside_openspiel(cards: int) -> Row:
    """OpenSpiel has no such game, so it reads ours from a file. Reading is not timed."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "poker.efg")
        lpgames.export(OneCardPoker(cards=cards), path)
        game = pyspiel.load_efg_game(path.read_text())
    theirs, answer = timed(lambda: sequence_form_lp.solve_zero_sum_game(game))
    ours, solution = timed(lambda: lpgames.solve(OneCardPoker(cards=cards)), repeats=3)
    assert abs(solution.exact[0] - Fraction(answer[0])) < 1e-6
    work = f"One-card poker, {cards} cards, exact"
    return Row(work, ours, "50x", theirs >= 50 * ours, "OpenSpiel, in floats", theirs)
