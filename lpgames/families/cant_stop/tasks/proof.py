"""Turn the residuals of a table of Can't Stop anchors into proven bounds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import Position
from lpgames.core.options import Options
from lpgames.core.progress import task
from lpgames.core.proofs import Proof
from lpgames.core.results import Certificate, Scope, Verdict
from lpgames.errors import flag
from lpgames.families.cant_stop.solve.layout import Layout
from lpgames.families.cant_stop.solve.play import (
    AnchorValues,
    BestPlay,
    BestStrategy,
    Solo,
    roll_count,
    state_count,
)
from lpgames.families.cant_stop.solve.rivals import Race
from lpgames.families.cant_stop.solve.solitaire import Resources, largest_residual
from lpgames.families.cant_stop.verify import residuals as verifier
from lpgames.families.cant_stop.verify.policies import ground_gained
from lpgames.families.cant_stop.views import views_of

COARSE, FINE = 2e-5, 1e-9
SMALL_STATES = 250_000
"""Up to here the default tolerance is `FINE`."""

SMALL_ROLLS = 2_500_000
"""Up to this `roll_count`, the cross-check covers every anchor."""

EFFORT = 1_000_000
"""How many placements of markers the verifier tries on a large board. Small ones get them all."""

_WHOLE_BOARD_EFFORT = 5


@dataclass(frozen=True, kw_only=True, eq=False)
class TableProof(Proof):
    """The best play, and its `error`: alone a residual, and otherwise in a chance of winning."""

    play: BestPlay
    error: float

    def bounds(self, state: Position) -> tuple[float, float]:
        """Enclose the first player's value at a state."""
        return _bounds(self.play, self.error, state)


Prover: TypeAlias = Callable[[Position, float | None], TableProof]
"""Solves and checks all that can follow a state, to a tolerance."""


class _Finding(NamedTuple):
    anchors: int
    error: float
    evidence: str
    scope: Scope = "float"


def tolerance_for(game: CantStop, start: Position, options: Options) -> float:
    """Say how far apart the bounds may be."""
    if options.cross_check and roll_count(game, start) <= SMALL_ROLLS:
        return FINE if options.tolerance is None else min(options.tolerance, FINE)
    if options.tolerance is not None:
        return options.tolerance
    # A store may hold the whole board, even when only an endgame is asked for.
    top = game.start() if options.store else start
    return FINE if game.players > 1 or state_count(game, top) <= SMALL_STATES else COARSE


def certify(
    play: BestPlay,
    tolerance: float = math.inf,
    *,
    afresh: Resources | None = None,
    effort: int = EFFORT,
    seed: int = 0,
) -> TableProof | Verdict:
    """Put a table before the verifier.

    The one-player kernel measures each residual as it writes a value. With `afresh`, it measures
    them all again first.
    """
    table, players = play.anchors, play.game.players
    found = (
        _check_race(table) if isinstance(table, Race) else _check_solo(table, afresh, effort, seed)
    )
    if isinstance(found, str):
        return Verdict((found,))
    lower, upper = _bounds(play, found.error, play.start)
    nash_conv = 2 * players * found.error if players > 1 else None
    if not (width := max(upper - lower, nash_conv or 0)) <= tolerance:
        doubt = f"The value is only proven to within {width:.3g}, not the tolerance of"
        return Verdict((f"{doubt} {tolerance:g}. Raise it with {flag('tolerance')}.",))
    bounds = (lower, upper) if players <= 2 else None
    return TableProof(
        values=tuple(play.value(play.start).tolist()),
        policy=tuple(BestStrategy(play, player) for player in range(players)),
        certificate=Certificate(found.scope, found.evidence, bounds, nash_conv),
        state_values=AnchorValues(play, found.anchors),
        details={"anchors": found.anchors},
        views=views_of(play, found.anchors),
        play=play,
        error=found.error,
    )


def _bounds(play: BestPlay, error: float, state: Position) -> tuple[float, float]:
    value = float(play.value(state)[0])
    if play.game.players > 1:
        return max(value - error, 0), min(value + error, 1)
    # Within a turn, the cost of that turn is certain.
    sure = int(state != play.game.anchor(state))
    low, high = (sure + (value - sure) / (1 + sign * error) for sign in (1, -1))
    slack = sure * verifier.rounding(play.game, state, 2 * value) + 2 * math.ulp(value)
    return low - slack, high + slack


def _check_solo(solo: Solo, afresh: Resources | None, effort: int, seed: int) -> _Finding | str:
    """Give what the residuals prove, or the fault."""
    game, start, table = solo.game, solo.start, solo.table
    allowed = table.plan.residual
    if afresh and not (worst := largest_residual(table, afresh)) <= allowed:
        return f"The table is wrong: an anchor has a residual of {worst:.3g}, above {allowed:.3g}."
    anchors = Layout(game.remaining(start), game.columns_to_win).anchors
    count = effort // verifier.turn_size(game, start) + 2
    whole = anchors <= _WHOLE_BOARD_EFFORT * count
    batches = (
        verifier.every_anchor(game, start)
        if whole
        else verifier.some_anchors(game, start, count, seed)
    )
    noise = verifier.rounding(game, start, 2 + 2 * float(BestPlay(solo).value(start)[0]))
    for boards in batches:
        errors = verifier.residuals(game, start, solo.lookup, boards, 0).errors
        if not errors.max() <= allowed + noise:
            name = game.state_name(Position((tuple(boards[errors.argmax(), 0].tolist()),)))
            return (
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
    return _Finding(anchors, allowed, evidence, "float" if whole else "sampled")


def _check_race(race: Race) -> _Finding | str:
    """Residuals add up over the turns, and while one player stalls the others still gain ground."""
    game, start = race.game, race.start
    residual, stalling, anchors = 0.0, 0.0, 0
    with task("Checking") as advance:
        for boards in verifier.every_anchor(game, start):
            by_mover = [
                verifier.residuals(game, start, race.lookup, boards, mover)
                for mover in range(game.players)
            ]
            residual = max(residual, *(float(found.errors.max()) for found in by_mover))
            busts = np.sort([found.busts for found in by_mover], axis=0)
            stalling = max(stalling, float(busts[1:].prod(axis=0).max()))
            anchors += game.players * len(boards)
            advance(game.players * len(boards))
    if not stalling < 1:
        return "No bound holds: on some board, the best play is never to bank."
    ground = game.players * sum(game.heights) - ground_gained(game, start.banked)
    turns = 1 + game.players * ground / (1 - stalling)
    evidence = (
        f"A verifier that shares no code with the solver found a residual over one turn of at most "
        f"{residual:.1e} at each of the {anchors:,} anchors. Whatever one player does, the game "
        f"lasts under {math.ceil(turns):,} turns on average."
    )
    return _Finding(anchors, turns * (residual + verifier.rounding(game, start, 1)), evidence)
