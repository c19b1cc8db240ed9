"""A game as the searches see it: checked turns, a horizon, and scores for the positions there."""

import math
import time
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, TypeAlias

from lpgames.core.numbers import Number
from lpgames.core.progress import log
from lpgames.core.rules import Rules, hashable
from lpgames.errors import HiddenInformationError, InputError, RulesError, UnsupportedError
from lpgames.game import Action, Chance, Decision, Simultaneous, State, Terminal
from lpgames.search.probe import Probe, fixed_stakes, require_nothing_hidden
from lpgames.search.result import Finding, Tally
from lpgames.search.scores import BEYOND_ALL_SCORES, rank, win_bonus
from lpgames.search.totals import Totals, needs_totals, total

Heuristic: TypeAlias = Callable[[State], Any]
Cutoff: TypeAlias = Callable[[State, int], bool]

_ROUNDING = 1e-9
_PLAIN_NUMBERS = (int, float, Fraction)


class OutOfTimeError(Exception):
    """The deadline passed during a pass."""


class LineTooLongError(Exception):
    """A pass would go deeper than its stack allows."""


class WrongMethodError(UnsupportedError):
    """The game has a feature that the method cannot handle, and `suitable` can."""

    def __init__(self, feature: str, suitable: str) -> None:
        super().__init__(f"This game has {feature}. Use the method {suitable}, or mcts.")
        self.suitable = suitable


class Tree:
    """The tree of play below one state. Every player in it wants a high payoff.

    Parameters
    ----------
    heuristic
        Guesses player 1's value, or every player's. Without one, the players are taken as level.
    cutoff
        Told a state and its ply, says whether to guess there.
    in_payoff_units
        Whether guesses compare directly with payoffs. If not, a real win outranks them all.
    payoff_range
        The least and the most that player 1 can get.
    """

    def __init__(
        self,
        rules: Rules,
        root: State,
        *,
        heuristic: Heuristic | None = None,
        cutoff: Cutoff | None = None,
        in_payoff_units: bool = False,
        payoff_range: tuple[Number, Number] | None = None,
    ) -> None:
        self.rules, self.players = rules, rules.players
        self.game = game = rules.game
        self.totals = Totals(rules, root) if needs_totals(rules) else None
        self.root: State = self.totals.root if self.totals else root
        self.sign = rules.sign
        self.play: Callable[[State, Action], State] = (self.totals or game).play
        self.heuristic = heuristic
        self.cutoff = cutoff
        # Rewards are added to a guess, so it must be in their unit.
        self._comparable = in_payoff_units or bool(rules.reward) or rules.discount != 1
        self.wins_first = self.players == 2 and not self._comparable
        self.win_or_lose = self.has_chance = False
        self.lowest, self.highest = sorted(
            self.sign * end for end in payoff_range or (-math.inf, math.inf)
        )
        self._guess_limits: Sequence[Number] = self.lowest, self.highest
        self.tally = Tally()
        self.guesses = 0
        self.deadline = math.inf
        self._payoff_sum: Number | None = None
        self._pot: Number | None = 0
        self._turn = (self.totals or game).turn
        self._kind = self.totals.kind if self.totals else hashable
        self._known_ending = lru_cache(typed=True)(self._score_ending)
        self._require_nothing_hidden = cache(lambda: require_nothing_hidden(game))

    def probe(self, deadline: float) -> bool:
        """Look ahead for chance and hidden information. Say if one's gain is the other's loss."""
        endings = []
        for turn in Probe(self.root, self.turn, self.play, self._kind).sample():
            if isinstance(turn, Terminal):
                endings.append(turn.payoffs)
            if time.perf_counter() > deadline:
                break
        constant = all(map(self._keeps_the_sum, endings))
        if not endings and self.totals and not self.totals.balanced:
            constant = False
        self._pot = (self._payoff_sum or 0) if constant and self.players > 1 else None
        if not self._comparable and (stakes := fixed_stakes(endings)):
            self.win_or_lose = True
            self._guess_limits = self._guess_limits if self.highest < math.inf else stakes
        return self.players == 1 or (constant and self.players == 2)

    def confirm_constant_sum(self) -> bool:
        """Tell whether the sum is declared constant, or is so at every ending of a small game.

        Pruning skips endings, and one with another sum would make the whole search unsound.
        """
        if self.players == 1 or self.rules.traits.constant_sum:
            return True
        turns = Probe(self.root, self._turn, self.play, self._kind).every_turn()
        for turn in turns or ():
            if isinstance(turn, Terminal):
                self.payoff(turn.payoffs)
        return turns is not None

    def turn(self, state: State) -> Decision | Chance | Terminal:
        """Say what happens at `state`, and refuse what cannot be searched."""
        turn = self._turn(state)
        if isinstance(turn, Decision):
            try:
                sound = len(turn.actions) and 0 <= turn.player < self.players
            except TypeError:
                sound = False
            if not sound:
                raise RulesError(f"{turn!r} needs a list of actions, and a player counted from 0.")
            if turn.infoset is not None and turn.infoset != self.inner(state):
                self._require_nothing_hidden()
        elif isinstance(turn, Terminal):
            self._check_payoffs(turn.payoffs)
        elif isinstance(turn, Chance):
            self.has_chance = True
            _check_probabilities(turn)
        elif isinstance(turn, Simultaneous):
            raise HiddenInformationError(
                "The players choose at once, and a search would show one of them the other's "
                "hidden choice. Use `lpgames solve`."
            )
        else:
            raise RulesError(f"`turn` gave {turn!r}, not a Decision, a Chance or a Terminal.")
        return turn

    def _check_payoffs(self, payoffs: Sequence[Number]) -> None:
        if len(payoffs) != self.players or not all(map(_is_finite, payoffs)):
            raise RulesError(f"Expected {self.players} finite payoffs, found {payoffs!r}.")
        if not self.lowest - _ROUNDING <= payoffs[0] <= self.highest + _ROUNDING:
            raise RulesError(f"The payoff {self.sign * payoffs[0]} lies outside the payoff range.")

    def _keeps_the_sum(self, payoffs: Sequence[Number]) -> bool:
        found = sum(payoffs)
        if self._payoff_sum is None:
            self._payoff_sum = found
        if found == self._payoff_sum or self.players == 1:
            return True
        return math.fabs(found - self._payoff_sum) <= _ROUNDING * max(map(math.fabs, payoffs))

    def inner(self, state: State) -> State:
        """Give the game's own state."""
        return state.state if self.totals else state

    def visit(self, ply: int) -> None:
        """Count a node, and mind the clock."""
        self.tally.nodes += 1
        if ply > self.tally.deepest:
            self.tally.deepest = ply
        self.check_clock()

    def check_clock(self) -> None:
        """Raise `OutOfTimeError` past the deadline."""
        if time.perf_counter() > self.deadline:
            raise OutOfTimeError

    def is_horizon(self, state: State, ply: int, depth: int) -> bool:
        """Tell whether to guess at `state`, in a pass of `depth` plies."""
        return ply >= depth or bool(ply and self.cutoff and self.cutoff(self.inner(state), ply))

    def payoff(self, payoffs: Sequence[Number]) -> Number:
        """Give player 1's payoff, for a method that takes the other's loss to be the same."""
        if not self._keeps_the_sum(payoffs):
            raise WrongMethodError("payoffs whose sum is not constant", "maxn")
        return payoffs[0]

    def guess(self, state: State) -> Number:
        """Guess player 1's value."""
        if self.totals or self.heuristic is None:
            guessed = self._ask(state)
            return total(state, guessed)[0] if self.totals else guessed[0]
        self.guesses += 1
        answer = self.heuristic(state)
        plain = type(answer) in _PLAIN_NUMBERS and -1e300 < answer < 1e300  # For speed.
        return answer if plain else self._numbers(answer)[0]

    def guess_all(self, state: State) -> Sequence[Number]:
        """Guess every player's value."""
        guessed = self._ask(state)
        if len(guessed) == 1 and self.players == 2 and self._pot is not None:
            guessed = (guessed[0], self._still_to_share(state) - guessed[0])
        if len(guessed) != self.players:
            raise InputError(f"The heuristic must give a value for each of {self.players} players.")
        return total(state, guessed) if self.totals else guessed

    def guess_in_range(self, state: State) -> Sequence[Number]:
        """Guess values to average with payoffs: player 1's stays short of the range's ends."""
        guessed = self.guess_all(state)
        least, most = self._guess_limits
        if least < guessed[0] < most:
            return guessed
        if not least <= guessed[0] <= most:
            _explain_the_limits(*sorted((self.sign * float(least), self.sign * float(most))))
        first = math.nextafter(least, most) if guessed[0] <= least else math.nextafter(most, least)
        return (first, sum(guessed) - first) if self.players == 2 else (first, *guessed[1:])

    def _still_to_share(self, state: State) -> Number:
        """Give the sum of all that the players have yet to get, where that is known, or else 0."""
        if self._pot is None or not self.totals:
            return self._pot or 0
        left: Number = self._pot - sum(state.earned)
        return left and state.weight and left / state.weight

    def _ask(self, state: State) -> Sequence[Number]:
        self.guesses += 1
        if self.heuristic is None:
            left = self._still_to_share(state)
            return (left and left / self.players,) * self.players
        return self._numbers(self.heuristic(self.inner(state)))

    def _numbers(self, answer: Any) -> Sequence[Number]:
        """Read what a heuristic gave."""
        listed = isinstance(answer, Sequence) or getattr(answer, "ndim", 0) > 0
        guessed = tuple(answer) if listed else (answer,)
        if len(guessed) not in (1, self.players) or not all(map(_is_finite, guessed)):
            raise InputError(
                f"The heuristic must give a finite number, or one a player, not {answer!r:.60}."
            )
        return guessed

    def score(self, state: State, turn: Decision | Chance | Terminal, ply: int) -> int:
        """Rank a leaf for player 1, exactly: a real win, then the larger value, then speed."""
        if not isinstance(turn, Terminal):
            return rank(self.guess(state))
        return self._known_ending(ply, *turn.payoffs)

    def _score_ending(self, ply: int, *payoffs: Number) -> int:
        lead = self.payoff(payoffs) - sum(payoffs[1:])
        winner = int(lead > 0) - int(lead < 0)
        return rank(payoffs[0]) + winner * win_bonus(ply, above_guesses=self.wins_first)

    def largest_score(self, ply: int) -> int:
        """Bound the scores below an unfinished position at `ply`, by the largest win at once."""
        if not self.wins_first or self.highest == math.inf:
            return BEYOND_ALL_SCORES
        return rank(max(self.highest, -self.lowest)) + win_bonus(ply + 1, above_guesses=True)

    def finding(self, line: Sequence[Action], depth: int, at_least: bool, at_most: bool) -> Finding:
        """Play out a line of decisions, and take the value at its end from the rules."""
        state = self.root
        for action in line:
            state = self.play(state, action)
        turn = self.turn(state)
        if not isinstance(turn, Terminal):
            return Finding(self.guess(state), tuple(line), depth, at_least, at_most)
        value = turn.payoffs[0]
        # No guess ranks with a real win, so the winner's side of it is certain.
        at_least |= bool(self.wins_first and value > turn.payoffs[1])
        at_most |= bool(self.wins_first and value < turn.payoffs[1])
        at_most |= bool(at_least and value >= self.highest)
        at_least |= bool(at_most and value <= self.lowest)
        return Finding(value, tuple(line), depth, at_least, at_most)


@cache
def _explain_the_limits(least: float, most: float) -> None:
    log.info("Guesses are cut off at the payoffs %g and %g. Scale the heuristic.", least, most)


def _is_finite(number: Any) -> bool:
    try:
        return math.isfinite(number)
    except (TypeError, OverflowError):
        return False


def _check_probabilities(turn: Chance) -> None:
    chances = [float(probability) for _, probability in turn.outcomes]
    if not abs(sum(chances) - 1) <= _ROUNDING or min(chances) < 0:
        raise RulesError(f"Probabilities must be 0 or more and sum to 1, unlike {chances[:12]}.")
