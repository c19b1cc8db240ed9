"""Yahtzee beside yatzy-solver."""

import os
import tempfile
from collections.abc import Iterator
from unittest import mock

import numpy as np
import yatzy_solver
from harness import Row, timed, timed_alone

import lpgames
from lpgames.catalog import Yahtzee
from lpgames.families.yahtzee.solve.cards import solve_cards


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, LPGAMES_CACHE=cache):
        yield from yahtzee()


def yahtzee() -> Iterator[Row]:
    game, name = Yahtzee(), "yatzy-solver (Rust), unchecked"
    rules = yatzy_solver.Variant("american+forced-joker")
    theirs, peer = timed(lambda: yatzy_solver.Solver.build(rules))
    play = lpgames.solve(game).policy[0]
    filled, fifty, upper = np.nonzero(play.cards)
    known = peer.state_values(filled.astype(np.uint32), upper.astype(np.uint16), fifty == 1)
    assert abs(play.means[play.cards] - known).max() < 1e-9

    ours, megabytes = timed_alone(
        "import lpgames\nfrom lpgames.catalog import Yahtzee\n"
        "lpgames.solve(Yahtzee(), position='open,chance,upper=0,yahtzee=0')",
        "lpgames.solve(Yahtzee())",
    )
    work, met = "Yahtzee, 536,448 anchors, solved and checked", ours <= 2 and megabytes <= 500
    yield Row(work, ours, "2 s, 500 MB", met, name, theirs, f"{megabytes:.0f} MB")
    ours, _ = timed(lambda: solve_cards(game), repeats=2)
    yield Row("Yahtzee, the table alone", ours, "2 s", ours <= 2, name, theirs)
    ours, _ = timed_alone(
        "import lpgames\nfrom lpgames.catalog import Yahtzee",
        "lpgames.advise(Yahtzee(), roll='11235')",
    )
    yield Row("Yahtzee advice from the cache, new process", ours, "1 s", ours <= 1)
