"""A game given as a list of transitions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any, ClassVar, NamedTuple, TypeAlias

from lpgames.core.numbers import Number
from lpgames.core.parameters import exact_amount, require_choice, require_whole
from lpgames.core.traits import Traits
from lpgames.errors import InputError, TooLargeError, unknown_name
from lpgames.game import Chance, Decision, Simultaneous, Terminal

ROUNDING_PER_ROW = Fraction(1, 10**6)
"""Probabilities may be typed with six decimals. They are then scaled to sum to 1."""

LARGEST_REWARD = 10**100

MOST_STAGED_ROWS = 3_000_000
"""The most that the transitions times the horizon may come to."""

Move: TypeAlias = str | tuple[str, str]


class Transition(NamedTuple):
    """One row. In a simultaneous game `action` is the pair of the row and the column action."""

    state: str
    action: Move
    next_state: str
    probability: Number
    reward: Number
    line: int = 0

    def __str__(self) -> str:
        return self.next_state


class Stage(NamedTuple):
    """A state of a game with a horizon, and how many decisions are left."""

    state: str
    left: int

    def __str__(self) -> str:
        return f"{self.state} ({self.left} left)"


class Played(NamedTuple):
    """The moment after a move, before chance picks one of its rows."""

    state: str | Stage
    action: Move


@dataclass(frozen=True, eq=False)
class TransitionGame:
    """A decision process, or a zero-sum game of simultaneous moves, given row by row.

    The first state listed is the start, and a state with no rows ends the game. In a simultaneous
    game the reward is the row player's, and the column player gets its negative.

    Parameters
    ----------
    discount
        What the next step is worth, from 0 to 1.
    objective
        ``max`` for rewards, ``min`` for costs.
    criterion
        ``total``, or ``average`` for the long-run reward per step.
    horizon
        The game ends after this many decisions. A state is then a `Stage`.

    Examples
    --------
    >>> game = TransitionGame([Transition("s", "go", "end", 1, 5)])
    >>> game.turn(game.start())
    Decision(player=0, actions=('go',), infoset=None)
    """

    rows: Sequence[Transition] = field(repr=False)
    discount: Fraction = Fraction(1)
    objective: str = "max"
    criterion: str = "total"
    horizon: int | None = None

    hides_nothing: ClassVar[bool] = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "discount", checked_criterion(self))
        if not self.rows:
            raise InputError("The transition list has no rows.")
        if self.horizon is not None:
            require_horizon(self.horizon, len(self.rows), self.criterion, MOST_STAGED_ROWS)
        for row in self.rows:
            _check_row(row)
        self._check_endings()
        _ = self._chances, self._turns  # Building them checks the sums and the pairs.

    @property
    def players(self) -> int:
        return 1 if isinstance(self.rows[0].action, str) else 2

    @property
    def minimizes(self) -> bool:
        return self.objective == "min"

    @cached_property
    def states(self) -> tuple[str | Stage, ...]:
        """The states that have rows, whether or not play can reach them."""
        if self.horizon is None:
            return tuple(self._groups)
        return tuple(
            Stage(state, left) for left in range(self.horizon, 0, -1) for state in self._groups
        )

    @cached_property
    def _groups(self) -> dict[str, dict[Move, list[Transition]]]:
        groups: dict[str, dict[Move, list[Transition]]] = {}
        for row in self.rows:
            groups.setdefault(row.state, {}).setdefault(row.action, []).append(row)
        return groups

    @cached_property
    def _chances(self) -> dict[tuple[str, Move], Chance]:
        return {
            (state, action): _chance(rows)
            for state, moves in self._groups.items()
            for action, rows in moves.items()
        }

    @cached_property
    def _turns(self) -> dict[str, Decision | Simultaneous]:
        if self.players == 1:
            return {state: Decision(0, tuple(moves)) for state, moves in self._groups.items()}
        return {state: _matrix(state, moves) for state, moves in self._groups.items()}

    def _check_endings(self) -> None:
        """Refuse a misspelt next state, which would otherwise end the game."""
        spellings = {_loosely(state): state for state in self._groups}
        for row in self.rows:
            if row.next_state not in self._groups and _loosely(row.next_state) in spellings:
                raise InputError(
                    f"{_lines([row])}: the next state {row.next_state!r} has no rows, but "
                    f"{spellings[_loosely(row.next_state)]!r} has. Spell them alike, or give the "
                    "ending a clearly different name."
                )

    @property
    def traits(self) -> Traits:
        return Traits(explicit=True, hidden=False, simultaneous=self.players == 2)

    def start(self) -> str | Stage:
        first = self.rows[0].state
        return first if self.horizon is None else Stage(first, self.horizon)

    def turn(self, state: str | Stage | Played) -> Decision | Simultaneous | Chance | Terminal:
        if isinstance(state, Played):
            return self._chances[_plain(state.state), state.action]
        in_time = isinstance(state, str) or state.left > 0
        return (in_time and self._turns.get(_plain(state))) or Terminal((0,) * self.players)

    def play(self, state: Any, action: Move | Transition) -> str | Stage | Played:
        if not isinstance(action, Transition):
            return Played(state, action)
        if self.horizon is None:
            return action.next_state
        return Stage(action.next_state, state.state.left - 1)

    def reward(self, state: object, action: Move | Transition) -> tuple[Number, ...]:
        amount = action.reward if isinstance(action, Transition) else 0
        return (amount,) if self.players == 1 else (amount, -amount)

    def state_name(self, state: str | Stage | Played) -> str:
        if isinstance(state, Played):
            return f"{state.state} after {_name(state.action)}"
        return str(state)

    def parse_position(self, text: str) -> str | Stage:
        """Read a state's name. With a horizon it may say what is left, as in ``worn (3 left)``."""
        staged = self.horizon and re.fullmatch(r"(.*) \(([1-9]\d{0,8}) left\)", text, re.DOTALL)
        name, left = (staged[1], int(staged[2])) if staged else (text, self.horizon)
        if name not in self._groups or (left or 0) > (self.horizon or 0):
            raise unknown_name("state", text, map(str, self.states[:20]))
        return name if left is None else Stage(name, left)


def require_horizon(horizon: int, transitions: int, criterion: str, most: int) -> None:
    """Refuse a horizon that is no count of decisions, or that makes the game too large."""
    require_whole("horizon", horizon, 1, 10**6)
    if criterion == "average":
        raise InputError("The average reward has no horizon. Set one of horizon and criterion.")
    if horizon * transitions > most:
        raise TooLargeError(
            f"{transitions:,} transitions at each of {horizon:,} steps are past the limit of "
            f"{most:,}. Shorten the horizon, or set a discount in its place."
        )


def _plain(state: str | Stage) -> str:
    return state if isinstance(state, str) else state.state


def checked_criterion(game: object) -> Fraction:
    """Check a game's `discount`, `objective` and `criterion`, and give the discount exactly."""
    settings = vars(game)
    require_choice("objective", settings["objective"], "max", "min")
    require_choice("criterion", settings["criterion"], "total", "average")
    discount = exact_amount("discount", settings["discount"], may_be_zero=True)
    if discount > 1:
        raise InputError(f"discount must be from 0 to 1, not {float(discount):g}.")
    if discount < 1 and settings["criterion"] == "average":
        raise InputError("The average reward is not discounted. Set one of discount and criterion.")
    return discount


def _check_row(row: Transition) -> None:
    if not 0 <= row.probability <= 1 + ROUNDING_PER_ROW:
        fault = "negative" if row.probability < 0 else "above 1"
        raise InputError(f"{_lines([row])}: the probability of {_where(row)} is {fault}.")
    if not -LARGEST_REWARD <= row.reward <= LARGEST_REWARD:
        raise InputError(f"{_lines([row])}: the reward is beyond {LARGEST_REWARD:.0e} in size.")


def _chance(rows: list[Transition]) -> Chance:
    total = sum(row.probability for row in rows)
    if total == 1:
        return Chance([(row, row.probability) for row in rows if row.probability])
    if max(total - 1, 1 - total) > ROUNDING_PER_ROW * len(rows):
        raise InputError(
            f"{_lines(rows)}: the probabilities of {_where(rows[0])} sum to {float(total):.9g}, "
            "not 1. Write them as fractions, or with at least six decimals."
        )
    return Chance([(row, row.probability / total) for row in rows if row.probability])


def _matrix(state: str, moves: dict[Move, list[Transition]]) -> Simultaneous:
    actions = [tuple(dict.fromkeys(move[player] for move in moves)) for player in (0, 1)]
    for pair in product(*actions):
        if pair not in moves:
            raise InputError(
                f"State {state!r} has no row for {pair[0]!r} against {pair[1]!r}. "
                "Each row action needs a row with each column action."
            )
    return Simultaneous(actions)


def _loosely(name: str) -> str:
    return name.strip().casefold().removesuffix(".0")


def _name(move: Move) -> str:
    return move if isinstance(move, str) else "/".join(move)


def _where(row: Transition) -> str:
    return f"state {row.state!r}, action {_name(row.action)!r}"


def _lines(rows: list[Transition]) -> str:
    if not rows[0].line:
        return "Transition list"
    shown = ", ".join(str(row.line) for row in rows[:6]) + (", ..." if len(rows) > 6 else "")
    return f"Line{'s' if len(rows) > 1 else ''} {shown}"
