"""The verifier's own reading of a game with nothing hidden.

States are numbered breadth first, and a state's choices follow the order of the rules' actions,
so a policy is one probability a choice. No matrix comes from a form. An engine's arrays are
admitted only after an audit against the rules.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from lpgames.core.arrays import Array, Bools, Floats
from lpgames.core.rules import state_name
from lpgames.families.graphs.model.protocol import plain
from lpgames.families.graphs.model.state_graph import CHANCE, SIMULTANEOUS
from lpgames.families.graphs.verify.ceiling import rounded_up
from lpgames.game import Action, Game, Simultaneous, State
from lpgames.numerics.markov.process import Process

Row = tuple[list[Any], dict[int, Any]]
"""A choice: each player's reward, and the weight of each next state."""


@dataclass(frozen=True, eq=False)
class StateSpace:
    """Every state that is not over, who moves there, and what each choice leads to.

    `widths` has each player's number of actions by state, in a game with simultaneous moves.
    `rows` has the choices in rationals, where they were asked for.
    """

    game: Game
    states: Sequence[State]
    owners: Array
    process: Process
    start: int = 0
    widths: Array | None = None
    endings: Mapping[State, Sequence[Any]] = field(default_factory=dict)
    rows: Sequence[Row] | None = None

    @property
    def players(self) -> int:
        return int(self.process.rewards.shape[1])

    @property
    def from_opening(self) -> bool:
        """Whether the start is the game's own."""
        return bool(plain(self.states[self.start]) == self.game.start())

    def name(self, state: int) -> str:
        """Name a state by its index."""
        return state_name(self.game, plain(self.states[state]))

    def name_among(self, states: Bools) -> str:
        """Name the first of `states`, preferring one where a player moves."""
        moving = states & (self.owners != CHANCE)
        return self.name(int((moving if moving.any() else states).argmax()))

    def movers(self, player: int) -> Bools:
        """Tell at which states a player moves."""
        return np.asarray((self.owners == player) | (self.owners == SIMULTANEOUS))

    def action_counts(self, player: int) -> Array:
        """Give a player's number of actions at each state. It is 1 where they do not move."""
        if self.widths is not None:
            return self.widths[:, player]
        return np.where(self.owners == player, np.diff(self.process.offsets), 1)

    def action_slots(self, player: int) -> Array:
        """Give each choice's action for a player, numbered through all states in turn.

        These are the choices of the process that is open to that player alone.
        """
        sources, counts = self.process.sources, self.action_counts(player)
        places = np.arange(len(sources)) - self.process.offsets[sources]
        if self.widths is not None:
            places //= self.widths[:, player + 1 :].prod(axis=1)[sources]
        return np.asarray((counts.cumsum() - counts)[sources] + places % counts[sources])

    def action_shares(self, player: int, profile: Floats) -> Floats:
        """Give the probability of each of a player's actions, numbered as by `action_slots`."""
        return np.asarray(np.bincount(self.action_slots(player), profile), np.float64)

    def actions(self, state: int, player: int) -> Sequence[Action]:
        """List a player's actions at a state where they move."""
        turn: Any = self.game.turn(self.states[state])
        return list(turn.actions[player] if isinstance(turn, Simultaneous) else turn.actions)

    def valuing(self, weights: Array) -> "StateSpace":
        """Pay each player a mix of the players' payoffs, given by a row of `weights`."""
        process = self.process.paying(self.process.rewards @ weights.T.astype(np.float64))
        rows = self.rows and [(list(weights @ paid), onward) for paid, onward in self.rows]
        return replace(self, process=process, rows=rows)

    def facing(self, player: int, profile: Floats) -> Process:
        """Give the decision process that a player faces while the others follow `profile`."""
        return self.open_to([player], profile, self.process.rewards[:, player])

    def open_to(self, free: Collection[int], profile: Floats, payoffs: Floats) -> Process:
        """Give the process in which the `free` players choose and the rest follow `profile`."""
        whole = self.process.paying(payoffs)
        if not free:
            gross = np.add.reduceat(profile * abs(payoffs), whole.offsets[:-1])
            return rounded_up(whole.mixing(profile), gross)
        if len(free) == self.players:
            return whole
        sources, choices = whole.sources, np.arange(len(profile))
        part = self._own_part(free, choices - whole.offsets[sources])
        chances = np.bincount(choices - part, profile, len(profile))[choices - part]
        # Choices that differ only in the others' actions fall into one row.
        leaders = whole.offsets[sources] + part
        counted = np.concatenate([[0], np.cumsum(leaders == choices)])
        used = np.flatnonzero(chances)
        mix = csr_array((chances[used], (counted[leaders[used]], used)), (counted[-1], len(part)))
        mixed = Process(counted[whole.offsets], mix @ whole.transitions, np.asarray(mix @ payoffs))
        return rounded_up(mixed, np.asarray(mix @ abs(payoffs)))

    def _own_part(self, free: Collection[int], places: Array) -> Array:
        """Give each choice's place in its state, were all but `free` to take their first action."""
        sources = self.process.sources
        if self.widths is None:
            return np.asarray(places * np.isin(self.owners, list(free))[sources])
        part = np.zeros_like(places)
        for player in free:
            stride = self.widths[:, player + 1 :].prod(axis=1)[sources]
            part += places // stride % self.widths[sources, player] * stride
        return part
