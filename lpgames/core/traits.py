"""What kind of game this is, as far as it decides which methods apply."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Traits:
    """Facts that a game declares or that a full walk finds. None means unknown.

    Attributes
    ----------
    hidden
        Whether an information set holds two different states.
    simultaneous
        Whether the players ever move at once.
    cyclic
        Whether play can return to a state.
    constant_sum
        Whether the players' totals add up to the same however they play.
    perfect_recall
        Whether each player remembers what they knew and did.
    players, average
        How many play, and whether the aim is the reward per decision. The rules supply these.
    table
        Whether the game is a payoff table.
    explicit
        Whether the game is given as data, so that a walk is no larger than its file.
    states, nodes
        The game has at least this many states, and its tree this many nodes.
    witnesses
        By the name of a trait: a sentence that shows why it has its value.
    """

    hidden: bool | None = None
    simultaneous: bool | None = None
    cyclic: bool | None = None
    constant_sum: bool | None = None
    perfect_recall: bool | None = None
    players: int = 0
    average: bool = False
    table: bool = False
    explicit: bool = False
    states: float = 0
    nodes: float = 0
    witnesses: Mapping[str, str] = field(default_factory=dict, compare=False)
