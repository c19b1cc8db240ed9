"""Check, turn by turn, that rules with nothing hidden keep to the protocol."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from lpgames.core.exact import rational
from lpgames.core.rules import Rules, hashable, state_name
from lpgames.errors import HiddenInformationError, RulesError, TooLargeError, flag
from lpgames.game import Chance, Decision, Game, Simultaneous, State, Terminal, Turn

MOST_STATES = 3_000_000
MOST_MOVES = 20_000_000
MOST_EXACT_STATES = 500_000
LARGEST_PAYOFF = 1e100

_ROUNDING_PER_OUTCOME = 1e-6


@dataclass(frozen=True)
class Opening:
    """A chance state before the first decision, which alone is not discounted."""

    state: State


def plain(state: State) -> State:
    """Give the game's own state."""
    return state.state if type(state) is Opening else state


class CheckedRules:
    """A game's answers, checked, and converted to floats or to exact rationals."""

    def __init__(self, game: Game, *, exact: bool, may_hide: bool = False) -> None:
        rules = Rules(game)
        self.game, self.players, self.reward = game, rules.players, rules.reward
        self.number: Callable[[Any], Any] = rational if exact else float
        self.discount = self.number(rules.discount)
        if not 0 <= self.discount <= 1:
            raise RulesError(f"The discount must be from 0 to 1, not {float(self.discount):g}.")
        self.exact, self._may_hide = exact, may_hide
        self._holders: dict[tuple[int, Hashable], State] = {}
        self._last_chance: tuple[object, list[tuple[Any, Any]]] = (None, [])

    def first(self, state: State) -> State:
        """Give the state that stands for the start."""
        hashable(state)
        opens = self.discount < 1 and isinstance(self.game.turn(state), Chance)
        return Opening(state) if opens else state

    def turn(self, state: State) -> Turn:
        """Say what happens at `state`."""
        turn = self.game.turn(state)
        if isinstance(turn, Decision):
            if turn.infoset is not None and not self._may_hide:
                self._require_alone(state, turn)
            if len(turn.actions) and 0 <= turn.player < self.players:
                return turn
        elif isinstance(turn, Simultaneous):
            if len(turn.actions) == self.players and all(map(len, turn.actions)):
                return turn
        elif isinstance(turn, Chance | Terminal):
            return turn
        raise RulesError(
            f"At {state_name(self.game, state)!r}, `turn` gave {turn!r:.200}. Expected a Terminal, "
            f"a Chance, or moves for players from 0 to {self.players - 1}."
        )

    def _require_alone(self, state: State, turn: Decision) -> None:
        if self._holders.setdefault((turn.player, turn.infoset), state) != state:
            raise HiddenInformationError(
                f"Player {turn.player + 1} cannot tell the states of information set "
                f"{str(turn.infoset)!r} apart, and this needs a game with nothing hidden."
            )

    def outcomes(self, state: State, turn: Chance) -> list[tuple[Any, Any]]:
        """List the outcomes that can happen, with probabilities that sum to 1."""
        if turn is not self._last_chance[0]:
            pairs = [(outcome, self.number(chance)) for outcome, chance in turn.outcomes if chance]
            total = sum(chance for _, chance in pairs)
            near = abs(total - 1) <= _ROUNDING_PER_OUTCOME * len(pairs) + 1e-12
            if not near or any(chance < 0 for _, chance in pairs):
                fault = "include a negative one" if near else f"sum to {float(total):.9g}, not 1"
                raise RulesError(f"The probabilities at {state_name(self.game, state)!r} {fault}.")
            self._last_chance = turn, [(outcome, chance / total) for outcome, chance in pairs]
        return self._last_chance[1]

    def amounts(self, state: State, payoffs: Sequence[Any]) -> list[Any]:
        """Convert the payoffs of an ending or of a step."""
        try:
            numbers = [self.number(payoff) for payoff in payoffs]
        except (TypeError, ValueError, OverflowError):
            numbers = [math.nan]
        if len(numbers) != self.players or not sum(map(abs, numbers)) <= 10 * LARGEST_PAYOFF:
            raise RulesError(
                f"At {state_name(self.game, state)!r} the payoffs are {payoffs!r:.80}. Expected "
                f"{self.players} number(s), one a player, within {LARGEST_PAYOFF:g}."
            )
        return numbers


def require_small(states: int, moves: int, *, exact: bool) -> None:
    """Refuse a game that has passed a limit."""
    if exact and states > MOST_EXACT_STATES:
        raise TooLargeError(
            f"Exact fractions are for at most {MOST_EXACT_STATES:,} states. Leave out "
            f"{flag('exact')}, or start later with {flag('position')}."
        )
    if states > MOST_STATES or moves > MOST_MOVES:
        raise TooLargeError(
            f"The state graph passes the limit of {MOST_STATES:,} states or {MOST_MOVES:,} moves. "
            f"Use smaller parameters or a later {flag('position')} position, `search` for a move, "
            f"or `evaluate {flag('method')} simulate` for an estimate."
        )
