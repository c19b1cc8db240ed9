"""Solitaire Yahtzee."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import ClassVar, NamedTuple

from lpgames.catalog.notation import in_any_order
from lpgames.catalog.rolls import Dice, read_dice, read_one, sorted_rolls
from lpgames.catalog.yahtzee_card import (
    BOXES,
    FULL_CARD,
    UPPER_BONUS,
    UPPER_BOXES,
    UPPER_GOAL,
    YAHTZEE,
    Card,
    box_points,
    card_name,
    read_card,
    upper_totals,
)
from lpgames.core.parameters import require_choice, require_whole
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Chance, Decision, Terminal

DICE = 5
ROLLS_A_TURN = 3

SCORINGS = {f"score {name}": box for box, name in enumerate(BOXES)}
_SCORING_NAMES = list(SCORINGS)
# There are 252 rolls and 210 keeps, and 4,116 pairs of a roll and a keep within it.
_STATES_A_TURN = 1 + 3 * 252 + 2 * 210
_MOVES_A_TURN = 4 * 252 + 4 * 4116


class YahtzeeState(NamedTuple):
    """The card, which roll of the turn this is, and the dice: five after it, those kept before."""

    card: Card = Card()
    roll: int = 1
    dice: Dice = ()


def dice_name(dice: Dice) -> str:
    return "".join(map(str, dice))


@cache
def keepings(dice: Dice) -> dict[str, Dice]:
    """Name each choice of dice to keep while the rest are rolled again.

    >>> list(keepings((6, 6, 6, 6, 6)))
    ['keep 6666', 'keep 666', 'keep 66', 'keep 6', 'keep none']
    """
    return {
        f"keep {dice_name(kept) or 'none'}": kept
        for count in reversed(range(DICE))
        for kept in combinations(dice, count)
    }


def _dice_kept(move: str) -> list[str]:
    """Read the dice of a typed move such as ``keep 566``, ``k66`` or ``6 6 5``."""
    kept = re.fullmatch(r"(?:k|keep)?([\d\s,]+)", move)
    return sorted(re.findall(r"\d", kept[1])) if kept else []


@cache
def _rolls_around(kept: Dice) -> Chance:
    return Chance(
        [
            (dice_name(tuple(sorted(kept + rolled))), chance)
            for rolled, chance in sorted_rolls(DICE - len(kept))
        ]
    )


@dataclass(frozen=True)
class Yahtzee:
    """Fill thirteen boxes with five dice, for the highest mean score.

    A turn has up to three rolls, with any dice kept between them, and ends by scoring an open
    box. The upper boxes count their own face, and a total of 63 there earns 35. Three and four
    of a kind and chance count all dice. A full house is 25, the straights are 30 and 40, and a
    Yahtzee is 50. Once the Yahtzee box holds 50, each further Yahtzee earns the bonus.

    A position lists the filled boxes, ``ones=3,fours=12,yahtzee=50``, or the open ones,
    ``open,sixes,chance,upper=51,yahtzee=0``. Add ``/2`` or ``/3`` for a later roll of the turn.
    Its value counts only the points still to come.

    Parameters
    ----------
    joker
        How a Yahtzee is scored once the Yahtzee box is filled. ``forced``: in the matching upper
        box if that is open, else in any lower box with full house and the straights in full,
        else as 0 in an upper box. ``free``: in any open box, with full house and the straights
        in full if the matching upper box is filled. ``none``: like any other roll.
    yahtzee_bonus
        The points for each further Yahtzee.

    Examples
    --------
    >>> game = Yahtzee()
    >>> state = game.parse_position("yahtzee=50/3/44444")
    >>> game.turn(state).actions, game.reward(state, "score fours")
    (['score fours'], (120,))
    """

    joker: str = "forced"
    yahtzee_bonus: int = 100

    players: ClassVar[int] = 1
    unit: ClassVar[str] = "points"
    legends = ("To keep dice, type them: 33. To score, type the start of a box's name: full.",)
    move_keys = (in_any_order, _dice_kept)

    def __post_init__(self) -> None:
        require_choice("joker", self.joker, "forced", "free", "none")
        require_whole("yahtzee_bonus", self.yahtzee_bonus, 0, 10_000)

    @property
    def traits(self) -> Traits:
        states = self.graph_size(self.start())[0]
        return Traits(hidden=False, simultaneous=False, cyclic=False, states=states, nodes=states)

    def graph_size(self, state: YahtzeeState) -> tuple[int, int]:
        """Count the states, and the fewest moves, in the turns after this one."""
        card = state.card
        upper = [box for box in card.open_boxes if box < UPPER_BOXES]
        fillings = (boxes for n in range(len(upper) + 1) for boxes in combinations(upper, n))
        totals = [len(upper_totals(boxes, card.upper)) for boxes in fillings]
        fifties = 1 if card.has(YAHTZEE) else 2  # An open Yahtzee box may come to hold 0 or 50.
        lower = 2 ** (card.turns_left - len(upper)) * (1 + fifties) // 2
        cards = max(sum(totals) * lower - totals[-1] * fifties - 1, 0)
        return cards * _STATES_A_TURN, cards * _MOVES_A_TURN

    def start(self) -> YahtzeeState:
        return YahtzeeState()

    def turn(self, state: YahtzeeState) -> Decision | Chance | Terminal:
        card, roll, dice = state
        if len(dice) < DICE:
            return Terminal((0,)) if card.filled == FULL_CARD else _rolls_around(dice)
        scorings = [_SCORING_NAMES[box] for box in self.legal_boxes(card, dice)]
        return Decision(0, [*scorings, *keepings(dice)] if roll < ROLLS_A_TURN else scorings)

    def play(self, state: YahtzeeState, action: str) -> YahtzeeState:
        card, roll, dice = state
        if len(dice) < DICE:
            return YahtzeeState(card, roll, tuple(map(int, action)))
        if action in SCORINGS:
            return YahtzeeState(self.score(card, dice, SCORINGS[action])[1])
        return YahtzeeState(card, roll + 1, keepings(dice)[action])

    def reward(self, state: YahtzeeState, action: str) -> tuple[int]:
        if action in SCORINGS:
            return (self.score(state.card, state.dice, SCORINGS[action])[0],)
        return (0,)

    def legal_boxes(self, card: Card, dice: Dice) -> list[int]:
        """List the boxes in which `dice` may be scored."""
        boxes = card.open_boxes
        if self.joker == "forced" and len(set(dice)) == 1 and card.has(YAHTZEE):
            if (matching := dice[0] - 1) in boxes:
                return [matching]
            return [box for box in boxes if box >= UPPER_BOXES] or boxes
        return boxes

    def score(self, card: Card, dice: Dice, box: int) -> tuple[int, Card]:
        """Give the points for `dice` in `box`, bonuses included, and the card that follows."""
        further = len(set(dice)) == 1 and card.has(YAHTZEE)
        joker = further and self.joker != "none" and card.has(dice[0] - 1)
        points = box_points(box, dice, joker=joker)
        upper = min(card.upper + points, UPPER_GOAL) if box < UPPER_BOXES else card.upper
        fifty = int(points > 0) if box == YAHTZEE else card.fifty
        if card.upper < UPPER_GOAL == upper:
            points += UPPER_BONUS
        if further and card.fifty:
            points += self.yahtzee_bonus
        return points, Card(card.filled | 1 << box, fifty, upper)

    def state_name(self, state: YahtzeeState) -> str:
        card, roll, dice = state
        stage = f"/{roll}/{dice_name(dice)}" if dice else f"/{roll}" if roll > 1 else ""
        return card_name(card) + stage

    def parse_position(self, text: str) -> YahtzeeState:
        written, *stage = text.split("/", 2)
        card = read_card(written)
        roll = read_one(stage[0], "the roll's number", 1, ROLLS_A_TURN) if stage else 1
        counts = range(DICE + 1) if roll > 1 else [DICE]
        dice = read_dice(stage[1], *counts) if stage[1:] else ()
        if stage and card.filled == FULL_CARD:
            raise InputError("The card is full, so there is no roll to come.")
        return YahtzeeState(card, roll, dice)

    def parse_roll(self, text: str) -> str:
        """Read the five dice that lie on the table after a roll, kept ones included."""
        return dice_name(read_dice(text, DICE))

    def report_roll(self, state: YahtzeeState, roll: str) -> tuple[int, str]:
        return 0, roll

    def render(self, state: YahtzeeState) -> str:
        card, roll, dice = state
        lines = [
            f"Open: {', '.join(BOXES[box] for box in card.open_boxes) or 'nothing'}",
            f"Upper total: {card.upper} of {UPPER_GOAL}",
        ]
        if card.has(YAHTZEE):
            lines.append(f"The Yahtzee box holds {50 * card.fifty}.")
        if dice:
            when = "Roll" if len(dice) == DICE else "Kept for roll"
            lines.append(f"{when} {roll} of {ROLLS_A_TURN}: {' '.join(map(str, dice))}")
        return "\n".join(lines)
