"""Can't Stop: how soon the fitted policy advises, as a command and within Python."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from harness import Row, timed

import lpgames
from lpgames.catalog import CantStop

PROGRAM = [sys.executable, "-c", "from lpgames.cli.app import main; main()"]


def rows() -> Iterator[Row]:
    for players, label in ((1, "alone"), (2, "two players")):
        game = CantStop(players=players)
        lpgames.advise(game, roll="3456")
        unseen = "/".join(["7:1"] * players)  # The opening's turn is remembered by now.
        seconds = timed(partial(lpgames.advise, game, position=unseen, roll="3456"))[0]
        yield Row(f"Can't Stop, fitted advice, {label}", seconds, "1 s", seconds < 1)
        command = [*PROGRAM, "advise", "cant-stop", "--roll", "3456", "-p", f"players={players}"]
        run = partial(subprocess.run, command, check=True, capture_output=True)
        seconds = timed(run, repeats=3)[0]
        yield Row(f"Can't Stop, the whole advise command, {label}", seconds, "1 s", seconds < 1)
