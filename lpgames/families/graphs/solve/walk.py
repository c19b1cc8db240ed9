"""Build the state graph of any game with nothing hidden, by a breadth-first walk of its rules."""

from array import array
from collections import deque
from collections.abc import Hashable, Sequence
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from lpgames.core.progress import task
from lpgames.errors import RulesError
from lpgames.families.graphs.model.protocol import CheckedRules, Opening, plain, require_small
from lpgames.families.graphs.model.state_graph import CHANCE, SIMULTANEOUS, ExactChoice, StateGraph
from lpgames.game import Chance, Decision, Game, Simultaneous, State, Terminal

_STATES_BETWEEN_REPORTS = 4096


class StateList(list[State]):
    """States in order, with a quick `index`."""

    def __init__(self) -> None:
        self.places: dict[State, int] = {}

    def index(self, state: State, *_: Any) -> int:
        if state not in self.places:
            raise ValueError(f"{state!r} is not listed")
        return self.places[state]


def state_graph(game: Game, roots: Sequence[State], *, exact: bool = False) -> StateGraph:
    """List all that play can reach from `roots`, the first of which is the start.

    Raises `HiddenInformationError` if two states share an information set, and `TooLargeError`
    past the limits in `lpgames.families.graphs.model.protocol`.

    >>> from lpgames.catalog import TicTacToe
    >>> state_graph(TicTacToe(), [TicTacToe().start()]).size
    4520
    """
    builder = _Builder(CheckedRules(game, exact=exact))
    for root in dict.fromkeys([builder.rules.first(roots[0]), *roots[1:]]):
        builder.enqueue(root, builder.rules.turn(plain(root)))
    with task("Listing states") as advance:
        while builder.waiting:
            for _ in range(min(len(builder.waiting), _STATES_BETWEEN_REPORTS)):
                builder.expand(*builder.waiting.popleft())
            advance(_STATES_BETWEEN_REPORTS)
    return builder.graph()


class _Builder:
    """Collects the moves as coordinates, and leaves it to scipy to add up those that coincide."""

    def __init__(self, rules: CheckedRules) -> None:
        self.rules = rules
        self.waiting: deque[tuple[State, Any]] = deque()
        self._reward = rules.reward
        self._states = StateList()
        self._endings: dict[State, list[Any]] = {}
        self._shapes: dict[int, tuple[int, ...]] = {}
        self._keys: dict[int, Hashable] = {}
        self._owners, self._offsets = array("b"), array("q", [0])
        self._choices, self._targets, self._paid_choices = array("i"), array("i"), array("i")
        self._weights: Any = [] if rules.exact else array("d")
        self._payments: Any = [] if rules.exact else array("d")

    def enqueue(self, state: State, turn: Any) -> int:
        place = self._states.places[state] = len(self._states)
        self._states.append(state)
        self.waiting.append((state, turn))
        if isinstance(turn, Decision):
            self._owners.append(turn.player)
            if turn.infoset is not None:
                self._keys[place] = turn.infoset
        elif isinstance(turn, Simultaneous):
            self._owners.append(SIMULTANEOUS)
            self._shapes[place] = tuple(len(actions) for actions in turn.actions)
        else:
            self._owners.append(CHANCE)
        return place

    def expand(self, state: State, turn: Any) -> None:
        first = last = self._offsets[-1]
        if isinstance(turn, Terminal):
            self._pay(first, 1, self.rules.amounts(state, turn.payoffs))
        elif isinstance(turn, Chance):
            for outcome, probability in self.rules.outcomes(plain(state), turn):
                self._follow(first, state, outcome, probability)
        else:
            moves = product(*turn.actions) if isinstance(turn, Simultaneous) else turn.actions
            for last, move in enumerate(moves, first):
                self._follow(last, state, move, 1)
        self._offsets.append(last + 1)
        size = len(self._states) + len(self._endings) // 4
        require_small(size, len(self._targets), exact=self.rules.exact)

    def _follow(self, choice: int, state: State, move: Any, probability: Any) -> None:
        game, discount = self.rules.game, self.rules.discount
        if opening := type(state) is Opening:
            state, discount = state.state, 1
        if self._reward is not None and any(step := self._reward(state, move)):
            self._pay(choice, probability, self.rules.amounts(state, step))
        following = game.play(state, move)
        if opening and isinstance(game.turn(following), Chance):
            following = Opening(following)
        try:
            place = self._states.places.get(following)
        except TypeError:
            raise RulesError(f"A state must be hashable, unlike {following!r:.80}.") from None
        if place is None:
            if following not in self._endings:
                if isinstance(turn := self.rules.turn(plain(following)), Terminal):
                    self._endings[following] = self.rules.amounts(following, turn.payoffs)
                else:
                    place = self.enqueue(following, turn)
            if place is None:
                return self._pay(choice, probability, self._endings[following])
        self._choices.append(choice)
        self._targets.append(place)
        self._weights.append(
            probability if self._owners[place] == CHANCE else probability * discount
        )
        return None

    def _pay(self, choice: int, probability: Any, amounts: list[Any]) -> None:
        self._paid_choices.append(choice)
        self._payments.extend([probability * amount for amount in amounts])

    def graph(self) -> StateGraph:
        count, players = self._offsets[-1], self.rules.players
        coordinates = np.array(self._choices), np.array(self._targets)
        weights = np.array(self._weights, np.float64)
        transitions = csr_array((weights, coordinates), (count, len(self._states)))
        transitions.eliminate_zeros()
        rewards = np.zeros((count, players))
        payments = np.array(self._payments, np.float64).reshape(-1, players)
        np.add.at(rewards, np.array(self._paid_choices), payments)
        return StateGraph(
            self._states,
            np.array(self._owners),
            np.array(self._offsets),
            transitions,
            rewards,
            shapes=self._shapes,
            keys=self._keys,
            exact=self._exact_choices() if self.rules.exact else None,
            largest_payment=float(abs(payments).max(initial=0)),
        )

    def _exact_choices(self) -> list[ExactChoice]:
        zero, players = self.rules.number(0), self.rules.players
        choices = [ExactChoice([zero] * players, {}) for _ in range(self._offsets[-1])]
        for choice, target, weight in zip(self._choices, self._targets, self._weights, strict=True):
            if weight:
                successors = choices[choice].successors
                successors[target] = successors.get(target, zero) + weight
        for place, amount in enumerate(self._payments):
            choices[self._paid_choices[place // players]].rewards[place % players] += amount
        return choices
