"""`linear_program`: a game's LP as a cvxpy problem, for constraints of the user's own."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.api.inputs import as_game, require_player
from lpgames.core.arrays import Floats
from lpgames.core.claims import Policy
from lpgames.core.rules import player_count
from lpgames.errors import CertificationError, InputError, unknown_name
from lpgames.formats.programs import named_program
from lpgames.game import Game
from lpgames.numerics import lp

if TYPE_CHECKING:
    import pandas as pd

_NAMES_SHOWN = 30


def linear_program(game: Any, *, player: int = 0) -> "LinearProgram":
    """State the linear program of a table, a tree or a decision process.

    Parameters
    ----------
    game
        A game of one player, or of two whose payoffs have a constant sum.
    player
        The index of the player whose strategy the variables are.

    Examples
    --------
    >>> program = linear_program([[3, -1], [-2, 1]])
    >>> round(program.solve(), 6), round(program.solve(program.weight("1") >= 0.5), 6)
    (0.142857, 0.0)
    """
    game = as_game(game)
    require_player(game, player)
    return LinearProgram(game, player)


class LinearProgram:
    """A cvxpy problem whose variables are reached by the names of moves.

    What a solver returns is not certified. Pass `policy` to `lpgames.check` or `lpgames.evaluate`.

    Attributes
    ----------
    problem
        A ``cvxpy.Problem``. Its optimum is player 1's value. Build others on its ``objective``
        and its ``constraints``.
    """

    def __init__(self, game: Game, player: int) -> None:
        self._players, self._named = player_count(game), named_program(game, player)
        self._posed = lp.pose(self._named.program, sign=self._named.sign)
        self.problem: Any = self._posed.problem

    def __repr__(self) -> str:
        height, width = len(self._named.program.limits), len(self._named.columns)
        return f"<linear program with {width:,} variables and {height:,} constraints>"

    @cached_property
    def _columns(self) -> dict[str, dict[str, int]]:
        columns: dict[str, dict[str, int]] = {}
        for situation, action, column in self._named.moves():
            columns.setdefault(situation, {})[action] = column
        return columns

    @property
    def actions(self) -> dict[str, list[str]]:
        """The player's actions, by the name of the information set or the state."""
        return {situation: list(actions) for situation, actions in self._columns.items()}

    def weight(self, situation: object, action: object = None) -> Any:
        """Give the cvxpy expression for how much an action is played.

        In a table that is a strategy's probability, and its label alone will do. In a tree it is
        the probability that the player makes this move and all their own moves that lead to it.
        In a decision process it is the expected discounted number of times, or the long-run share
        under the average reward. Without an `action`, the situation's weights are added up.
        """
        name, known = str(situation), self._columns
        if action is None and len(known) == 1 and name in (only := next(iter(known.values()))):
            return self._posed.levels[only[name]]
        if name not in known:
            names = [*known, *(next(iter(known.values())) if len(known) == 1 else ())]
            raise unknown_name(f"situation of player {self._named.player + 1}", name, _few(names))
        if action is None:
            return self._posed.levels[list(known[name].values())].sum()
        if str(action) not in known[name]:
            raise unknown_name(f"action at {name!r}", str(action), _few(list(known[name])))
        return self._posed.levels[known[name][str(action)]]

    def solve(self, *constraints: Any, solver: str = "highs") -> float:
        """Solve with further cvxpy constraints, for this once. Give player 1's value under them.

        Unlike ``problem.solve``, this scales the objective, so it suits payoffs far from 1 in size.
        """
        backend, unit = lp.named_backend(solver), self._named.objective_unit
        status, optimum = lp.run_constrained(self.problem, constraints, backend, unit)
        if status in ("infeasible", "infeasible_inaccurate") and constraints:
            raise InputError("No strategy meets these constraints.")
        if status != "optimal":
            raise CertificationError(f"The solver found no optimum: {status or 'it failed'}.")
        return optimum + 0.0

    def _solved_levels(self) -> Floats:
        if self._posed.levels.value is None:
            raise InputError("There is no solution yet. Solve the problem, or one built on it.")
        return np.asarray(self._posed.levels.value)

    def policy(self) -> Policy:
        """Give one strategy a player, from the problem that was solved last.

        The opponent's comes from the prices: it is optimal against a player who is held to the
        constraints. States that a decision process never visits get their optimal action.

        In a decision process, traces on poor actions are cleared if together they lose under 1e-5
        of the largest value, so use HiGHS for a constraint as slight as that. Under constraints
        the policy can fall short of the optimum where play may settle in one of several loops,
        since that may need a single draw at the start. `lpgames.evaluate` gives its true value.
        """
        levels = self._named.without_noise(self._solved_levels())
        strategies = self._named.strategies(levels, np.nan_to_num(self._posed.prices()))
        return tuple(strategies[player] for player in range(self._players))

    def to_frame(self) -> "pd.DataFrame":
        """List each move with its weight in the last solution."""
        import pandas as pd

        levels = self._solved_levels() + 0.0
        rows = [(at, action, levels[column]) for at, action, column in self._named.moves()]
        return pd.DataFrame(rows, columns=["situation", "action", "weight"])

    def prices(self) -> "pd.Series[float]":
        """Give the last solution's dual prices: the opponent's plan, or the states' values."""
        import pandas as pd

        self._solved_levels()
        names = self._named.priced_rows()
        unit = self._named.price_unit * (self._named.sign if self._players == 1 else 1)
        return pd.Series(self._posed.prices()[: len(names)] / unit + 0.0, names, name="price")


def _few(names: list[str]) -> list[str]:
    return names[:_NAMES_SHOWN] + ["..."] * (len(names) > _NAMES_SHOWN)
