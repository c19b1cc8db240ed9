"""The agent form: each information set chooses for itself, given the others' probabilities.

A profile is the logarithm of each move's probability, so that beliefs stay defined at sets that
play all but never reaches. In a tree the logarithm of a leaf's probability is a sum over the
players' sequences, and a move is worth the mean payoff of the leaves that follow it.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import gmpy2
import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.claims import Policy
from lpgames.core.exact import rational, rationals
from lpgames.core.rules import situation
from lpgames.errors import TooLargeError
from lpgames.families.trees.model.protocol import TreeChecks
from lpgames.families.trees.solve.reading import read_tree
from lpgames.game import Action, Chance, Decision, Game
from lpgames.numerics.saddle.sequences import sparse_matrix

MOST_MOVES = 2_500
MOST_PAYOFFS = 10_000_000
"""In a table, for all players together."""
MOST_LEAVES = 200_000


class Agent(NamedTuple):
    """An information set."""

    player: int
    key: Hashable
    name: str
    actions: tuple[Action, ...]


class AgentForm(ABC):
    """The moves are numbered agent by agent.

    Attributes
    ----------
    first, agent_of
        Each agent's first move, and each move's agent.
    members
        By agent and move, whether the move is the agent's.
    units
        For each move, a usual difference between two of its player's payoffs.
    """

    def __init__(self, agents: Sequence[Agent], payoffs: Array) -> None:
        sizes = [len(agent.actions) for agent in agents]
        self.agents, self.players = agents, len(payoffs)
        self.first: Ints = np.cumsum([0, *sizes])[:-1]
        self.agent_of: Ints = np.repeat(np.arange(len(agents)), sizes)
        self.members = self.agent_of == np.arange(len(agents))[:, None]
        self._player_of = np.array([agent.player for agent in agents], dtype=int)[self.agent_of]
        # Taking out an offset first keeps differences that floats would lose.
        middle = np.argpartition(payoffs.astype(float), payoffs.shape[1] // 2)
        offsets = np.take_along_axis(payoffs, middle[:, [payoffs.shape[1] // 2]], axis=1)
        self._payoffs: Floats = (payoffs - offsets).astype(float)
        usual = np.array(
            [np.median(abs(row[row != 0])) if row.any() else 0 for row in self._payoffs]
        )
        self.units: Floats = np.where(usual, usual, usual.max() or 1)[self._player_of]

    @abstractmethod
    def worths(self, logs: Floats) -> tuple[Floats, Floats]:
        """Give each move's worth to its agent, and the derivatives by `logs`."""

    def totals(self, by_move: Floats) -> Floats:
        """Give each move the sum over its agent's moves."""
        return np.add.reduceat(by_move, self.first)[self.agent_of]

    def highest(self, by_move: Floats) -> Floats:
        """Give each move the greatest among its agent's moves."""
        return np.maximum.reduceat(by_move, self.first)[self.agent_of]

    def likeliest(self, logs: Floats) -> Ints:
        """Give each agent's likeliest move."""
        return np.lexsort((-logs, self.agent_of))[self.first]

    def normalised(self, logs: Floats) -> Floats:
        """Make each agent's probabilities sum to 1."""
        logs = logs - self.highest(logs)
        return logs - np.log(self.totals(np.exp(logs)))

    def policy(self, by_move: Sequence[Any]) -> Policy:
        """Name a number for each move."""
        rest = iter(by_move)
        policy: list[dict[Hashable, Any]] = [{} for _ in range(self.players)]
        for player, key, _, actions in self.agents:
            policy[player][key] = dict(zip(actions, islice(rest, len(actions)), strict=True))
        return policy


class TableAgents(AgentForm):
    """A table has one agent a player."""

    def __init__(self, table: TableGame) -> None:
        _require_at_most(sum(map(len, table.labels)), MOST_MOVES, "strategies")
        _require_at_most(table.payoffs.size, MOST_PAYOFFS, "payoffs")
        agents = [Agent(p, table.start(), "start", names) for p, names in enumerate(table.labels)]
        rows = []
        for player, (own, floats) in enumerate(zip(table.payoffs, table.floats, strict=True)):
            # What a player gets whatever they do would swamp the differences that they respond to.
            half = own.shape[player] // 2
            middle = np.argpartition(floats, half, axis=player).take([half], axis=player)
            # A float stands for the decimal that it prints as, which shows beside a large offset.
            sizes = abs(floats)
            if sizes.min() > 1e3 or (own.size < 2000 and sizes.max() > 1e3):
                own = rationals(own)
            rows.append((own - np.take_along_axis(own, middle, player)).astype(float).ravel())
        super().__init__(agents, np.array(rows))

    def worths(self, logs: Floats) -> tuple[Floats, Floats]:
        shares, players = np.exp(logs), self.players
        spans = [
            slice(at, at + len(one.actions))
            for at, one in zip(self.first, self.agents, strict=True)
        ]
        mixes = [shares[span] for span in spans]
        later = [np.ones(1)]  # The joint probabilities of the players after each one.
        for mix in mixes[:0:-1]:
            later.insert(0, np.outer(mix, later[0]).ravel())
        worths, slopes, left = np.empty(len(logs)), np.zeros((len(logs), len(logs))), self._payoffs
        for one, mix in enumerate(mixes):
            left = left.reshape(players, len(mix), -1)
            between: Floats = left
            for other in range(one + 1, players):
                between = between.reshape(players, len(mix), len(mixes[other]), -1)
                slopes[spans[one], spans[other]] = between[one] @ later[other]
                slopes[spans[other], spans[one]] = (between[other] @ later[other]).T
                between = mixes[other] @ between
            worths[spans[one]], left = between[one, :, 0], mix @ left
        return worths, slopes * shares


class TreeAgents(AgentForm):
    """A tree with perfect recall. What chance rules out is less likely than any move."""

    def __init__(self, game: Game) -> None:
        checks = TreeChecks(game)
        agents: list[Agent] = []
        numbers: dict[tuple[int, Hashable], dict[Action, int]] = {}
        leaves, count = [], 0
        # The moves so far, chance's probability but for its zeros, and how many zeros.
        paths: list[tuple[tuple[int, ...], Any, int]] = [((), rational(1), 0)]
        for state, turn, exact in read_tree(checks):
            moves, chance, zeros = paths.pop()
            if isinstance(turn, Decision):
                if (key := (turn.player, situation(state, turn))) not in numbers:
                    agents.append(
                        Agent(*key, checks.infoset_name(state, turn), tuple(turn.actions))
                    )
                    numbers[key] = {action: count + at for at, action in enumerate(turn.actions)}
                    _require_at_most(count := count + len(turn.actions), MOST_MOVES, "moves")
                paths += [((*moves, numbers[key][a]), chance, zeros) for a in turn.actions[::-1]]
            elif isinstance(turn, Chance):
                paths += [(moves, chance * (p or 1), zeros + (not p)) for p in exact[::-1]]
            else:
                leaves.append((moves, float(gmpy2.log(chance)), zeros, exact))
                _require_at_most(len(leaves), MOST_LEAVES, "leaves")
        made, chances, impossible, payoffs = zip(*leaves, strict=True)
        super().__init__(agents, np.array(payoffs, dtype=object).T)
        leaf = np.repeat(np.arange(len(leaves)), list(map(len, made)))
        move = np.array([move for moves in made for move in moves], dtype=int)
        self._made = sparse_matrix(np.ones(len(leaf)), (leaf, move), (len(leaves), count))
        self._chances = np.array(chances)
        rarity, fewest = np.array(impossible)[leaf], np.full(count, np.inf)
        np.minimum.at(fewest, move, rarity)
        kept = np.flatnonzero(rarity == fewest[move])
        kept = kept[np.argsort(move[kept], kind="stable")]
        self._leaf, self._move = leaf[kept], move[kept]
        self._starts = np.searchsorted(self._move, np.arange(count + 1))
        self._earned = self._payoffs[self._player_of[self._move], self._leaf]

    @cached_property
    def _weights(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array(
            (self._earned.copy(), self._leaf, self._starts), shape=self._made.shape[::-1]
        )

    def worths(self, logs: Floats) -> tuple[Floats, Floats]:
        starts, move = self._starts[:-1], self._move
        # Huge logarithms would round the small ones away, so they are summed apart.
        whole = np.round(logs)
        coarse = (self._made @ whole)[self._leaf]
        likely = coarse - np.maximum.reduceat(coarse, starts)[move]
        likely += (self._made @ (logs - whole) + self._chances)[self._leaf]
        weights = np.exp(likely - np.maximum.reduceat(likely, starts)[move])
        weights /= np.add.reduceat(weights, starts)[move]
        worths = np.add.reduceat(weights * self._earned, starts)
        self._weights.data[:] = weights * (self._earned - worths[move])
        slopes = (self._weights @ self._made).toarray()
        np.fill_diagonal(slopes, 0)  # It is 0 but for rounding, which huge payoffs make large.
        return worths, slopes


def _require_at_most(count: int, most: int, things: str) -> None:
    if count > most:
        raise TooLargeError(
            f"The limit for the logit path is {most:,} {things}; this game has more. For a Nash "
            "equilibrium, the method cfr takes larger games."
        )
