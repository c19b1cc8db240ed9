"""Test a game's rules against the protocol, in seeded random play."""

import copy
import random
from collections.abc import Hashable, Sequence
from typing import Any

from lpgames.core.near_misses import near_misses
from lpgames.core.numbers import as_fraction
from lpgames.core.results import Verdict
from lpgames.core.rules import (
    Rules,
    declared_players,
    hashable,
    is_game,
    player_count,
    random_move,
    state_name,
)
from lpgames.errors import InputError, RulesError
from lpgames.game import Action, Chance, Decision, Game, Simultaneous, State, Terminal

_MOVES_PER_PLAYOUT = 1000
_FLOAT_NOISE = 1e-12


def check_rules(game: Game, *, playouts: int = 200, seed: int = 0) -> Verdict:
    """Play a game at random and report the first breach of the protocol, with the moves to it.

    Passing is evidence and no proof, since only the states that came up were tested.

    Examples
    --------
    >>> from lpgames.catalog import Leduc
    >>> check_rules(Leduc()).ok
    True
    """
    if not is_game(game):
        return Verdict(("A game needs the methods `start`, `turn` and `play`.",))
    misses = near_misses(game)
    if decisive := tuple(str(miss) for miss in misses if miss.decisive):
        return Verdict(decisive)
    inspector, generator = _Inspector(game), random.Random(seed)
    try:
        for _ in range(playouts):
            inspector.play_out(generator)
    except Exception as error:  # The rules are the user's code, and may raise anything.
        fault = str(error) if isinstance(error, InputError) else f"the rules raised {error!r}"
        moves = ", ".join(map(str, inspector.moves[-20:]))
        where = f"After {'..., ' * (len(inspector.moves) > 20)}{moves}" if moves else "At the start"
        return Verdict((f"{where}: {fault.rstrip('.')}.",))
    tested = f"Tested {len(inspector.names):,} states in {playouts:,} random games."
    return Verdict(notes=(tested, *map(str, misses)))


class _Inspector:
    """Remembers what it has seen, to catch rules that contradict themselves."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self._reward = Rules(game).reward
        self.moves: list[Action] = []
        self.names: dict[str, State] = {}
        self._actions: dict[tuple[int, Hashable], set[str]] = {}
        self._payoff_counts: set[int] = set()
        self._highest_player = 0

    def play_out(self, generator: random.Random) -> None:
        self.moves = []
        state = self.game.start()
        _require(state == self.game.start(), "`start` gives a different state each time")
        for _ in range(_MOVES_PER_PLAYOUT):
            self._inspect_state(state)
            turn = self.game.turn(state)
            self._inspect_turn(turn)
            if isinstance(turn, Terminal):
                return
            self.moves.append(random_move(turn, generator))
            state = self._play(state, self.moves[-1])
        player_count(self.game)

    def _inspect_state(self, state: State) -> None:
        name = state_name(self.game, hashable(state))
        _require(self.names.setdefault(name, state) == state, f"two states are named {name!r}")

    def _inspect_turn(self, turn: object) -> None:
        match turn:
            case Terminal(payoffs):
                self._inspect_payoffs(payoffs)
            case Chance(outcomes):
                _inspect_names([outcome for outcome, _ in outcomes])
                chances = [as_fraction(chance) for _, chance in outcomes]
                _require(min(chances) >= 0, f"a probability is negative, {min(chances)}")
                total = sum(chances)
                _require(
                    abs(float(total - 1)) <= _FLOAT_NOISE,
                    f"the probabilities sum to {total}, not 1",
                )
            case Decision(player, actions, infoset):
                _require(player >= 0, f"players count from 0, so there is no player {player}")
                self._highest_player = max(self._highest_player, player)
                _inspect_names(actions)
                names = set(map(str, actions))
                if infoset is not None:
                    known = self._actions.setdefault((player, infoset), names)
                    _require(
                        known == names, f"the actions differ within the information set {infoset!r}"
                    )
            case Simultaneous(actions):
                self._payoff_counts.add(len(actions))
                for own in actions:
                    _inspect_names(own)
            case _:
                raise RulesError(f"`turn` gave {turn!r}, which is no kind of turn")
        self._inspect_player_count()

    def _inspect_payoffs(self, payoffs: Any) -> None:
        _require(hasattr(payoffs, "__len__"), f"expected one payoff a player, found {payoffs!r}")
        self._payoff_counts.add(len([as_fraction(payoff) for payoff in payoffs]))

    def _inspect_player_count(self) -> None:
        declared = declared_players(self.game)
        counts = self._payoff_counts | (set() if declared is None else {declared})
        _require(len(counts) <= 1, f"the number of players or payoffs varies: {sorted(counts)}")
        _require(
            all(self._highest_player < count for count in counts),
            f"player {self._highest_player} moved but has no payoff; players count from 0",
        )

    def _play(self, state: State, action: Action) -> State:
        before = copy.deepcopy(state)
        if self._reward:
            self._inspect_payoffs(self._reward(state, action))
        after = self.game.play(state, action)
        _require(state == before, "`play` changed its state, or states do not compare by value")
        _require(
            after == self.game.play(state, action),
            "`play` gave two different states for one move; make randomness a Chance turn",
        )
        return after


def _inspect_names(moves: Sequence[Action]) -> None:
    _require(hasattr(moves, "__getitem__"), "moves must come as a list or a tuple")
    _require(len(moves) > 0, "there is no move, yet the game is not over")
    _require(len(set(map(str, moves))) == len(moves), "two moves have the same name")


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise RulesError(fault)
