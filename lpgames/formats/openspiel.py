"""An OpenSpiel game as one of ours.

A state is the tuple of OpenSpiel's action numbers so far: nothing shorter is sure to tell two
of its states apart. An action is OpenSpiel's name for it, and an information set is its
information-state string. Its floats are read as the simple fractions that they round.
"""

import random
import re
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any, TypeAlias

from lpgames.core.numbers import as_fraction
from lpgames.core.progress import log
from lpgames.core.traits import Traits
from lpgames.errors import InputError, UnsupportedError, missing_extra, unknown_name
from lpgames.game import Chance, Decision, Simultaneous, Terminal, Turn

History: TypeAlias = tuple[Any, ...]

CHANCE, SIMULTANEOUS, TERMINAL = -1, -2, -4  # What `current_player` gives for these turns.
_STATES_KEPT = 4096
_INFOSETS_KEPT = 50_000
_LARGEST_DENOMINATOR = 10**7
_START = "start"


def load_openspiel(name: str, parameters: Mapping[str, object]) -> "OpenSpielGame":
    """Open a game string such as ``name(players=3)``. `parameters` are added to it."""
    if parameters:
        added = ",".join(f"{key}={_spelled(value)}" for key, value in parameters.items())
        opening = name[:-1] if name.endswith(")") else f"{name}("
        name = f"{opening}{'' if opening.endswith('(') else ','}{added})"
    return OpenSpielGame(name)


def _spelled(value: object) -> str:
    return {"true": "True", "false": "False"}.get(str(value), str(value))


@dataclass(frozen=True)
class OpenSpielGame:
    """The game that OpenSpiel loads for `name`.

    Where something is hidden, simultaneous moves are taken in turn, as OpenSpiel's own
    ``turn_based_simultaneous_game`` takes them.

    Examples
    --------
    >>> game = OpenSpielGame("tic_tac_toe")
    >>> list(game.turn(game.parse_position("x(1,1), o(0,0)")).actions)[:2]
    ['x(0,1)', 'x(0,2)']
    """

    name: str
    rules: Any = field(init=False, repr=False, compare=False)
    _recent: OrderedDict[History, "_Position"] = field(
        init=False, repr=False, compare=False, default_factory=OrderedDict
    )
    _moves_at: dict[tuple[int, str], "Moves"] = field(
        init=False, repr=False, compare=False, default_factory=dict
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "rules", _load_rules(self.name))

    @property
    def title(self) -> str:
        return self.name

    @cached_property
    def players(self) -> int:
        return int(self.rules.num_players())

    @cached_property
    def hides(self) -> bool:
        """Whether players can be unsure of the state."""
        return _hides(self.rules)

    @cached_property
    def traits(self) -> Traits:
        """What OpenSpiel's game type promises. What it only allows, such as secrets, is unknown."""
        kind = self.rules.get_type()
        return Traits(
            hidden=None if self.hides else False,
            simultaneous=False if kind.dynamics.name == "SEQUENTIAL" else None,
            cyclic=False,  # A state is its whole history.
            constant_sum=True if kind.utility.name in ("ZERO_SUM", "CONSTANT_SUM") else None,
        )

    @property
    def payoff_range(self) -> tuple[float, float]:
        return self.rules.min_utility(), self.rules.max_utility()

    def start(self) -> History:
        return ()

    def turn(self, state: History) -> Turn:
        position = self._position(state)
        native, player = position.native, position.player
        if player >= 0 and self.hides:
            infoset = native.information_state_string(player)
            position.adopt(self._moves_at.setdefault((player, infoset), position.moves(player)))
            if len(self._moves_at) > _INFOSETS_KEPT:
                self._moves_at.clear()
            return Decision(player, position.moves(player), infoset)
        if player >= 0:
            return Decision(player, position.moves(player))
        if player == TERMINAL:
            return Terminal(_exact_numbers(tuple(native.returns())))
        if player == SIMULTANEOUS:
            return Simultaneous([position.moves(mover) for mover in range(self.players)])
        chances = _exact_chances(tuple(chance for _, chance in native.chance_outcomes()))
        return Chance(list(zip(position.moves(CHANCE), chances, strict=True)))

    def play(self, state: History, action: Any) -> History:
        position = self._position(state)
        if position.player == SIMULTANEOUS:
            numbers = (position.moves(mover).number(name) for mover, name in enumerate(action))
            return (*state, tuple(numbers))
        return (*state, position.moves(position.player).number(action))

    def native(self, state: History) -> Any:
        """Give OpenSpiel's own state, as a copy. A heuristic can read the board from it."""
        return self._position(state).native.clone()

    def random_playout(self, state: History, generator: random.Random) -> list[float]:
        """Play at random to the end, on one copy of the state. Give the payoffs."""
        native = self.native(state)
        while (player := native.current_player()) != TERMINAL:
            if player == CHANCE:
                outcomes, chances = zip(*native.chance_outcomes(), strict=True)
                native.apply_action(generator.choices(outcomes, chances)[0])
            else:  # At a simultaneous turn OpenSpiel numbers the joint actions.
                native.apply_action(generator.choice(native.legal_actions()))
        return list(native.returns())

    def state_name(self, state: History) -> str:
        moves = ("/".join(map(str, m)) if isinstance(m, tuple) else str(m) for m in state)
        return ", ".join(moves) or _START

    def render(self, state: History) -> str:
        return str(self._position(state).native)

    def parse_position(self, text: str) -> History:
        """Read the moves so far, by name or by OpenSpiel's number, with commas between them."""
        state = self.start()
        for move in re.findall(r"(?:\([^()]*\)|[^,])+", "" if text == _START else text):
            position = self._position(state)
            if position.player == TERMINAL:
                raise InputError(f"The game is over before the move {move.strip()!r}.")
            if position.player != SIMULTANEOUS:
                state = self.play(state, move.strip())
            elif len(choices := move.strip().split("/")) == self.players:
                state = self.play(state, choices)
            else:
                raise InputError(f"Expected one move a player, as in 0/2, found {move.strip()!r}.")
        return state

    def _position(self, state: History) -> "_Position":
        recent = self._recent
        if (position := recent.get(state)) is not None:
            recent.move_to_end(state)
            return position
        parent = recent.get(state[:-1])
        native = parent.native.clone() if parent else self.rules.new_initial_state()
        for move in state[-1:] if parent else state:
            if isinstance(move, tuple):
                native.apply_actions(move)
            else:
                native.apply_action(move)
        position = recent[state] = _Position(native)
        if len(recent) > _STATES_KEPT:
            recent.popitem(last=False)
        return position


class _Position:
    """OpenSpiel's state, and the moves that were asked of it."""

    __slots__ = ("_moves", "native", "player")

    def __init__(self, native: Any) -> None:
        self.native = native
        self.player = int(native.current_player())
        self._moves: dict[int, Moves] = {}

    def moves(self, player: int) -> "Moves":
        if player not in self._moves:
            self._moves[player] = Moves(self.native, player)
        return self._moves[player]

    def adopt(self, moves: "Moves") -> None:
        """Share the names of another state's moves, if they are the same moves."""
        if moves.numbers == self._moves[self.player].numbers:
            self._moves[self.player] = moves


class Moves(Sequence[str]):
    """One player's legal actions. Naming them is slow, so it waits until they are looked at."""

    __slots__ = ("_named", "_native", "_player", "numbers")

    def __init__(self, native: Any, player: int) -> None:
        self._native, self._player = native, player
        self._named: dict[str, int] = {}
        if player == CHANCE:
            self.numbers: list[int] = [number for number, _ in native.chance_outcomes()]
        else:
            self.numbers = native.legal_actions(player)

    @property
    def named(self) -> dict[str, int]:
        """OpenSpiel's numbers by name. A player who has no action waits."""
        if not self._named:
            names = [self._native.action_to_string(self._player, n) for n in self.numbers]
            if len(set(names)) < len(names):
                names = [str(number) for number in self.numbers]
            self._named = dict(zip(names, self.numbers, strict=True)) or {"wait": 0}
        return self._named

    def __len__(self) -> int:
        return len(self.numbers) or 1

    def __iter__(self) -> Iterator[str]:
        return iter(self.named)

    def __getitem__(self, index: Any) -> Any:
        return list(self.named)[index]

    def __repr__(self) -> str:
        return repr(list(self))

    def number(self, action: object) -> int:
        """Give the number of an action that is named, or else already numbered."""
        name = str(action)
        if (number := self.named.get(name)) is not None:
            return number
        if name in map(str, self.numbers):
            return int(name)
        raise unknown_name("move", name, self.named)


def _load_rules(name: str) -> Any:
    try:
        import pyspiel
    except ImportError:
        raise missing_extra("openspiel", "An OpenSpiel game") from None
    short_name = name.partition("(")[0]
    if short_name.startswith("python_"):
        import_module("open_spiel.python.games")
    if short_name not in pyspiel.registered_names():
        raise unknown_name("OpenSpiel game", short_name, pyspiel.registered_names())
    try:
        rules = pyspiel.load_game(name)
        rules.new_initial_state()
    except (RuntimeError, LookupError, ValueError) as error:
        raise InputError(f"OpenSpiel cannot load {name!r}: {error}") from None
    kind = rules.get_type()
    if kind.dynamics.name == "MEAN_FIELD":
        raise UnsupportedError(f"{name} is a mean-field game, which has no single players.")
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        raise UnsupportedError(f"{name} draws its chance moves without listing their odds.")
    if _hides(rules) and not kind.provides_information_state_string:
        raise UnsupportedError(f"{name} hides information, but does not name what players know.")
    if _hides(rules) and kind.dynamics.name == "SIMULTANEOUS":
        log.info("Taking the simultaneous moves in turn, as turn_based_simultaneous_game does.")
        return pyspiel.convert_to_turn_based(rules)
    return rules


def _hides(rules: Any) -> bool:
    return bool(rules.get_type().information.name == "IMPERFECT_INFORMATION")


@lru_cache(maxsize=_STATES_KEPT)
def _exact_numbers(numbers: tuple[float, ...]) -> tuple[int | Fraction, ...]:
    return tuple(int(number) if number == int(number) else _simplest(number) for number in numbers)


def _simplest(number: float) -> Fraction:
    near = Fraction(number).limit_denominator(_LARGEST_DENOMINATOR)
    return near if abs(near - Fraction(number)) <= abs(number) * 1e-15 else as_fraction(number)


@lru_cache(maxsize=_STATES_KEPT)
def _exact_chances(chances: tuple[float, ...]) -> tuple[Fraction, ...]:
    exact = [_simplest(chance) for chance in chances]
    total = sum(exact)
    return tuple(chance / total for chance in exact)
