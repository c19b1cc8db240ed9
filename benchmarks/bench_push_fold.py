"""Push/fold: heads-up in under a second, and tournaments of up to nine seats, with their checks."""

from collections.abc import Iterator
from functools import partial

from harness import Row, timed, timed_alone

from lpgames import solve
from lpgames.catalog import PushFold

KNOWN_VALUES = {5: 0.056200670, 10: -0.045370753, 20: -0.183189717}
TOURNAMENTS = {
    "three seats of 10 big blinds": ("seats=3", 2),
    "four-seat bubble": ("stacks='17,25,6,14', ante=0.125, prizes='50,30,20'", 3),
    "nine seats of 10 big blinds": ("seats=9, ante=0.125", 20),
    "final table, nine prizes": (
        "stacks='12,8,20,15,5,30,10,18,9', big_blind_ante=1, prizes='30,20,14,10,8,6,5,4,3'",
        20,
    ),
}
_SETUP = """
import lpgames.families.push_fold.tasks.ring
from lpgames import solve
from lpgames.catalog import PushFold
"""


def rows() -> Iterator[Row]:
    solve(PushFold(stack=3))
    for stack, known in KNOWN_VALUES.items():
        seconds, solution = timed(partial(solve, PushFold(stack=stack)), repeats=3)
        assert abs(solution.values[0] - known) < 1e-9
        assert solution.certificate.nash_conv == 0
        yield Row(f"Push/fold, {stack} big blinds, exact", seconds, "1 s", seconds < 1)
    solve(PushFold(seats=3))
    for name, (parameters, target) in TOURNAMENTS.items():
        # In a new process, so that reading the tables counts. An uncertified answer raises.
        seconds, megabytes = timed_alone(_SETUP, f"solve(PushFold({parameters}))")
        met = seconds < target and megabytes < 1000
        yield Row(
            f"Push/fold, {name}", seconds, f"{target} s, 1 GB", met, note=f"{megabytes:.0f} MB"
        )
