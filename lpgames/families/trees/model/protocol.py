"""Checks that a game's turns keep to the protocol, and that its tree keeps to the limit.

The solvers' walk and the verifier's both call these. Neither takes a probability or a total
from here: each works those out from the rules for itself.
"""

import math
import random
from collections.abc import Hashable, Sequence
from itertools import product

from gmpy2 import mpq

from lpgames.catalog.table import LARGEST_PAYOFF
from lpgames.core.exact import Rational, rational
from lpgames.core.numbers import Number
from lpgames.core.rules import Rules, hashable, situation_name, state_name
from lpgames.core.walking import popping
from lpgames.errors import InputError, NotApplicableError, RulesError, TooLargeError
from lpgames.game import Action, Chance, Decision, Game, Simultaneous, State, Terminal

MOST_NODES = 5_000_000
AVERAGE_REWARD = "A game judged by its average reward has no finite tree."

_PROBES = 20
_COUNTED_MOVES = 500_000
# An unbiased estimate passes k times the truth with a chance of at most 1/k.
_HOPELESS = 1000
_FLOAT_NOISE = mpq(1, 10**12)
_LARGEST_PAYOFF = mpq(LARGEST_PAYOFF)


class TreeChecks:
    """Raises the error for a turn that breaks the protocol, or a tree past `most_nodes`."""

    def __init__(self, game: Game, *, most_nodes: int = MOST_NODES) -> None:
        self.game, self.rules, self.most_nodes = game, Rules(game), most_nodes
        if self.rules.average:
            raise NotApplicableError(AVERAGE_REWARD)
        self.players = self.rules.players

    def require_payoffs(self, state: State, payoffs: Sequence[Number]) -> None:
        """Require a finite number for each player."""
        try:
            sound = all(abs(rational(payoff)) <= _LARGEST_PAYOFF for payoff in payoffs)
        except (InputError, TypeError):
            sound = False
        if not sound:
            raise self.bad_payoffs(state, payoffs)
        if len(payoffs) != self.players:
            raise self.broken(state, f"there are {len(payoffs)} payoffs for {self.players} players")

    def bad_payoffs(self, state: State, payoffs: object) -> RulesError:
        fault = f"the payoffs {payoffs!r:.80} are not finite numbers within {LARGEST_PAYOFF:g}"
        return self.broken(state, fault)

    def require_lottery(self, state: State, chances: Sequence[Rational]) -> None:
        """Require probabilities that sum to 1, but for the rounding of floats."""
        if abs((total := sum(chances)) - 1) > _FLOAT_NOISE or min(chances) < 0:
            fault = f"the probabilities must be 0 or more and sum to 1; they sum to {total}"
            raise self.broken(state, fault)

    def require_simultaneous(self, state: State, turn: object) -> None:
        """Require a list of actions for each player, of a turn that is of no other kind."""
        if not isinstance(turn, Simultaneous):
            raise self.broken(state, f"`turn` gave {turn!r}, which is no kind of turn")
        if len(turn.actions) != self.players:
            raise self.broken(state, f"there must be {self.players} lists of actions")

    def infoset_name(self, state: State, turn: Decision) -> str:
        """Name the information set of a decision, and check what holds for all its nodes."""
        if not 0 <= turn.player < self.players:
            raise self.broken(state, f"`player` must be from 0 to {self.players - 1}")
        if not turn.actions or len(set(map(str, turn.actions))) < len(turn.actions):
            raise self.broken(state, "a decision needs actions, all with different names")
        return situation_name(self.game, state, turn)

    def require_same_actions(self, state: State, turn: Decision, known: Sequence[Action]) -> None:
        """Refuse a node whose actions differ from those of its information set."""
        if tuple(turn.actions) != known and set(turn.actions) != set(known):
            fault = (
                f"the actions are {list(turn.actions)}, but elsewhere in the information set "
                f"{turn.infoset!r} they are {list(known)}"
            )
            raise self.broken(state, fault)

    def refuse_if_hopeless(self) -> None:
        """Refuse at once a tree that its traits, a few probes or a count show past the limit."""
        if (declared := self.rules.traits.nodes) > self.most_nodes and not self.rules.traits.cyclic:
            raise self.too_large(f"{'far ' * (declared > _HOPELESS * self.most_nodes)}more than")
        generator, estimate = random.Random(0), 0
        for _ in range(_PROBES):
            state, width = self.game.start(), 1
            landmark = state
            # Many deep trees are narrow, so the probes need not go far.
            for depth in range(200):
                if isinstance(turn := self.game.turn(state), Terminal):
                    break
                moves = self._moves(state, turn)
                width *= math.prod(map(len, moves))
                estimate += width
                move = tuple(map(generator.choice, moves))
                landmark = landmark if depth & (depth - 1) else state
                state = self.game.play(state, move if isinstance(turn, Simultaneous) else move[0])
                if state == landmark:
                    raise self.cyclic(state)
            if estimate > _PROBES * _HOPELESS * self.most_nodes:
                raise self.too_large("far more than")
        near = estimate > _PROBES * self.most_nodes / 10 and self.most_nodes > _COUNTED_MOVES
        if near and not (self.rules.traits.nodes or self.rules.traits.explicit):
            self._refuse_by_counting()

    def _refuse_by_counting(self) -> None:
        """Count the nodes, with one visit to each state. That is quick only where paths meet."""
        sizes: dict[State, int] = {}
        count = 0
        # A state to enter, or one to leave, with the count at which it was entered.
        pending: list[tuple[State, int | None]] = [(self.game.start(), None)]
        for step, (state, before) in enumerate(popping(pending)):
            if before is not None:
                sizes[state] = count - before
            elif hashable(state) in sizes:
                if not sizes[state]:  # Play returns here, as the walk will explain.
                    return
                count += sizes[state]
            else:
                pending.append((state, count))
                sizes[state], count = 0, count + 1
                if not isinstance(turn := self.game.turn(state), Terminal):
                    moves = self._moves(state, turn)
                    joint = product(*moves) if isinstance(turn, Simultaneous) else moves[0]
                    pending += [(self.game.play(state, move), None) for move in joint]
            if count > self.most_nodes:
                raise self.too_large()
            if step > _COUNTED_MOVES or (step > _COUNTED_MOVES / 50 and count < step):
                return

    def _moves(
        self, state: State, turn: Decision | Chance | Simultaneous
    ) -> Sequence[Sequence[Action]]:
        """List the choices of each mover."""
        moves: Sequence[Sequence[Action]]
        if isinstance(turn, Chance):
            moves = [[outcome for outcome, _ in turn.outcomes]]
        elif isinstance(turn, Decision):
            if not isinstance(turn.infoset, Hashable):
                raise self.broken(state, "`infoset` is not hashable; use a tuple or text")
            moves = [turn.actions]
        else:
            self.require_simultaneous(state, turn)
            moves = turn.actions
        if not all(moves):
            raise self.broken(state, "there is no move, yet the game is not over")
        return moves

    def cyclic(self, state: State) -> NotApplicableError:
        return NotApplicableError(
            f"Play can return to the state {state_name(self.game, state)!r}, so this game has "
            "no finite tree and no payoff table. If nothing is hidden, `lpgames solve` takes "
            "it with the default method; otherwise count the turns in the state, and end it."
        )

    def too_large(self, comparison: str = "more than") -> TooLargeError:
        return TooLargeError(
            f"This game's tree has {comparison} {self.most_nodes:,} nodes, which is the limit "
            "for this task. Choose smaller parameters, if it has any."
        )

    def broken(self, state: State, fault: str) -> RulesError:
        return RulesError(f"At the state {state_name(self.game, state)!r}, {fault}.")
