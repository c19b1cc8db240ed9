"""The linear program of a table or a tree, for the user's own solver."""

from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np

from lpgames.core.arrays import Floats
from lpgames.core.claims import Strategy
from lpgames.errors import UnsupportedError
from lpgames.families.trees.solve.sequence_form import table_sequences
from lpgames.families.trees.tasks.forms import Forms
from lpgames.game import Game
from lpgames.numerics.lp import is_well_scaled
from lpgames.numerics.named_program import NOISE, Move, NamedProgram
from lpgames.numerics.saddle.programs import float_program
from lpgames.numerics.saddle.sequences import Sequences, sparse_matrix

NO_SINGLE_PROGRAM = (
    "Only a game of one player, or of two whose payoffs have a constant sum, is a single linear "
    "program."
)


class PlanProgram(NamedProgram):
    """Finds the plan of `player` that guarantees the most. Its prices are the opponent's plan.

    Payoffs stay in the game's own unit, unless they need the scaling that `solve` gives them.
    """

    def __init__(self, game: Game, player: int = 0) -> None:
        forms = Forms(game)
        self._players = forms.rules.players
        if self._players > 2:
            raise UnsupportedError(NO_SINGLE_PROGRAM)
        sides, matrix = _payoffs(forms)
        scale, offset = 1.0, 0.0
        if self._players == 2 and not is_well_scaled(matrix):
            scaled = forms.bilinear
            matrix, scale, offset = scaled.matrix, scaled.scale, scaled.offset
        turned = -1 if player else 1
        self.player, self.sign, self._offset = player, turned * forms.rules.sign, turned * offset
        self._own, self._other = sides[player], sides[1 - player]
        self._state(-matrix.T if player else matrix, scale)
        self._worths = len(self._other.first)
        self.columns = [f"q{number}" for number in range(self._worths)]
        self.columns += [f"x{number}" for number in range(len(self._own))]

    def _state(self, matrix: Any, scale: float) -> None:
        self._matrix, self.price_unit, self.objective_unit = matrix, scale, scale
        self.program = float_program(
            self._own, self._other, matrix, scale=scale, offset=self._offset
        )

    def scalings(self) -> Iterator[NamedProgram]:
        """Move half of the scale from the objective into the matrix, and then all of it."""
        yield self
        for scale in () if self.price_unit == 1 else (self.price_unit**0.5, 1.0):
            (other := copy(self))._state(self._matrix * (self.price_unit / scale), scale)
            yield other

    def moves(self) -> Iterator[Move]:
        side = self._own
        for name, actions, first in zip(side.names, side.actions, side.first, strict=False):
            for column, action in enumerate(actions, self._worths + first):
                yield Move(name, str(action), column)

    def priced_rows(self) -> list[str]:
        return self._other.labels

    def explanation(self) -> list[str]:
        return [
            "The optimum is player 1's value. x is player 1's plan, and x0 is always 1.",
            f"The prices of the inequalities, over {self.price_unit:.17g}, are player 2's plan.",
        ]

    def strategies(self, levels: Floats, prices: Floats | None) -> dict[int, Strategy]:
        plan = _cleaned(levels[self._worths :])
        if prices is None or self._players == 1:
            return {self.player: self._own.behaviour(plan.tolist())}
        # Solvers differ in the sign of a price. The empty sequence's weight settles it.
        reply = _cleaned(prices[: len(self._other)] / (prices[0] or np.inf))
        worths = self._matrix @ reply, -(self._matrix.T @ plan)
        return {
            self.player: self._own.behaviour(plan.tolist(), worths[0].tolist()),
            1 - self.player: self._other.behaviour(reply.tolist(), worths[1].tolist()),
        }


def _payoffs(forms: Forms) -> tuple[tuple[Sequences, ...], Any]:
    """Give both players' sequences, and the first player's payoff matrix."""
    if forms.rules.players == 1:
        # A lone player faces an opponent who has only the empty sequence.
        form = forms.sequence_form
        entries = [float(cell[1]) for cell in form.cells.values()]
        places = [row for (row,) in form.cells], [0] * len(entries)
        (side,) = form.players
        return (side, Sequences()), sparse_matrix(entries, places, (len(side), 1))
    if (forms.table or forms.sequence_form).constant_sum is None:
        raise UnsupportedError(NO_SINGLE_PROGRAM)
    if forms.table:
        return table_sequences(forms.table), np.pad(forms.table.floats[0], ((1, 0), (1, 0)))
    return forms.sequence_form.players, forms.sequence_form.payoff_matrix()


def _cleaned(weights: Floats) -> Floats:
    return np.where(weights > NOISE, weights, 0.0)
