"""Judge a claim about a two-player zero-sum game whose positions are too many to list.

The caller supplies the true value of a position. Every move that the claim lists must keep that
value, and the claim must cover all the play that it leads to. Where it gives both strategies, that
is their play against each other: nothing is then said of the positions that it leaves out. A lone
strategy must answer every move of the opponent.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice

from lpgames.catalog.boards import SearchedBoard
from lpgames.core.claims import Claim, Strategy
from lpgames.core.family import Problem
from lpgames.core.numbers import Number
from lpgames.core.results import Verdict
from lpgames.core.rules import state_name
from lpgames.core.strategies import StrategyReader
from lpgames.core.values import judge_values, read_states
from lpgames.core.verdicts import PROBLEMS_SHOWN
from lpgames.errors import InputError, TooLargeError
from lpgames.game import Action, Decision, Game, State, Terminal

MOST_POSITIONS = 100_000


def replay_line(
    game: Game, state: State, line: Sequence[Action], value: Number
) -> dict[State, Action] | Verdict:
    """Give a line's move at each state, or a failed verdict unless it ends the game at `value`."""
    moves = {}
    for action in line:
        if not isinstance(turn := game.turn(state), Decision) or action not in turn.actions:
            return Verdict((f"The move {action} is not legal at {state_name(game, state)!r}.",))
        moves[state], state = action, game.play(state, action)
    if not isinstance(turn := game.turn(state), Terminal) or turn.payoffs[0] != value:
        return Verdict((f"The line of best play does not end the game with the payoff {value}.",))
    return moves


def check_moves(
    problem: Problem, claim: Claim, value_of: Callable[[State], Number], tolerance: float
) -> Verdict:
    """Judge `claim` from the problem's start on. `value_of` gives player 1's true value."""
    strategies = claim.strategies
    if sum(map(len, [*strategies.values(), claim.values or {}])) > MOST_POSITIONS:
        raise TooLargeError(f"At most {MOST_POSITIONS:,} positions of this game can be judged.")
    if not strategies and not claim.values:
        return Verdict(("There is no strategy and no value to judge.",))
    reader = StrategyReader(strategies)
    mixes = _read_mixes(problem, strategies, reader) if strategies else {}
    reader.report_unused(2)
    if reader.problems():
        return Verdict(reader.problems(), tolerance=tolerance)
    # Each problem costs a search, so those past the first few are not counted.
    losing = _losing_moves(problem.game, mixes, value_of, tolerance)
    problems = tuple(islice(losing, PROBLEMS_SHOWN))
    if claim.values:
        problems += _wrong_values(problem, claim.values, value_of, tolerance)
    if problems:
        return Verdict(problems, tolerance=tolerance, notes=reader.notes())
    scope = "Each listed move or value was proven right by search. Nothing else was judged."
    value = value_of(problem.start) if len(strategies) == 2 and not tolerance else None
    return Verdict(
        values=None if value is None else (value, -value),
        tolerance=tolerance,
        notes=(scope, *reader.notes()),
        # Only a lone strategy has had to answer every move of the opponent.
        complete=len(strategies) < 2,
    )


def _as_state(problem: Problem, key: Hashable) -> State:
    state = problem.game_as(SearchedBoard).named_state(key) if isinstance(key, str) else key
    if not isinstance(state, type(problem.start)):
        raise InputError("It is no position on this board.")
    return state


def _read_mixes(
    problem: Problem, strategies: Mapping[int, Strategy], reader: StrategyReader
) -> dict[State, dict[Action, Number]]:
    """Read the probabilities at each listed state, and at each that play reaches from the root."""
    game, root = problem.game, problem.start
    mixes: dict[State, dict[Action, Number]] = {}

    def moves_from(state: State) -> list[Action]:
        turn = game.turn(state)
        if not isinstance(turn, Decision):
            return []
        if turn.player not in strategies:
            return list(turn.actions)
        weights = reader.probabilities(turn.player, state, state_name(game, state), turn.actions)
        mixes[state] = {a: p for a, p in zip(turn.actions, weights or (), strict=False) if p}
        return list(mixes[state])

    seen, waiting = {root}, [root]
    while waiting and not reader.problems():
        state = waiting.pop()
        following = {game.play(state, action) for action in moves_from(state)} - seen
        seen |= following
        waiting += sorted(following)
        if len(seen) > 10 * MOST_POSITIONS:
            raise TooLargeError("The strategy leads to too many positions to judge them all.")
    listed, _ = read_states(chain(*strategies.values()), partial(_as_state, problem))
    for state in listed:
        if state not in mixes:
            moves_from(state)
    return mixes


def _losing_moves(
    game: Game,
    mixes: Mapping[State, Mapping[Action, Number]],
    value_of: Callable[[State], Number],
    tolerance: float,
) -> Iterator[str]:
    for state, mix in mixes.items():
        earned = sum(chance * value_of(game.play(state, action)) for action, chance in mix.items())
        if (loss := math.fabs(value_of(state) - earned)) > tolerance:
            yield (
                f"Player {state.player + 1} at {state_name(game, state)!r}: playing "
                f"{' or '.join(map(str, mix))} loses {loss:.6g} against best play."
            )


def _wrong_values(
    problem: Problem,
    values: Mapping[Hashable, Number],
    value_of: Callable[[State], Number],
    tolerance: float,
) -> tuple[str, ...]:
    keys, faults = read_states(values, partial(_as_state, problem))
    names = [state_name(problem.game, state) for state in keys]
    claimed = [values[key] for key in keys.values()]
    bounds = [[float(value_of(state))] * 2 for state in keys]
    return judge_values(claimed, bounds, tolerance, names.__getitem__, faults=faults).problems
