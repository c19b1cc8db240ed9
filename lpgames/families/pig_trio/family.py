"""Three-player Pig where its state graph would be too large: 151 million states, to 100.

Every game of Pig is offered here first, so the solver is imported only for one that is served.
"""

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from lpgames.catalog.pig import Pig, PigState
from lpgames.core.assessments import ActionValue, Advice
from lpgames.core.attempts import first_proof
from lpgames.core.claims import Claim
from lpgames.core.family import Attempt, Family, Method, Problem
from lpgames.core.numbers import Number
from lpgames.core.options import Options, Standard
from lpgames.core.proofs import Proof, Views
from lpgames.core.results import Certificate, Verdict
from lpgames.core.tolerances import VERIFY_SHARE
from lpgames.core.values import judge_values, read_states
from lpgames.errors import InputError, NotApplicableError, TooLargeError, flag
from lpgames.families.graphs.tasks.advice import advised_state
from lpgames.families.graphs.verify.bellman import TOLERANCE
from lpgames.families.pig_trio.model.trio_table import TrioTable
from lpgames.families.pig_trio.verify.table import check_table
from lpgames.families.pig_trio.views.by_state import (
    TrioStrategy,
    choices,
    covers,
    turn_of,
    values_frame,
)

LARGEST_NEED = 125

_STATES_FOR_A_GRAPH = 1_000_000
_QUICK_NEED = 60
_NOT_SERVED = "The table of turns is for large games of three-player Pig."


class PigTrio(Family[TrioTable, Proof]):
    """Finds an equilibrium that is the same for every seat, mixed where it must be."""

    judges = frozenset({"values", "position"})

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._game = problem.game_as(Pig)

    def _serves(self) -> bool:
        """Tell whether this is three-player Pig, at a decision too far from the end for a graph."""
        if self._game.players != 3 or self.problem.start.rolling:
            return False
        needs = [self._game.goal - score for score in self.problem.start.scores]
        return bool(math.prod(needs) * sum(needs) // 2 > _STATES_FOR_A_GRAPH)

    def methods(self) -> list[Method[TrioTable]]:
        return [Method("newton", self._run, options=frozenset({"position"}))] * self._serves()

    def _run(self, attempt: Attempt) -> Iterator[TrioTable]:
        from lpgames.families.pig_trio.solve.turns import solve_trio

        if (need := self._game.goal - min(self.problem.start.scores)) > LARGEST_NEED:
            raise TooLargeError(
                f"Three-player Pig is solved where nobody needs over {LARGEST_NEED} points. Lower "
                f"the goal, or start later with {flag('position')}."
            )
        yield solve_trio(need, self._game.sides)

    def certify(self, candidate: TrioTable, attempt: Attempt) -> Proof | Verdict:
        game, table, tolerance = self._game, candidate, attempt.options.tolerance
        found = check_table(table)
        if not 3 * found.gain <= (TOLERANCE if tolerance is None else tolerance):
            where = game.state_name(PigState(tuple(game.goal - 1 - need for need in found.turn)))
            problem = (
                f"The largest gain from deviating is {found.turn_gain:.3g} in one turn, at "
                f"{where!r}, and the gains of a whole game add up to at most "
                f"{3 * found.gain:.3g}. A larger {flag('tolerance')} accepts that."
            )
            return Verdict((problem,))
        evidence = "Bellman's residual over each whole turn bounds each player's best response."
        mixed = int((table.holds > 1).sum())
        return Proof(
            values=tuple(choices(game, table, self.problem.start)[2].tolist()),
            policy=tuple(TrioStrategy(game, table, player) for player in range(3)),
            certificate=Certificate("float", evidence, nash_conv=3 * found.gain),
            details={"states": 3 * table.holds.size, "mixed_states": 3 * mixed},
            views=Views({"values": partial(values_frame, game, table)}),
        )

    def is_quick(self) -> bool:
        return bool(self._game.goal - min(self.problem.start.scores) <= _QUICK_NEED)

    def _proven_table(self) -> TrioTable:
        strategy = first_proof(self, self.methods(), Options())[0].policy[0]
        assert isinstance(strategy, TrioStrategy)
        return strategy.table

    def advise(self, roll: str | None, player: int | None) -> Advice:
        game, state = self._game, advised_state(self.problem, roll, player)
        if not (later := PigTrio(Problem(game, state)))._serves():
            raise NotApplicableError(_NOT_SERVED)
        table = later._proven_table()
        shares = TrioStrategy(game, table, state.player)[state]
        worth, mixed = choices(game, table, state)[:, state.player], max(shares.values()) < 1
        actions = [
            ActionValue(action, worth.item(place), float(share) if mixed else None)
            for place, (action, share) in enumerate(shares.items())
        ]
        actions.sort(key=lambda action: -shares[action.action])
        return Advice(tuple(actions), state.player, game.state_name(state))

    def check(self, claim: Claim, standard: Standard) -> Verdict:
        """Judge values, or a table's own strategies."""
        tolerance = VERIFY_SHARE if standard.tolerance is None else standard.tolerance
        if self._serves() and claim.values and not claim.strategies:
            return self._check_values(claim.values, tolerance)
        game, start, first = self._game, self.problem.start, claim.strategies.get(0)
        if not self._serves() or claim.values or not isinstance(first, TrioStrategy):
            raise NotApplicableError(_NOT_SERVED)
        table = first.table
        if not covers(game, table, start) or not all(
            isinstance(part, TrioStrategy)
            and part.table is table
            and (part.game, part.player) == (game, player)
            for player, part in enumerate(map(claim.strategies.get, range(3)))
        ):
            raise NotApplicableError("The strategies are not those of one table of turns.")
        gain, values = check_table(table).gain, choices(game, table, start)[2]
        problem = f"The gains may add up to {3 * gain:.6g}, above the tolerance of {tolerance:.3g}."
        problems = () if 3 * gain <= tolerance else (problem,)
        best = tuple((values + gain).tolist())
        return Verdict(problems, tuple(values.tolist()), best, tolerance=tolerance)

    def _check_values(self, claimed: Mapping[Hashable, Number], tolerance: float) -> Verdict:
        game, table = self._game, self._proven_table()

        def state_of(key: Hashable) -> PigState:
            state = game.parse_position(key) if isinstance(key, str) else key
            if not isinstance(state, PigState) or not covers(game, table, state):
                raise InputError("Play cannot reach such a decision.")
            return state

        def value(state: PigState) -> float:
            if state.turn_total:
                return float(choices(game, table, state)[2, 0])
            return float(table.values[*turn_of(game, state), -state.player])

        keys, faults = read_states(claimed, state_of)
        states = list(keys)
        verdict = judge_values(
            [claimed[key] for key in keys.values()],
            [(value(state),) * 2 for state in states],
            tolerance,
            lambda at: game.state_name(states[at]),
            faults=faults,
        )
        note = "The values were held to the equilibrium that `solve` finds."
        return replace(verdict, notes=(*verdict.notes, note))
