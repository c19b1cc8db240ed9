"""One decision in a card game, for every hand at once, and what `inspect` says about it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lpgames.catalog.cards import (
    CLASS_COMBINATIONS,
    CLASSES,
    COMBINATIONS,
    cards_name,
    class_of,
    parse_cards,
)
from lpgames.catalog.range_text import range_text
from lpgames.catalog.ranges import parse_range
from lpgames.core.arrays import Floats
from lpgames.core.inspections import Inspection, Query, Row
from lpgames.errors import InputError, UnsupportedError, unknown_name

CLASS_OF = {cards_name(hand): class_of(hand) for hand in COMBINATIONS} | {c: c for c in CLASSES}
"""The class of each combination, and of each class, by name."""

WHOLE_RANGE = "all"
"""Stands for an action, to ask for all that arrives."""


def ratio(total: Floats, weight: Floats | float) -> Floats:
    """Divide, and give NaN where there is no weight."""
    return np.asarray(total / np.where(np.asarray(weight) > 0, weight, np.nan))


def figure(number: Any) -> float | None:
    """Give a plain float, or None for NaN."""
    return None if np.isnan(number) else float(number)


@dataclass(frozen=True, eq=False, kw_only=True)
class HandNode:
    """A decision, for the hands of the player who acts. Arrays of two axes go by action first.

    Attributes
    ----------
    line
        The actions and cards so far, joined by slashes.
    hands
        Hold'em classes, combinations, or any other names.
    arriving
        How much of each hand the player brings here: its weight in the range, times the
        probabilities of the player's own earlier actions.
    reach
        The probability that the hand is dealt and play arrives. It weighs every mean.
    values, equity
        Against the opposing hands that arrive, and NaN if there are none.
    board
        The cards that no hand can hold.
    class_values
        The mean of what a class's combinations earn, each by its own mix.
    """

    line: str
    player: str
    hands: Sequence[str]
    actions: Sequence[str]
    probabilities: Floats
    arriving: Floats
    reach: Floats
    values: Floats | None = None
    equity: Floats | None = None
    board: str = ""
    note: str = ""
    class_values: Floats | None = None

    @property
    def name(self) -> str:
        return self.line or "start"

    @cached_property
    def on_grid(self) -> bool:
        """Whether the hands are those of hold'em. Cards that are named 22 or 33 are not."""
        return all(hand in CLASS_OF for hand in self.hands)

    @property
    def frequencies(self) -> Floats:
        """How often each action is taken, or would be if the opponent came. NaN if no hand does."""
        weights = self.reach if self.reach.any() else self.arriving
        return ratio(self.probabilities @ weights, weights.sum())

    @property
    def hand_values(self) -> Floats | None:
        """What each hand earns by its own mix."""
        if self.values is None or self.class_values is not None:
            return self.class_values
        return np.asarray((self.probabilities * self.values).sum(axis=0))

    def mean(self, figures: Floats) -> Floats:
        """Average over the hands, by their reach."""
        return ratio(np.nan_to_num(figures) @ self.reach, self.reach.sum())

    def by_class(self) -> "HandNode":
        """Average the combinations of each class. Classes that do not arrive are left out."""
        if not self.on_grid:
            return self
        classes = np.array([CLASS_OF[hand] for hand in self.hands])
        present = set(classes[self.arriving > 0])
        names = [name for name in CLASSES if name in present]
        members = classes[:, None] == np.array(names, dtype=str)
        reach = self.reach @ members
        # Where the opponent never comes, a class still has a strategy.
        weights = members * np.where(reach > 0, self.reach[:, None], self.arriving[:, None])

        def means(figures: Floats | None) -> Any:
            if figures is None:
                return None
            return ratio(np.nan_to_num(figures) @ weights, ~np.isnan(figures) @ weights)

        return replace(
            self,
            hands=names,
            probabilities=means(self.probabilities),
            arriving=self.arriving @ members / [self._sizes[name] for name in names],
            reach=reach,
            values=means(self.values),
            equity=means(self.equity),
            class_values=means(self.hand_values),
        )

    @cached_property
    def _sizes(self) -> dict[str, int]:
        """Count the hands that fill each class."""
        if self.hands[0] in CLASS_COMBINATIONS:
            return dict.fromkeys(CLASSES, 1)
        dead = set(parse_cards(self.board))
        return {name: sum(map(dead.isdisjoint, own)) for name, own in CLASS_COMBINATIONS.items()}


def unknown_step(line: str, step: str, legal: Iterable[str]) -> InputError:
    """Build the error for a line that cannot go on by `step`."""
    where = f"after {line}" if line else "at the start"
    if not (steps := list(legal)):
        return InputError(f"The hand is over {where}, so the line cannot go on to {step!r:.40}.")
    return unknown_name(f"action {where}:", step[:40], steps)


def inspect_node(node: HandNode, query: Query, page: Callable[[], str] | None = None) -> Inspection:
    """Give a node's frequencies, the hands that were asked for, or an action's range."""
    if query.action is not None and not node.on_grid:
        raise UnsupportedError("A range is written only for a game with hold'em hands.")
    where = f"after {node.line}" if node.line else "at the start"
    parts = (node.board and f"board {node.board}", node.note, f"reach {node.reach.sum():.2%}")
    heading = f"{node.player} acts {where} ({', '.join(filter(None, parts))})."
    facts: dict[str, Any] = {"line": node.line, "player": node.player}
    facts |= {"board": node.board} if node.board else {}
    if query.hand is not None:
        node = _narrowed(node, query.hand)
        heading += f"\nOnly the hand {query.hand}:"
        facts["hand"] = query.hand
    means = {"equity": node.equity, "value": node.hand_values}
    facts |= {
        "reach": float(node.reach.sum()),
        "frequencies": dict(zip(node.actions, map(figure, node.frequencies), strict=True)),
        **{name: figure(node.mean(row)) for name, row in means.items() if row is not None},
    }
    if query.action is not None:
        facts["range"] = _range(node, query.action)
    listed = node if query.hand is not None else node.by_class()
    return Inspection(heading, facts, {"actions": _actions(node), "hands": _hands(listed)}, page)


def named_hands(text: str, board: str) -> set[str]:
    """Name the combinations of a hand or a range that miss the board, and their classes."""
    dead = set(parse_cards(board))
    if not (held := list(filter(dead.isdisjoint, parse_range(text, name="the hand")))):
        raise InputError(f"Nobody holds {text!r:.40} on the board {board}.")
    return {*map(cards_name, held), *map(class_of, held)}


def _narrowed(node: HandNode, wanted: str) -> HandNode:
    names = named_hands(wanted, node.board) if node.on_grid else {wanted.strip().upper()}
    if not (kept := [place for place, hand in enumerate(node.hands) if hand in names]):
        raise InputError(f"The hand {wanted!r:.40} is not in the range of {node.player}.")
    return replace(
        node,
        hands=[node.hands[place] for place in kept],
        probabilities=node.probabilities[:, kept],
        arriving=node.arriving[kept],
        reach=node.reach[kept],
        values=None if node.values is None else node.values[:, kept],
        equity=None if node.equity is None else node.equity[kept],
    )


def _range(node: HandNode, action: str) -> str:
    shares = {**dict(zip(node.actions, node.probabilities, strict=True)), WHOLE_RANGE: 1.0}
    if (name := action.strip().lower()) not in shares:
        raise unknown_step(node.line, action, shares)
    weights = (node.arriving * shares[name]).tolist()
    return range_text(dict(zip(node.hands, weights, strict=True)), node.board)


def _actions(node: HandNode) -> list[Row]:
    """An action's value is that of the hands that take it."""
    columns = {"frequency": node.frequencies}
    if node.values is not None:
        columns["value"] = ratio(node.mean(node.probabilities * node.values), node.frequencies)
    return _rows("action", node.actions, columns)


def _hands(node: HandNode) -> list[Row]:
    columns = {"weight": node.arriving, "equity": node.equity, "value": node.hand_values}
    columns |= zip(node.actions, node.probabilities, strict=True)
    if node.values is not None:
        columns |= zip((f"value {action}" for action in node.actions), node.values, strict=True)
    return _rows("hand", node.hands, {key: row for key, row in columns.items() if row is not None})


def _rows(label: str, names: Sequence[str], columns: dict[str, Floats]) -> list[Row]:
    return [
        {label: name, **{key: figure(column[place]) for key, column in columns.items()}}
        for place, name in enumerate(names)
    ]
