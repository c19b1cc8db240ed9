import random
from itertools import product

import numpy as np
import pytest

import lpgames
from lpgames.catalog import CantStop
from lpgames.catalog.cant_stop import Position
from lpgames.families.cant_stop.solve.batches import Batches
from lpgames.families.cant_stop.solve.blocks import Sweeper
from lpgames.families.cant_stop.solve.layout import Layout, marker_placements
from lpgames.families.cant_stop.solve.one_by_one import by_value_iteration, solve_one_by_one
from lpgames.families.cant_stop.solve.plan import make_plan, turn_states
from lpgames.families.cant_stop.solve.solitaire import Resources, largest_residual, solve_table


def random_board(seed):
    generator = random.Random(seed)
    sides = generator.choice([2, 3, 3, 4])
    top = [generator.randint(seed % 3 > 0, {2: 5, 3: 3, 4: 2}[sides]) for _ in range(2 * sides - 1)]
    if seed % 2:
        top[sides:] = top[sides - 2 :: -1]
    to_win = generator.randint(min(top.count(0) + 1, len(top)), len(top))
    return CantStop(sides, 5, columns_to_win=to_win), tuple(top), generator.choice([1, 20, 10**5])


@pytest.mark.parametrize("seed", range(8))
def test_the_kernel_matches_the_readable_rules_at_every_anchor(seed):
    game, top, entries = random_board(seed)
    [expected] = solve_one_by_one(Layout(top, game.columns_to_win), by_value_iteration)
    grid = np.argwhere(np.ones(expected.shape))
    for tolerance in (2e-5, 1e-9):
        table = solve_table(game, top, tolerance, Resources(block_entries=entries))
        lower, upper = (table.values(grid) / (1 + sign * table.plan.residual) for sign in (1, -1))
        assert (lower - 1e-11 <= expected.ravel()).all()
        assert (expected.ravel() <= upper + 1e-11).all()
        assert upper[-1] - lower[-1] <= tolerance
        assert largest_residual(table, Resources()) <= table.plan.residual


@pytest.mark.parametrize("seed", range(12))
def test_the_counts_match_a_listing(seed):
    game, top, entries = random_board(seed)
    layout = Layout(top, game.columns_to_win, entries)
    anchors = [a for a in product(*(range(t + 1) for t in top)) if not layout.is_won(a)]
    keys = list(layout.kept_keys())
    assert (layout.anchors, layout.blocks) == (len(anchors), len(keys))
    assert sum(turn_states(layout)) == sum(1 + marker_placements(a) for a in anchors)
    for place, key in enumerate(keys):
        assert layout.just_below(key) <= set(keys[:place])


def test_a_board_with_long_columns_passes_the_verifier():
    lower, upper = lpgames.solve(CantStop(2, 21, 0, 1)).certificate.bounds
    assert 0 < upper - lower <= 2e-5


def test_a_batch_takes_the_sweeps_that_the_projection_assumes():
    layout = Layout((5, 7, 9, 7, 5), 3)
    values = np.zeros(np.prod(layout.block_shape), np.float32)
    sweeper = Sweeper(layout, (), values, fetch=None)
    assert sweeper.solve(9e-7) <= 9e-7  # The official board's residual.
    rough, fine = sweeper.search.counts
    sweeper.measure()
    batches = sweeper.search.counts[1] - fine
    assert batches < rough < 2.3 * batches
    assert batches <= fine < 1.1 * batches


def test_a_poor_slope_is_mended_even_when_the_guess_is_close():
    layout = Layout((2, 30, 30), 3)
    sweeper = Sweeper(layout, (), np.zeros(np.prod(layout.block_shape), np.float32), fetch=None)
    for anchor in sweeper.batches.order:
        sweeper.batches = Batches(np.array([anchor]), np.arange(2))
        sweeper.search.slopes[:] = sweeper.search.counts[:] = 0
        assert sweeper.solve(1e-6) <= 1e-6
        assert sweeper.search.counts[1] <= 6


def test_a_smaller_board_is_part_of_a_larger_one(reference):
    game = CantStop(sides=3, length=3)
    table = solve_table(game, game.heights, 1e-9, Resources())
    known = float(reference("cant-stop", "sides=3 length=1"))
    assert table.value(CantStop(3, 1).heights) == pytest.approx(known, abs=1e-9)
    assert game.remaining(Position(((2,) * 5,))) == CantStop(3, 1).heights


@pytest.mark.parametrize(
    ("board", "measured", "threads"),
    [((2, 40, 5), 8.6, 1), ((4, 3), 2.9, 2), ((5, 1), 9.4, 4)],
)
def test_the_estimate_is_near_the_recorded_core_seconds(board, measured, threads):
    game = CantStop(*board)
    plan = make_plan(game, Layout(game.heights, 3), 2e-5)
    assert measured / 2 < plan.core_seconds < measured * 2
    assert plan.useful_threads == threads


def test_the_official_table_is_planned_without_listing_it():
    game = CantStop()
    plan = make_plan(game, Layout(game.heights, 3), 2e-5)
    assert (plan.layout.anchors, plan.dtype) == (6_066_786_123, "float32")
    assert 12e9 < plan.table_bytes < 14e9
    assert plan.least_bytes < 2.5e9
