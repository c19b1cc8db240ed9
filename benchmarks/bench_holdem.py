"""Hold'em, against a stated baseline.

postflop-solver is not run here. Its times were taken on one thread of a machine on which the plain
Can't Stop kernel took 45 s. That kernel is timed again, to scale them and the targets.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import Row, timed, timed_alone
from plain_cant_stop import plain_value

from lpgames.catalog import CantStop

ROOT = Path(__file__).parents[1]
PLAIN_SECONDS = 45
PEER = "postflop-solver, one core (stated baseline)"
SETUP = """
import tomllib, lpgames
from lpgames.catalog import game_class
def spot(name):
    settings = tomllib.loads(open({root!r} + f'/{{name}}.toml').read())
    return game_class(settings.pop('game'))(**settings)
lpgames.solve(spot({warm_up!r}), method={method!r})
"""
# The spot, the mean gain in % of the pot, that as a tolerance, the value, and the stated seconds.
CASES = (
    ("flop-benchmark", 0.5, 1.8, 105.11, 94, 15),
    ("flop-benchmark", 0.1, 0.36, 105.11, 205, 35),
    ("turn-benchmark", 0.1, 0.4, 91.96, 2.4, 0.5),
)


def rows() -> Iterator[Row]:
    plain_value(CantStop(sides=2, length=1))
    scale = timed(partial(plain_value, CantStop(sides=4, length=3)))[0] / PLAIN_SECONDS
    setup = SETUP.format(root=str(ROOT), warm_up="games/turn-small", method="cfr")
    timed_alone(setup, "")  # Compiling would count towards the peak memory.
    for name, gain, tolerance, value, peer_seconds, most_seconds in CASES:
        seconds, megabytes = timed_alone(
            setup,
            f"solution = lpgames.solve(spot('games/{name}'), tolerance={tolerance})\n"
            "low, high = solution.certificate.bounds\n"
            f"assert low - 0.01 < {value} < high + 0.01",
        )
        yield Row(
            f"Hold'em, `{name}.toml` to a mean gain of {gain}% of the pot, check included",
            seconds,
            f"{scale * most_seconds:.2g} s, 1.5 GB",
            seconds <= scale * most_seconds and megabytes * 2**20 <= 1.5e9,
            PEER,
            scale * peer_seconds,
            note=f"{megabytes:.0f} MB; stated times scaled by {scale:.2f}",
        )
    setup = SETUP.format(root=str(ROOT), warm_up="games/river-dry-king", method="sequence")
    seconds, _ = timed_alone(
        f"import cvxpy{setup}", "lpgames.solve(spot('benchmarks/river-with-raise'))"
    )
    work = "River, `river-with-raise.toml` by the LP"
    yield Row(work, seconds, f"{scale * 1.5:.2g} s", seconds <= scale * 1.5)
