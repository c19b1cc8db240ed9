"""Run `alpha_beta.search` as Python, on any game's own rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from lpgames.game import Action, Chance, Decision, State, Terminal
from lpgames.search import alpha_beta
from lpgames.search.result import Finding
from lpgames.search.scores import BEYOND_ALL_SCORES, rank
from lpgames.search.settings import Settings
from lpgames.search.table import REPLACEMENTS, Table, bytes_held
from lpgames.search.tree import Tree, WrongMethodError

_NO_MOVE = object()
_NODES_BETWEEN_GLANCES = 8
_SHARE_FOR_THE_RULES = 8
_MOST_TURNS = 10_000
_BYTES_BESIDE_A_TURN = 200


@dataclass(slots=True)
class _Node:
    """One ply of the stack."""

    ply: int
    lowest: int
    highest: int
    state: State = None
    turn: Any = None
    player: int = 0
    over: bool = False
    flips: bool = False
    is_leaf: bool = False
    scouting: bool = False
    depth: int = 0
    recalled_depth: int = 0
    alpha: int = 0
    beta: int = 0
    floor: int = 0
    ceiling: int = 0
    score: int = 0
    flags: int = 0
    moves: Sequence[Action] = ()
    count: int = 0
    tried: int = 0
    no_move: Action = _NO_MOVE
    choice: Action = _NO_MOVE
    killer: Action = _NO_MOVE
    older_killer: Action = _NO_MOVE
    line: dict[int, Action] = field(default_factory=dict)
    length: int = 0


def _node(tree: Tree, ply: int) -> _Node:
    largest = tree.largest_score(ply)
    return _Node(ply, -largest, largest)


class _PlainEngine:
    """A tree as the search reads it. Recent turns are kept, within about `memory` bytes."""

    def __init__(self, tree: Tree, memory: int) -> None:
        weight = _BYTES_BESIDE_A_TURN + bytes_held((tree.root, tree.turn(tree.root)))
        self._tree, self._play, self._turn = tree, tree.play, tree.turn
        self._recent_turn = lru_cache(min(memory // weight, _MOST_TURNS))(tree.turn)

    def advance(self, node: _Node, move: Action, child: _Node) -> None:
        tree = self._tree
        child.state = state = self._play(node.state, move)
        # Turns at the horizon are many and seldom met again, and keeping them costs more.
        turn = self._recent_turn(state) if child.depth else self._turn(state)
        child.over = isinstance(turn, Terminal)
        if child.over:
            score = tree.score(state, turn, child.ply)
        elif not child.depth or (tree.cutoff and tree.cutoff(tree.inner(state), child.ply)):
            score = rank(tree.guess(state))
        elif isinstance(turn, Decision):
            child.turn, child.player = turn, turn.player
            child.flips = turn.player != node.player
            return
        else:
            raise WrongMethodError("chance", "expectiminimax")
        # A leaf is scored from its parent's side, as if the same player moved again.
        child.score = -score if node.player else score
        child.depth, child.flips = 0, False

    def expand(self, node: _Node) -> None:
        node.moves = list(node.turn.actions)
        node.count = len(node.moves)


class PlainAlphaBeta:
    """Alpha-beta on a tree. Passes share the table, and must not get shallower."""

    def __init__(self, tree: Tree, settings: Settings) -> None:
        self._tree = tree
        memory = settings.memory_allowed
        self._engine = _PlainEngine(tree, spare := memory // _SHARE_FOR_THE_RULES)
        self._table = Table(memory - spare, settings.replacement or REPLACEMENTS[0])
        self._parts = SimpleNamespace(
            advance=_PlainEngine.advance,
            expand=_PlainEngine.expand,
            recall=Table.recall if memory else _forget,
            remember=Table.remember if memory else _forget,
        )
        self._ordering = settings.ordering is not False
        root = _node(tree, 0)
        root.state, root.turn = tree.root, tree.turn(tree.root)
        if isinstance(root.turn, Chance):
            raise WrongMethodError("chance", "expectiminimax")
        root.player = root.turn.player
        self._path = [root]

    def __call__(self, depth: int) -> Finding:
        """Make one pass of `depth` plies."""
        tree, root = self._tree, self._path[0]
        self._path += [_node(tree, ply) for ply in range(len(self._path), depth + 1)]
        root.depth, root.alpha, root.beta = depth, -BEYOND_ALL_SCORES, BEYOND_ALL_SCORES
        budget = _NODES_BETWEEN_GLANCES if tree.deadline < math.inf else 1_000_000
        given = self._ordering, tree.tally, self._engine, self._table, self._parts
        ply = alpha_beta.START
        while (ply := alpha_beta.search(self._path, ply, budget, *given)) != alpha_beta.FINISHED:
            tree.check_clock()
        line = [root.line[ply] for ply in range(root.length)]
        return tree.finding(line, depth, *alpha_beta.sure_sides(root.flags, root.player))


def _forget(*_: object) -> bool:
    return False
