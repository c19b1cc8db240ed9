"""Judge moves by seeded random playouts: flat Monte Carlo, and Monte Carlo tree search.

Both estimate. Flat Monte Carlo measures a move by random play after it, which is not its minimax
value. The tree search is UCT (Kocsis and Szepesvari, 2006), whose mean tends to that value.
"""

import math
import random
import statistics
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from lpgames.core.numbers import Number
from lpgames.core.rules import random_move
from lpgames.errors import TooLargeError
from lpgames.game import Action, Chance, Decision, State, Terminal
from lpgames.search.result import Finding
from lpgames.search.table import bytes_held
from lpgames.search.tree import OutOfTimeError, Tree

LONGEST_PLAYOUT = 100_000
EXPLORATION = 0.8
"""The weight of UCT's bonus for a little-tried move, in units of the spread of the payoffs."""

_STANDARD_ERRORS = 2
_BYTES_A_NODE = 600


class Sampler:
    """Random playouts below a tree's root, which stop to guess after `depth` plies."""

    def __init__(self, tree: Tree, seed: int | str, depth: int | None) -> None:
        self.tree = tree
        self.generator = random.Random(seed)
        self.depth = depth or LONGEST_PLAYOUT + 1
        self.interrupted = False
        unchanged = not (depth or tree.cutoff or tree.totals)
        self._own_playout = tree.rules.random_playout if unchanged else None

    def playout(self, state: State, ply: int) -> Sequence[Number]:
        """Play at random from `state`, and give the payoffs."""
        tree = self.tree
        tree.tally.leaves += 1
        if self._own_playout:
            tree.visit(ply)
            return tuple(self._own_playout(state, self.generator))
        for _ in range(LONGEST_PLAYOUT):
            tree.visit(ply)
            turn = tree.turn(state)
            if isinstance(turn, Terminal):
                return turn.payoffs
            if tree.is_horizon(state, ply, self.depth):
                return tree.guess_in_range(state)
            state = tree.play(state, random_move(turn, self.generator))
            ply += isinstance(turn, Decision)
        raise TooLargeError(f"Random play went on for {LONGEST_PLAYOUT:,} moves. Set a depth.")

    def repeat(self, steps: Iterator[None], count: int | None, deadline: float) -> None:
        """Take up to `count` steps, until the deadline or Ctrl-C. The first two always finish."""
        next(steps)
        next(steps)
        self.tree.deadline = deadline
        try:
            for _ in islice(steps, count and count - 2):
                pass
        except OutOfTimeError:
            pass
        except KeyboardInterrupt:
            self.interrupted = True
        self.tree.deadline = math.inf


class _Mean:
    """A running mean of each player's payoff, and of its spread (Welford, 1962)."""

    def __init__(self, players: int) -> None:
        self.count = 0
        self.values = [0.0] * players
        self._squares = [0.0] * players

    def add(self, payoffs: Sequence[Number]) -> None:
        self.count += 1
        before = self.values
        pairs = zip(before, payoffs, strict=True)
        self.values = [mean + (float(payoff) - mean) / self.count for mean, payoff in pairs]
        for player, payoff in enumerate(map(float, payoffs)):
            self._squares[player] += (payoff - before[player]) * (payoff - self.values[player])

    def standard_error(self, player: int) -> float:
        return math.sqrt(self._squares[player] / max(self.count - 1, 1) / max(self.count, 1))


def _leads_clearly(leader: tuple[float, float], rivals: Iterable[tuple[float, float]]) -> bool:
    """Tell whether a mean is ahead of all others beyond the noise. Each has its standard error."""
    top, doubt = leader
    return all(top - mean > _STANDARD_ERRORS * math.hypot(doubt, error) for mean, error in rivals)


def monte_carlo(sampler: Sampler, playouts: int | None, deadline: float) -> Finding:
    """Give each move `playouts` random games, and take the best mean.

    The best of several means is biased upward, so the value comes from separate playouts.
    """
    tree = sampler.tree
    turn = tree.turn(tree.root)
    lines = [(action,) for action in turn.actions] if isinstance(turn, Decision) else [()]
    mover = turn.player if isinstance(turn, Decision) else 0
    starts = [tree.play(tree.root, *line) if line else tree.root for line in lines]
    trials = [_Mean(tree.players) for _ in lines]
    measures = [_Mean(tree.players) for _ in lines]

    def sample(means: list[_Mean], place: int) -> None:
        means[place].add(sampler.playout(starts[place], len(lines[place])))

    def leader() -> int:
        return max(range(len(lines)), key=lambda place: trials[place].values[mover])

    def rounds() -> Iterator[None]:
        while True:
            for place in range(len(lines) if len(lines) > 1 else 0):
                sample(trials, place)
            sample(measures, leader())
            yield

    sampler.repeat(rounds(), playouts, deadline)
    best = leader()
    played = sum(measure.count for measure in measures)
    # A move that took the lead late has few separate playouts yet.
    while measures[best].count < (played if played == playouts else min(played, 30)):
        sample(measures, best)
    mean = measures[best]
    # A few equal results show no noise, though one more game might have gone the other way.
    spread = trials[best].values[mover] - min(trial.values[mover] for trial in trials)
    tried = [
        (trial.values[mover], max(trial.standard_error(mover), spread / max(trial.count, 1)))
        for trial in trials
    ]
    return Finding(
        mean.values[0],
        lines[best],
        len(lines[best]),
        values=tuple(mean.values),
        standard_error=mean.standard_error(0),
        clear=_leads_clearly(tried.pop(best), tried),
    )


def playout_heuristic(tree: Tree, state: State, seed: str, playouts: int) -> list[float]:
    """Guess each player's value as the mean of random games from `state`."""
    sampler = Sampler(Tree(tree.rules, state), seed, None)
    results = []
    for _ in range(playouts):
        tree.check_clock()
        results.append(sampler.playout(sampler.tree.root, 0))
    return [tree.sign * statistics.fmean(column) for column in zip(*results, strict=True)]


class _Node:
    __slots__ = ("children", "ply", "state", "totals", "turn", "untried", "visits")

    def __init__(self, tree: Tree, state: State, ply: int) -> None:
        self.state, self.ply = state, ply
        self.turn = tree.turn(state)
        self.untried: list[Action] | None = None
        self.children: dict[Action, _Node] = {}
        self.visits = 0
        self.totals = [0.0] * tree.players


class TreeSearch:
    """UCT for any number of players. Past `memory` bytes, the tree stops growing."""

    def __init__(self, sampler: Sampler, memory: int) -> None:
        self._sampler, self._tree = sampler, sampler.tree
        self._root = _Node(self._tree, self._tree.root, 0)
        self._room = memory // (_BYTES_A_NODE + bytes_held((self._root.state, self._root.turn)))
        self._least, self._most = math.inf, -math.inf

    def __call__(self, playouts: int | None, deadline: float) -> Finding:
        """Grow the tree by `playouts` games, and follow the most visited moves."""
        self._sampler.repeat(self._playouts(), playouts, deadline)
        line, nodes = [], [self._root]
        while isinstance(turn := nodes[-1].turn, Decision) and (children := nodes[-1].children):
            ranks = {a: (child.visits, child.totals[turn.player]) for a, child in children.items()}
            line.append(max(ranks, key=ranks.__getitem__))
            nodes.append(children[line[-1]])
        judged = nodes[:2][-1]
        values = tuple(total / judged.visits for total in judged.totals)
        return Finding(values[0], tuple(line), len(line), values=values, clear=self._is_clear(line))

    def _is_clear(self, line: list[Action]) -> bool:
        """No payoff's standard deviation is above half of its range."""
        if not line or not isinstance(turn := self._root.turn, Decision):
            return True
        deviation = (self._most - self._least) / 2
        means = {
            action: (child.totals[turn.player] / child.visits, deviation / math.sqrt(child.visits))
            for action, child in self._root.children.items()
            if child.visits
        }
        all_tried = len(means) == len(turn.actions)
        return all_tried and _leads_clearly(means.pop(line[0]), means.values())

    def _playouts(self) -> Iterator[None]:
        while True:
            path = self._descend()
            payoffs = list(map(float, self._sampler.playout(path[-1].state, path[-1].ply)))
            self._least, self._most = min(self._least, *payoffs), max(self._most, *payoffs)
            for node in path:
                node.visits += 1
                node.totals = [sum(pair) for pair in zip(node.totals, payoffs, strict=True)]
            yield

    def _descend(self) -> list[_Node]:
        """Follow the tree to its edge, and add one node there."""
        tree, path = self._tree, [self._root]
        while not isinstance(turn := (node := path[-1]).turn, Terminal):
            if tree.is_horizon(node.state, node.ply, self._sampler.depth):
                break
            if len(path) > 1 and self._room <= 0 and node.untried != []:
                break
            tree.visit(node.ply)
            action = self._select(node, turn)
            if action not in node.children:
                ply = node.ply + isinstance(turn, Decision)
                node.children[action] = _Node(tree, tree.play(node.state, action), ply)
                self._room -= 1
                return [*path, node.children[action]]
            path.append(node.children[action])
        return path

    def _select(self, node: _Node, turn: Decision | Chance) -> Action:
        generator = self._sampler.generator
        if isinstance(turn, Chance):
            return random_move(turn, generator)
        if node.untried is None:
            node.untried = generator.sample(list(turn.actions), len(turn.actions))
        if node.untried:
            return node.untried.pop()
        bonus = EXPLORATION * (self._most - self._least or 1) * math.sqrt(math.log(node.visits))
        return max(
            node.children.items(),
            key=lambda item: (
                item[1].totals[turn.player] / item[1].visits + bonus / math.sqrt(item[1].visits)
            ),
        )[0]
