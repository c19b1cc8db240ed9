"""Three-player Pig where its state graph would be too large: 151 million states, to 100."""

import math
from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.catalog.pig import Pig, PigState
from lpgames.core.arrays import Floats
from lpgames.core.assessments import ActionValue, Advice
from lpgames.core.claims import Claim
from lpgames.core.numbers import Number
from lpgames.core.options import Standard
from lpgames.core.results import Certificate, Verdict
from lpgames.core.tolerances import VERIFY_SHARE
from lpgames.errors import CertificationError, InputError, TooLargeError
from lpgames.families.graphs.verify.bellman import TOLERANCE
from lpgames.families.pig_trio.verify.table import TrioTable, check_table
from lpgames.game import Game, State
from lpgames.solution import Solution

if TYPE_CHECKING:
    import pandas as pd

LARGEST_NEED = 125

_STATES_FOR_A_GRAPH = 1_000_000


def serves(game: Game, start: State) -> bool:
    """Tell whether this is three-player Pig, at a decision too far from the end for a graph."""
    if type(game) is not Pig or game.players != 3 or start.rolling:
        return False
    needs = [game.goal - score for score in start.scores]
    return bool(math.prod(needs) * sum(needs) // 2 > _STATES_FOR_A_GRAPH)


def _turn(game: Pig, state: PigState) -> list[int]:
    return [game.goal - 1 - state.scores[(state.player + seat) % 3] for seat in range(3)]


def _choices(game: Pig, table: TrioTable, state: PigState) -> Floats:
    """Give the worth of rolling, of holding and of the policy, to each player."""
    by_seat = table.choices(*_turn(game, state))[state.turn_total]
    return np.asarray(np.roll(by_seat, state.player, axis=1))


def _covers(game: Pig, table: TrioTable, state: object) -> bool:
    if not isinstance(state, PigState) or state.rolling:
        return False
    turn = _turn(game, state)
    return 0 <= state.turn_total <= turn[0] and 0 <= min(turn) <= max(turn) < len(table.values)


class TrioStrategy(Mapping[PigState, Mapping[str, Number]]):
    """One player's part of a table."""

    def __init__(self, game: Pig, table: TrioTable, player: int) -> None:
        self.game, self.table, self.player = game, table, player

    def __getitem__(self, state: PigState) -> dict[str, Number]:
        if not _covers(self.game, self.table, state) or state.player != self.player:
            raise KeyError(state)
        hold = self.table.shares.item(self.table.codes(*_turn(self.game, state))[state.turn_total])
        return {"roll": 1 - hold, "hold": hold} if state.turn_total else {"roll": 1.0}

    def __iter__(self) -> Iterator[PigState]:
        goal, player = self.game.goal, self.player
        for scores in product(range(goal - len(self.table.values), goal), repeat=3):
            yield from (PigState(scores, player, total) for total in range(goal - scores[player]))

    def __len__(self) -> int:
        return self.table.holds.size


def _certified(game: Pig, start: PigState, tolerance: float | None) -> tuple[TrioTable, float]:
    """Give the table, and a bound on the sum of the gains from deviating."""
    from lpgames.families.pig_trio.solve.turns import solve_trio

    if (need := game.goal - min(start.scores)) > LARGEST_NEED:
        raise TooLargeError(
            f"Three-player Pig is solved where nobody needs over {LARGEST_NEED} points. Lower the "
            "goal, or start later with --from."
        )
    table = solve_trio(need, game.sides)
    found = check_table(table)
    if not 3 * found.gain <= (TOLERANCE if tolerance is None else tolerance):
        where = game.state_name(PigState(tuple(game.goal - 1 - own for own in found.turn)))
        raise CertificationError(
            f"No equilibrium was proven. The largest gain from deviating is {found.turn_gain:.3g} "
            f"in one turn, at {where!r}, and the gains of a whole game add up to at most "
            f"{3 * found.gain:.3g}. A larger --tolerance accepts that."
        )
    return table, 3 * found.gain


def solve(game: Any, start: PigState, tolerance: float | None) -> Solution:
    """Find an equilibrium that is the same for every seat, mixed where it must be."""
    table, nash_conv = _certified(game, start, tolerance)
    evidence = "Bellman's residual over each whole turn bounds each player's best response."
    return Solution(
        game,
        tuple(_choices(game, table, start)[2].tolist()),
        tuple(TrioStrategy(game, table, player) for player in range(3)),
        Certificate("float", evidence, nash_conv=nash_conv),
        "newton",
        details={"states": 3 * table.holds.size, "mixed_states": 3 * int((table.holds > 1).sum())},
        tables={"values": partial(_values_frame, game, table)},
    )


def _values_frame(game: Pig, table: TrioTable) -> "pd.DataFrame":
    """List the start of each turn of player 1. The other players' turns are rotations of these."""
    import pandas as pd

    scores = product(range(game.goal - len(table.values), game.goal), repeat=3)
    names = [game.state_name(PigState(own)) for own in scores]
    return pd.DataFrame({"state": names, "value": table.values[::-1, ::-1, ::-1, 0].ravel()})


def advise(game: Any, state: PigState) -> Advice:
    """Value rolling and holding."""
    table, _ = _certified(game, state, None)
    shares = TrioStrategy(game, table, state.player)[state]
    worth, mixed = _choices(game, table, state)[:, state.player], max(shares.values()) < 1
    actions = [
        ActionValue(action, worth.item(place), float(share) if mixed else None)
        for place, (action, share) in enumerate(shares.items())
    ]
    actions.sort(key=lambda action: -shares[action.action])
    return Advice(tuple(actions), state.player, game.state_name(state))


def check(game: Any, start: PigState, claim: Claim, standard: Standard) -> Verdict | None:
    """Judge values, or a table's own strategies. Give None for any other claim."""
    tolerance = VERIFY_SHARE if standard.tolerance is None else standard.tolerance
    if claim.values and not claim.strategies:
        return _check_values(game, _certified(game, start, None)[0], claim.values, tolerance)
    first = claim.strategies.get(0)
    if claim.values or not isinstance(first, TrioStrategy) or not _covers(game, first.table, start):
        return None
    for player, own in enumerate(map(claim.strategies.get, range(3))):
        if not isinstance(own, TrioStrategy) or own.table is not first.table:
            return None
        if (own.game, own.player) != (game, player):
            return None
    gain, values = check_table(first.table).gain, _choices(game, first.table, start)[2]
    problem = f"The gains may add up to {3 * gain:.6g}, above the tolerance of {tolerance:.3g}."
    problems = () if 3 * gain <= tolerance else (problem,)
    best = tuple((values + gain).tolist())
    return Verdict(problems, tuple(values.tolist()), best, tolerance=tolerance)


def _check_values(
    game: Pig, table: TrioTable, claimed: Mapping[Hashable, Number], tolerance: float
) -> Verdict:
    for key, value in claimed.items():
        try:
            state: Any = game.parse_position(key) if isinstance(key, str) else key
        except InputError:
            state = None
        if not _covers(game, table, state):
            return Verdict((f"Play cannot reach a decision {str(key)!r}.",))
        if state.turn_total:
            truth = _choices(game, table, state)[2, 0]
        else:
            truth = table.values[*_turn(game, state), -state.player]
        if not abs(value - truth) <= tolerance:
            wrong = (
                f"The value at {game.state_name(state)!r} is {truth:.10g}, not {float(value):.10g}."
            )
            return Verdict((wrong,), tolerance=tolerance)
    note = "The values were held to the equilibrium that `solve` finds."
    return Verdict(tolerance=tolerance, notes=(note,))
