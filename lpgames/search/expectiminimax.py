"""Expectiminimax, with Ballard's (1983) pruning at the turns of chance.

When all values lie in a known range, the outcomes seen so far bound a chance node's mean. Star1
stops once that bound leaves the window, and narrows each outcome's window to match. Star2 first
tries one move after every outcome, which bounds each from its mover's side. Guesses are held
within the range whatever the pruning, so neither changes the value.
"""

import math
from collections.abc import Sequence

from lpgames.game import Action, Chance, Decision, State, Terminal
from lpgames.search.minimax import Line
from lpgames.search.result import Finding
from lpgames.search.tree import Tree

PRUNINGS = ("star1", "star2", "none")


class Expectiminimax:
    """Search a game of chance. Values and windows are player 1's throughout."""

    def __init__(self, tree: Tree, pruning: str) -> None:
        self._tree = tree
        self._pruning = pruning
        self._lowest, self._highest = float(tree.lowest), float(tree.highest)
        self._depth = 0
        self._last_line: Line = ()

    def __call__(self, depth: int) -> Finding:
        """Make one pass of `depth` decisions."""
        self._depth = depth
        self._tree.guesses = 0
        value, self._last_line = self._value(self._tree.root, 0, -math.inf, math.inf)
        proven = not self._tree.guesses
        return Finding(value, self._last_line, depth, proven, proven)

    def _value(self, state: State, ply: int, alpha: float, beta: float) -> tuple[float, Line]:
        tree = self._tree
        tree.visit(ply)
        turn = tree.turn(state)
        if isinstance(turn, Terminal):
            tree.tally.leaves += 1
            return float(tree.payoff(turn.payoffs)), ()
        if tree.is_horizon(state, ply, self._depth):
            tree.tally.leaves += 1
            return float(tree.guess_in_range(state)[0]), ()
        if isinstance(turn, Chance):
            return self._mean(state, turn, ply, alpha, beta), ()
        actions = turn.actions
        if ply == 0 and state is tree.root:
            # The last pass's choice keeps any tie, so of two equal wins the sooner is played.
            actions = sorted(actions, key=lambda action: action not in self._last_line[:1])
        return self._choose(state, turn.player, actions, ply, (alpha, beta))

    def _choose(
        self,
        state: State,
        player: int,
        actions: Sequence[Action],
        ply: int,
        window: tuple[float, float],
    ) -> tuple[float, Line]:
        sign = -1 if player else 1
        floor, ceiling = sorted(sign * end for end in window)
        best = -math.inf
        best_line: Line = ()
        tree, guesses_before = self._tree, self._tree.guesses
        for action in actions:
            guesses_so_far = tree.guesses
            alpha, beta = sorted((sign * max(floor, best), sign * ceiling))
            value, line = self._value(tree.play(state, action), ply + 1, alpha, beta)
            ideal = value == (self._lowest if player else self._highest) and sign * value > floor
            if ideal and tree.guesses == guesses_so_far:
                tree.guesses = guesses_before  # Nothing can be better, whatever was guessed.
                return value, (action, *line)
            if sign * value > best:
                best, best_line = sign * value, (action, *line)
                if best >= ceiling:
                    break
        return sign * best, best_line

    def _mean(self, state: State, turn: Chance, ply: int, alpha: float, beta: float) -> float:
        outcomes = [(outcome, float(chance)) for outcome, chance in turn.outcomes if chance]
        ranges = [(self._lowest, self._highest)] * len(outcomes)
        if self._pruning == "star2" and (alpha > self._lowest or beta < self._highest):
            ranges = [
                self._probe(self._tree.play(state, outcome), ply, alpha, beta)
                for outcome, _ in outcomes
            ]
        least_left, most_left = _tails([chance for _, chance in outcomes], ranges)
        mean = 0.0
        for place, (outcome, chance) in enumerate(outcomes):
            floor, ceiling = -math.inf, math.inf
            if self._pruning != "none":
                floor = (alpha - mean - most_left[place]) / chance
                ceiling = (beta - mean - least_left[place]) / chance
            value = self._within(
                self._tree.play(state, outcome), ply, ranges[place], floor, ceiling
            )
            if value <= floor or value >= ceiling:
                return alpha if value <= floor else beta
            mean += chance * value
        return mean

    def _within(
        self, state: State, ply: int, known: tuple[float, float], floor: float, ceiling: float
    ) -> float:
        """Search an outcome whose value lies in the `known` range, unless that is enough."""
        least, most = known
        if least >= ceiling or least == most:
            return least
        if most <= floor:
            return most
        if self._pruning == "none":
            return self._value(state, ply, floor, ceiling)[0]
        return self._value(state, ply, max(floor, least), min(ceiling, most))[0]

    def _probe(self, state: State, ply: int, alpha: float, beta: float) -> tuple[float, float]:
        """Bound an outcome by its first move alone, where such a bound could leave the window."""
        turn = self._tree.turn(state)
        known = self._lowest, self._highest
        if not isinstance(turn, Decision) or self._tree.is_horizon(state, ply, self._depth):
            return known
        if alpha <= self._lowest if turn.player else beta >= self._highest:
            return known
        self._tree.visit(ply)
        value, _ = self._choose(state, turn.player, [turn.actions[0]], ply, known)
        value = min(max(value, self._lowest), self._highest)
        return (self._lowest, value) if turn.player else (value, self._highest)


def _tails(
    chances: Sequence[float], ranges: Sequence[tuple[float, float]]
) -> tuple[list[float], list[float]]:
    """For each outcome, the least and the most that the later ones can add to the mean."""
    least, most = [0.0], [0.0]
    for chance, (low, high) in zip(chances[:0:-1], ranges[:0:-1], strict=True):
        least.append(least[-1] + chance * low)
        most.append(most[-1] + chance * high)
    return least[::-1], most[::-1]
