"""Optimal Yahtzee play from a table of the cards' values.

The game has 405 million decisions, so none is stored. A turn's decisions are worked out when they
are asked for, from the values of the cards that can follow. This needs no compiled code.
"""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from lpgames.catalog.rolls import sorted_rolls
from lpgames.catalog.yahtzee import DICE, ROLLS_A_TURN, SCORINGS, Yahtzee, YahtzeeState, keepings
from lpgames.catalog.yahtzee_card import (
    BOXES,
    FULL_CARD,
    UPPER_BONUS,
    UPPER_BOXES,
    UPPER_GOAL,
    YAHTZEE,
    Card,
    box_points,
    upper_totals,
)
from lpgames.core.arrays import Bools, Floats, Ints
from lpgames.errors import InputError
from lpgames.game import Chance

TIE = 1e-10
"""Means this close are equal but for rounding, and the earlier choice stands."""

MOST_LISTED_CARDS = 100
"""A written strategy has as many whole turns as have this many cards between them."""

_ROLLS = {dice: place for place, (dice, _) in enumerate(sorted_rolls(DICE))}
_KEEPS = {
    dice: place for place, dice in enumerate(d for n in range(DICE) for d, _ in sorted_rolls(n))
}
_YAHTZEES = [(face,) * DICE for face in range(1, 7)]


class _TurnValues(NamedTuple):
    """One card's values: `boxes` by scoring and roll, and `keeps` by the roll's number."""

    scorings: list[str]
    boxes: Floats
    keeps: dict[int, Floats]


def cards_ahead(card: Card) -> Bools:
    """Mark `card` and all that can follow it, in an array to be indexed by a `Card`.

    >>> int(cards_ahead(Card()).sum())
    536448
    """
    masks = np.arange(FULL_CARD + 1)
    totals = np.zeros((1 << UPPER_BOXES, UPPER_GOAL + 1), dtype=bool)
    for upper, row in enumerate(totals):
        added = tuple(box for box in range(UPPER_BOXES) if (upper & ~card.filled) >> box & 1)
        row[list(upper_totals(added, card.upper))] = True
    either = (masks & ~card.filled) >> YAHTZEE & 1 == 1
    fifties = either[:, None] | (np.arange(2) == card.fifty)
    follows = masks & card.filled == card.filled
    return np.asarray((follows[:, None] & fifties)[..., None] & totals[masks % len(totals), None])


def cards_in(marked: Bools) -> Iterator[Card]:
    """List the cards that an array marks."""
    return map(Card, *(axis.tolist() for axis in np.nonzero(marked)))


def decisions_at(card: Card) -> list[YahtzeeState]:
    """List the decisions of one turn."""
    rolls = range(1, ROLLS_A_TURN + 1) if card.turns_left else ()
    return [YahtzeeState(card, roll, dice) for roll in rolls for dice in _ROLLS]


def count_decisions(marked: Bools) -> int:
    """Count the decisions of the cards that an array marks."""
    return int(marked[:FULL_CARD].sum()) * ROLLS_A_TURN * len(_ROLLS)


@cache
def _turn_tables() -> tuple[Floats, Ints, Ints]:
    """Give the chances by keep and roll, each roll's keeps, and the points by box and roll."""
    chances = np.zeros((len(_KEEPS), len(_ROLLS)))
    for kept, row in _KEEPS.items():
        for rolled, chance in sorted_rolls(DICE - len(kept)):
            chances[row, _ROLLS[tuple(sorted(kept + rolled))]] = chance
    keeps = [np.resize([_KEEPS[k] for k in keepings(dice).values()], 2**DICE) for dice in _ROLLS]
    points = [[box_points(box, dice) for dice in _ROLLS] for box in range(len(BOXES))]
    return chances, np.column_stack(keeps), np.array(points)


class OptimalPlay(Mapping[Any, dict[str, float]]):
    """The strategy that plays greedily by `means`, on `card` and all that can follow it.

    Its keys are the decisions, as states or by name.
    """

    def __init__(self, game: Yahtzee, means: Floats, card: Card) -> None:
        self.game, self.means, self.card = game, means, card
        self._turn = lru_cache(maxsize=256)(self._value_turn)

    def __reduce__(self) -> tuple[Any, ...]:
        return OptimalPlay, (self.game, self.means, self.card)

    @cached_property
    def cards(self) -> Bools:
        """The cards that are covered, as from `cards_ahead`."""
        return cards_ahead(self.card)

    def _value_boxes(self, card: Card) -> Floats:
        """Value each open box for each roll, as minus infinity where the rules bar it."""
        boxes = np.array(card.open_boxes)[:, None]
        points = _turn_tables()[2][card.open_boxes]
        upper = np.minimum(card.upper + points * (boxes < UPPER_BOXES), UPPER_GOAL)
        bonus = UPPER_BONUS * ((upper == UPPER_GOAL) & (card.upper < UPPER_GOAL))
        fifty = card.fifty + ((boxes == YAHTZEE) & (points > 0))
        values: Floats = points + bonus + self.means[card.filled | 1 << boxes, fifty, upper]
        # A further Yahtzee has rules of its own.
        for dice in _YAHTZEES if card.has(YAHTZEE) else ():
            values[:, _ROLLS[dice]] = -np.inf
            for box in self.game.legal_boxes(card, dice):
                gain, after = self.game.score(card, dice, box)
                values[boxes[:, 0] == box, _ROLLS[dice]] = gain + self.means[after]
        return values

    def _value_turn(self, card: Card) -> _TurnValues:
        chances, keeps, _ = _turn_tables()
        boxes = self._value_boxes(card)
        scored = boxes.max(axis=0)
        kept = {ROLLS_A_TURN - 1: chances @ scored}
        for roll in range(ROLLS_A_TURN - 2, 0, -1):
            kept[roll] = chances @ np.maximum(scored, kept[roll + 1][keeps].max(axis=0))
        return _TurnValues(
            [name for name, box in SCORINGS.items() if not card.has(box)], boxes, kept
        )

    def action_values(self, state: YahtzeeState) -> dict[str, float]:
        """Give the mean points to come for each legal action, in the rules' order."""
        card, roll, dice = state
        scorings, boxes, keeps = self._turn(card)
        scored = zip(scorings, boxes[:, _ROLLS[dice]].tolist(), strict=True)
        values = {name: value for name, value in scored if value >= 0}
        if roll < ROLLS_A_TURN:
            worth = keeps[roll]
            values |= {name: worth.item(_KEEPS[kept]) for name, kept in keepings(dice).items()}
        return values

    def best(self, state: YahtzeeState) -> str:
        """Give the first of the best actions."""
        values = self.action_values(state)
        enough = max(values.values()) - TIE
        return next(action for action, value in values.items() if value >= enough)

    def moments(self, start: YahtzeeState, squares: Floats) -> tuple[float, float]:
        """Give the mean and the mean square of the points to come, from any point of a turn."""

        @cache
        def at(state: YahtzeeState) -> Floats:
            if state == YahtzeeState(state.card):
                return np.array([self.means[state.card], squares[state.card]])
            if isinstance(turn := self.game.turn(state), Chance):
                parts = [float(p) * at(self.game.play(state, roll)) for roll, p in turn.outcomes]
                return np.asarray(np.sum(parts, axis=0))
            action = self.best(state)
            (points,) = self.game.reward(state, action)
            mean, square = at(self.game.play(state, action))
            return np.array([points + mean, points * (points + 2 * mean) + square])

        mean, square = at(start).tolist()
        return mean, square

    def __getitem__(self, key: Any) -> dict[str, float]:
        state = _covered_state(self, key)
        if len(state.dice) < DICE:
            raise KeyError(key)
        return {self.best(state): 1.0}

    def __iter__(self) -> Iterator[YahtzeeState]:
        return (state for card in cards_in(self.cards) for state in decisions_at(card))

    def __len__(self) -> int:
        return count_decisions(self.cards)


class CardValues(Mapping[Any, float]):
    """The mean points to come at the start of each turn, by state or by name."""

    def __init__(self, play: OptimalPlay) -> None:
        self._play = play

    def __getitem__(self, key: Any) -> float:
        state = _covered_state(self._play, key)
        if state != YahtzeeState(state.card):
            raise KeyError(key)
        return float(self._play.means[state.card])

    def __iter__(self) -> Iterator[YahtzeeState]:
        return map(YahtzeeState, cards_in(self._play.cards))

    def __len__(self) -> int:
        return int(self._play.cards.sum())


def _covered_state(play: OptimalPlay, key: object) -> YahtzeeState:
    try:
        state = play.game.parse_position(key) if isinstance(key, str) else key
    except InputError:
        raise KeyError(key) from None
    if not isinstance(state, YahtzeeState) or not play.cards[state.card]:
        raise KeyError(key)
    return state
