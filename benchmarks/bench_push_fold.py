"""Push/fold: one stack, solved and checked, in under a second."""

from collections.abc import Iterator
from functools import partial

from harness import Row, timed

from lpgames import solve
from lpgames.catalog import PushFold

KNOWN_VALUES = {5: 0.056200670, 10: -0.045370753, 20: -0.183189717}


def rows() -> Iterator[Row]:
    solve(PushFold(stack=3))
    for stack, known in KNOWN_VALUES.items():
        seconds, solution = timed(partial(solve, PushFold(stack=stack)), repeats=3)
        assert abs(solution.values[0] - known) < 1e-9
        assert solution.certificate.nash_conv == 0
        yield Row(f"Push/fold, {stack} big blinds, exact", seconds, "1 s", seconds < 1)
