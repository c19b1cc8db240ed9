"""Rivers. Each is timed with plain ranges, and with a random weight on every combination.

Plain ranges hold many hands that play alike and are merged. Random weights leave none to merge,
which is the worst case.
"""

import random
from collections.abc import Iterator

from harness import Row, timed_alone

from lpgames.catalog.cards import COMBINATIONS, cards_name, parse_board

BOARD = "Kh9d6c3s2h"
FLUSH_BOARD = "Qh9h6h3s2d"
POT = 100
SETUP = """
import cvxpy, lpgames.families.poker.family, lpgames.families.poker.solve.candidates
from lpgames.catalog import River
"""


def weighted_range(hands: int, seed: int) -> str:
    generator, board = random.Random(seed), set(parse_board(BOARD))
    chosen = generator.sample([hand for hand in COMBINATIONS if board.isdisjoint(hand)], hands)
    return ",".join(f"{cards_name(hand)}:{generator.randint(5, 100) / 100}" for hand in chosen)


def rows() -> Iterator[Row]:
    tight = f"tolerance={1e-9 * POT}"
    full_ranges = {
        "`random` on a flush board": (FLUSH_BOARD, "random", "random"),
        "random weights": (BOARD, weighted_range(1081, 1), weighted_range(1081, 2)),
    }
    for name, spot in full_ranges.items():
        work = f"River, 1,081 hands ({name}), three sizes"
        yield row(f"{work}, gap 1e-9", (*spot, POT, 500, "50%,100%,allin", 0), tight, 5)
        raised = (*spot, POT, 500, "50%,100%,allin", 2)
        yield row(f"{work}, two raises, CFR to 0.1%", raised, "method='cfr'", 2, most_gigabytes=1)
    spot = BOARD, weighted_range(200, 1), weighted_range(200, 2), POT, 500, "50%,100%", 1
    yield row("River, 200 hands (random weights), two sizes, one raise, gap 1e-9", spot, tight, 2)


def row(work: str, spot: tuple, options: str, most_seconds: int, most_gigabytes: int = 0) -> Row:
    seconds, megabytes = timed_alone(SETUP, f"lpgames.solve(River(*{spot!r}), {options})")
    target = f"{most_seconds} s" + (f", {most_gigabytes} GB" if most_gigabytes else "")
    met = seconds <= most_seconds and (not most_gigabytes or megabytes <= 1024 * most_gigabytes)
    return Row(work, seconds, target, met, note=f"{megabytes:.0f} MB")
