"""Judge a claim about a two-player zero-sum game whose positions are too many to list.

The caller supplies the true value of a position. Every move that the claim lists must keep that
value, and the claim must cover all the play that it leads to. Where it gives both strategies, that
is their play against each other: nothing is then said of the positions that it leaves out. A lone
strategy must answer every move of the opponent.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from lpgames.core.claims import Claim, Strategy
from lpgames.core.numbers import Number
from lpgames.core.results import Verdict
from lpgames.core.strategies import StrategyReader
from lpgames.errors import InputError, TooLargeError
from lpgames.game import Action, State, Terminal

MOST_POSITIONS = 100_000
_MOST_PROBLEMS = 5


def check_moves(
    game: Any,
    root: State,
    claim: Claim,
    value_of: Callable[[State], Number],
    *,
    tolerance: float,
    player: int | None,
) -> Verdict:
    """Judge `claim` from `root` on. `value_of` gives player 1's true value."""
    strategies = {who: own for who, own in claim.strategies.items() if player in (None, who)}
    if sum(map(len, [*strategies.values(), claim.values or {}])) > MOST_POSITIONS:
        raise TooLargeError(f"At most {MOST_POSITIONS:,} positions of this game can be judged.")
    if not strategies and not claim.values:
        return Verdict(("There is no strategy and no value to judge.",))
    reader = StrategyReader(strategies)
    mixes = _read_mixes(game, root, strategies, reader) if strategies else {}
    reader.report_unused(2)
    if reader.problems():
        return Verdict(reader.problems(), tolerance=tolerance)
    faults = chain(
        _losing_moves(game, mixes, value_of, tolerance),
        _wrong_values(game, claim.values or {}, value_of, tolerance),
    )
    if problems := tuple(islice(faults, _MOST_PROBLEMS)):
        return Verdict(problems, tolerance=tolerance, notes=reader.notes())
    scope = "Each listed move or value was proven right by search. Nothing else was judged."
    value = value_of(root) if len(strategies) == 2 and not tolerance else None
    return Verdict(
        values=None if value is None else (value, -value),
        tolerance=tolerance,
        notes=(scope, *reader.notes()),
        # Only a lone strategy has had to answer every move of the opponent.
        details={"complete": len(strategies) == 1},
    )


def _as_state(game: Any, key: object) -> State | None:
    if not isinstance(key, str):
        return key if isinstance(key, type(game.start())) else None
    try:
        return game.parse_state(key)
    except InputError:
        return None


def _read_mixes(
    game: Any, root: State, strategies: Mapping[int, Strategy], reader: StrategyReader
) -> dict[State, dict[Action, Number]]:
    """Read the probabilities at each listed state, and at each that play reaches from the root."""
    mixes: dict[State, dict[Action, Number]] = {}

    def moves_from(state: State) -> list[Action]:
        turn = game.turn(state)
        if isinstance(turn, Terminal):
            return []
        if turn.player not in strategies:
            return list(turn.actions)
        weights = reader.probabilities(turn.player, state, game.state_name(state), turn.actions)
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
    for key in chain(*strategies.values()):
        if (state := _as_state(game, key)) is not None and state not in mixes:
            moves_from(state)
    return mixes


def _losing_moves(
    game: Any,
    mixes: Mapping[State, Mapping[Action, Number]],
    value_of: Callable[[State], Number],
    tolerance: float,
) -> Iterator[str]:
    for state, mix in mixes.items():
        earned = sum(chance * value_of(game.play(state, action)) for action, chance in mix.items())
        if (loss := math.fabs(value_of(state) - earned)) > tolerance:
            yield (
                f"Player {game.turn(state).player + 1} at {game.state_name(state)!r}: playing "
                f"{' or '.join(map(str, mix))} loses {loss:.6g} against best play."
            )


def _wrong_values(
    game: Any, values: Mapping[Any, Number], value_of: Callable[[State], Number], tolerance: float
) -> Iterator[str]:
    for key, claimed in values.items():
        if (state := _as_state(game, key)) is None:
            yield f"The game has no state {str(key)!r}."
        elif not math.fabs(claimed - value_of(state)) <= tolerance:
            name = game.state_name(state)
            yield f"The value of {name!r} is {value_of(state)}, not {float(claimed):.6g}."
