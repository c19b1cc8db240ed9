"""What one player may see of a game in progress."""

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import zip_longest
from typing import Any

from lpgames.catalog import catalog_name
from lpgames.catalog.betting import amount_text
from lpgames.catalog.cards import cards_name, parse_board
from lpgames.catalog.tree import TreeGame
from lpgames.core.rules import state_name
from lpgames.game import Chance, Decision, Game, State, Terminal
from lpgames.simulation.referee import Question, Step

CARD_GAMES = ("one-card-poker", "river", "push-fold", "leduc", "liars-dice")
"""All moves in these are public, and a state starts with what each player was dealt."""

DICE_GAMES = ("cant-stop", "shut-the-box", "yahtzee", "pig", "bear-off", "hypergammon")

# What a player needs to know to read the board, by seat. The last serves all later seats.
_LEGENDS = {
    "tic-tac-toe": ("You play X.", "You play O."),
    "othello": ("You play X.", "You play O."),
    "checkers": ("You play b, and B is a king.", "You play w, and W is a king."),
    "cant-stop": ("A # is a banked step, and an o is a step of this turn.",),
    "yahtzee": ("To keep dice, type them: 33. To score, type the start of a box's name: full.",),
    "hypergammon": ("You play X.", "You play O. Your point n is the board's 25 - n."),
}


@dataclass(frozen=True)
class Sight:
    """Describes a game to the player in `seat`. If `hidden`, it tells only what they know.

    >>> from lpgames.catalog import OneCardPoker
    >>> game = OneCardPoker()
    >>> state = game.play(game.play(game.start(), "K"), "A")
    >>> Sight(game, 0, hidden=True).picture(Question(state, game.turn(state), 0, seed=0))
    'You hold K. Pot: 2.'
    """

    game: Game
    seat: int
    hidden: bool

    @cached_property
    def _name(self) -> str | None:
        return catalog_name(self.game)

    @property
    def legend(self) -> str:
        """What the player should know before the first move, if anything."""
        return _LEGENDS.get(self._name or "", ("",))[: self.seat + 1][-1]

    def picture(self, question: Question) -> str:
        """Show the position at which the player must move."""
        state, turn = question.state, question.turn
        if self._name in CARD_GAMES:
            return self._hand(state)
        if not isinstance(turn, Decision) or turn.infoset is None:
            return self._board(state)
        if isinstance(self.game, TreeGame):
            moves = ", ".join(self._known_moves[turn.infoset]) or "none"
            return f"Information set {turn.infoset}. Moves so far: {moves}"
        return f"You know: {turn.infoset}"

    def report(self, step: Step) -> list[str]:
        """Tell of a move, as far as the player may learn of it."""
        turn = step.turn
        if isinstance(turn, Chance):
            if self._name in DICE_GAMES:
                return [self._roll(step.state, step.move)]
            return [] if self.hidden else [f"Chance: {step.move}"]
        moves = (
            {turn.player: step.move} if isinstance(turn, Decision) else dict(enumerate(step.move))
        )
        public = not self.hidden or self._name in CARD_GAMES
        return [
            f"{self.who(seat)}: {move}"
            for seat, move in moves.items()
            if public or seat == self.seat
        ]

    def ending(self, state: State, last_move: object) -> str:
        """Show the final position. Cards are turned up only at a showdown."""
        if not self.hidden:
            return self._board(state)
        if self._name not in CARD_GAMES or last_move == "fold":
            return ""
        other = 1 - self.seat
        shown = (
            f"Showdown: you have {state[0][self.seat]}, player {other + 1} has {state[0][other]}."
        )
        return shown + (" The pot is shared by equity." if self._name == "push-fold" else "")

    def who(self, seat: int) -> str:
        """Name a player."""
        return "You" if seat == self.seat else f"Player {seat + 1}"

    def _roll(self, state: Any, dice: object) -> str:
        second = self._name == "shut-the-box" and state.target
        seat = 1 if second else getattr(state, "player", 0)
        bust = (self._name == "pig" and dice == 1) or (
            self._name == "cant-stop" and not self.game.play(state, dice).moves
        )
        return f"{self.who(seat)} rolled {dice}{': a bust' * bust}."

    def _board(self, state: State) -> str:
        render = getattr(self.game, "render", None)
        return str(render(state)) if render else f"Position: {state_name(self.game, state)}"

    def _hand(self, state: Any) -> str:
        game: Any = self.game
        held = state[0][self.seat]
        if self._name == "liars-dice":
            return f"Your die shows {held}. A {game.sides} is wild."
        if self._name == "leduc":
            board, wagers, dead = state.cards[2:], state.paid, 0
        else:
            board = cards_name(parse_board(game.board)) if self._name == "river" else ""
            wagers = game.tree[state.node].wagers
            dead = 0 if self._name == "push-fold" else game.stakes
        facts = [f"You hold {held}.", f"Board: {board}." if board else ""]
        facts.append(f"Pot: {amount_text(Fraction(dead + sum(wagers)))}.")
        if owed := max(wagers) - wagers[self.seat]:
            facts.append(f"You are {amount_text(owed)} behind.")
        return " ".join(filter(None, facts))

    @cached_property
    def _known_moves(self) -> dict[Hashable, tuple[str, ...]]:
        """For each information set: the moves on which all its histories agree, or else ``?``."""
        known: dict[Hashable, tuple[str, ...]] = {}
        pending: list[tuple[State, tuple[str, ...]]] = [(self.game.start(), ())]
        while pending:
            state, history = pending.pop()
            if isinstance(turn := self.game.turn(state), Terminal):
                continue
            if isinstance(turn, Decision) and turn.player == self.seat:
                pairs = zip_longest(known.get(turn.infoset, history), history)
                known[turn.infoset] = tuple(old if old == new else "?" for old, new in pairs)
            moves = (
                [move for move, _ in turn.outcomes] if isinstance(turn, Chance) else turn.actions
            )
            pending += [(self.game.play(state, move), (*history, str(move))) for move in moves]
        return known
