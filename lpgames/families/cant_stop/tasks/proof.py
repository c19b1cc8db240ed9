"""Solve Can't Stop, and turn the residuals of its anchors into proven bounds."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from lpgames.catalog.cant_stop import CantStop, Position
from lpgames.core.progress import task
from lpgames.core.results import Certificate
from lpgames.core.rules import starting_state
from lpgames.errors import CertificationError, InputError, TooLargeError
from lpgames.families.cant_stop.solve.layout import Layout
from lpgames.families.cant_stop.solve.one_by_one import (
    AnchorSolver,
    by_value_iteration,
    solve_one_by_one,
)
from lpgames.families.cant_stop.solve.plan import Plan, make_plan
from lpgames.families.cant_stop.solve.play import BestPlay, Solo, roll_count, state_count
from lpgames.families.cant_stop.solve.rivals import Race
from lpgames.families.cant_stop.solve.solitaire import Resources, largest_residual, solve_table
from lpgames.families.cant_stop.solve.table import Table
from lpgames.families.cant_stop.verify import residuals as verifier
from lpgames.families.cant_stop.verify.policies import ground_gained
from lpgames.game import State
from lpgames.numerics import lp

COARSE, FINE = 2e-5, 1e-9
SMALL_STATES = 250_000
"""Up to here the default tolerance is `FINE`."""

SMALL_ROLLS = 2_500_000
"""Up to this `roll_count`, the cross-check covers every anchor."""

MOST_ROLLS_ONE_BY_ONE = 20_000_000
EFFORT = 1_000_000
"""How many placements of markers the verifier tries on a large board. Small ones get them all."""

_WHOLE_BOARD_EFFORT = 5


@dataclass(frozen=True)
class Proof:
    """The best play, and what its table is proven to be within.

    Attributes
    ----------
    error
        Alone, the largest residual. With more players, the largest error in a chance of winning.
    """

    play: BestPlay
    anchors: int
    error: float
    evidence: str

    def bounds(self, state: Position) -> tuple[float, float]:
        """Enclose the first player's value at a state."""
        value = float(self.play.value(state)[0])
        if self.play.game.players > 1:
            return max(value - self.error, 0), min(value + self.error, 1)
        # Within a turn, the cost of that turn is certain.
        sure = int(state != self.play.game.anchor(state))
        low, high = (sure + (value - sure) / (1 + sign * self.error) for sign in (1, -1))
        slack = sure * verifier.rounding(self.play.game, state, 2 * value) + 2 * math.ulp(value)
        return low - slack, high + slack

    @property
    def certificate(self) -> Certificate:
        players = self.play.game.players
        nash_conv = 2 * players * self.error if players > 1 else None
        bounds = self.bounds(self.play.start) if players <= 2 else None
        return Certificate("float", self.evidence, bounds, nash_conv)


def read_start(game: CantStop, position: State | str | None) -> Position:
    """Find the state to start from, and refuse one at which the game is over."""
    start = starting_state(game, position)
    if not isinstance(start, Position):
        raise InputError(f"Expected a Can't Stop position, found {position!r:.60}.")
    if game.winner(start) is not None:
        raise InputError(f"The game is over at {game.state_name(start)!r}.")
    return start


def prove(
    game: CantStop,
    start: Position,
    *,
    method: str = "newton",
    tolerance: float | None = None,
    resources: Resources | None = None,
    solver: str | None = None,
) -> Proof:
    """Solve all that can follow `start`, and check it."""
    if tolerance is None:
        # A store may hold the whole board, even when only an endgame is asked for.
        scope = game.start() if resources and resources.store else start
        tolerance = FINE if game.players > 1 or state_count(game, scope) <= SMALL_STATES else COARSE
    if game.players > 1:
        proof = certify(BestPlay(Race(game, start, newton=method == "newton")))
    elif method == "newton":
        table = solve_table(game, game.remaining(start), tolerance, resources or Resources())
        proof = certify(BestPlay(Solo(game, start, table)))
    else:
        table = _one_by_one(game, start, anchor_solver(method, solver), tolerance)
        proof = certify(BestPlay(Solo(game, start, table)), afresh=Resources())
    lower, upper = proof.bounds(start)
    width = max(upper - lower, float(proof.certificate.nash_conv or 0))
    if not width <= tolerance:
        raise CertificationError(
            f"The value is only proven to within {width:.3g}, not the tolerance of {tolerance:g}."
            " Raise it with --tolerance."
        )
    return proof


def anchor_solver(method: str, solver: str | None = None) -> AnchorSolver:
    """Find how a method other than Newton's solves one anchor."""
    if method != "lp":
        return by_value_iteration
    from lpgames.families.cant_stop.solve.turn_lp import cost_of_turn

    return partial(cost_of_turn, backend=lp.named_backend(solver) if solver else None)


def _one_by_one(game: CantStop, start: Position, solver: AnchorSolver, tolerance: float) -> Table:
    if (count := roll_count(game, start)) > MOST_ROLLS_ONE_BY_ONE:
        raise TooLargeError(
            f"This method is for up to {MOST_ROLLS_ONE_BY_ONE:,} states times rolls, and this "
            f"has {count:.3g}. Use newton; --cross-check then solves a sample of anchors by LP."
        )
    layout = Layout(game.remaining(start), game.columns_to_win)
    plan = Plan(layout, make_plan(game, layout, tolerance).residual, "float64")
    return Table.holding(plan, solve_one_by_one(layout, solver)[0])


def certify(
    play: BestPlay, *, afresh: Resources | None = None, effort: int = EFFORT, seed: int = 0
) -> Proof:
    """Put a table before the verifier, and raise `CertificationError` if it fails.

    The one-player kernel measures each residual as it writes a value. With `afresh`, it measures
    them all again first.
    """
    if isinstance(play.anchors, Race):
        return _certify_race(play)
    game, start, table = play.game, play.start, play.anchors.table
    allowed = table.plan.residual
    if afresh and not (worst := largest_residual(table, afresh)) <= allowed:
        raise CertificationError(
            f"The table is wrong: an anchor has a residual of {worst:.3g}, above {allowed:.3g}."
        )
    anchors = Layout(game.remaining(start), game.columns_to_win).anchors
    count = effort // verifier.turn_size(game, start) + 2
    whole = anchors <= _WHOLE_BOARD_EFFORT * count
    batches = (
        verifier.every_anchor(game, start)
        if whole
        else verifier.some_anchors(game, start, count, seed)
    )
    noise = verifier.rounding(game, start, 2 + 2 * float(play.value(start)[0]))
    for boards in batches:
        errors = verifier.residuals(game, start, play.anchors.lookup, boards, 0).errors
        if not errors.max() <= allowed + noise:
            name = game.state_name(Position((tuple(boards[errors.argmax(), 0].tolist()),)))
            raise CertificationError(
                f"The table is wrong: the anchor {name!r} has a residual of {errors.max():.3g}, "
                f"above {allowed:.3g}."
            )
    evidence = (
        f"The residual over one turn is at most {allowed:.1e} at each of the {anchors:,} anchors, "
        "rounding included. A verifier that shares no code with the solver confirmed that at "
        + ("all of them." if whole else f"a sample of {count:,}.")
    )
    if table.store and not (whole or afresh):
        evidence += " A stored block's residuals were measured when it was written."
    return Proof(play, anchors, allowed, evidence)


def _certify_race(play: BestPlay) -> Proof:
    """Residuals add up over the turns, and while one player stalls the others still gain ground."""
    game, start = play.game, play.start
    residual, stalling, anchors = 0.0, 0.0, 0
    with task("Checking") as advance:
        for boards in verifier.every_anchor(game, start):
            found = [
                verifier.residuals(game, start, play.anchors.lookup, boards, mover)
                for mover in range(game.players)
            ]
            residual = max(residual, *(float(own.errors.max()) for own in found))
            busts = np.sort([own.busts for own in found], axis=0)
            stalling = max(stalling, float(busts[1:].prod(axis=0).max()))
            anchors += game.players * len(boards)
            advance(game.players * len(boards))
    if not stalling < 1:
        raise CertificationError("No bound holds: on some board, the best play is never to bank.")
    ground = game.players * sum(game.heights) - ground_gained(game, start.banked)
    turns = 1 + game.players * ground / (1 - stalling)
    evidence = (
        f"A verifier that shares no code with the solver found a residual over one turn of at most "
        f"{residual:.1e} at each of the {anchors:,} anchors. Whatever one player does, the game "
        f"lasts under {math.ceil(turns):,} turns on average."
    )
    return Proof(play, anchors, turns * (residual + verifier.rounding(game, start, 1)), evidence)
