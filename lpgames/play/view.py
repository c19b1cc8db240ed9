"""What one player may see of a game in progress."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from lpgames.catalog.tree import TreeGame
from lpgames.core.rules import Rules
from lpgames.game import Chance, Decision, State, Terminal
from lpgames.simulation.playout import Step
from lpgames.simulation.referee import Question


@dataclass(frozen=True)
class PlayerView:
    """Describes a game to the player in `seat`. If `hidden`, it tells only what they know.

    >>> from lpgames.catalog import OneCardPoker
    >>> game = OneCardPoker()
    >>> state = game.play(game.play(game.start(), "K"), "A")
    >>> view = PlayerView(Rules(game), 0, hidden=True)
    >>> view.picture(Question(state, game.turn(state), 0, seed=0))
    'You hold K. Pot: 2.'
    """

    rules: Rules
    seat: int
    hidden: bool

    @property
    def _render_for(self) -> Callable[[State, int], str] | None:
        return self.rules.render_for if self.rules.declared else None

    @property
    def legend(self) -> str:
        """What the player should know before the first move, if anything."""
        return (self.rules.legends or [""])[: self.seat + 1][-1]

    def picture(self, question: Question) -> str:
        """Show the position at which the player must move."""
        state, turn = question.state, question.turn
        if self._render_for:
            return self._render_for(state, self.seat)
        if not isinstance(turn, Decision) or turn.infoset is None:
            return self._board(state)
        if isinstance(self.rules.game, TreeGame):
            moves = ", ".join(self._known_moves[turn.infoset]) or "none"
            return f"Information set {turn.infoset}. Moves so far: {moves}"
        return f"You know: {turn.infoset}"

    def report(self, step: Step) -> list[str]:
        """Tell of a move, as far as the player may learn of it."""
        turn = step.turn
        if isinstance(turn, Chance):
            if self.rules.report_roll and not self.hidden:
                seat, roll = self.rules.report_roll(step.state, step.move)
                return [f"{self.who(seat)} rolled {roll}."]
            return [] if self.hidden else [f"Chance: {step.move}"]
        moves = (
            {turn.player: step.move} if isinstance(turn, Decision) else dict(enumerate(step.move))
        )
        public = not self.hidden or self._render_for
        return [
            f"{self.who(seat)}: {move}"
            for seat, move in moves.items()
            if public or seat == self.seat
        ]

    def ending(self, state: State) -> str:
        """Show the final position, as far as the player may see it."""
        if self._render_for:
            return self._render_for(state, self.seat)
        return "" if self.hidden else self._board(state)

    def who(self, seat: int) -> str:
        """Name a player."""
        return "You" if seat == self.seat else f"Player {seat + 1}"

    def _board(self, state: State) -> str:
        render = self.rules.render
        return str(render(state)) if render else f"Position: {self.rules.state_name(state)}"

    @cached_property
    def _known_moves(self) -> dict[Hashable, tuple[str, ...]]:
        """For each information set: the moves on which all its histories agree, or else ``?``."""
        game = self.rules.game
        known: dict[Hashable, tuple[str, ...]] = {}
        pending: list[tuple[State, tuple[str, ...]]] = [(game.start(), ())]
        while pending:
            state, history = pending.pop()
            if isinstance(turn := game.turn(state), Terminal):
                continue
            if isinstance(turn, Decision) and turn.player == self.seat:
                pairs = zip_longest(known.get(turn.infoset, history), history)
                known[turn.infoset] = tuple(old if old == new else "?" for old, new in pairs)
            moves = (
                [move for move, _ in turn.outcomes] if isinstance(turn, Chance) else turn.actions
            )
            pending += [(game.play(state, move), (*history, str(move))) for move in moves]
        return known
