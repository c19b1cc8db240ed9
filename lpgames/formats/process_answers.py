"""Answers to a decision process as its solvers give them: actions, values and Q-tables."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeGuard

import numpy as np

from lpgames.catalog.mdp import MDP
from lpgames.catalog.transitions import TransitionGame
from lpgames.core.claims import Claim
from lpgames.core.strategies import LARGEST_ROUNDING
from lpgames.errors import InputError
from lpgames.game import Decision, Game

Process: TypeAlias = MDP | TransitionGame
Rows: TypeAlias = Mapping[Any, Mapping[Any, Any]]
"""A number for each state and action."""


def is_process(game: Game) -> TypeGuard[Process]:
    """Tell whether a game is for one player and lists its states."""
    return isinstance(game, MDP | TransitionGame) and game.players == 1


def process_claim(game: Process, answer: Any) -> Claim | None:
    """Take a result of QuantEcon's or pymdptoolbox's, or numbers by state. Else give None."""
    if hasattr(answer, "policy") and hasattr(answer, "V"):
        answer = {"sigma": answer.policy, "v": answer.V}
    elif isinstance(answer, tuple) and len(answer) == 2:
        answer = _actions_and_values(*answer) or answer
    if isinstance(answer, Mapping):
        arrays = np.ndim(answer.get("sigma", answer.get("v"))) == 1
        return _result(game, answer) if arrays else _by_state(game, answer)
    if not isinstance(answer, list | tuple | np.ndarray) or not len(answer):
        return None
    if any(isinstance(entry, Mapping) or entry is None for entry in answer[:1]):
        return None
    if len(answer) == 1 < len(game.states) and np.ndim(answer) == 2:
        answer = np.asarray(answer)[0]  # The only player's array, or a row of `numpy.matrix`.
    entries = np.asarray(answer).tolist() if isinstance(answer, np.ndarray) else answer
    return _by_state(game, _by_number(game, entries))


def looks_like_probabilities(rows: Rows) -> bool:
    """Tell a strategy from action values: most of its rows are shares that add up to about 1."""
    sound = (
        min(row.values(), default=0) >= 0 and abs(sum(row.values()) - 1) <= LARGEST_ROUNDING
        for row in rows.values()
    )
    return 2 * sum(sound) > len(rows)


def played(rows: Rows) -> Rows:
    """Leave out the zeros with which a table pads the actions that are not legal."""
    return {state: {a: p for a, p in row.items() if p} or row for state, row in rows.items()}


def from_action_values(game: Process, rows: Rows) -> Claim:
    """Take a Q-table as the claim that each row's best entry is the action and the value there."""
    actions, values = {}, {}
    for state, row in rows.items():
        legal = _legal(game, state)
        listed = {action: value for action, value in row.items() if str(action) in legal}
        if not listed or any(math.isnan(value) for value in listed.values()):
            problem = f"The action values at {str(state)!r} lack a number for a legal action."
            return Claim(problems=(problem,))
        best = (min if game.minimizes else max)(listed, key=listed.__getitem__)
        actions[state], values[state] = {best: 1}, listed[best]
    note = (
        "Read as action values: each state's best entry was judged as its action and its value, "
        "the first among equals. The other entries were not judged."
    )
    return Claim({0: actions}, values, notes=(note,))


def _actions_and_values(*arrays: object) -> dict[str, Any] | None:
    """Tell ``(sigma, v)`` from ``(v, sigma)`` by which array holds integers."""
    named = {
        "sigma" if array.dtype.kind in "iu" else "v": array
        for array in arrays
        if isinstance(array, np.ndarray) and array.ndim == 1
    }
    return named if len(named) == 2 else None


def _result(game: Process, result: Mapping[str, Any]) -> Claim:
    claim = Claim()
    if (sigma := result.get("sigma")) is not None:
        chosen = _by_number(game, np.asarray(sigma).tolist())
        claim = Claim({0: {state: {_whole(action): 1} for state, action in chosen.items()}})
    if (values := result.get("v")) is not None:
        claim = replace(claim, values=_by_number(game, np.asarray(values).tolist()))
    return claim


def _by_number(game: Process, entries: Any) -> dict[Hashable, Any]:
    """Key an array's entries by the states that their places stand for."""
    count = len(game.states)
    states: Any = game.states if isinstance(game, MDP) else list(map(str, range(count)))
    if not isinstance(game, MDP) and set(states) != set(game.states):
        raise InputError(
            "An array needs states that are numbered from 0. Give a mapping by the states' names."
        )
    if len(entries) != count:
        raise InputError(f"The game has {count:,} states, but the array has {len(entries):,} rows.")
    return dict(zip(states, entries, strict=True))


def _by_state(game: Process, answer: Mapping[Any, Any]) -> Claim | None:
    first = next(iter(answer.values()), None)
    if isinstance(first, list | tuple | np.ndarray):
        try:
            rows = {state: dict(enumerate(map(float, row))) for state, row in answer.items()}
        except (TypeError, ValueError):
            raise InputError("Expected a number for each state and action.") from None
        shares = looks_like_probabilities(rows)
        return Claim({0: played(rows)}) if shares else from_action_values(game, rows)
    if isinstance(first, str):
        return Claim({0: answer})
    if not isinstance(first, Real):
        return None
    if not all(str(_whole(entry)) in _legal(game, state) for state, entry in answer.items()):
        return Claim(values=answer)
    if not all(isinstance(entry, Integral) for entry in answer.values()):
        raise InputError(
            "These numbers may be actions or values. Give actions as integers, or values as "
            "{'v': array} or as a DataFrame with the columns state and value."
        )
    actions = {state: {int(action): 1} for state, action in answer.items()}
    return Claim({0: actions}, notes=("The integers were read as actions, not as values.",))


def _whole(number: Any) -> Any:
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _legal(game: Process, state: object) -> set[str]:
    """Name the actions at a state. One that the game lacks has none."""
    try:
        position: Any = game.parse_position(str(state))
    except InputError:
        return set()
    return (
        set(map(str, turn.actions)) if isinstance(turn := game.turn(position), Decision) else set()
    )
