"""A small game tree, with its information sets."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lpgames.core.claims import Policy
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.rules import Rules
from lpgames.core.strategies import StrategyReader
from lpgames.errors import InputError, TooLargeError
from lpgames.families.trees.model.names import infoset_title, player_title
from lpgames.families.trees.verify.histories import CHANCE, Histories, list_histories
from lpgames.families.trees.views.heat_map import shortened
from lpgames.game import Game
from lpgames.reporting.figures import COLOURS, literal, new_figure

MOST_NODES = 200
MOST_LEVELS = 24

_GREY = "#777777"
_TOO_LARGE = (
    f"This tree is too large to draw: the limits are {MOST_NODES} nodes "
    f"and {MOST_LEVELS} moves in a row."
)


@dataclass
class _Node:
    depth: int
    player: int | None = None
    infoset: Hashable = None
    name: str = ""
    payoffs: Sequence[Number] = ()
    branches: list[tuple[str, Number | None, "_Node"]] = field(default_factory=list)
    height: float = 0.0

    @property
    def colour(self) -> str:
        return _GREY if self.player is None else COLOURS[self.player % len(COLOURS)]


def tree_figure(game: Game, policy: Policy | None = None) -> Figure:
    """Draw the tree from left to right. Dashes join the nodes that a player cannot tell apart.

    Simultaneous moves are drawn in turn, each hidden from the next. With a `policy`, a branch is
    as thick as it is likely. Trees past `MOST_NODES` or `MOST_LEVELS` are refused.

    >>> from lpgames.catalog.table import as_table
    >>> figure = tree_figure(as_table([[3, -1], [-2, 1]]))
    >>> "3, -3" in [text.get_text() for text in figure.axes[0].texts]
    True
    """
    nodes = _layout(game, policy)
    levels = max(node.depth for node in nodes)
    leaves = sum(not node.branches for node in nodes)
    figure, (panel,) = new_figure(size=(max(7, 1.5 * levels + 2), max(3, 0.28 * leaves + 1)))
    for node in nodes:
        _draw_node(panel, node)
    _draw_information_sets(panel, nodes)
    panel.set(xlim=(-0.4, levels + 0.8), ylim=(leaves - 0.4, -0.6))
    panel.set_axis_off()
    figure.legend(handles=_legend(game, nodes), loc="outside upper center", ncols=4, frameon=False)
    return figure


def _layout(game: Game, policy: Policy | None) -> list[_Node]:
    """Give each leaf a line of its own, and put each parent amid its children."""
    try:
        histories = list_histories(game, most_nodes=MOST_NODES - 1)
    except TooLargeError:
        raise TooLargeError(_TOO_LARGE) from None
    chances, nodes = _chances(histories, policy), [_Node(0)]
    for above, move in histories.edges():
        parent, action = nodes[above], histories.outcomes.get(move)
        if parent.depth == MOST_LEVELS:
            raise TooLargeError(_TOO_LARGE)
        if (index := histories.infoset_of[move]) != CHANCE:
            parent.player, parent.infoset, name, actions, moves = histories.infosets[index]
            parent.name = infoset_title(game, parent.player, parent.infoset, name)
            action = actions[move - moves.start]
        nodes.append(_Node(parent.depth + 1))
        parent.branches.append((str(action), chances.get(move), nodes[-1]))
    sign = Rules(game).sign
    for line, (leaf, payoffs) in enumerate(histories.leaves):
        nodes[leaf].payoffs, nodes[leaf].height = [sign * payoff for payoff in payoffs], line
    for node in reversed(nodes):
        if node.branches:
            node.height = (node.branches[0][2].height + node.branches[-1][2].height) / 2
    return nodes


def _chances(histories: Histories, policy: Policy | None) -> dict[int, Number]:
    """Give the probability of each move that chance or the policy decides."""
    chances = {move: histories.chance_of[move] for move in histories.outcomes}
    if policy is not None:
        reader = StrategyReader(dict(enumerate(policy)))
        for player, key, name, actions, moves in histories.infosets:
            mix = reader.probabilities(player, key, name, actions) or ()
            chances |= zip(moves, mix, strict=False)
        if reader.problems():
            raise InputError(" ".join(reader.problems()))
    return chances


def _draw_node(panel: Any, node: _Node) -> None:
    if not node.branches:
        text = ", ".join(map(_number, node.payoffs))
        panel.text(node.depth + 0.06, node.height, text, va="center", fontsize=9)
        return
    panel.plot(node.depth, node.height, _marker(node), color=node.colour, ms=8, zorder=3)
    # Where dashes cross, the name still tells the sets apart. It opens with the one in files.
    panel.annotate(
        literal(shortened(node.name, 18)),
        (node.depth, node.height),
        (-5, -5),
        textcoords="offset points",
        ha="right",
        va="top",
        fontsize=8,
        style="italic",
        bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5, "alpha": 0.8},
        zorder=4,
    )
    for action, chance, child in node.branches:
        weight = 1.2 if chance is None or node.player is None else 0.7 + 2.3 * float(chance)
        panel.plot(
            [node.depth, node.depth + 0.25, child.depth],
            [node.height, child.height, child.height],
            color=node.colour,
            lw=weight,
            alpha=0.35 if chance == 0 else 1,
        )
        label = literal(shortened(action, 12)) + (f" ({_number(chance)})" if chance else "")
        place = (node.depth + 0.27, child.height)
        panel.annotate(label, place, (0, 4), textcoords="offset points", fontsize=8)


def _draw_information_sets(panel: Any, nodes: list[_Node]) -> None:
    members = defaultdict(list)
    for node in nodes:
        if node.player is not None:
            members[node.player, node.infoset].append(node)
    for group in members.values():
        for one, other in pairwise(group):
            # Bowing the line keeps it off the nodes in between, and apart from other sets' lines.
            bow = min(0.2, 1.6 / max(abs(one.height - other.height), 1))
            line = {"arrowstyle": "-", "ls": (0, (3, 3)), "connectionstyle": f"arc3,rad={bow}"}
            ends = (other.depth, other.height), (one.depth, one.height)
            panel.annotate("", *ends, arrowprops={**line, "color": one.colour, "lw": 1})


def _legend(game: Game, nodes: list[_Node]) -> list[Line2D]:
    movers = {
        "Chance"
        if node.player is None
        else literal(shortened(player_title(game, node.player), 32)): node
        for node in nodes
        if node.branches
    }
    marks = [
        Line2D([], [], marker=_marker(node), ls="", color=node.colour, label=name)
        for name, node in sorted(movers.items())
    ]
    return [
        *marks,
        Line2D([], [], ls="--", lw=1, color=_GREY, label="Information set (named in italics)"),
    ]


def _marker(node: _Node) -> str:
    return "s" if node.player is None else "o"


def _number(number: Number) -> str:
    exact = as_fraction(number)
    simple = max(abs(exact.numerator), exact.denominator) < 100
    return str(exact) if simple else f"{float(exact):.4g}"
