"""Liar's dice with one die each."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, NamedTuple

from lpgames.catalog.betting import showdown_text
from lpgames.core.parameters import require_whole
from lpgames.core.traits import Traits
from lpgames.game import Chance, Decision, Terminal

LIAR = "liar"
MOST_SIDES = 7


class Round(NamedTuple):
    """The dice rolled so far, and what was said."""

    dice: tuple[int, ...] = ()
    said: tuple[str, ...] = ()


@dataclass(frozen=True)
class LiarsDice:
    """Liar's dice: one hidden die each, the highest face wild.

    Player 1 opens with a bid such as 1x3, which claims at least one 3 among both dice. Each
    player in turn makes a higher bid (more dice, or as many of a higher face) or says "liar".
    The dice are then shown: the bidder wins 1 if the last bid holds, and loses 1 if not.

    An information set is the player's die, then a colon and the bids so far: 4, 4:1x3/2x1.

    Parameters
    ----------
    sides
        The faces of a die, from 2 to 7.

    Examples
    --------
    >>> LiarsDice(sides=2).turn(Round(dice=(1, 2), said=("1x2",)))
    Decision(player=1, actions=('2x1', '2x2', 'liar'), infoset='2:1x2')
    """

    sides: int = 6

    players: ClassVar[int] = 2
    unit: ClassVar[str] = "points"
    traits: ClassVar[Traits] = Traits(
        hidden=True, simultaneous=False, cyclic=False, constant_sum=True, perfect_recall=True
    )

    def __post_init__(self) -> None:
        require_whole("sides", self.sides, 2, MOST_SIDES)

    @cached_property
    def _bids(self) -> dict[str, tuple[int, int]]:
        faces = range(1, self.sides + 1)
        return {f"{count}x{face}": (count, face) for count in (1, 2) for face in faces}

    @cached_property
    def _replies(self) -> dict[str, tuple[str, ...]]:
        bids = tuple(self._bids)
        return {bid: (*bids[place + 1 :], LIAR) for place, bid in enumerate(bids)}

    def start(self) -> Round:
        return Round()

    def turn(self, state: Round) -> Decision | Chance | Terminal:
        dice, said = state
        if len(dice) < 2:
            return Chance([(face, Fraction(1, self.sides)) for face in range(1, self.sides + 1)])
        player = len(said) % 2
        if not said:
            return Decision(player, tuple(self._bids), str(dice[player]))
        if said[-1] != LIAR:
            return Decision(player, self._replies[said[-1]], f"{dice[player]}:{'/'.join(said)}")
        count, face = self._bids[said[-2]]
        holds = dice.count(face) + (face < self.sides) * dice.count(self.sides) >= count
        first_player_bid = player == 0
        return Terminal((1, -1) if holds == first_player_bid else (-1, 1))

    def play(self, state: Round, action: int | str) -> Round:
        if isinstance(action, int):
            return Round((*state.dice, action), state.said)
        return Round(state.dice, (*state.said, action))

    def render_for(self, state: Round, player: int) -> str:
        if LIAR in state.said:
            return showdown_text(state.dice, player)
        return f"Your die shows {state.dice[player]}. A {self.sides} is wild."

    def state_name(self, state: Round) -> str:
        parts = (",".join(map(str, state.dice)), "/".join(state.said))
        return ":".join(part for part in parts if part) or "start"
