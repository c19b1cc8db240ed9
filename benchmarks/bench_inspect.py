"""`lpgames inspect` on a saved flop and a saved river, from the start of a new process."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

from harness import Row, timed

import lpgames
from lpgames.catalog import Holdem, River

OOP = "88+,A8s+,A5s-A2s:0.5,AJo+,K9s+,KQo,Q9s+,J8s+,T8s+,97s+,86s+,75s+,64s,53s+,43s"
IP = "99-22,AJs-A2s,AQo-A8o,K2s+,K9o+,Q2s+,Q9o+,J6s+,J9o+,T6s+,T9o,96s+,98o,85s+,74s+,63s+,53s+"
COMMAND = [sys.executable, "-c", "from lpgames.cli.app import main; main()", "inspect"]


def rows() -> Iterator[Row]:
    flop = Holdem("QsJh2h", OOP, IP, 180, 910, "52%", raise_sizes="45%", chip=1)
    river = River("Kh9d6c3s2h", "random", "random", 100, 500, "50%,100%,allin", 1)
    lines = {
        "a flop decision": "check/bet94",
        "each turn card": "check/bet94/call",
        "each river card": "check/check/7d/check/check",
    }
    for game, asked in ((flop, lines), (river, {"a river of 1,081 hands": "check"})):
        with tempfile.TemporaryDirectory() as folder:
            lpgames.solve(game, method="cfr", tolerance=10).save(folder)
            for work, line in asked.items():
                run = partial(subprocess.check_output, [*COMMAND, folder, "--from", line])
                seconds, _ = timed(run, repeats=3)
                yield Row(f"`inspect`, {work}, start-up included", seconds, "1 s", seconds < 1)
