"""Pig, the jeopardy dice game."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from lpgames.catalog.rolls import read_one
from lpgames.core.parameters import require_whole
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Chance, Decision, Terminal


class PigState(NamedTuple):
    """The banked scores, whose turn it is, its total so far, and whether the die is in the air."""

    scores: tuple[int, ...]
    player: int = 0
    turn_total: int = 0
    rolling: bool = False


def hold_at_20(state: PigState) -> str:
    """Roll until the turn is worth 20 points."""
    return "hold" if state.turn_total >= 20 else "roll"


@dataclass(frozen=True)
class Pig:
    """Roll a die for points, and hold before a 1 loses them.

    A turn starts with a roll. A 1 loses the turn's total and ends the turn; any other face is
    added to that total, and the player rolls again or holds. Holding banks the total and ends
    the turn. The first player whose score and turn total reach the goal wins. A lone player
    takes as few turns as possible.

    A position lists the scores, with the turn's total after the mover's: ``41+22,49``.

    Parameters
    ----------
    goal
        The points that win.
    players
        From 1 to 3.
    sides
        The die's faces are 1 to `sides`.

    Examples
    --------
    >>> game = Pig()
    >>> game.state_name(game.play(game.parse_position("41+22,49"), "hold"))
    '63,49+0'
    """

    goal: int = 100
    players: int = 2
    sides: int = 6

    def __post_init__(self) -> None:
        require_whole("goal", self.goal, 1, 10_000)
        require_whole("players", self.players, 1, 3)
        require_whole("sides", self.sides, 2, 100)

    @property
    def minimizes(self) -> bool:
        return self.players == 1

    @property
    def unit(self) -> str:
        return "turns" if self.players == 1 else "win probability"

    @property
    def policies(self) -> dict[str, Callable[[PigState], str]]:
        return {"hold-at-20": hold_at_20}

    @cached_property
    def _die(self) -> Chance:
        return Chance([(face, Fraction(1, self.sides)) for face in range(1, self.sides + 1)])

    @property
    def traits(self) -> Traits:
        # Rolls of 2 alone reach every even score and turn total.
        states = (self.goal // 2) ** (self.players + 1) // 2
        return Traits(
            hidden=False,
            simultaneous=False,
            cyclic=True,
            constant_sum=self.players > 1 or None,
            states=states,
        )

    def start(self) -> PigState:
        return PigState((0,) * self.players)

    def turn(self, state: PigState) -> Decision | Chance | Terminal:
        if state.rolling:
            return self._die
        if state.scores[state.player] < self.goal:
            return Decision(state.player, ("roll", "hold") if state.turn_total else ("roll",))
        if self.players == 1:
            return Terminal((0,))
        return Terminal([int(player == state.player) for player in range(self.players)])

    def play(self, state: PigState, action: str | int) -> PigState:
        scores, player, total, _ = state
        if action == "roll":
            return PigState(scores, player, total, rolling=True)
        if action == "hold":
            scores = (*scores[:player], scores[player] + total, *scores[player + 1 :])
        if action in ("hold", 1):
            return PigState(scores, (player + 1) % self.players)
        if scores[player] + total + int(action) >= self.goal:
            return self._won(player)
        return PigState(scores, player, total + int(action))

    def _won(self, winner: int) -> PigState:
        """Give the one final state of all games that `winner` wins."""
        return PigState(tuple(self.goal * (seat == winner) for seat in range(self.players)), winner)

    def reward(self, state: PigState, action: str | int) -> tuple[int, ...]:
        if self.players == 1:
            return (int(action == "roll" and not state.turn_total),)
        return (0,) * self.players

    def state_name(self, state: PigState) -> str:
        scores = list(map(str, state.scores))
        scores[state.player] += f"+{state.turn_total}"
        return ",".join(scores) + (":roll" if state.rolling else "")

    def parse_position(self, text: str) -> PigState:
        written = re.sub(r"\s*\+\s*", "+", text.removesuffix(":roll").strip())
        entries = [entry.partition("+") for entry in re.split(r"\s*,\s*|\s+", written)]
        movers = [player for player, (_, plus, _) in enumerate(entries) if plus]
        if len(entries) != self.players or len(movers) > 1:
            example = ",".join(["4+2", "0", "0"][: self.players])
            raise InputError(
                f"Expected one score a player, with the turn's total after the mover's, as in "
                f"{example}; found {text!r}."
            )
        scores = tuple(read_one(score, "a score", 0, self.goal) for score, _, _ in entries)
        player = movers[0] if movers else 0
        total = read_one(entries[player][2], "a turn total", 0, self.goal) if movers else 0
        winners = [
            seat
            for seat, score in enumerate(scores)
            if score + total * (seat == player) >= self.goal
        ]
        if len(winners) > 1:
            raise InputError(f"Only one player can have reached {self.goal}, unlike in {text!r}.")
        if winners:
            return self._won(winners[0])
        return PigState(scores, player, total, rolling=text.endswith(":roll"))

    def parse_roll(self, text: str) -> int:
        return read_one(text, "a face", 1, self.sides)

    def report_roll(self, state: PigState, roll: int) -> tuple[int, str]:
        return state.player, "1: a bust" if roll == 1 else str(roll)

    def render(self, state: PigState) -> str:
        if state.scores[state.player] >= self.goal:
            return f"Player {state.player + 1} has reached {self.goal}."
        return "\n".join(
            f"Player {player + 1}: {score} of {self.goal}"
            + (f", and {state.turn_total} this turn" if player == state.player else "")
            for player, score in enumerate(state.scores)
        )
