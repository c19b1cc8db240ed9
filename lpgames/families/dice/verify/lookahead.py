"""A second statement of each dice game's rules, which works out every move anew."""

from collections.abc import Sequence

import numpy as np

from lpgames.catalog.backgammon import Sides
from lpgames.catalog.bear_off import BearOff
from lpgames.catalog.hypergammon import Race
from lpgames.catalog.pig import Pig
from lpgames.catalog.shut_the_box import STOP, BoxState, ShutTheBox
from lpgames.core.arrays import Array, Floats
from lpgames.families.dice.model.lazy_states import RolledStates
from lpgames.families.dice.verify.backgammon import choice_values
from lpgames.game import Chance, Decision, Game, State, Terminal


def lookahead(game: Game, states: Sequence[State], values: Floats) -> Floats:
    """Give the first player's reward for each choice, plus the mean of `values` after it."""
    if isinstance(game, Pig):
        return _pig(game, states, values)
    assert isinstance(states, RolledStates)
    if isinstance(game, ShutTheBox):
        return _shut_the_box(game, states, values)
    return (_bear_off if isinstance(game, BearOff) else _hypergammon)(states, values)


def _pig(game: Pig, states: Sequence[State], values: Floats) -> Floats:
    """Value each choice, by looking its results up in a table of scores and turn totals."""
    lowest = np.array(states[0].scores)
    longest = game.goal - lowest.min()
    scores = np.indices(game.goal - lowest) + lowest.reshape(-1, *[1] * game.players)
    totals = np.arange(longest + game.sides)
    playing = scores[..., None] + totals < game.goal
    # Past the goal, the table holds the first player's payoff.
    table = np.zeros(playing.shape)
    table[0] = game.players > 1
    table[playing] = values
    return np.concatenate(
        [_pig_choices(game, table, mover, playing[mover]) for mover in range(game.players)]
    )


def _pig_choices(game: Pig, table: Floats, mover: int, playing: Array) -> Floats:
    *scores, total = np.nonzero(playing)
    own, passed = table[mover].ravel(), table[(mover + 1) % game.players][..., 0]
    places = np.flatnonzero(playing)
    faces = sum(own[places + face] for face in range(2, game.sides + 1))
    roll = (passed[tuple(scores)] + faces) / game.sides + (game.players == 1) * (total == 0)
    scores[mover] = scores[mover] + total
    legal = np.column_stack([np.ones(len(total), dtype=bool), total > 0])
    return np.asarray(np.column_stack([roll, passed[tuple(scores)]])[legal])


def _shut_the_box(game: ShutTheBox, states: RolledStates, values: Floats) -> Floats:
    """Value each choice by the catalog's rules, which are asked once for each set of tiles."""
    positions = list(states.positions)
    places = {position: place for place, position in enumerate(positions)}

    def worth(state: BoxState) -> float:
        if state in places:
            return float(values[places[state]])
        ending = game.turn(state)
        assert isinstance(ending, Terminal)
        return float(ending.payoffs[0])

    options = {tiles: _box_options(game, tiles) for tiles in {state.tiles for state in positions}}
    rolls, moves, rolled = [], [], len(positions)
    for position in positions:
        chances, results = options[position.tiles]
        rolls.append(chances @ values[rolled : rolled + len(chances)])
        rolled += len(chances)
        stopped = worth(game.play(position._replace(roll=1), STOP))
        moves += [
            stopped if tiles is None else worth(BoxState(tiles, position.target))
            for tiles in results
        ]
    return np.array(rolls + moves)


def _box_options(
    game: ShutTheBox, tiles: tuple[int, ...]
) -> tuple[Floats, list[tuple[int, ...] | None]]:
    """Give the rolls' chances, and the tiles that each move leaves open, or None for a stop."""
    dice = game.turn(BoxState(tiles))
    assert isinstance(dice, Chance)
    results = []
    for roll, _ in dice.outcomes:
        state = BoxState(tiles, roll=roll)
        turn = game.turn(state)
        assert isinstance(turn, Decision)
        results += [None if move == STOP else game.play(state, move).tiles for move in turn.actions]
    return np.array([float(chance) for _, chance in dice.outcomes]), results


def _bear_off(states: RolledStates, values: Floats) -> Floats:
    """Value each choice by the catalog's rules for a single die."""
    boards = [Sides(position.checkers) for position in states.positions]
    worth = dict(zip(boards, values[: len(boards)] + 1, strict=True))
    return choice_values(boards, lambda after: [worth[after] if after.own else 1], values)


def _hypergammon(states: RolledStates, values: Floats) -> Floats:
    """Value each choice by the catalog's rules for a single die."""
    positions = list(states.positions)
    worth = dict(zip(positions, values[: len(positions)].tolist(), strict=True))

    def after_a_move(after: Sides) -> list[float]:
        if not after.own:
            return [1, 0]
        return [worth[Race(Sides(after.other, after.own), 1 - mover)] for mover in range(2)]

    boards = [position.sides for position in positions if position.player == 0]
    return choice_values(boards, after_a_move, values)
