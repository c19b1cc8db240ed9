"""List a game's states for the verifier, by its own walk of the rules."""

import math
from array import array
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from lpgames.core.arrays import Array
from lpgames.core.exact import rational
from lpgames.core.progress import task
from lpgames.errors import TooLargeError
from lpgames.families.graphs.model.protocol import CheckedRules, Opening, plain, require_small
from lpgames.families.graphs.model.state_graph import CHANCE, SIMULTANEOUS
from lpgames.families.graphs.verify.state_space import Row, StateSpace
from lpgames.game import Chance, Decision, Game, Simultaneous, State, Terminal
from lpgames.numerics.markov.process import Process


def list_states(
    game: Game,
    roots: Sequence[State],
    *,
    exact: bool = False,
    may_hide: bool = False,
    most_states: float = math.inf,
) -> StateSpace:
    """Walk the rules from `roots`, the first of which is the start.

    With `may_hide`, states may share an information set. The result then serves only to evaluate.
    """
    walk = _Walk(CheckedRules(game, exact=exact, may_hide=may_hide))
    for root in dict.fromkeys([walk.rules.first(roots[0]), *roots[1:]]):
        walk.add(root, walk.rules.turn(plain(root)))
    offsets, starts, targets = array("q", [0]), array("i", [0]), array("i")
    weights, rewards, kept = array("d"), array("d"), []
    with task("Checking against the rules") as advance:
        for place, state in enumerate(walk.states):
            for paid, onward in walk.rows(state, walk.turns.pop(place)):
                rewards.extend(paid)
                targets.extend(onward)
                weights.extend(onward.values())
                starts.append(len(targets))
                if exact:
                    kept.append((paid, onward))
            offsets.append(len(starts) - 1)
            require_small(len(walk.states) + len(walk.endings) // 4, len(targets), exact=exact)
            if len(walk.states) + len(walk.endings) > most_states:
                raise TooLargeError(f"The game has over {most_states:,} states.")
            if not place % 4096:
                advance(4096)
    shape = (offsets[-1], len(walk.states))
    transitions = csr_array((np.array(weights), np.array(targets), np.array(starts)), shape)
    process = Process(np.array(offsets), transitions, np.array(rewards).reshape(shape[0], -1))
    owners = np.array(walk.owners, np.int8)
    widths = walk.widths(owners, process)
    return StateSpace(game, walk.states, owners, process, 0, widths, walk.endings, kept or None)


class _Walk:
    def __init__(self, rules: CheckedRules) -> None:
        self.rules = rules
        self.states: list[State] = []
        self.owners: list[int] = []
        self.turns: dict[int, Any] = {}
        self.endings: dict[State, list[Any]] = {}
        self._places: dict[State, int] = {}
        self._shapes: dict[int, list[int]] = {}
        self._reward = rules.reward
        self._gross: Any = 0

    def add(self, state: State, turn: Any) -> int:
        place = self._places[state] = len(self.states)
        self.states.append(state)
        self.turns[place] = turn
        if isinstance(turn, Simultaneous):
            self._shapes[place] = list(map(len, turn.actions))
            self.owners.append(SIMULTANEOUS)
        else:
            self.owners.append(turn.player if isinstance(turn, Decision) else CHANCE)
        return place

    def rows(self, state: State, turn: Any) -> Iterator[Row]:
        if isinstance(turn, Terminal):
            yield self.rules.amounts(state, turn.payoffs), {}
        elif isinstance(turn, Chance):
            paid, onward = self._row(state, self.rules.outcomes(plain(state), turn))
            cancelled = self._gross > 2 * sum(map(abs, paid)) and not self.rules.exact
            yield self._exact_mean(plain(state), turn) if cancelled else paid, onward
        else:
            for move in turn.actions if isinstance(turn, Decision) else product(*turn.actions):
                yield self._row(state, ((move, 1),))

    def _row(self, source: State, moves: Sequence[tuple[Any, Any]]) -> Row:
        rules, state, opening = self.rules, plain(source), type(source) is Opening
        paid: list[Any] = [0] * rules.players
        onward: dict[int, Any] = {}
        self._gross = 0
        for move, chance in moves:
            if self._reward and any(step := self._reward(state, move)):
                paid = self._plus(paid, chance, rules.amounts(state, step))
            after = rules.game.play(state, move)
            if opening and isinstance(rules.game.turn(after), Chance):
                after = Opening(after)
            place = self._places.get(after)
            if place is None and (place := self._meet(after)) is None:
                paid = self._plus(paid, chance, self.endings[after])
                continue
            if self.owners[place] != CHANCE and not opening:
                chance = chance * rules.discount
            if chance:
                onward[place] = onward.get(place, 0) + chance
        return paid, onward

    def _plus(self, totals: list[Any], chance: Any, amounts: Sequence[Any]) -> list[Any]:
        self._gross += chance * sum(map(abs, amounts))
        return [total + chance * amount for total, amount in zip(totals, amounts, strict=True)]

    def _exact_mean(self, state: State, turn: Chance) -> list[float]:
        """Add up a roll's payoffs again, since in floats they cancel and leave rounding."""
        game, totals = self.rules.game, np.zeros(self.rules.players, object)
        for outcome, chance in (pair for pair in turn.outcomes if pair[1]):
            ending = game.turn(game.play(state, outcome))
            steps = [self._reward(state, outcome)] if self._reward else []
            for amounts in [*steps, *([ending.payoffs] if isinstance(ending, Terminal) else [])]:
                totals += [rational(chance) * rational(amount) for amount in amounts]
        whole = sum(rational(chance) for _, chance in turn.outcomes)
        return [float(total / whole) for total in totals]

    def _meet(self, state: State) -> int | None:
        """Number a new state. An ending gets no number."""
        if state not in self.endings:
            turn = self.rules.turn(plain(state))
            if not isinstance(turn, Terminal):
                return self.add(state, turn)
            self.endings[state] = self.rules.amounts(state, turn.payoffs)
        return None

    def widths(self, owners: Array, process: Process) -> Array | None:
        if not self._shapes:
            return None
        moving = owners[:, None] == np.arange(self.rules.players)
        widths = np.where(moving, np.diff(process.offsets)[:, None], 1)
        widths[list(self._shapes)] = list(self._shapes.values())
        return widths
