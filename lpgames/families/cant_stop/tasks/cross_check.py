"""Hold a solved Can't Stop table against the other methods."""

import random
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lpgames.catalog.cant_stop import CantStop, Position
from lpgames.core.arrays import Floats
from lpgames.core.policies import GivenPolicy
from lpgames.core.progress import task
from lpgames.errors import CertificationError
from lpgames.families.cant_stop.solve.layout import Layout, marker_placements
from lpgames.families.cant_stop.solve.one_by_one import after_stopping, solve_one_by_one
from lpgames.families.cant_stop.solve.plan import Plan
from lpgames.families.cant_stop.solve.play import BestPlay, Solo, roll_count
from lpgames.families.cant_stop.solve.rivals import Race
from lpgames.families.cant_stop.solve.solitaire import Resources, solve_table
from lpgames.families.cant_stop.solve.table import Table
from lpgames.families.cant_stop.solve.turn_graph import turn_graph
from lpgames.families.cant_stop.solve.turn_lp import cost_of_turn
from lpgames.families.cant_stop.tasks.proof import (
    EFFORT,
    FINE,
    SMALL_ROLLS,
    Proof,
    anchor_solver,
    certify,
)
from lpgames.families.cant_stop.verify.residuals import every_anchor, some_anchors
from lpgames.simulation.estimates import simulate

AGREEMENT = 1e-8
SAMPLED_ANCHORS = 20
LARGEST_SAMPLED_TURN = 1500
GAMES = 2000

_STANDARD_ERRORS = 5
_DRAWS = 2000


class CrossCheck(NamedTuple):
    """The first player's value by each method, what was compared, and how widely."""

    values: dict[str, float]
    sentence: str
    sampled: bool


def cross_check(proof: Proof, method: str, resources: Resources, seed: int) -> CrossCheck:
    """Compare the methods, and raise `CertificationError` if they disagree."""
    anchors = proof.play.anchors
    if isinstance(anchors, Race):
        return _in_a_race(proof, anchors, method, seed)
    if roll_count(anchors.game, anchors.start) <= SMALL_ROLLS:
        return _at_every_anchor(anchors, method)
    certify(proof.play, afresh=resources, effort=20 * EFFORT, seed=seed)
    return _by_sample(proof, anchors, method, seed)


def _at_every_anchor(solo: Solo, method: str) -> CrossCheck:
    game, top = solo.game, solo.game.remaining(solo.start)
    shape = [steps + 1 for steps in top]
    grid = np.argwhere(np.ones(shape))
    tables = {method: solo.table.values(grid).reshape(shape)}
    if method != "newton":
        tables["newton"] = solve_table(game, top, FINE, Resources()).values(grid).reshape(shape)
    others = [name for name in ("lp", "value-iteration") if name != method]
    solved = solve_one_by_one(Layout(top, game.columns_to_win), *map(anchor_solver, others))
    tables |= dict(zip(others, solved, strict=True))
    gaps = np.nan_to_num(np.ptp(list(tables.values()), axis=0), nan=np.inf)
    worst = tuple(grid[gaps.argmax()])
    climbed = tuple(int(h - left) for h, left in zip(game.heights, worst, strict=True))
    _require_agreement(game, Position((climbed,)), {n: t[worst] for n, t in tables.items()})
    sentence = f"The three methods agree to {gaps.max():.1e} at every anchor."
    values = {name: _at_start(solo, table) for name, table in tables.items()}
    return CrossCheck(values, sentence, sampled=False)


def _at_start(solo: Solo, values: Floats) -> float:
    """Give the start's value by another table. The start may lie within a turn."""
    layout = Layout(solo.game.remaining(solo.start), solo.game.columns_to_win)
    table = Table.holding(Plan(layout, solo.table.plan.residual, "float64"), values)
    return float(BestPlay(Solo(solo.game, solo.start, table)).value(solo.start)[0])


def _by_sample(proof: Proof, solo: Solo, method: str, seed: int) -> CrossCheck:
    game, start, table = solo.game, solo.start, solo.table
    drawn = np.concatenate(list(some_anchors(game, start, _DRAWS, seed)))
    distinct = dict.fromkeys(Position((tuple(board[0]),)) for board in drawn.tolist())
    # Those within the limit keep their random order, and the rest follow, smallest first.
    anchors = sorted(
        distinct, key=lambda a: max(marker_placements(game.remaining(a)), LARGEST_SAMPLED_TURN)
    )[:SAMPLED_ANCHORS]
    largest_gap = 0.0
    with task("Solving sampled anchors", total=len(anchors)) as advance:
        for anchor in anchors:
            remaining = game.remaining(anchor)
            turn, stored = turn_graph(remaining), table.value(remaining)
            found = cost_of_turn(turn, 1 + table.values(after_stopping(remaining, turn)))
            # A turn banks at least once in `stored` tries, which bounds what a residual can do.
            slack = 1.01 * proof.error * stored
            _require_agreement(game, anchor, {method: stored, "lp": found}, slack)
            largest_gap = max(largest_gap, abs(found - stored))
            advance(1)
    value = float(proof.play.value(start)[0])
    mean, error = _simulated(proof, method, seed)
    sentence = (
        f"The cross-check is sampled: {len(anchors)} anchors agree with their own LPs to "
        f"{largest_gap:.1e}, and {GAMES:,} games of the policy took {mean:.3f} turns on average, "
        f"with a standard error of {error:.3f}. Every residual was measured again."
    )
    return CrossCheck({method: value, "simulation (sampled)": mean}, sentence, sampled=True)


def _simulated(proof: Proof, method: str, seed: int) -> tuple[float, float]:
    play = proof.play
    policy = GivenPolicy("optimal", function=play.best)
    played = simulate(play.game, [policy], play.start, games=GAMES, seed=seed)
    mean, error = played.values[0], played.standard_error or 0.0
    found = {method: float(play.value(play.start)[0]), "simulation": mean}
    # Where second turns are rare, a sample may hold none and show no spread.
    _require_agreement(play.game, play.start, found, _STANDARD_ERRORS * (error + 3 / GAMES))
    return mean, error


def _in_a_race(proof: Proof, race: Race, method: str, seed: int) -> CrossCheck:
    game, start = race.game, race.start
    rival = "value-iteration" if method == "newton" else "newton"
    other = Race(game, start, newton=rival == "newton")
    if not (gap := float(abs(race.values - other.values).max())) <= AGREEMENT:
        raise CertificationError(f"{method} and {rival} differ by {gap:.3g} at some anchor.")
    boards = np.concatenate(list(every_anchor(game, start)))
    generator = random.Random(seed)
    sample = generator.sample(range(len(boards)), min(len(boards), SAMPLED_ANCHORS))
    for board in boards[sample].tolist():
        anchor = Position(tuple(map(tuple, board)), generator.randrange(game.players))
        turn = turn_graph(game.remaining(anchor))
        costs = -race.stops(anchor, turn)[:, anchor.player]
        found = {method: race.at(anchor)[anchor.player], "lp": -cost_of_turn(turn, costs, costs[0])}
        _require_agreement(game, anchor, found)
    sentence = (
        f"The two methods agree to {gap:.1e} at every anchor, and an LP confirms the mover's "
        f"best reply at {len(sample)} sampled ones."
    )
    plays = {method: proof.play, rival: BestPlay(other)}
    values = {name: float(play.value(start)[0]) for name, play in plays.items()}
    return CrossCheck(values, sentence, sampled=False)


def _require_agreement(
    game: CantStop, state: Position, found: Mapping[str, float], slack: float = 0
) -> None:
    if not np.ptp(list(found.values())) <= AGREEMENT + slack:
        listed = "; ".join(f"{name} {value:.12g}" for name, value in found.items())
        raise CertificationError(f"The methods disagree at {game.state_name(state)!r}: {listed}.")
