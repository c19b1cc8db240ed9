"""Hold a solved Can't Stop table against the other methods.

A small solitaire board is solved again by ``lp`` and ``value-iteration`` on the readable rules, and
all must agree at every anchor. On a larger one, every residual is measured again, a sample of
anchors is held to each one's own LP, and games of the policy must average its value. With several
players, ``value-iteration`` checks every anchor, and the mover's LP a sample.
"""

import random
from collections.abc import Iterator, Mapping

import numpy as np

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import Position
from lpgames.core.family import Attempt
from lpgames.core.policies import GivenPolicy
from lpgames.core.progress import task
from lpgames.core.proofs import Opinion
from lpgames.core.results import Verdict
from lpgames.errors import CertificationError
from lpgames.families.cant_stop.solve.layout import Layout, marker_placements
from lpgames.families.cant_stop.solve.one_by_one import anchor_solver, solve_one_by_one
from lpgames.families.cant_stop.solve.plan import Plan
from lpgames.families.cant_stop.solve.play import BestPlay, Solo, roll_count
from lpgames.families.cant_stop.solve.rivals import Race
from lpgames.families.cant_stop.solve.solitaire import Resources, solve_table
from lpgames.families.cant_stop.solve.table import Table
from lpgames.families.cant_stop.solve.turn_graph import turn_graph
from lpgames.families.cant_stop.solve.turn_lp import cost_of_turn
from lpgames.families.cant_stop.tasks.proof import EFFORT, FINE, SMALL_ROLLS, TableProof, certify
from lpgames.families.cant_stop.verify.residuals import every_anchor, some_anchors
from lpgames.simulation.estimates import simulate

AGREEMENT = 1e-8
SAMPLED_ANCHORS = 20
LARGEST_SAMPLED_TURN = 1500
GAMES = 2000

_STANDARD_ERRORS = 5
_DRAWS = 2000


def second_opinions(proof: TableProof, attempt: Attempt) -> Iterator[Opinion]:
    """Value the start in other ways. Raise `CertificationError` if they disagree at an anchor."""
    anchors, method, seed = proof.play.anchors, attempt.method, attempt.options.seed or 0
    if isinstance(anchors, Race):
        yield _in_a_race(anchors, method, seed)
    elif roll_count(anchors.game, anchors.start) <= SMALL_ROLLS:
        yield from _at_every_anchor(anchors, method)
    else:
        resources = Resources.asked(attempt.options)
        again = certify(proof.play, afresh=resources, effort=20 * EFFORT, seed=seed)
        if isinstance(again, Verdict):
            raise CertificationError(again.problems[0])
        yield _by_sample(proof, anchors, method, seed)


def _opinion(method: str, anchors: Solo | Race, evidence: str) -> Opinion:
    value = float(BestPlay(anchors).value(anchors.start)[0])
    bounds = value - AGREEMENT, value + AGREEMENT
    return Opinion(method, value, bounds, evidence, {"cross_check_scope": "all"})


def _at_every_anchor(solo: Solo, method: str) -> Iterator[Opinion]:
    game, top = solo.game, solo.game.remaining(solo.start)
    shape, layout = [steps + 1 for steps in top], Layout(top, game.columns_to_win)
    grid = np.argwhere(np.ones(shape))
    tables = {method: solo.table.values(grid).reshape(shape)}
    if method != "newton":
        tables["newton"] = solve_table(game, top, FINE, Resources()).values(grid).reshape(shape)
    others = [name for name in ("lp", "value-iteration") if name != method]
    tables |= zip(others, solve_one_by_one(layout, *map(anchor_solver, others)), strict=True)
    gaps = np.nan_to_num(np.ptp(list(tables.values()), axis=0), nan=np.inf)
    worst = tuple(grid[gaps.argmax()])
    climbed = tuple(int(h - left) for h, left in zip(game.heights, worst, strict=True))
    _require_agreement(game, Position((climbed,)), {n: t[worst] for n, t in tables.items()})
    sentence = f"The three methods agree to {gaps.max():.1e} at every anchor."
    for name, evidence in zip(list(tables)[1:], ("", sentence), strict=True):
        table = Table.holding(Plan(layout, solo.table.plan.residual, "float64"), tables[name])
        yield _opinion(name, Solo(game, solo.start, table), evidence)


def _by_sample(proof: TableProof, solo: Solo, method: str, seed: int) -> Opinion:
    game, start = solo.game, solo.start
    drawn = np.concatenate(list(some_anchors(game, start, _DRAWS, seed)))
    distinct = dict.fromkeys(Position((tuple(board[0]),)) for board in drawn.tolist())
    # Those within the limit keep their random order, and the rest follow, smallest first.
    anchors = sorted(
        distinct, key=lambda a: max(marker_placements(game.remaining(a)), LARGEST_SAMPLED_TURN)
    )[:SAMPLED_ANCHORS]
    largest_gap = 0.0
    with task("Solving sampled anchors", total=len(anchors)) as advance:
        for anchor in anchors:
            turn, stored = turn_graph(game.remaining(anchor)), solo.at(anchor)[0]
            found = cost_of_turn(turn, solo.stops(anchor, turn)[:, 0])
            # A turn banks at least once in `stored` tries, which bounds what a residual can do.
            slack = 1.01 * proof.error * stored
            _require_agreement(game, anchor, {method: stored, "lp": found}, slack)
            largest_gap = max(largest_gap, abs(found - stored))
            advance(1)
    policy = GivenPolicy("optimal", function=proof.play.best)
    played = simulate(game, [policy], start, games=GAMES, seed=seed)
    mean, error = played.values[0], played.standard_error or 0.0
    # Where second turns are rare, a sample may hold none and show no spread.
    slack = _STANDARD_ERRORS * (error + 3 / GAMES)
    evidence = (
        f"The cross-check is sampled: {len(anchors)} anchors agree with their own LPs to "
        f"{largest_gap:.1e}, and {GAMES:,} games of the policy took {mean:.3f} turns on average, "
        f"with a standard error of {error:.3f}. Every residual was measured again."
    )
    details = {"cross_check_scope": "sampled"}
    return Opinion("simulation (sampled)", mean, (mean - slack, mean + slack), evidence, details)


def _in_a_race(race: Race, method: str, seed: int) -> Opinion:
    game, start = race.game, race.start
    second = "value-iteration" if method == "newton" else "newton"
    other = Race(game, start, newton=second == "newton")
    if not (gap := float(abs(race.values - other.values).max())) <= AGREEMENT:
        raise CertificationError(f"{method} and {second} differ by {gap:.3g} at some anchor.")
    boards = np.concatenate(list(every_anchor(game, start)))
    generator = random.Random(seed)
    sample = generator.sample(range(len(boards)), min(len(boards), SAMPLED_ANCHORS))
    for board in boards[sample].tolist():
        anchor = Position(tuple(map(tuple, board)), generator.randrange(game.players))
        turn = turn_graph(game.remaining(anchor))
        costs = -race.stops(anchor, turn)[:, anchor.player]
        found = {method: race.at(anchor)[anchor.player], "lp": -cost_of_turn(turn, costs, costs[0])}
        _require_agreement(game, anchor, found)
    evidence = (
        f"The two methods agree to {gap:.1e} at every anchor, and an LP confirms the mover's "
        f"best reply at {len(sample)} sampled ones."
    )
    return _opinion(second, other, evidence)


def _require_agreement(
    game: CantStop, state: Position, found: Mapping[str, float], slack: float = 0
) -> None:
    if not np.ptp(list(found.values())) <= AGREEMENT + slack:
        listed = "; ".join(f"{name} {value:.12g}" for name, value in found.items())
        raise CertificationError(f"The methods disagree at {game.state_name(state)!r}: {listed}.")
