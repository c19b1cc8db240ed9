"""Shut the Box, for one player or two."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from lpgames.catalog.notation import in_any_order, run_together
from lpgames.catalog.rolls import read_dice, read_numbers, read_one, read_set, set_name
from lpgames.core.parameters import require_choice, require_whole
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Chance, Decision, Terminal

STOP = "stop"
"""The only action when no open tiles add up to the roll."""


class BoxState(NamedTuple):
    """The open tiles, player 1's score once player 2 is playing, and the roll to be played."""

    tiles: tuple[int, ...]
    target: int = 0
    roll: int = 0
    stopped: bool = False


@cache
def _totals(dice: int) -> Chance:
    ways = Counter(map(sum, product(range(1, 7), repeat=dice)))
    return Chance([(total, Fraction(ways[total], 6**dice)) for total in sorted(ways)])


@cache
def _closings(tiles: tuple[int, ...], roll: int) -> dict[str, tuple[int, ...]]:
    """Name each set of tiles that adds up to `roll`, and give the tiles that it leaves open."""
    return {
        " ".join(map(str, closed)): tuple(tile for tile in tiles if tile not in closed)
        # Five different tiles add up to more than two dice can show.
        for count in range(1, 5)
        for closed in combinations([tile for tile in tiles if tile <= roll], count)
        if sum(closed) == roll
    }


@dataclass(frozen=True)
class ShutTheBox:
    """Close numbered tiles that add up to the dice.

    Roll two dice while the open tiles sum to more than 6, and otherwise one. Close any set of
    open tiles that sums to the roll. With no such set the turn ends, and the open sum is the
    score. Player 1 wins at once by shutting the box. Otherwise player 2 plays a fresh box, the
    lower score wins, and a tie is half a win.

    A position lists the open tiles, ``146789``. For player 2 it adds the score to beat,
    ``13456789/43``.

    Parameters
    ----------
    players
        1 or 2.
    tiles
        The tiles are 1 to this number, which is at most 12.
    objective
        A lone player's aim: the best chance to ``shut`` the box, or the lowest mean ``score``.

    Examples
    --------
    >>> game = ShutTheBox()
    >>> game.turn(game.play(game.parse_position("146789"), 9)).actions
    ('9', '1 8')
    """

    players: int = 2
    tiles: int = 9
    objective: str = "shut"

    move_keys = (in_any_order, run_together)

    def __post_init__(self) -> None:
        require_whole("players", self.players, 1, 2)
        require_whole("tiles", self.tiles, 1, 12)
        require_choice("objective", self.objective, "shut", "score")
        if self.objective == "score" and self.players == 2:
            raise InputError("objective=score is for one player. Set players=1 as well.")

    @property
    def minimizes(self) -> bool:
        return self.objective == "score"

    @property
    def unit(self) -> str:
        return "points" if self.objective == "score" else "win probability"

    @property
    def traits(self) -> Traits:
        return Traits(
            hidden=False, simultaneous=False, cyclic=False, constant_sum=self.players == 2 or None
        )

    def start(self) -> BoxState:
        return BoxState(tuple(range(1, self.tiles + 1)))

    def turn(self, state: BoxState) -> Decision | Chance | Terminal:
        tiles, target, roll, stopped = state
        if roll:
            return Decision(1 if target else 0, tuple(_closings(tiles, roll)) or (STOP,))
        score = sum(tiles)
        # Player 2's score can only fall, so getting below the target settles the game.
        if stopped or not tiles or score < target:
            return Terminal(self._payoffs(score, target))
        return _totals(2 if score > 6 else 1)

    def _payoffs(self, score: int, target: int) -> tuple[int | Fraction, ...]:
        if self.players == 1:
            return (score if self.objective == "score" else int(score == 0),)
        if not target:
            return (1, 0)
        if score == target:
            return (Fraction(1, 2), Fraction(1, 2))
        return (0, 1) if score < target else (1, 0)

    def play(self, state: BoxState, action: str | int) -> BoxState:
        tiles, target, roll, _ = state
        if not roll:
            return BoxState(tiles, target, int(action))
        if action != STOP:
            return BoxState(_closings(tiles, roll)[str(action)], target)
        if self.players == 2 and not target:
            return BoxState(self.start().tiles, target=sum(tiles))
        return BoxState(tiles, target, stopped=True)

    def state_name(self, state: BoxState) -> str:
        target = f"/{state.target}" if state.target else ""
        stage = f":{STOP}" if state.stopped else f":{state.roll}" if state.roll else ""
        return set_name(state.tiles, self.tiles) + target + stage

    def parse_position(self, text: str) -> BoxState:
        box, colon, stage = text.partition(":")
        tiles, slash, score = box.partition("/")
        if slash and self.players == 1:
            raise InputError(f"A lone player has no score to beat, but {text!r} gives one.")
        target = read_one(score, "a score to beat", 1, sum(self.start().tiles)) if slash else 0
        state = BoxState(read_set(tiles, "open tiles", self.tiles), target)
        if not colon:
            return state
        turn = self.turn(state)
        if isinstance(turn, Chance):
            if stage == STOP:
                return self.play(state._replace(roll=1), STOP)
            if (roll := self.parse_roll(stage)) in dict(turn.outcomes):
                return self.play(state, roll)
        raise InputError(f"{stage!r} cannot be rolled at {box!r}.")

    def parse_roll(self, text: str) -> int:
        """Read a total such as ``9``, or two dice such as ``4+5``."""
        if len(read_numbers(text, "a roll such as 9 or 4+5")) == 2:
            return sum(read_dice(text, 2))
        return read_one(text, "a total", 1, 12)

    def report_roll(self, state: BoxState, roll: int) -> tuple[int, str]:
        return 1 if state.target else 0, str(roll)

    def render(self, state: BoxState) -> str:
        tiles = (str(tile) if tile in state.tiles else "." for tile in self.start().tiles)
        lines = [f"[ {' '.join(tiles)} ]  open sum {sum(state.tiles)}"]
        if state.target:
            lines.append(f"Player 1 scored {state.target}.")
        if state.roll:
            lines.append(f"The roll is {state.roll}.")
        return "\n".join(lines)
