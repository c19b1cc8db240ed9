"""Solve a large program on the moves that matter, and add moves until that loses nothing.

A short run of CFR shows which moves are clearly bad for which hands. Without them the program is
several times quicker to solve. Whatever then turns out to be a good reply is put back. With raises
that takes so many passes that the whole program is quicker.
"""

import numpy as np

from lpgames.core import progress
from lpgames.core.arrays import Bools, Floats
from lpgames.families.poker.solve.averages import rough_plans
from lpgames.families.poker.solve.form import BettingForm, Plans
from lpgames.families.poker.solve.program import BettingProgram
from lpgames.numerics import lp

# The gaps and the margin are shares of the starting pot.
_ROUGH_GAP = 2e-4
_SETTLED_GAP = 1e-12
_MARGIN = 0.004
_MOST_ROUNDS = 1000


def solve_on_likely_moves(form: BettingForm, backend: lp.Backend) -> Plans | None:
    """Give plans for the whole game, or None if the solver fails."""
    program, pot = BettingProgram(form), float(form.game.stakes)
    rough = rough_plans(form, _ROUGH_GAP * pot, _MOST_ROUNDS)
    allowed = [_good_replies(form, player, rough[1 - player]) for player in (0, 1)]
    with progress.task("Linear programs") as advance:
        while plans := program.float_plans(backend, allowed):
            more = [allowed[seat] | _good_replies(form, seat, plans[1 - seat]) for seat in (0, 1)]
            if all(map(np.array_equal, allowed, more)) or form.gap(plans) <= _SETTLED_GAP * pot:
                return plans
            allowed = more
            advance(1)
    return None


def _good_replies(form: BettingForm, player: int, other_plan: Floats) -> Bools:
    side = form.sides[player]
    worth = side.best_worth(other_plan)
    margin = _MARGIN * (form.sides[1 - player].groups.sizes @ other_plan[0])
    good = np.ones(side.shape, dtype=bool)
    for _, parent, sequences, fixed, *_ in side.choices:
        good[sequences] = worth[sequences] >= worth[sequences].max(axis=0) - margin
        good[sequences, fixed] = True
        good[sequences] &= good[parent]
    return good
