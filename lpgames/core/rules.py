"""A game's rules with the optional members resolved. No other module looks those up by name."""

import random
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Generic, TypeVar

from lpgames.core.numbers import Number
from lpgames.core.traits import Traits
from lpgames.errors import RulesError, UnsupportedError
from lpgames.game import Action, Chance, Decision, Game, Simultaneous, State, Terminal

_LONGEST_PLAYOUT = 1_000_000
_Value = TypeVar("_Value")


class _Member(Generic[_Value]):
    """The game's member of the same name, or else a default. It is looked up once."""

    def __init__(self, default: _Value) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, rules: "Rules", owner: type) -> _Value:
        value: _Value = getattr(rules.game, self._name, self._default)
        vars(rules)[self._name] = value
        return value


class Rules:
    """A game, and its optional members as `lpgames.game` describes them.

    >>> from lpgames.catalog import BearOff
    >>> rules = Rules(BearOff())
    >>> rules.sign, rules.discount, rules.players
    (-1, 1, 1)
    """

    reward = _Member[Callable[[State, Action], Sequence[Number]] | None](None)
    discount = _Member[Number](1)
    minimizes = _Member[bool](False)
    criterion = _Member[str]("total")
    stakes = _Member[Number | None](None)
    unit = _Member[str]("")
    title = _Member[str | None](None)
    player_names = _Member[Sequence[str]](())
    state_name = _Member[Callable[[State], object]](str)
    parse_position = _Member[Callable[[str], State] | None](None)
    parse_move = _Member[Callable[[State, str], Action] | None](None)
    parse_roll = _Member[Callable[[str], Action] | None](None)
    render = _Member[Callable[[State], object] | None](None)
    render_for = _Member[Callable[[State, int], str] | None](None)
    legends = _Member[Sequence[str]](())
    report_roll = _Member[Callable[[State, Action], tuple[int, str]] | None](None)
    move_keys = _Member[Sequence[Callable[[str], object]]](())
    heuristic = _Member[Callable[[State], Any] | None](None)
    heuristics = _Member[Mapping[str, Callable[[State], Any]]]({})
    random_playout = _Member[Callable[[State, random.Random], Sequence[Number]] | None](None)
    payoff_range = _Member[tuple[Number, Number] | None](None)
    graph_size = _Member[Callable[[State], tuple[int, int]] | None](None)
    hides_nothing = _Member[bool](False)
    infoset_order = _Member[Callable[[Hashable], Any] | None](None)
    policies = _Member[Mapping[str, Callable[..., Any]]]({})

    def __init__(self, game: Game) -> None:
        self.game = game

    @cached_property
    def players(self) -> int:
        return player_count(self.game)

    @property
    def sign(self) -> int:
        """What to multiply a payoff by, to get what its player maximises."""
        return -1 if self.minimizes else 1

    @cached_property
    def average(self) -> bool:
        """Whether the aim is the long-run reward per decision."""
        if self.criterion not in ("total", "average"):
            raise RulesError(f"The criterion must be 'total' or 'average', not {self.criterion!r}.")
        return self.criterion == "average"

    @cached_property
    def declared(self) -> Traits | None:
        """The traits that the game's own class states. A subclass may have other rules."""
        own = "traits" in vars(type(self.game))
        traits = getattr(self.game, "traits", None) if own else None
        return traits if isinstance(traits, Traits) else None

    @cached_property
    def traits(self) -> Traits:
        """What is known without a walk."""
        return replace(self.declared or Traits(), players=self.players, average=self.average)


OPTIONAL_MEMBERS = (
    "players",
    "traits",
    *(name for name, member in vars(Rules).items() if isinstance(member, _Member)),
)


def is_game(candidate: object) -> bool:
    """Tell whether an object has the protocol's three methods."""
    return all(callable(getattr(candidate, name, None)) for name in ("start", "turn", "play"))


def declared_players(game: Game) -> int | None:
    """Give the number of players, if the rules state it."""
    players = getattr(game, "players", None)
    return players if isinstance(players, int) else None


def player_count(game: Game) -> int:
    """Count the players, by playing one game to its end if the rules do not say."""
    if (declared := declared_players(game)) is not None:
        return declared
    generator = random.Random(0)
    state = game.start()
    for _ in range(_LONGEST_PLAYOUT):
        turn = game.turn(state)
        if isinstance(turn, Terminal):
            return len(turn.payoffs)
        state = game.play(state, random_move(turn, generator))
    raise RulesError("Random play did not end. Give the game a `players` attribute.")


def random_move(turn: Decision | Chance | Simultaneous, generator: random.Random) -> Action:
    """Draw a chance outcome by its probability, or a legal move uniformly."""
    match turn:
        case Chance(outcomes) if _lists_moves(outcomes):
            return generator.choices(outcomes, [float(chance) for _, chance in outcomes])[0][0]
        case Decision(_, actions) if _lists_moves(actions):
            return generator.choice(actions)
        case Simultaneous(actions) if _lists_moves(actions) and all(map(_lists_moves, actions)):
            return tuple(generator.choice(own) for own in actions)
    raise RulesError(
        f"`turn` gave {turn!r}. Expected a Terminal, or a Decision, Chance or Simultaneous "
        "with a list or tuple of at least one move."
    )


def _lists_moves(moves: object) -> bool:
    return isinstance(moves, Sequence) and len(moves) > 0


def hashable(state: State) -> State:
    """Give `state` back, or refuse it if no table can hold it."""
    try:
        hash(state)
    except TypeError:
        raise RulesError(
            f"The state {state!r:.80} is not hashable; use tuples for lists."
        ) from None
    return state


def state_name(game: Game, state: State) -> str:
    """Name a state, for files and messages."""
    return str(getattr(game, "state_name", str)(state))


def situation(state: State, turn: Decision | Simultaneous) -> Hashable:
    """Give a strategy's key for this turn: the information set, or else the state itself."""
    key: Hashable = turn.infoset if isinstance(turn, Decision) else None
    return state if key is None else key


def situation_name(game: Game, state: State, turn: Decision | Simultaneous) -> str:
    """Give the name under which files list `situation`."""
    if isinstance(turn, Decision) and turn.infoset is not None:
        return str(turn.infoset)
    return state_name(game, state)


def starting_state(game: Game, position: State | str | None) -> State:
    """Find where to begin: the opening, a position that the game can read, or a given state."""
    if position is None:
        return game.start()
    if not isinstance(position, str):
        return position
    if parse := Rules(game).parse_position:
        return parse(position)
    raise UnsupportedError(f"{type(game).__name__} has no notation for positions.")
