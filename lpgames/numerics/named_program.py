"""A linear program whose variables are the weights of named moves."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from lpgames.core.arrays import Floats
from lpgames.core.claims import Strategy
from lpgames.numerics.lp import Program

NOISE = 1e-7
"""A weight below this is a solver's zero. It is the usual feasibility tolerance."""


class Move(NamedTuple):
    """An action in a situation, by their names in files, and the variable that holds its weight."""

    situation: str
    action: str
    column: int


class NamedProgram(ABC):
    """What `lpgames.linear_program`, an ``.mps`` file and a solver's answer to one all share.

    Attributes
    ----------
    program
        In floats. Its maximum times `sign` is the first player's value.
    player
        Whose weights the variables are.
    columns
        The variables' names, without spaces.
    price_unit
        What the program's prices are to be divided by, to undo its scaling.
    objective_unit
        The usual size of the objective's terms.
    """

    program: Program
    player: int = 0
    sign: int
    columns: list[str]
    price_unit: float = 1.0
    objective_unit: float = 1.0

    def scalings(self) -> Iterator["NamedProgram"]:
        """Give this program, and then others with the same optimum that a solver may prefer."""
        yield self

    def without_noise(self, levels: Floats) -> Floats:
        """Clear what an interior-point solver leaves on poor moves, where a check would mind."""
        return levels

    @abstractmethod
    def moves(self) -> Iterator[Move]:
        """List the player's moves."""

    @abstractmethod
    def priced_rows(self) -> list[str]:
        """Name the first constraints, whose prices have a meaning in the game."""

    @abstractmethod
    def explanation(self) -> list[str]:
        """Say what the variables and the prices are."""

    @abstractmethod
    def strategies(self, levels: Floats, prices: Floats | None) -> dict[int, Strategy]:
        """Give the strategies behind a solution, by player. An opponent's needs the prices."""
