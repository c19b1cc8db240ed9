"""Look at any line of a river or hold'em strategy: its page, its figure, and `inspect`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.catalog.betting import amount_text
from lpgames.catalog.cards import cards_name
from lpgames.catalog.range_game import SEATS, RangeGame
from lpgames.catalog.range_text import range_text
from lpgames.core.arrays import Floats
from lpgames.core.claims import Policy
from lpgames.core.inspections import Inspection, Query, Row
from lpgames.errors import InputError
from lpgames.families.poker.verify.explorer import Explorer, LineView
from lpgames.families.poker.views.tables import ActingNode
from lpgames.reporting.hand_grid import node_figure
from lpgames.reporting.hand_nodes import HandNode, figure, inspect_node, named_hands, ratio
from lpgames.reporting.hand_page import hand_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS = 4


class Lines:
    """A profile, by the line."""

    def __init__(self, game: RangeGame, policy: Policy) -> None:
        self.game, self._policy = game, policy

    @cached_property
    def _explorer(self) -> Explorer:
        return Explorer(self.game, self._policy)

    def street(self, line: str = "") -> Iterator[LineView]:
        """Give the decisions from a line to the end of its street."""
        waiting = [self._explorer.at(line)]
        for view in waiting:
            if view.player is not None:
                yield view
                waiting += [self._after(view, action) for action in view.actions]

    def acting_nodes(self, *, valued: bool) -> Iterator[ActingNode]:
        """Give the first street's decisions, with NaN for equity and worth unless `valued`."""
        for view in self.street():
            player, shares = view.player or 0, view.probabilities
            equity = view.equity[player] if valued else np.nan * shares[0]
            worth = view.action_values if valued else np.nan * shares
            arriving, reach = view.weights[player], view.reach[player]
            yield ActingNode(player, view.node, shares, arriving, reach, equity, worth)

    def _after(self, view: LineView, step: str) -> LineView:
        return self._explorer.at(f"{view.line}/{step}")

    def page(self, line: str = "") -> str:
        """Build the page of a street's decisions."""
        game = self.game
        title = f"Hold'em on {game.board_name}, pot {amount_text(game.stakes)}"
        note = "Values are in chips, net of all that the player has bet since the start."
        return hand_page(title, map(_valued, self.street(line)), [note])

    def figures(self) -> dict[str, Callable[[], "Figure"]]:
        """Name a figure for each decision of the first street, and ``grid`` for the likeliest."""
        opening = (node for node in self.game.tree if node.player is not None and not node.street)
        lines = (None, *(node.line or "start" for node in opening))
        return {line or "grid": partial(self._figure, line) for line in lines}

    def _figure(self, line: str | None) -> "Figure":
        views = self.street() if line is None else [self._explorer.at(line)]
        nodes = sorted(map(_node, views), key=lambda node: -node.reach.sum().round(9))
        return node_figure(
            {
                f"{node.player} {f'after {node.line}' if node.line else 'opens'} "
                f"(reach {node.reach.sum():.1%})": node
                for node in nodes[:_PANELS]
                if line is not None or node.reach.any()
            }
        )

    def inspect(self, query: Query) -> Inspection:
        """Answer for a decision, for each card that may come, or for the end of the hand."""
        view = self._explorer.at(query.line)
        page = None if view.player is None else partial(self.page, view.line)
        if (seat := (query.action or "").strip().lower()) in SEATS:
            player = SEATS.index(seat)
            weights = view.weights[player] * _chosen(view, player, query.hand)
            text = range_text(dict(zip(view.hands[player], weights, strict=True)), _board(view))
            return Inspection("", {"line": view.line, "player": seat, "range": text}, {}, page)
        if view.player is not None:
            return inspect_node(_valued(view), query, page)
        if query.action is not None:
            raise InputError(
                f"Nobody acts after {view.line}, so there is no range for {query.action!r:.40}. "
                "Ask for that of oop or of ip."
            )
        return self._between_decisions(view, query.hand)

    def _between_decisions(self, view: LineView, hand: str | None) -> Inspection:
        chosen = [_chosen(view, player, hand) for player in (0, 1)]
        if not any(own.any() for own in chosen):
            raise InputError(f"The hand {hand!r:.40} is in neither range on {_board(view)}.")
        reach = float(view.reach[0].sum())
        heading = (
            f"{'A card comes' if view.next_cards else 'The hand is over'} after {view.line} "
            f"(board {_board(view)}, {_pot(view)}, reach {reach:.2%})."
        )
        facts: dict[str, Any] = {"line": view.line, "board": _board(view), "reach": reach}
        if hand is not None:
            heading, facts = f"{heading}\nOnly the hand {hand}:", facts | {"hand": hand}
        if not view.next_cards:
            return Inspection(heading, facts, {"players": [_means(view, chosen)]})
        rows = [
            {"card": card, **_means(self._after(view, card), chosen)} for card in view.next_cards
        ]
        return Inspection(heading, facts, {"cards": rows})


def _board(view: LineView) -> str:
    return cards_name(view.board)


def _pot(view: LineView) -> str:
    return f"pot {view.pot:.10g}"


def _chosen(view: LineView, player: int, hand: str | None) -> Floats:
    names = view.hands[player] if hand is None else named_hands(hand, _board(view))
    return np.isin(view.hands[player], list(names)).astype(float)


def _means(view: LineView, chosen: list[Floats]) -> Row:
    """Give each player's equity and value, and the frequencies of the player who acts."""

    def mean(figures: Floats, player: int) -> float | None:
        reach = view.reach[player] * chosen[player]
        return figure(ratio(np.nan_to_num(figures) @ reach, reach.sum()))

    row = {
        f"{seat} {name}": mean(figures[player], player)
        for player, seat in enumerate(SEATS)
        for name, figures in (("equity", view.equity), ("value", view.values))
        if chosen[player].any()
    }
    if view.player is not None and chosen[view.player].any():
        mixes = zip(view.actions, view.probabilities, strict=True)
        row |= {action: mean(shares, view.player) for action, shares in mixes}
    return row


def _node(view: LineView) -> HandNode:
    assert view.player is not None
    return HandNode(
        line=view.line,
        player=SEATS[view.player],
        hands=view.hands[view.player],
        actions=view.actions,
        probabilities=view.probabilities,
        arriving=view.weights[view.player],
        reach=view.reach[view.player],
        board=_board(view),
        note=_pot(view),
    )


def _valued(view: LineView) -> HandNode:
    assert view.player is not None
    return replace(_node(view), values=view.action_values, equity=view.equity[view.player])
