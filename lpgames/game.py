"""The game protocol.

A game is a frozen dataclass whose fields are its parameters, with three methods: `start`,
`turn` and `play`. States are immutable and hashable. In Python the players are indices that
count from 0; in files and messages they count from 1. An action's name is ``str(action)``.

A game may also have any of these:

``players``
    How many there are. Needed only by a game that may never end.
``reward(state, action)``
    One payoff a player, paid when that action or chance outcome is played.
``discount``
    Each decision after the first multiplies all that follows by this factor.
``minimizes``
    True where the payoffs are costs, such as turns taken.
``criterion``
    ``"total"``, the default, or ``"average"`` for the long-run reward per decision.
``stakes``
    The scale that default tolerances refer to, such as the starting pot.
``unit``
    What values are counted in, such as ``"chips"``.
``state_name(state)``, ``parse_position(text)``
    A state's unique name in files, and the state that a ``--from`` text describes.
``parse_move(state, text)``, ``parse_roll(text)``
    The action that a person typed, and the chance outcome that a ``--roll`` text means.
``title``, ``player_names``
    Names for reports and exported files.
``random_playout(state, generator)``
    The payoffs of one game drawn with a `random.Random`, for a faster Monte Carlo search.
``render(state)``
    A picture of the state, as text.
``render_for(state, player)``
    What a player sees at their turn or at the end, where every move is public and only chance
    is hidden. It counts only in a class with its own ``traits``, since a subclass may hide more.
``legends``
    What a person must know to read the picture, by seat. The last serves all later seats.
``report_roll(state, outcome)``
    The player who rolled, and the roll in words, such as ``(0, "1: a bust")``.
``move_keys``
    Functions of a move's name in lower case, the strictest first. A typed move stands for the
    legal one with an equal key, and an empty key equals none. ``parse_move`` overrides them.
``heuristic(state)``, ``heuristics``
    A guess at the first player's value, and further guesses by name.
``payoff_range``
    The least and the most that the first player can get, for pruning at chance nodes.
``graph_size(state)``
    How many states and moves can follow, so that too large a game is refused at once.
``traits``
    A `Traits` that says what kind of game this is, such as ``Traits(constant_sum=True)``. It
    spares a walk of the game. A subclass does not inherit it, since its rules may differ.
``hides_nothing``
    True to skip the look for information sets. A wrong claim is still found out.
``infoset_order(infoset)``
    A sort key for the information sets in tables.
``policies``
    Built-in policies by name, each a function of the state.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

Number: TypeAlias = int | float | Fraction
State: TypeAlias = Any
Action: TypeAlias = Any


@dataclass(slots=True)
class Decision:
    """One player chooses. `infoset` is all that they know, where something is hidden."""

    player: int
    actions: Sequence[Action]
    infoset: Hashable | None = None


@dataclass(slots=True)
class Chance:
    """Chance picks one of the ``(outcome, probability)`` pairs. Probabilities are exact."""

    outcomes: Sequence[tuple[Action, Number]]


@dataclass(slots=True)
class Simultaneous:
    """All choose at once, each from their own list. `play` gets the tuple of their choices."""

    actions: Sequence[Sequence[Action]]


@dataclass(slots=True)
class Terminal:
    """The game is over, with one payoff a player."""

    payoffs: Sequence[Number]


Turn: TypeAlias = Decision | Chance | Simultaneous | Terminal


class Game(Protocol):
    """The rules of a game."""

    def start(self) -> State:
        """Give the opening state."""

    def turn(self, state: State, /) -> Turn:
        """Say what happens at `state`."""

    def play(self, state: State, action: Action, /) -> State:
        """Give the state that follows an action or a chance outcome."""
