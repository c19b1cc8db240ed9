"""The logit path for three or more players, beside Gambit if pygambit is installed."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
from harness import Row, timed

import lpgames
from lpgames.catalog.table import TableGame, numbered

SHAPES = (20,) * 3, (8,) * 4, (5,) * 5
TABLES_A_SHAPE = 67


def rows() -> Iterator[Row]:
    yield from map(logit_paths, SHAPES)
    game = lpgames.load("openspiel:kuhn_poker(players=3)")
    seconds, solution = timed(lambda: lpgames.solve(game), repeats=3)
    assert solution.certificate.nash_conv <= 1e-9
    yield Row("Three-player Kuhn poker, exact", seconds, "2 s", seconds <= 2)


def logit_paths(shape: tuple[int, ...]) -> Row:
    """Any table that is not solved raises, and ends the run."""
    tables = [np.random.default_rng(n).random((len(shape), *shape)) for n in range(TABLES_A_SHAPE)]
    games = [TableGame(payoffs, tuple(map(numbered, shape))) for payoffs in tables]
    lpgames.solve(games[0], method="logit")
    times = [timed(partial(lpgames.solve, game, method="logit"))[0] for game in games]
    peer, theirs = "", None
    if find_spec("pygambit"):
        import pygambit

        first = pygambit.Game.from_arrays(*tables[0])
        peer, (theirs, _) = "Gambit's logit", timed(lambda: pygambit.nash.logit_solve(first))
    work = f"The whole logit path of a random {' x '.join(map(str, shape))} table"
    note = f"{len(times)} tables, none failed; the slowest took {max(times):.2f} s"
    return Row(work, times[0], "1 s each", max(times) <= 1, peer, theirs, note)
