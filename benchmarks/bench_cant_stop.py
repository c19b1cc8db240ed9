"""Can't Stop: the anchor solver against a plain scalar kernel, and the other timed promises."""

import math
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import pairwise

import numpy as np
from harness import Row, timed
from plain_cant_stop import plain_value

import lpgames
from lpgames.catalog import CantStop
from lpgames.families.cant_stop.solve.blocks import Sweeper
from lpgames.families.cant_stop.solve.boxes import gather_stops, lay_out_turn
from lpgames.families.cant_stop.solve.lanes import LANES
from lpgames.families.cant_stop.solve.layout import Key, Layout, marker_placements
from lpgames.families.cant_stop.solve.plan import make_plan, turn_states
from lpgames.families.cant_stop.solve.sweep import sweep_batch
from lpgames.studies.cant_stop import PUBLISHED


def in_a_store(game: CantStop) -> lpgames.Solution:
    with tempfile.TemporaryDirectory() as folder:
        return lpgames.solve(game, store=folder)


def warm_up() -> None:
    in_a_store(CantStop(sides=3, length=3))
    lpgames.solve(CantStop(sides=2, length=1))
    lpgames.solve(CantStop(sides=2, length=1, columns_to_win=2, players=2))
    lpgames.evaluate(CantStop(), "rule-of-28", games=10)
    plain_value(CantStop(sides=2, length=1))


def against_the_plain_kernel() -> Iterator[Row]:
    game = CantStop(sides=4, length=3)
    plain_seconds, plain = timed(partial(plain_value, game))
    for label, solver in (("", lpgames.solve), (", with a store", in_a_store)):
        seconds, solution = timed(partial(solver, game), repeats=3)
        assert abs(solution.values[0] - plain) < 1e-5
        met = seconds < 3 and plain_seconds > 20 * seconds
        work = f"Can't Stop, sides 4, length 3{label}"
        yield Row(work, seconds, "3 s, and 20 times", met, "plain scalar numba", plain_seconds)


def published_boards() -> Iterator[Row]:
    times = {}
    for board, (_, turns) in PUBLISHED.items():
        times[board], solution = timed(partial(lpgames.solve, CantStop(*board)))
        assert round(solution.values[0], 3) == turns
    yield Row("Can't Stop, sides 5, length 1", times[5, 1], "10 s", times[5, 1] < 10)
    seconds = timed(partial(in_a_store, CantStop(5, 1)))[0]
    yield Row("Can't Stop, sides 5, length 1, with a store", seconds, "10 s", seconds < 10)
    total = sum(times.values())
    yield Row("Can't Stop, the ten published boards", total, "60 s", total < 60)


def estimated_seconds(game: CantStop) -> float:
    """Give the time on two cores that the command would print."""
    return make_plan(game, Layout(game.heights, game.columns_to_win), 2e-5).core_seconds / 2


def sampled_official_seconds(blocks: int = 24, batches: int = 150) -> dict[str, float]:
    """Time runs of batches in random official blocks on two threads, and scale that by states.

    The blocks below hold made-up values, so each batch is given the sweeps that a real one takes
    on average: two rough ones and a fine one. Give the seconds of each phase.
    """
    layout = Layout(CantStop().heights, 3)
    made_up = cache(lambda number: np.full(math.prod(layout.block_shape), 3, np.float32))

    def sample(key: Key) -> list[float]:
        fresh = map(made_up, range(layout.blocks))
        sweeper = Sweeper(layout, key, next(fresh), lambda lower: next(fresh))
        block, turn, search = sweeper.block, sweeper.turn, sweeper.search
        (order, starts), (rough, *halves) = sweeper.batches, search.sweeps
        rough.bust.view(np.float32)[:] = halves[0].bust.view(np.float64)[:] = 4
        first = random.Random(str(key)).randrange(len(starts) - batches)
        seconds, states = np.zeros(3), 0
        for start, end in pairwise(starts[first : first + batches + 1]):
            turn.anchors[:] = order[np.minimum(start + np.arange(LANES), end - 1)]
            if (needed := lay_out_turn(block, turn)) > 0:
                clock = [time.thread_time()]
                gather_stops(block, turn, search.stops, needed)
                for sweeps in ([rough, rough], halves[: 1 + (end - start > LANES // 2)]):
                    clock.append(time.thread_time())
                    for sweep in sweeps:
                        sweep_batch(turn, sweep, needed)
                seconds += np.diff([*clock, time.thread_time()])
                states += sum(map(marker_placements, turn.remaining.T[: end - start].tolist()))
        return [*seconds, states]

    keys = random.Random(0).sample(list(layout.kept_keys()), blocks)
    sample(keys[0])  # This loads the kernels.
    with ThreadPoolExecutor(2) as pool:
        *seconds, states = np.sum(list(pool.map(sample, keys)), axis=0)
    solved = sum(turn_states(layout)) * layout.blocks / layout.blocks_with_mirrors
    phases = "looking up stops", "rough sweeps", "the fine sweep"
    return {phase: part / states * solved / 2 for phase, part in zip(phases, seconds, strict=True)}


def long_runs() -> Iterator[Row]:
    game = CantStop(sides=5, length=2)
    seconds, solution = timed(partial(lpgames.solve, game))
    assert abs(solution.values[0] - 3.395564) < 1e-5
    note = f"The command estimates {estimated_seconds(game):.0f} s."
    yield Row("Can't Stop, sides 5, length 2", seconds, "14 s", seconds < 14, note=note)
    seconds, sampled = estimated_seconds(CantStop()), sampled_official_seconds()
    total = sum(sampled.values())
    shares = ", ".join(f"{part / total:.0%} in {phase}" for phase, part in sampled.items())
    note = f"A timed sample of its batches gives {total / 3600:.0f} hours: {shares}."
    work = "Can't Stop, the official board, projected"
    yield Row(work, seconds, "15 hours", seconds < 15 * 3600, note=note)
    work = "Can't Stop, the official board, sampled"
    yield Row(work, total, "within 20% of the projection", abs(seconds / total - 1) < 0.2)


def rows() -> Iterator[Row]:
    warm_up()
    yield from against_the_plain_kernel()
    yield from published_boards()
    yield from long_runs()
    seconds, solution = timed(partial(lpgames.solve, CantStop(sides=3, length=1, players=2)))
    assert abs(solution.values[0] - 0.7600690642) < 1e-9
    yield Row("Can't Stop, two players, sides 3, length 1", seconds, "30 s", seconds < 30)
    seconds, played = timed(partial(lpgames.evaluate, CantStop(), "rule-of-28", games=10**6))
    assert abs(played.values[0] - 10.83) < 0.06
    yield Row("Can't Stop, a million games by the rule of 28", seconds, "10 s", seconds < 10)
