"""A game given by its whole tree."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Action, Chance, Decision, Terminal

Node = Decision | Chance | Terminal


@dataclass(frozen=True, eq=False)
class TreeGame:
    """A game tree that is listed node by node.

    An ``.efg`` file holds one. A state is a node's index.

    Parameters
    ----------
    nodes
        In prefix order: a node, then each of its subtrees. A terminal node holds the whole
        payoff of its path. Nodes may share one object.
    player_names
        One a player, including any who never move.
    infoset_labels
        Descriptions of information sets, by player and number. Strategies use the numbers.

    Examples
    --------
    >>> nodes = [Decision(0, ("stay", "go"), 1), Terminal((0,)), Terminal((5,))]
    >>> game = TreeGame(nodes, ("Ann",))
    >>> game.turn(game.play(game.start(), "go"))
    Terminal(payoffs=(5,))
    """

    nodes: Sequence[Node] = field(repr=False)
    player_names: tuple[str, ...] = field(repr=False)
    title: str = ""
    comment: str = field(default="", repr=False)
    infoset_labels: Mapping[tuple[int, Hashable], str] = field(default_factory=dict, repr=False)
    _children: list[int] = field(init=False, repr=False, default_factory=list)
    _first_child: list[int] = field(init=False, repr=False, default_factory=list)
    _places: list[dict[Action, int]] = field(init=False, repr=False, default_factory=list)

    traits: ClassVar[Traits] = Traits(simultaneous=False, cyclic=False, explicit=True)

    def __post_init__(self) -> None:
        shared_places: dict[tuple[Hashable, ...], dict[Action, int]] = {}
        children = self._children
        children.append(0)
        vacant = [0]  # The slots of `children` that await a node, the next one last.
        for index, node in enumerate(self.nodes):
            if not vacant:
                raise InputError(f"The tree is complete after {index} nodes, but more follow.")
            children[vacant.pop()] = index
            moves = _moves(node)
            if moves not in shared_places:
                shared_places[moves] = {move: place for place, move in enumerate(moves)}
            first = len(children)
            self._places.append(shared_places[moves])
            self._first_child.append(first)
            if moves:
                children.extend([0] * len(moves))
                vacant.extend(range(len(children) - 1, first - 1, -1))
        if vacant:
            raise InputError(f"The tree is incomplete: {len(vacant):,} moves lead to no node.")
        if any(len(places) < len(moves) for moves, places in shared_places.items()):
            raise InputError("The moves at a node must all be different.")

    @property
    def players(self) -> int:
        return len(self.player_names)

    def start(self) -> int:
        return 0

    def turn(self, state: int) -> Node:
        return self.nodes[state]

    def play(self, state: int, action: Action) -> int:
        return self._children[self._first_child[state] + self._places[state][action]]

    def state_name(self, state: int) -> str:
        return f"node {state + 1}"


def _moves(node: Node) -> tuple[Action, ...]:
    if isinstance(node, Terminal):
        return ()
    if isinstance(node, Decision):
        return tuple(node.actions)
    return tuple(outcome for outcome, _ in node.outcomes)
