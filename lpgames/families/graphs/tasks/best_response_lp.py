"""Each side's best response by a linear program, for the cross-check."""

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.errors import CertificationError
from lpgames.families.graphs.solve.solitaire import linear_program, with_an_end
from lpgames.families.graphs.tasks.forms import GraphForms
from lpgames.numerics.markov.stochastic_game import StochasticGame


def best_response(forms: GraphForms, profile: Floats, player: int) -> float:
    """Give the first player's value when `player` replies to the other by linear programming."""
    utilities, sign = forms.utilities, 1 - 2 * player
    process = utilities.open_to([player], profile, sign * utilities.process.rewards[:, 0])
    game = StochasticGame(
        process.paying(process.rewards[:, None]), np.zeros(process.size, np.int8), utilities.start
    )
    for answer in with_an_end(game, linear_program):
        return forms.sign * sign * float(answer.values[utilities.start, 0])
    raise CertificationError(f"Player {player + 1}'s best-response LP could not be solved.")
