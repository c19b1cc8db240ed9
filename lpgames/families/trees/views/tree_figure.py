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
from lpgames.core.rules import situation
from lpgames.core.strategies import StrategyReader
from lpgames.errors import InputError, TooLargeError
from lpgames.families.trees.verify.game_tree import GameTree, Node
from lpgames.families.trees.views.heat_map import shortened
from lpgames.game import Chance, Game, Terminal
from lpgames.reporting.figures import COLOURS, literal, new_figure

MOST_NODES = 200
MOST_LEVELS = 24

_GREY = "#777777"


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
    nodes = _Layout(game, policy).nodes
    levels = max(node.depth for node in nodes)
    leaves = sum(not node.branches for node in nodes)
    figure, (panel,) = new_figure(size=(max(7, 1.5 * levels + 2), max(3, 0.28 * leaves + 1)))
    for node in nodes:
        _draw_node(panel, node)
    _draw_information_sets(panel, nodes)
    panel.set(xlim=(-0.4, levels + 0.8), ylim=(leaves - 0.4, -0.6))
    panel.set_axis_off()
    figure.legend(handles=_legend(nodes), loc="outside upper center", ncols=4, frameon=False)
    return figure


class _Layout:
    """Unfolds the rules. Each leaf gets a line of its own, and a parent sits amid its children."""

    def __init__(self, game: Game, policy: Policy | None) -> None:
        self.nodes: list[_Node] = []
        self._tree = GameTree(game)
        self._reader = StrategyReader(dict(enumerate(policy))) if policy is not None else None
        self._leaves = 0
        self._mixes: dict[tuple[int, Hashable], list[Number] | None] = {}
        self._grow(self._tree.root(), 0)
        if self._reader and self._reader.problems():
            raise InputError(" ".join(self._reader.problems()))

    def _grow(self, history: Node, depth: int) -> _Node:
        if len(self.nodes) >= MOST_NODES or depth > MOST_LEVELS:
            raise TooLargeError(
                f"This tree is too large to draw: the limits are {MOST_NODES} nodes "
                f"and {MOST_LEVELS} moves in a row."
            )
        self.nodes.append(node := _Node(depth))
        tree, turn = self._tree, history.turn
        if isinstance(turn, Terminal):
            node.payoffs, node.height = tree.payoffs(history, turn), self._leaves
            self._leaves += 1
            return node
        if isinstance(turn, Chance):
            moves = tree.outcomes(history, turn)
        else:
            node.player, node.infoset = key = turn.player, situation(history.state, turn)
            node.name = tree.name(history, turn)
            if self._reader and key not in self._mixes:
                self._mixes[key] = self._reader.probabilities(*key, node.name, turn.actions)
            mix: Sequence[Number | None] = self._mixes.get(key) or [None] * len(turn.actions)
            moves = list(zip(turn.actions, mix, strict=True))
        for action, chance in moves:
            child = self._grow(tree.child(history, action), depth + 1)
            node.branches.append((str(action), chance, child))
        node.height = (node.branches[0][2].height + node.branches[-1][2].height) / 2
        return node


def _draw_node(panel: Any, node: _Node) -> None:
    if not node.branches:
        text = ", ".join(map(_number, node.payoffs))
        panel.text(node.depth + 0.06, node.height, text, va="center", fontsize=9)
        return
    panel.plot(node.depth, node.height, _marker(node), color=node.colour, ms=8, zorder=3)
    # Where dashes cross, the name still tells the sets apart. It is the one in strategy files.
    panel.annotate(
        literal(shortened(node.name, 14)),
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


def _legend(nodes: list[_Node]) -> list[Line2D]:
    movers = {
        "Chance" if node.player is None else f"Player {node.player + 1}": node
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
