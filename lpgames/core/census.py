"""Count a small game by walking it, and estimate a large one by random play.

The estimate is Knuth's (1975): the product of the numbers of moves along a uniformly random path
has the number of games as its mean. Rare paths carry much of that mean, so a small sample tends
to fall short, often by powers of ten. Depths are in plies, which are turns of the players.
"""

import math
import random
import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product

from lpgames.core.rules import hashable, random_move, state_name
from lpgames.core.traits import Traits
from lpgames.core.walking import without_garbage_collection
from lpgames.errors import RulesError
from lpgames.game import Action, Chance, Decision, Game, Simultaneous, State, Terminal

LONGEST_PLAYOUT = 10_000

_VAST = 1e300
_ENOUGH_PATHS = 5

_CENSUS_MOVES = 100_000
_CENSUS_SECONDS = 0.4
_FEW_GAMES = 400_000
_PATIENT_MOVES = 500_000
_PATIENT_SECONDS = 5.0
_SAMPLE_MOVES = 3_000
_SAMPLE_SECONDS = 0.6
_Live = Decision | Chance | Simultaneous


@dataclass
class Survey:
    """What both ways of measuring find.

    Attributes
    ----------
    information_sets
        Those that the rules name, with their players.
    repeats
        Whether play was seen to return to a position, so that there is no end of games.
    """

    decisions: int = 0
    choices: int = 0
    information_sets: set[tuple[int, Hashable]] = field(default_factory=set, repr=False)
    repeats: bool = False
    simultaneous: bool = False

    @property
    def branching(self) -> float:
        """The mean number of moves at a turn of the players."""
        return self.choices / max(self.decisions, 1)

    def witnessed(self, traits: Traits) -> Traits:
        """Add what was seen to happen. What was not seen stays unknown."""
        return replace(
            traits,
            simultaneous=self.simultaneous or traits.simultaneous,
            cyclic=self.repeats or traits.cyclic,
        )

    def note(self, turn: _Live) -> None:
        self.simultaneous |= isinstance(turn, Simultaneous)
        if not isinstance(turn, Chance):
            self.decisions += 1
            self.choices += _width(turn)
        if isinstance(turn, Decision) and turn.infoset is not None:
            self.information_sets.add((turn.player, turn.infoset))


@dataclass
class Census(Survey):
    """Exact counts, once `finished`. `games` and `longest` mean nothing if play `repeats`."""

    finished: bool = False
    positions: int = 0
    games: int = 0
    longest: int = 0

    @property
    def games_at_least(self) -> float:
        return min(self.games, _VAST)


@dataclass
class Sample(Survey):
    """For each random game: its plies, and the logarithm of its estimate if it ended."""

    depths: list[int] = field(default_factory=list)
    exponents: list[float] = field(default_factory=list)

    @property
    def all_ended(self) -> bool:
        return len(self.exponents) == len(self.depths)

    @property
    def depth(self) -> float:
        return sum(self.depths) / len(self.depths)

    @property
    def games_exponent(self) -> float:
        """The decimal logarithm of the estimated number of games."""
        return max(self.exponents) + math.log10(self._paths_that_count / len(self.exponents))

    @property
    def estimated_games(self) -> float:
        """Infinite if play was seen to repeat, or not to end."""
        ends = self.exponents and self.all_ended and not self.repeats
        return float(10 ** min(self.games_exponent, math.log10(_VAST))) if ends else math.inf

    @property
    def games_at_least(self) -> float:
        """An unbiased estimate passes k times the truth with a chance of at most 1/k."""
        return 0 if self.estimated_games == math.inf else self.estimated_games / 1000

    @property
    def rough(self) -> bool:
        """Whether a few paths make up the estimate, so that rarer ones may well dwarf it."""
        return self._paths_that_count < _ENOUGH_PATHS

    @property
    def _paths_that_count(self) -> float:
        """The sum of the estimates, in units of the largest."""
        top = max(self.exponents)
        return sum(10 ** (exponent - top) for exponent in self.exponents)


@dataclass(slots=True)
class _Visit:
    state: State
    moves: Iterator[Action]
    ply: bool
    games: int = 0
    longest: int = 0


@without_garbage_collection()  # One collection in a large process can use up the time.
def survey(game: Game) -> Census | Sample:
    """Walk the whole game if that is quick, and otherwise sample it."""
    census = take_census(game, most_moves=_CENSUS_MOVES, seconds=_CENSUS_SECONDS)
    if census.finished:
        return census
    sample = take_sample(game, most_moves=_SAMPLE_MOVES, seconds=_SAMPLE_SECONDS)
    sample.repeats |= census.repeats  # Random play seldom comes back, where a walk soon does.
    # A longer walk is worth the wait only where the sample says that it will finish.
    if sample.estimated_games < _FEW_GAMES:
        census = take_census(game, most_moves=_PATIENT_MOVES, seconds=_PATIENT_SECONDS)
    return census if census.finished else sample


def take_census(game: Game, *, most_moves: int, seconds: float = math.inf) -> Census:
    """Walk every position, unless that needs over `most_moves` or `seconds` of work.

    >>> from lpgames.catalog import TicTacToe
    >>> census = take_census(TicTacToe(), most_moves=20_000)
    >>> census.positions, census.games, census.longest
    (5478, 255168, 9)
    """
    census, deadline = Census(), time.process_time() + seconds
    visits: dict[State, _Visit] = {}
    path, on_path = [], set()

    def enter(state: State) -> None:
        turn = game.turn(state)
        if isinstance(turn, Terminal):
            visits[state] = _Visit(state, iter(()), ply=False, games=1)
        else:
            census.note(_checked(game, state, turn))
            visits[state] = _Visit(state, _moves(turn), ply=not isinstance(turn, Chance))
        path.append(visits[state])
        on_path.add(state)

    enter(hashable(game.start()))
    root, moves_made = path[0], 0
    while path:
        visit = path[-1]
        for move in visit.moves:
            moves_made += 1
            if moves_made > most_moves or (moves_made % 16 == 0 and time.process_time() > deadline):
                return census
            if (after := hashable(game.play(visit.state, move))) not in visits:
                enter(after)
                break
            census.repeats |= after in on_path
            _add_branch(visit, visits[after])
        else:
            on_path.remove(path.pop().state)
            if path:
                _add_branch(path[-1], visit)
    census.finished = True
    census.positions, census.games, census.longest = len(visits), root.games, root.longest
    return census


def _add_branch(parent: _Visit, child: _Visit) -> None:
    parent.games += child.games
    parent.longest = max(parent.longest, child.longest + parent.ply)


def take_sample(game: Game, *, most_moves: int, seconds: float = math.inf, seed: int = 0) -> Sample:
    """Play random games until `most_moves` were made, or `seconds` of work are used up."""
    sample, deadline = Sample(), time.process_time() + seconds
    generator, moves_made = random.Random(seed), 0
    while moves_made < most_moves:
        state, seen, exponent, before = game.start(), set(), 0.0, sample.decisions
        for _ in range(LONGEST_PLAYOUT):
            moves_made += 1
            if isinstance(turn := game.turn(state), Terminal):
                sample.exponents.append(exponent)
                break
            sample.note(_checked(game, state, turn))
            sample.repeats |= state in seen
            seen.add(state)
            exponent += math.log10(_width(turn))
            state = game.play(state, _any_move(turn, generator))
            if time.process_time() > deadline:
                # A game that the clock cut short counts only if it is all there is.
                sample.depths = sample.depths or [sample.decisions - before]
                return sample
        sample.depths.append(sample.decisions - before)
    return sample


def _checked(game: Game, state: State, turn: object) -> _Live:
    if not isinstance(turn, _Live) or not _width(turn):
        raise RulesError(
            f"At the state {state_name(game, state)!r}, `turn` gave {turn!r:.80}: neither the end "
            "of the game nor a turn with a move."
        )
    return turn


def _width(turn: _Live) -> int:
    if isinstance(turn, Simultaneous):
        return math.prod(map(len, turn.actions))
    return len(turn.outcomes if isinstance(turn, Chance) else turn.actions)


def _moves(turn: _Live) -> Iterator[Action]:
    if isinstance(turn, Chance):
        return (outcome for outcome, _ in turn.outcomes)
    return iter(turn.actions) if isinstance(turn, Decision) else product(*turn.actions)


def _any_move(turn: _Live, generator: random.Random) -> Action:
    """Draw a move uniformly, chance's too, as the estimate requires."""
    if isinstance(turn, Chance):
        return generator.choice(turn.outcomes)[0]
    return random_move(turn, generator)
