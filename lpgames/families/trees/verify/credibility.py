"""Judge play off the equilibrium path: subgame perfection, and sequential rationality.

A sequential equilibrium (Kreps and Wilson, 1982) needs beliefs that are the limit of Bayes' rule
along fully mixed profiles. *Trembles* exhibit such profiles: they give each unplayed move the
probability ``weight * e ** order``, as ``e`` goes to 0. With those beliefs it is enough that no
single information set gains by changing its own move.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from lpgames.core.exact import Rational
from lpgames.core.walking import without_garbage_collection
from lpgames.families.trees.model.names import infoset_title, player_title
from lpgames.families.trees.verify.histories import CHANCE, Histories, Infoset

Trembles: TypeAlias = Mapping[int, tuple[Rational, Rational]]
"""A positive order and weight by move. Both are 1 for a move that is left out."""
Belief: TypeAlias = dict[int, Rational]
"""A probability by node, without the zeros."""

_MOST_BELIEF_ERROR = 0.01


class Choice(NamedTuple):
    """An information set and its nodes."""

    infoset: Infoset
    nodes: list[int]


class ExtremeBelief(NamedTuple):
    """The nodes of an information set that the same unplayed moves lead to.

    Trembles cannot change the `belief` among them. `weight` is their probability but for those
    moves, and `gains` is what each action gains there over the claimed play.
    """

    unplayed: frozenset[int]
    belief: Belief
    weight: Rational
    gains: list[Rational]


class Play:
    """A profile on a tree with perfect recall, or in which every move is seen.

    A gain passes up to `tolerance`. If that is None, it passes up to `share` of its `sensitivity`,
    and what a `rounding` of each probability could do to the belief.
    """

    @without_garbage_collection()
    def __init__(
        self,
        histories: Histories,
        probability: Sequence[Rational],
        tolerance: float | None = 0.0,
        share: float = 0.0,
        rounding: float = 0.0,
    ) -> None:
        self.histories, self.probability = histories, probability
        self._tolerance, self._share, self._rounding = tolerance, share, rounding
        self.children: list[list[int]] = [[] for _ in histories.parent]
        for node, parent in enumerate(histories.parent[1:], 1):
            self.children[parent].append(node)
        # Where nothing is hidden, the histories that share a state can be told apart.
        choices: dict[int, Choice] = {}
        for node, below in enumerate(self.children):
            if below and (index := histories.infoset_of[histories.move[below[0]]]) != CHANCE:
                found = Choice(histories.infosets[index], [])
                choices.setdefault(node if histories.all_seen else index, found).nodes.append(node)
        self.choices = list(choices.values())
        self._excesses: dict[int, list[list[Rational]]] = {}
        self.values = dict(histories.leaves)
        for node in reversed(range(len(self.children))):
            if played := [child for child in self.children[node] if self._step(child)]:
                self._back_up(node, played)

    def _step(self, node: int) -> Rational:
        return self.probability[self.histories.move[node]]

    def _back_up(self, node: int, played: list[int]) -> None:
        if len(played) == 1:
            self.values[node] = self.values[played[0]]
            return
        parts = ([self._step(child) * value for value in self.values[child]] for child in played)
        self.values[node] = tuple(map(sum, zip(*parts, strict=True)))

    def sensitivity(
        self, player: int, belief: Belief, action: int, steps: Mapping[int, Rational]
    ) -> tuple[Rational, Rational]:
        """Give the slope of an action's gain by the probabilities in play, and its range by node.

        Both ignore what the action and the claimed play earn alike, and chance's own lotteries.
        `steps` replaces the probability of the move into some nodes.
        """
        histories, gains = self.histories, []
        slopes: dict[int, dict[int, Rational]] = defaultdict(lambda: defaultdict(int))
        for top, weight in belief.items():
            earned: dict[int, Rational] = defaultdict(int)
            for start in top, self.children[top][action]:
                below = [(start, -weight if start == top else weight, 1)]
                for node, reach, _ in below:
                    moves = ((to, steps.get(to, self._step(to))) for to in self.children[node])
                    below.extend((to, reach * step, step) for to, step in moves if step)
                for node, reach, step in reversed(below):
                    total = (
                        earned.pop(node) if node in earned else reach * self.values[node][player]
                    )
                    earned[-1 if node == start else histories.parent[node]] += total
                    if node != start:
                        move = histories.move[node]
                        slopes[histories.infoset_of[move]][move] += total / step
            gains.append(earned[-1] / weight)
        mixes = (slope.values() for index, slope in slopes.items() if index != CHANCE)
        return sum(max(mix) - min(mix) for mix in mixes), max(gains) - min(gains)

    def _allowed(
        self, player: int, belief: Belief, action: int, steps: Mapping[int, Rational] | None = None
    ) -> Rational:
        """Give the largest gain that passes."""
        if self._tolerance is not None:
            return self._tolerance
        slope, spread = self.sensitivity(player, belief, action, steps or {})
        return self._share * (slope + spread) + self._belief_error(belief) * spread

    def _belief_error(self, belief: Belief) -> float:
        """Bound what rounding could do to a belief: much, if it rests on small probabilities."""
        if len(belief) == 1 or not self._rounding:
            return 0.0
        spread = sum(weight * self._relative_error[node] for node, weight in belief.items())
        return float(min(self._rounding * spread, _MOST_BELIEF_ERROR))

    @cached_property
    def _relative_error(self) -> list[Rational]:
        histories, found = self.histories, [0]
        for parent, move in histories.edges():
            mixed = histories.infoset_of[move] != CHANCE and 0 < self.probability[move] < 1
            found.append(found[parent] + (1 / self.probability[move] if mixed else 0))
        return found

    def gains(self, infoset: Infoset, belief: Belief) -> list[Rational]:
        """Give what each action gains over the claimed play, under a belief."""
        gains, player = [0] * len(infoset.moves), infoset.player
        for node, weight in belief.items():
            for place, child in enumerate(self.children[node]):
                gains[place] += weight * (self.values[child][player] - self.values[node][player])
        return gains

    def history(self, node: int) -> str:
        """Name a node by the moves that lead to it."""
        histories, actions = self.histories, []
        while node:
            move, node = histories.move[node], histories.parent[node]
            if (index := histories.infoset_of[move]) == CHANCE:
                actions.append(histories.outcomes[move])
            else:
                infoset = histories.infosets[index]
                actions.append(infoset.actions[move - infoset.moves.start])
        return "/".join(map(str, reversed(actions))) or "start"

    def where(self, infoset: Infoset) -> tuple[str, str]:
        """Name an information set's player, and the set."""
        game = self.histories.game
        return player_title(game, infoset.player), infoset_title(game, *infoset[:3])

    def threat(self, infoset: Infoset, gains: Sequence[Rational]) -> str:
        """Open a sentence on the worst action that is played at an information set."""
        played = (place for place, move in enumerate(infoset.moves) if self.probability[move])
        who, where = self.where(infoset)
        action = str(infoset.actions[min(played, key=gains.__getitem__)])
        return f"{who} threatens {action!r} at {where!r}, which is not credible:"

    def subgame_faults(self) -> Iterator[str]:
        """Name the threats that are no best reply in their own subgame."""
        roots = self._subgame_roots()
        for player in range(self.histories.players):
            yield from self._subgame_faults(player, roots)

    def _subgame_roots(self) -> set[int]:
        """Find the nodes whose subtrees cut no information set. A subtree is a run of numbers."""
        first = list(range(len(self.children)))
        last, end = first.copy(), first.copy()
        for _, nodes in self.choices:
            for node in nodes:
                first[node], last[node] = nodes[0], nodes[-1]
        for node in reversed(range(1, len(end))):
            up = self.histories.parent[node]
            first[up], last[up] = min(first[up], first[node]), max(last[up], last[node])
            end[up] = max(end[up], end[node])
        return {node for node in range(len(end)) if first[node] == node and last[node] == end[node]}

    def _subgame_faults(self, player: int, roots: set[int]) -> Iterator[str]:
        """Reply at best in each subgame, with the subgames within it played as claimed."""
        own = {
            node: index
            for index, (infoset, nodes) in enumerate(self.choices)
            if infoset.player == player
            for node in nodes
        }
        # Since the subgame's root: the others' probability, the player's own, and its last move.
        ways: dict[int, tuple[int, Rational, Rational, tuple[int, int] | None]] = {}
        worth: dict[tuple[int, int] | None, Rational] = defaultdict(int)
        for node, below in enumerate(self.children):
            if below:
                root, others, mine, last = way = ways.get(node) or (node, 1, 1, None)
                ways[node] = way
            for place, child in enumerate(below):
                if node in own:
                    way = root, others, mine * self._step(child), (own[node], place)
                else:
                    way = root, others * self._step(child), mine, last
                if child in roots:
                    worth[way[3]] += way[1] * self.values[child][player]
                else:
                    ways[child] = way
        replies: dict[int, dict[int, Rational]] = defaultdict(dict)
        for index in sorted(set(own.values()), reverse=True):
            infoset, nodes = self.choices[index]
            root, _, mine, last = ways[nodes[0]]
            worths = [worth[index, place] for place in range(len(infoset.moves))]
            worth[last] += (best := max(worths))
            shares = (self.probability[move] for move in infoset.moves)
            gain = mine * sum(p * (best - one) for p, one in zip(shares, worths, strict=True))
            met = {node: mpq(ways[node][1]) for node in nodes if ways[node][1]}
            total, action = sum(met.values()), worths.index(best)
            belief = {node: weight / total for node, weight in met.items()}
            scale = mine * total if self._tolerance is None else 1
            if gain and gain > scale * self._allowed(player, belief, action, replies[root]):
                yield (
                    f"{self.threat(infoset, worths)} {str(infoset.actions[action])!r} gains "
                    f"{float(gain):.6g} in the subgame at {self.history(root)!r}."
                )
            for node in nodes if gain or not mine else ():
                replies[root] |= {
                    to: int(at == action) for at, to in enumerate(self.children[node])
                }

    def arrivals(self, trembles: Trembles) -> list[tuple[tuple[int, Rational], Rational]]:
        """Give each node's rarity and weight. What chance rules out is rarer than any tremble."""
        histories = self.histories
        found: list[tuple[tuple[int, Rational], Rational]] = [((0, 0), 1)]
        for parent, move in histories.edges():
            (impossible, order), weight = found[parent]
            if self.probability[move]:
                found.append(((impossible, order), weight * self.probability[move]))
            elif histories.infoset_of[move] == CHANCE:
                found.append(((impossible + 1, order), weight))
            else:
                more, factor = trembles.get(move, (1, 1))
                found.append(((impossible, order + more), weight * factor))
        return found

    def beliefs(self, trembles: Trembles) -> list[Belief]:
        """Give the limit of Bayes' rule at each of the `choices`."""
        arrivals, beliefs = self.arrivals(trembles), []
        for _, nodes in self.choices:
            rarity = min(arrivals[node][0] for node in nodes)
            likely = {node: arrivals[node][1] for node in nodes if arrivals[node][0] == rarity}
            total = sum(likely.values(), mpq(0))
            beliefs.append({node: weight / total for node, weight in likely.items()})
        return beliefs

    def sequential_faults(self, trembles: Trembles) -> Iterator[str]:
        """Name the actions that are no best reply to the beliefs that these trembles give."""
        if not all(order > 0 and weight > 0 for order, weight in trembles.values()):
            yield "A tremble must have a positive order and weight."
            return
        for (infoset, _), belief in zip(self.choices, self.beliefs(trembles), strict=True):
            gains = self.gains(infoset, belief)
            for place, gain in enumerate(gains):
                if gain > 0 and gain > self._allowed(infoset.player, belief, place):
                    better = f"{str(infoset.actions[place])!r} gains {float(gain):.6g}"
                    yield f"{self.threat(infoset, gains)} {better} under the beliefs."
                    break

    @cached_property
    def _unplayed(self) -> list[frozenset[int]]:
        histories, found = self.histories, [frozenset[int]()]
        for parent, move in histories.edges():
            slip = not self.probability[move] and histories.infoset_of[move] != CHANCE
            found.append(found[parent] | {move} if slip else found[parent])
        return found

    @cached_property
    def extremes(self) -> list[list[ExtremeBelief]]:
        """For each of the `choices`: the beliefs of which every consistent one is a mix."""
        arrivals = self.arrivals({})
        found: list[list[ExtremeBelief]] = []
        for infoset, nodes in self.choices:
            impossible = min(arrivals[node][0][0] for node in nodes)
            groups: dict[frozenset[int], Belief] = defaultdict(dict)
            for node in nodes:
                if arrivals[node][0][0] == impossible:
                    groups[self._unplayed[node]][node] = mpq(arrivals[node][1])
            found.append([])
            for unplayed, weights in groups.items():
                if not any(other < unplayed for other in groups):
                    total = sum(weights.values())
                    belief = {node: weight / total for node, weight in weights.items()}
                    found[-1].append(
                        ExtremeBelief(unplayed, belief, total, self.gains(infoset, belief))
                    )
        return found

    def excesses(self, index: int) -> list[list[Rational]]:
        """Give, by action and extreme belief, how far the action's gain is past what passes."""
        infoset, extremes = self.choices[index].infoset, self.extremes[index]
        rows = [list(row) for row in zip(*(extreme.gains for extreme in extremes), strict=True)]
        if max(map(max, rows)) <= 0:
            return rows
        if index not in self._excesses:
            share = self._share + max(self._belief_error(extreme.belief) for extreme in extremes)
            between = mpq(share if self._tolerance is None else 0)
            self._excesses[index] = [
                [
                    gain
                    - mpq(self._allowed(infoset.player, extreme.belief, action))
                    - between * (max(row) - min(row)) * (min(row) <= 0)
                    for gain, extreme in zip(row, extremes, strict=True)
                ]
                for action, row in enumerate(rows)
            ]
        return self._excesses[index]

    def refutation(self, index: int, mix: Mapping[int, Rational]) -> str | None:
        """Name the threat at one of the `choices`, if `mix` beats it whatever is believed."""
        infoset, extremes = self.choices[index].infoset, self.extremes[index]
        if sum(mix.values()) != 1 or min(mix.values()) < 0:
            return None
        by_extreme = zip(*self.excesses(index), strict=True)
        if min(sum(mix[at] * excess[at] for at in mix) for excess in by_extreme) <= 0:
            return None
        gain = min(sum(mix[at] * extreme.gains[at] for at in mix) for extreme in extremes)
        better = " and ".join(repr(str(infoset.actions[at])) for at in mix)
        totals = list(map(sum, zip(*(extreme.gains for extreme in extremes), strict=True)))
        return (
            f"{self.threat(infoset, totals)} {'a mix of ' * (len(mix) > 1)}{better} gains at "
            f"least {float(gain):.6g} under any consistent belief."
        )
