"""Sweeps on all cores, and refusals that come from counting."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from harness import Row, timed

import lpgames
from lpgames.catalog import Goofspiel, OneCardPoker


def rows() -> Iterator[Row]:
    sweep = partial(lpgames.sweep, OneCardPoker, cards=range(100, 140))
    alone, _ = timed(partial(sweep, workers=1))
    seconds, _ = timed(sweep)
    met = seconds < alone
    yield Row("Sweep 40 poker decks", seconds, "beat one process", met, "one process", alone)
    for game in (OneCardPoker(cards=1000), Goofspiel()):
        seconds, _ = timed(partial(_refuse, game))
        yield Row(f"Refuse to export {type(game).__name__}", seconds, "2 s", seconds < 2)


def _refuse(game: lpgames.Game) -> None:
    with tempfile.TemporaryDirectory() as folder, suppress(lpgames.UnsupportedError):
        lpgames.export(game, Path(folder, "game.efg"))
